// Constructors whose members are initialized in braces are device code like any other.
#include <cstdio>
template <class Any> struct Base { Any any; };
struct Guard : Base<int> {
    int *mutex, unused;
    __device__ Guard(int *given) : Base<int>{1}, mutex{given}, unused{} {
        while (atomicCAS(mutex, 0, 1)) {}
        __threadfence();
    }
    __device__ ~Guard() { __threadfence(), atomicExch(mutex, 0); }
};
struct Mask {
    int count;
    unsigned bits;
    __device__ Mask(int given) noexcept : count{given}, bits(0) { bits = (1u << count) - 1; }
};
__global__ void kernel(int *mutex, volatile int *total, int count) {
    Guard guard(mutex);
    *total = *total + (Mask(count).bits == ~0u);
}
int main() {
    int *both;
    cudaMallocManaged(&both, 2 * sizeof *both);
    both[0] = both[1] = 0;
    kernel<<<1, 64>>>(both, both + 1, 32);
    puts(!cudaDeviceSynchronize() && both[1] == 64 ? "PASS" : "FAIL");
}
