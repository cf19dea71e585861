#include "nvcc/listing.h"

#include "base/cache.h"

// The plan is a run of paths and contents, each ending in a NUL, with the kind before the contents.
void hw_list(hw_folder_plan *files, const char *prefix, const char *name, hw_listed_kind kind,
             const char *contents) {
    g_string_append(files, prefix);
    hw_key_add(files, name);
    g_string_append_c(files, (char)kind);
    hw_key_add(files, contents);
}

void hw_script_export(GString *script, const char *name, const char *value) {
    g_autofree char *quoted = g_shell_quote(value ? value : "");
    g_string_append_printf(script, "export %s=%s\n", name, quoted);
}

static bool write_entry(const char *path, char kind, const char *contents, GError **error) {
    return kind == HW_LIST_LINK ? hw_link_scratch(path, contents, error)
                                : hw_write_scratch(path, contents, strlen(contents),
                                                   kind == HW_LIST_PROGRAM ? 0777 : 0666, error);
}

static bool write_folder(const char *folder, const void *data, GError **error) {
    const hw_folder_plan *files = data;
    for (const char *name = files->str; name < files->str + files->len;) {
        const char *kind = strchr(name, '\0') + 1;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!write_entry(path, *kind, kind + 1, error))
            return false;
        name = strchr(kind, '\0') + 1;
    }
    return true;
}

char *hw_make_listed_folder(const hw_folder_plan *files, GError **error) {
    return hw_cache_make_folder(files, HW_TOOLKIT_SUFFIX, write_folder, files, error);
}
