// Writes what a compiler's -o names. Each function returns the exit status.
#ifndef HW_CLEANER_PRODUCTS_H
#define HW_CLEANER_PRODUCTS_H

#include "base/log.h"

// A plain file gets the contents whole or not at all. A device or a link is written to and not
// replaced. With NULL or "-" for `output`, the contents are a result in the log.
int hw_write_product(hw_log *log, const char *output, const char *contents, size_t size,
                     bool is_executable);

// The same with the contents of the file `product`.
int hw_copy_product(hw_log *log, const char *output, const char *product, bool is_executable);

#endif
