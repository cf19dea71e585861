// cuRAND's device API for MTGP32, with the program's parameters. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_MTGP_H
#define HW_SUPPORT_RANDOM_MTGP_H
#include "random.h"
#if defined(HW_RANDOM) && __has_include(<hiprand/hiprand.h>)
#include <hiprand/hiprand.h>
#include <string.h>

// From Saito and Matsumoto, "Variants of Mersenne Twister suitable for graphic processors" (2013).
// A block shares a generator, and each thread takes one step of it. The types have cuRAND's
// members.
#define HW_MTGP_SETS 200
enum { HW_MTGP_WORDS = 351, HW_MTGP_RING = 1024 };

typedef struct hw_mtgp_parameters {
    int mexp, pos, sh1, sh2;
    unsigned tbl[16], tmp_tbl[16], flt_tmp_tbl[16], mask;
    unsigned char poly_sha1[21];
} hw_mtgp_parameters;

typedef struct hw_mtgp_constants {
    unsigned pos_tbl[HW_MTGP_SETS], param_tbl[HW_MTGP_SETS][16], temper_tbl[HW_MTGP_SETS][16];
    unsigned single_temper_tbl[HW_MTGP_SETS][16], sh1_tbl[HW_MTGP_SETS], sh2_tbl[HW_MTGP_SETS];
    unsigned mask[1];
} hw_mtgp_constants;

typedef struct hw_mtgp_state {
    unsigned s[HW_MTGP_RING];
    int offset, pIdx;
    hw_mtgp_constants *k;
} hw_mtgp_state;

// Copies what `made` has to the device, and frees it.
static inline hiprandStatus_t hw_mtgp_upload(void *place, void *made, size_t size) {
    if (!made)
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    hipError_t error = hipMemcpy(place, made, size, hipMemcpyHostToDevice);
    free(made);
    return error == hipSuccess ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_INITIALIZATION_FAILED;
}

static inline hiprandStatus_t hw_mtgp_make_constants(const hw_mtgp_parameters *sets,
                                                     hw_mtgp_constants *constants) {
    hw_mtgp_constants *made = (hw_mtgp_constants *)malloc(sizeof *made);
    for (int i = 0; made && i < HW_MTGP_SETS; i++) {
        made->mask[0] = sets->mask;
        made->pos_tbl[i] = sets[i].pos;
        made->sh1_tbl[i] = sets[i].sh1, made->sh2_tbl[i] = sets[i].sh2;
        memcpy(made->param_tbl[i], sets[i].tbl, sizeof sets->tbl);
        memcpy(made->temper_tbl[i], sets[i].tmp_tbl, sizeof sets->tbl);
        memcpy(made->single_temper_tbl[i], sets[i].flt_tmp_tbl, sizeof sets->tbl);
    }
    return hw_mtgp_upload(constants, made, sizeof *made);
}

// MT19937's seeding, mixed with a word that the parameters give and with a byte made of that.
static inline void hw_mtgp_seed(unsigned *words, const hw_mtgp_parameters *set, unsigned seed) {
    unsigned own = set->tbl[4] ^ set->tbl[8] << 16, folded = own + (own >> 16);
    unsigned filler = ((folded + (folded >> 8)) & 255) * 0x01010101;
    words[0] = seed;
    for (int i = 1; i <= set->mexp / 32; i++)
        words[i] = seed = (1812433253 * (seed ^ seed >> 30) + i) ^ (i == 1 ? own : filler);
}

static inline hiprandStatus_t hw_mtgp_make_states(hw_mtgp_state *states,
                                                  const hw_mtgp_parameters *sets,
                                                  hw_mtgp_constants *constants, int count,
                                                  unsigned long long seed) {
    hw_mtgp_state *made = (hw_mtgp_state *)calloc(count, sizeof *made);
    for (int i = 0; made && i < count; i++) {
        hw_mtgp_seed(made[i].s, sets + i, (unsigned)(seed ^ seed >> 32) + i + 1);
        made[i].pIdx = i, made[i].k = constants;
    }
    return hw_mtgp_upload(states, made, count * sizeof *made);
}

#ifdef __HIP__
extern "C++" {
// All threads of the block call this: each with its own step, of `steps` in all.
__device__ inline unsigned hw_mtgp_step(hw_mtgp_state *state, unsigned step, unsigned steps) {
    const hw_mtgp_constants *k = state->k;
    const unsigned set = state->pIdx, start = state->offset, middle = k->pos_tbl[set];
    auto word = [&](unsigned i) -> unsigned & {
        return state->s[(start + step + i) % HW_MTGP_RING];
    };
    unsigned made = (word(0) & k->mask[0]) ^ word(1), helper = word(middle - 1);
    made ^= made << k->sh1_tbl[set] ^ word(middle) >> k->sh2_tbl[set];
    word(HW_MTGP_WORDS) = made ^= k->param_tbl[set][made % 16];
    __syncthreads();
    if (!step)
        state->offset = (start + steps) % HW_MTGP_RING;
    __syncthreads();
    return made ^ k->temper_tbl[set][(helper ^ helper >> 8 ^ helper >> 16 ^ helper >> 24) % 16];
}

__device__ inline unsigned hw_mtgp_specific(hw_mtgp_state *state, unsigned char step,
                                            unsigned char steps) {
    return hw_mtgp_step(state, step, steps);
}

// cuRAND takes a plane of the block to have y times z threads.
__device__ inline unsigned hiprand(hw_mtgp_state *state) {
    unsigned plane = blockDim.y * blockDim.z;
    return hw_mtgp_step(state, threadIdx.x + blockDim.x * threadIdx.y + plane * threadIdx.z,
                        blockDim.x * plane);
}
HW_RANDOM_FROM_WORDS(__device__ inline, hw_mtgp_state, 0)
}
#endif

#endif
#endif
