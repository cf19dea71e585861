// Runs one kernel over seeded inputs with edge values, and prints a checksum for each T(...) in it,
// labelled by line. With an argument it prints every value instead.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstring>
#include <vector>
typedef unsigned long long u64;
typedef unsigned u32;
constexpr int BLOCK = 128, THREADS = 16 * BLOCK, SLOTS = 400;

__host__ __device__ inline u64 mix(u64 x) {
    x = (x + 0x9e3779b97f4a7c15ull) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ x >> 29) * 0x94d049bb133111ebull;
    return x ^ x >> 32;
}

// A word with `fraction` bits below the exponent, often near a boundary of integers or floats.
template <class Word> __device__ Word edgy(u64 seed, int fraction) {
    constexpr int width = 8 * sizeof(Word);
    u64 r = mix(seed), s = mix(r), top = (1ull << (width - 1 - fraction)) - 1;
    u64 exponents[] = {0, 0, 1, top, top - 1, top / 2, top / 2 + s % 4, top / 2 - s % 4,
                       top / 2 + s % (top / 2 < 66 ? top / 2 : 66), top / 4, top / 4 * 3 + 1,
                       top / 2 - fraction - 1, s % top, top / 2 + 1, top / 2, top / 2 + 7};
    u64 fractions[] = {0, 0, 1, ~0ull, s, s >> 7, s << (fraction - 3), 1ull << (fraction - 1)};
    return (r >> 63) << (width - 1) | exponents[r & 15] << fraction |
           (fractions[r >> 4 & 7] & ((1ull << fraction) - 1));
}

template <class To, class From> __device__ To as(From from) {
    To to = {};
    memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

// Which NaN comes out is not specified.
template <class Value> __device__ u64 canonical(Value value) { return as<u64>(value); }
__device__ inline u64 canonical(int value) { return value; }
__device__ inline u64 canonical(float value) { return value != value ? 1 : as<u32>(value); }
__device__ inline u64 canonical(double value) { return value != value ? 1 : as<u64>(value); }

struct Probe {
    u64 *values;
    int *lines;
    int slot;
    __device__ void put(int line, u64 value) {
        int id = blockIdx.x * BLOCK + threadIdx.y * blockDim.x + threadIdx.x;
        values[slot * THREADS + id] = value;
        if (id == 0) lines[slot] = line;
        slot++;
    }
};
#define T(...) probe.put(__LINE__, canonical(__VA_ARGS__));
#define INPUTS                                                                                     \
    int t = threadIdx.y * blockDim.x + threadIdx.x, id = blockIdx.x * BLOCK + t, lane = t % 32;    \
    u32 a = edgy<u32>(id, 23), b = edgy<u32>(id + 10000, 23), c = edgy<u32>(id + 20000, 23);       \
    u64 A = edgy<u64>(id, 52), B = edgy<u64>(id + 10000, 52), C = edgy<u64>(id + 20000, 52);       \
    float x = as<float>(a), y = as<float>(b), z = as<float>(c);                                    \
    double X = as<double>(A), Y = as<double>(B), Z = as<double>(C);                                \
    u32 r = mix(id + 30000), warp_r = mix(id / 32)

__global__ void run(Probe probe);

int main(int argc, char **) {
    std::vector<u64> values(SLOTS * THREADS);
    std::vector<int> lines(SLOTS);
    Probe probe = {};
    cudaMalloc(&probe.values, values.size() * 8);
    cudaMalloc(&probe.lines, SLOTS * 4);
    cudaMemset(probe.lines, 0, SLOTS * 4);
    run<<<THREADS / BLOCK, dim3(16, BLOCK / 16)>>>(probe);
    if (cudaMemcpy(lines.data(), probe.lines, SLOTS * 4, cudaMemcpyDeviceToHost) ||
        cudaMemcpy(values.data(), probe.values, values.size() * 8, cudaMemcpyDeviceToHost))
        return 1;
    for (int slot = 0, k = 0; lines[slot]; slot++) {
        k = slot && lines[slot] == lines[slot - 1] ? k + 1 : 0;
        u64 sum = 0;
        for (int i = 0; i < THREADS; i++) {
            sum = mix(sum ^ values[slot * THREADS + i]);
            if (argc > 1) printf("%d.%d[%d] %llx\n", lines[slot], k, i, values[slot * THREADS + i]);
        }
        if (argc == 1) printf("%d.%d %08x\n", lines[slot], k, (u32)sum);
    }
}
