// Floating-point keys that are sorted by their upper bits only.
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

int main() {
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
