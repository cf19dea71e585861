#include "port/port.h"

#include "base/paths.h"
#include "base/scratch.h"
#include "cleaner/named_files.h"
#include "port/build_files.h"
#include "port/compiler.h"
#include "port/depfile.h"
#include "port/replay.h"
#include "port/stamps.h"
#include "port/torch_layout.h"
#include "port/writer.h"

#include <errno.h>
#include <stdlib.h>

hw_inputs *hw_translate(const hw_request *request, const char *output, hw_queue *queue,
                        hw_log *log) {
    hw_inputs *inputs = hw_inputs_find(request, output, log);
    hw_hide_depfile(inputs);
    hw_patch_sources(inputs, queue);
    hw_inputs_port(inputs);
    hw_lay_out(inputs);
    hw_port_build_files(inputs, queue);
    hw_patch_ports(inputs, queue);
    return inputs;
}

void hw_log_source_findings(hw_log *log, const hw_input *input) {
    const hw_source *source = input->source;
    if (!input->is_wanted || !source || !source->findings->len)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    hw_findings_format(text, source->findings, input->name, source->text, source->size);
    hw_say(log, "%s", text->str);
    HW_EACH (hw_finding, finding, source->findings)
        ++*(finding->severity == HW_ERROR ? &log->errors : &log->warnings);
}

void hw_log_findings(const hw_inputs *inputs) {
    for (guint i = 0; i < inputs->all->len; i++)
        hw_log_source_findings(inputs->log, inputs->all->pdata[i]);
}

// A header that needs porting and does not get it leaves CUDA's meaning in the program.
static void name_headers_left_behind(const hw_inputs *inputs) {
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (!input->is_wanted && input->kind != HW_ABSENT && input->source && input->source->port)
            hw_note_left_out(inputs->log, input->name,
                             "%s is included and needs porting too, but is not part of this run",
                             input->name);
    }
}

// Returns whether the ports may be written: not if they lack some of their patches.
static bool translate(hw_port_run *r) {
    r->inputs = hw_translate(r->request, r->output, r->queue, r->log);
    hw_log_findings(r->inputs);
    name_headers_left_behind(r->inputs);
    r->has_totals = true;
    for (guint i = 0; i < r->inputs->all->len; i++) {
        const hw_input *input = r->inputs->all->pdata[i];
        r->sources += input->is_wanted && input->source;
        r->ported += input->is_wanted && input->source && input->source->port;
    }
    return !r->queue || (!r->queue->has_conflict && !r->log->troubles);
}

static hw_output_options output_options(const hw_request *request) {
    return (hw_output_options){.force = request->force,
                               .in_place = request->destination == HW_IN_PLACE};
}

static bool open_target(hw_target *target, const hw_request *request, hw_log *log) {
    g_autoptr(GError) error = NULL;
    target->output = hw_output_open(target->real, output_options(request), &error);
    return target->output || !hw_trouble(log, "%s: %s", target->name, error->message);
}

static void close_target(const hw_target *target, hw_log *log) {
    g_autoptr(GError) error = NULL;
    if (!hw_output_close(target->output, &error))
        hw_trouble(log, "%s: %s", target->name, error->message);
}

static bool is_a_source_folder(const hw_request *request, const char *folder) {
    for (guint i = 0; i < request->sources->len; i++) {
        g_autofree char *real = realpath(request->sources->pdata[i], NULL);
        g_autofree char *parent = real ? hw_folder_of(real) : NULL;
        if (real && g_str_equal(g_file_test(real, G_FILE_TEST_IS_DIR) ? real : parent, folder))
            return true;
    }
    return false;
}

static bool holds_sources(const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (hw_is_source_name(path) ||
            (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && holds_sources(path)))
            return true;
    }
    return false;
}

// An output folder is never searched for sources, which the first run into one must say.
static void name_hidden_sources(const hw_port_run *r, const char *name) {
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *root = r->inputs->roots->pdata[i];
        if (root->is_whole && hw_path_below(root->real, r->output) &&
            !hw_is_output_folder(r->output) && holds_sources(r->output))
            hw_note_left_out(
                r->log, name,
                "%s is the output folder, so the sources that are in it are not ported", name);
    }
}

// Only a run in which every file was written as it should be may stand for the next.
static void write_and_stamp(hw_port_run *r, const hw_target *target, struct timespec start,
                            char *messages) {
    unsigned errors = r->log->errors;
    hw_write_outputs(r->inputs, target, &r->outcomes);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(hw_output_manifest(target->output));
    g_autoptr(GPtrArray) outputs =
        g_ptr_array_copy(paths, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    g_ptr_array_set_free_func(outputs, g_free);
    close_target(target, r->log);
    hw_stamped_run result = {r->sources,
                             r->ported,
                             r->log->errors,
                             r->log->warnings,
                             r->outcomes.of[HW_WRITTEN] + r->outcomes.of[HW_UP_TO_DATE],
                             messages};
    if (hw_can_stamp(r->request) && !r->log->troubles && r->log->errors == errors)
        hw_stamp(r->inputs, outputs, start, &result);
}

static void port_to_folder(hw_port_run *r, const char *name) {
    bool is_new = !g_file_test(name, G_FILE_TEST_EXISTS), may_write = false;
    if (!hw_make_named_folder(r->log, name))
        return;
    r->output = realpath(name, NULL);
    hw_target target = {.name = name, .real = r->output};
    if (!r->output) {
        hw_trouble(r->log, "cannot create %s: %s", name, g_strerror(errno));
    } else if (is_a_source_folder(r->request, r->output)) {
        hw_trouble(r->log, "%s is where the sources are; to change them there, give --in-place",
                   name);
    } else if (r->queue && hw_path_below(r->output, r->queue->real)) {
        hw_trouble(r->log, "%s is inside the output; keep the patches elsewhere", r->queue->name);
    } else if (open_target(&target, r->request, r->log)) {
        struct timespec start = hw_start_of_run(r->request, is_new);
        guint first = r->log->notices->len;
        may_write = translate(r);
        g_autofree char *messages = hw_log_text(r->log, first);
        name_hidden_sources(r, name);
        if (may_write)
            write_and_stamp(r, &target, start, messages);
        else
            close_target(&target, r->log);
        if (may_write && r->request->compile)
            hw_compile_ports(r->inputs, r->output);
        if (is_new && (r->log->troubles || !may_write))
            hw_remove_empty_folder(r->output);
    }
}

static void close_unused(void *output) {
    hw_output_close(output, NULL);
}

// A folder → its output. They are opened before anything is read, so that no other run changes the
// sources meanwhile. One that fails is tried again, and named, when it is to be written. So are
// those past the first few, since each takes a file descriptor.
static GHashTable *open_roots(const hw_request *request) {
    enum { MOST_OPEN = 16 };
    GHashTable *outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_unused);
    g_autoptr(GPtrArray) folders = hw_root_folders(request);
    for (guint i = 0; i < MIN(folders->len, MOST_OPEN); i++) {
        const char *folder = folders->pdata[i];
        hw_output *output = g_hash_table_contains(outputs, folder)
                                ? NULL
                                : hw_output_open(folder, output_options(request), NULL);
        if (output)
            g_hash_table_insert(outputs, g_strdup(folder), output);
    }
    return outputs;
}

static void port_in_place(hw_port_run *r) {
    g_autoptr(GHashTable) outputs = open_roots(r->request);
    translate(r);
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *root = r->inputs->roots->pdata[i];
        hw_target target = {.name = root->name, .real = root->real};
        target.in_place = hw_goes_beside(r->request) ? NULL : root;
        g_autofree char *key = NULL;
        if (g_hash_table_steal_extended(outputs, root->real, (void **)&key,
                                        (void **)&target.output) ||
            open_target(&target, r->request, r->log)) {
            hw_write_outputs(r->inputs, &target, &r->outcomes);
            close_target(&target, r->log);
        }
    }
}

static void port_to_stdout(hw_port_run *r) {
    bool may_write = translate(r);
    const hw_input *input = r->inputs->all->len ? r->inputs->all->pdata[0] : NULL;
    const hw_source *source = input ? input->source : NULL;
    if (input && input->is_wanted && !source)
        hw_trouble(r->log, "%s is HIP already", input->name);
    if (input && input->kind == HW_ABSENT)
        hw_trouble(r->log, "a patch deletes %s", input->name);
    if (!may_write || !source || !input->is_wanted || source->size > HW_MAX_SOURCE_SIZE)
        return;
    size_t size = source->port ? source->port->len : source->size;
    hw_result_bytes(r->log, source->port ? source->port->str : source->text, size);
}

static void port_and_compile(hw_port_run *r) {
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = hw_scratch_folder(&error);
    if (!scratch) {
        hw_trouble(r->log, "%s", error->message);
        return;
    }
    port_to_folder(r, scratch);
    hw_remove_scratch(scratch);
}

static bool open_patches(hw_port_run *r) {
    if (!r->request->patches)
        return true;
    if (r->request->destination == HW_IN_PLACE)
        return !hw_trouble(r->log, "patches cannot be applied in place, where upstream's changes "
                                   "and theirs would mix; give -o DIR");
    r->queue = hw_queue_open(r->request->patches, false, r->log);
    return r->queue;
}

static void port(hw_port_run *r) {
    if (r->request->destination == HW_TO_FOLDER)
        port_to_folder(r, r->request->output);
    else if (r->request->destination == HW_IN_PLACE)
        port_in_place(r);
    else if (r->request->destination == HW_TO_STDOUT)
        port_to_stdout(r);
    else if (r->request->compile)
        port_and_compile(r);
    else
        translate(r);
}

static bool repeat_last_run(hw_port_run *r) {
    hw_stamped_run last;
    if (!hw_can_stamp(r->request) || !hw_recall(r->request, &last))
        return false;
    r->log->errors = last.errors;
    r->log->warnings = last.warnings;
    r->has_totals = true;
    r->sources = last.sources;
    r->ported = last.ported;
    r->outcomes.of[HW_UP_TO_DATE] = last.files;
    hw_say(r->log, "%s", last.messages);
    g_free(last.messages);
    return true;
}

hw_port_run hw_port(const hw_request *request, hw_log *log) {
    hw_port_run r = {.request = request, .log = log};
    if (!repeat_last_run(&r) && open_patches(&r))
        port(&r);
    if (r.queue)
        hw_queue_unlock(r.queue);
    return r;
}

void hw_port_run_clear(hw_port_run *run) {
    g_clear_pointer(&run->inputs, hw_inputs_free);
    g_clear_pointer(&run->queue, hw_queue_free);
    free(run->output);
}
