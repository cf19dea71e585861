// Writes what -o or --report names. Each function returns the exit status, after printing what
// went wrong.
#ifndef HW_CLI_PRODUCTS_H
#define HW_CLI_PRODUCTS_H

#include <stdbool.h>
#include <stddef.h>

// A plain file gets the contents whole or not at all. A device or a link is written to and not
// replaced. NULL and "-" stand for standard output.
int hw_write_product(const char *output, const char *contents, size_t size, bool is_executable);

// The same with the contents of the file `product`.
int hw_copy_product(const char *output, const char *product, bool is_executable);

#endif
