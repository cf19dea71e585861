// The parts of the standard library that stand for what Thrust and cooperative groups bring of
// libcu++. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BROUGHT_H
#define HW_SUPPORT_BROUGHT_H
#ifdef __cplusplus
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>
#endif
#endif
