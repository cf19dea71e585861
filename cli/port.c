#include "cli/port.h"

#include "cli/commands.h"
#include "cli/compiling.h"
#include "cli/depfile.h"
#include "cli/patch/replaying.h"
#include "cli/paths.h"
#include "cli/peers/layout.h"
#include "cli/reporting.h"
#include "cli/stamps.h"
#include "cli/writing.h"
#include "emulator/cache.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const hw_request *request;
    hw_tally *tally;
    hw_queue *queue;   // NULL without patches
    char *output;      // the canonical output folder, or NULL
    hw_inputs *inputs; // NULL until the sources have been translated
    GString *messages; // what translating them said
} run;

hw_inputs *hw_translate(const hw_request *request, const char *output, hw_queue *queue,
                        hw_tally *tally) {
    hw_inputs *inputs = hw_inputs_find(request, output, tally);
    hw_hide_depfile(inputs);
    hw_patch_sources(inputs, queue);
    hw_inputs_port(inputs);
    hw_lay_out(inputs);
    hw_patch_ports(inputs, queue);
    return inputs;
}

void hw_show_findings(const hw_inputs *inputs) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        const hw_source *source = input->source;
        if (!input->is_wanted || !source || !source->findings->len)
            continue;
        g_string_truncate(text, 0);
        hw_findings_format(text, source->findings, input->name, source->text, source->size);
        hw_say(text->str);
        HW_EACH (hw_finding, finding, source->findings)
            ++*(finding->severity == HW_ERROR ? &inputs->tally->errors : &inputs->tally->warnings);
    }
}

// A header that needs porting and does not get it leaves CUDA's meaning in the program.
static void name_headers_left_behind(const hw_inputs *inputs) {
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (!input->is_wanted && input->kind != HW_ABSENT && input->source && input->source->port)
            hw_note_left_out(inputs->tally, input->name,
                             "%s is included and needs porting too, but is not part of this run",
                             input->name);
    }
}

// Returns whether the ports may be written: not if they lack some of their patches.
static bool translate(run *r) {
    hw_record_messages(r->messages);
    r->inputs = hw_translate(r->request, r->output, r->queue, r->tally);
    hw_show_findings(r->inputs);
    name_headers_left_behind(r->inputs);
    hw_record_messages(NULL);
    return !r->queue || (!r->queue->has_conflict && !r->tally->troubles);
}

static hw_result result_of(const run *r) {
    const unsigned *outcomes = r->tally->outcomes;
    hw_result result = {.errors = r->tally->errors,
                        .warnings = r->tally->warnings,
                        .files = outcomes[HW_WRITTEN] + outcomes[HW_UP_TO_DATE],
                        .messages = r->messages->str};
    for (guint i = 0; i < r->inputs->all->len; i++) {
        const hw_input *input = r->inputs->all->pdata[i];
        result.sources += input->is_wanted && input->source;
        result.ported += input->is_wanted && input->source && input->source->port;
    }
    return result;
}

static void summarize(const run *r, hw_result result) {
    const hw_tally *tally = r->tally;
    bool writes = r->request->destination != HW_NOWHERE && !(r->queue && r->queue->has_conflict);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "hipwright: %s %u of %u source file%s", writes ? "ported" : "would port",
                    result.ported, result.sources, result.sources == 1 ? "" : "s");
    if (r->queue && !r->queue->has_conflict)
        hw_append_count(text, r->queue->patches->len, "patch", "patches");
    if (writes) {
        hw_append_count(text, tally->outcomes[HW_WRITTEN], "written", "written");
        hw_append_count(text, tally->outcomes[HW_UP_TO_DATE], "up to date", "up to date");
        hw_append_count(text, tally->outcomes[HW_REMOVED], "removed", "removed");
    }
    g_string_append(text, tally->errors || tally->troubles ? "; " : "; no errors");
    hw_append_count(text, tally->errors + tally->troubles, "error", "errors");
    hw_append_count(text, tally->warnings, "warning", "warnings");
    hw_say(r->request->quiet ? "" : g_string_append_c(text, '\n')->str);
}

static bool open_target(hw_target *target, const hw_request *request, hw_tally *tally) {
    g_autoptr(GError) error = NULL;
    target->output =
        hw_output_open(target->real, (hw_output_options){request->force, false}, &error);
    return target->output || !hw_trouble(tally, "%s: %s", target->name, error->message);
}

static void close_target(const hw_target *target, hw_tally *tally) {
    g_autoptr(GError) error = NULL;
    if (!hw_output_close(target->output, &error))
        hw_trouble(tally, "%s: %s", target->name, error->message);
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
static void name_hidden_sources(const run *r, const char *name) {
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *root = r->inputs->roots->pdata[i];
        if (root->is_whole && hw_path_below(root->real, r->output) &&
            !hw_is_output_folder(r->output) && holds_sources(r->output))
            hw_note_left_out(
                r->tally, name,
                "%s is the output folder, so the sources that are in it are not ported", name);
    }
}

// Only a run in which every file was written as it should be may stand for the next.
static void write_and_stamp(const run *r, const hw_target *target, struct timespec start) {
    unsigned errors = r->tally->errors;
    hw_write_outputs(r->inputs, target);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(hw_output_manifest(target->output));
    g_autoptr(GPtrArray) outputs =
        g_ptr_array_copy(paths, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    g_ptr_array_set_free_func(outputs, g_free);
    close_target(target, r->tally);
    hw_result result = result_of(r);
    if (hw_can_stamp(r->request) && !r->tally->troubles && r->tally->errors == errors)
        hw_stamp(r->inputs, outputs, start, &result);
}

static void port_to_folder(run *r, const char *name) {
    bool is_new = !g_file_test(name, G_FILE_TEST_EXISTS), may_write = false;
    r->output = g_mkdir_with_parents(name, 0777) == 0 ? realpath(name, NULL) : NULL;
    hw_target target = {.name = name, .real = r->output};
    if (!r->output) {
        hw_trouble(r->tally, "cannot create %s: %s", name, g_strerror(errno));
    } else if (is_a_source_folder(r->request, r->output)) {
        hw_trouble(r->tally, "%s is where the sources are; to change them there, give --in-place",
                   name);
    } else if (r->queue && hw_path_below(r->output, r->queue->real)) {
        hw_trouble(r->tally, "%s is inside the output; keep the patches elsewhere", r->queue->name);
    } else if (open_target(&target, r->request, r->tally)) {
        struct timespec start = hw_start_of_run(r->request, is_new);
        may_write = translate(r);
        name_hidden_sources(r, name);
        if (may_write)
            write_and_stamp(r, &target, start);
        else
            close_target(&target, r->tally);
        if (may_write && r->request->compile)
            hw_compile_ports(r->inputs, r->output);
        if (is_new && (r->tally->troubles || !may_write))
            rmdir(r->output);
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
        hw_output *output =
            g_hash_table_contains(outputs, folder)
                ? NULL
                : hw_output_open(folder, (hw_output_options){request->force, false}, NULL);
        if (output)
            g_hash_table_insert(outputs, g_strdup(folder), output);
    }
    return outputs;
}

static void port_in_place(run *r) {
    g_autoptr(GHashTable) outputs = open_roots(r->request);
    translate(r);
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *root = r->inputs->roots->pdata[i];
        hw_target target = {.name = root->name, .real = root->real};
        target.in_place = hw_goes_beside(r->request) ? NULL : root;
        g_autofree char *key = NULL;
        if (g_hash_table_steal_extended(outputs, root->real, (void **)&key,
                                        (void **)&target.output) ||
            open_target(&target, r->request, r->tally)) {
            hw_write_outputs(r->inputs, &target);
            close_target(&target, r->tally);
        }
    }
}

static void port_to_stdout(run *r) {
    bool may_write = translate(r);
    const hw_input *input = r->inputs->all->len ? r->inputs->all->pdata[0] : NULL;
    const hw_source *source = input ? input->source : NULL;
    hw_say("");
    if (input && input->is_wanted && !source)
        hw_trouble(r->tally, "%s is HIP already", input->name);
    if (input && input->kind == HW_ABSENT)
        hw_trouble(r->tally, "a patch deletes %s", input->name);
    if (!may_write || !source || !input->is_wanted || source->size > HW_MAX_SOURCE_SIZE)
        return;
    size_t size = source->port ? source->port->len : source->size;
    if (fwrite(source->port ? source->port->str : source->text, 1, size, stdout) != size ||
        fflush(stdout) != 0)
        hw_trouble(r->tally, "cannot write the port: %s", g_strerror(errno));
}

static void port_and_compile(run *r) {
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = g_dir_make_tmp("hipwright-XXXXXX", &error);
    if (!scratch) {
        hw_trouble(r->tally, "%s", error->message);
        return;
    }
    port_to_folder(r, scratch);
    hw_remove_scratch(scratch);
}

static bool open_patches(run *r) {
    if (!r->request->patches)
        return true;
    if (r->request->destination == HW_IN_PLACE)
        return !hw_trouble(r->tally, "patches cannot be applied in place, where upstream's changes "
                                     "and theirs would mix; give -o DIR");
    r->queue = hw_queue_open(r->request->patches, false, r->tally);
    return r->queue;
}

static void port(run *r) {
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

// A run that could not start still replaces the reports of the last one.
static void report_false_start(const run *r) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    hw_request empty = *r->request;
    empty.sources = none;
    g_autoptr(hw_inputs) inputs = hw_inputs_find(&empty, NULL, r->tally);
    inputs->request = r->request;
    hw_write_reports(inputs);
}

static bool repeat_last_run(const run *r) {
    hw_result last;
    if (!hw_can_stamp(r->request) || !hw_recall(r->request, &last))
        return false;
    r->tally->errors = last.errors;
    r->tally->warnings = last.warnings;
    r->tally->outcomes[HW_UP_TO_DATE] = last.files;
    hw_say(last.messages);
    summarize(r, last);
    g_free(last.messages);
    return true;
}

int hw_port(const hw_request *request) {
    g_autoptr(GString) messages = g_string_new(NULL);
    hw_tally tally = {0};
    run r = {.request = request, .tally = &tally, .messages = messages};
    if (repeat_last_run(&r))
        return hw_exit_status(&tally);
    if (!hw_prepare_reports(request, &tally))
        return HW_EXIT_TROUBLE;
    if (open_patches(&r))
        port(&r);
    if (r.queue)
        hw_queue_unlock(r.queue);
    if (r.inputs) {
        hw_write_reports(r.inputs);
        hw_write_depfile(r.inputs, r.queue);
        if (request->destination != HW_TO_STDOUT)
            summarize(&r, result_of(&r));
    } else {
        report_false_start(&r);
    }
    g_clear_pointer(&r.inputs, hw_inputs_free);
    g_clear_pointer(&r.queue, hw_queue_free);
    free(r.output);
    return hw_exit_status(&tally);
}
