#include "hipify/lockstep/accesses.h"

#include "hipify/core/declarations.h"

enum { MOST_ALIASES = 8 };

static const hw_token any_flag = {.text = ""};
const hw_token *const hw_any_flag = &any_flag;

static bool starts_with(const hw_token *token, const char *prefix) {
    return token->kind == HW_IDENTIFIER && g_str_has_prefix(token->text, prefix);
}

static bool is_head(const hw_token *close) {
    return close->partner < 0 && hw_is_one_of(hw_partner(close) - 1, "if while for");
}

// The unary expression that ends at `last`.
static hw_range operand_before(const hw_token *last) {
    const hw_token *t = last;
    while (t->kind == HW_IDENTIFIER || hw_is_one_of(t, ". -> :: * this") ||
           (hw_is_char(t, ")]") && !is_head(t))) {
        // A name before a name is a macro that stands for statements, or a type.
        if (t < last && t->kind == HW_IDENTIFIER && t[1].kind == HW_IDENTIFIER)
            break;
        t += MIN(t->partner, 0) - 1;
    }
    return (hw_range){t + 1, last};
}

hw_range hw_object_of(const hw_token *member) {
    return operand_before(member - 2);
}

// The program's own `wait` is taken to be meant, in a file that has nothing of libcu++'s to wait
// at.
bool hw_may_be_shared_object(hw_unit *unit, const hw_token *member) {
    if (!(unit->source->unit_libraries & HW_LIBRARY_SHARED_OBJECTS))
        return false;
    if (hw_file_with(unit, member)->libraries & HW_LIBRARY_SHARED_OBJECTS ||
        !hw_is_one_of(member, "wait arrive arrive_and_wait producer_acquire consumer_wait"))
        return true;
    const hw_token *declared = hw_declaration_of(unit, hw_before_subscripts(member - 2));
    return !hw_definitions_of(unit, member)->len ||
           (declared && hw_is_declared_with(declared, "atomic atomic_ref barrier pipeline"));
}

static bool is_used(const hw_token *first, const hw_token *open) {
    return !hw_is(hw_next(open), ";") || (first->parent && hw_is(hw_parent(first), "(")) ||
           !(hw_is_one_of(first - 1, "; { } ) else") || first[-1].kind == HW_IDENTIFIER);
}

static bool is_zero(hw_range value) {
    return value.first == value.last &&
           hw_is_one_of(value.first, "0 0u 0U 0ull 0ULL 0. 0.0 0.f 0.0f");
}

static hw_access atomic_function(const hw_token *name) {
    hw_range given[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(name + 1, given, false);
    if (count < 2)
        return (hw_access){0};
    bool compares = starts_with(name, "atomicCAS") && count == 3;
    bool swaps = starts_with(name, "atomicExch"), sets = starts_with(name, "atomicOr");
    if (compares ? hw_are_alike(given[1], given[2])
                 : (sets || starts_with(name, "atomicAdd")) && is_zero(given[1]))
        return (hw_access){.kind = HW_WATCHES, .address = given[0]};
    return (hw_access){(compares || swaps || sets) && is_used(name, name + 1) ? HW_TRIES
                                                                              : HW_WRITES,
                       given[0], compares ? given[1] : (hw_range){0}};
}

static hw_access atomic_member(hw_unit *unit, const hw_token *name) {
    if (!hw_may_be_shared_object(unit, name))
        return (hw_access){0};
    hw_access access = {.address = hw_object_of(name)};
    if (starts_with(name, "compare_exchange_"))
        access.expected = hw_argument_at(name, 0);
    if (access.expected.first || hw_is_one_of(name, "exchange test_and_set fetch_or"))
        access.kind = is_used(access.address.first, name + 1) ? HW_TRIES : HW_WRITES;
    else if (hw_is_one_of(name, "store clear arrive arrive_and_wait arrive_and_drop") ||
             starts_with(name, "fetch_"))
        access.kind = HW_WRITES;
    else if (hw_is(name, "load"))
        access.kind = HW_WATCHES;
    return access;
}

bool hw_has_text_in(const hw_token *keyword, const char *text) {
    const hw_token *open = keyword + 1 + !hw_is(keyword + 1, "(");
    HW_EACH_IN (t, hw_inside(open))
        if (t->kind == HW_LITERAL && memmem(t->text, t->length, text, strlen(text)))
            return true;
    return false;
}

static hw_access assembly(const hw_token *keyword) {
    hw_access access = {0};
    HW_EACH_IN (t, hw_inside(keyword + 1 + !hw_is(keyword + 1, "(")))
        if (!access.address.first && hw_is(t, "\"l\"") && hw_is(t + 1, "("))
            access.address = hw_inside(t + 1);
    if (access.address.first)
        access.kind = hw_has_text_in(keyword, ".cas.") || hw_has_text_in(keyword, ".exch.")
                          ? HW_TRIES
                      : hw_has_text_in(keyword, "ld.") ? HW_WATCHES
                                                       : HW_WRITES;
    return access;
}

static hw_range postfix_from(const hw_token *first) {
    const hw_token *t = hw_next(first);
    while (hw_is(t, "[") || (hw_is_one_of(t, ". ->") && !hw_is(t + 2, "(")))
        t = hw_is(t, "[") ? hw_next(t) : t + 2;
    return (hw_range){first, t - 1};
}

static bool is_pointer(const hw_token *declared) {
    const hw_token *t = declared - 1;
    while (hw_is_one_of(t, "const volatile __restrict__ __restrict"))
        t--;
    return hw_is(t, "*");
}

static hw_access variable(hw_unit *unit, const hw_token *name) {
    const hw_token *declared = hw_declaration_of(unit, name);
    hw_range whole = postfix_from(name);
    bool is_object = declared && declared != name && !hw_is(whole.last + 1, "=") &&
                     (!is_pointer(declared) || whole.last > name || hw_is(name - 1, "*") ||
                      hw_is_member_access(name));
    if (!is_object || hw_is(name - 1, "&") ||
        !hw_is_declared_with(declared, "volatile __shared__ atomic atomic_ref"))
        return (hw_access){0};
    whole.first = hw_is_member_access(name) ? operand_before(name).first : name;
    return (hw_access){.kind = HW_WATCHES, .address = whole};
}

// `*(volatile int *)p` or `((volatile int *)p)[i]`.
static hw_access cast(const hw_token *keyword) {
    const hw_token *open = hw_parent(keyword), *close = hw_template_close(keyword - 1);
    if (close && hw_is(close + 1, "("))
        return (hw_access){.kind = HW_WATCHES, .address = postfix_from(close + 1)};
    if (!open || !hw_is(open, "(") || !open->partner || !hw_is_char(hw_partner(open) - 1, "*&"))
        return (hw_access){0};
    const hw_token *operand = hw_next(open) + hw_is(hw_next(open), "&");
    return (hw_access){.kind = HW_WATCHES,
                       .address = postfix_from(hw_is(open - 1, "(") && hw_is(hw_next(open - 1), "[")
                                                   ? open - 1
                                                   : operand)};
}

static hw_access write_at(hw_unit *unit, const hw_token *token) {
    if (hw_is_one_of(token, "asm __asm__"))
        return assembly(token);
    if (hw_is_one_of(token, "= += -= |= &= ^= ++ --")) {
        hw_range target = operand_before(token - 1);
        if (target.last < target.first)
            target = postfix_from(token + 1);
        return (hw_access){.kind = HW_WRITES, .address = target};
    }
    if (token->kind != HW_IDENTIFIER || !hw_is(token + 1, "("))
        return (hw_access){0};
    if (hw_is_member_access(token))
        return atomic_member(unit, token);
    if (hw_is_one_of(token, "__ldcv __ldcg __nv_atomic_load_n"))
        return (hw_access){.kind = HW_WATCHES, .address = hw_argument_at(token, 0)};
    if (hw_is_one_of(token, "__stcg __stwt __nv_atomic_store_n"))
        return (hw_access){.kind = HW_WRITES, .address = hw_argument_at(token, 0)};
    hw_token plain = {.text = token->text, .length = MIN(strcspn(token->text, "_"), token->length)};
    return hw_is_one_of(&plain, "atomicCAS atomicExch atomicOr atomicAnd atomicXor atomicAdd "
                                "atomicSub atomicInc atomicDec atomicMax atomicMin")
               ? atomic_function(token)
               : (hw_access){0};
}

hw_access hw_access_at(hw_unit *unit, const hw_token *token) {
    if (hw_is(token, "volatile"))
        return cast(token);
    return token->kind == HW_IDENTIFIER && !hw_is(token + 1, "(") && !hw_is(token, "__asm__")
               ? variable(unit, token)
               : write_at(unit, token);
}

static const hw_token *last_name_in(hw_range address) {
    const hw_token *t = address.first, *name = NULL;
    while (t && t <= address.last && !name) {
        const hw_token *close = hw_template_close(t + 1);
        bool is_cast = hw_is(t, "(") && t->partner && hw_is_char(hw_partner(t) - 1, "*&");
        name = t->kind == HW_IDENTIFIER && !close && !hw_is(t + 1, "::") ? t : NULL;
        t = close ? close + 1 : is_cast ? hw_next(t) : t + 1;
    }
    for (; name && t <= address.last && hw_is_one_of(t, "[ ) . ->"); t = hw_next(t))
        if (hw_is_one_of(t, ". ->") && !hw_is(t + 2, "("))
            name = ++t;
    return name;
}

// `VOLATILE(p)`, a macro that only casts its argument.
static bool is_view(hw_unit *unit, const hw_token *name) {
    if (!hw_is(name + 1, "(") || !hw_argument_at(name, 0).first || hw_argument_at(name, 1).first)
        return false;
    HW_EACH (hw_function, each, hw_definitions_of(unit, name)) {
        const hw_token *inner =
            each->is_macro && each->parameters ? last_name_in(each->body) : NULL;
        if (inner && hw_same(inner, each->parameters + 1))
            return true;
    }
    return false;
}

const hw_token *hw_place_of(hw_unit *unit, hw_range address, const hw_frame *frame) {
    const hw_token *name = last_name_in(address);
    for (int i = 0; name && !hw_is_member_access(name) && i < MOST_ALIASES; i++) {
        int position = frame ? hw_parameter_at(unit, &frame->function, name) : -1;
        const hw_token *declared = position < 0 ? hw_declaration_of(unit, name) : NULL;
        if (position >= 0) {
            address = hw_argument_at(frame->call, position);
            frame = frame->caller;
        } else if (is_view(unit, name)) {
            address = hw_inside(name + 1);
        } else if (declared && hw_in_body(declared) && hw_is_char(declared + 1, "=({") &&
                   (is_pointer(declared) || hw_is(declared - 1, "&") ||
                    hw_is_declared_with(declared, "atomic_ref"))) {
            address = hw_expression_at(declared + 2);
        } else {
            break;
        }
        name = last_name_in(address);
    }
    return name;
}

const hw_token *hw_place_at_call(hw_unit *unit, const hw_function *function, const hw_token *place,
                                 const hw_token *call) {
    if (place == hw_any_flag)
        return place;
    return hw_place_of(unit, (hw_range){place - hw_is_member_access(place), place},
                       hw_is_member_access(place) ? NULL : &(hw_frame){*function, call, NULL});
}

// Whether an assignment gives a local variable its value, or moves a pointer.
static bool is_private(hw_unit *unit, const hw_token *sign, hw_range target) {
    if (sign->kind != HW_PUNCTUATION || target.last->kind != HW_IDENTIFIER)
        return false;
    const hw_token *declared = hw_declaration_of(unit, target.last);
    return declared == target.last ||
           (declared && target.first == target.last && is_pointer(declared));
}

bool hw_may_have_other_name(hw_unit *unit, const hw_token *place) {
    const hw_token *declared =
        place && place != hw_any_flag ? hw_declaration_of(unit, place) : NULL;
    return declared && is_pointer(declared);
}

static bool signals(hw_unit *unit, const hw_token *token, hw_range target) {
    if (token->kind != HW_PUNCTUATION)
        return !g_str_has_prefix(token->text, "atomic") || starts_with(token, "atomicExch");
    const hw_token *name = last_name_in(target),
                   *declared = name ? hw_declaration_of(unit, name) : NULL;
    return hw_is(token, "=") &&
           (hw_mentions(target, &(hw_token){.text = "volatile", .length = 8}) ||
            (declared && hw_is_declared_with(declared, "volatile")));
}

typedef struct {
    const hw_token *place, **inner;
    bool skips_attempts;
} wanted_write;

bool hw_clears(const hw_token *swap) {
    hw_range given[HW_MAX_ARGUMENTS];
    int count = hw_is(swap + 1, "(") ? hw_split_arguments(swap + 1, given, false) : 0;
    return count > 0 && is_zero(given[count - 1]);
}

static bool writes(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *data) {
    const wanted_write *wanted = data;
    hw_access access = write_at(unit, token);
    if (access.kind < HW_WRITES || !access.address.first ||
        is_private(unit, token, access.address) ||
        (wanted->skips_attempts && access.kind == HW_TRIES && !hw_clears(token)))
        return false;
    const hw_token *place = hw_place_of(unit, access.address, frame);
    if (wanted->inner)
        *wanted->inner = token;
    if (wanted->place == hw_any_flag)
        return signals(unit, token, access.address) && hw_may_have_other_name(unit, place);
    return place && (!wanted->place || hw_same(place, wanted->place));
}

const hw_token *hw_find_write(hw_unit *unit, hw_range range, const hw_token *place) {
    return hw_find_through_calls(unit, range, writes, &(wanted_write){place, NULL, false});
}

const hw_token *hw_find_release(hw_unit *unit, hw_range range, const hw_token *place,
                                const hw_token **inner) {
    return hw_find_through_calls(unit, range, writes, &(wanted_write){place, inner, true});
}

static bool has_effect(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                       const void *data G_GNUC_UNUSED) {
    if (hw_is(token, "="))
        return token[-1].kind != HW_IDENTIFIER || hw_declaration_of(unit, token - 1) != token - 1;
    return hw_is_one_of(token, "+= -= *= /= %= &= |= ^= <<= >>= ++ -- printf malloc new asm") ||
           write_at(unit, token).kind >= HW_WRITES || hw_company_at(unit, token, frame) ||
           starts_with(token, "curand");
}

const hw_token *hw_find_effect(hw_unit *unit, hw_range range) {
    return hw_find_through_calls(unit, range, has_effect, NULL);
}

static const hw_token *kind_of_group(hw_unit *unit, const hw_token *group, int depth);

// The kind that all callers give for a template's parameter, or NULL.
static const hw_token *kind_given(hw_unit *unit, const hw_token *group, int depth) {
    hw_function function = hw_function_at(group);
    int position = depth < MOST_ALIASES / 2 && function.name && !function.is_kernel
                       ? hw_parameter_at(unit, &function, group)
                       : -1;
    g_autoptr(GArray) calls = position < 0 ? NULL : hw_calls_of(unit, &function);
    const hw_token *found = NULL;
    for (guint i = 0; calls && i < calls->len; i++) {
        hw_range given = hw_argument_at(g_array_index(calls, hw_token *, i), position);
        const hw_token *kind = given.first ? kind_of_group(unit, given.last, depth + 1) : NULL;
        if (!kind ||
            (found && !(hw_is(kind + 1, "<") ? hw_same(kind + 2, found + 2) && hw_is(found + 1, "<")
                                             : hw_same(kind, found))))
            return NULL;
        found = kind;
    }
    return found;
}

// `group` is a variable, or the end of a call that makes one.
static const hw_token *kind_of_group(hw_unit *unit, const hw_token *group, int depth) {
    const hw_token *declared = hw_declaration_of(unit, group);
    hw_range text = operand_before(group);
    if (hw_is(text.first - 1, ">") && hw_template_open(text.first - 1))
        text.first = hw_template_open(text.first - 1) - 1;
    if (declared) {
        text = (hw_range){declared, hw_expression_at(declared).last};
        while (text.first[-1].kind != HW_END && !hw_is_char(text.first - 1, ";{}(,"))
            text.first--;
    }
    HW_EACH_IN (t, text)
        if (hw_is_one_of(t, "tiled_partition thread_block_tile thread_block this_thread_block "
                            "grid_group this_grid"))
            return t;
    return declared && unit->source->unit_libraries & HW_LIBRARY_CG ? kind_given(unit, group, depth)
                                                                    : NULL;
}

static const hw_token *group_of(const hw_token *call) {
    return hw_is_member_access(call) ? call - 2 : call + 2;
}

int hw_tile_at(hw_unit *unit, const hw_token *call) {
    const hw_token *kind = call->name && !hw_is_one_of(call, HW_GROUP_CALLS)
                               ? NULL
                               : kind_of_group(unit, group_of(call), 0);
    const hw_token *close = kind ? hw_template_close(kind + 1) : NULL;
    int64_t size;
    return close &&
                   hw_constant(
                       unit, (hw_range){kind + 2, MIN(hw_expression_at(kind + 2).last, close - 1)},
                       NULL, &size) &&
                   size > 0 && size <= 1024
               ? (int)size
               : 0;
}

static hw_company company_of_group(hw_unit *unit, const hw_token *call) {
    const hw_token *kind = kind_of_group(unit, group_of(call), 0);
    if (!kind || !hw_is_one_of(kind, "tiled_partition thread_block_tile"))
        return kind ? HW_WITH_BLOCK : HW_ALONE;
    return hw_tile_at(unit, call) == 32 ? HW_WITH_WARP : HW_WITH_SOME_LANES;
}

hw_company hw_company_at(hw_unit *unit, const hw_token *token, const hw_frame *frame) {
    if (hw_is_one_of(token, "asm __asm__"))
        return hw_has_text_in(token, "bar.sync") ? HW_WITH_BLOCK
               : hw_has_text_in(token, ".sync")  ? HW_WITH_WARP
                                                 : HW_ALONE;
    if (token->kind != HW_IDENTIFIER || !hw_is(token + 1, "("))
        return HW_ALONE;
    if (starts_with(token, "__syncthreads"))
        return HW_WITH_BLOCK;
    if (hw_is_one_of(token, HW_GROUP_CALLS))
        return company_of_group(unit, token);
    if (hw_names[token->name].support != HW_SUPPORT_WARP || token->flags & HW_OWN ||
        hw_is(token, "__activemask"))
        return HW_ALONE;
    if (!strstr(hw_names[token->name].cuda, "sync"))
        return HW_WITH_SOME_LANES;
    int64_t mask = -1;
    if (hw_is(token + 2, ")") || hw_constant(unit, hw_argument_at(token, 0), frame, &mask))
        return (uint32_t)mask == UINT32_MAX ? HW_WITH_WARP : HW_WITH_SOME_LANES;
    return hw_is(token + 2, "__activemask") ? HW_ALONE : HW_WITH_SOME_LANES;
}

static bool keeps_company(hw_unit *unit, const hw_token *token, const hw_frame *frame,
                          const void *companies) {
    return hw_company_at(unit, token, frame) & *(const int *)companies;
}

const hw_token *hw_find_company(hw_unit *unit, hw_range range, int companies) {
    return hw_find_through_calls(unit, range, keeps_company, &companies);
}
