// Dynamic shared memory that the GPU has no room for is kept in global memory. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_SPILLS_H
#define HW_SUPPORT_SPILLS_H
#include "base.h"
#include "launches.h"
#ifdef __HIP__
#include <mutex>

namespace hw_port {

struct spill {
    char *start; // null unless the launch that is running has spilled
    size_t stride;
};

// Each translation unit has a copy of its own on the device, and all are set together.
static __device__ spill device_spill;

struct spill_copy {
    const spill *symbol;
    spill_copy *next;
    static spill_copy *&first() {
        static spill_copy *list;
        return list;
    }
    explicit spill_copy(const spill *variable) : symbol(variable), next(first()) { first() = this; }
};
static spill_copy own_spill_copy(&device_spill);

static HW_DEVICE char *spill_of_block() {
    size_t block = ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return (char *)((size_t)device_spill.start + block * device_spill.stride);
}

// One launch. A spilled one has the device to itself, and has ended when the statement does.
struct spilling {
    struct state {
        std::recursive_mutex lock;
        dim3 block;
        size_t room = ~(size_t)0, shared = 0; // the least that any kernel has; this launch's
    };
    static state &all() {
        static state only;
        return only;
    }
    static bool publish(spill value) {
        bool ok = hipDeviceSynchronize() == hipSuccess;
        for (spill_copy *copy = spill_copy::first(); copy; copy = copy->next)
            ok &= hipMemcpyToSymbol((const void *)copy->symbol, &value, sizeof value) == hipSuccess;
        return ok;
    }

    std::lock_guard<std::recursive_mutex> held{all().lock};
    dim3 grid;
    void *memory = nullptr;

    spilling(dim3 blocks, dim3 block, size_t bytes) : grid(blocks) {
        all().block = block;
        size_t stride = (bytes + 1023) / 1024 * 1024, total = stride * grid.x * grid.y * grid.z;
        all().shared = bytes > all().room ? 0 : bytes;
        if (bytes > all().room && total &&
            (hipMalloc(&memory, total) != hipSuccess || !publish({(char *)memory, stride})))
            hw_stop_launch("bytes of global memory in place of shared memory, which it cannot get "
                           "while memory is short or a stream is captured",
                           total);
    }
    ~spilling() {
        if (memory && hipPeekAtLastError() != hipSuccess)
            fprintf(stderr, "error: a launch with spilled shared memory failed [HW1018]\n");
        if (memory && publish({nullptr, 0}))
            (void)hipFree(memory);
    }
};

} // namespace hw_port

// A launch's grid, block and shared memory.
#define HW_SPILLING(...)                                                                           \
    hw_port::spilling(__VA_ARGS__).grid, hw_port::spilling::all().block,                           \
        hw_port::spilling::all().shared

// Takes the place of hipFuncSetAttribute for the size of dynamic shared memory.
template <class Kernel>
hipError_t hw_allow_shared(Kernel *kernel, hipFuncAttribute attribute, int bytes) {
    hipFuncAttributes known;
    hipError_t status = hipFuncGetAttributes(&known, (const void *)kernel);
    if (status != hipSuccess)
        return status;
    size_t room = hw_most_shared() - known.sharedSizeBytes;
    if (bytes > 0 && bytes <= HW_MOST_SHARED_IN_CUDA && (size_t)bytes > room) {
        std::lock_guard<std::recursive_mutex> held(hw_port::spilling::all().lock);
        hw_port::spilling::all().room = hw_port::lesser(hw_port::spilling::all().room, room);
        bytes = room;
    }
    return hipFuncSetAttribute((const void *)kernel, attribute, bytes);
}

// What a question about occupancy may count of a block's dynamic shared memory.
inline size_t hw_resident_shared(size_t bytes) {
    std::lock_guard<std::recursive_mutex> held(hw_port::spilling::all().lock);
    return hw_port::lesser(bytes, hw_port::spilling::all().room);
}

// An `extern __shared__` array, wherever it is. Anything else of its name stays as it is.
template <class Element> static HW_DEVICE auto hw_spilled(Element (&array)[]) -> Element (&)[] {
    return *(Element(*)[])(hw_port::device_spill.start ? hw_port::spill_of_block() : (char *)array);
}
template <class Other> HW_ANYWHERE Other &hw_spilled(Other &other) {
    return other;
}

#endif
#endif
