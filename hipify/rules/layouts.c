// CUDA aligns its vectors of four 64-bit numbers to 16 bytes, and HIP to 32. A structure that holds
// one keeps CUDA's layout.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

#define ALIGNMENTS                                                                                 \
    "alignas __align__ aligned double4_32a long4_32a ulong4_32a longlong4_32a ulonglong4_32a"

// Whether the token asks for an alignment that the port would lower too.
static bool asks_for_more(const hw_token *t) {
    return hw_is_one_of(t, ALIGNMENTS) &&
           !(hw_is(t + 1, "(") && hw_is_one_of(t + 2, "1 2 4 8 16") && hw_is(t + 3, ")"));
}

static bool is_more_aligned(hw_unit *unit, const hw_token *type) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, type))
        if (hw_is(*use - 1, ")") && hw_is_char(*use + 1, "{:;"))
            for (const hw_token *t = hw_statement_start(*use); t < *use; t++)
                if (asks_for_more(t))
                    return true;
    return false;
}

static bool is_wide_alias(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        if ((hw_is(*use - 2, "typedef") && hw_is_one_of(*use - 1, HW_WIDE_VECTORS)) ||
            (hw_is(*use - 1, "define") && hw_is_one_of(*use + 1, HW_WIDE_VECTORS)) ||
            (hw_is(*use - 1, "using") && hw_is_one_of(*use + 2, HW_WIDE_VECTORS)))
            return true;
    return false;
}

// Whether some use of the template has such a vector among its arguments, and none has a type that
// asks for more.
static bool is_given_one(hw_unit *unit, const hw_token *name) {
    bool is_given = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        for (const hw_token *t = *use, *close = hw_template_close(t + 1); close && t < close; t++)
            is_given |= hw_is_one_of(t, HW_WIDE_VECTORS);
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        for (const hw_token *t = *use + 1, *close = hw_template_close(t);
             is_given && close && t < close; t++)
            is_given = !asks_for_more(t) && (t->kind != HW_IDENTIFIER || !is_more_aligned(unit, t));
    return is_given;
}

static bool holds_one(hw_unit *unit, GHashTable *aliases, const hw_token *open) {
    const hw_token *name = hw_scope_name(open);
    bool holds = name && hw_is(hw_statement_start(open), "template") && is_given_one(unit, name);
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t)) {
        if (asks_for_more(t) || hw_is(t, "__attribute__"))
            return false;
        holds |= t[1].kind == HW_IDENTIFIER && hw_is_char(t + 2, ";,[={") &&
                 !hw_is_one_of(hw_statement_start(t), "static typedef") &&
                 hw_components(aliases, t) == 4 &&
                 (hw_is_one_of(t, HW_WIDE_VECTORS) || is_wide_alias(unit, t));
    }
    for (const hw_token *t = open + 1; holds && t < hw_partner(open); t = hw_next(t))
        holds = t->kind != HW_IDENTIFIER || t[1].kind != HW_IDENTIFIER || !is_more_aligned(unit, t);
    return holds;
}

void hw_port_layouts(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_WIDE_VECTORS))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) aliases = hw_visible_vector_aliases(source);
    HW_EACH_OF (keyword, source, "struct class union") {
        const hw_token *open = keyword, *first = hw_statement_start(keyword);
        while (open->kind != HW_END && open->partner >= 0 && !hw_is_char(open, "{;(,>="))
            open = hw_next(open + (hw_is_one_of(open, "alignas __align__ __attribute__") &&
                                   hw_is(open + 1, "(")));
        if (!hw_is(open, "{") || !open->partner || hw_brace_kind(open) != HW_CLASS_BRACE ||
            keyword->flags & (HW_NATIVE | HW_IN_DIRECTIVE) || hw_is(first, "_Pragma") ||
            !holds_one(&unit, aliases, open))
            continue;
        const hw_token *end = hw_partner(open);
        while (end->kind != HW_END && !hw_is(end, ";"))
            end = hw_next(end);
        if (hw_is(end, ";") && hw_has_whole_chains(source, first, end))
            hw_wrap(source, (hw_range){first, end}, "_Pragma(\"pack(push, 16)\") ",
                    " _Pragma(\"pack(pop)\")");
    }
}
