// Calls that CUDA takes and ROCm's counterparts refuse or get wrong.
#include <algorithm>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <cuda_profiler_api.h>
#include <vector>

static int failures;
#define EXPECT(condition) (void)((condition) || (++failures, printf("line %d\n", __LINE__)))

template <class T> T *shared_with_device(std::vector<T> values) {
    T *p;
    cudaMallocManaged(&p, values.size() * sizeof(T));
    std::copy(values.begin(), values.end(), p);
    return p;
}

template <class T> bool holds(const T *p, std::vector<T> values) {
    return !cudaDeviceSynchronize() && std::equal(values.begin(), values.end(), p);
}

static void limits() {
    size_t value = 0;
    for (cudaLimit limit : {cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
        EXPECT(!cudaDeviceSetLimit(limit, 32 << 20));
        EXPECT(!cudaDeviceGetLimit(&value, limit) && value == 32 << 20);
    }
    EXPECT(!cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
    EXPECT(!cudaProfilerStart() && !cudaProfilerStop() && !cudaGetLastError());
}

static void products() {
    cublasHandle_t h;
    cublasMath_t mode;
    cublasCreate(&h);
    for (cublasMath_t wanted : {CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH})
        EXPECT(!cublasSetMathMode(h, wanted) && !cublasGetMathMode(h, &mode) && mode == wanted);
    float one = 1, zero = 0, *a = shared_with_device<float>({1, 2, 3, 4});
    for (auto compute : {CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_FAST_16F,
                         CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_PEDANTIC}) {
        float *c = shared_with_device<float>({0, 0, 0, 0});
        EXPECT(!cublasGemmEx(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, CUDA_R_32F, 2, a, CUDA_R_32F, 2,
                             &zero, c, CUDA_R_32F, 2, compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
        EXPECT(holds(c, {7, 10, 15, 22}));
    }

    auto bytes = shared_with_device<signed char>({1, -2, 3, 4, 5, 6, -7, 8, 1, 1, 1, 1});
    float *c = shared_with_device<float>({0, 0, 0, 0});
    EXPECT(!cublasGemmStridedBatchedEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 1, 4, &one, bytes, CUDA_R_8I, 4, 4,
                                       bytes, CUDA_R_8I, 4, 8, &zero, c, CUDA_R_32F, 2, 2, 2,
                                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    EXPECT(holds(c, {30, 4, 12, 4}));
    float *d = shared_with_device<float>({0, 0, 0, 0});
    EXPECT(!cublasSgemmEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &one, a, CUDA_R_32F, 2, a, CUDA_R_32F, 2,
                          &zero, d, CUDA_R_32F, 2));
    EXPECT(holds(d, {5, 11, 11, 25}));
    void **lists = shared_with_device<void *>({bytes + 4, bytes, c + 2, c});
    EXPECT(!cublasGemmBatchedEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 4, &one, lists, CUDA_R_8I, 4, lists,
                                CUDA_R_8I, 4, &one, lists + 2, CUDA_R_32F, 1, 2, CUBLAS_COMPUTE_32F,
                                CUBLAS_GEMM_DEFAULT));
    EXPECT(holds(c, {60, 4, 186, 4}));

    cublasDestroy(h);
    cublasCreate(&h);
    EXPECT(!cublasGetMathMode(h, &mode) && mode == CUBLAS_DEFAULT_MATH);
}

static void sort_by_upper_bits() {
    std::vector<int> keys(3000);
    unsigned seed = 7;
    for (int &key : keys) key = seed = seed * 1664525 + 1013904223;
    int *in = shared_with_device(keys), *out = shared_with_device(keys);
    void *scratch = nullptr;
    size_t size = 0;
    for (int pass = 0; pass < 2; pass++) {
        EXPECT(!cub::DeviceRadixSort::SortKeys(scratch, size, in, out, 3000, 24, 32));
        cudaMalloc(&scratch, size);
    }
    std::stable_sort(keys.begin(), keys.end(), [](int a, int b) { return a >> 24 < b >> 24; });
    EXPECT(holds(out, keys));
}

int main() {
    limits();
    products();
    sort_by_upper_bits();
    puts(failures ? "FAIL" : "PASS");
}
