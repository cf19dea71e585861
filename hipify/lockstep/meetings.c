// From sm_70 on, lanes in different branches can meet in one shuffle or vote. A wavefront runs one
// branch after the other, so the call is made between two runs of the branches.
#include "hipify/lockstep/waits.h"

typedef struct {
    hw_range range;     // the statements that hold both branches
    hw_range condition; // that parts them
    bool is_switch;
} split;

// Whether two calls name the same lanes: all, or by one number, or by one variable of the warp's.
static bool is_like(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *data) {
    const hw_token *call = data;
    if (!hw_same(token, call))
        return false;
    hw_company company = hw_company_at(unit, token, frame);
    if (company != HW_WITH_SOME_LANES || hw_is_member_access(call))
        return company == HW_WITH_WARP && hw_company_at(unit, call, NULL) == HW_WITH_WARP;
    hw_range mask = hw_argument_at(token, 0), own = hw_argument_at(call, 0);
    int64_t a, b;
    if (hw_constant(unit, mask, frame, &a))
        return hw_constant(unit, own, NULL, &b) && a == b;
    const hw_token *declared = mask.first ? hw_declaration_of(unit, mask.first) : NULL;
    return !frame && declared && mask.first == mask.last && own.first && hw_are_alike(mask, own) &&
           declared == hw_declaration_of(unit, own.first) && hw_in_body(declared) &&
           hw_stands_still(unit, (hw_range){declared + 1, MAX(token, call)}, mask, false) &&
           hw_spread_of(unit, mask, false) <= HW_SAME_IN_WARP;
}

static const hw_token *find_like(hw_unit *unit, hw_range range, const hw_token *call) {
    return hw_find_through_calls(unit, range, is_like, call);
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

// Whether code is looked at for the first time for this warp function and mask.
static bool is_new(hw_lockstep *l, const hw_token *code, const hw_token *call) {
    uint64_t key = (uintptr_t)code ^ (uint64_t)(hw_rough_hash(call) ^ hw_rough_hash(call + 2) >> 1)
                                         << 48;
    return g_hash_table_add(l->seen, g_memdup2(&key, sizeof key));
}

static split split_of_if(hw_lockstep *l, const hw_level *level, const hw_token *site,
                         const hw_token *call) {
    hw_unit *unit = &l->unit;
    hw_range statement = level->statement;
    hw_parts parts = hw_parts_of(statement.first);
    if (!hw_holds(parts.body, site) || !is_new(l, statement.first, call))
        return (split){0};
    if (parts.otherwise.first && find_like(unit, parts.otherwise, call))
        return (split){statement, parts.condition, false};
    bool leaves = hw_ends_in_jump(parts.body);
    HW_EACH_STATEMENT (each, ((hw_range){statement.last + 1, level->list.last})) {
        const hw_token *other =
            leaves || may_be_opposite(parts.condition, each) ? find_like(unit, each, call) : NULL;
        if (other)
            return leaves || are_apart(unit, statement.first, site, other)
                       ? (split){{statement.first, each.last}, parts.condition, false}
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
    return find_like(unit, (hw_range){label, statement.last}, call)
               ? (split){statement, parts.condition, true}
               : (split){0};
}

// `condition ? site : other`.
static split split_of_choice(hw_unit *unit, hw_range statement, const hw_token *site,
                             const hw_token *call) {
    const hw_token *colon = hw_expression_at(site).first, *mark = site;
    while (colon < statement.last && colon->partner >= 0 && !hw_is_char(colon, ":?,"))
        colon = hw_next(colon);
    while (mark > statement.first && mark[-1].partner <= 0 && !hw_is(mark, "?"))
        mark += MIN(mark[-1].partner, 0) - 1;
    if (!hw_is(colon, ":") || !hw_is(mark, "?") ||
        !find_like(unit, hw_expression_at(colon + 1), call))
        return (split){0};
    const hw_token *first = mark;
    while (first > statement.first && first[-1].partner <= 0 &&
           !hw_is_one_of(first - 1, "= += -= *= , return : ?"))
        first += MIN(first[-1].partner, 0) - 1;
    return (split){statement, {first, mark - 1}, false};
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
          (hw_is_one_of(call, "__ballot_sync __any_sync __all_sync") &&
           hw_company_at(unit, call, NULL) == HW_WITH_WARP)))
        return false;
    const hw_token *t;
    for (hw_range rest = range; (t = hw_find_company(unit, rest, HW_WITH_LANES));
         rest.first = t + 1)
        if (!is_like(unit, t, NULL, call) || !is_plain_use(unit, range, t) ||
            !(hw_can_repeat(unit, range, t) || can_skip(unit, prefix_of(range, t))))
            return false;
    return true;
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
        hw_insert_before(file, t, "HW_MEET(");
        hw_replace(file, t + 1, hw_is(t + 2, ")") ? ", ~0u" : ", ");
    }
    if (has_changed)
        hw_keep_condition(l, range);
    return true;
}

// Returns whether the lanes of a warp may part here.
static bool settle(hw_lockstep *l, split s, const hw_token *site, const hw_token *call) {
    hw_unit *unit = &l->unit;
    if (!s.range.first || hw_is(s.condition.first, "hw_same_in_warp"))
        return false;
    hw_spread spread = hw_spread_of(unit, s.condition, !s.is_switch);
    if (spread <= HW_SAME_IN_WARP)
        return false;
    hw_source *file = hw_file_with(unit, site);
    if (!g_hash_table_add(l->done, (void *)s.condition.last) || port(l, s.range, call))
        return true;
    if (spread == HW_DIFFERS) {
        hw_report(file, site, HW_ERROR, HW_SPLIT_WARP,
                  "make the call once, before or after the branches",
                  "lanes that take the other branch cannot join this call on an AMD GPU");
    } else if (!unit->source->options->native_warp &&
               hw_company_at(unit, call, NULL) == HW_WITH_WARP) {
        hw_wrap(file, s.condition, s.is_switch ? "hw_same_in_warp(" : "hw_same_in_warp(bool(",
                s.is_switch ? ")" : "))");
        hw_need_support(file, site, HW_SUPPORT_TURNS);
    }
    return true;
}

// A quick test for a branch around the token, or a choice before it.
static bool may_be_in_branch(const hw_token *token) {
    for (const hw_token *t = token; t; t = hw_parent(t)) {
        const hw_token *first = hw_statement_start(t);
        if (hw_is_one_of(first, "if else switch") && !hw_is(first + 1, "constexpr"))
            return true;
        for (; first < t && t->partner <= 0; first = hw_next(first))
            if (hw_is(first, "?"))
                return true;
    }
    return false;
}

static void follow(hw_lockstep *l, const hw_token *site, const hw_token *call) {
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
        if (settle(l, s, site, call))
            return;
    }
    if (!function.name || function.is_kernel || !is_new(l, function.name, call))
        return;
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    HW_EACH (hw_token *, each, calls)
        if (!((*each)->flags & HW_NATIVE) && !hw_is_exhausted(unit))
            follow(l, *each, call);
}

void hw_port_meeting(hw_lockstep *l, const hw_token *call) {
    if (!g_hash_table_contains(l->done, call))
        follow(l, call, call);
}
