// Operators and functions that HIP has with other results, or for more types than CUDA.
#include <cstdio>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <type_traits>
using namespace nvcuda;

#define BACKEND_CUDA 1
#define BACKEND_HIP 2
#define BACKEND BACKEND_CUDA
#define EXPECT(...) (void)((__VA_ARGS__) || (++*wrong, printf("line %d\n", __LINE__)))
#define CALL(function, ...) function(__VA_ARGS__)
#if !defined(CUDART_CB)
#error "CUDA defines this"
#endif

template <class T> __device__ T atomicMax(T *place, T value) { return *place = -value; }
__device__ float atomicMin(float *place, double) { return *place = -77; }
template <class V, class = std::enable_if_t<std::is_same<V, float2>::value>> __device__ V operator-(V a) {
    a.y = -a.y;
    return a;
}
__device__ auto five() -> float2 { return {5}; }
__device__ int __lane_id() { return 99; }

__global__ void numbers(int *wrong, float one, float nan, float large) {
    typedef __nv_bfloat162 pair;
    EXPECT(pair(one, 300 * one) >= pair(0.f, 2.f) && !(pair(5 * one, one) > pair(0.f, 2.f)));
    EXPECT(!(pair(one, 5.f) < pair(2.f, 3.f)) && !(pair(one, 5.f) <= pair(2.f, 3.f)));
    EXPECT(!(half2(one, 2.f) != half2(1.f, 3.f)) && !(half2(one, 5.f) >= half2(2.f, 3.f)));
    half undefined = nan, many = 300 * one;
    __nv_bfloat16 million = 1e6f * one;
    EXPECT(!(undefined >= many) && !(undefined <= many) && __hisinf(half(-large)) == -1);
    EXPECT((unsigned char)many == 255 && static_cast<short>(million) == 32767 && (short)many == 300);
    cuComplex z = make_cuComplex(large, large);
    EXPECT(fabsf(cuCabsf(z) / large - 1.41421f) < 1e-4f && fabsf(cuCdivf(z, z).x - 1) < 1e-6f);
    float places[2] = {1, 1};
    atomicMax(places, 5.f), atomicMin(places + 1, 1.f);
    EXPECT(places[0] == -5 && places[1] == -77 && atomicMax(wrong, 0) >= 0);
    EXPECT((-make_float2(1, 2)).x == 1 && five().y == 0 && [] () -> int2 { return {3}; }().y == 0 && __lane_id() == 99);
#if BACKEND == BACKEND_HIP || __CUDA_ARCH__ >= 600
#else
    ++*wrong;
#endif
}

__global__ void scaled_rows(int *wrong) {
    __shared__ __align__(32) float rows[256];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::fill_fragment(sums, 1);
    float scale = threadIdx.x / 4;
    for (int i = 0; i < sums.num_elements; i++) sums.x[i] *= scale;
    wmma::store_matrix_sync(rows, sums, 16, wmma::mem_row_major);
    EXPECT(rows[threadIdx.x % 16 * 16] == threadIdx.x % 8);
}

__global__ void both_kinds(int *wrong) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[10240];
    fixed[10239 - threadIdx.x] = 2, dynamic[10239 - threadIdx.x] = 3;
    __syncthreads();
    if (!threadIdx.x) *wrong -= fixed[10238] + dynamic[10238];
}
void capture(cudaStream_t stream) { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }

int main() {
    int *wrong;
    CALL(cudaMallocHost, &wrong, 4);
    *wrong = 5;
    cudaFuncSetAttribute(both_kinds, cudaFuncAttributeMaxDynamicSharedMemorySize, 40960);
    both_kinds<<<1, 32, 40960>>>(wrong);
    numbers<<<1, 1>>>(wrong, 1, nanf(""), 1e20f);
    scaled_rows<<<1, 32>>>(wrong);
    puts(cudaDeviceSynchronize() || *wrong ? "FAIL" : "PASS");
}
