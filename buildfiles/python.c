// nvcc's flags in the lists that PyTorch's extension builder gets. ROCm's PyTorch finds hipcc and
// names the GPUs by itself.
#include "base/texts.h"
#include "buildfiles/options.h"
#include "flags/libraries.h"

// A comment, a string, a name or any other character.
#define TOKEN                                                                                      \
    "(?s)#[^\\n]*+|[a-zA-Z]{0,2}(?:(\"\"\"|\'\'\').*?\\1|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|"          \
    "'(?:[^'\\\\\\n]++|\\\\.)*+')|\\w++|[^ \\t\\r]"

typedef struct {
    const char *from, *to;
    int parent, partner; // the bracket that is open here, and a bracket's other; -1 if none
    bool is_nvccs;       // by the last name or key before it in its statement
} token;

typedef struct {
    hw_build_file *file;
    const token *at; // ends with one that is empty
} script;

static bool is(const token *t, const char *characters) {
    return t->to - t->from == 1 && strchr(characters, *t->from);
}

static bool is_word(const token *t, const char *word) {
    return (size_t)(t->to - t->from) == strlen(word) && g_str_has_prefix(t->from, word);
}

static const char *opening_quote(const token *t) {
    return t->to - t->from > 1 && strchr("\"'", t->to[-1]) ? t->from + strcspn(t->from, "\"'")
                                                           : NULL;
}

static char *contents(const token *t) {
    const char *quote = opening_quote(t);
    return quote ? g_strndup(quote + 1, t->to - quote - 2) : NULL;
}

static GArray *read_tokens(const hw_build_file *f) {
    GArray *tokens = g_array_new(false, false, sizeof(token));
    int open = -1;
    bool is_nvccs = false;
    HW_EACH_MATCH (m, HW_PATTERN(TOKEN), f->start, f->end) {
        token t = {m.from, m.to, open, .partner = -1};
        is_nvccs &= !is(&t, "\n") || open >= 0;
        if (*m.from == '#' || (is(&t, "\n") && open >= 0))
            continue;
        if (hw_span_has(HW_PATTERN("(?i)^\\W?\\w*(nvcc|cuda_c?flags|cc_flag|arch_flag)\\w*\\W?$"),
                        m.from, m.to))
            is_nvccs = true;
        else if (hw_span_has(
                     HW_PATTERN("(?i)^\\W?(cxx|extra_cflags|extra_ld\\w*|extra_link\\w*)\\W?$"),
                     m.from, m.to))
            is_nvccs = false;
        t.is_nvccs = is_nvccs;
        if (is(&t, ")]}") && open >= 0) {
            g_array_index(tokens, token, open).partner = (int)tokens->len;
            open = g_array_index(tokens, token, open).parent;
        } else if (is(&t, "([{")) {
            open = (int)tokens->len;
        }
        g_array_append_val(tokens, t);
    }
    g_array_append_val(tokens, ((token){f->end, f->end, -1, -1, false}));
    return tokens;
}

// The comma or bracket that ends the item of a list which starts at `t`.
static const token *end_of_item(const script *s, const token *t) {
    while (t->from < t->to && !is(t, ",)]}\n") && !is_word(t, "for"))
        t = t->partner >= 0 ? s->at + t->partner + 1 : t + 1;
    return t;
}

// The call of `append` that takes the item at `t`, or NULL.
static const token *appender(const script *s, const token *t) {
    return t->parent > 0 && s->at + t->parent == t - 1 && is_word(t - 2, "append") ? t - 2 : NULL;
}

static bool is_item(const script *s, const token *t) {
    const token *open = t->parent >= 0 ? s->at + t->parent : NULL;
    return open && is(t - 1, ",([") &&
           (is(open, "[") || (is(open, "(") && is(end_of_item(s, open + 1), ",") && open > s->at &&
                              is(open - 1, "=:+(")));
}

// Where the option's value starts: in the same list, or in the next call of `append`.
static const token *value_after(const script *s, const token *t) {
    const token *end = end_of_item(s, t);
    if (!appender(s, t))
        return is(end, ",") && is_item(s, t) && !is(end + 1, ")]") ? end + 1 : NULL;
    while (is(end, ")\n"))
        end++;
    while (end->from < end->to && !is(end, "(\n"))
        end++;
    return is(end, "(") && appender(s, end + 1) ? end + 1 : NULL;
}

// The item's text, where a brace stands for what is computed.
static char *text_of(const script *s, const token *t) {
    g_autofree char *start = contents(t);
    return g_strconcat(start ?: "", start && end_of_item(s, t) == t + 1 ? "" : "{}", NULL);
}

static void replace_item(const script *s, const token *t, const GPtrArray *flags) {
    const token *end = end_of_item(s, t), *call = appender(s, t);
    const char *quote = opening_quote(t) ?: "\"";
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; flags && i < flags->len; i++)
        g_string_append_printf(text, "%s%.*s%s%c", i ? ", " : "",
                               (int)(opening_quote(t) ? quote + 1 - t->from : 1),
                               opening_quote(t) ? t->from : quote, (char *)flags->pdata[i], *quote);
    const char *to = end[-1].to;
    if (call && (!flags || flags->len != 1)) {
        hw_build_edit(s->file, call->from, call->to, "extend");
        g_string_append_c(g_string_prepend_c(text, '['), ']');
    } else if (!text->len && is_item(s, t) && !is_word(end, "for")) {
        to = is(end, ",") ? end->to + (*end->to == ' ') : to;
    } else if (!text->len) {
        g_string_assign(text, "\"-Qunused-arguments\"");
    }
    hw_build_edit(s->file, t->from, to, text->str);
}

static bool has_computed(const GPtrArray *flags) {
    HW_EACH_TEXT (flag, flags)
        if (strstr(*flag, "{}"))
            return true;
    return false;
}

// Returns the last token that has been dealt with.
static const token *port_string(const script *s, const token *t) {
    const token *second = value_after(s, t);
    bool is_alone = !is_item(s, t) && !appender(s, t);
    g_autofree char *word = text_of(s, t), *next = second ? text_of(s, second) : NULL;
    hw_nvcc_option o;
    // PyTorch's own flags may hold a value after a blank.
    char *blank = strchr(word, ' ');
    if (blank && !strchr(blank + 1, ' ') && hw_span_has(HW_PATTERN("^-[\\w-]+$"), word, blank))
        *blank = '=';
    if (!hw_is_option_to_port(word, next, t->is_nvccs && !is_alone, &o))
        return t;
    second = o.takes_next ? second : NULL;
    if (second && g_str_equal(o.name, "Xcompiler") && strstr(next, "{}")) {
        replace_item(s, t, NULL);
        return second;
    }
    g_autoptr(GPtrArray) flags =
        hw_port_option(s->file, t->from + 1, word, &o, second ? next : o.value);
    if (flags && (has_computed(flags) || (is_alone && flags->len > 1) || is_word(t + 1, "if"))) {
        hw_build_warn(s->file, t->from, t->to,
                      "this flag is put together in a way that is not ported", NULL);
    } else if (flags) {
        replace_item(s, t, flags);
        if (second)
            replace_item(s, second, NULL);
    }
    return flags ? end_of_item(s, second ?: t) - 1 : t;
}

static void port_libraries(const script *s, const token *key) {
    const token *open = key + 2;
    for (const token *t = open + 1; is(open, "[") && t < s->at + open->partner; t++) {
        g_autofree char *name = contents(t);
        const hw_cuda_library *library = name && is_item(s, t) ? hw_cuda_library_named(name) : NULL;
        g_autoptr(GPtrArray) names = hw_texts_new();
        hw_add(names, library && library->rocm && *library->rocm ? library->rocm : NULL);
        if (library && library->rocm)
            replace_item(s, t, names);
        else if (library)
            hw_build_warn(s->file, t->from, t->to, "no library of ROCm is known for this one",
                          NULL);
    }
}

void hw_port_python(hw_build_file *f) {
    g_autoptr(GArray) tokens = read_tokens(f);
    script s = {f, (const token *)tokens->data};
    for (const token *t = s.at; t->from < t->to; t++)
        if (opening_quote(t) && opening_quote(t)[1] == '-' && t > s.at && !is(t - 1, "%") &&
            !is_word(t + 1, "in"))
            t = port_string(&s, t);
        else if (is_word(t, "libraries") && is(t + 1, "="))
            port_libraries(&s, t);
    if (hw_span_has(HW_PATTERN("version\\.hip|IS_HIP|ROCM_HOME"), f->start, f->end))
        return;
    HW_EACH_MATCH (
        m,
        HW_PATTERN("(?m)^(?![ \\t]*+(#|from |import "
                   "))[^\\n#]*?\\K\\b(CUDA_HOME(?![\"']|,\\r?$)|torch\\.version\\.cuda)\\b"),
        f->start, f->end)
        hw_build_warn(f, m.from, m.to, "this is None in ROCm's PyTorch", NULL);
}
