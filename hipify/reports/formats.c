#include "hipify/reports/formats.h"

static const hw_report_format formats[] = {
    {"json", "{\"format\":\"hipwright-report\",", hw_write_json},
    {"sarif", "\"runs\":[{\"tool\":{\"driver\":{\"name\":\"hipwright\",", hw_write_sarif},
    {"html", "<metaname=\"generator\"content=\"hipwright", hw_write_html},
};

const hw_report_format *hw_report_format_of(const char *name) {
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(dot + 1, formats[i].suffix) == 0)
            return &formats[i];
    return NULL;
}

bool hw_is_report_text(const hw_report_format *format, const char *text, size_t size) {
    char head[512] = "", *end = head;
    for (size_t i = 0; i < MIN(size, sizeof head - 1); i++)
        if (!g_ascii_isspace(text[i]))
            *end++ = text[i];
    return strstr(head, format->signature);
}
