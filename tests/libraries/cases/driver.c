// The driver API, from C and from C++.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

static int failures;
#define EXPECT(condition) (void)((condition) || (++failures, printf("line %d\n", __LINE__)))

static int current_device(void) {
    CUdevice device = -1;
    EXPECT(!cuCtxGetDevice(&device));
    return device;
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

int main(void) {
    contexts();
    puts(failures ? "FAIL" : "PASS");
}
