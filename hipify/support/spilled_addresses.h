// Gives spilled shared memory 32-bit addresses, in memory.h if that comes later. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_SPILLED_ADDRESSES_H
#define HW_SUPPORT_SPILLED_ADDRESSES_H
#include "spills.h"
#ifdef __HIP__
#ifdef HW_SUPPORT_MEMORY_H
#error                                                                                             \
    "this file's shared memory may spill, so it must be included before ports that were made apart"
#endif

namespace hw_port {

// No real shared memory lies there.
constexpr unsigned first_spilled_address = 0xff000000;

static HW_DEVICE bool is_spilled(const void *p) {
    return (size_t)((const char *)p - spill_of_block()) < device_spill.stride;
}

} // namespace hw_port
#endif
#endif
