#include "verify/session.h"

#include "base/paths.h"
#include "base/process.h"
#include "base/scratch.h"
#include "emulator/run.h"
#include "verify/trace.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1 << 30 };

// What is left of a limit that has run out; 0 would mean no limit.
static const double no_time = 1e-9;

static void free_product(void *data) {
    hw_written *product = data;
    g_free(product->name);
    g_free(product->stored);
    g_bytes_unref(product->bytes);
    g_free(product);
}

void hw_session_init(hw_session *session) {
    *session = (hw_session){.socket = -1,
                            .refusals = hw_texts_new(),
                            .products = g_ptr_array_new_with_free_func(free_product)};
}

// A command's own status does not tell why the emulator has stopped one of its programs.
static void finish(hw_session *session) {
    bool is_stopped = session->callers && session->at && session->at->kind == HW_CHECKPOINT_STOP;
    if (session->callers)
        hw_callers_free(g_steal_pointer(&session->callers));
    else
        close(session->socket);
    if (is_stopped)
        hw_process_kill(session->process);
    session->status = hw_emulated_finish(session->process, session->time_left);
    if (is_stopped)
        session->status =
            strstr(session->at->name, "is not modelled") ? HW_STATUS_UNMODELLED : HW_STATUS_FAULT;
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

static GBytes *receive_bytes(hw_session *session) {
    uint64_t size;
    if (!hw_transfer(session->socket, &size, sizeof size, false) || size > MAX_MESSAGE_BYTES)
        return NULL;
    g_autofree void *data = g_malloc(size);
    return hw_transfer(session->socket, data, size, false)
               ? g_bytes_new_take(g_steal_pointer(&data), size)
               : NULL;
}

static void add_product(hw_session *session, GBytes *paths) {
    g_autoptr(GString) both =
        g_string_new_len(g_bytes_get_data(paths, NULL), (gssize)g_bytes_get_size(paths));
    const char *path = both->str, *stored = path + MIN(strlen(path) + 1, both->len);
    const char *inside = session->folder && *path ? hw_path_below(session->folder, path) : NULL;
    hw_written product = {*path ? g_strconcat("the file ", inside ?: path, NULL)
                                : g_strdup("standard output"),
                          g_strdup(stored), .is_shared = session->folder && *path && !inside};
    g_ptr_array_add(session->products, g_memdup2(&product, sizeof product));
}

bool hw_session_take_news(hw_session *session, const hw_checkpoint *message) {
    if (message->kind == HW_NEWS_OF_REFUSAL)
        hw_add(session->refusals, message->name);
    else if (message->kind == HW_NEWS_OF_OUTPUT && !session->trace)
        add_product(session, message->printed);
    else if (message->kind == HW_NEWS_OF_DEVICE && !session->device_name)
        session->device_name = g_strdup(message->name);
    if (message->kind == HW_NEWS_OF_TEST) {
        g_free(session->test);
        session->test = g_strdup(message->name);
        g_ptr_array_set_size(session->products, 0);
        g_ptr_array_set_size(session->refusals, 0);
    }
    return message->kind > HW_CHECKPOINT_END;
}

void hw_session_collect(hw_session *session) {
    for (guint i = 0; i < session->products->len; i++) {
        hw_written *product = session->products->pdata[i];
        g_autoptr(GMappedFile) file = g_mapped_file_new(product->stored, false, NULL);
        product->bytes =
            file ? g_bytes_new(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                 : NULL;
    }
}

static void receive(hw_session *session) {
    do {
        g_clear_pointer(&session->at, hw_checkpoint_free);
        session->at =
            hw_checkpoint_new(has_message_in_time(session) ? receive_bytes(session) : NULL);
    } while (hw_session_take_news(session, session->at));
    if (session->at->kind < HW_CHECKPOINT_STOP)
        return;
    finish(session);
    hw_session_collect(session);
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

static char **environment_for(const hw_session *session, const char *const *given,
                              bool on_other_machine) {
    char **environment = given ? g_strdupv((char **)given) : g_get_environ();
    environment = g_environ_setenv(environment, HW_OUTPUTS_VARIABLE, session->scratch, true);
    if (!session->folder)
        environment = g_environ_setenv(environment, HW_OWN_FILES_VARIABLE, "1", true);
    return on_other_machine ? g_environ_setenv(environment, HW_OTHER_MACHINE_VARIABLE, "1", true)
                            : environment;
}

static bool start(hw_session *session, const char *executable, const hw_run_options *options,
                  hw_streams *streams, GError **error) {
    if (!open_channel(session, session->folder, streams))
        return hw_fail(error, "open", "a socket");
    session->process = hw_emulated_start(executable, options, *streams, error);
    if (streams->channel >= 0)
        close(streams->channel);
    if (session->process && session->callers)
        hw_callers_follow(session->callers, session->process);
    else if (session->callers)
        hw_callers_free(g_steal_pointer(&session->callers));
    else if (!session->process)
        close(session->socket);
    return session->process;
}

bool hw_session_start(hw_session *session, const hw_comparison *comparison, hw_device device,
                      bool on_other_machine, GError **error) {
    const char *input = comparison->input ? comparison->input : "/dev/null";
    hw_session_init(session);
    session->time_left = comparison->run.timeout;
    session->folder =
        comparison->folders[device] ? realpath(comparison->folders[device], NULL) : NULL;
    if (!(session->scratch = hw_scratch_folder(error)))
        return false;
    g_auto(GStrv) environment =
        environment_for(session, comparison->environments[device], on_other_machine);
    if (comparison->done_tests)
        environment =
            g_environ_setenv(environment, HW_DONE_TESTS_VARIABLE, comparison->done_tests, true);
    hw_run_options options = comparison->run;
    options.folder = session->folder;
    options.environment = (const char *const *)environment;
    hw_streams streams = {-1, -1, -1, NULL};
    if (!comparison->is_in_foreground) {
        if ((streams.input = open(input, O_RDONLY | O_CLOEXEC)) < 0)
            return hw_fail(error, "open", input);
        streams.output =
            comparison->shows_output ? dup(STDERR_FILENO) : open("/dev/null", O_WRONLY | O_CLOEXEC);
    }
    bool has_started = start(session, comparison->executables[device], &options, &streams, error);
    close(streams.input);
    close(streams.output);
    if (has_started)
        receive(session);
    return has_started;
}

static bool ask(hw_session *session, hw_channel_request request) {
    return hw_transfer(session->socket, &request, sizeof request, true);
}

void hw_session_release(hw_session *session) {
    if (session->process && !session->is_released)
        ask(session, (hw_channel_request){.kind = HW_GO_ON});
    session->is_released = true;
}

void hw_session_advance(hw_session *session) {
    if (session->at)
        session->library_launches = MAX(session->library_launches, session->at->library_launches);
    if (session->trace)
        hw_trace_advance(session);
    if (!session->process)
        return;
    hw_session_release(session);
    session->is_released = false;
    receive(session);
}

void hw_session_close(hw_session *session) {
    g_clear_pointer(&session->at, hw_checkpoint_free);
    if (session->process) {
        hw_process_kill(session->process);
        session->time_left = 0;
        finish(session);
    }
    if (session->scratch)
        hw_remove_scratch(session->scratch);
    g_clear_pointer(&session->trace, hw_trace_free);
    g_clear_pointer(&session->refusals, g_ptr_array_unref);
    g_clear_pointer(&session->products, g_ptr_array_unref);
    g_free(session->scratch);
    g_free(session->folder);
    g_free(session->device_name);
    g_free(session->test);
}

static uint64_t index_of(const hw_checkpoint *checkpoint, const hw_buffer *buffer) {
    return buffer - (const hw_buffer *)checkpoint->buffers->data;
}

// A program that has died meanwhile reads as never written.
hw_snapshot hw_session_read(hw_session *session, const hw_checkpoint *checkpoint,
                            const hw_buffer *buffer, uint64_t from, uint64_t to) {
    hw_snapshot part = {g_malloc0(to - from + 1), g_malloc0(to - from + 1), to - from, from,
                        buffer->address + from};
    if (checkpoint->is_kept) {
        memcpy(part.bytes, buffer->kept.bytes + from, part.size);
        memcpy(part.tags, buffer->kept.tags + from, part.size);
    } else if (ask(session,
                   (hw_channel_request){HW_READ, index_of(checkpoint, buffer), from, part.size}) &&
               hw_transfer(session->socket, part.bytes, part.size, false)) {
        hw_transfer(session->socket, part.tags, part.size, false);
    }
    return part;
}

void hw_session_ask_digest(hw_session *session, const hw_buffer *buffer, uint64_t from,
                           uint64_t to) {
    ask(session, (hw_channel_request){HW_DIGEST, index_of(session->at, buffer), from, to - from});
}

bool hw_session_digest(hw_session *session, hw_digest *digest) {
    return hw_transfer(session->socket, digest, sizeof *digest, false);
}

void hw_session_write(hw_session *session, const hw_buffer *buffer, const hw_snapshot *changes) {
    if (ask(session, (hw_channel_request){HW_WRITE, index_of(session->at, buffer), changes->offset,
                                          changes->size}) &&
        hw_transfer(session->socket, changes->bytes, changes->size, true))
        hw_transfer(session->socket, changes->tags, changes->size, true);
}

hw_checkpoint *hw_session_keep(hw_session *session) {
    hw_checkpoint *checkpoint = g_steal_pointer(&session->at);
    HW_EACH_BUFFER (buffer, checkpoint)
        if (!checkpoint->is_kept)
            buffer->kept = hw_session_read(session, checkpoint, buffer, 0, buffer->size);
    checkpoint->is_kept = true;
    return checkpoint;
}

GBytes *hw_session_try(hw_session *session, hw_trial_kind kind, unsigned number) {
    return ask(session, (hw_channel_request){HW_TRY, kind, number, 0}) ? receive_bytes(session)
                                                                       : NULL;
}

void hw_session_end_trial(hw_session *session) {
    ask(session, (hw_channel_request){.kind = HW_GO_ON});
}
