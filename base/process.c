#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { GRACE_MICROSECONDS = 1000000, POLL_MICROSECONDS = 5000 };

static int status_of(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void let_pass(G_GNUC_UNUSED int signal) {}

int hw_process_run(const GPtrArray *command, hw_launch launch, GError **error) {
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add_all(line, command);
    g_ptr_array_add(line, NULL);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH;
    if (launch.inherits_all)
        flags |= G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (launch.is_silent && !launch.output)
        flags |= G_SPAWN_STDOUT_TO_DEV_NULL;
    if (launch.is_silent && !launch.messages)
        flags |= G_SPAWN_STDERR_TO_DEV_NULL;
    // A child inherits that a signal is ignored, but not a handler.
    struct sigaction before, passing = {.sa_handler = let_pass, .sa_flags = SA_RESTART};
    sigaction(SIGINT, NULL, &before);
    bool catches = launch.takes_interrupts && before.sa_handler == SIG_DFL;
    if (catches)
        sigaction(SIGINT, &passing, NULL);
    int status;
    bool has_run = g_spawn_sync(launch.folder, (char **)line->pdata, (char **)launch.environment,
                                flags, NULL, NULL, launch.output, launch.messages, &status, error);
    if (catches)
        sigaction(SIGINT, &before, NULL);
    if (!has_run)
        return -1;
    if (launch.signal)
        *launch.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return status_of(status);
}

bool hw_run_tool(const GPtrArray *command, const char *output, char **messages, GError **error) {
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add_all(line, command);
    hw_add(line, "-o", output);
    g_autofree char *said = NULL;
    int status = hw_process_run(line, (hw_launch){.is_silent = true, .messages = &said}, error);
    if (status > 0)
        g_set_error_literal(error, HW_TOOL_ERROR, HW_TOOL_REJECTED,
                            *said ? g_strchomp(said) : "the compiler ended without a message");
    else if (status == 0 && messages)
        *messages = g_steal_pointer(&said);
    return status == 0;
}

static void end_with_parent(G_GNUC_UNUSED void *nothing) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

GPid hw_process_start(const hw_child *child, GError **error) {
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add(line, child->executable);
    hw_add_list(line, child->arguments);
    g_ptr_array_add(line, NULL);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                        (child->input < 0 ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    GPid process = 0;
    g_spawn_async_with_pipes_and_fds(
        child->folder, (const char *const *)line->pdata, child->environment, flags, end_with_parent,
        NULL, child->input, child->output, child->output, &child->extra, &child->extra_number,
        child->extra >= 0, &process, NULL, NULL, NULL, error);
    return process;
}

void hw_process_kill(GPid process) {
    kill(process, SIGKILL);
}

static bool ends_within(GPid process, int *status, double microseconds) {
    gint64 start = g_get_monotonic_time();
    while (waitpid(process, status, WNOHANG) == 0) {
        if ((double)(g_get_monotonic_time() - start) > microseconds)
            return false;
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

int hw_process_wait(GPid process, double timeout) {
    int status = 0;
    if (timeout == 0) {
        while (waitpid(process, &status, 0) < 0 && errno == EINTR)
            continue;
    } else if (!ends_within(process, &status, timeout * G_USEC_PER_SEC)) {
        kill(process, SIGXCPU);
        if (!ends_within(process, &status, GRACE_MICROSECONDS)) {
            kill(process, SIGKILL);
            waitpid(process, &status, 0);
        }
        return HW_TIMED_OUT;
    }
    return status_of(status);
}
