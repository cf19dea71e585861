// Tells a CUresult from a cudaError_t, which are one type in HIP, for a function that is overloaded
// on both. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_STATUSES_H
#define HW_SUPPORT_STATUSES_H
#if defined(__cplusplus) && (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__))
#include <hip/hip_runtime_api.h>

struct hw_driver_status {
    hipError_t status;
    explicit constexpr hw_driver_status(int given = 0) : status((hipError_t)given) {}
    constexpr operator hipError_t() const { return status; }
};
#define hw_of_driver(...) static_cast<hw_driver_status>(__VA_ARGS__)

// Follows the overload for CUresult, which the port has renamed. As a template, the second of these
// gives way to the overload for cudaError_t.
#define HW_DRIVER_OVERLOAD(function)                                                               \
    HW_FORWARDED(function, hw_driver_status) HW_FORWARDED(function, hipError_t)
#define HW_FORWARDED(function, Status)                                                             \
    template <class... Rest>                                                                       \
    static auto function(Status given, Rest &&...rest)                                             \
        -> decltype(hw_driver_##function(given, static_cast<Rest &&>(rest)...)) {                  \
        return hw_driver_##function(given, static_cast<Rest &&>(rest)...);                         \
    }

#endif
#endif
