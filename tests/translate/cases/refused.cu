#include <cuda_runtime.h>
#include <cuda_occupancy.h>
#define BOTH(name) cuda##name(p), puts(#name), name##_count++, name
#define UNUSED(name) cudaStream##name
#define FORWARD(...) cudaEventCreate(__VA_ARGS__)
void refused(cudaGraph_t g, cudaGraphNode_t *n, cudaGraphEdgeData *edges, void *p, int FreeHost, int FreeHost_count, int puts(const char *)) {
	cudaGraphAddDependencies(g, n, n + 1, edges, 1);
    BOTH(FreeHost);
    cudaRuntimeGetVersion(0);
#if 0
    cudaDeviceFlushGPUDirectRDMAWrites(0, 0);
#endif
#ifdef cudaArraySparse
#endif
#if defined(USE_ROCM)
#elif CUDA_VERSION > 11000
#endif
}
