cmake_minimum_required(VERSION 3.18)
project(separable LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)

add_library(helpers STATIC helpers.cu)
add_executable(separable main.cu)
target_link_libraries(separable PRIVATE helpers CUDA::cublas)
