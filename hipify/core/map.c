#include "hipify/core/map.h"

#include <jansson.h>
#include <stdint.h>
#include <string.h>

// What the keys and values of one section may be. The checks return NULL, or what is wrong.
typedef struct {
    const char *name;
    const char *(*check_key)(const char *key);
    const char *(*check_value)(const char *value);
} section;

static bool refuse(char **problem, const char *format, ...) G_GNUC_PRINTF(2, 3);
static bool refuse(char **problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

static const char *check_line(const char *text) {
    for (const char *p = text; *p; p++)
        if (g_ascii_iscntrl(*p))
            return "holds a line break or another control character";
    return strlen(text) > HW_MAX_MAP_TEXT ? "is longer than 1024 bytes" : NULL;
}

static const char *check_name(const char *key) {
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
    for (const char *part = key;; part += strlen("::")) {
        size_t length = g_ascii_isdigit(*part) ? 0 : strspn(part, letters);
        part += length;
        if (g_str_equal(part, "*") || (length && !*part && key[1]))
            return check_line(key);
        if (!length || !g_str_has_prefix(part, "::"))
            return "is not a name of two or more characters, such as cudaFree, cub::Max or cuda*";
    }
}

static const char *check_path(const char *path) {
    return !*path || strpbrk(path, "<>\"") ? "is not a header's path without quotes or brackets"
                                           : check_line(path);
}

static const char *check_header(const char *key) {
    const char *star = strchr(key, '*');
    return star && star[1] ? "has a * before its end" : check_path(key);
}

static const section names = {"names", check_name, check_line};
static const section headers = {"headers", check_header, check_path};

static void clear_row(void *data) {
    hw_map_row *row = data;
    g_free(row->from);
    g_free(row->to);
    g_free(row->note);
}

static GArray *new_rows(void) {
    GArray *rows = g_array_new(false, false, sizeof(hw_map_row));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static void add_row(GArray *rows, const char *from, const char *to, const char *note) {
    hw_map_row row = {g_strdup(from), g_strdup(to), g_strdup(note)};
    g_array_append_val(rows, row);
}

static bool unpack_value(const char *key, json_t *value, const char **to, const char **note) {
    int keep = false;
    *to = json_string_value(value);
    *note = NULL;
    if (*to || json_unpack(value, "{s:s, s?s!}", "to", to, "note", note) == 0)
        return true;
    *to = *note = NULL;
    if (json_unpack(value, "{s:b!}", "keep", &keep) == 0 && keep) {
        *to = key;
        return true;
    }
    return json_unpack(value, "{s:s!}", "none", note) == 0 && **note;
}

static bool read_row(GArray *rows, const section *s, const char *key, json_t *value,
                     char **problem) {
    const char *to, *note, *fault = s->check_key(key);
    if (fault)
        return refuse(problem, "%s: \"%.80s\" %s", s->name, key, fault);
    if (!unpack_value(key, value, &to, &note))
        return refuse(problem,
                      "%s: \"%s\" takes a string, {\"to\": ..., \"note\": ...}, {\"keep\": true} "
                      "or {\"none\": \"the reason\"}",
                      s->name, key);
    if ((to && (fault = s->check_value(to))) || (note && (fault = check_line(note))))
        return refuse(problem, "%s: the value of \"%s\" %s", s->name, key, fault);
    if (s == &headers && to && (note || (strchr(to, '*') && !strchr(key, '*'))))
        return refuse(problem, "headers: \"%s\" %s", key,
                      note ? "cannot have a note" : "has no * for the one in its value");
    add_row(rows, key, to, note);
    return true;
}

static size_t rank(const hw_map_row *row) {
    return hw_is_pattern(row) ? strlen(row->from) : SIZE_MAX;
}

static int compare_rows(const void *a, const void *b) {
    return rank(a) < rank(b) ? -1 : rank(a) > rank(b);
}

static bool read_section(GArray *rows, const section *s, json_t *object, char **problem) {
    if (!json_is_object(object))
        return refuse(problem, "\"%s\" takes an object", s->name);
    if (s == &headers && json_object_size(object) > HW_MAX_MAP_HEADERS)
        return refuse(problem, "more than %d headers", HW_MAX_MAP_HEADERS);
    const char *key;
    json_t *value;
    int patterns = 0;
    json_object_foreach (object, key, value) {
        if (!read_row(rows, s, key, value, problem))
            return false;
        if ((patterns += g_str_has_suffix(key, "*")) > HW_MAX_MAP_PATTERNS)
            return refuse(problem, "%s: more than %d patterns", s->name, HW_MAX_MAP_PATTERNS);
    }
    g_array_sort(rows, compare_rows);
    return true;
}

static bool read_member(hw_map *map, const char *key, json_t *value, char **problem) {
    const char *text = json_string_value(value);
    if (g_str_equal(key, names.name))
        return read_section(map->names, &names, value, problem);
    if (g_str_equal(key, headers.name))
        return read_section(map->headers, &headers, value, problem);
    if (g_str_equal(key, "base"))
        return (map->is_other_base = g_strcmp0(text, "none") == 0) || g_strcmp0(text, "hip") == 0 ||
               refuse(problem, "\"base\" takes \"hip\" or \"none\"");
    return g_str_equal(key, "version") || g_str_equal(key, "comment") ||
           refuse(problem, "\"%.80s\" is not a part of a map", key);
}

static bool read_own_map(hw_map *map, json_t *top, char **problem) {
    const json_t *version = json_object_get(top, "version");
    if (!version)
        return refuse(problem, "a map is an object with \"version\", or with \"custom_map\"");
    if (json_integer_value(version) != HW_MAP_VERSION)
        return refuse(problem, "\"version\" takes %d in this release", HW_MAP_VERSION);
    const char *key;
    json_t *value;
    json_object_foreach (top, key, value)
        if (!read_member(map, key, value, problem))
            return false;
    return true;
}

// hipify_torch passes over other members, but rows of ours must not be lost that way.
static bool read_custom_map(hw_map *map, json_t *top, char **problem) {
    json_t *object = json_object_get(top, "custom_map"), *value;
    if (json_object_get(top, names.name) || json_object_get(top, headers.name))
        return refuse(problem, "\"custom_map\" needs a file without \"names\" and \"headers\"");
    if (!json_is_object(object))
        return refuse(problem, "\"custom_map\" takes an object");
    const char *key;
    json_object_foreach (object, key, value) {
        if (!*key || !json_is_string(value))
            return refuse(problem, "custom_map: \"%.80s\" %s", key,
                          *key ? "takes a string" : "is empty");
        if (MAX(strlen(key), json_string_length(value)) > HW_MAX_MAP_TEXT)
            return refuse(problem, "custom_map: \"%.80s\" or its value is longer than %d bytes",
                          key, HW_MAX_MAP_TEXT);
        add_row(map->texts, key, json_string_value(value), NULL);
    }
    return true;
}

static json_t *load(const char *text, size_t size, size_t flags, char **problem) {
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *top = json_loadb(text + mark, size - mark, flags, &error);
    if (!top)
        refuse(problem, "line %d, column %d: %s", error.line, error.column, error.text);
    return top;
}

// In a custom map the last of two equal keys counts, as it does in Python.
static bool read_map(hw_map *map, const char *text, size_t size, char **problem) {
    if (size > HW_MAX_MAP_SIZE)
        return refuse(problem, "larger than 16 MiB");
    if (memchr(text, '\0', MIN(size, 4)))
        return refuse(problem, "this is UTF-16, UTF-32 or binary; save it as UTF-8");
    json_auto_t *lenient = load(text, size, 0, problem);
    if (!lenient || json_object_get(lenient, "custom_map"))
        return lenient && read_custom_map(map, lenient, problem);
    json_auto_t *strict = load(text, size, JSON_REJECT_DUPLICATES, problem);
    return strict && read_own_map(map, strict, problem);
}

hw_map *hw_map_parse(const char *text, size_t size, char **problem) {
    hw_map *map = g_new(hw_map, 1);
    *map = (hw_map){new_rows(), new_rows(), new_rows(), false};
    if (read_map(map, text, size, problem))
        return map;
    hw_map_free(map);
    return NULL;
}

void hw_map_free(hw_map *map) {
    g_array_unref(map->names);
    g_array_unref(map->headers);
    g_array_unref(map->texts);
    g_free(map);
}

bool hw_map_row_covers(const hw_map_row *row, const char *word) {
    return hw_is_pattern(row) ? strncmp(row->from, word, strlen(row->from) - 1) == 0
                              : g_str_equal(row->from, word);
}

char *hw_map_row_apply(const hw_map_row *row, const char *word) {
    if (!row->to || !hw_is_pattern(row))
        return g_strdup(row->to);
    GString *result = g_string_new(row->to);
    g_string_replace(result, "*", word + strlen(row->from) - 1, 1);
    return g_string_free(result, false);
}
