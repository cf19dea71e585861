// A folder laid out like CUDA's toolkit, whose compiler, headers and libraries lead to ROCm's or to
// the emulator's. Build systems, and the host compilers that they call, use it unawares.
#ifndef HW_NVCC_TOOLKIT_H
#define HW_NVCC_TOOLKIT_H

#include "base/log.h"
#include "base/toolchain.h"
#include "emulator/emulator.h"
#include "flags/libraries.h"

#define HW_DEVICE_VARIABLE "HIPWRIGHT_DEVICE"

// The root's script that takes a host compiler's command line, and the command that it calls.
#define HW_HOST_SCRIPT "libexec/host-compiler"
#define HW_HOST_COMMAND "--host-compiler"

// Each file with kernels includes this one, with HW_CUDA_ARCH defined.
#define HW_KERNELS_HEADER "hipwright_kernels.h"

typedef struct {
    bool is_emulated;
    hw_device device; // if it is
    bool is_compared; // the programs are built for `verify`
} hw_build_target;

// Sets a zeroed target from the environment, and returns the exit status.
int hw_read_target(hw_build_target *target, hw_log *log);

// Whether sources are built as they are, with CUDA's own headers.
static inline bool hw_is_for_cuda(hw_build_target target) {
    return target.is_emulated && target.device == HW_CUDA;
}

static inline const hw_rocm *hw_rocm_of(hw_build_target target) {
    return target.is_emulated ? &hw_toolchain_get()->rocm : hw_rocm_for_programs();
}

// Returns the root for `target`, in the cache, after making it if it is missing; or NULL with
// `error` set. It appears whole or not at all, and holds
//
//     bin/nvcc       which builds for `target`, whatever the environment says, and
//                    for the GPUs that HIPWRIGHT_ARCH names now unless it names others then
//     include/       CUDA's headers, for a host compiler
//     support/       the folder of the support headers, and HW_KERNELS_HEADER
//     for-c/         what comes before ROCm's headers in a C file's port
//     lib64/         CUDA's libraries, as linker scripts, and CCCL's packages for CMake
char *hw_toolkit_get(hw_build_target target, GError **error);

// Whether a folder holds CUDA's own headers, for which the toolkit root stands.
bool hw_is_toolkit_folder(const char *folder);

// The folder of ROCm's libraries, or NULL if the loader looks there anyway.
char *hw_rocm_library_folder(void);

// The path of ROCm's libNAME.so, or NULL.
char *hw_rocm_library(const char *name);

// The release of CUDA that ports see, as "13.0.88".
char *hw_cuda_release(void);

#endif
