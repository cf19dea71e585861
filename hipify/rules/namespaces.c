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
    for (const hw_token *t = first + 2; hw_is(t - 1, "::") && hw_is_word(t) && t < first + 16;
         t += 2) {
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
    // What is left here with a qualifier is Thrust's, under an alias.
    if (is_doubtful && hw_qualifier(token) && source->unit_libraries & HW_LIBRARY_THRUST) {
        hw_replace(source, token, "hip");
        return token;
    }
    if (!is_namespace_use(token) || (token->flags & HW_NATIVE && outer->support) ||
        (is_doubtful && !(source->unit_libraries & (HW_LIBRARY_LIBCUDACXX | HW_LIBRARY_CUB |
                                                    HW_LIBRARY_THRUST | HW_LIBRARY_CG))))
        return token;
    // Renamed, `namespace cub = hipcub;` would define that namespace a second time.
    if (hw_is(token - 1, "namespace") && hw_is(token + 1, "=") && outer->hip &&
        hw_is(token + 2 + hw_is(token + 2, "::"), outer->hip))
        return token;
    const hw_token *last;
    const hw_name *row = longest_row(token, &last);
    // With --warp native, hipCUB's own width is what was asked for.
    if (source->options->native_warp && row->support == HW_SUPPORT_CUB)
        row = outer, last = token;
    if (is_doubtful && row == outer)
        return token;
    if (is_doubtful && !(source->unit_libraries & (HW_LIBRARY_LIBCUDACXX | HW_LIBRARY_CUB)))
        hw_need_support(source, token, HW_SUPPORT_BROUGHT);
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

void hw_port_open_cub(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_OPEN_CUB))
        return;
    g_autoptr(GHashTable) own = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) aliases = g_hash_table_new(hw_token_hash, hw_token_equal);
    // ROCm's headers for these have a namespace `internal`, and so has hipCUB.
    if (source->libraries & HW_LIBRARY_OPEN_CUB && source->unit_libraries & HW_LIBRARY_FP8)
        source->support |= HW_SUPPORT_SMALL_FLOATS;
    HW_EACH_TOKEN (token, source) {
        if (hw_is(token, "cub") && hw_is(token - 3, "namespace"))
            g_hash_table_add(aliases, token - 2);
        if (token->kind != HW_IDENTIFIER || !g_ascii_isupper(*token->text) ||
            token->flags & HW_NATIVE || hw_is_member_access(token))
            continue;
        g_autofree char *full = g_strdup_printf("cub::%.*s", (int)token->length, token->text);
        const hw_name *row = &hw_names[hw_name_of(full)];
        const hw_token *qualifier = hw_qualifier(token);
        if (!row->hip || (source->options->native_warp && row->support != HW_SUPPORT_SORT) ||
            (g_str_has_prefix(row->hip, "hipcub") && g_str_has_suffix(row->hip, full) &&
             !row->note) ||
            (qualifier ? !g_hash_table_contains(aliases, qualifier)
                       : g_hash_table_contains(own, token)))
            continue;
        // A name that the file declares is its own, but `typedef WarpScan<int> WarpScan;` does not
        // hide the template from other functions.
        bool is_declared = hw_is_one_of(token - 1, "struct class void int float double unsigned");
        if (is_declared && !qualifier)
            g_hash_table_add(own, token);
        else if ((row->kind != HW_TYPE || hw_is(token + 1, "<")) && hw_use_name(source, token, row))
            hw_replace_range(source, (hw_range){qualifier ? qualifier : token, token}, row->hip);
    }
}
