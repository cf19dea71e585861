#include "hipify/core/lexer.h"

#include "hipify/core/batch.h"
#include "hipify/core/structure.h"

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
    size_t origin; // of the copy in the batch
    const uint8_t *copy;
    const char *previous; // where the last token or comment ended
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

// Asking libclang where each token lies would cost more than lexing. For most, the text shows it.
enum { UNCLEAR, BLANK, LINE_BREAK, SEPARATOR, WORD, OTHER };

static const uint8_t classes[256] = {
    [' '] = BLANK,         ['\t'] = BLANK,         ['\n'] = LINE_BREAK,   ['\r'] = LINE_BREAK,
    ['('] = SEPARATOR,     [')'] = SEPARATOR,      ['['] = SEPARATOR,     [']'] = SEPARATOR,
    ['{'] = SEPARATOR,     ['}'] = SEPARATOR,      [';'] = SEPARATOR,     [','] = SEPARATOR,
    ['0' ... '9'] = WORD,  ['A' ... 'Z'] = WORD,   ['a' ... 'z'] = WORD,  ['_'] = WORD,
    ['!' ... '#'] = OTHER, ['%' ... '\''] = OTHER, ['*' ... '+'] = OTHER, ['-' ... '/'] = OTHER,
    [':'] = OTHER,         ['<' ... '?'] = OTHER,  ['^'] = OTHER,         ['|'] = OTHER,
    ['~'] = OTHER,
};

static bool is_space(uint8_t c) {
    return classes[c] == BLANK || classes[c] == LINE_BREAK;
}

// Where a token ends that starts at `from`.
static size_t end_of(const reader *r, const hw_raw_tokens *raw, unsigned index, size_t from) {
    size_t to = index + 1 < raw->count ? hw_raw_start(raw, index + 1) - r->origin : SIZE_MAX;
    if (to <= (size_t)(r->end - r->start)) {
        while (to > from + 1 && is_space(r->copy[to - 1]))
            to--;
        if (classes[r->copy[to - 1]] != UNCLEAR)
            return to;
    }
    return hw_raw_end(raw, index) - r->origin;
}

// The end of a token that is a bracket or the like, or a plain word; else 0.
static size_t evident_end(const reader *r, CXToken token, size_t from, CXTokenKind *kind) {
    if (classes[r->copy[from]] == SEPARATOR) {
        *kind = CXToken_Punctuation;
        return from + 1;
    }
    *kind = clang_getTokenKind(token);
    if (*kind != CXToken_Identifier && *kind != CXToken_Keyword)
        return 0;
    while (classes[r->copy[from]] == WORD)
        from++;
    return classes[r->copy[from]] == UNCLEAR ? 0 : from;
}

// Stores the tokens and moves `out` past them. False if one is past the end or never closed.
static bool take_all(reader *r, const hw_raw_tokens *raw, hw_token **out) {
    size_t size = r->end - r->start;
    for (unsigned i = 0; i < raw->count; i++) {
        size_t from = r->previous - r->start;
        bool starts_line = r->starts_line;
        for (; is_space(r->copy[from]); from++)
            starts_line |= classes[r->copy[from]] == LINE_BREAK;
        CXTokenKind kind;
        size_t to = evident_end(r, raw->tokens[i], from, &kind);
        if (to && to <= size) {
            *(*out)++ = (hw_token){r->start + from, to - from, .kind = kinds[kind],
                                   .flags = starts_line ? HW_STARTS_LINE : 0};
            r->previous = r->start + to;
            r->starts_line = false;
            continue;
        }
        from = classes[r->copy[from]] == UNCLEAR ? hw_raw_start(raw, i) - r->origin : from;
        hw_token *next = take(r, from, end_of(r, raw, i, from), kind, *out);
        if (!next)
            return false;
        *out = next;
    }
    return true;
}

// Appends the tokens of about one slice, which libclang holds in the cache. False after the last.
static bool lex_slice(hw_batch *batch, reader *r, GArray *tokens) {
    enum { SLICE = 1 << 14 };
    size_t size = MIN(r->end - r->previous, SLICE);
    hw_raw_tokens raw = hw_batch_lex(batch, r->origin + (r->previous - r->start), size);
    if (!raw.count)
        return false;
    r->copy = (const uint8_t *)hw_batch_text(batch)->str + r->origin;
    guint kept = tokens->len;
    hw_token *all = (hw_token *)g_array_set_size(tokens, kept + raw.count)->data, *out = all + kept;
    bool goes_on = take_all(r, &raw, &out);
    g_array_set_size(tokens, out - all);
    return goes_on && size == SLICE && r->previous < r->end;
}

// A long file is looked at whenever its tokens have doubled, and given up if it will be refused.
static void lex_all(hw_batch *batch, reader *r, GArray *tokens) {
    for (guint next_look = 1 << 19; lex_slice(batch, r, tokens);) {
        if (tokens->len < next_look)
            continue;
        if (hw_nests_too_deeply(r->source, tokens))
            return;
        next_look *= 2;
    }
}

// Returns the offset of the copy.
static size_t add_to_batch(hw_batch *batch, const hw_source *source) {
    GString *text = hw_batch_text(batch);
    size_t origin = text->len;
    const char *start = hw_source_start(source);
    g_string_append_len(text, start, source->text + source->size - start);
    blank_numbers(text->str + origin, text->str + text->len);
    g_string_append(text, trailer);
    return origin;
}

void hw_lex_each(const GPtrArray *sources, hw_lexed *use, void *context) {
    size_t size = 0;
    for (guint i = 0; i < sources->len; i++)
        size += MIN(((hw_source *)sources->pdata[i])->size, HW_MAX_SOURCE_SIZE) + strlen(trailer);
    g_autoptr(hw_batch) batch = hw_batch_new(size);
    g_autofree size_t *origins = g_new(size_t, sources->len);
    for (guint i = 0; i < sources->len; i++)
        origins[i] = accept(sources->pdata[i]) ? add_to_batch(batch, sources->pdata[i]) : 0;
    g_autoptr(GArray) tokens =
        g_array_sized_new(false, false, sizeof(hw_token), MIN(size, 1 << 22) / 4);
    for (guint i = 0; i < sources->len; i++) {
        hw_source *source = sources->pdata[i];
        if (origins[i]) {
            const char *start = hw_source_start(source);
            reader r = {source,
                        start,
                        source->text + source->size,
                        origins[i],
                        .previous = start,
                        .starts_line = true};
            lex_all(batch, &r, g_array_set_size(tokens, 0));
        }
        use(source, origins[i] ? tokens : NULL, context);
    }
}

char *hw_lexer_version(void) {
    CXString version = clang_getClangVersion();
    char *text = g_strdup(clang_getCString(version));
    clang_disposeString(version);
    return text;
}
