#include "emulator/cache.h"

#include "emulator/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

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
    return g_strconcat(hw_cache_folder(), "/", digest, suffix, NULL);
}

static bool fail_with_errno(GError **error) {
    g_set_error(error, HW_EMULATOR_ERROR, HW_EMULATOR_MISSING,
                "cannot write to the cache in %s: %s; HIPWRIGHT_CACHE names another folder",
                hw_cache_folder(), g_strerror(errno));
    return false;
}

static char *new_scratch(GError **error) {
    g_autofree char *path = g_build_filename(hw_cache_folder(), "scratch-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        fail_with_errno(error);
        return NULL;
    }
    close(descriptor);
    return g_steal_pointer(&path);
}

static bool commit(const char *scratch, const char *entry, GError **error) {
    return g_rename(scratch, entry) == 0 || fail_with_errno(error);
}

char *hw_cache_make(const GString *key, const char *suffix, hw_maker *make, const void *data,
                    GError **error) {
    g_autofree char *entry = hw_cache_entry(key, suffix);
    if (g_file_test(entry, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&entry);
    g_autofree char *scratch = new_scratch(error);
    if (!scratch)
        return NULL;
    if (make(scratch, data, error) && commit(scratch, entry, error))
        return g_steal_pointer(&entry);
    g_unlink(scratch);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED) {
    return remove(path);
}

void hw_remove_scratch(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *hw_cache_scratch_folder(GError **error) {
    g_autofree char *path = g_build_filename(hw_cache_folder(), "scratch-XXXXXX", NULL);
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
              (g_rename(scratch, entry) == 0 || g_file_test(entry, G_FILE_TEST_IS_DIR) ||
               fail_with_errno(error));
    hw_remove_scratch(scratch);
    return ok ? g_steal_pointer(&entry) : NULL;
}

static bool write_contents(const char *scratch, const void *data, GError **error) {
    const GString *contents = data;
    return g_file_set_contents_full(scratch, contents->str, (gssize)contents->len, 0, 0600, error);
}

char *hw_cache_store(const void *contents, size_t size, const char *suffix, GError **error) {
    g_autoptr(GString) key = g_string_new_len(contents, (gssize)size);
    return hw_cache_make(key, suffix, write_contents, key, error);
}

// The driver's own -MD leaves out HIP's device pass.
void hw_add_dependency_flags(GPtrArray *command, const char *path, bool with_system) {
    hw_add(command, "-Xclang", "-dependency-file", "-Xclang", path, "-Xclang", "-MT", "-Xclang",
           "product");
    if (with_system)
        hw_add(command, "-Xclang", "-sys-header-deps");
}

GPtrArray *hw_read_dependencies(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !strchr(text, ':'))
        return NULL;
    GPtrArray *files = hw_texts_new();
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = strchr(text, ':') + 1; *at; at++) {
        bool escaped =
            (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
        at += escaped;
        if (escaped || !(*at == ' ' || *at == '\n' || (at[0] == '\\' && at[1] == '\n'))) {
            g_string_append_c(name, *at);
        } else if (name->len) {
            hw_add(files, name->str);
            g_string_truncate(name, 0);
        }
    }
    return files;
}

static char *entry_for(const GString *command_key, const GPtrArray *files, const char *suffix) {
    g_autoptr(GString) key = g_string_new_len(command_key->str, (gssize)command_key->len);
    for (guint i = 0; i < files->len; i++)
        hw_key_add_file(key, files->pdata[i]);
    return hw_cache_entry(key, suffix);
}

// A file that was edited while clang ran, or that cannot be found again, may not be what it read.
static bool are_settled(const GPtrArray *files, gint64 since) {
    gint64 now = g_get_real_time();
    for (guint i = 0; i < files->len; i++) {
        GStatBuf status;
        if (g_stat(files->pdata[i], &status) != 0)
            return false;
        gint64 changed = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        if (changed > since && changed <= now)
            return false;
    }
    return true;
}

static char *compile(const GPtrArray *command, GString *key, const char *list, const char *suffix,
                     GError **error) {
    g_autofree char *scratch = new_scratch(error);
    if (!scratch)
        return NULL;
    g_autofree char *new_list = g_strconcat(scratch, ".d", NULL), *entry = NULL;
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add_all(line, command);
    hw_add_dependency_flags(line, new_list, true);
    gint64 start = g_get_real_time();
    if (hw_run_tool(line, scratch, NULL, error)) {
        g_autoptr(GPtrArray) files = hw_read_dependencies(new_list);
        files = files ? files : hw_texts_new();
        if (!files->len || !are_settled(files, start))
            hw_key_add(key, scratch);
        entry = entry_for(key, files, suffix);
        if (!commit(scratch, entry, error))
            g_clear_pointer(&entry, g_free);
        g_rename(new_list, list);
    }
    g_unlink(scratch);
    g_unlink(new_list);
    return g_steal_pointer(&entry);
}

char *hw_cache_compile(const GPtrArray *command, const char *suffix, GError **error) {
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    g_autoptr(GString) key = g_string_new(NULL);
    hw_key_add_all(key, command);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        hw_key_add(key, g_getenv(variables[i]) ? g_getenv(variables[i]) : "");
    GStatBuf compiler = {0};
    g_stat(command->pdata[0], &compiler);
    g_string_append_printf(key, "%ld %ld", (long)compiler.st_size, (long)compiler.st_mtime);
    // The same relative names mean other files in another folder.
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GString) list_key = g_string_new_len(key->str, (gssize)key->len);
    if (!g_path_is_absolute(command->pdata[command->len - 1]))
        hw_key_add(list_key, folder);

    g_autofree char *list = hw_cache_entry(list_key, ".d");
    g_autoptr(GPtrArray) files = hw_read_dependencies(list);
    g_autofree char *entry = files ? entry_for(key, files, suffix) : NULL;
    if (entry && g_file_test(entry, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&entry);
    return compile(command, key, list, suffix, error);
}
