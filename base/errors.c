#include "base/errors.h"

#include <errno.h>

bool hw_fail(GError **error, const char *action, const char *path) {
    int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "cannot %s %s: %s", action,
                path, g_strerror(code));
    return false;
}
