// The order of the elements in wmma's fragments, as the loads show that ptxas makes for sm_80.
#include <mma.h>
#include <cstdio>
using namespace nvcuda::wmma;

// Each element is 32 * row + column. `steps` has that of the first of each pair, in lane 0.
template <class Fragment> __device__ int differs(const Fragment &f, int start, int pair, const int (&steps)[8]) {
    int wrong = 0;
    for (int i = 0; i < f.num_elements; i++) wrong += (float)f.x[i] != start + steps[i / 2] + i % 2 * pair;
    return wrong;
}

__global__ void look(const half *halves, const float *floats, int *wrong) {
    int lane = threadIdx.x % 32, along = lane / 4 * 32 + lane % 4 * 2, across = lane % 4 * 64 + lane / 4;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fragment<matrix_a, 32, 8, 16, half, row_major> tall;
    fragment<matrix_b, 8, 32, 16, half, col_major> wide;
    fragment<accumulator, 32, 8, 16, float> tall_sums;
    fragment<accumulator, 8, 32, 16, float> wide_sums;
    load_matrix_sync(a, halves, 32), load_matrix_sync(b, halves, 32);
    load_matrix_sync(tall, halves, 32), load_matrix_sync(wide, halves, 32);
    load_matrix_sync(c, floats, 32, mem_row_major);
    load_matrix_sync(tall_sums, floats, 32, mem_row_major);
    load_matrix_sync(wide_sums, floats, 32, mem_row_major);
    atomicAdd(wrong, differs(a, along, 1, {0, 256, 8, 264, 0, 256, 8, 264}) +
                     differs(b, across, 32, {0, 256, 8, 264, 0, 256, 8, 264}) +
                     differs(c, along, 1, {0, 256, 8, 264}) +
                     differs(tall, along, 1, {0, 256, 8, 264, 512, 768, 520, 776}) +
                     differs(wide, along, 1, {0, 256, 8, 264, 512, 768, 520, 776}) +
                     differs(tall_sums, along, 1, {0, 256, 512, 768}) +
                     differs(wide_sums, across, 32, {0, 8, 16, 24}));
    mma_sync(c, a, b, c);
    int row = lane / 4 + 8, column = lane % 4 * 2 + 9;
    float sum = 32 * row + column;
    for (int k = 0; k < 16; k++) sum += (32 * row + k) * (32 * k + column);
    atomicAdd(wrong, c.x[7] != sum);
}

int main() {
    half *halves;
    float *floats;
    int *wrong;
    cudaMallocManaged(&halves, 2048), cudaMallocManaged(&floats, 4096), cudaMallocManaged(&wrong, 4);
    for (int i = 0; i < 1024; i++) halves[i] = floats[i] = i;
    *wrong = 0;
    look<<<1, 96>>>(halves, floats, wrong);
    puts(cudaDeviceSynchronize() == cudaSuccess && !*wrong ? "PASS" : "FAIL");
}
