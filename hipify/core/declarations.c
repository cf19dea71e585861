#include "hipify/core/declarations.h"

#include "hipify/core/syntax.h"

static const char built_in_types[] = "void bool char short int long float double signed unsigned "
                                     "auto wchar_t char16_t char32_t";
static const char specifiers[] = "const volatile static extern inline constexpr typedef typename "
                                 "struct class union enum mutable register virtual thread_local";

// A guard such as CUDA_VERSION stands for a number.
static bool may_name_type(const hw_token *token) {
    return token->kind == HW_IDENTIFIER && hw_names[token->name].kind != HW_GUARD;
}

// If a type ends at `last`, the token before it and its specifiers; else NULL.
static const hw_token *before_type(const hw_token *last) {
    const hw_token *t = last;
    while (hw_is_char(t, "*&") || hw_is_one_of(t, "&& const volatile __restrict__ __restrict"))
        t--;
    for (bool seen = false;; seen = true) {
        if (hw_is_one_of(t, "> >>") && hw_template_open(t))
            t = hw_template_open(t) - 1;
        else if (hw_is(t, ")") && t->partner &&
                 hw_is_one_of(hw_partner(t) - 1, "decltype typeof __typeof__ __attribute__"))
            t = hw_partner(t) - 1;
        else if (!may_name_type(t) && !hw_is_one_of(t, built_in_types) &&
                 !(seen && (hw_is_one_of(t, specifiers) || hw_is(t, "::") ||
                            (t->kind == HW_LITERAL && hw_is(t - 1, "extern")))))
            return seen ? t : NULL;
        t--;
    }
}

// Whether the parenthesis holds declarations, as opposed to arguments or a condition.
static bool holds_declarations(const hw_token *open) {
    const hw_token *before = open - 1, *close = hw_partner(open);
    if (hw_is_one_of(before, "for catch"))
        return true;
    if (!close || hw_is_one_of(before, "if while switch return sizeof"))
        return false;
    if (hw_is(close + 1, "{") || hw_is_one_of(close + 1, "const noexcept override mutable"))
        return true;
    if (hw_is(before, "]") || hw_is(close + 1, ":"))
        return hw_is(close + 1, "->") || !hw_in_body(open);
    return before->kind == HW_IDENTIFIER && !hw_in_body(open) && before_type(before - 1);
}

static bool in_brace(const hw_token *token, hw_brace kind) {
    const hw_token *open = hw_parent(token);
    return open && hw_is(open, "{") && hw_brace_kind(open) == kind;
}

// `int a, name`: the statement starts with a type and a declarator, and no template list is open.
static bool continues_declaration(const hw_token *comma) {
    const hw_token *open = hw_parent(comma);
    if (open && !hw_is(open - 1, "for") &&
        (!hw_is(open, "{") || in_brace(comma, HW_INITIALIZER_BRACE)))
        return false;
    bool declares = false;
    for (const hw_token *t = hw_statement_start(comma); t < comma; t = hw_next(t)) {
        if (hw_template_close(t) && (t = hw_template_close(t)) > comma)
            return false;
        if (hw_is_char(t + 1, "=,[({") && !declares) {
            if (t->kind != HW_IDENTIFIER || !before_type(t - 1))
                return false;
            declares = true;
        }
    }
    return declares;
}

static bool is_declarator(const hw_token *token) {
    const hw_token *last = token - 1, *open = hw_parent(token);
    if (open && hw_is_one_of(open - 1, "__launch_bounds__ __maxnreg__"))
        return false;
    if (hw_is(last, "*") && open && open >= last - 2 && hw_is(token + 1, ")") &&
        hw_is(token + 2, "("))
        return before_type(open - 1) != NULL;
    if (!hw_is_char(token + 1, ";,=([){:") || hw_is_one_of(last, "struct enum"))
        return false;
    const hw_token *undecorated = last;
    while (hw_is_char(undecorated, "*&"))
        undecorated--;
    if (hw_is(undecorated, ","))
        return continues_declaration(undecorated);
    if (hw_is(undecorated, "}") && undecorated->partner)
        return hw_is_char(token + 1, ";,") &&
               hw_brace_kind(hw_partner(undecorated)) != HW_BODY_BRACE;
    const hw_token *before = before_type(last);
    if (!before)
        return false;
    // A macro without a semicolon may stand before a call, and an annotation before a type.
    bool in_code = hw_in_body(token) || token->flags & HW_IN_DIRECTIVE;
    if (hw_is(token + 1, "(") && hw_names[token->name].kind != HW_TYPE && in_code &&
        last->kind == HW_IDENTIFIER && !hw_is(hw_next(token + 1), "{"))
        return false;
    if (hw_is_word(last) || hw_is_one_of(last, "> >>"))
        return hw_is_word(last) || !hw_is_char(before, "(,=") || (open && holds_declarations(open));
    if (hw_is_char(before, "(,"))
        return open && hw_is(open, "(") && holds_declarations(open);
    if (hw_is(before, "#"))
        return false;
    return (before->kind == HW_END || hw_is_char(before, ";{}:")) &&
           !in_brace(token, HW_INITIALIZER_BRACE) && !in_brace(token, HW_ENUM_BRACE) &&
           (!open || hw_is(open, "{")) && !(hw_is(before, ":") && hw_in_body(token));
}

bool hw_is_declaration(const hw_token *token) {
    const hw_token *last = token - 1;
    if (hw_names[token->name].kind == HW_NAMESPACE)
        return hw_is(last, "namespace") && hw_is(token + 1, "{") && token->parent;
    // `using own::name;`
    if (hw_qualifier(token))
        return hw_is(hw_statement_start(token), "using") && hw_is(token + 1, ";") &&
               !hw_qualifier(token)->name && !hw_is(hw_statement_start(token) + 2, "=");
    if (hw_is_one_of(last, "struct class union enum"))
        return hw_is_char(token + 1, "{:") || hw_is(token + 1, "final");
    if (hw_is(last, "using"))
        return hw_is(token + 1, "=");
    if (hw_is_char(last, "{,") && in_brace(token, HW_ENUM_BRACE))
        return true;
    return is_declarator(token);
}

// Marks the uses of a local name, up to `last` or the end of the run.
static void mark_local(hw_token *declared, const hw_token *last) {
    for (hw_token *t = declared; t->kind != HW_END && (!last || t <= last); t++)
        if (t->name == declared->name && (t == declared || !hw_is_one_of(t - 1, ":: struct enum")))
            t->flags |= HW_OWN;
}

const hw_token *hw_end_of_owner(const hw_token *open) {
    const hw_token *t = hw_next(open);
    while (t->kind != HW_END && !hw_is_char(t, ";)}") &&
           !(hw_is(t, "{") && !hw_is_char(hw_next(t), "{,")))
        t = hw_next(t);
    return hw_is(t, "{") ? hw_partner(t) : t;
}

const hw_token *hw_scope_name(const hw_token *open) {
    const hw_token *name = NULL;
    for (const hw_token *t = hw_statement_start(open); t < open && !hw_is(t, ":"); t = hw_next(t))
        if (hw_template_close(t))
            t = hw_template_close(t);
        else if (t->kind == HW_IDENTIFIER && !hw_is(t, "final") && !hw_is(t + 1, "("))
            name = t;
    return name;
}

// Whether names declared in this bracket belong to the scope around it.
static bool is_transparent(const hw_token *open) {
    if (!hw_is(open, "{"))
        return hw_is(hw_next(open), "(") && (hw_is(open + 1, "*") || hw_is(open + 2, "*"));
    hw_brace kind = hw_brace_kind(open);
    if (kind == HW_ENUM_BRACE)
        return !hw_is_one_of(hw_statement_start(open) + 1, "class struct");
    return kind == HW_NAMESPACE_BRACE &&
           (!hw_scope_name(open) || hw_is(hw_statement_start(open), "inline"));
}

// In a directive only a parenthesis tells a body from an initializer, and a guard's port adds one.
static bool holds_locals(const hw_token *open) {
    hw_brace kind = hw_brace_kind(open);
    return kind == HW_BODY_BRACE || (kind == HW_INITIALIZER_BRACE && open->flags & HW_IN_DIRECTIVE);
}

static void list(hw_source *source, const hw_token *token, const hw_token *scope, hw_reach reach) {
    g_array_append_val(source->declarations, ((hw_declaration){token, scope, reach}));
}

static void record(hw_source *source, hw_token *token) {
    const hw_token *open = hw_parent(token);
    while (open && is_transparent(open))
        open = hw_parent(open);
    token->flags |= HW_DECLARED;
    if (!open) {
        token->flags |= token->flags & HW_NATIVE ? HW_OWN : 0;
        if (!(token->flags & HW_DEAD))
            list(source, token, NULL, HW_GLOBAL);
    } else if (!hw_is(open, "{")) {
        mark_local(token, hw_end_of_owner(open));
    } else if (holds_locals(open)) {
        mark_local(token, hw_partner(open));
    } else {
        token->flags |= HW_OWN;
        if (!(token->flags & HW_DEAD))
            list(source, token, hw_scope_name(open), HW_SCOPED);
    }
}

static bool mentions(const hw_token *token, const char *name) {
    while (name && token->kind != HW_END)
        if (hw_is(token++, name))
            return true;
    return false;
}

// A guard that only the compiler may define stays CUDA's, even where an editor is given one.
static bool is_reserved(const hw_token *token) {
    return hw_names[token->name].kind == HW_GUARD && token->text[0] == '_';
}

static void record_macro(hw_source *source, const hw_directive *define) {
    hw_token *name = define->hash + 2;
    const hw_token *body = hw_macro_body(define);
    for (hw_token *parameter = name + 1; parameter < body; parameter++)
        if (parameter->name)
            mark_local(parameter, NULL);
    if (!name->name)
        return;
    name->flags |= HW_DECLARED;
    // `#define cudaFree hipFree` is the project's own port of the name.
    const hw_name *row = &hw_names[name->name];
    if (g_strcmp0(row->value, "switch") == 0)
        return;
    if (name->flags & HW_NATIVE || row->kind == HW_GUARD ||
        (g_strcmp0(row->hip, row->cuda) != 0 && mentions(body, row->hip)))
        name->flags |= HW_OWN;
    if (!is_reserved(name) && !(name->flags & HW_DEAD))
        list(source, name, NULL, HW_GLOBAL);
}

// The first token of a macro's body follows the macro's name, which is no type.
static bool starts_macro_body(const hw_token *token) {
    return hw_is(token - 2, "define") || hw_is(token - 2, "#");
}

// A macro may use a local variable that is named like one of CUDA's types, as in `cudaError != 0`.
static void mark_locals_in_macros(hw_source *source) {
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    HW_EACH_NAMED (token, source) {
        void *key = GUINT_TO_POINTER(token->name);
        if (hw_names[token->name].kind != HW_TYPE)
            continue;
        bool is_operand =
            hw_is_one_of(token + 1, "== != = . -> [ ;") ||
            (hw_is_char(token + 1, ",)") && !hw_is_char(token + 2, "(") && !hw_is_word(token + 2));
        if (!(token->flags & HW_IN_DIRECTIVE) && token->flags & HW_DECLARED &&
            token->flags & HW_OWN)
            g_hash_table_add(variables, key);
        else if (token->flags & HW_IN_DIRECTIVE && is_operand &&
                 g_hash_table_contains(variables, key))
            token->flags |= HW_OWN;
    }
}

void hw_find_declarations(hw_source *source) {
    HW_EACH (hw_directive, directive, source->directives)
        if (directive->kind == HW_DEFINE)
            record_macro(source, directive);
    HW_EACH_NAMED (token, source) {
        if (token->flags & (HW_OWN | HW_DECLARED) || is_reserved(token))
            continue;
        bool in_directive = token->flags & HW_IN_DIRECTIVE;
        if (in_directive &&
            (starts_macro_body(token) || (!token->parent && !hw_is(token + 1, "("))))
            continue;
        if (hw_is(token - 1, "::") && hw_is(token - 2, "using"))
            list(source, token, token->parent ? hw_scope_name(hw_parent(token)) : NULL,
                 HW_IMPORTED);
        else if (hw_is_declaration(token))
            record(source, token);
    }
    mark_locals_in_macros(source);
}
