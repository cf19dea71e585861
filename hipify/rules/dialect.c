// What nvcc accepts and clang does not.
#include "hipify/rules/rules.h"

// HIP's second argument is not a number of blocks, and its macro splits at every comma. The
// further arguments are only hints, so they go.
static void port_launch_bounds(hw_source *source, const hw_token *open) {
    hw_range arguments[HW_MAX_ARGUMENTS], pieces[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, arguments, false);
    if (count < 1 || arguments[0].last < arguments[0].first ||
        hw_has_directive_inside(source, open))
        return;
    if (hw_split_arguments(open, pieces, true) > 1 && pieces[0].last != arguments[0].last) {
        hw_insert_after(source, open, "(");
        hw_insert_after(source, arguments[0].last, ")");
    }
    if (count > 1)
        hw_edit(source, open, hw_end(arguments[0].last), hw_partner(open)->text, "");
}

// C++17 has no `register`. C has, and so has GNU's `register int r asm("...")`.
static void drop_register(hw_source *source, const hw_token *token) {
    for (const hw_token *t = token; t->kind != HW_END && !hw_is_char(t, ";,)=") && t < token + 32;
         t++)
        if (hw_is_one_of(t, "asm __asm__ __asm"))
            return;
    if (!hw_is_one_of(token - 1, "define undef") && !hw_is(token + 1, "#"))
        hw_edit(source, token, token->text, hw_end(token) + strspn(hw_end(token), " "), "");
}

// cuda_runtime.h brings these standard headers with it, and hip_runtime.h does not. Without
// <math.h>, abs(1.5) on the host would even compile, as the integer function.
static const struct {
    const char *headers, *names;
} implicit_headers[] = {
    {"assert.h cassert", "assert"},
    {"ctype.h cctype", "isalnum isalpha isdigit islower isspace isupper tolower toupper"},
    {"limits.h climits", "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LLONG_MAX ULLONG_MAX"},
    {"math.h", "abs isfinite isinf isnan signbit"},
    {"string.h cstring", "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp "
                         "strncpy strstr strtok"},
    {"time.h ctime", "CLOCKS_PER_SEC clock_t time_t"},
};

static bool includes_one_of(const hw_source *source, const char *headers) {
    HW_EACH (hw_include, include, source->includes)
        if (hw_word_in(include->spelling, headers))
            return true;
    return false;
}

// The names in lower case are functions, or end in _t.
static bool uses_one_of(const hw_source *source, const char *names) {
    HW_EACH_OF (token, source, names)
        if ((hw_is(token + 1, "(") || hw_end(token)[-2] == '_' || g_ascii_isupper(*token->text)) &&
            !(token->flags & (HW_NATIVE | HW_DEAD)) && !hw_is_member_access(token))
            return true;
    return false;
}

static bool needs_implicit_header(const hw_source *source) {
    for (size_t i = 0; i < G_N_ELEMENTS(implicit_headers); i++)
        if (!includes_one_of(source, implicit_headers[i].headers) &&
            uses_one_of(source, implicit_headers[i].names))
            return true;
    return false;
}

// The header of `thrust::NAME` where NAME has one to itself that rocThrust's others do not include.
static void include_thrust_header(hw_source *source, const hw_token *name) {
    hw_token plain = *name;
    size_t prefix = g_str_has_prefix(name->text, "make_") ? strlen("make_") : 0;
    plain.text += prefix;
    plain.length -= prefix;
    if (!hw_is_one_of(&plain, "sequence tabulate constant_iterator discard_iterator"))
        return;
    g_autofree char *header =
        g_strdup_printf("thrust/%s%.*s.h", memchr(plain.text, '_', plain.length) ? "iterator/" : "",
                        (int)plain.length, plain.text);
    if (!(source->support & HW_SUPPORT_THRUST) && !includes_one_of(source, header))
        hw_need_support(source, name, HW_SUPPORT_THRUST);
}

// CUDA's names are not, and so neither is what a port has made of them.
static bool is_variable(const hw_token *token) {
    static const char *const ported[] = {"hip", "hw_", "miopen", "roctx", "make_hip", "ihip"};
    if (token->kind != HW_IDENTIFIER || !g_ascii_islower(*token->text) ||
        hw_names[token->name].library || hw_is(token + 1, "::"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ported); i++)
        if (strncmp(token->text, ported[i], strlen(ported[i])) == 0)
            return hw_nearest_declaration(token);
    return true;
}

// Tokens cannot tell whether `{a, b}` narrows, only that it could: its values are not all
// constants, and not all addresses, as in an array of a kernel's arguments.
static bool may_narrow(const hw_token *open) {
    if (!hw_is_char(open - 1, "=,({>]") && !hw_is(open - 1, "return") &&
        open[-1].kind != HW_IDENTIFIER)
        return false;
    const hw_token *first = open + 1;
    for (const hw_token *t = first; t < open + open->partner; t = hw_next(t)) {
        first = hw_is(t - 1, ",") ? t : first;
        if (hw_is(t, ";"))
            return false;
        if (is_variable(t) && !hw_is_char(first, "&("))
            return hw_brace_kind(open) == HW_INITIALIZER_BRACE;
    }
    return false;
}

// "%"PRIu64 and its like.
static bool has_macro_suffix(const hw_token *string) {
    return (hw_end(string)[-1] != '"' && memmem(string->text, string->length, "\"PRI", 4)) ||
           (string[1].kind == HW_IDENTIFIER && string[1].text == hw_end(string));
}

// That, a narrowing conversion in braces, or `a.template f()` with no arguments.
static bool has_what_only_clang_rejects(const hw_source *source) {
    HW_EACH_OF (token, source, "\" {")
        if (!(token->flags & (HW_NATIVE | HW_DEAD)) &&
            (token->kind == HW_LITERAL ? has_macro_suffix(token)
                                       : token->partner > 0 && may_narrow(token)))
            return true;
    HW_EACH_OF (token, source, "template")
        if (!(token->flags & (HW_NATIVE | HW_DEAD)) && hw_is_one_of(token - 1, ". -> ::") &&
            hw_is(token + 2, "("))
            return true;
    return false;
}

// HIP's threadIdx and blockIdx have the members of a uint3, but are none.
static bool is_whole_index(const hw_token *token) {
    return hw_is_char(token + 1, ";,)}") &&
           (hw_is_char(token - 1, "=(,{") || hw_is(token - 1, "return")) &&
           !hw_is(token - 3, "dim3") &&
           !hw_is_one_of(token - 2, "dim3 decltype sizeof hw_index_of") &&
           hw_function_space(token) != HW_HOST_ONLY;
}

static void port_whole_index(hw_source *source, const hw_token *token) {
    hw_insert_before(source, token, "hw_index_of(");
    hw_insert_after(source, token, ")");
    hw_need_support(source, token, HW_SUPPORT_VECTORS);
}

static void port_attributes(hw_source *source) {
    HW_EACH_OF (token, source, "__launch_bounds__ __maxnreg__") {
        if (token->flags & HW_NATIVE || !hw_is(token + 1, "(") || hw_is(token - 1, "define"))
            continue;
        if (hw_is(token, "__launch_bounds__"))
            port_launch_bounds(source, token + 1);
        else if (token[1].partner)
            hw_replace_range(source, (hw_range){token, hw_partner(token + 1)}, "");
    }
}

static void port_device_language(hw_source *source) {
    HW_EACH_OF (token, source, "register")
        if (!(token->flags & HW_NATIVE))
            drop_register(source, token);
    HW_EACH_OF (token, source, "threadIdx blockIdx")
        if (!(token->flags & HW_NATIVE) && is_whole_index(token))
            port_whole_index(source, token);
    if (has_what_only_clang_rejects(source))
        source->support |= HW_SUPPORT_LENIENT;
    hw_port_member_templates(source);
}

void hw_port_dialect(hw_source *source) {
    port_attributes(source);
    if (source->unit_libraries & HW_LIBRARY_THRUST)
        HW_EACH_OF (token, source, "thrust")
            if (token->name && !(token->flags & HW_NATIVE) && hw_is(token + 1, "::"))
                include_thrust_header(source, token + 2);
    if (source->unit_libraries & HW_LIBRARY_DEVICE && !hw_has_suffix(source->name, "c"))
        port_device_language(source);
    if (source->unit_libraries & HW_LIBRARY_NVCC && needs_implicit_header(source))
        source->support |= HW_SUPPORT_STANDARD;
}
