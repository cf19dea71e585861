#include "hipify/structure.h"

#include "hipify/search.h"

#include <limits.h>

static const hw_token end_token = {.text = ""};

static hw_directive_kind kind_of(const hw_token *name) {
    g_autofree char *joined = memchr(name->text, '\\', name->length) ? hw_spelling(name) : NULL;
    hw_token unspliced = {.text = joined, .length = joined ? strlen(joined) : 0};
    name = joined ? &unspliced : name;
    if (hw_is(name, "define"))
        return HW_DEFINE;
    if (hw_is_one_of(name, "if ifdef ifndef"))
        return HW_IF;
    if (hw_is_one_of(name, "elif elifdef elifndef"))
        return HW_ELIF;
    if (hw_is_one_of(name, "include include_next import"))
        return HW_INCLUDE;
    return hw_is(name, "else") ? HW_ELSE : hw_is(name, "endif") ? HW_ENDIF : HW_OTHER_DIRECTIVE;
}

// The directives, still among the lexed tokens. Returns how many tokens they have.
static size_t find_directives(GArray *directives, const GArray *lexed) {
    size_t total = 0;
    hw_token *end = &g_array_index(lexed, hw_token, lexed->len);
    for (hw_token *t = (hw_token *)lexed->data; t < end; t++) {
        if (!hw_is(t, "#") || !(t->flags & HW_STARTS_LINE))
            continue;
        hw_directive directive = {.hash = t, .length = 1};
        for (; t + 1 < end && !(t[1].flags & HW_STARTS_LINE); t++)
            directive.length++;
        total += directive.length;
        g_array_append_val(directives, directive);
    }
    return total;
}

// Returns the end of the copy.
static hw_token *copy_tokens(hw_token *to, const hw_token *from, size_t count) {
    if (count)
        memcpy(to, from, count * sizeof *to);
    return to + count;
}

static void separate_directives(hw_source *source, const GArray *lexed) {
    size_t code_count = lexed->len - find_directives(source->directives, lexed);
    hw_token *all = g_new(hw_token, lexed->len + source->directives->len + 2 * HW_LOOKAROUND);
    source->tokens = all + HW_LOOKAROUND;
    hw_token *code = source->tokens, *rest = code + code_count;
    const hw_token *from = (const hw_token *)lexed->data;
    HW_EACH (hw_directive, directive, source->directives) {
        directive->code = code = copy_tokens(code, from, directive->hash - from);
        from = directive->hash + directive->length;
        *rest++ = end_token;
        copy_tokens(rest, directive->hash, directive->length);
        for (directive->hash = rest; rest < directive->hash + directive->length; rest++)
            rest->flags |= HW_IN_DIRECTIVE;
        directive->kind = kind_of(directive->length > 1 ? directive->hash + 1 : &end_token);
    }
    copy_tokens(code, from, source->tokens + code_count - code);
    source->tokens_end = rest;
    for (int i = 0; i < HW_LOOKAROUND; i++)
        all[i] = rest[i] = end_token;
}

static bool too_deep(hw_source *source, const hw_token *at) {
    hw_report_at(source, at->text, 1, HW_ERROR, HW_TOO_DEEP, "simplify the code",
                 "more than 1024 levels of nesting; the file was not translated");
    return false;
}

static void report_unbalanced(hw_source *source, const hw_directive *directive, const char *text) {
    const hw_token *hash = directive->hash;
    hw_report_at(source, hash->text, hw_end(hash + 1) - hash->text, HW_ERROR, HW_UNBALANCED_IF,
                 "give every #if one #endif", text);
}

static bool link_chains(hw_source *source) {
    hw_directive *all = (hw_directive *)source->directives->data;
    struct {
        hw_directive *first, *last;
    } open[HW_MAX_NESTING];
    int depth = 0;
    HW_EACH (hw_directive, directive, source->directives) {
        if (directive->kind == HW_IF) {
            if (depth == HW_MAX_NESTING)
                return too_deep(source, directive->hash);
            open[depth].first = open[depth].last = directive;
            depth++;
        } else if (directive->kind >= HW_ELIF && directive->kind <= HW_ENDIF) {
            if (!depth) {
                report_unbalanced(source, directive, "this directive has no #if");
                directive->kind = HW_OTHER_DIRECTIVE;
                continue;
            }
            open[depth - 1].last->next_branch = directive - all;
            open[depth - 1].last = directive;
            depth -= directive->kind == HW_ENDIF;
        }
    }
    while (depth--)
        report_unbalanced(source, open[depth].first, "this #if has no #endif");
    return true;
}

// The innermost open bracket. The others are found through the tokens' parents.
typedef struct {
    hw_token *top;
    int depth;
} brackets;

static void pop(brackets *open) {
    open->top = open->top->parent ? open->top + open->top->parent : NULL;
    open->depth--;
}

// No other token starts with one of these.
enum { PARENTHESIS = 1, SQUARE, BRACE };
static const int8_t bracket_kinds[256] = {['('] = PARENTHESIS,  ['['] = SQUARE,  ['{'] = BRACE,
                                          [')'] = -PARENTHESIS, [']'] = -SQUARE, ['}'] = -BRACE};

static int bracket_kind(const hw_token *token) {
    return bracket_kinds[(uint8_t)token->text[0]];
}

// A closing brace also closes the parentheses left open inside it; other strays are passed over.
static void close_bracket(brackets *open, hw_token *token, int kind) {
    while (open->top && bracket_kind(open->top) != kind && kind == BRACE)
        pop(open);
    if (open->top && bracket_kind(open->top) == kind) {
        open->top->partner = token - open->top;
        token->partner = open->top - token;
        pop(open);
    }
}

static bool match_run(hw_source *source, brackets *outer, hw_token *token, const hw_token *stop) {
    brackets open = *outer;
    for (; token != stop && token->kind != HW_END; token++) {
        int kind = bracket_kind(token);
        if (kind < 0)
            close_bracket(&open, token, -kind);
        token->parent = open.top ? open.top - token : 0;
        open.top = kind > 0 ? token : open.top;
        if ((open.depth += kind > 0) > HW_MAX_NESTING)
            return too_deep(source, token);
    }
    *outer = open;
    return true;
}

// The branches of a chain are alternatives: each starts from the brackets that were open at its
// #if, and the code after the chain continues the first branch that is not `#if 0`.
static bool match_brackets(hw_source *source) {
    struct {
        brackets before, after;
        bool chosen, disabled;
    } chains[HW_MAX_NESTING], *chain = chains;
    brackets open = {0};
    hw_token *code = source->tokens;
    HW_EACH (hw_directive, directive, source->directives) {
        if (!match_run(source, &open, code, directive->code) ||
            !match_run(source, &(brackets){0}, directive->hash, NULL))
            return false;
        code = directive->code;
        if (directive->kind == HW_IF) {
            chain->before = chain->after = open;
            chain->chosen = false;
            chain++->disabled = hw_is(directive->hash + 2, "0");
        } else if (directive->kind >= HW_ELIF && directive->kind <= HW_ENDIF && chain > chains) {
            if (!chain[-1].chosen && !chain[-1].disabled) {
                chain[-1].after = open;
                chain[-1].chosen = true;
            }
            chain[-1].disabled = false;
            open = directive->kind == HW_ENDIF ? (--chain)->after : chain[-1].before;
        }
    }
    return match_run(source, &open, code, NULL);
}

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
    include->only_tested = only_tested;
    include->at = at;
    include->code = code;
    for (hw_token *t = at; t->kind != HW_END && t->text < at->text + include->length - 1; t++)
        t->name = 0;
}

// For `#define NAME <header>`, where the file has `#include NAME`.
static void find_named_includes(hw_source *source, GHashTable *names) {
    HW_EACH (hw_directive, directive, source->directives)
        if (directive->kind == HW_DEFINE && g_hash_table_contains(names, directive->hash + 2))
            add_include(source, directive->hash + 3, directive->code, false);
}

static void find_includes(hw_source *source) {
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
    if (g_hash_table_size(names))
        find_named_includes(source, names);
}

// The words in headers' names and in prose have lost their names.
static void drop_unnamed(GPtrArray *named) {
    guint kept = 0;
    for (guint i = 0; i < named->len; i++)
        if (((hw_token *)named->pdata[i])->name)
            named->pdata[kept++] = named->pdata[i];
    g_ptr_array_set_size(named, (int)kept);
}

bool hw_structure(hw_source *source, const GArray *lexed) {
    separate_directives(source, lexed);
    if (link_chains(source) && match_brackets(source)) {
        hw_index_tokens(source);
        source->has_names = source->named->len;
        find_includes(source);
        drop_unnamed(source->named);
        return true;
    }
    g_free(source->tokens - HW_LOOKAROUND);
    source->tokens = source->tokens_end = NULL;
    g_array_set_size(source->directives, 0);
    return false;
}

bool hw_nests_too_deeply(const hw_source *source, const GArray *lexed) {
    hw_source *trial = hw_source_new(source->name, source->text, source->size, source->options);
    separate_directives(trial, lexed);
    bool fits = link_chains(trial) && match_brackets(trial);
    trial->text = NULL;
    hw_source_free(trial);
    return !fits;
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

// Adds all that is quoted in what look like directives with `word`. Returns whether one may name a
// macro.
static bool add_quoted(GArray *includes, const char *text, const char *end, const char *word) {
    bool has_bare = false;
    for (const char *p = text; (p = memchr(p, '#', end - p));) {
        const char *stop = end_of_directive(p, end),
                   *from = memmem(p, stop - p, word, strlen(word));
        // A splice may hide the word.
        const char *splice = memchr(p, '\\', MIN(stop - p, 16));
        const char *after = from ? from + strlen(word) : NULL;
        has_bare |= splice || (from && !strchr("\"<", after[strspn(after, " \t")]));
        from = splice ? p : from;
        for (p = from; p && p < stop; p++)
            add_header_name(includes, p);

        p = stop;
    }
    return has_bare;
}

GArray *hw_possible_includes(const char *text, size_t size) {
    GArray *includes = hw_includes_new();
    if (size > HW_MAX_SOURCE_SIZE)
        return includes;
    bool by_macro = add_quoted(includes, text, text + size, "include");
    if (memmem(text, size, "import", strlen("import")))
        by_macro |= add_quoted(includes, text, text + size, "import");
    if (by_macro)
        add_quoted(includes, text, text + size, "define");
    return includes;
}
