// nvcc does not look into kernels when it compiles for the host, and clang does. So device
// functions that stand under `#if __CUDA_ARCH__ >= N`, and are called from outside it, must be
// there for both.
#include "hipify/core/branches.h"
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

static bool tests_arch(const hw_source *source, const hw_directive *first) {
    HW_EACH_CONDITION_TOKEN (token, source, first)
        if (hw_is(token, "__CUDA_ARCH__"))
            return true;
    return false;
}

static bool is_under_arch(hw_unit *unit, const hw_token *token) {
    const hw_source *source = hw_file_with(unit, token);
    unit->work += source->directives->len;
    HW_EACH (hw_directive, first, source->directives) {
        const hw_directive *last = first;
        while (first->kind == HW_IF && hw_next_branch(source, last))
            last = hw_next_branch(source, last);
        if (first->code <= token && token < last->code && tests_arch(source, first))
            return true;
    }
    return false;
}

static bool says(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                 const hw_frame *frame G_GNUC_UNUSED, const void *words) {
    return hw_is_one_of(token, words);
}

static bool head_says(hw_unit *unit, hw_range head, const char *words) {
    HW_EACH_IN (t, head) {
        if (hw_is_one_of(t, words))
            return true;
        if (t->kind == HW_IDENTIFIER && hw_is_word(t + 1))
            HW_EACH (hw_function, macro, hw_definitions_of(unit, t))
                if (macro->is_macro && hw_find_through_calls(unit, macro->body, says, words))
                    return true;
    }
    return false;
}

// Whether the range holds nothing but device functions, of which the host's pass misses one and has
// no other version.
static bool is_missed(hw_unit *unit, hw_range range) {
    bool is_called = false;
    for (const hw_token *first = range.first, *body; first <= range.last; first = hw_next(body)) {
        for (body = first; body <= range.last && !hw_is_char(body, "{;");)
            body = hw_next(body);
        hw_range head = {first, body};
        hw_function function =
            hw_is(body, "{") && body->partner > 1 ? hw_function_at(body + 1) : (hw_function){0};
        if (body > range.last || !function.name || !head_says(unit, head, "__device__") ||
            head_says(unit, head, "__host__ __global__"))
            return false;
        HW_EACH (hw_function, other, hw_definitions_of(unit, function.name))
            if (!hw_holds(range, other->name) && is_under_arch(unit, other->name))
                return false;
        g_autoptr(GArray) calls = hw_calls_of(unit, &function);
        HW_EACH (hw_token *, call, calls)
            is_called = is_called || (!((*call)->flags & HW_IN_DIRECTIVE) &&
                                      !hw_is_exhausted(unit) && !is_under_arch(unit, *call));
    }
    return is_called;
}

// __CUDA_ARCH_LIST__ has the same number, in both passes.
void hw_show_device_functions(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH (hw_directive, first, source->directives) {
        const hw_directive *end = first->kind == HW_IF ? hw_next_branch(source, first) : NULL;
        if (!end || end->kind != HW_ENDIF || end->code == first->code ||
            !tests_arch(source, first) || first->code->flags & (HW_DEAD | HW_NATIVE) ||
            hw_in_body(first->code) || hw_is_exhausted(&unit) ||
            !is_missed(&unit, (hw_range){first->code, end->code - 1}))
            continue;
        HW_EACH_CONDITION_TOKEN (token, source, first)
            if (hw_is(token, "__CUDA_ARCH__"))
                token->name = hw_name_of("__CUDA_ARCH_LIST__");
    }
}
