// Prints what cuRAND's host API generates. With ON_DEVICE the generator is a device's.
#include <cuda_runtime_api.h>
#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 270000, TWISTER_ROUND = 8192 * 624, POISSON = 7, WIDE };
static void *results;

#ifdef __HIP_PLATFORM_AMD__
// Stands in for hipRAND, with Joe and Kuo's first three dimensions.
hiprandStatus_t hiprandGetDirectionVectors64(hiprandDirectionVectors64_t **vectors,
                                             hiprandDirectionVectorSet_t set) {
    static hiprandDirectionVectors64_t v[20000];
    v[0][0] = v[1][0] = v[2][0] = 1ull << 63;
    for (int i = 1; i < 64; i++) {
        v[0][i] = v[0][i - 1] >> 1;
        v[1][i] = v[1][i - 1] ^ v[1][i - 1] >> 1;
        v[2][i] = i == 1 ? 3ull << 62 : v[2][i - 1] ^ v[2][i - 2] ^ v[2][i - 2] >> 2;
    }
    *vectors = v;
    return set == HIPRAND_DIRECTION_VECTORS_64_JOEKUO6 ? HIPRAND_STATUS_SUCCESS
                                                       : HIPRAND_STATUS_OUT_OF_RANGE;
}
#endif

static unsigned long long checksum(const void *words, size_t count) {
    unsigned long long sum = 0;
    for (size_t i = 0; i < count; i++) sum = sum * 1000003 + ((const unsigned *)words)[i];
    return sum;
}

static void show(int call, size_t count, curandStatus_t status) {
    double near = 0;
    int is_near = call > 2 && call < POISSON;
    size_t words = status || is_near ? 0 : call == 2 || call == WIDE ? 2 * count : count;
#ifdef ON_DEVICE
    cudaDeviceSynchronize();
#endif
    for (size_t i = count > 40 ? count - 40 : 0; !status && is_near && i < count; i++)
        near += (call % 2 ? ((float *)results)[i] : ((double *)results)[i]) * (1 + i % 7);
    printf("%d %llu %.4f\n", status ? -1 - call : call, checksum(results, words), near);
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

// Each method, at the means where one gives way to the next.
static void counts(curandGenerator_t g) {
    const double means[] = {0, 0.01, 9.5, 10, 777, 1999.5, 2000, 8000, 8000.5, 400000, 400001};
    for (int i = 0; i < 11; i++) {
        size_t count = means[i] < 1e5 ? 4503 : 90;
        show(POISSON, count, curandGeneratePoisson(g, (unsigned *)results, count, means[i]));
    }
}

static curandGenerator_t create(curandRngType_t type) {
    curandGenerator_t g;
#ifdef ON_DEVICE
    curandCreateGenerator(&g, type);
#else
    curandCreateGeneratorHost(&g, type);
#endif
    return g;
}

static void dealt(curandRngType_t type) {
    curandGenerator_t g = create(type);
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
    generate(g, 2, 5000);
    curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_LEGACY);
    counts(g), generate(g, 3, 10);
    printf("seeded %d\n", !curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_SEEDED));
    generate(g, 0, 9000);
    curandDestroyGenerator(g);
}

static void twister(void) {
    curandGenerator_t g = create(CURAND_RNG_PSEUDO_MT19937);
    curandSetPseudoRandomGeneratorSeed(g, 0x123456789ull);
    printf("offset %d\n", !curandSetGeneratorOffset(g, 1));
    for (int call = 0; call < 7; call++) generate(g, call, 9001);
    counts(g), generate(g, 0, TWISTER_ROUND), generate(g, 2, 7);
    curandDestroyGenerator(g);
}

static void sobol(curandRngType_t type) {
    curandGenerator_t g = create(type);
    generate(g, 1, 5);
    printf("seed %d\n", !curandSetPseudoRandomGeneratorSeed(g, 1));
    printf("dimensions %d\n", !curandSetQuasiRandomGeneratorDimensions(g, 20001));
    curandSetQuasiRandomGeneratorDimensions(g, 3);
    for (int call = 0; call < 7; call++) generate(g, call, 3003);
    generate(g, 1, 7), counts(g);
    curandSetGeneratorOffset(g, 0xfffffff0);
    show(WIDE, 99, curandGenerateLongLong(g, (unsigned long long *)results, 99));
    curandSetGeneratorOffset(g, 0xfffffff0);
    generate(g, 2, 99);
    curandDestroyGenerator(g);
}

static void scrambled_tables(void) {
    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    unsigned *narrow_constants;
    unsigned long long *wide_constants;
    curandGetDirectionVectors32(&narrow, CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
    curandGetDirectionVectors64(&wide, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6);
    curandGetScrambleConstants32(&narrow_constants);
    curandGetScrambleConstants64(&wide_constants);
    printf("%llu %llu\n", checksum(narrow, 3 * 32), checksum(wide, 3 * 128));
    printf("%llu %llu\n", checksum(narrow_constants, 20000), checksum(wide_constants, 40000));
}

int main(void) {
#ifdef ON_DEVICE
    cudaMallocManaged(&results, TWISTER_ROUND * sizeof(unsigned), cudaMemAttachGlobal);
#else
    results = malloc(TWISTER_ROUND * sizeof(unsigned));
#endif
    dealt(CURAND_RNG_PSEUDO_DEFAULT), dealt(CURAND_RNG_PSEUDO_MRG32K3A);
    dealt(CURAND_RNG_PSEUDO_PHILOX4_32_10);
    twister();
    sobol(CURAND_RNG_QUASI_DEFAULT), sobol(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32);
    sobol(CURAND_RNG_QUASI_SOBOL64), sobol(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
    scrambled_tables();
    int version;
    curandGetVersion(&version);
    return version != CURAND_VERSION;
}
