// PyTorch's headers and names as ROCm's PyTorch has them. Its warp helpers work on whole wavefronts
// there, so where the program calls them it gets the 32-lane ones of torch_warp.h.
#include "hipify/core/overlay.h"
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

static hw_torch torch_of(const hw_source *source) {
    return source->options->overlay ? source->options->overlay->torch : HW_NO_TORCH;
}

static const hw_torch_name *torch_name(const hw_token *token) {
    size_t row = token->name - hw_name_count;
    return token->name >= hw_name_count && row < hw_torch_name_count ? &hw_torch_names[row] : NULL;
}

// The first token of `::a::b::name`.
static hw_token *start_of_name(hw_token *name) {
    hw_token *t = name;
    while (hw_is(t - 1, "::") && t[-2].kind == HW_IDENTIFIER && !hw_is(t - 3, "define"))
        t -= 2;
    return hw_is(t - 1, "::") && !hw_is_char(t - 2, ">") ? t - 1 : t;
}

static bool is_in_torch_namespace(const hw_token *name) {
    const hw_token *t = hw_qualifier(name);
    if (!t)
        return false;
    for (; t; t = hw_qualifier(t))
        if (!hw_is_one_of(t, "at c10 cuda native cuda_utils"))
            return false;
    return true;
}

static bool is_empty_call(const hw_token *name) {
    return hw_is(name + 1, "(") && hw_is(name + 2, ")");
}

// Without a width, these reach into the other half of a wavefront. A flip below 32 does not.
static bool spans_wavefront(const hw_token *token) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    if (!hw_is(token + 1, "("))
        return false;
    if (hw_is_one_of(token, "__shfl __shfl_up __shfl_down"))
        return hw_split_arguments(token + 1, arguments, false) == 2;
    if (hw_is_one_of(token, "__shfl_sync __shfl_up_sync __shfl_down_sync"))
        return hw_split_arguments(token + 1, arguments, false) == 3;
    return hw_is_one_of(token, "__ballot __any __all __activemask __lane_id __ballot_sync "
                               "__any_sync __all_sync");
}

static uint64_t facts_of_hip_code(const hw_token *token) {
    const hw_torch_name *name = torch_name(token);
    if (!name || name->role < HW_WARP_MACRO || hw_is_member_access(token) || hw_is_tested(token))
        return spans_wavefront(token) ? HW_TORCH_LANES_IN_HIP : 0;
    if (name->role == HW_WARP_MACRO || is_in_torch_namespace(token))
        return HW_LIBRARY_NATIVE_WIDTH;
    return name->home && !hw_qualifier(token) ? HW_TORCH_HELPERS_IN_HIP : 0;
}

void hw_note_torch(hw_source *source) {
    if (!torch_of(source))
        return;
    HW_EACH (hw_include, include, source->includes)
        source->libraries |= include->only_tested ? 0 : hw_torch_header_facts(include->spelling);
    HW_EACH_TOKEN (token, source)
        if ((token->flags & (HW_NATIVE | HW_OWN | HW_DEAD)) == HW_NATIVE)
            source->libraries |= facts_of_hip_code(token);
}

static void port_includes(hw_source *source) {
    HW_EACH (hw_include, include, source->includes) {
        g_autofree char *path = include->is_own || include->header
                                    ? NULL
                                    : hw_torch_header(include->spelling, torch_of(source));
        const char *start = include->at->text + 1;
        if (path)
            hw_edit(source, include->at, start, start + include->length - 2, path);
    }
}

typedef enum { AS_MACRO, IN_SCOPE, ANYWHERE } declared_how;

// Whether the program declares the token's name; IN_SCOPE is in the scope that qualifies it.
static bool is_declared(const hw_source *source, const hw_token *token, declared_how how) {
    for (guint i = 0; i < source->related->len; i++)
        HW_EACH (hw_declaration, d, ((hw_source *)source->related->pdata[i])->declarations)
            if (hw_same(d->token, token) && !hw_qualifier(d->token) &&
                (how == AS_MACRO   ? hw_is(d->token - 1, "define")
                 : how == IN_SCOPE ? d->scope && hw_same(d->scope, hw_qualifier(token))
                                   : true))
                return true;
    return false;
}

// CUB has two of the names, as class templates.
static bool is_cubs(const hw_source *source, const hw_token *token) {
    const hw_token *qualifier = hw_qualifier(token);
    if (qualifier && hw_is_one_of(qualifier, "cub hipcub rocprim"))
        return true;
    const hw_token *close = hw_template_close(token + 1);
    hw_range arguments[HW_MAX_ARGUMENTS];
    return source->unit_libraries & HW_LIBRARY_CUB &&
           hw_is_one_of(token, "BlockReduce WarpReduce") &&
           (!hw_is((close ? close : token) + 1, "(") ||
            hw_split_arguments((close ? close : token) + 1, arguments, false) < 2);
}

// A program's #define of one of PyTorch's numbers is a fallback, which PyTorch's own overrides.
static bool is_torchs(const hw_source *source, const hw_token *token, const hw_torch_name *name) {
    bool is_own = token->flags & HW_OWN;
    if (hw_is_member_access(token) || name->role == HW_PORT_MACRO)
        return false;
    if (name->role == HW_WARP_MACRO)
        return !hw_is_tested(token) && !hw_is(token - 1, "define") &&
               (!is_own || is_declared(source, token, AS_MACRO));
    if (is_in_torch_namespace(token))
        return !is_declared(source, token, IN_SCOPE);
    if (name->role == HW_WARP_FUNCTION)
        return !is_own && !hw_is_tested(token) && !is_declared(source, token, AS_MACRO) &&
               (hw_is_char(token + 1, "(<") || source->unit_libraries & name->home);
    if (name->role == HW_C10_MACRO || name->role == HW_BUILD_MACRO)
        return !is_own;
    if (!(source->unit_libraries & (name->home ? name->home : HW_TORCH_INCLUDED)) ||
        is_cubs(source, token) ||
        (name->role == HW_WARP_NUMBER && !name->home && !is_empty_call(token)))
        return false;
    return hw_qualifier(token) ? !is_declared(source, token, ANYWHERE) : !is_own;
}

static void port_c10_name(hw_source *source, hw_token *token) {
    const char *hip = hw_names[token->name].hip;
    bool is_allocator = hw_is_one_of(token, "CUDACachingAllocator CUDAAllocator");
    if (hw_is(token, hip))
        return;
    if (is_allocator && hw_is(token + 1, "::") && hw_is_one_of(token + 2, "get recordStream")) {
        hip = "HIPCachingAllocatorMasqueradingAsCUDA";
        if (hw_is(token + 2, "recordStream"))
            hw_insert_after(source, token + 2, "MasqueradingAsCUDA");
    }
    hw_replace(source, token, hip);
    if (hw_is(token - 2, "cuda") && is_in_torch_namespace(token) && !hw_is(token - 4, "c10"))
        hw_replace(source, token - 2, "hip");
}

// at::cuda stays, except for what it takes from c10::cuda.
static void port_namespace(hw_source *source, hw_token *cuda) {
    bool is_c10 = hw_qualifier(cuda) && hw_is(hw_qualifier(cuda), "c10");
    bool is_compat = hw_is(cuda + 1, "::") && hw_is(cuda + 2, "compat");
    if (is_c10 || (is_compat && is_in_torch_namespace(cuda + 2)))
        hw_replace(source, cuda, "hip");
}

static void port_number(hw_source *source, hw_token *token, const hw_torch_name *name) {
    bool is_call = name->role == HW_WARP_NUMBER && is_empty_call(token);
    if (name->role == HW_WARP_NUMBER &&
        (hw_is(start_of_name(token) - 1, "using") || (!is_call && !name->home))) {
        hw_report(source, token, HW_ERROR, HW_TORCH_WIDTH,
                  "write 32, or name it in full where used",
                  "'%s' gives the wavefront's width, and cannot be followed from here", name->cuda);
        return;
    }
    g_autofree char *text = g_strdup_printf("%s /* %s */", name->hip, name->cuda);
    hw_token *first = name->role == HW_WARP_NUMBER ? start_of_name(token) : token;
    hw_replace_range(source, (hw_range){first, is_call ? token + 2 : token}, text);
}

static void port_helper(hw_source *source, hw_token *token, const hw_torch_name *name) {
    const hw_name *row = &hw_names[token->name];
    if (!name->hip) {
        hw_report(source, token, HW_ERROR, HW_TORCH_WIDTH, row->note,
                  "'%s' works on whole wavefronts in ROCm's PyTorch, and has no 32-lane version",
                  name->cuda);
    } else if (name->role <= HW_WARP_NUMBER) {
        port_number(source, token, name);
    } else {
        hw_token *first = name->role == HW_WARP_MEMBER ? start_of_name(token) : token;
        hw_replace_range(source, (hw_range){first, token}, name->hip);
        hw_need_support(source, token, row->support);
    }
}

// With --warp native the helpers are right as they are, but numbers beside them may not be.
static void check_numbers(hw_source *source, const hw_token *token, const hw_token **checked) {
    const hw_token *body = hw_function_body(token);
    if (!body || body == *checked)
        return;
    *checked = body;
    // A function with CUDA's own warp functions is checked along with those.
    for (const hw_token *t = body; t < hw_partner(body); t++)
        if (hw_names[t->name].support == HW_SUPPORT_WARP && hw_names[t->name].kind == HW_FUNCTION &&
            !(t->flags & (HW_NATIVE | HW_OWN)))
            return;
    hw_report_numbers(source, body);
}

static void report_mixed_widths(hw_source *source, const hw_token *token) {
    if (source->unit_libraries & (HW_LIBRARY_NATIVE_WIDTH | HW_TORCH_LANES_IN_HIP))
        hw_report(source, token, HW_ERROR, HW_MIXED_WIDTHS, "port it with --warp native",
                  "'%s' is ported for 32 lanes, but the program's HIP code uses whole wavefronts",
                  hw_names[token->name].cuda);
}

typedef struct {
    const hw_token *checked_body;
    bool has_helper;
} progress;

static void port_name(hw_source *source, hw_token *token, const hw_torch_name *name, progress *p) {
    if (name->role < HW_WARP_MACRO) {
        port_c10_name(source, token);
    } else if (token->flags & HW_NATIVE) {
        return;
    } else if (source->options->native_warp) {
        check_numbers(source, token, &p->checked_body);
    } else if (!(token->flags & HW_NVIDIA)) {
        port_helper(source, token, name);
        if (!p->has_helper && !(token->flags & HW_DEAD) && !hw_is(token, "WARP_SYNC")) {
            report_mixed_widths(source, token);
            p->has_helper = true;
        }
    }
}

// `reduce<Sum>(operation, tensor, plane)` of Normalization.cuh. The name is too common for a row.
static void port_plane_sums(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (token, source, "reduce") {
        bool is_torchs = hw_is(token - 1, "::") ? is_in_torch_namespace(token)
                                                : !hw_definitions_of(&unit, token)->len;
        if (!is_torchs || token->flags & (HW_NATIVE | HW_NVIDIA) || hw_is_member_access(token) ||
            !hw_is(token + 1, "<") || !hw_argument_at(token, 2).first)
            continue;
        hw_replace_range(source, (hw_range){start_of_name(token), token}, "hw_torch::sum_of_plane");
        hw_need_support(source, token, HW_SUPPORT_TORCH_WARP);
    }
}

void hw_port_torch(hw_source *source) {
    port_includes(source);
    if (source->unit_libraries & HW_TORCH_HELPERS_IN_HIP &&
        source->unit_libraries & HW_TORCH_WARP_HELPERS)
        source->unit_libraries |= HW_LIBRARY_NATIVE_WIDTH;
    HW_EACH_OF (token, source, "__ldg")
        if (source->unit_libraries & HW_TORCH_INCLUDED && !(token->flags & (HW_OWN | HW_NATIVE)))
            hw_need_support(source, token, HW_SUPPORT_TORCH_WARP);
    if (source->unit_libraries & HW_TORCH_NORMALIZATION && !source->options->native_warp)
        port_plane_sums(source);
    progress p = {0};
    HW_EACH_TOKEN (token, source) {
        const hw_torch_name *name = torch_name(token);
        if (token->name && hw_is(token, "cuda") && torch_of(source) == HW_TORCH_V1)
            port_namespace(source, token);
        if (name && is_torchs(source, token, name))
            port_name(source, token, name, &p);
        token->flags |= name ? HW_OWN : 0;
    }
}
