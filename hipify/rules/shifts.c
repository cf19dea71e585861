// A shift by the width of its type empties a value on NVIDIA's GPUs, and changes nothing on AMD's.
// C++ leaves it open, but code that makes masks and packs bits counts on the former.
#include "hipify/core/values.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

enum { DEEPEST = 4, NARROWEST = 32, REACH = 24 };

#define LOOSER "<< >> < > <= >= == != & ^ | && || ? : = , ;"

// The right operand. It has no first token if there is none.
static hw_range count_after(const hw_token *sign) {
    const hw_token *t = sign + 1;
    for (const hw_token *end = t + HW_LONGEST_HEAD; t->kind != HW_END && t->partner >= 0;
         t = hw_next(t)) {
        const hw_token *close = hw_template_close(t);
        if (t > end || hw_is(t, "{"))
            return (hw_range){0};
        if (close && (hw_is_one_of(close + 1, "( :: ) ; ,") || close[1].kind == HW_END))
            t = close;
        else if (hw_is_one_of(t, LOOSER))
            break;
    }
    return t > sign + 1 ? (hw_range){sign + 1, t - 1} : (hw_range){0};
}

// The left operand, as far as it is a name, a number, a bracket or a call, with its unary signs.
static hw_range value_before(const hw_token *sign) {
    const hw_token *t = hw_before_subscripts(sign - 1);
    if (hw_is(t, ")") && t->partner)
        t = hw_partner(t) - (hw_partner(t)[-1].kind == HW_IDENTIFIER);
    while (hw_is(t - 1, "~") ||
           (hw_is(t - 1, "-") && t[-2].kind != HW_IDENTIFIER && t[-2].kind != HW_LITERAL))
        t--;
    return (hw_range){t, sign - 1};
}

static hw_range initializer_of(const hw_token *declared) {
    return declared && hw_is(declared + 1, "=") ? hw_expression_at(declared + 2) : (hw_range){0};
}

static bool has_value(hw_unit *unit, hw_range expression, int64_t one, int64_t other) {
    int64_t number;
    return hw_constant(unit, expression, NULL, &number) && (number == one || number == other);
}

// The sign of the first subtraction, or the last token if there is none.
static const hw_token *minus_in(hw_range count) {
    const hw_token *t = count.first;
    while (t < count.last && !hw_is(t, "-"))
        t = hw_next(t);
    return MIN(t, count.last);
}

// `32 - n`, or a variable that starts as that.
static bool is_rest_of_word(hw_unit *unit, hw_range count, int depth) {
    count = hw_without_parentheses(count);
    if (!count.first || depth == DEEPEST)
        return false;
    if (count.first == count.last)
        return count.first->kind == HW_IDENTIFIER && !hw_is_exhausted(unit) &&
               is_rest_of_word(unit, initializer_of(hw_declaration_of(unit, count.first)),
                               depth + 1);
    const hw_token *minus = minus_in(count);
    hw_range width = {count.first, minus - 1};
    return minus < count.last &&
           (hw_mentions(width, &(hw_token){"sizeof", strlen("sizeof"), .kind = HW_KEYWORD}) ||
            hw_is(width.last, "warpSize") || has_value(unit, width, NARROWEST, 2L * NARROWEST));
}

// Whether an operand is that number, perhaps with a cast, after `sign` if that is not NULL.
static bool is_number(hw_unit *unit, hw_range operand, const char *sign, int64_t number) {
    const hw_token *last = operand.last, *t = operand.first;
    while (last && last > t && hw_is(last, ")"))
        last--;
    while (sign && t < last && !(hw_is(t, sign) && (t == operand.first || !hw_is_word(t - 1))))
        t++;
    return last && last - operand.first < REACH / 2 && last->kind == HW_LITERAL &&
           (!sign || t < last) && has_value(unit, (hw_range){last, last}, number, number);
}

// `(1 << n) - 1`, or a shift of all ones.
static bool makes_mask(hw_unit *unit, const hw_token *sign, hw_range count) {
    hw_range value = value_before(sign);
    if (hw_is(sign, "<<") && hw_is(count.last + 1, ")") && hw_is(count.last + 2, "-") &&
        is_number(unit, count_after(count.last + 2), NULL, 1))
        return true;
    return is_number(unit, value, "~", 0) || is_number(unit, value, "-", 1) ||
           hw_is_one_of(value.last, "UINT_MAX UINT32_MAX UINT64_MAX ULLONG_MAX ULONG_MAX") ||
           (!hw_is_exhausted(unit) && has_value(unit, value, UINT32_MAX, -1));
}

// Whether one count is `32 - other`.
static bool completes(hw_unit *unit, hw_range one, hw_range other) {
    one = hw_without_parentheses(one), other = hw_without_parentheses(other);
    const hw_token *minus = minus_in(one);
    return other.first && minus < one.last &&
           hw_are_alike(hw_without_parentheses((hw_range){minus + 1, one.last}), other) &&
           is_rest_of_word(unit, one, 0);
}

// The other shift in `high << n | low >> 32 - n`, or NULL.
static const hw_token *partner_of(hw_unit *unit, const hw_token *sign, hw_range count) {
    for (int step = -1; step <= 1; step += 2)
        for (const hw_token *t = sign;
             labs(t - sign) < REACH && t->kind != HW_END && !hw_is_char(t, ";=,"); t += step)
            if (hw_is(t, hw_is(sign, "<<") ? ">>" : "<<") &&
                (completes(unit, count, count_after(t)) || completes(unit, count_after(t), count)))
                return t;
    return NULL;
}

// In `x << n | x >> 32 - n` both halves are x on AMD's GPUs, which have an instruction for it.
static bool is_rotation(const hw_token *one, const hw_token *other) {
    const hw_token *last = count_after(MIN(one, other)).last;
    return last && hw_is(last + 1 + hw_is(last + 1, ")"), "|") &&
           hw_are_alike(value_before(one), value_before(other));
}

// `e & 31` and `e % 32`.
static bool is_cut_down(hw_unit *unit, hw_range count, int depth) {
    count = hw_without_parentheses(count);
    if (!count.first || depth == DEEPEST)
        return false;
    if (count.first == count.last) {
        const hw_token *declared = hw_declaration_of(unit, count.first);
        return is_cut_down(unit, initializer_of(declared), depth + 1) &&
               !hw_is_reassigned(unit, declared);
    }
    const hw_token *sign = count.last - 1;
    int64_t limit;
    return hw_is_char(sign, "&%") &&
           (hw_next(count.first) == sign || hw_start_of_access(sign - 1) == count.first) &&
           hw_constant(unit, (hw_range){count.last, count.last}, NULL, &limit) &&
           limit < NARROWEST + hw_is(sign, "%");
}

static bool is_of_run_time(hw_unit *unit, hw_range expression, int depth);

static bool is_given_at_run_time(hw_unit *unit, const hw_function *macro, int position, int depth) {
    g_autoptr(GArray) calls = hw_calls_of(unit, macro);
    HW_EACH (hw_token *, call, calls)
        if (hw_is_device_code(unit, *call) &&
            is_of_run_time(unit, hw_argument_at(*call, position), depth + 1))
            return true;
    return false;
}

static bool is_variable(hw_unit *unit, const hw_token *name, int depth) {
    if (hw_is_one_of(name, "threadIdx blockIdx blockDim gridDim"))
        return true;
    hw_function function = hw_function_at(name);
    int position = hw_parameter_at(unit, &function, name);
    if (position >= 0)
        return !function.is_macro || is_given_at_run_time(unit, &function, position, depth);
    const hw_token *declared = hw_declaration_of(unit, name);
    const hw_token *open = declared ? hw_parent(declared) : NULL;
    if (!declared) // a macro may have declared it
        return !hw_qualifier(name) && !hw_is_one_of(name, HW_NUMBER_TYPES) &&
               !hw_definitions_of(unit, name)->len;
    if (hw_is_declared_with(declared, "constexpr") ||
        hw_is(hw_statement_start(declared), "template") ||
        (open && hw_is(open, "{") && hw_brace_kind(open) == HW_ENUM_BRACE))
        return false;
    return !hw_is_declared_with(declared, "const") || !initializer_of(declared).first ||
           is_of_run_time(unit, initializer_of(declared), depth + 1);
}

static bool is_plain_call(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_function, callee, hw_definitions_of(unit, name))
        if (!callee->is_macro && !hw_is_declared_with(callee->name, "constexpr"))
            return true;
    return name[1].partner == 1;
}

// The compiler itself warns of a count that it can work out.
static bool is_of_run_time(hw_unit *unit, hw_range expression, int depth) {
    HW_EACH_IN (t, expression) {
        if (hw_is(t, "sizeof"))
            t = hw_next(t + 1) - 1;
        else if (hw_is(t, "this") ||
                 (t->kind == HW_IDENTIFIER && !hw_is_member_access(t) && !hw_is(t + 1, "::") &&
                  (depth == DEEPEST || hw_is_exhausted(unit) ||
                   (hw_is(t + 1, "(") ? is_plain_call(unit, t) : is_variable(unit, t, depth)))))
            return true;
    }
    return false;
}

// Whether an #if may expand the macro that has the token.
static bool is_in_condition(hw_unit *unit, const hw_token *token, int depth) {
    hw_function macro = hw_function_at(token);
    if (!macro.is_macro || depth == DEEPEST)
        return !macro.is_macro && token->flags & HW_IN_DIRECTIVE && !hw_is_tested(token);
    HW_EACH (hw_token *, use, hw_uses_of(unit, macro.name))
        if (!hw_is(*use - 1, "define") && is_in_condition(unit, *use, depth + 1))
            return true;
    return false;
}

// Whether it is still one operand when its macros have been expanded.
static bool stays_whole(hw_unit *unit, hw_range count, int depth) {
    if (!count.first || depth == DEEPEST)
        return !count.first;
    hw_function around = hw_function_at(count.first);
    for (const hw_token *t = count.first; t <= count.last; t = hw_next(t)) {
        if (depth && hw_is_one_of(t, LOOSER))
            return false;
        if (t->kind != HW_IDENTIFIER || hw_is_exhausted(unit))
            continue;
        int position = around.is_macro ? hw_parameter_at(unit, &around, t) : -1;
        g_autoptr(GArray) calls = position < 0 ? NULL : hw_calls_of(unit, &around);
        for (guint i = 0; calls && i < calls->len; i++)
            if (!stays_whole(unit, hw_argument_at(g_array_index(calls, hw_token *, i), position),
                             depth + 1))
                return false;
        HW_EACH (hw_function, macro, hw_definitions_of(unit, t))
            if (macro->is_macro && !stays_whole(unit, macro->body, depth + 1))
                return false;
    }
    return true;
}

// Its promotion would be lost on the way to an operator.
static bool is_bit_field(hw_unit *unit, hw_range value) {
    const hw_token *name = hw_without_parentheses(value).last;
    if (name->kind == HW_IDENTIFIER && !hw_is_exhausted(unit))
        HW_EACH (hw_token *, use, hw_uses_of(unit, name))
            if (hw_is(*use + 1, ":") && hw_is_in_class(*use))
                return true;
    return false;
}

static bool may_reach_width(hw_unit *unit, const hw_token *sign, hw_range count) {
    const hw_token *partner = sign->length == 2 ? partner_of(unit, sign, count) : NULL;
    bool is_usual = partner || is_rest_of_word(unit, count, 0) || makes_mask(unit, sign, count);
    bool is_of_thread = hw_is(hw_without_parentheses(count).first, "threadIdx");
    if (!(is_usual || is_of_thread) || (partner && is_rotation(sign, partner)))
        return false;
    if (hw_is_exhausted(unit))
        return true;
    uint64_t highest;
    return is_of_run_time(unit, count, 0) && !is_cut_down(unit, count, 0) &&
           (hw_highest_of(unit, count, &highest) ? highest >= NARROWEST : is_usual);
}

void hw_port_shifts(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (sign, source, "<< >> <<= >>=") {
        hw_range count = sign->length == 3 ? hw_expression_at(sign + 1) : count_after(sign);
        if (!count.first || count.last < count.first || sign->flags & HW_NATIVE ||
            (count.first == count.last && count.first->kind == HW_LITERAL) ||
            hw_is(count.first, "HW_SHIFT") || hw_is(sign - 1, "operator") ||
            !hw_is_device_code(&unit, sign) || (hw_is(sign, ">>") && hw_template_open(sign)) ||
            !may_reach_width(&unit, sign, count) || is_in_condition(&unit, sign, 0) ||
            !stays_whole(&unit, count, 0) || is_bit_field(&unit, value_before(sign)) ||
            !hw_has_whole_chains(source, sign, count.last))
            continue;
        bool is_enclosed = hw_is(count.first, "(") && hw_partner(count.first) == count.last;
        hw_wrap(source, count, is_enclosed ? "HW_SHIFT" : "HW_SHIFT(", is_enclosed ? "" : ")");
        hw_need_support(source, sign, HW_SUPPORT_SHIFTS);
    }
}
