// Each function of a library that stands for one of ROCm's in the link is a line STUB(name).
#ifndef HW_PACKAGING_STUB_H
#define HW_PACKAGING_STUB_H

#include <stdio.h>
#include <stdlib.h>

#define REASON "this program has loaded the stubs of fetch-rocm, and needs an installed ROCm"

// Weak, so that runtime.c can replace it.
#define STUB(name)                                                                                 \
    __attribute__((weak)) void name(void) {                                                        \
        (void)fputs(#name ": " REASON "\n", stderr);                                               \
        exit(EXIT_FAILURE);                                                                        \
    }

#endif
