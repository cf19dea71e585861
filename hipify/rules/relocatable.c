// Under separate compilation, clang renames a file's own device variable when host code first uses
// it, and kernels before that point go on with the old name, which is then undefined. So the host
// uses each variable as soon as it is declared.
#include "hipify/rules/rules.h"

// The `;` of a plain definition of variables, or NULL. Adds a use of each to `uses`.
static const hw_token *read_definition(const hw_token *t, GString *uses) {
    bool is_initializer = false;
    for (; t->kind != HW_END && !hw_is(t, ";"); t = hw_next(t)) {
        const hw_token *close = hw_is(t, "<") ? hw_template_close(t) : NULL;
        if (close) {
            t = close;
        } else if (is_initializer || hw_is(t, "=")) {
            is_initializer = !hw_is(t, ",");
        } else if (hw_is_one_of(t, "__align__ alignas __attribute__ decltype")) {
            t++;
        } else if (hw_is_one_of(t, "( ) } template extern __shared__ operator typedef")) {
            return NULL;
        } else if (t->kind == HW_IDENTIFIER && hw_is_char(t + 1, "[=,;{") &&
                   !hw_is_one_of(t - 1, ":: struct class union enum")) {
            g_string_append_printf(uses, " (void)&%.*s;", (int)t->length, t->text);
        }
    }
    return hw_is(t, ";") ? t : NULL;
}

void hw_port_relocatable_variables(hw_source *source) {
    if (!source->options->is_relocatable)
        return;
    const hw_token *done = NULL;
    HW_EACH_OF (token, source, "__device__ __constant__") {
        if (token->flags & HW_IN_DIRECTIVE || (done && token < done) ||
            (hw_parent(token) && (!hw_is(hw_parent(token), "{") ||
                                  hw_brace_kind(hw_parent(token)) != HW_NAMESPACE_BRACE)))
            continue;
        g_autoptr(GString) uses = g_string_new(NULL);
        const hw_token *start = hw_statement_start(token), *end = read_definition(start, uses);
        if (!end || !uses->len || !hw_has_whole_chains(source, start, end))
            continue;
        const char *name = uses->str + strlen(" (void)&");
        g_autofree char *function =
            g_strdup_printf(" __attribute__((unused)) static void hw_use_%.*s() {%s }",
                            (int)strcspn(name, ";"), name, uses->str);
        hw_insert_after(source, end, function);
        done = end;
    }
}
