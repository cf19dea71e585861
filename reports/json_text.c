#include "reports/json_text.h"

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

void hw_append_json(GString *out, json_t *document, const hw_results *results,
                    json_t *(*convert)(const hw_results *results, const hw_remark *remark)) {
    json_dump_callback(document, append, out, JSON_INDENT(1));
    json_decref(document);
    const char *inside = strrchr(out->str, '[') + 1;
    g_autofree char *closing = g_strdup(inside);
    g_string_truncate(out, inside - out->str);
    for (guint i = 0; i < results->remarks->len; i++) {
        json_auto_t *item = convert(results, results->remarks->pdata[i]);
        json_dump_callback(item, append, g_string_append(out, i ? ",\n    " : "\n    "), 0);
    }
    g_string_append_printf(out, "%s\n", closing);
}
