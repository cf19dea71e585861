// The suite as a program for `hipwright run`: the GPU plug-in is linked in, not loaded.
#include "../../kernels/gpu_plugin.cu"
#include "functor.cuh"
#include "suite.h"

int main(int argc, char **argv) {
    if (hw_plugin_init() != HW_OK || register_gpu_functor() != HW_OK) {
        fprintf(stderr, "%s\n", hw_last_error());
        return 2;
    }
    return suite_main(argc, argv);
}
