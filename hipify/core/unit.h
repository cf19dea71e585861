// The table of what the translation units of a file declare: functions, macros and variables, and
// where each is used. A name is entered when it is first asked for, so an unused table costs
// nothing. Overloads, and members of different classes, share an entry. Code that is never compiled
// is left out. The files must have been linked.
#ifndef HW_HIPIFY_CORE_UNIT_H
#define HW_HIPIFY_CORE_UNIT_H

#include "hipify/core/functions.h"

typedef struct {
    hw_source *source;
    GPtrArray *files, *by_address;
    GHashTable *entries;
    GHashTable *hidden; // see hidden_calls.h: a token to the GArray of functions that it may call
    bool has_all_hidden;
    GHashTable *plain_types; // see operator_classes.c: the names that no vector converts to
    GHashTable *types;       // see hidden_vectors.c: what is known of a type's name
    struct {
        const hw_token *token;
        bool is_in_free;
    } last_call; // of hw_may_call, which is asked about each overload
    size_t work; // tokens looked at
} hw_unit;

static inline hw_unit hw_unit_of(hw_source *source) {
    return (hw_unit){.source = source};
}
void hw_unit_clear(hw_unit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_unit, hw_unit_clear)

// A rule that could take quadratic time stops asking when this is true.
static inline bool hw_is_exhausted(const hw_unit *unit) {
    return unit->work > 10 << 20;
}

// The files (hw_source) that share a translation unit with the source, itself first.
const GPtrArray *hw_files_of(hw_unit *unit);
// The one of them that has the token.
hw_source *hw_file_with(hw_unit *unit, const hw_token *token);

// Whether a kernel could run the function around a token, as its head and the macros in it say. A
// macro could.
bool hw_is_device_code(hw_unit *unit, const hw_token *token);
// Whether the host could not.
bool hw_is_device_only(hw_unit *unit, const hw_token *token);

// All tokens (hw_token *) that are spelled like `name`, file by file in the order of the text.
const GArray *hw_uses_of(hw_unit *unit, const hw_token *name);
// The same with those in code that is never compiled.
const GArray *hw_all_uses_of(hw_unit *unit, const hw_token *name);
// The first or last of those in a range, or NULL. This does not read the other files.
const hw_token *hw_use_in(hw_unit *unit, const hw_token *name, hw_range range, bool is_last);
#define HW_EACH_USE_IN(use, unit, name, range)                                                     \
    for (const hw_token *use = hw_use_in(unit, name, range, false); use;                           \
         use = hw_use_in(unit, name, (hw_range){use + 1, (range).last}, false))
// The definitions (hw_function) of that name.
const GArray *hw_definitions_of(hw_unit *unit, const hw_token *name);
// Whether a call can mean this one of the functions that have its name.
bool hw_may_call(hw_unit *unit, const hw_token *call, const hw_function *function);
// The tokens (hw_token *) that call, launch or expand a function, or declare an object of its
// class.
GArray *hw_calls_of(hw_unit *unit, const hw_function *function);
// The bracket around the arguments of such a call, or NULL.
const hw_token *hw_arguments_of(const hw_token *call);

// Where the variable, parameter or enumerator that `use` refers to is declared, or NULL.
const hw_token *hw_declaration_of(hw_unit *unit, const hw_token *use);
// The last token that can see a declaration in a function.
const hw_token *hw_end_of_scope(const hw_token *declared);

// A call that is being followed.
typedef struct hw_frame {
    hw_function function;
    const hw_token *call;
    const struct hw_frame *caller;
} hw_frame;

// The position of the function's parameter that `use` names, or -1.
int hw_parameter_at(hw_unit *unit, const hw_function *function, const hw_token *use);
// A call's argument at that position. It has no first token if there is none.
hw_range hw_argument_at(const hw_token *call, int position);

typedef bool hw_test(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *data);

// The first token of `range` that passes the test, or that calls code with a token that does. NULL
// if there is none, or the unit is exhausted.
const hw_token *hw_find_through_calls(hw_unit *unit, hw_range range, hw_test *test,
                                      const void *data);

#endif
