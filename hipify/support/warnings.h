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
// Two of HIP's operators on vectors are no templates, and would tie with the program's under g++,
// which has no way to prefer one.
#if defined(__cplusplus) && !defined(__clang__)
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR >= 6
#include <iosfwd>
#include <type_traits>
#define friend template <class = void> friend
#include <hip/hip_vector_types.h>
#undef friend
#endif
#endif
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
