#include "hipify/core/functions.h"

#include "hipify/core/declarations.h"

bool hw_is_declared_with(const hw_token *declared, const char *words) {
    bool is_parameter = declared->parent && hw_is(hw_parent(declared), "(") &&
                        !hw_is(hw_parent(declared) - 1, "for");
    bool found = false;
    for (const hw_token *t = hw_statement_start(declared); t < declared; t = hw_next(t))
        found = (found && !(is_parameter && hw_is(t, ","))) || hw_is_one_of(t, words);
    return found;
}

hw_function hw_macro_named(const hw_token *name) {
    hw_directive define = {.hash = (hw_token *)name - 2};
    const hw_token *first = hw_macro_body(&define), *end = first;
    while (end->kind != HW_END)
        end++;
    return (hw_function){name, hw_macro_parameters(&define), {first, end - 1}, .is_macro = true};
}

static bool is_attribute(const hw_token *word) {
    return hw_is_one_of(word, "__launch_bounds__ __attribute__ __maxnreg__ noexcept decltype");
}

const hw_token *hw_captures_before(const hw_token *open) {
    const hw_token *t = open - 1;
    for (int lists = 0; t > open - HW_LONGEST_HEAD && t->kind != HW_END && !hw_is(t, "]"); t--) {
        if (hw_is_char(t, ";{}(=") || hw_is_one_of(t, "if for while switch else do") ||
            (hw_is(t, ")") && lists++))
            return NULL;
        t += MIN(t->partner, 0);
    }
    const hw_token *captures = hw_is(t, "]") ? hw_partner(t) : NULL;
    return captures && (hw_is_char(captures - 1, "=(,;{?!+") ||
                        hw_is_one_of(captures - 1, "return && || =="))
               ? captures
               : NULL;
}

static hw_function lambda_of(const hw_token *captures, const hw_token *open) {
    const hw_token *parameters = hw_next(captures);
    while (parameters->kind == HW_IDENTIFIER)
        parameters++;
    bool is_named = hw_is(captures - 1, "=") && captures[-2].kind == HW_IDENTIFIER;
    return (hw_function){.name = is_named ? captures - 2 : NULL,
                         .parameters = hw_is(parameters, "(") ? parameters : NULL,
                         .body = hw_inside(open)};
}

hw_function hw_function_of(const hw_token *open) {
    hw_function function = {.body = hw_inside(open)};
    for (const hw_token *t = hw_statement_start(open); t < open && !hw_is(t, ":"); t = hw_next(t)) {
        function.is_kernel |= hw_is(t, "__global__");
        if (!hw_is(t, "(") || is_attribute(t - 1))
            continue;
        const hw_token *less = hw_is(t - 1, ">") ? hw_template_open(t - 1) : NULL;
        const hw_token *name = (less ? less : t) - 1;
        function.parameters = t;
        function.name = name->kind == HW_IDENTIFIER ? name : NULL;
    }
    if (function.name && !hw_qualifier(function.name)) {
        function.is_free = !hw_is_in_class(open);
        const hw_token *owner = function.is_free ? NULL : hw_scope_name(hw_parent(open));
        function.is_method = owner && !hw_same(owner, function.name) &&
                             !hw_is_declared_with(function.name, "friend");
    }
    return function;
}

hw_function hw_function_at(const hw_token *token) {
    for (const hw_token *open = hw_parent(token); open; open = hw_parent(open)) {
        const hw_token *captures = hw_is(open, "{") ? hw_captures_before(open) : NULL;
        if (captures)
            return lambda_of(captures, open);
    }
    if (token->flags & HW_IN_DIRECTIVE) {
        const hw_token *hash = token;
        while (hash[-1].kind != HW_END)
            hash--;
        return hw_is(hash + 1, "define") && token > hash + 2 ? hw_macro_named(hash + 2)
                                                             : (hw_function){0};
    }
    const hw_token *open = hw_function_body(token);
    return open ? hw_function_of(open) : (hw_function){0};
}
