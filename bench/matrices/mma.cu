// The same tiles with ldmatrix and mma.sync, from lines that are in shared memory already.
#include <cuda_fp16.h>

__device__ void load(unsigned (&r)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row)));
}

extern "C" __global__ __launch_bounds__(256) void gemm(float4 *c, int depth) {
    extern __shared__ half lines[];
    int lane = threadIdx.x % 32, row = threadIdx.x / 32 * 32;
    float4 sums[2][4] = {};
#pragma unroll 1
    for (int k = 0; k < depth; k += 16) {
        unsigned a[2][4], b[2][4];
        for (int i = 0; i < 2; i++) {
            load(a[i], lines + (row + 16 * i + lane % 16) * depth + k + lane / 16 * 8);
            load(b[i],
                 lines + (256 + 16 * i + lane / 16 * 8 + lane % 8) * depth + k + lane / 8 % 2 * 8);
        }
#pragma unroll
        for (int i = 0; i < 8; i++) {
            float4 &d = sums[i / 4][i % 4];
            const unsigned *x = a[i / 4], *y = b[i % 4 / 2] + i % 2 * 2;
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                         "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                         : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
                         : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
        }
    }
    for (int i = 0; i < 8; i++)
        c[threadIdx.x * 8 + i] = sums[i / 4][i % 4];
}
