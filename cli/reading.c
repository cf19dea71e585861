// Reads a source. For a file that was ported in place, that is the saved original.
#include "cli/inputs.h"

#include "cli/peers/layout.h"
#include "cli/peers/peer.h"

static int count_hip_words(const char *text, size_t size) {
    g_autoptr(GRegex) word =
        g_regex_new("\\b(_*(hip[A-Z/_]|HIP)|hw_|miopen|roctx)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match_full(word, text, (gssize)size, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

// A ported file that has changed is either an edited port, or new source from a checkout, say. With
// no more HIP in it than its original it is new source, which not even --force may lose.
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
    if (!g_file_get_contents(path, &original, &original_size, error)) {
        g_free(*text);
        return false;
    }
    hash = hw_hash_of(original, original_size);
    if (!hw_same_hash(&hash, &entry->original)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "the original of %s has changed: %s",
                    input->name, path);
        g_free(*text);
        return false;
    }
    if (input->is_edited &&
        (inputs->request->destination != HW_IN_PLACE ||
         count_hip_words(*text, *size) <= count_hip_words(original, original_size)))
        return true;
    g_free(*text);
    *text = g_steal_pointer(&original);
    *size = original_size;
    return true;
}

static bool read_text(hw_inputs *inputs, hw_input *input, char **text, size_t *size,
                      GError **error) {
    if (input->patched && input->size <= HW_MAX_SOURCE_SIZE) {
        const char *bytes = g_bytes_get_data(input->patched, size);
        *text = g_string_free(g_string_new_len(bytes, (gssize)*size), false);
        return true;
    }
    const hw_peer *peer = inputs->request->peer;
    g_autofree char *backup =
        peer && peer->backup_suffix ? g_strconcat(input->real, peer->backup_suffix, NULL) : NULL;
    if (input->size > HW_MAX_SOURCE_SIZE) {
        *text = g_strdup("");
        *size = input->size;
        return true;
    }
    if (backup && g_file_test(backup, G_FILE_TEST_IS_REGULAR))
        return g_file_get_contents(backup, text, size, error);
    return g_file_get_contents(input->real, text, size, error) &&
           prefer_original(inputs, input, text, size, error);
}

void hw_inputs_read(hw_inputs *inputs, hw_input *input) {
    const hw_request *request = inputs->request;
    if (input->source || input->outline || input->kind != HW_FILE)
        return;
    char *text;
    size_t size;
    g_autoptr(GError) error = NULL;
    if (!read_text(inputs, input, &text, &size, &error)) {
        hw_trouble(inputs->tally, "%s", error->message);
        input->kind = HW_OBSTACLE;
        input->is_wanted = false;
    } else if (request->torch_layout && request->destination != HW_TO_STDOUT &&
               g_str_has_prefix(text, HW_HIPIFY_MARK)) {
        hw_note("%s is left out, because it starts with the mark of a generated file", input->name);
        g_free(text);
        input->kind = HW_OBSTACLE;
        input->is_wanted = false;
    } else if (hw_has_suffix(input->name, "hip") && !(request->peer && request->peer->ports_hip)) {
        input->outline = hw_tree_add(inputs->outlines, input->name, text, size);
    } else {
        input->source = hw_tree_add(inputs->tree, input->name, text, size);
    }
}
