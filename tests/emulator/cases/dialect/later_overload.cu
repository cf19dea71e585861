// If all templates were parsed late for the sake of the faulty ones,
// `call` would see the later `pick`, and return 2.
#ifdef __CUDA_ARCH__
__device__ int seven() { return 7; }
template <class Value> struct never_used {
    Value value;
    __device__ never_used() : value(missing) {}
    __device__ Value get() {
#pragma unroll
        for (int i = 0; i < 2; i++) {}
#if 1
        return __shfl_sync(~0u, misspelt, 0);
#endif
    }
};
#define DEFINE(name) \
    template <class Value> __device__ Value name(Value x) { \
        return x + undeclared(1); \
    }
DEFINE(never_called)
#else
int seven() { return 0; }
#endif
__global__ void k(int *out) { *out = seven(); }
int pick(double) { return 1; }
template <class Value> int call(Value) { return pick(0); }
int pick(int) { return 2; }
int main() { return 10 + call(0); }
