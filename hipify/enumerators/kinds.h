// ROCm numbers many enumerators differently: CUBLAS_OP_N is 0 and HIPBLAS_OP_N 111. A value of such
// an enumeration has HIP's number in the port and an integer has CUDA's, so the port converts
// wherever one becomes the other. This tells which of the two an expression is, from declarations.
#ifndef HW_HIPIFY_ENUMERATORS_KINDS_H
#define HW_HIPIFY_ENUMERATORS_KINDS_H

#include "hipify/core/declarations.h"
#include "hipify/core/edits.h"
#include "hipify/core/unit.h"

#define HW_QUALIFIERS "const volatile static constexpr extern inline enum std :: * &"

// With neither field set, it is not known.
typedef struct {
    const char *enumeration; // HIP's name for it
    bool is_integer;
} hw_kind;

typedef struct {
    hw_source *source;
    hw_unit *unit;
    GHashTable *outer;      // a name → its declaration outside any function, or NULL
    GHashTable *wrapped;    // the first tokens of expressions that have been converted
    GHashTable *cast;       // the enumerations that the file makes from numbers, or numbers of
    GHashTable *takers;     // the functions and operators with a parameter of such a type
    GHashTable *holders;    // see hw_add_holders
    GHashTable *stored;     // the enumerations with distinct numbers that hw_is_stored_type finds
    GArray *doubts;         // values that are compared with something of unknown type
    bool has_hidden_values; // some token passes hw_goes_into_holder
} hw_numbering;

// A member of a standard container that gives an element.
static inline bool hw_is_accessor(const hw_token *t) {
    return hw_is(t - 1, ".") && hw_is(t + 1, "(") &&
           hw_is_one_of(t, "at front back value value_or");
}

const hw_name *hw_row_of(const hw_token *token);
// An integer that holds a status keeps HIP's number, since statuses pass through macros unseen.
bool hw_is_status(const char *enumeration);
bool hw_is_in_c(const hw_numbering *c);
const hw_token *hw_typed_declaration(hw_numbering *c, const hw_token *use);
// The type that a word names. A container stands for its elements.
hw_kind hw_named_kind(hw_numbering *c, const hw_token *word, int steps);
// The operand of a comparison that starts at `first`, and the one that ends at `last`.
hw_range hw_operand_from(const hw_token *first);
hw_range hw_operand_to(const hw_token *last);
hw_range hw_value_from(const hw_token *first);
// The last word of the type with which a name is declared.
const hw_token *hw_type_before(const hw_token *declared);
// The brace of the class of that name, or NULL.
const hw_token *hw_class_named(hw_unit *unit, const hw_token *name);
// The enumeration that a class converts to, if it converts to nothing else.
const char *hw_conversion_of(hw_numbering *c, const hw_token *type);
hw_kind hw_declared_kind(hw_numbering *c, const hw_token *declared, int steps);
// The word in `(type)`, where `close` ends that, or NULL.
const hw_token *hw_cast_word(const hw_token *close);
// The word in `type(` or `static_cast<type>(`, or NULL.
const hw_token *hw_converting_word(const hw_token *open);
const hw_token *hw_end_of_unary(const hw_token *first);
// The first token of the postfix expression that ends in the name `last`.
const hw_token *hw_start_of_postfix(const hw_token *last);
const char *hw_status_of(const hw_name *function);
hw_kind hw_kind_of(hw_numbering *c, hw_range e, int steps);
// The type that a whole expression is converted to where it stands.
hw_kind hw_destination(hw_numbering *c, hw_range e);
// The whole of `a ? b : c` where `e` is b or c, and parentheses around it; else `e`.
hw_range hw_surroundings(hw_range e);
bool hw_ends_operand(const hw_token *t);
bool hw_is_subscript(hw_range e);
bool hw_is_arithmetic(hw_range e);
bool hw_becomes_number(hw_numbering *c, hw_range whole);

// Adds the names that a file may declare with one of the enumerations, so that others cost nothing.
void hw_add_holders(const hw_source *file, GHashTable *holders);

// generic.c: the file's templates and macros that are given such values or types.
void hw_port_generic_numbers(hw_numbering *c);
// stored.c: values in memory that no enumerator was assigned to. They can be told from the others
// if none of CUDA's numbers for the enumeration is also one of HIP's.
bool hw_has_distinct_numbers(const char *enumeration);
// Whether the token is that of a member, an element or a template's argument.
bool hw_is_stored_type(const hw_token *type);
void hw_port_stored_values(hw_numbering *c);
// holders.c: templates that hold such values.
bool hw_goes_into_holder(const hw_token *name);
void hw_port_holders(hw_numbering *c);
// bytes.c: objects that hold such values, and are cleared, read or written as bytes.
void hw_port_enumerator_bytes(hw_numbering *c);
// `Type object = {};`, or a static one with no value.
bool hw_starts_as_zero(const hw_token *name);

// The enumerator to which CUDA gives a literal's number, unless HIP gives it the same.
const hw_name *hw_enumerator_for(const char *enumeration, const hw_token *literal);
static inline const hw_name *hw_zero_of(const char *enumeration) {
    return hw_enumerator_for(enumeration, &(hw_token){.text = "0"});
}

#endif
