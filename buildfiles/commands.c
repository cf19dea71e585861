#include "buildfiles/commands.h"

#include "base/texts.h"
#include "buildfiles/options.h"

enum { LONGEST_WORD = 4096 };

static size_t quote_length(const char *at) {
    return at[0] == '"' || at[0] == '\'' ? 1 : at[0] == '\\' && at[1] == '"' ? 2 : 0;
}

static bool is_break(const char *at) {
    return g_ascii_isspace(*at) || (*at == '\\' && g_ascii_isspace(at[1]));
}

// A quote that follows =, a comma or nothing opens; any other ends what holds the word. A comma
// before a dash parts the arguments of one of Make's functions, unless it is a list of flags.
static const char *end_of_word(const char *first, const char *to, bool has_flags) {
    int depth = 0;
    const char *at = first;
    for (to = MIN(to, first + LONGEST_WORD); at < to; at++) {
        size_t quote = quote_length(at);
        const char *close = quote && (at == first || strchr("=,", at[-1]))
                                ? memmem(at + quote, to - at - quote, at, quote)
                                : NULL;
        if (close) {
            at = close + quote - 1;
        } else if (strchr("({[", *at) || (*at == '<' && at[-1] == '$')) {
            depth++;
        } else if (depth) {
            depth -= strchr(")}]>", *at) != NULL;
        } else if (quote || is_break(at) || strchr(")}]<>;|&#`", *at) ||
                   (*at == ',' && (strchr("), ", at[1]) || (at[1] == '-' && !has_flags)))) {
            break;
        }
    }
    return MIN(at, to);
}

// In CMake an option and its value may be items of a list, or have quotes of their own.
static const char *next_word(const hw_build_file *f, const char *at, const char *to) {
    bool is_closed = f->is_cmake && *at == '"';
    const char *start = at += is_closed;
    while (at < to && (is_break(at) || (f->is_cmake && *at == ';')))
        at++;
    at += is_closed && *at == '"';
    return at > start && at < to ? at : NULL;
}

static char *joined(const GPtrArray *flags, const char *separator) {
    GString *text = g_string_new(NULL);
    HW_EACH_TEXT (flag, flags)
        g_string_append_printf(text, "%s%s", text->len ? separator : "", *flag);
    return g_string_free(text, false);
}

// Returns where the option and its value end.
static const char *port_word(hw_build_file *f, const char *at, const char *to, bool is_nvccs,
                             const char *separator) {
    bool has_flags = hw_span_has(HW_PATTERN("^-(X|W[alp],|-[a-z]+-options)"), at, MIN(to, at + 24));
    const char *end = end_of_word(at, to, has_flags), *second = next_word(f, end, to);
    const char *second_end = second ? end_of_word(second, to, has_flags) : NULL;
    g_autofree char *word = g_strndup(at, end - at);
    g_autofree char *next = second_end > second ? g_strndup(second, second_end - second) : NULL;
    hw_nvcc_option o;
    if (!hw_is_option_to_port(word, next, is_nvccs, &o))
        return end;
    g_autoptr(GPtrArray) flags = hw_port_option(f, at, word, &o, o.takes_next ? next : o.value);
    const char *last = o.takes_next && next ? second_end : end;
    if (!flags)
        return last;
    g_autofree char *text = joined(flags, separator);
    bool is_apart = last > end && strspn(end, " \t") < (size_t)(second - end);
    if (is_apart)
        hw_build_edit(f, at, end, "");
    hw_build_edit(f, is_apart ? second : at, last + (!*text && last[0] == ' ' && last < to), text);
    return last;
}

void hw_port_options_in(hw_build_file *f, const char *from, const char *to, bool is_nvccs,
                        const char *separator) {
    for (const char *at = from; at < to && (at = memchr(at, '-', to - at));) {
        bool starts_word = at == from || g_ascii_isspace(at[-1]) || strchr("\"'=(,;:", at[-1]);
        const char *end = starts_word ? port_word(f, at, to, is_nvccs, separator) : at;
        at = MAX(end, at + 1);
    }
}

#define TOOLKIT "(?:/usr/local/cuda|/opt/cuda)(?:-[\\d.]+|-\\$[({]\\w+[)}])?(?![\\w-])"
#define NAMED_ROOT "\\$(?:ENV)?[({]CUDA\\w*[)}]"

void hw_port_toolkit_paths(hw_build_file *f, const char *from, const char *to, const char *root) {
    HW_EACH_MATCH (m, HW_PATTERN(TOOLKIT), from, to) {
        hw_build_edit(f, m.from, m.to, root);
        f->uses_root = true;
    }
    HW_EACH_MATCH (
        m, HW_PATTERN("(?:" TOOLKIT "|" NAMED_ROOT ")\\K(/targets/\\w+-linux(?=/)|/lib64\\b)"),
        from, to)
        hw_build_edit(f, m.from, m.to, m.from[1] == 'l' ? "/lib" : "");
}
