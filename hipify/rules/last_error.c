// CUDA's last error stays until it is read. Before ROCm 7, the next call overwrites HIP's. Where
// a function reads it only after further calls, each unchecked call before those puts it aside.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

enum { LONGEST_HELPER = 150, DEEPEST_HELPER = 3 };

static bool is_reader(const hw_token *token) {
    return token->name && hw_is_one_of(token, "cudaGetLastError cudaPeekAtLastError");
}

static bool launches(hw_range body) {
    HW_EACH_IN (t, body)
        if (hw_opens_launch(t))
            return true;
    return false;
}

static bool is_in_branch(hw_range body, const hw_token *token) {
    hw_level levels[HW_MAX_LEVELS];
    for (int i = hw_levels_at(body, token, levels) - 1; i-- > 0;)
        if (hw_is(levels[i].statement.first, "if"))
            return true;
    return false;
}

// Adds `reader` if it is in the file's code, and the calls of a helper that is built around it.
static void add_readers(hw_unit *unit, const hw_token *reader, GPtrArray *readers, int depth) {
    if (reader->flags & HW_NATIVE)
        return;
    if (!(reader->flags & HW_IN_DIRECTIVE) && hw_file_with(unit, reader) == unit->source)
        g_ptr_array_add(readers, (void *)reader);
    hw_function helper = hw_function_at(reader);
    if (!helper.name || helper.body.last - helper.body.first > LONGEST_HELPER ||
        depth == DEEPEST_HELPER || launches(helper.body) || is_in_branch(helper.body, reader))
        return;
    if (hw_is_exhausted(unit))
        return;
    g_autoptr(GArray) calls = hw_calls_of(unit, &helper);
    HW_EACH (hw_token *, call, calls)
        add_readers(unit, *call, readers,
                    (*call)->flags & HW_IN_DIRECTIVE ? depth + 1 : DEEPEST_HELPER);
}

static int compare_places(const void *a, const void *b) {
    const hw_token *first = *(const hw_token *const *)a, *second = *(const hw_token *const *)b;
    return (first > second) - (first < second);
}

// In the order of the text.
static GPtrArray *readers_in(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    GPtrArray *readers = g_ptr_array_new();
    const GPtrArray *files = hw_files_of(&unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (token, files->pdata[i], HW_ERROR_READERS)
            if (hw_is(token + 1, "(") && (token->name || !hw_definitions_of(&unit, token)->len))
                add_readers(&unit, token, readers, 0);
    g_ptr_array_sort(readers, compare_places);
    return readers;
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
    g_autoptr(GPtrArray) readers = readers_in(source);
    for (guint i = 0; i < readers->len; i++) {
        const hw_token *reader = readers->pdata[i], *body = hw_function_body(reader);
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
    if (source->options->rocm < 700 && source->unit_libraries & HW_LIBRARY_ERROR_READERS &&
        (source->has_names || hw_has_one_of(source, "<<")))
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
