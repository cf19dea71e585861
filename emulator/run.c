#include "emulator/run.h"

#include "base/process.h"
#include "emulator/runtime/channel.h"

enum { CHANNEL_DESCRIPTOR = 200 };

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

GPid hw_emulated_start(const char *executable, const hw_run_options *options, hw_streams streams,
                       GError **error) {
    g_auto(GStrv) environment = environment_for(options, streams);
    hw_child child = {
        executable,    options->arguments, options->folder, (const char *const *)environment,
        streams.input, streams.output,     streams.channel, CHANNEL_DESCRIPTOR};
    return hw_process_start(&child, error);
}

int hw_emulated_finish(GPid process, double timeout) {
    int status = hw_process_wait(process, timeout);
    return status == HW_TIMED_OUT ? HW_STATUS_TIMEOUT : status;
}

int hw_emulator_run(const char *executable, const hw_run_options *options, GError **error) {
    GPid process = hw_emulated_start(executable, options, (hw_streams){-1, -1, -1, NULL}, error);
    return process ? hw_emulated_finish(process, options->timeout) : -1;
}
