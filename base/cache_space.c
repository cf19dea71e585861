// The file "usage" holds the cache's size. Its first byte is locked around each look at that, and
// while entries are removed. Each process also locks the byte whose offset is the time of its
// start.
#include "base/cache_space.h"

#include "base/arrays.h"
#include "base/paths.h"
#include "base/scratch.h"
#include "base/texts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_LIMIT "2G"
#define ENTRY_NAME "^([0-9a-f]{32}\\.|scratch-)"

// Some file systems round times down to an even second.
enum { CLOCK_SLACK = 2 };

static struct {
    GMutex mutex;
    int usage;   // open from the first use of the cache on; -1 if that has failed
    int failure; // errno, if it has
    bool has_grown;
} self;

const char *hw_cache_folder(void) {
    static char *folder;
    if (g_once_init_enter(&folder)) {
        const char *given = g_getenv("HIPWRIGHT_CACHE");
        g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "hipwright", NULL);
        g_autofree char *root = g_canonicalize_filename(given && *given ? given : usual, NULL);
        char *versioned = g_build_filename(root, "v1", NULL);
        g_mkdir_with_parents(versioned, 0700);
        g_once_init_leave(&folder, versioned);
    }
    return folder;
}

static bool lock_byte(off_t offset, short type) {
    struct flock range = {.l_type = type, .l_start = offset, .l_len = 1};
    return fcntl(self.usage, F_OFD_SETLKW, &range) == 0;
}

static bool enter(void) {
    static bool has_tried;
    g_mutex_lock(&self.mutex);
    if (!has_tried) {
        g_autofree char *path = g_build_filename(hw_cache_folder(), "usage", NULL);
        self.usage = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        self.failure = self.usage < 0 ? errno : 0;
        has_tried = true;
        lock_byte(time(NULL) - CLOCK_SLACK, F_RDLCK);
    }
    errno = self.failure;
    return !self.failure && lock_byte(0, F_WRLCK);
}

static void leave(void) {
    lock_byte(0, F_UNLCK);
    g_mutex_unlock(&self.mutex);
}

static time_t start_of_oldest_other(void) {
    for (off_t oldest = G_MAXINT64;;) {
        struct flock range = {.l_type = F_WRLCK, .l_start = 1, .l_len = oldest - 1};
        if (fcntl(self.usage, F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK)
            return oldest;
        oldest = range.l_start;
    }
}

// Builds watch the times at which files were changed, and listing a folder changes its other time.
void hw_cache_hold(const char *entry) {
    static const struct timespec accessed[2] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
    if (enter())
        utimensat(AT_FDCWD, entry, g_file_test(entry, G_FILE_TEST_IS_DIR) ? NULL : accessed, 0);
    leave();
}

static uint64_t size_on_disk(const char *path, struct stat *status) {
    if (lstat(path, status) != 0)
        return 0;
    uint64_t size = status->st_blocks * UINT64_C(512);
    g_autoptr(GPtrArray) names = S_ISDIR(status->st_mode) ? hw_list_folder(path, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        size += size_on_disk(inner, &(struct stat){0});
    }
    return size;
}

// False if it has never been measured.
static bool read_size(uint64_t *size) {
    return pread(self.usage, size, sizeof *size, 0) == sizeof *size;
}

static bool write_size(uint64_t size) {
    return pwrite(self.usage, &size, sizeof size, 0) == sizeof size;
}

void hw_cache_count(const char *entry) {
    uint64_t added = size_on_disk(entry, &(struct stat){0}), size;
    if (enter() && read_size(&size))
        write_size(size + added);
    self.has_grown = true;
    leave();
}

typedef struct {
    const char *name;
    uint64_t size;
    struct timespec used;
} item;

static int compare_items(const void *first, const void *second) {
    const struct timespec *a = &((const item *)first)->used, *b = &((const item *)second)->used;
    gint64 order = a->tv_sec == b->tv_sec ? a->tv_nsec - b->tv_nsec : a->tv_sec - b->tv_sec;
    return (order > 0) - (order < 0);
}

// The entries, with those that were used longest ago first. They borrow the names.
static GArray *measure(const GPtrArray *names, uint64_t *total) {
    g_autoptr(GRegex) ours = g_regex_new(ENTRY_NAME, G_REGEX_RAW, 0, NULL);
    GArray *items = g_array_new(false, false, sizeof(item));
    HW_EACH_TEXT (name, names) {
        if (!g_regex_match(ours, *name, 0, NULL))
            continue;
        g_autofree char *path = g_build_filename(hw_cache_folder(), *name, NULL);
        struct stat status = {0};
        item found = {*name, .size = size_on_disk(path, &status)};
        found.used = S_ISDIR(status.st_mode) ? status.st_mtim : status.st_atim;
        *total += found.size;
        g_array_append_val(items, found);
    }
    g_array_sort(items, compare_items);
    return items;
}

static bool is_lasting(const item *entry) {
    return (g_str_has_suffix(entry->name, HW_TOOLKIT_SUFFIX) ||
            g_str_has_suffix(entry->name, HW_ARCHIVE_SUFFIX)) &&
           time(NULL) - entry->used.tv_sec < (time_t)HW_LASTING_DAYS * 24 * 60 * 60;
}

// A folder that is only partly removed must not pass for an entry.
static bool remove_entry(const item *entry) {
    g_autofree char *path = g_build_filename(hw_cache_folder(), entry->name, NULL);
    g_autofree char *doomed = g_strconcat(hw_cache_folder(), "/scratch-", entry->name, NULL);
    bool is_doomed = g_str_has_prefix(entry->name, "scratch-");
    return hw_remove_scratch(!is_doomed && rename(path, doomed) == 0 ? doomed : path);
}

// With a `limit` of 0 and `takes_all`, the lasting entries go too.
static hw_cache_usage shrink(uint64_t limit, bool takes_all, bool dry_run) {
    hw_cache_usage usage = {0};
    g_autoptr(GPtrArray) names = hw_list_folder(hw_cache_folder(), NULL);
    if (!names)
        return usage;
    g_autoptr(GArray) items = measure(names, &usage.in_use);
    uint64_t goal = usage.in_use > limit ? limit / 5 * 4 : limit;
    time_t held_since = start_of_oldest_other();
    HW_EACH (item, entry, items) {
        if ((!takes_all && (usage.in_use <= goal || is_lasting(entry))) ||
            entry->used.tv_sec >= held_since)
            continue;
        usage.in_use -= entry->size;
        *(dry_run || remove_entry(entry) ? &usage.removed : &usage.stuck) += entry->size;
    }
    if (!dry_run)
        write_size(usage.in_use + usage.stuck);
    return usage;
}

static bool read_limit(uint64_t *limit, GError **error) {
    static const char units[] = "KMGT";
    const char *given = g_getenv("HIPWRIGHT_CACHE_SIZE"),
               *text = given && *given ? given : DEFAULT_LIMIT;
    if (!g_regex_match_simple("^\\d{1,7}[KMGT]\\z", text, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING,
                    "HIPWRIGHT_CACHE_SIZE takes a size such as 500M or 10G, not '%s'", text);
        return false;
    }
    char *unit;
    *limit = g_ascii_strtoull(text, &unit, 10);
    *limit <<= 10 * (strchr(units, g_ascii_toupper(*unit)) - units + 1);
    return true;
}

bool hw_cache_trim(GError **error) {
    uint64_t limit, size;
    if (!self.has_grown)
        return true;
    if (!read_limit(&limit, error))
        return false;
    if (enter() && (!read_size(&size) || size > limit))
        shrink(limit, false, false);
    leave();
    return true;
}

bool hw_cache_empty(bool dry_run, hw_cache_usage *usage, GError **error) {
    bool is_locked = enter() || hw_fail(error, "lock the cache in", hw_cache_folder());
    if (is_locked)
        *usage = shrink(0, true, dry_run);
    leave();
    return is_locked;
}
