#include "cleaner/removal.h"

#include "cleaner/generated.h"
#include "cleaner/named_files.h"
#include "cleaner/report_files.h"

#include <stdlib.h>

typedef struct {
    hw_output_options options;
    hw_log *log;
    hw_outcomes outcomes;
    GHashTable *listed; // every path that a manifest had
} cleaning;

static bool is_real_folder(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

// All of an output folder, or one folder in it.
typedef struct {
    const char *folder; // of the output
    const char *part;   // below that; "" for all of it
    const char *name;   // of the part, as the user would write it
} scope;

static void undo(cleaning *c, hw_output *output, scope s, const char *recorded_path) {
    g_autofree char *path = g_strdup(recorded_path);
    g_autofree char *file = g_build_filename(s.folder, path, NULL);
    g_autoptr(GError) error = NULL;
    hw_outcome outcome = hw_output_undo(output, path, &error);
    if (c->options.dry_run && outcome < HW_KEPT_EDITED)
        hw_result(c->log, "would %s %s\n", outcome == HW_RESTORED ? "restore" : "remove", file);
    hw_note_outcome(&c->outcomes, c->log, s.folder, path, outcome, error);
}

// Returns whether the folder was made for ports, as opposed to holding their sources.
// A file that is kept keeps its support headers.
static bool undo_all(cleaning *c, scope s) {
    g_autoptr(GError) error = NULL;
    hw_output *output = hw_output_open(s.folder, c->options, &error);
    if (!output)
        return !hw_trouble(c->log, "%s: %s", s.folder, error->message);
    hw_manifest *manifest = hw_output_manifest(output);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    bool holds_sources = false, holds_ports = false, concerns_us = !*s.part;
    for (guint i = paths->len; i-- > 0;) {
        const hw_entry *entry = g_hash_table_lookup(manifest, paths->pdata[i]);
        const char *inside = hw_path_below(s.part, entry->path);
        holds_sources |= entry->source && !g_str_has_prefix(entry->source, "../");
        if (!inside)
            continue;
        concerns_us = true;
        g_hash_table_add(c->listed, g_build_filename(s.name, inside, NULL));
        holds_ports |= entry->source != NULL;
        if (entry->source)
            undo(c, output, s, entry->path);
    }
    g_autoptr(GPtrArray) support = hw_unused_support(manifest);
    for (guint i = 0; concerns_us && i < support->len; i++)
        undo(c, output, s, support->pdata[i]);
    if (!hw_output_close(output, &error))
        hw_trouble(c->log, "%s: %s", s.folder, error->message);
    return holds_ports && !holds_sources;
}

static void name_foreign_files(cleaning *c, const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, HW_BOOKKEEPING) || hw_is_version_control(name) ||
            hw_is_report(path))
            continue;
        if (is_real_folder(path))
            name_foreign_files(c, path);
        else if (g_hash_table_add(c->listed, g_strdup(path)))
            hw_file_error(c->log, path, HW_FOREIGN, "kept, because hipwright did not write it",
                          "remove it yourself if it is not needed");
    }
}

// Returns whether the folder itself is gone. Inner outputs go first, so that outer ones can empty.
static bool clean_below(cleaning *c, const char *folder) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hw_list_folder(folder, &error);
    if (!names)
        return !hw_trouble(c->log, "%s", error->message);
    bool removed_something = false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!hw_is_version_control(names->pdata[i]) && is_real_folder(path))
            removed_something |= clean_below(c, path);
    }
    if (hw_is_output_folder(folder)) {
        if (undo_all(c, (scope){folder, "", folder}) && !c->options.force)
            name_foreign_files(c, folder);
        removed_something = true;
    }
    g_autofree char *real = realpath(folder, NULL), *here = realpath(".", NULL);
    return removed_something && !c->options.dry_run && g_strcmp0(real, here) != 0 &&
           hw_remove_empty_folder(folder);
}

// The folder may also be part of outputs that start above it.
static void clean_one(cleaning *c, const char *name) {
    g_autofree char *real = realpath(name, NULL), *here = realpath(".", NULL);
    clean_below(c, name);
    if (!real || !here || !g_file_test(real, G_FILE_TEST_IS_DIR))
        return;
    g_autofree char *above = g_strdup(real);
    for (char *slash; (slash = strrchr(above, '/')) > above;) {
        *slash = '\0';
        if (!hw_is_output_folder(above))
            continue;
        g_autofree char *way = hw_relative_path(here, above);
        scope s = {*way ? way : ".", hw_path_below(above, real), name};
        if (undo_all(c, s) && !c->options.force)
            name_foreign_files(c, name);
    }
}

hw_outcomes hw_clean(const char *const *folders, hw_output_options options, hw_log *log) {
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cleaning c = {options, log, .listed = listed};
    for (; *folders; folders++)
        clean_one(&c, *folders);
    return c.outcomes;
}
