// CUDA has no operators for vector types, so programs bring their own. HIP has some, which take any
// scalar as it is. The program's must be chosen wherever they are in CUDA.
#include "hipify/rules/operators.h"
#include "base/texts.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

static const hw_token *end_of_declarator(const hw_token *parameters) {
    const hw_token *last = hw_partner(parameters);
    if (hw_is(last + 1, "noexcept"))
        last = hw_is(last + 2, "(") && last[2].partner ? hw_partner(last + 2) : last + 1;
    return last;
}

bool hw_prefer(hw_source *source, const hw_token *parameters) {
    const hw_token *last = end_of_declarator(parameters);
    // No attribute may stand between the parameters and a trailing return type.
    const hw_token *type = hw_statement_start(parameters);
    while (type < parameters && !hw_is(type, "auto"))
        type = hw_next(type);
    if (hw_is_char(last + 1, "{;") || (last[1].kind == HW_END && last->flags & HW_IN_DIRECTIVE))
        hw_insert_after(source, last, " HW_PREFERRED");
    else if (hw_is(last + 1, "->") && type < parameters && !hw_is(type - 1, "HW_PREFERRED"))
        hw_insert_before(source, type, "HW_PREFERRED ");
    else
        return false;
    source->support |= HW_SUPPORT_PREFERRED;
    return true;
}

const hw_token *hw_end_of_operator(const hw_operator *o) {
    const hw_token *t = end_of_declarator(o->open);
    while (t->kind != HW_END && !hw_is_char(t, "{;"))
        t = hw_next(t);
    return hw_is(t, ";") ? t : hw_partner(t);
}

bool hw_operator_has(const hw_operator *o, const char *word) {
    for (const hw_token *t = hw_statement_start(o->keyword); t < o->keyword; t++)
        if (hw_is(t, word))
            return true;
    return false;
}

// In a macro the operator's sign may be a parameter, perhaps with = pasted to it.
bool hw_read_operator(hw_operator *o, const hw_token *keyword) {
    const hw_token *outer = hw_parent(keyword);
    bool in_macro = keyword->flags & HW_IN_DIRECTIVE;
    o->keyword = keyword;
    o->open = keyword + (in_macro && hw_is(keyword + 2, "##") ? 4 : 2);
    if (keyword->flags & HW_NATIVE ||
        !(keyword[1].kind == HW_PUNCTUATION || (in_macro && keyword[1].kind == HW_IDENTIFIER)) ||
        !hw_is(o->open, "(") || hw_is_one_of(keyword - 1, ":: . -> return") ||
        (outer && (!hw_is(outer, "{") ||
                   (hw_brace_kind(outer) != HW_NAMESPACE_BRACE && !hw_operator_has(o, "friend")))))
        return false;
    o->count = hw_split_arguments(o->open, o->operands, false);
    return o->count == 1 || o->count == 2;
}

void hw_find_operators(hw_source *source) {
    HW_EACH_OF (keyword, source, "operator") {
        hw_operator o;
        if (hw_read_operator(&o, keyword) && o.count == 2 && !(keyword->flags & HW_DEAD) &&
            hw_end_of_operator(&o) && hw_is(hw_end_of_operator(&o), ";") &&
            !hw_operator_has(&o, "friend"))
            g_ptr_array_add(source->heads, keyword);
    }
}

static bool has_name(hw_range operand) {
    const hw_token *last = operand.last;
    return last > operand.first && last->kind == HW_IDENTIFIER &&
           !hw_is_one_of(last - 1, ":: ## struct") &&
           !(last - 1 == operand.first && hw_is(last - 1, "const"));
}

GString *hw_operand_type(hw_range operand) {
    GString *text = g_string_new(NULL);
    const hw_token *last = operand.last - has_name(operand);
    for (const hw_token *t = operand.first; t <= last; t++) {
        const char *hip = t->flags & HW_OWN ? NULL : hw_names[t->name].hip;
        g_autofree char *spelling = hw_spelling(t);
        if (hw_is(t, "struct") || (hw_is(t, "const") && !hw_is_char(last, "&*")))
            continue;
        if (text->len && hw_is_word(t) && !hw_is_one_of(t - 1, ":: < ##"))
            g_string_append_c(text, ' ');
        g_string_append(text, hip ? hip : spelling);
    }
    return text;
}

// As HW_CONVERTS takes it: `*, (float3, float)`.
static char *signature_of(const hw_operator *o) {
    g_autoptr(GString) sign = g_string_new(NULL), left = hw_operand_type(o->operands[0]),
                       right = hw_operand_type(o->operands[1]);
    for (const hw_token *t = o->keyword + 1; t < o->open; t++)
        g_string_append_len(sign, t->text, t->length);
    return g_strdup_printf("%s, (%s, %s)", sign->str, left->str, right->str);
}

// The signatures of all the prototypes that the file can see → the first of each.
static GHashTable *visible_prototypes(const hw_source *source) {
    GHashTable *prototypes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = source->related->len; i-- > 0;) {
        const GPtrArray *heads = ((hw_source *)source->related->pdata[i])->heads;
        for (guint k = heads->len; k-- > 0;) {
            hw_operator o;
            if (hw_is(heads->pdata[k], "operator") && hw_read_operator(&o, heads->pdata[k]))
                g_hash_table_insert(prototypes, signature_of(&o), heads->pdata[k]);
        }
    }
    return prototypes;
}

static bool is_macro_parameter(const hw_operator *o, const hw_token *token) {
    const hw_token *open = o->macro ? hw_macro_parameters(o->macro) : NULL;
    for (const hw_token *t = open; open && t < hw_partner(open); t++)
        if (t->kind == HW_IDENTIFIER && hw_same(t, token))
            return true;
    return false;
}

typedef enum { OTHER, HIPS_NUMBER, UNKNOWN, VECTOR } operand_kind;

// Whether a name stands for a type that only the compiler or the preprocessor works out: from a
// trait, a condition, `decltype` or pasted names, or a vector with more words around it.
static bool hides_type(hw_unit *unit, const hw_token *name, GHashTable *aliases, int depth);

static bool may_give_vector(hw_unit *unit, hw_range text, GHashTable *aliases, int depth) {
    for (const hw_token *t = text.first; t <= text.last; t++) {
        const hw_token *close = hw_template_close(t + 1);
        if (hw_is_one_of(t, "{ struct class enum *") && !hw_components(aliases, t + 1))
            return false;
        if (hw_is_one_of(t, "decltype ## conditional_t") || hw_components(aliases, t) ||
            (close && hw_is(close + 1, "::")) || hides_type(unit, t, aliases, depth + 1))
            return true;
        t = close ?: t;
    }
    return false;
}

static bool hides_type(hw_unit *unit, const hw_token *name, GHashTable *aliases, int depth) {
    if (name->kind != HW_IDENTIFIER || name->name || depth > 4 || hw_is(name + 1, "::"))
        return false;
    HW_EACH (hw_function, macro, hw_definitions_of(unit, name))
        if (macro->is_macro && may_give_vector(unit, macro->body, aliases, depth))
            return true;
    bool is_declared = false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, name)) {
        const hw_token *first = hw_statement_start(*use);
        while (first < *use && !hw_is(first, "typedef"))
            first = hw_next(first);
        is_declared |= hw_is_one_of(*use - 1, "struct class union enum typename using }") ||
                       hw_is(first, "typedef");
        if (hw_is_in_class(*use) && !hw_qualifier(name))
            continue;
        if (hw_is(*use - 1, "using") && hw_is(*use + 1, "=")
                ? may_give_vector(unit, (hw_range){*use + 2, hw_statement_at(*use).last}, aliases,
                                  depth)
                : hw_is(first, "typedef") && hw_is_char(*use + 1, ";,") && !hw_is(*use - 1, "*") &&
                      may_give_vector(unit, (hw_range){first + 1, *use - 1}, aliases, depth))
            return true;
    }
    return !is_declared && !depth && !hw_qualifier(name) && strchr("1234", hw_end(name)[-1]);
}

static operand_kind kind_of(hw_unit *unit, const hw_operator *o, hw_range operand,
                            GHashTable *aliases) {
    operand_kind kind = OTHER;
    for (const hw_token *t = operand.first; t <= operand.last; t++)
        if (!hw_is_one_of(t + 1, "> >>"))
            kind = MAX(kind, hw_components(aliases, t)      ? VECTOR
                             : is_macro_parameter(o, t)     ? UNKNOWN
                             : hw_is_hips_class(aliases, t) ? HIPS_NUMBER
                                                            : OTHER);
    hw_range type = {operand.first, operand.last - has_name(operand)};
    bool may_hide = !kind && o->count == 2 && !hw_operator_has(o, "template") &&
                    unit->source->unit_libraries & HW_LIBRARY_RUNTIME;
    return may_hide && may_give_vector(unit, type, aliases, -1) ? UNKNOWN : kind;
}

// The first declaration of an operator is followed by those that take other scalars to it.
static void add_conversions(hw_source *source, const hw_operator *o, operand_kind left,
                            operand_kind right, GHashTable **prototypes) {
    const hw_token *end = hw_end_of_operator(o), *sign = o->keyword + 1;
    bool of_right = left >= UNKNOWN && right != VECTOR;
    bool of_left = right >= UNKNOWN && left != VECTOR;
    if (!end || !(of_left || of_right) || hw_operator_has(o, "template") ||
        hw_operator_has(o, "friend") ||
        (sign->kind == HW_PUNCTUATION && !hw_is_one_of(sign, HW_WITH_SCALARS)))
        return;
    g_autofree char *signature = signature_of(o);
    *prototypes = *prototypes ? *prototypes : visible_prototypes(source);
    const hw_token *first = g_hash_table_lookup(*prototypes, signature);
    if (first && first != o->keyword)
        return;
    g_autofree char *text = g_strdup_printf(" HW_CONVERTS%s(%s)",
                                            !of_left    ? "_RIGHT"
                                            : !of_right ? "_LEFT"
                                                        : "",
                                            signature);
    hw_insert_after(source, end, text);
    source->support |= HW_SUPPORT_OPERATORS;
}

static const hw_directive *macro_around(const hw_source *source, const hw_token *token) {
    if (token->flags & HW_IN_DIRECTIVE)
        HW_EACH (hw_directive, directive, source->directives)
            if (directive->hash <= token && token < directive->hash + directive->length)
                return directive->kind == HW_DEFINE ? directive : NULL;
    return NULL;
}

// The position of the template's type parameter that is an operand's whole type, or -1.
static int parameter_of(const hw_operator *o, hw_range operand) {
    const hw_token *head = hw_statement_start(o->keyword),
                   *close = hw_is(head, "template") ? hw_template_close(head + 1) : NULL;
    const hw_token *type = operand.first + hw_is(operand.first, "const");
    if (!close || hw_is_one_of(type + 1, "< :: *"))
        return -1;
    for (int position = 0; position < 2; position++) {
        const hw_token *t = head + 2 + (ptrdiff_t)3 * position;
        if (!hw_is_one_of(t, "class typename") || !hw_is_char(t + 2, ",>"))
            break;
        if (hw_same(t + 1, type))
            return position;
    }
    return -1;
}

// Whether an operand is a number, or a type that follows from the template's first parameter.
static bool is_scalar(const hw_operator *o, hw_range operand) {
    const hw_token *type = operand.first + hw_is(operand.first, "const");
    return hw_is_one_of(type, "typename decltype")
               ? hw_mentions(operand, hw_statement_start(o->keyword) + 3)
               : hw_is_one_of(type, "int unsigned float double long short " HW_NUMBER_TYPES) &&
                     !hw_mentions(operand, &(hw_token){.text = "*", .length = 1});
}

// The macro that leads a vector to a template whose operands may be vectors, or NULL.
static const char *way_into(hw_operator *o, const hw_token *keyword) {
    if (!hw_read_operator(o, keyword) || keyword->flags & (HW_DEAD | HW_IN_DIRECTIVE) ||
        hw_operator_has(o, "friend") || !hw_end_of_operator(o))
        return NULL;
    int left = parameter_of(o, o->operands[0]), right = parameter_of(o, o->operands[o->count - 1]);
    if (o->count == 1)
        return left == 0 && hw_is_char(keyword + 1, "-~") ? "FOR_ONE" : NULL;
    if (!hw_is_one_of(keyword + 1, HW_WITH_SCALARS " %= ^= |= &= <<= >>="))
        return NULL;
    if (left < 0 || right < 0)
        return left == 0 && is_scalar(o, o->operands[1])    ? "FOR_LEFT"
               : right == 0 && is_scalar(o, o->operands[0]) ? "FOR_RIGHT"
                                                            : NULL;
    return left == right ? (left ? NULL : "FOR_TWO_ALIKE")
           : left        ? "FOR_RIGHT_AND_LEFT"
                         : "FOR_LEFT_AND_RIGHT";
}

// Those for two vectors all declare the same overload.
static bool are_alike(const char *way, const char *other) {
    return other && (hw_word_in(way, "FOR_ONE FOR_LEFT FOR_RIGHT") ||
                             hw_word_in(other, "FOR_ONE FOR_LEFT FOR_RIGHT")
                         ? g_str_equal(way, other)
                         : true);
}

// Such templates for one sign share their helpers, which follow the last in the first file.
static bool is_last_of_sign(hw_unit *unit, const hw_operator *o, const char *way) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++) {
        const hw_source *file = files->pdata[i];
        HW_EACH_OF (keyword, file, "operator") {
            hw_operator other;
            if (hw_same(keyword + 1, o->keyword + 1) && are_alike(way, way_into(&other, keyword)) &&
                (file == unit->source ? keyword > o->keyword : file->number < unit->source->number))
                return false;
        }
    }
    return true;
}

static void add_vectors_of(const hw_source *file, const char *words, GPtrArray *names) {
    HW_EACH_OF (token, file, words) {
        g_autofree char *name = hw_spelling(token);
        if (!hw_has_text(names, name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

// HIP's operators are more specialized than one for any types, so each vector gets a way to that.
static void add_ways_in(hw_unit *unit, const hw_operator *o, const char *way) {
    g_autoptr(GPtrArray) names = hw_texts_new();
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++) {
        add_vectors_of(files->pdata[i], HW_VECTORS_OF_INTEGERS, names);
        add_vectors_of(files->pdata[i], HW_OTHER_VECTORS, names);
        if (hw_has_one_of(files->pdata[i], "cuComplex cuFloatComplex cufftComplex") &&
            !hw_has_text(names, "float2"))
            hw_add(names, "float2");
        if (hw_has_one_of(files->pdata[i], "cuDoubleComplex cufftDoubleComplex") &&
            !hw_has_text(names, "double2"))
            hw_add(names, "double2");
    }
    const hw_token *sign = o->keyword + 1;
    bool assigns = hw_end(sign)[-1] == '=' && !hw_is_one_of(sign, "== !=");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, " HW_%s(%.*s, %s, %s, %u)", way, (int)sign->length, sign->text,
                               (char *)names->pdata[i], assigns ? "&" : "",
                               (unsigned)hw_rough_hash(sign));
    if (text->len && !g_str_has_prefix(hw_end_of_operator(o)[1].text, "HW_FOR_")) {
        hw_insert_after(unit->source, hw_end_of_operator(o), text->str);
        unit->source->support |= HW_SUPPORT_OPERATORS;
    }
}

void hw_port_operators(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) aliases = NULL, prototypes = NULL;
    uint64_t libraries = source->unit_libraries;
    bool has_hips_classes = libraries & ~HW_FACTS &&
                            libraries & (HW_LIBRARY_VECTORS | HW_LIBRARY_HALF | HW_LIBRARY_BF16);
    HW_EACH_OF (keyword, source, "operator") {
        hw_operator o = {0};
        if (!hw_read_operator(&o, keyword))
            continue;
        const char *way = has_hips_classes ? way_into(&o, keyword) : NULL;
        if (way && is_last_of_sign(&unit, &o, way))
            add_ways_in(&unit, &o, way);
        // With one operand it may be a member, wherever the macro is used.
        bool may_name_vectors =
            has_hips_classes && o.count == 2 && !hw_operator_has(&o, "template");
        o.macro = may_name_vectors ? macro_around(source, keyword) : NULL;
        aliases = aliases ? aliases : hw_visible_vector_aliases(source);
        operand_kind left = kind_of(&unit, &o, o.operands[0], aliases);
        operand_kind right = o.count == 2 ? kind_of(&unit, &o, o.operands[1], aliases) : OTHER;
        if (has_hips_classes && libraries & HW_LIBRARY_VECTORS)
            hw_lead_vectors_to(&unit, &o, aliases);
        if ((left || right) && hw_prefer(source, o.open) && o.count == 2)
            add_conversions(source, &o, left, right, &prototypes);
    }
}
