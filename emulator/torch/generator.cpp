// The device's random generator: a seed and an offset, which extensions hand to Philox.
#include <ATen/EmptyTensor.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>

namespace at {

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex, c10::intrusive_ptr<CUDAGeneratorState> state)
    : GeneratorImpl(Device(kCUDA, 0), DispatchKeySet(DispatchKey::CUDA)), state_(std::move(state)) {
}

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device)
    : CUDAGeneratorImpl(device, c10::make_intrusive<CUDAGeneratorState>()) {}

CUDAGeneratorImpl *CUDAGeneratorImpl::clone_impl() const {
    return new CUDAGeneratorImpl(
        0, c10::make_intrusive<CUDAGeneratorState>(current_seed(), get_offset()));
}

void CUDAGeneratorImpl::set_current_seed(uint64_t seed) {
    state_->seed_ = seed;
    set_offset(0);
}

void CUDAGeneratorImpl::set_offset(uint64_t offset) {
    TORCH_CHECK(offset % 4 == 0, "offset must be a multiple of 4");
    state_->philox_offset_per_thread_ = offset;
}

std::pair<uint64_t, uint64_t> CUDAGeneratorImpl::philox_engine_inputs(uint64_t increment) {
    const uint64_t offset = get_offset();
    set_offset(offset + (increment + 3) / 4 * 4);
    return {current_seed(), offset};
}

PhiloxCudaState CUDAGeneratorImpl::philox_cuda_state(uint64_t increment) {
    const auto [seed, offset] = philox_engine_inputs(increment);
    return {seed, offset};
}

c10::intrusive_ptr<TensorImpl> CUDAGeneratorImpl::get_state() const {
    const uint64_t both[] = {current_seed(), get_offset()};
    const TensorBase bytes = detail::empty_cpu({sizeof both}, kByte);
    memcpy(bytes.data_ptr(), both, sizeof both);
    return bytes.getIntrusivePtr();
}

void CUDAGeneratorImpl::set_state(const TensorImpl &bytes) {
    uint64_t both[2];
    detail::check_rng_state(bytes);
    TORCH_CHECK(bytes.numel() == sizeof both, "RNG state is wrong size");
    memcpy(both, bytes.data(), sizeof both);
    set_current_seed(both[0]);
    set_offset(both[1]);
}

void CUDAGeneratorImpl::graphsafe_set_state(const c10::intrusive_ptr<GeneratorImpl> &other) {
    state_ = dynamic_cast<CUDAGeneratorImpl &>(*other).state_;
}

// clang-format off
c10::intrusive_ptr<c10::GeneratorImpl> CUDAGeneratorImpl::graphsafe_get_state() const { return c10::make_intrusive<CUDAGeneratorImpl>(0, state_); }
std::shared_ptr<CUDAGeneratorImpl> CUDAGeneratorImpl::clone() const { return std::shared_ptr<CUDAGeneratorImpl>(clone_impl()); }
uint64_t CUDAGeneratorImpl::seed() { set_current_seed(c10::detail::getNonDeterministicRandom(true)); return current_seed(); }
uint64_t CUDAGeneratorImpl::current_seed() const { return state_->seed_; }
uint64_t CUDAGeneratorImpl::get_offset() const { return state_->philox_offset_per_thread_; }
uint64_t CUDAGeneratorImpl::philox_offset_per_thread() const { return get_offset(); }
void CUDAGeneratorImpl::set_philox_offset_per_thread(uint64_t offset) { set_offset(offset); }
DeviceType CUDAGeneratorImpl::device_type() { return kCUDA; }
// clang-format on

Generator cuda::detail::createCUDAGenerator(DeviceIndex device) {
    return make_generator<CUDAGeneratorImpl>(device);
}

const Generator &cuda::detail::getDefaultCUDAGenerator(DeviceIndex) {
    static const Generator only = createCUDAGenerator(0);
    return only;
}

} // namespace at
