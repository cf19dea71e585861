#include "verify/callers.h"

#include "base/process.h"
#include "emulator/runtime/channel.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 10 };

struct hw_callers {
    char *name;
    GPid command;
    GArray *sockets; // of struct pollfd: the listener, then the programs in order of arrival
};

static struct pollfd *socket_at(const hw_callers *callers, guint index) {
    return &g_array_index(callers->sockets, struct pollfd, index);
}

static void add_socket(hw_callers *callers, int descriptor) {
    g_array_append_vals(callers->sockets, &(struct pollfd){descriptor, POLLIN, 0}, 1);
}

hw_callers *hw_callers_new(void) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat("@hipwright-", unique, NULL);
    struct sockaddr_un address = hw_channel_address(name);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return NULL;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        close(listener);
        return NULL;
    }
    hw_callers *callers = g_new(hw_callers, 1);
    *callers =
        (hw_callers){g_steal_pointer(&name), 0, g_array_new(false, false, sizeof(struct pollfd))};
    add_socket(callers, listener);
    return callers;
}

const char *hw_callers_name(const hw_callers *callers) {
    return callers->name;
}

void hw_callers_follow(hw_callers *callers, GPid command) {
    callers->command = command;
}

static struct ucred peer_of(int descriptor) {
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

// An abstract socket has no permissions of its own.
static void admit(hw_callers *callers) {
    int descriptor = accept4(socket_at(callers, 0)->fd, NULL, NULL, SOCK_CLOEXEC);
    if (descriptor >= 0 && peer_of(descriptor).uid == geteuid())
        add_socket(callers, descriptor);
    else if (descriptor >= 0)
        close(descriptor);
}

static bool has_hung_up(int descriptor) {
    ssize_t count = recv(descriptor, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno != EAGAIN);
}

static bool has_ended(GPid process) {
    siginfo_t state = {0};
    return waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

int hw_callers_next(hw_callers *callers, int milliseconds) {
    gint64 deadline = g_get_monotonic_time() + (gint64)milliseconds * 1000;
    while (milliseconds < 0 || g_get_monotonic_time() < deadline) {
        if (poll(socket_at(callers, 0), callers->sockets->len, LOOK_MILLISECONDS) <= 0) {
            if (has_ended(callers->command))
                break;
            continue;
        }
        for (guint i = 1; i < callers->sockets->len; i++) {
            const struct pollfd *program = socket_at(callers, i);
            if (!program->revents)
                continue;
            if (!has_hung_up(program->fd))
                return program->fd;
            close(program->fd);
            g_array_remove_index(callers->sockets, i--);
        }
        if (socket_at(callers, 0)->revents)
            admit(callers);
    }
    return -1;
}

void hw_callers_free(hw_callers *callers) {
    for (guint i = 0; i < callers->sockets->len; i++) {
        int descriptor = socket_at(callers, i)->fd;
        pid_t program = i && !has_hung_up(descriptor) ? peer_of(descriptor).pid : 0;
        if (program > 0 && program != callers->command)
            hw_process_kill(program);
        close(descriptor);
    }
    g_array_unref(callers->sockets);
    g_free(callers->name);
    g_free(callers);
}
