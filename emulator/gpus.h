// The AMD GPUs that wave64 and wave32 stand for.
#ifndef HW_EMULATOR_GPUS_H
#define HW_EMULATOR_GPUS_H

#include "base/toolchain.h"
#include "emulator/emulator.h"

#define HW_EMULATED_GPUS "gfx90a, gfx942, gfx950, gfx1030, gfx1100 and gfx1201"

// The choices, the latest first, so that they reach the compilers of a build too.
#define HW_EMULATED_GPUS_VARIABLE "HIPWRIGHT_EMULATED_GPUS"

hw_gpu hw_gpu_of(hw_device device);

// Has the device with this GPU's width stand for it, and sets `device` to that. Call it before any
// thread starts. Returns NULL, or what is wrong with the name.
const char *hw_emulate_gpu(const char *name, hw_device *device);

#endif
