// printf in device code.
#include "emulator/runtime/runtime.h"

#include <stdio.h>
#include <string.h>

// HIP's arguments: a word each, and the text of each that is a string.
typedef struct {
    FILE *stream;
    GArray *words;
    GPtrArray *texts;
} message;

typedef struct {
    const char *packed; // CUDA's arguments, each aligned to its size
    const message *collected;
    size_t next;
    int count;
} arguments;

// One call's text, in a launch that is compared.
typedef struct {
    uint64_t block;
    uint32_t thread;
    GString *text;
} piece;

static bool has_printed;
static GMutex lock;

static uint64_t take(arguments *from, size_t size) {
    uint64_t value = 0;
    from->count++;
    if (from->collected) {
        GArray *words = from->collected->words;
        return from->next < words->len ? g_array_index(words, uint64_t, from->next++) : 0;
    }
    from->next = (from->next + size - 1) & ~(size - 1);
    if (from->packed)
        memcpy(&value, from->packed + from->next, size);
    from->next += size;
    return value;
}

static const char *take_text(arguments *from) {
    const char *text = (const char *)take(from, sizeof text);
    if (from->collected)
        text = from->collected->texts->pdata[from->next - 1];
    return text ? text : "(null)";
}

static void append_value(GString *out, GString *specifier, char conversion, int length,
                         arguments *from) {
    if (strchr("diouxX", conversion)) {
        uint64_t value = take(from, length > 0 ? 8 : 4);
        const char *modifier = length > 0 ? "l" : length == 0 ? "" : length == -1 ? "h" : "hh";
        g_string_append_printf(specifier, "%s%c", modifier, conversion);
        g_string_append_printf(out, specifier->str, value);
        return;
    }
    g_string_append_c(specifier, conversion);
    if (strchr("aAeEfFgG", conversion)) {
        uint64_t bits = take(from, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        g_string_append_printf(out, specifier->str, value);
    } else if (conversion == 's') {
        g_string_append_printf(out, specifier->str, take_text(from));
    } else if (conversion == 'c' || conversion == 'p') {
        g_string_append_printf(out, specifier->str, take(from, conversion == 'p' ? 8 : 4));
    } else {
        g_string_append(out, conversion == '%' ? "%" : specifier->str);
    }
}

// Formats the conversion whose text follows the '%' at `at`; returns what comes after it.
static const char *append_conversion(GString *out, const char *at, arguments *from) {
    g_autoptr(GString) specifier = g_string_new("%");
    for (at++; *at && strchr("#0- +.123456789*", *at); at++) {
        if (*at == '*')
            g_string_append_printf(specifier, "%d", (int)take(from, 4));
        else
            g_string_append_c(specifier, *at);
    }
    int length = 0;
    for (; *at && strchr("hlLzjt", *at); at++)
        length += *at == 'h' ? -1 : 1;
    if (*at)
        append_value(out, specifier, *at++, length, from);
    return at;
}

static void keep(GString *text) {
    const uint32_t *size = hw_emu_self->block->size, *index = hw_emu_self->index;
    piece p = {hw_block_of(hw_emu_self)->number,
               index[0] + size[0] * (index[1] + size[1] * index[2]), text};
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    hw_current->printed = hw_current->printed ?: g_array_new(false, false, sizeof(piece));
    g_array_append_val(hw_current->printed, p);
}

static int by_thread(const void *one, const void *other) {
    const piece *a = one, *b = other;
    return a->block != b->block ? (a->block > b->block) - (a->block < b->block)
                                : (int)(a->thread - b->thread);
}

GString *hw_take_printed(hw_running *launch) {
    g_autoptr(GArray) pieces = g_steal_pointer(&launch->printed);
    GString *all = g_string_new(NULL);
    if (pieces)
        g_array_sort(pieces, by_thread);
    for (guint i = 0; pieces && i < pieces->len; i++) {
        g_autoptr(GString) text = g_array_index(pieces, piece, i).text;
        g_string_append_len(all, text->str, (gssize)text->len);
    }
    if (!hw_is_trial && !launch->must_restart)
        hw_pass_on(all);
    return all;
}

static void print(FILE *stream, const char *format, arguments *from) {
    g_autoptr(GString) out = g_string_new(NULL);
    while (*format) {
        if (*format == '%')
            format = append_conversion(out, format, from);
        else
            g_string_append_c(out, *format++);
    }
    if (hw_channel() >= 0 && stream == stdout) {
        keep(g_steal_pointer(&out));
    } else if (!hw_is_trial) {
        hw_commit();
        fwrite(out->str, 1, out->len, stream);
        has_printed = true;
    }
}

int hw_emu_print_packed(const char *format, const char *packed) {
    arguments from = {.packed = packed};
    if (format)
        print(stdout, format, &from);
    return format ? from.count : -1;
}

uint64_t hw_emu_print_begin(int to_standard_error) {
    message *m = g_new(message, 1);
    *m = (message){to_standard_error ? stderr : stdout, g_array_new(false, false, sizeof(uint64_t)),
                   g_ptr_array_new_with_free_func(g_free)};
    return (uintptr_t)m;
}

uint64_t hw_emu_print_append(uint64_t handle, uint64_t value, const char *text, int last) {
    message *m = (message *)handle;
    g_array_append_val(m->words, value);
    g_ptr_array_add(m->texts, g_strdup(text));
    if (!last)
        return handle;
    if (m->texts->pdata[0])
        print(m->stream, m->texts->pdata[0], &(arguments){.collected = m, .next = 1});
    g_array_unref(m->words);
    g_ptr_array_unref(m->texts);
    g_free(m);
    return 0;
}

void hw_flush_printed(void) {
    if (has_printed)
        fflush(stdout);
    has_printed = false;
}
