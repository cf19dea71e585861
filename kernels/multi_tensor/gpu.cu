// The multi-tensor kernels on a GPU. A list's type is a run-time value that a whole launch shares,
// so one kernel serves every mix of types.
#include "apply.cuh"

namespace hw {
namespace {

// Each functor has the layout of its rule. The masks let the compiler drop the accesses that no job
// of that operation makes.
#define DEFINE_FUNCTOR(name, lists, may_read, may_write)                                           \
    struct name##_functor {                                                                        \
        hw_##name##_rule rule;                                                                     \
        __device__ void operator()(Chunk<lists> chunk) const {                                     \
            hw_##name##_rule prepared = rule;                                                      \
            hw_##name##_prepare(&prepared, chunk.tensor);                                          \
            chunk.reads &= may_read;                                                               \
            chunk.writes &= may_write;                                                             \
            bool overflowed = false;                                                               \
            chunk.for_each([&](float *x) { overflowed |= hw_##name##_update(&prepared, x); });     \
            if (overflowed)                                                                        \
                chunk.flag_overflow();                                                             \
        }                                                                                          \
    };
HW_RULES(DEFINE_FUNCTOR)

// Folds one value from each thread of the block. Thread 0 gets the result.
template <typename T> __device__ T fold_block(bool maximum, T value) {
    __shared__ T values[chunk_threads];
    values[threadIdx.x] = value;
    for (unsigned half = chunk_threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            const T other = values[threadIdx.x + half];
            values[threadIdx.x] = value = HW_NORM_FOLD(maximum, value, other);
        }
    }
    __syncthreads();
    return value;
}

template <typename T>
__device__ double fold_range(bool maximum, const T *values, int64_t begin, int64_t end) {
    double folded = 0;
    for (int64_t i = begin + threadIdx.x; i < end; i += chunk_threads) {
        const double value = values[i];
        folded = HW_NORM_FOLD(maximum, folded, value);
    }
    return fold_block(maximum, folded);
}

struct FoldChunk {
    hw_norm_rule rule;
    float *by_chunk;

    __device__ void operator()(Chunk<1> chunk) const {
        const float scale = rule.inv_scale ? *rule.inv_scale : 1;
        float folded = 0;
        chunk.writes = 0;
        chunk.for_each([&](const float *x) {
            const float term = hw_norm_term(rule.maximum, x[0] * scale);
            folded = HW_NORM_FOLD(rule.maximum, folded, term);
        });
        folded = fold_block(rule.maximum, folded);
        if (threadIdx.x == 0)
            by_chunk[chunk.index] = folded;
    }
};

__global__ void __launch_bounds__(chunk_threads)
    fold_tensors(const detail::Batch<1> batch, const hw_norm_rule rule, const float *by_chunk,
                 double *by_tensor) {
    const double folded = fold_range(rule.maximum, by_chunk, batch.first_chunk[blockIdx.x],
                                     batch.first_chunk[blockIdx.x + 1]);
    if (threadIdx.x != 0)
        return;
    const int64_t tensor = batch.first_tensor + blockIdx.x;
    by_tensor[tensor] = folded;
    if (hw_norm_finish(&rule, tensor, folded) && batch.overflow)
        atomicExch(batch.overflow, 1);
}

__global__ void __launch_bounds__(chunk_threads)
    fold_total(const double *by_tensor, int64_t tensors, float *total) {
    const double sum = fold_range(false, by_tensor, 0, tensors);
    if (threadIdx.x == 0)
        *total = static_cast<float>(sqrt(sum));
}

hw_status norm(hw_stream *stream, const void *args) {
    const hw_job &job = *static_cast<const hw_job *>(args);
    const hw_norm_rule &rule = *static_cast<const hw_norm_rule *>(job.args);
    const int64_t tensors = job.lists[0].length;
    int64_t chunks = 0;
    for (int64_t i = 0; i < tensors; i++)
        chunks += hw_chunks_in(job.lists[0].tensors[i].count, job.chunk_size);
    void *scratch;
    HW_TRY(hw_stream_scratch(stream, tensors * sizeof(double) + chunks * sizeof(float), &scratch));
    double *by_tensor = static_cast<double *>(scratch);
    float *by_chunk = reinterpret_cast<float *>(by_tensor + tensors);

    HW_TRY(detail::for_each_batch<1>(job, [&](const detail::Batch<1> &batch) {
        HW_TRY(detail::launch_batch(stream, batch, FoldChunk{rule, by_chunk}));
        fold_tensors<<<batch.tensors, chunk_threads, 0, native(stream)>>>(batch, rule, by_chunk,
                                                                          by_tensor);
        return check_launch();
    }));
    if (rule.total)
        fold_total<<<1, chunk_threads, 0, native(stream)>>>(by_tensor, tensors, rule.total);
    return check_launch();
}

hw_status register_for_all_types(const char *operation, hw_kernel kernel) {
    const hw_dtype dtypes[] = {HW_F32, HW_F16, HW_BF16, HW_F64};
    for (const hw_dtype dtype : dtypes)
        HW_TRY(hw_kernel_register(operation, backend_name, dtype, kernel));
    return HW_OK;
}

} // namespace

hw_status register_multi_tensor() {
#define REGISTER(name, lists, may_read, may_write)                                                 \
    HW_TRY(register_for_all_types("multi_tensor." #name, job_kernel<lists, name##_functor>));
    HW_RULES(REGISTER)
    return register_for_all_types("multi_tensor.norm", norm);
}

} // namespace hw
