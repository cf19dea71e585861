// Floating-point keys that are sorted by their upper bits only; a scan whose operands cannot be
// swapped, and whose prefix rocPRIM stores where the wavefront has just read.
#include <cub/cub.cuh>
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>
constexpr int COUNT = 300;

static unsigned rank_of(float x) {
    unsigned bits;
    memcpy(&bits, &x, 4);
    return (bits >> 31 ? ~bits : bits | 1u << 31) >> 23;
}

struct Then {
    __device__ uint2 operator()(uint2 a, uint2 b) const { return make_uint2(a.x * b.x, a.y * b.x + b.y); }
};

__global__ void scan() {
    using Scan = cub::BlockScan<uint2, 128, cub::BLOCK_SCAN_RAKING>;
    __shared__ Scan::TempStorage room;
    auto prefix = [](uint2) { return make_uint2(5, 9); };
    uint2 got, right = make_uint2(5, 9);
    Scan(room).ExclusiveScan(make_uint2(3, threadIdx.x + 1), got, Then(), prefix);
    for (unsigned i = 0; i < threadIdx.x; i++) right = Then()(right, make_uint2(3, i + 1));
    if (got.x != right.x || got.y != right.y) printf("FAIL in thread %u\n", threadIdx.x);
}

int main() {
    scan<<<1, 128>>>();
    float *keys, *sorted;
    int *offsets;
    void *room = nullptr;
    size_t bytes = 0;
    cudaMallocManaged(&keys, COUNT * 4), cudaMallocManaged(&sorted, COUNT * 4), cudaMallocManaged(&offsets, 12);
    for (int i = 0; i < COUNT; i++) keys[i] = (i * 37 % 101 - 50.5f) / 4, sorted[i] = 7;
    offsets[0] = 2, offsets[1] = 20, offsets[2] = COUNT;
    std::vector<float> expected(keys, keys + COUNT);
    expected[0] = expected[1] = 7;
    for (int s = 0; s < 2; s++)
        std::stable_sort(&expected[0] + offsets[s], &expected[0] + offsets[s + 1],
                         [](float a, float b) { return rank_of(a) < rank_of(b); });
    for (int turn = 0; turn < 2; turn++) {
        cub::DeviceSegmentedRadixSort::SortKeys(room, bytes, keys, sorted, COUNT, 2, offsets, offsets + 1, 23, 32);
        if (!room) cudaMalloc(&room, bytes);
    }
    puts(cudaDeviceSynchronize() == cudaSuccess && std::equal(sorted, sorted + COUNT, expected.begin()) ? "PASS" : "FAIL");
}
