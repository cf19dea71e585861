// Lets the program's own overloads win over HIP's. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_PREFERRED_H
#define HW_SUPPORT_PREFERRED_H
// HIP has operators for vector types, and overloads of some functions, that CUDA leaves to the
// program. With this attribute the program's are distinct functions, and are chosen in a tie.
#if defined(__clang__) && defined(__cplusplus)
#define HW_SECOND __attribute__((enable_if(true, "")))
#define HW_PREFERRED HW_SECOND HW_SECOND
#else
#define HW_SECOND
#define HW_PREFERRED
#endif
#endif
