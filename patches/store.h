// Writes into a queue that is open for writing. Each file is replaced in one step, and reaches the
// disk first. A function that fails complains to the queue's log, and returns false.
#ifndef HW_PATCHES_STORE_H
#define HW_PATCHES_STORE_H

#include "patches/queue.h"

// `path` lies in the folder. A file that has this text already keeps its time.
bool hw_queue_write(hw_queue *queue, const char *path, hw_span text);

// A file name for the next patch, numbered, made from `title`.
char *hw_queue_next_name(const hw_queue *queue, const char *title);

// Adds a patch to the end of the series, once its file has been written.
bool hw_queue_append(hw_queue *queue, const hw_listing *listing);

// A patch in the making.
typedef struct {
    GString *changes;
    GPtrArray *bases;
} hw_draft;

hw_draft hw_draft_new(void);
void hw_draft_clear(hw_draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_draft, hw_draft_clear)

// Adds the change from one version to the other, if they differ.
void hw_draft_add(hw_draft *draft, hw_version before, hw_version after);

// Stores the draft's bases, and then the draft as the file `name`. `lookalikes` is a set of paths.
bool hw_queue_store(hw_queue *queue, const char *name, const char *description,
                    GHashTable *lookalikes, const hw_draft *draft);

// Replaces the series' line for the listing by `line`.
bool hw_queue_relist(hw_queue *queue, const hw_listing *listing, const char *line);

#endif
