#include "cleaner/products.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static int write_through(hw_log *log, const char *output, const char *contents, size_t size,
                         int mode) {
    int descriptor = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool is_written = file && fwrite(contents, 1, size, file) == size;
    return file && fclose(file) == 0 && is_written
               ? HW_EXIT_OK
               : hw_trouble(log, "cannot write %s: %s", output, g_strerror(errno));
}

int hw_write_product(hw_log *log, const char *output, const char *contents, size_t size,
                     bool is_executable) {
    if (!output || g_str_equal(output, "-"))
        return hw_result_bytes(log, contents, size);
    int mode = is_executable ? 0777 : 0666;
    struct stat status;
    if (lstat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return write_through(log, output, contents, size, mode);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(output, contents, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                    mode, &error)
               ? HW_EXIT_OK
               : hw_trouble(log, "%s", error->message);
}

int hw_copy_product(hw_log *log, const char *output, const char *product, bool is_executable) {
    g_autoptr(GError) error = NULL;
    g_autofree char *contents = NULL;
    size_t size;
    return g_file_get_contents(product, &contents, &size, &error)
               ? hw_write_product(log, output, contents, size, is_executable)
               : hw_trouble(log, "%s", error->message);
}
