// The record of what was generated in one output folder. docs/outputs.md gives the format.
#ifndef HW_CLEANER_MANIFEST_H
#define HW_CLEANER_MANIFEST_H

#include "cleaner/beneath.h"

#define HW_BOOKKEEPING ".hipwright-"
#define HW_MANIFEST HW_BOOKKEEPING "manifest.json"
#define HW_JOURNAL HW_BOOKKEEPING "journal"
#define HW_PRISTINE HW_BOOKKEEPING "pristine"
#define HW_ORIGINALS HW_BOOKKEEPING "originals"

typedef struct {
    char *path; // in the output folder
    hw_file_kind kind;
    hw_hash hash;
    char *source;     // the way to it from the output folder; NULL for a support header
    hw_hash original; // for a file ported in place, names the saved original; else empty
    char **uses;      // paths of the support headers that it includes, or NULL
} hw_entry;

// A path → its hw_entry, which the table owns.
typedef GHashTable hw_manifest;

hw_manifest *hw_manifest_new(void);
void hw_manifest_set(hw_manifest *manifest, const hw_entry *entry); // copies the entry

// The paths in order. They belong to the manifest.
GPtrArray *hw_manifest_paths(hw_manifest *manifest);

// The support headers that no recorded file includes, in the same way.
GPtrArray *hw_unused_support(hw_manifest *manifest);

// Adds the entries of the folder's manifest, if it has one. Fails, adding nothing, on one that is
// damaged, from a newer release, or names a path outside the folder.
bool hw_manifest_load(hw_manifest *manifest, int root, GError **error);
bool hw_manifest_save(hw_manifest *manifest, int root, const hw_owner *owner, GError **error);

// The journal has a line for each write begun since the manifest was saved. This adds the entries
// whose writes were completed, and with `tidy` removes the temporary files of the others. Returns
// whether there was a journal.
bool hw_manifest_replay(hw_manifest *manifest, int root, bool tidy);
char *hw_journal_line(const hw_entry *entry);

static inline bool hw_is_in_place(const hw_entry *entry) {
    return entry->original.hex[0];
}

static inline bool hw_matches(const hw_entry *entry, const hw_state *state) {
    return entry->kind == state->kind && hw_same_hash(&entry->hash, &state->hash);
}

#endif
