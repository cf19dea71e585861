#include "base/log.h"

#include <errno.h>
#include <getopt.h>

// Declares `text`, which holds what the function's `format` and further arguments give.
#define FORMATTED(text)                                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *text = g_strdup_vprintf(format, arguments);                                   \
    va_end(arguments)

static void clear_notice(void *data) {
    hw_notice *notice = data;
    g_string_free(notice->text, true);
    g_free(notice->file);
    g_free(notice->message);
    g_free(notice->advice);
    g_free(notice->details);
}

hw_log hw_log_new(const char *command, hw_listener listener) {
    GArray *notices = g_array_new(false, false, sizeof(hw_notice));
    g_array_set_clear_func(notices, clear_notice);
    return (hw_log){command, listener, .notices = notices};
}

hw_log hw_log_branch(const hw_log *log) {
    return hw_log_new(log->command, log->listener);
}

void hw_log_clear(hw_log *log) {
    g_array_unref(log->notices);
}

int hw_exit_status(const hw_log *log) {
    return log->troubles ? HW_EXIT_TROUBLE : log->errors ? HW_EXIT_FINDINGS : HW_EXIT_OK;
}

char *hw_log_text(const hw_log *log, guint first) {
    GString *text = g_string_new(NULL);
    for (guint i = first; i < log->notices->len; i++)
        g_string_append(text, g_array_index(log->notices, hw_notice, i).text->str);
    return g_string_free(text, false);
}

// Takes what the notice holds.
static bool add(hw_log *log, hw_notice notice) {
    g_array_append_val(log->notices, notice);
    return !log->listener.notice || log->listener.notice(&notice);
}

// File names may hold anything, and must neither break the line nor steer a terminal.
static void add_line(hw_log *log, hw_notice_kind kind, const char *file, const char *message) {
    hw_notice notice = {kind, g_string_new(NULL), g_strdup(file), .message = g_strdup(message)};
    for (char *p = notice.message; *p; p++)
        *p = g_ascii_iscntrl(*p) ? ' ' : *p;
    g_string_printf(notice.text, "hipwright: %s%s\n",
                    kind == HW_FAILURE ? "" : "note: ", notice.message);
    add(log, notice);
}

int hw_trouble(hw_log *log, const char *format, ...) {
    FORMATTED(message);
    add_line(log, HW_FAILURE, NULL, message);
    log->troubles++;
    return HW_EXIT_TROUBLE;
}

int hw_misuse(hw_log *log, const char *format, ...) {
    FORMATTED(message);
    return hw_trouble(log, "%s; see '%s --help'", message, log->command);
}

int hw_bad_option(hw_log *log, int result, char **argv) {
    if (result == ':')
        return hw_misuse(log, "%s needs a value", argv[optind - 1]);
    // Within a word of several letters, optind has not moved on yet.
    if (g_ascii_isgraph(optopt))
        return hw_misuse(log, "-%c is not an option", optopt);
    return hw_misuse(log, "%s is not an option", argv[optind - 1]);
}

static void add_finding(hw_log *log, hw_severity severity, const char *details, const char *file,
                        hw_code code, const char *message, const char *advice) {
    GString *text = g_string_new(details);
    hw_file_finding_format(text, file, severity, code, message, advice);
    add(log, (hw_notice){HW_FILE_FINDING, text, g_strdup(file), g_strdup(message), g_strdup(advice),
                         g_strdup(details), code, severity});
    ++*(severity == HW_ERROR ? &log->errors : &log->warnings);
}

void hw_file_error(hw_log *log, const char *file, hw_code code, const char *message,
                   const char *advice) {
    add_finding(log, HW_ERROR, NULL, file, code, message, advice);
}

void hw_file_error_after(hw_log *log, const char *details, const char *file, hw_code code,
                         const char *message, const char *advice) {
    add_finding(log, HW_ERROR, details, file, code, message, advice);
}

void hw_file_warning(hw_log *log, const char *file, hw_code code, const char *message,
                     const char *advice) {
    add_finding(log, HW_WARNING, NULL, file, code, message, advice);
}

void hw_note(hw_log *log, const char *format, ...) {
    FORMATTED(message);
    add_line(log, HW_MESSAGE, NULL, message);
}

void hw_note_left_out(hw_log *log, const char *file, const char *format, ...) {
    FORMATTED(message);
    add_line(log, HW_OMISSION, file, message);
}

void hw_say(hw_log *log, const char *format, ...) {
    FORMATTED(text);
    if (*text)
        add(log, (hw_notice){HW_MESSAGE, .text = g_string_new(text)});
}

int hw_result_bytes(hw_log *log, const char *bytes, size_t size) {
    if (log->has_lost_result)
        return HW_EXIT_TROUBLE;
    log->has_lost_result =
        !add(log, (hw_notice){HW_RESULT, .text = g_string_new_len(bytes, (gssize)size)});
    return log->has_lost_result ? hw_trouble(log, "cannot write the output: %s", g_strerror(errno))
                                : HW_EXIT_OK;
}

int hw_result(hw_log *log, const char *format, ...) {
    FORMATTED(text);
    return hw_result_bytes(log, text, strlen(text));
}

void hw_append_count(GString *sentence, unsigned count, const char *one, const char *many) {
    if (count)
        g_string_append_printf(sentence, "%s%u %s",
                               g_str_has_suffix(sentence->str, " ") ? "" : ", ", count,
                               count == 1 ? one : many);
}
