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

// Whether an `if` that starts after `from`, or any if that is NULL, decides about the token.
static bool is_under_if(const hw_token *token, const hw_token *from) {
    hw_level levels[HW_MAX_LEVELS];
    for (int i = hw_levels_at(hw_function_at(token).body, token, levels); i-- > 0;)
        if (hw_is(levels[i].statement.first, "if") && (!from || levels[i].statement.first > from))
            return true;
    return false;
}

typedef struct {
    const hw_token *from;
    const hw_token **doubtful; // the first barrier that an `if` decides about
} barrier_search;

// Code with several such barriers is taken to have one for each case, as a pipeline has.
static bool is_sure_barrier(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                            const void *data) {
    const barrier_search *search = data;
    if (!(hw_company_at(unit, token, frame) & HW_WITH_BLOCK))
        return false;
    if (*search->doubtful)
        return *search->doubtful != token;
    const hw_token *at = token;
    for (; frame && !is_under_if(at, NULL); frame = frame->caller)
        at = frame->call;
    *search->doubtful = token;
    return !frame && !is_under_if(at, search->from);
}

static bool has_sure_barrier(hw_unit *unit, hw_range statement) {
    const hw_token *doubtful = NULL;
    return hw_find_through_calls(unit, statement, is_sure_barrier,
                                 &(barrier_search){statement.first, &doubtful});
}

// All lanes take a branch or a round that has a barrier.
static bool is_skipped_by_head(hw_lockstep *l, const trail *t, hw_range statement,
                               const hw_token *site) {
    hw_parts parts = hw_parts_of(statement.first);
    return statement.first->kind == HW_KEYWORD && !hw_is(statement.first + 1, "constexpr") &&
           !hw_holds(parts.head, site) && may_part(l, t, parts.condition) &&
           !has_sure_barrier(&l->unit, statement);
}

// Lanes that leave a kernel never come.
static bool is_skipped_by_jump(hw_lockstep *l, const trail *t, const hw_level *level) {
    bool is_kernel = hw_function_at(level->statement.first).is_kernel;
    HW_EACH_STATEMENT (each, ((hw_range){level->list.first, level->statement.first - 1})) {
        hw_parts parts = hw_is(each.first, "if") ? hw_parts_of(each.first) : (hw_parts){0};
        if (parts.body.last && hw_ends_in_jump(parts.body) &&
            !(is_kernel && hw_is(parts.body.last - 1 - hw_is(parts.body.last, "}"), "return")) &&
            may_part(l, t, parts.condition))
            return true;
    }
    return false;
}

// Whether all lanes stop at a statement, at something else than the call.
static bool holds_up_all(hw_unit *unit, const trail *t, hw_range statement) {
    if (hw_parts_of(statement.first).body.first)
        return hw_find_company(unit, statement, HW_WITH_BLOCK);
    return hw_find_company(unit, statement, HW_WITH_BLOCK | HW_WITH_WARP) &&
           (hw_is(t->call, "__syncwarp") || !hw_find_like(unit, statement, t->call));
}

// A mask that is worked out anew names the lanes that are there.
static bool keeps_mask(hw_unit *unit, const trail *t, hw_range range) {
    int64_t number;
    return !hw_holds(range, t->mask.first) || hw_constant(unit, t->mask, NULL, &number) ||
           hw_stands_still(unit, range, t->mask, false);
}

// A macro may stand for a loop's head.
static bool is_loop(hw_unit *unit, hw_range statement) {
    if (statement.first->kind == HW_IDENTIFIER && hw_parts_of(statement.first).body.first)
        HW_EACH (hw_function, macro, hw_definitions_of(unit, statement.first))
            HW_EACH_IN (t, macro->body)
                if (macro->is_macro && hw_is_one_of(t, "for while"))
                    return true;
    return hw_is_loop(statement);
}

// Lanes that leave a round early pass none of its later statements.
static bool can_come_round(hw_unit *unit, const trail *t, hw_range loop, const hw_token *site) {
    hw_parts parts = hw_parts_of(loop.first);
    if (!parts.body.first ||
        (parts.condition.first && hw_is_one_of(parts.condition.first, "0 false")) ||
        !keeps_mask(unit, t, loop) || has_sure_barrier(unit, loop))
        return false;
    HW_EACH_STATEMENT (each,
                       (hw_is(parts.body.first, "{") ? hw_inside(parts.body.first) : parts.body)) {
        if (each.last < site && hw_is(each.first, "if") &&
            hw_ends_in_jump(hw_parts_of(each.first).body))
            return true;
        if (!hw_holds(each, site) && holds_up_all(unit, t, each))
            return false;
    }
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

// The program's own overloads take only a plain mask.
static void watch_call(hw_lockstep *l, const hw_token *call) {
    bool has_overloads = false;
    if (!hw_is_one_of(call, HW_GROUP_CALLS))
        HW_EACH (hw_function, each, hw_definitions_of(&l->unit, call))
            has_overloads |= !each->is_macro;
    hw_check_call(l, call,
                  hw_is_member_access(call) ? "hw_watched_tile"
                  : has_overloads           ? "hw_watched_plain"
                                            : "hw_watched",
                  HW_SUPPORT_LATECOMERS);
}

typedef struct {
    hw_lockstep *l;
    const hw_token *call;
} watcher;

static bool watch_if_like(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                          const void *data) {
    const watcher *w = data;
    if (!(token->flags & HW_NATIVE) && hw_is_like(unit, token, frame, w->call))
        watch_call(w->l, token);
    return false;
}

static bool reads_what_is_written(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                                  const void *data) {
    if (token->kind != HW_IDENTIFIER || !hw_is(token + 1, "[") || hw_change_of(token))
        return false;
    const hw_token *place =
        hw_place_of(unit, (hw_range){token - hw_is_member_access(token), token}, frame);
    return place && hw_find_write(unit, *(const hw_range *)data, place);
}

// Lanes that only wait for each other have something to miss if they pass values through memory.
static bool has_something_to_miss(hw_unit *unit, const hw_token *call, hw_range range) {
    return hw_is_one_of(call, "__syncwarp sync")
               ? hw_find_through_calls(unit, range, reads_what_is_written, &range) != NULL
               : !hw_only_merges(unit, call, range);
}

// Ranges that overlap become one.
static void watch(hw_lockstep *l, const trail *t, hw_range range) {
    if (!has_something_to_miss(&l->unit, t->call, range))
        return;
    watch_call(l, t->call);
    hw_find_through_calls(&l->unit, range, watch_if_like, &(watcher){l, t->call});
    for (guint i = l->watches->len; i--;) {
        hw_range other = g_array_index(l->watches, hw_watch, i).range;
        if (other.first <= range.last && range.first <= other.last) {
            range = (hw_range){MIN(range.first, other.first), MAX(range.last, other.last)};
            g_array_remove_index(l->watches, i);
        }
    }
    hw_watch added = {range, hw_file_with(&l->unit, range.first)};
    hw_need_support(added.file, range.first, HW_SUPPORT_LATECOMERS);
    g_array_append_val(l->watches, added);
}

// Whether a #pragma stands before the token; and if so, whether the code before that is in the
// token's own branch of every #if.
static bool follows_pragma(const hw_source *file, const hw_token *token, bool *is_same_branch) {
    const hw_directive *end = hw_directive_after(file, token);
    bool has_pragma = false;
    int depth = 0;
    *is_same_branch = true;
    for (const hw_directive *d = hw_directive_after(file, token - 1); d < end; d++) {
        has_pragma |= hw_is(d->hash + 1, "pragma");
        *is_same_branch &= depth > 0 || !hw_is_one_of(d->hash + 1, "elif else endif");
        depth += hw_is_one_of(d->hash + 1, "if ifdef ifndef") - hw_is(d->hash + 1, "endif");
    }
    *is_same_branch &= !depth;
    return has_pragma;
}

static bool is_for_loop(const hw_token *pragma) {
    return hw_is_one_of(pragma + hw_is_one_of(pragma, "GCC clang"), "unroll nounroll loop ivdep");
}

// Takes out the pragmas for a loop before a token. Those that hold for it come back as _Pragma.
static void move_pragmas(hw_source *file, const hw_token *token, GString *text) {
    const hw_directive *end = hw_directive_after(file, token);
    size_t start = text->len;
    for (const hw_directive *d = hw_directive_after(file, token - 1); d < end; d++) {
        const hw_token *name = d->hash + 2, *last = name;
        if (!hw_is(d->hash + 1, "pragma"))
            g_string_truncate(text, start);
        if (!hw_is(d->hash + 1, "pragma") || !is_for_loop(name))
            continue;
        while (last[1].kind != HW_END)
            last++;
        g_string_append(text, "_Pragma(\"");
        for (const hw_token *t = name; t <= last; t++)
            g_string_append_printf(text, "%s%.*s", t == name ? "" : " ", (int)t->length, t->text);
        g_string_append(text, "\") ");
        hw_replace_range(file, (hw_range){d->hash, last}, "");
    }
}

// A #pragma or a macro before a loop stays there.
static void write_watch(const hw_watch *w) {
    hw_range range = w->range;
    const hw_token *before = range.first - 1 + MIN(range.first[-1].partner, 0);
    before -= hw_is(before, "(");
    if (before->kind == HW_IDENTIFIER && !hw_is(before - 1, "define") &&
        hw_parts_of(before).body.first == range.first)
        range.first = before;
    bool is_in_macro = range.first->flags & HW_IN_DIRECTIVE;
    bool is_alone = hw_is_bare(range) || (is_in_macro && !range.first->parent);
    bool is_same_branch;
    bool has_pragma = !is_in_macro && follows_pragma(w->file, range.first, &is_same_branch);
    g_autoptr(GString) start = g_string_new(is_alone ? "{ HW_START_WATCH; " : "HW_START_WATCH; ");
    g_autofree char *end = g_strconcat(hw_is_char(range.last, ";}") ? "" : ";", " HW_END_WATCH;",
                                       is_alone ? " }" : "", NULL);
    if (has_pragma && is_same_branch) {
        g_autofree char *ahead = g_strdup_printf(" %.*s", (int)start->len - 1, start->str);
        hw_insert_after(w->file, range.first - 1, ahead);
        g_string_truncate(start, 0);
    } else if (has_pragma) {
        move_pragmas(w->file, range.first, start);
    }
    hw_wrap(w->file, range, start->str, end);
}

void hw_write_watches(const hw_lockstep *l) {
    HW_EACH (hw_watch, each, l->watches)
        write_watch(each);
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
    if (t->is_skipped && is_loop(unit, statement)) {
        if (!can_come_round(unit, t, statement, site))
            return parts.condition.first && hw_is_one_of(parts.condition.first, "0 false");
        last = statement.last;
    }
    t->is_skipped = t->is_skipped || is_skipped_by_head(l, t, statement, site);
    bool goes_on = !t->is_skipped || find_later(unit, t, level, &last);
    if (last)
        watch(l, t, (hw_range){statement.first, last});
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
            follow(l,
                   (trail){t.call, hw_mask_at_call(unit, &function, t.mask, *each), t.is_skipped},
                   *each);
}

void hw_port_latecomers(hw_lockstep *l, const hw_token *call) {
    if (!l->unit.source->options->native_warp)
        follow(l, (trail){call, hw_mask_of(call), false}, call);
}
