// What nvcc accepts and clang, unaided, does not.
#include <cstdio>
#include <lanes.h>
#define QUOTED(name) #name
#include QUOTED(pair.h)

template <int count> __global__ void mirror(int *out, int past) {
    const int rows = 2;
    __shared__ Cell one, cells[rows][count / rows],
        *chosen;
    static __shared__ __align__(64) Pair<float> pairs[count];
    label: Cell __shared__ late;
    __shared__ struct { int a = 1; int b; } unnamed;
    int t = threadIdx.x;
    auto mirrored = [=] { return *pairs[count - 1 - t + past].first(); };
    pairs[t] = Pair<float>(t);
    cells[t % rows][t / rows].n = 100;
    if (t == 0) one.n = 1000, late.n = 2000, unnamed.a = 4000, chosen = &one;
    __syncthreads();
    out[t] = mirrored() + cells[1][0].n + chosen->n + late.n + unnamed.a + sizeof pairs +
             (size_t)pairs % 64 + through_shared(t + 3) + through_shared(t + 4.0) +
             Pair<int>::two(2, 0) + lane_plus_halves(0x50006);
}

int main(int argc, char **) {
    int *out;
    cudaMallocManaged(&out, 32 * sizeof(int));
    mirror<32><<<1, 32>>>(out, argc - 1);
    cudaDeviceSynchronize();
    printf("%d %d\n", out[0], out[31]);
}
