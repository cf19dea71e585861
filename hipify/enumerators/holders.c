// Templates and classes that hold an enumerator hide its type. What comes out of one is converted
// only if the compiler finds it to be the enumeration, and what a template is to compare gets HIP's
// numbers first.
#include "hipify/enumerators/kinds.h"

enum { MOST_ALIASES = 4 };

#define MAKERS "make_pair make_tuple pair tuple tie"

// Whether the token is one of the names in `auto [a, b]`.
static bool is_bound(const hw_token *t) {
    const hw_token *open = hw_parent(t);
    return open && hw_is(open, "[") && hw_is(open - 1 - hw_is_one_of(open - 1, "& &&"), "auto");
}

// Also of such a name, and of `Type name(value)`, which is not told from a call without the type.
static const hw_token *declaration_of(hw_numbering *c, const hw_token *use) {
    const hw_token *declared = hw_typed_declaration(c, use);
    hw_range before = {hw_function_body(use), use};
    if (!before.first || hw_is_member_access(use))
        return declared;
    before.first = hw_holds(before, declared) ? declared : before.first;
    for (const hw_token *t; (t = hw_use_in(c->unit, use, before, true)); before.last = t - 1)
        if (is_bound(t) || (hw_is(t + 1, "(") && hw_conversion_of(c, t - 1)))
            return t;
    return declared;
}

// The enumeration among the template arguments of a variable's type, or NULL.
static const char *held_by(hw_numbering *c, const hw_token *declared, int depth) {
    if (!declared || depth == MOST_ALIASES)
        return NULL;
    const hw_token *type = hw_type_before(declared);
    hw_range text = {hw_is_one_of(type, "> >>") ? hw_template_open(type) : NULL, type};
    if (is_bound(declared))
        text = hw_expression_at(hw_next(hw_parent(declared)) + 1);
    else if (hw_is(type, "auto") && hw_definitions_of(c->unit, declared)->len)
        text = g_array_index(hw_definitions_of(c->unit, declared), hw_function, 0).body;
    else if (hw_is(type, "using"))
        text = hw_statement_at(type);
    else if (hw_is(type, "auto") && hw_is_char(declared + 1, "=:"))
        text = hw_expression_at(declared + 2);
    else if (!text.first)
        return held_by(c, hw_typed_declaration(c, type), depth + 1);
    HW_EACH_IN (t, text) {
        const char *found = hw_row_of(t)->enumeration ?: hw_named_kind(c, t, 0).enumeration;
        const hw_token *other = found ? NULL : hw_typed_declaration(c, t);
        if (other && t->parent && hw_is_one_of(hw_parent(t) - 1, MAKERS))
            found = hw_declared_kind(c, other, 0).enumeration;
        if (!found && other && other != declared && hw_is_one_of(t + 1, ". [ ) ; , > >>"))
            found = held_by(c, other, depth + 1);
        if (found && !hw_is_status(found))
            return found;
    }
    return NULL;
}

static void wrap(hw_numbering *c, hw_range e, const char *macro, const char *enumeration) {
    g_autofree char *head = g_strdup_printf("%s(%s, ", macro, enumeration);
    hw_wrap(c->source, e, head, ")");
    hw_need_support(c->source, e.first, HW_SUPPORT_NUMBERS);
}

// A variable with the members, subscripts and calls that take something out of it.
static hw_range part_of(const hw_token *name) {
    hw_range e = {hw_start_of_postfix(name), name};
    for (;;) {
        const hw_token *open = e.first - 1;
        const hw_token *less = hw_is(open - 1, ">") ? hw_template_open(open - 1) : NULL;
        if (hw_is_char(e.last + 1, "([") && e.last[1].partner > 0)
            e.last = hw_partner(e.last + 1);
        else if (hw_is_one_of(e.last + 1, ". ->") && e.last[2].kind == HW_IDENTIFIER)
            e.last += 2;
        else if (hw_partner(open) == e.last + 1 && less && hw_is(less - 1, "get"))
            e = (hw_range){hw_start_of_postfix(less - 1), e.last + 1};
        else if (hw_is(open, "*") && !hw_ends_operand(open - 1))
            e.first--;
        else
            return e;
    }
}

static bool is_number(hw_numbering *c, hw_range e) {
    if (hw_is_one_of(e.last + 1, "== !=") && !hw_cast_word(e.first - 1))
        return hw_kind_of(c, hw_operand_from(e.last + 2), 0).is_integer;
    if (hw_is_one_of(e.first - 1, "== !="))
        return hw_kind_of(c, hw_operand_to(e.first - 2), 0).is_integer;
    if (hw_is(e.first - 2, "switch"))
        return hw_is(e.last + 3, "case") && e.last[4].kind == HW_LITERAL;
    return hw_becomes_number(c, e);
}

// With `is_part`, the name itself may be the enumerator.
static void port_part(hw_numbering *c, const hw_token *name, const char *enumeration,
                      bool is_part) {
    hw_range e = part_of(name), whole = hw_surroundings(e);
    const hw_token *member = hw_is(e.last, ")") ? hw_partner(e.last) - 1 : e.last;
    if ((is_part || e.first != e.last) &&
        !hw_is_one_of(member, "size empty count find begin end data index") &&
        !hw_is_one_of(whole.last + 1, "= += -= ++ --") && !hw_is(whole.first - 1, "&") &&
        !hw_kind_of(c, e, 0).enumeration && is_number(c, whole) &&
        g_hash_table_add(c->wrapped, (void *)e.first))
        wrap(c, e, "hw_number_in", enumeration);
}

// An object of a class that converts to the enumeration.
static void port_object(hw_numbering *c, const hw_token *name, const char *enumeration) {
    hw_range e = {hw_start_of_postfix(name), name};
    while (hw_is_char(e.last + 1, "([") && e.last[1].partner > 0)
        e.last = hw_partner(e.last + 1);
    hw_range whole = hw_surroundings(e);
    if (!hw_is_one_of(e.last + 1, ". -> =") && !hw_is_one_of(e.first - 1, "& * <<") &&
        is_number(c, whole) && g_hash_table_add(c->wrapped, (void *)e.first))
        wrap(c, e, "hw_number_of", enumeration);
}

// Whether a standard function or a container's member gets to see the name.
static bool goes_to_template(const hw_token *name) {
    for (const hw_token *open = hw_parent(name); open && hw_is(open, "("); open = hw_parent(open))
        if (hw_is_member_access(open - 1)
                ? hw_is_one_of(open - 1, "find count contains at insert emplace erase")
                : hw_qualifier(open - 1) && hw_is(hw_qualifier(open - 1), "std") &&
                      !hw_is_one_of(open - 1, "move forward fill fill_n size memset memcpy memcmp"))
            return true;
    return false;
}

// Whether an array is a member of some constant that starts as zero, which cannot be written.
static bool is_in_constant(hw_numbering *c, const hw_token *declared) {
    const hw_token *owner = hw_is_in_class(declared) ? hw_scope_name(hw_parent(declared)) : NULL;
    if (owner && hw_is(declared + 1, "["))
        HW_EACH (hw_token *, use, hw_uses_of(c->unit, owner))
            if (hw_is_one_of(*use - 1, "const constexpr") && (*use)[1].kind == HW_IDENTIFIER &&
                hw_starts_as_zero(*use + 1))
                return true;
    return false;
}

// Whether a member is plainly that of an object which is no constant.
static bool is_of_variable(hw_unit *unit, hw_range access) {
    const hw_token *object = access.last == access.first + 2 && hw_is(access.first + 1, ".")
                                 ? hw_declaration_of(unit, access.first)
                                 : NULL;
    if (!object || hw_is(object - 1, "&"))
        return false;
    return !hw_is_declared_with(object, "const constexpr");
}

// Whether the host's code could change the variable where it is used.
static bool can_settle(hw_unit *unit, const hw_token *name, const hw_token *declared) {
    const hw_token *body = hw_function_body(name), *outer = name;
    while (outer->parent && !hw_is(hw_parent(outer), "{"))
        outer = hw_parent(outer);
    bool is_constant =
        hw_is_declared_with(declared, "const constexpr") && !hw_is(declared - 1, "&");
    return body && !hw_is_device_code(unit, name) && !hw_is_declared_with(body, "constexpr") &&
           !hw_is_declared_with(outer, "constexpr static_assert") && !hw_is(declared + 1, ":") &&
           !hw_is(declared - 1, "*") &&
           (!is_constant || (hw_is_in_class(declared) && !hw_is_declared_with(declared, "static")));
}

// A single member that is compared has been dealt with as a stored value.
static void port_compared(hw_numbering *c, const hw_token *name, const hw_token *declared) {
    const char *enumeration = hw_declared_kind(c, declared, 0).enumeration;
    hw_range e = {hw_start_of_postfix(name), name};
    bool is_many = hw_is(declared + 1, "[") || hw_is(hw_type_before(declared), ">");
    bool is_compared = hw_is_one_of(e.first - 1, "== !=") || hw_is_one_of(name + 1, "== !=");
    if (!enumeration || !hw_has_distinct_numbers(enumeration) || hw_is(name + 1, "(") ||
        hw_is(e.first - 4, "hw_settled") ||
        !(is_compared ? is_many && !hw_is_char(name + 1, "[.")
                      : (is_many || hw_is_in_class(declared)) && goes_to_template(name)))
        return;
    bool is_fixed = is_in_constant(c, declared) && !is_of_variable(c->unit, e);
    if (!is_fixed && can_settle(c->unit, name, declared)) {
        g_autofree char *head = g_strdup_printf("hw_settled(%s, ", enumeration);
        hw_insert_before(c->source, e.first, head);
        hw_insert_after(c->source, name, ")");
        hw_need_support(c->source, name, HW_SUPPORT_NUMBERS);
    } else if (is_fixed || (is_many && hw_starts_as_zero(declared))) {
        hw_report(c->source, name, HW_ERROR, HW_RENUMBERED, "give each element its enumerator",
                  "these start as zeros, which are not ROCm's numbers for a %s", enumeration);
    }
}

static void refuse(hw_numbering *c, const hw_token *name, const char *enumeration) {
    hw_report(c->source, name, HW_ERROR, HW_RENUMBERED, "assign them to the integers one by one",
              "these become integers in a template, and a %s has other numbers in ROCm",
              enumeration);
}

// `std::vector<int> codes(all.begin(), all.end())`, or the same by std::copy or `assign`.
static void refuse_copy_to_integers(hw_numbering *c, const hw_token *name,
                                    const hw_token *declared) {
    const char *enumeration = hw_declared_kind(c, declared, 0).enumeration;
    const hw_token *open = hw_parent(name);
    if (!enumeration || hw_is_status(enumeration) || !hw_is_one_of(name + 2, "begin cbegin") ||
        !open || !hw_is_char(open, "({"))
        return;
    const hw_token *callee = open - 1, *target = callee;
    if (hw_is_one_of(callee, "copy copy_n"))
        target = hw_argument_at(callee, 2).first;
    else if (hw_is_one_of(callee, "assign insert"))
        target = callee - 2;
    else if (!hw_is(callee - 1, ">"))
        return;
    while (target && target < hw_partner(open) && !hw_typed_declaration(c, target))
        target++;
    if (target && hw_typed_declaration(c, target) &&
        hw_declared_kind(c, hw_typed_declaration(c, target), 0).is_integer)
        refuse(c, name, enumeration);
}

// `std::tie(a, b) = holder`, where none of those has the enumeration's type.
static void refuse_tie_to_integers(hw_numbering *c, const hw_token *name, const char *enumeration) {
    const hw_token *open = hw_is(name - 1, "=") ? hw_partner(name - 2) : NULL;
    if (!open || !hw_is(open - 1, "tie"))
        return;
    for (int i = 0; hw_argument_at(open - 1, i).first; i++)
        if (!hw_kind_of(c, hw_argument_at(open - 1, i), 0).is_integer)
            return;
    refuse(c, name, enumeration);
}

bool hw_goes_into_holder(const hw_token *name) {
    if (hw_row_of(name)->kind == HW_TYPE)
        return hw_is(name - 1, "operator") || hw_is_stored_type(name) || hw_is(name + 1, ",");
    return name->parent && hw_is_one_of(hw_parent(name) - 1, MAKERS);
}

void hw_port_holders(hw_numbering *c) {
    if (hw_is_in_c(c) || !(c->has_hidden_values || (c->source->libraries & HW_LIBRARY_RENUMBERED &&
                                                    hw_has_one_of(c->source, MAKERS))))
        return;
    HW_EACH_TOKEN (t, c->source) {
        if (t->kind != HW_IDENTIFIER || t->flags & (HW_DEAD | HW_NATIVE) ||
            !g_hash_table_contains(c->holders, t) || !hw_holds(hw_function_at(t).body, t))
            continue;
        const hw_token *declared = declaration_of(c, t);
        if (!declared || declared == t)
            continue;
        const char *held = held_by(c, declared, 0);
        const char *converted = hw_conversion_of(c, hw_type_before(declared));
        if (held)
            port_part(c, t, held, is_bound(declared));
        else if (converted && !hw_is_status(converted))
            port_object(c, t, converted);
        if (held)
            refuse_tie_to_integers(c, t, held);
        port_compared(c, t, declared);
        refuse_copy_to_integers(c, t, declared);
    }
}
