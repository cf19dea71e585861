#include "cleaner/generated.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Stands for all that lies below a manifest that cannot be read.
static char everything[] = "";

hw_generated *hw_generated_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_hash_table_unref);
}

bool hw_is_output_folder(const char *folder) {
    g_autofree char *manifest = g_build_filename(folder, HW_MANIFEST, NULL);
    g_autofree char *journal = g_build_filename(folder, HW_JOURNAL, NULL);
    struct stat status;
    return lstat(manifest, &status) == 0 || lstat(journal, &status) == 0;
}

static hw_manifest *read_manifest(const char *folder, GError **error) {
    hw_manifest *manifest = hw_manifest_new();
    int root = hw_is_output_folder(folder) ? open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (root < 0)
        return manifest;
    if (hw_manifest_load(manifest, root, error)) {
        hw_manifest_replay(manifest, root, false);
    } else {
        g_prefix_error(error, "%s/", folder);
        hw_manifest_set(manifest, &(hw_entry){.path = everything});
    }
    close(root);
    return manifest;
}

const hw_entry *hw_generated_find(hw_generated *cache, const char *path, const char **folder,
                                  GError **error) {
    g_autofree char *above = g_strdup(path);
    for (char *slash; (slash = strrchr(above, '/')) && slash > above;) {
        *slash = '\0';
        if (!g_hash_table_contains(cache, above))
            g_hash_table_insert(cache, g_strdup(above),
                                read_manifest(above, error && *error ? NULL : error));
        hw_manifest *manifest;
        g_hash_table_lookup_extended(cache, above, (void **)folder, (void **)&manifest);
        const hw_entry *entry = g_hash_table_lookup(manifest, path + (slash - above) + 1);
        if (entry || (entry = g_hash_table_lookup(manifest, everything)))
            return entry;
    }
    return NULL;
}
