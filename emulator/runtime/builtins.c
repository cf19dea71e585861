// Conversions to bfloat that LLVM's code calls, and that libgcc has only from GCC 13 on.
// A bfloat is returned in the low bits of the register that returns a float.
#include "emulator/runtime/halves.h"

typedef union {
    uint32_t bits;
    float real;
} single;

float __truncsfbf2(float x) {
    uint32_t bits = (single){.real = x}.bits;
    return (single){isnan(x) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16}.real;
}

float __truncdfbf2(double x) {
    return (single){hw_to_bfloat(x)}.real;
}
