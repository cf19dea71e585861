#include "cli/reporting.h"

#include "cli/commands.h"
#include "cli/named_files.h"
#include "hipify/reports/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool hw_is_report(const char *path) {
    const hw_report_format *format = hw_report_format_of(path);
    int file = format ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    char head[512];
    ssize_t size = pread(file, head, sizeof head, 0);
    close(file);
    return size > 0 && hw_is_report_text(format, head, size);
}

static bool is_output(const char *path) {
    g_autoptr(GHashTable) generated = hw_generated_new();
    g_autofree char *real = realpath(path, NULL);
    const char *folder;
    return real && hw_generated_find(generated, real, &folder, NULL);
}

// An empty file, such as mktemp makes, has nothing to lose.
static bool may_write(const char *path, hw_tally *tally) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT ||
               !hw_trouble(tally, "cannot write %s: %s", path, g_strerror(errno));
    if (S_ISREG(status.st_mode) && (!status.st_size || hw_is_report(path)) && !is_output(path))
        return true;
    return !hw_trouble(tally,
                       "%s is not a report of hipwright's; move it away, or choose another "
                       "name for the report",
                       path);
}

bool hw_prepare_reports(const hw_request *request, hw_tally *tally) {
    for (guint i = 0; i < request->reports->len; i++) {
        const char *path = request->reports->pdata[i];
        if (!hw_report_format_of(path))
            return !hw_trouble(tally, "a report's name ends in .json, .sarif or .html, unlike '%s'",
                               path);
        if (!may_write(path, tally))
            return false;
    }
    tally->notices = request->reports->len ? hw_notices_new() : NULL;
    return true;
}

void hw_note_left_out(hw_tally *tally, const char *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    hw_note("%s", message);
    if (!tally->notices)
        return;
    hw_notice notice = {HW_NO_CODE, .file = g_strdup(file), .message = g_steal_pointer(&message)};
    g_array_append_val(tally->notices, notice);
}

// The run may have put an output in the report's place since that was checked.
static void save(const char *path, const GString *text, hw_tally *tally) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        hw_trouble(tally, "cannot write %s: %s", path, g_strerror(errno));
    else if (may_write(path, tally))
        hw_replace_file(tally, path, &(hw_content){HW_FILE, text->str, text->len, 0666, false});
}

static void add_notice(hw_results *results, const hw_notice *n) {
    if (!n->file)
        g_ptr_array_add(results->failures, n->message);
    else if (n->code == HW_NO_CODE)
        g_array_append_val(results->left_out, ((hw_omission){n->file, n->message}));
    else
        hw_results_add_remark(results, (hw_remark){n->code, n->severity, n->message, n->advice,
                                                   n->details, .path = n->file});
}

static hw_results *gather(const hw_inputs *inputs, const GArray *notices, const char *here) {
    hw_results *results = hw_results_new();
    results->version = HW_VERSION;
    results->folder = here;
    results->sources = inputs->request->sources;
    results->options = &inputs->request->options;
    results->compiled = inputs->request->compile && !inputs->tally->troubles;
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        results->patched |= input->patched != NULL;
        if (input->is_wanted && input->source)
            hw_results_add_source(results, input->name, input->source);
    }
    HW_EACH (hw_notice, notice, notices)
        add_notice(results, notice);
    hw_results_finish(results);
    return results;
}

void hw_write_reports(const hw_inputs *inputs) {
    g_autoptr(GArray) notices = g_steal_pointer(&inputs->tally->notices);
    if (!notices)
        return;
    g_autofree char *here = g_get_current_dir();
    g_autoptr(hw_results) results = gather(inputs, notices, here);
    const GPtrArray *paths = inputs->request->reports;
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        hw_report_format_of(paths->pdata[i])->write(text, results);
        save(paths->pdata[i], text, inputs->tally);
    }
}
