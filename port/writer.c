#include "port/writer.h"

#include "base/parallel.h"
#include "base/paths.h"
#include "port/leftovers.h"
#include "port/pristine.h"
#include "port/replay.h"

#include <fcntl.h>
#include <sys/stat.h>

typedef struct {
    const hw_input *input;
    hw_outcome outcome;
    GError *error;
    bool was_deleted; // by hand, from an output whose edits are kept as patches
} job;

typedef struct {
    hw_inputs *inputs;
    const hw_target *target;
    GPtrArray *jobs;
    GHashTable *by_place;  // → the input that goes there
    hw_pristine *pristine; // NULL unless the output is for editing
    hw_claim claim;
    hw_outcomes *outcomes;
} writer;

char *hw_support_path(size_t header) {
    return g_strconcat(HW_SUPPORT_FOLDER "/", hw_support_headers[header].name, NULL);
}

static char **support_paths(hw_bits support) {
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < hw_support_header_count; i++)
        if (support >> i & 1)
            g_ptr_array_add(paths, hw_support_path(i));
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, false);
}

GBytes *hw_output_bytes(const hw_input *input, GError **error) {
    const hw_source *source = input->source;
    if (input->kind == HW_LINK)
        return g_bytes_new_static(input->link, strlen(input->link));
    if (input->made && !input->patched)
        return g_bytes_new_static(input->made->str, input->made->len);
    if (source && source->port)
        return g_bytes_new_static(source->port->str, source->port->len);
    if (source && source->size <= HW_MAX_SOURCE_SIZE)
        return g_bytes_new_static(source->text, source->size);
    if (input->kind == HW_FOLDER)
        return g_bytes_new_static("", 0);
    if (input->patched)
        return g_bytes_ref(input->patched);
    // Reading is cheaper than mapping only while the same few pages can take each file.
    if (input->size <= 256 << 10) {
        char *text;
        size_t size;
        return g_file_get_contents(input->real, &text, &size, error) ? g_bytes_new_take(text, size)
                                                                     : NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(input->real, false, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

// Where edits are kept as patches, a change of mode is one too. A deleted file is written again,
// since deleting is also how one asks for that.
static bool has_edited_mode(const writer *w, job *j) {
    const hw_input *input = j->input;
    const hw_request *request = w->inputs->request;
    const hw_record *record = w->pristine && request->patches && !request->force
                                  ? g_hash_table_lookup(w->pristine->records, input->place)
                                  : NULL;
    struct stat status;
    if (!record || record->mode != hw_git_mode(input->kind, input->mode))
        return false;
    if (fstatat(w->pristine->root, input->place, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return S_ISREG(status.st_mode) && input->kind == HW_FILE &&
               hw_git_mode(HW_FILE, status.st_mode) != record->mode;
    j->was_deleted = true;
    return false;
}

static hw_outcome put(const writer *w, job *j, GError **error) {
    const hw_input *input = j->input;
    const hw_source *source = input->source;
    bool in_place = w->target->in_place;
    if (in_place ? input->is_edited && !w->inputs->request->force : has_edited_mode(w, j))
        return HW_KEPT_EDITED;
    g_autoptr(GBytes) bytes = hw_output_bytes(input, error);
    if (!bytes)
        return HW_FAILED;
    g_autofree char *path = g_build_filename(w->target->real, input->place, NULL);
    mode_t mode =
        in_place ? input->mode : (input->mode & 0777 & ~hw_withheld_by_input(input, path)) | 0200;
    hw_content content = {input->kind, .mode = mode, .is_precious = in_place,
                          .owner = in_place ? &input->owner : NULL};
    content.bytes = g_bytes_get_data(bytes, &content.size);
    g_autofree char *way = hw_relative_path(w->target->real, input->real);
    g_auto(GStrv) uses = support_paths(source ? hw_support_closure(source->support) : 0);
    hw_entry entry = {.path = input->place, .source = way, .uses = uses};
    if (!in_place || !source)
        return hw_output_put(w->target->output, entry, &content, NULL, error);
    hw_content original = {HW_FILE, source->text, source->size, input->mode & ~input->withheld,
                           true,    &input->owner};
    if (source->original)
        original.bytes = source->original->str, original.size = source->original->len;
    return hw_output_put(w->target->output, entry, &content, &original, error);
}

static void run_job(void *item, void *context) {
    job *j = item;
    const writer *w = context;
    j->outcome = put(w, j, &j->error);
    hw_inputs_progress(w->inputs, "writing", w->jobs->len);
}

// In place, only files that change are touched, and none that another folder's manifest records.
static bool goes_in_place(const writer *w, const hw_input *input) {
    const char *folder;
    const hw_entry *entry = hw_generated_find(w->inputs->generated, input->real, &folder, NULL);
    if (input->root != w->target->in_place || !input->source)
        return false;
    return entry ? hw_is_in_place(entry) && g_str_equal(folder, w->target->real) &&
                       input->size <= HW_MAX_SOURCE_SIZE
                 : input->source->port != NULL;
}

// The way to the support headers depends on the folder that a run starts from.
static bool is_same_except_support(GBytes *first, GBytes *second) {
    size_t sizes[2];
    const char *texts[] = {g_bytes_get_data(first, &sizes[0]), g_bytes_get_data(second, &sizes[1])};
    for (int i = 0; i < 2; i++) {
        const char *rest = sizes[i] ? memmem(texts[i], sizes[i], "#line 1", 7) : NULL;
        if (!rest)
            return false;
        sizes[i] -= rest - texts[i];
        texts[i] = rest;
    }
    return sizes[0] == sizes[1] && memcmp(texts[0], texts[1], sizes[0]) == 0;
}

// A file that is passed over for that reason must already be what this run would make of it.
static void check_other_manifest(const writer *w, const hw_input *input) {
    const char *folder;
    const hw_entry *entry = hw_generated_find(w->inputs->generated, input->real, &folder, NULL);
    if (!entry || input->root != w->target->in_place || !input->source)
        return;
    g_autoptr(GBytes) port = hw_output_bytes(input, NULL);
    g_autoptr(GMappedFile) now = g_mapped_file_new(input->real, false, NULL);
    g_autoptr(GBytes) current = now ? g_mapped_file_get_bytes(now) : NULL;
    if (hw_is_in_place(entry) && port && current && !input->is_edited &&
        (g_bytes_equal(port, current) || is_same_except_support(port, current)))
        return;
    g_autofree char *message =
        g_strdup_printf("left alone, because the manifest in %s records it", folder);
    hw_file_error(w->inputs->log, input->name, HW_OTHER_MANIFEST, message,
                  "translate that folder again, or clean it first");
}

static bool would_replace_other_port(const writer *w, const hw_input *input) {
    const hw_entry *entry =
        g_hash_table_lookup(hw_output_manifest(w->target->output), input->place);
    g_autofree char *other =
        entry && !w->inputs->request->force ? hw_source_of_other_run(&w->claim, entry) : NULL;
    g_autoptr(GBytes) bytes = other ? hw_output_bytes(input, NULL) : NULL;
    if (!bytes)
        return false;
    hw_hash hash = hw_hash_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autofree char *file = g_build_filename(w->target->name, input->place, NULL);
    if (hw_same_hash(&hash, &entry->hash) || !g_file_test(file, G_FILE_TEST_EXISTS))
        return false;
    g_autofree char *message =
        g_strdup_printf("not written, because %s is the output of %s", file, other);
    hw_file_error(w->inputs->log, input->name, HW_COLLISION, message,
                  "choose another output folder, or give --force to replace it");
    return true;
}

static bool claim_place(writer *w, const hw_input *input) {
    const hw_input *rival = g_hash_table_lookup(w->by_place, input->place);
    g_autofree char *destination = g_build_filename(w->target->real, input->place, NULL);
    const hw_input *victim = g_hash_table_lookup(w->inputs->by_real, destination);
    if (!rival && (w->target->in_place || !victim || !victim->is_wanted))
        return !would_replace_other_port(w, input) &&
               g_hash_table_insert(w->by_place, input->place, (void *)input);
    if (rival && (g_str_equal(rival->real, input->real) || rival->kind == HW_FOLDER))
        return false;
    g_autofree char *message =
        rival ? g_strdup_printf("not written, because %s has the same output", rival->name)
              : g_strdup_printf("not written, because its output would replace %s", victim->name);
    hw_file_error(w->inputs->log, input->name, HW_COLLISION, message,
                  "translate their common parent, or choose another output folder");
    return false;
}

// A port that is translated again brings its support headers as inputs. Fresh ones take over.
static bool is_replaced_support(const hw_input *input, char **fresh) {
    return g_strv_contains((const char *const *)fresh, input->place) && input->source &&
           input->source->text && strstr(input->source->text, "#ifndef HW_SUPPORT_");
}

hw_bits hw_support_needed(const hw_inputs *inputs) {
    hw_bits support = 0;
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        support |= input->is_wanted && input->source ? input->source->support : 0;
    }
    return hw_support_closure(support);
}

static hw_bits support_needed_here(const writer *w) {
    hw_bits support = 0;
    for (guint i = 0; i < w->inputs->all->len; i++) {
        const hw_input *input = w->inputs->all->pdata[i];
        if (input->is_wanted && !hw_is_written(w->inputs, input, w->target->real))
            continue;
        if (input->is_wanted && input->source && (!w->target->in_place || goes_in_place(w, input)))
            support |= input->source->support;
    }
    return hw_support_closure(support);
}

static void plan(writer *w, hw_bits support) {
    g_auto(GStrv) fresh = support_paths(support);
    for (guint i = 0; i < w->inputs->all->len; i++) {
        const hw_input *input = w->inputs->all->pdata[i];
        if (input->is_wanted && !hw_is_written(w->inputs, input, w->target->real))
            continue;
        if (input->is_wanted && w->target->in_place && !goes_in_place(w, input))
            check_other_manifest(w, input);
        else if (input->is_wanted && !is_replaced_support(input, fresh) && claim_place(w, input))
            g_ptr_array_add(w->jobs, g_memdup2(&(job){.input = input}, sizeof(job)));
    }
}

static void undo(const writer *w, const char *recorded_path) {
    g_autofree char *path = g_strdup(recorded_path);
    g_autoptr(GError) error = NULL;
    hw_outcome outcome = hw_output_undo(w->target->output, path, &error);
    hw_note_outcome(w->outcomes, w->inputs->log, w->target->name, path, outcome, error);
}

static void remove_stale(const writer *w) {
    hw_manifest *manifest = hw_output_manifest(w->target->output);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    for (guint i = paths->len; i-- > 0;)
        if (!g_hash_table_contains(w->by_place, paths->pdata[i]) &&
            hw_is_leftover(&w->claim, g_hash_table_lookup(manifest, paths->pdata[i])))
            undo(w, paths->pdata[i]);
}

// The input that stands for a support header that a patch has changed or deleted, or NULL.
static const hw_input *patched_support(const writer *w, const char *path) {
    const hw_root *root = w->inputs->roots->pdata[0];
    g_autofree char *real = g_build_filename(root->real, HW_FROM_PATCH, path, NULL);
    return g_hash_table_lookup(w->inputs->by_real, real);
}

static void write_support(const writer *w, hw_bits support) {
    for (size_t i = 0; i < hw_support_header_count; i++) {
        if (!(support >> i & 1))
            continue;
        const char *text = hw_support_headers[i].text;
        g_autofree char *path = hw_support_path(i);
        const hw_input *patched = patched_support(w, path);
        if (patched && !patched->is_wanted &&
            g_hash_table_contains(hw_output_manifest(w->target->output), path))
            undo(w, path);
        if (patched)
            continue;
        g_autoptr(GError) error = NULL;
        hw_content content = {HW_FILE, text, strlen(text), .mode = 0666};
        hw_outcome outcome = g_hash_table_contains(w->by_place, path)
                                 ? HW_KEPT_OBSTACLE
                                 : hw_output_put(w->target->output, (hw_entry){.path = path},
                                                 &content, NULL, &error);
        hw_note_outcome(w->outcomes, w->inputs->log, w->target->name, path, outcome, error);
    }
}

static void remove_unused_support(const writer *w) {
    g_autoptr(GPtrArray) paths = hw_unused_support(hw_output_manifest(w->target->output));
    for (guint i = 0; i < paths->len; i++)
        undo(w, paths->pdata[i]);
}

static void keep_pristine(const writer *w) {
    hw_manifest *manifest = hw_output_manifest(w->target->output);
    g_autoptr(GError) error = NULL;
    hw_pristine_update(w->pristine, manifest, w->inputs, w->by_place);
    if (!hw_pristine_save(w->pristine, manifest, &error))
        hw_trouble(w->inputs->log, "%s: %s", w->target->name, error->message);
}

void hw_write_outputs(hw_inputs *inputs, const hw_target *target, hw_outcomes *outcomes) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_place = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(hw_pristine) pristine =
        inputs->request->is_editable && inputs->output ? hw_pristine_load(target->real) : NULL;
    hw_claim claim = {inputs, target->real, target->in_place, pristine,
                      pristine ? hw_run_key(inputs) : (hw_hash){""}};
    writer w = {inputs, target, jobs, by_place, pristine, claim, outcomes};
    hw_bits support = support_needed_here(&w);
    plan(&w, support);
    remove_stale(&w);
    write_support(&w, support);
    // Neighbours share a folder, in which the kernel lets one thread at a time create and rename.
    hw_parallel_for_runs(jobs, inputs->request->options.jobs, 32, run_job, &w);
    for (guint i = 0; i < jobs->len; i++) {
        job *j = jobs->pdata[i];
        if (j->was_deleted)
            hw_note(
                inputs->log,
                "%s/%s was deleted, and is written again; 'hipwright patch save' keeps a deletion",
                target->name, j->input->place);
        hw_note_outcome(outcomes, inputs->log, target->name, j->input->place, j->outcome, j->error);
        g_clear_error(&j->error);
    }
    remove_unused_support(&w);
    if (pristine)
        keep_pristine(&w);
}
