// The vectors that name their alignment, as types of their own. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ALIGNED_H
#define HW_SUPPORT_ALIGNED_H
#include "sides.h"

#define HW_ALIGNED_VECTOR(name, Component, alignment)                                              \
    typedef struct __attribute__((aligned(alignment))) hw_##name {                                 \
        Component x, y, z, w;                                                                      \
    } hw_##name;                                                                                   \
    static inline HW_ON_BOTH_SIDES hw_##name hw_make_##name(Component x, Component y, Component z, \
                                                            Component w) {                         \
        hw_##name made = {x, y, z, w};                                                             \
        return made;                                                                               \
    }

HW_ALIGNED_VECTOR(double4_16a, double, 16)
HW_ALIGNED_VECTOR(double4_32a, double, 32)
HW_ALIGNED_VECTOR(long4_16a, long, 16)
HW_ALIGNED_VECTOR(long4_32a, long, 32)
HW_ALIGNED_VECTOR(ulong4_16a, unsigned long, 16)
HW_ALIGNED_VECTOR(ulong4_32a, unsigned long, 32)
HW_ALIGNED_VECTOR(longlong4_16a, long long, 16)
HW_ALIGNED_VECTOR(longlong4_32a, long long, 32)
HW_ALIGNED_VECTOR(ulonglong4_16a, unsigned long long, 16)
HW_ALIGNED_VECTOR(ulonglong4_32a, unsigned long long, 32)

#undef HW_ALIGNED_VECTOR

// The type of a member. CUDA aligns its other vectors to at most 16 bytes.
#ifdef __cplusplus
#include <hip/hip_vector_types.h>
extern "C++" {
namespace hw_port {
template <class Type> struct as_in_cuda {
    typedef Type type;
};
template <class Component> struct as_in_cuda<HIP_vector_type<Component, 4>> {
    typedef HIP_vector_type<Component, 4> type
        __attribute__((aligned(sizeof(Component) < 4 ? 4 * sizeof(Component) : 16)));
};
} // namespace hw_port
}
#define HW_AS_IN_CUDA(Type) typename hw_port::as_in_cuda<Type>::type
#else
#define HW_AS_IN_CUDA(Type) Type
#endif
#endif
