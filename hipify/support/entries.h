// Finds a function of the driver API by its CUDA name. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ENTRIES_H
#define HW_SUPPORT_ENTRIES_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>

// The type of a function that is never found.
#ifdef __cplusplus
#define HW_NO_ENTRY(type) typedef hipError_t (*type)(...)
#else
#define HW_NO_ENTRY(type) typedef hipError_t (*type)()
#endif

#if HIP_VERSION >= 60200000

// HW_ENTRIES lists the functions that the program names. Each becomes one of these.
#ifndef HW_ENTRIES
#define HW_ENTRIES
#endif
#define HW_HIPS(cuda, hip) cuda, #hip, (void *)0,
#define HW_OURS(cuda, function) cuda, #function, (void *)function,
#define HW_LISTED HW_ENTRIES(const char *) 0

// A macro's # may have made the port's own name of the function.
static inline hipError_t hw_entry_point(const char *name, void **function, int version,
                                        unsigned long long flags, void *outcome, ...) {
    hipDriverProcAddressQueryResult found = HIP_GET_PROC_ADDRESS_SUCCESS;
    const char *cuda, *hip = NULL;
    __builtin_va_list entries;
    (void)version;
    if (!name || !function)
        return hipErrorInvalidValue;
    __builtin_va_start(entries, outcome);
    while ((cuda = __builtin_va_arg(entries, const char *))) {
        hip = __builtin_va_arg(entries, const char *);
        *function = __builtin_va_arg(entries, void *);
        if (!strcmp(name, cuda) || !strcmp(name, hip))
            break;
    }
    __builtin_va_end(entries);
    hipError_t error = hipSuccess;
    if (!cuda) {
        fprintf(stderr, "error: the port has no entry point '%s' [HW1001]\n", name);
        *function = NULL, found = HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    } else if (!*function) {
        error = hipGetProcAddress(hip, function, HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR, flags,
                                  &found);
    }
    if (outcome)
        memcpy(outcome, &found, sizeof found);
    return error;
}

#endif
#endif
#endif
