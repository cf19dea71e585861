// Applies many operations to edge and seeded values, and prints a digest of each one's results.
// With an argument it prints every result, to find which one differs.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>
typedef unsigned long long u64;
typedef long long i64;
typedef unsigned u32;
typedef unsigned short u16;

template <typename To, typename From> __host__ __device__ To bits(From x) {
    To y{};
    memcpy(&y, &x, sizeof y < sizeof x ? sizeof y : sizeof x);
    return y;
}
// Which NaN a float or double operation gives is not modelled.
__device__ inline u64 result(float x) { return x != x ? 0x7fc00000 : bits<u32>(x); }
__device__ inline u64 result(double x) { return x != x ? 0x7ff8000000000000 : bits<u64>(x); }
template <typename T> __device__ u64 result(T x) { return bits<u64>(x); }

enum Kind { INTEGERS, FLOATS, DOUBLES, HALVES, BFLOATS };
constexpr int EDGES = 24, COUNT = 2048;

inline u64 edge(Kind kind, int i) {
    static const u64 integers[EDGES] = {0, 1, 2, 7, 8, 31, 32, 33, 63, 64, 255, 256, 0x7fff, 0x8000, 0x1000001, 0x7fffffff,
        0x80000000, 0xffffffff, 0x100000000, 0x80ff7f01, ~0ull, 1ull << 63, ~0ull >> 1, ~0ull - 6};
    static const double reals[EDGES] = {0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 300.7, -200.2, 70000.3, -40000.9, 3e9, -3e9,
        5e9, 1e19, -1e30, 1e-40, 3.4e38, INFINITY, -INFINITY, NAN};
    static const u16 halves[EDGES] = {0, 0x8000, 1, 0x8001, 0x3ff, 0x400, 0x3c00, 0xbc00, 0x3800, 0x3e00, 0x4100, 0xc100, 0x3555, 0x5c01,
        0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00, 0x3f80, 0x7f80, 0xff80, 0x7fc0, 0x7f7f};
    return kind == INTEGERS ? integers[i] : kind == FLOATS ? bits<u32>((float)reals[i]) : kind == DOUBLES ? bits<u64>(reals[i])
                                          : halves[i] | (u32)halves[(i * 7 + 3) % EDGES] << 16;
}

inline u64 random_value(Kind kind, u64 &state) {
    u64 x = state = state * 6364136223846793005ull + 1442695040888963407ull;
    x ^= x >> 29;
    if (kind == FLOATS && x >> 62) return (x & 0x87ffffff) | 0x3c000000 >> (x >> 61 & 1) << (x >> 61 & 1);
    if (kind == DOUBLES && x >> 8 & 3) return (x & 0x80ffffffffffffff) ^ 0x4000000000000000 ^ (x >> 3 & 1 ? 0 : 0x7f00000000000000);
    return kind == INTEGERS ? x >> (x >> 40 & 1 ? 0 : x >> 41 & 63) : x;
}

struct Table {
    u64 *in, *out;
    bool verbose;
    explicit Table(bool verbose) : verbose(verbose) {
        cudaMallocManaged(&in, 3 * COUNT * sizeof(u64));
        cudaMallocManaged(&out, COUNT * sizeof(u64));
    }
    void run(const char *name, Kind kind, void (*kernel)(const u64 *, u64 *)) {
        u64 state = 1, digest = 0;
        for (int i = 0; i < COUNT; i++)
            for (int k = 0; k < 3; k++)
                in[3 * i + k] = i < EDGES * EDGES ? edge(kind, k == 0 ? i % EDGES : k == 1 ? i / EDGES : i * 5 / 7 % EDGES) : random_value(kind, state);
        kernel<<<COUNT / 128, 128>>>(in, out);
        cudaError_t status = cudaDeviceSynchronize();
        for (int i = 0; i < COUNT; i++) {
            digest = (digest ^ out[i] ^ digest >> 31) * 0x9e3779b97f4a7c15ull;
            if (verbose) printf("%s | %llx %llx %llx | %llx\n", name, in[3 * i], in[3 * i + 1], in[3 * i + 2], out[i]);
        }
        printf("%016llx %d %s\n", digest, status, name);
    }
};

struct Row { const char *name; Kind kind; void (*kernel)(const u64 *, u64 *); };
inline std::vector<Row> &rows() { static std::vector<Row> all; return all; }

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define ROW_(id, kind, T, name, ...) \
    __global__ void JOIN(row, id)(const u64 *in, u64 *out) { \
        int i = blockIdx.x * 128 + threadIdx.x; \
        T a = bits<T>(in[3 * i]), b = bits<T>(in[3 * i + 1]), c = bits<T>(in[3 * i + 2]); \
        (void)a, (void)b, (void)c; \
        __VA_ARGS__; \
    } \
    static int JOIN(added, id) = (rows().push_back({name, kind, JOIN(row, id)}), 0);
#define ROW(kind, T, ...) ROW_(__COUNTER__, kind, T, #T ": " #__VA_ARGS__, out[i] = result(__VA_ARGS__))
// %0 is the result, of type R and constraint r; %1 to %3 are a, b and c, of constraint t.
#define PTX(kind, R, r, T, t, text) \
    ROW_(__COUNTER__, kind, T, text, R d; asm(text : "=" r(d) : t(a), t(b), t(c)); out[i] = result(d))

int main(int argc, char **) {
    Table table(argc > 1);
    for (const Row &row : rows()) table.run(row.name, row.kind, row.kernel);
}
