#include "cli/patch/queue.h"

#include "cli/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASES "bases"

static const char attributes[] = "# Patches and their bases are exact bytes.\n* -text -whitespace\n"
                                 "/" BASES "/* -diff linguist-generated\n";

GBytes *hw_read_patch_file(const char *path, GError **error) {
    struct stat status;
    char *text;
    size_t size;
    if (stat(path, &status) != 0 || status.st_size <= HW_MAX_PATCH_SIZE)
        return g_file_get_contents(path, &text, &size, error) ? g_bytes_new_take(text, size) : NULL;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is larger than 256 MiB", path);
    return NULL;
}

static bool is_patch_name(const char *name) {
    return g_str_has_suffix(name, ".patch") || g_str_has_suffix(name, ".diff");
}

// With no series, the patches apply to the port in the order of their names.
static bool read_series(hw_queue *queue) {
    g_autofree char *file = g_build_filename(queue->name, HW_SERIES, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    if (!text && error->code != G_FILE_ERROR_NOENT)
        return !hw_trouble(queue->tally, "%s", error->message);
    g_clear_error(&error);
    g_string_append_len(queue->series, hw_span_of(text).at, hw_span_of(text).size);
    if (!queue->series->len)
        g_string_append(queue->series, HW_SERIES_HEAD);
    g_autoptr(GPtrArray) names = hw_list_folder(queue->real, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        char *name = names->pdata[i];
        if (is_patch_name(name) && !text)
            hw_series_format(queue->series, &(hw_listing){HW_PORT_STAGE, 1, name, 0});
        else if (is_patch_name(name) && !queue->is_for_writing && !strstr(queue->series->str, name))
            hw_note("%s is not listed in %s, so it is not applied", name, file);
    }
    queue->listings = hw_series_parse((hw_span){queue->series->str, queue->series->len}, &error);
    return queue->listings || !hw_trouble(queue->tally, "%s:%s", file, error->message);
}

static hw_patch *read_patch(const hw_queue *queue, const hw_listing *listing) {
    g_autofree char *file = g_build_filename(queue->name, listing->name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    hw_patch *patch = text ? hw_patch_parse(hw_span_of(text), listing->strip, &error) : NULL;
    if (!patch)
        hw_trouble(queue->tally, "%s%s%s", text ? file : "", text ? ":" : "", error->message);
    return patch;
}

static void free_queued(void *data) {
    hw_queued *queued = data;
    g_free(queued->file);
    g_clear_pointer(&queued->steps, g_ptr_array_unref);
    hw_patch_free(queued->patch);
    g_hash_table_unref(queued->lookalikes);
    g_free(queued);
}

static bool read_patches(hw_queue *queue) {
    for (guint i = 0; i < queue->listings->len; i++) {
        hw_queued queued = {.listing = g_array_index(queue->listings, hw_listing, i)};
        if (!(queued.patch = read_patch(queue, &queued.listing)))
            return false;
        queued.file = g_build_filename(queue->name, queued.listing.name, NULL);
        queued.lookalikes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_ptr_array_add(queue->patches, g_memdup2(&queued, sizeof queued));
    }
    return true;
}

hw_queue *hw_queue_open(const char *folder, bool for_writing, hw_tally *tally) {
    hw_queue *queue = g_new(hw_queue, 1);
    *queue = (hw_queue){
        .name = g_strdup(folder),
        .real = realpath(folder, NULL),
        .tally = tally,
        .series = g_string_new(NULL),
        .patches = g_ptr_array_new_with_free_func(free_queued),
        .is_for_writing = for_writing,
    };
    queue->root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (queue->root < 0 || flock(queue->root, for_writing ? LOCK_EX : LOCK_SH) != 0)
        hw_trouble(tally, "cannot read the patches in %s: %s%s", folder, g_strerror(errno),
                   errno == ENOENT ? "; an empty folder stands for no patches" : "");
    else if (read_series(queue) && read_patches(queue))
        return queue;
    hw_queue_free(queue);
    return NULL;
}

void hw_queue_unlock(const hw_queue *queue) {
    flock(queue->root, LOCK_UN);
}

void hw_queue_free(hw_queue *queue) {
    if (queue->root >= 0)
        close(queue->root);
    g_ptr_array_unref(queue->patches);
    g_clear_pointer(&queue->listings, g_array_unref);
    g_string_free(queue->series, true);
    g_free(queue->name);
    free(queue->real);
    g_free(queue);
}

char *hw_queue_base_file(const hw_queue *queue, const char *id) {
    return g_build_filename(queue->name, BASES, id, NULL);
}

GBytes *hw_queue_base(const hw_queue *queue, const char *id) {
    g_autofree char *file = hw_queue_base_file(queue, id);
    return hw_read_patch_file(file, NULL);
}

// Edits are in here and perhaps nowhere else, so they reach the disk before the output forgets
// them.
bool hw_queue_write(hw_queue *queue, const char *path, hw_span text) {
    g_autoptr(GBytes) old = hw_read_beneath(queue->root, path, NULL);
    g_autoptr(GError) error = NULL;
    mode_t mask = umask(0);
    umask(mask);
    hw_content content = {HW_FILE, text.at, text.size, 0666 & ~mask, true};
    return (old && hw_span_equal(hw_span_of(old), text)) ||
           hw_write_beneath(queue->root, path, &content, &error) ||
           !hw_trouble(queue->tally, "%s: %s", queue->name, error->message);
}

char *hw_queue_next_name(const hw_queue *queue, const char *title) {
    guint64 last = queue->listings->len;
    g_autoptr(GPtrArray) names = hw_list_folder(queue->real, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (is_patch_name(names->pdata[i]))
            last = MAX(last, g_ascii_strtoull(names->pdata[i], NULL, 10));
    g_autofree char *plain = g_strdup(title);
    for (char *p = plain; *p; p++)
        *p = g_ascii_isalnum(*p) || *p & 0x80 || strchr("._+", *p) ? *p : '-';
    return g_strdup_printf("%04" G_GUINT64_FORMAT "-%s%s", last + 1, plain,
                           is_patch_name(plain) ? "" : ".patch");
}

static bool write_series(hw_queue *queue) {
    return (faccessat(queue->root, ".gitattributes", F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
            hw_queue_write(queue, ".gitattributes", (hw_span){attributes, strlen(attributes)})) &&
           hw_queue_write(queue, HW_SERIES, (hw_span){queue->series->str, queue->series->len});
}

bool hw_queue_append(hw_queue *queue, const hw_listing *listing) {
    g_autoptr(GString) line = g_string_new(NULL);
    hw_series_format(line, listing);
    hw_append_lines(queue->series, (hw_span){line->str, line->len});
    return write_series(queue);
}

bool hw_queue_relist(hw_queue *queue, const hw_listing *listing, const char *line) {
    g_auto(hw_line_index) lines =
        hw_line_index_of((hw_span){queue->series->str, queue->series->len});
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
    g_autoptr(hw_patch) readable = hw_patch_parse((hw_span){text->str, text->len}, 1, &error);
    if (!readable)
        return !hw_trouble(queue->tally, "cannot write %s: at line %s", name, error->message);
    for (guint i = 0; i < draft->bases->len; i++) {
        hw_span base = hw_span_of(draft->bases->pdata[i]);
        g_autofree char *path = g_build_filename(BASES, hw_blob_id_of(base).hex, NULL);
        if (!hw_queue_write(queue, path, base))
            return false;
    }
    return hw_queue_write(queue, name, (hw_span){text->str, text->len});
}

GHashTable *hw_queue_used_bases(const hw_queue *queue) {
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) listings =
        hw_series_parse((hw_span){queue->series->str, queue->series->len}, NULL);
    for (guint i = 0; i < listings->len; i++) {
        g_autoptr(hw_patch) patch = read_patch(queue, &g_array_index(listings, hw_listing, i));
        if (!patch)
            return NULL;
        for (guint j = 0; j < patch->changes->len; j++) {
            const hw_change *change = patch->changes->pdata[j];
            if (*change->old_id.hex)
                g_hash_table_add(used, g_build_filename(BASES, change->old_id.hex, NULL));
        }
    }
    return g_steal_pointer(&used);
}
