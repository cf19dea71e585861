// The parts of the page. Users' text enters it only through the functions here, and never into an
// attribute.
//
// What a <details> hides stands in a <noscript>. A browser that runs scripts skips over that as
// plain text, which keeps a large page quick, and page.js builds it when it is opened. Any other
// shows it as usual.
#ifndef HW_REPORTS_HTML_H
#define HW_REPORTS_HTML_H

#include "reports/results.h"

// Appends bytes as text. U+FFFD stands for what is not UTF-8, and for characters that cannot be
// seen or would reorder the line.
void hw_html_span(GString *out, const char *from, const char *to);
void hw_html_text(GString *out, const char *text);
// The same for an explanation of ours, in which `this` is code.
void hw_html_prose(GString *out, const char *text);

// "12,345", and "1 file" or "2 files".
void hw_html_number(GString *out, size_t number);
void hw_html_count(GString *out, size_t count, const char *noun);

// The sections.
void hw_html_overview(GString *out, const hw_results *results);
void hw_html_causes(GString *out, const hw_results *results);
void hw_html_files(GString *out, const hw_results *results);

#endif
