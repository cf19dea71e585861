// Shows how much each result owes to rounding. In a trial, every operation that is not exact is off
// by some more, up or down. What is computed exactly, such as a count, stays as it is.
#include "emulator/runtime/runtime.h"

#include <math.h>

uint64_t hw_emu_blurring;

// A hundredth of the tolerances of verify/values.c: about 16 roundings of a float.
static const double of_float = 1e-6, of_double = 1e-11;
// Vendors' functions and libraries differ by more than one rounding.
static const double of_functions = 4;

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

// The same operands always give the same error, and each even trial the opposite of the one before.
static double error_for(uint64_t key, bool in_double) {
    uint64_t random = hw_mixed(key + hw_mixed((hw_emu_blurring + 1) / 2));
    double size = (in_double ? of_double : of_float) * (0.5 + (double)(random >> 11) * 0x1p-54);
    return (random ^ hw_emu_blurring) & 1 ? size : -size;
}

static bool is_exact_sum(double a, double b, double sum) {
    return sum - a == b && sum - b == a;
}

// What a rounding error is relative to; 0 if there is none.
static double uncertainty(hw_rounding how, bool in_double, double r, double a, double b, double c) {
    double product = in_double ? a * b : (float)(a * b);
    switch (how) {
    case HW_BY_SUM:
        return is_exact_sum(a, b, r) ? 0 : fabs(r);
    case HW_BY_PRODUCT:
        return fma(a, b, -r) == 0 ? 0 : fabs(r);
    case HW_BY_QUOTIENT:
        return fma(r, b, -a) == 0 ? 0 : fabs(r);
    case HW_BY_FUSION:
        return fma(a, b, -product) != 0      ? MAX(fabs(product), fabs(r))
               : is_exact_sum(product, c, r) ? 0
                                             : fabs(r);
    case HW_BY_FUNCTION:
        return of_functions * fabs(r);
    default:
        return of_functions * a;
    }
}

double hw_emu_blur(uint32_t how, double result, double a, double b, double c) {
    bool in_double = how & HW_IN_DOUBLE;
    double size =
        isfinite(result) ? uncertainty(how & ~HW_IN_DOUBLE, in_double, result, a, b, c) : 0;
    uint64_t key = hw_mixed(bits_of(result)) + bits_of(a) + bits_of(b) + bits_of(c);
    return size > 0 && isfinite(size) ? result + size * error_for(key, in_double) : result;
}

#define BLUR_STORED(Real, in_double, largest_count)                                                \
    do {                                                                                           \
        Real x;                                                                                    \
        memcpy(&x, region->base + at, sizeof x);                                                   \
        if (isfinite(x) && (x != (Real)(int64_t)x || fabs((double)x) > (largest_count)))           \
            x += (Real)(of_functions * (fabs((double)x) + region->library_scale) *                 \
                        error_for(at, in_double));                                                 \
        memcpy(region->base + at, &x, sizeof x);                                                   \
    } while (0)

// The other vendor's library takes other steps, so no trial of this one's would tell.
void hw_blur_results_of_libraries(hw_region *region) {
    for (size_t at = 0; region->has_library_results && at + sizeof(float) <= region->size; at++)
        if (region->tags[at] == (HW_TAG(HW_TYPE_FLOAT, 0) | HW_TAG_OF_LIBRARY))
            BLUR_STORED(float, false, 0x1p24);
        else if (region->tags[at] == (HW_TAG(HW_TYPE_DOUBLE, 0) | HW_TAG_OF_LIBRARY) &&
                 at + sizeof(double) <= region->size)
            BLUR_STORED(double, true, 0x1p53);
}
