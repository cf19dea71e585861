/* Events. */
#include "internal.h"

#include <stdatomic.h>
#include <stdlib.h>

struct hw_event {
    device where;
    void *native;
    atomic_bool recorded;
};

hw_status hw_event_create(hw_context context, hw_event **event) {
    REQUIRE_POINTER(event);
    *event = NULL;
    ENTER();
    device where;
    HW_TRY(device_of(context, &where));
    SELECT(where);
    hw_event *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_host_memory();
    made->where = where;
    const hw_status status = where.backend->event_create(&made->native);
    if (status == HW_OK)
        *event = made;
    else
        free(made);
    return status;
}

hw_status hw_event_destroy(hw_event *event) {
    if (!event)
        return HW_OK;
    GATE(entry);
    const device where = event->where;
    void *native = event->native;
    free(event);
    if (!may_release(entry, where))
        return HW_OK;
    SELECT(where);
    return where.backend->event_destroy(native);
}

hw_status hw_event_record(hw_event *event, hw_stream *stream) {
    ENTER();
    REQUIRE_POINTER(event);
    REQUIRE_POINTER(stream);
    HW_REQUIRE(device_equal(event->where, stream->where),
               "the event belongs to another device than the stream's, %s",
               hw_context_name(stream->context).text);
    SELECT(event->where);
    HW_TRY(event->where.backend->event_record(event->native, stream->native));
    event->recorded = true;
    return HW_OK;
}

hw_status hw_event_query(hw_event *event, bool *done) {
    ENTER();
    REQUIRE_POINTER(event);
    REQUIRE_POINTER(done);
    *done = true;
    SELECT(event->where);
    return event->recorded ? event->where.backend->event_query(event->native, done) : HW_OK;
}

hw_status hw_event_synchronize(hw_event *event) {
    ENTER();
    REQUIRE_POINTER(event);
    SELECT(event->where);
    return event->recorded ? event->where.backend->event_synchronize(event->native) : HW_OK;
}

hw_status hw_event_elapsed(hw_event *start, hw_event *end, double *seconds) {
    ENTER();
    REQUIRE_POINTER(start);
    REQUIRE_POINTER(end);
    REQUIRE_POINTER(seconds);
    HW_REQUIRE(start->recorded && end->recorded && device_equal(start->where, end->where),
               "both events must have been recorded, on one device");
    HW_TRY(hw_event_synchronize(start));
    HW_TRY(hw_event_synchronize(end));
    SELECT(start->where);
    return start->where.backend->event_elapsed(start->native, end->native, seconds);
}

hw_status hw_stream_wait(hw_stream *stream, hw_event *event) {
    ENTER();
    REQUIRE_POINTER(stream);
    REQUIRE_POINTER(event);
    if (!event->recorded || event->where.backend != stream->where.backend)
        return hw_event_synchronize(event);
    SELECT(stream->where);
    return stream->where.backend->stream_wait(stream->native, event->native);
}
