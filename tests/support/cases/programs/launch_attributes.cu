// Hints among a launch's attributes change nothing, and arguments convert to the parameters' types.
#include <cstdio>
__global__ void add(int *p, double amount) {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    p[threadIdx.x] += 2 * amount;
}
int main() {
    int *p;
    cudaMallocManaged(&p, 8);
    p[0] = p[1] = 1;
    cudaLaunchAttribute attributes[2] = {};
    attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[0].val.programmaticStreamSerializationAllowed = 1;
    attributes[1].id = cudaLaunchAttributeIgnore;
    cudaLaunchConfig_t config = {};
    config.gridDim = 1, config.blockDim = 2, config.attrs = attributes, config.numAttrs = 2;
    cudaError_t error = cudaLaunchKernelEx(&config, add, p, 3);
    cudaDeviceSynchronize();
    puts(error == cudaSuccess && error != cudaErrorNotPermitted && p[1] == 7 ? "PASS" : "FAIL");
}
