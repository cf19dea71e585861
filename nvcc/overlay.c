// An overlay matches paths by their text and follows no link, so the includes are walked as the
// compiler will walk them, to find every path under which it can open a file.
#include "nvcc/overlay.h"

#include "base/cache.h"
#include "base/toolchain.h"
#include "nvcc/environment.h"
#include "nvcc/installed/overlay.h"

#include <stdlib.h>

// Links that lead in a circle give a file ever more paths.
enum { MOST_PATHS_OF_A_FILE = 32 };

typedef struct {
    const hw_inputs *inputs;
    GPtrArray *paths;   // as the compiler spells them
    GHashTable *seen;   // their canonical texts
    GHashTable *visits; // an input → its number of paths
} walk;

static const hw_input *input_at(const walk *w, const char *path) {
    g_autofree char *real = realpath(path, NULL) ?: g_canonicalize_filename(path, NULL);
    return g_hash_table_lookup(w->inputs->by_real, real);
}

// False if there is no such file.
static bool reach(walk *w, const char *folder, const char *spelling) {
    g_autofree char *path = g_build_filename(folder, spelling, NULL);
    const hw_input *input = input_at(w, path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) && !(input && input->patched))
        return false;
    size_t visits = GPOINTER_TO_SIZE(g_hash_table_lookup(w->visits, input));
    if (input && input->source && visits < MOST_PATHS_OF_A_FILE &&
        g_hash_table_add(w->seen, g_canonicalize_filename(path, NULL))) {
        g_hash_table_insert(w->visits, (void *)input, GSIZE_TO_POINTER(visits + 1));
        hw_add(w->paths, path);
    }
    return true;
}

static void follow_includes(walk *w, const char *path, const hw_source *source) {
    g_autofree char *beside = g_path_get_dirname(path);
    const GPtrArray *folders = w->inputs->request->include_dirs;
    HW_EACH (hw_include, include, source->includes) {
        bool is_found =
            !include->target || (!include->angled && reach(w, beside, include->spelling));
        for (guint i = 0; !is_found && i < folders->len; i++)
            is_found = reach(w, folders->pdata[i], include->spelling);
    }
}

// YAML's single quotes, unlike JSON's strings, hold any bytes.
static void append_path(GString *out, const char *key, const char *path) {
    g_autoptr(GString) quoted = g_string_new(path);
    g_string_replace(quoted, "'", "''", 0);
    g_string_append_printf(out, ", '%s': '%s'", key, quoted->str);
}

static bool write_port(const char *scratch, const void *data, GError **error) {
    const GString *port = data;
    return hw_write_scratch(scratch, port->str, port->len, 0600, error);
}

static void free_overlaid(void *data) {
    hw_overlaid *file = data;
    g_free(file->path);
    g_free(file->stored);
    g_free(file);
}

GPtrArray *hw_overlaid_files_new(void) {
    return g_ptr_array_new_with_free_func(free_overlaid);
}

// NULL if the file serves as it is. A port reaches the support headers from its place in an output,
// as patches know it; a compiler finds them in its include path.
static GString *text_for_compiler(const hw_input *input) {
    const GString *port = input->source ? input->source->port : NULL;
    if (!port && !input->patched)
        return NULL;
    size_t size = port ? port->len : g_bytes_get_size(input->patched);
    GString *text =
        g_string_new_len(port ? port->str : g_bytes_get_data(input->patched, NULL), (gssize)size);
    const char *way = input->source ? input->source->way_to_root : NULL;
    g_autofree char *include = g_strconcat("#include \"", way ?: "", HW_SUPPORT_FOLDER "/", NULL);
    g_string_replace(text, include, "#include \"" HW_SUPPORT_FOLDER "/", 0);
    return text;
}

// Two files with the same text must stay two files for #pragma once.
static bool add_file(GPtrArray *files, const char *path, const hw_input *input, GError **error) {
    g_autoptr(GString) text = text_for_compiler(input);
    if (!text)
        return true;
    g_autoptr(GString) key = g_string_new_len(text->str, (gssize)text->len);
    hw_key_add(key, input->real);
    hw_overlaid file = {g_strdup(path), hw_cache_make(key, ".hip", write_port, text, error)};
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    return file.stored;
}

bool hw_store_ports(const hw_inputs *inputs, const GPtrArray *roots, GPtrArray *files,
                    GError **error) {
    g_autoptr(GPtrArray) paths = hw_texts_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    walk w = {inputs, paths, seen, visits};
    HW_EACH_TEXT (root, roots)
        reach(&w, "", *root);
    for (guint i = 0; i < paths->len; i++) {
        const hw_input *input = input_at(&w, paths->pdata[i]);
        if (!input)
            continue;
        follow_includes(&w, paths->pdata[i], input->source);
        if (!add_file(files, paths->pdata[i], input, error))
            return false;
    }
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->source || !input->patched || !input->root || input->kind != HW_FILE)
            continue;
        g_autofree char *path = g_build_filename(input->root->real, input->place, NULL);
        if (!hw_path_below(HW_SUPPORT_FOLDER, input->place) && !add_file(files, path, input, error))
            return false;
    }
    return true;
}

char *hw_store_overlay(const GPtrArray *files, GError **error) {
    g_autoptr(GString) text =
        g_string_new("{'version': 0, 'use-external-names': false, 'roots': [");
    for (guint i = 0; i < files->len; i++) {
        const hw_overlaid *file = files->pdata[i];
        g_autofree char *name = g_canonicalize_filename(file->path, NULL);
        g_string_append_printf(text, "%s\n{'type': 'file'", i ? "," : "");
        append_path(text, "name", name);
        append_path(text, "external-contents", file->stored);
        g_string_append_c(text, '}');
    }
    g_string_append(text, "]}\n");
    return hw_cache_store(text->str, text->len, ".yaml", error);
}

static bool link_over(const char *folder, const char *path, const char *stored, GError **error) {
    char link[PATH_MAX];
    return !hw_overlay_link(link, folder, path, stat) ||
           g_file_test(link, G_FILE_TEST_IS_SYMLINK) || hw_link_scratch(link, stored, error);
}

// LD_PRELOAD cannot hold a path with a space, and LD_LIBRARY_PATH can.
char **hw_preload_overlay(const GPtrArray *files, const char *folder, GPtrArray *command,
                          GError **error) {
    if (!files->len)
        return g_get_environ();
    g_autofree char *own = hw_own_file("nvcc/installed");
    g_autofree char *check = g_build_filename(own, "unported.h", NULL);
    g_autofree char *nothing = hw_cache_store("\n", 1, ".h", error);
    bool ok = nothing && link_over(folder, check, nothing, error);
    for (guint i = 0; ok && i < files->len; i++) {
        const hw_overlaid *file = files->pdata[i];
        ok = link_over(folder, file->path, file->stored, error);
    }
    if (!ok)
        return NULL;
    hw_add(command, "-include", check);
    char **environment = g_environ_setenv(g_get_environ(), HW_PORTS_VARIABLE, folder, true);
    environment = hw_environ_prepend(environment, "LD_LIBRARY_PATH", own);
    return hw_environ_prepend(environment, "LD_PRELOAD", HW_OVERLAY_LIBRARY);
}

GHashTable *hw_overlay_table(const GPtrArray *files) {
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        const hw_overlaid *file = files->pdata[i];
        g_hash_table_insert(table, g_canonicalize_filename(file->path, NULL), file->stored);
    }
    return table;
}
