// `patch save`: hand edits become a patch, and then count as generated.
#include "base/log.h"
#include "base/paths.h"
#include "cleaner/named_files.h"
#include "cleaner/outcomes.h"
#include "patches/renames.h"
#include "patches/store.h"
#include "port/hand_edits.h"
#include "port/replay.h"

#include <stdlib.h>

static bool write_patch(const hw_edited_output *o, hw_queue *queue, const GPtrArray *edits,
                        char *name) {
    g_auto(hw_draft) draft = hw_draft_new();
    g_autoptr(hw_files) files = hw_pristine_files(o);
    g_autoptr(GHashTable) lookalikes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < edits->len; i++) {
        const hw_hand_edit *edit = edits->pdata[i];
        hw_draft_add(&draft, edit->before, edit->after);
        queue->withheld |= edit->after.path ? hw_withheld_at(o->pristine->root, edit->after.path)
                                            : o->pristine->withheld;
        if (edit->before.bytes)
            hw_add_lookalikes(lookalikes, files, edit->before);
    }
    g_autofree char *description = g_strdup_printf("Subject: %s\n\n", o->request->name);
    return hw_queue_store(queue, name, description, lookalikes, &draft) &&
           hw_queue_append(queue, &(hw_listing){HW_PORT_STAGE, 1, name, 0});
}

// The file is as it should be, so only the manifest changes.
static void adopt(const hw_edited_output *o, hw_output *output, const hw_hand_edit *edit) {
    hw_version after = edit->after;
    const hw_entry *old =
        edit->before.path ? g_hash_table_lookup(o->manifest, edit->before.path) : NULL;
    g_autofree char *source =
        old ? g_strdup(old->source)
            : g_build_filename(o->pristine->sources, HW_FROM_PATCH, after.path, NULL);
    g_auto(GStrv) uses = old ? g_strdupv(old->uses) : NULL;
    g_autoptr(GError) error = NULL;
    if (old && g_strcmp0(edit->before.path, after.path) != 0 &&
        hw_output_undo(output, edit->before.path, NULL) != HW_REMOVED)
        g_hash_table_remove(o->manifest, edit->before.path);
    if (!after.bytes)
        return;
    hw_span text = hw_span_of(after.bytes);
    g_autoptr(GString) ended = g_string_new_len(text.at, text.size);
    hw_content content = {after.mode == HW_LINK_MODE ? HW_LINK : HW_FILE, ended->str, ended->len,
                          .mode = after.mode & 0777};
    hw_entry entry = {.path = (char *)after.path, .source = source, .uses = uses};
    // Only a listed file is recorded anew. This hash matches nothing, so nothing is overwritten.
    entry.kind = content.kind;
    memset(entry.hash.hex, '0', sizeof entry.hash.hex - 1);
    hw_manifest_set(o->manifest, &entry);
    hw_outcome outcome = hw_output_put(output, entry, &content, NULL, &error);
    hw_note_outcome(&(hw_outcomes){0}, o->log, o->request->output, after.path, outcome, error);
    hw_record record = {hw_hash_of(text.at, text.size), after.mode, .bytes = after.bytes};
    hw_pristine_set(o->pristine, after.path, record);
}

static void announce(const hw_queue *queue, const char *name, const GPtrArray *edits) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < edits->len; i++) {
        const hw_hand_edit *edit = edits->pdata[i];
        const char *old = edit->before.path, *new = edit->after.path;
        g_autofree char *shown = g_utf8_make_valid(new ? new : old, -1);
        g_string_append_printf(text, "  %-9s%s\n",
                               !old                    ? "added"
                               : !new                  ? "deleted"
                               : g_str_equal(old, new) ? "changed"
                                                       : "moved to",
                               g_strdelimit(shown, "\a\b\r\n\033", ' '));
    }
    g_string_append_printf(text, "hipwright: saved %u file%s as %s/%s\n", edits->len,
                           edits->len == 1 ? "" : "s", queue->name, name);
    hw_say(queue->log, "%s", text->str);
}

static void save_edits(const hw_edited_output *o, hw_output *output, hw_queue *queue) {
    g_autoptr(GPtrArray) edits = hw_find_hand_edits(o);
    g_autofree char *name = hw_queue_next_name(queue, o->request->name);
    if (!edits->len && !o->log->troubles)
        hw_note(o->log, "nothing to save: %s has no hand edits", o->request->output);
    if (!edits->len || o->log->troubles || !write_patch(o, queue, edits, name))
        return;
    for (guint i = 0; i < edits->len; i++)
        adopt(o, output, edits->pdata[i]);
    g_autofree char *way = hw_relative_path(o->real, queue->real);
    hw_pristine_set_way(o->pristine, &o->pristine->patches, way);
    hw_pristine_withhold(o->pristine, queue->withheld);
    g_autoptr(GError) error = NULL;
    // The manifest goes first: while it still calls a file edited, the pristine copy must hold
    // what that file was.
    if (!hw_manifest_save(o->manifest, o->pristine->root, NULL, &error) ||
        !hw_pristine_save(o->pristine, o->manifest, &error))
        hw_trouble(o->log, "%s: %s", o->request->output, error->message);
    announce(queue, name, edits);
}

static bool has_originals(hw_manifest *manifest) {
    g_autoptr(GList) entries = g_hash_table_get_values(manifest);
    for (const GList *entry = entries; entry; entry = entry->next)
        if (hw_is_in_place(entry->data))
            return true;
    return false;
}

static void save_from(const hw_save_request *request, const char *real, hw_queue *queue) {
    g_autoptr(GError) error = NULL;
    hw_output *output = hw_output_open(real, (hw_output_options){0}, &error);
    if (output) {
        g_autoptr(hw_pristine) pristine = hw_pristine_load(real);
        hw_edited_output o = {request, real, hw_output_manifest(output), pristine, queue->log};
        if (has_originals(o.manifest))
            hw_trouble(o.log,
                       "%s was ported in place; patches need a folder of their own for "
                       "the port, as with -o",
                       request->output);
        else
            save_edits(&o, output, queue);
    }
    if (!output || !hw_output_close(output, &error))
        hw_trouble(queue->log, "%s: %s", request->output, error->message);
}

static char *folder_for_patches(const hw_save_request *request, const char *real) {
    if (request->patches)
        return g_strdup(request->patches);
    g_autoptr(hw_pristine) pristine = hw_pristine_load(real);
    return *pristine->patches ? g_canonicalize_filename(pristine->patches, real) : NULL;
}

int hw_save_patch(const hw_save_request *request, hw_log *log) {
    g_autofree char *real = realpath(request->output, NULL);
    if (!real || !hw_is_output_folder(real))
        return hw_trouble(log, "%s is not a folder that 'hipwright translate' has written",
                          request->output);
    g_autofree char *folder = folder_for_patches(request, real);
    if (!folder)
        return hw_misuse(log, "name the folder for the patches with --patches");
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *resolved = realpath(folder, NULL);
    if (hw_path_below(real, resolved ? resolved : absolute))
        return hw_trouble(log, "%s is inside the output; keep the patches elsewhere", folder);
    if (!hw_make_named_folder(log, folder))
        return HW_EXIT_TROUBLE;
    g_autoptr(hw_queue) queue = hw_queue_open(folder, true, log);
    if (queue)
        save_from(request, real, queue);
    return hw_exit_status(log);
}
