// How the library that is loaded into a host compiler finds the ports.
#ifndef HW_NVCC_INSTALLED_OVERLAY_H
#define HW_NVCC_INSTALLED_OVERLAY_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define HW_OVERLAY_LIBRARY "libhipwright-overlay.so"
#define HW_PORTS_VARIABLE "HIPWRIGHT_PORTS" // a folder of links to the ports

// Writes the path of the link for `path`, which is the same however its folder is spelled. False if
// there is no such folder.
static inline bool hw_overlay_link(char link[PATH_MAX], const char *ports, const char *path,
                                   int (*status_of)(const char *, struct stat *)) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    struct stat folder;
    return *name && snprintf(link, PATH_MAX, "%.*s.", (int)(name - path), path) < PATH_MAX &&
           status_of(link, &folder) == 0 &&
           snprintf(link, PATH_MAX, "%s/%llx-%llx-%s", ports, (unsigned long long)folder.st_dev,
                    (unsigned long long)folder.st_ino, name) < PATH_MAX;
}

#endif
