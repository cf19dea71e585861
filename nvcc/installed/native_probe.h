// CMake runs a program to learn what CUDA_ARCHITECTURES=native stands for. With this before it,
// the program answers for the port, whether or not the machine has a GPU.
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor(101))) static void hw_answer_native_probe() {
    printf("80");
    exit(0);
}
