// A `cuda` device for a PyTorch that was built without one, in two halves. vendor.cpp has what
// names a vendor's types, and is compiled for each emulated device. neutral.cpp has the rest.
#pragma once

#include <c10/core/Allocator.h>

#include <string>
#include <vector>

namespace hw {

c10::Allocator *device_allocator();
c10::Allocator *pinned_allocator();
bool is_pinned(const void *address);

// After the current stream's work, and complete when it returns.
void copy(void *to, const void *from, size_t size);

// The name and the architecture; and numbers, in the order that hipwright_cuda.py names them in.
std::vector<std::string> device_names();
std::vector<int64_t> device_numbers();

} // namespace hw
