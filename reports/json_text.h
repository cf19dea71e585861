// What the two JSON formats share.
#ifndef HW_REPORTS_JSON_TEXT_H
#define HW_REPORTS_JSON_TEXT_H

#include "reports/results.h"

#include <jansson.h>

// A string in which U+FFFD stands for each byte that is not part of UTF-8. NULL for NULL.
json_t *hw_json_text(const char *text);
json_t *hw_json_span(const char *from, const char *to);

// "HW1234".
json_t *hw_json_code(hw_code code);

// Appends the document, which it takes. The last value in it is an empty array, which gets one line
// for each remark; they are converted one at a time, since a run can have a million.
void hw_append_json(GString *out, json_t *document, const hw_results *results,
                    json_t *(*convert)(const hw_results *results, const hw_remark *remark));

#endif
