// What the compilers of one build have found. Each of them adds to a folder, without a lock, and
// `hipwright build` reads it when the build has ended.
#ifndef HW_NVCC_JOURNAL_H
#define HW_NVCC_JOURNAL_H

#include "port/inputs.h"

#define HW_JOURNAL_VARIABLE "HIPWRIGHT_JOURNAL"

// Whether this process is part of such a build. If not, nothing is recorded.
bool hw_has_journal(void);

// Whether a build system has written this source only to try the compiler.
bool hw_is_probe(const char *path);

// A source that was compiled, with those of its findings that this compilation showed.
void hw_journal_source(const hw_input *input, const GArray *findings);

// A finding about a whole file, or with NULL for `file` about a command line.
void hw_journal_notice(const hw_notice *notice);

// Counts a file with kernels.
void hw_journal_unit(const char *path);

typedef struct {
    GPtrArray *inputs; // hw_input, by path; each has its source, with every finding once
    GArray *notices;   // hw_notice, each once and with no `text`
    unsigned units;
} hw_journal;

// A build system's own probes are left out. The sources borrow `options`.
hw_journal hw_journal_read(const char *folder, const hw_options *options);
void hw_journal_clear(hw_journal *journal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_journal, hw_journal_clear)

#endif
