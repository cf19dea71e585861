// CUB brings parts of Thrust and standard headers with it.
#include <cub/cub.cuh>
double largest() {
    thrust::counting_iterator<int> numbers(0);
    return thrust::get<1>(thrust::make_tuple(numbers[*std::make_unique<int>(1)], DBL_MAX));
}
