// A macro puts its name together, so only clang knows that it is read.
template <class Real> struct Pair {
    Real x, y;
    __device__ Pair(Real x = 1);
    __device__ Real *first();
    __host__ __device__ static Real two(int, int);
};
template <class Real> Pair<Real>::Pair(Real x) : x(x), y(2 * x) {}
template <class Real> Real *Pair<Real>::first() { return &x; }
template <class Real>
Real
Pair<Real>::two(int a = (1, 2), int = 0) { return a; }
