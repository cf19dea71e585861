#pragma once
#include <c10/macros/Macros.h>
#include <cstdlib>
#define C10_HIP_KERNEL_LAUNCH_CHECK() (hipGetLastError() == hipSuccess ? (void)0 : abort())
namespace c10::hip {
inline hipStream_t getCurrentHIPStreamMasqueradingAsCUDA() { return nullptr; }
}
namespace at::cuda {
inline int warp_size() { return 64; }
}
