// Keeps HIP from warning of what CUDA allows. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_WARNINGS_H
#define HW_SUPPORT_WARNINGS_H
// HIP marks its status `nodiscard` and its contexts `deprecated`. Its header is read first, without
// those two words; no warning is switched off.
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#ifdef __cplusplus
#include <array>
#include <cstdlib>
#endif
#include <stdlib.h>
#pragma push_macro("nodiscard")
#pragma push_macro("deprecated")
#undef nodiscard
#undef deprecated
#define nodiscard
#define deprecated(reason)
#include <hip/hip_runtime_api.h>
#pragma pop_macro("nodiscard")
#pragma pop_macro("deprecated")
#endif
#endif
