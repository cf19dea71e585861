// Members defined without their specifiers, and shared objects whose constructors never run.
#include <cstdio>
struct Counter {
    int n = 5;
    __device__ int twice() const;
    __host__ __device__ int thrice() const;
};
int Counter::twice() const { return 2 * n; }
int Counter::thrice() const { return 3 * n; }
template <class Real> struct Point {
    Real x, y;
    __device__ Point(Real x = 0, Real y = 0) : x(x), y(y) {}
};

struct Up { __host__ __device__ static int one() { return 1; } };
const int ones[] = {Up::one(), Up::one()};

__shared__ Counter spare;
__global__ void reverse(int *out) {
    int t = threadIdx.x;
    switch (t / 64) {
    case 0:
        __shared__ Counter other;
        if (t == 0) other.n = 1;
        break;
    case 1: return;
    }
    __shared__ Counter counter;
    __shared__ __align__(16) Point<float> points[64], unused;
    auto mirrored = [=] { return points[63 - t].x; };
    points[t] = Point<float>(t, 1);
    { int counter = 1; spare.n = counter; }
    if (t == 0) counter.n = 100, unused.x = 0;
    __syncthreads();
    decltype(counter) copy = counter;
    copy.n++;
    out[t] = mirrored() * spare.n + sizeof points + counter.twice() + counter.thrice();
}
int main() {
    int *out, wrong = Counter().thrice() != 15;
    cudaMallocManaged(&out, 64 * sizeof(int));
    reverse<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 64; t++) wrong += out[t] != 63 - t + 512 + 500;
    puts(wrong ? "FAIL" : "PASS");
}
