// Stands for a vendor's runtime library, GPU(name), on a GPU with LANES lanes. A kernel is a function.
#include <stdlib.h>
#include <string.h>
typedef struct { unsigned x, y, z; } dim3;
int REGISTER(void) { return 0; }
int GPU(GetDeviceProperties)(char *name) { strcpy(name, LANES == 64 ? "Wide One" : "A narrow GPU"); return 0; }
int GPU(Malloc)(void **at, size_t size) { *at = malloc(size); return 0; }
int GPU(Memset)(void *at, int value, size_t size) { memset(at, value, size); return 0; }
int GPU(Memcpy)(void *to, const void *from, size_t size) { memcpy(to, from, size); return 0; }
int GPU(DeviceSynchronize)(void) { return 0; }
const char *GPU(GetErrorString)(void) { return "too many threads"; }
int GPU(LaunchKernel)(void (*kernel)(int, void *), dim3 grid, dim3 block, void **arguments) {
    for (unsigned t = 0; t < block.x && block.x <= 1024; t++) kernel(t, *(void **)arguments[0]);
    return block.x > 1024;
}
