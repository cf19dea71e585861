// Converts between HIP's enumerators and CUDA's numbers for them. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_NUMBERS_H
#define HW_SUPPORT_NUMBERS_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_version.h>

// After `size` bytes from `first` on have been cleared: each `member` among them gets CUDA's zero.
#define HW_CLEARED(first, size, member, zero)                                                      \
    __extension__({                                                                                \
        size_t hw_end = (size_t)((char *)(&(first)[0] member + 1) - (char *)(first)), hw_i;        \
        for (hw_i = 0; hw_end + hw_i * sizeof *(first) <= (size_t)(size); hw_i++)                  \
            (first)[hw_i] member = zero;                                                           \
    })

// memcmp, where a member that is still zero equals one with CUDA's first enumerator. The members of
// objects like `first` follow, each as an HW_ZERO_AT.
#define HW_COMPARED(a, b, size, first, ...)                                                        \
    __extension__({                                                                                \
        const unsigned long hw_zeros[] = {__VA_ARGS__};                                            \
        hw_compare(a, b, size, sizeof *(first), hw_zeros, sizeof hw_zeros / sizeof *hw_zeros);     \
    })
#define HW_ZERO_AT(first, member, zero)                                                            \
    (unsigned long)((const char *)&(first)[0] member - (const char *)(first)),                     \
        sizeof(first)[0] member, zero

static inline int hw_byte_at(const void *object, unsigned long at, unsigned long size,
                             unsigned long step, const unsigned long *zeros, unsigned long count) {
    const unsigned char *byte = (const unsigned char *)object + at;
    for (unsigned long i = 0; i < count; i += 3)
        if (at % step - zeros[i] < zeros[i + 1] && (at % step - zeros[i]) % 4 == 0 &&
            at + 4 <= size && !(byte[0] | byte[1] | byte[2] | byte[3]))
            return (int)zeros[i + 2];
    return *byte;
}
static inline int hw_compare(const void *a, const void *b, unsigned long size, unsigned long step,
                             const unsigned long *zeros, unsigned long count) {
    int order = 0;
    for (unsigned long at = 0; at < size && !order; at++)
        order = hw_byte_at(a, at, size, step, zeros, count) -
                hw_byte_at(b, at, size, step, zeros, count);
    return order;
}

// After they have been copied to integers at `to`, or from integers: each `member` at `to` gets the
// number that belongs there.
#define HW_COPIED_OUT(to, first, size, member, type)                                               \
    HW_COPIED(to, first, size, member, hw_number, type, )
#define HW_COPIED_IN(to, first, size, member, type)                                                \
    HW_COPIED(to, first, size, member, hw_enumerator, type, (int))
#define HW_COPIED(to, first, size, member, convert, type, cast)                                    \
    __extension__({                                                                                \
        size_t hw_at = (size_t)((const char *)&(first)[0] member - (const char *)(first)), hw_i;   \
        for (hw_i = 0; hw_at + sizeof(int) <= (size_t)(size); hw_i++, hw_at += sizeof *(first)) {  \
            int hw_given = convert(type, cast(first)[hw_i] member);                                \
            __builtin_memcpy((char *)(to) + hw_at, &hw_given, sizeof hw_given);                    \
        }                                                                                          \
    })

// hw_enumerator(type, number) and hw_number(type, enumerator) convert by the lists below. A number
// that its list lacks is the same for both. hw_stored(type, object) reads an object that may hold
// either, where no number is in both columns.
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
namespace hw_port {
constexpr int other_number(bool, int given) {
    return given;
}
template <class... Rest>
constexpr int other_number(bool to_hip, int given, int cuda, int hip, Rest... rest) {
    return given != (to_hip ? cuda : hip) ? other_number(to_hip, given, rest...)
           : to_hip                       ? hip
                                          : cuda;
}

// A value that needs no conversion, as its type shows, gets none.
template <class Enumeration, class Given, class... Pairs>
constexpr Enumeration enumerator(Given given, Pairs... pairs) {
    return (Enumeration)(std::is_same<Given, Enumeration>::value
                             ? (int)given
                             : other_number(true, (int)given, pairs...));
}
template <class Enumeration, class... Pairs>
constexpr int number(Enumeration *, Enumeration given, Pairs... pairs) {
    return other_number(false, given, pairs...);
}
template <class Other, class... Pairs> constexpr Other number(const void *, Other given, Pairs...) {
    return given;
}

template <class Enumeration, class Given, class... Pairs>
constexpr
    typename std::enable_if<!std::is_same<typename std::decay<Given>::type, Enumeration>::value,
                            Given &&>::type
    number_in(Enumeration *, Given &&given, Pairs...) {
    return static_cast<Given &&>(given);
}
template <class Enumeration, class... Pairs>
constexpr int number_in(Enumeration *tag, Enumeration given, Pairs... pairs) {
    return number(tag, given, pairs...);
}

template <class Type> using plain_type = typename std::decay<Type>::type;

// What is cast to Target, which in a template or macro may or may not be the enumeration.
template <class Enumeration, class Given, class... Pairs>
constexpr Enumeration cast_to(Enumeration *, Enumeration *, Given given, Pairs... pairs) {
    return enumerator<Enumeration>(given, pairs...);
}
template <class Given, class... Pairs>
constexpr Given &&cast_to(const volatile void *, const void *, Given &&given, Pairs...) {
    return static_cast<Given &&>(given);
}

// What is cast to Target, which in a template may or may not be a number.
template <class Enumeration, class Given, class... Pairs>
constexpr auto number_for(std::true_type, Enumeration *tag, Given given, Pairs... pairs)
    -> decltype(number(tag, given, pairs...)) {
    return number(tag, given, pairs...);
}
template <class Given, class... Pairs>
constexpr Given &&number_for(std::false_type, const void *, Given &&given, Pairs...) {
    return static_cast<Given &&>(given);
}
template <class Target, class Enumeration>
using wants_number = std::integral_constant<bool, std::is_arithmetic<Target>::value ||
                                                      (std::is_enum<Target>::value &&
                                                       !std::is_same<Target, Enumeration>::value)>;

// Any other type stays as it is.
template <class Enumeration, int... Pairs> struct storage {
    static constexpr Enumeration read(Enumeration given) {
        return (Enumeration)other_number(true, given, Pairs...);
    }
    template <class Given, class = typename std::enable_if<
                               !std::is_same<plain_type<Given>, Enumeration>::value>::type>
    static constexpr const Given &read(const Given &given) {
        return given;
    }

    // The same in place, for an enumerator, an array or a container.
    static void settle(const Enumeration &given, int) {
        if (given != read(given))
            const_cast<Enumeration &>(given) = read(given);
    }
    template <class Given>
    static auto settle(const Given &given, int) -> decltype((void)given.end()) {
        for (const auto &element : given)
            settle(element, 0);
    }
    template <class Element, std::size_t Size>
    static void settle(const Element (&given)[Size], int) {
        for (const Element &element : given)
            settle(element, 0);
    }
    template <class Given> static void settle(const Given &, long) {}
    static const Enumeration &settled(const Enumeration &given) {
        static const Enumeration first = read(Enumeration());
        return given == Enumeration() ? first : given;
    }
    template <class Given> static Given &&settled(Given &&given) {
        settle(given, 0);
        return static_cast<Given &&>(given);
    }
};

// Becomes the enumerator or its number, whichever is wanted.
template <class Enumeration> struct either {
    int number; // comes first, for a function with variable arguments
    Enumeration value;
    constexpr operator Enumeration() const { return value; }
    template <class Number, class = typename std::enable_if<std::is_integral<Number>::value>::type>
    constexpr operator Number() const {
        return (Number)number;
    }
    template <class Other> constexpr bool equals(const Other &other) const {
        return (int)other == (std::is_arithmetic<Other>::value ? number : (int)value);
    }
    template <class Other> friend constexpr bool operator==(const Other &a, either b) {
        return b.equals(a);
    }
    template <class Other> friend constexpr bool operator==(either a, const Other &b) {
        return a.equals(b);
    }
    template <class Other> friend constexpr bool operator!=(const Other &a, either b) {
        return !b.equals(a);
    }
    template <class Other> friend constexpr bool operator!=(either a, const Other &b) {
        return !a.equals(b);
    }
};
} // namespace hw_port
}
#define hw_stored(type, ...) (hw_port::storage<type, HW_NUMBERS_##type>::read(__VA_ARGS__))
#define hw_settled(type, ...) (hw_port::storage<type, HW_NUMBERS_##type>::settled(__VA_ARGS__))
#define hw_number_in(type, ...)                                                                    \
    hw_port::number_in((type *)nullptr, (__VA_ARGS__), HW_NUMBERS_##type)
#define hw_number_of(type, object) hw_number(type, static_cast<type>(object))
#define hw_number_for(Target, type, ...)                                                           \
    hw_port::number_for(hw_port::wants_number<hw_port::plain_type<Target>, type>(),                \
                        (type *)nullptr, (__VA_ARGS__), HW_NUMBERS_##type)
#define HW_STARTS_AS(zero) = zero
#define hw_either(type, value) (hw_port::either<type>{hw_number(type, value), value})
#define hw_enumerator(type, ...) (hw_port::enumerator<type>((__VA_ARGS__), HW_NUMBERS_##type))
#define hw_cast_to(Target, type, ...)                                                              \
    hw_port::cast_to((hw_port::plain_type<Target> *)nullptr, (type *)nullptr, (__VA_ARGS__),       \
                     HW_NUMBERS_##type)
#define hw_number(type, ...) hw_port::number((type *)nullptr, (__VA_ARGS__), HW_NUMBERS_##type)
#else
static inline int hw_other_number(int to_hip, int given, const int *pairs, unsigned long count) {
    for (unsigned long i = 0; i < count; i += 2)
        if (pairs[i + !to_hip] == given)
            return pairs[i + to_hip];
    return given;
}
#define HW_OTHER_NUMBER(to_hip, given, ...)                                                        \
    hw_other_number(to_hip, given, (const int[]){__VA_ARGS__},                                     \
                    sizeof((const int[]){__VA_ARGS__}) / sizeof(int))
#define hw_enumerator(type, ...) ((type)HW_OTHER_NUMBER(1, (int)(__VA_ARGS__), HW_NUMBERS_##type))
#define HW_STARTS_AS(zero)
#define hw_stored hw_enumerator
#define hw_number(type, ...) HW_OTHER_NUMBER(0, (int)(__VA_ARGS__), HW_NUMBERS_##type)
#endif

// CUDA's number, then HIP's enumerator.
#define HW_NUMBERS_hipDeviceAttribute_t                                                            \
    1, hipDeviceAttributeMaxThreadsPerBlock, 2, hipDeviceAttributeMaxBlockDimX, 3,                 \
        hipDeviceAttributeMaxBlockDimY, 4, hipDeviceAttributeMaxBlockDimZ, 5,                      \
        hipDeviceAttributeMaxGridDimX, 6, hipDeviceAttributeMaxGridDimY, 7,                        \
        hipDeviceAttributeMaxGridDimZ, 8, hipDeviceAttributeMaxSharedMemoryPerBlock, 9,            \
        hipDeviceAttributeTotalConstantMemory, 10, hipDeviceAttributeWarpSize, 11,                 \
        hipDeviceAttributeMaxPitch, 12, hipDeviceAttributeMaxRegistersPerBlock, 13,                \
        hipDeviceAttributeClockRate, 14, hipDeviceAttributeTextureAlignment, 15,                   \
        hipDeviceAttributeAsyncEngineCount, 16, hipDeviceAttributeMultiprocessorCount, 17,         \
        hipDeviceAttributeKernelExecTimeout, 18, hipDeviceAttributeIntegrated, 19,                 \
        hipDeviceAttributeCanMapHostMemory, 20, hipDeviceAttributeComputeMode, 21,                 \
        hipDeviceAttributeMaxTexture1DWidth, 22, hipDeviceAttributeMaxTexture2DWidth, 23,          \
        hipDeviceAttributeMaxTexture2DHeight, 24, hipDeviceAttributeMaxTexture3DWidth, 25,         \
        hipDeviceAttributeMaxTexture3DHeight, 26, hipDeviceAttributeMaxTexture3DDepth, 30,         \
        hipDeviceAttributeSurfaceAlignment, 31, hipDeviceAttributeConcurrentKernels, 32,           \
        hipDeviceAttributeEccEnabled, 33, hipDeviceAttributePciBusId, 34,                          \
        hipDeviceAttributePciDeviceId, 35, hipDeviceAttributeTccDriver, 36,                        \
        hipDeviceAttributeMemoryClockRate, 37, hipDeviceAttributeMemoryBusWidth, 38,               \
        hipDeviceAttributeL2CacheSize, 39, hipDeviceAttributeMaxThreadsPerMultiProcessor, 40,      \
        hipDeviceAttributeAsyncEngineCount, 41, hipDeviceAttributeUnifiedAddressing, 42,           \
        hipDeviceAttributeMaxTexture1DLayered, 51, hipDeviceAttributeTexturePitchAlignment, 52,    \
        hipDeviceAttributeMaxTextureCubemap, 53, hipDeviceAttributeMaxTextureCubemapLayered, 55,   \
        hipDeviceAttributeMaxSurface1D, 61, hipDeviceAttributeMaxSurface1DLayered, 66,             \
        hipDeviceAttributeMaxSurfaceCubemap, 67, hipDeviceAttributeMaxSurfaceCubemapLayered, 69,   \
        hipDeviceAttributeMaxTexture1DLinear, 75, hipDeviceAttributeComputeCapabilityMajor, 76,    \
        hipDeviceAttributeComputeCapabilityMinor, 77, hipDeviceAttributeMaxTexture1DMipmap, 79,    \
        hipDeviceAttributeGlobalL1CacheSupported, 80, hipDeviceAttributeLocalL1CacheSupported, 81, \
        hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 82,                                    \
        hipDeviceAttributeMaxRegistersPerMultiprocessor, 83, hipDeviceAttributeManagedMemory, 84,  \
        hipDeviceAttributeIsMultiGpuBoard, 85, hipDeviceAttributeMultiGpuBoardGroupID, 86,         \
        hipDeviceAttributeHostNativeAtomicSupported, 87,                                           \
        hipDeviceAttributeSingleToDoublePrecisionPerfRatio, 88,                                    \
        hipDeviceAttributePageableMemoryAccess, 89, hipDeviceAttributeConcurrentManagedAccess, 90, \
        hipDeviceAttributeComputePreemptionSupported, 91,                                          \
        hipDeviceAttributeCanUseHostPointerForRegisteredMem, 94,                                   \
        hipDeviceAttributeCanUseStreamWaitValue, 95, hipDeviceAttributeCooperativeLaunch, 96,      \
        hipDeviceAttributeCooperativeMultiDeviceLaunch, 97,                                        \
        hipDeviceAttributeSharedMemPerBlockOptin, 100,                                             \
        hipDeviceAttributePageableMemoryAccessUsesHostPageTables, 101,                             \
        hipDeviceAttributeDirectManagedMemAccessFromHost, 106,                                     \
        hipDeviceAttributeMaxBlocksPerMultiProcessor, 115, hipDeviceAttributeMemoryPoolsSupported, \
        123, hipDeviceAttributeCanUseStreamWaitValue HW_NEWER_ATTRIBUTES
#if HIP_VERSION >= 70200000
#define HW_NEWER_ATTRIBUTES                                                                        \
    , 50, hipDeviceAttributePciDomainId, 99, hipDeviceAttributeHostRegisterSupported, 102,         \
        hipDeviceAttributeVirtualMemoryManagementSupported, 119,                                   \
        hipDeviceAttributeMemoryPoolSupportedHandleTypes, 134, hipDeviceAttributeHostNumaId
#elif HIP_VERSION >= 60000000
#define HW_NEWER_ATTRIBUTES                                                                        \
    , 99, hipDeviceAttributeHostRegisterSupported, 102,                                            \
        hipDeviceAttributeVirtualMemoryManagementSupported
#else
#define HW_NEWER_ATTRIBUTES
#endif
#define HW_NUMBERS_hipDeviceP2PAttr                                                                \
    1, hipDevP2PAttrPerformanceRank, 2, hipDevP2PAttrAccessSupported, 3,                           \
        hipDevP2PAttrNativeAtomicSupported, 4, hipDevP2PAttrHipArrayAccessSupported
#define HW_NUMBERS_hipJitOption                                                                    \
    30, hipJitOptionPositionIndependentCode, 31, hipJitOptionMinCTAPerSM, 32,                      \
        hipJitOptionMaxThreadsPerBlock, 33, hipJitOptionOverrideDirectiveValues, 35,               \
        hipJitOptionNumOptions
#define HW_NUMBERS_hipSurfaceBoundaryMode 1, hipBoundaryModeClamp, 2, hipBoundaryModeTrap
#define HW_NUMBERS_hipMemoryType 3, hipMemoryTypeArray, 4, hipMemoryTypeUnified
#define HW_NUMBERS_hipGraphNodeType 12, hipGraphNodeTypeBatchMemOp
#define HW_NUMBERS_hipblasFillMode_t                                                               \
    0, HIPBLAS_FILL_MODE_LOWER, 1, HIPBLAS_FILL_MODE_UPPER, 2, HIPBLAS_FILL_MODE_FULL
#define HW_NUMBERS_hipblasDiagType_t 0, HIPBLAS_DIAG_NON_UNIT, 1, HIPBLAS_DIAG_UNIT
#define HW_NUMBERS_hipblasSideMode_t 0, HIPBLAS_SIDE_LEFT, 1, HIPBLAS_SIDE_RIGHT
#define HW_NUMBERS_hipblasOperation_t 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C
#define HW_NUMBERS_hipblasGemmAlgo_t                                                               \
    -1, HIPBLAS_GEMM_DEFAULT, 0, HIPBLAS_GEMM_DEFAULT, 1, HIPBLAS_GEMM_DEFAULT, 2,                 \
        HIPBLAS_GEMM_DEFAULT, 3, HIPBLAS_GEMM_DEFAULT, 4, HIPBLAS_GEMM_DEFAULT, 5,                 \
        HIPBLAS_GEMM_DEFAULT, 6, HIPBLAS_GEMM_DEFAULT, 7, HIPBLAS_GEMM_DEFAULT, 8,                 \
        HIPBLAS_GEMM_DEFAULT, 9, HIPBLAS_GEMM_DEFAULT, 10, HIPBLAS_GEMM_DEFAULT, 11,               \
        HIPBLAS_GEMM_DEFAULT, 12, HIPBLAS_GEMM_DEFAULT, 13, HIPBLAS_GEMM_DEFAULT, 14,              \
        HIPBLAS_GEMM_DEFAULT, 15, HIPBLAS_GEMM_DEFAULT, 16, HIPBLAS_GEMM_DEFAULT, 17,              \
        HIPBLAS_GEMM_DEFAULT, 18, HIPBLAS_GEMM_DEFAULT, 19, HIPBLAS_GEMM_DEFAULT, 20,              \
        HIPBLAS_GEMM_DEFAULT, 21, HIPBLAS_GEMM_DEFAULT, 22, HIPBLAS_GEMM_DEFAULT, 23,              \
        HIPBLAS_GEMM_DEFAULT, 99, HIPBLAS_GEMM_DEFAULT, 100, HIPBLAS_GEMM_DEFAULT, 101,            \
        HIPBLAS_GEMM_DEFAULT, 102, HIPBLAS_GEMM_DEFAULT, 103, HIPBLAS_GEMM_DEFAULT, 104,           \
        HIPBLAS_GEMM_DEFAULT, 105, HIPBLAS_GEMM_DEFAULT, 106, HIPBLAS_GEMM_DEFAULT, 107,           \
        HIPBLAS_GEMM_DEFAULT, 108, HIPBLAS_GEMM_DEFAULT, 109, HIPBLAS_GEMM_DEFAULT, 110,           \
        HIPBLAS_GEMM_DEFAULT, 111, HIPBLAS_GEMM_DEFAULT, 112, HIPBLAS_GEMM_DEFAULT, 113,           \
        HIPBLAS_GEMM_DEFAULT, 114, HIPBLAS_GEMM_DEFAULT, 115, HIPBLAS_GEMM_DEFAULT
#define HW_NUMBERS_hipblasMath_t                                                                   \
    1, HIPBLAS_TENSOR_OP_MATH, 16, HIPBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION
#define HW_NUMBERS_hipblasComputeType_t                                                            \
    64, HIPBLAS_COMPUTE_16F, 65, HIPBLAS_COMPUTE_16F_PEDANTIC, 68, HIPBLAS_COMPUTE_32F, 69,        \
        HIPBLAS_COMPUTE_32F_PEDANTIC, 70, HIPBLAS_COMPUTE_64F, 71, HIPBLAS_COMPUTE_64F_PEDANTIC,   \
        72, HIPBLAS_COMPUTE_32I, 73, HIPBLAS_COMPUTE_32I_PEDANTIC, 74,                             \
        HIPBLAS_COMPUTE_32F_FAST_16F, 75, HIPBLAS_COMPUTE_32F_FAST_16BF, 77,                       \
        HIPBLAS_COMPUTE_32F_FAST_TF32
#define HW_NUMBERS_hipblasLtMatrixLayoutAttribute_t                                                \
    0, HIPBLASLT_MATRIX_LAYOUT_TYPE, 1, HIPBLASLT_MATRIX_LAYOUT_ORDER, 2,                          \
        HIPBLASLT_MATRIX_LAYOUT_ROWS, 3, HIPBLASLT_MATRIX_LAYOUT_COLS, 4,                          \
        HIPBLASLT_MATRIX_LAYOUT_LD, 5, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 6,                     \
        HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET
#define HW_NUMBERS_hipblasLtMatmulDescAttributes_t                                                 \
    2, HIPBLASLT_MATMUL_DESC_POINTER_MODE, 3, HIPBLASLT_MATMUL_DESC_TRANSA, 4,                     \
        HIPBLASLT_MATMUL_DESC_TRANSB, 7, HIPBLASLT_MATMUL_DESC_EPILOGUE, 8,                        \
        HIPBLASLT_MATMUL_DESC_BIAS_POINTER, 11, HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, 12,    \
        HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, 13,                                                 \
        HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, 17,                                       \
        HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER, 18, HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER, 19,      \
        HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER, 20, HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER, 21,      \
        HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER, 23,                                                  \
        HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, 26, HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE
#define HW_NUMBERS_hiprandRngType_t                                                                \
    100, HIPRAND_RNG_PSEUDO_DEFAULT, 101, HIPRAND_RNG_PSEUDO_XORWOW, 121,                          \
        HIPRAND_RNG_PSEUDO_MRG32K3A, 142, HIPRAND_RNG_PSEUDO_MT19937, 161,                         \
        HIPRAND_RNG_PSEUDO_PHILOX4_32_10, 200, HIPRAND_RNG_QUASI_DEFAULT, 201,                     \
        HIPRAND_RNG_QUASI_SOBOL32, 202, HIPRAND_RNG_QUASI_SCRAMBLED_SOBOL32, 203,                  \
        HIPRAND_RNG_QUASI_SOBOL64, 204, HIPRAND_RNG_QUASI_SCRAMBLED_SOBOL64
#define HW_NUMBERS_hipsparseCsr2CscAlg_t 1, HIPSPARSE_CSR2CSC_ALG_DEFAULT
#define HW_NUMBERS_hipsolverEigType_t                                                              \
    1, HIPSOLVER_EIG_TYPE_1, 2, HIPSOLVER_EIG_TYPE_2, 3, HIPSOLVER_EIG_TYPE_3
#define HW_NUMBERS_hipsolverEigMode_t 0, HIPSOLVER_EIG_MODE_NOVECTOR, 1, HIPSOLVER_EIG_MODE_VECTOR
#define HW_NUMBERS_hipsolverEigRange_t                                                             \
    1001, HIPSOLVER_EIG_RANGE_ALL, 1002, HIPSOLVER_EIG_RANGE_I, 1003, HIPSOLVER_EIG_RANGE_V
#define HW_NUMBERS_hipsolverAlgMode_t 0, HIPSOLVER_ALG_0, 1, HIPSOLVER_ALG_1
#define HW_NUMBERS_hipsolverDeterministicMode_t                                                    \
    1, HIPSOLVER_DETERMINISTIC_RESULTS, 2, HIPSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS
#define HW_NUMBERS_miopenDataType_t                                                                \
    0, miopenFloat, 1, miopenDouble, 2, miopenHalf, 4, miopenInt32, 9, miopenBFloat16, 10,         \
        miopenInt64
#define HW_NUMBERS_miopenActivationMode_t                                                          \
    0, miopenActivationLOGISTIC, 1, miopenActivationRELU, 3, miopenActivationCLIPPEDRELU, 4,       \
        miopenActivationELU, 5, miopenActivationPASTHRU
#define HW_NUMBERS_miopenConvolutionMode_t 1, miopenConvolution
#define HW_NUMBERS_miopenPointwiseMode_t                                                           \
    1, MIOPEN_POINTWISE_MUL, 2, MIOPEN_POINTWISE_MIN, 4, MIOPEN_POINTWISE_SQRT, 5,                 \
        MIOPEN_POINTWISE_ADD_SQUARE, 6, MIOPEN_POINTWISE_DIV, 7, MIOPEN_POINTWISE_MOD, 8,          \
        MIOPEN_POINTWISE_POW, 9, MIOPEN_POINTWISE_SUB, 10, MIOPEN_POINTWISE_ABS, 11,               \
        MIOPEN_POINTWISE_CEIL, 12, MIOPEN_POINTWISE_COS, 13, MIOPEN_POINTWISE_EXP, 14,             \
        MIOPEN_POINTWISE_FLOOR, 15, MIOPEN_POINTWISE_LOG, 16, MIOPEN_POINTWISE_NEG, 17,            \
        MIOPEN_POINTWISE_RSQRT, 18, MIOPEN_POINTWISE_SIN, 22, MIOPEN_POINTWISE_RECIPROCAL, 100,    \
        MIOPEN_POINTWISE_RELU_FWD, 101, MIOPEN_POINTWISE_TANH_FWD, 102,                            \
        MIOPEN_POINTWISE_SIGMOID_FWD, 103, MIOPEN_POINTWISE_ELU_FWD, 104,                          \
        MIOPEN_POINTWISE_GELU_FWD, 105, MIOPEN_POINTWISE_SOFTPLUS_FWD, 106,                        \
        MIOPEN_POINTWISE_SWISH_FWD, 107, MIOPEN_POINTWISE_GELU_APPROX_TANH_FWD, 200,               \
        MIOPEN_POINTWISE_RELU_BWD, 201, MIOPEN_POINTWISE_TANH_BWD, 202,                            \
        MIOPEN_POINTWISE_SIGMOID_BWD, 203, MIOPEN_POINTWISE_ELU_BWD, 204,                          \
        MIOPEN_POINTWISE_GELU_BWD, 205, MIOPEN_POINTWISE_SOFTPLUS_BWD, 206,                        \
        MIOPEN_POINTWISE_SWISH_BWD, 207, MIOPEN_POINTWISE_GELU_APPROX_TANH_BWD, 300,               \
        MIOPEN_POINTWISE_CMP_EQ, 301, MIOPEN_POINTWISE_CMP_NEQ, 302, MIOPEN_POINTWISE_CMP_GT, 303, \
        MIOPEN_POINTWISE_CMP_GE, 304, MIOPEN_POINTWISE_CMP_LT, 305, MIOPEN_POINTWISE_CMP_LE, 400,  \
        MIOPEN_POINTWISE_LOGICAL_AND, 401, MIOPEN_POINTWISE_LOGICAL_OR, 402,                       \
        MIOPEN_POINTWISE_LOGICAL_NOT, 501, MIOPEN_POINTWISE_GEN_INDEX, 601,                        \
        MIOPEN_POINTWISE_BINARY_SELECT
#define HW_NUMBERS_miopenBackendAttributeName_t                                                    \
    913, MIOPEN_ATTR_TENSOR_RAGGED_OFFSET_DESC, 1503, MIOPEN_ATTR_MATMUL_PADDING_VALUE
#define HW_NUMBERS_miopenBackendDescriptorType_t                                                   \
    0, MIOPEN_BACKEND_POINTWISE_DESCRIPTOR, 1, MIOPEN_BACKEND_CONVOLUTION_DESCRIPTOR, 2,           \
        MIOPEN_BACKEND_ENGINE_DESCRIPTOR, 3, MIOPEN_BACKEND_ENGINECFG_DESCRIPTOR, 4,               \
        MIOPEN_BACKEND_ENGINEHEUR_DESCRIPTOR, 5, MIOPEN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, 6,      \
        MIOPEN_BACKEND_INTERMEDIATE_INFO_DESCRIPTOR, 7, MIOPEN_BACKEND_KNOB_CHOICE_DESCRIPTOR, 8,  \
        MIOPEN_BACKEND_KNOB_INFO_DESCRIPTOR, 9, MIOPEN_BACKEND_LAYOUT_INFO_DESCRIPTOR, 10,         \
        MIOPEN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, 11,                               \
        MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, 12,                       \
        MIOPEN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, 13,                         \
        MIOPEN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, 15,                                         \
        MIOPEN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, 16, MIOPEN_BACKEND_VARIANT_PACK_DESCRIPTOR, 17,  \
        MIOPEN_BACKEND_TENSOR_DESCRIPTOR, 18, MIOPEN_BACKEND_MATMUL_DESCRIPTOR, 19,                \
        MIOPEN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, 21, MIOPEN_BACKEND_REDUCTION_DESCRIPTOR, 22,   \
        MIOPEN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR, 24, MIOPEN_BACKEND_RESAMPLE_DESCRIPTOR, 25, \
        MIOPEN_BACKEND_OPERATION_RESAMPLE_FWD_DESCRIPTOR, 26,                                      \
        MIOPEN_BACKEND_OPERATION_RESAMPLE_BWD_DESCRIPTOR, 27,                                      \
        MIOPEN_BACKEND_OPERATION_CONCAT_DESCRIPTOR, 28,                                            \
        MIOPEN_BACKEND_OPERATION_SIGNAL_DESCRIPTOR, 29,                                            \
        MIOPEN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR, 30,                                      \
        MIOPEN_BACKEND_OPERATION_NORM_BACKWARD_DESCRIPTOR, 31,                                     \
        MIOPEN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR, 32, MIOPEN_BACKEND_RNG_DESCRIPTOR, 33,        \
        MIOPEN_BACKEND_OPERATION_RNG_DESCRIPTOR
#define HW_NUMBERS_miopenPoolingMode_t 1, miopenPoolingAverageInclusive, 2, miopenPoolingAverage
#define HW_NUMBERS_miopenLRNMode_t 0, miopenLRNCrossChannel
#define HW_NUMBERS_miopenConvFwdAlgorithm_t                                                        \
    0, miopenConvolutionFwdAlgoImplicitGEMM, 2, miopenConvolutionFwdAlgoGEMM, 3,                   \
        miopenConvolutionFwdAlgoDirect, 4, miopenConvolutionFwdAlgoFFT, 6,                         \
        miopenConvolutionFwdAlgoWinograd
#define HW_NUMBERS_miopenConvBwdDataAlgorithm_t 4, miopenConvolutionBwdDataAlgoWinograd
#define HW_NUMBERS_miopenRNNFWDMode_t 0, miopenRNNInference, 1, miopenRNNTraining
#define HW_NUMBERS_miopenRNNBiasMode_t 2, miopenRNNwithBias

#endif
#endif
