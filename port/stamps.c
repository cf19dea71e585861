#include "port/stamps.h"

#include "base/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// A GVariant: the request's key, the result, the paths with a NUL after each, and a hash of their
// states. The program's own state is among those, so the format needs no version.
#define FORMAT "(s(uuuuuay)ays)"

// Below this a run takes no longer than the program does to start.
enum { FEWEST_FILES = 64 };

bool hw_can_stamp(const hw_request *request) {
    return request->destination == HW_TO_FOLDER && request->is_editable && !request->force &&
           !request->patches && !request->depfile && !request->reports->len && !request->peer;
}

static hw_hash key_of(const hw_request *request) {
    const hw_options *o = &request->options;
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%d %d %d %d %d %d %d %s", o->rocm, o->cuda_arch, o->native_warp,
                    o->is_relocatable, o->is_module, request->torch_layout, request->torch_v2,
                    here);
    const GPtrArray *lists[] = {request->sources, request->include_dirs, request->includes,
                                request->excludes, request->maps};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_string_append_printf(key, "%c%u:", 0, lists[i]->len);
        hw_key_add_all(key, lists[i]);
    }
    hw_key_add(key, request->output);
    return hw_hash_of(key->str, key->len);
}

static char *file_of(const hw_request *request) {
    g_autofree char *real = realpath(request->output, NULL);
    g_autoptr(GString) key = g_string_new(real);
    return real ? hw_cache_entry(key, ".stamps") : NULL;
}

static struct timespec now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return time;
}

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

static struct timespec next_tick(void) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    while (!is_before(exact, now()))
        g_usleep(500);
    return now();
}

struct timespec hw_start_of_run(const hw_request *request, bool has_made_change) {
    return has_made_change && hw_can_stamp(request) &&
                   g_file_test(request->sources->pdata[0], G_FILE_TEST_IS_DIR)
               ? next_tick()
               : now();
}

// Appends the state of each path. Returns false if one has changed since `moment`, or so shortly
// before that a later change could leave its time the same: some file systems count two seconds.
static bool add_states(GString *states, const char *paths, size_t size, struct timespec moment) {
    for (const char *path = paths; path < paths + size; path += strlen(path) + 1) {
        struct stat s = {0};
        if (stat(path, &s) == 0 &&
            !is_before(
                (struct timespec){s.st_ctime + (s.st_ctim.tv_nsec ? 0 : 2), s.st_ctim.tv_nsec},
                moment))
            return false;
        int64_t state[] = {(int64_t)s.st_ino, s.st_size,  s.st_mode,        s.st_mtime,
                           s.st_mtim.tv_nsec, s.st_ctime, s.st_ctim.tv_nsec};
        g_string_append_len(states, (const char *)state, sizeof state);
    }
    return true;
}

bool hw_recall(const hw_request *request, hw_stamped_run *result) {
    g_autofree char *file = file_of(request);
    g_autoptr(GMappedFile) mapped = file ? g_mapped_file_new(file, false, NULL) : NULL;
    if (!mapped)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    g_autoptr(GVariant) top =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(FORMAT), bytes, false));
    g_autoptr(GVariant) listed = NULL;
    const char *key, *messages, *hash;
    g_variant_get(top, "(&s(uuuuu^&ay)@ay&s)", &key, &result->sources, &result->ported,
                  &result->errors, &result->warnings, &result->files, &messages, &listed, &hash);
    size_t size;
    const char *paths = g_variant_get_fixed_array(listed, &size, 1);
    g_autoptr(GString) states = g_string_new(NULL);
    if (!g_str_equal(key, key_of(request).hex) || !size || paths[size - 1] ||
        !add_states(states, paths, size, now()) ||
        !g_str_equal(hash, hw_hash_of(states->str, states->len).hex))
        return false;
    result->messages = g_strdup(messages);
    return true;
}

static void add_below(GString *paths, const char *folder, const char *name) {
    hw_key_add(g_string_append_c(g_string_append(paths, folder), '/'), name);
}

// Paths are kept as they were spelled, so that a link that is turned elsewhere counts as a change.
static void list_inputs(GString *paths, const hw_inputs *inputs) {
    hw_key_add(paths, "/proc/self/exe");
    hw_key_add_all(paths, inputs->request->sources);
    hw_key_add_all(paths, inputs->request->include_dirs);
    hw_key_add_all(paths, inputs->request->maps);
    hw_key_add_all(paths, inputs->consulted);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->kind != HW_FOLDER && !input->made)
            hw_key_add(paths, input->name);
    }
    GHashTableIter folders;
    g_hash_table_iter_init(&folders, inputs->generated);
    for (char *folder; g_hash_table_iter_next(&folders, (void **)&folder, NULL);)
        if (!g_str_equal(folder, inputs->output))
            add_below(paths, folder, HW_MANIFEST);
}

static void list_outputs(GString *paths, const char *folder, const GPtrArray *outputs) {
    add_below(paths, folder, HW_MANIFEST);
    add_below(paths, folder, HW_JOURNAL);
    add_below(paths, folder, HW_PRISTINE);
    for (guint i = 0; i < outputs->len; i++)
        add_below(paths, folder, outputs->pdata[i]);
}

void hw_stamp(const hw_inputs *inputs, const GPtrArray *outputs, struct timespec start,
              const hw_stamped_run *result) {
    if (outputs->len < FEWEST_FILES)
        return;
    g_autoptr(GString) paths = g_string_new(NULL), states = g_string_new(NULL);
    list_inputs(paths, inputs);
    size_t first_output = paths->len;
    list_outputs(paths, inputs->request->output, outputs);
    g_autofree char *file = file_of(inputs->request);
    if (!file || !add_states(states, paths->str, first_output, start) ||
        !add_states(states, paths->str + first_output, paths->len - first_output, next_tick()))
        return;
    g_autoptr(GVariant) top = g_variant_ref_sink(g_variant_new(
        "(s(uuuuu^ay)@ays)", key_of(inputs->request).hex, result->sources, result->ported,
        result->errors, result->warnings, result->files, result->messages,
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, paths->str, paths->len, 1),
        hw_hash_of(states->str, states->len).hex));
    hw_cache_replace(file, g_variant_get_data(top), g_variant_get_size(top));
}
