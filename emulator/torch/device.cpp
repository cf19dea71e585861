// The device, its streams and its libraries' handles, as extensions ask PyTorch for them.
#include "emulator/torch/vendor.h"

#include <mutex>

namespace c10::cuda {

C10_REGISTER_GUARD_IMPL(CUDA, impl::CUDAGuardImpl)

void c10_cuda_check_implementation(int32_t error, const char *file, const char *function,
                                   uint32_t line, bool) {
    if (!error)
        return;
    (void)GPU(GetLastError)();
    throw AcceleratorError(
        {function, file, line}, error,
        c10::str("CUDA error: ", GPU(GetErrorString)(static_cast<Status>(error))));
}

// clang-format off
DeviceIndex device_count() noexcept { return 1; }
DeviceIndex device_count_ensure_non_zero() { return 1; }
DeviceIndex current_device() { return 0; }
DeviceIndex ExchangeDevice(DeviceIndex device) { set_device(device); return 0; }
DeviceIndex MaybeExchangeDevice(DeviceIndex device) { return ExchangeDevice(device); }
Status GetDeviceCount(int *count) { return GPU(GetDeviceCount)(count); }
Status GetDevice(DeviceIndex *device) { *device = 0; return GPU(Success); }
Status SetDevice(DeviceIndex device, bool) { return device > 0 ? GPU(SetDevice)(device) : GPU(Success); }
Status MaybeSetDevice(DeviceIndex device) { return SetDevice(device); }
void set_device(DeviceIndex device, bool) { C10_CUDA_CHECK(SetDevice(device)); }
void device_synchronize() { C10_CUDA_CHECK(GPU(DeviceSynchronize)()); }
void SetTargetDevice() {}
void warn_or_error_on_sync() {}
bool hasPrimaryContext(DeviceIndex) { return true; }
std::optional<DeviceIndex> getDeviceIndexWithPrimaryContext() { return 0; }
const char *get_cuda_check_suffix() noexcept { return ""; }
std::mutex *getFreeMutex() { static std::mutex only; return &only; }

// A stream's id is its handle.
static thread_local NativeStream current_stream;

NativeStream CUDAStream::stream() const { return reinterpret_cast<NativeStream>(id()); }
bool CUDAStream::query() const { synchronize(); return true; }
void CUDAStream::synchronize() const { C10_CUDA_CHECK(GPU(StreamSynchronize)(stream())); }
CUDAStream getDefaultCUDAStream(DeviceIndex device) { return getStreamFromExternal(nullptr, device); }
CUDAStream getCurrentCUDAStream(DeviceIndex device) { return getStreamFromExternal(current_stream, device); }
CUDAStream getStreamFromPool(bool is_urgent, DeviceIndex device) { return getStreamFromPool(-int(is_urgent), device); }
void setCurrentCUDAStream(CUDAStream stream) { current_stream = stream; }
std::ostream &operator<<(std::ostream &out, const CUDAStream &stream) { return out << stream.unwrap(); }
// clang-format on

CUDAStream getStreamFromExternal(NativeStream stream, DeviceIndex device) {
    set_device(device);
    return CUDAStream(Stream(Stream::UNSAFE, Device(kCUDA, 0), reinterpret_cast<StreamId>(stream)));
}

CUDAStream getStreamFromPool(int priority, DeviceIndex device) {
    NativeStream made;
    C10_CUDA_CHECK(GPU(StreamCreateWithPriority)(&made, GPU(StreamNonBlocking), priority));
    return getStreamFromExternal(made, device);
}

} // namespace c10::cuda

// The libraries' headers are not needed for these.
extern "C" {
int EITHER(cublasCreate_v2, hipblasCreate)(void **handle);
int EITHER(cublasSetStream_v2, hipblasSetStream)(void *handle, NativeStream stream);
}
enum EITHER(cublasStatus_t, hipblasStatus_t) : int;
extern "C" const char *EITHER(cublasGetStatusName, hipblasStatusToString)(int status);

namespace at::cuda {

using Properties = EITHER(cudaDeviceProp, hipDeviceProp_t);

Properties *getDeviceProperties(c10::DeviceIndex device) {
    c10::cuda::set_device(device);
    static Properties found = [] {
        Properties asked;
        C10_CUDA_CHECK(GPU(GetDeviceProperties)(&asked, 0));
        return asked;
    }();
    return &found;
}

void *getCurrentCUDABlasHandle(bool) {
    static thread_local void *handle;
    if (!handle)
        EITHER(cublasCreate_v2, hipblasCreate)(&handle);
    EITHER(cublasSetStream_v2, hipblasSetStream)(handle, c10::cuda::getCurrentCUDAStream());
    return handle;
}

// clang-format off
Properties *getCurrentDeviceProperties() { return getDeviceProperties(0); }
int warp_size() { return getCurrentDeviceProperties()->warpSize; }
bool canDeviceAccessPeer(c10::DeviceIndex, c10::DeviceIndex) { return false; }
c10::Allocator *getCUDADeviceAllocator() { return hw::device_allocator(); }
void *getCurrentCUDABlasLtHandle() { return getCurrentCUDABlasHandle(true); }
// clang-format on

namespace blas {
const char *_cublasGetErrorEnum(EITHER(cublasStatus_t, hipblasStatus_t) status) {
    return EITHER(cublasGetStatusName, hipblasStatusToString)(status);
}
} // namespace blas
} // namespace at::cuda

std::vector<std::string> hw::device_names() {
    const auto &p = *at::cuda::getCurrentDeviceProperties();
    return {p.name, EITHER(p.name, p.gcnArchName)};
}

std::vector<int64_t> hw::device_numbers() {
    const auto &p = *at::cuda::getCurrentDeviceProperties();
    return {int64_t(p.totalGlobalMem),
            p.multiProcessorCount,
            p.maxThreadsPerMultiProcessor,
            p.maxThreadsPerBlock,
            p.regsPerMultiprocessor,
            p.l2CacheSize,
            int64_t(p.sharedMemPerBlock),
            int64_t(p.sharedMemPerBlockOptin),
            int64_t(p.sharedMemPerMultiprocessor)};
}
