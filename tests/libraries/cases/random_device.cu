// Prints what cuRAND's device API draws, a line for each generator and start.
#include <cstdio>
#include <initializer_list>
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
typedef unsigned long long Wide;

// Exact results go into one checksum. Deviates are summed with weights, as their last bits vary.
struct Tally {
    Wide exact;
    double near;
    int count;
    __device__ void bits(Wide x) { exact = exact * 1000003 + x; }
    __device__ void bits4(uint4 w) { bits(w.x), bits(w.y), bits(w.z), bits(w.w); }
    __device__ void same(double x) { bits(__double_as_longlong(x)); }
    __device__ void close(double x) { near += x * (1 + ++count % 7); }
    template <class Pair> __device__ void close2(Pair p) { close(p.x), close(p.y); }
    template <class Four> __device__ void close4(Four p) { close2(p), close(p.z), close(p.w); }
};

template <class State> __device__ void skip(unsigned count, State *s) { skipahead(count, s); }
__device__ void skip(unsigned, curandStateMtgp32 *) {}

template <class State> __device__ void singles(State *s, Tally &t) {
    for (int i = 0; i < 6; i++) {
        t.bits(curand(s)), t.same(curand_uniform(s)), t.same(curand_uniform_double(s));
        for (int k = 0; k <= i % 3; k++) t.close(curand_normal(s)), t.close(curand_normal_double(s));
        for (int k = 0; k <= i % 2; k++)
            t.close(curand_log_normal(s, 0.5f, 0.25f)), t.close(curand_log_normal_double(s, 0.5, 0.25));
        skip(i * 301, s);
    }
    for (double mean : {0.5, 40., 64., 333.3, 999., 1000., 4000., 9000.})
        for (int i = 0; i < 20; i++) t.bits(curand_poisson(s, mean));
}

template <class State> __device__ void pseudo(State *s, Wide seed, Wide start, Tally &t) {
    curand_init(seed, start, start * 3, s);
    singles(s, t);
    t.close2(curand_normal2(s)), t.close2(curand_normal2_double(s));
    t.close2(curand_log_normal2(s, 0.f, 0.5f)), t.close2(curand_log_normal2_double(s, 0., 0.5));
    skipahead_sequence(start / 5 + 1, s);
    t.bits(curand(s)), t.bits(sizeof *s);
}

__device__ void fours(curandStatePhilox4_32_10_t *s, Tally &t) {
    for (int i = 0; i < 4; i++) {
        uint4 w = curand4(s);
        float4 u = curand_uniform4(s);
        double2 d = curand_uniform2_double(s);
        t.bits4(w), t.same(u.x), t.same(u.w), t.same(d.x), t.same(d.y);
        t.close4(curand_uniform4_double(s)), t.close4(curand_normal4(s)), t.close4(curand_normal4_double(s));
        t.close4(curand_log_normal4(s, 0.f, 0.5f)), t.close4(curand_log_normal4_double(s, 0., 0.5));
        for (double mean : {3., 200., 5000.})
            t.bits4(curand_poisson4(s, mean)), t.close(curand_normal_double(s));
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

__global__ void draw_together(curandStateMtgp32 *states, Tally *all) {
    unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    Tally &t = all[blockIdx.x * threads + thread];
    singles(states + blockIdx.x, t);
    t.bits(curand_mtgp32_specific(states + blockIdx.x, threads - 1 - thread, threads));
    t.bits(curand(states + blockIdx.x)), t.bits(sizeof *states + sizeof *states->k);
}

// Any parameters show that the recurrence is the same, though these make a poor generator.
void mtgp(Wide seed, dim3 block) {
    static mtgp32_params_fast_t sets[CURAND_NUM_MTGP32_PARAMS];
    unsigned word = 1;
    auto next = [&] { return word = word * 2891336453u + 12345; };
    for (auto &set : sets) {
        set.mexp = 11213, set.mask = 0xfff80000;
        set.pos = 3 + next() % 90, set.sh1 = 1 + next() % 29, set.sh2 = 1 + next() % 19;
        for (int i = 0; i < 16; i++) set.tbl[i] = next(), set.tmp_tbl[i] = next();
    }
    curandStateMtgp32 *states;
    mtgp32_kernel_params *constants;
    Tally *t, sum = {};
    unsigned count = 2 * block.x * block.y;
    cudaMalloc(&states, 2 * sizeof *states), cudaMalloc(&constants, sizeof *constants);
    cudaMallocManaged(&t, count * sizeof *t), cudaMemset(t, 0, count * sizeof *t);
    curandMakeMTGP32Constants(sets, constants);
    curandMakeMTGP32KernelState(states, sets, constants, 2, seed);
    draw_together<<<2, block>>>(states, t);
    cudaDeviceSynchronize();
    for (unsigned i = 0; i < count; i++) sum.exact = sum.exact * 31 + t[i].exact, sum.near += t[i].near;
    printf("mtgp %llu %.3f\n", sum.exact, sum.near / count);
}

int main() {
    mtgp(1234, 256), mtgp(0x0123456789abcdef, dim3(7, 3));
    const Wide starts[][2] = {{1234, 0}, {0, 77}, {0x0123456789abcdef, 0x3ffffffffffull}};
    for (auto start : starts) {
        Tally *t;
        cudaMallocManaged(&t, 8 * sizeof *t), cudaMemset(t, 0, 8 * sizeof *t);
        draw<<<1, 1>>>(start[0], start[1], t);
        cudaDeviceSynchronize();
        for (int i = 0; i < 8; i++) printf("%d %llu %.4f\n", i, t[i].exact, t[i].near);
    }
}
