// A shuffle whose pattern the compiler knows gives what it gives when only the run does.
#include <cstdio>

template <int By, int Width> __device__ int mistakes(int zero) {
    double v = threadIdx.x * 1.0000001 + 1;
    unsigned all = ~0u;
    return (__shfl_sync(all, v, By, Width) != __shfl_sync(all, v, By + zero, Width + zero)) +
           (__shfl_up_sync(all, v, By, Width) != __shfl_up_sync(all, v, By + zero, Width + zero)) +
           (__shfl_down_sync(all, v, By, Width) != __shfl_down_sync(all, v, By + zero, Width + zero)) +
           (__shfl_xor_sync(all, v, By, Width) != __shfl_xor_sync(all, v, By + zero, Width + zero));
}

template <int... By> __global__ void compare(int *wrong, int zero) {
    atomicAdd(wrong, ((mistakes<By, 4>(zero) + mistakes<By, 16>(zero) + mistakes<By, 32>(zero)) + ...));
}

int main() {
    int *wrong;
    cudaMallocManaged(&wrong, sizeof *wrong);
    *wrong = 0;
    compare<0, 1, 2, 3, 4, 7, 8, 15, 16, 31><<<1, 96>>>(wrong, 0);
    puts(cudaDeviceSynchronize() || *wrong ? "FAIL" : "PASS");
}
