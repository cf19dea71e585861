// nvcc takes `object.member` for a constant if the member is static, whatever the object is. clang
// does so only if it can evaluate the object.
#include "hipify/core/declarations.h"
#include "hipify/core/scopes.h"
#include "hipify/core/unit.h"
#include "hipify/dialect/dialect.h"

// An array's size, a template's argument, or a part of a statement that needs a constant.
static bool must_be_constant(const hw_token *member) {
    const hw_token *t = member, *open;
    for (; (open = hw_parent(t)) && !hw_is(open, "{"); t = open)
        if (hw_is(open - 1, "constexpr") ||
            (hw_is(open, "[") && hw_is_word(hw_before_subscripts(open - 1) - 1) &&
             hw_is_declaration(hw_before_subscripts(open - 1)) &&
             hw_function_space(open) != HW_HOST_ONLY))
            return true;
    const hw_token *first = hw_statement_start(t), *after = member + 1;
    while (hw_is(after, ",") && hw_expression_at(after + 1).last == after + 1)
        after += 2;
    if (hw_is(after, ">") && hw_is_one_of(after + 1, "( :: <<") && hw_template_open(after))
        return true;
    return hw_is_one_of(first + hw_is(first, "static"), "constexpr static_assert") ||
           (hw_is(member + 1, ":") && hw_is(hw_start_of_access(member) - 1, "case"));
}

// What a reference, a pointer or `this` leads to.
static bool is_indirect(const hw_token *first) {
    const hw_token *declared = first->kind == HW_IDENTIFIER ? hw_nearest_declaration(first) : NULL;
    return !declared ||
           (!hw_is_declared_with(declared, "constexpr") &&
            (hw_is_one_of(declared - 1, "& && * const __restrict__") || hw_is_in_class(declared)));
}

static bool needs_class(const hw_token *member) {
    return member->kind == HW_IDENTIFIER && !hw_is_char(member + 1, "(=.[") &&
           !hw_is_char(member, "xyzw") && hw_start_of_access(member) && must_be_constant(member) &&
           hw_in_body(member) && is_indirect(hw_start_of_access(member));
}

static void name_by_class(hw_source *source, const hw_token *sign) {
    hw_wrap(source, (hw_range){hw_start_of_access(sign + 1), sign - 1},
            hw_is(sign, ".") ? "std::decay<decltype(" : "std::decay<decltype(*", ")>");
    hw_replace(source, sign, "::type::");
}

void hw_name_constants_by_class(hw_source *source, const hw_token *at) {
    HW_EACH_IN (t, hw_statement_at(hw_statement_start(at)))
        if (hw_is_one_of(t, ". ->") && needs_class(t + 1))
            name_by_class(source, t);
}

// Whether it is a constant of each class that has the name.
static bool is_static(hw_unit *unit, const hw_token *member) {
    bool found = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, member)) {
        const hw_token *open = hw_parent(*use);
        bool is_enumerator = open && hw_is(open, "{") && hw_brace_kind(open) == HW_ENUM_BRACE;
        if (!hw_is_in_class(is_enumerator ? open : *use) || !hw_is_declaration(*use))
            continue;
        if (!is_enumerator && !hw_is_declared_with(*use, "static"))
            return false;
        found = true;
    }
    return found;
}

void hw_port_constants(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (sign, source, ". ->")
        if (needs_class(sign + 1) && !hw_is_exhausted(&unit) && is_static(&unit, sign + 1)) {
            name_by_class(source, sign);
            hw_need_support(source, sign, HW_SUPPORT_TRAITS);
        }
}
