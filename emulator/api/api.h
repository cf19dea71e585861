// Stand-ins for the runtime APIs of CUDA and HIP. They are compiled against the user's own
// headers, whose structures and enumerations change from release to release.
#ifndef HW_EMULATOR_API_API_H
#define HW_EMULATOR_API_API_H

#include "emulator/runtime/graphs.h"

#include <string.h>

#define TEXT_OF(name) #name
#define EXPANDED_TEXT_OF(name) TEXT_OF(name)

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define PREFIX "hip"
#define EITHER(cuda, hip) hip
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define PREFIX "cuda"
#define EITHER(cuda, hip) cuda
#endif

constexpr bool amd = EITHER(false, true);

// Defines the function that programs link by the name `symbol`. Its C++ name is another, so that
// it need not repeat the header's declaration to the letter. Protected, each library has its own.
#define DEFINE(result, symbol, name, ...)                                                          \
    __attribute__((visibility("protected"))) result name(__VA_ARGS__) __asm__(symbol);             \
    result name(__VA_ARGS__)

// cudaNAME or hipNAME, which returns through finish().
#define API(name, ...) DEFINE(int, PREFIX #name, api_##name, __VA_ARGS__)

// One that has another name in HIP.
#define API_AS(cuda, hip, ...) DEFINE(int, PREFIX EITHER(#cuda, #hip), api_##cuda, __VA_ARGS__)

static void note_refusal(const char *function, int status);

// Records the outcome of a call as the vendor does. Before HIP 7 a success clears the last error.
static inline int finish(int status, const char *function = __builtin_FUNCTION()) {
    if (status && function && hw_emu_is_compared())
        note_refusal(function, status);
    if (!amd && hw_emu_lasting_error())
        status = hw_emu_lasting_error();
    if (status || EITHER(false, HIP_VERSION_MAJOR < 7))
        *hw_emu_last_error(amd) = status;
    return status;
}

// Stores a result through a pointer that the program passed.
template <typename T, typename V> static inline int give(T *place, V value) {
    if (place)
        *place = static_cast<T>(value);
    return finish(place ? HW_SUCCESS : HW_INVALID_VALUE);
}

// The default, legacy and per-thread streams are 0, 1 and 2.
static inline bool is_stream(const void *stream) {
    return reinterpret_cast<uintptr_t>(stream) <= HW_PER_THREAD_STREAM ||
           hw_emu_handle_is_live(stream);
}

// The asynchronous form of a call is the plain one, made while this names its stream.
static thread_local struct Issuing {
    const hw_stream *stream;
    bool is_asynchronous;
} issuing;

#define IN_STREAM(given, work)                                                                     \
    (is_stream(given) ? ({                                                                         \
        issuing = {static_cast<const hw_stream *>(given), true};                                   \
        int outcome = (work);                                                                      \
        issuing = {};                                                                              \
        outcome;                                                                                   \
    })                                                                                             \
                      : finish(HW_INVALID_HANDLE))

// Calls `issue` with the stream now, or at each launch of the graph that the stream captures.
template <typename Issue>
static void now_or_captured(const hw_stream *stream, hw_node_kind kind, Issue issue) {
    auto again = [](const hw_stream *in, const void *data) {
        now_or_captured(in, HW_CHILD_NODE, *static_cast<const Issue *>(data));
    };
    if (!hw_emu_capture(stream, kind, again, &issue, sizeof issue))
        issue(stream);
}

#endif
