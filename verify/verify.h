// Runs an original and its ports in turns, and compares what they leave in device memory.
#ifndef HW_VERIFY_VERIFY_H
#define HW_VERIFY_VERIFY_H

#include "emulator/emulator.h"

typedef enum { HW_HALF, HW_BFLOAT, HW_FLOAT, HW_DOUBLE, HW_REAL_COUNT } hw_real;

extern const char *const hw_real_names[HW_REAL_COUNT];

// See docs/verifying.md.
typedef struct {
    double relative[HW_REAL_COUNT];
    bool is_given[HW_REAL_COUNT]; // by the user, and so holds however a value was computed
    double absolute;
} hw_tolerance;

extern const hw_tolerance hw_default_tolerance;

// In bytes.
typedef struct {
    uint64_t compared, inexact; // the second are among the first, and agree only within tolerance
    uint64_t pointers, unwritten, from_host, varying;
} hw_coverage;

typedef enum { HW_UNDECIDED, HW_AGREES, HW_DIFFERS, HW_NOT_VERIFIED } hw_verdict;

// For one device. Strings are owned, and NULL where they do not apply.
typedef struct {
    hw_verdict verdict;
    char *message;   // why it does not agree
    uint64_t launch; // counts the program's own from 1; 0 if the difference is in none
    char *kernel, *place, *buffer;
    uint64_t element;
    const char *type;
    char *expected, *found;
    uint64_t launches, copies; // that were compared
    hw_coverage coverage;
    char *outcome;  // of a test: passed, failed, skipped or stopped
    char *left_out; // the first thing that could not be compared
} hw_port_result;

typedef struct {
    hw_port_result ports[HW_DEVICE_COUNT]; // that of HW_CUDA has only an outcome
    GPtrArray *notes;                      // what a reader should know, whatever the verdict
    hw_tolerance tolerance;
    char *name_of_port; // in the place of its device's; owned, or NULL
    bool has_run_kernels;
    bool was_ended_early; // after a test that does not agree, so there may be more
} hw_verification;

void hw_verification_init(hw_verification *verification);
void hw_verification_clear(hw_verification *verification);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_verification, hw_verification_clear)

// Makes it undecided again.
void hw_port_result_clear(hw_port_result *port);

// Gives a port that is undecided its verdict.
void hw_decide(hw_port_result *port, hw_verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

typedef struct {
    // Built to be observed and with the same clock. NULL for a port that is not to be run.
    const char *executables[HW_DEVICE_COUNT];
    hw_run_options run;
    // Where these are set, the executable is a shell or the like, which starts the programs.
    const char *folders[HW_DEVICE_COUNT];
    const char *const *environments[HW_DEVICE_COUNT];
    const char *input; // the file for their standard input, or NULL for none
    bool shows_output;
    bool is_in_foreground; // it has this process's own streams
    bool is_test;          // its exit status is an outcome
    // For a command that marks its tests: a file that names those to leave out, and what gets the
    // verdicts of each other one.
    const char *done_tests;
    bool has_done_tests;
    void (*take_test)(void *data, const char *name, hw_verification *verification);
    void *data;
} hw_comparison;

// Decides the ports that have an executable. False, with `error` set, if one cannot be started.
bool hw_verify(const hw_comparison *comparison, hw_verification *verification, GError **error);

// The same for two traces, of which the second stands for the port.
bool hw_compare_traces(const char *const paths[2], hw_verification *verification, GError **error);

// Reports of the ports that have been decided. The caller frees them.
char *hw_report_as_text(const hw_verification *verification);
char *hw_report_as_json(const hw_verification *verification, const char *program);
char *hw_report_as_junit(const hw_verification *verification, const char *program);

// One report of several, from those that the two functions above have made.
char *hw_suite_as_json(const GPtrArray *reports);
char *hw_suite_as_junit(const GPtrArray *reports);
// A page of one or several, from their JSON.
char *hw_suite_as_html(const GPtrArray *reports);

#endif
