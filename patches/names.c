#include "patches/names.h"

#include "patches/patch.h"

#include <limits.h>
#include <string.h>

void hw_quote_path(GString *out, const char *prefix, const char *path) {
    g_autofree char *escaped = g_strescape(path, NULL);
    const char *quote = g_str_equal(escaped, path) ? "" : "\"";
    g_string_append_printf(out, "%s%s%s%s", quote, prefix, escaped, quote);
}

static char *unescape(hw_span text) {
    static const char letters[] = "abfnrtv\\\"", meanings[] = "\a\b\f\n\r\t\v\\\"";
    g_autoptr(GString) path = g_string_new(NULL);
    for (const char *p = text.at + 1, *end = text.at + text.size; p < end; p++) {
        if (*p == '"')
            return strlen(path->str) == path->len ? g_strdup(path->str) : NULL;
        const char *letter = end - p > 1 ? strchr(letters, p[1]) : NULL;
        if (*p != '\\') {
            g_string_append_c(path, *p);
        } else if (letter) {
            g_string_append_c(path, meanings[letter - letters]);
            p++;
        } else if (end - p > 3 && g_ascii_isdigit(p[1])) {
            g_string_append_c(path, (p[1] & 3) << 6 | (p[2] & 7) << 3 | (p[3] & 7));
            p += 3;
        } else {
            break;
        }
    }
    return NULL;
}

char *hw_unquote_path(hw_span text, unsigned strip) {
    if (hw_is_binary(text))
        return NULL;
    const char *tab = memchr(text.at, '\t', text.size);
    g_autofree char *whole = hw_span_starts(text, "\"")
                                 ? unescape(text)
                                 : g_strndup(text.at, tab ? (size_t)(tab - text.at) : text.size);
    const char *path = whole;
    for (unsigned i = 0; path && *whole != '/' && i < strip; i++)
        path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL;
    return g_strdup(path);
}

char *hw_path_named_twice(hw_span text, unsigned strip) {
    for (size_t i = 0; i < text.size && text.size < 8 * (size_t)PATH_MAX; i++) {
        if (text.at[i] != ' ')
            continue;
        g_autofree char *first = hw_unquote_path((hw_span){text.at, i}, strip);
        g_autofree char *second =
            hw_unquote_path((hw_span){text.at + i + 1, text.size - i - 1}, strip);
        if (first && g_strcmp0(first, second) == 0)
            return g_steal_pointer(&first);
    }
    return NULL;
}

bool hw_is_patchable(const char *path) {
    g_auto(GStrv) parts = g_strsplit(path, "/", 0);
    for (char **part = parts; *part; part++)
        if (g_strv_contains((const char *const[]){"", ".", "..", ".hg", ".svn", NULL}, *part) ||
            g_ascii_strcasecmp(*part, ".git") == 0 || g_str_has_prefix(*part, ".hipwright-") ||
            strlen(*part) > NAME_MAX)
            return false;
    return *path && strlen(path) < PATH_MAX;
}

// A target may climb only at its start: after a name, which may be a link, .. could lead anywhere.
bool hw_stays_inside(hw_version version) {
    hw_span bytes = hw_span_of(version.bytes);
    if (!version.bytes || version.mode != HW_LINK_MODE)
        return true;
    g_autofree char *target = g_strndup(bytes.at, bytes.size);
    const char *rest = target;
    for (const char *p = version.path; (p = strchr(p, '/')) && g_str_has_prefix(rest, "../"); p++)
        rest += 3;
    return !hw_is_binary(bytes) && hw_is_patchable(rest + (g_str_has_prefix(rest, "./") ? 2 : 0));
}
