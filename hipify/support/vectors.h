// What CUDA's vector types do as plain structures. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_VECTORS_H
#define HW_SUPPORT_VECTORS_H
#include "base.h"
#include "lenient.h"
#ifdef __cplusplus
#include <hip/hip_vector_types.h>
#include <type_traits>

namespace hw {
// How many components are left out of a Type that gets these values.
template <class Type, class... Given> struct missing : std::integral_constant<int, 0> {};
template <class Component, unsigned Rank, class First, class... Rest>
struct missing<HIP_vector_type<Component, Rank>, First, Rest...>
    : std::integral_constant<int,
                             std::is_convertible<First, HIP_vector_type<Component, Rank>>::value
                                 ? 0
                                 : (int)Rank - 1 - (int)sizeof...(Rest)> {};

template <class Type, int Missing> struct filling {
    template <class... Given> static constexpr Type of(Given... given) {
        return filling<Type, Missing - 1>::of(given..., 0);
    }
};
template <class Type> struct filling<Type, 0> {
    template <class... Given> static constexpr Type of(Given... given) { return Type{given...}; }
};
} // namespace hw

// What `Type{given...}` is in CUDA: a vector has zeros after the components that are given.
template <class Type, class... Given> constexpr Type hw_filled(Given... given) {
    return hw::filling<
        typename std::remove_cv<Type>::type,
        hw::missing<typename std::remove_cv<Type>::type, Given...>::value>::of(given...);
}

#ifdef __HIP__
struct hw_index : uint3 {
    HW_DEVICE hw_index(dim3 index) : uint3(index.x, index.y, index.z) {}
    HW_DEVICE operator dim3() const { return dim3(x, y, z); }
};

// The name may also be a variable of the program's own.
template <class Own> HW_ANYWHERE Own &hw_index_of(Own &own) {
    return own;
}
HW_DEVICE hw_index hw_index_of(decltype((threadIdx)) index) {
    return dim3(index.x, index.y, index.z);
}
HW_DEVICE hw_index hw_index_of(decltype((blockIdx)) index) {
    return dim3(index.x, index.y, index.z);
}
#endif

#endif
#endif
