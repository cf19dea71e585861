#include "cleaner/manifest.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

static const char *const kind_names[] = {
    [HW_FILE] = "file", [HW_LINK] = "link", [HW_FOLDER] = "folder"};

static void clear_entry(hw_entry *entry) {
    g_free(entry->path);
    g_free(entry->source);
    g_strfreev(entry->uses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_entry, clear_entry)

static void free_entry(void *entry) {
    clear_entry(entry);
    g_free(entry);
}

hw_manifest *hw_manifest_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);
}

void hw_manifest_set(hw_manifest *manifest, const hw_entry *entry) {
    hw_entry *copy = g_memdup2(entry, sizeof *entry);
    copy->path = g_strdup(entry->path);
    copy->source = g_strdup(entry->source);
    copy->uses = g_strdupv(entry->uses);
    g_hash_table_replace(manifest, copy->path, copy);
}

GPtrArray *hw_manifest_paths(hw_manifest *manifest) {
    guint count;
    g_autofree void **keys = g_hash_table_get_keys_as_array(manifest, &count);
    GPtrArray *paths = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(paths, keys[i]);
    g_ptr_array_sort(paths, hw_compare_paths);
    return paths;
}

GPtrArray *hw_unused_support(hw_manifest *manifest) {
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++) {
        const hw_entry *entry = g_hash_table_lookup(manifest, paths->pdata[i]);
        for (char **path = entry->uses; path && *path; path++)
            g_hash_table_add(used, *path);
    }
    GPtrArray *unused = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        const hw_entry *entry = g_hash_table_lookup(manifest, paths->pdata[i]);
        if (!entry->source && !g_hash_table_contains(used, entry->path))
            g_ptr_array_add(unused, entry->path);
    }
    return unused;
}

// File names are bytes and JSON is text, so names are percent-encoded where they are not UTF-8.
// That leaves nothing for JSON to escape.
static void append_path(GString *line, const char *before, const char *path) {
    g_string_append_c(g_string_append(line, before), '"');
    g_string_append_c(g_string_append_uri_escaped(line, path, "/ +,=@()[]", true), '"');
}

static char *path_from_json(const json_t *value) {
    return g_uri_unescape_string(json_string_value(value), NULL);
}

char *hw_journal_line(const hw_entry *entry) {
    GString *line = g_string_sized_new(256);
    append_path(line, "{\"path\": ", entry->path);
    append_path(line, ", \"kind\": ", kind_names[entry->kind]);
    append_path(line, ", \"hash\": ", entry->hash.hex);
    if (entry->source)
        append_path(line, ", \"source\": ", entry->source);
    if (hw_is_in_place(entry))
        append_path(line, ", \"original\": ", entry->original.hex);
    for (char **path = entry->uses; path && *path; path++) {
        append_path(line, path == entry->uses ? ", \"uses\": [" : ", ", *path);
        g_string_append(line, path[1] ? "" : "]");
    }
    return g_string_free(g_string_append_c(line, '}'), false);
}

static bool hash_from_text(const char *text, hw_hash *hash) {
    g_strlcpy(hash->hex, text, sizeof hash->hex);
    return strlen(text) == sizeof hash->hex - 1 && !text[strspn(text, "0123456789abcdef")];
}

static bool entry_from_json(json_t *object, hw_entry *entry) {
    json_t *path, *source = NULL, *uses = NULL;
    const char *kind, *hash, *original = NULL;
    if (json_unpack(object, "{s:o, s:s, s:s, s?o, s?s, s?o}", "path", &path, "kind", &kind, "hash",
                    &hash, "source", &source, "original", &original, "uses", &uses) != 0)
        return false;
    entry->path = path_from_json(path);
    entry->source = path_from_json(source);
    entry->uses = g_new0(char *, json_array_size(uses) + 1);
    for (size_t i = 0; i < json_array_size(uses); i++)
        if (!(entry->uses[i] = path_from_json(json_array_get(uses, i))))
            return false;
    for (hw_file_kind k = HW_FILE; k <= HW_FOLDER; k++)
        entry->kind = g_str_equal(kind, kind_names[k]) ? k : entry->kind;
    return entry->kind && entry->path && hw_is_beneath(entry->path) &&
           !g_str_has_prefix(entry->path, HW_BOOKKEEPING) && hash_from_text(hash, &entry->hash) &&
           (!original || hash_from_text(original, &entry->original));
}

static bool reject(GError **error, const char *why, const char *detail) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, HW_MANIFEST " %s%s", why, detail);
    return false;
}

bool hw_manifest_load(hw_manifest *manifest, int root, GError **error) {
    g_autoptr(GError) unread = NULL;
    g_autoptr(GBytes) bytes = hw_read_beneath(root, HW_MANIFEST, &unread);
    if (!bytes)
        return unread->code == G_FILE_ERROR_NOENT ||
               reject(error, "is unusable: ", unread->message);
    json_error_t problem;
    json_auto_t *top =
        json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &problem);
    int version = 0;
    json_t *files = NULL;
    if (!top ||
        json_unpack_ex(top, &problem, 0, "{s:i, s?o}", "version", &version, "files", &files))
        return reject(error, "is damaged: ", problem.text);
    if (version > FORMAT_VERSION)
        return reject(error, "was written by a newer hipwright", "");
    if (!json_is_array(files))
        return reject(error, "is damaged: ", "it has no list of files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        g_auto(hw_entry) entry = {0};
        if (!entry_from_json(json_array_get(files, i), &entry)) {
            g_hash_table_remove_all(manifest);
            return reject(error,
                          "is damaged: ", "an entry is malformed or leads outside the folder");
        }
        hw_manifest_set(manifest, &entry);
    }
    return true;
}

bool hw_manifest_save(hw_manifest *manifest, int root, const hw_owner *owner, GError **error) {
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_originals = false;
    g_string_printf(text, "{\"version\": %d, \"files\": [", FORMAT_VERSION);
    for (guint i = 0; i < paths->len; i++) {
        const hw_entry *entry = g_hash_table_lookup(manifest, paths->pdata[i]);
        g_autofree char *line = hw_journal_line(entry);
        g_string_append_printf(text, "%s\n%s", i ? "," : "", line);
        has_originals |= hw_is_in_place(entry);
    }
    g_string_append(text, "\n]}\n");
    hw_content content = {HW_FILE,       text->str, text->len, has_originals ? 0644 : 0666,
                          has_originals, owner};
    return hw_write_beneath(root, HW_MANIFEST, &content, error);
}

bool hw_manifest_replay(hw_manifest *manifest, int root, bool tidy) {
    g_autoptr(GBytes) bytes = hw_read_beneath(root, HW_JOURNAL, NULL);
    if (!bytes)
        return false;
    size_t size;
    const char *line = g_bytes_get_data(bytes, &size);
    for (const char *end; size && (end = memchr(line, '\n', size)); line = end + 1) {
        json_auto_t *object = json_loadb(line, end - line, 0, NULL);
        size -= end + 1 - line;
        g_auto(hw_entry) entry = {0};
        hw_state state;
        if (!object || !entry_from_json(object, &entry))
            continue;
        if (hw_inspect(root, entry.path, &state, NULL) && hw_matches(&entry, &state))
            hw_manifest_set(manifest, &entry);
        else if (tidy)
            hw_remove_temporary(root, entry.path);
    }
    return true;
}
