// CUB's dispatch layer and its queries of the device, over hipCUB. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_DISPATCH_H
#define HW_SUPPORT_DISPATCH_H
#include "queries.h"
#include "sort.h"
#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>) && __cplusplus >= 201703L

namespace hw_cub {

enum class SortOrder { Ascending, Descending };
enum class ForceInclusive { Yes, No };

inline int CurrentDevice() {
    int device = -1;
    return hipGetDevice(&device) == hipSuccess ? device : -1;
}
inline int DeviceCount() {
    int count = -1;
    return hipGetDeviceCount(&count) == hipSuccess ? count : -1;
}
inline hipError_t SmVersion(int &version, int = 0) {
    version = HW_CUDA_ARCH;
    return hipSuccess;
}
inline hipError_t SyncStream(hipStream_t stream) {
    return hipStreamSynchronize(stream);
}
template <class Kernel>
hipError_t MaxSmOccupancy(int &blocks, Kernel kernel, int threads, int shared = 0) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)kernel, threads,
                                                        shared);
}

template <class Value, class Place = Value *> struct InputValue {
    typedef Value value_type;
    Value value;
    InputValue(Value given) : value(given) {}
};

// Where the input must not be overwritten, the result goes to the other buffers.
template <bool Descending, class Key, class Value, class Plain, class Reversed>
hipError_t sort_buffers(void *room, hipcub::DoubleBuffer<Key> &keys,
                        hipcub::DoubleBuffer<Value> &values, bool may_overwrite, Plain plain,
                        Reversed reversed) {
    auto sort = [&](auto &&...buffers) {
        if constexpr (Descending)
            return reversed(buffers...);
        else
            return plain(buffers...);
    };
    hipError_t error;
    if constexpr (std::is_same<Value, hipcub::NullType>::value)
        error = may_overwrite
                    ? sort(std::true_type(), keys)
                    : sort(std::true_type(), (const Key *)keys.Current(), keys.Alternate());
    else
        error = may_overwrite
                    ? sort(std::false_type(), keys, values)
                    : sort(std::false_type(), (const Key *)keys.Current(), keys.Alternate(),
                           (const Value *)values.Current(), values.Alternate());
    keys.selector ^= room && !may_overwrite;
    values.selector ^= room && !may_overwrite;
    return error;
}

#define HW_SORTER(Device, order, ...)                                                              \
    [&](auto has_keys_only, auto &...buffers) {                                                    \
        if constexpr (has_keys_only)                                                               \
            return hipcub::Device::SortKeys##order(room, bytes, buffers..., __VA_ARGS__);          \
        else                                                                                       \
            return hipcub::Device::SortPairs##order(room, bytes, buffers..., __VA_ARGS__);         \
    }
#define HW_SORT(Device, ...)                                                                       \
    sort_buffers<bool(Order)>(room, keys, values, may_overwrite, HW_SORTER(Device, , __VA_ARGS__), \
                              HW_SORTER(Device, Descending, __VA_ARGS__))

// The order is a SortOrder, or before CUB 3 whether it is descending.
template <auto Order, class Key, class Value, class Offset, class...> struct DispatchRadixSort {
    static hipError_t Dispatch(void *room, size_t &bytes, hipcub::DoubleBuffer<Key> &keys,
                               hipcub::DoubleBuffer<Value> &values, Offset count, int first_bit,
                               int end_bit, bool may_overwrite, hipStream_t stream) {
        return HW_SORT(DeviceRadixSort, count, first_bit, end_bit, stream);
    }
};

template <auto Order, class Key, class Value, class Starts, class Ends, class Offset, class...>
struct DispatchSegmentedRadixSort {
    static hipError_t Dispatch(void *room, size_t &bytes, hipcub::DoubleBuffer<Key> &keys,
                               hipcub::DoubleBuffer<Value> &values, long long count,
                               long long segments, Starts starts, Ends ends, int first_bit,
                               int end_bit, bool may_overwrite, hipStream_t stream) {
        // hipCUB counts these in int.
        if (count >> 31 || segments >> 31)
            return hipErrorInvalidValue;
        return HW_SORT(DeviceSegmentedRadixSort, (int)count, (int)segments, starts, ends, first_bit,
                       end_bit, stream);
    }
};
#undef HW_SORT
#undef HW_SORTER

// With no first value, the scan is inclusive.
template <class In, class Out, class Operation, class First, class Offset, class Sum = char,
          ForceInclusive Inclusive = ForceInclusive::No, class...>
struct DispatchScan {
    static hipError_t Dispatch(void *room, size_t &bytes, In in, Out out, Operation operation,
                               First first, Offset count, hipStream_t stream) {
        static_assert(sizeof(Sum) <= sizeof(typename std::iterator_traits<In>::value_type) ||
                          !std::is_same<First, hipcub::NullType>::value,
                      "hipCUB cannot scan in a wider type than that of the input");
        if constexpr (std::is_same<First, hipcub::NullType>::value)
            return hipcub::DeviceScan::InclusiveScan(room, bytes, in, out, operation, count,
                                                     stream);
        else if constexpr (Inclusive == ForceInclusive::Yes)
            return hipcub::DeviceScan::InclusiveScanInit(room, bytes, in, out, operation,
                                                         first.value, count, stream);
        else
            return hipcub::DeviceScan::ExclusiveScan(room, bytes, in, out, operation, first.value,
                                                     count, stream);
    }
};

template <class In, class Out, class Offset, class Operation,
          class First = typename std::iterator_traits<In>::value_type, class...>
struct DispatchReduce {
    static hipError_t Dispatch(void *room, size_t &bytes, In in, Out out, Offset count,
                               Operation operation, First first, hipStream_t stream) {
        return hipcub::DeviceReduce::Reduce(room, bytes, in, out, count, operation, first, stream);
    }
};

} // namespace hw_cub
#endif
#endif
