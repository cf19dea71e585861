// A folder of patches: its series, the patches, and the bases that they merge from.
#ifndef HW_PATCHES_QUEUE_H
#define HW_PATCHES_QUEUE_H

#include "base/log.h"
#include "patches/apply.h"
#include "patches/series.h"

#include <sys/types.h>

#define HW_SERIES "series"
#define HW_BASES "bases"

typedef struct {
    hw_listing listing; // its name belongs to the queue
    char *file;         // for messages
    hw_patch *patch;
    GPtrArray *steps;       // after it has been applied
    GHashTable *lookalikes; // a set of paths, filled in as it is applied if the queue is rewritten
} hw_queued;

typedef struct hw_queue hw_queue;
struct hw_queue {
    char *name; // as the user wrote it
    char *real;
    int root; // locked
    hw_log *log;
    GString *series;
    GArray *listings;
    GPtrArray *patches; // hw_queued
    bool is_for_writing;
    mode_t withheld; // the permissions that the files it writes do not give
    bool has_conflict;
    // Offered each conflict, as hw_host describes. May be NULL.
    bool (*resolve)(hw_queue *queue, const hw_queued *queued, const hw_step *step, GBytes **result);
};

// Reads the whole folder, and locks it against writers or, `for_writing`, against everyone. NULL
// after a complaint to `log`.
hw_queue *hw_queue_open(const char *folder, bool for_writing, hw_log *log);
void hw_queue_free(hw_queue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_queue, hw_queue_free)

// Lets others in, once nothing more is read from the folder.
void hw_queue_unlock(const hw_queue *queue);

// Whether a file of this name counts as a patch in a folder with no series.
bool hw_is_patch_name(const char *name);

// A file that may be as large as a patch, or NULL with `error` set.
GBytes *hw_read_patch_file(const char *path, GError **error);

// Notes each difference that the patch in `file` names and does not hold.
void hw_name_omissions(hw_log *log, const char *file, const hw_patch *patch);

// The stored text whose blob id starts with `id`, or NULL; and the file that would hold it.
GBytes *hw_queue_base(const hw_queue *queue, const char *id);
char *hw_queue_base_file(const hw_queue *queue, const char *id);

// The stored bases that the listed patches now name, as a set of paths; NULL after a complaint.
GHashTable *hw_queue_used_bases(const hw_queue *queue);

#endif
