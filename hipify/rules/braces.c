// Finds the braces that fill a vector, or something that holds vectors.
#include "hipify/rules/initializers.h"
#include "hipify/rules/rules.h"

typedef struct {
    const hw_initializers *context;
    const hw_token *type;
} typed;

static void port_braces(const typed *v, const hw_token *bounds, const hw_token *open) {
    hw_port_initializer(v->context, (hw_member){v->type, NULL, bounds}, open);
}

// `float4 v = ZERO;`, where the macro stands for braces.
static void port_macro(const typed *v, const hw_token *name) {
    const hw_initializers *context = v->context;
    if (name->kind != HW_IDENTIFIER || name->name || !hw_is_vector_itself(v->type) ||
        !hw_is_char(hw_is(name + 1, "(") ? hw_next(name + 1) : name + 1, ",;") ||
        !(context->source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    const GArray *all = hw_definitions_of(context->unit, name);
    HW_EACH (hw_function, macro, all)
        if (!macro->is_macro || !hw_is(macro->body.first, "{") || hw_is(macro->body.first + 1, "."))
            return;
    g_autofree char *spelled = hw_spelling(v->type);
    g_autofree char *text =
        g_strdup_printf("hw_braced<%s> ", hw_names[v->type->name].hip ?: spelled);
    if (all->len) {
        hw_insert_before(context->source, name, text);
        hw_need_support(context->source, name, HW_SUPPORT_VECTORS);
    }
}

// A lambda's returns may have another type.
static void port_returns(const typed *v, const hw_token *body) {
    HW_EACH_IN (t, hw_inside(body))
        if (hw_is(t, "return") && hw_is(t + 1, "{") && hw_function_at(t).body.first == body + 1)
            port_braces(v, NULL, t + 1);
        else if (hw_is(t, "return") && hw_function_at(t).body.first == body + 1)
            port_macro(v, t + 1);
}

// The end of `Name<int>`, or the name itself.
static const hw_token *after_arguments(const hw_token *type) {
    const hw_token *close = hw_template_close(type + 1);
    return close ? close : type;
}

// Goes through `a = {1}, b[2]{...}`, and notes the variables, whose assignments have the type too.
static void port_declarators(const typed *v) {
    const hw_token *t = hw_next(after_arguments(v->type));
    while (hw_is_one_of(t, "const constexpr"))
        t++;
    for (bool more = true; more; more = hw_is(t, ",") && hw_is_char(t + 2, "=[{,;"), t++) {
        const hw_token *name = hw_is_char(t, "*&") ? t + 1 : t;
        if (name->kind != HW_IDENTIFIER)
            return;
        hw_variables_add(v->context->variables, name, v->type);
        t = hw_after_subscripts(name);
        const hw_token *open = hw_is(t, "=") ? t + 1 : t;
        if (hw_is(name - 1, "*"))
            return;
        const hw_token *body = hw_is(t, "(") && t->partner ? hw_next(t) : t;
        while (hw_is_one_of(body, "const noexcept override"))
            body++;
        if (hw_is(t, "(") && hw_is(body, "{")) {
            port_returns(v, body);
            return;
        }
        port_braces(v, t > name + 1 ? name + 1 : NULL, open);
        if (t == name + 1 && open > t)
            port_macro(v, open);
        while (t->kind != HW_END && !hw_is_char(t, ",;)}") && !(hw_is(t, "{") && hw_is(t - 1, ")")))
            t = hw_next(t);
    }
}

// The braces in `name = {...}` or `name[i].member = {...}`, or NULL.
static const hw_token *assigned_braces(const hw_token *name) {
    const hw_token *t = hw_after_subscripts(name);
    while (hw_is_one_of(t, ". ->") && t[1].kind == HW_IDENTIFIER)
        t = hw_after_subscripts(t + 1);
    bool is_statement = hw_is_char(name - 1, ";{})") || hw_is(name - 1, "else") ||
                        (hw_is(name - 1, "*") && hw_is_char(name - 2, ";{})"));
    return is_statement && hw_is(t, "=") && hw_is(t + 1, "{") ? t + 1 : NULL;
}

// The braces of `float2{...}`, `(float2){...}` or `new float2[n]{...}`, or NULL.
static const hw_token *braces_of_temporary(const hw_token *type) {
    bool is_cast = hw_is(type - 1, "(") && hw_is(type + 1, ")") && !hw_is(type - 3, "operator") &&
                   (hw_is_char(type - 2, "=,({?:") || hw_is(type - 2, "return"));
    const hw_token *open = hw_is(type - 1, "new") ? hw_after_subscripts(after_arguments(type))
                                                  : after_arguments(type) + 1 + is_cast;
    if (!hw_is(open, "{") || hw_is(type - 1, "->"))
        return NULL;
    hw_brace kind = hw_brace_kind(open);
    return kind == HW_CLASS_BRACE || kind == HW_ENUM_BRACE ? NULL : open;
}

// The braces in a constructor's `: name{...}`, or NULL.
static const hw_token *member_braces(const hw_token *name) {
    const hw_token *t = name;
    for (int steps = 0; hw_is(t - 1, ",") && t[-2].partner < 0 && steps < 64; steps++)
        t = hw_partner(t - 2) - 1;
    return hw_is(name + 1, "{") && hw_is(t - 1, ":") && hw_is_one_of(t - 2, ") noexcept") &&
                   !hw_in_body(name)
               ? name + 1
               : NULL;
}

// The type of `name.a[i].b`, given that of `name`; NULL if it is not known.
static const hw_token *type_of_path(const hw_initializers *context, const hw_token *name,
                                    const hw_token *type) {
    for (const hw_token *t = hw_after_subscripts(name); type && hw_is_one_of(t, ". ->");
         t = hw_after_subscripts(t + 1)) {
        const hw_token *open = hw_aggregate_at(context->aggregates, type);
        g_autoptr(GArray) members = open ? hw_members_of(open) : NULL;
        type = NULL;
        for (guint i = 0; members && i < members->len; i++) {
            hw_member member = g_array_index(members, hw_member, i);
            if (member.name && hw_same(member.name, t + 1))
                type = member.type;
        }
    }
    return type;
}

// A member may be declared after its constructor, so the uses come after all the declarations.
static void port_uses(const hw_initializers *context) {
    const hw_variables *variables = context->variables;
    HW_EACH_TOKEN (token, context->source) {
        if (token->kind != HW_IDENTIFIER || token->flags & HW_NATIVE ||
            !hw_is_one_of(token + 1, "= [ { . ->") || !hw_has_variable(variables, token))
            continue;
        const hw_token *member = member_braces(token),
                       *open = member ? member : assigned_braces(token);
        const hw_token *declared = !open    ? NULL
                                   : member ? hw_member_at(variables, token)
                                            : hw_variable_at(variables, token);
        if (!declared || declared == token)
            continue;
        typed v = {context, type_of_path(context, token, hw_type_of(variables, declared))};
        if (v.type && hw_holds_vector(context, v.type))
            port_braces(&v, member && hw_is(declared + 1, "[") ? declared + 1 : NULL, open);
    }
}

// HIP's are aliases, which neither follow `struct` nor can be declared ahead.
static void drop_struct(hw_source *source, const hw_token *type) {
    if (hw_is(type - 1, "struct") && hw_is_vector_itself(type) && !hw_is_char(type + 1, "{:") &&
        !(type->flags & HW_NATIVE))
        hw_edit(source, type, type[-1].text, hw_is(type + 1, ";") ? hw_end(type + 1) : type->text,
                "");
}

// `typename T::vector v = {0};`
static void port_dependent_zeros(hw_source *source) {
    HW_EACH_OF (keyword, source, "typename") {
        const hw_token *name = hw_statement_at(keyword).last - 5;
        if (hw_is_char(keyword - 1, ";{}") && name > keyword && name->kind == HW_IDENTIFIER &&
            hw_is(name + 1, "=") && hw_is(name + 2, "{") &&
            hw_is_one_of(name + 3, "0 0.f 0.0f 0.0") && !(keyword->flags & HW_NATIVE))
            hw_edit(source, name, hw_end(name), name[2].text, "");
    }
}

void hw_port_vector_braces(hw_source *source) {
    if (!(source->unit_libraries & ~HW_FACTS) || !(source->unit_libraries & HW_LIBRARY_VECTORS) ||
        hw_has_suffix(source->name, "c"))
        return;
    g_autoptr(GHashTable) aliases = hw_visible_vector_aliases(source);
    hw_add_template_parameters(source, aliases);
    g_autoptr(hw_variables) variables = hw_variables_new();
    g_autoptr(hw_aggregates) aggregates = hw_visible_aggregates(source);
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    g_auto(hw_unit) unit = hw_unit_of(source);
    hw_initializers context = {source, &unit, aliases, aggregates, variables, holders};
    bool has_any = false;
    g_autoptr(GPtrArray) types = hw_braced_types(source, aliases, aggregates);
    for (guint i = 0; i < types->len; i++) {
        const hw_token *token = types->pdata[i];
        typed v = {&context, token};
        bool is_vector = hw_components(aliases, token);
        if (is_vector && !hw_aggregate_at(aggregates, token))
            drop_struct(source, token);
        if (token->flags & HW_NATIVE || (is_vector && hw_qualifier(token)) ||
            (hw_is_member_access(token) && !hw_is(token + 1, "{")) ||
            !hw_holds_vector(&context, token) ||
            (!hw_is(token - 1, "struct") && hw_is_declaration(token)))
            continue;
        const hw_token *open = braces_of_temporary(token);
        if (hw_is(token - 1, "->"))
            port_returns(&v, token + 1);
        port_declarators(&v);
        if (open)
            port_braces(&v, hw_is(open - 1, "]") ? after_arguments(token) + 1 : NULL, open);
        has_any = true;
    }
    // `struct { ... } name = {...}`
    HW_EACH (hw_aggregate, each, source->aggregates) {
        const hw_token *open = each->open;
        if (hw_next(open)->kind != HW_IDENTIFIER || open->flags & HW_NATIVE ||
            !hw_holds_vector(&context, open))
            continue;
        port_declarators(&(typed){&context, open});
        has_any = true;
    }
    if (has_any)
        port_uses(&context);
    port_dependent_zeros(source);
    hw_port_given_braces(&context);
}
