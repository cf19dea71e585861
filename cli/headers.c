// Finds the file behind each #include, and keeps it reachable in the output.
#include "cli/inputs.h"

#include "cli/guessing.h"
#include "cli/paths.h"
#include "cli/peers/peer.h"
#include "hipify/edits.h"

#include <stdlib.h>

typedef struct {
    hw_inputs *inputs;
    GPtrArray *include_dirs; // canonical
    hw_guesser *guesser;
    GHashTable *tried;  // a path as it was spelled → its input, or NULL
    GPtrArray *pending; // inputs whose includes are to be resolved
} resolver;

// The toolkits' and the system's headers are not the program's own.
static bool holds_system_headers(const char *folder) {
    static const char *const signs[] = {"cuda_runtime.h", "hip/hip_runtime.h", "stdio.h",
                                        "cub/cub.cuh", "thrust/version.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = g_build_filename(folder, signs[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static void prepare(resolver *r) {
    const GPtrArray *given = r->inputs->request->include_dirs;
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *real = realpath(given->pdata[i], NULL);
        if (real && !holds_system_headers(real))
            g_ptr_array_add(r->include_dirs, g_steal_pointer(&real));
    }
}

static hw_input *add_header(resolver *r, const hw_input *includer, const char *real) {
    const hw_root *root = NULL;
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *candidate = r->inputs->roots->pdata[i];
        if (hw_path_below(candidate->real, real) && (!root || candidate == includer->root))
            root = candidate;
    }
    const char *place = root ? hw_path_below(root->real, real) : NULL;
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *name = root ? g_build_filename(root->name, place, NULL)
                                 : hw_relative_path(here ? here : "/", real);
    return hw_inputs_add(r->inputs, name, real, root, place);
}

static hw_input *find_on_disk(resolver *r, const hw_input *includer, const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *plain = g_canonicalize_filename(path, NULL);
        hw_input *added = g_hash_table_lookup(r->inputs->by_real, plain);
        return added && added->patched ? added : NULL;
    }
    g_autofree char *real = realpath(path, NULL);
    hw_input *known = real ? g_hash_table_lookup(r->inputs->by_real, real) : NULL;
    return known || !real ? known : add_header(r, includer, real);
}

static hw_input *find_in(resolver *r, const hw_input *includer, const char *folder,
                         const char *spelling) {
    g_autofree char *path = g_build_filename(folder, spelling, NULL);
    hw_input *known = g_hash_table_lookup(r->inputs->by_real, path);
    if ((known && known->kind == HW_FILE) ||
        g_hash_table_lookup_extended(r->tried, path, NULL, (void **)&known))
        return known;
    known = find_on_disk(r, includer, path);
    g_hash_table_insert(r->tried, g_steal_pointer(&path), known);
    return known;
}

// In PyTorch's layout its own headers are not the program's, wherever they lie.
static bool is_not_own(const hw_inputs *inputs, const hw_include *include) {
    return include->spelling[0] == '/' || (inputs->overlay && hw_is_added_header(include)) ||
           (inputs->request->torch_layout && hw_torch_header_facts(include->spelling));
}

static hw_input *find(resolver *r, const hw_input *includer, const hw_include *include,
                      hw_how_found *how) {
    if (is_not_own(r->inputs, include))
        return NULL;
    hw_input *header =
        include->angled ? NULL : find_in(r, includer, includer->folder, include->spelling);
    *how = header ? HW_BESIDE_INCLUDER : HW_IN_INCLUDE_DIR;
    for (guint i = 0; !header && i < r->include_dirs->len; i++)
        header = find_in(r, includer, r->include_dirs->pdata[i], include->spelling);
    *how = header ? *how : HW_GUESSED;
    return header || (include->header && include->angled) ? header
                                                          : hw_guess(r->guesser, includer, include);
}

static bool is_generated(const hw_inputs *inputs, const hw_input *input) {
    const char *folder;
    const hw_entry *entry = hw_generated_find(inputs->generated, input->real, &folder, NULL);
    return entry && !hw_is_in_place(entry);
}

// Whether a header that a wanted file includes is ported along with it.
static bool comes_along(const hw_inputs *inputs, const hw_input *header) {
    const hw_request *request = inputs->request;
    if (header->kind != HW_FILE || request->destination == HW_TO_STDOUT ||
        is_generated(inputs, header))
        return false;
    if (!header->root)
        return request->destination != HW_IN_PLACE;
    if (request->peer && request->peer->selects)
        return request->peer->selects(request->peer, header, true);
    return !hw_matches_any(request->excludes, header->place);
}

static hw_source *scanned(const hw_input *input) {
    return input->source ? input->source : input->outline;
}

// An extension may include its ports by name. That they exist by now must not change a second run.
static void resolve_includes(resolver *r, hw_input *includer) {
    hw_inputs *inputs = r->inputs;
    HW_EACH (hw_include, include, scanned(includer)->includes) {
        hw_how_found how;
        hw_input *header = find(r, includer, include, &how);
        if (!header || (inputs->request->torch_layout && is_generated(inputs, header)))
            continue;
        include->is_own = true;
        if (!scanned(header) && (hw_inputs_read(inputs, header), scanned(header)))
            g_ptr_array_add(r->pending, header);
        include->target = header->source;
        g_array_append_val(inputs->connections,
                           ((hw_connection){includer, header, include, how, false}));
    }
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
    for (guint i = 0; i < inputs->all->len; i++)
        if (((hw_input *)inputs->all->pdata[i])->is_wanted)
            g_hash_table_add(wanted, inputs->all->pdata[i]);
    hw_inputs_spread(inputs, wanted, false, comes_along);
    HW_EACH (hw_connection, c, inputs->connections)
        c->header->is_wanted = g_hash_table_contains(wanted, c->header);
}

// A header that only .hip files reach was written for HIP, unless its name says CUDA.
static void mark_hip_headers(const hw_inputs *inputs) {
    g_autoptr(GHashTable) of_hip = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_cuda = g_hash_table_new(NULL, NULL);
    HW_EACH (hw_connection, c, inputs->connections)
        if (c->includer->outline)
            g_hash_table_add(of_hip, c->includer);
    if (!g_hash_table_size(of_hip))
        return;
    hw_inputs_spread(inputs, of_hip, false, NULL);
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->source &&
            (!g_hash_table_contains(of_hip, input) || hw_is_cuda_file(input->source)))
            g_hash_table_add(of_cuda, input);
    }
    hw_inputs_spread(inputs, of_cuda, false, NULL);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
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

void hw_respell_include(hw_source *source, const hw_include *include, const char *path,
                        bool angled) {
    g_autofree char *text = g_strdup_printf(angled ? "<%s>" : "\"%s\"", path);
    hw_edit(source, include->at, include->at->text, include->at->text + include->length, text);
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
static void settle_places(const hw_inputs *inputs) {
    const hw_request *request = inputs->request;
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (!input->place)
            place_outsider(inputs, input);
        g_autofree char *folder = hw_folder_of(input->place);
        if (input->source && request->destination != HW_TO_STDOUT)
            input->source->way_to_root = hw_relative_path(folder, "");
    }
    if (request->destination == HW_TO_STDOUT || request->destination == HW_IN_PLACE)
        return;
    HW_EACH (hw_connection, c, inputs->connections) {
        c->is_broken = c->header->is_wanted && (c->how != HW_GUESSED || request->compile) &&
                       !still_reaches(inputs, c);
        if (c->is_broken && !request->torch_layout)
            mend_include(c);
    }
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->outline && input->source)
            hw_write_port(input->source);
    }
}

void hw_inputs_resolve(hw_inputs *inputs) {
    g_autoptr(GPtrArray) include_dirs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(hw_guesser) guesser = hw_guesser_new(inputs->all);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    resolver r = {inputs, include_dirs, guesser, tried, pending};
    prepare(&r);
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted &&
            (hw_is_source_name(input->place) || hw_has_suffix(input->place, "hip")))
            hw_inputs_read(inputs, input);
        if (scanned(input))
            g_ptr_array_add(pending, input);
    }
    // Each round scans, in one batch, the headers that the round before has found.
    for (guint done = 0; done < pending->len;) {
        hw_tree_scan(inputs->tree);
        hw_tree_scan(inputs->outlines);
        for (guint round_end = pending->len; done < round_end; done++)
            resolve_includes(&r, pending->pdata[done]);
    }
    spread_wanted(inputs);
    mark_hip_headers(inputs);
    settle_places(inputs);
}
