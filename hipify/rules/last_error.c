// CUDA's last error stays until it is read. Before ROCm 7, the next call overwrites HIP's. Where
// a function reads it only after further calls, each unchecked call before those puts it aside.
#include "hipify/rules/rules.h"

static bool is_reader(const hw_token *token) {
    return token->name && hw_is_one_of(token, "cudaGetLastError cudaPeekAtLastError");
}

static bool has_last(const hw_token *word) {
    for (const char *p = word->text; p + 4 <= hw_end(word); p++)
        if ((*p | ('a' - 'A')) == 'l' && g_ascii_strncasecmp(p, "last", 4) == 0)
            return true;
    return false;
}

// Also a helper such as getLastCudaError or CHECK_LAST_ERROR.
static bool reads_last_error(const hw_token *token) {
    if (token->length < 10 || !hw_is(token + 1, "(") || token->kind != HW_IDENTIFIER ||
        token->flags & HW_NATIVE || !has_last(token))
        return false;
    g_autofree char *lower = g_ascii_strdown(token->text, token->length);
    return strstr(lower, "err") && !g_str_has_prefix(lower, "hw_") &&
           !g_str_has_prefix(lower, "hip") && !g_str_equal(lower, "getlasterror");
}

static bool is_runtime_call(const hw_token *t) {
    const hw_name *name = &hw_names[t->name];
    return t->name && name->kind == HW_FUNCTION && name->library & HW_LIBRARY_RUNTIME &&
           hw_is(t + 1, "(") && !(t->flags & HW_OWN) && !strstr(name->cuda, "GetError");
}

// The closing parenthesis of a launch, or of a call whose result is thrown away; else NULL.
static const hw_token *end_if_unchecked(const hw_token *t) {
    const hw_token *open = hw_parent(t);
    if (!open || !hw_is(open, "{") ||
        (!hw_opens_launch(t) && !hw_is_char(t - 1, ";{})") && !hw_is(t - 1, "else")))
        return NULL;
    if (!hw_opens_launch(t))
        return hw_is(hw_next(t + 1), ";") ? hw_partner(t + 1) : NULL;
    do
        t = hw_next(t);
    while (t->kind != HW_END && !hw_is_char(t, ";}") && !hw_opens_launch(t));
    return hw_is(t, ";") && hw_is(t - 1, ")") && !hw_is(t - 3, "hw_keep_error") ? t - 1 : NULL;
}

// Calls `found` with the end of each statement whose error would be lost.
static void each_lost_error(hw_source *source, void (*found)(hw_source *, const hw_token *)) {
    const hw_token *previous = source->tokens;
    for (const hw_token *reader = source->tokens; reader->kind != HW_END; reader++) {
        const hw_token *body = reads_last_error(reader) ? hw_function_body(reader) : NULL;
        if (!body || hw_function_space(reader) != HW_HOST_ONLY)
            continue;
        bool is_overwritten = false;
        for (const hw_token *t = reader - 1; t > body && t > previous; t--) {
            if (!hw_opens_launch(t) && !is_runtime_call(t))
                continue;
            const hw_token *end = is_overwritten ? end_if_unchecked(t) : NULL;
            if (end)
                found(source, end);
            is_overwritten = true;
        }
        previous = reader;
    }
}

static void note(hw_source *source, const hw_token *end G_GNUC_UNUSED) {
    source->libraries |= HW_LIBRARY_KEPT_ERRORS;
}

static void keep(hw_source *source, const hw_token *end) {
    hw_insert_after(source, end, ", hw_keep_error()");
    hw_need_support(source, end, HW_SUPPORT_ERRORS);
}

void hw_note_lost_errors(hw_source *source) {
    if (source->options->rocm < 700 && (source->has_names || hw_has_one_of(source, "<<")))
        each_lost_error(source, note);
}

void hw_port_last_error(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_KEPT_ERRORS))
        return;
    each_lost_error(source, keep);
    HW_EACH_NAMED (token, source)
        if (is_reader(token) && !(token->flags & (HW_OWN | HW_DECLARED))) {
            bool clears = hw_is(token, "cudaGetLastError");
            hw_replace(source, token, clears ? "hw_get_last_error" : "hw_peek_at_last_error");
            hw_need_support(source, token, HW_SUPPORT_ERRORS);
            token->flags |= HW_OWN;
        }
}
