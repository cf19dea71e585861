// An addition to GLib's arrays.
#ifndef HW_BASE_ARRAYS_H
#define HW_BASE_ARRAYS_H

#include <glib.h>

// Loops over pointers to the elements of a GArray.
#define HW_EACH(type, item, array)                                                                 \
    for (type *item = (type *)(array)->data; item && item < (type *)(array)->data + (array)->len;  \
         item++)

#endif
