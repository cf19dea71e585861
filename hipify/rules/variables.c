// Types that HIP defines differently, at the variables that the file declares with them.
#include "hipify/rules/rules.h"

// Adds the names that `type` declares: `half2 a, b;`, `const half2 *pairs`.
static void add_declared(GHashTable *names, const hw_token *type, const char *decorations) {
    const hw_token *name = type + 1;
    while (hw_is_one_of(name, decorations))
        name++;
    for (; name->kind == HW_IDENTIFIER; name += 2) {
        g_hash_table_add(names, (void *)name);
        if (!hw_is(name + 1, ",") || !hw_is_char(name + 3, ",;"))
            break;
    }
}

static const hw_token *after_subscripts(const hw_token *name) {
    const hw_token *t = name + 1;
    while (hw_is(t, "[") && t->partner)
        t = hw_next(t);
    return t;
}

// Before ROCm 6, the x and y of a __half2 are raw bits.
static void port_half_member(hw_source *source, const hw_token *name) {
    const hw_token *after = after_subscripts(name);
    if (!hw_is_one_of(after, ". ->") || !hw_is_char(after + 1, "xy") ||
        source->options->rocm >= 600)
        return;
    hw_insert_before(source, name, hw_is(after, ".") ? "hw_halves(" : "hw_halves(*");
    hw_replace(source, after, ").");
    hw_need_support(source, name, HW_SUPPORT_HALF);
}

// CUdeviceptr is an integer, and hipDeviceptr_t a pointer to void.
static void port_address_arithmetic(hw_source *source, const hw_token *name, bool is_pointer) {
    const hw_token *after = after_subscripts(name);
    if (is_pointer && after == name + 1) {
        if (!hw_is(name - 1, "*"))
            return;
        name--;
    }
    if (hw_is_char(name - 1, "&*)"))
        return;
    if (hw_is_char(after, "+-"))
        hw_insert_before(source, name, "(char *)");
    if (hw_is_one_of(after, "+= -="))
        hw_insert_before(source, name, "*(char **)&");
}

// HIP's dim3 has no constructor from a uint3.
static void port_launch_size(hw_source *source, const hw_token *name) {
    const hw_token *first = name;
    if (hw_is(name - 1, ","))
        for (first = name - 2;
             first > name - 64 && first->kind != HW_END && !hw_is_char(first - 1, "<,;(");)
            first += MIN(first[-1].partner, 0) - 1;
    if (!hw_opens_launch(first - 2) || !hw_is_one_of(name + 1, ", >>"))
        return;
    g_autofree char *n = hw_spelling(name),
                    *size = g_strdup_printf("dim3(%s.x, %s.y, %s.z)", n, n, n);
    hw_replace(source, name, size);
}

void hw_port_variables(hw_source *source) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) pairs = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) addresses = g_hash_table_new(hw_token_hash, hw_token_equal);
    bool has_any = false;
    HW_EACH_TOKEN (token, source) {
        if (token->kind != HW_IDENTIFIER || (!token->name && !has_any && !hw_is(token, "uint3")) ||
            token->flags & (HW_NATIVE | HW_OWN))
            continue;
        if (token->name && hw_is_one_of(token, "half2 __half2"))
            add_declared(pairs, token, "* & const __restrict__");
        else if (token->name && hw_is(token, "CUdeviceptr"))
            add_declared(addresses, token, "* & const");
        else if (hw_is(token, "uint3"))
            add_declared(sizes, token, "& const");
        else if (hw_is_member_access(token) || hw_qualifier(token))
            continue;
        else if (g_hash_table_contains(sizes, token))
            port_launch_size(source, token);
        else if (g_hash_table_contains(pairs, token))
            port_half_member(source, token);
        else if (g_hash_table_contains(addresses, token))
            port_address_arithmetic(
                source, token, hw_is((hw_token *)g_hash_table_lookup(addresses, token) - 1, "*"));
        has_any =
            g_hash_table_size(pairs) || g_hash_table_size(addresses) || g_hash_table_size(sizes);
    }
}
