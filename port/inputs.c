#include "port/inputs.h"

#include "base/paths.h"
#include "base/texts.h"
#include "cleaner/report_files.h"
#include "port/maps.h"
#include "port/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

static void free_root(void *data) {
    hw_root *root = data;
    g_free(root->name);
    g_free(root->real);
    g_free(root);
}

static void free_input(void *data) {
    hw_input *input = data;
    g_free(input->name);
    g_free(input->real);
    g_free(input->place);
    g_free(input->folder);
    g_free(input->link);
    g_bytes_unref(input->patched);
    if (input->made)
        g_string_free(input->made, true);
    g_free(input);
}

void hw_inputs_free(hw_inputs *inputs) {
    hw_tree_free(inputs->tree);
    g_ptr_array_unref(inputs->consulted);
    hw_tree_free(inputs->outlines);
    g_clear_pointer(&inputs->overlay, hw_overlay_free);
    g_array_unref(inputs->connections);
    g_ptr_array_unref(inputs->roots);
    g_ptr_array_unref(inputs->all);
    g_hash_table_unref(inputs->by_real);
    g_hash_table_unref(inputs->generated);
    g_hash_table_unref(inputs->closed_folders);
    g_free(inputs);
}

// A glob may match from the start of any part of the path, and covers all that lies below a match.
// A leading / or ./ ties it to the root.
bool hw_matches_any(const GPtrArray *globs, const char *place) {
    for (guint i = 0; i < globs->len; i++) {
        const char *text = globs->pdata[i];
        bool is_tied = text[0] == '/' || g_str_has_prefix(text, "./");
        bool is_anywhere = g_str_has_prefix(text, "**/");
        g_autofree char *glob = g_strdup(is_tied || is_anywhere ? strchr(text, '/') + 1 : text);
        if (g_str_has_suffix(glob, "/"))
            glob[strlen(glob) - 1] = '\0';
        for (const char *part = place; part; part = strchr(part, '/'), part += part != NULL) {
            if (fnmatch(glob, part, FNM_LEADING_DIR) == 0)
                return true;
            if (is_tied)
                break;
        }
    }
    return false;
}

// Folders count from the root down, or for a header from outside, from where its way parts from the
// first root's. One that holds the output too hides that as well.
static bool shields_only_sources(const hw_inputs *inputs, const hw_root *root, const char *folder) {
    const char *below = hw_path_below(folder, root->real);
    bool is_copied_whole = root->is_whole && inputs->request->destination != HW_IN_PLACE;
    return (!below || (!*below && is_copied_whole)) &&
           !(inputs->output && hw_path_below(folder, inputs->output));
}

// Where only a group may read, it matters which.
static mode_t withheld_from(gid_t group, const char *path, mode_t withheld) {
    struct stat status;
    return withheld == S_IRWXO &&
                   (stat(path, &status) != 0 || hw_is_for_others_than(group, path, &status))
               ? S_IRWXG | S_IRWXO
               : withheld;
}

static mode_t withheld_by_folder(hw_inputs *inputs, const hw_root *root, const char *folder,
                                 gid_t group) {
    root = root ? root : inputs->roots->pdata[0];
    if (strlen(folder) <= 1 || !shields_only_sources(inputs, root, folder))
        return 0;
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(inputs->closed_folders, folder));
    mode_t own = known ? known - 1 : hw_withheld_at(AT_FDCWD, folder);
    if (!known)
        g_hash_table_insert(inputs->closed_folders, g_strdup(folder), GUINT_TO_POINTER(own + 1));
    g_autofree char *parent = hw_folder_of(folder);
    return withheld_from(group, folder, own) | withheld_by_folder(inputs, root, parent, group);
}

mode_t hw_withheld_by_input(const hw_input *input, const char *path) {
    return input->withheld == S_IRWXO && hw_group_of_new_file(path) != input->owner.group
               ? S_IRWXG | S_IRWXO
               : input->withheld;
}

mode_t hw_withheld_by_sources(const GPtrArray *inputs, const char *path) {
    mode_t withheld = 0;
    for (guint i = 0; i < inputs->len; i++) {
        const hw_input *input = inputs->pdata[i];
        withheld |= input->is_wanted && input->source ? hw_withheld_by_input(input, path) : 0;
    }
    return withheld;
}

static hw_input *add_input(hw_inputs *inputs, const char *name, const char *real,
                           const hw_root *root, const char *place, struct stat status) {
    hw_input *input = g_new(hw_input, 1);
    *input = (hw_input){
        .name = g_strdup(name),
        .real = g_strdup(real),
        .folder = hw_folder_of(real),
        .root = root,
        .place = g_strdup(place),
        .kind = S_ISREG(status.st_mode)   ? HW_FILE
                : S_ISLNK(status.st_mode) ? HW_LINK
                : S_ISDIR(status.st_mode) ? HW_FOLDER
                                          : HW_OBSTACLE,
        .mode = status.st_mode & 07777,
        .owner = hw_owner_of(&status),
        .size = status.st_size,
    };
    input->withheld = withheld_from(status.st_gid, real, hw_withheld(status.st_mode)) |
                      withheld_by_folder(inputs, root, input->folder, status.st_gid);
    g_ptr_array_add(inputs->all, input);
    if (!g_hash_table_contains(inputs->by_real, real))
        g_hash_table_insert(inputs->by_real, input->real, input);
    return input;
}

hw_input *hw_inputs_add(hw_inputs *inputs, const char *name, const char *real, const hw_root *root,
                        const char *place) {
    struct stat status;
    if (lstat(real, &status) == 0)
        return add_input(inputs, name, real, root, place, status);
    hw_trouble(inputs->log, "cannot read %s: %s", name, g_strerror(errno));
    return NULL;
}

void hw_inputs_consult(hw_inputs *inputs, const char *path) {
    g_ptr_array_add(inputs->consulted, g_strdup(path));
}

typedef struct walk {
    hw_inputs *inputs;
    const hw_root *root;
    const char *real; // of the folder being listed
    const struct walk *outer;
    unsigned outputs_seen;
} walk;

static void walk_folder(walk *w, const char *place);

// A link stays a link if it leads nowhere, to a folder above it, or to something in the root that
// is ported just as it would be itself. PyTorch's layout renames sources, which would break a link.
static bool is_followed(const walk *w, const char *link, const char *target) {
    if (target && w->inputs->request->torch_layout && hw_is_source_name(link) &&
        g_file_test(target, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!target || w->inputs->request->destination == HW_IN_PLACE)
        return false;
    if (hw_path_below(w->root->real, target))
        return hw_is_source_name(link) && !hw_is_source_name(target);
    for (const walk *above = w; above; above = above->outer)
        if (hw_path_below(target, above->real))
            return false;
    return true;
}

// A link into the root must lead to the port, however it is spelled. NULL if it is left out.
static char *link_in_output(const walk *w, const char *link, const char *place) {
    g_autofree char *target = realpath(link, NULL), *folder = hw_folder_of(place);
    if (!target)
        return g_file_read_link(link, NULL);
    const char *inside = hw_path_below(w->root->real, target);
    g_autofree char *way = inside ? hw_relative_path(folder, inside) : NULL;
    if (way && g_str_has_suffix(way, "/"))
        way[strlen(way) - 1] = '\0';
    return !way ? NULL : g_strdup(*way ? way : ".");
}

// A file reached through a link finds its headers beside the link.
static void set_folder(hw_input *input, const char *folder) {
    g_free(input->folder);
    input->folder = g_strdup(folder);
}

static bool is_output(walk *w, const char *real) {
    hw_inputs *inputs = w->inputs;
    const char *folder;
    g_autoptr(GError) error = NULL;
    const hw_entry *entry = hw_generated_find(inputs->generated, real, &folder, &error);
    if (error)
        hw_trouble(inputs->log, "%s", error->message);
    bool found = (entry && !hw_is_in_place(entry)) || g_strcmp0(real, inputs->output) == 0;
    w->outputs_seen += found;
    return found;
}

static bool is_selected(const hw_request *request, const hw_input *input) {
    if (request->peer && request->peer->selects)
        return request->peer->selects(request->peer, input, false);
    return !request->includes->len || hw_matches_any(request->includes, input->place);
}

static void walk_entry(walk *w, const char *name, const char *place) {
    const hw_request *request = w->inputs->request;
    g_autofree char *real = g_build_filename(w->real, name, NULL);
    struct stat status = {0};
    if (hw_is_version_control(name) || g_str_has_prefix(name, HW_BOOKKEEPING) ||
        hw_matches_any(request->excludes, place) || is_output(w, real))
        return;
    if (hw_is_report(real)) {
        hw_inputs_consult(w->inputs, real);
        return;
    }
    if (lstat(real, &status) == 0 && S_ISLNK(status.st_mode)) {
        g_autofree char *target = realpath(real, NULL);
        if (is_followed(w, real, target)) {
            g_free(real);
            real = g_steal_pointer(&target);
            if (is_output(w, real) || stat(real, &status) != 0)
                return;
        }
    }
    if (S_ISDIR(status.st_mode)) {
        walk inner = {w->inputs, w->root, real, w, 0};
        walk_folder(&inner, place);
        w->outputs_seen += inner.outputs_seen;
        return;
    }
    g_autofree char *shown = g_build_filename(w->root->name, place, NULL);
    hw_input *input = status.st_mode ? add_input(w->inputs, shown, real, w->root, place, status)
                                     : hw_inputs_add(w->inputs, shown, real, w->root, place);
    if (!input || input->kind == HW_OBSTACLE)
        return;
    set_folder(input, w->real);
    input->link = input->kind == HW_LINK ? link_in_output(w, real, place) : NULL;
    if (input->kind == HW_LINK && !input->link)
        hw_note_left_out(w->inputs->log, shown,
                         "%s is a link that leads out of the sources, and was left alone", shown);
    else
        input->is_wanted = is_selected(request, input);
}

static void walk_folder(walk *w, const char *place) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hw_list_folder(w->real, &error);
    g_autofree char *shown = g_build_filename(w->root->name, place, NULL);
    hw_inputs_consult(w->inputs, shown);
    if (!names) {
        hw_trouble(w->inputs->log, "%s", error->message);
        return;
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner = g_build_filename(place, names->pdata[i], NULL);
        walk_entry(w, names->pdata[i], inner);
    }
    bool holds_output = w->inputs->output && hw_path_below(w->real, w->inputs->output);
    if (!names->len && *place && !holds_output && !w->inputs->request->includes->len) {
        hw_input *folder = hw_inputs_add(w->inputs, place, w->real, w->root, place);
        if (folder)
            folder->is_wanted = true;
    }
}

static hw_root *add_root(hw_inputs *inputs, const char *name, const char *real, bool is_whole) {
    hw_root *root = g_new(hw_root, 1);
    *root = (hw_root){g_strdup(name), g_strdup(real), is_whole};
    g_ptr_array_add(inputs->roots, root);
    return root;
}

static void add_folder(hw_inputs *inputs, const char *name, const char *real) {
    for (guint i = 0; i < inputs->roots->len; i++)
        if (g_str_equal(((hw_root *)inputs->roots->pdata[i])->real, real))
            return;
    guint before = inputs->all->len;
    walk w = {inputs, add_root(inputs, name, real, true), real, NULL, 0};
    walk_folder(&w, "");
    if (w.outputs_seen && inputs->all->len == before && hw_is_output_folder(real))
        hw_trouble(inputs->log, "%s holds only what hipwright generated; name its source", name);
}

// A named file keeps its own name and folder even if it is a link.
static char *place_on_disk(const char *name) {
    g_autofree char *folder = g_path_get_dirname(name), *base = g_path_get_basename(name);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real, base, NULL);
}

static char *common_folder_of(const GPtrArray *names) {
    char *common = NULL;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = place_on_disk(names->pdata[i]), *folder = hw_folder_of(path);
        g_autofree char *so_far = g_steal_pointer(&common);
        common = hw_common_folder(folder, so_far ? so_far : folder);
    }
    return common;
}

GPtrArray *hw_root_folders(const hw_request *request) {
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < request->sources->len; i++) {
        char *name = request->sources->pdata[i];
        g_autofree char *real = realpath(name, NULL);
        if (real && g_file_test(real, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&real));
        else if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, name);
    }
    if (files->len)
        g_ptr_array_add(folders, common_folder_of(files));
    g_ptr_array_sort(folders, hw_compare_paths);
    return folders;
}

static void add_partial_root(hw_inputs *inputs, const char *real) {
    g_autofree char *here = realpath(".", NULL);
    const char *below = here ? hw_path_below(here, real) : NULL;
    add_root(inputs, !below ? real : *below ? below : ".", real, false);
}

static const hw_root *partial_root_of(const hw_inputs *inputs, const char *path) {
    for (guint i = 0; i < inputs->roots->len; i++) {
        const hw_root *root = inputs->roots->pdata[i];
        if (!root->is_whole && hw_path_below(root->real, path))
            return root;
    }
    return NULL;
}

// Named files keep their positions relative to each other.
static void add_files(hw_inputs *inputs, const GPtrArray *names) {
    g_autofree char *common = common_folder_of(names);
    HW_EACH_TEXT (top, inputs->request->tops)
        add_partial_root(inputs, *top);
    if (!inputs->request->tops->len)
        add_partial_root(inputs, common);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = place_on_disk(names->pdata[i]), *real = realpath(path, NULL);
        bool in_place = inputs->request->destination == HW_IN_PLACE;
        if (in_place && g_strcmp0(path, real) != 0) {
            hw_trouble(inputs->log, "%s is a link; name the file itself", (char *)names->pdata[i]);
            continue;
        }
        if (!real || g_hash_table_contains(inputs->by_real, real))
            continue;
        const hw_root *root = partial_root_of(inputs, path);
        const char *place = root ? hw_path_below(root->real, path) : NULL;
        hw_input *input = hw_inputs_add(inputs, names->pdata[i], real, root, place);
        if (input) {
            g_autofree char *folder = hw_folder_of(path);
            set_folder(input, folder);
            input->is_wanted = true;
            hw_inputs_read(inputs, input);
        }
    }
}

hw_inputs *hw_inputs_find(const hw_request *request, const char *output, hw_log *log) {
    hw_inputs *inputs = g_new(hw_inputs, 1);
    hw_options options = request->options;
    options.progress = request->quiet ? NULL : log->listener.progress;
    hw_overlay *overlay;
    bool has_tables = hw_load_overlay(request, log, &overlay);
    hw_options plain = {.cuda_arch = options.cuda_arch, .jobs = options.jobs};
    options.overlay = overlay;
    *inputs = (hw_inputs){
        .request = request,
        .output = output,
        .log = log,
        .tree = hw_tree_new(&options),
        .roots = g_ptr_array_new_with_free_func(free_root),
        .all = g_ptr_array_new_with_free_func(free_input),
        .by_real = g_hash_table_new(g_str_hash, g_str_equal),
        .generated = hw_generated_new(),
        .closed_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .consulted = g_ptr_array_new_with_free_func(g_free),
        .overlay = overlay,
        .outlines = hw_tree_new(&plain),
        .connections = g_array_new(false, false, sizeof(hw_connection)),
    };
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; has_tables && i < request->sources->len; i++) {
        char *name = request->sources->pdata[i];
        g_autofree char *real = realpath(name, NULL);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            hw_trouble(log, "cannot read %s: %s", name, g_strerror(errno));
        else if (real && g_file_test(real, G_FILE_TEST_IS_DIR))
            add_folder(inputs, name, real);
        else if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, name);
        else
            hw_trouble(log, "%s is neither a file nor a folder", name);
    }
    if (files->len)
        add_files(inputs, files);
    return inputs;
}
