// The tests of one call of `verify`: which of them it takes, and what came of them.
#ifndef HW_VERIFY_SUITE_H
#define HW_VERIFY_SUITE_H

#include "verify/program.h"
#include "verify/verify.h"
#include "verify/workspace.h"

// The arrays own their strings.
typedef struct {
    hw_emulation *emulation;
    GPtrArray *ports, *runs, *reports;
    char *build, *input;          // owned, and NULL if not given
    bool chosen[HW_DEVICE_COUNT]; // none means both
    bool each;
    const char *const *traces; // two that are compared in the place of programs, or NULL
    guint64 shard, shards;     // the second is 0 unless they are given
    hw_comparison comparison;
    hw_tolerance tolerance;

    bool is_suite;                 // tests get headings, and reports are lists
    const hw_workspace *workspace; // of the project whose tests are running, or NULL
    unsigned tests_seen, failures;
    GPtrArray *as_json, *as_junit; // a report of each test that was taken
} hw_suite;

void hw_suite_init(hw_suite *suite, hw_emulation *emulation);
void hw_suite_clear(hw_suite *suite);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_suite, hw_suite_clear)

// Counts a test, and says whether it belongs to this shard.
bool hw_suite_takes_next(hw_suite *suite);

// The builds of one program. A port with an obstacle is not run.
typedef struct {
    hw_comparison comparison;
    const char *obstacles[HW_DEVICE_COUNT];
    bool can_run;
} hw_builds;

// Whether building for `device` is of any use, after the builds so far.
bool hw_suite_wants(const hw_suite *suite, const hw_builds *builds, hw_device device);

// `status` is that of a build for `device`. Returns it if it is trouble, else HW_EXIT_OK.
int hw_builds_note(hw_builds *builds, hw_device device, int status, const char *obstacle);

// The next four return HW_EXIT_OK whatever the verdicts, or the status of trouble.

// Runs one test, and gives and keeps its result.
int hw_suite_compare(hw_suite *suite, const hw_builds *builds, const char *name);

// Builds and compares one program, a program for each file, or the emulation's folders.
int hw_verify_files(hw_suite *suite, const GPtrArray *sources);
int hw_verify_each(hw_suite *suite, const GPtrArray *files);
int hw_verify_folders(hw_suite *suite);

// Runs all the tests, gives their total and writes the reports. Returns the exit status.
int hw_suite_run(hw_suite *suite);

#endif
