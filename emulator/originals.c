#include "emulator/originals.h"

#include "base/cache.h"
#include "base/toolchain.h"
#include "hipify/dialect/original.h"

#include <string.h>

// NULL if the file cannot be read.
static GString *read_text(const char *path) {
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_string_new_len(bytes, (gssize)size)
                                                          : NULL;
}

static GString *text_of(const char *path, void *repairs) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    GString *text = g_hash_table_lookup(repairs, canonical);
    if (!text && (text = read_text(path))) {
        hw_adapt_original(text, NULL);
        g_hash_table_insert(repairs, g_steal_pointer(&canonical), text);
    }
    return text;
}

bool hw_repair(GHashTable *repairs, const char *messages) {
    return hw_repair_originals(messages, text_of, repairs);
}

typedef struct {
    const hw_program *program;
    GPtrArray *files; // as clang will name them
    GHashTable *seen;
} walk;

static void add_file(walk *w, const char *path) {
    if (g_hash_table_add(w->seen, g_canonicalize_filename(path, NULL)))
        hw_add(w->files, path);
}

static bool add_if_there(walk *w, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    if (!hw_folder_has(folder, "cuda_runtime.h") && !hw_folder_has(folder, "thrust/version.h"))
        add_file(w, path);
    return true;
}

static void follow(walk *w, const char *beside, const char *header) {
    static const char *const options[] = {"-I", "-isystem"};
    bool found = add_if_there(w, beside, header);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        HW_EACH_TEXT (flag, w->program->compile_flags)
            if (!found && g_str_has_prefix(*flag, options[i]))
                found = add_if_there(w, *flag + strlen(options[i]), header);
}

static bool visit(walk *w, const char *path, GPtrArray *command, GError **error) {
    g_autoptr(GString) text = read_text(path);
    if (!text)
        return true;
    g_autoptr(GPtrArray) headers = hw_texts_new();
    bool is_adapted = hw_adapt_original(text, headers);
    g_autofree char *beside = g_path_get_dirname(path);
    HW_EACH_TEXT (header, headers)
        follow(w, beside, *header);
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    GHashTable *repairs = w->program->repairs;
    const GString *repaired = repairs ? g_hash_table_lookup(repairs, canonical) : NULL;
    if (repaired)
        g_string_append_len(g_string_truncate(text, 0), repaired->str, (gssize)repaired->len);
    is_adapted |= w->program->product == HW_CODE_OBJECT && hw_adapt_module(text);
    if (!repaired && !is_adapted)
        return true;
    g_autofree char *copy = hw_cache_store(text->str, text->len, ".cu", error);
    if (!copy)
        return false;
    hw_add(command, "-Xclang", "-remap-file", "-Xclang");
    hw_add_printf(command, "%s;%s", path, copy);
    return true;
}

static bool visit_from(walk *w, guint first, GPtrArray *command, GError **error) {
    for (guint i = first; i < w->files->len; i++)
        if (!visit(w, w->files->pdata[i], command, error))
            return false;
    return true;
}

bool hw_remap_originals(GPtrArray *command, const hw_program *program, const char *source,
                        GError **error) {
    g_autoptr(GPtrArray) files = hw_texts_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk w = {program, files, seen};
    add_file(&w, source);
    HW_EACH_TEXT (flag, program->compile_flags)
        if (g_str_has_prefix(*flag, "-include"))
            follow(&w, ".", *flag + strlen("-include"));
    if (!visit_from(&w, 0, command, error))
        return false;
    // Headers whose names a macro puts together are known only from clang's errors.
    guint visited = files->len;
    g_autoptr(GList) repaired = program->repairs ? g_hash_table_get_keys(program->repairs) : NULL;
    for (const GList *path = repaired; path; path = path->next)
        add_file(&w, path->data);
    return visit_from(&w, visited, command, error);
}
