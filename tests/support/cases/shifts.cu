// Shifts whose count reaches the width of the type, in the forms that count on NVIDIA's result.
#include "probe.h"
#include <climits>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#define SLOPPY(bits) ((1u << bits) - 1)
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
template <class Part> struct Pair { Part x, y; };
template <class Part> __device__ Part operator<<(Pair<Part> pair, Part by) { return pair.x + by; }
struct Stream {
    __device__ int operator<<(int) const { return 1; }
    template <class Other> __device__ int operator<<(const Other &) const { return 2; }
};
enum class Flags { none };
__device__ int operator<<(Flags, int by) { return by; }
struct Fields { unsigned narrow : 20; };
template <class Word> __device__ Word low(int bits) { return ((Word(1) << bits) - Word(1)) ^ (~Word(0) >> bits) * 3; }
struct Writer {
    u32 word;
    int used;
    __device__ void drop() { word >>= WIDTH - used; }
    __device__ u32 mask() const { return (1u << this->used) - 1; }
    __device__ u32 rest() const { const int free = 32 - used; return word << free; }
};

__global__ void run(Probe probe) {
    INPUTS;
    int n = r % 33, m = r % 65;
    T((1u << n) - 1) T((1 << n) - 1) T((1ull << m) - 1) T(((uint64_t)1 << m) - 1) T(a & ((1u << (n + 1)) - 1))
    T(~0u << n) T(~(~0u << n)) T(0xffffffff >> n) T(~0ull >> m) T(UINT_MAX << n) T((-1) << n)
    T(a >> (32 - n)) T(a << 32 - n) T((int)a >> (WIDTH - n)) T(A >> (64 - m)) T((long long)A >> (64 - m))
    T((unsigned char)a << (32 - n)) T(a << n ^ b >> (32 - n))
    T(1u << threadIdx.x * 4) T(MASK(n)) T(FIELD(a, n)) T(ROTATED(a, n % 32)) T(KNOWN(n % 8))
    T(top(a, n)) T(top(A, m)) T(top((int)a, n)) T(ones(n))
    T(Box<Box<int>>(32 - n).value) T(Wide{A} << (32 - n))
    Writer writer = {a, n};
    Fields fields = {a & 7};
    fields.narrow <<= 32 - (n | 16) % 32;
    T(SLOPPY(n % 4 | 4)) T(Pair<int>{1, 2} << (32 - n)) T(Stream{} << (32 - n)) T(Flags::none << (32 - n))
    T((fields.narrow >> (32 - (n | 1) % 32)) - 6 < 0) T(low<u32>(n)) T(low<u64>(m)) T(-1u >> n) T((~0u << n) | (~0u >> (r >> 8) % 33))
    T(writer.rest()) T(writer.mask())
    writer.drop();
    T(writer.word)
    A <<= 64 - m;
    T(A)
}
