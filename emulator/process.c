#include "emulator/process.h"

#include "emulator/runtime/channel.h"
#include "emulator/texts.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { CHANNEL_DESCRIPTOR = 200, GRACE_MICROSECONDS = 1000000, POLL_MICROSECONDS = 5000 };

static void end_with_parent(G_GNUC_UNUSED void *nothing) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static char **with_number(char **environment, const char *variable, uint64_t value) {
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, value);
    return value ? g_environ_setenv(environment, variable, text, true) : environment;
}

static char **environment_for(const hw_run_options *options, hw_streams streams) {
    char **environment =
        options->environment ? g_strdupv((char **)options->environment) : g_get_environ();
    environment = with_number(environment, HW_SEED_VARIABLE, options->seed);
    environment = with_number(environment, HW_THREADS_VARIABLE, options->threads);
    if (streams.channel < 0 && !streams.channel_name)
        return environment;
    // malloc then gives zeros, so what a program leaves unset is the same in every run.
    environment = g_environ_setenv(environment, "GLIBC_TUNABLES",
                                   "glibc.malloc.tcache_count=0:glibc.malloc.perturb=255", true);
    return streams.channel_name
               ? g_environ_setenv(environment, HW_CHANNEL_VARIABLE, streams.channel_name, true)
               : with_number(environment, HW_CHANNEL_VARIABLE, CHANNEL_DESCRIPTOR);
}

GPid hw_process_start(const char *executable, const hw_run_options *options, hw_streams streams,
                      GError **error) {
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add(line, executable);
    hw_add_list(line, options->arguments);
    g_ptr_array_add(line, NULL);
    g_auto(GStrv) environment = environment_for(options, streams);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                        (streams.input < 0 ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    GPid process = 0;
    g_spawn_async_with_pipes_and_fds(
        options->folder, (const char *const *)line->pdata, (const char *const *)environment, flags,
        end_with_parent, NULL, streams.input, streams.output, streams.output, &streams.channel,
        &(int){CHANNEL_DESCRIPTOR}, streams.channel >= 0, &process, NULL, NULL, NULL, error);
    return process;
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

int hw_process_finish(GPid process, double timeout) {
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
        return HW_STATUS_TIMEOUT;
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int hw_emulator_run(const char *executable, const hw_run_options *options, GError **error) {
    GPid process = hw_process_start(executable, options, (hw_streams){-1, -1, -1, NULL}, error);
    return process ? hw_process_finish(process, options->timeout) : -1;
}

bool hw_run_tool(const GPtrArray *command, const char *output, char **messages, GError **error) {
    g_autoptr(GPtrArray) line = hw_texts_new();
    hw_add_all(line, command);
    hw_add(line, "-o", output);
    g_ptr_array_add(line, NULL);
    g_autofree char *said = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)line->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                      NULL, &said, &status, error))
        return false;
    if (status != 0)
        g_set_error_literal(error, HW_EMULATOR_ERROR, HW_EMULATOR_REJECTED,
                            *said ? g_strchomp(said) : "the compiler ended without a message");
    else if (messages)
        *messages = g_steal_pointer(&said);
    return status == 0;
}
