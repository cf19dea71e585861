// `patch refresh` and `patch resolve`: replay the series, and write patches anew from what they
// did.
#include "base/log.h"
#include "base/paths.h"
#include "patches/store.h"
#include "port/patch_actions.h"
#include "port/port.h"

#include <unistd.h>

#define RESOLVING "resolving"
// It stands beside a conflict's file, so that a file that was deleted differs from one never made.
#define LAID_OUT HW_BOOKKEEPING "conflict"

static void withhold_like_origin(hw_queue *queue, const hw_step *step) {
    const hw_input *input = step->origin;
    g_autofree char *path = g_build_filename(queue->name, HW_SERIES, NULL);
    queue->withheld |= input ? hw_withheld_by_input(input, path) : 0;
}

// A resolution holds for one patch against one text. After either has changed it would undo that.
static char *folder_for(const hw_queued *queued, const hw_step *step) {
    g_autofree char *key = g_strjoin("\n", queued->listing.name, step->before.path,
                                     hw_blob_id_of(hw_span_of(step->before.bytes)).hex,
                                     step->change->old_id.hex, step->change->new_id.hex, NULL);
    return g_strdup_printf(RESOLVING "/%.8s", hw_hash_of(key, strlen(key)).hex);
}

static char *file_for(const char *folder, const hw_step *step) {
    g_autofree char *name = g_path_get_basename(step->after.path);
    return g_build_filename(folder, name, NULL);
}

static bool resolve(hw_queue *queue, const hw_queued *queued, const hw_step *step,
                    GBytes **result) {
    g_autofree char *folder = folder_for(queued, step), *path = file_for(folder, step);
    g_autofree char *sign = g_build_filename(folder, LAID_OUT, NULL);
    g_autofree char *file = g_build_filename(queue->name, path, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    withhold_like_origin(queue, step);
    bool is_laid_out = faccessat(queue->root, sign, F_OK, 0) == 0;
    if (!text && error->code != G_FILE_ERROR_NOENT)
        return !hw_trouble(queue->log, "%s", error->message);
    if (text ? !hw_has_markers(hw_span_of(text)) : is_laid_out) {
        *result = g_steal_pointer(&text);
        return true;
    }
    if ((text || hw_queue_write(queue, path, hw_span_of(step->after.bytes))) &&
        hw_queue_write(queue, sign, hw_span_of(NULL)))
        hw_note(queue->log,
                "%s conflicts in %s: %s. Edit %s until no markers are left, or delete it to do "
                "without the file; then run this command again",
                queued->file, step->before.path, step->problem, file);
    return false;
}

static const hw_step *step_with(const hw_queued *queued, hw_verdict verdict) {
    for (guint i = 0; i < queued->steps->len; i++)
        if (((hw_step *)queued->steps->pdata[i])->verdict == verdict)
            return queued->steps->pdata[i];
    return NULL;
}

static void tidy(const hw_queue *queue, const hw_queued *queued) {
    for (guint i = 0; i < queued->steps->len; i++) {
        const hw_step *step = queued->steps->pdata[i];
        if (step->verdict != HW_RESOLVED)
            continue;
        g_autofree char *folder = folder_for(queued, step), *path = file_for(folder, step);
        g_autofree char *sign = g_build_filename(folder, LAID_OUT, NULL);
        hw_remove_beneath(queue->root, sign, NULL);
        hw_remove_beneath(queue->root, path, NULL);
    }
}

// A patch that has nothing left to do keeps its file, and its line becomes a comment.
static bool rewrite(hw_queue *queue, hw_queued *queued) {
    g_auto(hw_draft) draft = hw_draft_new();
    for (guint i = 0; i < queued->steps->len; i++) {
        const hw_step *step = queued->steps->pdata[i];
        withhold_like_origin(queue, step);
        if (step->verdict != HW_NEEDLESS)
            hw_draft_add(&draft, step->change->is_copy ? (hw_version){0} : step->before,
                         step->after);
        g_hash_table_remove(queued->lookalikes, step->after.path);
    }
    hw_listing listing = queued->listing;
    bool is_needed = draft.changes->len;
    g_autoptr(GString) line = g_string_new(is_needed ? "" : "# no longer needed: ");
    listing.strip = is_needed ? 1 : listing.strip;
    hw_series_format(line, &listing);
    g_autoptr(GBytes) old = hw_read_beneath(queue->root, listing.name, NULL);
    if ((is_needed && !hw_queue_store(queue, listing.name, queued->patch->description->str,
                                      queued->lookalikes, &draft)) ||
        !hw_queue_relist(queue, &listing, line->str))
        return false;
    g_autoptr(GBytes) new = hw_read_beneath(queue->root, listing.name, NULL);
    if (!is_needed)
        hw_note(queue->log, "%s is no longer needed, and was taken out of the series",
                queued->file);
    else if (!hw_span_equal(hw_span_of(old), hw_span_of(new)))
        hw_note(queue->log, "%s was rewritten", queued->file);
    tidy(queue, queued);
    return true;
}

// A patch is written from its steps, so each of them must have been taken.
static void rewrite_if_whole(hw_queue *queue, hw_queued *queued, bool only_resolved) {
    if (!queued->steps || step_with(queued, HW_CONFLICT) ||
        (only_resolved && !step_with(queued, HW_RESOLVED)))
        return;
    const hw_step *skipped = step_with(queued, HW_SKIPPED);
    if (!skipped)
        rewrite(queue, queued);
    else if (!queue->has_conflict)
        hw_file_error(queue->log, queued->file, HW_PATCH_PARTIAL,
                      "not rewritten, because it also changes files that this run does not take",
                      "name all the sources that the patches are for");
}

static void remove_unused_bases(const hw_queue *queue, GHashTable *before) {
    g_autoptr(GHashTable) used = hw_queue_used_bases(queue);
    g_autoptr(GList) paths = g_hash_table_get_keys(before);
    for (const GList *path = paths; used && path; path = path->next)
        if (!g_hash_table_contains(used, path->data))
            hw_remove_beneath(queue->root, path->data, NULL);
}

static int replay_and_rewrite(const hw_request *request, bool resolves, hw_log *log) {
    g_autoptr(hw_queue) queue = hw_queue_open(request->patches, true, log);
    g_autoptr(GHashTable) bases = queue ? hw_queue_used_bases(queue) : NULL;
    if (!bases)
        return HW_EXIT_TROUBLE;
    queue->resolve = resolves ? resolve : NULL;
    g_autoptr(hw_inputs) inputs = hw_translate(request, NULL, queue, log);
    if (queue->has_conflict && !resolves) {
        hw_log_findings(inputs);
        return hw_exit_status(log);
    }
    for (guint i = 0; i < queue->patches->len && !log->troubles; i++)
        rewrite_if_whole(queue, queue->patches->pdata[i], resolves);
    remove_unused_bases(queue, bases);
    if (!log->troubles && !log->errors && !queue->has_conflict && !request->quiet)
        hw_say(log, "hipwright: every patch applies\n");
    log->errors += queue->has_conflict;
    return hw_exit_status(log);
}

int hw_refresh_patches(const hw_request *request, hw_log *log) {
    return replay_and_rewrite(request, false, log);
}

int hw_resolve_patches(const hw_request *request, hw_log *log) {
    return replay_and_rewrite(request, true, log);
}
