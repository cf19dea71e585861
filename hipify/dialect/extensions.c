// The liberties that nvcc takes with C++17 and with GNU's assembly.
#include "hipify/core/scopes.h"
#include "hipify/core/unit.h"
#include "hipify/dialect/dialect.h"

// C++17 has no `register`. C has, and so has GNU's `register int r asm("...")`.
static void drop_register(hw_source *source, const hw_token *token) {
    for (const hw_token *t = token; t->kind != HW_END && !hw_is_char(t, ";,)=") && t < token + 32;
         t++)
        if (hw_is_one_of(t, HW_ASM_KEYWORDS))
            return;
    if (!hw_is_one_of(token - 1, "define undef") && !hw_is(token + 1, "#"))
        hw_edit(source, token, token->text, hw_end(token) + strspn(hw_end(token), " "), "");
}

// Any name of the program's may be one. CUDA's are not, and so neither is what a port has made of
// them.
static bool is_variable(const hw_token *token) {
    static const char *const ported[] = {"hip", "hw_", "miopen", "roctx", "make_hip", "ihip"};
    if (token->kind != HW_IDENTIFIER || hw_is(token, "NULL") || hw_names[token->name].library ||
        hw_is(token + 1, "::"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ported); i++)
        if (g_ascii_strncasecmp(token->text, ported[i], strlen(ported[i])) == 0)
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

void hw_port_pragma_macros(hw_source *source) {
    HW_EACH (hw_directive, directive, source->directives) {
        const hw_token *hash = directive->hash + 3, *last = hash + 1;
        if (directive->kind != HW_DEFINE || !hw_is(hash, "#") || !hw_is(last, "pragma"))
            continue;
        g_autoptr(GString) words = g_string_new("");
        while (last[1].kind != HW_END) {
            g_autofree char *word = hw_spelling(++last), *escaped = g_strescape(word, NULL);
            g_string_append_printf(words, "%s%s", words->len ? " " : "", escaped);
        }
        g_autofree char *text = g_strdup_printf("_Pragma(\"%s\")", words->str);
        hw_edit(source, hash, hash->text, hw_end(last), text);
    }
}

// nvcc lets a kernel call a constexpr function of the standard library whatever that calls.
static bool may_throw_in_kernel(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (name, source, "at value get")
        if ((hw_is(name, "get") ? hw_is(name + 1, "<") && hw_is(name - 2, "std")
                                : hw_is_member_access(name) && hw_is(name + 1, "(")) &&
            !(name->flags & HW_NATIVE) && hw_is_device_code(&unit, name))
            return true;
    return false;
}

void hw_port_extensions(hw_source *source) {
    hw_port_pragma_macros(source);
    HW_EACH_OF (token, source, "register")
        if (!(token->flags & HW_NATIVE))
            drop_register(source, token);
    if (has_what_only_clang_rejects(source))
        source->support |= HW_SUPPORT_LENIENT;
    if (source->unit_libraries & HW_LIBRARY_DEVICE && may_throw_in_kernel(source))
        source->support |= HW_SUPPORT_THROWS;
}

// One letter before an operand's number or name is a modifier, and no register.
static void double_in_string(hw_source *source, const hw_token *string) {
    for (const char *at = string->text; at + 2 < hw_end(string); at++)
        if (at[0] == '%' && at[1] == '%')
            at++;
        else if (at[0] == '%' && (g_ascii_isalpha(at[1]) || at[1] == '_') &&
                 !strchr("0123456789[", at[2]))
            hw_edit(source, string, at, at, "%");
}

void hw_double_percent_signs(hw_source *source) {
    HW_EACH_OF (keyword, source, HW_ASM_KEYWORDS) {
        const hw_token *open = keyword + 1;
        while (hw_is_word(open) && !hw_is_one_of(open, HW_ASM_KEYWORDS))
            open++;
        const hw_token *end = open + hw_is(open, "(");
        while (end->kind != HW_END && !hw_is_one_of(end, ": :: ; ) " HW_ASM_KEYWORDS))
            end = hw_next(end);
        for (const hw_token *t = open; t < end && hw_is_one_of(end, ": ::"); t++)
            if (t->kind == HW_LITERAL)
                double_in_string(source, t);
    }
}
