// A plug-in that only adds a kernel to a back end that is built elsewhere.
#include "functor.cuh"

hw_status hw_plugin_init(void) {
    return register_gpu_functor();
}
