// Reads a source. For a file that was ported in place, that is the saved original.
#include "cli/inputs.h"

static bool needs_porting(const hw_inputs *inputs, const hw_input *input, const char *text,
                          size_t size) {
    g_autoptr(hw_tree) tree = hw_tree_new(&inputs->request->options);
    const hw_source *source = hw_tree_add(tree, input->name, g_memdup2(text, size + 1), size);
    hw_tree_port(tree);
    return source->port;
}

// A ported file that has changed is either an edited port or new CUDA, say from a checkout. New
// CUDA is the source from now on, so that not even --force can lose it.
static bool reads_as_original(hw_inputs *inputs, hw_input *input, const hw_entry *entry,
                              const char *text, size_t size) {
    hw_hash hash = hw_hash_of(text, size);
    if (hw_same_hash(&hash, &entry->hash))
        return true;
    if (hw_same_hash(&hash, &entry->original))
        return false;
    input->is_edited = true;
    return inputs->request->destination == HW_IN_PLACE && !needs_porting(inputs, input, text, size);
}

static bool read_text(hw_inputs *inputs, hw_input *input, char **text, size_t *size,
                      GError **error) {
    if (input->size > HW_MAX_SOURCE_SIZE) {
        *text = g_strdup("");
        *size = input->size;
        return true;
    }
    if (!g_file_get_contents(input->real, text, size, error))
        return false;
    const char *folder;
    const hw_entry *entry = hw_generated_find(inputs->generated, input->real, &folder, NULL);
    if (!entry || !hw_is_in_place(entry) || !reads_as_original(inputs, input, entry, *text, *size))
        return true;
    g_autofree char *relative = hw_original_path(entry);
    g_autofree char *original = g_build_filename(folder, relative, NULL);
    g_clear_pointer(text, g_free);
    return g_file_get_contents(original, text, size, error);
}

void hw_inputs_read(hw_inputs *inputs, hw_input *input) {
    if (input->source || input->kind != HW_FILE || hw_has_suffix(input->name, "hip"))
        return;
    char *text;
    size_t size;
    g_autoptr(GError) error = NULL;
    if (read_text(inputs, input, &text, &size, &error)) {
        input->source = hw_tree_add(inputs->tree, input->name, text, size);
        return;
    }
    hw_trouble(inputs->tally, "%s", error->message);
    input->kind = HW_OBSTACLE;
    input->is_wanted = false;
}
