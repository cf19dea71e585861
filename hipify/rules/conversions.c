// Conversions that CUDA's types have and HIP's lack, or make in another way. hw_converted leaves
// any other value as it is, so a wrong guess does no harm.
#include "hipify/rules/rules.h"

#include "hipify/core/unit.h"
#include "hipify/rules/vectors.h"

#define SIZES "dim3 uint3"
#define PAIRS "half2 __half2 nv_bfloat162 __nv_bfloat162"
#define SMALL "char short int8_t uint8_t int16_t uint16_t"
#define WIDE "long int64_t uint64_t size_t ptrdiff_t"
#define WORDS "int unsigned int32_t uint32_t"
#define OVERLOADED                                                                                 \
    "min max abs fabs fmin fmax sqrt rsqrt exp exp2 log log2 pow sin cos tanh floor ceil round"
#define MAKERS                                                                                     \
    "make_uint3 __float2half __float2half_rn __double2half __float2bfloat16 __float2bfloat16_rn "  \
    "__double2bfloat16"

static const hw_token size = {"dim3", .length = sizeof "dim3" - 1};

static bool are_strangers(const hw_token *a, const hw_token *b) {
    return (hw_is(a, "dim3") && hw_is(b, "uint3")) ||
           (hw_is_one_of(a, HW_HALVES) && hw_is_one_of(b, HW_BFLOATS));
}

static bool needs_conversion(const hw_token *given, const hw_token *wanted) {
    return are_strangers(given, wanted) || are_strangers(wanted, given) ||
           (hw_is_one_of(given, WIDE " " WORDS) && hw_is_one_of(wanted, HW_BFLOATS));
}

static const hw_token *type_at(const hw_variables *variables, const hw_token *use) {
    static const hw_token half = {"half", .length = sizeof "half" - 1},
                          bfloat = {"nv_bfloat16", .length = sizeof "nv_bfloat16" - 1},
                          index = {"uint3", .length = sizeof "uint3" - 1};
    if (hw_is_one_of(use, MAKERS))
        return hw_is(use, "make_uint3") ? &index
               : strstr(hw_names[use->name].cuda ?: "", "half") ? &half
                                                                : &bfloat;
    if (hw_is(use, "dim3"))
        return &size;
    if (hw_qualifier(use))
        return NULL;
    const hw_token *declared =
        hw_is_member_access(use) ? hw_any_variable(variables, use) : hw_variable_at(variables, use);
    return declared ? hw_type_of(variables, declared)
           : hw_is_one_of(use, "blockDim gridDim") && hw_is_member_access(use) ? &size
                                                                               : NULL;
}

static bool is_size_of_launch(hw_range value) {
    const hw_token *open = hw_parent(value.first), *t = value.first - 1;
    if (open && hw_is_one_of(open - 1, "cudaLaunchKernel cudaLaunchCooperativeKernel"))
        return hw_argument_at(open - 1, 1).first == value.first ||
               hw_argument_at(open - 1, 2).first == value.first;
    for (int steps = 0; hw_is(value.first - 1, ",") && steps < 64 && !hw_opens_launch(t - 1);
         steps++) {
        t += MIN(t->partner, 0) - 1;
        if (t->kind == HW_END || hw_is_char(t, ",;({"))
            return false;
    }
    return hw_opens_launch(t - 1);
}

// The type of the parameter that gets the value, if all functions of that name have the same.
static const hw_token *parameter_for(hw_unit *unit, hw_range value) {
    const hw_token *open = hw_parent(value.first), *callee = open ? open - 1 : NULL, *type = NULL;
    // The library has overloads of these, which are out of sight.
    if (!open || !hw_is(open, "(") || callee->name || hw_is_one_of(callee, OVERLOADED))
        return NULL;
    if (hw_is(callee, ">") && hw_is(callee - 1, ">>"))
        while (callee->kind != HW_END && !hw_opens_launch(callee + 1))
            callee--;
    hw_range given[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, given, false), position = 0;
    while (position < count && given[position].first != value.first)
        position++;
    HW_EACH (hw_function, each, hw_definitions_of(unit, callee)) {
        const hw_token *first = each->is_macro ? NULL : hw_argument_at(each->name, position).first;
        const hw_token *own = first ? first + hw_is(first, "const") : NULL;
        if (!own || hw_is(own + 1, "*") || (own == first && hw_is(own + 1, "&")) ||
            (type && !hw_same(type, own)))
            return NULL;
        type = own;
    }
    return type && hw_is_one_of(type, SIZES " " HW_HALVES " " HW_BFLOATS) ? type : NULL;
}

// `*(unsigned *)&pair[0]`, or `(unsigned &)pair[0]`.
static bool is_reinterpreted(const hw_token *name) {
    const hw_token *before = (hw_start_of_access(name) ?: name) - 1;
    while (hw_is_char(before, "*&"))
        before--;
    return hw_is(before, ")") && hw_is_char(before - 1, "*&");
}

// The type that the value is cast or passed to, or the variable that gets it; or NULL.
static const hw_token *target_of(hw_unit *unit, hw_range value) {
    const hw_token *before = value.first - 1, *after = value.last + 1;
    if (hw_is_one_of(after, ", >>") && is_size_of_launch(value))
        return &size;
    if (hw_is_char(before, "(,") && hw_is_char(after, ",)") && parameter_for(unit, value))
        return parameter_for(unit, value);
    if (hw_is(before, "=") && hw_is_one_of(before - 1, "gridDim blockDim"))
        return &size;
    if (hw_is(before, ")") && hw_is(before - 2, "("))
        return before - 1;
    if (hw_is(before, "=") && hw_is_char(after, ";,)"))
        return is_reinterpreted(hw_before_subscripts(before - 1))
                   ? NULL
                   : hw_before_subscripts(before - 1);
    if (!hw_is_char(before, "({") || hw_partner(before) != after)
        return NULL;
    if (hw_is(before - 1, ")") && hw_is(before - 3, "("))
        return before - 2;
    return hw_is(before - 1, ">") && hw_is(before - 4, "static_cast") ? before - 2 : before - 1;
}

static void add_declared(hw_variables *variables, const hw_token *type) {
    for (const hw_token *t = type + 1;; t++) {
        while (hw_is_one_of(t, "* & const __restrict__ int unsigned"))
            t++;
        if (t->kind != HW_IDENTIFIER)
            return;
        hw_variables_add(variables, t, type);
        while (t->kind != HW_END && !hw_is_char(t, ",;)}") && !(hw_is(t, "{") && hw_is(t - 1, ")")))
            t = hw_next(t);
        if (!hw_is(t, ",") || !hw_is_char(t + 2, "=[({,;"))
            return;
    }
}

// A cast to one of a template's types, from another or from a wide integer.
static bool is_generic_cast(GHashTable *parameters, const hw_token *given, const hw_token *target) {
    return (g_hash_table_contains(parameters, given) || hw_is_one_of(given, WIDE)) &&
           g_hash_table_contains(parameters, target) && !hw_same(given, target);
}

// The initializer, the assigned value or all that is in parentheses, around a part of it.
static hw_range whole_value(hw_range part) {
    enum { LONGEST = 64 };
    hw_range value = part;
    for (int n = 0;
         n < LONGEST && value.first[-1].kind != HW_END && !hw_is_char(value.first - 1, "=({[,;}");
         n++)
        value.first += MIN(value.first[-1].partner, 0) - 1;
    for (int n = 0;
         n < LONGEST && value.last[1].kind != HW_END && !hw_is_char(value.last + 1, "=)}],;{"); n++)
        value.last = hw_next(value.last + 1) - 1;
    for (const hw_token *t = value.first; t < value.last; t = hw_next(t))
        if (hw_is(t, "<") && hw_template_close(t) > value.last)
            return part;
    return hw_is_char(value.first - 1, "=(") ? value : part;
}

// Converts `value`, which has the type of `name` or may have it. False if nothing was needed.
static bool convert(hw_unit *unit, const hw_variables *variables, GHashTable *parameters,
                    const hw_token *name, hw_range value, bool is_sure) {
    hw_source *source = unit->source;
    const hw_token *target = target_of(unit, value);
    bool is_variable = target && hw_has_variable(variables, target);
    const hw_token *wanted = is_variable ? type_at(variables, target) : target;
    // In `dim3 size(index)` the name is not declared yet.
    if (is_variable && !hw_is(value.first - 1, "=")) {
        wanted = target = hw_type_of(variables, target);
        is_variable = false;
    }
    const hw_token *given = wanted ? type_at(variables, name) : NULL;
    // Most expressions with an `int` in them are an address, as in `row = data + offset`.
    // And a function that takes a bfloat16 may have an overload for it that is not seen here.
    if (given && hw_is_one_of(given, WORDS) &&
        ((!is_sure && is_variable) ||
         (hw_is_char(value.first - 1, "(,") && parameter_for(unit, value))))
        return false;
    bool saturates = given && is_sure && is_variable && hw_is_one_of(wanted, SMALL) &&
                     hw_is_one_of(given, HW_HALVES " " HW_BFLOATS);
    if (!given || !(saturates || needs_conversion(given, wanted) ||
                    (is_sure && is_generic_cast(parameters, given, target))))
        return false;
    const char *hip = hw_names[target->name].hip;
    const hw_token *start = is_variable ? hw_start_of_access(target) ?: target : target;
    g_autofree char *spelled = g_strndup(start->text, hw_end(target) - start->text);
    if (strchr(spelled, '\n'))
        return false;
    g_autofree char *call = is_variable ? g_strdup_printf("hw_converted<decltype(%s)>(", spelled)
                                        : g_strdup_printf("hw_converted<%s>(", hip ? hip : spelled);
    hw_insert_before(source, value.first, call);
    hw_insert_after(source, value.last, ")");
    hw_need_support(source, name, HW_SUPPORT_VECTORS);
    return true;
}

static bool is_template_argument(hw_range whole, const hw_token *name) {
    for (const hw_token *t = whole.first; t < name; t = hw_next(t))
        if (hw_template_close(t) > name)
            return true;
    return false;
}

// Returns the end of what was converted, or the name.
static const hw_token *port_value(hw_unit *unit, const hw_variables *variables,
                                  GHashTable *parameters, const hw_token *name) {
    const hw_token *first = hw_start_of_access(name), *after = hw_after_subscripts(name);
    if (!first || name->flags & HW_NATIVE)
        return name;
    hw_range value = {first - (hw_is(first - 1, "*") && hw_is_char(first - 2, "=({")),
                      hw_is(after, "(") && after->partner ? hw_partner(after) : after - 1};
    value.last += hw_is_one_of(value.last + 1, "++ --");
    if (hw_is_one_of(value.last + 1, ". -> (") ||
        convert(unit, variables, parameters, name, value, true))
        return name;
    hw_range whole = whole_value(value);
    // In `__nv_bfloat16 make(half h)` and `__nv_bfloat16 sum(Row<n> row)` the parentheses hold no
    // value.
    if (hw_is_declaration(name) || is_template_argument(whole, name))
        return name;
    return (whole.first != value.first || whole.last != value.last) &&
                   convert(unit, variables, parameters, name, whole, false)
               ? whole.last
               : name;
}

// Whether a declaration of the name is one of `type`, with so many pointers and bounds.
static bool is_declared_as(const hw_token *declared, const hw_token *type, bool is_element) {
    const hw_token *t = declared - 1;
    bool has_elements = hw_is(declared + 1, "[");
    for (; hw_is_one_of(t, "* & const __restrict__"); t--)
        has_elements |= hw_is(t, "*");
    return has_elements == is_element && (hw_is(t, ",") || hw_same(t, type));
}

// `pair = {low, high}` could mean several of HIP's assignments. All members of that name must have
// the type.
static void name_assigned_braces(hw_unit *unit, const hw_variables *variables,
                                 const hw_token *name) {
    const hw_token *sign = hw_after_subscripts(name);
    const hw_token *type = hw_is(sign, "=") && hw_is(sign + 1, "{") && !hw_is_declaration(name)
                               ? type_at(variables, name)
                               : NULL;
    if (!type || !type->name || !hw_is_one_of(type, PAIRS " " HW_HALVES " " HW_BFLOATS) ||
        name->flags & HW_NATIVE)
        return;
    bool is_element = sign > name + 1 || hw_is(name - 1, "*");
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        if ((hw_is_member_access(name) ? hw_is_in_class(*use) && hw_is_declaration(*use)
                                       : *use == hw_declaration_of(unit, name)) &&
            !is_declared_as(*use, type, is_element))
            return;
    hw_insert_before(unit->source, sign + 1, hw_names[type->name].hip);
}

static void add_variables(hw_variables *variables, hw_source *source, const char *types) {
    HW_EACH_OF (type, source, types)
        if (!(type->flags & (HW_NATIVE | HW_OWN)))
            add_declared(variables, type);
}

static bool has_small_integers(hw_unit *unit) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        if (hw_has_one_of(files->pdata[i], "int8_t uint8_t"))
            return true;
    return false;
}

void hw_port_conversions(hw_source *source) {
    uint64_t libraries = source->unit_libraries;
    bool has_halves = libraries & (HW_LIBRARY_HALF | HW_LIBRARY_BF16);
    if (!(libraries & HW_LIBRARY_DEVICE) || hw_has_suffix(source->name, "c") ||
        !(has_halves || hw_has_one_of(source, "uint3 make_uint3 " HW_BFLOATS)))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(hw_variables) variables = hw_variables_new();
    add_variables(variables, source, SIZES " " PAIRS " " HW_HALVES " " HW_BFLOATS);
    if (has_halves)
        add_variables(variables, source, SMALL);
    if (has_halves && libraries & HW_LIBRARY_NVCC)
        hw_saturate_casts(source);
    if (libraries & HW_LIBRARY_BF16)
        add_variables(variables, source, WIDE);
    if (hw_has_one_of(source, HW_BFLOATS))
        HW_EACH_OF (type, source, WORDS)
            if (!(type->flags & (HW_NATIVE | HW_OWN)) &&
                !hw_is_one_of(type - 1, "long short " WORDS) &&
                !hw_is_one_of(type + 1, "char short long"))
                add_declared(variables, type);
    g_autoptr(GHashTable) parameters = g_hash_table_new(hw_token_hash, hw_token_equal);
    if (libraries & HW_LIBRARY_BF16 || (has_halves && has_small_integers(&unit)))
        hw_add_template_parameters(source, parameters);
    if (g_hash_table_size(parameters) > 1)
        HW_EACH_TOKEN (type, source)
            if (type->kind == HW_IDENTIFIER && g_hash_table_contains(parameters, type))
                add_declared(variables, type);
    const hw_token *done = NULL;
    HW_EACH_TOKEN (token, source)
        if (token->kind == HW_IDENTIFIER &&
            (!done || token > done || hw_parent(token) != hw_parent(done)) &&
            (hw_has_variable(variables, token) ||
             (hw_is(token + 1, "(") && hw_is_one_of(token, "dim3 " MAKERS)))) {
            name_assigned_braces(&unit, variables, token);
            const hw_token *end = port_value(&unit, variables, parameters, token);
            done = end > token ? end : done;
        }
}
