// How a program under the emulator is set up, how it ends, and how it talks to `verify`.
#ifndef HW_EMULATOR_RUNTIME_CHANNEL_H
#define HW_EMULATOR_RUNTIME_CHANNEL_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

// Environment variables.
#define HW_SEED_VARIABLE "HIPWRIGHT_SEED"       // picks a schedule; 0 is the default one
#define HW_THREADS_VARIABLE "HIPWRIGHT_THREADS" // how many threads run blocks
#define HW_CHANNEL_VARIABLE "HIPWRIGHT_CHANNEL" // a socket to `verify`: its descriptor, or @NAME
#define HW_VERIFYING_VARIABLE "HIPWRIGHT_VERIFYING" // the device that `verify` builds and runs for

// The key of the device code that a device link has joined.
#define HW_RELOCATABLE_KEY "relocatable"

// Exit statuses that are the emulator's and not the program's.
enum {
    HW_STATUS_RACE = 66,
    HW_STATUS_UNMODELLED = 69,
    HW_STATUS_FAULT = 70,
    HW_STATUS_TIMEOUT = 124,
};

// At a checkpoint the program sends a 64-bit length and a GVariant of this type: the kind of
// checkpoint; the kernel's name and place; the number of launches by libraries so far; buffers
// (name, address, size, start and end of what was written); races (buffer, description).
// It then answers requests until it is told to go on.
#define HW_CHECKPOINT_TYPE "(ussta(stttt)a(ss))"

typedef enum {
    HW_CHECKPOINT_LAUNCH, // one of the program's own kernels has finished
    HW_CHECKPOINT_COPY,   // the host receives the one buffer
    HW_CHECKPOINT_STOP,   // the emulator ends the program; the name holds the reason
    HW_CHECKPOINT_END,    // never sent: the program has closed the channel
} hw_checkpoint_kind;

// Answered with `size` bytes of the buffer, then with their tags.
typedef struct {
    uint64_t buffer, offset, size;
} hw_excerpt;

#define HW_GO_ON UINT64_MAX // as the buffer of a request

// The abstract address that @NAME stands for.
static inline struct sockaddr_un hw_channel_address(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path + 1, name + 1, sizeof address.sun_path - 2);
    return address;
}

// Sends or receives exactly `size` bytes; false if the other side is gone, or took too long.
static inline bool hw_transfer(int socket, void *data, size_t size, bool sends) {
    for (char *at = (char *)data; size;) {
        ssize_t count = sends ? send(socket, at, size, MSG_NOSIGNAL) : recv(socket, at, size, 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        at += count;
        size -= count;
    }
    return true;
}

#endif
