// float4 and its like, which are plain structures in CUDA and classes in HIP.
#ifndef HW_HIPIFY_RULES_VECTORS_H
#define HW_HIPIFY_RULES_VECTORS_H

#include "hipify/source.h"

// The vector types that a file can name. Free it with g_hash_table_unref.
GHashTable *hw_visible_vector_aliases(const hw_source *source);

// Whether the token names a vector type, or a number type for which HIP has more operators than
// CUDA.
bool hw_is_hips_class(GHashTable *aliases, const hw_token *token);

// An alias may stand for another type in another scope or #if branch; a type's own name does not.
bool hw_is_vector_itself(const hw_token *token);

// The number of components of the vector type that the token names, or 0. `aliases` may be NULL.
int hw_components(GHashTable *aliases, const hw_token *token);

// The file's tokens that name a vector type.
GPtrArray *hw_vector_types(const hw_source *source, GHashTable *aliases);

#endif
