// What HIP defines differently from CUDA in the language itself, or does not include.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

// HIP's second argument is not a number of blocks, and its macro splits at every comma. The
// further arguments are only hints, so they go.
static void port_launch_bounds(hw_source *source, const hw_token *open) {
    hw_range arguments[HW_MAX_ARGUMENTS], pieces[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, arguments, false);
    if (count < 1 || arguments[0].last < arguments[0].first ||
        hw_has_directive_inside(source, open))
        return;
    if (hw_split_arguments(open, pieces, true) > 1 && pieces[0].last != arguments[0].last) {
        hw_insert_after(source, open, "(");
        hw_insert_after(source, arguments[0].last, ")");
    }
    if (count > 1)
        hw_edit(source, open, hw_end(arguments[0].last), hw_partner(open)->text, "");
}

// cuda_runtime.h brings these standard headers with it, and hip_runtime.h does not. Without
// <math.h>, abs(1.5) on the host would even compile, as the integer function.
static const struct {
    const char *headers, *names;
} implicit_headers[] = {
    {"assert.h cassert", "assert"},
    {"ctype.h cctype", "isalnum isalpha isdigit islower isspace isupper tolower toupper"},
    {"limits.h climits", "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LLONG_MAX ULLONG_MAX"},
    {"math.h", "abs isfinite isinf isnan signbit"},
    {"string.h cstring", "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp "
                         "strncpy strstr strtok"},
    {"time.h ctime", "CLOCKS_PER_SEC clock_t time_t"},
};

static bool includes_one_of(const hw_source *source, const char *headers) {
    HW_EACH (hw_include, include, source->includes)
        if (hw_word_in(include->spelling, headers))
            return true;
    return false;
}

// The names in lower case are functions, or end in _t.
static bool uses_one_of(const hw_source *source, const char *names) {
    HW_EACH_OF (token, source, names)
        if ((hw_is(token + 1, "(") || hw_end(token)[-2] == '_' || g_ascii_isupper(*token->text)) &&
            !(token->flags & (HW_NATIVE | HW_DEAD)) && !hw_is_member_access(token))
            return true;
    return false;
}

static bool needs_implicit_header(const hw_source *source) {
    for (size_t i = 0; i < G_N_ELEMENTS(implicit_headers); i++)
        if (!includes_one_of(source, implicit_headers[i].headers) &&
            uses_one_of(source, implicit_headers[i].names))
            return true;
    return false;
}

// The header of `thrust::NAME` where NAME has one to itself that rocThrust's others do not include.
static void include_thrust_header(hw_source *source, const hw_token *name) {
    hw_token plain = *name;
    size_t prefix = g_str_has_prefix(name->text, "make_") ? strlen("make_") : 0;
    plain.text += prefix;
    plain.length -= prefix;
    if (!hw_is_one_of(&plain, "sequence tabulate constant_iterator discard_iterator"))
        return;
    g_autofree char *header =
        g_strdup_printf("thrust/%s%.*s.h", memchr(plain.text, '_', plain.length) ? "iterator/" : "",
                        (int)plain.length, plain.text);
    if (!(source->support & HW_SUPPORT_THRUST) && !includes_one_of(source, header))
        hw_need_support(source, name, HW_SUPPORT_THRUST);
}

// In CUDA, Thrust and CUB each include much of the other.
static void include_what_comes_along(hw_source *source) {
    HW_EACH_OF (token, source, "thrust cub") {
        bool is_thrust = hw_is(token, "thrust");
        if (!token->name || token->flags & (HW_NATIVE | HW_OWN) || !hw_is(token + 1, "::"))
            continue;
        if (!(source->unit_libraries & (is_thrust ? HW_LIBRARY_THRUST : HW_LIBRARY_CUB)))
            hw_need_support(source, token, is_thrust ? HW_SUPPORT_THRUST : HW_SUPPORT_CUB);
        else if (is_thrust)
            include_thrust_header(source, token + 2);
    }
}

// Whether one of the unit's operators takes a dim3.
static bool has_operator_on_sizes(hw_unit *unit) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (type, files->pdata[i], "dim3")
            if (type->parent && hw_is(hw_parent(type) - 2, "operator"))
                return true;
    return false;
}

// Whether the name may be a number of the program's, or goes to a macro that pastes.
static bool may_be_other(hw_unit *unit, const hw_token *token) {
    hw_function function = hw_function_at(token);
    bool sees_members = !function.is_free && !function.is_kernel;
    HW_EACH (hw_token *, use, hw_uses_of(unit, token))
        if (hw_is_one_of(*use - 1, "int unsigned long short auto define " HW_NUMBER_TYPES) &&
            (sees_members || !hw_is_in_class(*use)) && !hw_in_body(*use) &&
            (!(*use)->parent || !hw_is(hw_parent(*use), "(")))
            return true;
    if (token->parent)
        HW_EACH (hw_function, macro, hw_definitions_of(unit, hw_parent(token) - 1))
            if (macro->is_macro && hw_mentions(macro->body, &(hw_token){.text = "##", .length = 2}))
                return true;
    return hw_nearest_declaration(token);
}

// HIP's threadIdx and its like have the members of a uint3 or a dim3, but are none. An operand gets
// the very type, or HIP's operators would take it for a scalar.
static void port_whole_index(hw_unit *unit, const hw_token *token) {
    hw_source *source = unit->source;
    bool is_size = hw_is_one_of(token, "blockDim gridDim");
    bool is_operand = hw_is_one_of(token - 1, "+ - * / % == != += -= *=") ||
                      hw_is_one_of(token + 1, "+ - * / % == !=");
    if (!(is_operand || hw_is_char(token + 1, ";,)}:")) ||
        !(hw_is_one_of(token - 1, "= ( , { ? : return + - * / % == != += -= *=")) ||
        hw_is_one_of(token + 1, ". ->") || hw_is(token - 3, "dim3") ||
        hw_is_one_of(token - 2, "dim3 decltype sizeof hw_index_of hw_size_of") ||
        !hw_is_device_code(unit, token) || may_be_other(unit, token))
        return;
    const char *type = !is_operand                              ? NULL
                       : is_size && has_operator_on_sizes(unit) ? "dim3"
                                                                : "uint3";
    g_autofree char *start =
        g_strconcat(type ?: "", type ? "(" : "",
                    is_size && (!type || *type == 'd') ? "hw_size_of(" : "hw_index_of(", NULL);
    hw_wrap(source, (hw_range){token, token}, start, type ? "))" : ")");
    hw_need_support(source, token, HW_SUPPORT_VECTORS);
}

static void port_attributes(hw_source *source) {
    HW_EACH_OF (token, source, "__launch_bounds__ __maxnreg__") {
        if (token->flags & HW_NATIVE || !hw_is(token + 1, "(") || hw_is(token - 1, "define"))
            continue;
        if (hw_is(token, "__launch_bounds__"))
            port_launch_bounds(source, token + 1);
        else if (token[1].partner)
            hw_replace_range(source, (hw_range){token, hw_partner(token + 1)}, "");
    }
}

static bool is_later_member(const hw_token *use) {
    for (const hw_token *t = use, *open; (open = hw_parent(t)); t = open)
        if (hw_is(open, "{") && hw_brace_kind(open) == HW_CLASS_BRACE)
            for (const hw_token *later = hw_next(t); later < hw_partner(open);
                 later = hw_next(later))
                if (hw_same(later, use) && hw_is_declaration(later))
                    return true;
    return false;
}

// Where warps may be kept apart, the block that the hardware runs is twice as wide.
static void port_x_of_threads(hw_source *source) {
    HW_EACH_OF (token, source, "threadIdx blockDim") {
        const char *x = hw_is(token, "threadIdx") ? "hw_thread_x()" : "hw_block_x()";
        bool is_x =
            hw_is(token + 1, ".") && hw_is(token + 2, "x") && !(token->flags & HW_IN_DIRECTIVE);
        if (hw_is_member_access(token) ||
            (hw_is(token + 1, ".") && hw_is_char(token + 2, "yz") &&
             !(token->flags & HW_IN_DIRECTIVE)) ||
            hw_is_declaration(token) || hw_nearest_declaration(token) || is_later_member(token))
            continue;
        g_autofree char *name = hw_spelling(token);
        g_autofree char *whole = g_strdup_printf("dim3(%s, %s.y, %s.z)", x, name, name);
        hw_replace_range(source, (hw_range){token, is_x ? token + 2 : token}, is_x ? x : whole);
        hw_need_support(source, token, HW_SUPPORT_APART);
    }
}

// Source for NVRTC has no <stdint.h> and brings these types, which hipcc has as `long`.
static void port_wide_typedefs(hw_source *source) {
    HW_EACH_OF (name, source, "int64_t uint64_t size_t ptrdiff_t intptr_t uintptr_t") {
        const hw_token *last = name - 1 - hw_is(name - 1, "int");
        if (!name->parent && hw_is(name + 1, ";") && hw_is(last, "long") &&
            hw_is(last - 1, "long") && hw_is(hw_statement_start(name), "typedef"))
            hw_edit(source, last, hw_end(last - 1), hw_end(last), "");
    }
}

static void port_device_language(hw_source *source) {
    if (source->options->is_module)
        port_wide_typedefs(source);
    hw_port_extensions(source);
    if (source->has_warps_apart)
        port_x_of_threads(source);
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (token, source, "threadIdx blockIdx blockDim gridDim")
        if (!(token->flags & HW_NATIVE) && !hw_is(token + 1, "."))
            port_whole_index(&unit, token);
    hw_mark_member_templates(source, false);
}

// ROCm's handles for these point to void, which neither follows `struct` nor is declared ahead.
static void drop_struct_of_handles(hw_source *source) {
    HW_EACH_OF (name, source,
                "cublasContext cublasLtContext cusolverDnContext cusolverSpContext cusparseContext")
        if (name->name && hw_is(name - 1, "struct") && !(name->flags & HW_OWN))
            hw_edit(source, name, name[-1].text,
                    hw_is(name + 1, ";") ? hw_end(name + 1) : name->text, "");
}

void hw_port_language(hw_source *source) {
    drop_struct_of_handles(source);
    port_attributes(source);
    if (source->unit_libraries & (HW_LIBRARY_THRUST | HW_LIBRARY_CUB))
        include_what_comes_along(source);
    if (source->unit_libraries & HW_LIBRARY_DEVICE && !hw_has_suffix(source->name, "c"))
        port_device_language(source);
    if (source->unit_libraries & HW_LIBRARY_NVCC && needs_implicit_header(source))
        source->support |= HW_SUPPORT_STANDARD;
}
