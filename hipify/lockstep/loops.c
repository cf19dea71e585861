#include "hipify/core/declarations.h"
#include "hipify/lockstep/waits.h"

enum { MOST_RESULTS = 16, DEEPEST = 4 };

// The variables whose values follow from what happened at a site.
typedef struct {
    const hw_token *site, *names[MOST_RESULTS];
    int count;
} results;

static bool depends(const results *r, hw_range range) {
    for (int i = 0; i < r->count; i++)
        if (hw_mentions(range, r->names[i]))
            return true;
    return hw_holds(range, r->site);
}

static void note_changes(results *r, hw_range range) {
    HW_EACH_IN (t, range) {
        bool is_output = hw_is(t - 1, "(") && t[-2].kind == HW_LITERAL && t[-2].text[1] == '=';
        if (t->kind == HW_IDENTIFIER && (hw_change_of(t) == t + 1 || is_output) &&
            r->count < MOST_RESULTS)
            r->names[r->count++] = t;
    }
}

static bool jumps_out(hw_range range) {
    HW_EACH_IN (t, range)
        if (hw_is_one_of(t, "break continue return goto"))
            return true;
    return false;
}

// Returns whether a jump depends on them.
static bool follow(results *r, hw_range list, int depth) {
    bool jumps = false;
    HW_EACH_STATEMENT (each, list) {
        hw_parts parts = hw_parts_of(each.first);
        if (depth > HW_MAX_LEVELS)
            break;
        if (hw_is(each.first, "{")) {
            jumps |= follow(r, hw_inside(each.first), depth + 1);
        } else if (parts.body.first && !depends(r, parts.head)) {
            jumps |= follow(r, (hw_range){parts.body.first, parts.body.last}, depth + 1);
            jumps |= parts.otherwise.first && follow(r, parts.otherwise, depth + 1);
        } else if (depends(r, each)) {
            note_changes(r, each);
            jumps |= hw_is_one_of(each.first, "if switch") && jumps_out(each);
        }
    }
    return jumps;
}

bool hw_decides_end(hw_range loop, const hw_token *site) {
    hw_parts parts = hw_parts_of(loop.first);
    results r = {site, {0}, 0};
    if (!parts.body.first || !parts.head.first)
        return false;
    if (hw_holds(parts.head, site))
        note_changes(&r, (hw_range){hw_statement_start(site), site});
    return follow(&r, parts.body, 0) || depends(&r, parts.condition);
}

bool hw_is_bounded(hw_range loop) {
    hw_parts parts = hw_parts_of(loop.first);
    if (hw_is(loop.first, "for") && parts.condition.first == parts.head.first)
        return true;
    HW_EACH_IN (t, loop) {
        const hw_token *change = t->kind == HW_IDENTIFIER ? hw_change_of(t) : NULL;
        if (change && !hw_is(change, "=") && hw_mentions(parts.condition, t))
            return true;
    }
    return false;
}

static bool stands_still(hw_unit *unit, hw_range loop, hw_range expression, int depth) {
    HW_EACH_IN (name, expression) {
        if (name->kind != HW_IDENTIFIER || hw_is_member_access(name))
            continue;
        HW_EACH_IN (t, loop) {
            const hw_token *change = hw_same(t, name) ? hw_change_of(t) : NULL;
            if (!change || (change != t + 1 && change != t - 1) ||
                (hw_is(t - 1, "*") && !hw_is_declaration(t)))
                continue;
            hw_range value = hw_expression_at(change + 1);
            int64_t number;
            if (!hw_is(change, "=") ||
                !((value.last <= value.first + 1 && hw_constant(unit, value, NULL, &number)) ||
                  (depth && hw_is_declaration(t) && !hw_find_effect(unit, value) &&
                   !hw_holds(hw_parts_of(loop.first).head, t) &&
                   stands_still(unit, loop, value, depth - 1))))
                return false;
        }
    }
    return true;
}

bool hw_stands_still(hw_unit *unit, hw_range loop, hw_range expression, bool is_address) {
    return stands_still(unit, loop, expression, is_address ? DEEPEST : 0);
}
