// What CUDA's vector types do as plain structures. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_VECTORS_H
#define HW_SUPPORT_VECTORS_H
#include "base.h"
#ifdef __cplusplus
#include <hip/hip_vector_types.h>
#include <type_traits>

// A vector with these first components and zeros after them, or the vector itself.
namespace hw {
template <class Vector, class... Given> constexpr Vector filled(std::true_type, Given... given) {
    return Vector(static_cast<typename Vector::value_type>(given)...);
}
template <class Vector, class... Given> constexpr Vector filled(std::false_type, Given... given);
} // namespace hw

template <class Vector> constexpr Vector hw_filled(const Vector &whole) {
    return whole;
}
template <class Vector, class First, class... Rest,
          class = typename std::enable_if<!std::is_convertible<First, Vector>::value>::type>
constexpr Vector hw_filled(First first, Rest... rest) {
    typedef typename Vector::value_type Component;
    return hw::filled<Vector>(
        std::integral_constant<bool,
                               ((2 + sizeof...(Rest)) * sizeof(Component) > sizeof(Vector))>(),
        first, rest...);
}

template <class Vector, class... Given>
constexpr Vector hw::filled(std::false_type, Given... given) {
    return hw_filled<Vector>(given..., 0);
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
