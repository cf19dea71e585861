// A guard becomes a HIP macro that is defined in the same passes and files. Where its number
// matters it becomes `(MACRO ? number : 0)`, which needs no header and is 0 wherever CUDA's macro
// would be undefined. Outside directives it must be defined, so the number alone will do.
#include "hipify/core/branches.h"
#include "hipify/rules/rules.h"

bool hw_is_tested(const hw_token *token) {
    const hw_token *before = hw_is(token - 1, "(") ? token - 2 : token - 1;
    return token->flags & HW_IN_DIRECTIVE &&
           hw_is_one_of(before, "defined ifdef ifndef elifdef elifndef undef");
}

void hw_port_guard(hw_source *source, const hw_token *token) {
    const hw_name *guard = &hw_names[token->name];
    int64_t value = hw_guard_value(guard, source->options);
    bool is_switch = g_strcmp0(guard->value, "switch") == 0;
    if (hw_is(token - 1, "undef") && !is_switch)
        return;
    if (!guard->value || is_switch || hw_is_tested(token)) {
        hw_replace(source, token, guard->hip);
        return;
    }
    g_autofree char *text =
        token->flags & HW_IN_DIRECTIVE
            ? g_strdup_printf("(%s ? %" G_GINT64_FORMAT " : 0)", guard->hip, value)
            : g_strdup_printf("%" G_GINT64_FORMAT " /* %s */", value, guard->cuda);
    hw_replace(source, token, text);
}
