// The kernels of kernels.cu on the first OpenCL device, which is PoCL's where that is installed.
#define CL_TARGET_OPENCL_VERSION 200
#include "sizes.h"

#include <CL/cl.h>

static const char *source = R"(
enum { BLOCK = 256, SIDE = 256, TILE = 16 };
kernel void add(global const float *a, global const float *b, global float *out, int count) {
    int i = get_global_id(0);
    if (i < count)
        out[i] = a[i] + b[i];
}
kernel void reduction(global const float *a, global const float *b, global float *out, int count) {
    local float sums[BLOCK];
    int t = get_local_id(0);
    sums[t] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = BLOCK / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = sums[0];
}
kernel void product(global const float *a, global const float *b, global float *out, int count) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < SIDE; start += TILE) {
        left[y][x] = a[row * SIDE + start + x];
        right[y][x] = b[(start + y) * SIDE + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * SIDE + column] = sum;
})";

int main() {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, nullptr) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr))
        return fputs("no OpenCL device for this processor\n", stderr), 1;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    float *arrays[3];
    for (float *&array : arrays)
        array = static_cast<float *>(
            clSVMAlloc(context, CL_MEM_READ_WRITE, ELEMENTS * sizeof(float), 0));
    fill(arrays[0], arrays[1]);

    auto kernel_named = [&](const char *name) {
        cl_kernel kernel = clCreateKernel(program, name, nullptr);
        int count = ELEMENTS;
        for (int i = 0; i < 3; i++)
            clSetKernelArgSVMPointer(kernel, i, arrays[i]);
        clSetKernelArg(kernel, 3, sizeof count, &count);
        return kernel;
    };
    auto run = [&](cl_kernel kernel, int dimensions, size_t whole, size_t part) {
        size_t global[] = {whole, whole}, local[] = {part, part};
        clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, global, local, 0, nullptr,
                               nullptr);
        clFinish(queue);
    };
    cl_kernel add = kernel_named("add"), reduction = kernel_named("reduction"),
              product = kernel_named("product");
    MEASURE_ADD(arrays[2], run(add, 1, ELEMENTS, BLOCK));
    MEASURE_REDUCTION(arrays[2], run(reduction, 1, ELEMENTS, BLOCK));
    MEASURE_PRODUCT(arrays[2], run(product, 2, SIDE, TILE));
}
