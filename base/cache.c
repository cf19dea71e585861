#include "base/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

void hw_key_add(GString *key, const char *text) {
    g_string_append_len(key, text, (gssize)strlen(text) + 1);
}

void hw_key_add_all(GString *key, const GPtrArray *texts) {
    for (guint i = 0; i < texts->len; i++)
        hw_key_add(key, texts->pdata[i]);
}

void hw_key_add_file(GString *key, const char *path) {
    g_autofree char *contents = NULL;
    size_t size;
    XXH128_hash_t sum = {0};
    if (g_file_get_contents(path, &contents, &size, NULL))
        sum = XXH3_128bits(contents, size);
    g_string_append_len(key, (const char *)&sum, sizeof sum);
}

char *hw_key_digest(const GString *key) {
    XXH128_hash_t sum = XXH3_128bits(key->str, key->len);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", sum.high64,
                           sum.low64);
}

char *hw_cache_entry(const GString *key, const char *suffix) {
    g_autofree char *digest = hw_key_digest(key);
    char *entry = g_strconcat(hw_cache_folder(), "/", digest, suffix, NULL);
    hw_cache_hold(entry);
    return entry;
}

static bool fail_with_errno(GError **error) {
    g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING,
                "cannot write to the cache in %s: %s; HIPWRIGHT_CACHE names another folder",
                hw_cache_folder(), g_strerror(errno));
    return false;
}

char *hw_cache_scratch_file(GError **error) {
    g_autofree char *path = g_build_filename(hw_cache_folder(), "scratch-XXXXXX", NULL);
    hw_cache_hold(path);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        fail_with_errno(error);
        return NULL;
    }
    close(descriptor);
    return g_steal_pointer(&path);
}

bool hw_cache_commit(const char *scratch, const char *entry, GError **error) {
    if (g_rename(scratch, entry) != 0)
        return fail_with_errno(error);
    hw_cache_count(entry);
    return true;
}

char *hw_cache_make(const GString *key, const char *suffix, hw_maker *make, const void *data,
                    GError **error) {
    g_autofree char *entry = hw_cache_entry(key, suffix);
    if (g_file_test(entry, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&entry);
    g_autofree char *scratch = hw_cache_scratch_file(error);
    if (!scratch)
        return NULL;
    if (make(scratch, data, error) && hw_cache_commit(scratch, entry, error))
        return g_steal_pointer(&entry);
    g_unlink(scratch);
    return NULL;
}

char *hw_cache_scratch_folder(GError **error) {
    g_autofree char *path = g_build_filename(hw_cache_folder(), "scratch-XXXXXX", NULL);
    hw_cache_hold(path);
    return g_mkdtemp(path) || fail_with_errno(error) ? g_steal_pointer(&path) : NULL;
}

char *hw_cache_make_folder(const GString *key, const char *suffix, hw_maker *make, const void *data,
                           GError **error) {
    g_autofree char *entry = hw_cache_entry(key, suffix);
    if (g_file_test(entry, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&entry);
    g_autofree char *scratch = hw_cache_scratch_folder(error);
    if (!scratch)
        return NULL;
    bool ok = make(scratch, data, error) &&
              (hw_cache_commit(scratch, entry, NULL) || g_file_test(entry, G_FILE_TEST_IS_DIR) ||
               fail_with_errno(error));
    hw_remove_scratch(scratch);
    return ok ? g_steal_pointer(&entry) : NULL;
}

static bool write_contents(const char *scratch, const void *data, GError **error) {
    const GString *contents = data;
    return hw_write_scratch(scratch, contents->str, contents->len, 0600, error);
}

char *hw_cache_store(const void *contents, size_t size, const char *suffix, GError **error) {
    g_autoptr(GString) key = g_string_new_len(contents, (gssize)size);
    return hw_cache_make(key, suffix, write_contents, key, error);
}

int hw_cache_try_lock(const char *path, GError **error) {
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (lock < 0 || errno != EWOULDBLOCK)
        hw_fail(error, "lock", path);
    if (lock >= 0)
        close(lock);
    return -1;
}

void hw_cache_replace(const char *entry, const void *contents, size_t size) {
    g_autofree char *scratch = hw_cache_scratch_file(NULL);
    if (scratch && !(hw_write_scratch(scratch, contents, size, 0600, NULL) &&
                     hw_cache_commit(scratch, entry, NULL)))
        hw_remove_scratch(scratch);
}
