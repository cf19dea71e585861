// PyTorch's warp and block helpers, for warps of 32 lanes. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_TORCH_WARP_H
#define HW_SUPPORT_TORCH_WARP_H
#include "warp.h"
#ifdef __HIP__

// Unlike CUDA's shuffles these keep the value's type, be it c10::Half or c10::complex.
#define HW_SHUFFLE(name, Lane, how)                                                                \
    template <class Value>                                                                         \
    HW_DEVICE Value name(Value value, Lane lane, int width = 32, unsigned = ~0u) {                 \
        return hw_port::how(value, lane & 31, width);                                              \
    }
HW_SHUFFLE(hw_torch_shfl, int, shuffle)
HW_SHUFFLE(hw_torch_shfl_up, unsigned, shuffle_up)
HW_SHUFFLE(hw_torch_shfl_down, unsigned, shuffle_down)
HW_SHUFFLE(hw_torch_shfl_xor, int, shuffle_xor)
#undef HW_SHUFFLE

// PyTorch has this for its own 16-bit types only with CUDA. Any other overload wins.
template <class Value, class... None>
HW_DEVICE typename std::enable_if<std::is_class<Value>::value && sizeof(Value) == 2, Value>::type
__ldg(const Value *from, None...) {
    return *from;
}

HW_DEVICE unsigned hw_torch_ballot(int vote, unsigned mask = ~0u) {
    return hw_ballot_sync(mask, vote);
}
HW_DEVICE unsigned hw_torch_active_mask() {
    return hw_activemask();
}
HW_DEVICE void hw_torch_sync(unsigned = ~0u) {
    hw_syncwarp();
}

namespace hw_torch {

HW_DEVICE int getLaneId() {
    return hw_lane_id();
}
HW_DEVICE unsigned getLaneMaskLt() {
    return hw_lanemask_lt();
}
HW_DEVICE unsigned getLaneMaskLe() {
    return hw_lanemask_le();
}
HW_DEVICE unsigned getLaneMaskGt() {
    return hw_lanemask_gt();
}
HW_DEVICE unsigned getLaneMaskGe() {
    return hw_lanemask_ge();
}

template <int Dimensions> struct block_shape {
    static HW_DEVICE int Tid() {
        return (Dimensions > 1 ? threadIdx.y * HW_BLOCK_X : 0) + HW_THREAD_X;
    }
    static HW_DEVICE int Warps() { return (Dimensions > 1 ? blockDim.y : 1) * HW_BLOCK_X / 32; }
};
typedef block_shape<1> Block1D;
typedef block_shape<2> Block2D;

// The two operations, in the form that WarpReduce takes. A NaN wins every maximum.
template <class Value> struct shuffling {
    HW_DEVICE Value warp_shfl_down(Value value, int delta) const {
        return hw_torch_shfl_down(value, delta);
    }
};
template <class Value> struct sum : shuffling<Value> {
    HW_DEVICE Value combine(Value total, Value other) const {
        total += other;
        return total;
    }
};
template <class Value> struct maximum : shuffling<Value> {
    HW_DEVICE Value combine(Value best, Value other) const {
        return other != other || best < other ? other : best;
    }
};

// The result is in lane 0. It never depends on another warp's lanes, so an operation of PyTorch's
// may shuffle over the whole wavefront.
template <class Value, class Operation>
HW_DEVICE Value WarpReduce(Value value, const Operation &operation) {
#pragma unroll
    for (int delta = 16; delta; delta /= 2)
        value = operation.combine(value, operation.warp_shfl_down(value, delta));
    return value;
}
template <class Value> HW_DEVICE Value WarpReduceSum(Value value) {
    return hw_torch::WarpReduce(value, sum<Value>());
}
template <class Value> HW_DEVICE Value WarpReduceMax(Value value) {
    return hw_torch::WarpReduce(value, maximum<Value>());
}

// The result is in thread 0. `partials` is shared memory with room for one value of each warp.
template <class Value, class Operation, class Shape = Block1D>
HW_DEVICE Value BlockReduce(Value value, const Operation &operation, const Value &neutral,
                            Value *partials) {
    int thread = Shape::Tid();
    Value of_warp = hw_torch::WarpReduce(value, operation);
    __syncthreads(); // an earlier call may still be reading
    if (thread % 32 == 0)
        partials[thread / 32] = of_warp;
    __syncthreads();
    Value partial = thread < Shape::Warps() ? partials[thread] : neutral;
    return thread < 32 ? hw_torch::WarpReduce(partial, operation) : partial;
}
template <class Value, class Shape = Block1D>
HW_DEVICE Value BlockReduceSum(Value value, Value *partials) {
    return hw_torch::BlockReduce<Value, sum<Value>, Shape>(value, sum<Value>(), Value(0), partials);
}
template <class Value, class Shape = Block1D>
HW_DEVICE Value BlockReduceMax(Value value, Value *partials) {
    Value lowest = Value(std::numeric_limits<Value>::lowest());
    return hw_torch::BlockReduce<Value, maximum<Value>, Shape>(value, maximum<Value>(), lowest,
                                                               partials);
}

// Every thread gets the sum of `term(batch, plane, x)` over a tensor's first and last dimensions.
template <class Value, class Term, class Tensor>
HW_DEVICE Value sum_of_plane(Term term, Tensor tensor, int plane) {
    __shared__ hw_port::words<Value> partials[32];
    Value own = Value(0);
    for (int row = threadIdx.y; row < tensor.size(0); row += blockDim.y)
        for (int column = HW_THREAD_X; column < tensor.size(2); column += HW_BLOCK_X)
            own += term(row, plane, column);
    own = hw_torch::WarpReduceSum(own);
    __syncthreads(); // an earlier call may still be reading
    if (Block2D::Tid() % 32 == 0)
        partials[Block2D::Tid() / 32] = hw_port::bits<hw_port::words<Value>>(own);
    __syncthreads();
    Value total = Value(0);
    for (int warp = 0; warp < Block2D::Warps(); warp++)
        total += hw_port::bits<Value>(partials[warp]);
    return total;
}

} // namespace hw_torch
#endif
#endif
