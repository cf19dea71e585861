// The program's structures that braces fill member by member.
#ifndef HW_HIPIFY_CORE_AGGREGATES_H
#define HW_HIPIFY_CORE_AGGREGATES_H

#include "hipify/core/source.h"

// A data member or a base class.
typedef struct {
    const hw_token *type;   // the last name of its type, or the brace that defines it in place
    const hw_token *name;   // NULL for a base class and an anonymous union
    const hw_token *bounds; // the first [ of an array, or NULL
} hw_member;

typedef struct {
    const hw_token *open;         // its brace
    const hw_token *name, *alias; // either may be NULL
    bool is_local;
} hw_aggregate;

// Lists the file's structures and unions, if they have data, in source->aggregates.
void hw_find_aggregates(hw_source *source);

// Their members in order, as an array of hw_member. A pointer's or a function pointer's `type` is
// its star. NULL if the class has constructors or private members, or cannot be read.
GArray *hw_members_of(const hw_token *open);

bool hw_is_union(const hw_token *open);

// Those that a file can name.
typedef struct hw_aggregates hw_aggregates;

hw_aggregates *hw_visible_aggregates(const hw_source *source);
void hw_aggregates_free(hw_aggregates *aggregates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_aggregates, hw_aggregates_free)

// Sets the entries of `sketches` at which their names are.
void hw_sketch_aggregates(const hw_aggregates *aggregates, bool *sketches);

// The opening brace of the one that `type` names. NULL if there is none, or more than one may be
// meant.
const hw_token *hw_aggregate_at(const hw_aggregates *aggregates, const hw_token *type);

#endif
