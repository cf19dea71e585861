// What a run found, in the shape that reports need. Results borrow every text and source that they
// are given, so those must outlive them.
#ifndef HW_REPORTS_RESULTS_H
#define HW_REPORTS_RESULTS_H

#include "hipify/core/source.h"

// From best to worst.
typedef enum { HW_UNCHANGED, HW_PORTED, HW_TO_REVIEW, HW_NEEDS_WORK, HW_STANDINGS } hw_standing;

typedef struct {
    const hw_source *source;
    const char *name;
    unsigned number;    // position in the results
    GPtrArray *remarks; // by line
    unsigned errors, warnings;
    unsigned changed_lines;
    bool includes_errors; // has none itself, but includes a file that has, however indirectly
} hw_file_result;

// A finding with its place worked out, or a message about a whole file.
typedef struct {
    hw_code code;
    hw_severity severity;
    const char *message, *advice;
    const char *details; // what another program said, or NULL
    const char *path;
    const hw_file_result *file; // NULL if the path is not a source's
    size_t line;                // 0 for a whole file
    size_t column, character;   // from 1, in bytes and in characters
    // Part of the line, and in it what is meant. All NULL if there is nothing to show.
    const char *from, *at, *after, *to;
} hw_remark;

// Something that the run passed over, which is no fault but limits what the results say.
typedef struct {
    const char *path, *message;
} hw_omission;

typedef struct {
    // Set by the caller:
    const char *version;      // of the program
    const char *folder;       // absolute; the one that relative paths start from
    const GPtrArray *sources; // as the user named them
    const hw_options *options;
    bool patched;  // a patch has changed some file
    bool compiled; // the ports were given to hipcc

    GPtrArray *files;    // hw_file_result
    GPtrArray *remarks;  // hw_remark, in the order in which they were added
    GPtrArray *failures; // texts about what the run could not read or write
    GArray *left_out;    // hw_omission
    GHashTable *by_name;

    // After hw_results_finish:
    unsigned standings[HW_STANDINGS]; // how many files have each
    unsigned errors, warnings;
    unsigned changed_files, changed_lines, including_errors;
} hw_results;

hw_results *hw_results_new(void);
void hw_results_free(hw_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_results, hw_results_free)

// Add the ported sources first, then the remarks about whole files, then finish.
void hw_results_add_source(hw_results *results, const char *name, const hw_source *source);
void hw_results_add_remark(hw_results *results, hw_remark remark);
void hw_results_finish(hw_results *results);

hw_standing hw_standing_of(const hw_file_result *file);

// A standing as JSON and the page spell it.
extern const char *const hw_standing_names[HW_STANDINGS];

// "error" or "warning", as every format spells it. They are classes of page.css too.
const char *hw_severity_word(hw_severity severity);

// The ROCm release that was asked for, as "6.2" or "6"; NULL for the newest. The caller frees it.
char *hw_release_text(const hw_options *options);

// The characters in a stretch of text. A byte that is not part of UTF-8 counts as one.
size_t hw_count_characters(const char *from, const char *to);

#endif
