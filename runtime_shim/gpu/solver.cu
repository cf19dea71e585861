// Cholesky factors and inverses by the vendor's solver, if built with HW_WITH_SOLVER.
#include "gpu_backend.cuh"

#ifdef HW_WITH_SOLVER
#include <cusolverDn.h>

namespace hw {
namespace {

hw_status check_solver(cusolverStatus_t status, const char *action) {
    if (status == CUSOLVER_STATUS_SUCCESS)
        return HW_OK;
    return hw_fail(status == CUSOLVER_STATUS_ALLOC_FAILED ? HW_ERROR_NO_MEMORY : HW_ERROR_DEVICE,
                   "%s: %s: solver status %d", backend_name, action, static_cast<int>(status));
}

hw_status solver_create(void *stream, void **handle) {
    cusolverDnHandle_t made;
    HW_TRY(check_solver(cusolverDnCreate(&made), "creating a handle"));
    const cusolverStatus_t status = cusolverDnSetStream(made, static_cast<cudaStream_t>(stream));
    if (status == CUSOLVER_STATUS_SUCCESS)
        *handle = made;
    else
        cusolverDnDestroy(made);
    return check_solver(status, "binding a handle");
}

// The solvers are column-major, and get their lower triangle, which is our upper one.
constexpr cublasFillMode_t their_triangle = CUBLAS_FILL_MODE_LOWER;
constexpr int side = 32, rows_at_once = 8;

enum class Arrangement { up, down, down_and_clear, clear_below };

// Copies one triangle to the other, or clears one. A block takes a tile and its mirror image.
template <typename T>
__global__ void __launch_bounds__(side *rows_at_once) arrange(hw_cholesky_args c, Arrangement how) {
    __shared__ T tile[side][side + 1];
    const int64_t across = (c.n + side - 1) / side;
    const bool goes_up = how == Arrangement::up;
    for (int64_t index = blockIdx.x; index < c.batch * across * across; index += gridDim.x) {
        T *a = static_cast<T *>(c.a) + index / (across * across) * c.stride;
        const int64_t top = index / across % across * side, left = index % across * side;
        if (goes_up ? left > top : left < top)
            continue;
        const auto is_source = [&](int64_t i, int64_t j) {
            return i < c.n && j < c.n && (goes_up ? j < i : j > i);
        };
        for (int y = threadIdx.y; y < side; y += rows_at_once)
            if (is_source(top + y, left + threadIdx.x)) {
                T &element = a[(top + y) * c.lda + left + threadIdx.x];
                tile[y][threadIdx.x] = how == Arrangement::clear_below ? 0 : element;
                if (how == Arrangement::down_and_clear)
                    element = 0;
            }
        __syncthreads();
        for (int y = threadIdx.y; y < side; y += rows_at_once)
            if (is_source(top + threadIdx.x, left + y))
                a[(left + y) * c.lda + top + threadIdx.x] = tile[threadIdx.x][y];
        __syncthreads();
    }
}

template <typename T> __global__ void point_at(T **pointers, T *first, int64_t stride, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        pointers[i] = first + i * stride;
}

// Not every solver reports a diagonal that is NaN.
template <typename T> __global__ void find_nans(hw_cholesky_args c) {
    for (int64_t entry = blockIdx.x; entry < c.batch; entry += gridDim.x) {
        const T *a = static_cast<T *>(c.a) + entry * c.stride;
        for (int64_t i = threadIdx.x; i < c.n; i += blockDim.x)
            if (isnan(a[i * c.lda + i]) && atomicCAS(&c.minors[entry], 0, int(i + 1)) != 0)
                atomicMin(&c.minors[entry], int(i + 1));
    }
}

template <typename T> struct Routines;
template <> struct Routines<float> {
    static constexpr auto factor = cusolverDnSpotrf, invert = cusolverDnSpotri;
    static constexpr auto factor_room = cusolverDnSpotrf_bufferSize,
                          invert_room = cusolverDnSpotri_bufferSize;
    static constexpr auto factor_batch = cusolverDnSpotrfBatched;
};
template <> struct Routines<double> {
    static constexpr auto factor = cusolverDnDpotrf, invert = cusolverDnDpotri;
    static constexpr auto factor_room = cusolverDnDpotrf_bufferSize,
                          invert_room = cusolverDnDpotri_bufferSize;
    static constexpr auto factor_batch = cusolverDnDpotrfBatched;
};

template <typename T> struct Solver {
    using R = Routines<T>;
    hw_stream *stream;
    cusolverDnHandle_t handle;
    const hw_cholesky_args &c;

    T *matrix(int64_t entry) const { return static_cast<T *>(c.a) + entry * c.stride; }

    void start_arranging(Arrangement how) const {
        const int64_t across = (c.n + side - 1) / side;
        arrange<T>
            <<<grid_for(c.batch * across * across), dim3(side, rows_at_once), 0, native(stream)>>>(
                c, how);
    }

    hw_status one_by_one(bool inverts) const {
        int room;
        void *work;
        HW_TRY(check_solver((inverts ? R::invert_room : R::factor_room)(handle, their_triangle, c.n,
                                                                        matrix(0), c.lda, &room),
                            "sizing a workspace"));
        HW_TRY(hw_stream_scratch(stream, room * sizeof(T), &work));
        for (int64_t entry = 0; entry < c.batch; entry++)
            HW_TRY(check_solver(
                (inverts ? R::invert : R::factor)(handle, their_triangle, c.n, matrix(entry), c.lda,
                                                  static_cast<T *>(work), room, c.minors + entry),
                inverts ? "inverting" : "factoring"));
        return HW_OK;
    }

    // A part has fewer than 2^31 elements, and fits any dimension of a grid.
    hw_status in_parts() const {
        constexpr int64_t most = 65535, threads = 256;
        const int64_t fitting = INT32_MAX / (c.n * c.lda), part = fitting < most ? fitting : most;
        void *memory;
        HW_TRY(hw_stream_scratch(stream, part * sizeof(T *), &memory));
        T **pointers = static_cast<T **>(memory);
        for (int64_t first = 0; first < c.batch; first += part) {
            const int count = c.batch - first < part ? c.batch - first : part;
            point_at<<<(count + threads - 1) / threads, threads, 0, native(stream)>>>(
                pointers, matrix(first), c.stride, count);
            HW_TRY(check_solver(R::factor_batch(handle, their_triangle, c.n, pointers, c.lda,
                                                c.minors + first, count),
                                "factoring"));
        }
        return HW_OK;
    }

    hw_status run(bool inverts) const {
        if (!c.upper)
            start_arranging(Arrangement::up);
        HW_TRY(inverts || c.batch == 1 ? one_by_one(inverts) : in_parts());
        start_arranging(inverts   ? Arrangement::down
                        : c.upper ? Arrangement::clear_below
                                  : Arrangement::down_and_clear);
        const int threads = c.n > 255 ? 256 : 32;
        if (!inverts)
            find_nans<T><<<grid_for(c.batch), threads, 0, native(stream)>>>(c);
        return check_launch();
    }
};

// The solvers take 32-bit sizes, and invert only one matrix in a call.
hw_status solver_cholesky(hw_stream *stream, void *handle, const hw_cholesky_args *c,
                          bool inverts) {
    if (c->n * c->lda > INT32_MAX || (inverts && c->n <= 128 && c->batch > c->n / 4))
        return HW_ERROR_UNSUPPORTED;
    const auto solver = static_cast<cusolverDnHandle_t>(handle);
    return c->dtype == HW_F32 ? Solver<float>{stream, solver, *c}.run(inverts)
                              : Solver<double>{stream, solver, *c}.run(inverts);
}

} // namespace

void add_solver(hw_backend &table) {
    table.solver_create = solver_create;
    table.solver_destroy = [](void *handle) {
        return check_solver(cusolverDnDestroy(static_cast<cusolverDnHandle_t>(handle)),
                            "freeing a handle");
    };
    table.solver_cholesky = solver_cholesky;
}

} // namespace hw
#else
void hw::add_solver(hw_backend &) {}
#endif
