// The headers in this folder stand in for those of ROCm's PyTorch: the same names, with helpers that
// work on whole wavefronts.
#pragma once
#include <hip/hip_runtime.h>
#define C10_WARP_SIZE warpSize
namespace c10::hip {}
namespace at::hip { using namespace c10::hip; }
namespace at::cuda { using namespace c10::hip; }
