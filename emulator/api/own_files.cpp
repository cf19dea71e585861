// Linked into programs that are to be compared, so that the files which they write are known.
#include "emulator/runtime/host.h"

#include <dlfcn.h>

// Calls the C library's function with other `arguments`.
#define WITH_OWN_FILES(result, symbol, parameters, arguments)                                      \
    __attribute__((weak)) result own_##symbol parameters __asm__(#symbol);                         \
    result own_##symbol parameters {                                                               \
        return reinterpret_cast<result(*) parameters>(dlsym(RTLD_NEXT, #symbol)) arguments;        \
    }

static const char *for_mode(const char *path, const char *mode) {
    return hw_emu_own_file(path, mode[0] != 'r' || __builtin_strchr(mode, '+'));
}

// <fcntl.h> would declare open in another way.
constexpr int writing = 3;

static const char *for_flags(const char *path, int flags) {
    return hw_emu_own_file(path, flags & writing);
}

// clang-format off
WITH_OWN_FILES(void *, fopen, (const char *path, const char *mode), (for_mode(path, mode), mode))
WITH_OWN_FILES(void *, fopen64, (const char *path, const char *mode), (for_mode(path, mode), mode))
WITH_OWN_FILES(void *, freopen, (const char *path, const char *mode, void *file), (for_mode(path, mode), mode, file))
WITH_OWN_FILES(int, open, (const char *path, int flags, int mode), (for_flags(path, flags), flags, mode))
WITH_OWN_FILES(int, open64, (const char *path, int flags, int mode), (for_flags(path, flags), flags, mode))
WITH_OWN_FILES(int, creat, (const char *path, int mode), (hw_emu_own_file(path, true), mode))
WITH_OWN_FILES(int, remove, (const char *path), (hw_emu_own_file(path, true)))
WITH_OWN_FILES(int, unlink, (const char *path), (hw_emu_own_file(path, true)))
WITH_OWN_FILES(int, rename, (const char *from, const char *to), (hw_emu_own_file(from, true), hw_emu_own_file(to, true)))
WITH_OWN_FILES(int, stat, (const char *path, void *status), (hw_emu_own_file(path, false), status))
WITH_OWN_FILES(int, access, (const char *path, int how), (hw_emu_own_file(path, false), how))
// clang-format on
