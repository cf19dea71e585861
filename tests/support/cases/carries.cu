// A carry flag that crosses functions, in chains that mix additions and subtractions.
#include "probe.h"
__device__ u32 add_cc(u32 a, u32 b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ u32 sub_cc(u32 a, u32 b) { asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ u32 addc_cc(u32 a, u32 b) { asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ u32 subc(u32 a, u32 b) { asm volatile("subc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
#define ADDC(sum, b) asm volatile("addc.u32 %0, %0, %1;" : "+r"(sum) : "r"(b))
__global__ void run(Probe probe) {
    INPUTS;
    u32 low = add_cc(a, b), middle = addc_cc(c, r), high = a;
    ADDC(high, c); T(low) T(middle) T(high)
    low = sub_cc(a, b); high = subc(c, r); T(low) T(high)
    low = sub_cc(a, r); ADDC(high, 0); T(high)
    low = add_cc(a, r); T(subc(0, 0))
    asm volatile("sub.cc.u64 %0, %0, %1;" : "+l"(A) : "l"(B)); high = addc_cc(0, 0); T(A) T(high)
}
