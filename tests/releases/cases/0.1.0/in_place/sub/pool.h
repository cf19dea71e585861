#include <hip/hip_runtime.h>

// Version 1.

inline int *allocate() {
    int *memory;
    hipMalloc(&memory, sizeof *memory);
    return memory;
}

inline void release(int *memory) {
    hipFree(memory);
}

// The end.
