// CUDA aligns its vectors of four 64-bit numbers to 16 bytes, and HIP to 32. A structure that holds
// one keeps CUDA's layout.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

enum { DEEPEST = 3 };

#define ALIGNMENTS                                                                                 \
    "alignas __align__ aligned double4_32a long4_32a ulong4_32a longlong4_32a ulonglong4_32a"

// Whether the token asks for an alignment that the port would lower too.
static bool asks_for_more(const hw_token *t) {
    return hw_is_one_of(t, ALIGNMENTS) &&
           !(hw_is(t + 1, "(") && hw_is_one_of(t + 2, "1 2 4 8 16") && hw_is(t + 3, ")"));
}

static bool holds_more_aligned(hw_unit *unit, const hw_token *open, int depth);

static bool is_more_aligned(hw_unit *unit, const hw_token *type, int depth) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, type)) {
        if (hw_is(*use - 1, ")") && hw_is_char(*use + 1, "{:;"))
            for (const hw_token *t = hw_statement_start(*use); t < *use; t++)
                if (asks_for_more(t))
                    return true;
        if (hw_is_one_of(*use - 1, "struct class union") && hw_is(*use + 1, "{") &&
            depth < DEEPEST && holds_more_aligned(unit, *use + 1, depth + 1))
            return true;
    }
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

// Whether a use of the template has an argument that passes the test.
static bool is_given(hw_unit *unit, const hw_token *open,
                     bool (*test)(hw_unit *, const hw_token *)) {
    const hw_token *name = hw_scope_name(open);
    if (name && hw_is(hw_statement_start(open), "template"))
        HW_EACH (hw_token *, use, hw_uses_of(unit, name))
            for (const hw_token *t = *use + 1, *close = hw_template_close(t); close && t < close;
                 t++)
                if (t->kind == HW_IDENTIFIER && test(unit, t))
                    return true;
    return false;
}

static bool is_wide(hw_unit *unit, const hw_token *type) {
    return hw_is_one_of(type, HW_WIDE_VECTORS) || is_wide_alias(unit, type);
}

static bool is_wide_itself(hw_unit *unit G_GNUC_UNUSED, const hw_token *type) {
    return hw_is_one_of(type, HW_WIDE_VECTORS);
}

static bool is_type_of_member(const hw_token *t) {
    return t->kind == HW_IDENTIFIER && t[1].kind == HW_IDENTIFIER && hw_is_char(t + 2, ";,[={") &&
           !hw_is_one_of(hw_statement_start(t), "static typedef");
}

// The types of its members that are such vectors, or in a template may be.
static GPtrArray *wide_members(hw_unit *unit, GHashTable *aliases, const hw_token *open,
                               bool is_given_one) {
    GPtrArray *types = g_ptr_array_new();
    hw_range head = {hw_statement_start(open), open};
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (is_type_of_member(t) && ((hw_components(aliases, t) == 4 && is_wide(unit, t)) ||
                                     (is_given_one && hw_mentions(head, t))))
            g_ptr_array_add(types, (void *)t);
    return types;
}

static bool holds_more_aligned(hw_unit *unit, const hw_token *open, int depth) {
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (asks_for_more(t) || hw_is(t, "__attribute__") ||
            (is_type_of_member(t) && is_more_aligned(unit, t, depth)))
            return true;
    return false;
}

static bool is_aligned_argument(hw_unit *unit, const hw_token *type) {
    return asks_for_more(type) || is_more_aligned(unit, type, 0);
}

// Lowers the alignment of single members, where the structure's cannot be limited.
static void port_members(hw_source *source, const GPtrArray *types) {
    for (guint i = 0; i < types->len; i++) {
        const hw_token *type = types->pdata[i];
        if (!hw_is_declared_with(type + 1, ALIGNMENTS) && hw_start_of_access(type)) {
            hw_wrap(source, (hw_range){hw_start_of_access(type), type}, "HW_AS_IN_CUDA(", ")");
            hw_need_support(source, type, HW_SUPPORT_ALIGNED);
        }
    }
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
            keyword->flags & (HW_NATIVE | HW_IN_DIRECTIVE) || hw_is(first, "_Pragma"))
            continue;
        bool is_given_one = is_given(&unit, open, is_wide_itself);
        g_autoptr(GPtrArray) types = wide_members(&unit, aliases, open, is_given_one);
        if (!is_given_one && !types->len)
            continue;
        if (holds_more_aligned(&unit, open, 0) || is_given(&unit, open, is_aligned_argument)) {
            port_members(source, types);
            continue;
        }
        const hw_token *end = hw_partner(open);
        while (end->kind != HW_END && !hw_is(end, ";"))
            end = hw_next(end);
        if (hw_is(end, ";") && hw_has_whole_chains(source, first, end))
            hw_wrap(source, (hw_range){first, end}, "_Pragma(\"pack(push, 16)\") ",
                    " _Pragma(\"pack(pop)\")");
    }
}
