// What no translation can make right.
#include "hipify/rules/rules.h"

// The last token of the block or simple statement that starts at `first`.
static const hw_token *end_of_branch(const hw_token *first) {
    const hw_token *t = first;
    while (!(hw_is(t, "{") && hw_is_one_of(t - 1, ") else")) && t->kind != HW_END &&
           !hw_is_char(t, ";}"))
        t = hw_next(t);
    return t + MAX(t->partner, 0);
}

// The first call in the range that waits for all 32 lanes, and is `like` if that is given.
static const hw_token *whole_warp_call(hw_range range, const hw_token *like) {
    for (const hw_token *t = range.first; t < range.last; t++) {
        const hw_name *name = &hw_names[t->name];
        if (name->support != HW_SUPPORT_WARP || !strstr(name->cuda, "sync") ||
            (like && !hw_same(like, t)) || !hw_is(t + 1, "("))
            continue;
        g_autofree char *mask = g_ascii_strdown(t[2].text, t[2].length + !t[2].length);
        if (hw_is_char(t + 2, ")~-") || strstr(mask, "0xffffffff") || strstr(mask, "full") ||
            strstr(mask, "all"))
            return t;
    }
    return NULL;
}

// Whether a condition looks as if it parts the lanes of a warp, not whole warps.
static bool parts_lanes(const hw_token *open) {
    bool names_thread = false, names_warp = false;
    for (const hw_token *t = open; t < open + open->partner; t++) {
        g_autofree char *word = g_ascii_strdown(t->text, t->length);
        if (hw_names_lane(t))
            return true;
        names_thread |= hw_is_one_of(t, "threadIdx tid");
        names_warp |= strstr(word, "warp") || hw_is(t, ">>") || hw_is_one_of(t, "y z") ||
                      (t->kind == HW_LITERAL && g_ascii_strtoull(word, NULL, 0) >= 32);
    }
    return names_thread && !names_warp;
}

// From sm_70 on, lanes in both branches of an `if` can meet in one shuffle or vote.
static void check_branches(hw_source *source, const hw_token *keyword) {
    const hw_token *first = hw_next(keyword + 1), *last = end_of_branch(first);
    if (!hw_is(last + 1, "else") || !parts_lanes(keyword + 1))
        return;
    const hw_token *call = whole_warp_call((hw_range){first, last}, NULL);
    if (call && whole_warp_call((hw_range){last + 2, end_of_branch(last + 2)}, call))
        hw_report(source, call, HW_ERROR, HW_SPLIT_WARP,
                  "make the call once, before or after the branches",
                  "lanes that take the other branch cannot join this call on an AMD GPU");
}

static bool is_host_call(const hw_name *name) {
    return g_str_has_prefix(name->hip, "hip") || name->support == HW_SUPPORT_QUERIES ||
           g_str_has_suffix(name->cuda, "Limit");
}

// Kernels can call a part of CUDA's runtime, and none of HIP's.
static void check_runtime_call(hw_source *source, hw_token *token) {
    const hw_name *name = &hw_names[token->name];
    if (!name->hip || !is_host_call(name) || token->flags & HW_OWN ||
        hw_is(token, "cudaCreateChannelDesc") || hw_function_space(token) < HW_DEVICE_ONLY)
        return;
    if (hw_is_one_of(token, "cudaGetErrorString cudaGetErrorName")) {
        token->flags |= HW_OWN;
        hw_replace(source, token, "hw_device_error_string");
        hw_need_support(source, token, HW_SUPPORT_RUNTIME);
    } else {
        hw_report(source, token, HW_ERROR, HW_DEVICE_LAUNCH, "make the call from the host",
                  "AMD GPUs cannot call '%s' from a kernel", name->cuda);
    }
}

static void check_warp_stripes(hw_source *source) {
    HW_EACH_OF (dot, source, ".")
        if (memmem(dot[1].text, dot[1].length, "WarpStriped", strlen("WarpStriped")) &&
            !(dot[1].flags & HW_NATIVE))
            hw_report(source, dot + 1, HW_WARNING, HW_MIXED_WIDTHS,
                      "use the blocked or striped form",
                      "hipCUB stripes over the whole wavefront, not over 32 lanes");
}

static void check_launches(hw_source *source) {
    HW_EACH_OF (token, source, "<<")
        if (hw_opens_launch(token) && !(token->flags & HW_NATIVE) &&
            hw_function_space(token) >= HW_DEVICE_ONLY)
            hw_report(source, token, HW_ERROR, HW_DEVICE_LAUNCH,
                      "launch it from the host, or call its work as a device function",
                      "AMD GPUs cannot launch a kernel from a kernel");
}

static bool is_ported_head(const hw_token *token) {
    return hw_is(token + 1, "(") && token[1].partner && !(token->flags & HW_NATIVE);
}

void hw_report_limits(hw_source *source) {
    uint64_t libraries = source->unit_libraries;
    if (libraries & HW_LIBRARY_CUB && !source->options->native_warp)
        check_warp_stripes(source);
    check_launches(source);
    hw_report_locks(source);
    if (libraries & HW_LIBRARY_WARP_CALLS)
        HW_EACH_OF (token, source, "if")
            if (is_ported_head(token))
                check_branches(source, token);
    HW_EACH_NAMED (token, source)
        if (hw_names[token->name].library & HW_LIBRARY_RUNTIME &&
            hw_names[token->name].kind == HW_FUNCTION && is_ported_head(token))
            check_runtime_call(source, token);
}
