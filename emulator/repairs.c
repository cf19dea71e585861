#include "emulator/repairs.h"

#include "base/texts.h"
#include "emulator/dialect.h"
#include "emulator/runtime/channel.h"

#include <fnmatch.h>
#include <string.h>

// An error, at the name that it points to.
typedef struct complaint {
    GString *text;
    size_t at;
    bool (*repair)(const struct complaint *c); // false if the text is not as expected
} complaint;

static void free_text(void *text) {
    g_string_free(text, true);
}

GHashTable *hw_repairs_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
}

// Where `pattern` first matches in `length` bytes of `text`, or -1. Sets `end` unless it is NULL.
static int find(const char *pattern, const char *text, gssize length, int *end) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = -1;
    if (g_regex_match_full(regex, text, length, 0, 0, &match, NULL))
        g_match_info_fetch_pos(match, 0, &start, end);
    return start;
}

// The start of the statement, or of the line if that is nearer.
static size_t start_before(const char *text, size_t at) {
    while (at && !strchr(";{}\n", text[at - 1]))
        at--;
    return at;
}

// nvcc gives a member's definition the specifiers of its declaration.
static bool add_specifiers(const complaint *c, const char *specifiers) {
    size_t start = start_before(c->text->str, c->at);
    const char *head = c->text->str + start;
    gssize length = (gssize)(c->at - start);
    int name = find("(?:::)?(?:\\w+\\s*(<(?:[^<>]|(?1))*>\\s*)?::\\s*)*$", head, length, NULL);
    if (name < 0 || g_strstr_len(head, length, "__device__"))
        return false;
    g_string_insert(c->text, (gssize)start + name, specifiers);
    return true;
}

static bool add_device(const complaint *c) {
    return add_specifiers(c, "__device__ ");
}

static bool add_host_and_device(const complaint *c) {
    return add_specifiers(c, "__host__ __device__ ");
}

// nvcc lets the definition of a class template's member have default arguments.
static bool drop_default(const complaint *c) {
    char *name = c->text->str + c->at;
    int end, start = find("^\\w*\\s*\\K=(?:[^,()]|(\\((?:[^()]|(?1))*\\)))*", name, -1, &end);
    for (int i = start; start >= 0 && i < end; i++)
        name[i] = name[i] == '\n' ? '\n' : ' ';
    return start >= 0;
}

// The names in `a[N], b;`. Returns the end of that, or NULL if it is anything else.
static const char *read_declarators(const char *at, GPtrArray *names) {
    for (int end; find("^[\\s*]*\\w+\\s*(\\[(?:[^][]|(?1))*\\]\\s*)*[,;]", at, -1, &end) == 0;) {
        int name_end, name = find("\\w+", at, -1, &name_end);
        g_ptr_array_add(names, g_strndup(at + name, name_end - name));
        at += end;
        if (at[-1] == ';')
            return at;
    }
    return NULL;
}

// nvcc runs no constructor for a shared object. The declaration becomes that of a structure's
// members, which gives their types, and each name a constant reference, which no lambda copies.
static bool make_room(const complaint *c) {
    const char *text = c->text->str, *keyword = g_strrstr_len(text, (gssize)c->at, "__shared__");
    g_autoptr(GPtrArray) names = hw_texts_new();
    const char *end = keyword ? read_declarators(text + c->at, names) : NULL;
    if (!end ||
        find("^(?:[^;{}]|(\\{(?:[^{}]|(?1))*\\}))*$", keyword, text + c->at - keyword, NULL))
        return false;
    size_t start = start_before(text, keyword - text);
    int labels = 0;
    find("^.*(?<!:):(?!:)", text + start, keyword - text - (gssize)start, &labels);
    start += labels;
    g_autofree char *declaration = g_strndup(text + start, end - text - start);
    g_auto(GStrv) pieces = g_regex_split_simple(
        "(\\{(?:[^{}]|(?1))*\\})(*SKIP)(*FAIL)|\\b(?:__shared__|__device__|static)\\b", declaration,
        G_REGEX_RAW, 0);
    g_autofree char *members = g_strjoinv("", pieces);
    g_autofree char *like = g_strconcat("hw_like_", names->pdata[0], NULL);
    g_autoptr(GString) rooms = g_string_new(NULL);
    g_string_printf(rooms, "struct %s { %s };", like, members);
    HW_EACH_TEXT (name, names)
        g_string_append_printf(rooms,
                               " __shared__ hw_room<decltype(%1$s::%2$s), alignof(%1$s)> %3$s%2$s;"
                               " static constexpr auto &%2$s = %3$s%2$s.value;",
                               like, *name, HW_ROOM_PREFIX);
    g_string_erase(c->text, (gssize)start, (gssize)strlen(declaration));
    g_string_insert(c->text, (gssize)start, rooms->str);
    return true;
}

static const struct {
    const char *message;
    bool (*repair)(const complaint *c);
} cures[] = {
    {"initialization is not supported for __shared__ variables", make_room},
    {"out-of-line definition of * does not match any declaration *", add_device},
    {"__host__ function * cannot overload __host__ __device__ function *", add_host_and_device},
    {"default arguments cannot be added to an out-of-line definition *", drop_default},
};

static GString *text_of(GHashTable *repairs, const char *path) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    GString *text = g_hash_table_lookup(repairs, canonical);
    g_autofree char *read = text ? NULL : hw_read_in_dialect(path);
    if (read)
        g_hash_table_insert(repairs, g_steal_pointer(&canonical), text = g_string_new(read));
    return text;
}

// False if the file has no such place.
static bool locate(complaint *c, const char *line_number, const char *column_number) {
    const char *line = c->text ? c->text->str : NULL;
    for (guint64 number = g_ascii_strtoull(line_number, NULL, 10); line && number > 1; number--)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    size_t column = g_ascii_strtoull(column_number, NULL, 10) - 1;
    if (!line || column >= strcspn(line, "\n"))
        return false;
    c->at = line + column - c->text->str;
    return true;
}

static void read_error(GArray *complaints, GHashTable *repairs, const char *line) {
    g_auto(GStrv) parts = g_regex_split_simple(":(\\d+):(\\d+): error: ", line, G_REGEX_RAW, 0);
    for (size_t i = 0; g_strv_length(parts) == 4 && i < G_N_ELEMENTS(cures); i++) {
        if (fnmatch(cures[i].message, parts[3], 0) != 0)
            continue;
        complaint c = {text_of(repairs, parts[0]), 0, cures[i].repair};
        if (locate(&c, parts[1], parts[2]))
            g_array_append_val(complaints, c);
    }
}

static int by_place(const void *a, const void *b) {
    const complaint *one = a, *other = b;
    return (one->at > other->at) - (one->at < other->at);
}

// Of several errors in one declaration, or in the instances of a template, the first counts.
static bool repeats(const GArray *complaints, guint index) {
    const complaint *c = &g_array_index(complaints, complaint, index);
    while (index--) {
        const complaint *earlier = &g_array_index(complaints, complaint, index);
        if (earlier->text == c->text && earlier->repair == c->repair)
            return strcspn(c->text->str + earlier->at, ";{") > c->at - earlier->at;
    }
    return false;
}

bool hw_repair(GHashTable *repairs, const char *messages) {
    g_autoptr(GArray) complaints = g_array_new(false, false, sizeof(complaint));
    g_auto(GStrv) lines = g_strsplit(messages, "\n", 0);
    for (char **line = lines; *line; line++)
        read_error(complaints, repairs, *line);
    g_array_sort(complaints, by_place);
    bool has_repaired = false;
    // From the last on, so that the places of the others stay.
    for (guint i = complaints->len; i--;) {
        const complaint *c = &g_array_index(complaints, complaint, i);
        if (!repeats(complaints, i))
            has_repaired |= c->repair(c);
    }
    return has_repaired;
}
