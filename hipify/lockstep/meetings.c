// From sm_70 on, lanes in different branches can meet in one shuffle or vote. A wavefront runs one
// branch after the other, so the call is made between two runs of the branches.
#include "hipify/lockstep/partners.h"

enum { WARP = 32 };

typedef struct {
    hw_range range;     // the statements that hold both branches
    hw_range condition; // that parts them
    bool is_switch;
    const hw_token *other; // leads to the call in the other branch
} split;

// Whether one variable of the warp's is the mask of both calls.
static bool has_same_variable(hw_unit *unit, const hw_token *call, const hw_token *other) {
    hw_range mask = hw_argument_at(other, 0), own = hw_argument_at(call, 0);
    const hw_token *declared = mask.first ? hw_declaration_of(unit, mask.first) : NULL;
    return declared && mask.first == mask.last && own.first && hw_are_alike(mask, own) &&
           declared == hw_declaration_of(unit, own.first) && hw_in_body(declared) &&
           hw_stands_still(unit, (hw_range){declared + 1, MAX(other, call)}, mask, false) &&
           hw_spread_of(unit, mask, false) <= HW_SAME_IN_WARP;
}

// Whether a condition surely parts the lanes, so that none gets from `from` to both tokens.
static bool are_apart(hw_unit *unit, const hw_token *from, const hw_token *a, const hw_token *b) {
    if (hw_spread_of(unit, hw_parts_of(from).condition, true) != HW_DIFFERS)
        return false;
    hw_threads first = hw_threads_from(unit, a, from), second = hw_threads_from(unit, b, from);
    uint64_t common = 0;
    for (int i = 0; i < HW_WAVEFRONTS; i++)
        common |= first.lanes[i] & second.lanes[i];
    return !common;
}

// Whether a statement is an `if` that tests something of the same condition.
static bool may_be_opposite(hw_range condition, hw_range statement) {
    if (hw_is(statement.first, "if"))
        HW_EACH_IN (t, hw_inside(statement.first + 1))
            if (t->kind == HW_IDENTIFIER && hw_mentions(condition, t))
                return true;
    return false;
}

static split split_of_if(hw_lockstep *l, const hw_level *level, const hw_token *site,
                         const hw_token *call) {
    hw_unit *unit = &l->unit;
    hw_range statement = level->statement;
    hw_parts parts = hw_parts_of(statement.first);
    if (!hw_holds(parts.body, site) || !hw_is_new(l, statement.first, call))
        return (split){0};
    const hw_token *opposite = hw_find_like(unit, parts.otherwise, call);
    if (opposite)
        return (split){statement, parts.condition, false, opposite};
    bool leaves = hw_ends_in_jump(parts.body);
    HW_EACH_STATEMENT (each, ((hw_range){statement.last + 1, level->list.last})) {
        const hw_token *other = leaves || may_be_opposite(parts.condition, each)
                                    ? hw_find_like(unit, each, call)
                                    : NULL;
        if (other)
            return leaves || are_apart(unit, statement.first, site, other)
                       ? (split){{statement.first, each.last}, parts.condition, false, other}
                       : (split){0};
    }
    return (split){0};
}

static split split_of_switch(hw_unit *unit, hw_range statement, const hw_token *site,
                             const hw_token *call) {
    hw_parts parts = hw_parts_of(statement.first);
    const hw_token *label = site;
    while (label < statement.last && !hw_is_one_of(label, "case default"))
        label++;
    const hw_token *other = hw_find_like(unit, (hw_range){label, statement.last}, call);
    return other ? (split){statement, parts.condition, true, other} : (split){0};
}

// `condition ? site : other`.
static split split_of_choice(hw_unit *unit, hw_range statement, const hw_token *site,
                             const hw_token *call) {
    const hw_token *colon = hw_expression_at(site).first, *mark = site;
    while (colon < statement.last && colon->partner >= 0 && !hw_is_char(colon, ":?,"))
        colon = hw_next(colon);
    while (mark > statement.first && mark[-1].partner <= 0 && !hw_is(mark, "?"))
        mark += MIN(mark[-1].partner, 0) - 1;
    const hw_token *other = hw_is(colon, ":") && hw_is(mark, "?")
                                ? hw_find_like(unit, hw_expression_at(colon + 1), call)
                                : NULL;
    if (!other)
        return (split){0};
    const hw_token *first = mark;
    while (first > statement.first && first[-1].partner <= 0 &&
           !hw_is_one_of(first - 1, "= += -= *= , return : ?"))
        first += MIN(first[-1].partner, 0) - 1;
    return (split){statement, {first, mark - 1}, false, other};
}

// The statements before a call in its branch, if the branch is a block in the first `if`.
static hw_range prefix_of(hw_range range, const hw_token *call) {
    hw_level levels[HW_MAX_LEVELS];
    int count = hw_levels_at(range, call, levels);
    bool is_plain = count == 3 && hw_is(range.first, "if") &&
                    levels[0].statement.first == range.first &&
                    hw_is(levels[1].statement.first, "{");
    return is_plain ? (hw_range){levels[2].list.first, levels[2].statement.first - 1}
                    : (hw_range){0};
}

static bool can_skip(hw_unit *unit, hw_range prefix) {
    if (!prefix.first || hw_find_company(unit, prefix, HW_WITH_LANES))
        return false;
    HW_EACH_STATEMENT (each, prefix)
        if (hw_first_declared(each))
            return false;
    return true;
}

// Whether the call is all that its statement does before it assigns.
static bool is_plain_use(hw_unit *unit, hw_range range, const hw_token *call) {
    hw_level levels[HW_MAX_LEVELS];
    hw_range statement = levels[hw_levels_at(range, call, levels) - 1].statement;
    if (hw_parts_of(statement.first).body.first || hw_find_effect(unit, hw_inside(call + 1)))
        return false;
    int calls = 0, choices = 0;
    HW_EACH_IN (t, statement) {
        calls += hw_same(t, call);
        choices += hw_is(t, "?") && hw_parent(t) == hw_parent(call);
        bool is_other_call = t->kind == HW_IDENTIFIER && hw_is(t + 1, "(") && !hw_same(t, call) &&
                             !hw_holds(hw_inside(t + 1), call);
        if (hw_is_one_of(t, "++ --") || (is_other_call && hw_find_effect(unit, (hw_range){t, t})))
            return false;
    }
    return calls == 1 || (calls == 2 && choices == 1);
}

static bool can_meet(hw_unit *unit, hw_range range, const hw_token *call) {
    if (unit->source->options->native_warp || !hw_holds(range, call) ||
        !(hw_is_one_of(call,
                       "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __syncwarp") ||
          (hw_is_one_of(call, "shfl shfl_up shfl_down shfl_xor sync") && hw_is(call - 1, ".") &&
           hw_tile_at(unit, call) <= WARP) ||
          (hw_is_one_of(call, "__ballot_sync __any_sync __all_sync") &&
           hw_company_at(unit, call, NULL) == HW_WITH_WARP)))
        return false;
    const hw_token *t;
    for (hw_range rest = range; (t = hw_find_company(unit, rest, HW_WITH_LANES));
         rest.first = t + 1)
        if (!hw_is_like(unit, t, NULL, call) || !is_plain_use(unit, range, t) ||
            !(hw_can_repeat(unit, range, t) || can_skip(unit, prefix_of(range, t))))
            return false;
    return true;
}

static void write_call(hw_unit *unit, hw_source *file, const hw_token *call) {
    bool has_arguments = !hw_is(call + 2, ")");
    if (!hw_is_member_access(call)) {
        hw_insert_before(file, call, "HW_MEET(");
        hw_replace(file, call + 1, has_arguments ? ", " : ", ~0u");
        return;
    }
    g_autofree char *function = hw_warp_function_for(call);
    g_autofree char *start = g_strdup_printf("((void)%.*s, HW_MEET(%s, ~0u%s", (int)call[-2].length,
                                             call[-2].text, function, has_arguments ? ", " : "");
    g_autofree char *end = g_strdup_printf(has_arguments ? ", %d))" : "))", hw_tile_at(unit, call));
    hw_replace_range(file, (hw_range){hw_object_of(call).first, call + 1}, start);
    hw_replace(file, hw_partner(call + 1), end);
}

static bool port(hw_lockstep *l, hw_range range, const hw_token *call) {
    hw_unit *unit = &l->unit;
    if (!can_meet(unit, range, call) ||
        !hw_add_region(l, (hw_region){HW_MEETING, range, call, 64, NULL}))
        return false;
    hw_source *file = hw_file_with(unit, call);
    bool has_changed =
        hw_is(range.first, "if") && hw_find_effect(unit, hw_parts_of(range.first).head);
    HW_EACH_IN (t, range) {
        if (!hw_same(t, call))
            continue;
        g_hash_table_add(l->done, (void *)t);
        if (!hw_can_repeat(unit, range, t)) {
            hw_wrap(file, prefix_of(range, t), "HW_AT_FIRST() { ", " }");
            has_changed = true;
        }
        write_call(unit, file, t);
    }
    if (has_changed)
        hw_keep_condition(l, range);
    return true;
}

// Whether the masks of both branches' calls are known to be one.
static bool surely_meet(hw_unit *unit, const split *s, const hw_token *site, const hw_token *call,
                        hw_range mask) {
    int64_t number;
    return !mask.first || hw_constant(unit, mask, NULL, &number) ||
           (site == call && hw_same(s->other, call) && has_same_variable(unit, call, s->other));
}

// Whether the mask is one that the function around `site` was given, and is the same at the
// condition. Some caller's may name lanes that have ended, which hw_all_here would take for
// missing.
static bool is_given(hw_unit *unit, const split *s, hw_range mask, const hw_token *site) {
    hw_function function = hw_function_at(site);
    if (function.is_kernel || s->is_switch || hw_position_of_mask(unit, &function, mask) < 0 ||
        hw_first_declared(s->condition))
        return false;
    return !hw_mentions((hw_range){s->condition.first, mask.first - 1}, mask.first);
}

// Has the lanes that the mask names test whether they take one branch.
static void test_given(hw_source *file, hw_range condition, const hw_token *mask) {
    g_autofree char *end = g_strdup_printf("), HW_MASK_OF(%.*s))", (int)mask->length, mask->text);
    hw_wrap(file, condition, "hw_same_in_mask(bool(", end);
    hw_need_support(file, mask, HW_SUPPORT_TURNS);
}

// Returns whether the lanes that meet may part here. `mask` is the call's, as near the site as it
// can be followed; it has no first token for a tile or a whole warp.
static bool settle(hw_lockstep *l, split s, const hw_token *site, const hw_token *call,
                   hw_range mask) {
    hw_unit *unit = &l->unit;
    if (!s.range.first || hw_is_one_of(s.condition.first, "hw_same_in_warp hw_same_in_mask"))
        return false;
    int tile = hw_lanes_of(unit, call);
    hw_spread spread = hw_spread_in_tiles(unit, s.condition, !s.is_switch, tile);
    if (spread <= HW_SAME_IN_WARP)
        return false;
    hw_source *file = hw_file_with(unit, site);
    bool is_sure = surely_meet(unit, &s, site, call, mask);
    int64_t number = -1;
    if (g_hash_table_contains(l->done, s.condition.last) || port(l, s.range, call)) {
        g_hash_table_add(l->done, (void *)s.condition.last);
        return true;
    }
    if (spread == HW_DIFFERS && is_sure) {
        hw_report(file, site, HW_ERROR, HW_SPLIT_WARP,
                  "make the call once, before or after the branches",
                  "lanes that take the other branch cannot join this call on an AMD GPU");
    } else if (unit->source->options->native_warp || hw_only_merges(unit, call, s.range)) {
        return true;
    } else if (!mask.first ||
               (hw_constant(unit, mask, NULL, &number) && (uint32_t)number == UINT32_MAX)) {
        g_autofree char *end =
            g_strdup_printf(tile < WARP ? "%s, %d)" : "%s)", s.is_switch ? "" : ")", tile);
        hw_wrap(file, s.condition, s.is_switch ? "hw_same_in_warp(" : "hw_same_in_warp(bool(", end);
        hw_need_support(file, site, HW_SUPPORT_TURNS);
    } else if (is_given(unit, &s, hw_without_parentheses(mask), site)) {
        test_given(file, s.condition, hw_without_parentheses(mask).first);
    } else {
        hw_check_mask(l, mask, "hw_all_here", HW_SUPPORT_TURNS);
        return true;
    }
    g_hash_table_add(l->done, (void *)s.condition.last);
    return true;
}

// A quick test for a branch around the token, or a choice before it.
static bool may_be_in_branch(const hw_token *token) {
    for (const hw_token *t = token; t; t = hw_parent(t)) {
        for (const hw_token *first = hw_statement_start(t); first < t; first = hw_next(first))
            if (hw_is_one_of(first, "if else switch") ? !hw_is(first + 1, "constexpr")
                                                      : hw_is(first, "?") && t->partner <= 0)
                return true;
    }
    return false;
}

static void follow(hw_lockstep *l, const hw_token *site, const hw_token *call, hw_range mask) {
    hw_unit *unit = &l->unit;
    hw_function function = hw_function_at(site);
    hw_level levels[HW_MAX_LEVELS];
    int count = may_be_in_branch(site) ? hw_levels_at(function.body, site, levels) : 0;
    for (int i = 0; i < count; i++) {
        hw_range statement = levels[i].statement;
        if (hw_is(statement.first, "if") && hw_is(statement.first + 1, "constexpr"))
            continue;
        split s = hw_is(statement.first, "if")       ? split_of_if(l, &levels[i], site, call)
                  : hw_is(statement.first, "switch") ? split_of_switch(unit, statement, site, call)
                  : i == count - 1                   ? split_of_choice(unit, statement, site, call)
                                                     : (split){0};
        if (settle(l, s, site, call, mask))
            return;
    }
    if (!function.body.first || function.is_kernel ||
        !hw_is_new(l, function.name ?: function.body.first - 1, call))
        return;
    if (!function.name)
        hw_link_calls_of(unit, &function);
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    HW_EACH (hw_token *, each, calls)
        if (!((*each)->flags & HW_NATIVE) && !hw_is_exhausted(unit))
            follow(l, *each, call, hw_mask_at_call(unit, &function, mask, *each));
}

void hw_port_meeting(hw_lockstep *l, const hw_token *call) {
    if (!g_hash_table_contains(l->done, call))
        follow(l, call, call, hw_mask_of(call));
}
