// Cholesky factors and inverses on a GPU, with no library.
#include "../cholesky.h"
#include "gpu_backend.cuh"

namespace hw {
namespace {

constexpr int row_threads = 128;

// `parts` blocks share a matrix. Only if that is 1 can a launch take more than one phase.
__global__ void __launch_bounds__(row_threads)
    cholesky_phases(hw_cholesky_args c, bool inverts, int64_t first, int64_t end, int64_t parts) {
    for (int64_t block = blockIdx.x; block < c.batch * parts; block += gridDim.x)
        for (int64_t phase = first; phase < end; phase++) {
            const int64_t row = block % parts * blockDim.x + threadIdx.x;
            if (row < c.n)
                hw_cholesky_row(&c, inverts, block / parts, phase, row);
            __syncthreads();
        }
}

template <bool Inverts> hw_status portable_cholesky(hw_stream *stream, const void *args) {
    const auto &c = *static_cast<const hw_cholesky_args *>(args);
    const int64_t parts = (c.n + row_threads - 1) / row_threads;
    const int64_t phases = hw_cholesky_phases(&c, Inverts), at_once = parts == 1 ? phases : 1;
    const int threads = parts == 1 ? static_cast<int>(c.n) : row_threads;
    for (int64_t phase = 0; phase < phases; phase += at_once) {
        cholesky_phases<<<grid_for(c.batch * parts), threads, 0, native(stream)>>>(
            c, Inverts, phase, phase + at_once, parts);
        HW_TRY(check_launch());
    }
    return HW_OK;
}

} // namespace

hw_status register_portable_cholesky() {
    const hw_dtype dtypes[] = {HW_F32, HW_F64};
    for (const hw_dtype dtype : dtypes) {
        HW_TRY(hw_kernel_register("potrf", backend_name, dtype, portable_cholesky<false>));
        HW_TRY(hw_kernel_register("potri", backend_name, dtype, portable_cholesky<true>));
    }
    return HW_OK;
}

} // namespace hw
