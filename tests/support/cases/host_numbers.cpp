#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <cstdio>
int main() {
    __nv_bfloat16 third = 1.0 / 3, near_tie = 1.00390625 + 1e-12, huge = 1e300;
    __nv_bfloat162 pair = __floats2bfloat162_rn(1.5f, 2.5f);
    __nv_fp8_e4m3 small(third);
    third += third * third;
    printf("%a %a %a %x %g %g\n", __bfloat162float(third), (float)near_tie, (float)huge, __bfloat16_as_ushort(pair.y), __low2float(pair), (float)small);
}
