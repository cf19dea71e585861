#include "hipify/rules/absences.h"

#include "hipify/core/features.h"

enum { DEEPEST_CALLER = 8 };

static bool has_any(hw_range range, const char *words) {
    HW_EACH_IN (t, range)
        if (hw_is_one_of(t, words))
            return true;
    return false;
}

static bool says_inline(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                        const hw_frame *frame G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {
    return hw_is_one_of(token,
                        "inline __inline __inline__ __forceinline__ static constexpr __device__");
}

// Whether the compiler leaves a function out unless something calls it.
static bool needs_caller(hw_unit *unit, hw_range head) {
    HW_EACH_IN (t, head) {
        if (hw_is(t, "(") && !hw_is_one_of(t - 1, "__attribute__ __launch_bounds__"))
            break;
        if (says_inline(unit, t, NULL, NULL))
            return true;
        if (t->kind == HW_IDENTIFIER && hw_is_word(t + 1))
            HW_EACH (hw_function, macro, hw_definitions_of(unit, t))
                if (macro->is_macro && hw_find_through_calls(unit, macro->body, says_inline, NULL))
                    return true;
    }
    return false;
}

// A call is certain only if its name has one definition, and no template decides about it.
static bool is_certainly_compiled(hw_unit *unit, const hw_token *token, int depth) {
    bool in_macro = token->flags & HW_IN_DIRECTIVE;
    const hw_token *body = in_macro ? NULL : hw_function_body(token);
    if (token->flags & HW_DEAD || hw_is_switched_off(unit, token) || hw_is_exhausted(unit))
        return false;
    if (!in_macro && !body)
        return true;
    hw_function function = hw_function_at(in_macro ? token : body + 1);
    if (!in_macro) {
        hw_range head = {hw_statement_start(body), body};
        if (has_any(head, "template") || hw_is_in_class(body))
            return false;
        if (function.is_kernel || !needs_caller(unit, head))
            return true;
    }
    if (!function.name || depth == DEEPEST_CALLER ||
        hw_definitions_of(unit, function.name)->len != 1)
        return false;
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    HW_EACH (hw_token *, call, calls)
        if (!hw_is_member_access(*call) && is_certainly_compiled(unit, *call, depth + 1))
            return true;
    return false;
}

bool hw_may_go_unused(hw_unit *unit, const hw_token *token) {
    return !(token->flags & HW_DEAD) && !hw_has_suffix(unit->source->name, "c") &&
           !is_certainly_compiled(unit, token, 0);
}

bool hw_type_may_go_unused(hw_unit *unit, const hw_token *token) {
    if (token->flags & HW_IN_DIRECTIVE || hw_function_body(token))
        return hw_may_go_unused(unit, token);
    if (token->flags & HW_DEAD || hw_has_suffix(unit->source->name, "c"))
        return false;
    const hw_token *outer = token;
    while (hw_parent(outer) && !hw_is(hw_parent(outer), "{"))
        outer = hw_parent(outer);
    hw_range head = {hw_statement_start(outer), outer};
    return has_any(head, "typedef using template") || hw_is_in_class(outer) ||
           needs_caller(unit, head);
}

char *hw_stopper(hw_source *source, const hw_token *at, hw_code code, const char *message) {
    g_autofree char *text = g_strescape(message, NULL);
    hw_need_support(source, at, HW_SUPPORT_ABSENT);
    return g_strdup_printf("HW_NOT_PORTED(%u, \"%s [HW%d]\")", g_str_hash(message), text, code);
}

void hw_report_stopper(hw_source *source, const hw_token *at, hw_code code, const char *advice,
                       const char *message) {
    guint before = source->findings->len;
    hw_report(source, at, HW_WARNING, code, advice, "%s; a build that uses this code will stop",
              message);
    if (source->findings->len > before)
        g_array_index(source->findings, hw_finding, before).is_deferred = true;
}

void hw_excuse_switched_off(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH (hw_finding, finding, source->findings) {
        bool cannot_compile = finding->code == HW_NO_COUNTERPART || finding->code == HW_NO_HEADER ||
                              finding->code == HW_PTX_NOT_PORTED ||
                              finding->code == HW_DEVICE_LAUNCH;
        if (finding->severity != HW_ERROR || !cannot_compile ||
            !hw_is_text_switched_off(&unit, source, source->text + finding->offset))
            continue;
        g_autofree char *before = finding->message;
        finding->message = g_strconcat(before, ", in a branch that is not compiled", NULL);
        finding->severity = HW_WARNING;
    }
}
