#include "hipify/rules/vectors.h"

#include "hipify/rules/rules.h"

static bool is_cudas_type(const hw_token *token) {
    return token->name && hw_names[token->name].kind == HW_TYPE && !(token->flags & HW_OWN);
}

static int own_components(const hw_token *token) {
    if (token->kind != HW_IDENTIFIER)
        return 0;
    if (is_cudas_type(token)) {
        const char *name = hw_names[token->name].cuda;
        return g_str_has_suffix(name, "_half_raw")              ? 1
               : strstr(name, "Complex")                        ? 2
               : strstr(name, "4_16a") || strstr(name, "4_32a") ? 4
                                                                : 0;
    }
    int count = hw_end(token)[-1] - '0';
    bool is_vector =
        count >= 1 && count <= 4 &&
        (hw_is_one_of(token, HW_VECTORS_OF_INTEGERS) || hw_is_one_of(token, HW_OTHER_VECTORS));
    return is_vector ? count : 0;
}

static bool is_class_itself(const hw_token *token) {
    return own_components(token) ||
           (is_cudas_type(token) &&
            hw_names[token->name].library & (HW_LIBRARY_HALF | HW_LIBRARY_BF16));
}

// The new name in a typedef, alias or macro that stands for just this token, or NULL.
static const hw_token *alias_of(const hw_token *token) {
    if (hw_is(token - 1, "typedef") && hw_is(token + 2, ";"))
        return token + 1;
    if (hw_is(token - 3, "using") && hw_is(token - 1, "="))
        return token - 2;
    return hw_is(token - 2, "define") && token[1].kind == HW_END ? token - 1 : NULL;
}

void hw_find_vector_aliases(hw_source *source) {
    g_autoptr(GHashTable) known = g_hash_table_new(hw_token_hash, hw_token_equal);
    HW_EACH_OF (keyword, source, "typedef using define") {
        hw_token *type = keyword + (hw_is(keyword, "typedef")  ? 1
                                    : hw_is(keyword, "define") ? 2
                                                               : 3);
        if (type->kind == HW_IDENTIFIER && alias_of(type) &&
            (is_class_itself(type) || g_hash_table_contains(known, type))) {
            g_ptr_array_add(source->vector_aliases, type);
            g_hash_table_add(known, (void *)alias_of(type));
        }
    }
}

// An alias → the type's own name.
GHashTable *hw_visible_vector_aliases(const hw_source *source) {
    GHashTable *visible = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (guint i = 0; i < source->related->len; i++) {
        const GPtrArray *types = ((hw_source *)source->related->pdata[i])->vector_aliases;
        for (guint k = 0; k < types->len; k++) {
            void *further = g_hash_table_lookup(visible, types->pdata[k]);
            g_hash_table_insert(visible, (void *)alias_of(types->pdata[k]),
                                further ? further : types->pdata[k]);
        }
    }
    return visible;
}

static const hw_token any_vector = {.text = ""};

void hw_add_template_parameters(const hw_source *source, GHashTable *aliases) {
    HW_EACH_OF (keyword, source, "class typename")
        if (hw_is_char(keyword - 1, "<,") && keyword[1].kind == HW_IDENTIFIER &&
            hw_is_char(keyword + 2, ",>=") && !g_hash_table_contains(aliases, keyword + 1))
            g_hash_table_insert(aliases, keyword + 1, (void *)&any_vector);
}

static const hw_token *resolved(GHashTable *aliases, const hw_token *token) {
    const hw_token *type = g_hash_table_size(aliases) ? g_hash_table_lookup(aliases, token) : NULL;
    return type ? type : token;
}

bool hw_is_hips_class(GHashTable *aliases, const hw_token *token) {
    return is_class_itself(resolved(aliases, token));
}

int hw_components(GHashTable *aliases, const hw_token *token) {
    const hw_token *type = token->kind == HW_IDENTIFIER ? resolved(aliases, token) : token;
    return type == &any_vector ? HW_ANY_COMPONENTS : own_components(type);
}

bool hw_is_conditional_alias(GHashTable *aliases, const hw_token *token) {
    const hw_token *type = resolved(aliases, token);
    return type != token && type->flags & HW_CONDITIONAL;
}

bool hw_is_vector_itself(const hw_token *token) {
    return own_components(token);
}

GPtrArray *hw_braced_types(const hw_source *source, GHashTable *aliases,
                           const hw_aggregates *aggregates) {
    bool is_alias[UINT8_MAX + 1] = {0};
    GHashTableIter names;
    g_hash_table_iter_init(&names, aliases);
    for (void *alias; g_hash_table_iter_next(&names, &alias, NULL);)
        is_alias[hw_sketch(alias)] = true;
    hw_sketch_aggregates(aggregates, is_alias);
    GPtrArray *types = g_ptr_array_new();
    const uint8_t *sketch = source->index->sketches;
    HW_EACH_TOKEN (token, source) {
        uint8_t count = token->text[token->length - (token->length > 0)] - '1';
        bool may_be = ((count < 4) & (token->length > 3)) | is_alias[*sketch++] | !!token->name;
        if (may_be && (hw_components(aliases, token) ||
                       (token->kind == HW_IDENTIFIER && hw_aggregate_at(aggregates, token))))
            g_ptr_array_add(types, token);
    }
    return types;
}
