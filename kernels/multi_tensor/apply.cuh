// The multi-tensor harness on a GPU. It uses no warp function, so it suits any warp width.
//
//     struct Clamp {
//         float limit;
//         __device__ void operator()(const hw::Chunk<2> &chunk) const {
//             chunk.for_each([&](float *x) { x[1] = fminf(x[0], limit); });
//         }
//     };
//     hw::apply<2>(stream, job, Clamp{6});    // job.reads = 1, job.writes = 2
#pragma once

#include "../../runtime_shim/gpu.cuh"
#include "rules.h"

#include <cstring>
#include <cuda_fp16.h>

namespace hw {

constexpr int chunk_threads = 256;

namespace detail {

__device__ inline float widen(hw_dtype dtype, unsigned bits) {
    return dtype == HW_BF16 ? __uint_as_float(bits << 16)
                            : __half2float(__ushort_as_half(static_cast<unsigned short>(bits)));
}

// Rounds to nearest, ties to even.
__device__ inline unsigned narrow(hw_dtype dtype, float x) {
    if (dtype == HW_F16)
        return __half_as_ushort(__float2half_rn(x));
    const unsigned bits = __float_as_uint(x);
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

__device__ inline float load(hw_dtype dtype, const void *data, int64_t i) {
    if (dtype == HW_F32)
        return static_cast<const float *>(data)[i];
    if (dtype == HW_F64)
        return static_cast<float>(static_cast<const double *>(data)[i]);
    return widen(dtype, static_cast<const unsigned short *>(data)[i]);
}

__device__ inline void store(hw_dtype dtype, void *data, int64_t i, float x) {
    if (dtype == HW_F32)
        static_cast<float *>(data)[i] = x;
    else if (dtype == HW_F64)
        static_cast<double *>(data)[i] = x;
    else
        static_cast<unsigned short *>(data)[i] = static_cast<unsigned short>(narrow(dtype, x));
}

// A quad is four elements in one access. It is loaded as bits and decoded later, so that the loads
// of all the lists are in flight together.
__device__ inline uint4 load_quad(hw_dtype dtype, const void *data, int64_t quad) {
    if (dtype == HW_F32)
        return static_cast<const uint4 *>(data)[quad];
    const uint2 pairs = static_cast<const uint2 *>(data)[quad];
    return make_uint4(pairs.x, pairs.y, 0, 0);
}

__device__ inline float4 decode_quad(hw_dtype dtype, uint4 bits) {
    if (dtype == HW_F32)
        return make_float4(__uint_as_float(bits.x), __uint_as_float(bits.y),
                           __uint_as_float(bits.z), __uint_as_float(bits.w));
    return make_float4(widen(dtype, bits.x), widen(dtype, bits.x >> 16), widen(dtype, bits.y),
                       widen(dtype, bits.y >> 16));
}

__device__ inline void store_quad(hw_dtype dtype, void *data, int64_t quad, float4 x) {
    if (dtype == HW_F32)
        static_cast<float4 *>(data)[quad] = x;
    else
        static_cast<uint2 *>(data)[quad] =
            make_uint2(narrow(dtype, x.x) | narrow(dtype, x.y) << 16,
                       narrow(dtype, x.z) | narrow(dtype, x.w) << 16);
}

__host__ __device__ inline int width(hw_dtype dtype) {
    return dtype == HW_F64 ? 8 : dtype == HW_F32 ? 4 : 2;
}

} // namespace detail

// What one block of chunk_threads threads works on: the same range of one tensor from each list.
template <int Lists> struct Chunk {
    void *data[Lists]; // the range's first element
    hw_dtype dtype[Lists];
    unsigned reads, writes;
    int64_t count;
    int64_t tensor; // its position in the lists
    int64_t index;  // among all the chunks of the job
    int32_t *overflow;

    // The block's threads share out the elements, and call visit(float x[Lists]) on each. A list
    // that is not read gives 0, and those that are written are stored afterwards.
    template <typename Visit> __device__ void for_each(Visit visit) const {
        const int64_t quads = takes_quads() ? count / 4 : 0;
        for (int64_t quad = threadIdx.x; quad < quads; quad += chunk_threads)
            visit_quad(quad, visit);
        for (int64_t i = quads * 4 + threadIdx.x; i < count; i += chunk_threads)
            visit_one(i, visit);
    }

    __device__ void flag_overflow() const {
        if (overflow)
            atomicExch(overflow, 1);
    }

  private:
    __device__ bool takes_quads() const {
        bool aligned = true;
#pragma unroll
        for (int k = 0; k < Lists; k++)
            if ((reads | writes) >> k & 1)
                aligned &= dtype[k] != HW_F64 && (reinterpret_cast<uintptr_t>(data[k]) &
                                                  (4 * detail::width(dtype[k]) - 1)) == 0;
        return aligned;
    }

    template <typename Visit> __device__ void visit_one(int64_t i, Visit &visit) const {
        float x[Lists];
#pragma unroll
        for (int k = 0; k < Lists; k++)
            x[k] = reads >> k & 1 ? detail::load(dtype[k], data[k], i) : 0;
        visit(x);
#pragma unroll
        for (int k = 0; k < Lists; k++)
            if (writes >> k & 1)
                detail::store(dtype[k], data[k], i, x[k]);
    }

    template <typename Visit> __device__ void visit_quad(int64_t quad, Visit &visit) const {
        uint4 bits[Lists];
#pragma unroll
        for (int k = 0; k < Lists; k++)
            bits[k] = reads >> k & 1 ? detail::load_quad(dtype[k], data[k], quad)
                                     : make_uint4(0, 0, 0, 0);
        float x[4][Lists];
#pragma unroll
        for (int k = 0; k < Lists; k++) {
            const float4 values = detail::decode_quad(dtype[k], bits[k]);
            x[0][k] = values.x, x[1][k] = values.y, x[2][k] = values.z, x[3][k] = values.w;
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            visit(x[i]);
#pragma unroll
        for (int k = 0; k < Lists; k++)
            if (writes >> k & 1)
                detail::store_quad(dtype[k], data[k], quad,
                                   make_float4(x[0][k], x[1][k], x[2][k], x[3][k]));
    }
};

namespace detail {

constexpr size_t largest_functor = 256;

// The tensors of one launch, passed by value within the 4 KB that every GPU allows. A block finds
// its tensor by searching the chunk numbers, so a tensor of any size takes one entry.
template <int Lists> struct Batch {
    static constexpr int capacity = (4096 - largest_functor - 128) / (8 * Lists + 16);

    void *data[Lists][capacity];
    int64_t count[capacity];
    int64_t first_chunk[capacity + 1];
    int64_t first_tensor, chunk_size;
    int32_t *overflow;
    hw_dtype dtype[Lists];
    unsigned reads, writes;
    int tensors;
    bool skip_on_overflow;
};

template <int Lists>
__device__ __forceinline__ Chunk<Lists> find_chunk(const Batch<Lists> &batch, int64_t index) {
    int low = 0;
    for (int high = batch.tensors; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (batch.first_chunk[middle] <= index)
            low = middle;
        else
            high = middle;
    }
    const int64_t start = (index - batch.first_chunk[low]) * batch.chunk_size;
    const int64_t rest = batch.count[low] - start;
    Chunk<Lists> chunk;
#pragma unroll
    for (int k = 0; k < Lists; k++) {
        chunk.dtype[k] = batch.dtype[k];
        chunk.data[k] = static_cast<char *>(batch.data[k][low]) + start * width(batch.dtype[k]);
    }
    chunk.reads = batch.reads;
    chunk.writes = batch.writes;
    chunk.count = rest < batch.chunk_size ? rest : batch.chunk_size;
    chunk.tensor = batch.first_tensor + low;
    chunk.index = index;
    chunk.overflow = batch.overflow;
    return chunk;
}

// One thread reads the flag for its block, which then stays together even if the functor sets it.
__device__ inline bool block_sees(int32_t *flag) {
    __shared__ int32_t seen;
    if (threadIdx.x == 0)
        seen = *flag;
    __syncthreads();
    return seen != 0;
}

template <int Lists, typename Functor>
__global__ void __launch_bounds__(chunk_threads)
    apply_to_chunks(const Batch<Lists> batch, const Functor functor) {
    if (batch.skip_on_overflow && block_sees(batch.overflow))
        return;
    const int64_t end = batch.first_chunk[batch.tensors];
    for (int64_t index = batch.first_chunk[0] + blockIdx.x; index < end; index += gridDim.x)
        functor(find_chunk(batch, index));
}

// Calls use(batch) on each batch of a checked job.
template <int Lists, typename Use> hw_status for_each_batch(const hw_job &job, Use use) {
    HW_REQUIRE((job.reads | job.writes) >> Lists == 0, "the job has more than %d lists", Lists);
    Batch<Lists> batch = {};
    batch.chunk_size = job.chunk_size;
    batch.overflow = job.overflow;
    batch.reads = job.reads;
    batch.writes = job.writes;
    batch.skip_on_overflow = job.skip_on_overflow;
    for (int64_t tensor = 0; tensor < job.lists[0].length; tensor++) {
        const int slot = batch.tensors++;
        for (int k = 0; k < Lists; k++)
            if (job.lists[k].length > 0) {
                batch.data[k][slot] = job.lists[k].tensors[tensor].data;
                batch.dtype[k] = job.lists[k].tensors[tensor].dtype;
            }
        batch.count[slot] = job.lists[0].tensors[tensor].count;
        batch.first_chunk[slot + 1] =
            batch.first_chunk[slot] + hw_chunks_in(batch.count[slot], job.chunk_size);
        if (batch.tensors == batch.capacity || tensor + 1 == job.lists[0].length) {
            HW_TRY(use(batch));
            batch.first_chunk[0] = batch.first_chunk[batch.tensors];
            batch.first_tensor = tensor + 1;
            batch.tensors = 0;
        }
    }
    return HW_OK;
}

template <int Lists, typename Functor>
hw_status launch_batch(hw_stream *stream, const Batch<Lists> &batch, const Functor &functor) {
    static_assert(Lists >= 1 && Lists <= HW_MAX_LISTS, "a job has 1 to HW_MAX_LISTS lists");
    static_assert(sizeof functor <= largest_functor, "a functor may hold 256 bytes");
    const int64_t chunks = batch.first_chunk[batch.tensors] - batch.first_chunk[0];
    if (chunks == 0)
        return HW_OK;
    apply_to_chunks<<<grid_for(chunks), chunk_threads, 0, native(stream)>>>(batch, functor);
    return check_launch();
}

} // namespace detail

// An hw_kernel that runs the functor in a checked job's `args`; for hw_kernel_register().
template <int Lists, typename Functor> hw_status job_kernel(hw_stream *stream, const void *args) {
    const hw_job &job = *static_cast<const hw_job *>(args);
    HW_REQUIRE(job.args_size >= sizeof(Functor), "the job's args are not this kernel's functor");
    const Functor &functor = *static_cast<const Functor *>(job.args);
    return detail::for_each_batch<Lists>(job, [&](const detail::Batch<Lists> &batch) {
        return detail::launch_batch(stream, batch, functor);
    });
}

// Checks the job, and queues functor(Chunk<Lists>) for each of its chunks. Every thread of a block
// makes the call, so the functor may use __syncthreads().
template <int Lists, typename Functor>
hw_status apply(hw_stream *stream, hw_job job, const Functor &functor) {
    HW_REQUIRE(strcmp(hw_stream_backend(stream), backend_name) == 0, "the stream is not a %s one",
               backend_name);
    job.args = &functor;
    job.args_size = sizeof functor;
    return hw_job_run(stream, &job, job_kernel<Lists, Functor>);
}

} // namespace hw
