// Reads the sources. For a file that was ported in place, that is the saved original.
#include "port/resolver.h"

#include "base/parallel.h"
#include "buildfiles/buildfiles.h"
#include "cleaner/new_source.h"
#include "cleaner/output.h"
#include "port/peer.h"
#include "port/torch_layout.h"

// New source is read as it is, and so is an edited port unless the run could replace it.
static bool prefer_original(hw_inputs *inputs, hw_input *input, char **text, size_t *size,
                            GError **error) {
    const char *folder;
    const hw_entry *entry = hw_generated_find(inputs->generated, input->real, &folder, NULL);
    if (!entry || !hw_is_in_place(entry))
        return true;
    hw_hash hash = hw_hash_of(*text, *size);
    if (hw_same_hash(&hash, &entry->original))
        return true;
    input->is_edited = !hw_same_hash(&hash, &entry->hash);
    g_autofree char *relative = hw_original_path(entry), *original = NULL;
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    size_t original_size;
    if (!g_file_get_contents(path, &original, &original_size, error))
        return false;
    hash = hw_hash_of(original, original_size);
    if (!hw_same_hash(&hash, &entry->original)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "the original of %s has changed: %s",
                    input->name, path);
        return false;
    }
    if (input->is_edited && (inputs->request->destination != HW_IN_PLACE ||
                             hw_is_new_source(*text, *size, original, original_size)))
        return true;
    g_free(*text);
    *text = g_steal_pointer(&original);
    *size = original_size;
    return true;
}

// An input on its way into the tree.
typedef struct {
    hw_input *input;
    char *text;
    size_t size;
    bool is_own_file; // as opposed to a patched text, a backup or nothing
    GError *error;
} reading;

// Changes nothing else, so that threads can do it.
static void read_text(void *item, void *request) {
    reading *r = item;
    const hw_input *input = r->input;
    const hw_peer *peer = ((const hw_request *)request)->peer;
    g_autofree char *backup =
        peer && peer->backup_suffix ? g_strconcat(input->real, peer->backup_suffix, NULL) : NULL;
    if (input->size > HW_MAX_SOURCE_SIZE) {
        r->text = g_strdup("");
        r->size = input->size;
    } else if (input->patched) {
        const char *bytes = g_bytes_get_data(input->patched, &r->size);
        r->text = g_string_free(g_string_new_len(bytes, (gssize)r->size), false);
    } else {
        r->is_own_file = !backup || !g_file_test(backup, G_FILE_TEST_IS_REGULAR);
        g_file_get_contents(r->is_own_file ? input->real : backup, &r->text, &r->size, &r->error);
    }
}

static void leave_out(reading *r) {
    g_free(r->text);
    r->input->kind = HW_OBSTACLE;
    r->input->is_wanted = false;
}

static void add_to_tree(void *item, void *data) {
    reading *r = item;
    hw_inputs *inputs = data;
    hw_input *input = r->input;
    const hw_request *request = inputs->request;
    if (r->error ||
        (r->is_own_file && !prefer_original(inputs, input, &r->text, &r->size, &r->error))) {
        hw_trouble(inputs->log, "%s", r->error->message);
        g_error_free(r->error);
        leave_out(r);
    } else if (hw_renames_files(request) && g_str_has_prefix(r->text, HW_HIPIFY_MARK)) {
        hw_note_left_out(inputs->log, input->name,
                         "%s is left out, because it starts with the mark of a generated file",
                         input->name);
        leave_out(r);
    } else if (hw_has_suffix(input->name, "hip") && !(request->peer && request->peer->ports_hip)) {
        input->outline = hw_tree_add(inputs->outlines, input->name, r->text, r->size);
    } else if (hw_is_build_file(input->name)) {
        input->source = hw_tree_keep(inputs->tree, input->name, r->text, r->size);
    } else {
        input->source = hw_tree_add(inputs->tree, input->name, r->text, r->size);
    }
}

static bool is_unread(const hw_input *input) {
    return !hw_scanned(input) && input->kind == HW_FILE;
}

void hw_inputs_read(hw_inputs *inputs, hw_input *input) {
    if (!is_unread(input))
        return;
    reading r = {.input = input};
    read_text(&r, (void *)inputs->request);
    add_to_tree(&r, inputs);
}

GPtrArray *hw_read_sources(hw_inputs *inputs) {
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && is_unread(input) &&
            (hw_is_source_name(input->place) || hw_has_suffix(input->place, "hip")))
            g_ptr_array_add(readings, g_memdup2(&(reading){.input = input}, sizeof(reading)));
    }
    hw_parallel_for(readings, inputs->request->options.jobs, read_text, (void *)inputs->request);
    g_ptr_array_foreach(readings, add_to_tree, inputs);
    GPtrArray *read = g_ptr_array_new();
    for (guint i = 0; i < inputs->all->len; i++)
        if (hw_scanned(inputs->all->pdata[i]))
            g_ptr_array_add(read, inputs->all->pdata[i]);
    return read;
}
