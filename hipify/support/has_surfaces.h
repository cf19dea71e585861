// Tells arrays.h, in all files of the program, that it has surfaces. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_HAS_SURFACES_H
#define HW_SUPPORT_HAS_SURFACES_H
#ifndef __HIP_DEVICE_COMPILE__
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) int hw_program_has_surfaces = 1;
#ifdef __cplusplus
}
#endif
#endif
#endif
