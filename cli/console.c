#include "cli/console.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    GMutex mutex;
    const char *phase;
    unsigned done;
    gint64 shown_at; // 0 while nothing is on the screen
} progress;

// Reading or writing such a descriptor fails, also by way of /dev/stdout.
void hw_reserve_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

static void show_progress(const char *phase, unsigned total) {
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

void hw_erase_progress(void) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.mutex);
    if (progress.shown_at)
        fputs("\r\033[K", stderr);
    progress.shown_at = 0;
}

static bool show_notice(const hw_notice *notice) {
    hw_erase_progress();
    FILE *to = notice->kind == HW_RESULT ? stdout : stderr;
    return fwrite(notice->text->str, 1, notice->text->len, to) == notice->text->len &&
           fflush(to) == 0;
}

const hw_listener hw_console = {show_notice, show_progress};
