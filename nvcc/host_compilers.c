#include "nvcc/host_compilers.h"

#include "base/paths.h"
#include "base/texts.h"
#include "nvcc/environment.h"
#include "nvcc/listing.h"
#include "nvcc/toolkit.h"

#define COMPILER_NAME "^(\\w+-)*(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+)(-[\\d.]+)?\\z"
#define LAUNCHER "hipwright-launcher"
#define INSIDE_VARIABLE "HIPWRIGHT_INSIDE"

static const char *const variables[] = {"CC", "CXX"};
static const char *const launchers[] = {"CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"};

static gboolean holds_scripts(const char *folder) {
    return hw_folder_has(folder, "../" LAUNCHER);
}

static bool is_compiler(const char *path) {
    g_autofree char *name = g_path_get_basename(path), *folder = g_path_get_dirname(path);
    return g_regex_match_simple(COMPILER_NAME, name, G_REGEX_RAW, 0) && g_path_is_absolute(path) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR) &&
           !holds_scripts(folder);
}

// With NULL for `compiler`, the script's first argument names it.
static void list_script(hw_folder_plan *files, const char *folder, const char *compiler,
                        const char *root) {
    g_autofree char *quoted = compiler ? g_shell_quote(compiler) : g_strdup("");
    g_autofree char *name = g_path_get_basename(compiler ? compiler : LAUNCHER);
    g_autofree char *program = g_build_filename(root, HW_HOST_SCRIPT, NULL);
    g_autofree char *quoted_program = g_shell_quote(program);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\n[ -z \"$" INSIDE_VARIABLE "\" ] || exec %s \"$@\"\n"
                        "exec %s %s \"$@\"\n",
                        quoted, quoted_program, quoted);
    hw_list(files, folder, name, HW_LIST_PROGRAM, script);
}

static void list_path(hw_folder_plan *files, const char *search_path, const char *root) {
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", 0);
    g_autoptr(GRegex) pattern = g_regex_new(COMPILER_NAME, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) seen = hw_texts_new();
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GPtrArray) names = hw_list_folder(*folder, NULL);
        for (guint i = 0; names && i < names->len; i++) {
            const char *name = names->pdata[i];
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            if (g_regex_match(pattern, name, 0, NULL) && !hw_has_text(seen, name) &&
                is_compiler(path)) {
                list_script(files, "bin/", path, root);
                hw_add(seen, name);
            }
        }
    }
}

// A value such as "ccache /opt/bin/gcc -m64" names a compiler past the PATH.
static char *compiler_in(char **environment, const char *variable) {
    g_auto(GStrv) words = g_strsplit(g_environ_getenv(environment, variable) ?: "", " ", 0);
    for (char **word = words; *word; word++)
        if (is_compiler(*word))
            return g_strdup(*word);
    return NULL;
}

static char **lead_variable_to(char **environment, const char *variable, const char *folder) {
    g_autofree char *compiler = compiler_in(environment, variable);
    if (!compiler)
        return environment;
    g_autofree char *name = g_path_get_basename(compiler);
    g_autofree char *script = g_build_filename(folder, variable, name, NULL);
    g_autoptr(GString) value = g_string_new(g_environ_getenv(environment, variable));
    g_string_replace(value, compiler, script, 1);
    return g_environ_setenv(environment, variable, value->str, true);
}

bool hw_wrap_host_compilers(char ***environment, const char *root, GError **error) {
    g_autoptr(GString) files = g_string_new(NULL);
    list_script(files, "", NULL, root);
    list_path(files, g_environ_getenv(*environment, "PATH"), root);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *compiler = compiler_in(*environment, variables[i]);
        g_autofree char *place = g_strconcat(variables[i], "/", NULL);
        if (compiler)
            list_script(files, place, compiler, root);
    }
    g_autofree char *folder = hw_make_listed_folder(files, error);
    if (!folder)
        return false;
    g_autofree char *bin = g_build_filename(folder, "bin", NULL);
    g_autofree char *launcher = g_build_filename(folder, LAUNCHER, NULL);
    *environment = hw_environ_prepend(*environment, "PATH", bin);
    *environment = g_environ_unsetenv(*environment, INSIDE_VARIABLE);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        *environment = lead_variable_to(*environment, variables[i], folder);
        *environment = g_environ_setenv(*environment, launchers[i], launcher, false);
    }
    return true;
}

// A compiler cache looks for the next compiler in the PATH, and would find the script again.
void hw_unwrap_host_compilers(void) {
    g_auto(GStrv) environment = hw_environ_drop(g_get_environ(), "PATH", holds_scripts);
    const char *path = g_environ_getenv(environment, "PATH");
    if (path)
        g_setenv("PATH", path, true);
    g_setenv(INSIDE_VARIABLE, "1", true);
}
