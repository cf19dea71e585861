// CUB's dispatch layer, as libraries call it to choose the type of the offsets.
#include <cstdio>
#include <cub/cub.cuh>
template <class Call> void with_room(Call call) {
    size_t bytes = 0;
    void *room;
    call(nullptr, bytes);
    cudaMalloc(&room, bytes);
    call(room, bytes);
    cudaDeviceSynchronize();
}
struct Add { __host__ __device__ int operator()(int a, int b) const { return a + b; } };
int main() {
    int *p, ok = cub::CurrentDevice() == 0;
    cudaMallocManaged(&p, 64 * sizeof(int));
    int given[] = {3, 9, 1, 7, 0, 1, 2, 3};
    for (int i = 0; i < 8; i++) p[i] = given[i];
    cub::DoubleBuffer<int> keys(p, p + 8), values(p + 4, p + 12);
    with_room([&](void *room, size_t &bytes) {
        cub::DispatchRadixSort<cub::SortOrder::Descending, int, int, unsigned>::Dispatch(room, bytes, keys, values, 4, 0, 32, false, 0);
    });
    ok &= p[0] == 3 && keys.Current() == p + 8 && p[8] == 9 && p[11] == 1 && p[12] == 1 && p[15] == 2;
    with_room([&](void *room, size_t &bytes) {
        cub::DispatchScan<int *, int *, Add, cub::NullType, unsigned>::Dispatch(room, bytes, p, p + 16, Add(), {}, 4, 0);
    });
    using First = cub::detail::InputValue<int>;
    with_room([&](void *room, size_t &bytes) {
        cub::DispatchScan<int *, int *, Add, First, unsigned>::Dispatch(room, bytes, p, p + 20, Add(), First(100), 4, 0);
    });
    ok &= p[16] == 3 && p[19] == 20 && p[20] == 100 && p[23] == 113;
    puts(ok ? "PASS" : "FAIL");
}
