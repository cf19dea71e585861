// Types that HIP defines differently, at the variables that the file declares with them.
#include "hipify/rules/rules.h"

// Adds the names that `type` declares: `half2 a, b;`, `const half2 *pairs`.
static void add_declared(hw_variables *variables, const hw_token *type) {
    const hw_token *name = type + 1;
    while (hw_is_one_of(name, "* & const __restrict__"))
        name++;
    for (; name->kind == HW_IDENTIFIER; name += 2) {
        hw_variables_add(variables, name, type);
        if (!hw_is(name + 1, ",") || !hw_is_char(name + 3, ",;"))
            break;
    }
}

// Before ROCm 6, the x and y of a __half2 are raw bits.
static void port_half_member(hw_source *source, const hw_token *name) {
    const hw_token *after = hw_after_subscripts(name), *first = hw_start_of_access(name);
    if (!first || !hw_is_one_of(after, ". ->") || !hw_is_char(after + 1, "xy") ||
        !hw_is_rocm5(source->options->rocm))
        return;
    hw_wrap(source, (hw_range){first, after - 1}, hw_is(after, ".") ? "hw_halves(" : "hw_halves(*",
            ")");
    hw_replace(source, after, ".");
    hw_need_support(source, name, HW_SUPPORT_HALF);
}

// Where the port is said to be for ROCm 5, any variable of a device function may be a half2.
static bool has_pairs_anywhere(const hw_source *source) {
    return hw_is_rocm5(source->options->rocm) && source->unit_libraries & HW_LIBRARY_HALF;
}

static bool may_be_pair(const hw_source *source, const hw_token *name) {
    return has_pairs_anywhere(source) && hw_is_one_of(hw_after_subscripts(name), ". ->") &&
           !hw_is_one_of(name, "threadIdx blockIdx blockDim gridDim") &&
           hw_function_space(name) != HW_HOST_ONLY;
}

// hw_halves leaves other types as they are, so for half2 the name is enough, in macros too.
void hw_port_variables(hw_source *source) {
    if (!has_pairs_anywhere(source) && !hw_has_one_of(source, "half2 __half2"))
        return;
    g_autoptr(hw_variables) pairs = hw_variables_new();
    HW_EACH_TOKEN (token, source) {
        if (token->kind != HW_IDENTIFIER || token->flags & (HW_NATIVE | HW_OWN))
            continue;
        if (token->name && hw_is_one_of(token, "half2 __half2"))
            add_declared(pairs, token);
        else if ((hw_has_variable(pairs, token) || may_be_pair(source, token)) &&
                 !hw_qualifier(token))
            port_half_member(source, token);
    }
}
