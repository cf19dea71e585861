// Tests that a folder's own build makes.
#include "verify/suite.h"

#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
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

static int run_line(hw_suite *s, const hw_builds *b, const char *name, const char *line,
                    bool is_test) {
    hw_builds run = *b;
    run.comparison.is_test = is_test;
    run.comparison.run.arguments = (const char *const[]){"sh", "-c", line, NULL};
    return hw_suite_compare(s, &run, name);
}

// The names of the cases that a call of CTest would run; none for any other command.
static GPtrArray *ctest_cases(const hw_builds *b, const char *line) {
    GPtrArray *names = hw_texts_new();
    if (!b->can_run ||
        !g_regex_match_simple("(^|[;&]) *ctest( [^;&|<>]*)?\\z", line, G_REGEX_RAW, 0))
        return names;
    g_autofree char *listing = g_strconcat(line, " -N", NULL), *said = NULL;
    g_autoptr(GPtrArray) shell = hw_texts_new();
    hw_add(shell, "/bin/sh", "-c", listing);
    hw_process_run(shell,
                   (hw_launch){b->comparison.folders[HW_CUDA], b->comparison.environments[HW_CUDA],
                               .is_silent = true, .output = &said},
                   NULL);
    g_auto(GStrv) parts = g_regex_split_simple("(?m)^ *Test +#\\d+: (?!.* \\(Disabled\\)$)(.*)",
                                               said ?: "", G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        hw_add(names, parts[i]);
    return names;
}

// What follows -- is added to the command.
static int run_test(hw_suite *s, hw_builds *b, const char *folder, const char *command) {
    g_autoptr(GString) line = g_string_new(command);
    for (const char *const *word = s->emulation->run.arguments + 1; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(line, " %s", quoted);
    }
    g_autoptr(GPtrArray) cases = ctest_cases(b, line->str);
    g_autofree char *name = g_strdup_printf("%s: %s", folder, line->str);
    int status = cases->len ? HW_EXIT_OK : run_line(s, b, name, line->str, false);
    s->is_suite |= cases->len > 0;
    for (guint i = 0; status == HW_EXIT_OK && i < cases->len; i++) {
        g_autofree char *escaped = g_regex_escape_string(cases->pdata[i], -1),
                        *quoted = g_shell_quote(escaped);
        g_autofree char *one = g_strdup_printf("%s -j 1 -R '^'%s'$'", line->str, quoted);
        status = run_line(s, b, cases->pdata[i], one, true);
    }
    return status;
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
    s->workspace = &workspace;
    for (guint i = 0; status == HW_EXIT_OK && i < tests->len; i++)
        status = run_test(s, &b, folder, tests->pdata[i]);
    s->workspace = NULL;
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
