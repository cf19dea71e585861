#include "cpu.h"

__attribute__((constructor)) static void register_kernel(void) {
    const hw_kernel kernels[] = {FOR_EACH_LEVEL(queue_rnn_pass)};
    hw_kernel_register("rnn.pass", "cpu", HW_F32, kernels[simd_level()]);
}
