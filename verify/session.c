#include "verify/session.h"

#include "base/process.h"
#include "emulator/run.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1 << 30 };

// What is left of a limit that has run out; 0 would mean no limit.
static const double no_time = 1e-9;

static void forget_checkpoint(hw_session *session) {
    g_clear_pointer(&session->message, g_variant_unref);
    g_clear_pointer(&session->races, g_variant_unref);
    g_clear_pointer(&session->buffers, g_array_unref);
    session->name = session->place = "";
}

// A command's own status does not tell why the emulator has stopped one of its programs.
static void finish(hw_session *session) {
    bool is_stopped = session->callers && session->kind == HW_CHECKPOINT_STOP;
    if (session->callers)
        hw_callers_free(g_steal_pointer(&session->callers));
    else
        close(session->socket);
    if (is_stopped)
        hw_process_kill(session->process);
    session->status = hw_emulated_finish(session->process, session->time_left);
    if (is_stopped)
        session->status =
            strstr(session->name, "is not modelled") ? HW_STATUS_UNMODELLED : HW_STATUS_FAULT;
    session->process = 0;
}

static bool wait_for_message(hw_session *session, int milliseconds) {
    if (!session->callers)
        return poll(&(struct pollfd){session->socket, POLLIN, 0}, 1, milliseconds) != 0;
    session->socket = hw_callers_next(session->callers, milliseconds);
    return session->socket >= 0;
}

// Only the time in which the program runs counts against its limit.
static bool has_message_in_time(hw_session *session) {
    if (session->time_left == 0)
        return wait_for_message(session, -1);
    gint64 start = g_get_monotonic_time();
    bool ready = wait_for_message(session, (int)MIN(session->time_left * 1000 + 1, INT_MAX));
    session->time_left -= (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    session->time_left = MAX(session->time_left, no_time);
    return ready && session->time_left > no_time;
}

static GVariant *receive_message(hw_session *session) {
    uint64_t size;
    if (!has_message_in_time(session) || !hw_transfer(session->socket, &size, sizeof size, false) ||
        size > MAX_MESSAGE_BYTES)
        return NULL;
    g_autofree void *data = g_malloc(size);
    if (!hw_transfer(session->socket, data, size, false))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    return g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(HW_CHECKPOINT_TYPE), bytes, false));
}

static void receive(hw_session *session) {
    forget_checkpoint(session);
    session->kind = HW_CHECKPOINT_END;
    session->buffers = g_array_new(false, false, sizeof(hw_buffer));
    session->message = receive_message(session);
    if (session->message) {
        g_autoptr(GVariantIter) buffers = NULL;
        g_variant_get(session->message, "(u&s&sta(stttt)@a(ss))", &session->kind, &session->name,
                      &session->place, &session->library_launches, &buffers, &session->races);
        for (hw_buffer b; g_variant_iter_next(buffers, "(&stttt)", &b.label, &b.address, &b.size,
                                              &b.written_from, &b.written_to);)
            g_array_append_val(session->buffers, b);
    }
    if (session->kind >= HW_CHECKPOINT_STOP)
        finish(session);
}

// A program inherits its end of a pair. Those of a command cannot count on that, and connect.
static bool open_channel(hw_session *session, bool is_command, hw_streams *streams) {
    int ends[2];
    if (is_command) {
        session->callers = hw_callers_new();
        streams->channel_name = session->callers ? hw_callers_name(session->callers) : NULL;
        return session->callers != NULL;
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    session->socket = ends[0];
    streams->channel = ends[1];
    return true;
}

bool hw_session_start(hw_session *session, const hw_comparison *comparison, hw_device device,
                      uint64_t seed, GError **error) {
    const char *input = comparison->input ? comparison->input : "/dev/null";
    hw_run_options options = comparison->run;
    options.seed = seed;
    options.folder = comparison->folders[device];
    options.environment = comparison->environments[device];
    *session = (hw_session){.socket = -1, .time_left = options.timeout};
    hw_streams streams = {open(input, O_RDONLY | O_CLOEXEC), -1, -1, NULL};
    if (streams.input < 0 || !open_channel(session, options.folder, &streams)) {
        g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING, "cannot open %s: %s",
                    streams.input < 0 ? input : "a socket", g_strerror(errno));
        return false;
    }
    streams.output = comparison->shows_output && !seed ? dup(STDERR_FILENO)
                                                       : open("/dev/null", O_WRONLY | O_CLOEXEC);
    session->process = hw_emulated_start(comparison->executables[device], &options, streams, error);
    bool has_started = session->process;
    close(streams.input);
    close(streams.output);
    if (streams.channel >= 0)
        close(streams.channel);
    if (session->process && session->callers)
        hw_callers_follow(session->callers, session->process);
    if (session->process)
        receive(session);
    else if (session->callers)
        hw_callers_free(session->callers);
    else
        close(session->socket);
    return has_started;
}

void hw_session_advance(hw_session *session) {
    if (!session->process)
        return;
    hw_transfer(session->socket, &(hw_excerpt){HW_GO_ON, 0, 0}, sizeof(hw_excerpt), true);
    receive(session);
}

void hw_session_close(hw_session *session) {
    forget_checkpoint(session);
    if (session->process) {
        hw_process_kill(session->process);
        session->time_left = 0;
        finish(session);
    }
}

const hw_buffer *hw_session_buffer(const hw_session *session, const char *label) {
    for (guint i = 0; i < session->buffers->len; i++)
        if (strcmp(g_array_index(session->buffers, hw_buffer, i).label, label) == 0)
            return &g_array_index(session->buffers, hw_buffer, i);
    return NULL;
}

// A program that has died meanwhile reads as never written.
hw_snapshot hw_session_read(hw_session *session, const hw_buffer *buffer, uint64_t from,
                            uint64_t to) {
    hw_snapshot snapshot = {g_malloc0(to - from), g_malloc0(to - from), to - from,
                            buffer->address + from};
    hw_excerpt wanted = {buffer - (const hw_buffer *)session->buffers->data, from, to - from};
    if (hw_transfer(session->socket, &wanted, sizeof wanted, true) &&
        hw_transfer(session->socket, snapshot.bytes, snapshot.size, false))
        hw_transfer(session->socket, snapshot.tags, snapshot.size, false);
    return snapshot;
}
