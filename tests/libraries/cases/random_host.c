// Prints what cuRAND's host API generates. With ON_DEVICE the generator is a device's.
#include <cuda_runtime_api.h>
#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 270000 };
static void *results;

static void show(int call, size_t count, curandStatus_t status) {
    unsigned long long exact = 0;
    double near = 0;
    size_t words = status ? 0 : call > 2 ? 0 : call == 2 ? 2 * count : count;
#ifdef ON_DEVICE
    cudaDeviceSynchronize();
#endif
    for (size_t i = 0; i < words; i++) exact = exact * 1000003 + ((unsigned *)results)[i];
    for (size_t i = count > 40 ? count - 40 : 0; !status && call > 2 && i < count; i++)
        near += (call % 2 ? ((float *)results)[i] : ((double *)results)[i]) * (1 + i % 7);
    printf("%d %llu %.4f\n", status ? -call : call, exact, near);
}

static void generate(curandGenerator_t g, int call, size_t count) {
    float *f = (float *)results;
    double *d = (double *)results;
    show(call, count,
         call == 0   ? curandGenerate(g, (unsigned *)results, count)
         : call == 1 ? curandGenerateUniform(g, f, count)
         : call == 2 ? curandGenerateUniformDouble(g, d, count)
         : call == 3 ? curandGenerateNormal(g, f, count, 1, 2)
         : call == 4 ? curandGenerateNormalDouble(g, d, count, 1, 2)
         : call == 5 ? curandGenerateLogNormal(g, f, count, 0.5f, 0.25f)
                     : curandGenerateLogNormalDouble(g, d, count, 0.5, 0.25));
}

int main(void) {
    const curandRngType_t types[] = {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_MRG32K3A,
                                     CURAND_RNG_PSEUDO_PHILOX4_32_10};
    for (int t = 0; t < 3; t++) {
        curandGenerator_t g;
#ifdef ON_DEVICE
        cudaMallocManaged(&results, MOST * sizeof(double), cudaMemAttachGlobal);
        curandCreateGenerator(&g, types[t]);
#else
        results = malloc(MOST * sizeof(double));
        curandCreateGeneratorHost(&g, types[t]);
#endif
        generate(g, 0, 5);
        curandSetPseudoRandomGeneratorSeed(g, 0x123456789ull);
        for (int call = 0; call < 7; call++) generate(g, call, 7), generate(g, call, 9002);
        generate(g, 2, MOST);
        curandSetPseudoRandomGeneratorSeed(g, 99);
        generate(g, 1, 5000);
        curandSetGeneratorOffset(g, 123456789012345ull);
        generate(g, 4, 10), generate(g, 0, 90000);
        curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_LEGACY);
        generate(g, 0, 9000);
        curandGenerateSeeds(g);
        generate(g, 1, 6);
        curandSetPseudoRandomGeneratorSeed(g, 99);
        generate(g, 0, 6);
        curandDestroyGenerator(g);
    }
    int version;
    curandGetVersion(&version);
    return version != CURAND_VERSION;
}
