// Types that only the compiler or the preprocessor works out to be vectors.
#include "hipify/rules/operators.h"
#include "hipify/rules/vectors.h"

enum { DEEPEST = 4 };

static bool has_pastes(hw_unit *unit) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        if (hw_has_one_of(files->pdata[i], "##"))
            return true;
    return false;
}

static bool hides_type(hw_unit *unit, const hw_token *name, GHashTable *aliases, int depth);

static bool may_give_vector(hw_unit *unit, hw_range text, GHashTable *aliases, int depth) {
    for (const hw_token *t = text.first; t <= text.last; t++) {
        const hw_token *close = hw_template_close(t + 1);
        if (hw_is_one_of(t, "{ struct class enum *") && !hw_components(aliases, t + 1))
            return false;
        if (hw_is_one_of(t, "decltype ## conditional_t") || hw_components(aliases, t) ||
            (close && hw_is(close + 1, "::")) || hides_type(unit, t, aliases, depth + 1))
            return true;
        t = close ?: t;
    }
    return false;
}

static bool finds_vector(hw_unit *unit, const hw_token *name, GHashTable *aliases, int depth) {
    HW_EACH (hw_function, macro, hw_definitions_of(unit, name))
        if (macro->is_macro && may_give_vector(unit, macro->body, aliases, depth))
            return true;
    bool is_declared = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, name)) {
        const hw_token *first = hw_statement_start(*use);
        while (first < *use && !hw_is(first, "typedef"))
            first = hw_next(first);
        is_declared |= hw_is_one_of(*use - 1, "struct class union enum typename using } )") ||
                       hw_is(first, "typedef");
        if (hw_is_in_class(*use) && !hw_qualifier(name))
            continue;
        if (hw_is(*use - 1, "using") && hw_is(*use + 1, "=")
                ? may_give_vector(unit, (hw_range){*use + 2, hw_statement_at(*use).last}, aliases,
                                  depth)
                : hw_is(first, "typedef") && hw_is_char(*use + 1, ";,") && !hw_is(*use - 1, "*") &&
                      may_give_vector(unit, (hw_range){first + 1, *use - 1}, aliases, depth))
            return true;
    }
    // A macro may have pasted the name together.
    return !is_declared && has_pastes(unit) && depth == 1 && !hw_qualifier(name) &&
           strchr("1234", hw_end(name)[-1]);
}

// Each answer costs a look at all uses of the name, so it is kept. `question` tells them apart.
static bool *answer_for(hw_unit *unit, const hw_token *name, int question, bool *is_new) {
    unit->types = unit->types ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *key = g_strdup_printf("%d %.*s", question, (int)name->length, name->text);
    bool *answer = g_hash_table_lookup(unit->types, key);
    if ((*is_new = !answer))
        g_hash_table_insert(unit->types, g_steal_pointer(&key), answer = g_new0(bool, 1));
    return answer;
}

static bool hides_type(hw_unit *unit, const hw_token *name, GHashTable *aliases, int depth) {
    if (name->kind != HW_IDENTIFIER || name->name || depth > DEEPEST || hw_is(name + 1, "::"))
        return false;
    bool is_new, *hides = answer_for(unit, name, hw_qualifier(name) ? -depth : depth, &is_new);
    if (is_new)
        *hides = finds_vector(unit, name, aliases, depth);
    return *hides;
}

bool hw_is_own_class(hw_unit *unit, const hw_token *name) {
    bool is_new, *is_class = answer_for(unit, name, 0, &is_new);
    if (is_new)
        HW_EACH (hw_token *, use, hw_uses_of(unit, name))
            *is_class |=
                hw_is_one_of(*use - 1, "struct class union enum") && hw_is_char(*use + 1, "{:;");
    return *is_class;
}

bool hw_may_hide_vector(hw_unit *unit, hw_range type, GHashTable *aliases) {
    return may_give_vector(unit, type, aliases, 0);
}
