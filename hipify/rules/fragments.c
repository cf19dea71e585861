// CUDA leaves the order of a wmma fragment's elements open, and a port has the one that suits the
// GPU. A program that does more than the same to each element gets NVIDIA's.
#include "hipify/core/values.h"
#include "hipify/rules/rules.h"

#define USES "accumulator matrix_a matrix_b"

// `accumulator` or its like, if the name is declared as a fragment; else NULL.
static const hw_token *use_of(hw_unit *unit, const hw_token *name) {
    const hw_token *declared = name->kind == HW_IDENTIFIER ? hw_declaration_of(unit, name) : NULL;
    const hw_token *t = declared ? declared - 1 : NULL;
    while (t && (hw_is_one_of(t, "& * const ,") || hw_is(t + 1, ",") || hw_is(t + 1, "[") ||
                 hw_is(t, "]")))
        t += MIN(t->partner, 0) - 1;
    if (t && t->kind == HW_IDENTIFIER)
        t = hw_declaration_of(unit, t);
    if (!t || hw_is(t, "(") || t->kind == HW_END)
        return NULL;
    const hw_token *first = hw_is(t, ">") ? hw_template_open(t) : hw_statement_start(t);
    for (const hw_token *u = first;
         u && u->kind != HW_END && (u <= t || hw_is(first, "using")) && !hw_is(u, ";"); u++)
        if (hw_is_one_of(u, USES))
            return u;
    return NULL;
}

static bool is_element(const hw_token *t, const hw_token *index) {
    return hw_is(t, "x") && hw_is_member_access(t) && hw_is(t + 1, "[") && hw_same(t + 2, index) &&
           hw_is(t + 3, "]");
}

// Whether a change in a loop's body is to the element, or to a variable of the body.
static bool stays_with_element(hw_unit *unit, hw_range body, const hw_token *sign,
                               const hw_token *index) {
    return is_element(sign - 4, index) ||
           (sign[-1].kind == HW_IDENTIFIER && hw_holds(body, hw_declaration_of(unit, sign - 1)));
}

// Which row or column gets a lane's own value depends on the order.
static bool is_lanes_own(hw_unit *unit, hw_parts loop, const hw_token *t) {
    if (t->kind != HW_IDENTIFIER || hw_is_member_access(t) || hw_is_one_of(t + 1, "( :: <"))
        return false;
    const hw_token *declared = hw_declaration_of(unit, t), *end = hw_after_subscripts(t);
    if (hw_is(end, ".") && hw_is(end + 2, "["))
        return false;
    return !(declared && hw_holds((hw_range){loop.head.first, loop.body.last}, declared)) &&
           !use_of(unit, t) &&
           hw_spread_of(unit, (hw_range){t, hw_is(end, ".") ? end + 1 : end - 1}, false) ==
               HW_DIFFERS;
}

static bool treats_all_alike(hw_unit *unit, hw_parts loop, const hw_token *index) {
    const hw_token *use = NULL;
    HW_EACH_IN (t, loop.body) {
        const hw_token *own =
            is_element(t, index) ? use_of(unit, hw_before_subscripts(t - 2)) : NULL;
        if ((hw_same(t, index) && !is_element(t - 2, index)) ||
            (own && use && !hw_same(own, use)) || is_lanes_own(unit, loop, t) ||
            (hw_is_one_of(t, "= += -= *= /= |= &= ^=") &&
             !stays_with_element(unit, loop.body, t, index)) ||
            g_str_has_prefix(t->text, "__shfl") || g_str_has_prefix(t->text, "atomic"))
            return false;
        use = own ?: use;
    }
    HW_EACH_IN (t, loop.condition)
        if (hw_is_one_of(t, "num_elements num_storage_elements"))
            return true;
    return use && hw_is(use, "accumulator") && hw_is(loop.condition.last, "8");
}

static bool depends_on_order(hw_unit *unit, const hw_token *x) {
    if (!hw_is(x + 1, "["))
        return use_of(unit, hw_before_subscripts(x - 2));
    const hw_token *index = hw_is(x + 3, "]") ? hw_declaration_of(unit, x + 2) : NULL;
    const hw_token *head = index ? hw_parent(index) : NULL;
    return !head || !hw_is(head - 1, "for") ||
           !treats_all_alike(unit, hw_parts_of(head - 1), index);
}

// `(unsigned *)&fragment`, or the same with reinterpret_cast.
static bool is_cast(hw_unit *unit, const hw_token *close) {
    const hw_token *t = close + 1 + hw_is(close + 1, "(");
    return hw_is_char(close - 1, "*&") && use_of(unit, t + hw_is(t, "&"));
}

// PTX's wmma has NVIDIA's order in any port.
static bool is_ptx(const hw_token *string) {
    return string->parent &&
           hw_is_one_of(hw_parent(string) - 1, "asm __asm__ volatile __volatile__") &&
           memmem(string->text, string->length, "wmma.", strlen("wmma."));
}

static const hw_token *find_reason(hw_unit *unit) {
    HW_EACH_OF (t, unit->source, "x ) > \"") {
        if (t->flags & (HW_DEAD | HW_NATIVE) || hw_is_exhausted(unit))
            continue;
        if (hw_is(t, "x")
                ? hw_is_member_access(t) && depends_on_order(unit, t) && hw_is_device_code(unit, t)
            : *t->text == '"' ? is_ptx(t)
                              : is_cast(unit, t))
            return t;
    }
    return NULL;
}

void hw_port_fragments(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_FRAGMENTS))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    const hw_token *reason = find_reason(&unit);
    if (!reason && !hw_is_exhausted(&unit))
        return;
    source->support |= HW_SUPPORT_FRAGMENT_ORDER;
    hw_report(source, reason ?: source->tokens, HW_WARNING, HW_SLOW_PORT,
              "for speed, only do the same to each element, in a loop over num_elements",
              "this may count on the order of a fragment's elements, so they keep NVIDIA's");
}
