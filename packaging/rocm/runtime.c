// What the stub of HIP's runtime answers: a program starts, finds no GPU, and can say why.
#include "stub.h"

enum { NO_DEVICE = 100 };

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the compiler calls these
void *__hipRegisterFatBinary(void *binary) {
    return binary;
}
void __hipUnregisterFatBinary(void) {}
void __hipRegisterFunction(void) {}
void __hipRegisterVar(void) {}
void __hipRegisterManagedVar(void) {}
void __hipRegisterSurface(void) {}
void __hipRegisterTexture(void) {}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

int hipInit(void) {
    return NO_DEVICE;
}

int hipGetDeviceCount(int *count) {
    *count = 0;
    return NO_DEVICE;
}

int hipGetLastError(void) {
    return NO_DEVICE;
}
const char *hipGetErrorName(void) {
    return "hipErrorNoDevice";
}
const char *hipGetErrorString(void) {
    return REASON;
}
