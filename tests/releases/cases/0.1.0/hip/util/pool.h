#include <hip/hip_runtime.h>

// Version 1, patched.

inline void hipFreeOrAbort(void *p) { (void)hipFree(p); }
inline int *allocate() {
    int *memory;
    hipMalloc(&memory, sizeof *memory);
    return memory;
}

inline void release(int *memory) {
    hipFreeOrAbort(memory);
}

// The end.
