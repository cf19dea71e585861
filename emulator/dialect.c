#include "emulator/dialect.h"

#include "base/cache.h"
#include "base/toolchain.h"

#include <string.h>

#define COMMENT "//[^\\n]*+|/\\*(?s:.*?)\\*/"
#define STRING "\"(?:[^\"\\\\\\n]++|\\\\(?s:.))*+\""

// Comments and literals are matched first, so that nothing inside them is.
static const char pattern[] = COMMENT
    "|\\#[ \\t]*include[ \\t]*[\"<](?<header>[^\">\\n]+)[\">]"
    "|" STRING "|'(?:[^'\\\\\\n]|\\\\.)'|\\boperator\\s*<<"
    "|(?<open><\\s*<\\s*<)(?<shape>[^;]*?)(?<close>>\\s*>\\s*>)(?=[\\s\\\\]*\\()"
    "|\\b(?<nvcc>__NVCC__)\\b|>::(?<member>\\w+)(?=<[\\w\\s,:]+>\\()"
    "|\\b__shared__ +(?<type>cuda::(?:barrier|pipeline_shared_state)<[^;\\n]*>) +(?<object>\\w+);"
    "|\\b(?<assembly>(?:asm|__asm|__asm__)\\b[\\w\\s]*+\\("
    "(?:" COMMENT "|" STRING "|[\\w\\s\\\\#]|\\([^()]*\\))*+:)";

// nvcc allows blanks inside <<< and >>>; they move behind, so columns stay.
static void append_chevrons(GString *out, const char *spaced) {
    for (int i = 0; i < 3; i++)
        g_string_append_c(out, spaced[0]);
    for (const char *at = spaced; *at; at++)
        if (*at != spaced[0])
            g_string_append_c(out, *at);
}

// In assembly with operands, nvcc lets a register such as %laneid have a single percent sign.
// One letter before an operand's number or name is a modifier.
static void append_assembly(GString *out, const char *text) {
    for (const char *at = text; *at; at++) {
        g_string_append_c(out, *at);
        if (*at != '%')
            continue;
        if (at[1] == '%')
            g_string_append_c(out, *++at);
        else if ((g_ascii_isalpha(at[1]) || at[1] == '_') && !strchr("0123456789[", at[2]))
            g_string_append_c(out, '%');
    }
}

static char *group(const GMatchInfo *match, const char *name) {
    char *text = g_match_info_fetch_named(match, name);
    if (text && !*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static gboolean rewrite(const GMatchInfo *match, GString *out, void *headers) {
    g_autofree char *whole = g_match_info_fetch(match, 0), *header = group(match, "header");
    g_autofree char *open = group(match, "open"), *close = group(match, "close");
    g_autofree char *shape = group(match, "shape"), *nvcc = group(match, "nvcc");
    g_autofree char *member = group(match, "member"), *assembly = group(match, "assembly");
    g_autofree char *type = group(match, "type"), *object = group(match, "object");
    if (header && headers)
        hw_add(headers, header);
    if (open && shape) {
        append_chevrons(out, open);
        g_string_append(out, shape);
        append_chevrons(out, close);
    } else if (assembly) {
        append_assembly(out, assembly);
    } else if (type) {
        // repairs.c does this for any class, but not in a macro, and only after a failed build.
        g_string_append_printf(out,
                               "__shared__ long long %1$s_room[sizeof(%2$s) / 8 + 1]; auto &%1$s = "
                               "*(%2$s *)%1$s_room;",
                               object, type);
    } else if (member) {
        // nvcc finds a member template of a dependent class by itself.
        g_string_append_printf(out, ">::template %s", member);
    } else {
        // The toolkit's own headers must go on seeing clang.
        g_string_append(out, nvcc ? "__CUDA__" : whole);
    }
    return false;
}

// Adds what the text includes to `headers`, unless that is NULL.
static char *in_dialect(const char *text, GPtrArray *headers) {
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    char *changed = g_regex_replace_eval(regex, text, -1, 0, 0, rewrite, headers, NULL);
    return changed ? changed : g_strdup(text);
}

char *hw_read_in_dialect(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? in_dialect(text, NULL) : NULL;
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
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return true;
    g_autoptr(GPtrArray) headers = hw_texts_new();
    g_autofree char *changed = in_dialect(text, headers), *beside = g_path_get_dirname(path);
    HW_EACH_TEXT (header, headers)
        follow(w, beside, *header);
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    GHashTable *repairs = w->program->repairs;
    const GString *repaired = repairs ? g_hash_table_lookup(repairs, canonical) : NULL;
    const char *read = repaired ? repaired->str : changed;
    if (g_str_equal(read, text))
        return true;
    g_autofree char *copy = hw_cache_store(read, strlen(read), ".cu", error);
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

bool hw_add_dialect(GPtrArray *command, const hw_program *program, const char *source,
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
    // Headers that a macro names are known only from clang's errors.
    guint visited = files->len;
    g_autoptr(GList) repaired = program->repairs ? g_hash_table_get_keys(program->repairs) : NULL;
    for (const GList *path = repaired; path; path = path->next)
        add_file(&w, path->data);
    return visit_from(&w, visited, command, error);
}
