#include "port/hand_edits.h"

#include "base/paths.h"
#include "port/replay.h"

static void clear_version(hw_version *version) {
    g_free((char *)version->path);
    g_bytes_unref(version->bytes);
}

static void free_edit(void *data) {
    hw_hand_edit *edit = data;
    clear_version(&edit->before);
    clear_version(&edit->after);
    g_free(edit);
}

static bool is_taken(const hw_save_request *request, const char *path) {
    return !hw_matches_any(request->excludes, path) &&
           (!request->includes->len || hw_matches_any(request->includes, path));
}

static bool is_entry(const hw_entry *entry, GBytes *bytes) {
    hw_hash hash = hw_hash_of(hw_span_of(bytes).at, hw_span_of(bytes).size);
    return bytes && hw_same_hash(&hash, &entry->hash);
}

// A file that was only copied may still be had from its source.
static hw_version generated(const hw_edited_output *o, const hw_entry *entry, unsigned mode) {
    const hw_record *record = hw_pristine_find(o->pristine, entry);
    g_autofree char *source = g_build_filename(o->real, entry->source, NULL);
    g_autoptr(GBytes) bytes =
        record && record->bytes ? g_bytes_ref(record->bytes) : hw_read_patch_file(source, NULL);
    if (is_entry(entry, bytes))
        return (hw_version){g_strdup(entry->path), mode, g_steal_pointer(&bytes)};
    hw_trouble(o->log,
               "%s/%s was edited, but what it was before is not known; translate the sources that "
               "it was made from once more, which keeps the edit, or leave it out with --exclude",
               o->request->output, entry->path);
    return (hw_version){0};
}

static hw_version on_disk(const hw_edited_output *o, const char *path, const hw_state *state) {
    if (state->kind != HW_FILE && state->kind != HW_LINK)
        return (hw_version){0};
    g_autofree char *file = g_build_filename(o->request->output, path, NULL);
    g_autoptr(GError) error = NULL;
    char *target = state->kind == HW_LINK ? g_file_read_link(file, &error) : NULL;
    GBytes *bytes = target  ? g_bytes_new_take(target, strlen(target))
                    : error ? NULL
                            : hw_read_patch_file(file, &error);
    hw_version version = {g_strdup(path), hw_git_mode(state->kind, state->mode), bytes};
    if (error)
        hw_trouble(o->log, "%s", error->message);
    else if (!hw_stays_inside(version))
        hw_trouble(o->log, "%s is a link that leads out of the folder; leave it out with --exclude",
                   file);
    return version;
}

static bool inspect(const hw_edited_output *o, const char *path, hw_state *state) {
    g_autoptr(GError) error = NULL;
    return hw_inspect(o->pristine->root, path, state, &error) ||
           !hw_trouble(o->log, "%s: %s", o->request->output, error->message);
}

static void find_changed(const hw_edited_output *o, const hw_entry *entry, GPtrArray *edits) {
    hw_state state;
    if (entry->kind == HW_FOLDER || !is_taken(o->request, entry->path) ||
        !inspect(o, entry->path, &state))
        return;
    const hw_record *record = hw_pristine_find(o->pristine, entry);
    unsigned mode = record ? record->mode : hw_git_mode(entry->kind, state.mode);
    if (hw_matches(entry, &state) && mode == hw_git_mode(state.kind, state.mode))
        return;
    hw_hand_edit edit = {generated(o, entry, mode), on_disk(o, entry->path, &state)};
    g_ptr_array_add(edits, g_memdup2(&edit, sizeof edit));
}

// People build in the output, and their editors leave files there.
static bool is_litter(const hw_edited_output *o, const char *path) {
    g_autoptr(GBytes) bytes = hw_read_beneath(o->pristine->root, path, NULL);
    g_autofree char *cache = g_build_filename(o->real, path, "CMakeCache.txt", NULL);
    return hw_has_suffix(path,
                         "o d a so gch pch hsaco pyc orig rej bak swp swo ninja_log ninja_deps") ||
           g_str_has_suffix(path, "~") || hw_span_starts(hw_span_of(bytes), "\177ELF") ||
           g_file_test(cache, G_FILE_TEST_EXISTS);
}

static void find_added(const hw_edited_output *o, const char *folder, GPtrArray *edits);

static void look_at(const hw_edited_output *o, const char *path, GPtrArray *edits) {
    const hw_entry *entry = g_hash_table_lookup(o->manifest, path);
    g_autofree char *file = g_build_filename(o->request->output, path, NULL);
    bool is_folder =
        g_file_test(file, G_FILE_TEST_IS_DIR) && !g_file_test(file, G_FILE_TEST_IS_SYMLINK);
    hw_state state;
    if (!hw_is_patchable(path) || hw_matches_any(o->request->excludes, path) ||
        (is_folder ? hw_is_output_folder(file) : entry || !is_taken(o->request, path)))
        return;
    if (!o->request->includes->len && is_litter(o, path)) {
        hw_note(o->log, "%s was left out, as a build's or an editor's; --include takes it", file);
    } else if (is_folder) {
        find_added(o, path, edits);
    } else if (inspect(o, path, &state) && state.kind != HW_OBSTACLE) {
        hw_hand_edit edit = {.after = on_disk(o, path, &state)};
        g_ptr_array_add(edits, g_memdup2(&edit, sizeof edit));
    }
}

static void find_added(const hw_edited_output *o, const char *folder, GPtrArray *edits) {
    g_autofree char *real = g_build_filename(o->real, folder, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hw_list_folder(real, &error);
    if (!names)
        hw_trouble(o->log, "%s", error->message);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        look_at(o, path, edits);
    }
}

static GBytes *load_added(void *context G_GNUC_UNUSED, void *edit) {
    return g_bytes_ref(((hw_hand_edit *)edit)->after.bytes);
}

// A file that was moved is saved as a rename, so that upstream's changes go on reaching it. The
// rename takes the place of the addition, after the deletions that may make room for it.
static void pair_renames(GPtrArray *edits) {
    g_autoptr(hw_files) added = hw_files_new((hw_host){.load = load_added});
    for (guint i = 0; i < edits->len; i++) {
        hw_hand_edit *edit = edits->pdata[i];
        if (!edit->before.bytes && edit->after.mode != HW_LINK_MODE)
            hw_files_add(added, edit->after.path, 0, g_bytes_get_size(edit->after.bytes), edit);
    }
    for (guint i = edits->len; i-- > 0;) {
        hw_hand_edit *edit = edits->pdata[i];
        if (edit->after.bytes || edit->before.mode == HW_LINK_MODE)
            continue;
        g_autoptr(GArray) matches = hw_files_like(added, edit->before.bytes, HW_RENAME_SCORE);
        hw_match best = {0};
        HW_EACH (hw_match, match, matches)
            if (match->score > best.score && !hw_path_below(edit->before.path, match->file->path) &&
                !hw_path_below(match->file->path, edit->before.path))
                best = *match;
        if (!best.file)
            continue;
        ((hw_hand_edit *)best.file->origin)->before = edit->before;
        edit->before = (hw_version){0};
        g_tree_remove(added->by_path, best.file->path);
        g_ptr_array_remove_index(edits, i);
    }
}

GPtrArray *hw_find_hand_edits(const hw_edited_output *output) {
    GPtrArray *edits = g_ptr_array_new_with_free_func(free_edit);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(output->manifest);
    for (guint i = 0; i < paths->len; i++)
        find_changed(output, g_hash_table_lookup(output->manifest, paths->pdata[i]), edits);
    find_added(output, "", edits);
    if (!output->log->troubles)
        pair_renames(edits);
    return edits;
}

// Large files that were only copied are read from the output.
static GBytes *load_generated(void *context, void *entry) {
    const hw_pristine *pristine = context;
    const hw_record *record = hw_pristine_find(pristine, entry);
    GBytes *bytes = record && record->bytes
                        ? g_bytes_ref(record->bytes)
                        : hw_read_beneath(pristine->root, ((hw_entry *)entry)->path, NULL);
    return bytes ? bytes : g_bytes_new(NULL, 0);
}

hw_files *hw_pristine_files(const hw_edited_output *output) {
    hw_files *files = hw_files_new((hw_host){.context = output->pristine, .load = load_generated});
    g_autoptr(GList) entries = g_hash_table_get_values(output->manifest);
    for (const GList *item = entries; item; item = item->next) {
        hw_entry *entry = item->data;
        g_autoptr(GBytes) bytes = load_generated(output->pristine, entry);
        hw_files_add(files, entry->path, 0, g_bytes_get_size(bytes), entry);
    }
    return files;
}
