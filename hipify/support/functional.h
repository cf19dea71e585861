// The functions of libcu++ that the standard library lacks. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_FUNCTIONAL_H
#define HW_SUPPORT_FUNCTIONAL_H
#include "base.h"
#ifdef __HIP__

namespace hw_cuda {

template <class Value = void> struct maximum {
    template <class Left, class Right>
    HW_ANYWHERE typename std::common_type<Left, Right>::type operator()(Left a, Right b) const {
        return a < b ? b : a;
    }
};

template <class Value = void> struct minimum {
    template <class Left, class Right>
    HW_ANYWHERE typename std::common_type<Left, Right>::type operator()(Left a, Right b) const {
        return b < a ? b : a;
    }
};

// A number is copied, since rocThrust's iterators would keep a reference to a temporary.
struct identity {
    template <class Value, class Plain = typename std::decay<Value>::type>
    constexpr HW_ANYWHERE
        typename std::conditional<std::is_arithmetic<Plain>::value, Plain, Value &&>::type
        operator()(Value &&value) const {
        return static_cast<Value &&>(value);
    }
};

template <class Left, class Right>
constexpr HW_ANYWHERE typename std::common_type<Left, Right>::type ceil_div(Left a, Right b) {
    return a / b + (a % b > 0);
}

template <class Result, class Function> struct returning {
    Function function;
    template <class... Arguments> HW_ANYWHERE Result operator()(Arguments &&...arguments) const {
        return function(static_cast<Arguments &&>(arguments)...);
    }
};
template <class Result, class Function>
HW_ANYWHERE returning<Result, Function> proclaim_return_type(Function function) {
    return {function};
}

} // namespace hw_cuda
#endif
#endif
