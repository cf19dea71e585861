// Decides which uses of a CUDA name refer to the program's own declaration of it.
#include "hipify/core/declarations.h"

#include "hipify/core/unit.h"

// A use is compared with this many declarations of its name, and with all whose braces it is in.
enum { MAX_CANDIDATES = 64, DEEPEST = 8 };

typedef struct {
    const hw_declaration *declaration;
    const hw_source *declarer;
} candidate;

typedef struct {
    hw_source *source;
    hw_unit *unit;
    GHashTable *by_name; // → GArray of candidate
    GHashTable *homes;   // the opening brace of a scope, plus a name declared in it
    GHashTable *opened;  // names after `using namespace`
    GHashTable *aliases; // other names for CUDA's types and namespaces
} view;

static const hw_token *after_name(const hw_token *name) {
    const hw_token *close = hw_template_close(name + 1);
    return (close ? close : name) + 1;
}

// `Scope::f(`, `Scope::Inner::g(` or `Scope::variable =`, outside any function.
static bool defines_member(const hw_token *scope) {
    const hw_token *t = scope;
    while (hw_is(after_name(t), "::"))
        t = after_name(t) + 1;
    return t != scope && (hw_is_char(t + 1, "(=[") || hw_is_one_of(t, "~ operator")) &&
           !hw_in_body(scope);
}

// Whether the tokens from `first` up to `stop` reopen the namespace `name`, derive from the class
// `name`, or define a member of either.
static bool head_names(const hw_token *first, const hw_token *stop, const hw_token *name) {
    bool is_class = false, counts = false;
    for (const hw_token *t = first; t < stop && !hw_is(t, "="); t = hw_next(t)) {
        is_class |= hw_is_one_of(t, "struct class");
        counts |= hw_is(t, "namespace") || (is_class && hw_is(t, ":"));
        if (hw_same(t, name) && (counts || defines_member(t)))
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

static bool derives_from(hw_unit *unit, const hw_token *type, const hw_token *base, int depth) {
    if (hw_same(type, base))
        return true;
    if (type->kind != HW_IDENTIFIER || depth == DEEPEST || hw_is_exhausted(unit))
        return false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, type)) {
        bool is_alias = hw_is(*use + 1, ";") && hw_is(hw_statement_start(*use), "typedef");
        const hw_token *t = (is_alias ? hw_statement_start(*use) : *use) + 1;
        if (!is_alias &&
            !(hw_is_one_of(*use - 1, "struct class using") && hw_is_one_of(t, ": = < final")))
            continue;
        for (; t->kind != HW_END && t != *use && !hw_is_char(t, ";{()}");
             t = hw_is(t, "<") && hw_template_close(t) ? hw_template_close(t) : t + 1)
            if (derives_from(unit, t, base, depth + 1))
                return true;
    }
    return false;
}

// Whether the token is in a class that inherits the declaration, or in a member defined outside it.
static bool inherits(hw_unit *unit, const hw_token *token, const hw_declaration *declaration) {
    if (hw_brace_kind(hw_parent(declaration->token)) != HW_CLASS_BRACE)
        return false;
    for (const hw_token *open = hw_parent(token); open; open = hw_parent(open)) {
        if (!hw_is(open, "{"))
            continue;
        const hw_token *name = hw_brace_kind(open) == HW_CLASS_BRACE ? hw_scope_name(open) : NULL;
        for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t))
            if ((t == name || (t->kind == HW_IDENTIFIER && defines_member(t))) &&
                derives_from(unit, t, declaration->scope, 0))
                return true;
    }
    return false;
}

enum { SEEN = 1, UNSEEN = 2 };

// Whether the declaration is visible at the token, or where the macro that holds it is expanded.
static int visibility(hw_unit *unit, const hw_token *token, const hw_declaration *declaration,
                      int depth) {
    if (!(token->flags & HW_IN_DIRECTIVE))
        return is_inside(token, declaration) || inherits(unit, token, declaration) ? SEEN : UNSEEN;
    const hw_token *macro = hw_function_at(token).name;
    int found = 0;
    if (macro && depth < DEEPEST && !hw_is_exhausted(unit))
        HW_EACH (hw_token *, use, hw_uses_of(unit, macro))
            if (!hw_is(*use - 1, "define"))
                found |= visibility(unit, *use, declaration, depth + 1);
    return found;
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

// Where the program's function and CUDA's are both visible, the number of arguments decides.
static bool takes_these_arguments(const hw_token *use, const hw_token *declared) {
    hw_range parts[HW_MAX_ARGUMENTS];
    if (!hw_is(declared + 1, "(") || !hw_is(after_name(use), "("))
        return true;
    int given = hw_split_arguments(after_name(use), parts, false);
    int most = hw_split_arguments(declared + 1, parts, false), least = most;
    for (int i = 0; i < most; i++)
        for (const hw_token *t = parts[i].first; t <= parts[i].last; t++)
            least -= hw_is(t, "=") || (hw_is(t, "void") && parts[i].first == parts[i].last);
    return given >= least && given <= most;
}

static bool is_imported(const GArray *candidates, const hw_token *scope) {
    HW_EACH (candidate, c, candidates)
        if (c->declaration->reach == HW_IMPORTED && scope && c->declaration->scope &&
            hw_same(c->declaration->scope, scope))
            return true;
    return false;
}

// Where CUDA's declaration is in the same unit, a global one of the program's can only be an
// overload, a stand-in or a repetition. Those are renamed along with CUDA's.
static bool refers_to(const view *v, const hw_token *use, const candidate *c, const GArray *all) {
    const hw_declaration *declaration = c->declaration;
    const hw_name *name = &hw_names[use->name];
    bool beside_cudas = c->declarer->unit_libraries & name->library;
    if (declaration->reach == HW_GLOBAL)
        return !name->hip || (!beside_cudas && !repeats_cudas(declaration->token));
    if (declaration->reach == HW_IMPORTED || hw_is_one_of(use - 1, ":: struct enum"))
        return false;
    if (declaration->scope && g_hash_table_contains(v->opened, declaration->scope))
        return takes_these_arguments(use, declaration->token);
    return is_inside(use, declaration) && (!is_imported(all, declaration->scope) ||
                                           takes_these_arguments(use, declaration->token));
}

static void *home_key(const hw_token *open, uint16_t name) {
    return GSIZE_TO_POINTER(GPOINTER_TO_SIZE(open) ^ (size_t)name << 48);
}

static void add_declarations(view *v, const hw_source *declarer) {
    HW_EACH (hw_declaration, declaration, declarer->declarations) {
        void *key = GUINT_TO_POINTER(declaration->token->name);
        GArray *candidates = g_hash_table_lookup(v->by_name, key);
        if (!candidates)
            g_hash_table_insert(v->by_name, key,
                                candidates = g_array_new(false, false, sizeof(candidate)));
        if (candidates->len < MAX_CANDIDATES)
            g_array_append_val(candidates, ((candidate){declaration, declarer}));
        else if (declaration->reach == HW_SCOPED)
            g_hash_table_add(v->homes,
                             home_key(hw_parent(declaration->token), declaration->token->name));
    }
}

// In `cudaExtent cudaExtent;` the first is CUDA's type whatever else is declared.
static bool is_type_of_namesake(const hw_token *use) {
    const hw_token *next = hw_is_char(use + 1, "*&") ? use + 2 : use + 1;
    return next->name == use->name && next->flags & HW_DECLARED;
}

// `cudaMemcpyKind::cudaMemcpyDefault` and `thrust::cuda` are CUDA's all the way.
static bool is_own_qualified(const view *v, const hw_token *qualifier, const GArray *candidates) {
    return !(qualifier->name && !(qualifier->flags & HW_OWN)) && !hw_is(qualifier, "system") &&
           !g_hash_table_contains(v->aliases, qualifier) &&
           !(candidates && is_imported(candidates, qualifier));
}

static bool is_own(const view *v, const hw_token *use, const GArray *candidates) {
    const hw_token *open = hw_parent(use), *qualifier = hw_qualifier(use);
    if (hw_is_member_access(use) || (open && hw_is(open - 1, "offsetof") && hw_is(use - 1, ",")))
        return true;
    if (qualifier)
        return is_own_qualified(v, qualifier, candidates);
    if (!candidates || is_type_of_namesake(use))
        return false;
    for (; open && !hw_is(use - 1, "::"); open = hw_parent(open))
        if (g_hash_table_contains(v->homes, home_key(open, use->name)))
            return true;
    HW_EACH (candidate, c, candidates)
        if (refers_to(v, use, c, candidates))
            return true;
    return false;
}

// A member may also be reached through the bases of bases, or from a macro's body.
static bool is_own_from_afar(const view *v, const hw_token *use, const GArray *candidates) {
    if (hw_is_one_of(use - 1, ":: struct enum") || is_type_of_namesake(use) ||
        use->flags & HW_DECLARED)
        return false;
    HW_EACH (candidate, c, candidates) {
        const hw_token *scope = c->declaration->scope;
        if (c->declaration->reach != HW_SCOPED || !scope || is_imported(candidates, scope))
            continue;
        int found = visibility(v->unit, use, c->declaration, 0);
        if (found == (SEEN | UNSEEN) && hw_names[use->name].hip && !(use->flags & HW_NATIVE))
            hw_report(v->source, use, HW_ERROR, HW_DOUBTFUL_NAME,
                      "qualify it: with :: for CUDA's, or with the scope's name for the program's",
                      "'%s' is CUDA's in some uses of this macro, and that of '%.*s' in others",
                      hw_names[use->name].cuda, (int)scope->length, scope->text);
        if (found & SEEN)
            return true;
    }
    return false;
}

static void note_scopes(view *v, const hw_token *token) {
    const hw_token *last = token + 2;
    if (hw_is(token, "using") && hw_is(token + 1, "namespace")) {
        while (hw_is(last + 1, "::"))
            last += 2;
        g_hash_table_add(v->opened, (void *)last);
    } else if (hw_is_one_of(token, "using namespace") && hw_is(token + 2, "=") && token[3].name) {
        g_hash_table_add(v->aliases, (void *)(token + 1));
    } else if (hw_is(token, "typedef") && token[1].name) {
        g_hash_table_add(v->aliases, (void *)(token + 2));
    }
}

static bool is_vendors(const hw_token *name) {
    return g_str_has_prefix(name->text, "hip") || g_str_has_prefix(name->text, "mu");
}

// The calls of a macro that the program defines under CUDA's name keep their arguments, unless it
// only gives another vendor's name for the function.
static bool is_own_macro(const GArray *candidates) {
    HW_EACH (candidate, c, candidates) {
        const hw_token *name = c->declaration->token;
        if (hw_is(name - 1, "define") &&
            (name[1].kind != HW_IDENTIFIER || name[2].kind != HW_END || !is_vendors(name + 1)))
            return true;
    }
    return false;
}

void hw_mark_own_names(hw_source *source) {
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) opened = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) aliases = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_auto(hw_unit) unit = hw_unit_of(source);
    view v = {source, &unit, by_name, homes, opened, aliases};
    for (guint i = 0; i < source->related->len; i++)
        add_declarations(&v, source->related->pdata[i]);
    hw_search scopes;
    const hw_token *scope = hw_start_search(&scopes, source, "using namespace typedef");
    HW_EACH_NAMED (token, source) {
        for (; scope && scope < token; scope = hw_next_match(&scopes, scope))
            note_scopes(&v, scope);
        if (token->flags & HW_OWN)
            continue;
        const GArray *candidates = g_hash_table_lookup(by_name, GUINT_TO_POINTER(token->name));
        if (is_own(&v, token, candidates) ||
            (candidates && is_own_from_afar(&v, token, candidates)))
            token->flags |= HW_OWN;
        else if (candidates && is_own_macro(candidates))
            token->flags |= HW_DECLARED;
    }
}
