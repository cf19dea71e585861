// PTX whose text comes from macros, #if and constant operands. Each form must keep its meaning.
#include <cstdio>
#define QUOTED(x) #x
#define EXPANDED(x) QUOTED(x)
#define AMOUNT 3
#if __CUDA_ARCH__ >= 700
#define HINT(size) ".L2::" #size "B"
#define SIGN "s"
#else
#define HINT(size)
#define SIGN "u"
#endif
#define BINARY(name, op, type, constraint) \
    __device__ int name(int a, int b) { \
        int d; \
        asm(#op "." type " %0, %1, %2;" : "=" constraint(d) : constraint(a), constraint(b)); \
        return d; \
    }
#define OF_WORDS(name, op) BINARY(name, op, SIGN "32", "r")
OF_WORDS(least, min)
OF_WORDS(most, max)
BINARY(shifted, shl, "b32", "r")

#define ON_DEVICE __device__ __forceinline__
ON_DEVICE float unseen(float value) {
    asm volatile("" : "+f"(value));
    asm volatile("fence.acq_rel.gpu;");
    return value;
}

template <int Count> __device__ int second_word(const int *p) {
    int a, b;
    asm("ld.global.v%3.s32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(p), "n"(Count));
    return b;
}

template <bool Up> struct mode { static constexpr char text[] = ".rpi"; };
template <> struct mode<false> { static constexpr char text[] = ".rmi"; };
template <bool Up> __device__ int whole(float x) {
    int d;
    asm("cvt%2.s32.f32 %0, %1;" : "=r"(d) : "f"(x), "C"(mode<Up>::text));
    return d;
}

__global__ void k(const int *in, int *out) {
    out[0] = least(in[0], in[1]), out[1] = most(in[0], in[1]), out[2] = shifted(in[1], 2);
    asm("ld.global" HINT(128) ".s32 %0, [%1];" : "=r"(out[3]) : "l"(in));
    asm("add.s32 %0, %1, " EXPANDED(AMOUNT) ";" : "=r"(out[4]) : "r"(in[1]));
    asm volatile("mov.s32 %0, %1;"
#if AMOUNT == 1
                 "wgmma.fence.sync.aligned;"
#elif AMOUNT == 3
                 "mul.lo.s32 %0, %0, 3;"
#ifdef NEVER
                 "neg.s32 %0, %0;"
#endif
#else
                 "add.s32 %0, %0, 1;"
#endif
                 : "=r"(out[5]) : "r"(in[1]));
    asm volatile(
#if AMOUNT == 1
        "add.s32 %0, %1, %2;" : "=r"(out[8]) : "r"(1),
#else
        "sub.s32 %0, %1, %2;" : "=r"(out[8]) : "r"(in[1]),
#endif
#ifdef AMOUNT
        "n"(AMOUNT)
#else
        "n"(0)
#endif
        : "memory");
    out[6] = unseen(second_word<2>(in));
    out[7] = 10 * whole<true>(in[1] / 2.0f) + whole<false>(in[1] / 2.0f);
}

int main() {
    int *p;
    cudaMallocManaged(&p, 64);
    p[0] = -4, p[1] = 5;
    k<<<1, 1>>>(p, p + 2);
    cudaDeviceSynchronize();
    int expected[] = {-4, 5, 20, -4, 8, 15, 5, 32, 2}, ok = 1;
    for (int i = 0; i < 9; i++) ok &= p[2 + i] == expected[i];
    puts(ok ? "PASS" : "FAIL");
}
