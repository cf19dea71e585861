#include "port/build_files.h"

#include "base/paths.h"
#include "buildfiles/buildfiles.h"
#include "cleaner/output.h"

// The text that a change was made from, or as much of it as the change shows.
static GString *base_of(const hw_queue *queue, const hw_change *change) {
    g_autoptr(GBytes) base = *change->old_id.hex ? hw_queue_base(queue, change->old_id.hex) : NULL;
    GString *text = g_string_new_len(hw_span_of(base).at, (gssize)hw_span_of(base).size);
    for (guint i = 0; !base && change->hunks && i < change->hunks->len; i++) {
        const GString *before = g_array_index(change->hunks, hw_hunk, i).before;
        g_string_append_len(text, before->str, (gssize)before->len);
    }
    return text;
}

// A patch that was made for the file as upstream has it is that file's port.
static bool is_ported_by_patch(const hw_queue *queue, const hw_build_context *context) {
    for (guint i = 0; queue && i < queue->patches->len; i++) {
        const hw_queued *queued = queue->patches->pdata[i];
        for (guint j = 0; queued->listing.stage == HW_PORT_STAGE && j < queued->patch->changes->len;
             j++) {
            const hw_change *change = queued->patch->changes->pdata[j];
            if (g_strcmp0(change->old_path, context->place) != 0)
                continue;
            g_autoptr(GString) base = base_of(queue, change);
            g_autoptr(GString) port = hw_build_file_port(base->str, base->len, context);
            return port != NULL;
        }
    }
    return false;
}

// Each end of the path that starts with a part of it.
static void note_rename(GHashTable *renamed, const char *before, const char *after) {
    for (; before && after; before = strchr(before, '/'), after = strchr(after, '/')) {
        before += *before == '/', after += *after == '/';
        g_hash_table_insert(renamed, g_strdup(before), g_strdup(after));
    }
}

static void survey(const hw_inputs *inputs, hw_build_context *context) {
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (!input->is_wanted || !input->source)
            continue;
        context->needs_cxx17 |= !!(input->source->libraries & (HW_LIBRARY_CUB | HW_LIBRARY_THRUST));
        const char *before = input->root ? hw_path_below(input->root->real, input->real) : NULL;
        if (context->renamed && before && !g_str_equal(before, input->place))
            note_rename(context->renamed, before, input->place);
    }
}

void hw_port_build_files(hw_inputs *inputs, const hw_queue *queue) {
    const hw_request *request = inputs->request;
    if (request->peer || hw_goes_beside(request) || request->destination == HW_TO_STDOUT ||
        request->destination == HW_TO_COMPILER)
        return;
    g_autoptr(GHashTable) renamed =
        hw_renames_files(request) ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)
                                  : NULL;
    hw_build_context context = {.renamed = renamed};
    survey(inputs, &context);
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        context.place = input->place;
        if (!input->is_wanted || !input->root || input->made || hw_scanned(input) ||
            !hw_is_build_file(input->place) || is_ported_by_patch(queue, &context))
            continue;
        hw_inputs_read(inputs, input);
        if (!input->source)
            continue;
        hw_port_build_file(input->source, &context);
        bool is_plain = !input->source->port && !input->source->findings->len;
        hw_source_shrink(input->source, !is_plain);
        if (is_plain)
            input->source = NULL;
    }
}

char *hw_original_of_build_file(hw_generated *generated, const char *real) {
    const char *folder;
    const hw_entry *entry =
        hw_is_build_file(real) ? hw_generated_find(generated, real, &folder, NULL) : NULL;
    if (!entry || !entry->source)
        return NULL;
    g_autofree char *kept = hw_is_in_place(entry) ? hw_original_path(entry) : NULL;
    g_autofree char *path = g_build_filename(folder, kept ?: entry->source, NULL);
    g_autofree char *original = NULL, *now = NULL;
    size_t size, size_now;
    if (!g_file_get_contents(path, &original, &size, NULL) ||
        !g_file_get_contents(real, &now, &size_now, NULL))
        return NULL;
    for (int needs_cxx17 = 0; needs_cxx17 < 2; needs_cxx17++) {
        hw_build_context context = {.place = entry->path, .needs_cxx17 = needs_cxx17};
        g_autoptr(GString) port = hw_build_file_port(original, size, &context);
        if (port && port->len == size_now && memcmp(port->str, now, size_now) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}
