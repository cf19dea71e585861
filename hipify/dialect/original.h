// The little that must change in a CUDA file before clang compiles it as nvcc does. No rule of
// porting takes part, so that a port is compared with what its author wrote. Every line keeps its
// number, and a file that the lexer refuses stays as it is.
#ifndef HW_HIPIFY_DIALECT_ORIGINAL_H
#define HW_HIPIFY_DIALECT_ORIGINAL_H

#include <glib.h>
#include <stdbool.h>

// Comes before the name of a shared object that has had to be declared anew.
#define HW_ROOM_PREFIX "hw_room_"

// Makes the changes that the spelling alone calls for, and returns whether there were any. Adds
// what the text includes to `headers`, unless that is NULL.
bool hw_adapt_original(GString *text, GPtrArray *headers);

// The same for what a module needs besides.
bool hw_adapt_module(GString *text);

// An empty table from a path to its GString, which owns both.
GHashTable *hw_repairs_new(void);

// The text that clang has read as `path`, the same object each time; NULL if there is none.
typedef GString *hw_text_of(const char *path, void *context);

// Changes the texts where clang's `messages` show what only a compiler can find. False if none of
// the errors can be repaired.
bool hw_repair_originals(const char *messages, hw_text_of *text_of, void *context);

// Empties the function templates, of an original or a port, that have errors before they are
// instantiated. One that is then used fails an assertion. False if there are none.
bool hw_empty_faulty_templates(const char *messages, hw_text_of *text_of, void *context);

#endif
