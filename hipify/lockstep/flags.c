// A lane that waits for a flag keeps the rest of its wavefront from setting it. So it leaves the
// code between the wait and the write, and comes back when the others have been through.
#include "hipify/lockstep/retries.h"

enum { LONGEST_WAIT = 160 }; // in tokens

static const uint64_t low_warp = UINT32_MAX;

// A plain read of shared memory may be a wait's too, but mostly is not.
static bool is_strong_watch(hw_unit *unit, const hw_token *token) {
    if (hw_access_at(unit, token).kind != HW_WATCHES)
        return false;
    const hw_token *declared = hw_is(token + 1, "(") ? NULL : hw_declaration_of(unit, token);
    return !declared || hw_is_declared_with(declared, "volatile atomic atomic_ref");
}

// Any other loop waits only if it reads what is volatile or atomic.
static bool does_little(hw_range loop) {
    ptrdiff_t length = loop.last - loop.first;
    if (length > LONGEST_WAIT || !hw_is_bounded(loop))
        return length <= LONGEST_WAIT;
    int changes = 0;
    HW_EACH_IN (t, loop)
        changes += hw_is_one_of(t, "++ --")                         ? 1
                   : hw_is_one_of(t, "= += -= *= /= >>= <<= |= &=") ? 2
                                                                    : 0;
    return changes == 1 && length <= LONGEST_WAIT / 4;
}

// Whether a thread of `setters` shares a wavefront with another that waits.
static bool may_hold_up(const hw_wait *w, hw_threads setters) {
    for (int i = 0; i < HW_WAVEFRONTS; i++) {
        uint64_t a = w->threads.lanes[i], b = setters.lanes[i], all = a | b;
        if (w->meets_warp ? (a & low_warp && b & ~low_warp) || (b & low_warp && a & ~low_warp)
                          : a && b && all & (all - 1))
            return true;
    }
    return false;
}

// Whether the setters have waited for the same thing themselves, and so with the others.
static bool have_waited(const hw_wait *w, hw_threads setters) {
    bool is_everyone = true;
    for (int i = 0; i < HW_WAVEFRONTS; i++) {
        if (setters.lanes[i] & ~w->threads.lanes[i])
            return false;
        is_everyone &= !w->threads.lanes[i] || w->threads.lanes[i] == UINT64_MAX;
    }
    return w->spread == HW_SAME_IN_WAVEFRONT && !(w->is_guarded && is_everyone);
}

// The threads that write the place somewhere in the range. False if none does.
static bool find_setters(hw_unit *unit, hw_range range, const hw_token *place, hw_threads *all) {
    const hw_token *inner, *t;
    bool found = false;
    *all = (hw_threads){0};
    for (; (t = hw_find_release(unit, range, place, &inner)); range.first = t + 1) {
        hw_threads threads = hw_threads_at(unit, t);
        if (inner != t)
            hw_keep_common(&threads, hw_threads_at(unit, inner));
        for (int i = 0; i < HW_WAVEFRONTS; i++)
            all->lanes[i] |= threads.lanes[i];
        found = true;
    }
    return found;
}

// Whether the function that waits has drawn the number that it waits for.
static bool draws_ticket(hw_unit *unit, hw_range loop) {
    HW_EACH_IN (t, hw_parts_of(loop.first).condition) {
        const hw_token *declared = t->kind == HW_IDENTIFIER ? hw_declaration_of(unit, t) : NULL;
        if (declared && hw_is(declared + 1, "=") && hw_in_body(declared) &&
            hw_find_write(unit, hw_expression_at(declared + 2), NULL))
            return true;
    }
    return false;
}

static bool is_watch(hw_unit *unit, const hw_token *token, const hw_frame *frame G_GNUC_UNUSED,
                     const void *data G_GNUC_UNUSED) {
    if (!hw_is_one_of(token, "while do"))
        return false;
    hw_range loop = hw_statement_at(token);
    HW_EACH_IN (t, loop)
        if (is_strong_watch(unit, t) && hw_decides_end(loop, t))
            return true;
    return false;
}

// Whether both sides wait, so that neither can be run first.
static bool both_wait(hw_unit *unit, hw_range range, const hw_token *site) {
    hw_range own = hw_parts_of(range.first).body;
    if (!hw_is(range.first, "if") || !hw_holds(own, site))
        return hw_is(range.first, "if") && hw_find_through_calls(unit, own, is_watch, NULL);
    return hw_find_through_calls(unit, (hw_range){own.last + 1, range.last}, is_watch, NULL);
}

// With `is_else`, the setters take the other branch of the `if` that the range starts with.
static void port(hw_lockstep *l, const hw_wait *w, hw_range range, const hw_token *site,
                 const hw_threads *setters, bool is_else) {
    hw_unit *unit = &l->unit;
    bool is_lock = !is_else && !hw_holds(range, w->loop.first) && draws_ticket(unit, w->loop);
    bool is_between_warps = hw_are_in_other_warps(w->threads, *setters) ||
                            (is_else && hw_spread_of(unit, hw_parts_of(range.first).condition,
                                                     true) == HW_SAME_IN_WARP);
    hw_need need = w->is_barrier ? HW_WOULD_STOP : HW_WOULD_HANG;
    if (is_between_warps && both_wait(unit, range, site) && hw_keep_warps_apart(l, site, need))
        return;
    hw_range waiter = hw_function_at(w->loop.first).body;
    if (is_lock
            ? hw_port_held_lock(l, range, site, hw_spacing_at(unit, w->loop.first, waiter.first))
            : hw_retry(l, w, range) || hw_resume(l, w, range) ||
                  hw_defer(l, range, site, is_else ? NULL : setters))
        return;
    hw_wait without_rounds = *w;
    without_rounds.spread = HW_SAME_IN_WAVEFRONT;
    if (w->is_unlikely && !is_else && have_waited(&without_rounds, *setters))
        return;
    if (!w->gives_up && !(is_between_warps && hw_keep_warps_apart(l, site, need)))
        hw_refuse_wait(l, hw_holds(w->loop, site) ? w->loop.first : site,
                       "the thread that ends this wait may be in the same wavefront, and cannot be "
                       "run first");
}

// Lanes that make fewer rounds have not waited for all that the others do.
static void add_rounds(hw_unit *unit, hw_wait *w, hw_range loop, const hw_token *site) {
    hw_spread spread = hw_spread_of(unit, hw_parts_of(loop.first).condition, true);
    const hw_token *open = hw_holds(w->loop, site) ? NULL : hw_arguments_of(site);
    hw_range awaited = open ? hw_inside(open) : hw_parts_of(w->loop.first).condition;
    bool is_same = awaited.first && (open || hw_holds(awaited, site));
    HW_EACH_IN (t, awaited)
        is_same &= t->kind != HW_IDENTIFIER || hw_is(t + 1, "(") ||
                   hw_stands_still(unit, loop, (hw_range){t, t}, false);
    if (spread > HW_SAME_IN_WAVEFRONT)
        w->is_unlikely = is_same && (w->is_unlikely || w->spread == HW_SAME_IN_WAVEFRONT);
    w->spread = MAX(w->spread, spread);
}

// Each of these returns whether there is no need to look further out.

static bool check_other_branch(hw_lockstep *l, hw_wait *w, hw_range statement, const hw_token *site,
                               const hw_token *place) {
    hw_parts parts = hw_parts_of(statement.first);
    if (hw_is_loop(statement) && statement.first != w->loop.first && hw_holds(parts.body, site))
        add_rounds(&l->unit, w, statement, site);
    if (!hw_is(statement.first, "if") || hw_holds(parts.head, site) ||
        hw_spread_of(&l->unit, parts.condition, true) == HW_SAME_IN_WAVEFRONT)
        return false;
    hw_range other = hw_holds(parts.body, site) ? parts.otherwise : parts.body;
    hw_threads setters;
    w->is_guarded = true;
    if (!other.first || !find_setters(&l->unit, other, place, &setters) || !may_hold_up(w, setters))
        return false;
    port(l, w, statement, site, &setters, true);
    return true;
}

static bool check_later(hw_lockstep *l, hw_wait *w, const hw_level *level, const hw_token *site,
                        const hw_token *place) {
    hw_unit *unit = &l->unit;
    const hw_token *last = NULL;
    hw_threads setters, all = {0};
    bool has_barrier = false;
    HW_EACH_STATEMENT (each, ((hw_range){level->statement.last + 1, level->list.last})) {
        if ((has_barrier = hw_find_company(unit, each, HW_WITH_BLOCK)))
            break;
        if (find_setters(unit, each, place, &setters) && may_hold_up(w, setters) &&
            !have_waited(w, setters)) {
            last = each.last;
            for (int i = 0; i < HW_WAVEFRONTS; i++)
                all.lanes[i] |= setters.lanes[i];
        }
        w->meets_warp |= !hw_is(each.first, "if") && hw_find_company(unit, each, HW_WITH_WARP);
    }
    if (last)
        port(l, w, (hw_range){level->statement.first, last}, site, &all, false);
    return last || has_barrier;
}

// The compiler may turn two `if`s into the branches of one, and run those in either order.
static bool check_earlier(hw_lockstep *l, const hw_wait *w, const hw_level *level,
                          const hw_token *site, const hw_token *place) {
    hw_unit *unit = &l->unit;
    hw_range setter = {0}, statement = level->statement;
    hw_threads setters;
    HW_EACH_STATEMENT (each, ((hw_range){level->list.first, statement.first - 1}))
        if (hw_is(each.first, "if") && find_setters(unit, each, place, &setters) &&
            may_hold_up(w, setters) &&
            hw_spread_of(unit, hw_parts_of(each.first).condition, true) != HW_SAME_IN_WAVEFRONT)
            setter = each;
        else if (setter.first && (hw_is(each.first, "hw_syncwarp") ||
                                  hw_find_company(unit, each, HW_WITH_BLOCK | HW_WITH_WARP)))
            setter = (hw_range){0};
    if (setter.first && hw_ends_in_jump(hw_parts_of(setter.first).body)) {
        port(l, w, (hw_range){setter.first, statement.last}, site, &setters, true);
        return true;
    }
    if (setter.first && w->is_guarded && g_hash_table_add(l->done, (void *)setter.first)) {
        hw_source *file = hw_file_with(unit, setter.first);
        hw_insert_after(file, setter.last, " hw_syncwarp();");
        hw_need_support(file, setter.first, HW_SUPPORT_WARP);
    }
    return false;
}

// A lambda with no name is taken to run where it stands.
static GArray *callers_of(hw_unit *unit, const hw_function *function) {
    GArray *calls = hw_calls_of(unit, function);
    const hw_token *open = function->body.first ? function->body.first - 1 : NULL;
    if (open && !calls->len && !function->name && hw_function_at(open).body.first)
        g_array_append_val(calls, open);
    return calls;
}

static void follow(hw_lockstep *l, hw_wait w, const hw_token *site, const hw_token *place,
                   int depth) {
    if (hw_is_exhausted(&l->unit))
        return;
    hw_function function = hw_function_at(site);
    hw_level levels[HW_MAX_LEVELS];
    int count = place && !hw_is_in_turns(l, site) ? hw_levels_at(function.body, site, levels) : 0;
    for (int i = 0; i < count; i++)
        if (hw_is_region(levels[i].statement))
            return;
    if (count)
        hw_keep_common(&w.threads, hw_threads_at(&l->unit, site));
    for (int i = count; i-- > 0;) {
        if (hw_holds(w.loop, levels[i].statement.first) && levels[i].statement.first > w.loop.first)
            continue;
        if (check_other_branch(l, &w, levels[i].statement, site, place) ||
            (!w.is_barrier && check_later(l, &w, &levels[i], site, place)) ||
            check_earlier(l, &w, &levels[i], site, place))
            return;
    }
    if (!count || function.is_kernel || depth == HW_DEEPEST_CALLER)
        return;
    g_autoptr(GArray) calls = callers_of(&l->unit, &function);
    HW_EACH (hw_token *, call, calls)
        if (!((*call)->flags & HW_NATIVE))
            follow(l, w, *call, hw_place_at_call(&l->unit, &function, place, *call), depth + 1);
}

// Whether the function around the site, or one that leads there, writes the place at all.
static bool leads_to_setter(hw_unit *unit, const hw_token *site, const hw_token *place,
                            GHashTable *seen, int depth) {
    hw_function function = hw_function_at(site);
    if (!place || !g_hash_table_add(seen, g_strdup_printf("%p %.*s", (void *)function.body.first,
                                                          (int)place->length, place->text)))
        return false;
    if (hw_find_release(unit, function.body, place, NULL))
        return true;
    g_autoptr(GArray) calls = callers_of(unit, &function);
    HW_EACH (hw_token *, call, calls)
        if (!function.is_kernel && depth < HW_DEEPEST_CALLER && !hw_is_exhausted(unit) &&
            leads_to_setter(unit, *call, hw_place_at_call(unit, &function, place, *call), seen,
                            depth + 1))
            return true;
    return false;
}

static bool has_setter(hw_unit *unit, const hw_token *site, const hw_token *place) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return leads_to_setter(unit, site, place, seen, 0);
}

void hw_port_wait(hw_lockstep *l, hw_range loop, const hw_token *site, const hw_token *place) {
    hw_unit *unit = &l->unit;
    if (hw_is_in_turns(l, site))
        return;
    if (is_strong_watch(unit, site) || hw_arguments_of(site))
        hw_link_hidden_calls(unit);
    if (!has_setter(unit, site, place)) {
        if (!hw_may_have_other_name(unit, place) || hw_is_bounded(loop) ||
            !has_setter(unit, site, hw_any_flag))
            return;
        place = hw_any_flag;
    }
    hw_parts parts = hw_parts_of(loop.first);
    hw_range read = hw_access_at(unit, site).address;
    if (!read.first && hw_arguments_of(site))
        read = hw_inside(hw_arguments_of(site));
    hw_wait w = {.loop = loop,
                 .spread = hw_spread_of(unit, parts.condition, true),
                 .threads = hw_threads_at(unit, site),
                 .meets_warp = hw_find_company(unit, loop, HW_WITH_WARP),
                 .gives_up = hw_is_bounded(loop) && !does_little(loop)};
    if (read.first && !hw_holds(parts.condition, site) && !w.meets_warp)
        w.spread = MAX(w.spread, hw_spread_of(unit, hw_expression_at(read.first), false));
    follow(l, w, site, place, 0);
}

void hw_port_waiting_call(hw_lockstep *l, const hw_token *member) {
    hw_unit *unit = &l->unit;
    hw_range object = hw_object_of(member), call = {object.first, hw_partner(member + 1)};
    const hw_token *place = hw_place_of(unit, object, NULL);
    if (!place || g_hash_table_contains(l->done, member) || !hw_is_device_code(unit, member) ||
        !has_setter(unit, member, place))
        return;
    const hw_token *declared = hw_declaration_of(unit, place);
    hw_wait w = {.loop = call,
                 .spread = hw_spread_of(unit, (hw_range){member + 1, call.last}, false),
                 .threads = hw_threads_at(unit, member),
                 .is_barrier = !declared || !hw_is_declared_with(declared, "atomic atomic_ref")};
    w.spread = MAX(w.spread, hw_spread_of(unit, object, false));
    follow(l, w, member, place, 0);
}

typedef struct {
    hw_range loop;
    const hw_token **place;
    bool does_little;
} watch;

static bool watches(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *data) {
    const watch *w = data;
    if (!w->does_little && !is_strong_watch(unit, token))
        return false;
    if (!frame && token->kind == HW_IDENTIFIER && !hw_is(token + 1, "(") &&
        !hw_stands_still(unit, w->loop,
                         (hw_range){token, hw_is(token + 1, "[") ? hw_next(token + 1) - 1 : token},
                         hw_is(token + 1, "[")))
        return false;
    hw_access access = hw_access_at(unit, token);
    if (access.kind != HW_WATCHES || !access.address.first)
        return false;
    while (frame && frame->caller)
        frame = frame->caller;
    const hw_token *open = frame ? hw_arguments_of(frame->call) : NULL;
    *w->place = hw_place_of(unit, access.address, frame);
    return *w->place &&
           hw_stands_still(unit, w->loop, open ? hw_inside(open) : access.address, true);
}

// Whether the loop is short enough to be idle, or could read past the compiler's caching.
static bool may_watch(hw_unit *unit, hw_range loop) {
    if (loop.last - loop.first <= LONGEST_WAIT / 6 ||
        unit->source->unit_libraries & HW_LIBRARY_SHARED_OBJECTS)
        return true;
    HW_EACH_IN (t, loop)
        if (hw_is_one_of(t, "atomicAdd atomicOr atomicCAS __ldcv __ldcg __threadfence __nanosleep"))
            return true;
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        if (hw_has_one_of(files->pdata[i], "volatile"))
            return true;
    return false;
}

// `for (;;) if (*turn == mine) { work(); *turn = next; break; }` ends, so long as the compiler
// leaves the work in the loop.
static void keep_in_loop(hw_lockstep *l, hw_range loop, const hw_token *site,
                         const hw_token *place) {
    hw_range body = hw_parts_of(loop.first).body;
    const hw_token *write;
    if (hw_holds(body, site) && !hw_is(body.first + 1, "HW_STAY_IN_LOOP") &&
        !hw_is_in_turns(l, site) &&
        hw_find_release(&l->unit, (hw_range){site + 1, body.last}, place, &write) &&
        hw_access_at(&l->unit, write).kind == HW_WRITES)
        hw_prepend(l, body, "HW_STAY_IN_LOOP");
}

// `while (!ready) {}` may call an operator, and `while (!test(flag)) {}` a pointer.
static void link_objects_in(hw_unit *unit, hw_range loop) {
    bool has_object = false;
    HW_EACH_IN (t, loop)
        has_object |= t->kind == HW_IDENTIFIER && !hw_is(t - 1, "&");
    if (has_object && hw_parts_of(loop.first).body.first && !hw_find_effect(unit, loop))
        hw_link_hidden_calls(unit);
}

static bool watches_strongly(hw_unit *unit, const hw_token *token,
                             const hw_frame *frame G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {
    return is_strong_watch(unit, token);
}

// In the loop's condition, or in that of one of its own `if`s, or in a variable for those.
static bool has_strong_watch(hw_unit *unit, hw_range loop) {
    hw_parts parts = hw_parts_of(loop.first);
    if (hw_find_through_calls(unit, parts.condition, watches_strongly, NULL))
        return true;
    HW_EACH_IN (t, parts.body) {
        hw_range value = {0};
        if (hw_is(t, "if") && hw_ends_in_jump(hw_parts_of(t).body))
            value = hw_parts_of(t).condition;
        else if (hw_is(t, "=") && t[-1].kind == HW_IDENTIFIER &&
                 hw_mentions(parts.condition, t - 1))
            value = hw_expression_at(t + 1);
        if (hw_find_through_calls(unit, value, watches_strongly, NULL))
            return true;
    }
    return false;
}

void hw_port_flag(hw_lockstep *l, hw_range loop) {
    hw_unit *unit = &l->unit;
    const hw_token *place, *t;
    if (!may_watch(unit, loop) || !hw_is_device_code(unit, loop.first))
        return;
    bool is_idle = does_little(loop);
    if (is_idle)
        link_objects_in(unit, loop);
    else if (!has_strong_watch(unit, loop))
        return;
    for (hw_range rest = loop;
         (t = hw_find_through_calls(unit, rest, watches, &(watch){loop, &place, is_idle}));
         rest.first = t + 1) {
        if (!hw_decides_end(loop, t))
            continue;
        if (hw_find_company(unit, loop, HW_WITH_BLOCK))
            return;
        if (hw_find_write(unit, loop, place))
            keep_in_loop(l, loop, t, place);
        else
            hw_port_wait(l, loop, t, place);
        return;
    }
}
