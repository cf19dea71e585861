// No one hipblas.h has both sets of enumerators, so this declares the functions itself.
#include <hip/hip_runtime.h>
#include <cstdio>
extern "C" int hipblasCreate(void **), hipblasSgemm(void *, int, int, int, int, int, const float *, const float *, int, const float *, int, const float *, float *, int),
    hipblasGemmEx(void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int, const void *, void *, int, int, int, int);
int main() {
    enum { PLAIN = 111, TRANSPOSED = 112, OLD_16F = 150, OLD_32F = 151, NEW_16F = 2, NEW_32F = 0, COMPUTE_32F = 2, DEFAULT = 160 };
    float *a, one = 1, zero = 0;
    _Float16 *h;
    void *handle;
    hipMallocManaged(&a, 64), hipMallocManaged(&h, 8), hipblasCreate(&handle);
    for (int i = 0; i < 4; i++) h[i] = a[i] = i + 1;
    hipblasSgemm(handle, PLAIN, TRANSPOSED, 2, 2, 2, &one, a, 2, a, 2, &zero, a + 4, 2);
    hipblasGemmEx(handle, PLAIN, PLAIN, 2, 2, 2, &one, h, OLD_16F, 2, h, OLD_16F, 2, &zero, a + 8, OLD_32F, 2, OLD_32F, DEFAULT);
    hipblasGemmEx(handle, TRANSPOSED, PLAIN, 2, 2, 2, &one, h, NEW_16F, 2, h, NEW_16F, 2, &zero, a + 12, NEW_32F, 2, COMPUTE_32F, DEFAULT);
    for (int i = 4; i < 16; i++) printf("%g ", a[i]);
    printf("%d\n", hipblasSgemm(handle, PLAIN, PLAIN, 2, 2, 2, &one, a, 1, a, 2, &zero, a + 4, 2));
}
