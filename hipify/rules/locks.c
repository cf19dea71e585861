// A lane that spins on a lock keeps the lane that has it from going on, if they share a wavefront.
#include "hipify/rules/rules.h"

#define LOCKING_ATOMICS                                                                            \
    "atomicCAS atomicExch atomicCAS_block atomicExch_block atomicOr atomicCAS_system "             \
    "atomicExch_system"

static bool is_acquire(const hw_token *t) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    if (!hw_is(t + 1, "("))
        return false;
    if (hw_is(t, "exchange") && hw_is_member_access(t))
        return hw_function_space(t) != HW_HOST_ONLY && hw_is_one_of(t + 2, "1 1u true");
    if (!hw_is_one_of(t, LOCKING_ATOMICS))
        return false;
    // A retry loop around a compare-and-swap passes it variables; a lock passes constants.
    int count = hw_split_arguments(t + 1, arguments, false);
    for (int i = 1; i < count; i++) {
        const hw_token *value = arguments[i].last;
        bool is_constant = value->kind != HW_IDENTIFIER ? value->kind != HW_PUNCTUATION
                                                        : g_ascii_isupper(hw_end(value)[-1]);
        if (!is_constant && i == 1)
            return false;
    }
    // `atomicOr(flag, 0)` and `atomicCAS(flag, 0, 0)` only read.
    return count > 1 && !(hw_is(t, "atomicOr") && hw_is_one_of(arguments[1].first, "0 0u")) &&
           !(count == 3 && hw_same(arguments[1].first, arguments[2].first) &&
             hw_same(arguments[1].last, arguments[2].last));
}

// Whether `variable` is assigned to here, and is part of the address that `acquire` is given.
static bool moves_on(const hw_token *variable, const hw_token *acquire) {
    if (!hw_is_one_of(variable + 1, "= += -= ++ --") && !hw_is_one_of(variable - 1, "++ --"))
        return false;
    for (const hw_token *t = acquire + 2; t < hw_next(acquire + 1) && !hw_is(t, ","); t++)
        if (t->kind == HW_IDENTIFIER && hw_same(t, variable))
            return true;
    return false;
}

// The first token of the body of a `while`, `for` or `do`.
static const hw_token *body_of(const hw_token *keyword) {
    const hw_token *before = hw_is(keyword - 1, "}") ? hw_partner(keyword - 1) : NULL;
    return before && hw_is(before - 1, "do") ? before : hw_next(keyword + 1);
}

// Whether the loop does nothing but try again, in the same place.
static bool only_waits(const hw_token *keyword, const hw_token *acquire) {
    const hw_token *body = body_of(keyword);
    for (const hw_token *t = body; t->kind != HW_END; t++) {
        if (hw_is_one_of(t, "if break return") || moves_on(t, acquire) ||
            (t->kind == HW_IDENTIFIER && hw_is(t + 1, "[")))
            return false;
        if (body->partner ? t == hw_partner(body) : hw_is_one_of(t, "; while"))
            break;
    }
    return true;
}

static bool has_lane_in_it(const hw_token *token) {
    for (const char *p = token->text; token->kind == HW_IDENTIFIER && p + 4 <= hw_end(token); p++)
        if (memcmp(p + 1, "ane", 3) == 0 && p[4] != 's' &&
            (*p == 'L' || (*p == 'l' && (p == token->text || p[-1] == '_'))))
            return true;
    return false;
}

typedef enum { EVERY_LANE, ONE_PER_WARP, ONE_THREAD } contenders;

// `threadIdx.x == 0` lets one thread by; `lane == 0` and `threadIdx.x % 32 == 0` one of each warp.
static contenders let_by(const hw_token *open) {
    bool compares = false, names_thread = false, names_lane = false, picks_many = false;
    for (const hw_token *t = open; t < open + open->partner; t++) {
        g_autofree char *word = g_ascii_strdown(t->text, t->length);
        bool is_remainder = hw_is_char(t - 1, "%&");
        bool is_width = strstr(word, "warp") || hw_is_one_of(t, "31 32 0x1f");
        compares |= hw_is_one_of(t, "== !");
        names_thread |= strstr(word, "thread") || strstr(word, "rank") ||
                        g_str_has_suffix(word, "id") ||
                        (g_str_has_suffix(word, "idx") && !hw_is(t, "blockIdx")) ||
                        hw_is_one_of(t, "i t tx index");
        names_lane |= has_lane_in_it(t) || (is_remainder && is_width);
        picks_many |= hw_is(t, "||") || (is_remainder && t->kind == HW_LITERAL && !is_width);
    }
    return !compares || picks_many ? EVERY_LANE
           : names_lane            ? ONE_PER_WARP
           : names_thread          ? ONE_THREAD
                                   : EVERY_LANE;
}

// Goes by the `if`s around the token.
static contenders contenders_at(const hw_token *token) {
    contenders fewest = EVERY_LANE;
    for (const hw_token *t = token; t; t = hw_parent(t)) {
        const hw_token *open = hw_is(t - 1, ")") ? hw_partner(t - 1) : NULL;
        if (open && hw_is(open - 1, "if"))
            fewest = MAX(fewest, let_by(open));
    }
    return fewest;
}

// Whether the body is `if (lane == 0) busy = try_lock; busy = __shfl_sync(...);` and no more.
static const hw_token *acquire_for_warp(const hw_token *body) {
    const hw_token *acquire = NULL;
    int statements = 0;
    bool tells_warp = false;
    for (const hw_token *t = body; t < body + body->partner && statements < 3; t++) {
        acquire = is_acquire(t) ? t : acquire;
        tells_warp |= acquire && hw_names[t->name].support == HW_SUPPORT_WARP;
        statements += hw_is(t, ";");
    }
    return statements == 2 && tells_warp ? acquire : NULL;
}

// A function may be called by one lane only; a kernel is run by all.
static void report(hw_source *source, const hw_token *acquire, contenders who) {
    hw_report(source, acquire, hw_function_space(acquire) == HW_KERNEL ? HW_ERROR : HW_WARNING,
              HW_SPIN_LOCK,
              "take the lock from one lane per wavefront, or do the work inside the loop: "
              "if (try_lock) { work; unlock; done = true; }",
              "this spin lock hangs if two %s of one wavefront contend for it",
              who == ONE_PER_WARP ? "warps" : "lanes");
}

// `do { old = atomicCAS(lock, 0, 1); } while (old);` and `for (; atomicExch(lock, 1););` count too.
// Returns whether the loop takes a lock.
static bool check_lock(hw_source *source, const hw_token *keyword) {
    const hw_token *open = keyword + 1, *body = body_of(keyword), *first = MIN(open, body);
    const hw_token *acquire = hw_is(body, "{") ? acquire_for_warp(body) : NULL;
    contenders who = acquire ? ONE_PER_WARP : EVERY_LANE;
    for (const hw_token *t = first; !acquire && t < open + open->partner; t++)
        if (is_acquire(t) && only_waits(keyword, t)) {
            acquire = t;
            who = contenders_at(first == open ? keyword : first - 1);
        }
    if (acquire && who < (source->options->native_warp ? ONE_PER_WARP : ONE_THREAD))
        report(source, acquire, who);
    return acquire;
}

// Whether the loop's body has nothing but sleeps and fences.
static bool is_idle(const hw_token *body) {
    const hw_token *t = body + hw_is(body, "{");
    while (hw_is_one_of(t, "__nanosleep __threadfence __threadfence_block __syncwarp") &&
           hw_is(hw_next(t + 1), ";"))
        t = hw_next(t + 1) + hw_is(body, "{");
    return hw_is(t, ";") ? t == body || hw_is(t - 1, ")") || hw_is(t + 1, "}") : hw_is(t, "}");
}

static bool is_shared(const hw_token *variable) {
    const hw_token *declared = hw_nearest_declaration(variable);
    for (const hw_token *t = declared ? hw_statement_start(declared) : NULL; t < declared; t++)
        if (hw_is(t, "__shared__"))
            return true;
    return false;
}

// The variable in shared memory that a loop only watches, or NULL. Some thread of the same block is
// to change it.
static const hw_token *awaited_flag(const hw_token *open, const hw_token *body) {
    const hw_token *flag = NULL;
    for (const hw_token *t = open; is_idle(body) && t < open + open->partner; t++) {
        if (hw_is_one_of(t, "= += -= ++ -- >>= <<=") ||
            (hw_is(t + 1, "(") && t->kind == HW_IDENTIFIER &&
             !hw_is_one_of(t, "atomicAdd atomicOr atomicCAS load")))
            return NULL;
        if (hw_is_one_of(t, "atomicAdd atomicOr atomicCAS") &&
            !hw_is_one_of(hw_next(t + 1) - 2, "0 0u"))
            return NULL;
        if (!flag && t->kind == HW_IDENTIFIER && !hw_is_member_access(t) && is_shared(t))
            flag = t;
    }
    return flag;
}

static void check_wait(hw_source *source, const hw_token *keyword) {
    const hw_token *flag = awaited_flag(keyword + 1, body_of(keyword));
    if (flag)
        hw_report(source, flag, HW_WARNING, HW_SPIN_LOCK, "wait at __syncthreads()",
                  "this wait hangs if the thread that ends it is in the same wavefront");
}

void hw_report_locks(hw_source *source) {
    bool may_lock = hw_has_one_of(source, "exchange " LOCKING_ATOMICS);
    bool may_wait = hw_has_one_of(source, "__shared__");
    HW_EACH_OF (token, source, may_lock || may_wait ? "while for" : "") {
        if (!hw_is(token + 1, "(") || !token[1].partner || token->flags & HW_NATIVE ||
            (hw_is(token, "for") &&
             !(hw_is(token + 2, ";") && hw_is(hw_partner(token + 1) - 1, ";"))))
            continue;
        if (!(may_lock && check_lock(source, token)) && may_wait)
            check_wait(source, token);
    }
}

// `int found_lane = __ffs(votes) - 1;` is the same in every lane.
static bool is_chosen_lane(const hw_token *variable) {
    const hw_token *declared = hw_nearest_declaration(variable);
    if (!declared || !hw_is(declared + 1, "="))
        return false;
    bool is_chosen = false;
    for (const hw_token *t = declared + 2; t->kind != HW_END && !hw_is_char(t, ";,"); t++) {
        if (has_lane_in_it(t) || hw_is_one_of(t, "threadIdx tid thread_rank") ||
            g_str_has_prefix(t->text, "__match"))
            return false;
        is_chosen |= hw_is_one_of(t, "__ffs __ffsll __clz __clzll");
        if (hw_is_one_of(t, "__ballot __ballot_sync"))
            t = hw_next(t + 1) - 1;
    }
    return is_chosen;
}

bool hw_names_lane(const hw_token *token) {
    bool meets_variable =
        (hw_is_one_of(token - 1, "== != < <= > >=") && token[-2].kind != HW_LITERAL) ||
        (hw_is_one_of(token + 1, "== != < <= > >=") && token[2].kind != HW_LITERAL &&
         !hw_is(token + 2, "-"));
    return has_lane_in_it(token) && (meets_variable || !is_chosen_lane(token));
}
