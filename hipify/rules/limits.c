// What no translation can make right.
#include "hipify/rules/rules.h"

static bool is_acquire(const hw_token *t) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    if (!hw_is_one_of(t, "atomicCAS atomicExch atomicCAS_block atomicExch_block atomicOr") ||
        !hw_is(t + 1, "("))
        return false;
    // A retry loop around a compare-and-swap passes it variables; a lock passes constants.
    int count = hw_split_arguments(t + 1, arguments, false);
    for (int i = 1; i < count; i++) {
        const hw_token *value = arguments[i].last;
        bool is_constant = value->kind != HW_IDENTIFIER ? value->kind != HW_PUNCTUATION
                                                        : g_ascii_isupper(hw_end(value)[-1]);
        if (!is_constant && i == 1)
            return false;
    }
    return count > 1;
}

// Whether the loop does nothing but try again.
static bool only_waits(const hw_token *keyword) {
    const hw_token *body = hw_next(keyword + 1);
    if (hw_is(body, ";") && hw_is(keyword - 1, "}") && keyword[-1].partner &&
        hw_is(hw_partner(keyword - 1) - 1, "do"))
        body = hw_partner(keyword - 1);
    for (const hw_token *t = body; t->kind != HW_END; t++) {
        if (hw_is_one_of(t, "if break return") || (t->kind == HW_IDENTIFIER && hw_is(t + 1, "[")))
            return false;
        if (body->partner ? t == hw_partner(body) : hw_is_one_of(t, "; while"))
            break;
    }
    return true;
}

// Whether an enclosing `if` compares something with 0, as `if (threadIdx.x == 0)` does.
static bool is_for_one_lane(const hw_token *token) {
    for (const hw_token *t = token; t; t = hw_parent(t)) {
        const hw_token *open = hw_is(t - 1, ")") ? hw_partner(t - 1) : NULL;
        for (const hw_token *c = open; open && hw_is(open - 1, "if") && c < t; c++)
            if ((hw_is(c, "==") && (hw_is(c + 1, "0") || hw_is(c - 1, "0"))) || hw_is(c, "!"))
                return true;
    }
    return false;
}

static void check_loop(hw_source *source, const hw_token *keyword) {
    const hw_token *open = keyword + 1;
    for (const hw_token *t = open; t < open + open->partner; t++)
        if (is_acquire(t) && only_waits(keyword) && !is_for_one_lane(keyword)) {
            // A function may be called by one lane only; a kernel is run by all.
            hw_report(source, t, hw_function_space(t) == HW_KERNEL ? HW_ERROR : HW_WARNING,
                      HW_SPIN_LOCK,
                      "take the lock from one lane per wavefront, or do the work inside the loop: "
                      "if (try_lock) { work; unlock; done = true; }",
                      "this spin lock hangs if two lanes of one wavefront contend for it");
            return;
        }
}

void hw_report_limits(hw_source *source) {
    HW_EACH_TOKEN (token, source) {
        if (token->flags & HW_NATIVE)
            continue;
        if (source->unit_libraries & HW_LIBRARY_CUB && hw_is(token - 1, ".") &&
            !source->options->native_warp &&
            memmem(token->text, token->length, "WarpStriped", strlen("WarpStriped")))
            hw_report(source, token, HW_WARNING, HW_MIXED_WIDTHS, "use the blocked or striped form",
                      "hipCUB stripes over the whole wavefront, not over 32 lanes");
        if (hw_is(token, "while") && hw_is(token + 1, "("))
            check_loop(source, token);
        if (hw_is(token, "<<") && hw_is(token + 1, "<") && !hw_is(token - 1, "operator") &&
            hw_function_space(token) >= HW_DEVICE_ONLY)
            hw_report(source, token, HW_ERROR, HW_DEVICE_LAUNCH,
                      "launch it from the host, or call its work as a device function",
                      "AMD GPUs cannot launch a kernel from a kernel");
    }
}
