// A wait between two branches on the same condition is one wait, not one in each.
#include <cstdio>
__global__ void step(int *out) {
    __shared__ int cells[64];
    int t = threadIdx.x, seen = 0;
    for (int i = 0; i < out[64]; i++) {
        if (t > i) cells[t] = i;
        __syncthreads();
        if (t > i) seen += cells[63];
        __syncthreads();
    }
    if (t % 2) out[t] = 1;
    int votes = __popc(__ballot_sync(~0u, 1));
    if (t % 2) out[t] = 2;
    out[t] = seen + votes;
}
int main() {
    int *out;
    cudaMallocManaged(&out, 65 * sizeof(int));
    out[64] = 5;
    step<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    puts(out[0] == 32 && out[3] == 35 && out[63] == 42 ? "PASS" : "FAIL");
}
