// Every edge rule, with and without filtering and normalized coordinates.
#include <cstdio>
constexpr int W = 8, H = 4, N = 23;
__global__ void sample(cudaTextureObject_t t, float scale, float *out) {
    out[threadIdx.x] = tex2D<float>(t, (threadIdx.x * 0.875f - 5) * scale / W, (threadIdx.x * 0.375f - 2) * scale / H);
}
__global__ void others(cudaTextureObject_t linear, cudaTextureObject_t bytes, cudaTextureObject_t cube, float *out) {
    int t = threadIdx.x;
    out[t] = tex1Dfetch<int2>(linear, t - 2).y + tex1Dfetch<float4>(bytes, t).z * 255 * 1000 + tex3D<float>(cube, t % 4 + 0.5f, t / 4 * 0.5f, 1.25f);
}
static void show(const char *name, const float *out) {
    printf("%s %d:", name, cudaDeviceSynchronize());
    for (int i = 0; i < N; i++) printf(" %.2f", out[i]);
    puts("");
}
static cudaTextureObject_t make(cudaResourceDesc source, cudaTextureDesc how) {
    cudaTextureObject_t t = 0;
    if (cudaCreateTextureObject(&t, &source, &how, nullptr)) puts("refused");
    return t;
}
int main() {
    float image[W * H], *out;
    for (int i = 0; i < W * H; i++) image[i] = i * i % 37;
    cudaMallocManaged(&out, N * sizeof(float));
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc source = {};
    cudaMallocArray(&source.res.array.array, &format, W, H);
    cudaMemcpy2DToArray(source.res.array.array, 0, 0, image, W * 4, W * 4, H, cudaMemcpyHostToDevice);
    for (int mode = 0; mode < 16; mode++) {
        cudaTextureDesc how = {};
        how.addressMode[0] = how.addressMode[1] = cudaTextureAddressMode(mode % 4);
        how.filterMode = cudaTextureFilterMode(mode / 4 % 2);
        how.normalizedCoords = mode / 8;
        sample<<<1, N>>>(make(source, how), mode / 8 ? 1 : W, out);
        show(mode / 8 ? "normalized" : "texels", out);
    }
    int numbers[32], *memory;
    for (int i = 0; i < 32; i++) numbers[i] = i * 0x010101 % 0x3fffff;
    cudaMalloc(&memory, sizeof numbers);
    cudaMemcpy(memory, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    cudaResourceDesc pairs = {cudaResourceTypeLinear}, bytes = pairs, cube = {};
    pairs.res.linear = {memory, cudaCreateChannelDesc<int2>(), sizeof numbers};
    bytes.res.linear = {memory, cudaCreateChannelDesc<uchar4>(), sizeof numbers};
    cudaMalloc3DArray(&cube.res.array.array, &format, make_cudaExtent(4, 4, 2));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(image, 16, 4, 4);
    copy.dstArray = cube.res.array.array;
    copy.extent = make_cudaExtent(4, 4, 2);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    cudaTextureDesc plain = {}, scaled = {}, smooth = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    scaled.readMode = cudaReadModeNormalizedFloat;
    others<<<1, N>>>(make(pairs, plain), make(bytes, scaled), make(cube, smooth), out);
    show("others", out);
}
