#include "cli/peers/database.h"

#include "cli/named_files.h"

const char *hw_include_flag(const GPtrArray *words, guint *index) {
    static const char *const flags[] = {"-I", "-iquote", "-isystem"};
    const char *word = words->pdata[*index];
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        size_t length = strlen(flags[i]);
        const char *rest = strncmp(word, flags[i], length) == 0 ? word + length : NULL;
        if (rest && *rest)
            return rest + (*rest == '=');
        if (rest && *index + 1 < words->len)
            return words->pdata[++*index];
    }
    return NULL;
}

// NULL if the entry has neither form of command.
static GPtrArray *words_of(const json_t *entry) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = json_string_value(json_object_get(entry, "command"));
    g_auto(GStrv) split = NULL;
    if (!arguments && !(command && g_shell_parse_argv(command, NULL, &split, NULL)))
        return NULL;
    for (char **word = split; word && *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        if (!json_is_string(json_array_get(arguments, i)))
            return NULL;
        g_ptr_array_add(words, g_strdup(json_string_value(json_array_get(arguments, i))));
    }
    return g_steal_pointer(&words);
}

static void add_once(GPtrArray *list, GHashTable *seen, const char *folder, const char *path) {
    char *absolute = g_canonicalize_filename(path, folder);
    if (g_hash_table_add(seen, absolute))
        g_ptr_array_add(list, g_strdup(absolute));
}

static bool read_entry(hw_request *request, GHashTable *seen, json_t *entry, bool takes_file) {
    const char *directory, *file;
    g_autoptr(GPtrArray) words = words_of(entry);
    if (!words || json_unpack(entry, "{s:s, s:s}", "directory", &directory, "file", &file) != 0)
        return false;
    g_autofree char *folder = g_canonicalize_filename(directory, NULL);
    if (takes_file)
        add_once(request->sources, seen, folder, file);
    for (guint i = 0; i < words->len; i++) {
        const char *path = hw_include_flag(words, &i);
        if (path)
            add_once(request->include_dirs, seen, folder, path);
    }
    return true;
}

bool hw_read_database(hw_request *request, const char *folder) {
    g_autofree char *path = g_file_test(folder, G_FILE_TEST_IS_REGULAR)
                                ? g_strdup(folder)
                                : g_build_filename(folder, "compile_commands.json", NULL);
    json_auto_t *entries = hw_read_json(path, 0);
    if (!json_is_array(entries))
        return entries && !hw_trouble(NULL, "%s is not a list of commands", path);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool takes_files = !request->sources->len;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(request, seen, json_array_get(entries, i), takes_files))
            return !hw_trouble(NULL, "%s: entry %zu needs \"directory\", \"file\" and a command",
                               path, i + 1);
    return true;
}
