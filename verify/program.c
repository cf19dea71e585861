#include "verify/program.h"

#include "base/cache.h"
#include "base/paths.h"
#include "base/toolchain.h"
#include "port/port.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void hw_emulation_init(hw_emulation *emulation, hw_log *log) {
    *emulation = (hw_emulation){.sources = hw_texts_new(),
                                .folders = hw_texts_new(),
                                .compile_flags = hw_texts_new(),
                                .link_inputs = hw_texts_new(),
                                .arguments = hw_texts_new(),
                                .log = log};
    hw_request_init(&emulation->porting);
}

void hw_emulation_clear(hw_emulation *emulation) {
    g_ptr_array_unref(emulation->sources);
    g_ptr_array_unref(emulation->folders);
    g_ptr_array_unref(emulation->compile_flags);
    g_ptr_array_unref(emulation->link_inputs);
    g_ptr_array_unref(emulation->arguments);
    hw_request_clear(&emulation->porting);
}

static int check_files(const GPtrArray *paths, hw_log *log) {
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (access(path, R_OK) != 0)
            return hw_trouble(log, "cannot read %s: %s", path, g_strerror(errno));
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return hw_trouble(log, "%s is not a file", path);
    }
    return HW_EXIT_OK;
}

static void add_tree(GString *key, const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], ".hipwright"))
            continue;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        hw_key_add(key, names->pdata[i]);
        hw_key_add_file(key, path);
        add_tree(key, path);
    }
    hw_key_add(key, "..");
}

// Ports go into the cache under their contents' digest, so that their paths, which are part of
// every compiler command, are the same from run to run. Returns that folder, or NULL.
static char *port_into_cache(const hw_emulation *e, const GPtrArray *sources, int *status) {
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = hw_cache_scratch_folder(&error);
    if (!scratch) {
        *status = hw_trouble(e->log, "%s", error->message);
        return NULL;
    }
    g_auto(hw_request) request;
    hw_request_init(&request);
    request.options = e->porting.options;
    request.options.rocm = hw_release_to_port_for(&hw_toolchain_get()->rocm, request.options.rocm);
    request.quiet = true;
    hw_add_all(request.sources, sources);
    hw_add_all(request.include_dirs, e->porting.include_dirs);
    hw_request_set(&request, "output", scratch);
    g_auto(hw_log) log = hw_log_branch(e->log);
    g_auto(hw_port_run) run = hw_port(&request, &log);
    *status = hw_exit_status(&log);
    g_autoptr(GString) key = g_string_new(NULL);
    add_tree(key, scratch);
    char *folder = hw_cache_entry(key, ".port");
    if (!hw_cache_commit(scratch, folder, NULL))
        hw_remove_scratch(scratch);
    return folder;
}

static hw_language language_of(const hw_emulation *e, const char *path, bool is_hip) {
    if (e->all_are_gpu || g_str_has_suffix(path, ".cu") || g_str_has_suffix(path, ".hip"))
        return HW_GPU_SOURCE;
    return g_str_has_suffix(path, ".c") ? HW_C_SOURCE : is_hip ? HW_GPU_SOURCE : HW_CXX_SOURCE;
}

// The deepest folder that holds the sources and whose layout `ports` has.
static char *root_of(const GPtrArray *reals, const char *ports) {
    char *root = hw_folder_of(reals->pdata[0]);
    for (guint i = 1; i < reals->len; i++) {
        g_autofree char *folder = hw_folder_of(reals->pdata[i]), *earlier = root;
        root = hw_common_folder(earlier, folder);
    }
    for (;;) {
        g_autofree char *first =
            g_build_filename(ports, hw_path_below(root, reals->pdata[0]), NULL);
        if (g_file_test(first, G_FILE_TEST_EXISTS) || strlen(root) <= 1)
            return root;
        g_autofree char *deeper = root;
        root = g_path_get_dirname(deeper);
    }
}

static int add_ports(const hw_emulation *e, const GPtrArray *originals, hw_program *program) {
    int status;
    g_autofree char *ports = port_into_cache(e, originals, &status);
    if (status == HW_EXIT_TROUBLE)
        return status;
    g_autoptr(GPtrArray) reals = hw_texts_new();
    for (guint i = 0; i < originals->len; i++)
        g_ptr_array_add(reals, realpath(originals->pdata[i], NULL));
    g_autofree char *root = root_of(reals, ports), *here = realpath(".", NULL);
    for (guint i = 0; i < reals->len; i++) {
        g_autofree char *path = g_build_filename(ports, hw_path_below(root, reals->pdata[i]), NULL);
        hw_program_add(program, path, language_of(e, originals->pdata[i], false));
    }
    // Messages and __FILE__ name the originals.
    const char *shown = here && hw_path_below(here, root) ? hw_path_below(here, root) : root;
    hw_add_printf(program->compile_flags, "-ffile-prefix-map=%s/=%s%s", ports, shown,
                  *shown ? "/" : "");
    return status;
}

int hw_emulation_prepare(const hw_emulation *emulation, const GPtrArray *sources, bool are_hip,
                         hw_program *program) {
    if (check_files(sources, emulation->log))
        return HW_EXIT_TROUBLE;
    hw_add_all(program->compile_flags, emulation->compile_flags);
    hw_add_all(program->link_inputs, emulation->link_inputs);
    g_autoptr(GPtrArray) originals = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        char *path = sources->pdata[i];
        bool is_hip = are_hip || g_str_has_suffix(path, ".hip");
        if (is_hip && program->device == HW_CUDA)
            return hw_trouble(emulation->log,
                              "%s is HIP, which runs as wave64 or wave32 and not as cuda", path);
        if (is_hip || program->device == HW_CUDA)
            hw_program_add(program, path, language_of(emulation, path, is_hip));
        else
            g_ptr_array_add(originals, path);
    }
    return originals->len ? add_ports(emulation, originals, program) : HW_EXIT_OK;
}
