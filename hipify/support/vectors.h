// What CUDA's vector types do as plain structures. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_VECTORS_H
#define HW_SUPPORT_VECTORS_H
#include "base.h"
#include "convertible.h"
#include "lenient.h"
#ifdef __cplusplus
#include <hip/hip_vector_types.h>
#include <limits>
#include <type_traits>

struct __half_raw;

namespace hw_port {
// How many components are left out of a Type that gets these values.
template <class Type, class... Given> struct missing : std::integral_constant<int, 0> {};
template <class Component, unsigned Rank, class First, class... Rest>
struct missing<HIP_vector_type<Component, Rank>, First, Rest...>
    : std::integral_constant<int, HW_CONVERTIBLE(First, HIP_vector_type<Component, Rank>)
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

// ROCm's constructor from one value cannot be compiled first in a device variable's initializer.
template <class Component> struct filling<HIP_vector_type<Component, 1>, 0> {
    typedef HIP_vector_type<Component, 1> Type;
    static constexpr Type of(Component given) { return Type(given); }
    static constexpr Type of(const Type &given) { return given; }
};

#ifdef __HIP__
// HIP's first member is a number, where CUDA's has the bits.
template <> struct filling<__half_raw, 0> {
    template <class Given, class Raw = __half_raw>
    static constexpr typename std::enable_if<!std::is_same<Given, Raw>::value, Raw>::type
    of(Given given) {
        return Raw{{__builtin_bit_cast(_Float16, (unsigned short)given)}};
    }
    template <class Raw> static constexpr exactly<Raw, __half_raw> of(Raw given) { return given; }
};
#endif

template <class... Components> struct constructors {
    typedef void compiled(decltype(HIP_vector_type<Components, 1>(Components()))...);
};
static_assert(sizeof(constructors<char, unsigned char, short, unsigned short, int, unsigned, long,
                                  unsigned long, long long, unsigned long long, float, double>),
              "");
} // namespace hw_port

// What `Type{given...}` is in CUDA: a vector has zeros after the components that are given.
template <class Type, class... Given> constexpr Type hw_filled(Given... given) {
    return hw_port::filling<
        typename std::remove_cv<Type>::type,
        hw_port::missing<typename std::remove_cv<Type>::type, Given...>::value>::of(given...);
}

// Stands before a macro that gives the braces of a vector.
template <class Type> struct hw_braced {
    Type value;
    constexpr hw_braced() : value() {}
    template <class... Given>
    constexpr hw_braced(Given... given) : value(hw_filled<Type>(given...)) {}
    constexpr operator Type() const { return value; }
};

namespace hw_port {
template <class Type> struct padding {};
template <class Type, class... Given>
using if_one = typename std::conditional<sizeof...(Given) == 1, Type, void>::type;
template <class Type> constexpr padding<typename std::remove_cv<Type>::type> pad() {
    return {};
}

template <class Component, unsigned Rank, class Given>
constexpr HIP_vector_type<Component, Rank> operator,(padding<HIP_vector_type<Component, Rank>>,
                                                     Given given) {
    return hw_filled<HIP_vector_type<Component, Rank>>(given);
}
} // namespace hw_port

// For `Type{given}` in a template: the whole vector if Type is one. Otherwise the comma is the
// built-in one, which leaves `given` as it is. So is a macro that gives several values.
// clang-format off
#define HW_PADDED(Type, ...)                                                                       \
    HW_SEVENTEENTH(__VA_ARGS__, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS,    \
                   HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_AS_IS, HW_PAD_ONE, )(Type, __VA_ARGS__)
#define HW_SEVENTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define HW_AS_IS(Type, ...) __VA_ARGS__
#define HW_PAD_ONE(Type, given) (hw_port::pad<Type>(), given)
// The same for each value of a pack, if that has only one.
#define HW_PADDED_EACH(Type, ...) (hw_port::pad<hw_port::if_one<Type, decltype((__VA_ARGS__))...>>(), (__VA_ARGS__))
// clang-format on

struct dim3;
struct __half;
struct __hip_bfloat16;

namespace hw_port {
template <class Type>
using is_narrow = std::integral_constant<bool, std::is_same<Type, __half>::value ||
                                                   std::is_same<Type, __hip_bfloat16>::value>;

template <class Type>
using is_size = std::integral_constant<bool, std::is_same<Type, dim3>::value ||
                                                 std::is_same<Type, uint3>::value>;

template <class Type, class Plain = typename std::decay<Type>::type>
using is_wide =
    std::integral_constant<bool, sizeof(typename std::conditional<std::is_integral<Plain>::value,
                                                                  Plain, char>::type) >= 4>;

// What a variable holds or points to.
template <class Type,
          class Inner = typename std::remove_pointer<typename std::decay<Type>::type>::type>
struct element : element<Inner> {};
template <class Type> struct element<Type, Type> {
    typedef Type type;
};

template <class Wanted, class Given,
          class = typename std::enable_if<
              is_size<Wanted>::value &&
              !std::is_same<Wanted, typename std::decay<Given>::type>::value>::type>
constexpr auto convert(Given &&given, int) -> decltype(Wanted(given.x, given.y, given.z)) {
    return Wanted(given.x, given.y, given.z);
}
template <class Wanted, class Given, class Plain = typename std::decay<Given>::type>
constexpr typename std::enable_if<is_narrow<Wanted>::value && is_narrow<Plain>::value &&
                                      !std::is_same<Wanted, Plain>::value,
                                  Wanted>::type
convert(Given &&given, int) {
    return Wanted(float(given));
}
template <class Small> constexpr Small clamped(float given) {
    return given >= std::numeric_limits<Small>::max()   ? std::numeric_limits<Small>::max()
           : given <= std::numeric_limits<Small>::min() ? std::numeric_limits<Small>::min()
           : given == given                             ? (Small)given
                                                        : 0;
}
template <class Wanted, class Given, class Plain = typename std::decay<Given>::type>
constexpr typename std::enable_if<std::is_integral<Wanted>::value && sizeof(Wanted) < 4 &&
                                      !std::is_same<Wanted, bool>::value && is_narrow<Plain>::value,
                                  Wanted>::type
convert(Given &&given, int) {
    return clamped<Wanted>(float(given));
}
// The lowest bits only tell whether there is a tie. Folded into one, they leave an exact float.
template <class Integer> constexpr float sticky(Integer given, Integer low) {
    return (float)(given & low ? (given & ~low) | (low + 1) : given);
}
template <class Wanted, class Given, class Plain = typename std::decay<Given>::type>
constexpr
    typename std::enable_if<std::is_same<Wanted, __hip_bfloat16>::value && is_wide<Plain>::value,
                            Wanted>::type
    convert(Given &&given, int) {
    return Wanted(sticky<typename std::common_type<Plain, long long>::type>(
        given, given / (1ll << 52)   ? (1ll << 40) - 1
               : given / (1ll << 38) ? (1 << 28) - 1
               : given / (1ll << 24) ? (1 << 14) - 1
                                     : 0));
}
template <class Wanted, class Given> constexpr Given &&convert(Given &&given, long) {
    return static_cast<Given &&>(given);
}
} // namespace hw_port

// A dim3 as a uint3, a half as a bfloat16, or the other way round; either of those as a small
// integer, and a wide integer as a bfloat16.
template <class Target, class Given, class Wanted = typename hw_port::element<Target>::type,
          class = typename std::enable_if<!hw_port::is_wide<Given>::value>::type>
constexpr auto hw_converted(Given &&given)
    -> decltype(hw_port::convert<Wanted>(static_cast<Given &&>(given), 0)) {
    return hw_port::convert<Wanted>(static_cast<Given &&>(given), 0);
}
// No reference can be taken to a bit-field, or to some constants.
template <class Target, class Given, class Wanted = typename hw_port::element<Target>::type,
          class = typename std::enable_if<hw_port::is_wide<Given>::value>::type>
constexpr auto hw_converted(Given given) ->
    typename std::decay<decltype(hw_port::convert<Wanted>(given, 0))>::type {
    return hw_port::convert<Wanted>(given, 0);
}

#ifdef __HIP__
struct hw_index : uint3 {
    HW_DEVICE hw_index(dim3 index) : uint3(index.x, index.y, index.z) {}
    HW_DEVICE operator dim3() const { return dim3(x, y, z); }
};

struct hw_size : dim3 {
    HW_DEVICE hw_size(dim3 size) : dim3(size) {}
    HW_DEVICE operator uint3() const { return uint3(x, y, z); }
};

// The name may also be a variable of the program's own.
// clang-format off
#define HW_BUILT_IN(Type, name)                                                                    \
    HW_DEVICE Type Type##_of(decltype((name)) given) { return dim3(given.x, given.y, given.z); }
#define HW_OTHERS(Type)                                                                            \
    template <class Own> HW_ANYWHERE Own &Type##_of(Own &own) { return own; }                      \
    HW_DEVICE Type Type##_of(dim3 &&given) { return given; }                                       \
    HW_BUILT_IN(Type, blockDim) HW_BUILT_IN(Type, gridDim)
HW_OTHERS(hw_index) HW_BUILT_IN(hw_index, threadIdx) HW_BUILT_IN(hw_index, blockIdx)
HW_OTHERS(hw_size)
#undef HW_OTHERS
#undef HW_BUILT_IN
// clang-format on
#endif

#endif
#endif
