// One unit, so that PyTorch's headers are read once.
#include "emulator/torch/generator.cpp"
#include "emulator/torch/hooks.cpp"
#include "emulator/torch/operators.cpp"
