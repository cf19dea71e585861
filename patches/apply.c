#include "patches/apply.h"

#include "patches/binary.h"
#include "patches/renames.h"

#include <string.h>

static void free_step(void *data) {
    hw_step *step = data;
    g_free((char *)step->before.path);
    g_free((char *)step->after.path);
    g_bytes_unref(step->before.bytes);
    g_bytes_unref(step->after.bytes);
    g_clear_pointer(&step->clashes, g_array_unref);
    g_free(step);
}

// The path under which a change looks for its file.
static const char *stated_path(const hw_change *change) {
    return change->old_path ? change->old_path : change->new_path;
}

static bool same_bytes(GBytes *a, GBytes *b) {
    return a && b ? g_bytes_equal(a, b) : a == b;
}

// The change's result on the text that it was made for, or NULL.
static GBytes *result_on(const hw_change *change, hw_span base) {
    return !change->binary    ? hw_apply_hunks(change->hunks, base)
           : change->is_delta ? hw_delta_apply(base, hw_span_of(change->binary))
                              : g_bytes_ref(change->binary);
}

static hw_span shown(GBytes *bytes) {
    static const char binary[] = "(binary: put the right file in the place of this one)\n";
    return hw_is_binary(hw_span_of(bytes)) ? (hw_span){binary, strlen(binary)} : hw_span_of(bytes);
}

// A conflict about the file as a whole.
static void conflict(hw_step *step, const char *problem, GBytes *base, GBytes *patched) {
    g_auto(hw_merged) merged = hw_merged_new();
    hw_mark_clash(&merged, (hw_clash){0}, shown(step->before.bytes), shown(base), shown(patched));
    g_bytes_unref(step->after.bytes);
    step->after.bytes = g_bytes_new(merged.text->str, merged.text->len);
    step->verdict = HW_CONFLICT;
    step->problem = problem;
}

static void take_merged(hw_step *step, const hw_merged *merged, const char *problem) {
    step->after.bytes = g_bytes_new(merged->text->str, merged->text->len);
    step->is_loose = merged->is_loose;
    if (!merged->clashes->len)
        return;
    step->verdict = HW_CONFLICT;
    step->problem = problem;
    step->clashes = g_array_ref(merged->clashes);
}

static void add_file(hw_step *step) {
    g_autoptr(GBytes) added = result_on(step->change, hw_span_of(NULL));
    if (!added)
        conflict(step, "the patch adds the file, but its hunks expect lines in it", NULL, NULL);
    else if (step->before.bytes && !same_bytes(step->before.bytes, added))
        conflict(step, "upstream has added a file of the same name", NULL, added);
    else
        step->after.bytes = g_steal_pointer(&added);
}

static void delete_file(hw_step *step, GBytes *base) {
    const hw_change *change = step->change;
    GBytes *current = step->before.bytes;
    if (!current || hw_has_blob_id(current, &change->old_id))
        return;
    g_autoptr(GBytes) left = change->binary || change->lacks_data
                                 ? NULL
                                 : hw_apply_hunks(change->hunks, hw_span_of(current));
    if (!left || g_bytes_get_size(left))
        conflict(step, "upstream has changed the file, which the patch deletes", base, NULL);
}

// The lines that the hunks put in, for when there is no whole file to show.
static GBytes *hunks_alone(const hw_change *change) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < change->hunks->len; i++) {
        const GString *after = g_array_index(change->hunks, hw_hunk, i).after;
        hw_append_lines(text, hw_span_of_string(after));
    }
    return g_string_free_to_bytes(text);
}

static void change_file(hw_step *step, GBytes *base) {
    const hw_change *change = step->change;
    GBytes *current = step->before.bytes;
    // A patch that names no base is taken to be made for the file if every hunk is where it says.
    GBytes *known = base ? base : *change->old_id.hex || change->binary ? NULL : current;
    g_autoptr(GBytes) patched = known ? result_on(change, hw_span_of(known)) : NULL;
    bool is_whole = change->binary || step->before.mode == HW_LINK_MODE ||
                    (hw_is_binary(hw_span_of(current)) && !same_bytes(known, current));
    if (!current) {
        g_autoptr(GBytes) wanted = patched ? g_bytes_ref(patched) : hunks_alone(change);
        conflict(step, "the file is gone, and no other stands out as its new name", base, wanted);
    } else if ((!change->hunks->len && !change->binary) || same_bytes(current, patched) ||
               (!patched && hw_has_blob_id(current, &change->new_id))) {
        step->after.bytes = g_bytes_ref(current);
    } else if (patched && same_bytes(base, current)) {
        step->after.bytes = g_steal_pointer(&patched);
    } else if (is_whole && !(patched && !base)) {
        conflict(step, "upstream has changed the file, which cannot be merged by lines", base,
                 patched ? patched : change->binary);
    } else if (patched && base) {
        g_auto(hw_merged) merged =
            hw_merge(hw_span_of(base), hw_span_of(current), hw_span_of(patched));
        take_merged(step, &merged, "upstream has changed the same lines");
    } else {
        g_auto(hw_merged) merged = hw_place_hunks(change->hunks, hw_span_of(current));
        take_merged(step, &merged, "the lines that a hunk expects are not there");
    }
}

static GBytes *base_of(const hw_files *files, const hw_change *change, hw_file *file) {
    if (!change->old_path || !*change->old_id.hex)
        return NULL;
    if (file && hw_has_blob_id(hw_file_bytes(files, file), &change->old_id))
        return g_bytes_ref(file->bytes);
    g_autoptr(GBytes) base =
        files->host.base ? files->host.base(files->host.context, change->old_id.hex) : NULL;
    return hw_has_blob_id(base, &change->old_id) ? g_steal_pointer(&base) : NULL;
}

// Notes where the change applies, and where its result goes.
static hw_step *new_step(const hw_files *files, const hw_change *change, hw_file *file) {
    const char *stated = stated_path(change);
    const char *path = file ? file->path : stated;
    bool moves = change->new_path && !g_str_equal(stated, change->new_path);
    bool sets_mode = change->new_mode && change->new_mode != change->old_mode;
    hw_step *step = g_new0(hw_step, 1);
    step->change = change;
    step->origin = file ? file->origin : NULL;
    step->before = (hw_version){g_strdup(path), file ? file->mode : HW_PLAIN_MODE,
                                file ? g_bytes_ref(hw_file_bytes(files, file)) : NULL};
    step->after.path = g_strdup(moves ? change->new_path : path);
    step->after.mode = sets_mode ? change->new_mode : step->before.mode;
    return step;
}

static bool moves(const hw_step *step) {
    return !g_str_equal(step->before.path, step->after.path);
}

static bool changes_nothing(const hw_step *step) {
    return !moves(step) && same_bytes(step->before.bytes, step->after.bytes) &&
           (!step->after.bytes || step->before.mode == step->after.mode);
}

// What no contents could put right, or NULL.
static const char *misplacement(const hw_files *files, const hw_step *step) {
    if (!step->after.bytes || changes_nothing(step))
        return NULL;
    if (hw_files_obstruct(files, step->after.path) ||
        (moves(step) && hw_files_find(files, step->after.path)))
        return "another file, link or folder is in the way of the file that it makes";
    return hw_stays_inside(step->after) ? NULL : "it makes a link that leads out of the folder";
}

static void commit(hw_files *files, hw_step *step) {
    if (step->verdict == HW_APPLIED && changes_nothing(step)) {
        step->verdict = HW_NEEDLESS;
        return;
    }
    bool copies = step->change->is_copy && moves(step);
    if (!copies)
        g_tree_remove(files->by_path, step->before.path);
    if (!step->after.bytes)
        return;
    hw_file *file =
        hw_files_add(files, step->after.path, step->after.mode, 0, copies ? NULL : step->origin);
    hw_file_set_bytes(file, step->after.bytes);
    file->is_changed = true;
}

static bool is_copied_already(const hw_files *files, const hw_step *step) {
    hw_file *copy = step->change->is_copy ? hw_files_find(files, step->after.path) : NULL;
    return copy && same_bytes(hw_file_bytes(files, copy), step->after.bytes);
}

// The host's contents count only if the file can then stand in its place.
static void offer_to_host(const hw_files *files, hw_step *step) {
    hw_step tried = *step;
    if (!files->host.resolve || !files->host.resolve(files->host.context, step, &tried.after.bytes))
        return;
    if (misplacement(files, &tried)) {
        g_bytes_unref(tried.after.bytes);
        return;
    }
    g_bytes_unref(step->after.bytes);
    step->after = tried.after;
    step->verdict = HW_RESOLVED;
}

static void settle(hw_files *files, hw_step *step, hw_file *file) {
    if (step->verdict == HW_APPLIED && is_copied_already(files, step)) {
        step->verdict = HW_NEEDLESS;
        return;
    }
    const char *problem = step->verdict == HW_CONFLICT ? NULL : misplacement(files, step);
    if (problem)
        conflict(step, problem, NULL, step->after.bytes);
    if (step->verdict == HW_CONFLICT)
        offer_to_host(files, step);
    if (step->verdict != HW_CONFLICT) {
        commit(files, step);
        return;
    }
    if (file)
        file->is_stuck = true;
    g_hash_table_add(files->lost, g_strdup(step->after.path));
}

static hw_file *find_file(const hw_files *files, const hw_change *change) {
    const char *path = stated_path(change);
    const char *renamed = change->old_path ? g_hash_table_lookup(files->followed, path) : NULL;
    hw_file *file = hw_files_find(files, path);
    return file || !renamed ? file : hw_files_find(files, renamed);
}

static bool is_skipped(const hw_files *files, const hw_change *change, const hw_file *file) {
    const char *path = stated_path(change);
    if (file)
        return file->is_stuck;
    return g_hash_table_contains(files->lost, path) ||
           (files->host.is_left_out && files->host.is_left_out(files->host.context, path));
}

// Git's copies are made from the files as they were before the patch.
static hw_file copied_file(const GPtrArray *earlier, hw_file file) {
    for (guint i = 0; i < earlier->len; i++) {
        const hw_step *step = earlier->pdata[i];
        if (step->before.bytes && g_str_equal(step->before.path, file.path))
            return (hw_file){file.path, step->before.mode, .bytes = step->before.bytes};
    }
    return file;
}

static hw_step *apply_change(const hw_patch *patch, const hw_change *change, hw_files *files,
                             const GPtrArray *earlier) {
    hw_file *file = find_file(files, change), original;
    if (is_skipped(files, change, file)) {
        hw_step *step = new_step(files, change, NULL);
        step->verdict = HW_SKIPPED;
        return step;
    }
    if (file && change->is_copy) {
        hw_file_bytes(files, file);
        original = copied_file(earlier, *file);
        file = &original;
    }
    g_autoptr(GBytes) base = base_of(files, change, file);
    bool is_followed =
        !file && change->old_path && (file = hw_find_renamed(files, patch, change, base));
    if (is_followed) {
        g_hash_table_insert(files->followed, g_strdup(change->old_path), g_strdup(file->path));
        base = base ? base : base_of(files, change, file);
    }
    hw_step *step = new_step(files, change, file);
    step->is_followed = is_followed;
    if (!change->old_path)
        add_file(step);
    else if (!change->new_path)
        delete_file(step, base);
    else
        change_file(step, base);
    settle(files, step, file);
    return step;
}

GPtrArray *hw_patch_apply(const hw_patch *patch, hw_files *files) {
    GPtrArray *steps = g_ptr_array_new_with_free_func(free_step);
    for (guint i = 0; i < patch->changes->len; i++)
        g_ptr_array_add(steps, apply_change(patch, patch->changes->pdata[i], files, steps));
    return steps;
}
