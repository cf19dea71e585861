#include "cleaner/output.h"

#include "cleaner/new_source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct hw_output {
    int root; // locked
    hw_output_options options;
    hw_owner owner; // of the folder
    GMutex mutex;   // guards the rest
    hw_manifest *manifest;
    int journal;
    bool has_journal; // on the disk, perhaps from an earlier run
    bool is_torn;     // the journal may end in part of a line
    bool changed;
};

static void free_output(hw_output *output) {
    if (output->journal >= 0)
        close(output->journal);
    if (output->root >= 0)
        close(output->root);
    g_hash_table_unref(output->manifest);
    g_mutex_clear(&output->mutex);
    g_free(output);
}

static const hw_owner *owner_of_additions(const hw_output *output) {
    return output->options.in_place ? &output->owner : NULL;
}

char *hw_original_path(const hw_entry *entry) {
    return g_strconcat(HW_ORIGINALS "/", entry->original.hex, NULL);
}

static void remove_unused_originals(hw_output *output) {
    int folder =
        openat(output->root, HW_ORIGINALS, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing)
        return;
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    hw_entry *entry;
    g_hash_table_iter_init(&iterator, output->manifest);
    while (g_hash_table_iter_next(&iterator, NULL, (void **)&entry))
        g_hash_table_add(used, entry->original.hex);
    for (const struct dirent *item; (item = readdir(listing));)
        if (!g_hash_table_contains(used, item->d_name))
            unlinkat(folder, item->d_name, 0);
    closedir(listing);
    unlinkat(output->root, HW_ORIGINALS, AT_REMOVEDIR);
}

// Originals go after the manifest that no longer names them, but before the last manifest does, so
// that they are never left without one.
static bool commit(hw_output *output, GError **error) {
    if (!output->changed || output->options.dry_run)
        return true;
    hw_remove_temporary(output->root, HW_MANIFEST);
    bool is_empty = !g_hash_table_size(output->manifest);
    hw_remove_temporary(output->root, HW_PRISTINE);
    if (is_empty)
        hw_remove_beneath(output->root, HW_PRISTINE, NULL);
    if (!is_empty &&
        !hw_manifest_save(output->manifest, output->root, owner_of_additions(output), error))
        return false;
    remove_unused_originals(output);
    if ((is_empty && !hw_remove_beneath(output->root, HW_MANIFEST, error)) ||
        !hw_remove_beneath(output->root, HW_JOURNAL, error))
        return false;
    output->changed = output->has_journal = output->is_torn = false;
    return true;
}

// Saved originals with no manifest to name them may be the only copies there are.
static bool load(hw_output *output, GError **error) {
    if (!hw_manifest_load(output->manifest, output->root, error))
        return false;
    bool has_manifest = g_hash_table_size(output->manifest);
    output->changed = output->has_journal = output->is_torn =
        hw_manifest_replay(output->manifest, output->root, !output->options.dry_run);
    bool has_originals = faccessat(output->root, HW_ORIGINALS, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    output->options.in_place |= has_originals;
    if (has_manifest || output->changed || !has_originals)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                HW_ORIGINALS " holds originals, but the manifest that names them is gone; "
                             "move that folder away first");
    return false;
}

hw_output *hw_output_open(const char *folder, hw_output_options options, GError **error) {
    hw_output *output = g_new0(hw_output, 1);
    output->options = options;
    output->manifest = hw_manifest_new();
    output->journal = -1;
    g_mutex_init(&output->mutex);
    output->root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (output->root < 0 || flock(output->root, LOCK_EX) != 0 ||
        fstat(output->root, &status) != 0) {
        hw_fail(error, "open", "the folder");
    } else if (load(output, error)) {
        output->owner = hw_owner_of(&status);
        // On a full disk this fails, and the journal goes on. Removing files must still be
        // possible.
        commit(output, NULL);
        return output;
    }
    free_output(output);
    return NULL;
}

bool hw_output_close(hw_output *output, GError **error) {
    bool ok = commit(output, error);
    free_output(output);
    return ok;
}

hw_manifest *hw_output_manifest(hw_output *output) {
    return output->manifest;
}

static bool announce(hw_output *output, const hw_entry *entry, GError **error) {
    g_autofree char *json = hw_journal_line(entry);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);
    g_autofree char *line = g_strconcat(output->is_torn ? "\n" : "", json, "\n", NULL);
    output->changed = true;
    int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    if (output->journal < 0) {
        output->journal = openat(output->root, HW_JOURNAL,
                                 output->has_journal ? flags : flags | O_CREAT | O_EXCL, 0666);
        if (output->journal >= 0 && !output->has_journal && output->options.in_place)
            hw_hand_over(output->journal, output->owner);
    }
    if (output->journal < 0)
        return hw_fail(error, "write", errno == EEXIST ? HW_JOURNAL : entry->path);
    errno = ENOSPC; // what a short write means
    output->is_torn = write(output->journal, line, strlen(line)) != (ssize_t)strlen(line);
    return !output->is_torn || hw_fail(error, "write", entry->path);
}

static bool same_list(char **a, char **b) {
    static const char *const none[] = {NULL};
    return g_strv_equal(a ? (const char *const *)a : none, b ? (const char *const *)b : none);
}

static void record(hw_output *output, const hw_entry *entry) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);
    const hw_entry *old = g_hash_table_lookup(output->manifest, entry->path);
    if (old && old->kind == entry->kind && hw_same_hash(&old->hash, &entry->hash) &&
        hw_same_hash(&old->original, &entry->original) &&
        g_strcmp0(old->source, entry->source) == 0 && same_list(old->uses, entry->uses))
        return;
    hw_manifest_set(output->manifest, entry);
    output->changed = true;
}

static const hw_entry *recorded(hw_output *output, const char *path) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);
    return g_hash_table_lookup(output->manifest, path);
}

static bool save_original(hw_output *output, const hw_entry *entry, const hw_content *original,
                          GError **error) {
    g_autofree char *path = hw_original_path(entry);
    hw_content content = *original;
    content.is_precious = true;
    // Files with equal text share an original, so two threads may come here for the same path.
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);
    return hw_write_beneath(output->root, path, &content, error);
}

// HW_WRITTEN if what is at the entry's path may be replaced, else the reason why not.
static hw_outcome permission(const hw_output *output, const hw_entry *entry, const hw_entry *old,
                             const hw_state *state) {
    if (state->kind == HW_OBSTACLE ||
        (state->kind && (state->kind == HW_FOLDER) != (entry->kind == HW_FOLDER)))
        return HW_KEPT_OBSTACLE;
    if (old && hw_is_in_place(old) && !hw_is_in_place(entry))
        return HW_KEPT_OBSTACLE;
    bool is_the_original = state->kind == HW_FILE && hw_same_hash(&state->hash, &entry->original);
    if (!state->kind || is_the_original || output->options.force || (old && hw_matches(old, state)))
        return HW_WRITTEN;
    return old ? HW_KEPT_EDITED : HW_KEPT_FOREIGN;
}

hw_outcome hw_output_put(hw_output *output, hw_entry entry, const hw_content *content,
                         const hw_content *original, GError **error) {
    entry.kind = content->kind;
    entry.hash = hw_hash_of(content->bytes, content->size);
    entry.original = original ? hw_hash_of(original->bytes, original->size) : (hw_hash){""};
    const hw_entry *old = recorded(output, entry.path);
    // What was read as source may be a port that another run had just made. Its original stays.
    if (original && old && hw_is_in_place(old) && hw_same_hash(&old->hash, &entry.original)) {
        entry.original = old->original;
        original = NULL;
    }
    hw_state state;
    g_auto(hw_spot) spot = hw_spot_of(output->root, entry.path);
    if (!hw_spot_inspect(&spot, &state, error))
        return HW_FAILED;
    bool same_mode = entry.kind != HW_FILE || !old || !((state.mode ^ content->mode) & 0100);
    bool same_original = !old || hw_same_hash(&old->original, &entry.original);
    if (hw_matches(&entry, &state) && same_mode && same_original) {
        // Someone else's file stays theirs, even if it is just what we would write.
        if (old || (output->options.force && !original))
            record(output, &entry);
        return HW_UP_TO_DATE;
    }
    hw_outcome outcome = permission(output, &entry, old, &state);
    if (outcome != HW_WRITTEN || output->options.dry_run)
        return outcome;
    hw_content owned = *content;
    owned.owner = content->owner ? content->owner : owner_of_additions(output);
    if (!announce(output, &entry, error) ||
        (original && !save_original(output, &entry, original, error)) ||
        !hw_spot_write(&spot, &owned, error))
        return HW_FAILED;
    record(output, &entry);
    return HW_WRITTEN;
}

static bool restore(hw_output *output, const hw_entry *entry, const hw_state *state,
                    GError **error) {
    g_autofree char *path = hw_original_path(entry);
    g_autoptr(GBytes) bytes = hw_read_beneath(output->root, path, error);
    hw_state like = *state;
    if (!bytes || (like.kind != HW_FILE && !hw_inspect(output->root, path, &like, error)))
        return false;
    hw_content content = {HW_FILE, .mode = like.mode, .is_precious = true, .owner = &like.owner};
    content.bytes = g_bytes_get_data(bytes, &content.size);
    hw_hash found = hw_hash_of(content.bytes, content.size);
    if (hw_same_hash(&found, &entry->original))
        return hw_write_beneath(output->root, entry->path, &content, error);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "cannot restore %s: %s has changed",
                entry->path, path);
    return false;
}

static bool holds_new_source(const hw_output *output, const hw_entry *entry) {
    g_autofree char *path = hw_original_path(entry);
    g_autoptr(GBytes) now = hw_read_beneath(output->root, entry->path, NULL);
    g_autoptr(GBytes) original = hw_read_beneath(output->root, path, NULL);
    return now && original &&
           hw_is_new_source(g_bytes_get_data(now, NULL), g_bytes_get_size(now),
                            g_bytes_get_data(original, NULL), g_bytes_get_size(original));
}

hw_outcome hw_output_undo(hw_output *output, const char *path, GError **error) {
    const hw_entry *entry = recorded(output, path);
    hw_state state;
    if (!hw_inspect(output->root, path, &state, error))
        return HW_FAILED;
    if (state.kind == HW_OBSTACLE || (state.kind == HW_FOLDER && entry->kind != HW_FOLDER))
        return HW_KEPT_OBSTACLE;
    bool is_restored = state.kind == HW_FILE && hw_same_hash(&state.hash, &entry->original);
    bool is_changed = state.kind && !is_restored && !hw_matches(entry, &state);
    if (is_changed && hw_is_in_place(entry) && holds_new_source(output, entry))
        return HW_KEPT_SOURCE;
    if (is_changed && !output->options.force)
        return HW_KEPT_EDITED;
    hw_outcome outcome = hw_is_in_place(entry) ? HW_RESTORED : HW_REMOVED;
    if (!output->options.dry_run && !is_restored &&
        !(outcome == HW_RESTORED ? restore(output, entry, &state, error)
                                 : hw_remove_beneath(output->root, path, error)))
        return HW_FAILED;
    g_hash_table_remove(output->manifest, path);
    output->changed = true;
    return outcome;
}
