// Streams and events. To ask whether work is complete makes it so.
#include "emulator/api/api.h"

#include <stdlib.h>
#include <time.h>

using Stream = hw_stream;

struct Event {
    unsigned flags;
    uint64_t work; // that records it, or 0
    timespec time;
    hw_capture captured;
};

template <typename Function> static uint64_t enqueue(const Stream *stream, Function function) {
    void *data = memcpy(malloc(sizeof function), &function, sizeof function);
    return hw_emu_enqueue(stream, {[](void *given) { (*static_cast<Function *>(given))(); }, data});
}

static int wait_for(uint64_t work) {
    hw_emu_complete(work);
    hw_emu_synchronized();
    return finish(HW_SUCCESS);
}

template <typename T> static int create(T **handle, T value) {
    if (handle)
        *(*handle = static_cast<T *>(hw_emu_handle_new(sizeof value))) = value;
    return finish(handle ? HW_SUCCESS : HW_INVALID_VALUE);
}

static int destroy(void *handle) {
    return finish(hw_emu_handle_free(handle) ? HW_SUCCESS : HW_INVALID_HANDLE);
}

static int check_event(const Event *event) {
    return finish(hw_emu_handle_is_live(event) ? HW_SUCCESS : HW_INVALID_HANDLE);
}

API(StreamCreateWithPriority, Stream **stream, unsigned flags, int priority) {
    return flags > GPU(StreamNonBlocking)
               ? finish(HW_INVALID_VALUE)
               : create(stream,
                        {hw_emu_new_stream(), !flags, priority < 0 ? -1 : 0, *hw_emu_device()});
}

API(StreamCreateWithFlags, Stream **stream, unsigned flags) {
    return api_StreamCreateWithPriority(stream, flags, 0);
}
API(StreamCreate, Stream **stream) {
    return api_StreamCreateWithFlags(stream, 0);
}
API(StreamDestroy, Stream *stream) {
    return destroy(stream);
}
API(StreamSynchronize, Stream *stream) {
    return IN_STREAM(stream,
                     finish(hw_emu_capture_refuse(stream)) ?: wait_for(hw_emu_enqueue(stream, {})));
}
API(StreamQuery, Stream *stream) {
    return api_StreamSynchronize(stream);
}
API(StreamWaitEvent, Stream *stream, Event *event, unsigned) {
    int status = IN_STREAM(stream, check_event(event));
    if (status == HW_SUCCESS && event->captured.graph)
        hw_emu_capture_follow(stream, event->captured, false);
    else if (status == HW_SUCCESS)
        now_or_captured(stream, HW_WAIT_NODE, [=](const Stream *in) {
            hw_emu_enqueue(in, {nullptr, nullptr, event->work});
        });
    return status;
}
API(StreamGetDevice, Stream *stream, int *device) {
    return IN_STREAM(
        stream, give(device, hw_emu_handle_is_live(stream) ? stream->device : *hw_emu_device()));
}

API(StreamGetFlags, Stream *stream, unsigned *flags) {
    return IN_STREAM(stream, give(flags, hw_emu_handle_is_live(stream) && !stream->is_blocking));
}

API(StreamGetPriority, Stream *stream, int *priority) {
    return IN_STREAM(stream, give(priority, hw_emu_handle_is_live(stream) ? stream->priority : 0));
}

API(DeviceGetStreamPriorityRange, int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -1;
    return finish(HW_SUCCESS);
}

#ifdef __HIP_PLATFORM_AMD__
API(GetStreamDeviceId, Stream *stream) {
    return hw_emu_handle_is_live(stream) ? stream->device : *hw_emu_device();
}
#endif

API(LaunchHostFunc, Stream *stream, void (*function)(void *), void *data) {
    int status = IN_STREAM(stream, finish(HW_SUCCESS));
    if (status == HW_SUCCESS)
        now_or_captured(stream, HW_HOST_NODE, [=](const Stream *in) {
            enqueue(in, [=] {
                if (!hw_emu_is_ending() && !hw_emu_lasting_error())
                    function(data);
            });
        });
    return status;
}

API(StreamAddCallback, Stream *stream, void (*callback)(Stream *, int, void *), void *data,
    unsigned) {
    int status = IN_STREAM(stream, finish(hw_emu_capture_refuse(stream)));
    if (status != HW_INVALID_HANDLE && status != HW_CAPTURE_UNSUPPORTED)
        enqueue(stream, [=] {
            if (!hw_emu_is_ending())
                callback(stream, hw_emu_lasting_error(), data);
        });
    return status;
}

API(EventCreateWithFlags, Event **event, unsigned flags) {
    return create(event, {flags, 0, {}, {}});
}
API(EventCreate, Event **event) {
    return api_EventCreateWithFlags(event, 0);
}
API(EventDestroy, Event *event) {
    return destroy(event);
}
API(EventSynchronize, Event *event) {
    return check_event(event) ?: wait_for(event->work);
}
API(EventQuery, Event *event) {
    return api_EventSynchronize(event);
}

// A program that is compared must read its clock in the same order whenever its work runs.
static void record(Event *event, const Stream *stream) {
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->captured = {};
    event->work = enqueue(stream, [=] {
        if (!hw_emu_is_compared())
            clock_gettime(CLOCK_MONOTONIC, &event->time);
    });
}

// While a stream captures, an event only marks its place, unless it is external.
API(EventRecordWithFlags, Event *event, Stream *stream, unsigned is_external) {
    int status = IN_STREAM(stream, check_event(event));
    if (status == HW_SUCCESS &&
        (is_external || !(event->captured = hw_emu_capture_mark(stream)).graph))
        now_or_captured(stream, HW_RECORD_NODE, [=](const Stream *in) { record(event, in); });
    return status;
}

API(EventRecord, Event *event, Stream *stream) {
    return api_EventRecordWithFlags(event, stream, 0);
}

API(EventElapsedTime, float *milliseconds, Event *start, Event *end) {
    if (!hw_emu_handle_is_live(start) || !hw_emu_handle_is_live(end) || !start->work ||
        !end->work || ((start->flags | end->flags) & GPU(EventDisableTiming)))
        return finish(HW_INVALID_HANDLE);
    hw_emu_complete(start->work);
    hw_emu_complete(end->work);
    return give(milliseconds, (end->time.tv_sec - start->time.tv_sec) * 1e3 +
                                  (end->time.tv_nsec - start->time.tv_nsec) / 1e6);
}
