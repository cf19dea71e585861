// CUDA has no operators for vector types, so programs bring their own. HIP has some, which take any
// scalar as it is. The program's must be chosen wherever they are in CUDA.
#include "hipify/rules/operators.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

static const hw_token *end_of_declarator(const hw_token *parameters) {
    const hw_token *last = hw_partner(parameters);
    if (hw_is(last + 1, "noexcept"))
        last = hw_is(last + 2, "(") && last[2].partner ? hw_partner(last + 2) : last + 1;
    return last;
}

bool hw_prefer(hw_source *source, const hw_token *parameters) {
    const hw_token *last = end_of_declarator(parameters);
    // No attribute may stand between the parameters and a trailing return type.
    const hw_token *type = hw_statement_start(parameters);
    while (type < parameters && !hw_is(type, "auto"))
        type = hw_next(type);
    if (hw_is_char(last + 1, "{;") || (last[1].kind == HW_END && last->flags & HW_IN_DIRECTIVE))
        hw_insert_after(source, last, " HW_PREFERRED");
    else if (hw_is(last + 1, "->") && type < parameters && !hw_is(type - 1, "HW_PREFERRED"))
        hw_insert_before(source, type, "HW_PREFERRED ");
    else
        return false;
    source->support |= HW_SUPPORT_PREFERRED;
    return true;
}

const hw_token *hw_end_of_operator(const hw_operator *o) {
    const hw_token *t = end_of_declarator(o->open);
    while (t->kind != HW_END && !hw_is_char(t, "{;"))
        t = hw_next(t);
    return hw_is(t, ";") ? t : hw_partner(t);
}

bool hw_operator_has(const hw_operator *o, const char *word) {
    for (const hw_token *t = hw_statement_start(o->keyword); t < o->keyword; t++)
        if (hw_is(t, word))
            return true;
    return false;
}

// In a macro the operator's sign may be a parameter, perhaps with = pasted to it.
bool hw_read_operator(hw_operator *o, const hw_token *keyword) {
    const hw_token *outer = hw_parent(keyword);
    bool in_macro = keyword->flags & HW_IN_DIRECTIVE;
    o->keyword = keyword;
    o->open = keyword + (in_macro && hw_is(keyword + 2, "##") ? 4 : 2);
    if (keyword->flags & HW_NATIVE ||
        !(keyword[1].kind == HW_PUNCTUATION || (in_macro && keyword[1].kind == HW_IDENTIFIER)) ||
        !hw_is(o->open, "(") || hw_is_one_of(keyword - 1, ":: . -> return") ||
        (outer && (!hw_is(outer, "{") ||
                   (hw_brace_kind(outer) != HW_NAMESPACE_BRACE && !hw_operator_has(o, "friend")))))
        return false;
    o->count = hw_split_arguments(o->open, o->operands, false);
    return o->count == 1 || o->count == 2;
}

void hw_find_operators(hw_source *source) {
    HW_EACH_OF (keyword, source, "operator") {
        hw_operator o;
        if (hw_is_operator_head(keyword))
            source->libraries |= HW_LIBRARY_OPERATOR_HEADS;
        if (hw_read_operator(&o, keyword) && o.count == 2 && !(keyword->flags & HW_DEAD) &&
            hw_end_of_operator(&o) && hw_is(hw_end_of_operator(&o), ";") &&
            !hw_operator_has(&o, "friend"))
            g_ptr_array_add(source->heads, keyword);
    }
}

static bool has_name(hw_range operand) {
    const hw_token *last = operand.last;
    return last > operand.first && last->kind == HW_IDENTIFIER &&
           !hw_is_one_of(last - 1, ":: ## struct") &&
           !(last - 1 == operand.first && hw_is(last - 1, "const"));
}

GString *hw_operand_type(hw_range operand) {
    return hw_type_text((hw_range){operand.first, operand.last - has_name(operand)});
}

GString *hw_type_text(hw_range type) {
    GString *text = g_string_new(NULL);
    bool is_reference = hw_is(type.last, "&"), is_constant = false;
    HW_EACH_IN (t, type) {
        const char *hip = t->flags & HW_OWN ? NULL : hw_names[t->name].hip;
        g_autofree char *spelling = hw_spelling(t);
        // `T const &` is spelled as `const T &`, so that a definition finds its prototype.
        bool moves = is_reference && t == type.last - 1 && hw_is(t, "const") && !hw_is(t - 1, "*");
        is_constant |= moves;
        if (moves || hw_is(t, "struct") || (hw_is(t, "const") && !hw_is_char(type.last, "&*")))
            continue;
        if (text->len && hw_is_word(t) && !hw_is_one_of(t - 1, ":: < ##"))
            g_string_append_c(text, ' ');
        g_string_append(text, hip ? hip : spelling);
    }
    return is_constant ? g_string_prepend(text, "const ") : text;
}

// As HW_CONVERTS takes it: `*, (float3, float)`.
static char *signature_of(const hw_operator *o) {
    g_autoptr(GString) sign = g_string_new(NULL), left = hw_operand_type(o->operands[0]),
                       right = hw_operand_type(o->operands[1]);
    for (const hw_token *t = o->keyword + 1; t < o->open; t++)
        g_string_append_len(sign, t->text, t->length);
    return g_strdup_printf("%s, (%s, %s)", sign->str, left->str, right->str);
}

GHashTable *hw_visible_prototypes(const hw_source *source) {
    GHashTable *prototypes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = source->related->len; i-- > 0;) {
        const GPtrArray *heads = ((hw_source *)source->related->pdata[i])->heads;
        for (guint k = heads->len; k-- > 0;) {
            hw_operator o;
            if (hw_is(heads->pdata[k], "operator") && hw_read_operator(&o, heads->pdata[k]))
                g_hash_table_insert(prototypes, signature_of(&o), heads->pdata[k]);
        }
    }
    return prototypes;
}

static bool is_macro_parameter(const hw_operator *o, const hw_token *token) {
    const hw_token *open = o->macro ? hw_macro_parameters(o->macro) : NULL;
    for (const hw_token *t = open; open && t < hw_partner(open); t++)
        if (t->kind == HW_IDENTIFIER && hw_same(t, token))
            return true;
    return false;
}

typedef enum { OTHER, HIPS_NUMBER, UNKNOWN, VECTOR } operand_kind;

// HIP's operators cannot win against one that takes a class of the program's.
static bool takes_own_class(hw_unit *unit, const hw_operator *o, GHashTable *aliases) {
    for (int i = 0; i < o->count; i++) {
        const hw_token *name = o->operands[i].last - has_name(o->operands[i]);
        while (name > o->operands[i].first && hw_is_one_of(name, "& && const"))
            name--;
        if (name->kind == HW_IDENTIFIER && !name->name && !hw_components(aliases, name) &&
            hw_is_own_class(unit, name))
            return true;
    }
    return false;
}

static operand_kind kind_of(hw_unit *unit, const hw_operator *o, hw_range operand,
                            GHashTable *aliases) {
    operand_kind kind = OTHER;
    for (const hw_token *t = operand.first; t <= operand.last; t++)
        if (!hw_is_one_of(t + 1, "> >>"))
            kind = MAX(kind, hw_components(aliases, t)      ? VECTOR
                             : is_macro_parameter(o, t)     ? UNKNOWN
                             : hw_is_hips_class(aliases, t) ? HIPS_NUMBER
                                                            : OTHER);
    hw_range type = {operand.first, operand.last - has_name(operand)};
    bool may_hide = !kind && o->count == 2 && !hw_operator_has(o, "template") &&
                    unit->source->unit_libraries & HW_LIBRARY_RUNTIME;
    return may_hide && hw_may_hide_vector(unit, type, aliases) && !takes_own_class(unit, o, aliases)
               ? UNKNOWN
               : kind;
}

// The first declaration of an operator is followed by those that take other scalars to it.
static void add_conversions(hw_source *source, const hw_operator *o, operand_kind left,
                            operand_kind right, GHashTable **prototypes) {
    const hw_token *end = hw_end_of_operator(o), *sign = o->keyword + 1;
    bool of_right = left >= UNKNOWN && right != VECTOR;
    bool of_left = right >= UNKNOWN && left != VECTOR;
    if (!end || !(of_left || of_right) || hw_operator_has(o, "template") ||
        hw_operator_has(o, "friend") ||
        (sign->kind == HW_PUNCTUATION && !hw_is_one_of(sign, HW_WITH_SCALARS)))
        return;
    g_autofree char *signature = signature_of(o);
    *prototypes = *prototypes ? *prototypes : hw_visible_prototypes(source);
    const hw_token *first = g_hash_table_lookup(*prototypes, signature);
    if (first && first != o->keyword)
        return;
    g_autofree char *text = g_strdup_printf(" HW_CONVERTS%s(%s)",
                                            !of_left    ? "_RIGHT"
                                            : !of_right ? "_LEFT"
                                                        : "",
                                            signature);
    hw_insert_after(source, end, text);
    source->support |= HW_SUPPORT_OPERATORS;
}

static const hw_directive *macro_around(const hw_source *source, const hw_token *token) {
    if (token->flags & HW_IN_DIRECTIVE)
        HW_EACH (hw_directive, directive, source->directives)
            if (directive->hash <= token && token < directive->hash + directive->length)
                return directive->kind == HW_DEFINE ? directive : NULL;
    return NULL;
}

void hw_port_operators(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) aliases = NULL, prototypes = NULL;
    uint64_t libraries = source->unit_libraries;
    bool has_hips_classes = libraries & ~HW_FACTS &&
                            libraries & (HW_LIBRARY_VECTORS | HW_LIBRARY_HALF | HW_LIBRARY_BF16);
    HW_EACH_OF (keyword, source, "operator") {
        hw_operator o = {0};
        if (!hw_read_operator(&o, keyword))
            continue;
        if (has_hips_classes)
            hw_lead_vectors_to_template(&unit, keyword);
        // With one operand it may be a member, wherever the macro is used.
        bool may_name_vectors =
            has_hips_classes && o.count == 2 && !hw_operator_has(&o, "template");
        o.macro = may_name_vectors ? macro_around(source, keyword) : NULL;
        aliases = aliases ? aliases : hw_visible_vector_aliases(source);
        operand_kind left = kind_of(&unit, &o, o.operands[0], aliases);
        operand_kind right = o.count == 2 ? kind_of(&unit, &o, o.operands[1], aliases) : OTHER;
        if (has_hips_classes && libraries & HW_LIBRARY_VECTORS)
            hw_lead_vectors_to(&unit, &o, aliases);
        if (MAX(left, right) == UNKNOWN && hw_is_operator_head(keyword) &&
            !hw_head_may_take_vectors(&unit, keyword, aliases))
            continue;
        if ((left || right) && hw_prefer(source, o.open) && o.count == 2)
            add_conversions(source, &o, left, right, &prototypes);
    }
    if (has_hips_classes && libraries & HW_LIBRARY_OPERATOR_HEADS)
        hw_port_operator_heads(&unit);
}
