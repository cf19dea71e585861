// Bessel functions against the host's C library, and the signs of zeros.
#include <cmath>
#include <cstdio>
#include <cstring>
constexpr int ORDERS = 40, POINTS = 12;
const double points[POINTS] = {1e-3, 0.1, -0.5, 1, 2.4, 3, 7.99, -8, 20.5, 39, 41, 300.7};
struct Results {
    double x[POINTS], first[ORDERS][POINTS], second[ORDERS][POINTS];
    float narrow[ORDERS][POINTS];
    int failures;
};

__global__ void bessel(Results *r) {
    int order = threadIdx.x, i = blockIdx.x;
    r->first[order][i] = jn(order, r->x[i]);
    r->second[order][i] = yn(order, fabs(r->x[i]));
    r->narrow[order][i] = jnf(order, r->x[i]);
}

template <class Real> __host__ __device__ bool is(Real found, double expected) {
    return found == expected && signbit(found) == signbit(expected);
}
#define CHECK(condition) ((condition) ? 0 : (printf("line %d\n", __LINE__), ++r->failures))

template <class Real> __global__ void edges(Results *r, Real zero, int two) {
    Real one = zero + 1, sine, cosine;
    CHECK(is(sinpi(one), 0.0) && is(sinpi(-one), -0.0) && is(cospi(one / 2), 0.0) && is(cospif(2.5f * one), 0.0));
    sincospi(one, &sine, &cosine);
    CHECK(is(sine, 0.0) && cosine == -1);
    CHECK(is(j1(-zero), -0.0) && is(normcdfinv(one / 2), 0.0));
    CHECK(cyl_bessel_i1(-20 * one) == -cyl_bessel_i1(20 * one));
    CHECK(isnan(jn(-two, one)) && isnan(yn(-two, one)) && isnan(yn(two, -one)));
    CHECK(yn(two + 1, zero) == -INFINITY && jn(two, one / zero) == 0);
    CHECK(is(fmin(zero, -zero), -0.0) && is(fmin(-zero, zero), -0.0) && is(fmax(-zero, zero), 0.0) && is(fmax(zero, -zero), 0.0));
    float sides[] = {0x3p100f * (float)one, 0x4p100f};
    double small[] = {0x3p-900 * one, 0x4p-900}, endless[] = {NAN, one / zero};
    CHECK(fabs(normf(two, sides) / 0x5p100f - 1) < 1e-6 && fabs(rnormf(two, sides) * 0x5p100f - 1) < 1e-6);
    CHECK(fabs(norm(two, small) / 0x5p-900 - 1) < 1e-15 && norm(two, endless) == INFINITY && rnorm(two, endless) == 0);
    CHECK(__frsqrt_rn(0x1p-140f * (float)one) == 0x1p70f);
}

int main() {
    Results *r;
    cudaMallocManaged(&r, sizeof *r);
    memcpy(r->x, points, sizeof points);
    r->failures = 0;
    bessel<<<POINTS, ORDERS>>>(r);
    edges<<<1, 1>>>(r, 0.0f, 2);
    edges<<<1, 1>>>(r, 0.0, 2);
    cudaDeviceSynchronize();
    CHECK(is(sinpi(1.0), 0.0) && is(sinpi(-1.0), -0.0));
    for (int order = 0; order < ORDERS; order++)
        for (int i = 0; i < POINTS; i++) {
            double x = points[i], slack = order < fabs(x) ? 1 : 0, first = jn(order, x), second = yn(order, fabs(x));
            CHECK(fabs(r->first[order][i] - first) <= 1e-11 * (fabs(first) + slack));
            CHECK(fabs(r->second[order][i] - second) <= 1e-11 * (fabs(second) + slack));
            CHECK(fabs(r->narrow[order][i] - first) <= 1e-4 * (fabs(first) + slack) + 1e-30);
        }
    puts(r->failures ? "FAIL" : "PASS");
}
