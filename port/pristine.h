// The copy of an output's generated files that hand edits are compared with. The manifest knows
// that a file was edited; this knows how, even after the source has moved on. It is one file in
// the output folder, and a cache: if it is missing or of another version, the next run rewrites it.
#ifndef HW_PORT_PRISTINE_H
#define HW_PORT_PRISTINE_H

#include "port/inputs.h"

typedef struct {
    hw_hash hash;  // a record counts only while the manifest has the same
    unsigned mode; // Git's
    hw_hash run;   // the one set of named files that has wanted it, or empty
    GBytes *bytes; // NULL for a large or binary file that was only copied
} hw_record;

typedef struct {
    int root;
    char *sources;       // the way from the output to the last run's first root
    char *patches;       // the way to the patches that it applied, or ""
    GHashTable *records; // a path → its hw_record
    mode_t withheld;     // the permissions that its file does not give
    bool is_changed;
} hw_pristine;

// To be called with the output open, which locks it.
hw_pristine *hw_pristine_load(const char *folder);
void hw_pristine_free(hw_pristine *pristine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_pristine, hw_pristine_free)

// The record for a manifest's entry, or NULL.
const hw_record *hw_pristine_find(const hw_pristine *pristine, const hw_entry *entry);

// Takes a reference to the record's bytes.
void hw_pristine_set(hw_pristine *pristine, const char *path, hw_record record);
void hw_pristine_set_way(hw_pristine *pristine, char **way, const char *value);

// Keeps the copy from those who may not read one of the files in it.
void hw_pristine_withhold(hw_pristine *pristine, mode_t permissions);

// Names a run on files by its sources and globs. Empty for a run on a folder.
hw_hash hw_run_key(const hw_inputs *inputs);

// Records what the manifest lists after a run. `by_place` gives the input of each output.
void hw_pristine_update(hw_pristine *pristine, hw_manifest *manifest, const hw_inputs *inputs,
                        GHashTable *by_place);

// Writes the records that the manifest has entries for, if anything has changed.
bool hw_pristine_save(hw_pristine *pristine, hw_manifest *manifest, GError **error);

#endif
