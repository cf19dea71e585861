#include "hipify/reports/json_text.h"

json_t *hw_json_span(const char *from, const char *to) {
    g_autofree char *valid = from ? g_utf8_make_valid(from, to - from) : NULL;
    return json_string(valid);
}

json_t *hw_json_text(const char *text) {
    return text ? hw_json_span(text, strchr(text, '\0')) : NULL;
}

json_t *hw_json_code(hw_code code) {
    return json_sprintf("HW%d", code);
}

static int append(const char *text, size_t size, void *out) {
    g_string_append_len(out, text, (gssize)size);
    return 0;
}

void hw_append_json(GString *out, json_t *document) {
    json_dump_callback(document, append, out, JSON_INDENT(1));
    g_string_append_c(out, '\n');
    json_decref(document);
}
