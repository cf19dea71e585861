// Read through -include.
#ifdef __NVCC__
struct Cell {
    int n = 5;
    __device__ ~Cell() { n = -1; }
};
template <class Value> __device__ Value through_shared(Value x) {
    struct Box { Value held = 9; };
    __shared__ Box box;
    if (threadIdx.x == 0) box.held = x;
    __syncthreads();
    return box.held;
}
#endif
