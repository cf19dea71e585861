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

// In `BACKEND == BACKEND_HIP` the name is a constant, and the switch is on if the two are equal.
static bool append_comparison(GString *text, const hw_token *token) {
    for (int side = -1; side <= 1; side += 2) {
        const hw_token *sign = token + side, *other = sign + side;
        if (other->kind != HW_IDENTIFIER || !hw_is_one_of(sign, "== != & < > <= >="))
            continue;
        g_string_append_printf(text, " && !(%.*s %s %.*s)", (int)other->length, other->text,
                               hw_is(sign, "&") ? "&" : "==", (int)token->length, token->text);
        return true;
    }
    return false;
}

// ` && !defined(USE_HIP)` for each switch that the chain tests.
static GString *switches_are_off(const hw_source *source, const hw_directive *first) {
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(hw_token_hash, hw_token_equal);
    HW_EACH_CONDITION_TOKEN (token, source, first) {
        bool is_tested = hw_is_tested(token);
        if (!hw_is_hip_switch(token) || hw_is(token + 1, "(") || hw_is_char(token - 1, "</\"") ||
            !g_hash_table_add(seen, token))
            continue;
        if (append_comparison(text, token))
            continue;
        g_autofree char *name = hw_spelling(token);
        g_string_append_printf(text, is_tested ? " && !defined(%s)" : " && !%s", name);
    }
    return text;
}

static void port_switched_guard(hw_source *source, const hw_token *token, const char *off) {
    const hw_name *guard = &hw_names[token->name];
    const hw_token *before = token - 1;
    hw_range replaced = {token, token};
    g_autofree char *text = NULL;
    if (hw_is_one_of(before, "ifdef ifndef elifdef elifndef")) {
        replaced.first = before;
        text = g_strdup_printf("%s %s(defined(%s)%s)", *before->text == 'e' ? "elif" : "if",
                               hw_is_one_of(before, "ifndef elifndef") ? "!" : "", guard->hip, off);
    } else if (hw_is_tested(token)) {
        bool has_parentheses = hw_is(before, "(") && hw_is(token + 1, ")");
        replaced = (hw_range){before - has_parentheses, token + has_parentheses};
        text = g_strdup_printf("(defined(%s)%s)", guard->hip, off);
    } else {
        text = g_strdup_printf("(%s%s ? %" G_GINT64_FORMAT " : 0)", guard->hip, off,
                               guard->value ? hw_guard_value(guard, source->options) : 1);
    }
    hw_replace_range(source, replaced, text);
}

// With the switch on, the author counts on CUDA's macros being undefined. With it off, the port
// must take the branches that nvcc does.
void hw_port_switched_guards(hw_source *source) {
    HW_EACH (hw_directive, first, source->directives) {
        g_autoptr(GString) off = NULL;
        if (first->kind != HW_IF)
            continue;
        HW_EACH_CONDITION_TOKEN (token, source, first) {
            const hw_name *name = &hw_names[token->name];
            if (name->kind != HW_GUARD || token->flags & (HW_OWN | HW_NATIVE) ||
                g_strcmp0(name->value, "switch") == 0)
                continue;
            off = off ? off : switches_are_off(source, first);
            if (off->len) {
                port_switched_guard(source, token, off->str);
                token->flags |= HW_OWN;
            }
        }
    }
}
