// The function objects of libcu++ that the standard library lacks. Written by hipwright; MIT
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

} // namespace hw_cuda
#endif
#endif
