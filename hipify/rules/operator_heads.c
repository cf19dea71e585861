// A macro may give an operator's head, or only its name, and leave the body to its user. What
// follows the operator then stands there, with the macro's arguments filled in.
#include "hipify/rules/operators.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

bool hw_is_operator_head(const hw_token *keyword) {
    if (!(keyword->flags & HW_IN_DIRECTIVE) || keyword->flags & HW_NATIVE || keyword->parent ||
        keyword[1].kind == HW_END || !hw_function_at(keyword).is_macro ||
        hw_is_declared_with(keyword, "template friend"))
        return false;
    const hw_token *after = hw_is(keyword + 2, "(") ? hw_next(keyword + 2) : keyword + 2;
    return after->kind == HW_END || hw_is(after, "HW_PREFERRED");
}

static void append_filled(GString *text, const hw_function *macro, const hw_token *use,
                          const char *type) {
    g_auto(GStrv) pieces = g_regex_split_simple("(\\w+)", type, G_REGEX_RAW, 0);
    for (char **piece = pieces; *piece; piece++) {
        hw_token word = {*piece, strlen(*piece), .kind = HW_IDENTIFIER};
        int position = -1;
        for (int i = 0; macro->parameters && hw_argument_at(macro->name, i).first; i++)
            position = hw_same(hw_argument_at(macro->name, i).first, &word) ? i : position;
        hw_range given = hw_argument_at(use, position);
        g_autoptr(GString) filled = given.first ? hw_type_text(given) : NULL;
        g_string_append(text, filled ? filled->str : *piece);
    }
    g_string_replace(text, "##", "", 0);
}

static bool names_vector(hw_unit *unit, const hw_token *open, GHashTable *aliases) {
    hw_range parts[HW_MAX_ARGUMENTS];
    for (int i = hw_is(open, "(") ? hw_split_arguments(open, parts, false) : 0; i-- > 0;) {
        HW_EACH_IN (t, parts[i])
            if (hw_is_hips_class(aliases, t))
                return true;
        if (parts[i].first && hw_may_hide_vector(unit, parts[i], aliases))
            return true;
    }
    return false;
}

static bool may_take_vectors(hw_unit *unit, const hw_function *macro, const hw_token *keyword,
                             const hw_token *use, GHashTable *aliases) {
    const hw_token *after = macro->parameters ? hw_next(use + 1) : use + 1;
    return (macro->parameters && names_vector(unit, use + 1, aliases)) ||
           names_vector(unit, hw_is(keyword + 2, "(") ? keyword + 2 : after, aliases);
}

bool hw_head_may_take_vectors(hw_unit *unit, const hw_token *keyword, GHashTable *aliases) {
    hw_function macro = hw_function_at(keyword);
    bool is_used = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, macro.name)) {
        if (hw_is_one_of(*use - 1, "define undef"))
            continue;
        is_used = true;
        if ((*use)->flags & HW_IN_DIRECTIVE ||
            may_take_vectors(unit, &macro, keyword, *use, aliases))
            return true;
    }
    return !is_used;
}

static void port_use(hw_unit *unit, const hw_function *macro, const hw_token *keyword,
                     const hw_token *use) {
    const hw_token *after = macro->parameters ? hw_next(use + 1) : use + 1;
    bool has_parameters = hw_is(keyword + 2, "(");
    const hw_token *open = has_parameters ? keyword + 2 : after;
    const hw_token *body = has_parameters ? after : hw_next(after);
    hw_range operands[HW_MAX_ARGUMENTS];
    if (!hw_is(open, "(") || hw_split_arguments(open, operands, false) != 2 ||
        hw_is_in_class(use) || hw_is_declared_with(use, "template") ||
        (!has_parameters && !hw_prefer(unit->source, open)) || !hw_is(body, "{") ||
        !body->partner || hw_is(hw_next(body), "HW_CONVERTS"))
        return;
    g_autoptr(GString) left = hw_operand_type(operands[0]), right = hw_operand_type(operands[1]);
    g_autofree char *signature = g_strdup_printf("%.*s, (%s, %s)", (int)keyword[1].length,
                                                 keyword[1].text, left->str, right->str);
    g_autoptr(GString) filled = g_string_new(NULL);
    append_filled(filled, macro, use, signature);
    g_autofree char *sign = g_strndup(filled->str, strcspn(filled->str, ","));
    g_autofree char *text = g_strdup_printf(" HW_CONVERTS(%s)", filled->str);
    g_autoptr(GHashTable) prototypes = hw_visible_prototypes(unit->source);
    if (hw_word_in(sign, HW_WITH_SCALARS) && !strstr(text, "__VA_ARGS__") &&
        !g_hash_table_contains(prototypes, filled->str)) {
        hw_insert_after(unit->source, hw_partner(body), text);
        unit->source->support |= HW_SUPPORT_OPERATORS;
    }
}

// The last definition before a use in its own file, or else the first of all.
static const hw_token *definition_for(hw_unit *unit, const hw_token *use) {
    const hw_token *name = NULL;
    HW_EACH (hw_function, each, hw_definitions_of(unit, use))
        if (each->is_macro && (!name || (hw_file_with(unit, each->name) == unit->source &&
                                         each->name->text < use->text)))
            name = each->name;
    return name;
}

void hw_port_operator_heads(hw_unit *unit) {
    g_autoptr(GHashTable) aliases = hw_visible_vector_aliases(unit->source);
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (keyword, files->pdata[i], "operator") {
            hw_function macro =
                hw_is_operator_head(keyword) ? hw_function_at(keyword) : (hw_function){0};
            if (!macro.name)
                continue;
            HW_EACH (hw_token *, use, hw_uses_of(unit, macro.name))
                if (hw_file_with(unit, *use) == unit->source &&
                    !((*use)->flags & HW_IN_DIRECTIVE) &&
                    definition_for(unit, *use) == macro.name &&
                    may_take_vectors(unit, &macro, keyword, *use, aliases))
                    port_use(unit, &macro, keyword, *use);
        }
}
