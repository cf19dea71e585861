// Calls and names whose meaning shows only after macros are expanded, and overloads on two statuses.
#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>

static int failures;
#define EXPECT(...) (void)((__VA_ARGS__) || (++failures, printf("line %d\n", __LINE__)))

#define MAKE_EVENT(...) cudaEventCreate(__VA_ARGS__)
#define gpuLaunch cudaLaunchKernel
#define gpuMallocHost cudaMallocHost

#define gpuAttributes cudaFuncGetAttributes
#define NAME_OF(function) #function

__global__ void mark(int *p) { *p = 7; }

static void calls() {
    cudaEvent_t plain, untimed;
    int *number;
    float time;
    void *arguments[] = {&number};
    EXPECT(!MAKE_EVENT(&plain) && !MAKE_EVENT(&untimed, cudaEventDisableTiming));
    EXPECT(!gpuMallocHost(&number, 4) && !gpuLaunch(mark, 1, 1, arguments));
    cudaError_t waited = cudaStreamWaitEvent(0, plain
#ifdef NEVER
                                             , 0
#endif
    );
    EXPECT(!waited && !cudaEventRecord(plain) && !cudaEventRecord(untimed) && !cudaDeviceSynchronize());
    cudaFuncAttributes attributes;
    EXPECT(*NAME_OF(gpuAttributes) == 'g' && !gpuAttributes(&attributes, mark) && attributes.ptxVersion == 80);
    EXPECT(*number == 7 && cudaEventElapsedTime(&time, plain, untimed));
}

struct Base { int cudaDeviceReset() { return 41; } };
template <class> struct Middle : Base {};
typedef Middle<int> Alias;
struct Leaf : Alias { int inside() { return cudaDeviceReset(); } int outside(); };
int Leaf::outside() { return cudaDeviceReset(); }
struct Other {};
struct Unrelated : Other { int f() { return cudaDeviceSynchronize(); } };
struct Holder { int cudaDeviceSynchronize() { return 42; } };

#define OWN_COUNT() cudaGetDeviceCount(NULL)
#define OWN_TWICE() (2 * OWN_COUNT())
namespace mock {
static int cudaGetDeviceCount(int *) { return 43; }
static int twice() { return OWN_TWICE(); }
} // namespace mock

static int side(cudaError_t, int base) { return base + 1; }
static int side(CUresult, int base);
static int side(CUresult, int base) { return base + 2; }
template <class Status> int check(Status status) { return status ? -1 : side(status, 10); }
#define CHECK(call) check((call))
#define KEPT(call) [] { CUresult kept = call; return side(kept, 20); }()
template <class Status> int differs(Status a, Status b) { return a != b ? side(a, 30) : 0; }
typedef CUresult Result;
static CUresult start() { return cuInit(0); }

static void overloads() {
    CUresult result = cuInit(0);
    auto other = cuInit(0);
    struct { CUresult member; } holder = {CUDA_SUCCESS};
    EXPECT(side(cudaSuccess, 0) == 1 && CHECK(cudaDeviceSynchronize()) == 11);
    EXPECT(side(CUDA_ERROR_INVALID_VALUE, 0) == 2 && CHECK(cuInit(0)) == 12 && KEPT(cuInit(0)) == 22);
    EXPECT(side(result, 0) == 2 && side(other, 0) == 2 && check(start()) == 12 && check(holder.member) == 12);
    Result aliased = result, *pointer = &aliased;
    CUresult (*function)() = start;
    EXPECT(side(aliased, 0) == 2 && side(*pointer, 0) == 2 && side(function(), 0) == 2);
    EXPECT(side(result ? result : other, 0) == 2 && differs((CUresult)1, result) == 32);
}

int main() {
    calls();
    overloads();
    EXPECT(Leaf().inside() == 41 && Leaf().outside() == 41 && !Unrelated().f() && mock::twice() == 86);
    puts(failures ? "FAIL" : "PASS");
}
