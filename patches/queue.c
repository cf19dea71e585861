#include "patches/queue.h"

#include "base/paths.h"
#include "cleaner/named_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

GBytes *hw_read_patch_file(const char *path, GError **error) {
    return hw_read_named_file(path, HW_MAX_PATCH_SIZE, error);
}

bool hw_is_patch_name(const char *name) {
    return g_str_has_suffix(name, ".patch") || g_str_has_suffix(name, ".diff");
}

// With no series, the patches apply to the port in the order of their names.
static void list_all(hw_queue *queue) {
    g_autoptr(GPtrArray) names = hw_list_folder(queue->real, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (hw_is_patch_name(names->pdata[i]))
            hw_series_format(queue->series, &(hw_listing){HW_PORT_STAGE, 1, names->pdata[i], 0});
}

// A patch that stands in a comment was left out on purpose.
static bool is_mentioned(const hw_queue *queue, const char *name) {
    const char *text = queue->series->str;
    for (const char *p = text; (p = strstr(p, name)); p++)
        if (p > text && strchr(" \t#", p[-1]))
            return true;
    return false;
}

static void name_unlisted(const hw_queue *queue, const char *series) {
    g_autoptr(GPtrArray) names = hw_list_folder(queue->real, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *file = g_build_filename(queue->name, name, NULL);
        if (hw_is_patch_name(name) && !is_mentioned(queue, name))
            hw_note_left_out(queue->log, file, "%s is not listed in %s, so it is not applied", name,
                             series);
    }
}

static bool read_series(hw_queue *queue) {
    g_autofree char *file = g_build_filename(queue->name, HW_SERIES, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    if (!text && error->code != G_FILE_ERROR_NOENT)
        return !hw_trouble(queue->log, "%s", error->message);
    g_clear_error(&error);
    hw_append_lines(queue->series, hw_span_of(text));
    if (hw_series_is_blank(hw_span_of(text)))
        hw_append_lines(queue->series, (hw_span){HW_SERIES_HEAD, strlen(HW_SERIES_HEAD)});
    if (!text)
        list_all(queue);
    queue->listings = hw_series_parse(hw_span_of_string(queue->series), &error);
    if (!queue->listings)
        return !hw_trouble(queue->log, "%s:%s", file, error->message);
    if (!queue->is_for_writing)
        name_unlisted(queue, file);
    return true;
}

static hw_patch *read_patch(const hw_queue *queue, const hw_listing *listing) {
    g_autofree char *file = g_build_filename(queue->name, listing->name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    hw_patch *patch = text ? hw_patch_parse(hw_span_of(text), listing->strip, &error) : NULL;
    if (!patch)
        hw_trouble(queue->log, "%s%s%s", text ? file : "", text ? ":" : "", error->message);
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

void hw_name_omissions(hw_log *log, const char *file, const hw_patch *patch) {
    for (guint i = 0; i < patch->omissions->len; i++)
        hw_note_left_out(log, file,
                         "%s says '%s' and holds no change for that; 'git diff --binary' would",
                         file, (char *)patch->omissions->pdata[i]);
}

static bool read_patches(hw_queue *queue) {
    for (guint i = 0; i < queue->listings->len; i++) {
        hw_queued queued = {.listing = g_array_index(queue->listings, hw_listing, i)};
        if (!(queued.patch = read_patch(queue, &queued.listing)))
            return false;
        queued.file = g_build_filename(queue->name, queued.listing.name, NULL);
        hw_name_omissions(queue->log, queued.file, queued.patch);
        queued.lookalikes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_ptr_array_add(queue->patches, g_memdup2(&queued, sizeof queued));
    }
    return true;
}

hw_queue *hw_queue_open(const char *folder, bool for_writing, hw_log *log) {
    hw_queue *queue = g_new(hw_queue, 1);
    *queue = (hw_queue){
        .name = g_strdup(folder),
        .real = realpath(folder, NULL),
        .log = log,
        .series = g_string_new(NULL),
        .patches = g_ptr_array_new_with_free_func(free_queued),
        .is_for_writing = for_writing,
    };
    queue->root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (queue->root < 0 || flock(queue->root, for_writing ? LOCK_EX : LOCK_SH) != 0)
        hw_trouble(log, "cannot read the patches in %s: %s%s", folder, g_strerror(errno),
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
    return g_build_filename(queue->name, HW_BASES, id, NULL);
}

GBytes *hw_queue_base(const hw_queue *queue, const char *id) {
    g_autofree char *file = hw_queue_base_file(queue, id);
    return hw_read_patch_file(file, NULL);
}

GHashTable *hw_queue_used_bases(const hw_queue *queue) {
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) listings = hw_series_parse(hw_span_of_string(queue->series), NULL);
    for (guint i = 0; i < listings->len; i++) {
        g_autoptr(hw_patch) patch = read_patch(queue, &g_array_index(listings, hw_listing, i));
        if (!patch)
            return NULL;
        for (guint j = 0; j < patch->changes->len; j++) {
            const hw_change *change = patch->changes->pdata[j];
            if (*change->old_id.hex)
                g_hash_table_add(used, g_build_filename(HW_BASES, change->old_id.hex, NULL));
        }
    }
    return g_steal_pointer(&used);
}
