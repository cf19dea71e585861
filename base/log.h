// What a library has to say. Libraries never print: they add notices to the log that their caller
// gives them, and the caller reads it afterwards, or listens while the work goes on.
#ifndef HW_BASE_LOG_H
#define HW_BASE_LOG_H

#include "base/diagnostics.h"
#include "base/status.h"

typedef enum {
    HW_FAILURE,      // wrong usage or an I/O failure
    HW_FILE_FINDING, // an error or warning about a whole file
    HW_OMISSION,     // the run has passed over a file, or a part of it
    HW_MESSAGE,      // any other words for the user, such as a compiler's
    HW_RESULT,       // what the command is for, such as a port or a verdict
} hw_notice_kind;

typedef struct {
    hw_notice_kind kind;
    GString *text; // as it is shown
    // The parts of the first three kinds; NULL or 0 where they do not apply.
    char *file, *message, *advice;
    char *details; // what another program said
    hw_code code;
    hw_severity severity;
} hw_notice;

typedef struct {
    // Gets each notice as it is added. Returns false, with errno set, if a result is lost.
    bool (*notice)(const hw_notice *notice);
    // One more of `total` files is done in `phase`. Any thread may call it.
    void (*progress)(const char *phase, unsigned total);
} hw_listener;

// One thread at a time may add to it.
typedef struct {
    const char *command; // whose help explains a misuse: "hipwright translate"
    hw_listener listener;
    GArray *notices;
    unsigned errors, warnings, troubles; // the last counts failures
    bool has_lost_result;
} hw_log;

// Either of the listener's functions may be NULL.
hw_log hw_log_new(const char *command, hw_listener listener);
// An empty log with the same listener, for a part of the work that has an exit status of its own.
hw_log hw_log_branch(const hw_log *log);
void hw_log_clear(hw_log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_log, hw_log_clear)

int hw_exit_status(const hw_log *log);

// The notices from number `first` on, as they are shown. The caller frees the text.
char *hw_log_text(const hw_log *log, guint first);

// These add a failure, and return HW_EXIT_TROUBLE. The last two point to the command's help; the
// last is for what getopt_long, called with a leading ':', has just refused.
int hw_trouble(hw_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);
int hw_misuse(hw_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);
int hw_bad_option(hw_log *log, int result, char **argv);

// An error about a whole file, perhaps after `details`: lines that another program printed.
void hw_file_error(hw_log *log, const char *file, hw_code code, const char *message,
                   const char *advice);
void hw_file_error_after(hw_log *log, const char *details, const char *file, hw_code code,
                         const char *message, const char *advice);
void hw_file_warning(hw_log *log, const char *file, hw_code code, const char *message,
                     const char *advice);

// `hipwright: note: ...`. Reports list the second kind too.
void hw_note(hw_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);
void hw_note_left_out(hw_log *log, const char *file, const char *format, ...) G_GNUC_PRINTF(3, 4);

// A message as it stands, with its own line ends.
void hw_say(hw_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

// These add a result, and return the exit status.
int hw_result_bytes(hw_log *log, const char *bytes, size_t size);
int hw_result(hw_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Appends ", 3 files" or the like, without the comma at the start of a sentence; nothing for 0.
void hw_append_count(GString *sentence, unsigned count, const char *one, const char *many);

#endif
