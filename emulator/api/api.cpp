// All of the API as one unit, so that the vendor's header is read once.
#include "emulator/api/device.cpp"
#include "emulator/api/launch.cpp"
#include "emulator/api/memory.cpp"
#include "emulator/api/streams.cpp"
#include "emulator/api/textures.cpp"
