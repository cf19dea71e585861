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
    const char *image = hw_module_file(path, NULL);
    return image ? hw_module_load_data(module, image) : hipErrorFileNotFound;
}

// The options are for the compiler of PTX. Its logs, options 3 and 5, stay empty.
static inline void hw_clear_logs(unsigned count, const hipJitOption *options, void **values) {
    unsigned i;
    for (i = 0; options && values && i < count; i++)
        if (((int)options[i] == 3 || (int)options[i] == 5) && values[i])
            *(char *)values[i] = 0;
}

static inline hipError_t hw_module_load_with(hipModule_t *module, const void *image, unsigned count,
                                             const hipJitOption *options, void **values) {
    hw_clear_logs(count, options, values);
    return hw_module_load_data(module, image);
}

// ROCm links no finished code, so a link takes one module and gives it back.
typedef struct hw_link {
    char *image;
    size_t size;
} *hw_link_state;

static inline hipError_t hw_link_create(unsigned count, const hipJitOption *options, void **values,
                                        hw_link_state *link) {
    hw_clear_logs(count, options, values);
    return link && (*link = (hw_link_state)calloc(1, sizeof **link)) ? hipSuccess
                                                                     : hipErrorInvalidValue;
}

static inline hipError_t hw_link_add_data(hw_link_state link, int type, const void *image,
                                          size_t size, const char *name, unsigned count,
                                          const hipJitOption *options, void **values) {
    (void)type, hw_clear_logs(count, options, values);
    if (!link || !image)
        return hipErrorInvalidValue;
    if (link->image) {
        fprintf(stderr,
                "error: ROCm cannot link a second module, '%s', as the program runs. Compile the "
                "sources as one [HW1020]\n",
                name ? name : "");
        return hipErrorNotSupported;
    }
    if (!(link->image = (char *)calloc(size + 1, 1)))
        return hipErrorOutOfMemory;
    memcpy(link->image, image, link->size = size);
    return hipSuccess;
}

// A port calls nothing in NVIDIA's library for kernels.
static inline hipError_t hw_link_add_file(hw_link_state link, int type, const char *path,
                                          unsigned count, const hipJitOption *options,
                                          void **values) {
    size_t size;
    char *image = hw_module_file(path, &size);
    hipError_t error = path && strstr(path, "cudadevrt") ? hipSuccess
                       : image
                           ? hw_link_add_data(link, type, image, size, path, count, options, values)
                           : hipErrorFileNotFound;
    return free(image), error;
}

static inline hipError_t hw_link_complete(hw_link_state link, void **image, size_t *size) {
    if (!link || !link->image || !image)
        return hipErrorInvalidValue;
    if (size)
        *size = link->size;
    return *image = link->image, hipSuccess;
}

// The image stays, since HIP may yet read it.
static inline hipError_t hw_link_destroy(hw_link_state link) {
    return free(link), hipSuccess;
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
    const char *image = hw_module_file(path, NULL);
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
