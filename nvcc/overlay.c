// An overlay matches paths by their text and follows no link, so the includes are walked as the
// compiler will walk them, to find every path under which it can open a file.
#include "nvcc/overlay.h"

#include "base/cache.h"

#include <stdlib.h>

// Links that lead in a circle give a file ever more paths.
enum { MOST_PATHS_OF_A_FILE = 32 };

typedef struct {
    const hw_inputs *inputs;
    GPtrArray *paths;   // as the compiler spells them
    GHashTable *seen;   // their canonical texts
    GHashTable *visits; // an input → its number of paths
    GString *entries;
} walk;

static const hw_input *input_at(const walk *w, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return real ? g_hash_table_lookup(w->inputs->by_real, real) : NULL;
}

// False if there is no such file.
static bool reach(walk *w, const char *folder, const char *spelling) {
    g_autofree char *path = g_build_filename(folder, spelling, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    const hw_input *input = input_at(w, path);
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

// Two files with the same text must stay two files for #pragma once.
static bool add_entry(walk *w, const char *path, const hw_input *input, GError **error) {
    const GString *port = input->source->port;
    g_autoptr(GString) key = g_string_new_len(port->str, (gssize)port->len);
    hw_key_add(key, input->real);
    g_autofree char *stored = hw_cache_make(key, ".hip", write_port, port, error);
    if (!stored)
        return false;
    g_autofree char *name = g_canonicalize_filename(path, NULL);
    g_string_append_printf(w->entries, "%s{'type': 'file'", w->entries->len ? ",\n" : "");
    append_path(w->entries, "name", name);
    append_path(w->entries, "external-contents", stored);
    g_string_append_c(w->entries, '}');
    return true;
}

char *hw_store_overlay(const hw_inputs *inputs, const GPtrArray *roots, GError **error) {
    g_autoptr(GPtrArray) paths = hw_texts_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) entries = g_string_new(NULL);
    walk w = {inputs, paths, seen, visits, entries};
    HW_EACH_TEXT (root, roots)
        reach(&w, "", *root);
    for (guint i = 0; i < paths->len; i++) {
        const hw_input *input = input_at(&w, paths->pdata[i]);
        if (!input)
            continue;
        follow_includes(&w, paths->pdata[i], input->source);
        if (input->source->port && !add_entry(&w, paths->pdata[i], input, error))
            return NULL;
    }
    if (!entries->len)
        return NULL;
    g_string_prepend(entries, "{'version': 0, 'use-external-names': false, 'roots': [\n");
    g_string_append(entries, "]}\n");
    return hw_cache_store(entries->str, entries->len, ".yaml", error);
}
