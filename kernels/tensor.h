/* How the kernels are told about memory. */
#ifndef HW_TENSOR_H
#define HW_TENSOR_H

#include "../runtime_shim/runtime.h"

/* A dense run of elements, aligned at least as one element is. `data` may be NULL if it is empty.
 * This struct and the next are used in arrays, and never change. */
typedef struct hw_tensor {
    void *data;
    int64_t count;
    hw_dtype dtype;
    hw_context context;
} hw_tensor;

/* Tensors of one type, on one device. The array itself is in host memory. */
typedef struct hw_tensor_list {
    const hw_tensor *tensors;
    int64_t length;
} hw_tensor_list;

/* Marks arithmetic that is compiled for every back end. */
#if defined(__CUDACC__) || defined(__HIP__)
#define HW_INLINE static __host__ __device__ inline
#else
#define HW_INLINE static inline __attribute__((always_inline))
#endif

#endif
