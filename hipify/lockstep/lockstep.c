#include "hipify/lockstep/lockstep.h"

#include "hipify/lockstep/partners.h"

enum { LONG_FUNCTION = 8192 }; // in tokens

#define SWAPS                                                                                      \
    "atomicCAS atomicExch atomicOr atomicCAS_block atomicExch_block atomicCAS_system "             \
    "atomicExch_system exchange test_and_set fetch_or compare_exchange_weak "                      \
    "compare_exchange_strong asm __asm__ " HW_COUNTING_ATOMICS

static bool is_live(const hw_token *token) {
    return !(token->flags & (HW_NATIVE | HW_DEAD | HW_NVIDIA));
}

// Charges the unit for reading the code around the token.
static bool is_to_check(hw_lockstep *l, const hw_token *token) {
    if (!is_live(token) || hw_is_exhausted(&l->unit))
        return false;
    const hw_token *outermost = token;
    for (const hw_token *t = token; t; t = hw_parent(t))
        if (!hw_is(t, "{") ||
            !(hw_brace_kind(t) == HW_NAMESPACE_BRACE || hw_brace_kind(t) == HW_CLASS_BRACE))
            outermost = t;
    size_t length = outermost->partner > 0 ? (size_t)outermost->partner : LONG_FUNCTION / 8;
    l->unit.work += length * (1 + length / LONG_FUNCTION);
    return true;
}

// A sum takes a semaphore only if its result is compared, and most PTX swaps nothing.
static bool may_try(hw_unit *unit, const hw_token *token) {
    if (hw_is_one_of(token, "asm __asm__"))
        return hw_access_at(unit, token).kind == HW_TRIES;
    return !hw_is_one_of(token, HW_COUNTING_ATOMICS) ||
           hw_is_one_of(hw_next(token + 1), "< <= > >= == !=");
}

static void port_locks(hw_lockstep *l, hw_source *source) {
    HW_EACH_OF (token, source, SWAPS)
        if (may_try(&l->unit, token) && is_to_check(l, token))
            hw_port_lock(l, token);
}

// A `for` that waits has no step, or no condition.
static bool may_wait(const hw_token *keyword) {
    if (hw_is(keyword, "do"))
        return !hw_is_one_of(hw_next(keyword + 1) + 2, "0 false");
    if (hw_is(keyword, "for"))
        return keyword[1].partner &&
               (hw_is(hw_partner(keyword + 1) - 1, ";") || hw_is(keyword + 2, ";"));
    const hw_token *body = hw_is(keyword - 1, "}") ? hw_partner(keyword - 1) : NULL;
    return !(body && hw_is(body - 1, "do"));
}

static void port_flags(hw_lockstep *l, hw_source *source) {
    if (source->unit_libraries & HW_LIBRARY_SHARED_OBJECTS)
        HW_EACH_OF (token, source, "wait wait_parity arrive_and_wait")
            if (hw_is_member_access(token) && hw_is(token + 1, "(") && token[1].partner &&
                hw_may_be_shared_object(&l->unit, token) && is_to_check(l, token))
                hw_port_waiting_call(l, token);
    if (!(source->libraries & HW_LIBRARY_DEVICE))
        return;
    HW_EACH_OF (token, source, "while do for")
        if (may_wait(token) && is_to_check(l, token))
            hw_port_flag(l, hw_statement_at(token));
}

static void port_barriers(hw_lockstep *l, hw_source *source) {
    if (!(source->libraries & HW_LIBRARY_DEVICE) || source->options->native_warp)
        return;
    HW_EACH_OF (token, source, "asm __asm__ " HW_BARRIER_WAITS)
        if (hw_waits_at_barrier(&l->unit, token) && is_to_check(l, token))
            hw_port_barrier(l, token);
}

static void each_warp_call(hw_lockstep *l, hw_source *source,
                           void (*rule)(hw_lockstep *, const hw_token *)) {
    if (source->unit_libraries & HW_LIBRARY_CG)
        HW_EACH_OF (token, source, HW_GROUP_CALLS)
            if (is_live(token) && hw_company_at(&l->unit, token, NULL) & HW_WITH_LANES)
                rule(l, token);
    if (!(source->libraries & HW_LIBRARY_WARP_CALLS))
        return;
    HW_EACH_NAMED (token, source)
        if (hw_names[token->name].support == HW_SUPPORT_WARP && is_live(token) &&
            strstr(hw_names[token->name].cuda, "sync") && hw_company_at(&l->unit, token, NULL))
            rule(l, token);
}

static void port_meeting(hw_lockstep *l, const hw_token *call) {
    if (is_to_check(l, call))
        hw_port_meeting(l, call);
}

static void port_meetings(hw_lockstep *l, hw_source *source) {
    each_warp_call(l, source, port_meeting);
}

static void port_latecomer(hw_lockstep *l, const hw_token *call) {
    if (is_to_check(l, call))
        hw_port_latecomers(l, call);
}

static void port_latecomers(hw_lockstep *l, hw_source *source) {
    each_warp_call(l, source, port_latecomer);
}

static void require_all_lanes(hw_lockstep *l, const hw_token *call) {
    hw_check_call(l, call, "hw_all_here", HW_SUPPORT_TURNS);
}

static gboolean is_from(void *key G_GNUC_UNUSED, void *file, void *source) {
    return file == source;
}

// A wait at a barrier needs no message: it stops the kernel if it cannot end. Warp functions are
// made to do the same if lanes are missing.
static void give_up(hw_lockstep *l, void (*rule)(hw_lockstep *, hw_source *)) {
    hw_source *source = l->unit.source;
    l->unit.work = 0;
    if (rule == port_locks || rule == port_flags)
        hw_report(source, source->tokens, HW_ERROR, HW_SPIN_LOCK,
                  "translate only the sources that you build, or use 'hipwright build'",
                  "this file's %s lead too far to check for %s",
                  rule == port_locks ? "atomic swaps" : "loops",
                  rule == port_locks ? "locks" : "waits");
    else if (rule != port_barriers && !source->options->native_warp)
        each_warp_call(l, source, require_all_lanes);
    g_hash_table_foreach_remove(l->seen, is_from, source);
}

void hw_port_lockstep(GPtrArray *sources) {
    static void (*const rules[])(hw_lockstep *, hw_source *) = {
        port_barriers, port_locks, port_flags, port_meetings, port_latecomers};
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(hw_region));
    g_autoptr(GArray) watches = g_array_new(false, false, sizeof(hw_watch));
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    hw_lockstep l = {.regions = regions, .watches = watches, .done = done, .seen = seen};
    for (size_t k = 0; k < G_N_ELEMENTS(rules); k++) {
        g_hash_table_remove_all(seen);
        for (guint i = 0; i < sources->len; i++) {
            hw_source *source = sources->pdata[i];
            if (!source->tokens || !(source->unit_libraries & HW_LIBRARY_DEVICE))
                continue;
            l.unit = hw_unit_of(source);
            rules[k](&l, source);
            if (hw_is_exhausted(&l.unit))
                give_up(&l, rules[k]);
            hw_unit_clear(&l.unit);
        }
    }
    hw_write_regions(&l);
    hw_write_watches(&l);
    hw_unit_clear(&l.unit);
}
