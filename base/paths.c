#include "base/paths.h"

#include <string.h>

const char *hw_path_below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0)
        return NULL;
    if (!length || folder[length - 1] == '/' || !path[length])
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

char *hw_folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return g_strndup(path, !slash ? 0 : slash == path ? 1 : slash - path);
}

static void go_up(char **folder) {
    char *parent = hw_folder_of(*folder);
    g_free(*folder);
    *folder = parent;
}

char *hw_common_folder(const char *a, const char *b) {
    char *folder = g_strdup(a);
    while (!hw_path_below(folder, b))
        go_up(&folder);
    return folder;
}

char *hw_relative_path(const char *folder, const char *path) {
    g_autofree char *from = g_strdup(folder);
    GString *way = g_string_new(NULL);
    for (; !hw_path_below(from, path); go_up(&from))
        g_string_append(way, "../");
    return g_string_free(g_string_append(way, hw_path_below(from, path)), false);
}

int hw_compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool hw_folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return folder && g_file_test(path, G_FILE_TEST_EXISTS);
}

GPtrArray *hw_list_folder(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, hw_compare_paths);
    return names;
}

bool hw_is_version_control(const char *name) {
    return g_strv_contains((const char *const[]){".git", ".hg", ".svn", NULL}, name);
}
