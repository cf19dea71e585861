// HIP's operators are more specialized than a template of the program's for any types, so each
// vector gets a way to that template.
#include "base/texts.h"
#include "hipify/rules/operators.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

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

void hw_lead_vectors_to_template(hw_unit *unit, const hw_token *keyword) {
    hw_operator o = {0};
    const char *way = way_into(&o, keyword);
    if (way && is_last_of_sign(unit, &o, way))
        add_ways_in(unit, &o, way);
}
