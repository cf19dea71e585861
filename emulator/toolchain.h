// Where the emulator finds clang, the vendors' headers and libraries, and its own files.
#ifndef HW_EMULATOR_TOOLCHAIN_H
#define HW_EMULATOR_TOOLCHAIN_H

#include "emulator/emulator.h"

#define HW_RUNTIME_LIBRARY "libhipwright-emulator.so"

// What is missing is NULL.
typedef struct {
    char *llvm; // the folder of bin/ and lib/
    char *clang, *linker;
    char *own; // holds the runtime library and the sources in emulator/
    char *cuda;
    char *rocm_include, *rocm_bitcode, *rocm_release;
} hw_toolchain;

const hw_toolchain *hw_toolchain_get(void);

// False, with `error` set, if something that `device` needs is missing.
bool hw_toolchain_check(hw_device device, GError **error);

#endif
