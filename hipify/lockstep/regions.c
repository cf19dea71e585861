#include "hipify/lockstep/regions.h"

#include "hipify/core/declarations.h"

static void refuse(hw_lockstep *l, const hw_token *site, const char *problem, const char *advice) {
    if (g_hash_table_add(l->done, (void *)site))
        hw_report(hw_file_with(&l->unit, site), site, HW_ERROR, HW_SPIN_LOCK, advice, "%s",
                  problem);
}

void hw_refuse_lock(hw_lockstep *l, const hw_token *site, const char *problem) {
    refuse(l, site, problem,
           "take the lock from one thread of each block, or do the work inside the loop: "
           "if (try_lock) { work; unlock; done = true; }");
}

void hw_refuse_wait(hw_lockstep *l, const hw_token *site, const char *problem) {
    refuse(l, site, problem, "wait at __syncthreads(), or keep the two sides 64 threads apart");
}

const hw_token *hw_find_escape(hw_range range) {
    HW_EACH_IN (t, range) {
        if (!hw_is_one_of(t, "break continue"))
            continue;
        hw_level levels[HW_MAX_LEVELS];
        bool is_caught = false;
        for (int i = hw_levels_at(range, t, levels); i--;)
            is_caught |= hw_is_loop(levels[i].statement) ||
                         (hw_is(t, "break") && hw_is(levels[i].statement.first, "switch"));
        if (!is_caught)
            return t;
    }
    return NULL;
}

static const hw_token *next_declared(const hw_token *from, hw_range statement) {
    for (const hw_token *t = from; t <= statement.last; t = hw_next(t))
        if (t->kind == HW_IDENTIFIER && t > statement.first && hw_is_declaration(t))
            return t;
    return NULL;
}

const hw_token *hw_first_declared(hw_range statement) {
    return hw_is_one_of(statement.first, "if for while do switch return")
               ? NULL
               : next_declared(statement.first, statement);
}

// The last use behind `range` of a name that the statement declares, or NULL.
static const hw_token *last_use_after(hw_range statement, hw_range range) {
    const hw_token *last = range.last;
    for (const hw_token *name = hw_first_declared(statement); name;
         name = next_declared(name + 1, statement))
        for (const hw_token *t = last + 1, *end = hw_end_of_scope(name); t <= end; t++)
            last = hw_same(t, name) && !hw_is_member_access(t) ? t : last;
    return last > range.last ? last : NULL;
}

// `float x = 1;` can become `float x;` before the block, and `x = 1;` in it.
static bool can_hoist(hw_range statement, hw_range range) {
    const hw_token *name = hw_first_declared(statement);
    if (!name)
        return false;
    for (const hw_token *t = statement.first; t < name; t++)
        if (t->name || hw_is_one_of(t, "auto & static constexpr __shared__ using typedef"))
            return false;
    return hw_is(name + 1, "=") && !hw_is(name + 2, "{") &&
           hw_expression_at(name).last + 1 == statement.last &&
           !hw_mentions((hw_range){range.first, name - 1}, name);
}

static void hoist(hw_source *file, hw_range statement, GString *declarations) {
    const hw_token *name = hw_first_declared(statement);
    g_assert(name);
    for (const hw_token *t = statement.first; t <= name; t++) {
        bool is_of_target = hw_mentions((hw_range){t, name}, &(hw_token){.text = "*", .length = 1});
        if (hw_is(t, "const") && !is_of_target)
            continue;
        g_string_append_len(declarations, t->text, t->length);
        g_string_append(declarations, t == name ? "; " : hw_end(t) < t[1].text ? " " : "");
    }
    hw_edit(file, name, statement.first->text, name->text, "");
}

// Whether the range starts and ends in one branch of the same #ifs.
static bool is_in_one_branch(const hw_source *file, hw_range range) {
    int depth = 0;
    HW_EACH (hw_directive, directive, file->directives) {
        if (directive->code <= range.first || directive->code > range.last ||
            directive->kind < HW_IF || directive->kind > HW_ENDIF)
            continue;
        if (directive->kind != HW_IF && !depth)
            return false;
        depth += (directive->kind == HW_IF) - (directive->kind == HW_ENDIF);
    }
    return !depth;
}

// Takes in the uses of what the block would hide, and the loop that it would jump in.
static bool widen(hw_range *range) {
    hw_level levels[HW_MAX_LEVELS];
    hw_range body = hw_function_at(range->first).body;
    const hw_token *escape = hw_find_escape(*range);
    for (int i = escape ? hw_levels_at(body, range->first, levels) : 0; i--;)
        if (levels[i].statement.first < range->first && hw_is_loop(levels[i].statement)) {
            *range = levels[i].statement;
            return true;
        }
    HW_EACH_STATEMENT (each, *range) {
        const hw_token *use = last_use_after(each, *range);
        if (hw_is_one_of(each.first, "case default"))
            return false;
        while (use && !can_hoist(each, *range) && range->last < use)
            range->last = hw_statement_at(range->last + 1).last;
    }
    return !escape;
}

bool hw_add_region(hw_lockstep *l, hw_region region) {
    hw_range given = region.range;
    region.file = hw_file_with(&l->unit, given.first);
    if (!widen(&region.range) || !is_in_one_branch(region.file, region.range) ||
        (region.kind != HW_TURNS && region.range.first < given.first) ||
        hw_find_company(&l->unit, region.range, HW_WITH_BLOCK))
        return false;
    hw_range before = {region.range.first, given.first - 1},
             after = {given.last + 1, region.range.last};
    if (region.width != 32 && (hw_find_company(&l->unit, before, HW_WITH_LANES) ||
                               hw_find_company(&l->unit, after, HW_WITH_LANES)))
        return false;
    if (hw_is_exhausted(&l->unit))
        return false;
    g_array_append_val(l->regions, region);
    return true;
}

bool hw_is_in_turns(const hw_lockstep *l, const hw_token *token) {
    HW_EACH (hw_region, region, l->regions)
        if (region->kind == HW_TURNS && hw_holds(region->range, token))
            return true;
    return false;
}

void hw_prepend(hw_lockstep *l, hw_range statement, const char *text) {
    hw_source *file = hw_file_with(&l->unit, statement.first);
    if (!g_hash_table_add(l->done, (void *)statement.last))
        return;
    bool is_block = hw_is(statement.first, "{");
    g_autofree char *start = g_strdup_printf(is_block ? " %s;" : "{ %s; ", text);
    if (is_block)
        hw_insert_after(file, statement.first, start);
    else
        hw_wrap(file, statement, start, " }");
    hw_need_support(file, statement.first, HW_SUPPORT_TURNS);
}

// Lanes that pass an `if` whose branch jumps away have only evaluated its condition.
static hw_range passed_part(hw_range statement) {
    hw_parts parts = hw_parts_of(statement.first);
    return hw_is(statement.first, "if") && !parts.otherwise.first && hw_ends_in_jump(parts.body)
               ? parts.head
               : statement;
}

bool hw_can_repeat(hw_unit *unit, hw_range range, const hw_token *site) {
    hw_level levels[HW_MAX_LEVELS];
    int count = hw_levels_at(range, site, levels);
    for (int i = 0; i < count; i++) {
        hw_range statement = levels[i].statement;
        HW_EACH_STATEMENT (each, ((hw_range){levels[i].list.first, statement.first - 1}))
            if (hw_find_effect(unit, passed_part(each)))
                return false;
        if (i < count - 1 && !hw_is(statement.first, "{") &&
            (!hw_is(statement.first, "if") ||
             (statement.first > range.first &&
              hw_find_effect(unit, hw_parts_of(statement.first).head))))
            return false;
    }
    return true;
}

void hw_keep_condition(hw_lockstep *l, hw_range range) {
    if (!hw_is(range.first, "if") || hw_is(range.first + 1, "constexpr") ||
        !g_hash_table_add(l->done, (void *)(range.first + 1)))
        return;
    hw_range condition = hw_parts_of(range.first).condition;
    hw_source *file = hw_file_with(&l->unit, range.first);
    hw_insert_before(file, condition.first, "HW_ONCE(");
    hw_insert_after(file, condition.last, ")");
}

char *hw_warp_function_for(const hw_token *call) {
    if (!hw_is_member_access(call))
        return g_strdup(hw_names[call->name].hip);
    return hw_is(call, "sync") ? g_strdup("hw_syncwarp")
                               : g_strdup_printf("hw_%.*s_sync", (int)call->length, call->text);
}

static char *head_of(const hw_region *region) {
    if (region->kind == HW_TURNS)
        return g_strdup_printf("HW_TAKE_TURNS(%d)", region->width);
    if (region->kind != HW_MEETING)
        return g_strdup("HW_UNTIL_ALL_PASS()");
    g_autofree char *function = hw_warp_function_for(region->site);
    return g_strdup_printf(strstr(function, "syncwarp") ? "HW_MEETING((%s(), 0))"
                           : strstr(function, "shfl")   ? "HW_MEETING(%s(~0u, HW_OFFERED))"
                                                        : "HW_MEETING(%s(~0u, hw_turns.value))",
                           function);
}

// Whether the range ends a function that has a result, so that every way through it returns.
static bool gives_result(hw_range range) {
    hw_function function = hw_function_at(range.first);
    if (range.last != function.body.last || function.is_kernel || function.is_macro)
        return false;
    for (const hw_token *t = hw_statement_start(function.body.first - 1); t < function.body.first;
         t = hw_next(t))
        if (hw_is(t, "void") && !hw_is(t + 1, "*"))
            return false;
    HW_EACH_IN (t, range)
        if (hw_is(t, "return") && !hw_is(t + 1, ";") &&
            hw_function_at(t).body.first == function.body.first)
            return true;
    return false;
}

static void write_region(const hw_region *region) {
    hw_range range = region->range;
    bool is_bare =
        hw_is_bare(range) && !(range.first->flags & HW_IN_DIRECTIVE && !range.first->parent);
    g_autoptr(GString) start = g_string_new(is_bare ? "{ " : "");
    HW_EACH_STATEMENT (each, range)
        if (last_use_after(each, range) && can_hoist(each, range))
            hoist(region->file, each, start);
    g_autofree char *head = head_of(region);
    bool resumes = region->kind == HW_RESUMPTION;
    g_autofree char *again = g_strdup_printf(" %s { for (;", head);
    if (resumes) {
        hw_replace_range(region->file, (hw_range){range.first, range.first + 1}, "{ ");
        hw_insert_after(region->file, hw_parts_of(range.first).condition.first - 1, again);
    } else {
        g_string_append_printf(start, "%s { ", head);
    }
    g_autofree char *end = g_strconcat(
        hw_is_char(range.last, ";}") ? " }" : "; }", resumes ? " }" : "", is_bare ? " }" : "",
        gives_result(range) ? " __builtin_unreachable();" : "", NULL);
    hw_wrap(region->file, range, start->str, end);
    hw_need_support(region->file, range.first, HW_SUPPORT_TURNS);
}

static int compare_regions(const void *first, const void *second) {
    const hw_region *a = first, *b = second;
    if (a->range.first != b->range.first)
        return a->range.first < b->range.first ? -1 : 1;
    return a->range.last > b->range.last   ? -1
           : a->range.last < b->range.last ? 1
                                           : b->width - a->width;
}

// Whether `next`, which starts in `region`, needs no block of its own.
static bool absorb(hw_lockstep *l, hw_region *region, const hw_region *next) {
    bool is_nested = next->range.last <= region->range.last;
    if (next->site == region->site && is_nested)
        return true;
    if (is_nested &&
        (next->kind == HW_MEETING || (next->kind == HW_TURNS && next->width < region->width)))
        return false;
    if (next->kind != region->kind || next->kind >= HW_RESUMPTION ||
        (!is_nested && next->width != region->width)) {
        g_auto(hw_unit) previous = l->unit;
        l->unit = hw_unit_of(next->file);
        hw_refuse_wait(l, next->site, "lanes of one wavefront wait for each other in turn here");
        return true;
    }
    region->range.last = MAX(region->range.last, next->range.last);
    widen(&region->range);
    return true;
}

void hw_write_regions(hw_lockstep *l) {
    g_array_sort(l->regions, compare_regions);
    for (guint i = 0; i < l->regions->len; i++) {
        hw_region *region = &g_array_index(l->regions, hw_region, i);
        for (guint k = i + 1; k < l->regions->len;) {
            const hw_region *next = &g_array_index(l->regions, hw_region, k);
            if (hw_holds(region->range, next->range.first) && absorb(l, region, next))
                g_array_remove_index(l->regions, k);
            else
                k++;
        }
    }
    for (guint i = l->regions->len; i--;)
        write_region(&g_array_index(l->regions, hw_region, i));
}
