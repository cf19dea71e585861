#include "hipify/core/syntax.h"

// No declaration head or template argument list is longer than this many tokens and brackets.
enum { REACH = 400 };

static bool cannot_be_in_template(const hw_token *token) {
    return token->kind == HW_END || hw_is_char(token, ";?") || hw_is_one_of(token, "|| <= >=");
}

const hw_token *hw_template_close(const hw_token *less) {
    if (!hw_is(less, "<") || !hw_is_word(less - 1))
        return NULL;
    int depth = 0, steps = 0;
    for (const hw_token *t = less; steps++ < REACH; t = hw_next(t)) {
        if (cannot_be_in_template(t) || hw_is_char(t, ")]}"))
            return NULL;
        depth += hw_is(t, "<") ? 1 : hw_is(t, ">") ? -1 : hw_is(t, ">>") ? -2 : 0;
        if (depth <= 0)
            return t;
    }
    return NULL;
}

const hw_token *hw_template_open(const hw_token *greater) {
    int depth = 0, steps = 0;
    for (const hw_token *t = greater; steps++ < REACH; t += MIN(t->partner, 0) - 1) {
        if (cannot_be_in_template(t) || hw_is_char(t, "([{}"))
            return NULL;
        depth += hw_is(t, ">") ? 1 : hw_is(t, ">>") ? 2 : hw_is(t, "<") ? -1 : 0;
        if (depth <= 0)
            return hw_is(t, "<") && hw_is_word(t - 1) ? t : NULL;
    }
    return NULL;
}

// In `f(a < b, c > d)` an operand follows the >, which cannot happen after a template's name.
// And no comparison ends an argument, whatever operators stand before it.
static const hw_token *skip_template(const hw_token *less) {
    const hw_token *close = hw_template_close(less);
    if (close && (hw_is_char(close + 1, ",(){") || hw_is(close + 1, "::")))
        return close;
    if (!hw_is(less, "<") || less[-1].kind != HW_IDENTIFIER)
        return less;
    for (const hw_token *t = less + 1;
         t < less + REACH && t->kind != HW_END && !hw_is_char(t, ";)<"); t = hw_next(t))
        if (hw_is(t, ">") && hw_is_char(t + 1, ",)"))
            return t;
    return less;
}

int hw_split_arguments(const hw_token *open, hw_range *arguments, bool of_macro) {
    const hw_token *close = hw_partner(open), *first = open + 1;
    if (!close || close < open)
        return -1;
    if (first == close)
        return 0;
    int count = 0;
    for (const hw_token *t = first; t <= close; t = hw_next(of_macro ? t : skip_template(t))) {
        if (t != close && !hw_is(t, ","))
            continue;
        if (count == HW_MAX_ARGUMENTS)
            return -1;
        arguments[count++] = (hw_range){first, t - 1};
        first = t + 1;
    }
    return first == close + 1 ? count : -1;
}

// The brace in `T a = {1}, b`, `T a{1}, b` or `T() : a{1} {}`.
static bool ends_declarator(const hw_token *close) {
    const hw_token *open = hw_is(close, "}") ? hw_partner(close) : NULL;
    return open && ((hw_is(close + 1, ",") &&
                     (hw_is_char(open - 1, "=]") ||
                      (open[-1].kind == HW_IDENTIFIER && !hw_is(open - 2, ":")))) ||
                    hw_initializes_member(open));
}

bool hw_initializes_member(const hw_token *open) {
    if (!hw_is(open, "{") || open->partner <= 0 || !hw_is_char(hw_next(open), ",{"))
        return false;
    const hw_token *t = open + 1;
    do {
        t -= 2;
        t = hw_is_one_of(t, "> >>") && hw_template_open(t) ? hw_template_open(t) - 1 : t;
    } while (t->kind == HW_IDENTIFIER && hw_is(t - 1, "::") && open - t < REACH);
    return t->kind == HW_IDENTIFIER &&
           (hw_is(t - 1, ":") ? hw_is_one_of(t - 2, ") noexcept")
                              : hw_is(t - 1, ",") && hw_is_char(t - 2, ")}"));
}

const hw_token *hw_statement_start(const hw_token *token) {
    for (int steps = 0; steps < REACH; steps++) {
        const hw_token *before = token - 1;
        if (before->kind == HW_END || (hw_is_char(before, ";{}([") && !ends_declarator(before)))
            break;
        if (hw_is(before, ":") && hw_is_one_of(before - 1, "public private protected"))
            break;
        token = before + MIN(before->partner, 0);
    }
    return token;
}

hw_brace hw_brace_kind(const hw_token *open) {
    const hw_token *before = open - 1;
    if (hw_is_char(before, "=,([") || hw_is(before, "return"))
        return HW_INITIALIZER_BRACE;
    if (hw_is(before, "{"))
        return hw_brace_kind(before) == HW_INITIALIZER_BRACE ? HW_INITIALIZER_BRACE : HW_BODY_BRACE;
    if (before->kind == HW_LITERAL && hw_is(before - 1, "extern"))
        return HW_NAMESPACE_BRACE;
    if (hw_is_char(before, ");}:") || before->kind == HW_END ||
        hw_is_one_of(before, "else do try const noexcept override mutable"))
        return HW_BODY_BRACE;
    bool has_parentheses = false, is_class = false;
    for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t)) {
        if (hw_is(t, "template") && hw_template_close(t + 1))
            t = hw_template_close(t + 1);
        else if (hw_is(t, "namespace"))
            return HW_NAMESPACE_BRACE;
        else if (hw_is(t, "enum"))
            return HW_ENUM_BRACE;
        else if (hw_is_one_of(t, "struct class union ="))
            is_class = !hw_is(t, "=");
        has_parentheses |= hw_is(t, "(");
    }
    if (is_class)
        return HW_CLASS_BRACE;
    bool is_lambda = hw_is(before, "]") && before->partner && !hw_is_word(hw_partner(before) - 1);
    return has_parentheses || is_lambda ? HW_BODY_BRACE : HW_INITIALIZER_BRACE;
}

// A brace right after another adds nothing to what that one says about the tokens inside.
static bool is_telling_brace(const hw_token *open) {
    return hw_is(open, "{") && !hw_is(open - 1, "{");
}

bool hw_in_body(const hw_token *token) {
    for (const hw_token *open = hw_parent(token); open; open = hw_parent(open)) {
        hw_brace kind = is_telling_brace(open) ? hw_brace_kind(open) : HW_INITIALIZER_BRACE;
        if (kind == HW_BODY_BRACE || kind == HW_CLASS_BRACE)
            return kind == HW_BODY_BRACE;
    }
    return false;
}

const hw_token *hw_function_body(const hw_token *token) {
    const hw_token *body = NULL;
    for (const hw_token *open = hw_parent(token); open; open = hw_parent(open))
        if (is_telling_brace(open) && open->partner && hw_brace_kind(open) == HW_BODY_BRACE)
            body = open;
    return body;
}

hw_space hw_function_space(const hw_token *token) {
    const hw_token *body = hw_function_body(token);
    bool on_host = false, on_device = false;
    for (const hw_token *t = body ? hw_statement_start(body) : NULL; t < body; t = hw_next(t)) {
        if (hw_is(t, "__global__"))
            return HW_KERNEL;
        on_host |= hw_is(t, "__host__");
        on_device |= hw_is(t, "__device__");
    }
    return !on_device ? HW_HOST_ONLY : on_host ? HW_HOST_AND_DEVICE : HW_DEVICE_ONLY;
}

const hw_directive *hw_directive_after(const hw_source *source, const hw_token *token) {
    const hw_directive *all = (const hw_directive *)source->directives->data;
    guint low = 0;
    for (guint high = source->directives->len, middle; low < high;)
        if (all[middle = (low + high) / 2].code > token)
            high = middle;
        else
            low = middle + 1;
    return all + low;
}

bool hw_has_whole_chains(const hw_source *source, const hw_token *after, const hw_token *before) {
    const hw_directive *end = hw_directive_after(source, before);
    int depth = 0;
    for (const hw_directive *d = hw_directive_after(source, after); d < end; d++) {
        if (!depth && d->kind >= HW_ELIF && d->kind <= HW_ENDIF)
            return false;
        depth += (d->kind == HW_IF) - (d->kind == HW_ENDIF);
    }
    return !depth;
}

bool hw_has_directive_inside(const hw_source *source, const hw_token *open) {
    return open->partner > 0 &&
           hw_directive_after(source, open) != hw_directive_after(source, hw_partner(open));
}

bool hw_is_member_access(const hw_token *token) {
    // After a parameter list, -> introduces a return type.
    token -= hw_is(token - 1, "template");
    if (!hw_is(token - 1, "->"))
        return hw_is(token - 1, ".");
    bool is_type = token->name && hw_names[token->name].kind == HW_TYPE;
    return !hw_is_one_of(token - 2, "const noexcept mutable constexpr & && __device__ __host__") &&
           !(is_type && hw_is(token - 2, ")") &&
             (hw_is_char(token + 1, "{*&") || !hw_in_body(token)));
}

const hw_token *hw_qualifier(const hw_token *token) {
    const hw_token *colons = token - 1, *before = token - 2;
    if (!hw_is(colons, "::"))
        return NULL;
    // `MACRO ::name` and `a > ::name` start from the global scope.
    if (hw_end(before) != colons->text && hw_end(colons) == token->text)
        return NULL;
    if (hw_is_one_of(before, "> >>"))
        return hw_template_open(before) ? hw_template_open(before) - 1 : NULL;
    return before->kind == HW_IDENTIFIER ? before : NULL;
}

const hw_token *hw_macro_parameters(const hw_directive *define) {
    const hw_token *name = define->hash + 2, *open = name + 1;
    bool has = name->kind != HW_END && hw_is(open, "(") && open->text == hw_end(name);
    return has && open->partner ? open : NULL;
}

const hw_token *hw_macro_body(const hw_directive *define) {
    const hw_token *name = define->hash + 2, *open = hw_macro_parameters(define);
    return open ? hw_partner(open) + 1 : name + (name->kind != HW_END);
}

const hw_token *hw_start_of_access(const hw_token *member) {
    const hw_token *t = member;
    while (hw_is_one_of(t - 1, ". -> ::")) {
        t -= 2;
        while (t->partner < 0 &&
               (hw_partner(t)[-1].kind == HW_IDENTIFIER || hw_is_char(hw_partner(t) - 1, ")]")))
            t = hw_partner(t) - 1;
        if (t->partner < 0)
            return hw_partner(t);
        if (t->kind != HW_IDENTIFIER && !hw_is(t, "this"))
            return hw_is(t + 1, "::") ? t + 1 : NULL;
    }
    return t;
}
