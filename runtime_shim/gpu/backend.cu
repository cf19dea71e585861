// The GPU back end's table: CUDA as written, HIP once translated.
#include "gpu_backend.cuh"

#include <cstdio>

namespace hw {
namespace {

const char *blas_name = "";

cudaStream_t as_stream(void *stream) {
    return static_cast<cudaStream_t>(stream);
}

cudaEvent_t as_event(void *event) {
    return static_cast<cudaEvent_t>(event);
}

hw_status count_devices(int32_t *count) {
    return check(cudaGetDeviceCount(count), "counting devices");
}

hw_status select_device(int32_t device, int32_t *previous) {
    HW_TRY(check(cudaGetDevice(previous), "finding the current device"));
    return *previous == device ? HW_OK : check(cudaSetDevice(device), "selecting a device");
}

hw_status properties(int32_t device, hw_properties *out) {
    cudaDeviceProp found;
    size_t free_bytes, total_bytes;
    HW_TRY(check(cudaGetDeviceProperties(&found, device), "reading properties"));
    HW_TRY(check(cudaMemGetInfo(&free_bytes, &total_bytes), "reading the amount of memory"));
    snprintf(out->name, sizeof out->name, "%s", found.name);
    snprintf(out->blas, sizeof out->blas, "%s", blas_name);
    out->total_memory = total_bytes;
    out->free_memory = free_bytes;
    out->shared_memory_per_block = found.sharedMemPerBlock;
    out->processors = found.multiProcessorCount;
    out->warp_size = found.warpSize;
    out->max_threads_per_block = found.maxThreadsPerBlock;
    return HW_OK;
}

hw_status copy(void *stream, int32_t to_device, void *to, int32_t from_device, const void *from,
               size_t bytes) {
    const bool to_host = to_device == HW_HOST, from_host = from_device == HW_HOST;
    if (!to_host && !from_host && to_device != from_device)
        return check(
            cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, as_stream(stream)),
            "copying between devices");
    const cudaMemcpyKind kind = from_host
                                    ? (to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice)
                                : to_host ? cudaMemcpyDeviceToHost
                                          : cudaMemcpyDeviceToDevice;
    return check(cudaMemcpyAsync(to, from, bytes, kind, as_stream(stream)), "copying");
}

void add_memory(hw_backend &table) {
    table.alloc = [](size_t bytes, void **memory) {
        return check(cudaMalloc(memory, bytes), "allocating");
    };
    table.free = [](void *memory) { return check(cudaFree(memory), "freeing"); };
    table.alloc_pinned = [](size_t bytes, void **memory) {
        return check(cudaHostAlloc(memory, bytes, cudaHostAllocPortable), "pinning");
    };
    table.free_pinned = [](void *memory) { return check(cudaFreeHost(memory), "unpinning"); };
    table.copy = copy;
    table.fill = [](void *stream, void *memory, uint8_t value, size_t bytes) {
        return check(cudaMemsetAsync(memory, value, bytes, as_stream(stream)), "filling");
    };
}

void add_streams(hw_backend &table) {
    table.stream_create = [](void **stream) {
        cudaStream_t made = nullptr;
        const cudaError_t error = cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
        *stream = made;
        return check(error, "creating a stream");
    };
    table.stream_destroy = [](void *stream) {
        return check(cudaStreamDestroy(as_stream(stream)), "destroying a stream");
    };
    table.stream_synchronize = [](void *stream) {
        return check(cudaStreamSynchronize(as_stream(stream)), "waiting for a stream");
    };
    table.stream_wait = [](void *stream, void *event) {
        return check(cudaStreamWaitEvent(as_stream(stream), as_event(event), 0), "queuing a wait");
    };
}

void add_events(hw_backend &table) {
    table.event_create = [](void **event) {
        cudaEvent_t made = nullptr;
        const cudaError_t error = cudaEventCreate(&made);
        *event = made;
        return check(error, "creating an event");
    };
    table.event_destroy = [](void *event) {
        return check(cudaEventDestroy(as_event(event)), "destroying an event");
    };
    table.event_record = [](void *event, void *stream) {
        return check(cudaEventRecord(as_event(event), as_stream(stream)), "recording an event");
    };
    table.event_query = [](void *event, bool *done) {
        const cudaError_t error = cudaEventQuery(as_event(event));
        *done = error == cudaSuccess;
        if (error != cudaErrorNotReady)
            return check(error, "querying an event");
        (void)cudaGetLastError();
        return HW_OK;
    };
    table.event_synchronize = [](void *event) {
        return check(cudaEventSynchronize(as_event(event)), "waiting for an event");
    };
    table.event_elapsed = [](void *start, void *end, double *seconds) {
        float milliseconds = 0;
        const cudaError_t error =
            cudaEventElapsedTime(&milliseconds, as_event(start), as_event(end));
        *seconds = milliseconds * 1e-3;
        return check(error, "timing events");
    };
}

} // namespace
} // namespace hw

hw_status hw_plugin_init(void) {
    hw_backend table = {};
    table.size = sizeof table;
    table.name = hw::backend_name;
    table.count_devices = hw::count_devices;
    table.select = hw::select_device;
    table.properties = hw::properties;
    table.synchronize = [] { return hw::check(cudaDeviceSynchronize(), "waiting for a device"); };
    hw::add_memory(table);
    hw::add_streams(table);
    hw::add_events(table);
    hw::blas_name = hw::add_blas(table);
    hw::add_solver(table);
    HW_TRY(hw::register_portable_gemm());
    HW_TRY(hw::register_portable_cholesky());
    HW_TRY(hw::register_kernels());
    return hw_backend_add(&table);
}
