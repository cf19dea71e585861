// CUDA 11's references. Their settings count from the next launch on, whenever they are made.
#include <cstdio>
typedef texture<unsigned char, 2, cudaReadModeNormalizedFloat> Bytes;
static Bytes image;
texture<int2, cudaTextureType1D> pairs;
surface<void, cudaSurfaceType2D> canvas;

__global__ void draw() { surf2Dwrite(0xff993300u, canvas, 0, 1); }
__global__ void sample(float *out, unsigned long long *object) {
    out[0] = tex2D(image, 2.0f, 1.5f);
    out[1] = tex2Dgather(image, 2.0f, 1.0f).y;
    out[2] = tex1Dfetch(pairs, 1).y + tex1Dfetch(pairs, 2).x;
    out[3] = tex1Dfetch<int2>((cudaTextureObject_t)(unsigned)*object | *object >> 32 << 32, 0).y;
}

template <class Reference> void filter(Reference &any) { any.filterMode = cudaFilterModeLinear; }

int main() {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned char>();
    int2 numbers[3] = {{1, 2}, {3, 4}, {5, 6}}, *memory;
    float *out;
    unsigned long long *object;
    int wrong = cudaMallocArray(&array, &format, 4, 2, cudaArraySurfaceLoadStore);
    wrong |= cudaMalloc(&memory, sizeof numbers) | cudaMallocManaged(&out, 32) | cudaMallocManaged(&object, 8);
    wrong |= cudaMemcpy(memory, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {};
    cudaTextureDesc how = {};
    resource.resType = cudaResourceTypeLinear, resource.res.linear = {memory, pairs.channelDesc, sizeof numbers};
    wrong |= cudaCreateTextureObject(object, &resource, &how, nullptr);
    wrong |= cudaBindSurfaceToArray(canvas, array) | cudaBindTextureToArray(image, array);
    wrong |= cudaBindTexture(0, pairs, memory, 2 * sizeof(int2));
    draw<<<1, 1>>>();
    sample<<<1, 1>>>(out, object);
    filter(image);
    wrong |= cudaBindTexture(0, &pairs, memory, &pairs.channelDesc);
    sample<<<1, 1>>>(out + 4, object);
    wrong |= cudaUnbindTexture(image) | cudaUnbindTexture(&pairs) | cudaDeviceSynchronize();
    float right[] = {0.6f, 0.6f, 4, 2, 0.4f, 0.6f, 9, 2};
    for (int i = 0; i < 8; i++) wrong |= !(fabsf(out[i] - right[i]) < 1e-3f);
    puts(wrong ? "FAIL" : "PASS");
}
