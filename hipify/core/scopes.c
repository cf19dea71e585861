#include "hipify/core/scopes.h"

#include "hipify/core/declarations.h"
#include "hipify/core/syntax.h"

enum { FARTHEST = 1000 };

static bool is_template_parameter(const hw_token *token) {
    return hw_is_one_of(token - 1, "class typename") && hw_is_char(token + 1, ",>=");
}

// Going back, closed braces are passed over. So are the parameters of earlier statements, but not
// those in the head of a statement that holds the use.
static const hw_token *nearest_declaration(const hw_token *use, GHashTable *known) {
    bool in_head = true;
    int steps = 0;
    for (const hw_token *t = use; t->kind != HW_END && steps++ < FARTHEST; t--) {
        if (t->kind == HW_IDENTIFIER && hw_same(t, use) &&
            (is_template_parameter(t)
                 ? in_head
                 : (known && g_hash_table_contains(known, t)) || hw_is_declaration(t)))
            return t;
        if (hw_is(t, "{"))
            in_head = true;
        else if (hw_is_char(t, ";}") && !(t->parent && hw_is(hw_parent(t), "(")) &&
                 !(hw_is(t, "}") && hw_is_char(t + 1, "{,")))
            in_head = false;
        if (hw_is(t, "}") || (!in_head && hw_is(t, ")")))
            t += MIN(t->partner, 0);
    }
    return NULL;
}

const hw_token *hw_nearest_declaration(const hw_token *use) {
    return nearest_declaration(use, NULL);
}

static bool is_local(const hw_token *declared) {
    return hw_in_body(declared) || (declared->parent && hw_is(hw_parent(declared), "("));
}

struct hw_variables {
    GHashTable *types;   // a declaration → its type
    GHashTable *by_name; // a name → its last declaration that is not local, or NULL
};

hw_variables *hw_variables_new(void) {
    hw_variables *variables = g_new(hw_variables, 1);
    variables->types = g_hash_table_new(NULL, NULL);
    variables->by_name = g_hash_table_new(hw_token_hash, hw_token_equal);
    return variables;
}

void hw_variables_free(hw_variables *variables) {
    g_hash_table_unref(variables->types);
    g_hash_table_unref(variables->by_name);
    g_free(variables);
}

void hw_variables_add(hw_variables *variables, const hw_token *declared, const hw_token *type) {
    g_hash_table_insert(variables->types, (void *)declared, (void *)type);
    if (!is_local(declared))
        g_hash_table_insert(variables->by_name, (void *)declared, (void *)declared);
    else if (!g_hash_table_contains(variables->by_name, declared))
        g_hash_table_insert(variables->by_name, (void *)declared, NULL);
}

bool hw_has_variable(const hw_variables *variables, const hw_token *name) {
    return g_hash_table_size(variables->types) && g_hash_table_contains(variables->by_name, name);
}

const hw_token *hw_any_variable(const hw_variables *variables, const hw_token *name) {
    return g_hash_table_lookup(variables->by_name, name);
}

const hw_token *hw_variable_at(const hw_variables *variables, const hw_token *use) {
    if (!hw_has_variable(variables, use))
        return NULL;
    const hw_token *outer = g_hash_table_lookup(variables->by_name, use);
    const hw_token *nearest = nearest_declaration(use, variables->types);
    return !nearest ? outer : hw_type_of(variables, nearest) ? nearest : NULL;
}

const hw_token *hw_member_at(const hw_variables *variables, const hw_token *use) {
    const hw_token *open = hw_has_variable(variables, use) ? hw_parent(use) : NULL;
    int steps = 0;
    for (const hw_token *t = open ? open + 1 : NULL;
         open && t < open + open->partner && steps++ < FARTHEST; t = hw_next(t))
        if (hw_same(t, use) && hw_type_of(variables, t))
            return t;
    return NULL;
}

const hw_token *hw_type_of(const hw_variables *variables, const hw_token *declared) {
    return g_hash_table_lookup(variables->types, declared);
}
