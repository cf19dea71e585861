// A file that was ported in place and has changed since is an edited port, or else new source, say
// from a checkout. Not even --force may lose new source.
#ifndef HW_CLEANER_NEW_SOURCE_H
#define HW_CLEANER_NEW_SOURCE_H

#include <stdbool.h>
#include <stddef.h>

bool hw_is_new_source(const char *text, size_t size, const char *original, size_t original_size);

#endif
