// Finds the file behind each #include.
#include "port/resolver.h"

#include "base/paths.h"
#include "port/guesser.h"

#include <stdlib.h>

struct hw_resolver {
    hw_inputs *inputs;
    GPtrArray *include_dirs; // canonical
    hw_guesser *guesser;
    GHashTable *tried; // a path as it was spelled → its input, or NULL
    GMutex mutex;      // guards these, and all that the parts of a run share
};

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

hw_resolver *hw_resolver_new(hw_inputs *inputs) {
    hw_resolver *r = g_new(hw_resolver, 1);
    *r = (hw_resolver){inputs,
                       g_ptr_array_new_with_free_func(g_free),
                       hw_guesser_new(inputs->all),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       {0}};
    g_mutex_init(&r->mutex);
    const GPtrArray *given = r->inputs->request->include_dirs;
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *real = realpath(given->pdata[i], NULL);
        if (real && !holds_system_headers(real))
            g_ptr_array_add(r->include_dirs, g_steal_pointer(&real));
    }
    return r;
}

void hw_resolver_free(hw_resolver *r) {
    g_ptr_array_unref(r->include_dirs);
    hw_guesser_free(r->guesser);
    g_hash_table_unref(r->tried);
    g_mutex_clear(&r->mutex);
    g_free(r);
}

static hw_input *add_header(hw_resolver *r, const hw_input *includer, const char *real) {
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

static hw_input *find_on_disk(hw_resolver *r, const hw_input *includer, const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *plain = g_canonicalize_filename(path, NULL);
        hw_input *added = g_hash_table_lookup(r->inputs->by_real, plain);
        return added && added->patched ? added : NULL;
    }
    g_autofree char *real = realpath(path, NULL);
    hw_input *known = real ? g_hash_table_lookup(r->inputs->by_real, real) : NULL;
    return known || !real ? known : add_header(r, includer, real);
}

static hw_input *find_in(hw_resolver *r, const hw_input *includer, const char *folder,
                         const char *spelling) {
    g_autofree char *path = g_build_filename(folder, spelling, NULL);
    hw_input *known = g_hash_table_lookup(r->inputs->by_real, path);
    if ((known && known->kind == HW_FILE) ||
        g_hash_table_lookup_extended(r->tried, path, NULL, (void **)&known))
        return known;
    known = find_on_disk(r, includer, path);
    hw_inputs_consult(r->inputs, path);
    g_hash_table_insert(r->tried, g_steal_pointer(&path), known);
    return known;
}

// In PyTorch's layout its own headers are not the program's, wherever they lie.
static bool is_not_own(const hw_inputs *inputs, const hw_include *include) {
    return include->spelling[0] == '/' || (inputs->overlay && hw_is_added_header(include)) ||
           (inputs->request->torch_layout && hw_torch_header_facts(include->spelling));
}

hw_input *hw_find_header(hw_resolver *r, const hw_input *includer, const hw_include *include,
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

// An extension may include its ports by name. That they exist by now must not change a second run.
static void resolve_includes(hw_resolver *r, hw_inputs *inputs, hw_input *includer,
                             GPtrArray *read) {
    HW_EACH (hw_include, include, hw_scanned(includer)->includes) {
        hw_how_found how;
        hw_input *header = hw_find_header(r, includer, include, &how);
        if (!header || (hw_renames_files(inputs->request) && hw_is_generated(inputs, header)))
            continue;
        include->is_own = true;
        if (header->source && !hw_tree_has(inputs->tree, header->source)) {
            hw_trouble(inputs->log,
                       "%s: cannot follow the include of %s in so large a tree; write it as a "
                       "plain #include",
                       includer->name, header->name);
            continue;
        }
        if (!hw_scanned(header) && (hw_inputs_read(inputs, header), hw_scanned(header)))
            g_ptr_array_add(read, header);
        include->target = header->source;
        g_array_append_val(inputs->connections,
                           ((hw_connection){includer, header, include, how, false}));
    }
}

// Each round scans the headers that the round before has found.
void hw_connect(hw_resolver *r, hw_inputs *inputs, GPtrArray *read) {
    for (guint done = 0; done < read->len;) {
        hw_tree_scan(inputs->tree);
        hw_tree_scan(inputs->outlines);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&r->mutex);
        for (guint round_end = read->len; done < round_end; done++)
            resolve_includes(r, inputs, read->pdata[done], read);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&r->mutex);
    hw_settle_places(inputs, read);
}

void hw_inputs_resolve(hw_inputs *inputs) {
    g_autoptr(hw_resolver) resolver = hw_resolver_new(inputs);
    g_autoptr(GPtrArray) read = hw_read_sources(inputs);
    hw_connect(resolver, inputs, read);
}
