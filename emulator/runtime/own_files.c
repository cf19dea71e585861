// The files that a program writes while it is compared. An original and its port run side by side
// in one folder, so each can be given copies of its own.
#include "emulator/runtime/runtime.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// The program's stand-ins take the calls of open, stat and access. These use their other forms.
static bool is_plain_or_new(const char *path) {
    struct stat status;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/"))
        return false;
    return fstatat(AT_FDCWD, path, &status, 0) == 0
               ? S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, W_OK, 0) == 0
               : faccessat(AT_FDCWD, folder, W_OK, 0) == 0;
}

static void copy_file(const char *from, const char *to) {
    int source = openat(AT_FDCWD, from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : openat(AT_FDCWD, to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    while (target >= 0 && sendfile(target, source, NULL, 1 << 30) > 0) {
    }
    close(source);
    close(target);
}

const char *hw_emu_own_file(const char *path, bool changes) {
    static GHashTable *places; // a whole path to where it is kept
    static GMutex lock;
    if (hw_channel() < 0 || !path || !*path || (!changes && !places))
        return path;
    int before = errno;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_mutex_lock(&lock);
    places = places ?: g_hash_table_new(g_str_hash, g_str_equal);
    char *place = g_hash_table_lookup(places, whole);
    bool is_new = !place && changes && is_plain_or_new(whole);
    if (is_new && g_getenv(HW_OWN_FILES_VARIABLE)) {
        place =
            g_strdup_printf("%s/file-%u", g_getenv(HW_OUTPUTS_VARIABLE), g_hash_table_size(places));
        copy_file(whole, place);
    }
    if (is_new)
        g_hash_table_insert(places, g_strdup(whole), place = place ?: g_strdup(whole));
    g_mutex_unlock(&lock);
    if (is_new)
        hw_announce_output(whole, place);
    errno = before;
    return place && !g_str_equal(place, whole) ? place : path;
}
