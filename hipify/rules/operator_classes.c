// In CUDA, `a * b` on two vectors reaches an operator on a class that has a constructor from them.
// HIP's own operator would fit better, so the program's gets overloads that take the vectors.
#include "base/texts.h"
#include "hipify/core/declarations.h"
#include "hipify/rules/operators.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

// The last word of an operand's type, if a temporary can be given for it.
static const hw_token *type_word(hw_range operand) {
    const hw_token *t = operand.first + hw_is(operand.first, "const");
    while (hw_is(t + 1, "::"))
        t += 2;
    bool is_const = t > operand.first && (hw_is(operand.first, "const") || hw_is(t + 1, "const"));
    const hw_token *after = t + 1 + hw_is(t + 1, "const");
    return hw_is_word(t) && !hw_is_char(after, "<*") && (is_const || !hw_is(after, "&")) ? t : NULL;
}

// The vector that a constructor converts, or NULL if `name` is no such constructor's.
static const hw_token *converted_by(const hw_token *name, GHashTable *aliases) {
    hw_range first = hw_is(name + 1, "(") ? hw_argument_at(name, 0) : (hw_range){0};
    const hw_token *vector = first.first ? type_word(first) : NULL;
    if (!vector || !hw_components(aliases, vector) || !hw_is_in_class(name))
        return NULL;
    const hw_token *owner = hw_scope_name(hw_parent(name));
    hw_range second = hw_argument_at(name, 1);
    return owner && hw_same(owner, name) && !hw_is_declared_with(name, "explicit template") &&
                   (!second.first || hw_mentions(second, &(hw_token){.text = "=", .length = 1}))
               ? vector
               : NULL;
}

static bool takes_vectors(hw_unit *unit, const hw_token *type, GHashTable *aliases) {
    unit->plain_types = unit->plain_types ?: g_hash_table_new(hw_token_hash, hw_token_equal);
    if (g_hash_table_contains(unit->plain_types, type))
        return false;
    HW_EACH (hw_token *, use, hw_uses_of(unit, type))
        if (converted_by(*use, aliases))
            return true;
    g_hash_table_add(unit->plain_types, (void *)type);
    return false;
}

// The type of an operand, and then the vectors that convert to it before the operator is declared.
static GPtrArray *types_for(hw_unit *unit, const hw_operator *o, int position,
                            GHashTable *aliases) {
    GPtrArray *types = g_ptr_array_new();
    const hw_token *word = type_word(o->operands[position]);
    g_ptr_array_add(types, (void *)word);
    if (!word || !takes_vectors(unit, word, aliases))
        return types;
    // A class in the operator's own namespace hides the others of its name.
    const hw_token *nearest = NULL;
    if (!hw_qualifier(word))
        HW_EACH (hw_token *, use, hw_uses_of(unit, word))
            if (hw_is(*use + 1, "{") && word->parent && hw_parent(*use) == hw_parent(o->keyword) &&
                hw_file_with(unit, *use) == hw_file_with(unit, word))
                nearest = *use + 1;
    HW_EACH (hw_token *, use, hw_uses_of(unit, word))
        if (converted_by(*use, aliases) && (!nearest || hw_parent(*use) == nearest) &&
            (hw_file_with(unit, *use) != hw_file_with(unit, word) || *use < word ||
             hw_parent(*use) == hw_parent(o->keyword)))
            g_ptr_array_add(types, (void *)converted_by(*use, aliases));
    return types;
}

static bool is_scalar(const hw_token *type) {
    return type->kind == HW_KEYWORD || hw_is_one_of(type, HW_NUMBER_TYPES);
}

// One overload takes all scalars.
static bool has_type(const GPtrArray *types, const hw_token *type, guint count) {
    for (guint i = 0; i < MIN(count, types->len); i++)
        if (types->pdata[i] && type &&
            (hw_same(types->pdata[i], type) || (is_scalar(type) && is_scalar(types->pdata[i]))))
            return true;
    return false;
}

// Whether `other` takes these types itself, or is an earlier one that they are led to.
static bool takes(hw_unit *unit, const hw_operator *other, const hw_token *const *given,
                  bool is_earlier, GHashTable *aliases) {
    bool all = true;
    for (int i = 0; i < other->count && all; i++) {
        g_autoptr(GPtrArray) types = types_for(unit, other, i, aliases);
        all = has_type(types, given[i], is_earlier ? types->len : 1) ||
              (hw_operator_has(other, "template") && types->pdata[0] &&
               hw_mentions((hw_range){hw_statement_start(other->keyword), other->keyword},
                           types->pdata[0]));
    }
    return all;
}

static bool is_taken(hw_unit *unit, const hw_operator *o, const hw_token *const *given,
                     GHashTable *aliases) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++) {
        const hw_source *file = files->pdata[i];
        HW_EACH_OF (keyword, file, "operator") {
            hw_operator other;
            bool is_earlier =
                file == unit->source ? keyword < o->keyword : file->number < unit->source->number;
            if (hw_same(keyword + 1, o->keyword + 1) && !(keyword->flags & HW_DEAD) &&
                hw_read_operator(&other, keyword) && other.count == o->count &&
                takes(unit, &other, given, is_earlier, aliases))
                return true;
        }
    }
    return false;
}

// A friend's overloads follow its class.
static const hw_token *place_after(const hw_operator *o) {
    if (!hw_operator_has(o, "friend"))
        return hw_end_of_operator(o);
    const hw_token *open = hw_parent(o->keyword);
    return open && open->partner && hw_is(hw_next(open), ";") && !hw_is_in_class(open) &&
                   !hw_in_body(open) && !hw_is(hw_statement_start(open), "template")
               ? hw_next(open)
               : NULL;
}

static void append_overload(GString *text, const hw_operator *o, const hw_token *const *given,
                            const bool *is_vector) {
    const hw_token *sign = o->keyword + 1;
    g_autoptr(GString) own = g_string_new(NULL), taken = g_string_new(NULL);
    for (int i = 0; i < o->count; i++) {
        g_autoptr(GString) type = hw_operand_type(o->operands[i]);
        g_autoptr(GString) vector =
            is_vector[i] ? hw_type_text((hw_range){given[i], given[i]}) : NULL;
        g_string_append_printf(own, i ? ", %s" : "%s", type->str);
        g_string_append_printf(taken, i ? ", %s" : "%s", (vector ?: type)->str);
    }
    const char *form = o->count == 1         ? "_ALONE"
                       : is_scalar(given[1]) ? "_AND_SCALAR"
                       : is_scalar(given[0]) ? "_AFTER_SCALAR"
                                             : "";
    g_string_append_printf(text, " HW_TO_CLASS%s(%.*s, (%s), (%s))", form, (int)sign->length,
                           sign->text, taken->str, own->str);
}

void hw_lead_vectors_to(hw_unit *unit, const hw_operator *o, GHashTable *aliases) {
    const hw_token *sign = o->keyword + 1, *end = place_after(o);
    if (!end || o->keyword->flags & (HW_DEAD | HW_IN_DIRECTIVE) || hw_operator_has(o, "template") ||
        g_str_has_prefix(end[1].text, "HW_TO_CLASS") ||
        !(o->count == 1 ? hw_is_char(sign, "-~")
                        : hw_is_one_of(sign, "+ - * / % ^ | & << >> == !=")))
        return;
    g_autoptr(GPtrArray) left = types_for(unit, o, 0, aliases);
    g_autoptr(GPtrArray) right = types_for(unit, o, o->count - 1, aliases);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < left->len; i++)
        for (guint k = 0; k < (o->count == 2 ? right->len : 1); k++) {
            const hw_token *given[] = {left->pdata[i], right->pdata[k]};
            // Only an operand of its class finds a friend.
            bool has_class = (!i && left->len > 1) || (!k && o->count == 2 && right->len > 1);
            if ((i || k) && given[0] && given[1] && (has_class || !hw_operator_has(o, "friend")) &&
                !is_taken(unit, o, given, aliases))
                append_overload(text, o, given, (bool[]){i, k});
        }
    if (text->len) {
        hw_insert_after(unit->source, end, text->str);
        unit->source->support |= HW_SUPPORT_OPERATORS;
    }
}
