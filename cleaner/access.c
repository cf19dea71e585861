#include "cleaner/access.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

mode_t hw_withheld_at(int root, const char *path) {
    struct stat status;
    return fstatat(root, path, &status, AT_SYMLINK_NOFOLLOW) == 0 ? hw_withheld(status.st_mode) : 0;
}

bool hw_hand_over(int file, hw_owner owner) {
    return fchownat(file, "", owner.user, owner.group, AT_EMPTY_PATH) == 0 ||
           fchownat(file, "", (uid_t)-1, owner.group, AT_EMPTY_PATH) == 0;
}

void hw_copy_access_list(int file, int folder, const char *name) {
    static const char attribute[] = "system.posix_acl_access";
    char list[XATTR_SIZE_MAX];
    int old = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (old < 0)
        return;
    ssize_t size = fgetxattr(old, attribute, list, sizeof list);
    close(old);
    if (size > 0)
        fsetxattr(file, attribute, list, size, 0);
}
