// For CUDA code that runs on the shim's streams. Its translation serves HIP code.
#pragma once

#include "backend.h"

#include <cuda_runtime.h>

namespace hw {

#ifdef __HIP__
constexpr const char *backend_name = "hip";
#else
constexpr const char *backend_name = "cuda";
#endif

// Turns the runtime's result into ours. The runtime's own record of the failure is cleared, so that
// it is not blamed on a later launch.
inline hw_status check(cudaError_t error, const char *action) {
    if (error == cudaSuccess)
        return HW_OK;
    (void)cudaGetLastError();
    return hw_fail(error == cudaErrorMemoryAllocation ? HW_ERROR_NO_MEMORY : HW_ERROR_DEVICE,
                   "%s: %s", action, cudaGetErrorString(error));
}

inline hw_status check_launch() {
    return check(cudaGetLastError(), "launching a kernel");
}

inline cudaStream_t native(const hw_stream *stream) {
    return static_cast<cudaStream_t>(hw_stream_native(stream));
}

// The grid for `wanted` blocks of work. Kernels stride by gridDim.x, since AMD's grids hold fewer
// than 2^32 threads.
inline unsigned grid_for(int64_t wanted) {
    constexpr int64_t most = 1 << 21;
    return static_cast<unsigned>(wanted < most ? wanted : most);
}

} // namespace hw
