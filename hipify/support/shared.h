// Shared memory for objects with a constructor, which nvcc never runs and clang does not allow.
// Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SHARED_H
#define HW_SUPPORT_SHARED_H
#include "base.h"
#ifdef __HIP__

template <class Object> struct hw_room_for {
    alignas(Object) unsigned char bytes[sizeof(Object)];
    HW_DEVICE Object &get() { return *(Object *)bytes; }
};

#endif
#endif
