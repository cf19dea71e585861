#include <cuda_runtime.h>

// Version 1.

inline int *allocate() {
    int *memory;
    cudaMalloc(&memory, sizeof *memory);
    return memory;
}

inline void release(int *memory) {
    cudaFree(memory);
}

// The end.
