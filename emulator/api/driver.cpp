// The driver API's devices, contexts, memory and streams. A context is its device.
#include "emulator/api/api.h"

#ifndef __HIP_PLATFORM_AMD__
#include <cuda.h>
#endif

// cuNAME, with the version that the header gives it, or hipNAME.
#define DRIVER_AS(cuda, hip, ...)                                                                  \
    DEFINE(int, EITHER(EXPANDED_TEXT_OF(cu##cuda), "hip" #hip), driver_##cuda, __VA_ARGS__)
#define DRIVER(name, ...) DRIVER_AS(name, name, __VA_ARGS__)

struct Context {
    int device;
};

static thread_local struct {
    Context *stack[64];
    int depth;
} contexts;

DRIVER(Init, unsigned flags) {
    return flags ? HW_INVALID_VALUE : HW_SUCCESS;
}
DRIVER(DeviceGet, int *device, int number) {
    return check_device(number) ?: give(device, number);
}
DRIVER(DeviceTotalMem, size_t *bytes, int device) {
    return check_device(device) ?: give(bytes, HW_DEVICE_BYTES);
}
DRIVER(DeviceComputeCapability, int *major, int *minor, int device) {
    return check_device(device) ?: give(major, major_version) ?: give(minor, minor_version);
}

DRIVER(DeviceGetName, char *name, int size, int device) {
    Properties properties;
    describe(properties);
    snprintf(name, size, "%s", properties.name);
    return check_device(device);
}

DRIVER(CtxPushCurrent, Context *context) {
    if (!hw_emu_handle_is_live(context) || contexts.depth == 64)
        return finish(HW_INVALID_VALUE);
    contexts.stack[contexts.depth++] = context;
    return api_SetDevice(context->device);
}

DRIVER(DevicePrimaryCtxRetain, Context **context, int device) {
    static Context *primary[HW_MOST_DEVICES];
    return check_device(device) ?: (primary[device] ? HW_SUCCESS : create(&primary[device], {device})) ?: give(context, primary[device]);
}

DRIVER(CtxGetCurrent, Context **context) {
    return contexts.depth ? give(context, contexts.stack[contexts.depth - 1])
                          : driver_DevicePrimaryCtxRetain(context, *hw_emu_device());
}

// HIP stays on the device that it was on.
DRIVER(CtxPopCurrent, Context **context) {
    constexpr int invalid_context = 201;
    if (!contexts.depth)
        return finish(invalid_context);
    contexts.depth--;
    if (context)
        *context = contexts.stack[contexts.depth];
    return amd || !contexts.depth ? finish(HW_SUCCESS)
                                  : api_SetDevice(contexts.stack[contexts.depth - 1]->device);
}

DRIVER(CtxSetCurrent, Context *context) {
    contexts.depth -= contexts.depth > 0;
    return context ? driver_CtxPushCurrent(context) : finish(HW_SUCCESS);
}

#if EITHER(CUDA_VERSION >= 13000, 0)
DRIVER(CtxCreate, Context **context, void *, unsigned, int device) {
#else
DRIVER(CtxCreate, Context **context, unsigned, int device) {
#endif
    return check_device(device) ?: create(context, {device}) ?: driver_CtxPushCurrent(*context);
}

DRIVER(CtxDestroy, Context *context) {
    hw_emu_complete_all();
    contexts.depth -= contexts.depth && contexts.stack[contexts.depth - 1] == context;
    return destroy(context);
}

DRIVER(CtxGetDevice, int *device) {
    return api_GetDevice(device);
}
DRIVER(DevicePrimaryCtxRelease, int device) {
    return check_device(device);
}
DRIVER(DevicePrimaryCtxGetState, int device, unsigned *flags, int *is_active) {
    return check_device(device) ?: api_GetDeviceFlags(flags) ?: give(is_active, 1);
}
DRIVER(MemAllocPitch, void **address, size_t *pitch, size_t width, size_t height, unsigned) {
    return api_MallocPitch(address, pitch, width, height);
}
DRIVER(MemAllocHost, void **address, size_t size) {
    return api_MallocHost(address, size);
}

#define COPY(name, direction)                                                                      \
    DRIVER(name, void *to, const void *from, size_t size) {                                        \
        return api_Memcpy(to, from, size, GPU(Memcpy##direction));                                 \
    }                                                                                              \
    DRIVER(name##Async, void *to, const void *from, size_t size, void *stream) {                   \
        return api_MemcpyAsync(to, from, size, GPU(Memcpy##direction), stream);                    \
    }

COPY(MemcpyHtoD, HostToDevice)
COPY(MemcpyDtoH, DeviceToHost)
COPY(MemcpyDtoD, DeviceToDevice)

#define FILL(name, Element)                                                                        \
    DRIVER(name##Async, void *to, Element value, size_t count, void *stream) {                     \
        return fill(to, 0, value, sizeof value, count, 1, stream);                                 \
    }                                                                                              \
    DRIVER(name, void *to, Element value, size_t count) {                                          \
        return driver_##name##Async(to, value, count, nullptr) ?: api_StreamSynchronize(nullptr);  \
    }

FILL(MemsetD8, uint8_t)
FILL(MemsetD16, uint16_t)
FILL(MemsetD32, uint32_t)

DRIVER_AS(GetErrorName, DrvGetErrorName, int status, const char **name) {
    return give(name, error_of(status).name);
}
DRIVER_AS(GetErrorString, DrvGetErrorString, int status, const char **text) {
    return give(text, error_of(status).text);
}

// HIP has one function for both of these, and CUDA's two take the same arguments.
#ifndef __HIP_PLATFORM_AMD__
#define SAME(driver, runtime)                                                                      \
    __asm__(".globl " EXPANDED_TEXT_OF(cu##driver) "\n.protected " EXPANDED_TEXT_OF(               \
        cu##driver) "\n.set " EXPANDED_TEXT_OF(cu##driver) ", cuda" #runtime);
// clang-format off
SAME(DriverGetVersion, DriverGetVersion) SAME(DeviceGetCount, GetDeviceCount)
SAME(DeviceGetAttribute, DeviceGetAttribute) SAME(DeviceCanAccessPeer, DeviceCanAccessPeer)
SAME(CtxSynchronize, DeviceSynchronize) SAME(CtxSetLimit, DeviceSetLimit) SAME(CtxGetLimit, DeviceGetLimit)
SAME(MemAlloc, Malloc) SAME(MemFree, Free) SAME(MemAllocManaged, MallocManaged) SAME(MemGetInfo, MemGetInfo)
SAME(MemHostAlloc, HostAlloc) SAME(MemFreeHost, FreeHost) SAME(MemHostGetDevicePointer, HostGetDevicePointer)
SAME(MemHostRegister, HostRegister) SAME(MemHostUnregister, HostUnregister)
SAME(MemAllocAsync, MallocAsync) SAME(MemFreeAsync, FreeAsync)
SAME(StreamCreate, StreamCreateWithFlags) SAME(StreamCreateWithPriority, StreamCreateWithPriority)
SAME(StreamDestroy, StreamDestroy) SAME(StreamSynchronize, StreamSynchronize) SAME(StreamQuery, StreamQuery)
SAME(StreamWaitEvent, StreamWaitEvent) SAME(LaunchHostFunc, LaunchHostFunc)
SAME(StreamBeginCapture, StreamBeginCapture) SAME(StreamEndCapture, StreamEndCapture)
SAME(GraphInstantiateWithFlags, GraphInstantiateWithFlags) SAME(GraphLaunch, GraphLaunch)
SAME(GraphDestroy, GraphDestroy) SAME(GraphExecDestroy, GraphExecDestroy)
SAME(EventCreate, EventCreateWithFlags) SAME(EventDestroy, EventDestroy) SAME(EventRecord, EventRecord)
SAME(EventSynchronize, EventSynchronize) SAME(EventQuery, EventQuery) SAME(EventElapsedTime, EventElapsedTime)
SAME(FuncSetAttribute, FuncSetAttribute) SAME(FuncSetCacheConfig, FuncSetCacheConfig)
    // clang-format on

    DRIVER(Memcpy, void *to, const void *from, size_t size) {
    return api_Memcpy(to, from, size, cudaMemcpyDefault);
}
DRIVER(MemcpyAsync, void *to, const void *from, size_t size, void *stream) {
    return api_MemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}
#endif
