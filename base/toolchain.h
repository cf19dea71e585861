// Where clang, the vendors' compilers, headers and libraries, and hipwright's own files are.
#ifndef HW_BASE_TOOLCHAIN_H
#define HW_BASE_TOOLCHAIN_H

#include "base/paths.h"

#define HW_RUNTIME_LIBRARY "libhipwright-emulator.so"
#define HW_ARCH_VARIABLE "HIPWRIGHT_ARCH"

// A toolkit root of `hipwright cc` holds the first, and the second if it links to a real toolkit.
#define HW_TOOLKIT_MARK "hipwright-toolkit"
#define HW_TOOLKIT_ORIGINAL "original"

// In both of these, what is missing is NULL.
typedef struct {
    char *root, *hipcc, *include, *bitcode;
    int release;     // 602 for 6.2; 0 if it is not known
    bool is_fetched; // by fetch-rocm, so that its libraries only link
} hw_rocm;

typedef struct {
    char *llvm; // the folder of bin/ and lib/
    char *clang, *linker;
    char *own;     // holds the runtime library and the sources in emulator/
    char *program; // this one
    char *cuda, *cuda_remedy;
    hw_rocm rocm; // for checks and the emulator
    char *rocm_remedy;
} hw_toolchain;

const hw_toolchain *hw_toolchain_get(void);

// The path of a file that is installed with the program, whether or not it is there.
char *hw_own_file(const char *name);

// The ROCm to build programs for a GPU with. It is the toolchain's, except that on a machine with
// an AMD GPU even a distribution's ROCm 5 comes before the fetched one, since it can run them.
const hw_rocm *hw_rocm_for_programs(void);

// The value of --rocm for a port that only `rocm` will compile: `given`, unless that is 0 and
// `rocm` is too old for default ports.
int hw_release_to_port_for(const hw_rocm *rocm, int given);

typedef struct {
    const char *name;
    unsigned isa_version; // as ROCm's device libraries number it
} hw_gpu;

// gfx942, or gfx90a with ROCm 5, which does not know the former.
hw_gpu hw_default_gpu(void);

// The names of the GPUs to compile for: those in HIPWRIGHT_ARCH, else the machine's, else the
// default one.
const GPtrArray *hw_target_gpus(void);

// hipcc hands these names to a shell. False, with `error` set, for one that is no GPU's.
bool hw_check_gpus(const GPtrArray *gpus, GError **error);

#endif
