#include "nvcc/environment.h"

#include "base/cache_space.h"
#include "base/texts.h"
#include "base/toolchain.h"
#include "cleaner/named_files.h"
#include "emulator/runtime/channel.h"
#include "nvcc/host_compilers.h"
#include "nvcc/toolkit.h"

// What Makefiles and scripts call the toolkit's folder.
static const char *const names_of_root[] = {
    "CUDA_PATH",         "CUDA_HOME",        "CUDA_ROOT",         "CUDA_DIR",
    "CUDA_INSTALL_PATH", "CUDA_INSTALL_DIR", "CUDA_TOOLKIT_PATH", "CUDA_TOOLKIT_ROOT_DIR",
    "CUDAToolkit_ROOT",
};

static char **joined(char **environment, const char *name, const char *first, const char *between,
                     const char *second) {
    bool has_both = first && *first && second && *second;
    g_autofree char *value =
        g_strconcat(first ? first : "", has_both ? between : "", second ? second : "", NULL);
    return g_environ_setenv(environment, name, value, true);
}

char **hw_environ_prepend(char **environment, const char *name, const char *first) {
    return joined(environment, name, first, ":", g_environ_getenv(environment, name));
}

char **hw_environ_add_flags(char **environment, const char *flags) {
    return joined(environment, "NVCC_APPEND_FLAGS",
                  g_environ_getenv(environment, "NVCC_APPEND_FLAGS"), " ", flags);
}

char **hw_environ_drop(char **environment, const char *name, gboolean (*is_dropped)(const char *)) {
    const char *old = g_environ_getenv(environment, name);
    if (!old || !*old)
        return environment;
    g_auto(GStrv) folders = g_strsplit(old, ":", 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **folder = folders; *folder; folder++)
        if (!**folder || !is_dropped(*folder))
            g_strv_builder_add(builder, *folder);
    g_auto(GStrv) kept = g_strv_builder_end(builder);
    g_autofree char *value = g_strjoinv(":", kept);
    return *kept ? g_environ_setenv(environment, name, value, true)
                 : g_environ_unsetenv(environment, name);
}

static gboolean holds_cudas_headers(const char *folder) {
    return hw_is_toolkit_folder(folder);
}

// Overrides the variables to which a Makefile gives a path in CUDA's usual folder, and nothing
// more.
static void override_spelled_out(GString *flags, const char *makefile, const char *root) {
    enum { MOST_BYTES = 1 << 20 };
    g_autoptr(GBytes) bytes = hw_read_named_file(makefile, MOST_BYTES, NULL);
    if (!bytes)
        return;
    const char *text = g_bytes_get_data(bytes, NULL);
    g_autoptr(GRegex) assignment =
        g_regex_new("\\b(\\w++)[ \\t]*+[:?]*=[ "
                    "\\t]*/(?:usr/local|opt)/cuda[-\\d.]*(/bin/nvcc|/bin|)/?[ \\t\\r]*(#|$)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assignment, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *part = g_match_info_fetch(match, 2);
        g_autofree char *addition = g_strdup_printf("\\b%s\\s*\\+=", name);
        if (!g_regex_match_simple(addition, text, G_REGEX_RAW, 0))
            g_string_append_printf(flags, " %s=%s%s", name, root, part);
    }
}

// An assignment in MAKEFLAGS counts as one on make's command line, and so overrides a Makefile's.
static char **override_in_makefiles(char **environment, const char *root) {
    const char *old = g_environ_getenv(environment, "MAKEFLAGS");
    g_autoptr(GString) flags = g_string_new(old), value = g_string_new(root);
    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, " ", "\\ ", 0);
    g_string_replace(value, "$", "$$$$", 0);
    if (!strstr(flags->str, " -- "))
        g_string_append(flags, " --");
    for (size_t i = 0; i < G_N_ELEMENTS(names_of_root); i++)
        g_string_append_printf(flags, " %s=%s", names_of_root[i], value->str);
    static const char *const makefiles[] = {"GNUmakefile",     "makefile",  "Makefile",
                                            "Makefile.config", "config.mk", "make.inc"};
    for (size_t i = 0; i < G_N_ELEMENTS(makefiles); i++)
        override_spelled_out(flags, makefiles[i], value->str);
    return g_environ_setenv(environment, "MAKEFLAGS", flags->str, true);
}

static char **lead_to_toolkit(const char *root) {
    g_autofree char *bin = g_build_filename(root, "bin", NULL);
    g_autofree char *nvcc = g_build_filename(bin, "nvcc", NULL);
    g_autofree char *libraries = g_build_filename(root, "lib64", NULL);
    g_autofree char *cache = g_path_get_dirname(hw_cache_folder());
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(names_of_root); i++)
        environment = g_environ_setenv(environment, names_of_root[i], root, true);
    const char *const settings[][2] = {{"CUDACXX", nvcc},
                                       {"NVCC", nvcc},
                                       {"CUDA_NVCC_EXECUTABLE", nvcc},
                                       {"CUDA_BIN_PATH", bin},
                                       {"HIPWRIGHT_CACHE", cache}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
    for (const char *const *name =
             (const char *const[]){"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", NULL};
         *name; name++)
        environment = hw_environ_drop(environment, *name, holds_cudas_headers);
    environment = hw_environ_prepend(environment, "PATH", bin);
    environment = hw_environ_prepend(environment, "LIBRARY_PATH", libraries);
    environment = hw_environ_prepend(environment, "CMAKE_PREFIX_PATH", root);
    environment = override_in_makefiles(environment, root);
    return hw_environ_add_flags(environment, "--only-hipwrights-nvcc");
}

static char **prepare_python(char **environment, const char *packages) {
    g_autofree char *modules = hw_own_file("nvcc/installed/python");
    environment = g_environ_setenv(environment, "HIPWRIGHT_ENTRIES", hw_cache_folder(), true);
    environment = hw_environ_prepend(environment, "PYTHONPATH", modules);
    if (!packages)
        return g_environ_unsetenv(environment, HW_PACKAGES_VARIABLE);
    g_autofree char *extensions = g_build_filename(packages, "extensions", NULL);
    g_autofree char *programs = g_build_filename(packages, "bin", NULL);
    environment = g_environ_setenv(environment, HW_PACKAGES_VARIABLE, packages, true);
    environment = g_environ_setenv(environment, "HIPWRIGHT_CLANG", hw_toolchain_get()->clang, true);
    environment = g_environ_setenv(environment, "TORCH_EXTENSIONS_DIR", extensions, true);
    environment = g_environ_setenv(environment, "PIP_USER", "0", true);
    return hw_environ_prepend(environment, "PATH", programs);
}

char **hw_build_environment(const char *root, const char *packages, GError **error) {
    g_auto(GStrv) environment = prepare_python(lead_to_toolkit(root), packages);
    return hw_wrap_host_compilers(&environment, root, error) ? g_steal_pointer(&environment) : NULL;
}

char *hw_porting_flags(const hw_options *options) {
    GString *flags = g_string_new(options->native_warp ? " --warp native" : "");
    if (options->rocm)
        g_string_append_printf(flags, " --rocm %d.%d", options->rocm / 100, options->rocm % 100);
    return g_string_free(flags, false);
}
