// cuFFT and hipFFT, through FFTW. A plan is an integer in the one, and a pointer in the other.
#include "emulator/runtime/blas.h"

#include <dlfcn.h>

enum { INVALID_PLAN = 1, INVALID_TYPE = 3, INVALID_VALUE = 4, INVALID_SIZE = 8 };
enum { C2C = 0x29, R2C = 0x2a, C2R = 0x2c, IN_DOUBLES = 0x40 };
enum { MOST_PLANS = 4096, FFTW_ESTIMATE_UNALIGNED = 64 | 2 };

typedef struct {
    int sizes[3], step, distance;
} side;

typedef struct {
    hw_blas *handle; // NULL if the plan is free
    int type, rank, sizes[3], batch;
    bool has_sides; // else they are dense
    side in, out;
} plan;

static plan plans[MOST_PLANS];

static plan *plan_of(int number) {
    return number > 0 && number < MOST_PLANS && plans[number].handle ? &plans[number] : NULL;
}

static void *fftw(bool in_doubles, const char *name) {
    void *library = dlopen(in_doubles ? "libfftw3.so.3" : "libfftw3f.so.3", RTLD_NOW);
    g_autofree char *symbol = g_strconcat(in_doubles ? "fftw_" : "fftwf_", name, NULL);
    void *function = library ? dlsym(library, symbol) : NULL;
    if (!function)
        hw_fail(HW_STATUS_UNMODELLED, NULL, NULL, "cuFFT and hipFFT need FFTW: %s", dlerror());
    return function;
}

static GMutex lock; // for the table, and for FFTW's planner

int cufftCreate(int *number) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (*number = 1; plan_of(*number);)
        ++*number;
    if (*number == MOST_PLANS)
        hw_emu_stop_unmodelled("so many plans for transforms");
    plans[*number] = (plan){0};
    return hw_blas_create(&plans[*number].handle, false);
}

int hipfftCreate(int *number) {
    number[1] = 0;
    return cufftCreate(number);
}

#define FFT(name, ...) BOTH(cufft##name, hipfft##name, __VA_ARGS__)

FFT(Destroy, int number) {
    return plan_of(number) && hw_emu_handle_free(g_steal_pointer(&plans[number].handle))
               ? SUCCESS
               : INVALID_PLAN;
}

FFT(SetStream, int number, void *stream) {
    return plan_of(number) ? (plans[number].handle->stream = stream, SUCCESS) : INVALID_PLAN;
}

FFT(MakePlanMany, int number, int rank, const int *sizes, const int *in, int in_step,
    int in_distance, const int *out, int out_step, int out_distance, int type, int batch,
    size_t *room) {
    plan *p = plan_of(number);
    int kind = type & ~IN_DOUBLES;
    if (!p || (kind != C2C && kind != R2C && kind != C2R))
        return p ? INVALID_TYPE : INVALID_PLAN;
    *p = (plan){p->handle,
                type,
                rank,
                {0},
                batch,
                in && out,
                {{0}, in_step, in_distance},
                {{0}, out_step, out_distance}};
    for (int i = 0; i < MIN(rank, 3); i++) {
        if ((p->sizes[i] = sizes[i]) < 1)
            return INVALID_SIZE;
        if (in && out)
            p->in.sizes[i] = in[i], p->out.sizes[i] = out[i];
    }
    if (room)
        *room = 0;
    return rank < 1 || rank > 3 || batch < 1 ? INVALID_SIZE : SUCCESS;
}

#define DENSE(number, rank, type, batch, room, ...)                                                \
    cufftMakePlanMany(number, rank, (int[]){__VA_ARGS__}, NULL, 1, 0, NULL, 1, 0, type, batch, room)

// clang-format off
FFT(MakePlan1d, int number, int x, int type, int batch, size_t *room) { return DENSE(number, 1, type, batch, room, x); }
FFT(MakePlan2d, int number, int x, int y, int type, size_t *room) { return DENSE(number, 2, type, 1, room, x, y); }
FFT(MakePlan3d, int number, int x, int y, int z, int type, size_t *room) { return DENSE(number, 3, type, 1, room, x, y, z); }
FFT(GetSize, int number, size_t *room) { return plan_of(number) ? (*room = 0, SUCCESS) : INVALID_PLAN; }
FFT(SetWorkArea, int number) { return plan_of(number) ? SUCCESS : INVALID_PLAN; }
FFT(SetAutoAllocation, int number) { return cufftSetWorkArea(number); }

#define PLANNERS(prefix) \
    int prefix##Plan1d(int *number, int x, int type, int batch) { return prefix##Create(number) ?: DENSE(*number, 1, type, batch, NULL, x); } \
    int prefix##Plan2d(int *number, int x, int y, int type) { return prefix##Create(number) ?: DENSE(*number, 2, type, 1, NULL, x, y); } \
    int prefix##Plan3d(int *number, int x, int y, int z, int type) { return prefix##Create(number) ?: DENSE(*number, 3, type, 1, NULL, x, y, z); } \
    int prefix##PlanMany(int *number, int rank, int *sizes, int *in, int in_step, int in_distance, int *out, int out_step, int out_distance, int type, int batch) { \
        return prefix##Create(number) ?: cufftMakePlanMany(*number, rank, sizes, in, in_step, in_distance, out, out_step, out_distance, type, batch, NULL); }
PLANNERS(cufft)
PLANNERS(hipfft)
// clang-format on

// Half a spectrum has n / 2 + 1 numbers along the last axis, and real ones in its place have room
// for it.
static int last_size(const plan *p, bool is_real) {
    return (p->type & ~IN_DOUBLES) == C2C || is_real ? p->sizes[p->rank - 1]
                                                     : p->sizes[p->rank - 1] / 2 + 1;
}

static side dense_side(const plan *p, bool is_real, bool is_in_place) {
    side s = {{p->sizes[0], p->sizes[1], p->sizes[2]}, 1, 1};
    s.sizes[p->rank - 1] = is_real && is_in_place ? 2 * last_size(p, false) : last_size(p, is_real);
    for (int i = 0; i < p->rank; i++)
        s.distance *= s.sizes[i];
    return s;
}

static size_t span_of(const plan *p, const side *s, bool is_real) {
    size_t last = 0;
    for (int i = 0; i < p->rank && i < (int)G_N_ELEMENTS(s->sizes); i++)
        last = last * s->sizes[i] + (i == p->rank - 1 ? last_size(p, is_real) : p->sizes[i]) - 1;
    return (size_t)(p->batch - 1) * s->distance + last * s->step + 1;
}

static int transform(int number, int type, void *from, void *to, int direction) {
    const plan *p = plan_of(number);
    if (!p || p->type != type || !from || !to || ABS(direction) != 1)
        return !p || !p->type ? INVALID_PLAN : INVALID_VALUE;
    bool in_doubles = type & IN_DOUBLES, is_from_real = (type & ~IN_DOUBLES) == R2C,
         is_to_real = (type & ~IN_DOUBLES) == C2R;
    side in = p->has_sides ? p->in : dense_side(p, is_from_real, from == to);
    side out = p->has_sides ? p->out : dense_side(p, is_to_real, from == to);
    hw_element in_type = (is_from_real ? FLOAT : COMPLEX) + in_doubles,
               out_type = (is_to_real ? FLOAT : COMPLEX) + in_doubles;
    HW_BLAS_CALL(p->handle);
    hw_blas_check("the input", from, span_of(p, &in, is_from_real) * hw_element_size(in_type));
    hw_blas_check("the output", to, span_of(p, &out, is_to_real) * hw_element_size(out_type));
    typedef void *planner(int, const int *, int, void *, const int *, int, int, void *, const int *,
                          int, int, int, unsigned);
    const char *name = is_from_real ? "plan_many_dft_r2c"
                       : is_to_real ? "plan_many_dft_c2r"
                                    : "plan_many_dft";
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    // The planners for real numbers have their flags where the other has its direction.
    void *made = ((planner *)fftw(in_doubles, name))(
        p->rank, p->sizes, p->batch, from, in.sizes, in.step, in.distance, to, out.sizes, out.step,
        out.distance, is_from_real || is_to_real ? FFTW_ESTIMATE_UNALIGNED : direction,
        FFTW_ESTIMATE_UNALIGNED);
    if (!made)
        hw_emu_stop_unmodelled("a transform with this layout");
    ((void (*)(void *))fftw(in_doubles, "execute"))(made);
    ((void (*)(void *))fftw(in_doubles, "destroy_plan"))(made);
    hw_blas_wrote(out_type, to, span_of(p, &out, is_to_real));
    return SUCCESS;
}

// clang-format off
FFT(ExecC2C, int number, void *from, void *to, int direction) { return transform(number, C2C, from, to, direction); }
FFT(ExecZ2Z, int number, void *from, void *to, int direction) { return transform(number, C2C | IN_DOUBLES, from, to, direction); }
FFT(ExecR2C, int number, void *from, void *to) { return transform(number, R2C, from, to, -1); }
FFT(ExecD2Z, int number, void *from, void *to) { return transform(number, R2C | IN_DOUBLES, from, to, -1); }
FFT(ExecC2R, int number, void *from, void *to) { return transform(number, C2R, from, to, 1); }
FFT(ExecZ2D, int number, void *from, void *to) { return transform(number, C2R | IN_DOUBLES, from, to, 1); }
// clang-format on
