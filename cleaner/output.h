// An output folder, open for changes. It replaces or removes only what its manifest lists with the
// hash that the file still has. If the process dies at any point, every file is whole, old or new,
// and the next hw_output_open finishes the record.
#ifndef HW_CLEANER_OUTPUT_H
#define HW_CLEANER_OUTPUT_H

#include "cleaner/manifest.h"

typedef struct hw_output hw_output;

typedef struct {
    bool force;    // also replace or remove edited files, and replace others' files
    bool dry_run;  // change nothing, but give the same outcomes
    bool in_place; // the folder holds sources, so what is added belongs to its owner
} hw_output_options;

typedef enum {
    HW_WRITTEN,
    HW_UP_TO_DATE,
    HW_REMOVED,
    HW_RESTORED,
    HW_KEPT_EDITED,
    HW_KEPT_SOURCE, // new source, where a port in place was
    HW_KEPT_FOREIGN,
    HW_KEPT_OBSTACLE,
    HW_FAILED, // `error` is set
} hw_outcome;

// Opens an existing folder, and waits until no other process has it open.
hw_output *hw_output_open(const char *folder, hw_output_options options, GError **error);

// Saves the manifest, or removes it if nothing generated is left, and frees `output` in any case.
bool hw_output_close(hw_output *output, GError **error);

// What is recorded. Not to be used while another thread is changing the output.
hw_manifest *hw_output_manifest(hw_output *output);

// Makes `entry->path` hold `content`, unless it already does; the entry's kind and hashes are
// filled in here. With `original`, the file there has that text and is being ported in place.
// Threads may call this at the same time for different paths.
hw_outcome hw_output_put(hw_output *output, hw_entry entry, const hw_content *content,
                         const hw_content *original, GError **error);

// Removes a recorded file, or restores its original. Never replaces new source.
hw_outcome hw_output_undo(hw_output *output, const char *path, GError **error);

// Where the original of a file ported in place is kept, relative to the folder.
char *hw_original_path(const hw_entry *entry);

#endif
