#include "cleaner/outcomes.h"

void hw_note_outcome(hw_outcomes *outcomes, hw_log *log, const char *folder, const char *path,
                     hw_outcome outcome, const GError *error) {
    outcomes->of[outcome]++;
    if (outcome < HW_KEPT_EDITED)
        return;
    g_autofree char *file = g_build_filename(folder, path, NULL);
    if (outcome == HW_KEPT_EDITED)
        hw_file_error(log, file, HW_EDITED, "kept, because it was edited after it was generated",
                      "move the change into the CUDA source, keep it with 'hipwright patch save', "
                      "or give --force to discard it");
    else if (outcome == HW_KEPT_SOURCE)
        hw_file_error(log, file, HW_EDITED,
                      "kept, because it is newer source than the saved original",
                      "'hipwright translate --in-place --force' makes it the original; or delete "
                      "it, and clean again, to get the old one back");
    else if (outcome == HW_KEPT_FOREIGN)
        hw_file_error(log, file, HW_FOREIGN, "kept, because hipwright did not write it",
                      "move it away, or give --force to replace it");
    else if (outcome == HW_KEPT_OBSTACLE)
        hw_file_error(log, file, HW_BLOCKED,
                      "left alone, because a link, file or folder is in the way", "move that away");
    else
        hw_trouble(log, "%s: %s", folder, error->message);
}
