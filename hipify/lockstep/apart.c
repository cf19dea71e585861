// Two warps that wait for each other in different branches cannot share a wavefront. Such a kernel
// is launched with twice the threads, and the upper half of each wavefront leaves at once.
#include "hipify/lockstep/waits.h"

enum { WARP = 32, MOST_THREADS = 512 };

bool hw_are_in_other_warps(hw_threads some, hw_threads others) {
    for (int i = 0; i < 2 * HW_WAVEFRONTS; i++)
        if ((uint32_t)(some.lanes[i / 2] >> i % 2 * WARP) &&
            (uint32_t)(others.lanes[i / 2] >> i % 2 * WARP))
            return false;
    return true;
}

// Adds the kernels that lead to `site`. False if some way there cannot be followed.
static bool find_kernels(hw_unit *unit, const hw_token *site, GArray *kernels, int depth) {
    hw_function function = hw_function_at(site);
    if (function.is_kernel) {
        g_array_append_val(kernels, function);
        return function.name;
    }
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    bool is_found = calls->len && depth < HW_DEEPEST_CALLER && !hw_is_exhausted(unit);
    HW_EACH (hw_token *, call, calls)
        is_found = is_found && find_kernels(unit, *call, kernels, depth + 1);
    return is_found;
}

// These work out a thread's place from the real block.
static bool uses_block_library(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                               const hw_frame *frame G_GNUC_UNUSED,
                               const void *data G_GNUC_UNUSED) {
    if (token->kind != HW_IDENTIFIER || !g_str_has_prefix(token->text, "Block"))
        return false;
    g_autofree char *full = g_strdup_printf("cub::%.*s", (int)token->length, token->text);
    return (hw_name_of(full) && !hw_is(token, "BlockRakingLayout")) ||
           g_str_has_prefix(token->text, "BlockReduce");
}

static const hw_token *launch_at(const hw_token *name) {
    const hw_token *t = (hw_template_close(name + 1) ?: name) + 1;
    return hw_opens_launch(t) ? t : NULL;
}

// Each use of its name must be a launch with a block that may be doubled, or only ask about it.
static bool can_part(hw_unit *unit, const hw_function *kernel, bool is_needed) {
    bool is_launched = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, kernel->name)) {
        const hw_token *chevrons = launch_at(*use), *open = hw_parent(*use);
        hw_range parts[4];
        int64_t size[3];
        if (!chevrons &&
            (hw_arguments_of(*use) || hw_is_member_access(*use) || hw_is_char(*use - 1, "</") ||
             (open && (g_str_has_prefix(open[-1].text, "cudaFunc") ||
                       g_str_has_prefix(open[-1].text, "cudaOccupancy")))))
            continue;
        if (!chevrons || !hw_launch_configuration(chevrons, parts) ||
            (hw_constant_size(unit, parts[1], size)
                 ? size[0] % WARP || size[0] * size[1] * size[2] > MOST_THREADS
                 : !is_needed))
            return false;
        is_launched = true;
    }
    HW_EACH (hw_function, each, hw_definitions_of(unit, kernel->name))
        if (!each->is_kernel || hw_find_through_calls(unit, each->body, uses_block_library, NULL))
            return false;
    return is_launched;
}

// Other kernels may have the same macro, so there the bound is only lifted.
static void lift_bounds(hw_lockstep *l, const hw_token *macro, int depth) {
    HW_EACH (hw_token *, use, hw_uses_of(&l->unit, macro)) {
        if (!hw_is(*use - 1, "define") || depth > HW_DEEPEST_CALLER ||
            !g_hash_table_add(l->done, *use))
            continue;
        for (const hw_token *t = *use + 1; t->kind != HW_END; t++)
            if (hw_is(t, "__launch_bounds__") && hw_argument_at(t, 0).first)
                hw_replace_range(hw_file_with(&l->unit, t), hw_argument_at(t, 0), "1024");
            else if (t->kind == HW_IDENTIFIER)
                lift_bounds(l, t, depth + 1);
    }
}

static void double_bounds(hw_lockstep *l, hw_source *file, const hw_token *name) {
    for (const hw_token *t = hw_statement_start(name); t < name; t = hw_next(t)) {
        hw_range most = hw_is(t, "__launch_bounds__") ? hw_argument_at(t, 0) : (hw_range){0};
        if (most.first) {
            hw_insert_before(file, most.first, "HW_APART_BOUNDS(");
            hw_insert_after(file, most.last, ")");
        } else if (t->kind == HW_IDENTIFIER) {
            lift_bounds(l, t, 0);
        }
    }
}

static void part(hw_lockstep *l, const hw_function *kernel) {
    hw_unit *unit = &l->unit;
    HW_EACH (hw_token *, use, hw_uses_of(unit, kernel->name)) {
        hw_source *file = hw_file_with(unit, *use);
        hw_range parts[4];
        if (!g_hash_table_add(l->done, *use))
            continue;
        if (!launch_at(*use)) {
            double_bounds(l, file, *use);
        } else if (hw_launch_configuration(launch_at(*use), parts)) {
            hw_insert_before(file, parts[1].first, "hw_apart(");
            hw_insert_after(file, parts[1].last, ")");
        }
        hw_need_support(file, *use, HW_SUPPORT_APART);
    }
    HW_EACH (hw_function, each, hw_definitions_of(unit, kernel->name)) {
        const hw_token *open = each->body.first - 1;
        hw_source *file = hw_file_with(unit, open);
        if (!g_hash_table_add(l->done, (void *)open))
            continue;
        hw_insert_after(file, open, " HW_WARPS_APART;");
        hw_report(file, each->name, HW_WARNING, HW_SLOW_PORT,
                  "for speed, give each role a multiple of 64 threads",
                  "warps of this kernel wait for each other, so each gets a wavefront to itself");
    }
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        ((hw_source *)files->pdata[i])->has_warps_apart = true;
}

// The key in `done` is the body's end, since its start stands for HW_WARPS_APART.
static void insist(hw_lockstep *l, const hw_function *kernel) {
    const hw_token *open = kernel->body.first - 1;
    if (g_hash_table_add(l->done, (void *)hw_partner(open)))
        hw_insert_after(hw_file_with(&l->unit, open), open, " HW_ONLY_APART;");
}

bool hw_keep_warps_apart(hw_lockstep *l, const hw_token *site, hw_need need) {
    bool is_needed = need != HW_MAY_STOP;
    g_autoptr(GArray) kernels = g_array_new(false, false, sizeof(hw_function));
    if (l->unit.source->options->native_warp || !find_kernels(&l->unit, site, kernels, 0))
        return false;
    HW_EACH (hw_function, kernel, kernels)
        if (!hw_is(kernel->body.first, "HW_WARPS_APART") && !can_part(&l->unit, kernel, is_needed))
            return false;
    HW_EACH (hw_function, kernel, kernels)
        if (!hw_is(kernel->body.first, "HW_WARPS_APART")) {
            part(l, kernel);
            if (need == HW_WOULD_HANG)
                insist(l, kernel);
        }
    return true;
}

// `bar.sync 1, 64` names a number of threads, and `bar.sync 0` does not.
static bool has_named_barrier(const hw_token *keyword) {
    return (hw_has_text_in(keyword, "bar.sync") || hw_has_text_in(keyword, "barrier.sync") ||
            hw_has_text_in(keyword, "bar.cta.sync") ||
            hw_has_text_in(keyword, "barrier.cta.sync")) &&
           hw_has_text_in(keyword, ",");
}

bool hw_waits_at_barrier(hw_unit *unit, const hw_token *token) {
    if (hw_is_one_of(token, "asm __asm__"))
        return has_named_barrier(token) || hw_has_text_in(token, "mbarrier.test_wait") ||
               hw_has_text_in(token, "mbarrier.try_wait");
    return hw_is_one_of(token, HW_BARRIER_WAITS) && hw_is(token + 1, "(") &&
           (token->text[0] == '_' ||
            (hw_is_member_access(token) && hw_may_be_shared_object(unit, token) &&
             hw_is_device_code(unit, token)));
}

static bool uses_barrier(hw_unit *unit, const hw_token *token, const hw_frame *frame G_GNUC_UNUSED,
                         const void *data G_GNUC_UNUSED) {
    if (hw_is_one_of(token, "asm __asm__") && hw_has_text_in(token, ".arrive"))
        return true;
    return hw_waits_at_barrier(unit, token) ||
           hw_is_one_of(token, "arrive arrive_and_drop producer_commit consumer_release "
                               "__mbarrier_arrive __mbarrier_arrive_and_drop");
}

// What the threads that do not take the site's branch may do at a barrier first.
static const hw_token *find_other_side(hw_unit *unit, const hw_level *level, const hw_token *site) {
    hw_parts parts = hw_parts_of(level->statement.first);
    hw_range other = hw_holds(parts.body, site) ? parts.otherwise : parts.body;
    const hw_token *found = hw_find_through_calls(unit, other, uses_barrier, NULL);
    return found
               ?: hw_find_through_calls(unit,
                                        (hw_range){level->statement.last + 1, level->list.last},
                                        uses_barrier, NULL);
}

static bool follow(hw_lockstep *l, const hw_token *site, int depth) {
    hw_unit *unit = &l->unit;
    hw_function function = hw_function_at(site);
    hw_level levels[HW_MAX_LEVELS];
    for (int i = hw_levels_at(function.body, site, levels); i--;) {
        hw_parts parts = hw_parts_of(levels[i].statement.first);
        if (!hw_is(levels[i].statement.first, "if") || hw_holds(parts.head, site))
            continue;
        hw_spread spread = hw_spread_of(unit, parts.condition, true);
        const hw_token *other = spread ? find_other_side(unit, &levels[i], site) : NULL;
        if (other &&
            (spread != HW_DIFFERS ||
             hw_are_in_other_warps(hw_threads_at(unit, site), hw_threads_at(unit, other))) &&
            hw_keep_warps_apart(l, site, spread == HW_MAY_DIFFER ? HW_MAY_STOP : HW_WOULD_STOP))
            return true;
    }
    g_autoptr(GArray) calls = hw_calls_of(unit, &function);
    bool is_settled = calls->len && !function.is_kernel && depth < HW_DEEPEST_CALLER;
    for (guint i = 0; i < calls->len && !function.is_kernel && depth < HW_DEEPEST_CALLER; i++)
        is_settled &=
            !hw_is_exhausted(unit) && follow(l, g_array_index(calls, hw_token *, i), depth + 1);
    return is_settled;
}

void hw_port_barrier(hw_lockstep *l, const hw_token *token) {
    if (follow(l, token, 0))
        g_hash_table_add(l->done, (void *)token);
}
