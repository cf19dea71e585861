// Ports files one by one, as hipify-perl and hipify-clang do: each port stands alone, with its
// support code embedded, and headers are ported only if they are named.
#ifndef HW_COMPAT_FILES_H
#define HW_COMPAT_FILES_H

#include "cleaner/named_files.h"
#include "compat/stand_ins.h"

typedef struct hw_file_run hw_file_run;

struct hw_file_run {
    hw_request request;
    hw_peer peer;
    hw_log *log;
    GPtrArray *whitelist;   // names that get no message; owns them
    GString *needless;      // the flags that were given and have nothing to do here
    bool hides_warnings;    // errors are still shown
    bool prints_statistics; // as messages
    GString *table;         // gets the statistics as CSV, if not NULL; owned
    // Puts a port where it belongs. NULL for no output.
    void (*write)(hw_file_run *run, const hw_input *input, const char *port, size_t size);
    const char *output, *output_folder;
};

void hw_file_run_init(hw_file_run *run, hw_log *log);
void hw_file_run_clear(hw_file_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_file_run, hw_file_run_clear)

// Notes a flag for the one message that names all those with no effect.
void hw_needless_flag(hw_file_run *run, const char *dashes, const char *flag);
// Says what happens instead of -roc, or of -hip-kernel-execution-syntax.
void hw_name_roc_flag(hw_log *log);
void hw_name_launch_flag(hw_log *log);

// Ports the request's sources. Problems go to the log.
void hw_port_files(hw_file_run *run);

// Writes a file unless it has that text already, so that its time stays.
void hw_update_file(hw_file_run *run, const char *path, const char *text, size_t size);

#endif
