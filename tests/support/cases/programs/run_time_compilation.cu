// NVRTC with a header, options and lowered names; a module's variables; errors.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstring>
#include <string>

static const char *header = "template <class T> T twice(T x) { return x * FACTOR; }\n";
static const char *source = R"(
#include "lib/twice.h"
typedef unsigned long long uint64_t;
namespace n { __constant__ int offset; }
static __device__ float exponent;
template <class T> __global__ void sums(char unused, T *out) {
    T v = threadIdx.x;
    for (int step = warpSize / 2; step; step /= 2) v += __shfl_xor_sync(~0u, v, step);
    out[threadIdx.x] = twice(v) + n::offset + sizeof(uint64_t);
    if (!(fabsf(__log2f(__expf(exponent)) + 137.06f) < 0.1f)) out[threadIdx.x] = -1; // by a subnormal number
})";

#define CHECK(condition) \
    if (!(condition)) return printf("FAIL at line %d\n", __LINE__), 1

int main() {
    CUdevice device;
    CUcontext context;
    CHECK(!cuInit(0) && !cuDeviceGet(&device, 0) && !cuDevicePrimaryCtxRetain(&context, device));
    CHECK(!cuCtxSetCurrent(context));
    nvrtcProgram program;
    const char *name = "lib/twice.h", *kernel_name, *variable_name, *wrong = "--no-such-option";
    const char *options[] = {"-DFACTOR=2", "-default-device", "--std=c++17", "-arch=compute_80"};
    CHECK(!nvrtcCreateProgram(&program, source, "sums.cu", 1, &header, &name));
    CHECK(!nvrtcAddNameExpression(program, "sums<int>") && !nvrtcAddNameExpression(program, "&n::offset"));
    CHECK(!nvrtcCompileProgram(program, 4, options));
    CHECK(!nvrtcGetLoweredName(program, "sums<int>", &kernel_name));
    CHECK(!nvrtcGetLoweredName(program, "&n::offset", &variable_name));
    size_t size;
    CHECK(!nvrtcGetPTXSize(program, &size));
    std::string code(size, 0);
    CHECK(!nvrtcGetPTX(program, &code[0]) && strlen(code.c_str()) + 1 == size);

    CUmodule module;
    CUfunction sums, none;
    CUdeviceptr offset, exponent;
    struct {
        char unused;
        CUdeviceptr out;
    } packed = {};
    CUlinkState link;
    void *linked;
    CHECK(!cuModuleLoadDataEx(&module, code.c_str(), 0, nullptr, nullptr) && !cuModuleUnload(module));
    CHECK(!cuLinkCreate(0, nullptr, nullptr, &link));
    CHECK(!cuLinkAddData(link, CU_JIT_INPUT_PTX, &code[0], size, "sums", 0, nullptr, nullptr));
    CHECK(!cuLinkComplete(link, &linked, &size) && !cuModuleLoadData(&module, linked) && !cuLinkDestroy(link));
    CHECK(!cuModuleGetFunction(&sums, module, kernel_name));
    CHECK(cuModuleGetFunction(&none, module, "none") == CUDA_ERROR_NOT_FOUND);
    CHECK(!cuModuleGetGlobal(&offset, &size, module, variable_name) && size == 4);
    int got[64];
    float number = -95;
    CHECK(!cuModuleGetGlobal(&exponent, &size, module, "exponent") && !cuMemcpyHtoD(exponent, &number, size));
    CHECK(!cuMemsetD32(offset, 1000, 1) && !cuMemAlloc(&packed.out, sizeof got));
    size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    CHECK(!cuLaunchKernel(sums, 1, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));
    CHECK(!cuMemcpyDtoH(got, packed.out, sizeof got) && got[0] == 2000 && got[63] == 4048);
    CHECK(!cuMemsetD32(offset, 3000, 1) && !cuFuncSetBlockShape(sums, 32, 1, 1) && !cuParamSetSize(sums, sizeof packed));
    CHECK(!cuParamSetv(sums, 0, &packed, sizeof packed) && cuParamSeti(sums, 1 << 20, 0) == CUDA_ERROR_INVALID_VALUE && !cuLaunchGrid(sums, 1, 1));
    CHECK(!cuMemcpyDtoH(got, packed.out, sizeof got) && got[0] == 4000 && got[63] == 4048);
    CHECK(!cuModuleUnload(module) && !nvrtcDestroyProgram(&program));

    CHECK(!nvrtcCreateProgram(&program, "\n__global__ void k() { absent(); }", "bad.cu", 0, nullptr, nullptr));
    CHECK(nvrtcCompileProgram(program, 1, &wrong) == NVRTC_ERROR_INVALID_OPTION);
    CHECK(nvrtcCompileProgram(program, 0, nullptr) == NVRTC_ERROR_COMPILATION);
    CHECK(!nvrtcGetProgramLogSize(program, &size));
    std::string log(size, 0);
    CHECK(!nvrtcGetProgramLog(program, &log[0]) && strstr(log.c_str(), "bad.cu") && strstr(log.c_str(), "absent"));
    puts("PASS");
}
