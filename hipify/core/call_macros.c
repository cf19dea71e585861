#include "hipify/core/call_macros.h"

enum { MOST_ARGUMENTS = 24 }; // as in support/by_count.h

// An argument that the form leaves out must be a null pointer.
static void append_form(GString *out, const hw_name *function, const hw_call_form *form) {
    g_autofree char *arguments = g_strjoinv(", ", (char **)form->templates);
    g_autoptr(GString) head = g_string_new(NULL), tests = g_string_new(NULL);
    for (int i = 1; i <= form->arguments; i++) {
        g_autofree char *used = g_strdup_printf("\\$%d\\b", i);
        if (!g_regex_match_simple(used, arguments, G_REGEX_RAW, 0))
            g_string_append_printf(tests, "(_%d) ? hipErrorNotSupported : ", i);
        g_string_append_printf(head, "%s_%d", i > 1 ? ", " : "", i);
    }
    g_string_append_printf(out, "#define hw_%s_%d(%s) %s%s%s(%s)%s\n", function->cuda,
                           form->arguments, head->str, tests->len ? "(" : "", tests->str,
                           form->function, g_strdelimit(arguments, "$", '_'),
                           tests->len ? ")" : "");
}

hw_bits hw_append_call_macro(GString *out, const char *macro, const hw_name *function,
                             uint64_t libraries) {
    bool has_form[MOST_ARGUMENTS + 1] = {0};
    hw_bits support = HW_SUPPORT_BY_COUNT | function->support;
    g_string_append_printf(out, "#ifndef %s\n", macro);
    for (const hw_call_form *form = function->calls; form->arguments; form++) {
        if (form->arguments > MOST_ARGUMENTS || has_form[form->arguments] ||
            !hw_form_applies(form, libraries))
            continue;
        append_form(out, function, form);
        has_form[form->arguments] = true;
        support |= form->support;
    }
    g_string_append_printf(out, "#define %s(...) HW_BY_COUNT(__VA_ARGS__", macro);
    for (int count = MOST_ARGUMENTS; count > 0; count--)
        if (has_form[count])
            g_string_append_printf(out, ", hw_%s_%d", function->cuda, count);
        else
            g_string_append_printf(out, ", %s", function->hip);
    g_string_append(out, ", 0)(__VA_ARGS__)\n#endif\n");
    return support;
}
