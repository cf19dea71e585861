// A user's own operation on the GPU harness, as a plug-in that adds only a kernel. operations.c has
// its twin for the cpu.
#include "../../kernels/multi_tensor/apply.cuh"

struct Clip {
    float unit;

    __device__ void operator()(const hw::Chunk<2> &chunk) const {
        const float limit = unit * static_cast<float>(chunk.tensor + 1);
        chunk.for_each([&](float *x) {
            x[1] = fminf(fmaxf(x[0], -limit), limit);
            if (x[1] != x[0])
                chunk.flag_overflow();
        });
    }
};

// There are two ways in: fp32 takes the one, and fp16 the other.
hw_status hw_plugin_init(void) {
    HW_TRY(hw_kernel_register("test.clip", hw::backend_name, HW_F32, hw::job_kernel<2, Clip>));
    return hw_kernel_register(
        "test.clip", hw::backend_name, HW_F16, [](hw_stream *stream, const void *args) {
            const hw_job &job = *static_cast<const hw_job *>(args);
            return hw::apply<2>(stream, job, Clip{*static_cast<const float *>(job.args)});
        });
}
