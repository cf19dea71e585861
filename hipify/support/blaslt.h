// cuBLASLt's descriptors on the stack, and its hints. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BLASLT_H
#define HW_SUPPORT_BLASLT_H
#include "blas.h"
#if defined(__cplusplus) && defined(hipblasVersionMajor) && __has_include(<hipblaslt/hipblaslt.h>)
#include <hipblaslt/hipblaslt.h>

// hipBLASLt's descriptors live on the heap. This one stands for the structure that CUDA's point to:
// its address is the descriptor, which goes when it does.
template <class Handle, hipblasStatus_t (*Destroy)(Handle)> class hw_lt_descriptor {
    Handle handle_ = nullptr;

  public:
    struct address {
        Handle *slot;
        operator Handle() const { return *slot; }
        Handle *emptied() const {
            if (*slot)
                Destroy(*slot);
            *slot = nullptr;
            return slot;
        }
    };
    hw_lt_descriptor() = default;
    hw_lt_descriptor(const hw_lt_descriptor &) = delete;
    hw_lt_descriptor &operator=(const hw_lt_descriptor &) = delete;
    ~hw_lt_descriptor() { address{&handle_}.emptied(); }
    address operator&() { return {&handle_}; }
};

#define HW_DESCRIPTOR(name, Name)                                                                  \
    typedef hw_lt_descriptor<hipblasLt##Name##_t, hipblasLt##Name##Destroy> hw_lt_##name;          \
    template <class... Settings>                                                                   \
    hipblasStatus_t hw_lt_##name##_init(hw_lt_##name::address target, Settings... settings) {      \
        return hipblasLt##Name##Create(target.emptied(), settings...);                             \
    }
HW_DESCRIPTOR(matmul, MatmulDesc)
HW_DESCRIPTOR(layout, MatrixLayout)
HW_DESCRIPTOR(preference, MatmulPreference)
#undef HW_DESCRIPTOR
inline hipblasStatus_t hw_lt_matmul_init(hw_lt_matmul::address target, hipblasComputeType_t compute,
                                         hipDataType scale) {
    return hipblasLtMatmulDescCreate(target.emptied(), hw_compute_type(compute), scale);
}

// A transposition may come in an integer, which has CUDA's number for it.
template <class Attribute>
hipblasStatus_t hw_lt_set_attribute(hipblasLtMatmulDesc_t descriptor, Attribute attribute,
                                    const void *value, size_t size) {
    int32_t turn = 0;
    if (value && size == sizeof turn &&
        (+attribute == HIPBLASLT_MATMUL_DESC_TRANSA ||
         +attribute == HIPBLASLT_MATMUL_DESC_TRANSB)) {
        __builtin_memcpy(&turn, value, size);
        turn += turn < HIPBLAS_OP_N ? HIPBLAS_OP_N : 0;
    }
    return hipblasLtMatmulDescSetAttribute(descriptor, attribute, turn ? &turn : value, size);
}

// Settings that permit less accuracy, or steer the choice among NVIDIA's kernels.
enum hw_lt_hint { HW_LT_HINT };
inline hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t, hw_lt_hint,
                                                       const void *, size_t) {
    return HIPBLAS_STATUS_SUCCESS;
}
inline hipblasStatus_t hipblasLtMatmulPreferenceSetAttribute(hipblasLtMatmulPreference_t,
                                                             hw_lt_hint, const void *, size_t) {
    return HIPBLAS_STATUS_SUCCESS;
}

#endif
#endif
