// The tables spell a namespace's members in full, as in cub::BlockScan. The longest name with a row
// decides: if it has a counterpart, that replaces it.
#include "hipify/rules/rules.h"

// `cub::`, `namespace cub` and the right side of a namespace alias.
static bool is_namespace_use(const hw_token *token) {
    const hw_token *before = hw_is(token - 1, "::") ? token - 2 : token - 1;
    return hw_is(token + 1, "::") || hw_is(before, "namespace") ||
           (hw_is(before, "=") && hw_is(before - 2, "namespace")) ||
           (hw_is(before - 1, "define") && token[1].kind == HW_END);
}

// Returns the row, and moves `*last` to the token at which its name ends.
static const hw_name *longest_row(const hw_token *first, const hw_token **last) {
    const hw_name *row = &hw_names[first->name];
    g_autoptr(GString) path = g_string_new(row->cuda);
    *last = first;
    for (const hw_token *t = first + 2; hw_is(t - 1, "::") && hw_is_word(t); t += 2) {
        g_string_append_len(g_string_append(path, "::"), t->text, t->length);
        uint16_t longer = hw_name_of(path->str);
        if (longer) {
            row = &hw_names[longer];
            *last = t;
        }
    }
    return row;
}

const hw_token *hw_port_namespace(hw_source *source, const hw_token *token) {
    const hw_name *outer = &hw_names[token->name];
    // Many projects have a namespace `cuda` of their own, or open `cub` inside another.
    bool is_doubtful = g_str_equal(outer->cuda, "cuda");
    if (!is_namespace_use(token) || (token->flags & HW_NATIVE && outer->library & HW_LIBRARY_CG) ||
        (is_doubtful && !(source->unit_libraries & (HW_LIBRARY_LIBCUDACXX | HW_LIBRARY_CUB))))
        return token;
    const hw_token *last;
    const hw_name *row = longest_row(token, &last);
    if (is_doubtful && row == outer)
        return token;
    hw_token whole = *token;
    whole.length = hw_end(last) - token->text;
    hw_token context[] = {token[-2], token[-1], whole};
    if (!hw_use_name(source, &context[2], row)) {
        if (outer->hip && !hw_is(token, outer->hip))
            hw_replace(source, token, outer->hip);
    } else if (!g_str_equal(row->hip, row->cuda)) {
        hw_replace_range(source, (hw_range){token, last}, row->hip);
    }
    return last;
}
