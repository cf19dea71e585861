// Several devices. They are alike, and differ only in whose memory a kernel may be given.
#include "emulator/runtime/runtime.h"

int hw_emu_device_count(void) {
    return (int)CLAMP(g_ascii_strtoll(g_getenv(HW_DEVICES_VARIABLE) ?: "1", NULL, 10), 1,
                      HW_MOST_DEVICES);
}

int *hw_emu_device(void) {
    static __thread int current;
    return &current;
}

unsigned *hw_emu_peers(void) {
    static unsigned peers[HW_MOST_DEVICES];
    return &peers[*hw_emu_device()];
}

int hw_emu_device_of(const void *address) {
    const hw_region *region = hw_region_holding(address, 1);
    return region ? region->device : 0;
}

void hw_check_reach(const hw_function *function, const void *address) {
    const hw_region *region = hw_region_holding(address, 1);
    if (!region || region->kind != HW_MEMORY_DEVICE || region->device == *hw_emu_device() ||
        *hw_emu_peers() >> region->device & 1)
        return;
    hw_fail(HW_STATUS_FAULT, function->kernel->site, NULL,
            "kernel %s is launched on device %d with memory of device %d, and no peer access",
            hw_readable_name(function->kernel->name), *hw_emu_device(), region->device);
}
