// Tests that a folder's own build makes.
#include "verify/suite.h"

#include "base/log.h"
#include "base/paths.h"
#include "base/texts.h"
#include "verify/workspace.h"

static int verify_loose_files(hw_suite *s, const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    g_autoptr(GPtrArray) files = hw_texts_new();
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".cu"))
            g_ptr_array_add(files, g_build_filename(folder, names->pdata[i], NULL));
    return files->len && !s->runs->len
               ? hw_verify_each(s, files)
               : hw_misuse(s->emulation->log, "%s has no CMakeLists.txt or Makefile; give --build",
                           folder);
}

static int build_project(const hw_suite *s, hw_workspace *workspace, const char *command,
                         hw_builds *b) {
    int status = HW_EXIT_OK;
    for (hw_device device = 0; status == HW_EXIT_OK && device < HW_DEVICE_COUNT; device++) {
        if (!hw_suite_wants(s, b, device))
            continue;
        int outcome = hw_workspace_build(workspace, device, command, s->comparison.shows_output);
        b->comparison.executables[device] = outcome == HW_EXIT_OK ? "/bin/sh" : NULL;
        b->comparison.folders[device] = workspace->copies[device];
        b->comparison.environments[device] = (const char *const *)workspace->environments[device];
        status = hw_builds_note(b, device, outcome,
                                device == HW_CUDA ? "the original does not build"
                                                  : "the port does not build");
    }
    return status;
}

// What follows -- is added to the command.
static int run_test(hw_suite *s, hw_builds *b, const char *folder, const char *command) {
    g_autoptr(GString) line = g_string_new(command);
    for (const char *const *word = s->emulation->run.arguments + 1; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(line, " %s", quoted);
    }
    g_autofree char *name = g_strdup_printf("%s: %s", folder, line->str);
    hw_builds run = *b;
    run.comparison.run.arguments = (const char *const[]){"sh", "-c", line->str, NULL};
    return hw_suite_compare(s, &run, name);
}

// A shard builds only the folders in which it has tests. So of several folders whose tests are not
// known before they are built, it takes whole ones.
static int verify_project(hw_suite *s, const char *folder, const char *command) {
    g_autoptr(GPtrArray) tests = hw_texts_new();
    HW_EACH_TEXT (run, s->runs)
        if (hw_suite_takes_next(s))
            hw_add(tests, *run);
    bool is_alone = s->emulation->folders->len == 1;
    if (s->runs->len ? !tests->len : !is_alone && !hw_suite_takes_next(s))
        return HW_EXIT_OK;
    g_auto(hw_workspace) workspace = {.log = s->emulation->log};
    hw_builds b = {.comparison = s->comparison};
    int status = hw_workspace_open(&workspace, folder, &s->emulation->porting.options);
    if (status != HW_EXIT_OK || (status = build_project(s, &workspace, command, &b)) != HW_EXIT_OK)
        return status;
    if (!s->runs->len && !b.can_run)
        return hw_suite_compare(s, &b, folder);
    g_autoptr(GPtrArray) programs =
        s->runs->len ? hw_texts_new() : hw_workspace_programs(&workspace);
    if (!s->runs->len && !programs->len)
        return hw_misuse(s->emulation->log, "the build of %s has made no CUDA program; give --run",
                         folder);
    HW_EACH_TEXT (program, programs)
        if (!is_alone || hw_suite_takes_next(s))
            hw_add(tests, *program);
    s->is_suite |= tests->len > 1;
    for (guint i = 0; status == HW_EXIT_OK && i < tests->len; i++)
        status = run_test(s, &b, folder, tests->pdata[i]);
    return status;
}

int hw_verify_folders(hw_suite *s) {
    const hw_emulation *e = s->emulation;
    s->is_suite |= e->folders->len > 1;
    HW_EACH_TEXT (folder, e->folders) {
        const char *command = s->build ? s->build : hw_usual_build(*folder);
        if (command && (e->compile_flags->len || e->link_inputs->len || e->all_are_gpu))
            return hw_misuse(s->emulation->log, "a folder's build gives the compiler its options; "
                                                "NVCC_APPEND_FLAGS adds more");
        int status = command ? verify_project(s, *folder, command) : verify_loose_files(s, *folder);
        if (status != HW_EXIT_OK)
            return status;
    }
    return HW_EXIT_OK;
}
