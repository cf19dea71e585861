// The hash of contents, for manifests and the cache.
#ifndef HW_BASE_HASH_H
#define HW_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>

// XXH3-128 in hexadecimal. It detects edits, and is not meant to withstand forgery.
typedef struct {
    char hex[33];
} hw_hash;

hw_hash hw_hash_of(const char *bytes, size_t size);
bool hw_same_hash(const hw_hash *a, const hw_hash *b);

#endif
