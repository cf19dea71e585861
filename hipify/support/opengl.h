// HIP's OpenGL header, which needs the runtime's before it. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_OPENGL_H
#define HW_SUPPORT_OPENGL_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>

#include <hip/hip_gl_interop.h>
#endif
#endif
