// What CUDA's Thrust includes along the way, and rocThrust does not. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_THRUST_H
#define HW_SUPPORT_THRUST_H
#if defined(__HIP__) && __has_include(<thrust/system/hip/config.h>)
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#endif
#endif
