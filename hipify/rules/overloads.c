// Overloads that CUDA has and HIP lacks, and the program's own where HIP has one too.
#include "hipify/core/callees.h"
#include "hipify/rules/rules.h"

bool hw_declares_global_function(const hw_token *token) {
    const hw_token *last = token - 1;
    if (token->parent || token->flags & HW_IN_DIRECTIVE ||
        !(hw_is_word(last) || hw_is_char(last, "*&>")))
        return false;
    const hw_token *first = hw_statement_start(token);
    for (const hw_token *t = first; t < token; t++)
        if (hw_is_one_of(t, "= template"))
            return false;
    return token[1].partner;
}

static bool is_free_call(const hw_token *token) {
    return !hw_is_member_access(token) && !hw_qualifier(token);
}

// The functions of both CUDA and HIP that have no row in the tables.
#define EXTREMES "min max"
#define PAIRS "sincos sincospi"
#define MATH                                                                                       \
    "rsqrt rsqrtf rcbrt rcbrtf normcdf normcdff sinpi sinpif cospi cospif erfinv erfinvf erfcinv " \
    "erfcinvf normcdfinv normcdfinvf"

#define TO_INTEGERS "ilogb ilogbf lrint lrintf llrint llrintf lround lroundf llround llroundf"

#define SPECIAL                                                                                    \
    "jn jnf yn ynf j1 j1f cyl_bessel_i1 cyl_bessel_i1f sinpi sinpif cospi cospif sincospi "        \
    "sincospif normcdfinv normcdfinvf"

// CUDA has none of these for a signed long long.
#define UNSIGNED_ATOMICS                                                                           \
    "atomicSub atomicSub_system atomicExch atomicExch_system atomicInc atomicDec"

static bool hip_has_alike(const hw_name *name) {
    return name->kind == HW_FUNCTION &&
           name->library & (HW_LIBRARY_DEVICE | HW_LIBRARY_HALF | HW_LIBRARY_BF16) &&
           g_strcmp0(name->hip, name->cuda) == 0;
}

// The support header with those overloads of a HIP function that the unit may need, or 0.
static hw_bits lacking_overloads(const hw_source *source, const char *function) {
    uint64_t has = source->unit_libraries;
    if (!function || (!g_str_has_prefix(function, "atomic") && !g_str_equal(function, "__ldg")))
        return 0;
    bool adds = g_str_has_prefix(function, "atomicAdd"), loads = *function == '_';
    if (g_str_equal(function, "atomicAdd") && has & (HW_LIBRARY_HALF | HW_LIBRARY_BF16))
        return has & HW_LIBRARY_BF16 ? HW_SUPPORT_BFLOAT16 : HW_SUPPORT_HALF;
    bool is_lacking = has & HW_LIBRARY_LONG_LONG && !hw_word_in(function, UNSIGNED_ATOMICS);
    if (adds)
        is_lacking = has & HW_LIBRARY_VECTORS && source->options->cuda_arch >= 900;
    else if (loads)
        is_lacking = has & HW_LIBRARY_VECTORS && has & HW_LIBRARY_SHORT;
    else if (g_str_has_prefix(function, "atomicCAS"))
        is_lacking = has & HW_LIBRARY_SHORT;
    return is_lacking ? HW_SUPPORT_MEMORY : 0;
}

static void port_function(hw_source *source, const hw_token *token) {
    if (!hw_is(token + 1, "(") || token->flags & HW_NATIVE || !is_free_call(token) ||
        hw_is(token - 1, "define"))
        return;
    if (hw_declares_global_function(token))
        hw_prefer(source, token + 1);
    else if (hw_is_one_of(token, EXTREMES " " PAIRS) ||
             (hw_is_one_of(token, MATH) && hw_function_space(token) < HW_DEVICE_ONLY))
        hw_need_support(source, token, HW_SUPPORT_IMPLICIT);
    else if (token->name)
        hw_need_support(source, token, lacking_overloads(source, hw_names[token->name].hip));
}

// HIP has these for more types than CUDA.
#define WIDER_ATOMICS "atomicMax atomicMin atomicSub atomicExch atomicCAS"

// An overload wins a tie by its mark, but not if it is a template or converts its value.
void hw_note_own_atomics(hw_source *source) {
    HW_EACH_OF (name, source, WIDER_ATOMICS) {
        hw_range place = hw_argument_at(name, 0), value = hw_argument_at(name, 1);
        if (name->parent || name->flags & (HW_IN_DIRECTIVE | HW_DEAD | HW_NATIVE) || !value.first)
            continue;
        const hw_token *type = place.first + hw_is(place.first, "volatile");
        if (hw_is(hw_statement_start(name), "template") ||
            !hw_same(type, value.first + hw_is(value.first, "const")))
            source->libraries |= HW_LIBRARY_OWN_ATOMICS;
    }
}

static void hide_hips_atomics(hw_source *source) {
    HW_EACH_OF (name, source, WIDER_ATOMICS)
        if (!(name->flags & (HW_OWN | HW_NATIVE)) && !hw_is_member_access(name)) {
            hw_insert_before(source, name, "hw_");
            hw_need_support(source, name, HW_SUPPORT_CUDAS_ATOMICS);
        }
}

// Outside functions, the name may be an argument of a macro that makes a kernel.
static void replace_function(hw_unit *unit, const hw_token *name, hw_bits support) {
    if (!(unit->source->support & support) && !(name->flags & HW_NATIVE) &&
        !hw_is_member_access(name) && hw_is_called(unit, name) &&
        (hw_function_at(name).body.first ? hw_is_device_code(unit, name) : !hw_is(name + 1, "(")) &&
        !hw_declaration_of(unit, name))
        hw_need_support(unit->source, name, support);
}

void hw_port_overloads(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    if (source->unit_libraries & HW_LIBRARY_OWN_ATOMICS)
        hide_hips_atomics(source);
    HW_EACH_OF (token, source, EXTREMES " " PAIRS " " MATH)
        if (!token->name || !hip_has_alike(&hw_names[token->name]))
            port_function(source, token);
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (token, source, TO_INTEGERS " " SPECIAL)
        replace_function(&unit, token,
                         hw_is_one_of(token, SPECIAL) ? HW_SUPPORT_SPECIAL
                                                      : HW_SUPPORT_TO_INTEGERS);
    HW_EACH_OF (token, source, "norm normf rnorm rnormf")
        if (hw_is(token + 1, "(") && hw_argument_at(token, 1).first)
            replace_function(&unit, token, HW_SUPPORT_SPECIAL);
    HW_EACH_NAMED (token, source)
        if (hip_has_alike(&hw_names[token->name]) ||
            (g_str_has_suffix(hw_names[token->name].cuda, "_block") &&
             hw_declares_global_function(token)))
            port_function(source, token);
        else if (g_str_has_suffix(hw_names[token->name].cuda, "_block") &&
                 !(token->flags & HW_NATIVE))
            hw_need_support(source, token, lacking_overloads(source, hw_names[token->name].hip));
}
