// Streams and events. Work is done as it is issued, so there is never anything to wait for.
#include "emulator/api/api.h"

#include <time.h>

struct Stream {
    unsigned flags;
    int priority;
};

struct Event {
    unsigned flags;
    bool recorded;
    timespec time;
};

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
    return flags > GPU(StreamNonBlocking) ? finish(HW_INVALID_VALUE)
                                          : create(stream, {flags, priority < 0 ? -1 : 0});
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
    return IN_STREAM(stream, api_DeviceSynchronize());
}
API(StreamQuery, Stream *stream) {
    return api_StreamSynchronize(stream);
}
API(StreamWaitEvent, Stream *stream, Event *event, unsigned) {
    return IN_STREAM(stream, check_event(event));
}
API(StreamIsCapturing, Stream *stream, int *status) {
    return IN_STREAM(stream, give(status, 0));
}
API(StreamGetDevice, Stream *stream, int *device) {
    return IN_STREAM(stream, give(device, 0));
}

API(StreamGetFlags, Stream *stream, unsigned *flags) {
    return IN_STREAM(stream, give(flags, hw_emu_handle_is_live(stream) ? stream->flags : 0));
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
API(GetStreamDeviceId, Stream *) {
    return 0;
}
#endif

API(LaunchHostFunc, Stream *stream, void (*function)(void *), void *data) {
    int status = api_StreamSynchronize(stream);
    if (status == HW_SUCCESS)
        function(data);
    return status;
}

API(StreamAddCallback, Stream *stream, void (*callback)(Stream *, int, void *), void *data,
    unsigned) {
    int status = api_StreamSynchronize(stream);
    if (status != HW_INVALID_HANDLE)
        callback(stream, status, data);
    return status;
}

API(EventCreateWithFlags, Event **event, unsigned flags) {
    return create(event, {flags, false, {}});
}
API(EventCreate, Event **event) {
    return api_EventCreateWithFlags(event, 0);
}
API(EventDestroy, Event *event) {
    return destroy(event);
}
API(EventSynchronize, Event *event) {
    return check_event(event) ?: api_DeviceSynchronize();
}
API(EventQuery, Event *event) {
    return api_EventSynchronize(event);
}

API(EventRecord, Event *event, Stream *stream) {
    int status = IN_STREAM(stream, check_event(event));
    if (status == HW_SUCCESS)
        event->recorded = clock_gettime(CLOCK_MONOTONIC, &event->time) == 0;
    return status;
}

API(EventRecordWithFlags, Event *event, Stream *stream, unsigned) {
    return api_EventRecord(event, stream);
}

API(EventElapsedTime, float *milliseconds, Event *start, Event *end) {
    if (!hw_emu_handle_is_live(start) || !hw_emu_handle_is_live(end) || !start->recorded ||
        !end->recorded || ((start->flags | end->flags) & GPU(EventDisableTiming)))
        return finish(HW_INVALID_HANDLE);
    return give(milliseconds, (end->time.tv_sec - start->time.tv_sec) * 1e3 +
                                  (end->time.tv_nsec - start->time.tv_nsec) / 1e6);
}
