#include "hipify/core/window.h"

#include <glib.h>
#include <string.h>

enum { SMALLEST = 256 << 10, LARGEST_KEPT = 4 << 20 };

struct hw_window {
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;
    char *buffer;
    size_t capacity;
    size_t start; // of the text, which ends where the buffer does
    CXToken *tokens;
    unsigned count;
};

G_LOCK_DEFINE_STATIC(idle);
static GSList *idle;

static void drop_tokens(hw_window *window) {
    clang_disposeTokens(window->unit, g_steal_pointer(&window->tokens), window->count);
}

static CXSourceLocation location_of(const hw_window *window, size_t offset) {
    return clang_getLocationForOffset(window->unit, window->file, window->start + offset);
}

hw_raw_tokens hw_window_lex(hw_window *window, size_t from, size_t size) {
    drop_tokens(window);
    CXSourceLocation first = location_of(window, from);
    clang_tokenize(window->unit, clang_getRange(first, location_of(window, from + size)),
                   &window->tokens, &window->count);
    const CXToken *end = window->count ? window->tokens + window->count : window->tokens;
    return (hw_raw_tokens){window->tokens, end, first.int_data - from};
}

// Neither a writable buffer nor the layout of tokens is promised, so both are tried.
static void check_libclang(hw_window *window) {
    static const char sample[] = "a += 100";
    window->start = window->capacity - strlen(sample);
    memcpy(window->buffer + window->start, sample, strlen(sample));
    hw_raw_tokens raw = hw_window_lex(window, 1, strlen(sample) - 1);
    if (raw.end - raw.first != 2 || hw_raw_kind(raw.first + 1) != CXToken_Literal ||
        hw_raw_offset(raw.first + 1, raw.origin) != 5 || hw_raw_length(raw.first + 1) != 3)
        g_error("this libclang keeps its files or tokens in a way that hipwright does not know");
}

static hw_window *new_window(size_t capacity) {
    // The parser passes over a comment fastest.
    g_autofree char *blank = g_strnfill(capacity, ' ');
    blank[0] = blank[capacity - 1] = '/';
    blank[1] = blank[capacity - 2] = '*';
    // A small target with no built-ins halves the cost of creating the unit.
    const char *arguments[] = {"-xc++",        "-std=c++17", "--target=wasm32",
                               "-fno-builtin", "-nostdinc",  "-w"};
    struct CXUnsavedFile unsaved = {"/window.cpp", blank, capacity};
    hw_window *window = g_new0(hw_window, 1);
    window->index = clang_createIndex(0, 0);
    window->unit = clang_parseTranslationUnit(window->index, unsaved.Filename, arguments,
                                              G_N_ELEMENTS(arguments), &unsaved, 1,
                                              CXTranslationUnit_SingleFileParse);
    if (!window->unit)
        g_error("libclang could not create a translation unit");
    window->file = clang_getFile(window->unit, unsaved.Filename);
    window->buffer = (char *)clang_getFileContents(window->unit, window->file, &window->capacity);
    check_libclang(window);
    return window;
}

static void free_window(hw_window *window) {
    drop_tokens(window);
    clang_disposeTranslationUnit(window->unit);
    clang_disposeIndex(window->index);
    g_free(window);
}

static hw_window *take_idle(void) {
    G_LOCK(idle);
    hw_window *window = idle ? idle->data : NULL;
    idle = g_slist_delete_link(idle, idle);
    G_UNLOCK(idle);
    return window;
}

hw_window *hw_window_open(size_t size, char **text) {
    hw_window *window = take_idle();
    if (window && window->capacity < size)
        g_clear_pointer(&window, free_window);
    if (!window)
        window = new_window(size + MAX(size / 4, SMALLEST));
    window->start = window->capacity - size;
    *text = window->buffer + window->start;
    return window;
}

void hw_window_close(hw_window *window) {
    if (window->capacity > LARGEST_KEPT) {
        free_window(window);
        return;
    }
    drop_tokens(window);
    G_LOCK(idle);
    idle = g_slist_prepend(idle, window);
    G_UNLOCK(idle);
}
