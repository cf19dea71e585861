// Needs one lenient flag. With the other too, `call` would see the later `pick`, and return 2.
#ifdef __CUDA_ARCH__
__device__ int seven() { return 7; }
#else
int seven() { return 0; }
#endif
__global__ void k(int *out) { *out = seven(); }
int pick(double) { return 1; }
template <class Value> int call(Value) { return pick(0); }
int pick(int) { return 2; }
int main() { return 10 + call(0); }
