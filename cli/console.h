// What the commands say on standard error, and the tally that becomes the exit status.
#ifndef HW_CLI_CONSOLE_H
#define HW_CLI_CONSOLE_H

#include "cleaner/output.h"
#include "hipify/diagnostics.h"

// A message about a whole file or, with no file, an I/O failure.
typedef struct {
    hw_code code;
    hw_severity severity;
    char *file, *message, *advice;
    char *details; // what another program said, or NULL
} hw_notice;

// An empty array of hw_notice that owns their strings.
GArray *hw_notices_new(void);

typedef struct {
    unsigned errors, warnings;
    unsigned troubles;                // I/O failures
    unsigned outcomes[HW_FAILED + 1]; // of the files in output folders
    GArray *notices;                  // if set, gets each failure and each message about a file
} hw_tally;

int hw_exit_status(const hw_tally *tally);

// Prints `hipwright: ...`, and counts it in `tally` unless that is NULL. Returns the exit status.
int hw_trouble(hw_tally *tally, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Prints `hipwright: note: ...`.
void hw_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Prints the complaint with a pointer to the command's help. Returns the exit status.
int hw_misuse(const char *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same for the option that getopt_long, called with a leading ':', has just refused.
int hw_bad_option(int result, char **argv);

// Prints and counts an error about a whole file.
void hw_file_error(hw_tally *tally, const char *file, hw_code code, const char *message,
                   const char *advice);

// The same, after `details`: lines that another program printed about the file.
void hw_file_error_after(hw_tally *tally, const char *details, const char *file, hw_code code,
                         const char *message, const char *advice);

// Prints and counts a warning about a whole file.
void hw_file_warning(hw_tally *tally, const char *file, hw_code code, const char *message,
                     const char *advice);

// Counts what became of `path` in `folder`, and names it if it was kept or failed.
void hw_note_outcome(hw_tally *tally, const char *folder, const char *path, hw_outcome outcome,
                     const GError *error);

// On a terminal, shows one more of `total` files done in `phase`. Any thread may call it.
void hw_progress(const char *phase, unsigned total);
// Wipes the progress line, and prints `text`.
void hw_say(const char *text);

// Has all that is said appended to `transcript` too, until the next call. NULL stops that.
void hw_record_messages(GString *transcript);

// Appends ", 3 files" or the like, without the comma at the start of a sentence; nothing for 0.
void hw_append_count(GString *sentence, unsigned count, const char *one, const char *many);

#endif
