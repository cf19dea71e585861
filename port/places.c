// Decides which headers come along, and keeps each one reachable in the output.
#include "port/resolver.h"

#include "base/paths.h"
#include "hipify/core/edits.h"
#include "port/peer.h"

bool hw_is_generated(const hw_inputs *inputs, const hw_input *input) {
    const char *folder;
    const hw_entry *entry = hw_generated_find(inputs->generated, input->real, &folder, NULL);
    return entry && !hw_is_in_place(entry);
}

// Whether a header that a wanted file includes is ported along with it.
static bool comes_along(const hw_inputs *inputs, const hw_input *header) {
    const hw_request *request = inputs->request;
    if (request->destination == HW_TO_COMPILER)
        return header->kind == HW_FILE;
    if (header->kind != HW_FILE || request->destination == HW_TO_STDOUT ||
        hw_is_generated(inputs, header))
        return false;
    if (!header->root)
        return request->destination != HW_IN_PLACE;
    if (request->peer && request->peer->selects)
        return request->peer->selects(request->peer, header, true);
    return !hw_matches_any(request->excludes, header->place);
}

void hw_inputs_spread(const hw_inputs *inputs, GHashTable *set, bool upwards,
                      bool (*passes)(const hw_inputs *, const hw_input *)) {
    g_autoptr(GHashTable) next =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    HW_EACH (hw_connection, c, inputs->connections) {
        hw_input *from = upwards ? c->header : c->includer, *to = upwards ? c->includer : c->header;
        if (g_hash_table_contains(set, to))
            continue;
        if (!g_hash_table_contains(next, from))
            g_hash_table_insert(next, from, g_ptr_array_new());
        g_ptr_array_add(
            g_hash_table_contains(set, from) ? pending : g_hash_table_lookup(next, from), to);
    }
    while (pending->len) {
        hw_input *input = g_ptr_array_steal_index(pending, pending->len - 1);
        if (g_hash_table_contains(set, input) || (passes && !passes(inputs, input)))
            continue;
        g_hash_table_add(set, input);
        GPtrArray *further = g_hash_table_lookup(next, input);
        if (further)
            g_ptr_array_extend(pending, further, NULL, NULL);
    }
}

static void spread_wanted(const hw_inputs *inputs) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    HW_EACH (hw_connection, c, inputs->connections) {
        if (c->includer->is_wanted)
            g_hash_table_add(wanted, c->includer);
        if (c->header->is_wanted)
            g_hash_table_add(wanted, c->header);
    }
    hw_inputs_spread(inputs, wanted, false, comes_along);
    HW_EACH (hw_connection, c, inputs->connections)
        c->header->is_wanted = g_hash_table_contains(wanted, c->header);
}

// A header that only .hip files reach was written for HIP, unless its name says CUDA.
static void mark_hip_headers(const hw_inputs *inputs, const GPtrArray *part) {
    g_autoptr(GHashTable) of_hip = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_cuda = g_hash_table_new(NULL, NULL);
    HW_EACH (hw_connection, c, inputs->connections)
        if (c->includer->outline)
            g_hash_table_add(of_hip, c->includer);
    if (!g_hash_table_size(of_hip))
        return;
    hw_inputs_spread(inputs, of_hip, false, NULL);
    for (guint i = 0; i < part->len; i++) {
        hw_input *input = part->pdata[i];
        if (input->source &&
            (!g_hash_table_contains(of_hip, input) || hw_is_cuda_file(input->source)))
            g_hash_table_add(of_cuda, input);
    }
    hw_inputs_spread(inputs, of_cuda, false, NULL);
    for (guint i = 0; i < part->len; i++) {
        const hw_input *input = part->pdata[i];
        if (input->source && !g_hash_table_contains(of_cuda, input))
            HW_EACH_TOKEN (token, input->source)
                token->flags |= HW_NATIVE;
    }
}

// An outside header's place is its path from the folder that it shares with the first root, after
// the number of steps up to there, so that it does not depend on what else is in the run.
static void place_outsider(const hw_inputs *inputs, hw_input *input) {
    const hw_root *first = inputs->roots->pdata[0];
    g_autofree char *way = hw_relative_path(first->real, input->real);
    size_t steps = 0;
    while (g_str_has_prefix(way + 3 * steps, "../"))
        steps++;
    input->place = g_strdup_printf(HW_OUTSIDE_FOLDER "/up%zu/%s", steps, way + 3 * steps);
}

static bool still_reaches(const hw_inputs *inputs, const hw_connection *c) {
    g_autofree char *folder = hw_folder_of(c->includer->place);
    g_autofree char *from = g_build_filename("/output", folder, NULL);
    g_autofree char *reached = g_canonicalize_filename(c->include->spelling, from);
    const char *place = hw_path_below("/output", reached);
    if (!c->include->angled && g_strcmp0(place, c->header->place) == 0)
        return true;
    // In a whole folder the project's own include paths and links go on working.
    const hw_root *root = c->includer->root;
    return root && root == c->header->root && root->is_whole && !inputs->request->compile &&
           (c->how != HW_BESIDE_INCLUDER || place);
}

void hw_adopt_outline(hw_input *input) {
    if (input->source)
        return;
    input->source = input->outline;
    g_array_set_size(input->source->findings, 0);
}

static void mend_include(const hw_connection *c) {
    g_autofree char *folder = hw_folder_of(c->includer->place);
    g_autofree char *path = hw_relative_path(folder, c->header->place);
    if (strpbrk(path, "\"\r\n"))
        return;
    if (!c->includer->outline) {
        c->include->new_path = g_steal_pointer(&path);
        return;
    }
    hw_adopt_outline(c->includer);
    hw_respell_include(c->includer->source, c->include, path, false);
}

// PyTorch's layout mends the includes itself, once it knows which files it renames.
void hw_settle_places(const hw_inputs *inputs, const GPtrArray *part) {
    spread_wanted(inputs);
    mark_hip_headers(inputs, part);
    const hw_request *request = inputs->request;
    for (guint i = 0; i < part->len; i++) {
        hw_input *input = part->pdata[i];
        if (!input->place)
            place_outsider(inputs, input);
        g_autofree char *folder = hw_folder_of(input->place);
        if (input->source && request->destination != HW_TO_STDOUT)
            input->source->way_to_root = hw_relative_path(folder, "");
    }
    if (request->destination != HW_TO_FOLDER && request->destination != HW_NOWHERE)
        return;
    HW_EACH (hw_connection, c, inputs->connections) {
        if (!c->header->place)
            place_outsider(inputs, c->header);
        c->is_broken = c->header->is_wanted && (c->how != HW_GUESSED || request->compile) &&
                       !still_reaches(inputs, c);
        if (c->is_broken && !request->torch_layout)
            mend_include(c);
    }
    for (guint i = 0; i < part->len; i++) {
        const hw_input *input = part->pdata[i];
        if (input->outline && input->source)
            hw_write_port(input->source);
    }
}
