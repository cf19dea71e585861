/* What a test is given, and how it ends. */
#pragma once

#include "../../kernels/multi_tensor.h"
#include "../../kernels/rnn.h"
#include "../../runtime_shim/backend.h"

typedef struct bench {
    hw_context context;
    hw_stream *stream;
    hw_properties properties;
    bool guards; /* tensors have poisoned bytes after them; off for tools that check bounds */
} bench;

typedef struct named_test {
    const char *name;
    void (*run)(const bench *on);
} named_test;

/* Each ends with a NULL name. */
extern const named_test shim_tests[], argument_tests[], cholesky_tests[];

static const hw_context host = {HW_CPU, 0};

/* These end the current test. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void skip(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(condition) ((condition) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #condition))
#define MUST(call) ((call) == HW_OK ? (void)0 : fail("%s: %s", #call, hw_last_error()))
#define REFUSED(call, status, words) check_refused(call, status, words, #call)
void check_refused(hw_status got, hw_status wanted, const char *words, const char *call);

/* These are released when the test ends. */
void *test_alloc(hw_context context, size_t bytes);
void *test_upload(hw_context context, const void *data, size_t bytes);
hw_stream *test_stream(hw_context context, uint32_t flags);
hw_event *test_event(hw_context context);

/* Skips the test unless the device has twice this much memory. */
void need_memory(const bench *on, uint64_t bytes);
