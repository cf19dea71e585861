// Shared memory for objects with a constructor, which nvcc never runs and clang does not allow.
// Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SHARED_H
#define HW_SUPPORT_SHARED_H
#include "base.h"
#ifdef __HIP__

template <class Object, int Alignment> union alignas(Alignment) hw_room {
    Object value;
    __device__ hw_room() {}
    __device__ ~hw_room() {}
};

#endif
#endif
