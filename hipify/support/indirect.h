// The standard headers that CUB, Thrust, libcu++ and cooperative groups bring with them, and ROCm's
// libraries do not. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_INDIRECT_H
#define HW_SUPPORT_INDIRECT_H
#ifdef __cplusplus
#include <cassert>
#include <cfloat>
#include <chrono>
#include <cstring>
#include <ctime>
#include <iterator>
#include <memory>
#if __has_include(<unistd.h>)
#include <unistd.h>
#endif
#endif
#endif
