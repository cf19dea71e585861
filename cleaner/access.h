// Who owns a file and who may read it. What hipwright makes of a file is withheld from those who
// could not read that file, and a change in place leaves a file with its owner.
#ifndef HW_CLEANER_ACCESS_H
#define HW_CLEANER_ACCESS_H

#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    uid_t user;
    gid_t group;
} hw_owner;

static inline hw_owner hw_owner_of(const struct stat *status) {
    return (hw_owner){status->st_uid, status->st_gid};
}

// All permission bits of the group, and of others, if they may not read a file with this mode, or
// may not enter such a folder.
static inline mode_t hw_withheld(mode_t mode) {
    mode_t needed = S_ISDIR(mode) ? S_IXOTH : S_IROTH;
    return (mode & needed << 3 ? 0 : S_IRWXG) | (mode & needed ? 0 : S_IRWXO);
}

// The same for what is at `path` in the folder `root`; 0 if nothing is.
mode_t hw_withheld_at(int root, const char *path);

// Whether the group's bits in `status`, which is that of `path`, stand for others than `group`: for
// another group, or for those in an access control list.
bool hw_is_for_others_than(gid_t group, const char *path, const struct stat *status);

// The group that a new file at `path` would get. Its folders need not exist yet.
gid_t hw_group_of_new_file(const char *path);

// Gives an open file or folder to `owner`, as far as this process may. False if not even its group
// could be changed.
bool hw_hand_over(int file, hw_owner owner);

// Gives an open file the access control list of the file `name` in `folder`, or none if that has
// none.
void hw_copy_access_list(int file, int folder, const char *name);

#endif
