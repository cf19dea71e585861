// Prints the architecture and the warp size, as a kernel has them and as the host is told.
#include <cstdio>
struct Settings { int warpSize, major; };
__global__ void look(int *seen) {
#ifdef __CUDA_ARCH__
    seen[0] = __CUDA_ARCH__, seen[1] = warpSize;
#endif
}
int main() {
    int *seen, major, minor, width, runtime, driver;
    cudaMallocManaged(&seen, 8);
    look<<<1, 1>>>(seen);
    cudaDeviceSynchronize();
    printf("%d %d\n", seen[0], seen[1]);

    cudaDeviceProp x;
    auto ask = cudaGetDeviceProperties;
    ask(&x, 0);
    printf("%d %d\n", x.major * 100 + x.minor * 10, x.warpSize);
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
    cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
    printf("%d %d\n", major * 100 + minor * 10, width);
    cudaFuncAttributes kernel;
    cudaFuncGetAttributes(&kernel, look);
    printf("%d %d\n", kernel.binaryVersion * 10, width);

    Settings prop = {64, 3};
    cudaRuntimeGetVersion(&runtime), cudaDriverGetVersion(&driver);
    printf("own %d %d, versions %d %d\n", prop.warpSize, prop.major, runtime == CUDART_VERSION, driver >= runtime);
}
