// Shifts whose count reaches the width of the type, in the forms that count on NVIDIA's result.
#include "probe.h"
#include <climits>
#include <cstdint>
#define MASK(bits) ((1u << (bits)) - 1)
#define FIELD(word, bits) ((word) & MASK(bits))
#define ROTATED(word, by) (((word) << (by)) | ((word) >> (32 - (by))))
#define KNOWN(bits) ((1 << (bits)) - 1)
#if KNOWN(2) == 3
constexpr int WIDTH = 32;
#endif

template <class Word> __host__ __device__ Word top(Word word, int bits) { return word >> (sizeof(Word) * 8 - bits); }
__host__ __device__ constexpr u32 ones(int count) { return (1u << count) - 1; }
static_assert(ones(3) == 7, "");
template <class> struct Box { int value; __device__ Box(int given) : value(given) {} };
struct Wide {
    u64 bits;
    __device__ u64 operator<<(int by) const { return bits + by; }
};
struct Writer {
    u32 word;
    int used;
    __device__ void drop() { word >>= WIDTH - used; }
    __device__ u32 rest() const { const int free = 32 - used; return word << free; }
};

__global__ void run(Probe probe) {
    INPUTS;
    int n = r % 33, m = r % 65;
    T((1u << n) - 1) T((1 << n) - 1) T((1ull << m) - 1) T(((uint64_t)1 << m) - 1) T(a & ((1u << (n + 1)) - 1))
    T(~0u << n) T(~(~0u << n)) T(0xffffffff >> n) T(~0ull >> m) T(UINT_MAX << n) T((-1) << n)
    T(a >> (32 - n)) T(a << 32 - n) T((int)a >> (WIDTH - n)) T(A >> (64 - m)) T((long long)A >> (64 - m))
    T((unsigned char)a << (32 - n)) T(a << n % 32 ^ b >> (32 - n))
    T(1u << threadIdx.x * 4) T(MASK(n)) T(FIELD(a, n)) T(ROTATED(a, n % 32)) T(KNOWN(n % 8))
    T(top(a, n)) T(top(A, m)) T(top((int)a, n)) T(ones(n))
    T(Box<Box<int>>(32 - n).value) T(Wide{A} << (32 - n))
    Writer writer = {a, n};
    T(writer.rest())
    writer.drop();
    T(writer.word)
    A <<= 64 - m;
    T(A)
}
