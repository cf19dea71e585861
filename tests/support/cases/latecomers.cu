// With an argument from 0 to 12, lanes meet at a warp function although they come at different
// times. With 100 and up, lanes skip one, and that changes nothing.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
namespace cg = cooperative_groups;
#define ALL 0xffffffffu
#define SWAP(...) __shfl_xor_sync(__VA_ARGS__)

__global__ void in_rounds(const int *data, int *out) {
    int v = threadIdx.x;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int round = 0; round < 2; round++)
        if (threadIdx.x % 2 == round) v = SWAP(ALL, v, 1);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void after_continue(const int *data, int *out) {
    unsigned votes = 0;
    for (int round = 0; round < 2; round++) {
        if (data[threadIdx.x] % 2 != round) continue;
        votes = __ballot_sync(ALL, 1);
    }
    out[threadIdx.x] = votes == ALL;
}
__global__ void across_or(const int *data, int *out) {
    bool is_odd = data[threadIdx.x] % 2;
    out[threadIdx.x] = (is_odd && __any_sync(ALL, !is_odd)) || (!is_odd && __any_sync(ALL, !is_odd));
}
__device__ void swap_if(bool wanted, int &v) {
    if (wanted) v = __shfl_xor_sync(ALL, v, 1);
}
__global__ void in_callee(const int *data, int *out) {
    int v = threadIdx.x;
    for (int round = 0; round < 2; round++) swap_if(data[threadIdx.x] % 2 == round, v);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void in_two_calls(const int *data, int *out) {
    int v = threadIdx.x;
    swap_if(data[threadIdx.x] % 2, v);
    bool is_even = data[threadIdx.x + 1] % 2;
    swap_if(is_even, v);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void in_two_ifs(const int *data, int *out) {
    int v = threadIdx.x;
    if (data[threadIdx.x] % 2) v = __shfl_sync(ALL, v, threadIdx.x ^ 1);
    if (data[threadIdx.x + 1] % 2) v = __shfl_sync(ALL, v, threadIdx.x ^ 1);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void of_tile(const int *data, int *out) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    int v = threadIdx.x;
    for (int round = 0; round < 2; round++)
        if (data[threadIdx.x] % 2 == round) v = tile.shfl_xor(v, 1);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void through_memory(const int *data, int *out) {
    __shared__ int values[128];
    for (int round = 0; round < 2; round++)
        if (data[threadIdx.x] % 2 == round) {
            values[threadIdx.x] = threadIdx.x;
            __syncwarp();
            out[threadIdx.x] = values[threadIdx.x ^ 1] == (threadIdx.x ^ 1);
        }
}
__global__ void nested_matches(const int *data, int *out) {
    int v = data[threadIdx.x];
    if (v % 2) {
        if (v > 0) out[threadIdx.x] = __match_any_sync(ALL, 7) == ALL;
    } else {
        if (v >= 0) out[threadIdx.x] = __match_any_sync(ALL, 7) == ALL;
    }
}
#define REPEAT(name, count) _Pragma("unroll") for (int name = 0; name < count; name++)
__global__ void in_macros_loop(const int *data, int *out) {
    int v = threadIdx.x;
    REPEAT(round, 2) if (data[threadIdx.x] % 2 == round) v = __shfl_xor_sync(ALL, v, 1);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
#define ROUNDS for (int i = 0; i < 2; i++) if (data[threadIdx.x] % 2 == i) v = __shfl_xor_sync(ALL, v, 1);
__global__ void in_whole_macro(const int *data, int *out) {
    int v = threadIdx.x;
    ROUNDS
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}
__global__ void with_two_functions(const int *data, int *out) {
    for (int round = 0; round < 2; round++) {
        if (data[threadIdx.x] % 2 != round) continue;
        int other = __shfl_xor_sync(ALL, threadIdx.x, 1);
        out[threadIdx.x] = __all_sync(ALL, other == (threadIdx.x ^ 1));
    }
}
template <int Threads> __device__ int swapped(int v) {
    if constexpr (Threads > 32) __syncthreads();
    return __shfl_xor_sync(ALL, v, 1);
}
__global__ void behind_branches(const int *data, int *out) {
    int v = threadIdx.x;
#ifdef NOT_DEFINED
    v = 0;
#endif
#pragma unroll 2
    for (int round = 0; round < 2; round++)
        if (data[threadIdx.x] % 2 == round) v = swapped<32>(v);
    out[threadIdx.x] = v == (threadIdx.x ^ 1);
}

__global__ void with_tail(const int *data, int *out) {
    int seen = 0;
    out[threadIdx.x] = 1;
    for (int i = threadIdx.x; i < 256; i += 128)
        if (data[i] < 140) {
            seen += __shfl_sync(ALL, i, 0) == i / 32 * 32;
            out[threadIdx.x] = seen == i / 128 + 1;
        }
}
__global__ void in_groups(const int *data, int *out) {
    for (int round = 0; round < 2; round++) {
        if (data[threadIdx.x] / 4 % 2 != round) continue;
        int sum = 1;
        for (int flip = 2; flip; flip /= 2) sum += __shfl_xor_sync(ALL, sum, flip);
        out[threadIdx.x] = sum == 4;
    }
}
__global__ void with_own_masks(const int *data, int *out) {
    for (int round = 0; round < 2; round++) {
        bool is_mine = data[threadIdx.x] % 2 == round;
        unsigned mask = __ballot_sync(ALL, is_mine);
        if (is_mine) out[threadIdx.x] = __popc(__ballot_sync(mask, 1)) == 16;
    }
}
__device__ void count(int *counter) {
    unsigned peers = __match_any_sync(ALL, (size_t)counter);
    if (__ffs(peers) - 1 == threadIdx.x % 32) atomicAdd(counter, __popc(peers));
}
__global__ void merging_atomics(const int *data, int *out) {
    for (int round = 0; round < 2; round++)
        if (data[threadIdx.x] % 2 == round) count(out + threadIdx.x / 2 * 2);
}
__global__ void rows_of_eight(const int *data, int *out) {
    for (int round = 0; round < 2; round++) {
        if (data[threadIdx.x] / 8 % 2 != round) continue;
        int sum = 1;
        for (int step = 4; step; step /= 2) sum += __shfl_down_sync(ALL, sum, step);
        if (threadIdx.x % 8 == 0) out[threadIdx.x] = sum;
    }
}
__global__ void with_nothing_to_miss(const int *data, int *out) {
    for (int round = 0; round < 2; round++)
        if (data[threadIdx.x] % 2 == round) {
            out[threadIdx.x] = 1;
            __syncwarp();
        }
}
__device__ float2 __shfl_xor_sync(unsigned mask, float2 v, int flip) {
    return make_float2(__shfl_xor_sync(mask, v.x, flip), 0);
}
__global__ void among_labels(const int *data, int *out) {
    float2 v = make_float2(1, 0);
    if (data[0] < 0) goto done;
    if (data[threadIdx.x] >= 0) v = __shfl_xor_sync(ALL, v, 1);
    int (*rows)[1];
    rows = (int (*)[1])out;
    if (data[threadIdx.x] >= 0) v = __shfl_xor_sync(ALL, v, 1);
    rows[threadIdx.x][0] = v.x;
done:;
}

int main(int, char **words) {
    int *data, *out, choice = atoi(words[1]), sum = 0;
    cudaMallocManaged(&data, 256 * sizeof(int));
    cudaMallocManaged(&out, 128 * sizeof(int));
    for (int i = 0; i < 256; i++) data[i] = i, out[i / 2] = 0;
    switch (choice) {
    case 0: in_rounds<<<1, 128>>>(data, out); break;
    case 1: after_continue<<<1, 128>>>(data, out); break;
    case 2: across_or<<<1, 128>>>(data, out); break;
    case 3: in_callee<<<1, 128>>>(data, out); break;
    case 4: in_two_calls<<<1, 128>>>(data, out); break;
    case 5: in_two_ifs<<<1, 128>>>(data, out); break;
    case 6: of_tile<<<1, 128>>>(data, out); break;
    case 7: through_memory<<<1, 128>>>(data, out); break;
    case 8: nested_matches<<<1, 128>>>(data, out); break;
    case 9: in_macros_loop<<<1, 128>>>(data, out); break;
    case 10: with_two_functions<<<1, 128>>>(data, out); break;
    case 11: behind_branches<<<1, 128>>>(data, out); break;
    case 12: in_whole_macro<<<1, 128>>>(data, out); break;
    case 100: with_tail<<<1, 128>>>(data, out); break;
    case 101: in_groups<<<1, 128>>>(data, out); break;
    case 102: with_own_masks<<<1, 128>>>(data, out); break;
    case 103: merging_atomics<<<1, 128>>>(data, out); break;
    case 104: rows_of_eight<<<1, 128>>>(data, out); break;
    case 105: with_nothing_to_miss<<<1, 128>>>(data, out); break;
    case 106: among_labels<<<1, 128>>>(data, out); break;
    }
    bool has_run = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < 128; i++) sum += out[i];
    puts(has_run && sum == 128 ? "PASS" : "FAIL");
}
