// What PyTorch's core and hipwright_cuda.py ask about the device. Follows generator.cpp.
#include "emulator/torch/backend.h"

#include <ATen/detail/CUDAHooksInterface.h>
#include <torch/library.h>

namespace at {

struct CUDAHooks final : CUDAHooksInterface {
    explicit CUDAHooks(CUDAHooksArgs) {}
    // clang-format off
    void init() const override {}
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return true; }
    bool hasCUDA() const override { return true; }
    bool hasPrimaryContext(DeviceIndex) const override { return true; }
    bool isPinnedPtr(const void *address) const override { return hw::is_pinned(address); }
    int getNumGPUs() const override { return 1; }
    DeviceIndex deviceCount() const override { return 1; }
    DeviceIndex current_device() const override { return 0; }
    DeviceIndex getCurrentDevice() const override { return 0; }
    Device getDeviceFromPtr(void *) const override { return {kCUDA, 0}; }
    Allocator *getPinnedMemoryAllocator() const override { return hw::pinned_allocator(); }
    Allocator *getCUDADeviceAllocator() const override { return hw::device_allocator(); }
    const Generator &getDefaultGenerator(DeviceIndex) const override { return cuda::detail::getDefaultCUDAGenerator(); }
    Generator getNewGenerator(DeviceIndex) const override { return cuda::detail::createCUDAGenerator(); }
    std::string showConfig() const override { return "  - hipwright's emulator\n"; }
    // clang-format on
};

REGISTER_CUDA_HOOKS(CUDAHooks)

TORCH_LIBRARY(hipwright_emulator, library) {
    library.def("generator", [] { return cuda::detail::getDefaultCUDAGenerator(); });
    library.def("names", hw::device_names);
    library.def("numbers", hw::device_numbers);
}

} // namespace at
