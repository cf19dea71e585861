// For functions of both the host and the device, in headers that need no HIP. Written by hipwright;
// MIT licence.
#ifndef HW_SUPPORT_SIDES_H
#define HW_SUPPORT_SIDES_H
#ifdef __HIP__
#define HW_ON_BOTH_SIDES __attribute__((host, device))
#else
#define HW_ON_BOTH_SIDES
#endif
#endif
