// Loaded into a host compiler, this has it read each port under its original's name. gcc has no
// option for that.
#include "nvcc/installed/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>

static int real_status(const char *path, struct stat *status) {
    return fstatat(AT_FDCWD, path, status, 0);
}

static const char *overlaid(const char *path, char link[PATH_MAX]) {
    const char *ports = getenv(HW_PORTS_VARIABLE);
    int before = errno;
    struct stat status;
    bool has_port =
        ports && hw_overlay_link(link, ports, path, real_status) && real_status(link, &status) == 0;
    errno = before;
    return has_port ? link : path;
}

// The C library's headers give the parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    char link[PATH_MAX];
    bool reads = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY;
    return openat(AT_FDCWD, reads ? overlaid(path, link) : path, flags, mode);
}

int stat(const char *restrict path, struct stat *restrict status) {
    char link[PATH_MAX];
    return real_status(overlaid(path, link), status);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int stat64(const char *restrict path, struct stat64 *restrict status) {
    char link[PATH_MAX];
    return fstatat64(AT_FDCWD, overlaid(path, link), status, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
