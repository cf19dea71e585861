// Decides which uses of a CUDA name refer to the program's own declaration of it.
#include "hipify/declarations.h"

#include "hipify/syntax.h"

// Whether the tokens from `first` up to `stop` open the scope `name`, one derived from it, or one
// of its members.
static bool head_names(const hw_token *first, const hw_token *stop, const hw_token *name) {
    bool opens_scope = false;
    for (const hw_token *t = first; t < stop; t = hw_next(t)) {
        opens_scope |= hw_is_one_of(t, "namespace struct class union");
        const hw_token *after = hw_template_close(t + 1) ? hw_template_close(t + 1) + 1 : t + 1;
        bool defines_member = hw_is(after, "::") && !hw_in_body(t) &&
                              (hw_is(after + 2, "(") || hw_is_one_of(after + 1, "~ operator"));
        if (hw_same(t, name) && (opens_scope || defines_member))
            return true;
    }
    return false;
}

static bool is_inside(const hw_token *token, const hw_declaration *declaration) {
    const hw_token *home = hw_parent(declaration->token);
    for (const hw_token *t = token; t; t = hw_parent(t)) {
        bool has_head = hw_is(t, "{") || !t->parent || hw_is(hw_parent(t), "{");
        if (t == home || (declaration->scope && has_head &&
                          head_names(hw_statement_start(t), t, declaration->scope)))
            return true;
    }
    return false;
}

// `typedef struct CUstream_st *CUstream;` repeats CUDA's declaration to spare an include.
static bool repeats_cudas(const hw_token *declared) {
    const hw_token *first = hw_statement_start(declared);
    if (!hw_is(first, "typedef") && !hw_is(first, "using"))
        return false;
    for (const hw_token *t = first; t->kind != HW_END && !hw_is_char(t, ";{"); t++)
        if (hw_is(t, "struct") && t[1].name && t + 1 != declared && !hw_is(t + 2, "{"))
            return true;
    return false;
}

// Where CUDA's declaration is in the same unit, a global one of the program's can only be an
// overload, a stand-in or a repetition. Those are renamed along with CUDA's.
static bool refers_to(const hw_token *use, const hw_declaration *declaration,
                      const hw_source *declarer) {
    const hw_name *name = &hw_names[use->name];
    bool beside_cudas = declarer->unit_libraries & name->library;
    if (declaration->reach == HW_GLOBAL)
        return !name->hip || (!beside_cudas && !repeats_cudas(declaration->token));
    if (declaration->reach == HW_IMPORTED || hw_is_one_of(use - 1, ":: struct enum"))
        return false;
    // In `cudaArray *cudaArray;` and wherever else a declarator follows, the name is the type.
    bool declared_type = hw_is_one_of(declaration->token - 1, "struct class using") ||
                         hw_is(hw_statement_start(declaration->token), "typedef");
    if (name->kind == HW_TYPE && !declared_type && hw_is(use + 1, "*") &&
        use[2].flags & HW_DECLARED)
        return false;
    return is_inside(use, declaration);
}

typedef struct {
    const hw_declaration *declaration;
    const hw_source *declarer;
} candidate;

// By name, the declarations that the file can see.
static GHashTable *visible_declarations(const hw_source *source) {
    GHashTable *by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < source->related->len; i++) {
        const hw_source *declarer = source->related->pdata[i];
        HW_EACH (hw_declaration, declaration, declarer->declarations) {
            void *key = GUINT_TO_POINTER(declaration->token->name);
            GArray *candidates = g_hash_table_lookup(by_name, key);
            if (!candidates)
                g_hash_table_insert(by_name, key,
                                    candidates = g_array_new(false, false, sizeof(candidate)));
            g_array_append_val(candidates, ((candidate){declaration, declarer}));
        }
    }
    return by_name;
}

static bool is_own(const hw_token *use, const GArray *candidates) {
    const hw_token *open = hw_parent(use), *qualifier = hw_qualifier(use);
    if (hw_is_member_access(use) || (open && hw_is(open - 1, "offsetof") && hw_is(use - 1, ",")))
        return true;
    bool imported = false;
    if (candidates)
        HW_EACH (candidate, c, candidates) {
            if (!qualifier && refers_to(use, c->declaration, c->declarer))
                return true;
            imported |= c->declaration->reach == HW_IMPORTED;
        }
    // `cudaMemcpyKind::cudaMemcpyDefault` and `thrust::cuda` are CUDA's all the way.
    return qualifier && !imported && !qualifier->name && !hw_is(qualifier, "system");
}

void hw_mark_own_names(hw_source *source) {
    g_autoptr(GHashTable) visible = visible_declarations(source);
    HW_EACH_TOKEN (token, source)
        if (token->name && !(token->flags & HW_OWN) &&
            is_own(token, g_hash_table_lookup(visible, GUINT_TO_POINTER(token->name))))
            token->flags |= HW_OWN;
}
