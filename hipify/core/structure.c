#include "hipify/core/structure.h"

#include "hipify/core/inclusions.h"
#include "hipify/core/search.h"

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

bool hw_structure(hw_source *source, const GArray *lexed) {
    separate_directives(source, lexed);
    if (link_chains(source) && match_brackets(source)) {
        hw_index_tokens(source);
        source->has_names = source->named->len;
        hw_find_includes(source);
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
