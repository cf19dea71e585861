// Loads what `hipwright cc` and the port of NVRTC have made. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_MODULES_H
#define HW_SUPPORT_MODULES_H
#include "code_text.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// What HIP is to load, or NULL for NVIDIA's own code. HIP reads an image when it first needs it, so
// one that is made here is never freed.
static inline const void *hw_loadable(const void *image) {
    const char *text = (const char *)image, *code = text ? hw_decoded_code(text) : NULL;
    const char *kind = NULL;
    if (code || !text)
        return code;
    if (strncmp(text, "\177ELF", 4) == 0)
        kind = (unsigned char)text[18] == 190 ? "a cubin" : NULL;
    else if (strncmp(text, "\x50\xed\x55\xba", 4) == 0)
        kind = "a fatbin";
    else if (strstr(text, ".version") && strstr(text, ".target"))
        kind = "PTX";
    if (kind)
        fprintf(stderr,
                "error: this module is %s, which only NVIDIA's GPUs run. Make it from CUDA source "
                "with 'hipwright cc'; hand-written PTX cannot be ported [HW1020]\n",
                kind);
    return kind ? NULL : image;
}

static inline hipError_t hw_module_load_data(hipModule_t *module, const void *image) {
    const void *code = hw_loadable(image);
    return code    ? hipModuleLoadData(module, code)
           : image ? hipErrorNoBinaryForGpu
                   : hipErrorInvalidValue;
}

static inline hipError_t hw_module_load(hipModule_t *module, const char *path) {
    const char *image = hw_module_file(path);
    return image ? hw_module_load_data(module, image) : hipErrorFileNotFound;
}

// The options are for the compiler of PTX. Its logs, options 3 and 5, stay empty.
static inline hipError_t hw_module_load_with(hipModule_t *module, const void *image, unsigned count,
                                             const hipJitOption *options, void **values) {
    unsigned i;
    for (i = 0; options && values && i < count; i++)
        if (((int)options[i] == 3 || (int)options[i] == 5) && values[i])
            *(char *)values[i] = 0;
    return hw_module_load_data(module, image);
}

#if HIP_VERSION >= 70200000
static inline hipError_t hw_library_load_data(hipLibrary_t *library, const void *image,
                                              hipJitOption *options, void **values, unsigned count,
                                              hipLibraryOption *own_options, void **own_values,
                                              unsigned own_count) {
    const void *code = hw_loadable(image);
    return code ? hipLibraryLoadData(library, code, options, values, count, own_options, own_values,
                                     own_count)
                : hipErrorNoBinaryForGpu;
}

static inline hipError_t hw_library_load(hipLibrary_t *library, const char *path,
                                         hipJitOption *options, void **values, unsigned count,
                                         hipLibraryOption *own_options, void **own_values,
                                         unsigned own_count) {
    const char *image = hw_module_file(path);
    return image ? hw_library_load_data(library, image, options, values, count, own_options,
                                        own_values, own_count)
                 : hipErrorFileNotFound;
}

// HIP launches a library's kernel as it is.
static inline hipError_t hw_kernel_get_function(hipFunction_t *function, hipKernel_t kernel) {
    return function && kernel ? (*function = (hipFunction_t)kernel, hipSuccess)
                              : hipErrorInvalidValue;
}
#endif

#endif
#endif
