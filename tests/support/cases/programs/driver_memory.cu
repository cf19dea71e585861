// The driver API's arrays, textures, surfaces and virtual memory.
#include <cuda.h>
#include <cstdio>
#include <cstring>

__global__ void sample(CUtexObject bytes, CUtexObject cube, CUsurfObject surface, float *out) {
    out[0] = tex2D<float>(bytes, 2.0f, 1.5f);
    out[1] = tex3D<short>(cube, 1, 0, 1);
    surf2Dwrite((unsigned short)0x0709, surface, 2, 1); // two texels at once
}

int main() {
    int wrong = cuInit(0);
    CUcontext context;
    wrong |= cuDevicePrimaryCtxRetain(&context, 0) | cuCtxSetCurrent(context);

    unsigned char bytes[2][4] = {{0, 0, 0, 0}, {0, 51, 153, 255}};
    short numbers[2][2][2] = {{{1, 2}, {3, 4}}, {{5, -6}, {7, 8}}};
    CUarray flat, cube;
    CUDA_ARRAY3D_DESCRIPTOR flat_shape = {4, 2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1, CUDA_ARRAY3D_SURFACE_LDST};
    CUDA_ARRAY3D_DESCRIPTOR cube_shape = {2, 2, 2, CU_AD_FORMAT_SIGNED_INT16, 1, 0};
    wrong |= cuArray3DCreate(&flat, &flat_shape) | cuArray3DCreate(&cube, &cube_shape);
    CUDA_MEMCPY2D in = {}, back = {};
    in.srcMemoryType = back.dstMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = back.dstHost = bytes;
    in.dstMemoryType = back.srcMemoryType = CU_MEMORYTYPE_ARRAY, in.dstArray = back.srcArray = flat;
    in.srcPitch = back.dstPitch = in.WidthInBytes = back.WidthInBytes = 4, in.Height = back.Height = 2;
    CUDA_MEMCPY3D deep = {};
    deep.srcMemoryType = CU_MEMORYTYPE_HOST, deep.srcHost = numbers;
    deep.dstMemoryType = CU_MEMORYTYPE_ARRAY, deep.dstArray = cube;
    deep.srcPitch = deep.WidthInBytes = 4, deep.srcHeight = deep.Height = deep.Depth = 2;
    wrong |= cuMemcpy2D(&in) | cuMemcpy3D(&deep);

    CUDA_RESOURCE_DESC resource = {};
    CUDA_TEXTURE_DESC how = {};
    CUtexObject filtered, integers;
    CUsurfObject surface;
    resource.res.array.hArray = flat, how.filterMode = CU_TR_FILTER_MODE_LINEAR;
    wrong |= cuTexObjectCreate(&filtered, &resource, &how, nullptr) | cuSurfObjectCreate(&surface, &resource);
    resource.res.array.hArray = cube, how.filterMode = CU_TR_FILTER_MODE_POINT, how.flags = CU_TRSF_READ_AS_INTEGER;
    wrong |= cuTexObjectCreate(&integers, &resource, &how, nullptr);

    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED, kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle physical;
    CUdeviceptr range;
    size_t size;
    wrong |= cuMemGetAllocationGranularity(&size, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    wrong |= cuMemAddressReserve(&range, 2 * size, 0, 0, 0) | cuMemCreate(&physical, size, &kind, 0);
    wrong |= cuMemMap(range, size, 0, physical, 0);
    wrong |= cuMemSetAccess(range, size, &access, 1);
    sample<<<1, 1>>>(filtered, integers, surface, (float *)range);
    wrong |= cuCtxSynchronize();
    wrong |= cuMemUnmap(range, size);
    wrong |= cuMemMap(range + size, size, 0, physical, 0);
    wrong |= cuMemSetAccess(range + size, size, &access, 1);
    float out[2];
    wrong |= cuMemcpyDtoH(out, range + size, sizeof out) | cuMemcpy2D(&back);
    wrong |= cuTexObjectDestroy(filtered) | cuSurfObjectDestroy(surface);
    wrong |= cuArrayDestroy(flat) | cuMemRelease(physical);
    puts(!wrong && fabsf(out[0] - 0.4f) < 1e-3f && out[1] == -6 && bytes[1][3] == 7 ? "PASS" : "FAIL");
}
