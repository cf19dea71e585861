// Numbered messages, and how they are shown.
#ifndef HW_BASE_DIAGNOSTICS_H
#define HW_BASE_DIAGNOSTICS_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    HW_NO_CODE,
#define HW_DIAGNOSTIC(number, name, title, explanation) HW_##name = number,
#include "base/diagnostics.def"
#undef HW_DIAGNOSTIC
} hw_code;

typedef struct {
    int code;
    const char *title;
    const char *explanation;
} hw_diagnostic;

extern const hw_diagnostic hw_diagnostics[];
extern const size_t hw_diagnostic_count;

// The row of a code.
const hw_diagnostic *hw_diagnostic_of(hw_code code);

typedef enum { HW_WARNING, HW_ERROR } hw_severity;

// One message about one place.
typedef struct {
    hw_code code;
    hw_severity severity;
    size_t offset; // in bytes from the start of the file
    size_t length;
    char *message;
    char *advice;     // what to do next
    bool is_deferred; // a compiler gives it as an error if it compiles that code
} hw_finding;

// An empty array of hw_finding that owns its strings.
GArray *hw_findings_new(void);

// A place in a text that is followed by a NUL. Lines end in LF, CR LF or CR, and count from 1.
typedef struct {
    const char *at, *line_start, *end;
    size_t line;
} hw_cursor;

// A cursor at the start of the text, after any byte order mark.
hw_cursor hw_cursor_of(const char *text, size_t size);
// Moves the cursor on to `at`, unless it is past that.
void hw_cursor_advance(hw_cursor *cursor, const char *at);
// The part of the cursor's line that is worth showing, cut between characters.
void hw_cursor_excerpt(const hw_cursor *cursor, const char **from, const char **to);

// Appends `findings`, which are in order of offset, to `out`: each as
// `file:line:col: error: text [HW1234]` with the line of `text`, a caret and the advice.
void hw_findings_format(GString *out, const GArray *findings, const char *file, const char *text,
                        size_t size);

// Appends a message about a whole file.
void hw_file_finding_format(GString *out, const char *file, hw_severity severity, hw_code code,
                            const char *message, const char *advice);

#endif
