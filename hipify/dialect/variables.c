// Definitions of device variables outside any function.
#include "hipify/core/edits.h"
#include "hipify/core/syntax.h"
#include "hipify/dialect/dialect.h"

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

const hw_token *hw_read_device_variables(const hw_token *keyword, GString *uses) {
    const hw_token *open = hw_parent(keyword);
    if (keyword->flags & HW_IN_DIRECTIVE ||
        (open && (!hw_is(open, "{") || hw_brace_kind(open) != HW_NAMESPACE_BRACE)))
        return NULL;
    const hw_token *end = read_definition(hw_statement_start(keyword), uses);
    return uses->len ? end : NULL;
}

void hw_export_device_variables(hw_source *source) {
    const hw_token *done = NULL;
    HW_EACH_OF (keyword, source, "__device__ __constant__") {
        g_autoptr(GString) uses = g_string_new(NULL);
        const hw_token *end = keyword > done ? hw_read_device_variables(keyword, uses) : NULL;
        for (const hw_token *t = hw_statement_start(keyword); end && t < end; t = hw_next(t))
            if (hw_is(t, "static"))
                hw_replace(source, t, "");
        done = end ?: done;
    }
}
