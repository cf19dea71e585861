// Radix sorts by the upper bits of a key. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SORT_H
#define HW_SUPPORT_SORT_H
#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

// rocPRIM merges sorted runs under a mask of the chosen bits, which it gets wrong where they reach
// the top of the key. These comparisons take the place of its own.
#if ROCPRIM_VERSION_MAJOR <= 4
namespace hw {
template <bool Descending, class Key> struct order_by_bits {
    Key mask;
    template <class... Unused>
    __host__ __device__ order_by_bits(unsigned first, unsigned count, Unused...)
        : mask((Key)(ones(first + count) ^ ones(first))) {}
    static __host__ __device__ __uint128_t ones(unsigned count) {
        return count < 128 ? ((__uint128_t)1 << count) - 1 : ~(__uint128_t)0;
    }
    __device__ bool operator()(const Key &a, const Key &b) const {
        return Descending ? (b & mask) < (a & mask) : (a & mask) < (b & mask);
    }
};
} // namespace hw

BEGIN_ROCPRIM_NAMESPACE
namespace detail {
#define HW_ORDER(Key)                                                                              \
    template <bool Descending>                                                                     \
    struct radix_merge_compare<Descending, true, Key> : ::hw::order_by_bits<Descending, Key> {     \
        using ::hw::order_by_bits<Descending, Key>::order_by_bits;                                 \
    };
// Narrower keys are shifted as int, which has room.
HW_ORDER(int)
HW_ORDER(unsigned)
HW_ORDER(long)
HW_ORDER(unsigned long)
HW_ORDER(long long)
HW_ORDER(unsigned long long)
HW_ORDER(__int128_t)
HW_ORDER(__uint128_t)
#undef HW_ORDER
} // namespace detail
END_ROCPRIM_NAMESPACE
#endif

#endif
#endif
