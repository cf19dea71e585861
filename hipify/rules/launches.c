// Launches that CUDA takes and an AMD GPU does not: more shared memory than it has, and more
// threads along x than 32 bits count.
#include "hipify/core/values.h"
#include "hipify/rules/rules.h"

enum {
    MOST_SHARED = 64 << 10,
    MOST_IN_CUDA = 227 << 10,
    ALWAYS_FITS = 16 << 10, // beside the most static shared memory that CUDA allows
    MANY_BLOCKS = 1 << 22,
    DEEPEST = 3,
};

#define WIDE_TYPES "size_t long int64_t uint64_t ptrdiff_t ssize_t"

typedef struct {
    hw_unit unit;
    GHashTable *done; // the launches and arrays that have been edited
} limits;

static bool is_ported(const hw_token *token) {
    return !(token->flags & (HW_NATIVE | HW_DEAD | HW_NVIDIA));
}

static const hw_token *kernel_launched_at(const hw_token *chevrons) {
    const hw_token *less =
        hw_is_one_of(chevrons - 1, "> >>") ? hw_template_open(chevrons - 1) : NULL;
    return (less ? less : chevrons) - 1;
}

static bool is_kernel(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_function, function, hw_definitions_of(unit, name))
        if (function->is_kernel)
            return true;
    return false;
}

// The kernel that an argument names, or NULL.
static const hw_token *kernel_in(hw_unit *unit, hw_range argument) {
    HW_EACH_IN (t, argument)
        if (t->kind == HW_IDENTIFIER && is_kernel(unit, t))
            return t;
    return NULL;
}

// Whether the test passes anywhere in what a kernel runs, or with no kernel in the whole unit.
static bool reaches(hw_unit *unit, const hw_token *kernel, hw_test *test, const void *data) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len && !kernel; i++)
        HW_EACH_TOKEN (token, (hw_source *)files->pdata[i])
            if (is_ported(token) && test(unit, token, NULL, data))
                return true;
    if (kernel)
        HW_EACH (hw_function, function, hw_definitions_of(unit, kernel))
            if (hw_find_through_calls(unit, function->body, test, data))
                return true;
    return false;
}

static bool is_dynamic(const hw_token *keyword) {
    const hw_token *t = hw_statement_start(keyword);
    while (t->kind != HW_END && !hw_is_one_of(t, "extern ; ["))
        t = hw_next(t);
    return hw_is(t, "extern");
}

// The port's own watches and named barriers take some too.
static bool is_static_shared(hw_unit *unit, const hw_token *token,
                             const hw_frame *frame G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {
    if (token->text[0] == '"')
        return memmem(token->text, token->length, "bar", strlen("bar")) &&
               memchr(token->text, ',', token->length);
    if (hw_names[token->name].support == HW_SUPPORT_WARP || hw_is_member_access(token))
        return hw_file_with(unit, token)->support & HW_SUPPORT_LATECOMERS;
    return hw_is(token, "__shared__") && !is_dynamic(token);
}

// Such an address has 32 bits. If it may lead to global memory, every use of one is slower.
static bool takes_shared_address(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                                 const hw_frame *frame G_GNUC_UNUSED,
                                 const void *data G_GNUC_UNUSED) {
    return hw_is_one_of(token, "__cvta_generic_to_shared __isShared") ||
           (token->text[0] == '"' &&
            memmem(token->text, token->length, ".shared", strlen(".shared")));
}

// Another way to launch, or a kernel whose code is elsewhere.
static bool is_out_of_sight(hw_unit *unit, const hw_token *token,
                            const hw_frame *frame G_GNUC_UNUSED, const void *kernel) {
    if (hw_is_one_of(token, "cudaLaunchKernel cudaLaunchKernelEx cudaLaunchKernelExC "
                            "cudaLaunchCooperativeKernel cudaGraphAddKernelNode"))
        return true;
    if (kernel || !hw_is(token, "__global__") || token->flags & HW_IN_DIRECTIVE)
        return false;
    const hw_token *t = token;
    while (t->kind != HW_END && !hw_is_char(t, ";{"))
        t = hw_next(t);
    return hw_is(t, ";") && t[-1].partner &&
           !is_kernel(unit, kernel_launched_at(hw_partner(t - 1)));
}

// The launches (hw_token *) that may be the kernel's and may need much shared memory. `kernel`
// becomes NULL if one of them could be another's.
static GPtrArray *large_launches(hw_unit *unit, const hw_token **kernel) {
    GPtrArray *launches = g_ptr_array_new();
    const GPtrArray *files = hw_files_of(unit);
    const hw_token *wanted = *kernel;
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (token, files->pdata[i], "<<") {
            hw_range parts[4];
            int64_t bytes;
            if (!hw_opens_launch(token) || !is_ported(token) ||
                hw_launch_configuration(token, parts) < 3 ||
                (hw_constant(unit, parts[2], NULL, &bytes) && bytes <= ALWAYS_FITS))
                continue;
            const hw_token *name = kernel_launched_at(token);
            if (!is_kernel(unit, name))
                *kernel = NULL;
            if (!wanted || hw_same(name, wanted) || !is_kernel(unit, name))
                g_ptr_array_add(launches, token);
        }
    return launches;
}

static void spill_array(limits *l, const hw_token *name, const hw_token *kernel) {
    hw_unit *unit = &l->unit;
    HW_EACH (hw_token *, each, hw_uses_of(unit, name)) {
        const hw_token *use = *each, *declared = hw_declaration_of(unit, use), *first = use;
        bool may_be_it = declared ? declared != use && hw_is_declared_with(declared, "extern")
                                  : use->flags & HW_IN_DIRECTIVE;
        hw_function function = hw_function_at(use);
        if (!may_be_it || !function.body.first || hw_is_member_access(use) || hw_is(use + 1, "(") ||
            (use->flags & HW_IN_DIRECTIVE && hw_parameter_at(unit, &function, use) >= 0) ||
            (kernel && function.is_kernel && !hw_same(function.name, kernel)) ||
            !g_hash_table_add(l->done, (void *)use))
            continue;
        while (hw_is(first - 1, "::"))
            first -= 1 + (first[-2].kind == HW_IDENTIFIER);
        hw_source *file = hw_file_with(unit, use);
        hw_wrap(file, (hw_range){first, use}, "hw_spilled(", ")");
        hw_need_support(file, use, HW_SUPPORT_SPILLS);
    }
}

// Returns whether the unit has any.
static bool spill_arrays(limits *l, const hw_token *kernel) {
    const GPtrArray *files = hw_files_of(&l->unit);
    bool found = false;
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (token, files->pdata[i], "__shared__")
            for (const hw_token *t = token; is_ported(token) && t->kind != HW_END && !hw_is(t, ";");
                 t = hw_next(t))
                if (t->kind == HW_IDENTIFIER && hw_is(t + 1, "[") && hw_is(t + 2, "]")) {
                    spill_array(l, t, kernel);
                    found = true;
                }
    return found;
}

static void spill_launch(limits *l, const hw_token *chevrons) {
    hw_range parts[4];
    hw_source *file = hw_file_with(&l->unit, chevrons);
    if (hw_launch_configuration(chevrons, parts) < 3 ||
        !g_hash_table_add(l->done, (void *)chevrons))
        return;
    hw_wrap(file, (hw_range){parts[0].first, parts[2].last}, "HW_SPILLING(", ")");
    hw_need_support(file, chevrons, HW_SUPPORT_SPILLS);
}

// A block with more than fits would get an occupancy of 0.
static void limit_queries(limits *l) {
    const GPtrArray *files = hw_files_of(&l->unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (
            call, files->pdata[i],
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor "
            "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags "
            "cudaOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSizeWithFlags") {
            hw_range bytes = hw_argument_at(call, 3);
            if (bytes.first && is_ported(call) && g_hash_table_add(l->done, call)) {
                hw_wrap(files->pdata[i], bytes, "hw_resident_shared(", ")");
                hw_need_support(files->pdata[i], call, HW_SUPPORT_SPILLS);
            }
        }
}

static bool spill(limits *l, hw_token *call, const hw_token *kernel, bool is_certain) {
    hw_unit *unit = &l->unit;
    g_autoptr(GPtrArray) launches = large_launches(unit, &kernel);
    if (!launches->len || !(unit->source->unit_libraries & HW_LIBRARY_NVCC) ||
        reaches(unit, NULL, is_out_of_sight, kernel))
        return false;
    bool takes_addresses = reaches(unit, is_certain ? NULL : kernel, takes_shared_address, NULL);
    if ((takes_addresses && !is_certain) || !spill_arrays(l, kernel))
        return false;
    if (takes_addresses)
        hw_need_support(unit->source, call, HW_SUPPORT_SPILLED_ADDRESSES);
    for (guint i = 0; i < launches->len; i++)
        spill_launch(l, launches->pdata[i]);
    limit_queries(l);
    call->flags |= HW_OWN;
    hw_replace(unit->source, call, "hw_allow_shared");
    hw_need_support(unit->source, call, HW_SUPPORT_SPILLS);
    hw_report(unit->source, call, HW_WARNING, HW_SLOW_PORT,
              "for speed, use at most 64 KiB of shared memory in a block",
              "shared memory that the GPU has no room for is kept in global memory");
    return true;
}

static void check_at_run_time(const hw_unit *unit, hw_token *call) {
    call->flags |= HW_OWN;
    hw_replace(unit->source, call, "hw_require_shared");
    hw_wrap(unit->source, hw_argument_at(call, 0), "(const void *)(", ")");
    hw_need_support(unit->source, call, HW_SUPPORT_LAUNCHES);
}

// CUDA gives a kernel more than 48 KiB only after this call.
static void port_allowance(limits *l, hw_token *call) {
    hw_unit *unit = &l->unit;
    hw_range size = hw_argument_at(call, 2), attribute = hw_argument_at(call, 1);
    if (!size.first || !hw_is(attribute.last, "cudaFuncAttributeMaxDynamicSharedMemorySize"))
        return;
    if (hw_is_exhausted(unit)) {
        check_at_run_time(unit, call);
        return;
    }
    const hw_token *kernel = kernel_in(unit, hw_argument_at(call, 0));
    int64_t bytes;
    bool is_known = hw_constant(unit, size, NULL, &bytes);
    if ((is_known && bytes > MOST_IN_CUDA) ||
        (is_known && bytes <= MOST_SHARED &&
         (bytes <= ALWAYS_FITS || !reaches(unit, kernel, is_static_shared, NULL))) ||
        spill(l, call, kernel, is_known && bytes > MOST_SHARED))
        return;
    if (!is_known || bytes <= MOST_SHARED) {
        check_at_run_time(unit, call);
    } else {
        hw_report(unit->source, size.first, HW_ERROR, HW_LAUNCH_LIMIT,
                  "use at most 64 KiB, or launch the kernel with <<< >>> where it is defined",
                  "an AMD GPU has no room for %" G_GINT64_FORMAT
                  " bytes of shared memory, and they cannot be kept elsewhere",
                  bytes);
    }
}

static bool is_large(const hw_token *literal) {
    uint64_t value = g_ascii_strtoull(literal->text, NULL, 0);
    return value >= MANY_BLOCKS || (value >= 20 && hw_is(literal - 1, "<<"));
}

// Whether a count comes from one of 64 bits, or from a large number.
static bool may_be_huge(hw_unit *unit, hw_range count, int depth) {
    HW_EACH_IN (t, count) {
        if (t->kind == HW_LITERAL ? is_large(t) : hw_is_one_of(t, WIDE_TYPES))
            return true;
        if (t->kind != HW_IDENTIFIER || t->name || hw_is_member_access(t) || hw_is(t + 1, "(") ||
            !depth)
            continue;
        const hw_token *declared = hw_declaration_of(unit, t);
        if (declared && (hw_is_declared_with(declared, WIDE_TYPES) ||
                         may_be_huge(unit, hw_expression_at(declared + 1), depth - 1)))
            return true;
        if (!declared)
            HW_EACH (hw_function, macro, hw_definitions_of(unit, t))
                if (macro->is_macro && may_be_huge(unit, macro->body, depth - 1))
                    return true;
    }
    return false;
}

// What an expression stands for, past variables that keep their first value.
static hw_range source_of(hw_unit *unit, hw_range value) {
    for (int depth = 0; depth < 2 * DEEPEST && value.first; depth++) {
        const hw_token *open = value.first + hw_is_one_of(value.first, "dim3 int unsigned");
        const hw_token *declared =
            value.first == value.last ? hw_declaration_of(unit, value.first) : NULL;
        if (hw_is_char(open, "({") && hw_partner(open) == value.last)
            value = hw_expression_at(open + 1);
        else if (declared && hw_is_char(declared + 1, "=({") && !hw_is_reassigned(unit, declared))
            value = hw_expression_at(declared + 2);
        else
            break;
    }
    return value;
}

// Whether the grid is a count of 32 bits, divided by at least the block's width.
static bool is_quotient(hw_unit *unit, hw_range grid, hw_range block) {
    hw_range count = source_of(unit, grid), width = source_of(unit, block);
    const hw_token *sign = NULL;
    for (const hw_token *t = count.first; t && t <= count.last; t = hw_next(t))
        if (hw_is_one_of(t, "? <<") || (hw_is(t, "*") && sign))
            return false;
        else if (hw_is(t, "/"))
            sign = t;
    if (!sign || may_be_huge(unit, grid, DEEPEST))
        return false;
    hw_range divisor = {sign + 1, count.last};
    divisor.last -= hw_is(divisor.last - 1, "+") && divisor.last->kind == HW_LITERAL ? 2 : 0;
    divisor.last -= hw_is(divisor.last - 1, ".") && hw_is(divisor.last, "x") ? 2 : 0;
    divisor = source_of(unit, divisor);
    int64_t a, b;
    return hw_are_alike(divisor, width) ||
           (hw_constant(unit, divisor, NULL, &a) && hw_constant(unit, width, NULL, &b) && a >= b);
}

static void check_threads(limits *l, const hw_token *chevrons) {
    hw_unit *unit = &l->unit;
    hw_range parts[4];
    int64_t grid[3], block[3];
    if (hw_function_space(chevrons) >= HW_DEVICE_ONLY)
        return;
    bool is_read = !hw_is_exhausted(unit) && hw_launch_configuration(chevrons, parts);
    bool has_grid = is_read && hw_constant_size(unit, parts[0], grid);
    if (has_grid ? grid[0] < MANY_BLOCKS : is_read && is_quotient(unit, parts[0], parts[1]))
        return;
    if (!has_grid || !hw_constant_size(unit, parts[1], block)) {
        hw_need_support(unit->source, chevrons, HW_SUPPORT_GRIDS);
    } else if (grid[0] <= INT32_MAX && block[0] <= 1024 && grid[0] * block[0] > UINT32_MAX) {
        hw_report(unit->source, parts[0].first, HW_ERROR, HW_LAUNCH_LIMIT,
                  "use fewer blocks that each loop over more, or put some of them along y",
                  "this launch has %" G_GINT64_FORMAT
                  " threads along x, and an AMD GPU counts those in 32 bits",
                  grid[0] * block[0]);
    }
}

void hw_port_launch_limits(GPtrArray *sources) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < sources->len; i++) {
            hw_source *source = sources->pdata[i];
            if (!source->tokens || !(source->unit_libraries & HW_LIBRARY_RUNTIME))
                continue;
            limits l = {hw_unit_of(source), done};
            HW_EACH_OF (token, source, pass ? "<<" : "cudaFuncSetAttribute")
                if (is_ported(token) && !pass && !(token->flags & HW_OWN))
                    port_allowance(&l, token);
                else if (is_ported(token) && hw_opens_launch(token))
                    check_threads(&l, token);
            hw_unit_clear(&l.unit);
        }
}
