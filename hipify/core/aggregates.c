#include "hipify/core/aggregates.h"

#include "hipify/core/declarations.h"
#include "hipify/core/syntax.h"

#define ATTRIBUTES "alignas __align__ __attribute__ __declspec"

static const hw_token *after_attributes(const hw_token *t) {
    while ((hw_is_one_of(t, ATTRIBUTES) && t[1].partner > 0) ||
           (hw_is(t, "[") && hw_is(t + 1, "[")))
        t = hw_next(t + hw_is_word(t));
    return t;
}

// The brace of `struct Name : Base {`, or NULL if the keyword starts no definition.
static const hw_token *body_after(const hw_token *keyword) {
    const hw_token *t = after_attributes(keyword + 1);
    t += t->kind == HW_IDENTIFIER;
    t += hw_is(t, "final");
    if (hw_is(t, ":"))
        while (t->kind != HW_END && !hw_is_char(t, "{;()}"))
            t++;
    return hw_is(t, "{") && t->partner && !hw_is(keyword - 1, "enum") ? t : NULL;
}

static const hw_token *keyword_of(const hw_token *open) {
    const hw_token *t = hw_statement_start(open);
    while (t < open && !(hw_is_one_of(t, "struct union class") && body_after(t) == open))
        t++;
    return t;
}

// NULL if it has none.
static const hw_token *name_of(const hw_token *open) {
    const hw_token *name = after_attributes(keyword_of(open) + 1);
    return name < open && name->kind == HW_IDENTIFIER ? name : NULL;
}

bool hw_is_union(const hw_token *open) {
    return hw_is(keyword_of(open), "union");
}

static void add_bases(GArray *members, const hw_token *open) {
    const hw_token *t = keyword_of(open), *name = NULL;
    while (t < open && !hw_is(t, ":"))
        t = hw_next(t);
    for (; t <= open; t = hw_template_close(t) ? hw_template_close(t) + 1 : t + 1)
        if (t->kind == HW_IDENTIFIER)
            name = t;
        else if (name && hw_is_char(t, ",{"))
            g_array_append_val(members, ((hw_member){.type = name}));
}

// The end of the declaration that starts at `t`: its semicolon, or the end of a function's body.
static const hw_token *end_of_member(const hw_token *t, const hw_token *close) {
    bool is_function = false, has_value = false;
    for (; (t = after_attributes(t)) < close && !hw_is(t, ";"); t = hw_next(t)) {
        has_value |= hw_is(t, "=") && !hw_is(t - 1, "operator");
        is_function |= hw_is(t, "(") && !has_value;
        if (is_function && hw_is(t, "{") && t->partner)
            return hw_partner(t);
    }
    return MIN(t, close);
}

// Adds `a, *b, c[2] = {}` of a declaration. False if it declares a constructor.
static bool add_declared(GArray *members, hw_range range, const hw_token *class_name) {
    const hw_token *type = NULL, *star = NULL, *name = NULL, *bounds = NULL;
    for (const hw_token *t = range.first; (t = after_attributes(t)) <= range.last; t = hw_next(t)) {
        if (hw_is_one_of(t, "static typedef using friend operator static_assert ~"))
            return true;
        if (hw_is_one_of(t, "virtual private protected"))
            return false;
        if (hw_is_one_of(t, "struct union class") && body_after(t)) {
            type = t = body_after(t);
        } else if (hw_is(t, "enum")) {
            for (type = t; t + 1 < range.last && !hw_is(t, "{") && hw_is(range.last - 1, "}");)
                t++;
        } else if (hw_template_close(t)) {
            t = hw_template_close(t);
        } else if (hw_is(t, "(") && hw_is(t + 1, "*")) {
            g_array_append_val(members, ((hw_member){t + 1, t + 2, NULL}));
            return true;
        } else if (hw_is(t, "(")) {
            return !(name && class_name && hw_same(name, class_name)) ||
                   hw_is_one_of(range.last - 1, "default delete");
        } else if (hw_is_char(t, "*&")) {
            type = name ? name : type;
            star = t;
            name = NULL;
        } else if (hw_is_word(t) && !hw_is_one_of(t, "const volatile mutable __restrict__")) {
            type = name ? name : type;
            name = t;
        } else if (hw_is(t, "[")) {
            bounds = bounds ? bounds : t;
        } else if (hw_is_char(t, "=:{,;")) {
            bool is_anonymous = !name && type && hw_is(type, "{") && !name_of(type);
            if (type && (is_anonymous || (name && name->kind == HW_IDENTIFIER)))
                g_array_append_val(members, ((hw_member){star ? star : type, name, bounds}));
            while (t < range.last && !hw_is(t, ","))
                t = hw_next(t);
            star = name = bounds = NULL;
        }
    }
    return true;
}

GArray *hw_members_of(const hw_token *open) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(hw_member));
    const hw_token *close = hw_partner(open), *name = name_of(open);
    add_bases(members, open);
    for (const hw_token *t = open + 1, *end; t < close; t = end + 1) {
        t += hw_is(t, "public") ? 2 : 0;
        end = end_of_member(t, close);
        if (!add_declared(members, (hw_range){t, end}, name))
            return NULL;
    }
    return g_steal_pointer(&members);
}

void hw_find_aggregates(hw_source *source) {
    HW_EACH_OF (keyword, source, "struct union class") {
        const hw_token *open = body_after(keyword);
        if (!open || keyword->flags & (HW_DEAD | HW_IN_DIRECTIVE) ||
            (hw_is(keyword, "class") && !hw_is(open + 1, "public")))
            continue;
        g_autoptr(GArray) members = hw_members_of(open);
        if ((members && !members->len) || hw_has_directive_inside(source, open))
            continue;
        const hw_token *alias = after_attributes(hw_next(open));
        bool has_alias = alias->kind == HW_IDENTIFIER && hw_is(hw_statement_start(open), "typedef");
        hw_aggregate found = {open, name_of(open), has_alias ? alias : NULL, hw_in_body(open)};
        g_array_append_val(source->aggregates, found);
    }
}

struct hw_aggregates {
    GHashTable *by_name; // a list of hw_aggregate pointers for each
};

static void add_name(hw_aggregates *aggregates, hw_aggregate *aggregate, const hw_token *name) {
    GPtrArray *list = g_hash_table_lookup(aggregates->by_name, name);
    if (!list)
        g_hash_table_insert(aggregates->by_name, (void *)name, list = g_ptr_array_new());
    if (!list->len || list->pdata[list->len - 1] != aggregate)
        g_ptr_array_add(list, aggregate);
}

hw_aggregates *hw_visible_aggregates(const hw_source *source) {
    hw_aggregates *aggregates = g_new(hw_aggregates, 1);
    aggregates->by_name = g_hash_table_new_full(hw_token_hash, hw_token_equal, NULL,
                                                (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < source->related->len; i++)
        HW_EACH (hw_aggregate, each, ((hw_source *)source->related->pdata[i])->aggregates) {
            if (each->name)
                add_name(aggregates, each, each->name);
            if (each->alias)
                add_name(aggregates, each, each->alias);
        }
    return aggregates;
}

void hw_aggregates_free(hw_aggregates *aggregates) {
    g_hash_table_unref(aggregates->by_name);
    g_free(aggregates);
}

void hw_sketch_aggregates(const hw_aggregates *aggregates, bool *sketches) {
    GHashTableIter names;
    g_hash_table_iter_init(&names, aggregates->by_name);
    for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
        sketches[hw_sketch(name)] = true;
}

static bool is_inside(const hw_token *token, const hw_token *open) {
    const hw_token *around = hw_parent(token);
    while (around && around != open)
        around = hw_parent(around);
    return around;
}

const hw_token *hw_aggregate_at(const hw_aggregates *aggregates, const hw_token *type) {
    if (hw_is(type, "{"))
        return type;
    const GPtrArray *list = g_hash_table_lookup(aggregates->by_name, type);
    const hw_token *nearest = NULL, *other = NULL, *qualifier = hw_qualifier(type);
    int others = 0;
    for (guint i = 0; list && i < list->len; i++) {
        const hw_aggregate *each = list->pdata[i];
        const hw_token *open = each->open, *scope = hw_parent(open);
        const hw_token *scope_name = scope && qualifier && others < 2 ? hw_scope_name(scope) : NULL;
        if (scope && !qualifier && is_inside(type, scope) && open < type) {
            nearest = open;
        } else if (!each->is_local && (!scope_name || hw_same(scope_name, qualifier))) {
            other = open;
            others++;
        }
    }
    return nearest ? nearest : others == 1 ? other : NULL;
}
