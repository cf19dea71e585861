// The vector add as a loop in C.
#include "sizes.h"

__attribute__((noinline)) void add(const float *a, const float *b, float *out, int count) {
    for (int i = 0; i < count; i++)
        out[i] = a[i] + b[i];
}

int main(void) {
    static float a[ELEMENTS], b[ELEMENTS], out[ELEMENTS];
    fill(a, b);
    MEASURE_ADD(out, add(a, b, out, ELEMENTS));
}
