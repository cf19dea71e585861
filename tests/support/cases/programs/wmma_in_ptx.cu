// PTX's wmma, in three warps with data of their own.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define OWN (threadIdx.x / 32 * 1024)

__global__ void of_f16_16(const __half *a, const __half *b, float *c) {
    asm volatile("{ .reg .b32 a<8>, b<8>, c<8>;"
        "wmma.load.a.sync.aligned.row.m16n16k16.f16 {a0, a1, a2, a3, a4, a5, a6, a7}, [%0], 32;"
        "wmma.load.b.sync.aligned.m16n16k16.col.global.f16 {b0, b1, b2, b3, b4, b5, b6, b7}, [%1], 32;"
        "wmma.load.c.sync.aligned.row.m16n16k16.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, [%2], 32;"
        "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, {a0, a1, a2, a3, a4, a5, a6, a7}, {b0, b1, b2, b3, b4, b5, b6, b7}, {c0, c1, c2, c3, c4, c5, c6, c7};"
        "wmma.store.d.sync.aligned.row.m16n16k16.f32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}, 32; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_f16_8(const __half *a, const __half *b, __half *c) {
    asm volatile("{ .reg .b32 a<8>, b<8>, c<4>;"
        "wmma.load.a.sync.aligned.col.m8n32k16.f16 {a0, a1, a2, a3, a4, a5, a6, a7}, [%0];"
        "wmma.load.b.sync.aligned.m8n32k16.row.global.f16 {b0, b1, b2, b3, b4, b5, b6, b7}, [%1];"
        "wmma.load.c.sync.aligned.col.m8n32k16.f16 {c0, c1, c2, c3}, [%2];"
        "wmma.mma.sync.aligned.col.row.m8n32k16.f16.f16 {c0, c1, c2, c3}, {a0, a1, a2, a3, a4, a5, a6, a7}, {b0, b1, b2, b3, b4, b5, b6, b7}, {c0, c1, c2, c3};"
        "wmma.store.d.sync.aligned.col.m8n32k16.f16 [%2], {c0, c1, c2, c3}; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_bf16_32(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *c) {
    asm volatile("{ .reg .b32 a<8>, b<2>, c<8>;"
        "wmma.load.a.sync.aligned.col.m32n8k16.bf16 {a0, a1, a2, a3, a4, a5, a6, a7}, [%0], 32;"
        "wmma.load.b.sync.aligned.m32n8k16.col.global.bf16 {b0, b1}, [%1], 32;"
        "wmma.load.c.sync.aligned.row.m32n8k16.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, [%2], 32;"
        "wmma.mma.sync.aligned.col.col.m32n8k16.f32.bf16.bf16.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, {a0, a1, a2, a3, a4, a5, a6, a7}, {b0, b1}, {c0, c1, c2, c3, c4, c5, c6, c7};"
        "wmma.store.d.sync.aligned.row.m32n8k16.f32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}, 32; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_s8_8(const signed char *a, const signed char *b, int *c) {
    asm volatile("{ .reg .b32 a<1>, b<4>, c<8>;"
        "wmma.load.a.sync.aligned.row.m8n32k16.s8 {a0}, [%0];"
        "wmma.load.b.sync.aligned.m8n32k16.row.global.s8 {b0, b1, b2, b3}, [%1];"
        "wmma.load.c.sync.aligned.row.m8n32k16.s32 {c0, c1, c2, c3, c4, c5, c6, c7}, [%2];"
        "wmma.mma.sync.aligned.row.row.m8n32k16.s32.s8.s8.s32 {c0, c1, c2, c3, c4, c5, c6, c7}, {a0}, {b0, b1, b2, b3}, {c0, c1, c2, c3, c4, c5, c6, c7};"
        "wmma.store.d.sync.aligned.row.m8n32k16.s32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_u8_32(const unsigned char *a, const unsigned char *b, int *c) {
    asm volatile("{ .reg .b32 a<4>, b<1>, c<8>;"
        "wmma.load.a.sync.aligned.row.m32n8k16.u8 {a0, a1, a2, a3}, [%0], 32;"
        "wmma.load.b.sync.aligned.m32n8k16.col.global.u8 {b0}, [%1], 32;"
        "wmma.load.c.sync.aligned.col.m32n8k16.s32 {c0, c1, c2, c3, c4, c5, c6, c7}, [%2], 32;"
        "wmma.mma.sync.aligned.row.col.m32n8k16.s32.u8.u8.s32 {c0, c1, c2, c3, c4, c5, c6, c7}, {a0, a1, a2, a3}, {b0}, {c0, c1, c2, c3, c4, c5, c6, c7};"
        "wmma.store.d.sync.aligned.col.m32n8k16.s32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}, 32; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_tf32_16(const float *a, const float *b, float *c) {
    asm volatile("{ .reg .b32 a<4>, b<4>, c<8>;"
        "wmma.load.a.sync.aligned.col.m16n16k8.tf32 {a0, a1, a2, a3}, [%0];"
        "wmma.load.b.sync.aligned.m16n16k8.row.global.tf32 {b0, b1, b2, b3}, [%1];"
        "wmma.load.c.sync.aligned.col.m16n16k8.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, [%2];"
        "wmma.mma.sync.aligned.col.row.m16n16k8.f32.tf32.tf32.f32 {c0, c1, c2, c3, c4, c5, c6, c7}, {a0, a1, a2, a3}, {b0, b1, b2, b3}, {c0, c1, c2, c3, c4, c5, c6, c7};"
        "wmma.store.d.sync.aligned.col.m16n16k8.f32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

__global__ void of_f64_8(const double *a, const double *b, double *c) {
    asm volatile("{ .reg .f64 a<1>, b<1>, c<2>;"
        "wmma.load.a.sync.aligned.row.m8n8k4.f64 {a0}, [%0], 32;"
        "wmma.load.b.sync.aligned.m8n8k4.row.global.f64 {b0}, [%1], 32;"
        "wmma.load.c.sync.aligned.col.m8n8k4.f64 {c0, c1}, [%2], 32;"
        "wmma.mma.sync.aligned.row.row.m8n8k4.f64.f64.f64.f64 {c0, c1}, {a0}, {b0}, {c0, c1};"
        "wmma.store.d.sync.aligned.col.m8n8k4.f64 [%2], {c0, c1}, 32; }"
        ::"l"(a + OWN), "l"(b + OWN), "l"(c + OWN) : "memory");
}

int wrong;

template <class In, class Sum>
void check(void (*kernel)(const In *, const In *, Sum *), int m, int n, int depth, const char *ways, int stride) {
    In *a, *b;
    Sum *c;
    cudaMallocManaged(&a, 3072 * sizeof *a), cudaMallocManaged(&b, 3072 * sizeof *b), cudaMallocManaged(&c, 3072 * sizeof *c);
    for (int i = 0; i < 3072; i++) a[i] = In(float(i * i % 11)), b[i] = In(float(i * 5 % 7)), c[i] = Sum(float(i % 13));
    kernel<<<1, 96>>>(a, b, c);
    wrong += cudaDeviceSynchronize() != cudaSuccess;
    for (int own = 0; own < 3072; own += 1024)
        for (int i = 0; i < m * n; i++) {
            auto at = [&](char way, int row, int column, int rows, int columns) {
                return own + (way == 'r' ? row * (stride ? stride : columns) + column : column * (stride ? stride : rows) + row);
            };
            int place = at(ways[2], i / n, i % n, m, n);
            float sum = place % 13;
            for (int k = 0; k < depth; k++)
                sum += (float)a[at(ways[0], i / n, k, m, depth)] * (float)b[at(ways[1], k, i % n, depth, n)];
            wrong += (float)c[place] != sum;
        }
}

int main() {
    check(of_f16_16, 16, 16, 16, "rcr", 32);
    check(of_f16_8, 8, 32, 16, "crc", 0);
    check(of_bf16_32, 32, 8, 16, "ccr", 32);
    check(of_s8_8, 8, 32, 16, "rrr", 0);
    check(of_u8_32, 32, 8, 16, "rcc", 32);
    check(of_tf32_16, 16, 16, 8, "crc", 0);
    check(of_f64_8, 8, 8, 4, "rrc", 32);
    puts(wrong ? "FAIL" : "PASS");
}
