#include "cli/console.h"

#include "cli/commands.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    GMutex mutex;
    const char *phase;
    unsigned done;
    gint64 shown_at; // 0 while nothing is on the screen
    GString *transcript;
} progress;

void hw_progress(const char *phase, unsigned total) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);
    static int is_terminal = -1;
    if (is_terminal < 0)
        is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    progress.done = phase == progress.phase ? progress.done + 1 : 1;
    progress.phase = phase;
    gint64 now = is_terminal ? g_get_monotonic_time() : 0;
    if (now - progress.shown_at > 50 * G_TIME_SPAN_MILLISECOND) {
        fprintf(stderr, "\r\033[K%s %u/%u", phase, progress.done, total);
        progress.shown_at = now;
    }
}

void hw_say(const char *text) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);
    if (progress.shown_at)
        fputs("\r\033[K", stderr);
    progress.shown_at = 0;
    fputs(text, stderr);
    if (progress.transcript)
        g_string_append(progress.transcript, text);
}

void hw_record_messages(GString *transcript) {
    progress.transcript = transcript;
}

static void clear_notice(void *data) {
    hw_notice *notice = data;
    g_free(notice->file);
    g_free(notice->message);
    g_free(notice->advice);
    g_free(notice->details);
}

GArray *hw_notices_new(void) {
    GArray *notices = g_array_new(false, false, sizeof(hw_notice));
    g_array_set_clear_func(notices, clear_notice);
    return notices;
}

static void keep_notice(hw_tally *tally, const hw_notice *n) {
    if (!tally || !tally->notices)
        return;
    hw_notice copy = {n->code,
                      n->severity,
                      g_strdup(n->file),
                      g_strdup(n->message),
                      g_strdup(n->advice),
                      g_strdup(n->details)};
    g_array_append_val(tally->notices, copy);
}

int hw_exit_status(const hw_tally *tally) {
    return tally->troubles ? HW_EXIT_TROUBLE : tally->errors ? HW_EXIT_FINDINGS : HW_EXIT_OK;
}

static GString *complaint(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static GString *complaint(const char *format, va_list arguments) {
    GString *text = g_string_new("hipwright: ");
    g_string_append_vprintf(text, format, arguments);
    for (char *p = text->str; *p; p++)
        *p = g_ascii_iscntrl(*p) ? ' ' : *p;
    return text;
}

int hw_trouble(hw_tally *tally, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = complaint(format, arguments);
    va_end(arguments);
    keep_notice(tally, &(hw_notice){.message = text->str + strlen("hipwright: ")});
    hw_say(g_string_append_c(text, '\n')->str);
    if (tally)
        tally->troubles++;
    return HW_EXIT_TROUBLE;
}

void hw_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = complaint(format, arguments);
    va_end(arguments);
    g_string_insert(text, strlen("hipwright: "), "note: ");
    hw_say(g_string_append_c(text, '\n')->str);
}

int hw_misuse(const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = complaint(format, arguments);
    va_end(arguments);
    g_string_append_printf(text, "; see 'hipwright %s --help'\n", command);
    hw_say(text->str);
    return HW_EXIT_TROUBLE;
}

int hw_bad_option(int result, char **argv) {
    if (result == ':')
        return hw_misuse(argv[0], "%s needs a value", argv[optind - 1]);
    if (g_ascii_isgraph(optopt))
        return hw_misuse(argv[0], "-%c is not an option", optopt);
    return hw_misuse(argv[0], "%s is not an option", argv[optind - 1]);
}

static void say_about_file(hw_tally *tally, hw_severity severity, const char *details,
                           const char *file, hw_code code, const char *message,
                           const char *advice) {
    g_autoptr(GString) text = g_string_new(details);
    hw_file_finding_format(text, file, severity, code, message, advice);
    hw_say(text->str);
    keep_notice(tally, &(hw_notice){code, severity, (char *)file, (char *)message, (char *)advice,
                                    (char *)details});
    ++*(severity == HW_ERROR ? &tally->errors : &tally->warnings);
}

void hw_file_error(hw_tally *tally, const char *file, hw_code code, const char *message,
                   const char *advice) {
    say_about_file(tally, HW_ERROR, NULL, file, code, message, advice);
}

void hw_file_error_after(hw_tally *tally, const char *details, const char *file, hw_code code,
                         const char *message, const char *advice) {
    say_about_file(tally, HW_ERROR, details, file, code, message, advice);
}

void hw_file_warning(hw_tally *tally, const char *file, hw_code code, const char *message,
                     const char *advice) {
    say_about_file(tally, HW_WARNING, NULL, file, code, message, advice);
}

void hw_note_outcome(hw_tally *tally, const char *folder, const char *path, hw_outcome outcome,
                     const GError *error) {
    tally->outcomes[outcome]++;
    if (outcome < HW_KEPT_EDITED)
        return;
    g_autofree char *file = g_build_filename(folder, path, NULL);
    if (outcome == HW_KEPT_EDITED)
        hw_file_error(tally, file, HW_EDITED, "kept, because it was edited after it was generated",
                      "move the change into the CUDA source, keep it with 'hipwright patch save', "
                      "or give --force to discard it");
    else if (outcome == HW_KEPT_FOREIGN)
        hw_file_error(tally, file, HW_FOREIGN, "kept, because hipwright did not write it",
                      "move it away, or give --force to replace it");
    else if (outcome == HW_KEPT_OBSTACLE)
        hw_file_error(tally, file, HW_BLOCKED,
                      "left alone, because a link, file or folder is in the way", "move that away");
    else
        hw_trouble(tally, "%s: %s", folder, error->message);
}

void hw_append_count(GString *sentence, unsigned count, const char *one, const char *many) {
    if (count)
        g_string_append_printf(sentence, "%s%u %s",
                               g_str_has_suffix(sentence->str, " ") ? "" : ", ", count,
                               count == 1 ? one : many);
}
