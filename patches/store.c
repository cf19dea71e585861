#include "patches/store.h"

#include "base/paths.h"
#include "cleaner/beneath.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char attributes[] = "# Patches and their bases are exact bytes.\n* -text -whitespace\n"
                                 "/" HW_BASES "/* -diff linguist-generated\n";

// Edits are in here and perhaps nowhere else, so they reach the disk before the output forgets
// them.
bool hw_queue_write(hw_queue *queue, const char *path, hw_span text) {
    g_autoptr(GBytes) old = hw_read_beneath(queue->root, path, NULL);
    g_autoptr(GError) error = NULL;
    mode_t mask = umask(0);
    umask(mask);
    hw_content content = {HW_FILE, text.at, text.size, 0666 & ~mask & ~queue->withheld, true, NULL};
    return (old && hw_span_equal(hw_span_of(old), text)) ||
           hw_write_beneath(queue->root, path, &content, &error) ||
           !hw_trouble(queue->log, "%s: %s", queue->name, error->message);
}

char *hw_queue_next_name(const hw_queue *queue, const char *title) {
    guint64 last = queue->listings->len;
    g_autoptr(GPtrArray) names = hw_list_folder(queue->real, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (hw_is_patch_name(names->pdata[i]))
            last = MAX(last, g_ascii_strtoull(names->pdata[i], NULL, 10));
    g_autofree char *plain = g_strdup(title);
    for (char *p = plain; *p; p++)
        *p = g_ascii_isalnum(*p) || *p & 0x80 || strchr("._+", *p) ? *p : '-';
    return g_strdup_printf("%04" G_GUINT64_FORMAT "-%s%s", last + 1, plain,
                           hw_is_patch_name(plain) ? "" : ".patch");
}

static bool write_series(hw_queue *queue) {
    return (faccessat(queue->root, ".gitattributes", F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
            hw_queue_write(queue, ".gitattributes", (hw_span){attributes, strlen(attributes)})) &&
           hw_queue_write(queue, HW_SERIES, hw_span_of_string(queue->series));
}

bool hw_queue_append(hw_queue *queue, const hw_listing *listing) {
    g_autoptr(GString) line = g_string_new(NULL);
    hw_series_format(line, listing);
    hw_append_lines(queue->series, hw_span_of_string(line));
    return write_series(queue);
}

bool hw_queue_relist(hw_queue *queue, const hw_listing *listing, const char *line) {
    g_auto(hw_line_index) lines = hw_line_index_of(hw_span_of_string(queue->series));
    size_t start = lines.starts[listing->line];
    g_string_erase(queue->series, start, lines.starts[listing->line + 1] - start);
    g_string_insert(queue->series, start, line);
    return write_series(queue);
}

hw_draft hw_draft_new(void) {
    return (hw_draft){g_string_new(NULL),
                      g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
}

void hw_draft_clear(hw_draft *draft) {
    g_string_free(draft->changes, true);
    g_ptr_array_unref(draft->bases);
}

void hw_draft_add(hw_draft *draft, hw_version before, hw_version after) {
    size_t size = draft->changes->len;
    hw_format_change(draft->changes, before, after);
    if (before.bytes && draft->changes->len > size)
        g_ptr_array_add(draft->bases, g_bytes_ref(before.bytes));
}

bool hw_queue_store(hw_queue *queue, const char *name, const char *description,
                    GHashTable *lookalikes, const hw_draft *draft) {
    g_autoptr(GString) text = g_string_new(description);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(lookalikes), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next)
        hw_format_lookalike(text, path->data);
    g_string_append_len(text, draft->changes->str, draft->changes->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(hw_patch) readable = hw_patch_parse(hw_span_of_string(text), 1, &error);
    if (!readable)
        return !hw_trouble(queue->log, "cannot write %s: at line %s", name, error->message);
    for (guint i = 0; i < draft->bases->len; i++) {
        hw_span base = hw_span_of(draft->bases->pdata[i]);
        g_autofree char *path = g_build_filename(HW_BASES, hw_blob_id_of(base).hex, NULL);
        if (!hw_queue_write(queue, path, base))
            return false;
    }
    return hw_queue_write(queue, name, hw_span_of_string(text));
}
