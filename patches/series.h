// The list of a folder's patches. docs/patches.md gives the format.
#ifndef HW_PATCHES_SERIES_H
#define HW_PATCHES_SERIES_H

#include "patches/text.h"

#define HW_SERIES_HEAD "version 1\n"

// What a patch applies to.
typedef enum { HW_SOURCE_STAGE, HW_PORT_STAGE } hw_stage;

typedef struct {
    hw_stage stage;
    unsigned strip; // as for `patch -p`
    char *name;     // of the patch's file, inside the folder
    size_t line;    // in the series, from 0
} hw_listing;

// The hw_listing of each patch, in order. On failure the message starts with a line number and a
// colon.
GArray *hw_series_parse(hw_span text, GError **error);

// Whether the text has nothing but comments, and so needs HW_SERIES_HEAD before its first listing.
bool hw_series_is_blank(hw_span text);

// Appends the listing's line.
void hw_series_format(GString *out, const hw_listing *listing);

#endif
