#include "patches/text.h"

#include <string.h>

hw_span hw_span_of(GBytes *bytes) {
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    return (hw_span){size ? g_bytes_get_data(bytes, NULL) : "", size};
}

hw_span hw_span_of_string(const GString *string) {
    return (hw_span){string->str, string->len};
}

bool hw_span_equal(hw_span a, hw_span b) {
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

bool hw_span_starts(hw_span span, const char *prefix) {
    return span.size >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

bool hw_is_binary(hw_span text) {
    return memchr(text.at, '\0', text.size);
}

const char *hw_start_text(hw_span *text) {
    if (hw_span_starts(*text, "\xEF\xBB\xBF"))
        *text = (hw_span){text->at + 3, text->size - 3};
    if (hw_is_binary((hw_span){text->at, MIN(text->size, 4)}))
        return "this is UTF-16, UTF-32 or binary; save it as UTF-8";
    if (text->size && !memchr(text->at, '\n', text->size) && memchr(text->at, '\r', text->size - 1))
        return "the lines end in CR alone; save them with LF or CR LF";
    return NULL;
}

hw_span hw_take_line(hw_span *rest) {
    const char *end = memchr(rest->at, '\n', rest->size);
    hw_span line = {rest->at, end ? (size_t)(end + 1 - rest->at) : rest->size};
    *rest = (hw_span){rest->at + line.size, rest->size - line.size};
    return line;
}

hw_span hw_without_ending(hw_span line) {
    if (line.size && line.at[line.size - 1] == '\n')
        line.size -= 1 + (line.size > 1 && line.at[line.size - 2] == '\r');
    return line;
}

bool hw_has_crlf(hw_span text) {
    hw_span line = hw_take_line(&text);
    return line.size == hw_without_ending(line).size + 2;
}

GBytes *hw_with_endings(hw_span text, bool crlf) {
    GString *out = g_string_sized_new(text.size);
    while (text.size) {
        hw_span line = hw_take_line(&text), bare = hw_without_ending(line);
        g_string_append_len(out, bare.at, bare.size);
        g_string_append(out, bare.size == line.size ? "" : crlf ? "\r\n" : "\n");
    }
    return g_string_free_to_bytes(out);
}

void hw_append_lines(GString *out, hw_span lines) {
    if (lines.size && out->len && out->str[out->len - 1] != '\n')
        g_string_append(out, hw_has_crlf(lines) ? "\r\n" : "\n");
    g_string_append_len(out, lines.at, lines.size);
}

hw_line_index hw_line_index_of(hw_span text) {
    GArray *starts = g_array_new(false, false, sizeof(size_t));
    size_t offset = 0;
    g_array_append_val(starts, offset);
    for (hw_span rest = text; rest.size;) {
        offset += hw_take_line(&rest).size;
        g_array_append_val(starts, offset);
    }
    size_t count = starts->len - 1;
    return (hw_line_index){text.at, count, (size_t *)g_array_free(starts, false)};
}

void hw_line_index_clear(hw_line_index *lines) {
    g_free(lines->starts);
}

hw_span hw_lines_span(const hw_line_index *lines, size_t from, size_t to) {
    to = MIN(to, lines->count);
    from = MIN(from, to);
    return (hw_span){lines->text + lines->starts[from], lines->starts[to] - lines->starts[from]};
}

size_t hw_line_at(const hw_line_index *lines, size_t offset) {
    size_t low = 0;
    for (size_t high = lines->count; low < high;) {
        size_t middle = high - (high - low) / 2;
        if (lines->starts[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
