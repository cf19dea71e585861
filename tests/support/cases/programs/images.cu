// Cubemaps, mipmaps, layers, gathering and surfaces, against the programming guide's formulas.
// The emulator has them for originals and for ports that sample in software, but not as wave32.
#include <cstdio>

#define CHECK(...) ((__VA_ARGS__) ? 0 : (printf("line %d\n", __LINE__), ++*failures))

struct Objects {
    cudaTextureObject_t pitched, cube, seamless, levels, layers, square;
    cudaSurfaceObject_t surface;
};

__global__ void pitched(Objects o, int *failures) {
    CHECK(tex2D<float>(o.pitched, 2.5f, 1.5f) == 10 && tex2D<float>(o.pitched, 2, 1) == 5.5f);
}

#ifdef IN_SOFTWARE
__global__ void sample(Objects o, int *failures) {
    // Each face has four texels, numbered along its rows.
    CHECK(texCubemap<float>(o.cube, 1, 0.5f, 0.5f) == 0 && texCubemap<float>(o.cube, -1, 0.5f, 0.5f) == 5);
    CHECK(texCubemap<float>(o.cube, 0.5f, 1, 0.5f) == 11 && texCubemap<float>(o.cube, 0.5f, -1, 0.5f) == 13);
    CHECK(texCubemap<float>(o.cube, 0.5f, 0.5f, 1) == 17 && texCubemap<float>(o.cube, 0.5f, -0.5f, -1) == 22);
    // On an edge lies the mean of two faces' texels, and at a corner that of three.
    CHECK(texCubemap<float>(o.seamless, 1, 0.5f, 1) == (0 + 17) / 2.0f && texCubemap<float>(o.seamless, 0.5f, -1, -1) == (15 + 22) / 2.0f);
    CHECK(fabsf(texCubemap<float>(o.seamless, 1, 1, 1) - (0 + 11 + 17) / 3.0f) < 1e-5f && texCubemap<float>(o.seamless, -1, 0, 0) == 5.5f);
    // Every texel of level n is 10 n.
    CHECK(tex2DLod<float>(o.levels, 0.5f, 0.5f, 1) == 10 && tex2DLod<float>(o.levels, 0, 0, 1.25f) == 12.5f);
    CHECK(tex2DLod<float>(o.levels, 0, 0, 9) == 20 && tex2D<float>(o.levels, 0, 0) == 0);
    CHECK(tex2DGrad<float>(o.levels, 0, 0, make_float2(0.5f, 0), make_float2(0, 0.25f)) == 10);
    float value;
    tex2DLayered(&value, o.layers, 1, 0, 2);
    CHECK(value == 9 && tex2DLayered<float>(o.layers, 0, 1, 7) == 10);
    float4 around = tex2Dgather<float4>(o.square, 1, 1);
    CHECK(around.x == 2 && around.y == 3 && around.z == 1 && around.w == 0);
    surf2Dwrite(7.0f, o.surface, 4, 1);
    surf2Dwrite(8.0f, o.surface, 8, 1, cudaBoundaryModeZero);
    surf2Dread(&value, o.surface, 40, 9, cudaBoundaryModeClamp);
    CHECK(value == 7 && surf2Dread<float>(o.surface, -4, 0, cudaBoundaryModeZero) == 0);
}
#endif

float numbers[32];
const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();

cudaTextureObject_t over(cudaResourceDesc resource, cudaTextureDesc how = {}) {
    cudaTextureObject_t object = 0;
    cudaCreateTextureObject(&object, &resource, &how, nullptr);
    return object;
}

cudaResourceDesc numbered(size_t depth, unsigned flags) {
    cudaMemcpy3DParms copy = {};
    cudaMalloc3DArray(&copy.dstArray, &format, make_cudaExtent(2, 2, depth), flags);
    copy.srcPtr = make_cudaPitchedPtr(numbers, 8, 2, 2);
    copy.extent = make_cudaExtent(2, 2, depth ? depth : 1);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    cudaResourceDesc resource = {};
    resource.res.array.array = copy.dstArray;
    return resource;
}

int main() {
    int *failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    for (int i = 0; i < 32; i++) numbers[i] = i;
    Objects o = {};
    cudaResourceDesc resource = {};
    cudaTextureDesc how = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {nullptr, format, 8, 4, 32};
    cudaMalloc(&resource.res.pitch2D.devPtr, sizeof numbers);
    cudaMemcpy(resource.res.pitch2D.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    how.filterMode = cudaFilterModeLinear;
    o.pitched = over(resource, how);
    pitched<<<1, 1>>>(o, failures);
#ifdef IN_SOFTWARE
    CHECK(!cudaGetTextureObjectResourceDesc(&resource, o.pitched) && resource.res.pitch2D.height == 4);
    o.cube = over(numbered(6, cudaArrayCubemap));
    how.seamlessCubemap = how.disableTrilinearOptimization = 1;
    o.seamless = over(numbered(6, cudaArrayCubemap), how);
    how.seamlessCubemap = 0;
    o.layers = over(numbered(3, cudaArrayLayered));
    o.square = over(numbered(0, cudaArrayTextureGather));
    resource.resType = cudaResourceTypeMipmappedArray;
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, make_cudaExtent(4, 4, 0), 99);
    cudaArray_t level;
    for (int n = 0; n < 3; n++) {
        float same[16];
        for (float &texel : same) texel = 10 * n;
        cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, n);
        CHECK(!cudaMemcpy2DToArray(level, 0, 0, same, 16, 16 >> n, 4 >> n, cudaMemcpyHostToDevice));
    }
    CHECK(cudaMemcpy2DToArray(level, 0, 0, numbers, 8, 8, 1, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 3) == cudaErrorInvalidValue);
    how.mipmapFilterMode = cudaFilterModeLinear;
    how.maxMipmapLevelClamp = 5;
    how.normalizedCoords = 1;
    o.levels = over(resource, how);
    cudaResourceDesc canvas = numbered(0, cudaArraySurfaceLoadStore);
    cudaCreateSurfaceObject(&o.surface, &canvas);
    sample<<<1, 1>>>(o, failures);
    cudaMemcpy2DFromArray(numbers, 8, canvas.res.array.array, 0, 0, 8, 2, cudaMemcpyDeviceToHost);
    CHECK(numbers[2] == 2 && numbers[3] == 7);
    CHECK(!cudaDestroySurfaceObject(o.surface) && !cudaFreeArray(canvas.res.array.array));
    CHECK(!cudaDestroyTextureObject(o.levels) && !cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
#endif
    puts(cudaDeviceSynchronize() || *failures ? "FAIL" : "PASS");
}
