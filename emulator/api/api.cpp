// All of the API as one unit, so that the vendor's header is read once. Each part may use those
// before it.
// clang-format off
#include "emulator/api/device.cpp"
#include "emulator/api/launch.cpp"
#include "emulator/api/memory.cpp"
#include "emulator/api/streams.cpp"
#include "emulator/api/textures.cpp"
#include "emulator/api/pools.cpp"
#include "emulator/api/graphs.cpp"
#include "emulator/api/driver.cpp"
#include "emulator/api/modules.cpp"
#include "emulator/api/driver_images.cpp"
#include "emulator/api/mappings.cpp"
