// Stream capture with a fork and a join, graphs built by hand, updates, and pools.
#include <cstdio>
#include <cstdint>

__global__ void add(int *to, const int *from, int more) {
    to[threadIdx.x] += (from ? from[threadIdx.x] : 0) + more;
}

#define CHECK(condition) \
    if (!(condition)) return printf("FAIL at line %d\n", __LINE__), 1

static int calls;

static int captured(cudaStream_t stream, int *a, int *result) {
    cudaStream_t side;
    cudaEvent_t fork, join;
    cudaStreamCreate(&side), cudaEventCreate(&fork), cudaEventCreate(&join);
    cudaGraph_t graph;
    cudaGraphExec_t runnable = nullptr;
    for (int more = 1; more <= 2; more++) {
        int *b;
        CHECK(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        CHECK(!cudaMallocAsync(&b, 16, stream) && !cudaMemsetAsync(b, 0, 16, stream));
        cudaEventRecord(fork, stream), cudaStreamWaitEvent(side, fork);
        add<<<1, 4, 0, side>>>(b, nullptr, 10 * more);
        add<<<1, 4, 0, stream>>>(a, nullptr, more);
        cudaEventRecord(join, side), cudaStreamWaitEvent(stream, join);
        add<<<1, 4, 0, stream>>>(a, b, 0);
        cudaFreeAsync(b, stream);
        cudaMemcpyAsync(result, a, 16, cudaMemcpyDeviceToHost, stream);
        cudaLaunchHostFunc(stream, [](void *) { calls++; }, nullptr);
        size_t nodes;
        CHECK(!cudaStreamEndCapture(stream, &graph) && !cudaGraphGetNodes(graph, nullptr, &nodes) && nodes == 8);
        cudaGraphExecUpdateResultInfo why;
        CHECK(runnable ? !cudaGraphExecUpdate(runnable, graph, &why) : !cudaGraphInstantiate(&runnable, graph));
        CHECK(!cudaGraphLaunch(runnable, stream) && !cudaGraphLaunch(runnable, stream) && !cudaStreamSynchronize(stream));
    }
    CHECK(result[3] == 66 && calls == 4);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    CHECK(cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
    CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
    cudaGetLastError();
    return 0;
}

static int by_hand(cudaStream_t stream, int *a, int *result) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaGraphNode_t fill, kernel, copy;
    cudaMemsetParams set = {};
    set.dst = a, set.value = 0x1234, set.elementSize = 4, set.width = 4, set.height = 1;
    int *none = nullptr, more = 1;
    void *arguments[] = {&a, &none, &more};
    cudaKernelNodeParams launch = {};
    launch.func = (void *)add, launch.gridDim = 1, launch.blockDim = 4, launch.kernelParams = arguments;
    CHECK(!cudaGraphCreate(&graph, 0) && !cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
    CHECK(!cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, result, a, 16, cudaMemcpyDeviceToHost));
    CHECK(!cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set));
    CHECK(!cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1) && !cudaGraphInstantiate(&runnable, graph));
    more = 2;
    CHECK(!cudaGraphLaunch(runnable, stream) && !cudaStreamSynchronize(stream) && result[2] == 0x1235);
    CHECK(!cudaGraphExecKernelNodeSetParams(runnable, kernel, &launch) && !cudaGraphDestroy(graph));
    CHECK(!cudaGraphLaunch(runnable, stream) && !cudaStreamSynchronize(stream) && result[2] == 0x1236);
    return 0;
}

int main() {
    cudaStream_t stream;
    cudaMemPool_t pool;
    int *a, *result;
    uint64_t threshold = 1ull << 40, read = 0;
    cudaStreamCreate(&stream), cudaMallocHost(&result, 16);
    CHECK(!cudaDeviceGetDefaultMemPool(&pool, 0) && !cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    CHECK(!cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &read) && read == threshold);
    CHECK(!cudaMallocFromPoolAsync(&a, 16, pool, stream) && !cudaMemsetAsync(a, 0, 16, stream));
    if (!captured(stream, a, result) && !by_hand(stream, a, result))
        puts("PASS");
}
