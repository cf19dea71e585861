#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define COPY(to, from, way) cudaMemcpy(to, from, 4, cudaMemcpy##way)
#define COUNTER(name) int name##_calls
#define MINE(name) cuda##name##Of
COUNTER(cudaMalloc);
int cudaSizeOf;
int pastes(void *p) {
    GPU(Malloc)(&p, 4);
    GPU(FreeHost)(p);
    JOIN(cuda, Free)(p);
    COPY(p, p, DeviceToHost);
    return cudaMalloc_calls + MINE(Size);
}
