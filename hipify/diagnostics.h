// Numbered messages, and how they are shown.
#ifndef HW_HIPIFY_DIAGNOSTICS_H
#define HW_HIPIFY_DIAGNOSTICS_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
#define HW_DIAGNOSTIC(number, name, title, explanation) HW_##name = number,
#include "hipify/diagnostics.def"
#undef HW_DIAGNOSTIC
} hw_code;

typedef struct {
    int code;
    const char *title;
    const char *explanation;
} hw_diagnostic;

extern const hw_diagnostic hw_diagnostics[];
extern const size_t hw_diagnostic_count;

typedef enum { HW_WARNING, HW_ERROR } hw_severity;

// One message about one place.
typedef struct {
    hw_code code;
    hw_severity severity;
    size_t offset; // in bytes from the start of the file
    size_t length;
    char *message;
    char *advice; // what to do next
} hw_finding;

// An empty array of hw_finding that owns its strings.
GArray *hw_findings_new(void);

// Appends `findings`, which are in order of offset, to `out`: each as
// `file:line:col: error: text [HW1234]` with the line of `text`, a caret and the advice.
void hw_findings_format(GString *out, const GArray *findings, const char *file, const char *text,
                        size_t size);

// Appends a message about a whole file.
void hw_file_finding_format(GString *out, const char *file, hw_code code, const char *message,
                            const char *advice);

#endif
