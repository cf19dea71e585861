#include "cleaner/access.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char attribute[] = "system.posix_acl_access";

mode_t hw_withheld_at(int root, const char *path) {
    struct stat status;
    return fstatat(root, path, &status, AT_SYMLINK_NOFOLLOW) == 0 ? hw_withheld(status.st_mode) : 0;
}

bool hw_is_for_others_than(gid_t group, const char *path, const struct stat *status) {
    return status->st_gid != group || getxattr(path, attribute, NULL, 0) > 0;
}

gid_t hw_group_of_new_file(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    if (stat(folder, &status) == 0)
        return status.st_mode & S_ISGID ? status.st_gid : getegid();
    return g_str_equal(folder, path) ? getegid() : hw_group_of_new_file(folder);
}

bool hw_hand_over(int file, hw_owner owner) {
    return fchownat(file, "", owner.user, owner.group, AT_EMPTY_PATH) == 0 ||
           fchownat(file, "", (uid_t)-1, owner.group, AT_EMPTY_PATH) == 0;
}

void hw_copy_access_list(int file, int folder, const char *name) {
    char list[XATTR_SIZE_MAX];
    int old = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (old < 0)
        return;
    ssize_t size = fgetxattr(old, attribute, list, sizeof list);
    if (size > 0)
        fsetxattr(file, attribute, list, size, 0);
    else if (size < 0 && errno == ENODATA)
        fremovexattr(file, attribute);
    close(old);
}
