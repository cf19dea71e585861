#include "port/leftovers.h"

#include "port/replay.h"

#include <errno.h>

static bool is_a_root(const hw_inputs *inputs, const char *folder, size_t length) {
    for (guint i = 0; i < inputs->roots->len; i++) {
        const char *root = ((hw_root *)inputs->roots->pdata[i])->real;
        if (strlen(root) == length && strncmp(root, folder, length) == 0)
            return true;
    }
    return false;
}

// Whether a patch has deleted or moved the output, or only this run has ever wanted it.
static bool is_given_up(const hw_claim *claim, const hw_entry *entry, const char *source) {
    const hw_input *input = g_hash_table_lookup(claim->inputs->by_real, source);
    const hw_record *record = claim->pristine ? hw_pristine_find(claim->pristine, entry) : NULL;
    return (input && (input->kind == HW_ABSENT || (input->is_wanted && input->patched))) ||
           (record && *claim->run.hex && hw_same_hash(&record->run, &claim->run));
}

bool hw_is_leftover(const hw_claim *claim, const hw_entry *entry) {
    if (!entry->source || hw_is_in_place(entry))
        return false;
    g_autofree char *source = g_canonicalize_filename(entry->source, claim->folder);
    const char *from_patch = strstr(source, HW_FROM_PATCH);
    if (from_patch ? is_a_root(claim->inputs, source, from_patch - source)
                   : is_given_up(claim, entry, source))
        return !claim->inputs->log->troubles;
    for (guint i = 0; i < claim->inputs->roots->len && !claim->in_place; i++) {
        const hw_root *root = claim->inputs->roots->pdata[i];
        if (root->is_whole && hw_path_below(root->real, source))
            return !claim->inputs->log->troubles;
    }
    // If its folder is missing too, it may be the output that has moved.
    struct stat status;
    g_autofree char *folder = hw_folder_of(source);
    return lstat(source, &status) != 0 && errno == ENOENT &&
           g_file_test(folder, G_FILE_TEST_IS_DIR);
}

char *hw_source_of_other_run(const hw_claim *claim, const hw_entry *entry) {
    if (!entry->source || hw_is_in_place(entry))
        return NULL;
    g_autofree char *source = g_canonicalize_filename(entry->source, claim->folder);
    const hw_input *input = g_hash_table_lookup(claim->inputs->by_real, source);
    struct stat status;
    return (input && input->is_wanted) || lstat(source, &status) != 0 ||
                   hw_is_leftover(claim, entry)
               ? NULL
               : g_steal_pointer(&source);
}
