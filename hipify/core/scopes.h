// Which declaration a name refers to, as far as the tokens before it in its file tell.
#ifndef HW_HIPIFY_CORE_SCOPES_H
#define HW_HIPIFY_CORE_SCOPES_H

#include "hipify/core/source.h"

// The nearest declaration that is visible at `use`, which may be `use` itself. NULL if there is
// none within a bounded distance.
const hw_token *hw_nearest_declaration(const hw_token *use);

// Declarations that a rule has picked out, each with the token that names its type.
typedef struct hw_variables hw_variables;

hw_variables *hw_variables_new(void);
void hw_variables_free(hw_variables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_variables, hw_variables_free)

void hw_variables_add(hw_variables *variables, const hw_token *declared, const hw_token *type);

// Whether one of them has this name.
bool hw_has_variable(const hw_variables *variables, const hw_token *name);

// The last of them with that name that is not local, or NULL.
const hw_token *hw_any_variable(const hw_variables *variables, const hw_token *name);

// The one of them that `use` refers to, or NULL.
const hw_token *hw_variable_at(const hw_variables *variables, const hw_token *use);
// The same among the members of the class whose constructor names `use`.
const hw_token *hw_member_at(const hw_variables *variables, const hw_token *use);

const hw_token *hw_type_of(const hw_variables *variables, const hw_token *declared);

#endif
