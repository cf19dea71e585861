// PyTorch's headers for the emulated device's vendor. ROCm's have CUDA's names in them.
#pragma once

#include "emulator/torch/backend.h"

#ifdef USE_ROCM
#include <c10/hip/HIPMiscFunctions.h>
#include <c10/hip/impl/HIPGuardImpl.h>
#define GPU(name) hip##name
#define EITHER(cuda, hip) hip
#else
#include <c10/cuda/CUDAMiscFunctions.h>
#include <c10/cuda/impl/CUDAGuardImpl.h>
#define GPU(name) cuda##name
#define EITHER(cuda, hip) cuda
#endif

using NativeStream = GPU(Stream_t);
using Status = GPU(Error_t);
