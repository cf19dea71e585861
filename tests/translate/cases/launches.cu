#include <cuda_runtime.h>
template <int N, class T> __global__ void k(T) {}
template <class T> struct Box;
template <class T> int operator<<(Box<T>, int);
template <class T> struct Box { friend int operator<< <T>(Box<T>, int); };
#define CONFIG(blocks) << <blocks, 1 >> >
void launch(cudaStream_t s, Box<Box<Box<int> >> *nested) {
    k<1, int><<<1, 2, 0, cudaStreamPerThread>>>(cudaSuccess);
    k<2, int> << <dim3(1, 2), (8 >> 1) >> > (0);
    k<3, int> << /* grid */ <1, 1, 0, s>>
        >(0);
    k<4, int> CONFIG(2)(0);
    static_assert(__LINE__ == 13, "lines keep their numbers");
}
