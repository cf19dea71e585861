#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

char *hw_scratch_folder(GError **error) {
    return g_dir_make_tmp("hipwright-XXXXXX", error);
}

bool hw_make_scratch_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 || hw_fail(error, "create", path);
}

static bool make_parents(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return hw_make_scratch_folder(folder, error);
}

bool hw_write_scratch(const char *path, const char *contents, size_t size, mode_t mode,
                      GError **error) {
    return make_parents(path, error) &&
           g_file_set_contents_full(path, contents, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    (int)mode, error);
}

bool hw_link_scratch(const char *path, const char *target, GError **error) {
    return make_parents(path, error) &&
           (symlink(target, path) == 0 || hw_fail(error, "create", path));
}

static bool copy_file(const char *from, const char *to, const struct stat *status) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status->st_mode & 0777) | 0600);
    ssize_t count = copy < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(copy, source, NULL, INT_MAX);
    bool ok = count == 0 &&
              futimens(copy, (const struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    close(source);
    return copy >= 0 && close(copy) == 0 && ok;
}

bool hw_copy_scratch(const char *path, const char *from, const struct stat *status,
                     GError **error) {
    return copy_file(from, path, status) || hw_fail(error, "copy", from);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED) {
    return remove(path);
}

static int unlock_folder(const char *path, const struct stat *status, int kind,
                         struct FTW *position G_GNUC_UNUSED) {
    if (kind == FTW_D || kind == FTW_DNR)
        chmod(path, status->st_mode | S_IRWXU);
    return 0;
}

static bool remove_all(const char *path) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

// A project's build may leave read-only folders in its copy.
bool hw_remove_scratch(const char *path) {
    return remove_all(path) || (nftw(path, unlock_folder, 16, FTW_PHYS) == 0 && remove_all(path));
}
