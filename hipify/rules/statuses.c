// HIP warns where a status is discarded or a context is used, and CUDA does not. The support header
// that prevents it must be read before HIP's own, so it goes in front of each file that could be
// the first to include them. The same header lets g++ choose the program's `*` and `/` on vectors.
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

static const uint64_t return_statuses = HW_LIBRARY_RUNTIME | HW_LIBRARY_DRIVER | HW_LIBRARY_CUB;

// Whether the expression that starts at `first` may be a whole statement. A macro's body may.
static bool starts_statement(const hw_token *first) {
    while (hw_is(first - 1, "::") || (hw_is(first - 1, "(") && hw_is_char(first - 2, ";{})")))
        first -= hw_is(first - 1, "::") && first[-2].kind == HW_IDENTIFIER ? 2 : 1;
    if (hw_is(first - 1, ")") && hw_is(first - 2, "void"))
        return false;
    return hw_is_char(first - 1, ";{}):") || hw_is_one_of(first - 1, "else do") ||
           (first->flags & HW_IN_DIRECTIVE && hw_is(first - 2, "define"));
}

// Calls of the program's own functions that return a status are not followed, so any may be one.
static bool may_discard(const hw_token *token) {
    const hw_name *name = &hw_names[token->name];
    if (hw_is_one_of(token, "cudaError_t cudaError CUresult"))
        return hw_is(token + 1, "(") || hw_is_one_of(token + 2, "( ::");
    if (hw_is(token, "cub"))
        return hw_is(token + 1, "::") && g_str_has_prefix(token[2].text, "Device") &&
               starts_statement(token);
    return name->kind == HW_FUNCTION && name->library & return_statuses && starts_statement(token);
}

static bool is_context_call(const hw_token *token) {
    const char *hip = hw_names[token->name].hip;
    return hip &&
           (g_str_has_prefix(hip, "hipCtx") || g_str_has_prefix(hip, "hipDevicePrimaryCtx") ||
            g_str_has_prefix(hip, "hipTexRef"));
}

// As in `#define CHECK(call) (call)`, or `#define TIME(call) start(); call; stop()`.
static bool has_parameter_as_statement(const hw_directive *define) {
    const hw_token *open = hw_macro_parameters(define);
    for (const hw_token *t = open ? hw_partner(open) + 1 : NULL; t && t->kind != HW_END; t++) {
        const hw_token *after = t + 1 + (hw_is(t - 1, "(") && hw_is(t + 1, ")"));
        if (t->kind != HW_IDENTIFIER || (after->kind != HW_END && !hw_is(after, ";")) ||
            !starts_statement(t))
            continue;
        for (const hw_token *parameter = open + 1; parameter < hw_partner(open); parameter++)
            if (hw_same(parameter, t) || hw_is(t, "__VA_ARGS__"))
                return true;
    }
    return false;
}

static bool configures_headers(const hw_token *macro) {
    static const char *const marks[] = {"HIP_API_",  "HIP_ENABLE_", "HIP_DISABLE_",   "__HIP_",
                                        "_GLIBCXX_", "_LIBCPP_",    "_FILE_OFFSET",   "_POSIX_C_",
                                        "_XOPEN_",   "_GNU_SOURCE", "_DEFAULT_SOURCE"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(macro->text, marks[i]))
            return true;
    return g_strcmp0(hw_names[macro->name].value, "switch") == 0;
}

void hw_note_statuses(hw_source *source) {
    HW_EACH_NAMED (token, source)
        if (!(token->flags & (HW_DEAD | HW_NATIVE)) &&
            (may_discard(token) || is_context_call(token))) {
            source->libraries |= HW_LIBRARY_HIP_WARNS;
            break;
        }
    HW_EACH_OF (token, source, "operator")
        if (!hw_is_cuda_file(source) && hw_is_char(token + 1, "*/") && hw_is(token + 2, "(") &&
            hw_is_vector_itself(token + 3 + hw_is(token + 3, "const")))
            source->libraries |= HW_LIBRARY_HIP_WARNS;
    HW_EACH (hw_directive, directive, source->directives) {
        if (directive->kind != HW_DEFINE || directive->hash->flags & (HW_DEAD | HW_NATIVE))
            continue;
        if (configures_headers(directive->hash + 2))
            source->libraries |= HW_LIBRARY_CONFIGURED;
        if (source->has_names && has_parameter_as_statement(directive))
            source->libraries |= HW_LIBRARY_HIP_WARNS;
    }
}

static bool includes_toolkit(const hw_source *source) {
    HW_EACH (hw_include, include, source->includes)
        if (include->header && !include->is_own && !include->only_tested &&
            !(include->at->flags & (HW_DEAD | HW_OWN)))
            return true;
    return false;
}

static bool starts_with_toolkit(const hw_source *source) {
    const hw_directive *directive = (const hw_directive *)source->directives->data;
    HW_EACH (hw_include, include, source->includes) {
        if (include->at != directive++->hash + 2 || include->is_own)
            return false;
        if (include->header)
            return true;
    }
    return false;
}

// Where a macro configures headers, HIP's are read no earlier than they would be anyway.
static bool may_come_first(const hw_source *source) {
    if (source->unit_libraries & HW_LIBRARY_CONFIGURED)
        return hw_has_suffix(source->name, "cu") && starts_with_toolkit(source);
    return source->support & ~(HW_SUPPORT_LENIENT | HW_SUPPORT_PREFERRED) ||
           includes_toolkit(source);
}

void hw_port_statuses(hw_source *source) {
    if (source->unit_libraries & HW_LIBRARY_HIP_WARNS &&
        (source->needs_runtime || may_come_first(source)))
        source->support |= HW_SUPPORT_WARNINGS;
}
