// Prints what curand_discrete draws, a line for each mean.
#include <cstdio>
#include <curand_kernel.h>
typedef unsigned long long Wide;

template <class State> __device__ void add(State *s, curandDiscreteDistribution_t table, Wide *sum) {
    for (int i = 0; i < 1001; i++) *sum = *sum * 1000003 + curand_discrete(s, table);
}

template <class State, class Word> __device__ void quasi(curandDiscreteDistribution_t table, Wide *sum) {
    Word directions[8 * sizeof(Word)], word = 1;
    for (Word &d : directions) d = word = word * 2891336453u + 12345;
    State s;
    curand_init(directions, word, 5, &s), add(&s, table, sum);
}

__global__ void draw(curandDiscreteDistribution_t table, Wide *sums) {
    curandState xorwow;
    curandStateMRG32k3a mrg;
    curandStatePhilox4_32_10_t philox;
    curand_init(7, 1, 2, &xorwow), add(&xorwow, table, sums);
    curand_init(7, 1, 2, &mrg), add(&mrg, table, sums);
    curand_init(7, 1, 2, &philox), add(&philox, table, sums);
    for (int i = 0; i < 100; i++) {
        uint4 four = curand_discrete4(&philox, table);
        sums[1] = (((sums[1] * 31 + four.x) * 31 + four.y) * 31 + four.z) * 31 + four.w;
    }
    quasi<curandStateScrambledSobol32, unsigned>(table, sums + 2);
    quasi<curandStateScrambledSobol64, Wide>(table, sums + 2);
}

int main() {
    const double means[] = {0, 0.01, 3, 10, 100.5, 1999, 2000, 400000, 400001};
    for (double mean : means) {
        curandDiscreteDistribution_t table;
        if (curandCreatePoissonDistribution(mean, &table) == CURAND_STATUS_OUT_OF_RANGE) {
            printf("%g is out of range\n", mean);
            continue;
        }
        Wide *sums;
        cudaMallocManaged(&sums, 3 * sizeof *sums), cudaMemset(sums, 0, 3 * sizeof *sums);
        draw<<<1, 1>>>(table, sums);
        cudaDeviceSynchronize();
        printf("%g %llu %llu %llu\n", mean, sums[0], sums[1], sums[2]);
        curandDestroyDistribution(table);
    }
}
