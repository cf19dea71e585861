// A CUDA program may use HIP's names for its own variables and members. Where one is in scope, it
// would take the place of the HIP name that the port means.
#include "hipify/rules/rules.h"

static void check_scope(hw_source *source, const hw_token *declared) {
    const hw_token *open = hw_parent(declared);
    const hw_token *last = hw_is(open, "{") ? hw_partner(open) : hw_end_of_owner(open);
    const hw_token *first = hw_in_body(declared) ? declared : open;
    for (const hw_token *t = first; last && t < last; t++) {
        const char *hip = hw_names[t->name].hip;
        if (hip && !(t->flags & HW_OWN) && !hw_is(t - 1, "::") && hw_is(declared, hip))
            hw_insert_before(source, t, "::");
    }
}

// The set of HIP names that the port will use.
static GHashTable *counterparts(const hw_source *source) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    HW_EACH_NAMED (token, source)
        if (hw_names[token->name].hip)
            g_hash_table_add(names, (char *)hw_names[token->name].hip);
    return names;
}

void hw_avoid_captures(hw_source *source) {
    g_autoptr(GHashTable) checked = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) used = NULL;
    for (const hw_token *t = source->tokens; t->kind != HW_END; t++) {
        if ((*t->text != 'h' && *t->text != 'H') || t->length < 5 || !t->parent ||
            t->flags & HW_NATIVE || (memcmp(t->text, "hip", 3) != 0 && memcmp(t->text, "HIP", 3) != 0))
            continue;
        const hw_token *earlier = g_hash_table_lookup(checked, t);
        bool is_covered = earlier && hw_next(hw_parent(earlier)) > t;
        g_autofree char *name = hw_spelling(t);
        used = used ? used : counterparts(source);
        if (!is_covered && g_hash_table_contains(used, name) && hw_is_declaration(t)) {
            g_hash_table_add(checked, (void *)t);
            check_scope(source, t);
        }
    }
}
