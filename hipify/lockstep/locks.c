// A lane that has a lock cannot go on while others of its wavefront spin on it. So the lanes take
// turns, from the statement that takes the lock to the one that releases it.
#include "hipify/lockstep/waits.h"

enum { WARP = 32, WAVEFRONT = 64 };

typedef struct {
    const hw_token *attempt; // the atomic swap
    hw_range loop;           // that repeats it; no first token until that is found
    const hw_token *loop_site, *loop_place;
    bool is_doubtful; // it may be no lock, or may end by itself
    int spacing;
} lock;

// Where a block has rows, each may have a thread whose threadIdx.x is 0.
static bool has_rows(hw_range body) {
    HW_EACH_IN (t, body)
        if (hw_is(t, "threadIdx") && hw_is_one_of(t + 2, "y z"))
            return true;
    return false;
}

static bool is_alone(hw_unit *unit, const hw_token *site, int spacing) {
    return spacing == WAVEFRONT || hw_spacing_at(unit, site, NULL) == WAVEFRONT;
}

bool hw_port_held_lock(hw_lockstep *l, hw_range held, const hw_token *site, int spacing) {
    hw_unit *unit = &l->unit;
    int width = WARP;
    // Lanes that meet while they hold a lock do not contend for it.
    if (hw_find_company(unit, held, HW_WITH_WARP)) {
        if (unit->source->options->native_warp)
            return true;
    } else {
        if (spacing < WARP)
            width = MIN(MAX(spacing, hw_spacing_at(unit, site, held.first)), WARP);
        if (width == 1 && hw_find_company(unit, held, HW_WITH_SOME_LANES))
            return false;
    }
    return hw_add_region(l, (hw_region){HW_TURNS, held, site, width, NULL});
}

static void leave(hw_lockstep *l, const lock *k) {
    if (!k->is_doubtful)
        hw_port_wait(l, k->loop, k->loop_site, k->loop_place);
}

static void settle(hw_lockstep *l, const lock *k, hw_range held, const hw_token *site) {
    // A function that picks a lane of each warp is made for warps that contend.
    if (k->spacing == WARP && ((hw_is_in_turns(l, held.first) && hw_is_in_turns(l, held.last)) ||
                               hw_port_held_lock(l, held, site, k->spacing)))
        return;
    bool alone = is_alone(&l->unit, site, k->spacing);
    if (alone && !has_rows(hw_function_at(site).body))
        leave(l, k);
    else if (!hw_port_held_lock(l, held, site, k->spacing) && !alone && !k->is_doubtful)
        hw_refuse_lock(l, site,
                       "lanes of one wavefront contend for this lock, and cannot take turns at the "
                       "code that holds it");
}

// Whether `site` declares an object whose destructor writes to memory.
static bool is_guard(hw_unit *unit, const hw_token *site) {
    const hw_token *close = hw_template_close(site + 1);
    if ((close ? close : site)[1].kind == HW_IDENTIFIER)
        HW_EACH (hw_function, each, hw_definitions_of(unit, site))
            if (hw_is(each->name - 1, "~") && hw_find_write(unit, each->body, NULL))
                return true;
    return false;
}

// The condition under which a statement does something, if it is an `if` with one branch.
static hw_range sole_condition(hw_range statement) {
    hw_parts parts = hw_parts_of(statement.first);
    return hw_is(statement.first, "if") && !parts.otherwise.first ? parts.condition : (hw_range){0};
}

// Whether the lock is free after `releasing`, if `taking` has taken it.
static bool surely_releases(hw_unit *unit, hw_range taking, hw_range releasing) {
    hw_range before = sole_condition(taking), after = sole_condition(releasing);
    if (!after.first)
        return true;
    const hw_token *body = hw_parts_of(releasing.first).body.first;
    return hw_spacing_at(unit, body, releasing.first) > 1 ||
           (before.first && hw_are_alike(before, after) &&
            hw_stands_still(unit, (hw_range){taking.first, releasing.last}, after, false));
}

// Looks for the release in the rest of a statement's list, and returns whether the lock is dealt
// with. `held` gets the statements up to a release that may be skipped. Threads that meet at a
// barrier while they hold a lock do not contend for it.
static bool find_release(hw_lockstep *l, const lock *k, const hw_level *level, const hw_token *site,
                         const hw_token *place, hw_range *held) {
    hw_unit *unit = &l->unit;
    hw_range statement = level->statement, last = {0};
    bool is_scoped = is_guard(unit, site) && hw_parent(site) == hw_parent(statement.first);
    bool is_sure = is_scoped;
    if (is_scoped ||
        (held->first && hw_is_loop(statement) && !hw_find_company(unit, statement, HW_WITH_BLOCK)))
        last = statement;
    HW_EACH_STATEMENT (each, ((hw_range){statement.last + 1, level->list.last})) {
        if (hw_find_company(unit, each, HW_WITH_BLOCK)) {
            if (is_scoped || (!last.first && !held->first)) {
                leave(l, k);
                return true;
            }
            is_sure = true;
            break;
        }
        if (is_scoped || hw_find_release(unit, each, place, NULL)) {
            last = each;
            is_sure = is_scoped || surely_releases(unit, statement, each);
        }
    }
    if (last.first)
        *held = (hw_range){statement.first, last.last};
    if (is_sure)
        settle(l, k, *held, site);
    return is_sure;
}

// `while (!done) if (try_lock()) { work(); unlock(); done = true; }` needs no turns, so long as the
// compiler leaves the work in the loop.
static bool is_released_in(hw_lockstep *l, hw_range loop, const hw_token *site,
                           const hw_token *place) {
    hw_range body = hw_parts_of(loop.first).body;
    const hw_token *open = hw_arguments_of(site);
    if (!hw_holds(body, site) ||
        !hw_find_release(&l->unit, (hw_range){hw_next(open ? open : site), body.last}, place, NULL))
        return false;
    if (!hw_is(body.first + 1, "HW_STAY_IN_LOOP") &&
        !hw_find_company(&l->unit, body, HW_WITH_BLOCK))
        hw_prepend(l, body, "HW_STAY_IN_LOOP");
    return true;
}

// A loop around a compare-and-swap that expects what it has last read always has a winner.
static bool tries_the_same(hw_unit *unit, hw_range code, const hw_token *site, const lock *k) {
    if (site != k->attempt) {
        const hw_token *open = hw_arguments_of(site);
        return !open || hw_stands_still(unit, code, hw_inside(open), true);
    }
    hw_access access = hw_access_at(unit, site);
    const hw_token *expected = access.expected.first;
    if (hw_is(site, "atomicExch") && !hw_stands_still(unit, code, hw_argument_at(site, 1), true))
        return false;
    bool is_reset = !expected || !hw_is_member_access(site);
    HW_EACH_IN (t, code)
        is_reset = is_reset || (hw_same(t, expected) && hw_is(t + 1, "="));
    return is_reset && hw_stands_still(unit, code, access.expected, false) &&
           !(expected && hw_is_char(expected, "*")) &&
           hw_stands_still(unit, code, access.address, true);
}

// `atomicCAS(count, seen, seen - 1)` or `atomicSub(count, 1)`, as a semaphore is taken.
static bool counts(const hw_token *attempt) {
    hw_range expected = hw_argument_at(attempt, 1), next = hw_argument_at(attempt, 2);
    if (hw_is_one_of(attempt, "atomicAdd atomicSub"))
        return true;
    return next.first && next.last == next.first + 2 && hw_same(next.first, expected.first) &&
           hw_is_char(next.first + 1, "+-") && hw_is(next.last, "1");
}

// A loop that takes a semaphore gives back what it took in vain, or tests the count first.
static bool takes_semaphore(hw_unit *unit, hw_range loop, const hw_token *site,
                            const hw_token *place) {
    if (!counts(site))
        return false;
    if (hw_is_one_of(site, "atomicAdd atomicSub"))
        return hw_find_write(unit, (hw_range){hw_next(site + 1), loop.last}, place);
    HW_EACH_IN (t, loop)
        if (hw_same(t, hw_argument_at(site, 1).first) && hw_is_one_of(t + 1, "== != < <= > >=") &&
            hw_is_one_of(t + 3, "|| && )") && hw_is_one_of(hw_parent(t) - 1, "if while") &&
            (t[2].kind == HW_LITERAL || hw_is_char(t + 1, "<>") || hw_is(t + 1, ">=")))
            return true;
    return false;
}

// Whether a loop whose swap expects what it has last read may still go round without a winner: it
// expects only some of the bits, or makes its attempt only for some values.
static bool may_idle(hw_unit *unit, hw_range loop, const hw_token *site) {
    hw_access access = hw_access_at(unit, site);
    const hw_token *expected = access.expected.first;
    if (!expected || !hw_stands_still(unit, loop, access.address, true))
        return false;
    hw_parts parts = hw_parts_of(loop.first);
    HW_EACH_IN (t, loop) {
        if (hw_same(t, expected) && hw_is(t + 1, "="))
            HW_EACH_IN (sign, hw_expression_at(t + 2))
                if (hw_is(sign, "&") && hw_is(sign + 1, "~"))
                    return true;
        if (t < site && hw_is(t, "if") && hw_mentions(hw_inside(t + 1), expected) &&
            (hw_is(hw_parts_of(t).body.first, "continue") ||
             (hw_holds(hw_parts_of(t).body, site) && !hw_parts_of(t).otherwise.first &&
              !hw_mentions(parts.condition, expected))))
            return true;
        if (t < site && hw_is(t, hw_holds(parts.condition, t) ? "||" : "&&") &&
            hw_parent(t) == hw_parent(hw_start_of_access(site) ?: site) &&
            hw_mentions(hw_expression_at(t + 1), expected))
            return true;
    }
    return false;
}

// `while (*lock != mine) atomicCAS(lock, 0, mine);`
static bool reads_back(hw_unit *unit, hw_range loop, const hw_token *site, const hw_token *place) {
    return g_str_has_prefix(site->text, "atomicCAS") &&
           hw_access_at(unit, site).kind == HW_WRITES &&
           hw_mentions(hw_parts_of(loop.first).condition, place);
}

// The statements from a label to this one, if it ends in a jump back to there.
static hw_range loop_by_goto(const hw_level *level) {
    const hw_token *jump = level->statement.last - 2 - hw_is(level->statement.last, "}");
    if (hw_is(jump, "goto"))
        HW_EACH_STATEMENT (each, ((hw_range){level->list.first, level->statement.first}))
            if (hw_same(each.first, jump + 1) && hw_is(each.first + 1, ":"))
                return (hw_range){each.first, level->statement.last};
    return (hw_range){0};
}

// Returns whether the statement may be the loop that takes a lock, or lies within one.
static bool read_loop(hw_lockstep *l, lock *k, hw_level *level, const hw_token *site,
                      const hw_token *place) {
    hw_unit *unit = &l->unit;
    hw_range loop = level->statement, jumping = loop_by_goto(level);
    const hw_token *test = hw_parts_of(loop.first).head.first;
    if (jumping.first && tries_the_same(unit, jumping, site, k) && !counts(k->attempt)) {
        level->statement = jumping;
        *k = (lock){k->attempt, jumping, site, place, true, k->spacing};
        return true;
    }
    if (loop.first == site && hw_is_one_of(site, "asm __asm__") && hw_has_text_in(site, "bra")) {
        *k = (lock){k->attempt, loop, site, place, true, k->spacing};
        return true;
    }
    if (!hw_is_loop(loop) || (test && hw_is_one_of(test, "0 false") && hw_is(test + 1, ")")))
        return true;
    bool is_unusual = reads_back(unit, loop, site, place);
    if (!is_unusual && !hw_decides_end(loop, site))
        return false;
    bool is_semaphore = takes_semaphore(unit, loop, site, place);
    if (!is_semaphore && hw_is_one_of(k->attempt, "atomicAdd atomicSub"))
        return false;
    bool is_same = is_semaphore || tries_the_same(unit, loop, site, k);
    bool is_counting = hw_is_one_of(k->attempt, HW_COUNTING_ATOMICS);
    is_unusual |= is_counting || (!is_same && may_idle(unit, loop, site));
    is_same |= is_unusual && !is_counting;
    bool is_released =
        (is_same || !hw_is(loop.first, "for")) && is_released_in(l, loop, site, place);
    *k = (lock){k->attempt, loop, site, place, is_unusual || is_released || hw_is_bounded(loop),
                k->spacing};
    return is_same && (!is_released || hw_find_escape(hw_parts_of(loop.first).body));
}

static bool has_kernel(hw_unit *unit) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        if (hw_has_one_of(files->pdata[i], "__global__"))
            return true;
    return false;
}

// The lock is still held where a kernel ends, or a function that nothing here calls.
static void never_released(hw_lockstep *l, const lock *k, const hw_function *function,
                           const hw_token *site) {
    hw_unit *unit = &l->unit;
    if (!k->loop.first || k->is_doubtful ||
        (!function->is_kernel && has_kernel(unit) && !hw_is_called_unseen(unit, function)))
        return;
    if (hw_clears(k->attempt) || is_alone(unit, site, k->spacing) ||
        (function->is_kernel &&
         hw_spread_of(unit, hw_access_at(unit, k->attempt).address, false) >= HW_SAME_IN_WARP))
        leave(l, k);
    else
        hw_refuse_lock(l, site,
                       "lanes of one wavefront may contend for this lock, and the code that "
                       "releases it was not found");
}

static void follow(hw_lockstep *l, lock k, const hw_token *site, const hw_token *place, int depth) {
    hw_unit *unit = &l->unit;
    hw_function function = hw_function_at(site);
    hw_level levels[HW_MAX_LEVELS];
    int count = place && !hw_is_exhausted(unit) ? hw_levels_at(function.body, site, levels) : 0;
    for (int i = 0; i < count; i++)
        if (hw_is_region(levels[i].statement))
            return;
    hw_range held = {0};
    for (int i = count; i-- > 0;) {
        if (!k.loop.first && !read_loop(l, &k, &levels[i], site, place))
            return;
        if (k.loop.first && !k.is_doubtful)
            hw_link_hidden_calls(unit);
        if (k.loop.first && find_release(l, &k, &levels[i], site, place, &held))
            return;
    }
    bool may_be_renamed = function.is_kernel && k.loop.first && !k.is_doubtful && !held.first &&
                          hw_may_have_other_name(unit, place);
    for (int i = count; may_be_renamed && i-- > 0;)
        if (levels[i].statement.first <= k.loop.first || !hw_holds(function.body, k.loop.first))
            if (find_release(l, &k, &levels[i], site, hw_any_flag, &held))
                return;
    // The callers may have the rest of the releases.
    if (held.first) {
        settle(l, &k, held, site);
        k.is_doubtful = true;
    }
    if (!count ||
        (!k.loop.first && (counts(k.attempt) || !tries_the_same(unit, function.body, site, &k))))
        return;
    if (hw_is_called_unseen(unit, &function))
        hw_link_calls_of(unit, &function);
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    if (function.is_kernel || !calls->len || depth == HW_DEEPEST_CALLER) {
        never_released(l, &k, &function, site);
        return;
    }
    if (k.spacing < WARP)
        k.spacing = MAX(k.spacing, hw_spacing_at(unit, site, function.body.first));
    HW_EACH (hw_token *, call, calls)
        if (!((*call)->flags & HW_NATIVE) && !hw_is_exhausted(unit))
            follow(l, k, *call, hw_place_at_call(unit, &function, place, *call), depth + 1);
}

void hw_port_lock(hw_lockstep *l, const hw_token *attempt) {
    hw_access access = hw_access_at(&l->unit, attempt);
    bool is_cudas = attempt->kind == HW_IDENTIFIER && !hw_is_member_access(attempt);
    bool is_tested = access.kind == HW_WRITES && (hw_is_one_of(attempt, HW_COUNTING_ATOMICS) ||
                                                  g_str_has_prefix(attempt->text, "atomicCAS"));
    if ((access.kind == HW_TRIES || is_tested) &&
        (is_cudas || hw_is_device_code(&l->unit, attempt)))
        follow(l, (lock){.attempt = attempt, .spacing = 1}, attempt,
               hw_place_of(&l->unit, access.address, NULL), 0);
}
