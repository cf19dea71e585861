// Only CUDA's overloads of the atomic functions, for a program that adds templates to them. HIP has
// more, which would be chosen instead. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_CUDAS_ATOMICS_H
#define HW_SUPPORT_CUDAS_ATOMICS_H
#include "memory.h"
#ifdef __HIP__

// clang-format off
#define HW_ATOMIC(name, Value) HW_DEVICE Value hw_##name(Value *address, Value value) { return name(address, value); }
#define HW_SWAP(Value) HW_DEVICE Value hw_atomicCAS(Value *address, Value expected, Value value) { return atomicCAS(address, expected, value); }
#define HW_OF_INTS(name) HW_ATOMIC(name, int) HW_ATOMIC(name, unsigned)
HW_OF_INTS(atomicMax) HW_ATOMIC(atomicMax, long long) HW_ATOMIC(atomicMax, unsigned long long)
HW_OF_INTS(atomicMin) HW_ATOMIC(atomicMin, long long) HW_ATOMIC(atomicMin, unsigned long long)
HW_OF_INTS(atomicExch) HW_ATOMIC(atomicExch, float) HW_ATOMIC(atomicExch, unsigned long long)
HW_OF_INTS(atomicSub)
HW_SWAP(int) HW_SWAP(unsigned) HW_SWAP(unsigned long long) HW_SWAP(unsigned short)
#undef HW_OF_INTS
#undef HW_SWAP
#undef HW_ATOMIC
// clang-format on

#endif
#endif
