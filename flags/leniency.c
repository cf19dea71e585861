#include "flags/leniency.h"

#include "base/cache.h"
#include "base/texts.h"
#include "hipify/dialect/original.h"

#define DEFERRING "-fgpu-defer-diag"

// clang stops at its limit of errors, and after the first side that has any.
enum { MOST_FAILURES = 8 };

void hw_attempts_clear(hw_attempts *attempts) {
    g_clear_pointer(&attempts->texts, g_hash_table_unref);
    g_free(attempts->first);
    g_free(attempts->last);
    g_free(attempts->faulty);
}

static char *without_colours(const char *text) {
    g_auto(GStrv) pieces = g_regex_split_simple("\\e\\[[\\d;]*m", text, G_REGEX_RAW, 0);
    return g_strjoinv("", pieces);
}

// The line of the first error, with no "error:" for a build's log to count.
static char *first_error(const char *messages) {
    g_autofree char *plain = without_colours(messages);
    const char *error = strstr(plain, "error: "), *line = error;
    if (!error)
        return g_strdup("");
    while (line > plain && line[-1] != '\n')
        line--;
    const char *rest = error + strlen("error: ");
    return g_strdup_printf("%.*s%.*s", (int)(error - line), line, (int)strcspn(rest, "\n"), rest);
}

static GString *text_of(const char *name, void *context) {
    const hw_attempts *attempts = context;
    g_autofree char *folder = g_canonicalize_filename(attempts->folder ?: ".", NULL);
    g_autofree char *path = g_canonicalize_filename(name, folder), *bytes = NULL;
    const char *port = attempts->overlay ? g_hash_table_lookup(attempts->overlay, path) : NULL;
    gsize size;
    if (!g_hash_table_contains(attempts->texts, path) &&
        g_file_get_contents(port ?: path, &bytes, &size, NULL))
        g_hash_table_insert(attempts->texts, g_strdup(path), g_string_new_len(bytes, (gssize)size));
    return g_hash_table_lookup(attempts->texts, path);
}

static bool empty_templates(hw_attempts *attempts, GPtrArray *flags) {
    g_autofree char *plain = without_colours(attempts->last);
    if (!hw_empty_faulty_templates(plain, text_of, attempts))
        return false;
    attempts->faulty = attempts->faulty ?: first_error(plain);
    GHashTableIter each;
    g_hash_table_iter_init(&each, attempts->texts);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        const GString *text = value;
        g_autofree char *copy = hw_cache_store(text->str, text->len, ".cu", NULL);
        if (!copy)
            return false;
        hw_add(flags, "-Xclang", "-remap-file", "-Xclang");
        hw_add_printf(flags, "%s;%s", (char *)path, copy);
    }
    return true;
}

bool hw_relax(hw_attempts *attempts, const char *messages, GPtrArray *flags) {
    g_free(attempts->last);
    attempts->last = g_strdup(messages);
    attempts->first = attempts->first ? attempts->first : g_strdup(messages);
    if (++attempts->failures == MOST_FAILURES ||
        !g_regex_match_simple("error: \\S*(use of undeclared|unknown type name|no matching|"
                              "no (member|type|template) named|no viable|reference to __host__)",
                              messages, G_REGEX_RAW, 0))
        return false;
    if (attempts->texts)
        return empty_templates(attempts, flags);
    attempts->texts = hw_repairs_new();
    hw_add(flags, DEFERRING, "-ferror-limit=100");
    return true;
}

char *hw_failure_of(const hw_attempts *attempts) {
    g_autofree char *one = first_error(attempts->first), *other = first_error(attempts->last);
    return g_str_equal(one, other)
               ? g_strdup(attempts->first)
               : g_strconcat(
                     attempts->first, g_str_has_suffix(attempts->first, "\n") ? "" : "\n",
                     "hipwright: note: without the checks that nvcc leaves out, clang says:\n",
                     attempts->last, NULL);
}

char *hw_leniency_advice(const hw_attempts *attempts) {
    return g_strconcat("give hipcc " DEFERRING,
                       attempts->faulty ? ", and mend or remove the unused templates, starting at "
                                        : NULL,
                       attempts->faulty, NULL);
}
