// In CUDA a warp function waits for the lanes that skip it, and they may join it later: in another
// round of a loop, behind `||`, or in a later statement. A wavefront cannot wait there, so such
// code gets the watch of support/latecomers.h, which stops the kernel if that happens.
#include "hipify/lockstep/partners.h"

typedef struct {
    const hw_token *call;
    hw_range mask;   // as near the site as it can be followed
    bool is_skipped; // by some lanes of a warp, within the code that has been looked at
} trail;

// A condition that has been given a meeting or a test parts no lanes any more.
static bool may_part(hw_lockstep *l, const trail *t, hw_range condition) {
    return condition.first && !g_hash_table_contains(l->done, condition.last) &&
           !hw_is_one_of(condition.first, "hw_same_in_warp hw_same_in_mask") &&
           hw_spread_in_tiles(&l->unit, condition, true, hw_lanes_of(&l->unit, t->call)) >
               HW_SAME_IN_WARP;
}

// Whether an operand before `&&`, `||` or `?` decides if the site is evaluated.
static bool is_skipped_in_expression(hw_lockstep *l, const trail *t, hw_range statement,
                                     const hw_token *site) {
    for (const hw_token *inner = site; inner && inner > statement.first; inner = hw_parent(inner)) {
        const hw_token *first = inner, *sign = NULL;
        while (first > statement.first && first[-1].partner <= 0 &&
               !hw_is_one_of(first - 1, "= += -= *= |= &= , ; return")) {
            first += MIN(first[-1].partner, 0) - 1;
            sign = !sign && hw_is_one_of(first, "&& || and or ?") ? first : sign;
        }
        if (sign && may_part(l, t, (hw_range){first, sign - 1}))
            return true;
    }
    return false;
}

// Lanes that leave a kernel never come.
static bool is_skipped_by_jump(hw_lockstep *l, const trail *t, const hw_level *level) {
    bool is_kernel = hw_function_at(level->statement.first).is_kernel;
    HW_EACH_STATEMENT (each, ((hw_range){level->list.first, level->statement.first - 1})) {
        hw_parts parts = hw_is(each.first, "if") ? hw_parts_of(each.first) : (hw_parts){0};
        if (hw_ends_in_jump(parts.body) &&
            !(is_kernel && hw_is(parts.body.last - 1 - hw_is(parts.body.last, "}"), "return")) &&
            may_part(l, t, parts.condition))
            return true;
    }
    return false;
}

// Whether all lanes stop at a statement, at something else than the call.
static bool holds_up_all(hw_unit *unit, const trail *t, hw_range statement) {
    return hw_find_company(unit, statement, HW_WITH_BLOCK) ||
           (!hw_parts_of(statement.first).body.first &&
            hw_find_company(unit, statement, HW_WITH_WARP) &&
            (hw_is(t->call, "__syncwarp") || !hw_find_like(unit, statement, t->call)));
}

// A mask that is worked out anew names the lanes that are there.
static bool keeps_mask(hw_unit *unit, const trail *t, hw_range range) {
    int64_t number;
    return !hw_holds(range, t->mask.first) || hw_constant(unit, t->mask, NULL, &number) ||
           hw_stands_still(unit, range, t->mask, false);
}

static bool can_come_round(hw_unit *unit, const trail *t, hw_range loop, const hw_token *site) {
    hw_parts parts = hw_parts_of(loop.first);
    if (!parts.body.first || hw_is_one_of(parts.condition.first, "0 false") ||
        !keeps_mask(unit, t, loop))
        return false;
    HW_EACH_STATEMENT (each,
                       (hw_is(parts.body.first, "{") ? hw_inside(parts.body.first) : parts.body))
        if (!hw_holds(each, site) && holds_up_all(unit, t, each))
            return false;
    return true;
}

// The last token of the later statements that have such a call, or NULL. Returns whether lanes get
// through all of the list.
static bool find_later(hw_unit *unit, const trail *t, const hw_level *level,
                       const hw_token **last) {
    HW_EACH_STATEMENT (each, ((hw_range){level->statement.last + 1, level->list.last})) {
        if (hw_is_one_of(each.first, "case default") || holds_up_all(unit, t, each))
            return false;
        if (hw_find_like(unit, each, t->call) &&
            keeps_mask(unit, t, (hw_range){level->statement.first, each.last}))
            *last = each.last;
    }
    return true;
}

typedef struct {
    hw_lockstep *l;
    const hw_token *call;
    const char *check;
} watcher;

static bool watch_if_like(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                          const void *data) {
    const watcher *w = data;
    if (!(token->flags & HW_NATIVE) && hw_is_like(unit, token, frame, w->call))
        hw_check_call(w->l, token, w->check, HW_SUPPORT_LATECOMERS);
    return false;
}

// The block opens before a #pragma, which belongs to the first statement, and may close after an
// #endif. False if an #if would part its braces.
static bool make_block(hw_lockstep *l, hw_range range) {
    hw_source *file = hw_file_with(&l->unit, range.first);
    HW_EACH (hw_range, other, l->watches)
        if (hw_holds(*other, range.first) && hw_holds(*other, range.last))
            return true;
    hw_range outer = range;
    if (!(range.first->flags & HW_IN_DIRECTIVE)) {
        const hw_directive *before = hw_directive_after(file, range.first - 1);
        outer.first -=
            before < hw_directive_after(file, range.first) && hw_is(before->hash + 1, "pragma");
        outer.last += !hw_has_whole_chains(file, outer.first, outer.last);
        if (!hw_has_whole_chains(file, outer.first, outer.last))
            return false;
    }
    if (outer.first < range.first)
        hw_insert_after(file, outer.first, " { HW_WATCH_LANES;");
    if (outer.last > range.last)
        hw_insert_before(file, outer.last, "} ");
    hw_wrap(file, range, outer.first < range.first ? "" : "{ HW_WATCH_LANES; ",
            outer.last > range.last        ? ""
            : hw_is_char(range.last, ";}") ? " }"
                                           : "; }");
    hw_need_support(file, range.first, HW_SUPPORT_LATECOMERS);
    g_array_append_val(l->watches, range);
    return true;
}

// The block takes in the rest of the list if it would hide a declaration. Without one, no lane may
// be missing at all.
static void watch(hw_lockstep *l, const trail *t, hw_range range, hw_range list) {
    if (hw_only_merges(&l->unit, t->call, range))
        return;
    hw_range block = range;
    HW_EACH_STATEMENT (each, range)
        block.last = hw_first_declared(each) ? list.last : block.last;
    watcher w = {l, t->call, make_block(l, block) ? "hw_watched" : "hw_all_here"};
    hw_check_call(l, t->call, w.check, HW_SUPPORT_LATECOMERS);
    hw_find_through_calls(&l->unit, range, watch_if_like, &w);
}

// Returns whether lanes that skip the site can get past the level's statements.
static bool check_level(hw_lockstep *l, trail *t, const hw_level *level, const hw_token *site) {
    hw_unit *unit = &l->unit;
    hw_range statement = level->statement;
    hw_parts parts = hw_parts_of(statement.first);
    const hw_token *last = NULL;
    if (!hw_holds(parts.body, site) && !hw_holds(parts.otherwise, site) &&
        !hw_is(statement.first, "{")) {
        t->is_skipped = t->is_skipped || is_skipped_in_expression(l, t, statement, site);
        const hw_token *first = t->is_skipped ? hw_find_like(unit, statement, t->call) : NULL;
        if (first && hw_find_like(unit, (hw_range){first + 1, statement.last}, t->call))
            last = statement.last;
    }
    if (hw_is_loop(statement) && t->is_skipped) {
        if (!can_come_round(unit, t, statement, site))
            return hw_is_one_of(parts.condition.first, "0 false");
        last = statement.last;
    }
    t->is_skipped = t->is_skipped || (!hw_holds(parts.head, site) &&
                                      !hw_is(statement.first + 1, "constexpr") &&
                                      may_part(l, t, parts.condition));
    bool goes_on = !t->is_skipped || find_later(unit, t, level, &last);
    if (last)
        watch(l, t, (hw_range){statement.first, last}, level->list);
    t->is_skipped = t->is_skipped || is_skipped_by_jump(l, t, level);
    return goes_on;
}

// A word that the unit does not define may stand for __device__.
static bool may_be_device_code(hw_unit *unit, const hw_function *function) {
    if (!function->name || hw_is_device_code(unit, function->body.first))
        return true;
    for (const hw_token *t = hw_statement_start(function->name); t + 1 < function->name; t++)
        if (t->kind == HW_IDENTIFIER && hw_is_word(t + 1) && !hw_is(t - 1, "::") &&
            !hw_definitions_of(unit, t)->len)
            return true;
    return false;
}

static void follow(hw_lockstep *l, trail t, const hw_token *site) {
    hw_unit *unit = &l->unit;
    hw_function function = hw_function_at(site);
    hw_level levels[HW_MAX_LEVELS];
    if (!function.body.first || (site != t.call && !may_be_device_code(unit, &function)))
        return;
    for (int i = hw_levels_at(function.body, site, levels); i--;)
        if (hw_is_region(levels[i].statement) || !check_level(l, &t, &levels[i], site))
            return;
    if (function.is_kernel || !hw_is_new(l, function.body.first + t.is_skipped, t.call))
        return;
    if (!function.name)
        hw_link_calls_of(unit, &function);
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    HW_EACH (hw_token *, each, calls)
        if (!((*each)->flags & HW_NATIVE) && !hw_is_exhausted(unit))
            follow(l, (trail){t.call, hw_mask_at_call(unit, &function, t.mask, *each), t.is_skipped},
                   *each);
}

void hw_port_latecomers(hw_lockstep *l, const hw_token *call) {
    if (!l->unit.source->options->native_warp)
        follow(l, (trail){call, hw_mask_of(call), false}, call);
}
