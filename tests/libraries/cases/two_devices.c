// A stand-in for HIP's runtime on two devices. As in AMD's, creating or popping a context leaves
// the current device as it is. What that runtime refuses is not defined at all.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
extern "C" {
#endif
static intptr_t stack[8];
static int depth, current, last_error;
static unsigned flags[2];

int hipGetDevice(int *device) { return *device = current, 0; }
int hipSetDevice(int device) { return current = device, 0; }
int hipGetDeviceFlags(unsigned *value) { return *value = flags[current], 0; }
int hipSetDeviceFlags(unsigned value) { return flags[current] = value, 0; }
int hipPeekAtLastError(void) { return last_error; }
int hipGetLastError(void) { int error = last_error; return last_error = 0, error; }
int hipDeviceSynchronize(void) { return 0; }
static int start(unsigned given) { return (int)given; }
int hipGetProcAddress(const char *name, void **function) {
    *function = !strcmp(name, "hipInit") || !strcmp(name, "hipMemcpyHtoD") ? (void *)start : !strcmp(name, "hipDeviceSynchronize") ? (void *)hipDeviceSynchronize : NULL;
    return !*function;
}
int hipDeviceSetCacheConfig(int config) { return config > 3; }
int hipDeviceGetCacheConfig(int *config) { return *config = 0; }
int hipMalloc(void **address, size_t size) { return !(*address = aligned_alloc(256, size)); }
int hipFree(void *address) { return free(address), 0; }
int hipMemsetD8(void *to, unsigned char value, size_t size) { return !memset(to, value, size); }
int hipMemcpyDtoH(void *to, void *from, size_t size) { return !memcpy(to, from, size); }
int hipMemcpyParam2D(void *const *words) { return !memcpy(words[11], words[4], (size_t)words[14]); }
int hipCtxGetDevice(int *device) { return hipGetDevice(device); }
int hipCtxCreate(intptr_t *context, unsigned value, int device) {
    return flags[device] = value, *context = stack[depth++] = device + 1, 0;
}
int hipCtxPushCurrent(intptr_t context) { return current = (stack[depth++] = context) - 1, 0; }
int hipCtxSetCurrent(intptr_t context) { return depth -= depth > 0, hipCtxPushCurrent(context); }
int hipCtxPopCurrent(intptr_t *context) { return depth ? (*context = stack[--depth], 0) : (last_error = 201); }
int hipDevicePrimaryCtxGetState(int device, unsigned *value, int *active) { return *value = 0, *active = device < 2, 0; }
#ifdef __cplusplus
}
#endif
