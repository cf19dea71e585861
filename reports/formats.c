#include "reports/formats.h"

static const hw_report_format formats[] = {
    {"json", hw_write_json},
    {"sarif", hw_write_sarif},
    {"html", hw_write_html},
};

const hw_report_format *hw_report_format_of(const char *name) {
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(dot + 1, formats[i].suffix) == 0)
            return &formats[i];
    return NULL;
}
