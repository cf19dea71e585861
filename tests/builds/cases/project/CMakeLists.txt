cmake_minimum_required(VERSION 3.18)
project(sums LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(kernels STATIC src/kernels.cu)
target_include_directories(kernels PUBLIC include)

add_executable(sums src/main.cpp)
target_link_libraries(sums PRIVATE kernels CUDA::cudart)

enable_testing()
add_test(NAME small COMMAND sums 2)
add_test(NAME large COMMAND sums 5)
