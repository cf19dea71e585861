#include "verify/workspace.h"

#include "base/cache.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/toolchain.h"
#include "emulator/runtime/channel.h"
#include "nvcc/environment.h"
#include "nvcc/toolkit.h"
#include "verify/project_copy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *hw_usual_build(const char *project) {
    if (hw_folder_has(project, "CMakeLists.txt"))
        return "cmake -S . -B build && cmake --build build";
    return hw_folder_has(project, "Makefile") || hw_folder_has(project, "makefile") ||
                   hw_folder_has(project, "GNUmakefile")
               ? "make"
               : NULL;
}

// The paths are the same from run to run, so that what was compiled is found in the cache. A run
// that finds them taken has the next.
int hw_workspace_open(hw_workspace *workspace, const char *project, const hw_options *options) {
    if (!(workspace->project = realpath(project, NULL)))
        return hw_trouble(workspace->log, "cannot read %s: %s", project, g_strerror(errno));
    workspace->porting_flags = hw_porting_flags(options);
    g_autoptr(GString) key = g_string_new(workspace->project);
    for (;; g_string_append_c(key, '/')) {
        g_autofree char *path = hw_cache_entry(key, ".lock");
        g_autoptr(GError) error = NULL;
        if ((workspace->lock = hw_cache_try_lock(path, &error)) >= 0)
            break;
        if (error)
            return hw_trouble(workspace->log, "%s", error->message);
    }
    workspace->folder = hw_cache_entry(key, ".copies");
    hw_remove_scratch(workspace->folder);
    return HW_EXIT_OK;
}

void hw_workspace_clear(hw_workspace *workspace) {
    if (workspace->folder) {
        hw_remove_scratch(workspace->folder);
        close(workspace->lock);
    }
    for (hw_device device = 0; device < HW_DEVICE_COUNT; device++) {
        g_free(workspace->copies[device]);
        g_strfreev(workspace->environments[device]);
    }
    g_free(workspace->project);
    g_free(workspace->folder);
    g_free(workspace->porting_flags);
}

static char **environment_for(const hw_workspace *workspace, hw_device device, const char *root,
                              GError **error) {
    const char *const settings[][2] = {{"PWD", workspace->copies[device]},
                                       {HW_DEVICE_VARIABLE, hw_device_names[device]},
                                       {HW_VERIFYING_VARIABLE, hw_device_names[device]}};
    g_autofree char *packages =
        g_strdup_printf("%s/%s.packages", workspace->folder, hw_device_names[device]);
    char **environment = hw_build_environment(root, packages, error);
    if (!environment)
        return NULL;
    g_autofree char *plugins = g_strjoin(",", "hipwright_pytest", g_getenv("PYTEST_PLUGINS"), NULL);
    environment = g_environ_setenv(environment, "PYTEST_PLUGINS", plugins, true);
    environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
    return hw_environ_add_flags(environment, workspace->porting_flags);
}

// These limit what the verdict shows.
static void pass_on_own_warnings(hw_log *log, const char *said) {
    for (const char *at = said; (at = strstr(at, "hipwright: warning: ")); at += strcspn(at, "\n"))
        hw_say(log, "%.*s\n", (int)strcspn(at, "\n"), at);
}

static int run_build(const hw_workspace *workspace, hw_device device, const char *command,
                     bool shows_output) {
    g_autofree char *line = g_strdup_printf("exec %s\n%s", shows_output ? ">&2" : "2>&1", command);
    g_autofree char *said = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) shell = hw_texts_new();
    hw_add(shell, "/bin/sh", "-c", line);
    hw_launch launch = {workspace->copies[device],
                        (const char *const *)workspace->environments[device], .output = &said};
    int status = hw_process_run(shell, launch, &error);
    if (status < 0)
        return hw_trouble(workspace->log, "%s", error->message);
    g_autoptr(GString) text = g_string_new(said);
    g_string_replace(text, workspace->copies[device], workspace->project, 0);
    if (status == 0) {
        pass_on_own_warnings(workspace->log, text->str);
        return HW_EXIT_OK;
    }
    hw_say(workspace->log, "%shipwright: '%s' fails for %s\n", text->str, command,
           hw_device_names[device]);
    return HW_EXIT_FINDINGS;
}

int hw_workspace_build(hw_workspace *workspace, hw_device device, const char *command,
                       bool shows_output) {
    g_autoptr(GError) error = NULL;
    g_autofree char *toolkit = hw_toolkit_get((hw_build_target){true, device, true}, &error);
    if (!toolkit)
        return hw_trouble(workspace->log, "%s", error->message);
    g_autofree char *name = g_path_get_basename(workspace->project);
    workspace->copies[device] =
        g_build_filename(workspace->folder, hw_device_names[device], name, NULL);
    workspace->environments[device] = environment_for(workspace, device, toolkit, &error);
    return workspace->environments[device] &&
                   hw_copy_project(workspace->project, workspace->copies[device], &error)
               ? run_build(workspace, device, command, shows_output)
               : hw_trouble(workspace->log, "%s", error->message);
}

// A program may have all its CUDA in a shared library of the project's, and name only that.
static void find_binaries(const char *root, const char *place, GPtrArray *programs,
                          GPtrArray *marks) {
    g_autofree char *folder = g_build_filename(root, place, NULL);
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *inner = g_build_filename(place, name, NULL);
        g_autofree char *path = g_build_filename(root, inner, NULL);
        struct stat status;
        if (lstat(path, &status) != 0 || g_str_equal(name, "CMakeFiles"))
            continue;
        const char *suffix = strstr(name, ".so");
        if (S_ISDIR(status.st_mode))
            find_binaries(root, inner, programs, marks);
        else if (!S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR))
            continue;
        else if (!suffix || (suffix[3] && suffix[3] != '.'))
            hw_add(programs, inner);
        else if (hw_is_binary_with(path, (const char *const[]){HW_RUNTIME_LIBRARY, NULL}))
            g_ptr_array_add(marks, g_strndup(name, suffix + 3 - name));
    }
}

GPtrArray *hw_workspace_programs(const hw_workspace *workspace) {
    const char *root = workspace->copies[HW_CUDA];
    g_autoptr(GPtrArray) candidates = hw_texts_new();
    g_autoptr(GPtrArray) marks = hw_texts_new();
    hw_add(marks, HW_RUNTIME_LIBRARY);
    find_binaries(root, ".", candidates, marks);
    g_ptr_array_add(marks, NULL);
    GPtrArray *commands = hw_texts_new();
    HW_EACH_TEXT (place, candidates) {
        g_autofree char *path = g_build_filename(root, *place, NULL);
        bool is_plain = g_regex_match_simple("^[-\\w./]+\\z", *place, G_REGEX_RAW, 0);
        if (hw_is_binary_with(path, (const char *const *)marks->pdata))
            g_ptr_array_add(commands, is_plain ? g_strdup(*place) : g_shell_quote(*place));
    }
    return commands;
}

void hw_workspace_reword(const hw_workspace *workspace, char **text) {
    if (!*text)
        return;
    GString *words = g_string_new(*text);
    for (hw_device device = 0; device < HW_DEVICE_COUNT; device++)
        if (workspace->copies[device])
            g_string_replace(words, workspace->copies[device], workspace->project, 0);
    g_free(*text);
    *text = g_string_free(words, false);
}
