#include "hipify/core/inclusions.h"

#include "hipify/core/syntax.h"

#include <limits.h>

// Adds the header name that starts at `open`, if there is one, and returns it.
static hw_include *add_header_name(GArray *includes, const char *open) {
    bool angled = *open == '<';
    if (!angled && *open != '"')
        return NULL;
    size_t length = 0;
    while (length < PATH_MAX && !strchr(angled ? ">\r\n" : "\"\r\n", open[1 + length]))
        length++;
    if (!length || open[1 + length] != (angled ? '>' : '"'))
        return NULL;
    // A toolkit header may be named by its full path.
    const char *first = open + 1, *end = first + length;
    const char *folder = *first == '/' ? g_strrstr_len(first, length, "/include/") : NULL;
    if (folder && g_strstr_len(first, folder - first, "/cuda"))
        first = folder + strlen("/include/");
    hw_include include = {
        .spelling = g_strndup(first, end - first), .angled = angled, .length = length + 2};
    include.header = hw_header_of(include.spelling);
    g_array_append_val(includes, include);
    return &g_array_index(includes, hw_include, includes->len - 1);
}

static void add_include(hw_source *source, hw_token *at, const hw_token *code, bool only_tested) {
    hw_include *include = add_header_name(source->includes, at->text);
    if (!include)
        return;
    if (include->header)
        include->header = hw_header_for(include->header, source->options->rocm);
    include->only_tested = only_tested;
    include->at = at;
    include->code = code;
    for (hw_token *t = at; t->kind != HW_END && t->text < at->text + include->length - 1; t++)
        t->name = 0;
}

static bool names_toolkit_header(const hw_token *body) {
    if (!hw_is(body, "<"))
        return false;
    const hw_token *last = body;
    while (last[1].kind != HW_END)
        last++;
    g_autofree char *spelling = g_strndup(body->text + 1, MAX(last->text - body->text, 1) - 1);
    return hw_is(last, ">") && hw_header_of(spelling);
}

// For `#define NAME <header>`, where the file has `#include NAME`, and for any macro whose whole
// body names a header of the toolkit, such as `#define STD(name) <cuda/std/name>`.
static void find_named_includes(hw_source *source, GHashTable *names) {
    HW_EACH (hw_directive, directive, source->directives) {
        if (directive->kind != HW_DEFINE || directive->hash[2].kind == HW_END)
            continue;
        hw_token *body = (hw_token *)hw_macro_body(directive);
        if (g_hash_table_contains(names, directive->hash + 2) || names_toolkit_header(body))
            add_include(source, body, directive->code, false);
    }
}

void hw_find_includes(hw_source *source) {
    g_autoptr(GHashTable) names = g_hash_table_new(hw_token_hash, hw_token_equal);
    HW_EACH (hw_directive, directive, source->directives) {
        hw_token *first = directive->hash + 2;
        if (directive->kind == HW_INCLUDE && first->kind == HW_IDENTIFIER)
            g_hash_table_add(names, first);
        else if (directive->kind == HW_INCLUDE)
            add_include(source, first, directive->code, false);
        bool is_prose = hw_is_one_of(first - 1, "error warning") ||
                        (hw_is(first - 1, "pragma") && hw_is_one_of(first, "mark region"));
        for (hw_token *token = first - 1; token->kind != HW_END; token++)
            if (is_prose)
                token->name = 0;
            else if (hw_is(token, "__has_include") && hw_is(token + 1, "("))
                add_include(source, token + 2, directive->code, true);
    }
    find_named_includes(source, names);
}

// The end of the line, were `p` in a directive: comments and splices carry it on.
static const char *end_of_directive(const char *p, const char *end) {
    for (; (p += strcspn(p, "\n/\\")) < end && *p != '\n'; p += MAX(hw_splice_length(p), 1)) {
        const char *close = *p == '/' && p[1] == '*' ? memmem(p + 2, end - p - 2, "*/", 2) : p;
        if (!close)
            return end;
        p = close == p ? p : close + 1;
    }
    return p;
}

// Where the first of these words ends, or NULL.
static const char *after_one_of(const char *const *words, const char *from, const char *stop) {
    const char *first = NULL;
    for (; *words; words++) {
        const char *found = memmem(from, (first ? first : stop) - from, *words, strlen(*words));
        first = found ? found + strlen(*words) : first;
    }
    return first;
}

// Adds all that is quoted in what look like directives with one of `words`. Returns whether one may
// name a macro.
static bool add_quoted(GArray *includes, const char *text, const char *end,
                       const char *const *words) {
    bool has_bare = false;
    for (const char *p = text, *stop; (p = memchr(p, '#', end - p)); p = stop) {
        stop = end_of_directive(p, end);
        const char *after = after_one_of(words, p, stop);
        // A splice may hide the word.
        const char *splice = memchr(p, '\\', MIN(stop - p, 16));
        has_bare |= splice || (after && !strchr("\"<", after[strspn(after, " \t")]));
        for (p = splice ? p : after; p && p < stop; p++)
            add_header_name(includes, p);
    }
    return has_bare;
}

GArray *hw_possible_includes(const char *text, size_t size) {
    static const char *const including[] = {"include", "import", NULL};
    static const char *const defining[] = {"define", NULL};
    GArray *includes = hw_includes_new();
    if (size <= HW_MAX_SOURCE_SIZE && add_quoted(includes, text, text + size, including))
        add_quoted(includes, text, text + size, defining);
    return includes;
}
