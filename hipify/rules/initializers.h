// In CUDA the braces of a vector may leave components out or name them, and may themselves be left
// out inside an array or a structure. HIP's vectors have constructors instead, and the one that
// takes a single value gives it to every component.
#ifndef HW_HIPIFY_RULES_INITIALIZERS_H
#define HW_HIPIFY_RULES_INITIALIZERS_H

#include "hipify/core/scopes.h"
#include "hipify/core/unit.h"
#include "hipify/rules/vectors.h"

typedef struct {
    hw_source *source;
    hw_unit *unit;
    GHashTable *aliases;
    hw_aggregates *aggregates;
    hw_variables *variables; // those that hold vectors
    GHashTable *holders;     // what hw_holds_vector has found for each aggregate
} hw_initializers;

// Whether the type is a vector, or an aggregate with one somewhere inside.
bool hw_holds_vector(const hw_initializers *context, const hw_token *type);

// Ports the list that starts at `open`, for an object of this type and these bounds.
void hw_port_initializer(const hw_initializers *context, hw_member object, const hw_token *open);

// given_braces.c: the lists that are given to functions and containers.
void hw_port_given_braces(const hw_initializers *context);

#endif
