// A kernel's arguments are not known here. So every allocation is shown after each launch, and
// those that have changed count as written.
#include "emulator/tracer/tracer.h"

#include "emulator/device/abi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BY_POINTERS = 4 }; // cudaMemcpyDefault

typedef struct {
    char *base;
    size_t size;
    hw_place place;
    unsigned older; // allocations of its size that were live when it was made
    uint64_t fingerprint;
} allocation;

static void *library; // the vendor's runtime
static const char *prefix;
static GHashTable *kernels; // a handle to its name
static GList *allocations;  // oldest first
static uint64_t position, library_launches;
static off_t printed_before;

#define LOCKED                                                                                     \
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&hw_channel_lock)

// A library that Python has loaded has its own scope of names.
void *hw_vendors(const char *symbol, const void *caller) {
    Dl_info facts;
    void *found = library ? dlsym(library, symbol) : dlsym(RTLD_NEXT, symbol);
    if (!found && !library && dladdr(caller, &facts))
        found = dlsym(dlopen(facts.dli_fname, RTLD_LAZY | RTLD_NOLOAD) ?: RTLD_NEXT, symbol);
    if (!found) {
        fprintf(stderr, "hipwright: the GPU's runtime library has no %s\n", symbol);
        _exit(HW_STATUS_UNMODELLED);
    }
    LOCKED;
    if (!library && dladdr(found, &facts)) {
        library = dlopen(facts.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        prefix = strstr(symbol, "cuda") ? "cuda" : "hip";
        kernels = g_hash_table_new(NULL, NULL);
        hw_open_channel();
    }
    return found;
}

static void *function(const char *name) {
    g_autofree char *symbol = g_strconcat(prefix, name, NULL);
    return hw_vendors(symbol, NULL);
}

static int synchronize(void) {
    return ((int (*)(void))function("DeviceSynchronize"))();
}

// While a stream is captured into a graph, nothing runs and nothing may wait.
static bool is_captured(void *stream) {
    int status = 0;
    if (stream)
        ((int (*)(void *, int *))function("StreamIsCapturing"))(stream, &status);
    return status;
}

static uint8_t *fetch(const void *from, size_t size) {
    uint8_t *bytes = g_malloc(size);
    ((int (*)(void *, const void *, size_t, int))function("Memcpy"))(bytes, from, size,
                                                                     BY_POINTERS);
    return bytes;
}

static allocation *allocation_at(const void *address) {
    for (const GList *each = allocations; each; each = each->next) {
        allocation *a = each->data;
        if ((const char *)address >= a->base && (const char *)address < a->base + a->size)
            return a;
    }
    return NULL;
}

void hw_trace_kernel(const void *handle, const char *name) {
    LOCKED;
    g_hash_table_insert(kernels, (void *)handle, g_strdup(name));
}

void hw_trace_alias(const void *handle, const void *known) {
    LOCKED;
    g_hash_table_insert(kernels, (void *)handle, g_hash_table_lookup(kernels, known));
}

void hw_trace_allocation(void *address, size_t size, hw_place place) {
    LOCKED;
    if (hw_channel() < 0 || !size)
        return;
    allocation made = {address, size, place, 0, 0};
    for (const GList *each = allocations; each; each = each->next)
        made.older += ((allocation *)each->data)->size == size &&
                      (((allocation *)each->data)->place == HW_PINNED) == (place == HW_PINNED);
    allocations = g_list_append(allocations, g_memdup2(&made, sizeof made));
    if (place == HW_ON_DEVICE) {
        ((int (*)(void *, int, size_t))function("Memset"))(address, HW_POISON, size);
        synchronize();
    }
}

void hw_trace_allocation_in(void *address, size_t size, void *stream) {
    if (hw_channel() >= 0 && !is_captured(stream) && synchronize() == 0)
        hw_trace_allocation(address, size, HW_ON_DEVICE);
}

void hw_trace_release(const void *address) {
    LOCKED;
    g_autofree allocation *gone = allocation_at(address);
    allocations = g_list_remove(allocations, gone);
}

static void send_part(const char *start, size_t size) {
    g_autofree uint8_t *bytes = fetch(start, size), *tags = g_malloc(size);
    hw_tag_by_bytes(bytes, tags, size, (uintptr_t)start);
    for (size_t at = -(uintptr_t)start % 8; at + 8 <= size; at += 8) {
        uint64_t value;
        memcpy(&value, bytes + at, 8);
        const allocation *target =
            value >> 40 && !(value >> 47)
                ? allocation_at((void *)value) ?: allocation_at((void *)(value - 1))
                : NULL;
        if (target)
            hw_show_pointer(bytes + at, tags + at,
                            HW_POINTER_MARK | (uint32_t)(value - (uintptr_t)target->base));
    }
    hw_channel_transfer(bytes, size, true);
    hw_channel_transfer(tags, size, true);
}

// `starts` has the address of each buffer. A recording only reads.
static void show(hw_message message, const GPtrArray *starts) {
    message.oldest_waiting = UINT64_MAX;
    message.library_launches = library_launches;
    hw_send(&message);
    for (hw_channel_request r; hw_channel_transfer(&r, sizeof r, false), r.kind == HW_READ;)
        send_part((const char *)starts->pdata[r.buffer] + r.offset, r.size);
}

static uint64_t fingerprint_of(const allocation *a) {
    g_autofree uint8_t *bytes = fetch(a->base, a->size);
    return hw_fingerprint(bytes, a->size);
}

static char *name_of(const void *handle) {
    const char *symbol = g_hash_table_lookup(kernels, handle);
    return symbol ? hw_readable_name(symbol) : g_strdup(handle ? "(unknown)" : "(a graph)");
}

// What the kernel has printed is taken out of the program's own output.
static GString *take_printed(void) {
    fflush(stdout);
    GString *text =
        g_string_set_size(g_string_new(NULL), lseek(STDOUT_FILENO, 0, SEEK_END) - printed_before);
    if (pread(STDOUT_FILENO, text->str, text->len, printed_before) < 0 ||
        ftruncate(STDOUT_FILENO, printed_before) != 0)
        g_string_truncate(text, 0);
    hw_pass_on(text);
    return text;
}

bool hw_trace_before_launch(const void *handle, void *stream) {
    if (hw_channel() < 0 || is_captured(stream))
        return false;
    g_rec_mutex_lock(&hw_channel_lock);
    g_autofree char *name = name_of(handle);
    if (g_regex_match_simple("^(cub|thrust|hipcub|rocprim)::", name, 0, 0)) {
        library_launches++;
        g_rec_mutex_unlock(&hw_channel_lock);
        return false;
    }
    synchronize();
    for (const GList *each = allocations; each; each = each->next)
        ((allocation *)each->data)->fingerprint = fingerprint_of(each->data);
    fflush(stdout);
    printed_before = MAX(lseek(STDOUT_FILENO, 0, SEEK_END), 0);
    return true;
}

static void show_launch(const char *name) {
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GString) printed = take_printed();
    GVariantBuilder buffers;
    g_variant_builder_init(&buffers, G_VARIANT_TYPE("a" HW_BUFFER_TYPE));
    for (const GList *each = allocations; each; each = each->next) {
        const allocation *a = each->data;
        g_autofree char *label = hw_name_by_size(a->size, a->older, a->place == HW_PINNED);
        g_variant_builder_add(&buffers, HW_BUFFER_TYPE, label, label, a->place != HW_ON_DEVICE,
                              (uintptr_t)a->base, a->size, (size_t)0,
                              a->fingerprint == fingerprint_of(a) ? 0 : a->size);
        g_ptr_array_add(starts, a->base);
    }
    position = hw_next_launch(position);
    show((hw_message){HW_CHECKPOINT_LAUNCH, name, "", position, .printed = printed,
                      .buffers = &buffers},
         starts);
}

int hw_trace_after_launch(const void *handle, bool is_traced, int status) {
    if (!is_traced)
        return status;
    g_autofree char *name = name_of(handle);
    int failure = status ?: synchronize();
    const char *reason =
        failure ? ((const char *(*)(int))function("GetErrorString"))(failure) : NULL;
    g_autofree char *text = g_strdup_printf(
        status ? "launch of %s is refused: %s" : "kernel %s fails: %s", name, reason ?: "");
    if (failure)
        hw_send(
            &(hw_message){.kind = status ? HW_NEWS_OF_REFUSAL : HW_CHECKPOINT_STOP, .name = text});
    else
        show_launch(name);
    g_rec_mutex_unlock(&hw_channel_lock);
    return status;
}

void hw_trace_copy(const void *to, const void *from, size_t size, bool is_asynchronous,
                   void *stream) {
    LOCKED;
    const allocation *target = allocation_at(to), *source = allocation_at(from);
    if (hw_channel() < 0 || !size || (target && target->place != HW_PINNED) ||
        (from && (!source || source->place == HW_PINNED)) || is_captured(stream))
        return;
    synchronize();
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_ptr_array_add(starts, (void *)(from ?: to));
    GVariantBuilder buffers;
    hw_describe_copy(&buffers, starts->pdata[0], size);
    g_autofree char *name =
        source ? hw_name_by_size(source->size, source->older, false) : g_strdup("a variable");
    show((hw_message){HW_CHECKPOINT_COPY, name, "",
                      hw_next_copy(&position, is_asynchronous && target), .buffers = &buffers},
         starts);
}
