#include "hipify/lockstep/retries.h"

static bool are_apart(hw_threads a, hw_threads b) {
    hw_keep_common(&a, b);
    return memcmp(&a, &(hw_threads){0}, sizeof a) == 0;
}

static bool are_whole_warps(hw_threads threads) {
    for (int i = 0; i < 2 * HW_WAVEFRONTS; i++) {
        uint32_t warp = threads.lanes[i / 2] >> i % 2 * 32;
        if (warp && warp != UINT32_MAX)
            return false;
    }
    return true;
}

static void write_retry(hw_lockstep *l, hw_range loop, const char *leaving) {
    hw_source *file = hw_file_with(&l->unit, loop.first);
    hw_range body = hw_parts_of(loop.first).body;
    const char *gap = body.last->text > hw_end(body.last - 1) ? "" : " ";
    g_autofree char *text = NULL;
    if (hw_is(loop.first, "do")) {
        hw_edit(file, loop.first, loop.first->text, body.first->text, "");
        hw_replace(file, body.last + 1, "if");
        text = g_strconcat(" ", leaving, NULL);
        hw_insert_before(file, loop.last, text);
    } else if (hw_is_char(body.first, "{;")) {
        hw_replace(file, loop.first, "if");
        text = g_strconcat(gap, leaving, hw_is(body.first, "{") ? "; " : "", NULL);
        hw_insert_before(file, body.last, text);
    } else {
        hw_replace(file, loop.first, "if");
        text = g_strconcat(" ", leaving, "; }", NULL);
        hw_wrap(file, body, "{ ", text);
    }
    if (hw_is_bare(loop))
        hw_wrap(file, loop, "{ ", " }");
}

// The statement in which some lanes wait and do nothing else, if their whole warp meets right
// after.
static hw_range wait_before_meeting(hw_unit *unit, hw_range range, hw_range loop) {
    hw_level levels[HW_MAX_LEVELS];
    for (int i = hw_levels_at(range, loop.first, levels); i--;) {
        hw_range statement = levels[i].statement, rest = {statement.last + 1, levels[i].list.last};
        if (hw_find_effect(unit, (hw_range){loop.last + 1, statement.last}))
            break;
        HW_EACH_STATEMENT (next, rest) {
            if (!hw_parts_of(next.first).body.first && hw_find_company(unit, next, HW_WITH_WARP))
                return statement;
            if (hw_find_effect(unit, next))
                return (hw_range){0};
        }
    }
    return (hw_range){0};
}

bool hw_retry(hw_lockstep *l, const hw_wait *w, hw_range range) {
    hw_unit *unit = &l->unit;
    const hw_token *keyword = w->loop.first;
    if (!hw_holds(range, keyword) || !hw_is_one_of(keyword, "while do") || w->gives_up ||
        hw_function_at(keyword).body.first != hw_function_at(range.first).body.first ||
        hw_find_escape(hw_parts_of(keyword).body) || !hw_can_repeat(unit, range, keyword))
        return false;
    bool parts_warp = hw_find_company(unit, range, HW_WITH_LANES) &&
                      (w->spread > HW_SAME_IN_WARP || !are_whole_warps(w->threads));
    hw_range for_warp = parts_warp ? wait_before_meeting(unit, range, w->loop) : (hw_range){0};
    if ((parts_warp && !for_warp.first) ||
        !hw_add_region(l, (hw_region){HW_RETRIES, range, keyword, 64, NULL}))
        return false;
    if (g_hash_table_add(l->done, (void *)keyword)) {
        write_retry(l, w->loop, parts_warp ? "HW_NOT_YET" : "HW_TRY_LATER");
        if (parts_warp)
            hw_wrap(hw_file_with(unit, keyword), for_warp, "", " HW_TRY_LATER_AS_WARP;");
    }
    if (hw_is(range.first, "if") && hw_find_effect(unit, hw_parts_of(range.first).head))
        hw_keep_condition(l, range);
    return true;
}

bool hw_resume(hw_lockstep *l, const hw_wait *w, hw_range range) {
    hw_unit *unit = &l->unit;
    const hw_token *keyword = w->loop.first;
    hw_range outer = hw_statement_at(range.first);
    hw_parts parts = hw_parts_of(outer.first);
    if (!hw_is(outer.first, "for") || parts.condition.first == parts.head.first ||
        !hw_holds(parts.body, keyword) || !hw_is_one_of(keyword, "while do") || w->gives_up ||
        outer.last == range.last || hw_find_escape(hw_parts_of(keyword).body) ||
        hw_find_effect(unit, parts.condition) || !hw_can_repeat(unit, parts.body, keyword) ||
        hw_find_company(unit, range, HW_WITH_LANES) || outer.first[-1].kind == HW_IDENTIFIER)
        return false;
    hw_source *file = hw_file_with(unit, keyword);
    if ((!(keyword->flags & HW_IN_DIRECTIVE) &&
         hw_directive_after(file, outer.first - 1) < hw_directive_after(file, outer.first)) ||
        !hw_add_region(l, (hw_region){HW_RESUMPTION, range, keyword, 64, NULL}))
        return false;
    if (g_hash_table_add(l->done, (void *)keyword)) {
        write_retry(l, w->loop, "HW_RESUME_LATER");
        hw_wrap(file, outer, "", " HW_IF_RESUMING;");
    }
    return true;
}

bool hw_defer(hw_lockstep *l, hw_range range, const hw_token *site, const hw_threads *setters) {
    hw_unit *unit = &l->unit;
    hw_parts parts = hw_parts_of(range.first);
    hw_range branch = hw_holds(parts.body, site) ? parts.body : parts.otherwise;
    if (!hw_is(range.first, "if") || !hw_holds(branch, site) ||
        (setters && !are_apart(hw_threads_at(unit, branch.first), *setters)) ||
        (setters && hw_find_company(unit, range, HW_WITH_LANES) &&
         hw_spread_of(unit, parts.condition, true) > HW_SAME_IN_WARP) ||
        !hw_add_region(l, (hw_region){HW_DEFERRAL, range, branch.first, 64, NULL}))
        return false;
    hw_prepend(l, branch, "HW_LET_OTHERS_PASS");
    if (hw_find_effect(unit, parts.head))
        hw_keep_condition(l, range);
    return true;
}
