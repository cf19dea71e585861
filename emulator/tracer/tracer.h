// `hipwright record` loads this into programs that run on real GPUs. calls.c stands in front of the
// runtime libraries of CUDA and HIP, and tracer.c shows memory as the emulator's runtime does.
#ifndef HW_EMULATOR_TRACER_TRACER_H
#define HW_EMULATOR_TRACER_TRACER_H

#include "emulator/runtime/client.h"

#pragma GCC visibility push(hidden)

// The function `symbol` of the runtime library that the code at `caller` is linked with.
void *hw_vendors(const char *symbol, const void *caller);

void hw_trace_kernel(const void *handle, const char *name);
void hw_trace_alias(const void *handle, const void *known);

typedef enum { HW_ON_DEVICE, HW_MANAGED, HW_PINNED } hw_place;
void hw_trace_allocation(void *address, size_t size, hw_place place);
void hw_trace_allocation_in(void *address, size_t size, void *stream);
void hw_trace_release(const void *address);

// These stand around a launch of the kernel `handle`, or of a graph for NULL. The second returns
// `status`.
bool hw_trace_before_launch(const void *handle, void *stream);
int hw_trace_after_launch(const void *handle, bool is_traced, int status);

// After a copy of `size` bytes has been issued in `stream`. No `from` stands for a variable.
void hw_trace_copy(const void *to, const void *from, size_t size, bool is_asynchronous,
                   void *stream);

#pragma GCC visibility pop

#endif
