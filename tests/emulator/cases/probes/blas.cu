// cuBLAS on small whole numbers, so that every sum is exact.
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
constexpr int N = 64;
template <typename T> T *numbers(int seed) {
    T *p;
    cudaMallocManaged(&p, N * sizeof(T));
    for (int i = 0; i < N; i++) p[i] = T(float((i * seed + i / 7) % 5 - 2));
    return p;
}
template <typename T> void show(const char *name, int status, T *c) {
    cudaDeviceSynchronize();
    printf("%s %d:", name, status);
    for (int i = 0; i < 40; i++) printf(" %g", (float)c[i] + 0.0f);
    puts("");
}
int main() {
    cublasHandle_t h;
    cublasCreate(&h);
    const auto n = CUBLAS_OP_N, t = CUBLAS_OP_T;
    float two = 2, one = 1, *a = numbers<float>(3), *b = numbers<float>(4), *c = numbers<float>(1), **lists;
    double wide_two = 2, zero = 0, *dc = numbers<double>(1);
    __half half_one = 1.0f, *hc = numbers<__half>(1);
    int int_one = 1, *ic = numbers<int>(1);
    show("sgemm", cublasSgemm(h, n, t, 3, 4, 5, &two, a, 4, b, 6, &one, c, 5), c);
    show("bad leading dimension", cublasSgemm(h, n, n, 3, 4, 5, &two, a, 2, b, 6, &one, c, 5), c);
    show("dgemm", cublasDgemm(h, t, n, 4, 2, 3, &wide_two, numbers<double>(3), 3, numbers<double>(2), 4, &zero, dc, 4), dc);
    show("hgemm", cublasHgemm(h, n, n, 4, 4, 4, &half_one, numbers<__half>(3), 4, numbers<__half>(2), 4, &half_one, hc, 4), hc);
    show("strided", cublasSgemmStridedBatched(h, n, n, 2, 2, 3, &one, a, 2, 7, b, 3, 0, &one, c, 2, 5, 4), c);
    cudaMallocManaged(&lists, 6 * sizeof *lists);
    for (int i = 0; i < 2; i++) lists[i] = a + 9 * i, lists[2 + i] = b + i, lists[4 + i] = c + 20 - 20 * i;
    show("batched", cublasSgemmBatched(h, t, t, 3, 3, 3, &one, lists, 3, lists + 2, 3, &two, lists + 4, 3, 2), c);
    show("bf16", cublasGemmEx(h, t, n, 4, 4, 8, &two, numbers<__nv_bfloat16>(3), CUDA_R_16BF, 8, numbers<__nv_bfloat16>(2), CUDA_R_16BF, 8, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT), c);
    show("int8", cublasGemmEx(h, t, n, 4, 4, 16, &int_one, numbers<signed char>(3), CUDA_R_8I, 16, numbers<signed char>(2), CUDA_R_8I, 16, &int_one, ic, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT), ic);
    show("gemv", cublasSgemv(h, n, 3, 5, &two, a, 4, b, 2, &one, c, 3), c);
    show("gemv transposed", cublasSgemv(h, t, 3, 5, &two, a, 4, b, 1, &one, c, 1), c);
    show("axpy", cublasSaxpy(h, 9, &two, a, 2, c, 1), c);
    int status = cublasSdot(h, 20, a, 1, b, 2, &one);
    printf("dot %d: %g\n", status, one);
    status = cublasDotEx(h, 20, a, CUDA_R_32F, 1, b, CUDA_R_32F, 2, &two, CUDA_R_32F, CUDA_R_32F);
    printf("dot ex %d: %d\n", status, two == one);
}
