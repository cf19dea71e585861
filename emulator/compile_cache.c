#include "emulator/compile_cache.h"

#include "base/dependencies.h"
#include "base/process.h"
#include "base/toolchain.h"

#include <glib/gstdio.h>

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
    g_autofree char *scratch = hw_cache_scratch_file(error);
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
        if (!hw_cache_commit(scratch, entry, error))
            g_clear_pointer(&entry, g_free);
        hw_cache_commit(new_list, list, NULL);
    }
    hw_remove_scratch(scratch);
    hw_remove_scratch(new_list);
    return g_steal_pointer(&entry);
}

// A new header may come before the one that was read last time, or be found by __has_include. Only
// the preprocessor knows. Its answer is kept out of the cache, which may be read-only.
static GPtrArray *files_read_now(const GPtrArray *command) {
    g_autofree char *scratch = hw_scratch_folder(NULL);
    if (!scratch)
        return NULL;
    g_autofree char *list = g_build_filename(scratch, "files.d", NULL);
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add_all(line, command);
    hw_add_dependency_flags(line, list, true);
    hw_add(line, "-Xclang", "-Eonly");
    GPtrArray *files =
        hw_run_tool(line, "/dev/null", NULL, NULL) ? hw_read_dependencies(list) : NULL;
    hw_remove_scratch(scratch);
    return files;
}

static char *existing_entry(const GString *key, const GPtrArray *files, const char *suffix) {
    g_autofree char *entry = files ? entry_for(key, files, suffix) : NULL;
    return entry && g_file_test(entry, G_FILE_TEST_EXISTS) ? g_steal_pointer(&entry) : NULL;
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
    char *entry = existing_entry(key, files, suffix);
    // The emulator's own sources are compiled without the user's folders.
    if (entry && !hw_path_below(hw_toolchain_get()->own, command->pdata[command->len - 1])) {
        g_autoptr(GPtrArray) current = files_read_now(command);
        g_free(entry);
        entry = existing_entry(key, current, suffix);
    }
    return entry ? entry : compile(command, key, list, suffix, error);
}
