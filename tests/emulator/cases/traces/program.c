// sums.cu, as a vendor's compiler would call its runtime.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
typedef struct { unsigned x, y, z; } dim3;
int REGISTER(), GPU(GetDeviceProperties)(), GPU(Malloc)(), GPU(Memcpy)();
int GPU(LaunchKernel)(void *, dim3, dim3, void **, size_t, void *);
static int lanes;
static void fill(int t, float *x) { x[t] = LANES == 64 ? t * (1 / 3.0f) : t / 3.0f; }
static void votes(int t, int *out) { out[t] = lanes; }
int main(int count, char **given) {
    void *x, *out;
    int host[64];
    char name[1024];
    lanes = atoi(given[1]);
    REGISTER(0, fill, 0, "_Z4fillPf"), REGISTER(0, votes, 0, "_Z5votesPi");
    GPU(GetDeviceProperties)(name, 0);
    GPU(Malloc)(&x, (size_t)256), GPU(Malloc)(&out, (size_t)256);
    GPU(LaunchKernel)(fill, (dim3){1}, (dim3){64}, (void *[]){&x}, 0, 0);
    GPU(LaunchKernel)(votes, (dim3){1}, (dim3){count > 2 ? 2048 : 64}, (void *[]){&out}, 0, 0);
    GPU(Memcpy)(host, out, (size_t)256, 2);
    printf("on %s\ntook %d us\n%d\n", name, getpid(), host[63]);
}
