// Brings scalars of other types to the program's operators. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_OPERATORS_H
#define HW_SUPPORT_OPERATORS_H
#include "convertible.h"
#include "preferred.h"
#include "sides.h"
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
#include <utility>

template <typename T, unsigned int rank> struct HIP_vector_type;

namespace hw_port {
template <class Type> struct is_hips_vector : std::false_type {};
template <class Component, unsigned Rank>
struct is_hips_vector<HIP_vector_type<Component, Rank>> : std::true_type {};

template <class Vector> struct rank_of;
template <class Component, unsigned Rank>
struct rank_of<HIP_vector_type<Component, Rank>> : std::integral_constant<unsigned, Rank> {};

template <class Signature> struct operands;
template <class Left, class Right> struct operands<void(Left, Right)> {
    typedef Left left;
    typedef Right right;
};

// Result, which need not be complete until a template is used.
template <class, class Result> struct later {
    typedef Result type;
};

template <class Type> using plain = typename std::decay<Type>::type;

// An operand that is no vector after all could not be a parameter of a constexpr function.
template <class> struct no_vector {};
template <class Type>
using if_vector =
    typename std::conditional<is_hips_vector<plain<Type>>::value, Type, no_vector<Type>>::type;

template <class Number, bool = std::is_integral<Number>::value ||
                               (std::is_enum<Number>::value && HW_CONVERTIBLE(Number, int))>
struct promoted : std::conditional<std::is_same<Number, float>::value, double, void> {};
template <class Number> struct promoted<Number, true> {
    typedef decltype(+Number()) type;
};

// How well Given converts, as C++ ranks it: by a class's conversion, a standard one, or a
// promotion.
template <class Given, class Wanted> constexpr int conversion_rank() {
    return std::is_same<Given, Wanted>::value || !HW_CONVERTIBLE(Given, Wanted) ? 0
           : !std::is_scalar<Given>::value || !std::is_scalar<Wanted>::value    ? 1
           : std::is_same<typename promoted<Given>::type, Wanted>::value        ? 3
                                                                                : 2;
}

// Has a type only if an operator on a Vector and a scalar takes Given with this rank.
template <class Given, class Scalar, class Vector, int Rank>
using converted = typename std::enable_if<
    is_hips_vector<plain<Vector>>::value && !is_hips_vector<plain<Scalar>>::value &&
        !is_hips_vector<Given>::value &&
        (!std::is_reference<Scalar>::value ||
         std::is_const<typename std::remove_reference<Scalar>::type>::value) &&
        conversion_rank<Given, plain<Scalar>>() == Rank,
    plain<Scalar>>::type;
} // namespace hw_port
}

// HIP's `vector * scalar` takes any scalar as it is, and so would beat an operator of the program's
// that has to convert it. These are more specialized than HIP's, and call the program's. Among
// themselves, the one with more attributes wins.
// clang-format off
#define HW_LEFT(...) hw_port::operands<void(__VA_ARGS__)>::left
#define HW_RIGHT(...) hw_port::operands<void(__VA_ARGS__)>::right
#define HW_TAKE(op, types, rank, attributes, Scalar, Vector, parameters, arguments)                \
    template <class HwGiven, hw_port::converted<HwGiven, Scalar, Vector, rank> * = nullptr,             \
              class HwWanted = hw_port::converted<HwGiven, Scalar, Vector, rank>>                       \
    HW_ON_BOTH_SIDES attributes constexpr auto operator op parameters                              \
        -> typename hw_port::later<HwGiven, decltype(operator op(std::declval<HW_LEFT types>(),         \
                                                            std::declval<HW_RIGHT types>()))>::type { \
        return operator op arguments;                                                              \
    }
#define HW_TAKE_RANKS(op, types, ...)                                                              \
    HW_TAKE(op, types, 1, HW_PREFERRED, __VA_ARGS__)                                               \
    HW_TAKE(op, types, 2, HW_PREFERRED HW_PREFERRED, __VA_ARGS__)                                  \
    HW_TAKE(op, types, 3, HW_PREFERRED HW_PREFERRED HW_PREFERRED, __VA_ARGS__)

// These follow the first declaration of an operator, with its sign and its operands' types.
#define HW_CONVERTS_RIGHT(op, types)                                                               \
    HW_TAKE_RANKS(op, types, HW_RIGHT types, HW_LEFT types, (hw_port::if_vector<HW_LEFT types> hw_a, HwGiven hw_b), \
                  (static_cast<hw_port::if_vector<HW_LEFT types> &&>(hw_a), static_cast<HwWanted>(hw_b)))
#define HW_CONVERTS_LEFT(op, types)                                                                \
    HW_TAKE_RANKS(op, types, HW_LEFT types, HW_RIGHT types, (HwGiven hw_a, hw_port::if_vector<HW_RIGHT types> hw_b), \
                  (static_cast<HwWanted>(hw_a), static_cast<hw_port::if_vector<HW_RIGHT types> &&>(hw_b)))
#define HW_CONVERTS(op, types) HW_CONVERTS_RIGHT(op, types) HW_CONVERTS_LEFT(op, types)

// These follow an operator on a class, and lead the vectors that convert to the class there.
#define HW_TO_CLASS(op, given, types)                                                              \
    HW_ON_BOTH_SIDES HW_SECOND inline auto operator op(HW_LEFT given hw_a, HW_RIGHT given hw_b)    \
        -> decltype(operator op(std::declval<HW_LEFT types>(), std::declval<HW_RIGHT types>())) {  \
        return operator op(static_cast<const hw_port::plain<HW_LEFT types> &>(hw_a), static_cast<const hw_port::plain<HW_RIGHT types> &>(hw_b)); \
    }
#define HW_TO_CLASS_AND_SCALAR(op, given, types)                                                   \
    HW_WITH_SCALAR(op, HW_LEFT given, (HW_VECTOR_LIKE(HW_LEFT given) hw_a, HwScalar hw_b),         \
                   (static_cast<const hw_port::plain<HW_LEFT types> &>(hw_a), hw_b))
#define HW_TO_CLASS_AFTER_SCALAR(op, given, types)                                                 \
    HW_WITH_SCALAR(op, HW_RIGHT given, (HwScalar hw_a, HW_VECTOR_LIKE(HW_RIGHT given) hw_b),       \
                   (hw_a, static_cast<const hw_port::plain<HW_RIGHT types> &>(hw_b)))
#define HW_VECTOR_LIKE(...) const HIP_vector_type<HwComponent, hw_port::rank_of<__VA_ARGS__>::value> &
#define HW_WITH_SCALAR(op, Vector, parameters, arguments)                                          \
    template <class HwComponent, class HwScalar,                                                   \
              typename std::enable_if<std::is_scalar<HwScalar>::value &&                           \
                                      std::is_same<HwComponent, decltype(std::declval<Vector>().x)>::value>::type * = nullptr> \
    HW_ON_BOTH_SIDES auto operator op parameters -> decltype(operator op arguments) {              \
        return operator op arguments;                                                              \
    }
#define HW_TO_CLASS_ALONE(op, given, type) HW_TO_ONE_CLASS(op, (HW_BARE given, int), (HW_BARE type, int))
#define HW_BARE(...) __VA_ARGS__
#define HW_TO_ONE_CLASS(op, given, types)                                                          \
    HW_ON_BOTH_SIDES HW_SECOND inline auto operator op(HW_LEFT given hw_a)                         \
        -> decltype(operator op(std::declval<HW_LEFT types>())) {                                  \
        return operator op(static_cast<const hw_port::plain<HW_LEFT types> &>(hw_a));                           \
    }

// These follow a template whose operands may have any type, and lead one vector type to it. An
// operator that is no template wins a tie; as a friend, it is compiled only if it is used. The
// program's own for that vector has more attributes.
#define HW_FOR_TWO(op, Vector, reference, number, ...)                                             \
    HW_ON_BOTH_SIDES inline decltype(auto) operator op(Vector reference, Vector) HW_SECOND;        \
    template <class HwVector> struct hw_way_##Vector##_##number {                                  \
        friend HW_ON_BOTH_SIDES inline decltype(auto) operator op(HwVector reference hw_a, HwVector hw_b) HW_SECOND { \
            return operator op <__VA_ARGS__>(hw_a, hw_b);                                          \
        }                                                                                          \
    };                                                                                             \
    static_assert(sizeof(hw_way_##Vector##_##number<Vector>), "");
#define HW_FOR_OTHER(op, parameters, ...)                                                          \
    template <int = 0, class HwOther, class = typename std::enable_if<!hw_port::is_hips_vector<HwOther>::value>::type> \
    HW_ON_BOTH_SIDES HW_SECOND auto operator op parameters -> decltype(operator op <__VA_ARGS__>(hw_a, hw_b)) { \
        return operator op <__VA_ARGS__>(hw_a, hw_b);                                              \
    }
#define HW_FOR_LEFT(op, Vector, reference, number) HW_FOR_OTHER(op, (Vector reference hw_a, HwOther hw_b), Vector)
#define HW_FOR_RIGHT(op, Vector, reference, number) HW_FOR_OTHER(op, (HwOther reference hw_a, Vector hw_b), Vector)
#ifndef __clang__
#define HW_FOR_ONE(...)
#define HW_FOR_TWO_ALIKE(...)
#define HW_FOR_LEFT_AND_RIGHT(...)
#define HW_FOR_RIGHT_AND_LEFT(...)
#elif __cplusplus >= 201402L
#define HW_FOR_ONE(op, Vector, reference, number)                                                  \
    HW_ON_BOTH_SIDES inline decltype(auto) operator op(Vector) HW_SECOND;                          \
    template <class HwVector> struct hw_sign_##Vector##_##number {                                 \
        friend HW_ON_BOTH_SIDES inline decltype(auto) operator op(HwVector hw_a) HW_SECOND { return operator op <HwVector>(hw_a); } \
    };                                                                                             \
    static_assert(sizeof(hw_sign_##Vector##_##number<Vector>), "");
#define HW_FOR_TWO_ALIKE(op, Vector, reference, number) HW_FOR_TWO(op, Vector, reference, number, HwVector)
#define HW_FOR_LEFT_AND_RIGHT(op, Vector, reference, number)                                       \
    HW_FOR_TWO(op, Vector, reference, number, HwVector, HwVector)                                  \
    HW_FOR_OTHER(op, (Vector reference hw_a, HwOther hw_b), Vector, HwOther)                       \
    HW_FOR_OTHER(op, (HwOther reference hw_a, Vector hw_b), HwOther, Vector)
#define HW_FOR_RIGHT_AND_LEFT(op, Vector, reference, number)                                       \
    HW_FOR_TWO(op, Vector, reference, number, HwVector, HwVector)                                  \
    HW_FOR_OTHER(op, (Vector reference hw_a, HwOther hw_b), HwOther, Vector)                       \
    HW_FOR_OTHER(op, (HwOther reference hw_a, Vector hw_b), Vector, HwOther)
#else
#define HW_FOR_TWO_ALIKE(...) static_assert(false, "this operator's port needs C++14");
#define HW_FOR_ONE HW_FOR_TWO_ALIKE
#define HW_FOR_LEFT_AND_RIGHT HW_FOR_TWO_ALIKE
#define HW_FOR_RIGHT_AND_LEFT HW_FOR_TWO_ALIKE
#endif
// clang-format on

#endif
#endif
