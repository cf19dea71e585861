#include <cuda_runtime.h>
struct Base { int cudaDeviceReset(); };
#define RESET() cudaDeviceReset()
struct Leaf : Base { int f() { return RESET(); } }; int g() { return RESET(); }
__device__ float2 operator+(float2 a, float b) { return make_float2(a.x + b, a.y); }
__device__ void lock(int *mutex) { while (atomicCAS(mutex, 0, 1)) ; }
__device__ void add_high(int &a) { asm("addc.s32 %0, %0, 0;" : "+r"(a)); }
#define LOAD(type) asm("ld." #type " %0, [%1];" : "=r"(v) : "l"(p)); asm("ld.u32 %0, [%1];" #type)
__global__ void child() {}
__global__ void parent(int *mutex, int old) {
    while (atomicExch(mutex, 1) != 0) {}
    if (threadIdx.x == 0) { while (atomicCAS(mutex, 0, 1) != 0) {} }
    while (atomicCAS(mutex, old, old + 1) != old) old = *mutex;
    child<<<1, 1>>>();
    asm volatile("{ .reg .pred p; bar.red.and.pred p, 1, 64, p; }");
    asm volatile("wgmma.fence.sync.aligned;");
    asm("mov.u32 %0, %%pm0;" : "=r"(old));
}
#ifdef __HIP_PLATFORM_AMD__
#define WARP_SIZE 64
#else
#define WARP_SIZE 32
#endif
__device__ int across(int v) { return __shfl_xor_sync(~0u, v, WARP_SIZE / 2); }
