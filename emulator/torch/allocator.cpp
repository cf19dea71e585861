// The caching allocator's interface, with no cache: each tensor is an allocation of its own, so
// that an overrun is a fault.
#include "emulator/torch/vendor.h"

#include <map>
#include <mutex>

namespace c10::cuda::CUDACachingAllocator {
namespace {

constexpr auto all_blocks = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);

#define ABSENT(result, name, ...)                                                                  \
    result name(__VA_ARGS__) override {                                                            \
        TORCH_CHECK_NOT_IMPLEMENTED(false, "hipwright's emulator does not model " #name);          \
    }

struct Separate final : CUDAAllocator {
    struct Block {
        size_t size;
        NativeStream stream;
        bool is_shared; // with another stream
    };
    std::mutex lock;
    std::map<char *, Block> blocks;
    c10::CachingDeviceAllocator::DeviceStats stats;

    static Separate &instance() {
        static Separate &only = *new Separate;
        return only;
    }

    auto counters() {
        return std::array{&stats.allocated_bytes[all_blocks], &stats.reserved_bytes[all_blocks],
                          &stats.active_bytes[all_blocks], &stats.requested_bytes[all_blocks]};
    }

    void *raw_alloc_with_stream(size_t size, NativeStream stream) override {
        void *address = nullptr;
        if (size &&
            GPU(Malloc)(&address, size) == EITHER(cudaErrorMemoryAllocation, hipErrorOutOfMemory)) {
            (void)GPU(GetLastError)();
            TORCH_CHECK_WITH(OutOfMemoryError, false, "CUDA out of memory. Tried to allocate ",
                             size, " bytes");
        }
        std::lock_guard held(lock);
        if (address)
            blocks[static_cast<char *>(address)] = {size, stream, false};
        for (auto *counter : counters())
            counter->increase(size);
        return address;
    }

    void raw_delete(void *address) override {
        std::unique_lock held(lock);
        auto block = blocks.extract(static_cast<char *>(address));
        if (!block)
            return;
        for (auto *counter : counters())
            counter->decrease(block.mapped().size);
        held.unlock();
        if (block.mapped().is_shared || GPU(FreeAsync)(address, block.mapped().stream))
            (void)GPU(Free)(address);
    }

    void recordStream(const DataPtr &data, CUDAStream) override {
        std::lock_guard held(lock);
        if (auto block = blocks.find(static_cast<char *>(data.get())); block != blocks.end())
            block->second.is_shared = true;
    }

    void *getBaseAllocation(void *address, size_t *size) override {
        std::lock_guard held(lock);
        auto after = blocks.upper_bound(static_cast<char *>(address));
        TORCH_CHECK(after != blocks.begin(), "invalid device pointer: ", address);
        if (size)
            *size = std::prev(after)->second.size;
        return std::prev(after)->first;
    }

    void resetPeakStats(DeviceIndex) override {
        std::lock_guard held(lock);
        for (auto *counter : counters())
            counter->reset_peak();
    }

    void resetAccumulatedStats(DeviceIndex) override {
        std::lock_guard held(lock);
        for (auto *counter : counters())
            counter->reset_accumulated();
    }

    c10::CachingDeviceAllocator::DeviceStats getDeviceStats(DeviceIndex) override {
        std::lock_guard held(lock);
        return stats;
    }

    DataPtr allocate(size_t size) override {
        void *address = raw_alloc(size);
        return {address, address, raw_deleter(), Device(kCUDA, 0)};
    }

    Status memcpyAsync(void *to, int, const void *from, int, size_t size, NativeStream stream,
                       bool) override {
        return GPU(MemcpyAsync)(to, from, size, GPU(MemcpyDeviceToDevice), stream);
    }

    // clang-format off
    DeleterFnPtr raw_deleter() const override { return [](void *address) { instance().raw_delete(address); }; }
    void *raw_alloc(size_t size) override { return raw_alloc_with_stream(size, getCurrentCUDAStream()); }
    void copy_data(void *to, const void *from, size_t size) const override { hw::copy(to, from, size); }
    void cacheInfo(DeviceIndex, size_t *) override {}
    void emptyCache(MempoolId_t) override {}
    void enable(bool) override {}
    void init(int) override {}
    void setMemoryFraction(double, DeviceIndex) override {}
    bool initialized() override { return true; }
    bool isEnabled() const override { return true; }
    double getMemoryFraction(DeviceIndex) override { return 1; }
    std::string name() override { return "hipwright"; }
    ABSENT(std::vector<StreamSegmentSize>, getExpandableSegmentSizes, DeviceIndex)
    ABSENT(SnapshotInfo, snapshot, MempoolId_t, bool)
    ABSENT(void, beginAllocateToPool, DeviceIndex, MempoolId_t, std::function<bool(NativeStream)>)
    ABSENT(void, endAllocateToPool, DeviceIndex, MempoolId_t)
    ABSENT(void, releasePool, DeviceIndex, MempoolId_t)
    ABSENT(ShareableHandle, shareIpcHandle, void *)
    ABSENT(std::shared_ptr<void>, getIpcDevPtr, std::string)
    ABSENT(void, recordHistory, bool, CreateContextFn, size_t, RecordContext, bool, const std::vector<std::string> &)
    ABSENT(void, attachOutOfMemoryObserver, OutOfMemoryObserver)
    ABSENT(void, attachOomRejectionObserver, OomRejectionObserver)
    ABSENT(void, attachAllocatorTraceTracker, AllocatorTraceTracker)
    ABSENT(void, enablePeerAccess, DeviceIndex, DeviceIndex)
    ABSENT(std::shared_ptr<AllocatorState>, getCheckpointState, DeviceIndex, MempoolId_t)
    ABSENT(CheckpointDelta, setCheckpointPoolState, DeviceIndex, std::shared_ptr<AllocatorState>)
    // clang-format on
};

struct Pinned final : Allocator {
    DataPtr allocate(size_t size) override {
        void *address = nullptr;
        C10_CUDA_CHECK(EITHER(cudaHostAlloc, hipHostMalloc)(&address, size, 0));
        return {address, address, [](void *own) { (void)EITHER(cudaFreeHost, hipHostFree)(own); },
                kCPU};
    }

    void copy_data(void *to, const void *from, size_t size) const override {
        default_copy_data(to, from, size);
    }
};

} // namespace

std::atomic<CUDAAllocator *> allocator = &Separate::instance();
REGISTER_ALLOCATOR(kCUDA, allocator.load())

} // namespace c10::cuda::CUDACachingAllocator

c10::Allocator *hw::device_allocator() {
    return c10::cuda::CUDACachingAllocator::get();
}

c10::Allocator *hw::pinned_allocator() {
    static auto *const only = new c10::cuda::CUDACachingAllocator::Pinned;
    return only;
}

bool hw::is_pinned(const void *address) {
    EITHER(cudaPointerAttributes, hipPointerAttribute_t) found;
    return GPU(PointerGetAttributes)(&found, address) == GPU(Success) &&
           found.type == GPU(MemoryTypeHost);
}

void hw::copy(void *to, const void *from, size_t size) {
    const auto stream = c10::cuda::getCurrentCUDAStream();
    C10_CUDA_CHECK(GPU(MemcpyAsync)(to, from, size, GPU(MemcpyDefault), stream));
    stream.synchronize();
}
