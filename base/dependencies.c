#include "base/dependencies.h"

#include <string.h>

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
