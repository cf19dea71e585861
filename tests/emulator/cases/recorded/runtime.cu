// What the runtime API answers, above all to mistakes.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#define SHOW(...) do { int status = (__VA_ARGS__); printf("%d then %d: %s\n", status, (int)cudaGetLastError(), #__VA_ARGS__); } while (0)
#define LAUNCH(...) do { __VA_ARGS__; printf("%d: %s\n", (int)cudaGetLastError(), #__VA_ARGS__); } while (0)
__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 5;
__managed__ int both = 7;
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void add() { counter += table[1] + both++; }
__global__ void speak() { printf("%5d|%-4s|%.2f|%llx|%c|%hhd|%%|%e\n", -3, "ab", 2.5f, 1ull << 40, 'z', 44, 1e-3); }
__global__ void heap(int *out) { int *p = (int *)malloc(8); p[1] = 4; *out = p[1] + (malloc(1 << 30) == nullptr); free(p); }
__global__ void insist(int x) { assert(x); }
int main() {
    int host[16] = {}, other[16], *d, *pinned, *managed;
    size_t size;
    float ms;
    SHOW(cudaMalloc(&d, 0)); SHOW(d == nullptr); SHOW(cudaMalloc(&d, 1ull << 50)); SHOW(cudaMalloc(&d, 64)); SHOW((size_t)d % 256);
    SHOW(cudaMallocManaged(&managed, 0)); SHOW(cudaMallocManaged(&managed, 64)); SHOW(cudaMallocHost(&pinned, 64));
    SHOW(cudaFree(nullptr)); SHOW(cudaFree(host)); SHOW(cudaFree(d + 1)); SHOW(cudaFree(pinned)); SHOW(cudaFreeHost(d)); SHOW(cudaFreeHost(host));
    SHOW(cudaMemcpy(d, host, 0, cudaMemcpyHostToDevice)); SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d + 8, host, 64, cudaMemcpyHostToDevice)); SHOW(cudaMemcpy(d, host, 4, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(other, host, 4, cudaMemcpyHostToDevice)); SHOW(cudaMemcpy(other, host, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, host, 4, cudaMemcpyDeviceToHost)); SHOW(cudaMemcpy(d, host, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, d, 4, cudaMemcpyHostToDevice)); SHOW(cudaMemcpy(d + 1, d, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, pinned, 4, cudaMemcpyDeviceToDevice)); SHOW(cudaMemcpy(other, host, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpy2D(d, 4, host, 8, 8, 2, cudaMemcpyHostToDevice)); SHOW(cudaMemset(host, 0, 4)); SHOW(cudaMemset(d, 0, 68)); SHOW(cudaMemset(pinned, 0, 64));
    SHOW(cudaMemcpyToSymbol(table, host, 20)); SHOW(cudaMemcpyToSymbol(host, host, 4)); SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaGetSymbolSize(&size, table)); SHOW(size);
    LAUNCH(add<<<1, 1>>>()); SHOW(cudaMemcpyFromSymbol(host, counter, 4)); SHOW(host[0]); SHOW(both);
    LAUNCH(nothing<<<0, 1>>>()); LAUNCH(nothing<<<1, 0>>>()); LAUNCH(nothing<<<1, 1025>>>()); LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>()); LAUNCH(nothing<<<1, dim3(64, 32)>>>()); LAUNCH(bounded<<<1, 65>>>()); LAUNCH(nothing<<<1, 1, 49153>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16)); LAUNCH(nothing<<<1, 1, 1 << 16>>>());
    SHOW(cudaLaunchCooperativeKernel((void *)nothing, 1 << 20, 1024, nullptr)); SHOW(cudaSetDevice(9)); SHOW(cudaSetDevice(-1));
    cudaEvent_t a, b, untimed;
    cudaEventCreate(&a), cudaEventCreate(&b), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventQuery(a)); SHOW(cudaEventElapsedTime(&ms, a, b));
    cudaEventRecord(a), cudaEventRecord(b), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&ms, a, b)); SHOW(cudaEventElapsedTime(&ms, a, untimed));
    void *page = aligned_alloc(4096, 4096);
    SHOW(cudaHostUnregister(page)); SHOW(cudaHostRegister(page, 4096, 0)); SHOW(cudaHostRegister(page, 4096, 0)); SHOW(cudaHostUnregister(page));
    cudaPointerAttributes about;
    for (const void *p : {(void *)host, (void *)(d + 3), (void *)pinned, (void *)managed}) {
        int status = cudaPointerGetAttributes(&about, p);
        printf("%d: type %d, device %d, pointers %d %d\n", status, about.type, about.device, about.devicePointer == p, about.hostPointer == p);
    }
    LAUNCH(speak<<<1, 1>>>(); cudaDeviceSynchronize()); LAUNCH(heap<<<1, 1>>>(managed); cudaDeviceSynchronize()); SHOW(*managed);
    for (int error : {0, 1, 2, 9, 13, 21, 98, 101, 400, 700, 710, 719, 12345})
        printf("%s: %s\n", cudaGetErrorName((cudaError_t)error), cudaGetErrorString((cudaError_t)error));
    insist<<<1, 1>>>(0);
    SHOW(cudaDeviceSynchronize()); SHOW(cudaGetLastError()); SHOW(cudaMalloc(&d, 4)); SHOW(cudaGetDeviceCount(host));
}
