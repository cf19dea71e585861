#include "emulator/dialect.h"

#include "emulator/cache.h"

#include <string.h>

// Comments and literals are matched first, so that nothing inside them is.
static const char pattern[] =
    "//[^\\n]*+|/\\*(?s:.*?)\\*/|\\#[ \\t]*include[ \\t]*[\"<](?<header>[^\">\\n]+)[\">]"
    "|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)'|\\boperator\\s*<<"
    "|(?<open><\\s*<\\s*<)(?<shape>[^;]*?)(?<close>>\\s*>\\s*>)(?=[\\s\\\\]*\\()"
    "|\\b(?<nvcc>__NVCC__)\\b|>::(?<member>\\w+)(?=<[\\w\\s,:]+>\\()"
    "|\\b__shared__ +(?<type>cuda::(?:barrier|pipeline_shared_state)<[^;\\n]*>) +(?<object>\\w+);";

typedef struct {
    const hw_program *program;
    GRegex *regex;
    GPtrArray *files; // as clang will name them
    GHashTable *seen;
    const char *current;
} walk;

static void add_file(walk *w, const char *path) {
    if (g_hash_table_add(w->seen, g_canonicalize_filename(path, NULL)))
        hw_add(w->files, path);
}

static bool add_if_there(walk *w, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *toolkit = g_build_filename(folder, "cuda_runtime.h", NULL);
    g_autofree char *library = g_build_filename(folder, "thrust/version.h", NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    if (!g_file_test(toolkit, G_FILE_TEST_EXISTS) && !g_file_test(library, G_FILE_TEST_EXISTS))
        add_file(w, path);
    return true;
}

static void follow(walk *w, const char *header) {
    g_autofree char *beside = g_path_get_dirname(w->current);
    bool found = add_if_there(w, beside, header);
    for (guint i = 0; !found && i < w->program->compile_flags->len; i++) {
        const char *flag = w->program->compile_flags->pdata[i];
        found = g_str_has_prefix(flag, "-I") && add_if_there(w, flag + 2, header);
    }
}

// nvcc allows blanks inside <<< and >>>; they move behind, so lines and columns stay.
static void append_chevrons(GString *out, const char *spaced) {
    for (int i = 0; i < 3; i++)
        g_string_append_c(out, spaced[0]);
    for (const char *at = spaced; *at; at++)
        if (*at != spaced[0])
            g_string_append_c(out, *at);
}

static char *group(const GMatchInfo *match, const char *name) {
    char *text = g_match_info_fetch_named(match, name);
    if (text && !*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static gboolean rewrite(const GMatchInfo *match, GString *out, void *data) {
    g_autofree char *whole = g_match_info_fetch(match, 0), *header = group(match, "header");
    g_autofree char *open = group(match, "open"), *close = group(match, "close");
    g_autofree char *shape = group(match, "shape"), *nvcc = group(match, "nvcc");
    g_autofree char *member = group(match, "member");
    g_autofree char *type = group(match, "type"), *object = group(match, "object");
    if (header)
        follow(data, header);
    if (open && shape) {
        append_chevrons(out, open);
        g_string_append(out, shape);
        append_chevrons(out, close);
    } else if (type) {
        // nvcc does not run the constructor, and clang does not allow one.
        g_string_append_printf(
            out, "__shared__ long long %s_room[sizeof(%s) / 8 + 1]; auto &%s = *(%s *)%s_room;",
            object, type, object, type, object);
    } else if (member) {
        // nvcc finds a member template of a dependent class by itself.
        g_string_append_printf(out, ">::template %s", member);
    } else {
        // The toolkit's own headers must go on seeing clang.
        g_string_append(out, nvcc ? "__CUDA__" : whole);
    }
    return false;
}

bool hw_add_dialect(GPtrArray *command, const hw_program *program, const char *source,
                    GError **error) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) files = hw_texts_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk w = {program, regex, files, seen, NULL};
    add_file(&w, source);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = NULL;
        w.current = files->pdata[i];
        if (!g_file_get_contents(w.current, &text, NULL, NULL))
            continue;
        g_autofree char *changed = g_regex_replace_eval(regex, text, -1, 0, 0, rewrite, &w, NULL);
        if (!changed || strcmp(changed, text) == 0)
            continue;
        g_autofree char *copy = hw_cache_store(changed, strlen(changed), ".cu", error);
        if (!copy)
            return false;
        hw_add(command, "-Xclang", "-remap-file", "-Xclang");
        hw_add_printf(command, "%s;%s", w.current, copy);
    }
    return true;
}
