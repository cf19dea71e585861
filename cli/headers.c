// Finds the file behind each #include, and keeps it reachable in the output.
#include "cli/inputs.h"

#include "cli/paths.h"

#include <stdlib.h>

typedef enum { BESIDE_INCLUDER, IN_INCLUDE_DIR, GUESSED } how_found;

typedef struct {
    hw_input *includer, *header;
    hw_include *include;
    how_found how;
} connection;

typedef struct {
    hw_inputs *inputs;
    GPtrArray *include_dirs; // canonical
    GHashTable *by_name;     // a file name → the inputs that have it
    GHashTable *tried;       // a path as it was spelled → its input, or NULL
    GArray *connections;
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
    const GPtrArray *given = r->inputs->request->include_dirs, *all = r->inputs->all;
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *real = realpath(given->pdata[i], NULL);
        if (real && !holds_system_headers(real))
            g_ptr_array_add(r->include_dirs, g_steal_pointer(&real));
    }
    for (guint i = 0; i < all->len; i++) {
        hw_input *input = all->pdata[i];
        char *name = strrchr(input->real, '/') + 1;
        GPtrArray *namesakes = g_hash_table_lookup(r->by_name, name);
        if (!namesakes)
            g_hash_table_insert(r->by_name, name, namesakes = g_ptr_array_new());
        if (input->kind == HW_FILE && input->root && input->root->is_whole)
            g_ptr_array_add(namesakes, input);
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

// Build files give include paths that we do not see. The nearest file whose path ends in the
// spelling is taken, if only one is nearest. For the name of a toolkit header it must lie in a
// folder above the includer, or in an `include` or `src` there.
static hw_input *guess(const resolver *r, const hw_input *includer, const hw_include *include) {
    g_autofree char *ending = g_strconcat("/", include->spelling, NULL);
    const GPtrArray *namesakes = g_hash_table_lookup(r->by_name, strrchr(ending, '/') + 1);
    hw_input *best = NULL;
    size_t best_nearness = 0;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        hw_input *input = namesakes->pdata[i];
        if (input == includer || !g_str_has_suffix(input->real, ending))
            continue;
        g_autofree char *base = g_strndup(input->real, strlen(input->real) - strlen(ending));
        g_autofree char *shared = hw_common_folder(*base ? base : "/", includer->real);
        const char *detour = *base ? hw_path_below(shared, base) : "";
        bool is_usual =
            g_strv_contains((const char *const[]){"", "include", "inc", "src", NULL}, detour);
        size_t nearness = 2 * strlen(shared) + is_usual;
        if ((is_usual || !include->header) && nearness >= best_nearness) {
            best = nearness > best_nearness ? input : NULL;
            best_nearness = nearness;
        }
    }
    return best;
}

static hw_input *find(resolver *r, const hw_input *includer, const hw_include *include,
                      how_found *how) {
    if (include->spelling[0] == '/')
        return NULL;
    hw_input *header =
        include->angled ? NULL : find_in(r, includer, includer->folder, include->spelling);
    *how = header ? BESIDE_INCLUDER : IN_INCLUDE_DIR;
    for (guint i = 0; !header && i < r->include_dirs->len; i++)
        header = find_in(r, includer, r->include_dirs->pdata[i], include->spelling);
    *how = header ? *how : GUESSED;
    return header || (include->header && include->angled) ? header : guess(r, includer, include);
}

// Whether a header that a wanted file includes is ported along with it.
static bool comes_along(const hw_inputs *inputs, const hw_input *header) {
    const hw_request *request = inputs->request;
    const char *folder;
    const hw_entry *entry = hw_generated_find(inputs->generated, header->real, &folder, NULL);
    if ((entry && !hw_is_in_place(entry)) || request->destination == HW_TO_STDOUT)
        return false;
    if (!header->root)
        return request->destination != HW_IN_PLACE;
    return !hw_matches_any(request->excludes, header->place);
}

static void resolve_includes(resolver *r, hw_input *includer) {
    HW_EACH (hw_include, include, includer->source->includes) {
        how_found how;
        hw_input *header = find(r, includer, include, &how);
        if (!header)
            continue;
        include->is_own = true;
        if (!header->source && (hw_inputs_read(r->inputs, header), header->source))
            g_ptr_array_add(r->pending, header);
        include->target = header->source;
        g_array_append_val(r->connections, ((connection){includer, header, include, how}));
    }
}

static void spread_wanted(const resolver *r) {
    for (bool changed = true; changed;) {
        changed = false;
        HW_EACH (connection, c, r->connections)
            if (c->includer->is_wanted && !c->header->is_wanted && c->header->kind == HW_FILE &&
                comes_along(r->inputs, c->header))
                c->header->is_wanted = changed = true;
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

static bool still_reaches(const hw_inputs *inputs, const connection *c) {
    g_autofree char *folder = hw_folder_of(c->includer->place);
    g_autofree char *from = g_build_filename("/output", folder, NULL);
    g_autofree char *reached = g_canonicalize_filename(c->include->spelling, from);
    const char *place = hw_path_below("/output", reached);
    if (!c->include->angled && g_strcmp0(place, c->header->place) == 0)
        return true;
    // In a whole folder the project's own include paths and links go on working.
    const hw_root *root = c->includer->root;
    return root && root == c->header->root && root->is_whole && !inputs->request->compile &&
           (c->how != BESIDE_INCLUDER || place);
}

static void settle_places(const resolver *r) {
    const hw_inputs *inputs = r->inputs;
    hw_destination destination = inputs->request->destination;
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (!input->place)
            place_outsider(inputs, input);
        g_autofree char *folder = hw_folder_of(input->place);
        if (input->source && destination != HW_TO_STDOUT)
            input->source->way_to_root = hw_relative_path(folder, "");
    }
    if (destination == HW_TO_STDOUT || destination == HW_IN_PLACE)
        return;
    HW_EACH (connection, c, r->connections) {
        if (!c->header->is_wanted || (c->how == GUESSED && !inputs->request->compile) ||
            still_reaches(inputs, c))
            continue;
        g_autofree char *folder = hw_folder_of(c->includer->place);
        g_autofree char *path = hw_relative_path(folder, c->header->place);
        if (!strpbrk(path, "\"\r\n"))
            c->include->new_path = g_steal_pointer(&path);
    }
}

void hw_inputs_resolve(hw_inputs *inputs) {
    g_autoptr(GPtrArray) include_dirs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) connections = g_array_new(false, false, sizeof(connection));
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    resolver r = {inputs, include_dirs, by_name, tried, connections, pending};
    prepare(&r);
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && hw_is_source_name(input->place))
            hw_inputs_read(inputs, input);
        if (input->source)
            g_ptr_array_add(pending, input);
    }
    // Each round scans, in one batch, the headers that the round before has found.
    for (guint done = 0; done < pending->len;) {
        hw_tree_scan(inputs->tree);
        for (guint round_end = pending->len; done < round_end; done++)
            resolve_includes(&r, pending->pdata[done]);
    }
    spread_wanted(&r);
    settle_places(&r);
}
