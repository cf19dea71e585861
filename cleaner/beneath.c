#include "cleaner/beneath.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

bool hw_is_beneath(const char *path) {
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);
    return !strstr(framed, "//") && !strstr(framed, "/./") && !strstr(framed, "/../");
}

static void close_descriptor(const int *descriptor) {
    int code = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    errno = code;
}
#define CLOSED_AT_EXIT __attribute__((cleanup(close_descriptor)))

static const char *last_part(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

enum { FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static int make_folder(int parent, const char *name, const hw_content *content) {
    bool is_made = mkdirat(parent, name, 0777) == 0;
    int folder = is_made || errno == EEXIST ? openat(parent, name, FOLDER_FLAGS) : -1;
    struct stat status;
    if (is_made && content->owner && folder >= 0 && fstat(parent, &status) == 0)
        hw_hand_over(folder, hw_owner_of(&status));
    return folder;
}

// Opens the folder that holds `path`, one part at a time, and makes the missing ones if that is for
// some `content`. Returns -1 with errno set on failure.
static int open_parent(int root, const char *path, const hw_content *content) {
    if (!strchr(path, '/'))
        return fcntl(root, F_DUPFD_CLOEXEC, 0);
    int folder = root;
    for (const char *slash; folder >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
        int parent = folder;
        g_autofree char *name = g_strndup(path, slash - path);
        folder = openat(parent, name, FOLDER_FLAGS);
        if (folder < 0 && errno == ENOENT && content)
            folder = make_folder(parent, name, content);
        if (parent != root)
            close_descriptor(&parent);
    }
    return folder;
}

static GBytes *read_at(int folder, const char *path, GError **error) {
    CLOSED_AT_EXIT int file =
        openat(folder, last_part(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        hw_fail(error, "read", path);
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

GBytes *hw_read_beneath(int root, const char *path, GError **error) {
    CLOSED_AT_EXIT int folder = open_parent(root, path, NULL);
    if (folder >= 0)
        return read_at(folder, path, error);
    hw_fail(error, "read", path);
    return NULL;
}

void hw_spot_clear(hw_spot *spot) {
    close_descriptor(&spot->folder);
}

static int folder_of(hw_spot *spot, const hw_content *content) {
    if (spot->folder < 0)
        spot->folder = open_parent(spot->root, spot->path, content);
    return spot->folder;
}

bool hw_spot_inspect(hw_spot *spot, hw_state *state, GError **error) {
    const char *path = spot->path;
    int folder = folder_of(spot, NULL);
    struct stat status;
    if (folder < 0 || fstatat(folder, last_part(path), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        *state = (hw_state){.kind = errno == ENOENT ? HW_ABSENT : HW_OBSTACLE};
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
               hw_fail(error, "read", path);
    }
    *state = (hw_state){
        .kind = HW_OBSTACLE, .mode = status.st_mode & 07777, .owner = hw_owner_of(&status)};
    spot->withheld = hw_withheld(status.st_mode);
    if (S_ISDIR(status.st_mode)) {
        state->kind = HW_FOLDER;
        state->hash = hw_hash_of("", 0);
    } else if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX];
        ssize_t size = readlinkat(folder, last_part(path), target, sizeof target);
        if (size < 0)
            return hw_fail(error, "read", path);
        state->kind = HW_LINK;
        state->hash = hw_hash_of(target, size);
    } else if (S_ISREG(status.st_mode)) {
        g_autoptr(GBytes) bytes = read_at(folder, path, error);
        if (!bytes)
            return false;
        state->kind = HW_FILE;
        state->hash = hw_hash_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
    return true;
}

bool hw_inspect(int root, const char *path, hw_state *state, GError **error) {
    g_auto(hw_spot) spot = hw_spot_of(root, path);
    return hw_spot_inspect(&spot, state, error);
}

// The name follows from the path, so that the next run can find it.
static char *temporary_name(const char *path) {
    return g_strconcat(".hipwright-", hw_hash_of(path, strlen(path)).hex, NULL);
}

static bool write_all(int file, const char *bytes, size_t size) {
    for (ssize_t written; size; bytes += written, size -= written)
        if ((written = write(file, bytes, size)) < 0)
            return false;
    return true;
}

// What a short write leaves of a batch is written piece by piece.
static bool write_pieces(int file, const GPtrArray *pieces) {
    struct iovec batch[IOV_MAX];
    for (guint first = 0, count; (count = MIN(pieces->len - first, IOV_MAX)); first += count) {
        for (guint i = 0; i < count; i++)
            batch[i].iov_base =
                (void *)g_bytes_get_data(pieces->pdata[first + i], &batch[i].iov_len);
        ssize_t written = writev(file, batch, (int)count);
        for (guint i = 0; i < count && written >= 0; i++) {
            size_t done = MIN((size_t)written, batch[i].iov_len);
            written -= (ssize_t)done;
            if (done < batch[i].iov_len &&
                !write_all(file, (char *)batch[i].iov_base + done, batch[i].iov_len - done))
                return false;
        }
        if (written < 0)
            return false;
    }
    return true;
}

// Another group than the one that is meant gets no more than everyone does.
static bool set_access(int file, const hw_spot *spot, const hw_content *content, mode_t mode) {
    bool has_group = !content->owner || hw_hand_over(file, *content->owner);
    if (!has_group)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    if (content->is_precious && fchmod(file, mode) != 0)
        return false;
    if (content->owner && has_group)
        hw_copy_access_list(file, spot->folder, last_part(spot->path));
    return true;
}

static bool create_file(const hw_spot *spot, const char *name, const hw_content *content,
                        const GPtrArray *pieces) {
    bool keeps_mode = content->owner && content->is_precious;
    mode_t mode = content->mode & ~(keeps_mode ? 0 : spot->withheld);
    int file = openat(spot->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      content->is_precious ? 0600 : mode);
    if (file < 0)
        return false;
    if ((pieces ? write_pieces(file, pieces) : write_all(file, content->bytes, content->size)) &&
        set_access(file, spot, content, mode) && (!content->is_precious || fsync(file) == 0))
        return close(file) == 0;
    close_descriptor(&file);
    return false;
}

static bool create(const hw_spot *spot, const char *name, const hw_content *content,
                   const GPtrArray *pieces) {
    return content->kind == HW_LINK ? symlinkat(content->bytes, spot->folder, name) == 0
                                    : create_file(spot, name, content, pieces);
}

static bool replace(hw_spot *spot, const hw_content *content, const GPtrArray *pieces,
                    GError **error) {
    const char *path = spot->path;
    int folder = folder_of(spot, content);
    if (folder < 0)
        return hw_fail(error, "write", path);
    if (content->kind == HW_FOLDER)
        return mkdirat(folder, last_part(path), 0777) == 0 || hw_fail(error, "create", path);
    g_autofree char *temporary = temporary_name(path);
    bool created = create(spot, temporary, content, pieces) ||
                   (errno == EEXIST && unlinkat(folder, temporary, 0) == 0 &&
                    create(spot, temporary, content, pieces));
    if (created && renameat(folder, temporary, folder, last_part(path)) == 0)
        return true;
    hw_fail(error, "write", path);
    unlinkat(folder, temporary, 0);
    return false;
}

bool hw_spot_write(hw_spot *spot, const hw_content *content, GError **error) {
    return replace(spot, content, NULL, error);
}

static bool replace_path(int root, const char *path, const hw_content *content,
                         const GPtrArray *pieces, GError **error) {
    g_auto(hw_spot) spot = hw_spot_of(root, path);
    if (folder_of(&spot, content) < 0)
        return hw_fail(error, "write", path);
    spot.withheld = hw_withheld_at(spot.folder, last_part(path));
    return replace(&spot, content, pieces, error);
}

bool hw_write_beneath(int root, const char *path, const hw_content *content, GError **error) {
    return replace_path(root, path, content, NULL, error);
}

bool hw_write_pieces_beneath(int root, const char *path, const GPtrArray *pieces, mode_t mode,
                             GError **error) {
    return replace_path(root, path, &(hw_content){HW_FILE, .mode = mode}, pieces, error);
}

static bool remove_one(int root, const char *path, bool only_folder) {
    CLOSED_AT_EXIT int folder = open_parent(root, path, NULL);
    return folder >= 0 && ((!only_folder && unlinkat(folder, last_part(path), 0) == 0) ||
                           ((only_folder || errno == EISDIR) &&
                            unlinkat(folder, last_part(path), AT_REMOVEDIR) == 0));
}

bool hw_remove_beneath(int root, const char *path, GError **error) {
    if (!remove_one(root, path, false) && errno != ENOENT)
        return errno == ENOTEMPTY || hw_fail(error, "remove", path);
    g_autofree char *parent = g_strdup(path);
    for (char *slash; (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        if (!remove_one(root, parent, true) && errno != ENOENT)
            break;
    }
    return true;
}

void hw_remove_temporary(int root, const char *path) {
    g_autofree char *name = temporary_name(path);
    g_autofree char *beside = g_strdup_printf("%.*s%s", (int)(last_part(path) - path), path, name);
    hw_remove_beneath(root, beside, NULL);
}
