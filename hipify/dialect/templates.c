// nvcc looks into a class template to see whether a member is a template. clang has to be told.
#include "hipify/core/scopes.h"
#include "hipify/dialect/dialect.h"

// Adds the names that the `template <...>` heads before `open` declare.
static void add_parameters(GHashTable *parameters, const hw_token *open) {
    for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t)) {
        const hw_token *close = hw_is(t, "template") ? hw_template_close(t + 1) : NULL;
        for (; t < close; t = hw_next(t))
            if (t->kind == HW_IDENTIFIER && hw_is_word(t - 1) && hw_is_char(t + 1, ",>="))
                g_hash_table_add(parameters, (void *)t);
    }
}

static bool mentions(GHashTable *names, const hw_token *first, const hw_token *last) {
    for (const hw_token *t = first; t <= last; t++)
        if (t->kind == HW_IDENTIFIER && g_hash_table_contains(names, t))
            return true;
    return false;
}

// The first token of a type, such as `Tile<T, 4>`, that ends in `last`; NULL if it is none.
static const hw_token *type_ending_in(const hw_token *last) {
    const hw_token *less = hw_is_one_of(last, "> >>") ? hw_template_open(last) : NULL;
    return less ? less - 1 : last->kind == HW_IDENTIFIER ? last : NULL;
}

// The end of the type that a variable or parameter was declared with, or NULL.
static const hw_token *declared_type(const hw_token *variable) {
    const hw_token *declared = hw_nearest_declaration(variable),
                   *last = declared ? declared - 1 : NULL;
    while (last && hw_is_one_of(last, "* & && const __restrict__"))
        last--;
    return last;
}

static bool is_in_dependent_type(const hw_token *member, const hw_token *body) {
    const hw_token *last = member - 2;
    if (!hw_is(member - 1, "::"))
        last = last->kind == HW_IDENTIFIER ? declared_type(last) : NULL;
    const hw_token *first = last ? type_ending_in(last) : NULL;
    if (!first)
        return false;
    g_autoptr(GHashTable) parameters = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (const hw_token *open = body; open; open = hw_parent(open))
        add_parameters(parameters, open);
    return mentions(parameters, first, last);
}

// `a.size < b && c > (d)` has the same outline as a call.
static bool is_call_of_template(const hw_token *name) {
    const hw_token *close = hw_template_close(name + 1);
    for (const hw_token *t = name; t < close; t = hw_next(t))
        if (hw_is_one_of(t, "&& & | ^ == != << ="))
            return false;
    return close && hw_is(close + 1, "(") && hw_end(name) == name[1].text;
}

void hw_mark_member_templates(hw_source *source, bool in_doubt) {
    HW_EACH_OF (less, source, "<") {
        const hw_token *t = less - 1;
        if (!hw_is_one_of(t - 1, ":: . ->") || t->kind != HW_IDENTIFIER || t->flags & HW_NATIVE ||
            !is_call_of_template(t))
            continue;
        const hw_token *body = t->flags & HW_IN_DIRECTIVE ? NULL : hw_function_body(t);
        if ((in_doubt && hw_is(t - 1, "::") && hw_is_one_of(t - 2, "> >>")) ||
            (body && is_in_dependent_type(t, body)))
            hw_insert_before(source, t, "template ");
    }
}

// For a token among a constructor's initializers.
static const hw_token *body_behind(const hw_token *token) {
    while (hw_parent(token) && (!hw_is(hw_parent(token), "{") ||
                                hw_brace_kind(hw_parent(token)) == HW_INITIALIZER_BRACE))
        token = hw_parent(token);
    while (token->kind != HW_END && !hw_is_char(token, ";}") &&
           !(hw_is(token, "{") && hw_is_char(token - 1, ")}")))
        token = hw_next(token);
    return hw_is(token, "{") && token->partner ? token : NULL;
}

const hw_token *hw_template_body(const hw_token *token) {
    const hw_token *body = hw_function_body(token) ?: body_behind(token);
    for (const hw_token *open = body; open; open = hw_parent(open))
        for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t))
            if (hw_is(t, "template") && !hw_is(t + 2, ">"))
                return body;
    return NULL;
}

// A class in a template is a dependent type, so the assertion waits for an instance.
void hw_empty_template(hw_source *source, const hw_token *body) {
    hw_insert_after(source, body,
                    "struct hw_unused {}; static_assert(!sizeof(hw_unused), "
                    "\"a template with errors is used\");");
    for (const hw_token *t = body + 1; t < hw_partner(body); t++)
        hw_replace(source, t, "");
    bool is_initializer = false;
    for (const hw_token *t = hw_statement_start(body); t < body; t++)
        if ((is_initializer |=
             hw_is(t, ":") && hw_is(t - 1, ")") && hw_parent(t) == hw_parent(body)))
            hw_replace(source, t, "");
    const hw_directive *end = hw_directive_after(source, hw_partner(body));
    for (const hw_directive *d = hw_directive_after(source, body);
         d < end && !(body->flags & HW_IN_DIRECTIVE); d++)
        for (const hw_token *t = d->hash; hw_is(d->hash + 1, "pragma") && t->kind != HW_END; t++)
            hw_replace(source, t, "");
}
