#include "compat/database.h"

#include "cleaner/named_files.h"

typedef struct {
    hw_request *request;
    GHashTable *seen;   // the paths that have been taken
    const char *folder; // of the entry being read
    hw_log *log;
} reader;

// Whether one of `flags` stands at `*index` with a value. If so, `*index` is moved to its last
// word.
static bool take_value(const char *const *flags, const GPtrArray *words, guint *index,
                       const char **value) {
    const char *word = words->pdata[*index];
    for (; *flags; flags++) {
        size_t length = strlen(*flags);
        if (strncmp(word, *flags, length) != 0 || (!word[length] && *index + 1 == words->len))
            continue;
        *value = word[length] ? word + length + (word[length] == '=') : words->pdata[++*index];
        return true;
    }
    return false;
}

bool hw_take_include_flag(const GPtrArray *words, guint *index, const char **folder) {
    static const char *const flags[] = {
        "-I", "-iquote", "-isystem", "--include-path", "--system-include", NULL};
    return take_value(flags, words, index, folder);
}

// NULL for no words, or an open quote.
static GPtrArray *split(const char *command) {
    g_autofree char **pieces = NULL;
    if (!command || !g_shell_parse_argv(command, NULL, &pieces, NULL))
        return NULL;
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **piece = pieces; *piece; piece++)
        g_ptr_array_add(words, *piece);
    return words;
}

// NULL if the entry has neither form of command.
static GPtrArray *words_of(const json_t *entry) {
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!arguments)
        return split(json_string_value(json_object_get(entry, "command")));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        if (!json_is_string(json_array_get(arguments, i)))
            return NULL;
        g_ptr_array_add(words, g_strdup(json_string_value(json_array_get(arguments, i))));
    }
    return g_steal_pointer(&words);
}

// The absolute path, or NULL if it has come before.
static char *take_path(const reader *r, const char *path) {
    char *absolute = g_canonicalize_filename(path, r->folder);
    return g_hash_table_add(r->seen, absolute) ? g_strdup(absolute) : NULL;
}

static void add_once(const reader *r, GPtrArray *list, const char *path) {
    char *absolute = take_path(r, path);
    if (absolute)
        g_ptr_array_add(list, absolute);
}

// To nvcc, a comma separates folders.
static void add_include_dirs(const reader *r, const char *value) {
    g_autofree char *whole = g_canonicalize_filename(value, r->folder);
    g_auto(GStrv) paths = g_strsplit(value, ",", g_file_test(whole, G_FILE_TEST_IS_DIR) ? 1 : -1);
    for (char **path = paths; *path; path++)
        add_once(r, r->request->include_dirs, *path);
}

static void read_flags(const reader *r, const GPtrArray *words);

// CMake puts nvcc's include folders in such a file.
static void read_options_file(const reader *r, const char *name) {
    g_autofree char *path = take_path(r, name), *text = NULL;
    if (!path)
        return;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        hw_note(r->log,
                "the options file %s cannot be read, so its include folders are not searched",
                path);
        return;
    }
    g_autoptr(GPtrArray) words = split(g_strdelimit(text, "\r", ' '));
    if (words)
        read_flags(r, words);
}

static void read_flags(const reader *r, const GPtrArray *words) {
    static const char *const file_flags[] = {"--options-file", "-optf", "@", NULL};
    for (guint i = 0; i < words->len; i++) {
        const char *value;
        if (hw_take_include_flag(words, &i, &value))
            add_include_dirs(r, value);
        else if (take_value(file_flags, words, &i, &value))
            read_options_file(r, value);
    }
}

static bool read_entry(hw_request *request, GHashTable *seen, json_t *entry, bool takes_file,
                       hw_log *log) {
    const char *directory, *file;
    g_autoptr(GPtrArray) words = words_of(entry);
    if (!words || json_unpack(entry, "{s:s, s:s}", "directory", &directory, "file", &file) != 0)
        return false;
    g_autofree char *folder = g_canonicalize_filename(directory, NULL);
    reader r = {request, seen, folder, .log = log};
    if (takes_file)
        add_once(&r, request->sources, file);
    read_flags(&r, words);
    return true;
}

bool hw_read_database(hw_request *request, const char *folder, hw_log *log) {
    g_autofree char *path = g_file_test(folder, G_FILE_TEST_IS_REGULAR)
                                ? g_strdup(folder)
                                : g_build_filename(folder, "compile_commands.json", NULL);
    json_auto_t *entries = hw_read_json(log, path, 0);
    if (!json_is_array(entries))
        return entries && !hw_trouble(log, "%s is not a list of commands", path);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool takes_files = !request->sources->len;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(request, seen, json_array_get(entries, i), takes_files, log))
            return !hw_trouble(log, "%s: entry %zu needs \"directory\", \"file\" and a command",
                               path, i + 1);
    return true;
}
