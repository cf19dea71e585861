// Tells arrays.h, in all files of the program, that it filters textures. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_FILTERS_H
#define HW_SUPPORT_FILTERS_H
#ifndef __HIP_DEVICE_COMPILE__
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) int hw_program_filters = 1;
#ifdef __cplusplus
}
#endif
#endif
#endif
