#include "base/hash.h"

#include <glib.h>
#include <xxhash.h>

hw_hash hw_hash_of(const char *bytes, size_t size) {
    XXH128_hash_t sum = XXH3_128bits(bytes, size);
    hw_hash hash;
    g_snprintf(hash.hex, sizeof hash.hex, "%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
               sum.high64, sum.low64);
    return hash;
}

bool hw_same_hash(const hw_hash *a, const hw_hash *b) {
    return strcmp(a->hex, b->hex) == 0;
}
