// Matrix products on a GPU: the vendor's BLAS, if built with HW_WITH_BLAS, and a portable kernel.
#include "gpu_backend.cuh"

#ifdef HW_WITH_BLAS
#include <cublas_v2.h>
#endif

namespace hw {
namespace {

constexpr int tile = 16;

// Element (row, column) of op(matrix), which is `rows` by `columns` and zero beyond.
template <typename T>
__device__ T element(const void *matrix, int64_t stride, bool transposed, int64_t row, int64_t rows,
                     int64_t column, int64_t columns) {
    if (row >= rows || column >= columns)
        return 0;
    return static_cast<const T *>(
        matrix)[transposed ? column * stride + row : row * stride + column];
}

// A block computes a tile of C, one element to a thread.
template <typename T>
__global__ void multiply_tiles(hw_gemm_args g, int64_t across, int64_t tiles) {
    __shared__ T a[tile][tile + 1], b[tile][tile + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    // Neighbouring threads load neighbouring addresses, whichever way a matrix is stored.
    const int a_row = g.transpose_a ? x : y, a_term = g.transpose_a ? y : x;
    const int b_term = g.transpose_b ? x : y, b_column = g.transpose_b ? y : x;
    for (int64_t index = blockIdx.x; index < tiles; index += gridDim.x) {
        const int64_t top = index / across * tile, left = index % across * tile;
        T sum = 0;
        for (int64_t first = 0; first < g.k; first += tile) {
            a[a_row][a_term] =
                element<T>(g.a, g.lda, g.transpose_a, top + a_row, g.m, first + a_term, g.k);
            b[b_term][b_column] =
                element<T>(g.b, g.ldb, g.transpose_b, first + b_term, g.k, left + b_column, g.n);
            __syncthreads();
            for (int k = 0; k < tile; k++)
                sum += a[y][k] * b[k][x];
            __syncthreads();
        }
        if (top + y < g.m && left + x < g.n) {
            T &c = static_cast<T *>(g.c)[(top + y) * g.ldc + left + x];
            c = T(g.alpha) * sum + (g.beta == 0 ? T(0) : T(g.beta) * c);
        }
    }
}

template <typename T> hw_status portable_gemm(hw_stream *stream, const void *args) {
    const auto &g = *static_cast<const hw_gemm_args *>(args);
    const int64_t across = (g.n + tile - 1) / tile, tiles = across * ((g.m + tile - 1) / tile);
    multiply_tiles<T><<<grid_for(tiles), dim3(tile, tile), 0, native(stream)>>>(g, across, tiles);
    return check_launch();
}

} // namespace

hw_status register_portable_gemm() {
    HW_TRY(hw_kernel_register("gemm", backend_name, HW_F32, portable_gemm<float>));
    return hw_kernel_register("gemm", backend_name, HW_F64, portable_gemm<double>);
}

#ifdef HW_WITH_BLAS
namespace {

hw_status check_blas(cublasStatus_t status, const char *action) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return HW_OK;
    return hw_fail(status == CUBLAS_STATUS_ALLOC_FAILED ? HW_ERROR_NO_MEMORY : HW_ERROR_DEVICE,
                   "%s: %s: BLAS status %d", backend_name, action, static_cast<int>(status));
}

hw_status blas_create(void *stream, void **handle) {
    cublasHandle_t made;
    HW_TRY(check_blas(cublasCreate(&made), "creating a handle"));
    const cublasStatus_t status = cublasSetStream(made, static_cast<cudaStream_t>(stream));
    if (status == CUBLAS_STATUS_SUCCESS)
        *handle = made;
    else
        cublasDestroy(made);
    return check_blas(status, "binding a handle");
}

// BLAS is column-major, so it is asked for the transpose of C: op(B)' op(A)'.
template <typename T, typename Gemm>
hw_status blas_gemm(Gemm gemm, void *handle, const hw_gemm_args &g) {
    const T alpha = g.alpha, beta = g.beta;
    return check_blas(gemm(static_cast<cublasHandle_t>(handle),
                           g.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                           g.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, g.n, g.m, g.k, &alpha,
                           static_cast<const T *>(g.b), g.ldb, static_cast<const T *>(g.a), g.lda,
                           &beta, static_cast<T *>(g.c), g.ldc),
                      "multiplying");
}

} // namespace

const char *add_blas(hw_backend &table) {
    table.blas_create = blas_create;
    table.blas_destroy = [](void *handle) {
        return check_blas(cublasDestroy(static_cast<cublasHandle_t>(handle)), "freeing a handle");
    };
    table.blas_gemm = [](void *, void *handle, const hw_gemm_args *g) {
        return g->dtype == HW_F32 ? blas_gemm<float>(cublasSgemm, handle, *g)
                                  : blas_gemm<double>(cublasDgemm, handle, *g);
    };
#ifdef __HIP__
    return "hipBLAS";
#else
    return "cuBLAS";
#endif
}
#else
const char *add_blas(hw_backend &) {
    return "";
}
#endif

} // namespace hw
