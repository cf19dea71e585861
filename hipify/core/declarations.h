// Finds where the program declares names that CUDA also has, and which uses refer to those.
#ifndef HW_HIPIFY_CORE_DECLARATIONS_H
#define HW_HIPIFY_CORE_DECLARATIONS_H

#include "hipify/core/source.h"

typedef enum {
    HW_GLOBAL,   // in the global namespace, or a macro
    HW_SCOPED,   // in a namespace or class
    HW_IMPORTED, // CUDA's own, brought into a namespace by `using`
} hw_reach;

typedef struct {
    const hw_token *token;
    const hw_token *scope; // the name of the namespace or class, if it has one
    hw_reach reach;
} hw_declaration;

// Whether an identifier is being declared where it stands.
bool hw_is_declaration(const hw_token *token);

// The name of the class or namespace that a brace opens, or NULL.
const hw_token *hw_scope_name(const hw_token *open);

// The end of the body or statement that a parameter list or a loop's head belongs to.
const hw_token *hw_end_of_owner(const hw_token *open);

// Marks parameters and local variables with all their uses as HW_OWN, and lists the declarations
// that other scopes or files can see.
void hw_find_declarations(hw_source *source);

// Marks as HW_OWN the uses of what this file and its related files declare.
void hw_mark_own_names(hw_source *source);

#endif
