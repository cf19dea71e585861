#include "cli/products.h"

#include "cli/commands.h"
#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static int write_through(const char *output, const char *contents, size_t size, int mode) {
    int descriptor = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool is_written = file && fwrite(contents, 1, size, file) == size;
    return file && fclose(file) == 0 && is_written
               ? HW_EXIT_OK
               : hw_trouble(NULL, "cannot write %s: %s", output, g_strerror(errno));
}

int hw_write_product(const char *output, const char *contents, size_t size, bool is_executable) {
    if (!output || g_str_equal(output, "-"))
        return fwrite(contents, 1, size, stdout) == size && fflush(stdout) == 0
                   ? HW_EXIT_OK
                   : hw_trouble(NULL, "cannot write the output: %s", g_strerror(errno));
    int mode = is_executable ? 0777 : 0666;
    struct stat status;
    if (lstat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return write_through(output, contents, size, mode);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(output, contents, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                    mode, &error)
               ? HW_EXIT_OK
               : hw_trouble(NULL, "%s", error->message);
}

int hw_copy_product(const char *output, const char *product, bool is_executable) {
    g_autoptr(GError) error = NULL;
    g_autofree char *contents = NULL;
    size_t size;
    return g_file_get_contents(product, &contents, &size, &error)
               ? hw_write_product(output, contents, size, is_executable)
               : hw_trouble(NULL, "%s", error->message);
}
