// Thrust brings CUB and standard headers with it.
#include <thrust/device_vector.h>
__global__ void total(float *out) {
    typedef cub::BlockReduce<float, 64> Reduce;
    __shared__ Reduce::TempStorage room;
    *out = Reduce(room).Sum(FLT_EPSILON);
}
void rest() { usleep(1); }
