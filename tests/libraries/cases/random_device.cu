// Prints what cuRAND's device API draws, a line for each generator and start.
#include <cstdio>
#include <curand_kernel.h>
typedef unsigned long long Wide;

// Exact results go into one checksum. Deviates are summed with weights, as their last bits vary.
struct Tally {
    Wide exact;
    double near;
    int count;
    __device__ void bits(Wide x) { exact = exact * 1000003 + x; }
    __device__ void same(double x) { bits(__double_as_longlong(x)); }
    __device__ void close(double x) { near += x * (1 + ++count % 7); }
    template <class Pair> __device__ void close2(Pair p) { close(p.x), close(p.y); }
    template <class Four> __device__ void close4(Four p) { close2(p), close(p.z), close(p.w); }
};

template <class State> __device__ void singles(State *s, Tally &t) {
    for (int i = 0; i < 6; i++) {
        t.bits(curand(s)), t.same(curand_uniform(s)), t.same(curand_uniform_double(s));
        for (int k = 0; k <= i % 3; k++) t.close(curand_normal(s)), t.close(curand_normal_double(s));
        for (int k = 0; k <= i % 2; k++)
            t.close(curand_log_normal(s, 0.5f, 0.25f)), t.close(curand_log_normal_double(s, 0.5, 0.25));
        skipahead(i * 301, s);
    }
}

template <class State> __device__ void pseudo(State *s, Wide seed, Wide start, Tally &t) {
    curand_init(seed, start, start * 3, s);
    singles(s, t);
    t.close2(curand_normal2(s)), t.close2(curand_normal2_double(s));
    t.close2(curand_log_normal2(s, 0.f, 0.5f)), t.close2(curand_log_normal2_double(s, 0., 0.5));
    t.bits(curand_poisson(s, 0.5)), t.bits(curand_poisson(s, 40.)), t.bits(curand_poisson(s, 9000.));
    skipahead_sequence(start / 5 + 1, s);
    t.bits(curand(s)), t.bits(sizeof *s);
}

__device__ void fours(curandStatePhilox4_32_10_t *s, Tally &t) {
    for (int i = 0; i < 4; i++) {
        uint4 w = curand4(s);
        float4 u = curand_uniform4(s);
        double2 d = curand_uniform2_double(s);
        t.bits(w.x), t.bits(w.y), t.bits(w.z), t.bits(w.w), t.same(u.x), t.same(u.w), t.same(d.x), t.same(d.y);
        t.close4(curand_uniform4_double(s)), t.close4(curand_normal4(s)), t.close4(curand_normal4_double(s));
        t.close4(curand_log_normal4(s, 0.f, 0.5f)), t.close4(curand_log_normal4_double(s, 0., 0.5));
        t.bits(curand(s));
    }
}

template <class Plain, class Scrambled, class Word> __device__ void quasi(Word seed, Word start, Tally *t) {
    Word directions[8 * sizeof(Word)];
    for (Word &d : directions) d = seed = seed * 2891336453u + 12345;
    Plain plain;
    Scrambled scrambled;
    curand_init(directions, start, &plain), singles(&plain, t[0]);
    curand_init(directions, seed, start, &scrambled), singles(&scrambled, t[1]);
}

__global__ void draw(Wide seed, Wide start, Tally *t) {
    curandState xorwow;
    curandStateMRG32k3a mrg;
    curandStatePhilox4_32_10_t philox;
    pseudo(&xorwow, seed, start, t[0]), pseudo(&mrg, seed, start, t[1]), pseudo(&philox, seed, start, t[2]);
    skipahead_subsequence(start, &mrg), t[1].bits(curand(&mrg));
    fours(&philox, t[3]);
    quasi<curandStateSobol32, curandStateScrambledSobol32, unsigned>(seed, start, t + 4);
    quasi<curandStateSobol64, curandStateScrambledSobol64, Wide>(seed, start, t + 6);
}

int main() {
    const Wide starts[][2] = {{1234, 0}, {0, 77}, {0x0123456789abcdef, 0x3ffffffffffull}};
    for (auto start : starts) {
        Tally *t;
        cudaMallocManaged(&t, 8 * sizeof *t), cudaMemset(t, 0, 8 * sizeof *t);
        draw<<<1, 1>>>(start[0], start[1], t);
        cudaDeviceSynchronize();
        for (int i = 0; i < 8; i++) printf("%d %llu %.4f\n", i, t[i].exact, t[i].near);
    }
}
