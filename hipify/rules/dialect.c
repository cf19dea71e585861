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
    for (const hw_token *t = token; t->kind != HW_END && !hw_is_char(t, ";,)="); t++)
        if (hw_is_one_of(t, "asm __asm__ __asm"))
            return;
    if (!hw_is_one_of(token - 1, "define undef"))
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

static void include_implicit_headers(hw_source *source) {
    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(implicit_headers); i++)
        if (!includes_one_of(source, implicit_headers[i].headers))
            g_string_append_printf(missing, "%s ", implicit_headers[i].names);
    HW_EACH_TOKEN (token, source)
        if (token->kind == HW_IDENTIFIER && token->length > 2 &&
            (hw_is(token + 1, "(") || hw_end(token)[-1] == 't' ||
             g_ascii_isupper(hw_end(token)[-1])) &&
            !(token->flags & (HW_NATIVE | HW_DEAD)) && hw_is_one_of(token, missing->str) &&
            !hw_is_member_access(token)) {
            source->support |= HW_SUPPORT_STANDARD;
            return;
        }
}

void hw_port_dialect(hw_source *source) {
    bool is_for_nvcc =
        source->unit_libraries & HW_LIBRARY_DEVICE && !hw_has_suffix(source->name, "c");
    HW_EACH_TOKEN (token, source) {
        if (token->flags & HW_NATIVE)
            continue;
        if (hw_is(token, "__launch_bounds__") && hw_is(token + 1, "(") &&
            !hw_is(token - 1, "define"))
            port_launch_bounds(source, token + 1);
        else if (hw_is(token, "__maxnreg__") && token[1].partner > 0 && !hw_is(token - 1, "define"))
            hw_replace_range(source, (hw_range){token, hw_partner(token + 1)}, "");
        else if (is_for_nvcc && hw_is(token, "register"))
            drop_register(source, token);
    }
    if (source->unit_libraries & HW_LIBRARY_NVCC)
        include_implicit_headers(source);
}
