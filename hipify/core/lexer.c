#include "hipify/core/lexer.h"

#include "hipify/core/structure.h"
#include "hipify/core/window.h"

#include <stddef.h>

// Follows each file, so that a comment or raw string that it leaves open reaches past its end.
static const char trailer[] = "\n\n*/\n";

static bool looks_wide(const hw_source *source) {
    const char *text = source->text;
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        return true;
    if (source->size < 4)
        return false;
    return memcmp(text, "\0\0\xFE\xFF", 4) == 0 || (text[0] && !text[1] && text[2] && !text[3]) ||
           (!text[0] && text[1] && !text[2] && text[3]);
}

// Compilers skip a stray NUL, so one alone does not make a file binary.
static bool looks_binary(const hw_source *source) {
    size_t sample = MIN(source->size, 8192), controls = 0;
    if (!memchr(source->text, 0, sample))
        return false;
    for (size_t i = 0; i < sample; i++)
        controls += g_ascii_iscntrl(source->text[i]) && !g_ascii_isspace(source->text[i]);
    return controls * 16 > sample;
}

// libclang calls itself once for each splice in a row. Returns the first one too many, or NULL.
static const char *find_excess_splice(const hw_source *source) {
    const char *end = source->text + source->size;
    for (const char *p = source->text; p < end && (p = memchr(p, '\\', end - p)); p++)
        for (size_t count = 0, length; (length = hw_splice_length(p)); p += length)
            if (++count > HW_MAX_NESTING)
                return p;
    return NULL;
}

static bool refuse(hw_source *source, hw_code code, const char *advice, const char *message) {
    hw_report_at(source, source->text, 0, HW_ERROR, code, advice, message);
    return false;
}

static bool accept(hw_source *source) {
    if (source->size > HW_MAX_SOURCE_SIZE)
        return refuse(source, HW_TOO_LARGE, "split it",
                      "the file is larger than 32 MiB, and was not translated");
    if (looks_wide(source))
        return refuse(source, HW_WIDE_ENCODING, "save it as UTF-8",
                      "the file is UTF-16 or UTF-32, and was not translated");
    if (looks_binary(source))
        return refuse(source, HW_BINARY, "leave it out with --exclude",
                      "the file is binary, and was not translated");
    const char *splice = find_excess_splice(source);
    if (splice)
        hw_report_at(source, splice, 1, HW_ERROR, HW_TOO_MANY_SPLICES, "remove the empty lines",
                     "more than 1024 line continuations in a row; the file was not translated");
    return !splice;
}

// Tables of numbers can be most of a tree's tokens, and no rule reads them. Of a long stretch that
// has only numbers and commas, all but the ends is blanked. Line breaks stay.
static void blank_numbers(char *text, const char *end) {
    enum { KEPT = 512 };
    while (end - text > 4 * (ptrdiff_t)KEPT) {
        size_t length = strspn(text, "0123456789abcdefABCDEFxXuUlL.,+- \t\r\n");
        char *first = length > 4 * (size_t)KEPT ? memchr(text + KEPT, ',', KEPT) : NULL;
        const char *last = first ? memchr(text + length - 2 * (size_t)KEPT, ',', KEPT) : NULL;
        for (; last && first < last; first++)
            *first = *first == '\n' || *first == '\r' ? *first : ' ';
        text += length + KEPT;
    }
}

static bool has_line_break(const char *from, const char *to) {
    while (from < to) {
        if (*from == '\n' || *from == '\r')
            return true;
        from += *from == '\\' ? MAX(hw_splice_length(from), 1) : 1;
    }
    return false;
}

static void check_trail_byte(hw_source *source, const char *comment, const char *end) {
    for (const char *from = comment, *p; (p = memchr(from, '\\', end - from)); from = p + 1)
        if ((guchar)p[-1] >= 0x80 && hw_splice_length(p) &&
            !g_utf8_validate(from, p - from, NULL)) {
            hw_report_at(source, p, 1, HW_ERROR, HW_TRAIL_BYTE, "save the file as UTF-8",
                         "this comment ends in a byte that compilers read as a backslash, which "
                         "makes the next line part of it");
            return;
        }
}

// Comments have no kind.
static const uint8_t kinds[CXToken_Comment + 1] = {
    [CXToken_Punctuation] = HW_PUNCTUATION,
    [CXToken_Keyword] = HW_KEYWORD,
    [CXToken_Identifier] = HW_IDENTIFIER,
    [CXToken_Literal] = HW_LITERAL,
};

// One source being lexed.
typedef struct {
    hw_source *source;
    const char *start, *end;
    const char *previous;  // where the last token or comment ended
    const char *plain_end; // no line break or backslash lies between `previous` and this
    bool starts_line;
} reader;

// Takes the token that lies from `from` up to `to` in the source. Returns where to store the next
// one, or NULL if this one is past the end or never closed.
static hw_token *take(reader *r, size_t from, size_t to, CXTokenKind kind, hw_token *out) {
    size_t size = r->end - r->start;
    if (from >= size)
        return NULL;
    const char *text = r->start + from;
    while (*text == '\\' && hw_splice_length(text))
        text += hw_splice_length(text);
    bool is_line_comment = text[0] == '/' && text[1] == '/';
    if (to > size + 1 && !is_line_comment) {
        hw_report_at(r->source, text, 2, HW_ERROR, HW_UNCLOSED, "close it",
                     *text == '/' ? "this comment is never closed"
                                  : "this raw string is never closed");
        return NULL;
    }
    r->starts_line = r->starts_line || has_line_break(r->previous, text);
    r->previous = MAX(text, r->start + MIN(to, size));
    if (is_line_comment)
        check_trail_byte(r->source, text, r->previous);
    if (r->plain_end < r->previous)
        r->plain_end = r->previous + strcspn(r->previous, "\r\n\\");
    if (kind == CXToken_Comment || r->previous == text)
        return out;
    *out = (hw_token){
        .text = text,
        .length = r->previous - text,
        .kind = kinds[kind],
        .flags = r->starts_line ? HW_STARTS_LINE : 0,
    };
    if (memchr(text, '\\', out->length) && kind == CXToken_Identifier)
        out->name = hw_name_of_token(out);
    r->starts_line = false;
    return out + 1;
}

// Appends the tokens. Those that follow another on its line need none of the checks. False if one
// is past the end or never closed.
static bool take_all(reader *r, hw_raw_tokens raw, GArray *tokens) {
    guint kept = tokens->len;
    hw_token *all = (hw_token *)g_array_set_size(tokens, kept + (raw.end - raw.first))->data;
    hw_token *out = all + kept, *next = out;
    for (const CXToken *t = raw.first; t < raw.end && next;) {
        size_t at = hw_raw_offset(t, raw.origin);
        next = take(r, at, at + hw_raw_length(t), hw_raw_kind(t), out);
        out = next ? next : out;
        const char *start = r->start, *previous = r->previous;
        size_t limit = next && !r->starts_line ? r->plain_end - start : 0;
        for (t++; t < raw.end && hw_raw_kind(t) != CXToken_Comment; t++) {
            unsigned from = hw_raw_offset(t, raw.origin), length = hw_raw_length(t);
            if (from + length > limit)
                break;
            *out++ = (hw_token){start + from, length, .kind = kinds[hw_raw_kind(t)]};
            previous = start + from + length;
        }
        r->previous = previous;
    }
    g_array_set_size(tokens, out - all);
    return next;
}

// Appends the tokens of about one slice, which libclang holds in the cache. False after the last.
static bool lex_slice(hw_window *window, reader *r, GArray *tokens) {
    enum { SLICE = 1 << 14 };
    size_t size = MIN(r->end - r->previous, SLICE);
    hw_raw_tokens raw = hw_window_lex(window, r->previous - r->start, size);
    return raw.first != raw.end && take_all(r, raw, tokens) && size == SLICE &&
           r->previous < r->end;
}

// A long file is looked at whenever its tokens have doubled, and given up if it will be refused.
static void lex_all(hw_window *window, reader *r, GArray *tokens) {
    for (guint next_look = 1 << 19; lex_slice(window, r, tokens);) {
        if (tokens->len < next_look)
            continue;
        if (hw_nests_too_deeply(r->source, tokens))
            return;
        next_look *= 2;
    }
}

GArray *hw_lex(hw_source *source) {
    if (!accept(source))
        return NULL;
    const char *start = hw_source_start(source), *end = source->text + source->size;
    char *copy;
    hw_window *window = hw_window_open(end - start + strlen(trailer), &copy);
    char *copy_end = mempcpy(copy, start, end - start);
    *copy_end = '\0';
    blank_numbers(copy, copy_end);
    memcpy(copy_end, trailer, strlen(trailer));
    GArray *tokens =
        g_array_sized_new(false, false, sizeof(hw_token), MIN(source->size, 1 << 22) / 4);
    lex_all(window, &(reader){source, start, end, start, start, true}, tokens);
    hw_window_close(window);
    return tokens;
}

char *hw_lexer_version(void) {
    CXString version = clang_getClangVersion();
    char *text = g_strdup(clang_getCString(version));
    clang_disposeString(version);
    return text;
}
