// The inverse functions that nvcc gives the host undo those of the C library.
#include <cstdio>
int main() {
    int wrong = 0;
    for (double x = -2.75; x < 3; x += 0.25) {
        wrong += fabs(erfinv(erf(x)) - x) > 1e-11 || fabs(erfcinv(erfc(x)) - x) > 1e-11;
        wrong += fabs(normcdfinv(normcdf(x)) - x) > 1e-11 || fabsf(erfinvf(erff(x / 4)) - x / 4) > 1e-6;
        wrong += fabs(sinpi(x) - sin(M_PI * x)) > 1e-14 || fabs(cospi(x) - cos(M_PI * x)) > 1e-14;
    }
    wrong += erfinv(1.0) != INFINITY || erfcinv(2.0) != -INFINITY || !isnan(erfinv(2.0)) || sinpi(1e15) != 0;
    puts(wrong ? "FAIL" : "PASS");
}
