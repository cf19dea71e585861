// PyTorch's own operators for the device. Those that compute run on the processor, on copies.
// Follows generator.cpp.
#include "emulator/torch/backend.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/cuda/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

namespace at {

using Options = TensorOptions;
using MaybeType = std::optional<ScalarType>;
using MaybeLayout = std::optional<Layout>;
using MaybeDevice = std::optional<Device>;
using MaybeFormat = std::optional<MemoryFormat>;
constexpr DispatchKeySet on_device(DispatchKey::CUDA), on_host(DispatchKey::CPU);

namespace detail {

TensorBase empty_cuda(IntArrayRef size, ScalarType type, MaybeDevice device, MaybeFormat format) {
    const c10::OptionalDeviceGuard checked(device);
    return empty_generic(size, hw::device_allocator(), on_device, type, format);
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef stride, ScalarType type,
                              MaybeDevice device) {
    const c10::OptionalDeviceGuard checked(device);
    return empty_strided_generic(size, stride, hw::device_allocator(), on_device, type);
}

TensorBase empty_cuda(IntArrayRef size, MaybeType type, MaybeLayout, MaybeDevice device,
                      std::optional<bool>, MaybeFormat format) {
    return empty_cuda(size, c10::dtype_or_default(type), device, format);
}

TensorBase empty_cuda(IntArrayRef size, const Options &how) {
    return empty_cuda(size, how.dtype().toScalarType(), how.device_opt(), how.memory_format_opt());
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef stride, const Options &how) {
    return empty_strided_cuda(size, stride, how.dtype().toScalarType(), how.device_opt());
}

} // namespace detail

namespace {

char *bytes_of(const Storage &storage) {
    return static_cast<char *>(storage.mutable_data());
}

void grow(const Storage &storage, size_t size) {
    if (size <= storage.nbytes())
        return;
    TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
    DataPtr larger = hw::device_allocator()->allocate(size);
    hw::copy(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(size);
}

// From the first byte of a tensor to its last, to or from another storage.
void copy_span(const Tensor &t, const Storage &to, const Storage &from) {
    const size_t start = t.storage_offset() * t.itemsize();
    hw::copy(bytes_of(to) + start, bytes_of(from) + start,
             detail::computeStorageNbytes(t.sizes(), t.strides(), t.itemsize()));
}

void take_shape(const Tensor &t, const Tensor &model) {
    t.unsafeGetTensorImpl()->set_sizes_and_strides(model.sizes(), model.strides(),
                                                   model.storage_offset());
}

Tensor like(const Tensor &model, Storage storage, DispatchKeySet keys) {
    Tensor made = detail::make_tensor<TensorImpl>(std::move(storage), keys, model.dtype());
    take_shape(made, model);
    made._set_conj(model.is_conj());
    made._set_neg(model.is_neg());
    return made;
}

template <class Change> IValue changed(const IValue &value, const Change &change) {
    if (value.isTensor())
        return value.toTensor().defined() ? change(value.toTensor()) : value.toTensor();
    if (!value.isTensorList() && !value.isOptionalTensorList())
        return value;
    c10::impl::GenericList list = value.toList().copy();
    for (size_t i = 0; i < list.size(); i++)
        list.set(i, changed(list.get(i), change));
    return list;
}

// Tensors that share memory on the device share it on the host too.
class Copies {
    struct Pair {
        Tensor own, copy;
        bool is_written;
    };
    std::vector<Pair> pairs;
    std::unordered_map<const void *, Storage>
        counterparts; // of each StorageImpl, in both directions

    const Storage &counterpart(const Storage &storage, Allocator *allocator) {
        Storage &other = counterparts[storage.unsafeGetStorageImpl()];
        if (!other) {
            other = Storage(Storage::use_byte_size_t(), storage.nbytes(), allocator, true);
            counterparts[other.unsafeGetStorageImpl()] = storage;
        }
        return other;
    }

  public:
    Tensor fetch(const Tensor &t, bool is_written, bool is_replaced) {
        if (!t.is_cuda())
            return t;
        const auto same = std::find_if(pairs.begin(), pairs.end(),
                                       [&](const Pair &p) { return p.own.is_same(t); });
        const Storage &storage = counterpart(t.storage(), c10::GetCPUAllocator());
        if (!is_replaced || !t.is_non_overlapping_and_dense())
            copy_span(t, storage, t.storage());
        Pair &pair = same != pairs.end()
                         ? *same
                         : pairs.emplace_back(Pair{t, like(t, storage, on_host), false});
        pair.is_written |= is_written;
        return pair.copy;
    }

    void write_back() const {
        for (const auto &[own, copy, is_written] : pairs) {
            if (!is_written)
                continue;
            grow(own.storage(), copy.storage().nbytes());
            if (own.sizes() != copy.sizes() || own.strides() != copy.strides())
                take_shape(own, copy);
            copy_span(copy, own.storage(), copy.storage());
        }
    }

    Tensor send(const Tensor &result) {
        for (const Pair &pair : pairs)
            if (pair.copy.is_same(result))
                return pair.own;
        const Storage &storage = counterpart(result.storage(), hw::device_allocator());
        copy_span(result, storage, result.storage());
        return like(result, storage, on_device);
    }
};

// The processor's generator for one call. Its numbers are not those that a GPU would draw.
Generator stand_in_for(const IValue &given) {
    Generator own = given.isNone() ? cuda::detail::getDefaultCUDAGenerator() : given.toGenerator();
    const std::lock_guard held(own.mutex());
    const auto [seed, offset] = check_generator<CUDAGeneratorImpl>(own)->philox_engine_inputs(4);
    return detail::createCPUGenerator(
        ((seed ^ seed >> 32) * 0x9e3779b97f4a7c15 + offset) * 0xbf58476d1ce4e5b9 >> 32);
}

bool is_view(const c10::FunctionSchema &schema) {
    const c10::AliasInfo *alias =
        schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
    return (alias && !alias->isWrite()) || schema.name() == "aten::is_set_to" ||
           (schema.name() == "aten::set_" && !schema.overload_name().empty());
}

void run_on_host(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    const c10::FunctionSchema &schema = op.schema();
    if (is_view(schema))
        return op.redispatchBoxed(on_host, stack);
    const std::string &name = schema.name();
    const bool replaces_first =
        name == "aten::copy_" || name == "aten::fill_" || name == "aten::zero_";
    const size_t first = stack->size() - schema.arguments().size();
    Copies copies;
    std::vector<Tensor> hosts_own;
    for (size_t i = 0; i < schema.arguments().size(); i++) {
        const c10::Argument &argument = schema.arguments()[i];
        IValue &value = (*stack)[first + i];
        // The normalizations change their running statistics without saying so.
        const bool is_written = (argument.alias_info() && argument.alias_info()->isWrite()) ||
                                argument.name().starts_with("running_");
        if (value.isDevice())
            value = Device(kCPU);
        else if (argument.name() == "generator")
            value = stand_in_for(value);
        value = changed(value, [&](const Tensor &t) {
            if (is_written && !t.is_cuda())
                hosts_own.push_back(t);
            return copies.fetch(t, is_written, argument.is_out() || (replaces_first && i == 0));
        });
    }
    op.redispatchBoxed(on_host, stack);
    copies.write_back();
    for (size_t i = first; i < stack->size(); i++)
        (*stack)[i] = changed((*stack)[i], [&](const Tensor &t) {
            const bool stays = std::any_of(hosts_own.begin(), hosts_own.end(),
                                           [&](const Tensor &own) { return own.is_same(t); });
            return stays ? t : copies.send(t);
        });
}

Tensor allocate(IntArrayRef size, MaybeType type, MaybeLayout layout, MaybeDevice device,
                std::optional<bool> pins, MaybeFormat format) {
    return detail::empty_cuda(size, type, layout, device, pins, format);
}

Tensor allocate_strided(IntArrayRef size, IntArrayRef stride, MaybeType type, MaybeLayout,
                        MaybeDevice device, std::optional<bool>) {
    return detail::empty_strided_cuda(size, stride, c10::dtype_or_default(type), device);
}

const Tensor &resize(const Tensor &t, IntArrayRef size, MaybeFormat format) {
    if (t.sizes() != size)
        t.unsafeGetTensorImpl()->set_sizes_contiguous(size);
    if (format)
        t.unsafeGetTensorImpl()->empty_tensor_restride(*format);
    grow(t.storage(),
         detail::computeStorageNbytes(t.sizes(), t.strides(), t.itemsize(), t.storage_offset()));
    return t;
}

Tensor &clear(Tensor &t) {
    t.unsafeGetTensorImpl()->set_storage_keep_dtype(
        Storage(Storage::use_byte_size_t(), 0, hw::device_allocator(), true));
    t.unsafeGetTensorImpl()->set_sizes_and_strides(IntArrayRef{0}, IntArrayRef{1}, 0);
    return t;
}

void record_stream(Tensor &t, Stream stream) {
    c10::impl::VirtualGuardImpl(kCUDA).recordDataPtrOnStream(t.storage().data_ptr(), stream);
}

TORCH_LIBRARY_IMPL(_, CUDA, library) {
    library.fallback(torch::CppFunction::makeFromBoxedFunction<run_on_host>());
}

// An operator with one kernel for all devices does not reach the fallback by itself. These go on
// to a table of devices, or choose their way by the device.
TORCH_LIBRARY_IMPL(aten, CUDA, library) {
    for (const char *name :
         {"copy_", "convolution", "convolution_backward", "native_layer_norm", "native_group_norm"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<run_on_host>());
    library.impl("empty.memory_format", allocate);
    library.impl("empty_strided", allocate_strided);
    library.impl("resize_", resize);
    library.impl("set_", clear);
    library.impl("record_stream", record_stream);
}

} // namespace
} // namespace at
