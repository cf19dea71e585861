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
#define HW_DEVICES_VARIABLE "HIPWRIGHT_DEVICE_COUNT"
#define HW_CHANNEL_VARIABLE "HIPWRIGHT_CHANNEL" // a socket to `verify`: its descriptor, or @NAME
#define HW_VERIFYING_VARIABLE "HIPWRIGHT_VERIFYING" // the device that `verify` builds and runs for

// Under `run` and `verify` of a command: the folder that gets what Python installs for the device.
#define HW_PACKAGES_VARIABLE "HIPWRIGHT_PACKAGES"
#define HW_DONE_TESTS_VARIABLE "HIPWRIGHT_DONE_TESTS" // a file of names, each with a NUL after it

#define HW_OUTPUTS_VARIABLE "HIPWRIGHT_OUTPUTS"     // a folder for what the program prints
#define HW_OWN_FILES_VARIABLE "HIPWRIGHT_OWN_FILES" // if set, the files that it writes go there too
#define HW_OTHER_MACHINE_VARIABLE "HIPWRIGHT_OTHER_MACHINE" // if set, other clocks and properties

// What the device is called wherever programs are compared.
#define HW_COMPARED_DEVICE_NAME "hipwright emulator"

// Every byte of new device and shared memory.
enum { HW_POISON = 0xcd };

// The key of the device code that a device link has joined.
#define HW_RELOCATABLE_KEY "relocatable"

// Exit statuses that are the emulator's and not the program's.
enum {
    HW_STATUS_RACE = 66,
    HW_STATUS_UNMODELLED = 69,
    HW_STATUS_FAULT = 70,
    HW_STATUS_TIMEOUT = 124,
};

// A message is a 64-bit length and a GVariant of this type, which holds:
//   - its kind, and a kernel's name and place;
//   - its position, and the lowest one of the work that still waits, or UINT64_MAX;
//   - the number of launches by libraries so far, and its traits;
//   - what the kernel has printed;
//   - buffers: a name by the kernel's arguments, one by size and age, whether the host can read it,
//     address, size, start and end of what was written;
//   - races: buffer, description.
// At a checkpoint the program then answers requests until it is told to go on.
#define HW_BUFFER_TYPE "(ssbtttt)"
#define HW_MESSAGE_TYPE "(usstttuaya" HW_BUFFER_TYPE "a(ss))"

typedef enum {
    HW_CHECKPOINT_LAUNCH, // one of the program's own kernels has finished
    HW_CHECKPOINT_COPY,   // the host is about to receive the one buffer
    HW_CHECKPOINT_TEST,   // a test has ended; the name is its outcome, the text what it printed
    HW_CHECKPOINT_STOP,   // the emulator ends the program; the name holds the reason
    HW_CHECKPOINT_END,    // never sent: the program has closed the channel
    // The program goes on at once after these.
    HW_NEWS_OF_REFUSAL, // the name says which call has failed, and why
    HW_NEWS_OF_OUTPUT,  // the printed text is a path or nothing, a NUL, and the file that has it
    HW_NEWS_OF_DEVICE,  // the name is the device's
    HW_NEWS_OF_TEST,    // the test of this name begins
} hw_checkpoint_kind;

// Streams may run work in another order than it was issued in. A position counts the program's own
// launches up to that work, and below these bits the asynchronous copies to the host since the
// last, from after the number that all other copies have.
enum { HW_COPY_BITS = 24, HW_PLAIN_COPY = 1 };

enum {
    HW_IS_TYPED = 1,        // tags are known, and so is what was written
    HW_CAN_REPEAT = 2,      // it takes HW_TRY
    HW_MAY_VARY = 4,        // the launch had atomics, volatile accesses or races
    HW_READS_UNWRITTEN = 8, // it read memory that nothing had written
    HW_IS_OF_LIBRARY = 16,  // only kernels of libraries wrote what is copied
    HW_IS_OF_HOST = 32,     // the host itself did, and it is no more than a description
};

enum { HW_LARGEST_DESCRIPTION = 256 };

typedef enum {
    HW_GO_ON,
    HW_READ,   // answered with `size` bytes of the buffer, then with their tags
    HW_WRITE,  // followed by bytes and tags; those whose tag is HW_KEEP stay as they are
    HW_TRY,    // does the work again in a copy of the process; see below
    HW_DIGEST, // answered with the hw_digest of `size` bytes, if their tags are known
} hw_request_kind;

typedef struct {
    uint64_t hash[2];              // of the bytes as they are, and their tags
    uint64_t unwritten, from_host; // numbers of bytes
} hw_digest;

enum { HW_KEEP = 0xff };

// HW_TRY has one of these as its `buffer`, and a number from 1 on as its `offset`. The answer is
// UINT64_MAX if the trial has failed. Otherwise it is a length and the printed text, and HW_READ
// shows the trial's results until HW_GO_ON ends the trial.
typedef enum { HW_OTHER_ROUNDING, HW_OTHER_SCHEDULE, HW_OTHER_POISON } hw_trial_kind;

typedef struct {
    uint64_t kind, buffer, offset, size;
} hw_channel_request;

// HW_READ shows a pointer as this bit and its offset in its allocation, or as this bit alone.
#define HW_POINTER_MARK (UINT64_C(1) << 62)

static inline uint64_t hw_mixed(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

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
