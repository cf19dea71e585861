// One unit, so that PyTorch's headers are read once.
#include "emulator/torch/allocator.cpp"
#include "emulator/torch/device.cpp"
