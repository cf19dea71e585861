#include <cinttypes>
#include <cstdio>
#include <cuda_runtime.h>
struct cudaGraphicsResource *picture;
struct cudaDeviceProp properties;
template <class T> struct Tile {
    int size;
    template <int N> static __device__ T pick(T *p) { return p[N]; }
    template <int N> __device__ T get(T *p) const { return p[N]; }
};
template <class T, int M> __device__ T use(T *p, int n) {
    Tile<T> tile;
    Tile<float> plain;
    bool between = tile.size<n && M>(n);
    return Tile<T>::pick<M>(p) + tile.template get<1>(p) + tile.get<2>(p) + plain.get<0>((float *)p) + between;
}
__device__ void check(cudaError_t e) { printf("%s\n", cudaGetErrorString(e)); }
__global__ void image(cudaSurfaceObject_t s, float *p, int n) {
    int corner[] = {threadIdx.x, p[0]};
    surf2Dwrite(surf2Dread<float>(s, 0, 0, cudaBoundaryModeZero), s, corner[0], 1, cudaBoundaryModeTrap);
    *p = use<float, 2>(p, n);
}
void tune(size_t n) {
    printf("%"PRIu64, (uint64_t)n);
    cudaCtxResetPersistingL2Cache();
    cudaFuncSetAttribute(image, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared);
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, n);
    cudaGraphicsResourceSetMapFlags(picture, 0);
}
#include <cuda.h>
static const char *said(cudaError_t e) { return cudaGetErrorName(e); }
static const char *said(CUresult e) { return e ? "failed" : "fine"; }
void offset(CUdeviceptr *base) { cuMemFree(*base + 8); puts(said(cuInit(0))); }
void start(uint3 grid, const uint3 &block) { image<<<grid, block>>>(0, 0, grid.x); image<<<max(1, 2), block, 0>>>(0, 0, 0); }
CUdeviceptr advance(CUdeviceptr ptr, size_t n) { return ptr + n; }
float second(const float *ptr, int base, int grid) { base += 3; image<<<grid, 1>>>(0, 0, 0); return *(ptr + 1); }
template <class Key> struct Table { int find(Key key, int from, int to); static int size; };
template <class Key> int Table<Key>::find(Key key, int from = 0, int to = sizeof(Key[2])) { return to - from; }
