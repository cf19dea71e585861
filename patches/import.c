#include "patches/import.h"

#include "base/arrays.h"
#include "cleaner/beneath.h"
#include "cleaner/named_files.h"
#include "patches/store.h"

#include <fcntl.h>
#include <stdlib.h>

// Patches from `git format-patch` come with numbers of their own.
static char *title_of(const char *file) {
    g_autofree char *name = g_path_get_basename(file);
    size_t digits = strspn(name, "0123456789");
    return g_strdup(digits && name[digits] == '-' ? name + digits + 1 : name);
}

// A file that is in the folder already is only listed.
static void add_to_queue(hw_queue *queue, const hw_import *import, hw_span text) {
    g_autofree char *real = realpath(import->file, NULL), *title = title_of(import->file);
    const char *inside = real ? hw_path_below(queue->real, real) : NULL;
    g_autofree char *name = inside
                                ? g_strdup(inside)
                                : hw_queue_next_name(queue, import->title ? import->title : title);
    hw_listing added = {import->stage, import->strip, name, 0};
    bool is_written = inside || hw_queue_write(queue, name, text);
    g_autoptr(GString) line = g_string_new(NULL);
    hw_series_format(line, &added);
    const hw_listing *listed = NULL;
    HW_EACH (hw_listing, listing, queue->listings)
        listed = g_str_equal(listing->name, name) ? listing : listed;
    if (is_written &&
        (listed ? hw_queue_relist(queue, listed, line->str) : hw_queue_append(queue, &added)))
        hw_note(queue->log,
                "%s/%s is in the series; 'hipwright patch refresh' stores what it needs to merge "
                "three ways",
                queue->name, name);
}

int hw_import_patch(const hw_import *import, hw_log *log) {
    const char *file = import->file;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_patch_file(file, &error);
    if (!text)
        return hw_trouble(log, "%s", error->message);
    g_autoptr(hw_patch) patch = hw_patch_parse(hw_span_of(text), import->strip, &error);
    if (!patch)
        return hw_trouble(log, "%s:%s", file, error->message);
    if (!hw_make_named_folder(log, import->folder))
        return HW_EXIT_TROUBLE;
    hw_name_omissions(log, file, patch);
    g_autoptr(hw_queue) queue = hw_queue_open(import->folder, true, log);
    if (queue) {
        queue->withheld = hw_withheld_at(AT_FDCWD, file);
        add_to_queue(queue, import, hw_span_of(text));
    }
    return hw_exit_status(log);
}
