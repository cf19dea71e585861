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

namespace hw {
template <class Type> struct is_vector : std::false_type {};
template <class Component, unsigned Rank>
struct is_vector<HIP_vector_type<Component, Rank>> : std::true_type {};

template <class Type, class Given, class Plain = typename std::remove_cv<Type>::type>
using padded = typename std::conditional<is_vector<Plain>::value, Plain, Given>::type;

template <class Type, class Given> constexpr Type pad(Given &&given, std::true_type) {
    return hw_filled<Type>(given);
}
template <class Type, class Given> constexpr Given pad(Given &&given, std::false_type) {
    return static_cast<Given &&>(given);
}
} // namespace hw

// For `Type{given}` in a template: the whole vector if Type is one, else `given` itself.
template <class Type, class Given> constexpr hw::padded<Type, Given> hw_padded(Given &&given) {
    return hw::pad<hw::padded<Type, Given>>(static_cast<Given &&>(given),
                                            hw::is_vector<typename std::remove_cv<Type>::type>());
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
