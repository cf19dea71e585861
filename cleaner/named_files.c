#include "cleaner/named_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

GBytes *hw_read_named_file(const char *path, size_t limit, GError **error) {
    struct stat status;
    char *text;
    size_t size;
    if (stat(path, &status) != 0 || (size_t)status.st_size <= limit)
        return g_file_get_contents(path, &text, &size, error) ? g_bytes_new_take(text, size) : NULL;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is larger than %zu MiB", path,
                limit >> 20);
    return NULL;
}

json_t *hw_read_json(hw_log *log, const char *path, size_t flags) {
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, &error)) {
        hw_trouble(log, "%s", error->message);
        return NULL;
    }
    size_t mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    json_error_t problem;
    json_t *top = json_loadb(text + mark, size - mark, flags, &problem);
    if (!top && memchr(text, '\0', MIN(size, 4)))
        hw_trouble(log, "%s: this is UTF-16, UTF-32 or binary; save it as UTF-8", path);
    else if (!top)
        hw_trouble(log, "%s:%d:%d: %s%s", path, problem.line, problem.column, problem.text,
                   json_error_code(&problem) == json_error_invalid_utf8 ? "; save it as UTF-8"
                                                                        : "");
    return top;
}

// Runs that write one file would share its temporary one, so they take turns where the file system
// has locks.
bool hw_replace_file(hw_log *log, const char *path, const hw_content *content) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autoptr(GError) error = NULL;
    int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return !hw_trouble(log, "cannot write %s: %s", path, g_strerror(errno));
    flock(root, LOCK_EX);
    bool is_written = hw_write_beneath(root, name, content, &error);
    close(root);
    return is_written || !hw_trouble(log, "%s: %s", folder, error->message);
}

static bool write_through(hw_log *log, const char *path, const char *text, size_t size) {
    FILE *file = fopen(path, "ae");
    bool is_written = file && fwrite(text, 1, size, file) == size;
    return (file && fclose(file) == 0 && is_written) ||
           !hw_trouble(log, "cannot write %s: %s", path, g_strerror(errno));
}

static bool names_a_stream(const char *path) {
    return g_regex_match_simple("^/(dev/std(out|err)|(dev|proc/self)/fd/\\d+)\\z", path,
                                G_REGEX_RAW, 0);
}

bool hw_write_named_file(hw_log *log, const char *path, const char *text, size_t size, mode_t mode,
                         const hw_owner *owner) {
    g_autofree char *real = realpath(path, NULL);
    struct stat status = {0};
    bool exists = stat(path, &status) == 0;
    if (!exists && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return !hw_trouble(log, "cannot write %s: it is a link that leads nowhere", path);
    if (exists && (!S_ISREG(status.st_mode) || names_a_stream(path)))
        return write_through(log, path, text, size);
    hw_owner present = hw_owner_of(&status);
    hw_content content = {HW_FILE, text,
                          size,    exists ? status.st_mode & 07777 : mode,
                          exists,  exists ? &present : owner};
    return hw_replace_file(log, real ? real : path, &content);
}

bool hw_make_named_folder(hw_log *log, const char *path) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           !hw_trouble(log, "cannot create %s: %s", path, g_strerror(errno));
}

bool hw_remove_empty_folder(const char *path) {
    return rmdir(path) == 0;
}

bool hw_date_file(hw_log *log, const char *path, bool as_now) {
    static const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    return utimensat(AT_FDCWD, path, as_now ? NULL : long_ago, 0) == 0 ||
           !hw_trouble(log, "cannot write %s: %s", path, g_strerror(errno));
}
