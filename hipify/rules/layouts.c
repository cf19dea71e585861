// CUDA aligns its vectors of four 64-bit numbers to 16 bytes, and HIP to 32. A structure that holds
// one keeps CUDA's layout.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

#define ALIGNMENTS                                                                                 \
    "alignas __align__ aligned double4_32a long4_32a ulong4_32a longlong4_32a ulonglong4_32a"

static bool some_file_has(hw_unit *unit, const char *words) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        if (hw_has_one_of(files->pdata[i], words))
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

// Whether some use of the template has such a vector among its arguments.
static bool is_given_one(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        for (const hw_token *t = *use, *close = hw_template_close(t + 1); close && t < close; t++)
            if (hw_is_one_of(t, HW_WIDE_VECTORS))
                return true;
    return false;
}

static bool holds_one(hw_unit *unit, GHashTable *aliases, const hw_token *open) {
    const hw_token *name = hw_scope_name(open);
    bool holds = name && hw_is(hw_statement_start(open), "template") && is_given_one(unit, name);
    for (const hw_token *t = hw_statement_start(open); t < hw_partner(open);
         t = t == open ? t + 1 : hw_next(t)) {
        if (hw_is_one_of(t, ALIGNMENTS " __attribute__"))
            return false;
        holds |= t > open && t[1].kind == HW_IDENTIFIER && hw_is_char(t + 2, ";,[={") &&
                 !hw_is_one_of(hw_statement_start(t), "static typedef") &&
                 hw_components(aliases, t) == 4 &&
                 (hw_is_one_of(t, HW_WIDE_VECTORS) || is_wide_alias(unit, t));
    }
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
            open = hw_next(open);
        if (!hw_is(open, "{") || !open->partner || hw_brace_kind(open) != HW_CLASS_BRACE ||
            keyword->flags & (HW_NATIVE | HW_IN_DIRECTIVE) || hw_is(first, "_Pragma") ||
            !holds_one(&unit, aliases, open) ||
            (hw_is(first, "template") && some_file_has(&unit, ALIGNMENTS)))
            continue;
        const hw_token *end = hw_partner(open);
        while (end->kind != HW_END && !hw_is(end, ";"))
            end = hw_next(end);
        if (hw_is(end, ";") && hw_has_whole_chains(source, first, end))
            hw_wrap(source, (hw_range){first, end}, "_Pragma(\"pack(push, 16)\") ",
                    " _Pragma(\"pack(pop)\")");
    }
}
