// Converts between enumerators and numbers, where the declarations of a file show the need.
#include "hipify/core/aggregates.h"
#include "hipify/enumerators/enumerators.h"
#include "hipify/enumerators/kinds.h"

enum { MOST_FILES = 64 };

typedef struct {
    hw_range value;
    const char *enumeration;
} doubt;

static void wrap(hw_numbering *c, hw_range e, const char *macro, const char *enumeration) {
    g_autofree char *head = g_strdup_printf("%s(%s, ", macro, enumeration);
    hw_insert_before(c->source, e.first, head);
    hw_insert_after(c->source, e.last, ")");
    hw_need_support(c->source, e.first, HW_SUPPORT_NUMBERS);
}

static bool is_literal(hw_range e) {
    return e.first == e.last && g_ascii_isdigit(*e.first->text);
}

const hw_name *hw_enumerator_for(const char *enumeration, const hw_token *literal) {
    int64_t number = g_ascii_strtoll(literal->text, NULL, 0);
    for (const hw_name *row = hw_names; row < hw_names + hw_name_count; row++)
        if (row->enumeration && row->value && row->hip &&
            g_str_equal(row->enumeration, enumeration) &&
            g_ascii_strtoll(row->value, NULL, 10) == number)
            return row;
    return NULL;
}

static void make_enumerator(hw_numbering *c, hw_range e, const char *enumeration) {
    if (e.last < e.first)
        return;
    if (is_literal(e)) {
        const hw_name *row = hw_enumerator_for(enumeration, e.first);
        if (row && g_hash_table_add(c->wrapped, (void *)e.first))
            hw_replace(c->source, e.first, row->hip);
    } else if (!hw_is_status(enumeration)) {
        wrap(c, e, "hw_enumerator", enumeration);
    }
}

static void make_number(hw_numbering *c, hw_range e, const char *enumeration) {
    const hw_name *row = hw_row_of(e.last);
    if (hw_is_status(enumeration) || (row->kind == HW_CONSTANT && !row->value))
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

static void port_comparison(hw_numbering *c, hw_range e, hw_range other, const char *enumeration) {
    hw_kind compared = hw_kind_of(c, other, 0);
    if (is_literal(other))
        make_enumerator(c, other, enumeration);
    else if (compared.is_integer)
        make_number(c, e, enumeration);
    else if (!compared.enumeration && !hw_is_in_c(c) && hw_row_of(e.last)->value)
        g_array_append_val(c->doubts, ((doubt){e, enumeration}));
}

static void port_labels(hw_numbering *c, const hw_token *body, const char *enumeration) {
    for (const hw_token *t = body + 1; t < body + body->partner; t = hw_next(t))
        if (hw_is(t, "case") && hw_is(t + 2, ":") && t[1].kind == HW_LITERAL)
            make_enumerator(c, (hw_range){t + 1, t + 1}, enumeration);
}

// Where nothing says what takes the value, and the file makes such values from numbers, the
// compiler chooses.
static bool may_be_stored(const hw_numbering *c, hw_range whole, const char *enumeration) {
    const hw_token *open = hw_parent(whole.first);
    return g_hash_table_contains(c->cast, enumeration) && !hw_is_in_c(c) && open &&
           hw_is_char(whole.first - 1, "(,{") && hw_is_char(whole.last + 1, ",)}") &&
           (hw_is(open, "{") ? hw_is_char(open - 1, "{,") : hw_is_member_access(open - 1));
}

// A map's key and a member are told from an integer only by the compiler.
static bool is_in_doubt(const hw_numbering *c, hw_range whole) {
    const hw_token *before = whole.first - 1;
    return !hw_is_in_c(c) && ((hw_is_subscript(whole) && before[-1].kind != HW_LITERAL) ||
                              (hw_is(before, "=") && hw_is_member_access(before - 1)));
}

// An argument of a function that is declared outside the tree, and is not CUDA's.
static bool goes_elsewhere(hw_numbering *c, hw_range whole) {
    const hw_token *open = hw_parent(whole.first), *function = open ? open - 1 : NULL;
    if (hw_is_in_c(c) || !open || !hw_is(open, "(") || !hw_is_char(whole.first - 1, "(,") ||
        !hw_is_char(whole.last + 1, ",)") || function->kind != HW_IDENTIFIER || function->name ||
        hw_is_member_access(function) || hw_qualifier(function) || !hw_in_body(function) ||
        hw_is_declaration(function) || g_str_has_prefix(function->text, "hw_") ||
        g_str_has_prefix(function->text, "hip") || hw_is(function, "assert"))
        return false;
    HW_EACH (hw_token *, use, hw_all_uses_of(c->unit, function))
        if (hw_is(*use - 1, "define") || !hw_in_body(*use) || hw_is_declaration(*use) ||
            !hw_is(*use + 1, "("))
            return false;
    return true;
}

static void port_conversion(hw_numbering *c, hw_range e, hw_range whole, const char *enumeration) {
    if (hw_is_status(enumeration))
        return;
    bool becomes_number = hw_becomes_number(c, whole);
    if (becomes_number
            ? is_in_doubt(c, whole)
            : (may_be_stored(c, whole, enumeration) && !hw_destination(c, whole).enumeration) ||
                  goes_elsewhere(c, whole))
        wrap(c, e, "hw_either", enumeration);
    else if (becomes_number)
        make_number(c, e, enumeration);
}

// `e` is a value of the enumeration.
static void port_value(hw_numbering *c, hw_range e, const char *enumeration) {
    hw_range whole = hw_surroundings(e);
    const hw_token *before = whole.first - 1, *after = whole.last + 1;
    // A comparison comes before the operators on bits, and before assignments.
    bool is_plain = !hw_cast_word(before) &&
                    (!hw_is_arithmetic(whole) ||
                     (hw_is_one_of(after, "== !=") && hw_is_one_of(before, "& | ^ += -= |= &=")) ||
                     (hw_is_one_of(before, "== !=") && hw_is_one_of(after, "& | ^")));
    if (hw_is_one_of(after, "= ++ --") || !g_hash_table_add(c->wrapped, (void *)e.first))
        return;
    if (is_plain && hw_is_one_of(after, "== !="))
        port_comparison(c, e, hw_operand_from(after + 1), enumeration);
    else if (is_plain && hw_is_one_of(before, "== !="))
        port_comparison(c, e, hw_operand_to(before - 1), enumeration);
    else if (hw_is(before - 1, "switch") && hw_is(after + 1, "{"))
        port_labels(c, after + 1, enumeration);
    else
        port_conversion(c, e, whole, enumeration);
}

// `head` is the cast's part before its operand. With `is_closed` it ends in an opening parenthesis.
static void port_cast(hw_numbering *c, hw_range head, hw_range operand, bool is_closed,
                      const char *enumeration) {
    if (operand.last->kind == HW_END || hw_kind_of(c, operand, 0).enumeration)
        return;
    if (is_literal(operand) || hw_is_status(enumeration)) {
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

static bool has_static_storage(const hw_numbering *c, const hw_token *word) {
    if (word->flags & HW_IN_DIRECTIVE || hw_is_one_of(hw_statement_start(word), "extern typedef"))
        return false;
    return hw_is(word - 1, "static") ? !word->parent || hw_in_body(word)
                                     : !word->parent && !hw_is_in_c(c);
}

// A variable or a temporary that is given no value starts as CUDA's 0.
static void port_zero(hw_numbering *c, const hw_token *word, const char *enumeration) {
    bool is_named = word[1].kind == HW_IDENTIFIER;
    const hw_token *after = word + 1 + is_named;
    bool is_empty = after->partner == 1 && hw_is_char(after, is_named ? "{" : "({") &&
                    !hw_is_one_of(word - 1, "operator < ->");
    if (!is_empty && !(is_named && hw_is(after, ";") && has_static_storage(c, word)))
        return;
    const hw_name *zero = hw_zero_of(enumeration);
    g_autofree char *value = zero ? g_strconcat(is_empty ? "" : " = ", zero->hip, NULL) : NULL;
    if (value)
        hw_insert_after(c->source, is_empty ? after : word + 1, value);
}

// `bool operator==(const Type &) const = default;`, or the same with <=>.
static bool is_compared_by_default(const hw_token *open) {
    const hw_token *sign = NULL;
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t)) {
        sign = hw_is(t, "operator") ? t + 1 : hw_is(t, ";") ? NULL : sign;
        if (sign && hw_is(t, "default") && hw_is_one_of(sign, "== <= <=>"))
            return true;
    }
    return false;
}

// Where ROCm has a zero of its own, or the compiler compares it, a member cannot be converted when
// it is read.
static void port_member(hw_numbering *c, const hw_token *word, const char *enumeration) {
    const hw_name *zero =
        !hw_is_in_class(word) || hw_is_union(hw_parent(word)) || hw_is_in_c(c) ||
                (hw_has_distinct_numbers(enumeration) && !is_compared_by_default(hw_parent(word)))
            ? NULL
            : hw_zero_of(enumeration);
    if (!zero || hw_is_declared_with(word, "static typedef"))
        return;
    g_autofree char *value = g_strdup_printf(" HW_STARTS_AS(%s)", zero->hip);
    for (const hw_token *t = word + 1; t->kind == HW_IDENTIFIER && hw_is_char(t + 1, ",;");
         t += 2) {
        hw_insert_after(c->source, t, value);
        hw_need_support(c->source, t, HW_SUPPORT_NUMBERS);
        if (hw_is(t + 1, ";"))
            break;
    }
}

// `word` names the enumeration.
static void port_type(hw_numbering *c, const hw_token *word, const char *enumeration) {
    const hw_token *open = word + 1 + hw_is(word + 1, ">");
    if (hw_cast_word(word + 1)) {
        const hw_token *last = hw_end_of_unary(word + 2);
        bool is_closed = hw_is(word + 2, "(") && hw_partner(word + 2) == last;
        port_cast(c, (hw_range){hw_partner(word + 1), word + 1 + is_closed},
                  (hw_range){word + 2 + is_closed, last - is_closed}, is_closed, enumeration);
    } else if (hw_is(open, "(") && hw_converting_word(open) == word && open->partner > 1 &&
               !hw_is(hw_next(open), "(") &&
               (open > word + 1 || !hw_is_one_of(word - 1, "operator <"))) {
        const hw_token *first =
            open > word + 1 ? hw_template_open(word + 1) - 1 : hw_start_of_postfix(word);
        port_cast(c, (hw_range){first, open}, (hw_range){open + 1, hw_partner(open) - 1}, true,
                  enumeration);
    } else {
        port_zero(c, word, enumeration);
        port_member(c, word, enumeration);
    }
}

// C makes an enumerator of any integer that is assigned or passed.
static void port_implicit(hw_numbering *c, hw_range value, const char *enumeration) {
    if (enumeration && hw_kind_of(c, value, 0).is_integer)
        make_enumerator(c, value, enumeration);
}

static void port_library_call(hw_numbering *c, const hw_token *function) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(function + 1, arguments, false);
    for (const char *const *p = hw_row_of(function)->parameters; *p; p++) {
        int position = (int)g_ascii_strtoll(*p, NULL, 10) - 1;
        if (position < count)
            port_implicit(c, arguments[position], strchr(*p, ':') + 1);
    }
}

static void port_conversions_of_c(hw_numbering *c) {
    HW_EACH_TOKEN (t, c->source) {
        if (t->flags & (HW_DEAD | HW_NATIVE))
            continue;
        if (hw_row_of(t)->parameters && hw_is(t + 1, "(")) {
            port_library_call(c, t);
        } else if (hw_is_char(t, "=(,{") || hw_is(t, "return")) {
            hw_range value = hw_value_from(t + 1);
            if (value.first <= value.last && !hw_is(t + 1, "{"))
                port_implicit(c, value, hw_destination(c, value).enumeration);
        }
    }
}

void hw_add_holders(const hw_source *file, GHashTable *holders) {
    HW_EACH_NAMED (t, file) {
        bool is_call = hw_names[t->name].kind == HW_FUNCTION && hw_status_of(&hw_names[t->name]);
        if (!hw_names[t->name].enumeration && !is_call)
            continue;
        if (t->flags & HW_IN_DIRECTIVE && hw_function_at(t).name)
            g_hash_table_add(holders, (void *)hw_function_at(t).name);
        if (hw_is(t - 1, "operator") && hw_is_in_class(t) && hw_scope_name(hw_parent(t)))
            g_hash_table_add(holders, (void *)hw_scope_name(hw_parent(t)));
        const hw_token *first = hw_statement_start(t);
        for (const hw_token *u = first; u->kind != HW_END && !hw_is_char(u, ";)}") && u < t + 64;
             u = hw_next(u))
            if (u->kind == HW_IDENTIFIER && !u->name && hw_is_char(u + 1, "=;,[(){:>"))
                g_hash_table_add(holders, (void *)u);
    }
}

static void add_holders(hw_numbering *c, const hw_source *file, GHashTable *holders) {
    hw_add_holders(file, holders);
    HW_EACH_NAMED (t, file) {
        const char *enumeration = hw_names[t->name].enumeration;
        c->has_hidden_values |= enumeration && hw_goes_into_holder(t);
        if (!enumeration || hw_names[t->name].kind != HW_TYPE)
            continue;
        if (t->parent && hw_is(hw_parent(t), "("))
            g_hash_table_add(c->takers, (void *)(hw_parent(t) - 1));
        if (hw_has_distinct_numbers(enumeration) && hw_is_stored_type(t))
            g_hash_table_add(c->stored, (void *)enumeration);
    }
    // Aliases, and variables that take their type from another, hand it on.
    for (const hw_token *t = file->tokens; file == c->source && t < file->tokens_end; t++)
        if (t->kind == HW_IDENTIFIER &&
            (hw_is(t - 1 - hw_is(t - 1, "&"), "auto") ||
             (hw_is(t - 1, ">") && g_hash_table_contains(holders, t - 2)) ||
             (hw_is_char(t - 1, "[,") && t->parent &&
              hw_is_one_of(hw_parent(t) - 1, "auto & &&")) ||
             (t[-1 - hw_is(t - 1, "&")].kind == HW_IDENTIFIER &&
              g_hash_table_contains(holders, t - 1 - hw_is(t - 1, "&")))))
            g_hash_table_add(holders, (void *)t);
}

static void add_file(GPtrArray *files, hw_source *file) {
    if (!file || !file->tokens || files->len >= MOST_FILES || g_ptr_array_find(files, file, NULL))
        return;
    g_ptr_array_add(files, file);
    HW_EACH (hw_include, include, file->includes)
        add_file(files, include->target);
}

static void port_use(hw_numbering *c, const hw_token *t) {
    hw_range e = {hw_start_of_postfix(t), hw_is_accessor(t + 2) ? t + 2 : t};
    while (hw_is_char(e.last + 1, "([") && e.last[1].partner > 0)
        e.last = hw_partner(e.last + 1);
    if (hw_is_one_of(e.last + 1, ". -> ::") || hw_is_one_of(t - 1, "define undef ifdef ifndef") ||
        (!hw_row_of(t)->cuda && hw_is_declaration(t)))
        return;
    const hw_token *star = e.first - 1, *specifier = star;
    while (hw_is_one_of(specifier, HW_QUALIFIERS))
        specifier--;
    if (hw_row_of(specifier)->enumeration && hw_row_of(specifier)->kind == HW_TYPE &&
        !hw_row_of(t)->cuda)
        return;
    if (hw_is(star, "*") && !hw_ends_operand(star - 1))
        e.first--;
    const char *enumeration = hw_kind_of(c, e, 0).enumeration;
    if (enumeration)
        port_value(c, e, enumeration);
}

void hw_port_enumerations(hw_source *source) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GHashTable) outer = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) holders = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GHashTable) wrapped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cast = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) stored = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    g_autoptr(GHashTable) takers = g_hash_table_new(hw_token_hash, hw_token_equal);
    g_autoptr(GArray) doubts = g_array_new(false, false, sizeof(doubt));
    g_auto(hw_unit) unit = hw_unit_of(source);
    hw_numbering c = {source, &unit, outer, wrapped, cast, takers, holders, stored, doubts, false};
    add_file(files, source);
    for (guint i = files->len; i-- > 0;)
        add_holders(&c, files->pdata[i], holders);
    HW_EACH_TOKEN (t, source) {
        const hw_name *row = hw_row_of(t);
        if (t->kind != HW_IDENTIFIER || t->flags & (HW_DEAD | HW_NATIVE) ||
            !(row->cuda ? row->enumeration || (row->kind == HW_FUNCTION && hw_status_of(row))
                        : g_hash_table_contains(holders, t)))
            continue;
        const char *named = hw_named_kind(&c, t, 0).enumeration;
        if (named)
            port_type(&c, t, named);
        else
            g_ptr_array_add(uses, t);
    }
    if (hw_is_in_c(&c))
        port_conversions_of_c(&c);
    for (guint i = 0; i < uses->len; i++)
        port_use(&c, uses->pdata[i]);
    hw_port_generic_numbers(&c);
    hw_port_stored_values(&c);
    hw_port_holders(&c);
    hw_port_enumerator_bytes(&c);
    HW_EACH (doubt, d, doubts)
        if (g_hash_table_contains(cast, d->enumeration))
            wrap(&c, d->value, "hw_either", d->enumeration);
}
