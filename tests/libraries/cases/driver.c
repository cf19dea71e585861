// The driver API, from C and from C++.
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

static int failures;
#define EXPECT(condition) (void)((condition) || (++failures, printf("line %d\n", __LINE__)))

static int current_device(void) {
    CUdevice device = -1;
    EXPECT(!cuCtxGetDevice(&device));
    return device;
}

#define FIND(name, function) cuGetProcAddress(#name, (void **)&function, 12000, 0, NULL)

#define TYPE_OF(name, version) PFN_##name##_v##version

static void entry_points(void) {
    PFN_cuCtxGetApiVersion_v3020 version_of;
    TYPE_OF(cuInit, 2000) start;
    CUresult (*wait)(void);
    CUdriverProcAddressQueryResult found;
    unsigned version = 0;
    EXPECT(!cuGetProcAddress("cuCtxGetApiVersion", (void **)&version_of, 12000, 0, &found));
    EXPECT(found == CU_GET_PROC_ADDRESS_SUCCESS && !version_of(NULL, &version) && version == 3020);
    EXPECT(!cudaGetDriverEntryPointByVersion("cuInit", (void **)&start, 12000, 0, NULL) && start(5) == 5);
    EXPECT(!cuGetProcAddress("cuMemcpyHtoD", (void **)&wait, 12000, 0, &found) && wait);
    EXPECT(!FIND(cuCtxSynchronize, wait) && !wait());
}

static void contexts(void) {
    CUcontext first, second, popped;
    CUfunc_cache cache;
    unsigned flags, version;
    int active;
    EXPECT(!cuCtxCreate(&first, NULL, 0, 0));
    EXPECT(!cuCtxCreate(&second, NULL, CU_CTX_SCHED_BLOCKING_SYNC, 1) && current_device() == 1);
    EXPECT(!cuCtxGetFlags(&flags) && flags == CU_CTX_SCHED_BLOCKING_SYNC);
    EXPECT(!cuCtxGetApiVersion(second, &version) && version == 3020);
    EXPECT(!cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1) && !cuCtxGetCacheConfig(&cache));
    EXPECT(!cuCtxSynchronize());
    EXPECT(!cuCtxPopCurrent(&popped) && popped == second && current_device() == 0);
    EXPECT(!cuDevicePrimaryCtxSetFlags(1, CU_CTX_SCHED_YIELD) && current_device() == 0);
    EXPECT(!cuDevicePrimaryCtxGetState(1, &flags, &active) && flags == CU_CTX_SCHED_YIELD);
    EXPECT(!cuCtxPopCurrent(&popped) && popped == first && !cudaGetLastError());
}

struct arena { CUdeviceptr next; };

static CUdeviceptr take(struct arena *arena, size_t size) {
    CUdeviceptr start = (arena->next + 255) & ~(CUdeviceptr)255;
    arena->next = start;
    arena->next += size;
    return start;
}

static void addresses(void) {
    struct arena arena;
    char bytes[258];
    EXPECT(!cuMemAlloc(&arena.next, 1024));
    CUdeviceptr first = take(&arena, 200), second = take(&arena, 2);
    EXPECT(second - first == 256 && second % 256 == 0 && second >> 8 == (first >> 8) + 1);
    EXPECT(!cuMemsetD8(first, 5, 258) && !cuMemsetD8(second | 1, 9, 1));
    static CUDA_MEMCPY2D copy;
    copy.srcDevice = second + 1, copy.dstDevice = first, copy.WidthInBytes = 1;
    EXPECT(!cuMemcpy2D(&copy) && !cuMemcpyDtoH(bytes, first, sizeof bytes));
    EXPECT(bytes[0] == 9 && bytes[256] == 5 && bytes[257] == 9);
    EXPECT(!cuMemFree(first));
}

int main(void) {
    contexts();
    entry_points();
    addresses();
    puts(failures ? "FAIL" : "PASS");
}
