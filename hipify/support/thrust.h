// The parts of Thrust that CUDA's Thrust and CUB include along the way, and ROCm's do not. Written
// by hipwright; MIT licence.
#ifndef HW_SUPPORT_THRUST_H
#define HW_SUPPORT_THRUST_H
#if defined(__HIP__) && __has_include(<thrust/system/hip/config.h>)
#include <thrust/advance.h>
#include <thrust/distance.h>
#include <thrust/functional.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/sequence.h>
#include <thrust/system_error.h>
#include <thrust/tabulate.h>
#include <thrust/tuple.h>
#endif
#endif
