// The standard headers that nvcc includes before every file. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_STANDARD_H
#define HW_SUPPORT_STANDARD_H
#ifdef __HIP__
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#endif
#endif
