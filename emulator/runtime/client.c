#include "emulator/runtime/client.h"

#include "emulator/device/abi.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

GRecMutex hw_channel_lock;

static int channel = -1, own_output = -1;
static pid_t owner; // a child that the program forks shares the file, and leaves it alone

static int connect_to(const char *name) {
    struct sockaddr_un address = hw_channel_address(name);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        _exit(HW_STATUS_FAULT);
    return descriptor;
}

static void keep_output(void) {
    g_autofree char *path = g_build_filename(g_getenv(HW_OUTPUTS_VARIABLE), "printed-XXXXXX", NULL);
    int file = mkostemp(path, O_APPEND);
    own_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 100);
    if (file < 0 || dup2(file, STDOUT_FILENO) < 0)
        _exit(HW_STATUS_FAULT);
    close(file);
    owner = (pid_t)syscall(SYS_getpid);
    hw_announce_output("", path);
}

void hw_open_channel(void) {
    const char *text = g_getenv(HW_CHANNEL_VARIABLE);
    if (!text || channel >= 0)
        return;
    channel = text[0] == '@' ? connect_to(text) : (int)g_ascii_strtoull(text, NULL, 10);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    g_unsetenv(HW_CHANNEL_VARIABLE);
    keep_output();
}

int hw_channel(void) {
    return channel;
}

void hw_pass_on(const GString *text) {
    ssize_t count = 1;
    for (size_t at = 0; at < text->len && count > 0; at += count)
        count = write(own_output, text->str + at, text->len - at);
}

__attribute__((destructor)) void hw_release_output(void) {
    if (own_output < 0 || syscall(SYS_getpid) != owner)
        return;
    fflush(stdout);
    char piece[1 << 14];
    ssize_t count;
    for (off_t at = 0; (count = pread(STDOUT_FILENO, piece, sizeof piece, at)) > 0; at += count)
        hw_pass_on(&(GString){piece, count, count});
    dup2(own_output, STDOUT_FILENO);
    own_output = -1;
}

void hw_channel_transfer(void *data, size_t size, bool sends) {
    if (!hw_transfer(channel, data, size, sends))
        _exit(HW_STATUS_FAULT);
}

static GVariant *array_of(GVariantBuilder *builder, const char *type) {
    return builder ? g_variant_builder_end(builder)
                   : g_variant_new_array(G_VARIANT_TYPE(type), NULL, 0);
}

void hw_send(const hw_message *m) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&hw_channel_lock);
    g_autofree char *name = g_utf8_make_valid(m->name ?: "", -1);
    g_autofree char *place = g_utf8_make_valid(m->place ?: "", -1);
    GVariant *printed =
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, m->printed ? m->printed->str : NULL,
                                  m->printed ? m->printed->len : 0, 1);
    g_autoptr(GVariant) message = g_variant_ref_sink(
        g_variant_new("(usstttu@ay@a" HW_BUFFER_TYPE "@a(ss))", m->kind, name, place, m->position,
                      m->oldest_waiting, m->library_launches, m->traits, printed,
                      array_of(m->buffers, HW_BUFFER_TYPE), array_of(m->races, "(ss)")));
    uint64_t size = g_variant_get_size(message);
    hw_channel_transfer(&size, sizeof size, true);
    hw_channel_transfer((void *)g_variant_get_data(message), size, true);
}

void hw_announce_output(const char *path, const char *stored) {
    g_autoptr(GString) both = g_string_new(path);
    g_string_append(g_string_append_c(both, '\0'), stored);
    hw_send(&(hw_message){HW_NEWS_OF_OUTPUT, .printed = both});
}

char *hw_name_by_size(size_t size, unsigned older, bool is_pinned) {
    return g_strdup_printf("%sallocation %u of those with %zu bytes", is_pinned ? "pinned " : "",
                           older + 1, size);
}

void hw_describe_copy(GVariantBuilder *buffers, const void *from, size_t size) {
    g_variant_builder_init(buffers, G_VARIANT_TYPE("a" HW_BUFFER_TYPE));
    g_variant_builder_add(buffers, HW_BUFFER_TYPE, "copied data", "copied data", true,
                          (uintptr_t)from, size, (size_t)0, size);
}

uint64_t hw_next_launch(uint64_t last) {
    return ((last >> HW_COPY_BITS) + 1) << HW_COPY_BITS;
}

uint64_t hw_next_copy(uint64_t *last, bool is_asynchronous) {
    uint64_t plain = (*last >> HW_COPY_BITS << HW_COPY_BITS) + HW_PLAIN_COPY;
    return is_asynchronous ? (*last = MAX(*last, plain) + 1) : plain;
}

void hw_show_pointer(uint8_t *bytes, uint8_t *tags, uint64_t shown) {
    memcpy(bytes, &shown, sizeof shown);
    for (unsigned i = 0; i < sizeof shown; i++)
        tags[i] = HW_TAG(HW_TYPE_POINTER, i);
}

void hw_tag_by_bytes(const uint8_t *bytes, uint8_t *tags, size_t size, uintptr_t address) {
    static const uint8_t word[] = {HW_POISON, HW_POISON, HW_POISON, HW_POISON};
    memset(tags, HW_TAG(HW_TYPE_RAW, 0), size);
    for (size_t at = -address % sizeof word; at + sizeof word <= size; at += sizeof word)
        if (memcmp(bytes + at, word, sizeof word) == 0)
            memset(tags + at, HW_TAG(HW_TYPE_UNWRITTEN, 0), sizeof word);
}

uint64_t hw_fingerprint(const void *bytes, size_t size) {
    uint64_t sum = size;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(sizeof word, size - at));
        sum = hw_mixed(sum + word);
    }
    return sum;
}

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

// Cuts the parameters, and the result type that the name of a template carries.
// Under -rdc, clang adds a hash of the file to static names.
char *hw_readable_name(const char *symbol) {
    static const char *const marks[] = {".static.", ".intern.", "__static__", "__intern__"};
    g_autofree char *mangled = g_strdup(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        char *mark = g_strrstr(mangled, marks[i]);
        if (mark)
            *mark = '\0';
    }
    char *demangled =
        g_str_has_prefix(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    if (!demangled)
        return g_strdup(mangled);
    size_t end = strlen(demangled);
    for (int depth = 0; end && (depth || demangled[end - 1] == ')');) {
        end--;
        depth += (demangled[end] == ')') - (demangled[end] == '(');
        if (!depth)
            break;
    }
    size_t start = g_str_has_prefix(demangled, "void ") ? strlen("void ") : 0;
    char *name = g_strndup(demangled + start, end - start);
    free(demangled);
    return name;
}
