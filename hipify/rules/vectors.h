// float4 and its like, which are plain structures in CUDA and classes in HIP.
#ifndef HW_HIPIFY_RULES_VECTORS_H
#define HW_HIPIFY_RULES_VECTORS_H

#include "hipify/core/aggregates.h"
#include "hipify/core/source.h"

// Those that the tables have no row for, in two lists that are short enough to search for.
#define HW_RANKS(type) type "1 " type "2 " type "3 " type "4"
#define HW_BOTH_SIGNS(type) HW_RANKS(type) " " HW_RANKS("u" type)
#define HW_VECTORS_OF_INTEGERS                                                                     \
    HW_BOTH_SIGNS("char") " " HW_BOTH_SIGNS("short") " " HW_BOTH_SIGNS("int")
#define HW_OTHER_VECTORS                                                                           \
    HW_BOTH_SIGNS("long")                                                                          \
    " " HW_BOTH_SIGNS("longlong") " " HW_RANKS("float") " " HW_RANKS("doubl"                       \
                                                                     "e")

#define HW_NUMBER_TYPES                                                                            \
    "size_t ptrdiff_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uchar "    \
    "ushort uint ulong"

#define HW_HALVES "half __half"
#define HW_BFLOATS "nv_bfloat16 __nv_bfloat16"

#define HW_WIDE_VECTORS "double4 long4 ulong4 longlong4 ulonglong4"

// The vector types that a file can name. Free it with g_hash_table_unref.
GHashTable *hw_visible_vector_aliases(const hw_source *source);

// Any type parameter of the file's templates may be one too, with this many components.
enum { HW_ANY_COMPONENTS = 5 };
void hw_add_template_parameters(const hw_source *source, GHashTable *aliases);

// Whether the token names a vector type, or a number type for which HIP has more operators than
// CUDA.
bool hw_is_hips_class(GHashTable *aliases, const hw_token *token);

// An alias may stand for another type in another scope or #if branch; a type's own name does not.
bool hw_is_vector_itself(const hw_token *token);

// Whether the token is an alias that is defined in a branch of its own.
bool hw_is_conditional_alias(GHashTable *aliases, const hw_token *token);

// The number of components of the vector type that the token names, or 0.
int hw_components(GHashTable *aliases, const hw_token *token);

// The file's tokens that name a vector type, or one of the aggregates.
GPtrArray *hw_braced_types(const hw_source *source, GHashTable *aliases,
                           const hw_aggregates *aggregates);

#endif
