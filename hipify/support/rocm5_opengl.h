// OpenGL interoperation, in whichever header has it. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ROCM5_OPENGL_H
#define HW_SUPPORT_ROCM5_OPENGL_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>
#if __has_include(<hip/hip_gl_interop.h>)
#include <hip/hip_gl_interop.h>
#endif
#endif
#endif
