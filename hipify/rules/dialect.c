// What nvcc accepts and clang does not.
#include "hipify/graph.h"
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

// cuda_runtime.h brings these standard headers with it; hip_runtime.h does not, in some releases.
static const struct {
    const char *header, *cxx_header, *names;
} implicit_headers[] = {
    {"assert.h", "cassert", "assert"},
    {"ctype.h", "cctype", "isalnum isalpha isdigit islower isspace isupper tolower toupper"},
    {"limits.h", "climits", "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LLONG_MAX ULLONG_MAX"},
    {"math.h", "cmath", "M_PI"},
    {"string.h", "cstring",
     "memcmp strcat strchr strcmp strcpy strlen strncmp strncpy strstr strtok"},
    {"time.h", "ctime", "CLOCKS_PER_SEC clock_t time_t"},
};

static bool includes(const hw_source *source, size_t row) {
    HW_EACH (hw_include, include, source->includes)
        if (g_str_equal(include->spelling, implicit_headers[row].header) ||
            g_str_equal(include->spelling, implicit_headers[row].cxx_header))
            return true;
    return false;
}

static void include_implicit_headers(hw_source *source) {
    g_autoptr(GHashTable) missing =
        g_hash_table_new_full(hw_token_hash, hw_token_equal, g_free, NULL);
    for (size_t row = 0; row < G_N_ELEMENTS(implicit_headers); row++)
        for (const char *p = implicit_headers[row].names; *p && !includes(source, row);) {
            hw_token name = {.text = p, .length = strcspn(p, " ")};
            g_hash_table_insert(missing, g_memdup2(&name, sizeof name),
                                (char *)implicit_headers[row].header);
            p += name.length + (p[name.length] == ' ');
        }
    HW_EACH_TOKEN (token, source) {
        bool may_be = token->kind == HW_IDENTIFIER && token->length > 3 &&
                      !(token->flags & (HW_NATIVE | HW_DEAD));
        const char *header = may_be ? g_hash_table_lookup(missing, token) : NULL;
        if (header && !hw_is_member_access(token))
            hw_include_first(source, header);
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
    if (hw_is_cuda_file(source) && !hw_is_included_nested(source))
        include_implicit_headers(source);
}
