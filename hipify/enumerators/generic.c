// A template or macro may be given an enumerator in one place and something else in another. Its
// conversions leave all other types as they are.
#include "base/texts.h"
#include "hipify/enumerators/kinds.h"

typedef struct {
    hw_numbering *c;
    const hw_token *name;
    const hw_token *types; // the < of a template, or NULL
    hw_function function;  // for a class, only its body
    GHashTable *bound;     // a parameter's token and an enumeration, as text
} generic;

static bool names_library(const hw_source *source, const char *enumeration) {
    const hw_name *one = hw_names;
    while (g_strcmp0(one->enumeration, enumeration) != 0)
        one++;
    HW_EACH_NAMED (t, source)
        if (hw_names[t->name].library & one->library)
            return true;
    return one->library & (HW_LIBRARY_RUNTIME | HW_LIBRARY_DRIVER | source->libraries);
}

static void wrap(const generic *g, hw_range range, const char *enumeration, const char *head) {
    hw_source *source = g->c->source;
    if (!range.first || hw_is_one_of(range.first - 4, "hw_number") ||
        hw_is(range.first, "hw_cast_to"))
        return;
    if (hw_is_in_c(g->c) || !names_library(source, enumeration)) {
        hw_report(
            source, range.first, HW_ERROR, HW_RENUMBERED,
            "convert it to an integer before it is passed",
            "this may be a %s, which has other numbers in ROCm, and it cannot be converted here",
            enumeration);
        return;
    }
    hw_wrap(source, range, head, ")");
    hw_need_support(source, range.first, HW_SUPPORT_NUMBERS);
}

static bool is_used_as_number(hw_numbering *c, const hw_token *use) {
    hw_range whole = hw_surroundings((hw_range){use, use});
    const hw_token *before = whole.first - 1, *after = whole.last + 1;
    if (hw_is_one_of(after, "= ++ -- . -> ( [ << ##") || hw_is_one_of(use - 1, "# ## . -> &") ||
        (hw_is(before, "*") && !hw_ends_operand(before - 1)))
        return false;
    if (hw_is_one_of(after, "== !=") && hw_kind_of(c, hw_operand_from(after + 1), 0).is_integer)
        return true;
    if (hw_is_one_of(before, "== !=") && hw_kind_of(c, hw_operand_to(before - 1), 0).is_integer)
        return true;
    if (hw_is(before - 1, "switch"))
        return hw_is(after + 2, "case") && after[3].kind == HW_LITERAL;
    return !hw_is_one_of(before, "== !=") && !hw_is_one_of(after, "== !=") &&
           hw_becomes_number(c, whole);
}

// The type in `static_cast<type>(use)`, if a template decides it. Otherwise it has no first token.
static hw_range generic_target(const generic *g, const hw_token *use) {
    const hw_token *less =
        hw_is(use - 1, "(") && hw_is(use + 1, ")") && hw_is_one_of(use - 2, "> >>") ? use - 2
                                                                                    : NULL;
    while (less && less > use - 16 && !hw_is(less - 1, "static_cast"))
        less--;
    if (!less || !g->types || !hw_is(less, "<") || hw_template_close(less) != use - 2)
        return (hw_range){0};
    hw_range parameters = {g->types, hw_template_close(g->types)};
    HW_EACH_IN (t, ((hw_range){less, use - 2}))
        if (t->kind == HW_IDENTIFIER && hw_mentions(parameters, t))
            return (hw_range){less + 1, use - 3};
    return (hw_range){0};
}

static void port_values(const generic *g, const hw_token *name, const char *enumeration) {
    HW_EACH_IN (use, g->function.body) {
        if (!hw_same(use, name) || hw_is_declaration(use) ||
            g_hash_table_contains(g->c->wrapped, use))
            continue;
        // In a call they may be several values.
        if (hw_is(use, "__VA_ARGS__") &&
            !(hw_is(use - 1, "(") && hw_is(use + 1, ")") && use[-2].kind != HW_IDENTIFIER))
            continue;
        hw_range target = generic_target(g, use);
        bool is_named = target.first && target.first == target.last;
        g_autofree char *head =
            is_named ? g_strdup_printf("hw_number_for(%.*s, %s, ", (int)target.first->length,
                                       target.first->text, enumeration)
                     : g_strdup_printf("hw_number(%s, ", enumeration);
        bool is_underlying = false;
        HW_EACH_IN (t, target)
            is_underlying |= g_str_has_prefix(t->text, "underlying_type");
        if (is_named || is_underlying || is_used_as_number(g->c, use))
            wrap(g, (hw_range){use, use}, enumeration, head);
    }
}

// The operand of `(T)x`, `T(x)` or `static_cast<T>(x)`; it has no first token for any other use.
static hw_range operand_of_cast(const hw_token *type) {
    const hw_token *open = type + 1 + hw_is(type + 1, ">");
    if (hw_cast_word(type + 1))
        return (hw_range){type + 2, hw_end_of_unary(type + 2)};
    return hw_is(open, "(") && open->partner > 1 && hw_converting_word(open) == type &&
                   hw_expression_at(open + 1).last + 1 == hw_partner(open)
               ? hw_inside(open)
               : (hw_range){0};
}

static void port_type(const generic *g, const hw_token *name, const char *enumeration) {
    g_autofree char *head =
        g_strdup_printf("hw_cast_to(%.*s, %s, ", (int)name->length, name->text, enumeration);
    hw_range all = {g->function.parameters ?: g->function.body.first, g->function.body.last};
    HW_EACH_IN (use, all) {
        if (!hw_same(use, name))
            continue;
        const hw_token *variable = use + 1 + hw_is_one_of(use + 1, "& &&");
        if (variable->kind == HW_IDENTIFIER && !hw_is(variable + 1, "("))
            port_values(g, variable, enumeration);
        else if (hw_holds(g->function.body, use) && operand_of_cast(use).first)
            wrap(g, operand_of_cast(use), enumeration, head);
    }
}

static void bind(const generic *g, const hw_token *parameter, const char *enumeration,
                 bool is_type) {
    if (enumeration && !hw_is_status(enumeration) &&
        g_hash_table_add(g->bound, g_strdup_printf("%p %s", (void *)parameter, enumeration)))
        (is_type ? port_type : port_values)(g, parameter, enumeration);
}

static const hw_token *type_parameter(const generic *g, const hw_token *like, int position) {
    const hw_token *close = g->types ? hw_template_close(g->types) : NULL;
    for (const hw_token *t = g->types; close && t < close; t = hw_next(t)) {
        position -= hw_is(t, ",");
        if (hw_is_one_of(t, "class typename") && (like ? hw_same(t + 1, like) : !position))
            return t + 1;
    }
    return NULL;
}

static void bind_explicit(const generic *g, const hw_token *less) {
    const hw_token *close = g->types ? hw_template_close(less) : NULL;
    int position = 0;
    for (const hw_token *t = less + 1; close && t < close; t = hw_next(t)) {
        position += hw_is(t, ",");
        if (hw_is_char(t - 1, "<,") && hw_is_one_of(t + 1, ", > >>") &&
            type_parameter(g, NULL, position))
            bind(g, type_parameter(g, NULL, position), hw_named_kind(g->c, t, 0).enumeration, true);
    }
}

static void bind_arguments(const generic *g, const hw_token *open) {
    static const hw_token rest = {"__VA_ARGS__", sizeof "__VA_ARGS__" - 1, .kind = HW_IDENTIFIER};
    hw_range given[HW_MAX_ARGUMENTS], taken[HW_MAX_ARGUMENTS];
    bool is_macro = g->function.is_macro;
    int count = MIN(hw_split_arguments(open, given, is_macro),
                    hw_split_arguments(g->function.parameters, taken, is_macro));
    for (int i = 0; i < count; i++) {
        const hw_token *first = taken[i].first + hw_is(taken[i].first, "const");
        const hw_token *parameter = is_macro ? first : type_parameter(g, first, 0);
        if (is_macro && hw_is(first, "...") && hw_is(given[i].last + 1, ")"))
            parameter = &rest;
        if (hw_is(first, "auto") && given[i].first <= given[i].last)
            bind(g, taken[i].last, hw_kind_of(g->c, given[i], 0).enumeration, false);
        if (!parameter || given[i].last < given[i].first || hw_is_one_of(first + 1, "* < ::"))
            continue;
        const char *type = is_macro && given[i].first == given[i].last
                               ? hw_named_kind(g->c, given[i].first, 0).enumeration
                               : NULL;
        bind(g, parameter, type ?: hw_kind_of(g->c, given[i], 0).enumeration, type || !is_macro);
    }
}

static void port_generic(generic g, const GPtrArray *uses) {
    g_autoptr(GHashTable) bound = g.bound =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < uses->len; i++) {
        const hw_token *use = uses->pdata[i];
        if (!hw_same(use, g.name) || use == g.name)
            continue;
        bind_explicit(&g, use + 1);
        if (g.function.parameters && hw_arguments_of(use))
            bind_arguments(&g, hw_arguments_of(use));
    }
}

// Adds the names before the brackets around a token.
static void add_takers(GPtrArray *takers, const hw_token *t) {
    for (const hw_token *open = hw_parent(t); open && hw_is(open, "("); open = hw_parent(open)) {
        const hw_token *less = hw_is(open - 1, ">") ? hw_template_open(open - 1) : NULL;
        g_ptr_array_add(takers, (void *)((less ?: open) - 1));
    }
    for (const hw_token *less = t - 1;
         hw_is_char(t - 1, "<,") && less->kind != HW_END && less > t - 16; less--)
        if (hw_is(less, "<") && hw_template_close(less) > t)
            g_ptr_array_add(takers, (void *)(less - 1));
}

// The uses of templates, macros and functions that may be given an enumerator or its type.
static GPtrArray *find_takers(hw_numbering *c) {
    GPtrArray *takers = g_ptr_array_new();
    const GPtrArray *files = hw_files_of(c->unit);
    for (guint i = 0; i < files->len; i++) {
        const hw_source *file = files->pdata[i];
        if (!(file->libraries & HW_LIBRARY_RENUMBERED) && file != c->source)
            continue;
        g_autoptr(GHashTable) holders = g_hash_table_new(hw_token_hash, hw_token_equal);
        hw_add_holders(file, holders);
        HW_EACH_TOKEN (t, file)
            if (t->kind == HW_IDENTIFIER &&
                (hw_row_of(t)->enumeration ||
                 g_hash_table_contains(file == c->source ? c->holders : holders, t)))
                add_takers(takers, t);
    }
    return takers;
}

void hw_port_generic_numbers(hw_numbering *c) {
    if (!hw_has_one_of(c->source, "template define auto"))
        return;
    g_autoptr(GPtrArray) takers = find_takers(c);
    HW_EACH_OF (keyword, c->source, "auto") {
        const hw_token *open = hw_parent(keyword);
        if (open && hw_is(open - 1, "]") && hw_is(open, "(") && hw_is(hw_next(open), "{") &&
            hw_function_at(hw_next(open) + 1).name &&
            !hw_mentions((hw_range){open, keyword - 1}, keyword)) {
            hw_function lambda = hw_function_at(hw_next(open) + 1);
            port_generic((generic){c, lambda.name, NULL, lambda, NULL}, takers);
        }
    }
    HW_EACH_OF (keyword, c->source, "template define") {
        const hw_token *t = hw_template_close(keyword + 1);
        bool is_macro = hw_is(keyword - 1, "#") && hw_is(keyword + 2, "(") && keyword[2].partner;
        while (t && t->kind != HW_END && t->partner >= 0 && !hw_is_char(t, "{;"))
            t = hw_next(t);
        if (keyword->flags & (HW_DEAD | HW_NATIVE) ||
            !(is_macro || (t && hw_is(t, "{") && t->partner > 1)))
            continue;
        bool is_class = !is_macro && hw_brace_kind(t) == HW_CLASS_BRACE;
        hw_function function = is_class ? (hw_function){hw_scope_name(t), .body = hw_inside(t)}
                                        : hw_function_at(is_macro ? keyword + 2 : t + 1);
        if (function.name)
            port_generic((generic){c, function.name, is_macro ? NULL : keyword + 1, function, NULL},
                         takers);
    }
}
