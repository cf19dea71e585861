#include "hipify/lockstep/partners.h"

enum { WARP = 32 };

static bool is_number(hw_unit *unit, const hw_token *call, const hw_frame *frame, int64_t *mask) {
    return hw_constant(unit, hw_argument_at(call, 0), frame, mask);
}

bool hw_is_like(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *data) {
    const hw_token *call = data;
    if (!hw_same(token, call) || !(hw_company_at(unit, token, frame) & HW_WITH_LANES))
        return false;
    if (hw_is_one_of(call, HW_GROUP_CALLS))
        return hw_tile_at(unit, call) && hw_tile_at(unit, token) == hw_tile_at(unit, call);
    int64_t a = -1, b = -1;
    return !(hw_is(token + 2, ")") || is_number(unit, token, frame, &a)) ||
           !(hw_is(call + 2, ")") || is_number(unit, call, NULL, &b)) || (uint32_t)a == (uint32_t)b;
}

const hw_token *hw_find_like(hw_unit *unit, hw_range range, const hw_token *call) {
    return hw_find_through_calls(unit, range, hw_is_like, call);
}

bool hw_is_new(hw_lockstep *l, const hw_token *code, const hw_token *call) {
    uint64_t key = (uintptr_t)code ^ (uint64_t)(hw_rough_hash(call) ^ hw_rough_hash(call + 2) >> 1)
                                         << 48;
    return !g_hash_table_contains(l->seen, &key) &&
           g_hash_table_insert(l->seen, g_memdup2(&key, sizeof key), l->unit.source);
}

int hw_lanes_of(hw_unit *unit, const hw_token *call) {
    return hw_is_one_of(call, HW_GROUP_CALLS) ? MIN(hw_tile_at(unit, call) ?: WARP, WARP) : WARP;
}

hw_range hw_mask_of(const hw_token *call) {
    return hw_is_one_of(call, HW_GROUP_CALLS) ? (hw_range){0} : hw_argument_at(call, 0);
}

int hw_position_of_mask(hw_unit *unit, const hw_function *function, hw_range mask) {
    hw_range parameters[HW_MAX_ARGUMENTS];
    mask = hw_without_parentheses(mask);
    if (!mask.first || mask.first != mask.last || !hw_holds(function->body, mask.first))
        return -1;
    return hw_is(mask.first, "__VA_ARGS__") && function->parameters
               ? hw_split_arguments(function->parameters, parameters, true) - 1
               : hw_parameter_at(unit, function, mask.first);
}

hw_range hw_mask_at_call(hw_unit *unit, const hw_function *function, hw_range mask,
                         const hw_token *call) {
    hw_range given = hw_argument_at(call, hw_position_of_mask(unit, function, mask));
    return given.first ? given : mask;
}

void hw_check_mask(hw_lockstep *l, hw_range mask, const char *check, hw_bits support) {
    if (hw_is_one_of(mask.first,
                     "hw_all_here hw_watched hw_watched_plain hw_watched_tile HW_WITH_MASK") ||
        !g_hash_table_add(l->done, (void *)mask.first))
        return;
    hw_source *file = hw_file_with(&l->unit, mask.first);
    g_autofree char *start =
        g_strdup_printf(hw_is(mask.first, "__VA_ARGS__") ? "HW_WITH_MASK(%s, " : "%s(", check);
    hw_wrap(file, mask, start, ")");
    hw_need_support(file, mask.first, support);
}

void hw_check_call(hw_lockstep *l, const hw_token *call, const char *check, hw_bits support) {
    hw_range checked = hw_is_member_access(call) ? hw_object_of(call) : hw_argument_at(call, 0);
    if (g_hash_table_contains(l->done, call))
        return;
    if (checked.first) {
        hw_check_mask(l, checked, check, support);
    } else if (g_hash_table_add(l->done, (void *)call)) {
        hw_source *file = hw_file_with(&l->unit, call);
        g_autofree char *mask = g_strconcat(check, "(~0u)", NULL);
        hw_insert_after(file, call + 1, mask);
        hw_need_support(file, call, support);
    }
}

static bool is_atomic(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                      const hw_frame *frame G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {
    return hw_is_one_of(token, HW_COUNTING_ATOMICS " atomicOr atomicXor atomicAdd_block "
                                                   "atomicAdd_system fetch_add");
}

bool hw_only_merges(hw_unit *unit, const hw_token *call, hw_range range) {
    return hw_is(call, "__match_any_sync") && hw_find_through_calls(unit, range, is_atomic, NULL);
}
