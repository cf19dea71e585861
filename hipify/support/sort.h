// Radix sorts by some bits of a key. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SORT_H
#define HW_SUPPORT_SORT_H
#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

// rocPRIM merges sorted runs under a mask of the chosen bits, which it gets wrong where they reach
// the top of the key. These comparisons take the place of its own.
#if ROCPRIM_VERSION_MAJOR <= 4
namespace hw_port {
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
} // namespace hw_port

BEGIN_ROCPRIM_NAMESPACE
namespace detail {
#define HW_ORDER(Key)                                                                              \
    template <bool Descending>                                                                     \
    struct radix_merge_compare<Descending, true, Key>                                              \
        : ::hw_port::order_by_bits<Descending, Key> {                                              \
        using ::hw_port::order_by_bits<Descending, Key>::order_by_bits;                            \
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

// rocPRIM sorts floating-point keys only by all their bits. Here they are made integers of the same
// order in place, sorted as those, and changed back.
namespace hw_port {
template <class Bits> __global__ void recode(const Bits *from, Bits *to, size_t count, bool back) {
    constexpr Bits sign = (Bits)1 << (8 * sizeof(Bits) - 1);
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (size_t)gridDim.x * blockDim.x)
        to[i] = from[i] ^ (!(from[i] & sign) == back ? (Bits) ~(Bits)0 : sign);
}

template <class Key> struct sorting {
    typedef typename std::conditional<
        sizeof(Key) == 8, uint64_t,
        typename std::conditional<sizeof(Key) == 4, uint32_t, uint16_t>::type>::type Bits;
    void *room;
    size_t &bytes, count;
    hipStream_t stream;
    bool is_whole;

    void change(const Key *from, void *to, bool back) const {
        if (room && count)
            recode<<<(unsigned)(count / 65536 + 4), 256, 0, stream>>>((const Bits *)from,
                                                                      (Bits *)to, count, back);
    }
    // The output is changed before too, since segments may leave parts of it as they are.
    template <class Sort> hipError_t run(const Key *in, Key *out, Sort sort) const {
        if (is_whole)
            return sort(room, bytes, in, out);
        size_t own = (count * sizeof(Key) + 255) / 256 * 256, rest = bytes - own;
        change(in, room, false);
        change(out, out, false);
        hipError_t status =
            sort(room ? (char *)room + own : nullptr, rest, (const Bits *)room, (Bits *)out);
        change(out, out, true);
        bytes = rest + own;
        return status;
    }
    template <class Sort> hipError_t run(hipcub::DoubleBuffer<Key> &keys, Sort sort) const {
        if (is_whole)
            return sort(room, bytes, keys);
        hipcub::DoubleBuffer<Bits> bits((Bits *)keys.Current(), (Bits *)keys.Alternate());
        for (Key *each : keys.d_buffers)
            change(each, each, false);
        hipError_t status = sort(room, bytes, bits);
        for (Key *each : keys.d_buffers)
            change(each, each, true);
        keys.selector ^= bits.selector;
        return status;
    }
};
} // namespace hw_port

// Each is more specialized than hipCUB's function of its name, and takes no explicit arguments.
// clang-format off
#define HW_LIST(...) __VA_ARGS__
#define HW_SORT(name, Key, types, keys, key_names, parameters, names)                              \
    template <int &..., HW_LIST types>                                                             \
    static hipError_t name(void *room, size_t &bytes, HW_LIST keys, HW_LIST parameters,            \
                           int begin, int end, hipStream_t stream = 0) {     \
        return hw_port::sorting<Key>{room, bytes, (size_t)count, stream, !begin && end == 8 * sizeof(Key)} \
            .run(HW_LIST key_names, [&](void *own, size_t &size, auto &&...given) {                \
                return Base::name(own, size, given..., HW_LIST names, begin, end, stream);         \
            });                                                                                    \
    }
#define HW_SORTS(Key, order, types, parameters, names)                                             \
    HW_SORT(SortKeys##order, Key, types, (const Key *in, Key *out), (in, out), parameters, names)  \
    HW_SORT(SortKeys##order, Key, types, (hipcub::DoubleBuffer<Key> &keys), (keys), parameters, names) \
    HW_SORT(SortPairs##order, Key, (class Value, HW_LIST types), (const Key *in, Key *out), (in, out), \
            (const Value *values, Value *sorted, HW_LIST parameters), (values, sorted, HW_LIST names)) \
    HW_SORT(SortPairs##order, Key, (class Value, HW_LIST types), (hipcub::DoubleBuffer<Key> &keys), (keys), \
            (hipcub::DoubleBuffer<Value> &values, HW_LIST parameters), (values, HW_LIST names))
#define HW_SORTER(Class, ...)                                                                      \
    struct Class : hipcub::Class {                                                                 \
        typedef hipcub::Class Base;                                                                \
        using Base::SortKeys;                                                                      \
        using Base::SortKeysDescending;                                                            \
        using Base::SortPairs;                                                                     \
        using Base::SortPairsDescending;                                                           \
        HW_SORTS(float, , __VA_ARGS__) HW_SORTS(float, Descending, __VA_ARGS__)                    \
        HW_SORTS(double, , __VA_ARGS__) HW_SORTS(double, Descending, __VA_ARGS__)                  \
        HW_SORTS(__half, , __VA_ARGS__) HW_SORTS(__half, Descending, __VA_ARGS__)                  \
    };
namespace hw_cub {
HW_SORTER(DeviceRadixSort, (class Count), (Count count), (count))
HW_SORTER(DeviceSegmentedRadixSort, (class Offsets), (int count, int segments, Offsets starts, Offsets ends),
          (count, segments, starts, ends))
} // namespace hw_cub
#undef HW_SORTER
#undef HW_SORTS
#undef HW_SORT
#undef HW_LIST
// clang-format on

#endif
#endif
