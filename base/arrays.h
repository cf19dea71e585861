// An addition to GLib's arrays.
#ifndef HW_BASE_ARRAYS_H
#define HW_BASE_ARRAYS_H

#include <glib.h>

// Loops over pointers to the elements of a GArray. The array is evaluated once.
#define HW_EACH(type, item, array)                                                                 \
    for (const GArray *item##_all = (array); item##_all; item##_all = NULL)                        \
        for (type *item = (type *)item##_all->data;                                                \
             item && item < (type *)item##_all->data + item##_all->len; item++)

#endif
