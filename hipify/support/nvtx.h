// NVTX events over ROCTX, which keeps their text and nothing else. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_NVTX_H
#define HW_SUPPORT_NVTX_H
#if __has_include(<roctracer/roctx.h>)
#include <roctracer/roctx.h>
#include <stdint.h>

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    union {
        const char *ascii;
    } message;
} hw_nvtx_event;

enum { HW_NVTX_TEXT = 1, HW_NVTX_UNUSED = 0, HW_NVTX_EVENT_SIZE = sizeof(hw_nvtx_event) };

static inline const char *hw_nvtx_text(const hw_nvtx_event *event) {
    return event->messageType == HW_NVTX_TEXT ? event->message.ascii : "";
}
#define hw_nvtx_mark(...) roctxMarkA(hw_nvtx_text(__VA_ARGS__))
#define hw_nvtx_push(...) roctxRangePushA(hw_nvtx_text(__VA_ARGS__))
#define hw_nvtx_start(...) roctxRangeStartA(hw_nvtx_text(__VA_ARGS__))

// ROCTX cannot label streams, events or threads.
#define hw_nvtx_name(object, name) ((void)(object), (void)(name))

#endif
#endif
