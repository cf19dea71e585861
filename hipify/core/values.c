#include "hipify/core/values.h"

#include "hipify/core/formulas.h"

enum { WARP = 32, LANES = 64, THREADS = HW_WAVEFRONTS * LANES, DEEPEST_CALL = 4, MOST_CALLS = 16 };

bool hw_constant(hw_unit *unit, hw_range expression, const hw_frame *frame, int64_t *number) {
    if (!expression.first || expression.last < expression.first)
        return false;
    g_auto(hw_formulas) formulas = hw_formulas_of(unit);
    formulas.wants_number = true;
    const hw_node *node = hw_formula(&formulas, expression, frame);
    hw_term term = hw_term_in(node, 0);
    *number = term.number;
    return !term.symbol && !node->varies;
}

bool hw_is_reassigned(hw_unit *unit, const hw_token *declared) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, declared))
        if (*use != declared && hw_change_of(*use) && hw_declaration_of(unit, *use) == declared)
            return true;
    return false;
}

bool hw_constant_size(hw_unit *unit, hw_range expression, int64_t size[3]) {
    const hw_token *t = expression.first;
    const hw_token *declared = t == expression.last ? hw_declaration_of(unit, t) : NULL;
    hw_range parts[HW_MAX_ARGUMENTS] = {expression};
    int count = 1;
    if (declared && hw_is_declared_with(declared, "dim3")) {
        if (hw_is_reassigned(unit, declared) || !hw_is_char(declared + 1, "=({"))
            return false;
        t = declared + 1 + hw_is(declared + 1, "=");
        parts[0] = hw_expression_at(t);
    }
    t += hw_is(t, "dim3");
    if (hw_is_char(t, "({") && hw_partner(t) == parts[0].last)
        count = hw_split_arguments(t, parts, false);
    size[0] = size[1] = size[2] = 1;
    for (int i = 0; i < MIN(count, 3); i++)
        if (!hw_constant(unit, parts[i], NULL, &size[i]) || size[i] < 1 || size[i] > UINT32_MAX)
            return false;
    return count > 0;
}

int hw_launch_configuration(const hw_token *chevrons, hw_range parts[4]) {
    const hw_token *first = chevrons + 2;
    int count = 0;
    for (const hw_token *t = first; t->kind != HW_END && t->partner >= 0 && !hw_is(t, ";");
         t = hw_next(t)) {
        if (hw_opens_launch(t))
            break;
        const hw_token *close = hw_template_close(t);
        bool ends = hw_is(t, ">>") && hw_is(t + 1, ">") && !hw_is_one_of(t + 2, "> >> :: ,");
        if (close && hw_is_one_of(close + 1, "( ::") && !hw_is(close - 1, ">>")) {
            t = close;
        } else if (ends || hw_is(t, ",")) {
            if (count == 4 || t == first)
                return 0;
            parts[count++] = (hw_range){first, t - 1};
            first = t + 1;
            if (ends)
                return count > 1 ? count : 0;
        }
    }
    return 0;
}

static bool block_of_launch(hw_unit *unit, const hw_token *kernel, int64_t size[3]) {
    const hw_token *close = hw_template_close(kernel + 1), *t = (close ? close : kernel) + 1;
    hw_range parts[4];
    return hw_opens_launch(t) && hw_launch_configuration(t, parts) &&
           hw_constant_size(unit, parts[1], size) && size[0] <= THREADS && size[1] <= THREADS &&
           size[2] <= THREADS;
}

// Sets `block` if all launches that lead to the token have that one size.
static bool find_block(hw_unit *unit, const hw_token *token, int64_t block[3], int depth) {
    hw_function function = hw_function_at(token);
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    if (!calls->len || calls->len > MOST_CALLS || hw_is_exhausted(unit) || depth == DEEPEST_CALL)
        return false;
    HW_EACH (hw_token *, call, calls) {
        int64_t size[3] = {0};
        if (!(function.is_kernel ? block_of_launch(unit, *call, size)
                                 : find_block(unit, *call, size, depth + 1)) ||
            (block[0] && memcmp(block, size, sizeof size) != 0))
            return false;
        memcpy(block, size, sizeof size);
    }
    return true;
}

static hw_formulas formulas_at(hw_unit *unit, const hw_token *token) {
    hw_formulas formulas = hw_formulas_of(unit);
    if (!find_block(unit, token, formulas.block, 0))
        formulas.block[0] = 0;
    return formulas;
}

static void keep_only(hw_threads *threads, int thread, bool keeps) {
    threads->lanes[thread / LANES] &= ~((uint64_t)!keeps << thread % LANES);
}

static bool has(const hw_threads *threads, int thread) {
    return threads->lanes[thread / LANES] >> thread % LANES & 1;
}

// An unknown equals only one of several numbers. The first thread stands for the one that it picks.
static void keep_picked(hw_threads *threads, const hw_node *equation) {
    hw_node difference = {HW_OPERATION, "-", .a = equation->a, .b = equation->b};
    hw_term first = {0};
    for (int thread = 0; thread < THREADS; thread++) {
        if (!has(threads, thread) && thread % LANES)
            continue;
        hw_term term = hw_term_in(&difference, thread);
        first = thread % LANES && term.symbol == first.symbol ? first : term;
        keep_only(threads, thread, term.number == (term.symbol ? first.number : 0));
    }
}

static void keep_passing(hw_threads *threads, const hw_node *guard, bool only_counts) {
    bool is_operation = guard->kind == HW_OPERATION;
    if (is_operation && g_str_equal(guard->sign, "&&")) {
        keep_passing(threads, guard->a, only_counts);
        keep_passing(threads, guard->b, only_counts);
    } else if (guard->is_opaque) {
        return;
    } else if (guard->by_lanes && only_counts && is_operation && g_str_equal(guard->sign, "==")) {
        keep_picked(threads, guard);
    } else {
        hw_term term = {0};
        for (int thread = 0; thread < THREADS && guard->varies; thread++) {
            if (guard->by_lanes ? has(threads, thread) : thread % WARP == 0)
                term = hw_term_in(guard, thread);
            keep_only(threads, thread, term.symbol || term.number);
        }
    }
}

static hw_threads threads_at(hw_unit *unit, const hw_token *token, const hw_token *from,
                             bool only_counts, int depth) {
    g_auto(hw_formulas) formulas = formulas_at(unit, token);
    hw_function function = hw_function_at(token);
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    hw_threads threads = {0};
    unit->work += THREADS + (function.body.first ? token - function.body.first : 0);
    if (from || function.is_kernel || !calls->len || calls->len > MOST_CALLS ||
        hw_is_exhausted(unit) || depth == 2)
        memset(&threads, 0xff, sizeof threads);
    else
        HW_EACH (hw_token *, call, calls) {
            hw_threads callers = threads_at(unit, *call, NULL, only_counts, depth + 1);
            for (int i = 0; i < HW_WAVEFRONTS; i++)
                threads.lanes[i] |= callers.lanes[i];
        }
    const int64_t *size = formulas.block;
    for (int64_t thread = size[0] * size[1] * size[2]; size[0] && !from && thread < THREADS;
         thread++)
        keep_only(&threads, (int)thread, false);
    keep_passing(&threads, hw_guard_formula(&formulas, token, from, NULL), only_counts);
    return threads;
}

hw_threads hw_threads_at(hw_unit *unit, const hw_token *token) {
    return threads_at(unit, token, NULL, false, 0);
}

hw_threads hw_threads_from(hw_unit *unit, const hw_token *token, const hw_token *from) {
    return threads_at(unit, token, from, false, 0);
}

int hw_spacing_at(hw_unit *unit, const hw_token *token, const hw_token *from) {
    hw_threads threads = threads_at(unit, token, from, true, 0);
    int spacing = LANES;
    for (int thread = 0, previous = -1; thread < THREADS; thread++) {
        if (!has(&threads, thread))
            continue;
        while (previous >= 0 && previous / spacing == thread / spacing)
            spacing /= 2;
        previous = thread;
    }
    return spacing;
}

static hw_spread spread_among(const hw_threads *threads, const hw_node *node, bool as_truth,
                              int width) {
    hw_spread spread = HW_SAME_IN_WAVEFRONT;
    hw_term last = {0};
    for (int thread = 0, previous = -LANES;
         thread < THREADS && (spread < HW_MAY_DIFFER || thread % LANES); thread++) {
        if (!has(threads, thread))
            continue;
        hw_term term = hw_term_in(node, thread);
        term.number = as_truth && !term.symbol ? term.number != 0 : term.number;
        if (previous / LANES == thread / LANES && !hw_same_term(term, last)) {
            bool is_sure = term.symbol == last.symbol && !(as_truth && term.symbol);
            hw_spread here = previous / width != thread / width ? HW_SAME_IN_WARP
                             : is_sure                          ? HW_DIFFERS
                                                                : HW_MAY_DIFFER;
            spread = MAX(spread, here);
        }
        previous = thread;
        last = term;
    }
    return spread;
}

hw_spread hw_spread_of(hw_unit *unit, hw_range expression, bool as_truth) {
    return hw_spread_in_tiles(unit, expression, as_truth, WARP);
}

hw_spread hw_spread_in_tiles(hw_unit *unit, hw_range expression, bool as_truth, int tile) {
    if (!expression.first)
        return HW_SAME_IN_WAVEFRONT;
    g_auto(hw_formulas) formulas = formulas_at(unit, expression.first);
    const hw_node *node = hw_formula(&formulas, expression, NULL);
    int width = unit->source->options->native_warp && tile == WARP ? LANES : tile;
    if (!node->by_lanes)
        return node->varies && width <= WARP ? HW_SAME_IN_WARP : HW_SAME_IN_WAVEFRONT;
    if (node->is_opaque)
        return HW_MAY_DIFFER;
    hw_threads threads;
    memset(&threads, 0xff, sizeof threads);
    hw_spread spread = spread_among(&threads, node, as_truth, width);
    if (spread != HW_DIFFERS)
        return spread;
    threads = hw_threads_at(unit, expression.first);
    return spread_among(&threads, node, as_truth, width);
}

bool hw_highest_of(hw_unit *unit, hw_range expression, uint64_t *highest) {
    g_auto(hw_formulas) formulas = formulas_at(unit, expression.first);
    const hw_node *node = hw_formula(&formulas, expression, NULL);
    if (hw_term_in(node, 0).symbol)
        return false;
    hw_threads threads = hw_threads_at(unit, expression.first);
    *highest = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        if (!has(&threads, thread))
            continue;
        hw_term term = hw_term_in(node, thread);
        if (term.symbol)
            return false;
        *highest = MAX(*highest, (uint64_t)term.number);
    }
    return true;
}
