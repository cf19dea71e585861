#include "hipify/enumerators/kinds.h"

enum { MOST_STEPS = 8 };

static const char integer_words[] =
    "bool char short int long signed unsigned size_t int8_t int16_t int32_t int64_t uint8_t "
    "uint16_t uint32_t uint64_t";

const hw_name *hw_row_of(const hw_token *token) {
    return token->flags & HW_OWN ? hw_names : &hw_names[token->name];
}

bool hw_is_status(const char *enumeration) {
    return g_str_has_suffix(enumeration, "Status_t");
}

bool hw_is_in_c(const hw_numbering *c) {
    return hw_has_suffix(c->source->name, "c");
}

static bool is_outer_declaration(const hw_token *t) {
    const hw_token *open = hw_parent(t);
    return !(t->flags & (HW_DEAD | HW_IN_DIRECTIVE)) &&
           (!open || (hw_is(open, "{") && hw_brace_kind(open) <= HW_CLASS_BRACE)) &&
           hw_is_declaration(t);
}

// NULL also where members of two classes have the name, with different types.
static const hw_token *outer_declaration(hw_numbering *c, const hw_token *name) {
    const hw_token *found = NULL;
    if (g_hash_table_lookup_extended(c->outer, name, NULL, (void **)&found))
        return found;
    g_hash_table_insert(c->outer, (void *)name, NULL);
    HW_EACH (hw_token *, use, hw_uses_of(c->unit, name)) {
        const hw_token *t = *use;
        if (!is_outer_declaration(t))
            continue;
        found = found ? found : t;
        hw_kind first = hw_declared_kind(c, found, MOST_STEPS),
                other = hw_declared_kind(c, t, MOST_STEPS);
        if (first.is_integer != other.is_integer ||
            g_strcmp0(first.enumeration, other.enumeration) != 0)
            return NULL;
    }
    g_hash_table_insert(c->outer, (void *)name, (void *)found);
    return found;
}

// `template <cublasOperation_t NAME>`, in the head of the function or class around the use.
static const hw_token *template_constant(const hw_token *use) {
    for (const hw_token *open = hw_parent(use); open; open = hw_parent(open)) {
        const hw_token *head = hw_is(open, "{") ? hw_statement_start(open) : open;
        for (const hw_token *t = head; hw_is(head, "template") && t < open; t = hw_next(t))
            if (hw_same(t, use) && hw_row_of(t - 1)->enumeration)
                return t;
    }
    return NULL;
}

const hw_token *hw_typed_declaration(hw_numbering *c, const hw_token *use) {
    if (use->kind != HW_IDENTIFIER || hw_row_of(use)->cuda)
        return NULL;
    if (hw_is_member_access(use))
        return outer_declaration(c, use);
    const hw_token *constant = template_constant(use);
    return constant ? constant : hw_declaration_of(c->unit, use);
}

// The body of the macro of that name; it has no first token if there is none.
static hw_range macro_body(hw_numbering *c, const hw_token *name, int steps) {
    const GArray *all = name->kind == HW_IDENTIFIER && steps < MOST_STEPS && !hw_row_of(name)->cuda
                            ? hw_definitions_of(c->unit, name)
                            : NULL;
    const hw_function *first = all && all->len ? &g_array_index(all, hw_function, 0) : NULL;
    return first && first->is_macro && first->name != name ? first->body : (hw_range){0};
}

hw_kind hw_named_kind(hw_numbering *c, const hw_token *word, int steps) {
    if (hw_row_of(word)->kind == HW_TYPE)
        return (hw_kind){hw_row_of(word)->enumeration, false};
    if (hw_is_one_of(word, integer_words))
        return (hw_kind){NULL, true};
    hw_range body = macro_body(c, word, steps);
    if (body.first && body.first == body.last)
        return hw_named_kind(c, body.first, steps + 1);
    const hw_token *alias = steps < MOST_STEPS ? hw_typed_declaration(c, word) : NULL;
    if (alias && hw_is(alias - 1, "using"))
        return hw_is(alias + 3, ";") ? hw_named_kind(c, alias + 2, steps + 1) : (hw_kind){0};
    return alias && hw_is(hw_statement_start(alias), "typedef")
               ? hw_declared_kind(c, alias, steps + 1)
               : (hw_kind){0};
}

static bool binds_looser_than_comparison(const hw_token *t) {
    return t->kind == HW_END || hw_is_char(t, ";,?:=&|^") ||
           hw_is_one_of(t, "&& || == != += -= *= /= %= &= |= ^= <<= >>= return case else do");
}

hw_range hw_operand_from(const hw_token *first) {
    const hw_token *t = first;
    while (!binds_looser_than_comparison(t) && !hw_is_char(t, ")]}"))
        t = hw_next(t);
    return (hw_range){first, t - 1};
}

hw_range hw_operand_to(const hw_token *last) {
    const hw_token *t = last;
    while (!binds_looser_than_comparison(t) && !hw_is_char(t, "([{}") &&
           !(hw_is(t, ")") && hw_is_one_of(t + t->partner - 1, "if while for")))
        t += MIN(t->partner, 0) - 1;
    return (hw_range){t + 1, last};
}

hw_range hw_value_from(const hw_token *first) {
    const hw_token *t = first;
    while (t->kind != HW_END && !hw_is_char(t, ";,)]}"))
        t = hw_next(t);
    return (hw_range){first, t - 1};
}

const hw_token *hw_type_before(const hw_token *declared) {
    const hw_token *t = declared - 1;
    while (hw_is_one_of(t, HW_QUALIFIERS))
        t--;
    if (!hw_is(t, ","))
        return t;
    for (t = hw_statement_start(t); hw_is_one_of(t, HW_QUALIFIERS " struct typedef");)
        t++;
    return hw_template_close(t + 1) ?: t;
}

// What follows the first `return` of a function or a lambda that is defined here, or NULL.
static const hw_token *first_result(const hw_token *declared) {
    const hw_token *t = declared + 1 + (hw_is(declared + 1, "=") && hw_is(declared + 2, "["));
    if (!hw_is_char(t, "(["))
        return NULL;
    while (t->kind != HW_END && t->partner >= 0 && !hw_is_one_of(t, "{ ; , ->"))
        t = hw_next(t);
    hw_range body = hw_is(t, "{") ? hw_inside(t) : (hw_range){0};
    HW_EACH_IN (keyword, body)
        if (hw_is(keyword, "return"))
            return keyword + 1;
    return NULL;
}

const hw_token *hw_class_named(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, name)) {
        const hw_token *open = hw_is(*use - 1, "}") ? hw_partner(*use - 1) : *use + 1;
        if (open && hw_is(open, "{") && open->partner && hw_brace_kind(open) == HW_CLASS_BRACE)
            return open;
    }
    return NULL;
}

const char *hw_conversion_of(hw_numbering *c, const hw_token *type) {
    const hw_token *open =
        g_hash_table_contains(c->holders, type) ? hw_class_named(c->unit, type) : NULL;
    const char *found = NULL;
    for (const hw_token *t = open ? open + 1 : NULL; open && t < hw_partner(open); t = hw_next(t)) {
        if (!hw_is(t, "operator") || !hw_is_word(t + 1))
            continue;
        const char *enumeration = hw_row_of(t + 1 + hw_is(t + 1, "const"))->enumeration;
        if (!enumeration || hw_is_declared_with(t, "explicit"))
            return NULL;
        found = enumeration;
    }
    return found;
}

hw_kind hw_declared_kind(hw_numbering *c, const hw_token *declared, int steps) {
    const hw_token *t = hw_type_before(declared);
    const hw_token *open = hw_is(t, ">") ? hw_template_open(t) : NULL;
    if (open &&
        hw_is_one_of(open - 1,
                     "vector array initializer_list deque list optional unique_ptr shared_ptr"))
        t = open + 1;
    else if (open && hw_is_one_of(open - 1, "map unordered_map"))
        t--;
    const hw_token *result = hw_is(t, "auto") && steps < MOST_STEPS ? first_result(declared) : NULL;
    if (result)
        return hw_kind_of(c, hw_value_from(result), steps + 1);
    bool has_value = hw_is_char(declared + 1, "=:") && steps < MOST_STEPS;
    if (!hw_is(t, "auto") && !(has_value && hw_is_one_of(t, integer_words)))
        return hw_named_kind(c, t, steps);
    hw_kind value =
        has_value ? hw_kind_of(c, hw_value_from(declared + 2), steps + 1) : (hw_kind){0};
    return hw_is(t, "auto") || (value.enumeration && hw_is_status(value.enumeration))
               ? value
               : (hw_kind){NULL, true};
}

const hw_token *hw_cast_word(const hw_token *close) {
    const hw_token *open = hw_is(close, ")") ? hw_partner(close) : NULL;
    if (!open || hw_is_one_of(open - 1, "sizeof alignof decltype if while switch") ||
        (open[-1].kind == HW_IDENTIFIER && !hw_is(open - 2, "define")) || !hw_is_word(close - 1))
        return NULL;
    for (const hw_token *t = open + 1; t < close - 1; t++)
        if (!hw_is_one_of(t, "const enum std :: signed unsigned long short"))
            return NULL;
    bool starts_operand = close[1].kind == HW_IDENTIFIER || close[1].kind == HW_LITERAL ||
                          hw_is_char(close + 1, "(!~*-+") ||
                          hw_is_one_of(close + 1, "true false this static_cast");
    return starts_operand ? close - 1 : NULL;
}

const hw_token *hw_converting_word(const hw_token *open) {
    const hw_token *less = hw_is(open - 1, ">") ? hw_template_open(open - 1) : NULL;
    return !less ? open - 1 : hw_is(less - 1, "static_cast") ? open - 2 : NULL;
}

static const hw_token *end_of_postfix(const hw_token *first) {
    const hw_token *t = first + MAX(first->partner, 0);
    if (hw_is(t, "static_cast") && hw_template_close(t + 1))
        t = hw_template_close(t + 1);
    while ((hw_is_char(t + 1, "([") && t[1].partner > 0) ||
           (hw_is_one_of(t + 1, ". -> ::") && hw_is_word(t + 2)))
        t = t[1].partner ? hw_partner(t + 1) : t + 2;
    return t;
}

const hw_token *hw_end_of_unary(const hw_token *first) {
    while (hw_is_char(first, "!~*-+") || (first->partner > 0 && hw_cast_word(hw_partner(first)) &&
                                          hw_partner(first)[-1].kind == HW_KEYWORD))
        first = hw_next(first);
    return end_of_postfix(first);
}

// `a < b && c > (d)` is no call of a template.
static bool has_logic(hw_range range) {
    for (const hw_token *t = range.first; t < range.last; t = hw_next(t))
        if (hw_is_one_of(t, "&& || ? == !=") && !hw_is_char(t + 1, ",>"))
            return true;
    return false;
}

const hw_token *hw_start_of_postfix(const hw_token *last) {
    const hw_token *t = last;
    while (hw_is_one_of(t - 1, ". -> ::") &&
           (hw_is_word(t - 2) || t[-2].partner < 0 || hw_qualifier(t))) {
        if (hw_is(t - 1, "::") && t[-2].kind == HW_KEYWORD)
            break;
        if (hw_is_one_of(t - 2, "> >>")) {
            t = hw_qualifier(t);
            continue;
        }
        for (t -= 2; t->partner < 0 &&
                     (t[t->partner - 1].kind == HW_IDENTIFIER || hw_is(t + t->partner - 1, "]"));)
            t += t->partner - 1;
        t += MIN(t->partner, 0);
        const hw_token *less = hw_is(t, "(") && hw_is(t - 1, ">") ? hw_template_open(t - 1) : NULL;
        if (less && !has_logic((hw_range){less, t - 1}))
            t = less - 1;
    }
    return t - (hw_is(t - 1, "::") && !hw_qualifier(t));
}

const char *hw_status_of(const hw_name *function) {
    if (strstr(function->cuda, "String") || strstr(function->cuda, "Name"))
        return NULL;
    return function->library & (HW_LIBRARY_BLAS | HW_LIBRARY_BLASLT) ? "hipblasStatus_t"
           : function->library & HW_LIBRARY_SOLVER                   ? "hipsolverStatus_t"
           : function->library & HW_LIBRARY_DNN                      ? "miopenStatus_t"
                                                                     : NULL;
}

// Of a name with the subscripts or arguments that follow it, up to `last`.
static hw_kind type_of_postfix(hw_numbering *c, const hw_token *last, int steps) {
    const hw_token *name = last;
    while (name->partner < 0)
        name += name->partner - 1;
    bool is_element = hw_is(last, "]");
    if (hw_is_accessor(name))
        name -= 2, is_element = true;
    if (hw_is(name + 1, "(") && name != last && hw_converting_word(name + 1)) {
        hw_kind converted = hw_named_kind(c, hw_converting_word(name + 1), steps);
        if (converted.enumeration || converted.is_integer)
            return converted;
    }
    const hw_name *row = hw_row_of(name);
    if (row->cuda)
        return (hw_kind){row->kind == HW_CONSTANT                   ? row->enumeration
                         : row->kind == HW_FUNCTION && name != last ? hw_status_of(row)
                                                                    : NULL,
                         false};
    hw_range body = macro_body(c, name, steps);
    if (body.first)
        return hw_kind_of(c, body, steps + 1);
    const hw_token *declared = hw_typed_declaration(c, name);
    if (!declared || steps >= MOST_STEPS || (name == last && first_result(declared)))
        return (hw_kind){0};
    bool is_whole =
        hw_is(declared - 1, "*") || hw_is(declared + 1, "[") || hw_is(declared - 1, ">");
    if (is_whole && !is_element && !hw_is(hw_start_of_postfix(name) - 1, "*"))
        return (hw_kind){0};
    return hw_declared_kind(c, declared, steps + 1);
}

hw_kind hw_kind_of(hw_numbering *c, hw_range e, int steps) {
    e = hw_without_parentheses(e);
    if (e.last < e.first || steps > MOST_STEPS)
        return (hw_kind){0};
    if (e.first->partner > 0 && hw_cast_word(hw_partner(e.first)) &&
        hw_end_of_unary(hw_next(e.first)) == e.last) {
        hw_kind cast = hw_named_kind(c, hw_partner(e.first) - 1, steps);
        if (cast.enumeration || cast.is_integer)
            return cast;
    }
    bool has_operator = false;
    for (const hw_token *t = e.first; t <= e.last; t = hw_next(t)) {
        const hw_token *close = hw_template_close(t + 1);
        if (close && (hw_is(t, "static_cast") || hw_is(close + 1, "::")))
            t = close;
        else if (hw_is(t, "?"))
            return hw_kind_of(c, hw_operand_from(t + 1), steps + 1);
        else
            has_operator |= hw_is_one_of(t, "+ - / % & | ^ ! ~ == != && || <<") ||
                            (hw_is(t, "*") && t != e.first);
    }
    if (has_operator || e.first->kind == HW_LITERAL || hw_is_one_of(e.first, "true false"))
        return (hw_kind){NULL, !hw_is(e.first, "&") && *e.first->text != '"'};
    if (hw_is(e.first, "{") && hw_partner(e.first) >= e.last)
        return hw_kind_of(c, hw_value_from(e.first + 1), steps + 1);
    return type_of_postfix(c, e.last, steps);
}
