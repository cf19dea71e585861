// Ways of writing PTX that nvcc takes. Each adds one decimal digit to the result.
#include <cstdio>
#define LAUNCH "launch.h"
#include LAUNCH

__global__ void k(unsigned *p) {
    unsigned a, b, c, d;
    p[1] = 1;
    asm volatile("ld .global/* ; */.u32 %0, [ %1 + -4 ]; // }" : "=r"(a) : "l"(p + 2) : "memory");
    asm("{.reg.b32 $r<2>; mov.b32 $r1,0b10100U; mov.b32%0,$r1;}" : "=r"(b));
    asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; mov.u32 %0, 0x12c; @! p bra L; mov.u32 %0, 0; L: }"
        : "=r"(c) : "r"(a));
    asm("{ .reg .f32 f; fma.rn.f32 f, -2.5e-1, 0fC57A0000, 3e3; cvt.rzi.u32.f32 %0, f; }" : "=r"(d));
    asm volatile("st.v2.f32 [%0], {2.5, 2e4};" : : "l"(p + 2) : "memory");
    p[0] = a + b + c + d + __uint_as_float(p[2]) * __uint_as_float(p[3]);
}

int main() {
    unsigned *p;
    cudaMallocManaged(&p, 4 * sizeof *p);
    launch(k, p);
    cudaDeviceSynchronize();
    printf("%u\n", p[0]);
}
