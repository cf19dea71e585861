#include "patches/files.h"

#include <string.h>

static int compare_paths(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    return strcmp(a, b);
}

static void free_file(void *data) {
    hw_file *file = data;
    hw_file_set_bytes(file, NULL);
    g_free(file->path);
    g_free(file);
}

hw_files *hw_files_new(hw_host host) {
    hw_files *files = g_new(hw_files, 1);
    *files = (hw_files){host, g_tree_new_full(compare_paths, NULL, NULL, free_file),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return files;
}

void hw_files_free(hw_files *files) {
    g_tree_unref(files->by_path);
    g_hash_table_unref(files->followed);
    g_hash_table_unref(files->lost);
    g_free(files);
}

hw_file *hw_files_add(hw_files *files, const char *path, unsigned mode, size_t size, void *origin) {
    hw_file *file = g_new(hw_file, 1);
    *file = (hw_file){.path = g_strdup(path), .mode = mode, .size = size, .origin = origin};
    g_tree_replace(files->by_path, file->path, file);
    return file;
}

hw_file *hw_files_find(const hw_files *files, const char *path) {
    return g_tree_lookup(files->by_path, path);
}

GPtrArray *hw_files_list(const hw_files *files) {
    GPtrArray *list = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(files->by_path); node; node = g_tree_node_next(node))
        g_ptr_array_add(list, g_tree_node_value(node));
    return list;
}

GBytes *hw_file_bytes(const hw_files *files, hw_file *file) {
    if (!file->bytes)
        file->bytes = files->host.load(files->host.context, file->origin);
    return file->bytes;
}

GBytes *hw_file_peek(const hw_files *files, const hw_file *file) {
    return file->bytes ? g_bytes_ref(file->bytes)
                       : files->host.load(files->host.context, file->origin);
}

void hw_file_set_bytes(hw_file *file, GBytes *bytes) {
    GBytes *old = file->bytes;
    file->bytes = bytes ? g_bytes_ref(bytes) : NULL;
    file->size = hw_span_of(bytes).size;
    g_bytes_unref(old);
    g_clear_pointer(&file->likeness, hw_likeness_free);
}

bool hw_files_obstruct(const hw_files *files, const char *path) {
    g_autofree char *folder = g_strconcat(path, "/", NULL);
    GTreeNode *next = g_tree_lower_bound(files->by_path, folder);
    if (next && g_str_has_prefix(g_tree_node_key(next), folder))
        return true;
    folder[strlen(path)] = '\0';
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (hw_files_find(files, folder))
            return true;
    }
    return false;
}

static int score_of(const hw_files *files, hw_file *file, GBytes *text, const hw_likeness *model) {
    bool may_be_equal = file->size == g_bytes_get_size(text);
    g_autoptr(GBytes) bytes = may_be_equal || !file->likeness ? hw_file_peek(files, file) : NULL;
    if (may_be_equal && g_bytes_equal(bytes, text))
        return HW_EQUAL_SCORE;
    if (!file->likeness)
        file->likeness = hw_likeness_of(hw_span_of(bytes));
    return hw_likeness_score(model, file->likeness);
}

GArray *hw_files_like(const hw_files *files, GBytes *text, int least) {
    GArray *matches = g_array_new(false, false, sizeof(hw_match));
    size_t size = g_bytes_get_size(text);
    g_autoptr(hw_likeness) model = hw_likeness_of(hw_span_of(text));
    g_autoptr(GPtrArray) list = hw_files_list(files);
    for (guint i = 0; size && i < list->len; i++) {
        hw_match match = {list->pdata[i], 0};
        // Texts whose sizes are this far apart cannot share enough.
        if (MIN(size, match.file->size) * 200 >= (size + match.file->size) * least)
            match.score = score_of(files, match.file, text, model);
        if (match.score >= least)
            g_array_append_val(matches, match);
    }
    return matches;
}
