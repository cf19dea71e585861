#include "cli/port.h"

#include "cli/commands.h"
#include "cli/compiling.h"
#include "cli/paths.h"
#include "cli/reporting.h"
#include "cli/writing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void show_findings(const hw_inputs *inputs) {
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
        if (!input->is_wanted && input->source && input->source->port)
            hw_note("%s is included and needs porting too, but is not part of this run",
                    input->name);
    }
}

static hw_inputs *translate(const hw_request *request, const char *output, hw_tally *tally) {
    hw_inputs *inputs = hw_inputs_find(request, output, tally);
    hw_inputs_resolve(inputs);
    hw_tree_port(inputs->tree);
    show_findings(inputs);
    name_headers_left_behind(inputs);
    return inputs;
}

static void summarize(const hw_inputs *inputs) {
    hw_write_reports(inputs);
    const hw_tally *tally = inputs->tally;
    unsigned sources = 0, ported = 0;
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        sources += input->is_wanted && input->source;
        ported += input->is_wanted && input->source && input->source->port;
    }
    bool writes = inputs->request->destination != HW_NOWHERE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "hipwright: %s %u of %u source file%s", writes ? "ported" : "would port",
                    ported, sources, sources == 1 ? "" : "s");
    if (writes) {
        hw_append_count(text, tally->outcomes[HW_WRITTEN], "written", "written");
        hw_append_count(text, tally->outcomes[HW_UP_TO_DATE], "up to date", "up to date");
        hw_append_count(text, tally->outcomes[HW_REMOVED], "removed", "removed");
    }
    g_string_append(text, tally->errors || tally->troubles ? "; " : "; no errors");
    hw_append_count(text, tally->errors + tally->troubles, "error", "errors");
    hw_append_count(text, tally->warnings, "warning", "warnings");
    hw_say(inputs->request->quiet ? "" : g_string_append_c(text, '\n')->str);
}

static bool open_target(hw_target *target, const hw_request *request, hw_tally *tally) {
    g_autoptr(GError) error = NULL;
    target->output =
        hw_output_open(target->real, (hw_output_options){request->force, false}, &error);
    return target->output || !hw_trouble(tally, "%s: %s", target->name, error->message);
}

static void write_and_close(hw_inputs *inputs, const hw_target *target) {
    g_autoptr(GError) error = NULL;
    hw_write_outputs(inputs, target);
    if (!hw_output_close(target->output, &error))
        hw_trouble(inputs->tally, "%s: %s", target->name, error->message);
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

static void port_to_folder(const hw_request *request, const char *name, hw_tally *tally) {
    bool is_new = !g_file_test(name, G_FILE_TEST_EXISTS);
    g_autofree char *real = g_mkdir_with_parents(name, 0777) == 0 ? realpath(name, NULL) : NULL;
    hw_target target = {.name = name, .real = real};
    if (!real) {
        hw_trouble(tally, "cannot create %s: %s", name, g_strerror(errno));
    } else if (is_a_source_folder(request, real)) {
        hw_trouble(tally, "%s is where the sources are; to change them there, give --in-place",
                   name);
    } else if (open_target(&target, request, tally)) {
        g_autoptr(hw_inputs) inputs = translate(request, real, tally);
        write_and_close(inputs, &target);
        if (request->compile)
            hw_compile_ports(inputs, real);
        summarize(inputs);
        if (is_new && tally->troubles)
            rmdir(real);
    }
}

static void port_in_place(const hw_request *request, hw_tally *tally) {
    g_autoptr(hw_inputs) inputs = translate(request, NULL, tally);
    for (guint i = 0; i < inputs->roots->len; i++) {
        const hw_root *root = inputs->roots->pdata[i];
        hw_target target = {.name = root->name, .real = root->real, .in_place = root};
        if (open_target(&target, request, tally))
            write_and_close(inputs, &target);
    }
    summarize(inputs);
}

static void port_to_stdout(const hw_request *request, hw_tally *tally) {
    g_autoptr(hw_inputs) inputs = translate(request, NULL, tally);
    const hw_input *input = inputs->all->len ? inputs->all->pdata[0] : NULL;
    const hw_source *source = input ? input->source : NULL;
    hw_say("");
    if (input && input->is_wanted && !source)
        hw_trouble(tally, "%s is HIP already", input->name);
    hw_write_reports(inputs);
    if (!source || source->size > HW_MAX_SOURCE_SIZE)
        return;
    size_t size = source->port ? source->port->len : source->size;
    if (fwrite(source->port ? source->port->str : source->text, 1, size, stdout) != size ||
        fflush(stdout) != 0)
        hw_trouble(tally, "cannot write the port: %s", g_strerror(errno));
}

static void port_and_compile(const hw_request *request, hw_tally *tally) {
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = g_dir_make_tmp("hipwright-XXXXXX", &error);
    if (!scratch) {
        hw_trouble(tally, "%s", error->message);
        return;
    }
    port_to_folder(request, scratch, tally);
    hw_remove_scratch(scratch);
}

int hw_port(const hw_request *request) {
    hw_tally tally = {0};
    if (!hw_prepare_reports(request, &tally))
        return HW_EXIT_TROUBLE;
    if (request->destination == HW_TO_FOLDER) {
        port_to_folder(request, request->output, &tally);
    } else if (request->destination == HW_IN_PLACE) {
        port_in_place(request, &tally);
    } else if (request->destination == HW_TO_STDOUT) {
        port_to_stdout(request, &tally);
    } else if (request->compile) {
        port_and_compile(request, &tally);
    } else {
        g_autoptr(hw_inputs) inputs = translate(request, NULL, &tally);
        summarize(inputs);
    }
    return hw_exit_status(&tally);
}
