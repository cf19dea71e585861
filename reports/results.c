#include "reports/results.h"

#include "reports/changes.h"

const char *const hw_standing_names[] = {"unchanged", "ported", "to-review", "needs-work"};

const char *hw_severity_word(hw_severity severity) {
    return severity == HW_ERROR ? "error" : "warning";
}

// A release with no minor number is held as the last that there could be.
char *hw_release_text(const hw_options *options) {
    int major = options->rocm / 100, minor = options->rocm % 100;
    if (!options->rocm)
        return NULL;
    return minor == 99 ? g_strdup_printf("%d", major) : g_strdup_printf("%d.%d", major, minor);
}

static void free_file(void *file) {
    g_ptr_array_unref(((hw_file_result *)file)->remarks);
    g_free(file);
}

hw_results *hw_results_new(void) {
    hw_results *results = g_new0(hw_results, 1);
    results->files = g_ptr_array_new_with_free_func(free_file);
    results->remarks = g_ptr_array_new_with_free_func(g_free);
    results->failures = g_ptr_array_new();
    results->left_out = g_array_new(false, false, sizeof(hw_omission));
    results->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return results;
}

void hw_results_free(hw_results *results) {
    g_ptr_array_unref(results->files);
    g_ptr_array_unref(results->remarks);
    g_ptr_array_unref(results->failures);
    g_array_unref(results->left_out);
    g_hash_table_unref(results->by_name);
    g_free(results);
}

size_t hw_count_characters(const char *from, const char *to) {
    size_t count = 0;
    for (const char *stop; from < to; from = stop + 1) {
        bool is_valid = g_utf8_validate(from, to - from, &stop);
        count += g_utf8_strlen(from, stop - from) + !is_valid;
    }
    return count;
}

static void add_remark(hw_results *results, hw_file_result *file, hw_remark remark) {
    remark.file = file;
    hw_remark *kept = g_memdup2(&remark, sizeof remark);
    g_ptr_array_add(results->remarks, kept);
    ++*(remark.severity == HW_ERROR ? &results->errors : &results->warnings);
    if (file) {
        g_ptr_array_insert(file->remarks, remark.line ? -1 : 0, kept);
        ++*(remark.severity == HW_ERROR ? &file->errors : &file->warnings);
    }
}

static void add_findings(hw_results *results, hw_file_result *file) {
    const hw_source *source = file->source;
    hw_cursor cursor = hw_cursor_of(source->text, source->size);
    size_t character = 1;
    HW_EACH (hw_finding, finding, source->findings) {
        const char *counted = cursor.at;
        hw_cursor_advance(&cursor, source->text + finding->offset);
        if (counted < cursor.line_start)
            counted = cursor.line_start, character = 1;
        character += hw_count_characters(counted, cursor.at);
        hw_remark remark = {
            .code = finding->code,
            .severity = finding->severity,
            .message = finding->message,
            .advice = finding->advice,
            .path = file->name,
            .line = cursor.line,
            .column = cursor.at - cursor.line_start + 1,
            .character = character,
        };
        if (finding->length) {
            hw_cursor_excerpt(&cursor, &remark.from, &remark.to);
            remark.at = cursor.at;
            remark.after = MIN(cursor.at + finding->length, remark.to);
        }
        add_remark(results, file, remark);
    }
}

void hw_results_add_source(hw_results *results, const char *name, const hw_source *source) {
    hw_file_result *file = g_new(hw_file_result, 1);
    *file = (hw_file_result){
        .source = source,
        .name = name,
        .number = results->files->len,
        .remarks = g_ptr_array_new(),
        .changed_lines = hw_count_changed_lines(source),
    };
    g_ptr_array_add(results->files, file);
    g_hash_table_insert(results->by_name, (char *)name, file);
    add_findings(results, file);
}

void hw_results_add_remark(hw_results *results, hw_remark remark) {
    add_remark(results, g_hash_table_lookup(results->by_name, remark.path), remark);
}

hw_standing hw_standing_of(const hw_file_result *file) {
    return file->errors         ? HW_NEEDS_WORK
           : file->warnings     ? HW_TO_REVIEW
           : file->source->port ? HW_PORTED
                                : HW_UNCHANGED;
}

// The set of sources that have errors or include one that has.
static GHashTable *find_held_up(const hw_results *results) {
    GHashTable *reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < results->files->len; i++) {
        const hw_file_result *file = results->files->pdata[i];
        if (file->errors)
            g_ptr_array_add(pending, (void *)file->source);
    }
    while (pending->len) {
        hw_source *source = g_ptr_array_steal_index(pending, pending->len - 1);
        if (g_hash_table_add(reached, source))
            g_ptr_array_extend(pending, source->includers, NULL, NULL);
    }
    return reached;
}

void hw_results_finish(hw_results *results) {
    g_autoptr(GHashTable) held_up = find_held_up(results);
    for (guint i = 0; i < results->files->len; i++) {
        hw_file_result *file = results->files->pdata[i];
        file->includes_errors = !file->errors && g_hash_table_contains(held_up, file->source);
        results->standings[hw_standing_of(file)]++;
        results->changed_files += file->source->port != NULL;
        results->changed_lines += file->changed_lines;
        results->including_errors += file->includes_errors;
    }
}
