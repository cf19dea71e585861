// ROCm numbers many enumerators differently: CUBLAS_OP_N is 0 and HIPBLAS_OP_N 111. A value of such
// an enumeration has HIP's number in the port and an integer has CUDA's, so the port converts
// wherever one becomes the other. Types come from declarations.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

enum { MOST_STEPS = 8, MOST_FILES = 64 };

static const char integer_words[] =
    "bool char short int long signed unsigned size_t int8_t int16_t int32_t int64_t uint8_t "
    "uint16_t uint32_t uint64_t";
static const char qualifiers[] = "const volatile static constexpr extern inline enum std :: * &";

// What an expression or a declaration is. With neither field set, that is not known.
typedef struct {
    const char *enumeration; // HIP's name for it
    bool is_integer;
} type;

typedef struct {
    hw_range value;
    const char *enumeration;
} doubt;

typedef struct {
    hw_source *source;
    hw_unit *unit;
    GHashTable *outer;   // a name → its declaration outside any function, or NULL
    GHashTable *wrapped; // the first tokens of expressions that have been converted
    GHashTable *cast;    // the enumerations that the file makes from numbers, or numbers of
    GHashTable *takers;  // the functions and operators with a parameter of such a type
    GArray *doubts;      // doubt: values that are compared with something of unknown type
} context;

static type type_of(context *c, hw_range expression, int steps);
static type declared_type(context *c, const hw_token *declared, int steps);

static const hw_name *row_of(const hw_token *token) {
    return token->flags & HW_OWN ? hw_names : &hw_names[token->name];
}

// An integer that holds a status keeps HIP's number, since statuses pass through macros unseen.
static bool is_status(const char *enumeration) {
    return g_str_has_suffix(enumeration, "Status_t");
}

static bool is_c(const context *c) {
    return hw_has_suffix(c->source->name, "c");
}

static bool is_outer_declaration(const hw_token *t) {
    const hw_token *open = hw_parent(t);
    return !(t->flags & (HW_DEAD | HW_IN_DIRECTIVE)) &&
           (!open || (hw_is(open, "{") && hw_brace_kind(open) <= HW_CLASS_BRACE)) &&
           hw_is_declaration(t);
}

// NULL also where members of two classes have the name, with different types.
static const hw_token *outer_declaration(context *c, const hw_token *name) {
    const hw_token *found = NULL;
    if (g_hash_table_lookup_extended(c->outer, name, NULL, (void **)&found))
        return found;
    g_hash_table_insert(c->outer, (void *)name, NULL);
    HW_EACH (hw_token *, use, hw_uses_of(c->unit, name)) {
        const hw_token *t = *use;
        if (!is_outer_declaration(t))
            continue;
        found = found ? found : t;
        type first = declared_type(c, found, MOST_STEPS), other = declared_type(c, t, MOST_STEPS);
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
            if (hw_same(t, use) && row_of(t - 1)->enumeration)
                return t;
    }
    return NULL;
}

static const hw_token *declaration_of(context *c, const hw_token *use) {
    if (use->kind != HW_IDENTIFIER || row_of(use)->cuda)
        return NULL;
    if (hw_is_member_access(use))
        return outer_declaration(c, use);
    const hw_token *constant = template_constant(use);
    return constant ? constant : hw_declaration_of(c->unit, use);
}

// The type that a word names. A container stands for its elements.
static type named_type(context *c, const hw_token *word, int steps) {
    if (row_of(word)->kind == HW_TYPE)
        return (type){row_of(word)->enumeration, false};
    if (hw_is_one_of(word, integer_words))
        return (type){NULL, true};
    const hw_token *alias = steps < MOST_STEPS ? declaration_of(c, word) : NULL;
    if (alias && hw_is(alias - 1, "using"))
        return hw_is(alias + 3, ";") ? named_type(c, alias + 2, steps + 1) : (type){0};
    return alias && hw_is(hw_statement_start(alias), "typedef") ? declared_type(c, alias, steps + 1)
                                                                : (type){0};
}

static bool binds_looser_than_comparison(const hw_token *t) {
    return t->kind == HW_END || hw_is_char(t, ";,?:=&|^") ||
           hw_is_one_of(t, "&& || == != return case else");
}

// The operand of a comparison that starts at `first`, and the one that ends at `last`.
static hw_range operand_from(const hw_token *first) {
    const hw_token *t = first;
    while (!binds_looser_than_comparison(t) && !hw_is_char(t, ")]}"))
        t = hw_next(t);
    return (hw_range){first, t - 1};
}

static hw_range operand_to(const hw_token *last) {
    const hw_token *t = last;
    while (!binds_looser_than_comparison(t) && !hw_is_char(t, "([{}") &&
           !(hw_is(t, ")") && hw_is_one_of(t + t->partner - 1, "if while for")))
        t += MIN(t->partner, 0) - 1;
    return (hw_range){t + 1, last};
}

static hw_range value_from(const hw_token *first) {
    const hw_token *t = first;
    while (t->kind != HW_END && !hw_is_char(t, ";,)]}"))
        t = hw_next(t);
    return (hw_range){first, t - 1};
}

static type declared_type(context *c, const hw_token *declared, int steps) {
    const hw_token *t = declared - 1;
    while (hw_is_one_of(t, qualifiers))
        t--;
    if (hw_is(t, ","))
        for (t = hw_statement_start(t); hw_is_one_of(t, qualifiers) || hw_is(t, "typedef");)
            t++;
    const hw_token *open = hw_is(t, ">") ? hw_template_open(t) : NULL;
    if (open && hw_is_one_of(open - 1, "vector array initializer_list"))
        t = open + 1;
    bool has_value = hw_is_char(declared + 1, "=:") && steps < MOST_STEPS;
    if (!hw_is(t, "auto") && !(has_value && hw_is_one_of(t, integer_words)))
        return named_type(c, t, steps);
    type value = has_value ? type_of(c, value_from(declared + 2), steps + 1) : (type){0};
    return hw_is(t, "auto") || (value.enumeration && is_status(value.enumeration))
               ? value
               : (type){NULL, true};
}

// The word in `(type)`, where `close` ends that, or NULL.
static const hw_token *cast_word(const hw_token *close) {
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

// The word in `type(` or `static_cast<type>(`, or NULL.
static const hw_token *converting_word(const hw_token *open) {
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

static const hw_token *end_of_unary(const hw_token *first) {
    while (hw_is_char(first, "!~*-+") || (first->partner > 0 && cast_word(hw_partner(first)) &&
                                          hw_partner(first)[-1].kind == HW_KEYWORD))
        first = hw_next(first);
    return end_of_postfix(first);
}

// The first token of the postfix expression that ends in the name `last`.
static const hw_token *start_of_postfix(const hw_token *last) {
    const hw_token *t = last;
    while (hw_is_one_of(t - 1, ". -> ::") && (hw_is_word(t - 2) || t[-2].partner < 0)) {
        for (t -= 2; t->partner < 0 &&
                     (t[t->partner - 1].kind == HW_IDENTIFIER || hw_is(t + t->partner - 1, "]"));)
            t += t->partner - 1;
        t += MIN(t->partner, 0);
    }
    return t;
}

static const char *status_of(const hw_name *function) {
    if (strstr(function->cuda, "String") || strstr(function->cuda, "Name"))
        return NULL;
    return function->library & (HW_LIBRARY_BLAS | HW_LIBRARY_BLASLT) ? "hipblasStatus_t"
           : function->library & HW_LIBRARY_SOLVER                   ? "hipsolverStatus_t"
           : function->library & HW_LIBRARY_DNN                      ? "miopenStatus_t"
                                                                     : NULL;
}

// Of a name with the subscripts or arguments that follow it, up to `last`.
static type type_of_postfix(context *c, const hw_token *last, int steps) {
    const hw_token *name = last;
    while (name->partner < 0)
        name += name->partner - 1;
    if (hw_is(name + 1, "(") && name != last && converting_word(name + 1)) {
        type converted = named_type(c, converting_word(name + 1), steps);
        if (converted.enumeration || converted.is_integer)
            return converted;
    }
    const hw_name *row = row_of(name);
    if (row->cuda)
        return (type){row->kind == HW_CONSTANT                   ? row->enumeration
                      : row->kind == HW_FUNCTION && name != last ? status_of(row)
                                                                 : NULL,
                      false};
    const hw_token *declared = declaration_of(c, name);
    if (!declared || steps >= MOST_STEPS)
        return (type){0};
    bool is_whole =
        hw_is(declared - 1, "*") || hw_is(declared + 1, "[") || hw_is(declared - 1, ">");
    if (is_whole && !hw_is(last, "]") && !hw_is(start_of_postfix(name) - 1, "*"))
        return (type){0};
    return declared_type(c, declared, steps + 1);
}

static type type_of(context *c, hw_range e, int steps) {
    while (hw_is(e.first, "(") && hw_partner(e.first) == e.last)
        e.first++, e.last--;
    if (e.last < e.first || steps > MOST_STEPS)
        return (type){0};
    if (e.first->partner > 0 && cast_word(hw_partner(e.first)) &&
        end_of_unary(hw_next(e.first)) == e.last) {
        type cast = named_type(c, hw_partner(e.first) - 1, steps);
        if (cast.enumeration || cast.is_integer)
            return cast;
    }
    bool has_operator = false;
    for (const hw_token *t = e.first; t <= e.last; t = hw_next(t)) {
        if (hw_is(t, "static_cast") && hw_template_close(t + 1))
            t = hw_template_close(t + 1);
        else if (hw_is(t, "?"))
            return type_of(c, operand_from(t + 1), steps + 1);
        else
            has_operator |= hw_is_one_of(t, "+ - / % & | ^ ! ~ == != && || <<") ||
                            (hw_is(t, "*") && t != e.first);
    }
    if (has_operator || e.first->kind == HW_LITERAL || hw_is_one_of(e.first, "true false"))
        return (type){NULL, !hw_is(e.first, "&") && *e.first->text != '"'};
    if (hw_is(e.first, "{"))
        return type_of(c, value_from(e.first + 1), steps + 1);
    return type_of_postfix(c, e.last, steps);
}

static void wrap(context *c, hw_range e, const char *macro, const char *enumeration) {
    g_autofree char *head = g_strdup_printf("%s(%s, ", macro, enumeration);
    hw_insert_before(c->source, e.first, head);
    hw_insert_after(c->source, e.last, ")");
    hw_need_support(c->source, e.first, HW_SUPPORT_NUMBERS);
}

static bool is_literal(hw_range e) {
    return e.first == e.last && g_ascii_isdigit(*e.first->text);
}

// The enumerator to which CUDA gives a literal's number, unless HIP gives it the same.
static const hw_name *enumerator_for(const char *enumeration, const hw_token *literal) {
    int64_t number = g_ascii_strtoll(literal->text, NULL, 0);
    for (const hw_name *row = hw_names; row < hw_names + hw_name_count; row++)
        if (row->enumeration && row->value && row->hip &&
            g_str_equal(row->enumeration, enumeration) &&
            g_ascii_strtoll(row->value, NULL, 10) == number)
            return row;
    return NULL;
}

static void make_enumerator(context *c, hw_range e, const char *enumeration) {
    if (e.last < e.first)
        return;
    if (is_literal(e)) {
        const hw_name *row = enumerator_for(enumeration, e.first);
        if (row && g_hash_table_add(c->wrapped, (void *)e.first))
            hw_replace(c->source, e.first, row->hip);
    } else if (!is_status(enumeration)) {
        wrap(c, e, "hw_enumerator", enumeration);
    }
}

static void make_number(context *c, hw_range e, const char *enumeration) {
    const hw_name *row = row_of(e.last);
    if (is_status(enumeration) || (row->kind == HW_CONSTANT && !row->value))
        return;
    g_hash_table_add(c->cast, (void *)enumeration);
    if (e.first != e.last || !row->value) {
        wrap(c, e, "hw_number", enumeration);
        return;
    }
    const char *gap = hw_is(e.first - 1, "-") ? " " : "";
    g_autofree char *text = g_strdup_printf("%s%s /* %s */", gap, row->value, row->cuda);
    hw_replace(c->source, e.first, text);
}

static type parameter_type(context *c, const hw_token *open, const hw_token *argument) {
    if (hw_is_one_of(open - 1, "printf fprintf sprintf snprintf to_string"))
        return (type){NULL, true};
    hw_range given[HW_MAX_ARGUMENTS], taken[HW_MAX_ARGUMENTS];
    const hw_token *function = declaration_of(c, open - 1);
    if (function && function == open - 1)
        return is_c(c) ? (type){0} : declared_type(c, function, 0);
    if (!function || !hw_is(function + 1, "("))
        return (type){0};
    int count =
        MIN(hw_split_arguments(open, given, false), hw_split_arguments(function + 1, taken, false));
    for (int i = 0; i < count; i++)
        if (given[i].first == argument)
            for (const hw_token *t = taken[i].first; t <= taken[i].last; t++)
                if (!hw_is_one_of(t, qualifiers)) {
                    type found = named_type(c, t, 0);
                    // Another overload may take the enumeration itself.
                    found.is_integer &= is_c(c) || !g_hash_table_contains(c->takers, function);
                    return found;
                }
    return (type){0};
}

static type result_type(context *c, const hw_token *keyword) {
    const hw_token *body = hw_function_body(keyword);
    for (const hw_token *open = hw_parent(keyword); open && open != body; open = hw_parent(open))
        for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t))
            if (hw_is(t, "["))
                return (type){0};
    for (const hw_token *t = body ? hw_statement_start(body) : NULL; t < body; t = hw_next(t))
        if (hw_is(t + 1, "(") && t->kind == HW_IDENTIFIER && !g_str_has_prefix(t->text, "__"))
            return declared_type(c, start_of_postfix(t), 0);
    return (type){0};
}

// Of what `last` ends: the left side of an assignment, or a declarator.
static type target_type(context *c, const hw_token *last) {
    while (hw_is(last, "]") && last->partner)
        last += last->partner - 1;
    const hw_token *declared = declaration_of(c, last);
    return declared ? declared_type(c, declared, 0) : (type){0};
}

// The type that a whole expression is converted to where it stands.
static type destination(context *c, hw_range e) {
    const hw_token *before = e.first - 1, *open = hw_parent(e.first);
    if (hw_is(before, "="))
        return target_type(c, before - 1);
    if (hw_is(before, "return"))
        return result_type(c, before);
    if (!open || !hw_is_char(before, "(,{"))
        return (type){0};
    if (hw_is(open, "(")) {
        type converted =
            converting_word(open) ? named_type(c, converting_word(open), 0) : (type){0};
        return converted.is_integer ? converted : parameter_type(c, open, e.first);
    }
    while (hw_is_char(open - 1, "{,") && open->parent && hw_is(hw_parent(open), "{"))
        open = hw_parent(open);
    return hw_is(open, "{") ? target_type(c, open - 1 - hw_is(open - 1, "=")) : (type){0};
}

static bool is_grouping(const hw_token *open) {
    return hw_is(open, "(") && open[-1].kind != HW_IDENTIFIER && !hw_is_char(open - 1, "]>") &&
           (!hw_is(open - 1, ")") || cast_word(open - 1)) &&
           (open[-1].kind != HW_KEYWORD || hw_is_one_of(open - 1, "return case"));
}

// The whole of `a ? b : c` where `e` is b or c, and parentheses around it; else `e`.
static hw_range surroundings(hw_range e) {
    for (;;) {
        const hw_token *question = NULL;
        if (is_grouping(e.first - 1) && hw_partner(e.first - 1) == e.last + 1) {
            e.first--, e.last++;
            continue;
        }
        if (hw_is(e.first - 1, "?") && hw_is(e.last + 1, ":"))
            question = e.first - 1;
        else if (hw_is(e.first - 1, ":") && hw_is_char(e.last + 1, ";,)]}"))
            question = operand_to(e.first - 2).first - 1;
        if (!question || !hw_is(question, "?"))
            return e;
        const hw_token *t = question;
        while (t->kind != HW_END && !hw_is_char(t, ";,=([{}") && !hw_is(t, "return"))
            t += MIN(t->partner, 0) - 1;
        e = (hw_range){t + 1, value_from(question).last};
    }
}

static bool ends_operand(const hw_token *t) {
    return t->kind == HW_IDENTIFIER || t->kind == HW_LITERAL || hw_is(t, "]") ||
           (hw_is(t, ")") && !hw_is(t - 1, "*") && t[-1].kind != HW_KEYWORD);
}

static bool is_subscript(hw_range e) {
    return hw_is(e.first - 1, "[") && hw_is(e.last + 1, "]") &&
           (ends_operand(e.first - 2) || hw_is(e.last + 2, "="));
}

static bool is_arithmetic(hw_range e) {
    const hw_token *before = e.first - 1, *after = e.last + 1;
    bool is_template = (hw_is(before, "<") && hw_template_close(before)) ||
                       (hw_is(after, ">") && hw_template_open(after));
    if (hw_is(before, "&") && !ends_operand(before - 1))
        return false;
    return hw_is_one_of(before, "+ - * / % & | ^ ! ~ << <= >= += -= |= &=") ||
           hw_is_one_of(after, "+ - * / % & | ^ << <= >=") ||
           (!is_template && (hw_is_char(before, "<>") || hw_is_char(after, "<>"))) ||
           is_subscript(e);
}

static bool is_condition(hw_range e) {
    const hw_token *before = e.first - 1, *after = e.last + 1;
    return hw_is_one_of(before, "&& ||") || hw_is_one_of(after, "&& || ?") ||
           (hw_is(after, ")") && hw_is(before, "(") && hw_is_one_of(before - 1, "if while"));
}

static void port_comparison(context *c, hw_range e, hw_range other, const char *enumeration) {
    type compared = type_of(c, other, 0);
    if (is_literal(other))
        make_enumerator(c, other, enumeration);
    else if (compared.is_integer)
        make_number(c, e, enumeration);
    else if (!compared.enumeration && !is_c(c) && row_of(e.last)->value)
        g_array_append_val(c->doubts, ((doubt){e, enumeration}));
}

static void port_labels(context *c, const hw_token *body, const char *enumeration) {
    for (const hw_token *t = body + 1; t < body + body->partner; t = hw_next(t))
        if (hw_is(t, "case") && hw_is(t + 2, ":") && t[1].kind == HW_LITERAL)
            make_enumerator(c, (hw_range){t + 1, t + 1}, enumeration);
}

// Where nothing says what takes the value, and the file makes such values from numbers, the
// compiler chooses.
static bool may_be_stored(const context *c, hw_range whole, const char *enumeration) {
    const hw_token *open = hw_parent(whole.first);
    return g_hash_table_contains(c->cast, enumeration) && !is_c(c) && open &&
           hw_is_char(whole.first - 1, "(,{") && hw_is_char(whole.last + 1, ",)}") &&
           (hw_is(open, "{") ? hw_is_char(open - 1, "{,") : hw_is_member_access(open - 1));
}

static bool is_number(context *c, hw_range whole) {
    const hw_token *before = whole.first - 1, *open = hw_parent(before);
    if (hw_is(before, "<<") && g_hash_table_contains(c->takers, before))
        return false;
    if (cast_word(before))
        return named_type(c, before - 1, 0).is_integer;
    if (hw_is(before, "case"))
        return open && hw_is(open - 1, ")") && open[-1].partner &&
               type_of(c, (hw_range){hw_partner(open - 1), open - 1}, 0).is_integer;
    return is_arithmetic(whole) || is_condition(whole) || destination(c, whole).is_integer;
}

// A map's key and a member are told from an integer only by the compiler.
static bool is_in_doubt(const context *c, hw_range whole) {
    const hw_token *before = whole.first - 1;
    return !is_c(c) && ((is_subscript(whole) && before[-1].kind != HW_LITERAL) ||
                        (hw_is(before, "=") && hw_is_member_access(before - 1)));
}

static void port_conversion(context *c, hw_range e, hw_range whole, const char *enumeration) {
    if (is_status(enumeration))
        return;
    bool becomes_number = is_number(c, whole);
    if (becomes_number ? is_in_doubt(c, whole)
                       : may_be_stored(c, whole, enumeration) && !destination(c, whole).enumeration)
        wrap(c, e, "hw_either", enumeration);
    else if (becomes_number)
        make_number(c, e, enumeration);
}

// `e` is a value of the enumeration.
static void port_value(context *c, hw_range e, const char *enumeration) {
    hw_range whole = surroundings(e);
    const hw_token *before = whole.first - 1, *after = whole.last + 1;
    bool is_plain = !cast_word(before) && !is_arithmetic(whole);
    if (hw_is_one_of(after, "= ++ --") || !g_hash_table_add(c->wrapped, (void *)e.first))
        return;
    if (is_plain && hw_is_one_of(after, "== !="))
        port_comparison(c, e, operand_from(after + 1), enumeration);
    else if (is_plain && hw_is_one_of(before, "== !="))
        port_comparison(c, e, operand_to(before - 1), enumeration);
    else if (hw_is(before - 1, "switch") && hw_is(after + 1, "{"))
        port_labels(c, after + 1, enumeration);
    else
        port_conversion(c, e, whole, enumeration);
}

// `head` is the cast's part before its operand. With `is_closed` it ends in an opening parenthesis.
static void port_cast(context *c, hw_range head, hw_range operand, bool is_closed,
                      const char *enumeration) {
    if (operand.last->kind == HW_END || type_of(c, operand, 0).enumeration)
        return;
    if (is_literal(operand) || is_status(enumeration)) {
        make_enumerator(c, operand, enumeration);
        return;
    }
    g_autofree char *text = g_strdup_printf("hw_enumerator(%s, ", enumeration);
    hw_replace_range(c->source, head, text);
    if (!is_closed)
        hw_insert_after(c->source, operand.last, ")");
    hw_need_support(c->source, head.first, HW_SUPPORT_NUMBERS);
    g_hash_table_add(c->cast, (void *)enumeration);
}

static bool has_static_storage(const context *c, const hw_token *word) {
    if (word->flags & HW_IN_DIRECTIVE || hw_is_one_of(hw_statement_start(word), "extern typedef"))
        return false;
    return hw_is(word - 1, "static") ? !word->parent || hw_in_body(word)
                                     : !word->parent && !is_c(c);
}

// A variable or a temporary that is given no value starts as CUDA's 0.
static void port_zero(context *c, const hw_token *word, const char *enumeration) {
    bool is_named = word[1].kind == HW_IDENTIFIER;
    const hw_token *after = word + 1 + is_named;
    bool is_empty = after->partner == 1 && hw_is_char(after, is_named ? "{" : "({") &&
                    !hw_is_one_of(word - 1, "operator < ->");
    if (!is_empty && !(is_named && hw_is(after, ";") && has_static_storage(c, word)))
        return;
    const hw_name *zero = enumerator_for(enumeration, &(hw_token){.text = "0"});
    g_autofree char *value = zero ? g_strconcat(is_empty ? "" : " = ", zero->hip, NULL) : NULL;
    if (value)
        hw_insert_after(c->source, is_empty ? after : word + 1, value);
}

// `word` names the enumeration.
static void port_type(context *c, const hw_token *word, const char *enumeration) {
    const hw_token *open = word + 1 + hw_is(word + 1, ">");
    if (cast_word(word + 1)) {
        const hw_token *last = end_of_unary(word + 2);
        bool is_closed = hw_is(word + 2, "(") && hw_partner(word + 2) == last;
        port_cast(c, (hw_range){hw_partner(word + 1), word + 1 + is_closed},
                  (hw_range){word + 2 + is_closed, last - is_closed}, is_closed, enumeration);
    } else if (hw_is(open, "(") && converting_word(open) == word && open->partner > 1 &&
               !hw_is(hw_next(open), "(") &&
               (open > word + 1 || !hw_is_one_of(word - 1, "operator <"))) {
        const hw_token *first =
            open > word + 1 ? hw_template_open(word + 1) - 1 : start_of_postfix(word);
        port_cast(c, (hw_range){first, open}, (hw_range){open + 1, hw_partner(open) - 1}, true,
                  enumeration);
    } else {
        port_zero(c, word, enumeration);
    }
}

// C makes an enumerator of any integer that is assigned or passed.
static void port_implicit(context *c, hw_range value, const char *enumeration) {
    if (enumeration && type_of(c, value, 0).is_integer)
        make_enumerator(c, value, enumeration);
}

static void port_library_call(context *c, const hw_token *function) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(function + 1, arguments, false);
    for (const char *const *p = row_of(function)->parameters; *p; p++) {
        int position = (int)g_ascii_strtoll(*p, NULL, 10) - 1;
        if (position < count)
            port_implicit(c, arguments[position], strchr(*p, ':') + 1);
    }
}

static void port_conversions_of_c(context *c) {
    HW_EACH_TOKEN (t, c->source) {
        if (t->flags & (HW_DEAD | HW_NATIVE))
            continue;
        if (row_of(t)->parameters && hw_is(t + 1, "(")) {
            port_library_call(c, t);
        } else if (hw_is_char(t, "=(,{") || hw_is(t, "return")) {
            hw_range value = value_from(t + 1);
            if (value.first <= value.last && !hw_is(t + 1, "{"))
                port_implicit(c, value, destination(c, value).enumeration);
        }
    }
}

// Collects the names that may be declared with one of the enumerations, so that others cost
// nothing.
static void add_holders(context *c, const hw_source *file, GHashTable *holders) {
    HW_EACH_NAMED (t, file) {
        bool is_call = hw_names[t->name].kind == HW_FUNCTION && status_of(&hw_names[t->name]);
        if (!hw_names[t->name].enumeration && !is_call)
            continue;
        if (hw_names[t->name].kind == HW_TYPE && t->parent && hw_is(hw_parent(t), "("))
            g_hash_table_add(c->takers, (void *)(hw_parent(t) - 1));
        const hw_token *first = hw_statement_start(t);
        for (const hw_token *u = first; u->kind != HW_END && !hw_is_char(u, ";)}") && u < t + 64;
             u = hw_next(u))
            if (u->kind == HW_IDENTIFIER && !u->name && hw_is_char(u + 1, "=;,[(){:>"))
                g_hash_table_add(holders, (void *)u);
    }
    // Aliases, and variables that take their type from another, hand it on.
    for (const hw_token *t = file->tokens; file == c->source && t < file->tokens_end; t++)
        if (t->kind == HW_IDENTIFIER &&
            ((t[-1].kind == HW_IDENTIFIER && g_hash_table_contains(holders, t - 1)) ||
             hw_is(t - 1, "auto") || (hw_is(t - 1, "&") && hw_is(t - 2, "auto"))))
            g_hash_table_add(holders, (void *)t);
}

static void add_file(GPtrArray *files, hw_source *file) {
    if (!file || !file->tokens || files->len >= MOST_FILES || g_ptr_array_find(files, file, NULL))
        return;
    g_ptr_array_add(files, file);
    HW_EACH (hw_include, include, file->includes)
        add_file(files, include->target);
}

static void port_use(context *c, const hw_token *t) {
    hw_range e = {start_of_postfix(t), t};
    while (hw_is_char(e.last + 1, "([") && e.last[1].partner > 0)
        e.last = hw_partner(e.last + 1);
    if (hw_is_one_of(e.last + 1, ". -> ::") || (!row_of(t)->cuda && hw_is_declaration(t)))
        return;
    const hw_token *star = e.first - 1, *specifier = star;
    while (hw_is_one_of(specifier, qualifiers))
        specifier--;
    if (row_of(specifier)->enumeration && row_of(specifier)->kind == HW_TYPE && !row_of(t)->cuda)
        return;
    if (hw_is(star, "*") && !ends_operand(star - 1))
        e.first--;
    const char *enumeration = type_of(c, e, 0).enumeration;
    if (enumeration)
        port_value(c, e, enumeration);
}

void hw_port_enumerations(hw_source *source) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GHashTable) outer = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) holders = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) wrapped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cast = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    g_autoptr(GHashTable) takers = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GArray) doubts = g_array_new(false, false, sizeof(doubt));
    g_auto(hw_unit) unit = hw_unit_of(source);
    context c = {source, &unit, outer, wrapped, cast, takers, doubts};
    add_file(files, source);
    for (guint i = files->len; i-- > 0;)
        add_holders(&c, files->pdata[i], holders);
    HW_EACH_TOKEN (t, source) {
        const hw_name *row = row_of(t);
        if (t->kind != HW_IDENTIFIER || t->flags & (HW_DEAD | HW_NATIVE) ||
            !(row->cuda ? row->enumeration || (row->kind == HW_FUNCTION && status_of(row))
                        : g_hash_table_contains(holders, t)))
            continue;
        const char *named = named_type(&c, t, 0).enumeration;
        if (named)
            port_type(&c, t, named);
        else
            g_ptr_array_add(uses, t);
    }
    if (is_c(&c))
        port_conversions_of_c(&c);
    for (guint i = 0; i < uses->len; i++)
        port_use(&c, uses->pdata[i]);
    HW_EACH (doubt, d, doubts)
        if (g_hash_table_contains(cast, d->enumeration))
            wrap(&c, d->value, "hw_either", d->enumeration);
}
