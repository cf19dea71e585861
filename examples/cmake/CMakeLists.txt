# cmake -B build -DCMAKE_CXX_COMPILER=hipcc -DCMAKE_CXX_FLAGS=--offload-arch=gfx942
# With hipwright not installed, add -Dhipwright_DIR=CHECKOUT/cmake.
cmake_minimum_required(VERSION 3.21)
project(scale LANGUAGES CXX)

find_package(hipwright REQUIRED)

add_executable(scale src/scale.cu)
hipwright_translate(scale)
