// libcu++'s reference to a stream. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_STREAM_REF_H
#define HW_SUPPORT_STREAM_REF_H
#if defined(__cplusplus) && (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__))
#include <hip/hip_runtime_api.h>
#include <stdexcept>

namespace hw_cuda {

class stream_ref {
    hipStream_t stream_;
    static void check(hipError_t error) {
        if (error != hipSuccess)
            throw std::runtime_error(hipGetErrorString(error));
    }

  public:
    typedef hipStream_t value_type;
    constexpr stream_ref(hipStream_t stream = nullptr) : stream_(stream) {}
    constexpr hipStream_t get() const { return stream_; }
    void wait() const { check(hipStreamSynchronize(stream_)); }
    void sync() const { wait(); }
    bool ready() const {
        hipError_t error = hipStreamQuery(stream_);
        check(error == hipErrorNotReady ? hipSuccess : error);
        return error == hipSuccess;
    }
    int priority() const {
        int value = 0;
        check(hipStreamGetPriority(stream_, &value));
        return value;
    }
    friend constexpr bool operator==(stream_ref a, stream_ref b) { return a.stream_ == b.stream_; }
    friend constexpr bool operator!=(stream_ref a, stream_ref b) { return a.stream_ != b.stream_; }
};

} // namespace hw_cuda
#endif
#endif
