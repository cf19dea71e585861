// What has no counterpart is an error only where it is certain to be compiled. Elsewhere, as in the
// functions of a header library, it becomes code that stops the compiler if it is used.
#ifndef HW_HIPIFY_RULES_ABSENCES_H
#define HW_HIPIFY_RULES_ABSENCES_H

#include "hipify/core/unit.h"

// Whether the port can be built although the token is in it, as far as the tokens tell.
bool hw_may_go_unused(hw_unit *unit, const hw_token *token);
// The same for a type's name, which may also stand in an alias, a class or a function's head.
bool hw_type_may_go_unused(hw_unit *unit, const hw_token *token);

// The expression that stops the compiler with this message. Notes the support that it needs.
char *hw_stopper(hw_source *source, const hw_token *at, hw_code code, const char *message);

// Reports that the token has been replaced by a stopper.
void hw_report_stopper(hw_source *source, const hw_token *at, hw_code code, const char *advice,
                       const char *message);

// After all rules: errors in branches that the program's own macros switch off become warnings.
void hw_excuse_switched_off(hw_source *source);

#endif
