#include <cuda_runtime.h>
template <class T, int N> __global__ void k(T *) {}
__device__ int table[4];
#define SET(kernel) cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferL1)
void calls(cudaStream_t s, cudaGraph_t g, cudaGraphNode_t *nodes, float *p, int a, int b) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, k<float, 2>);
    SET((k<int, 1>));
    void *arguments[] = {&p};
    cudaLaunchKernel(k<float, 3>, a < b, b > a, /* by address */ arguments);
    cudaMallocHost(&p, 16);
    cudaHostAlloc(&p, 16, cudaHostAllocMapped);
    cudaEvent_t e;
    cudaEventCreate(&e, cudaEventDisableTiming);
    cudaStreamWaitEvent(s, e);
    cudaMemcpyToSymbolAsync(table, p, sizeof table);
    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, g);
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExecUpdate(exec, g, &info);
    cudaGraphAddDependencies(g, nodes, nodes + 1,
                             nullptr,
                             1);
    cudaGraphMemcpyNodeSetParamsToSymbol(*nodes, table, p, 4, 0, cudaMemcpyHostToDevice);
    cudaMemLocation host = {cudaMemLocationTypeHost, 0};
    cudaMemAdvise(p, 16, cudaMemAdviseSetPreferredLocation, host);
    cudaMemPrefetchAsync(p, 16, host, 0);
    static_assert(__LINE__ == 28, "lines keep their numbers");
}
const char *text(cudaError_t e) {
    switch (e) {
    case cudaErrorInvalidValue: return "value";
    case cudaErrorMpsConnectionFailed: return "MPS";
    default: return "other";
    }
}
