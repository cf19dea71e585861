#include <cuda.h>
#define DEVICE __device__ __forceinline__
#if __CUDA_ARCH__ >= 900
#define HAS_CLUSTERS 1
#else
#define HAS_CLUSTERS 0
#endif
DEVICE void fence() { asm volatile("wgmma.fence.sync.aligned;"); }
template <bool New> __global__ void chosen() { if constexpr (New) fence(); }
template __global__ void chosen<false>();
inline bool has_mode(int device) { int n; return cudaDeviceGetAttribute(&n, cudaDevAttrClusterLaunch, device) == cudaSuccess && n; }
inline cudaError_t prepare() { return cudaInitDevice(0, 0, 0); }
__global__ void switched() {
#if HAS_CLUSTERS
    asm volatile("barrier.cluster.arrive;");
#endif
}
using Descriptor = CUtensorMap;
inline CUtensorMapSwizzle swizzle() { return CU_TENSOR_MAP_SWIZZLE_32B; }
