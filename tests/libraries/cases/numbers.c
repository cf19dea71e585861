// Enumerators as numbers and numbers as enumerators, in C and in C++.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>
#ifdef __cplusplus
#include <cublasLt.h>
#include <map>
#include <vector>
#endif

static int failures;
#define EXPECT(condition) (void)((condition) || (++failures, printf("line %d\n", __LINE__)))

typedef cublasFillMode_t Half;
struct job { cublasOperation_t turn; int code; };
static cublasOperation_t usual;

static int is_plain(cublasOperation_t given) { return given == CUBLAS_OP_N; }
static int twice(int given) { return 2 * given; }
static int code_of(cublasSideMode_t side) { return side; }
static cublasOperation_t flipped(cublasOperation_t given) { return (cublasOperation_t)(1 - given); }

#define SWAP(a, b) do { cublasOperation_t kept = (a); (a) = (b); (b) = kept; } while (0)
static int starts_plain(void) {
    static struct job blank, other;
    struct job *each = &blank;
    other.turn = CUBLAS_OP_T;
    int was_plain = is_plain(each++->turn) && blank.turn == CUBLAS_OP_N;
    SWAP(blank.turn, other.turn);
    return was_plain && blank.turn == CUBLAS_OP_T && is_plain(other.turn);
}

// Stands in for the library.
cublasStatus_t cublasSgeam(cublasHandle_t h, cublasOperation_t a, cublasOperation_t b, int m, int n, const float *alpha,
                           const float *x, int ldx, const float *beta, const float *y, int ldy, float *z, int ldz) {
    (void)h, (void)m, (void)n, (void)alpha, (void)x, (void)ldx, (void)beta, (void)y, (void)ldy, (void)z, (void)ldz;
    return a == CUBLAS_OP_T && b == CUBLAS_OP_N ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

static void from_numbers(int one) {
    EXPECT((cublasOperation_t)one == CUBLAS_OP_T && (cublasOperation_t)2 == CUBLAS_OP_C);
    EXPECT(is_plain((cublasOperation_t)!one) && is_plain(flipped(CUBLAS_OP_T)) && is_plain(usual));
    EXPECT((Half)(one - 1) == CUBLAS_FILL_MODE_LOWER);
    EXPECT((enum cudaDeviceAttr)(9 + one) == cudaDevAttrWarpSize);
    EXPECT(!cublasSgeam(0, (cublasOperation_t)one, CUBLAS_OP_N, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
}

static void as_numbers(int one) {
    struct job job = {CUBLAS_OP_T, 0}, *p = &job;
    cublasOperation_t all[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}, last = all[2];
    int stored = one ? CUBLAS_OP_C : CUBLAS_OP_N, codes[] = {CUBLAS_SIDE_RIGHT, CUBLAS_DIAG_UNIT};
    char text[8];
    job.code = p->turn;
    EXPECT(stored == 2 && job.code == 1 && codes[0] + codes[1] == 2 && (cublasOperation_t)stored == last);
    EXPECT("NTC"[last] == 'C' && "NTC"[CUBLAS_OP_T] == 'T' && (int)all[one] == 1 && twice(last) == 4);
    EXPECT(last == 2 && job.turn == one && one == CUBLAS_OP_T && stored != p->turn && last > 1);
    EXPECT(!all[0] && (all[0] ? 5 : 6) == 6 && code_of(CUBLAS_SIDE_LEFT) == 0);
    snprintf(text, sizeof text, "%d %d", last, CUBLAS_COMPUTE_32F);
    EXPECT(!strcmp(text, "2 68"));
    switch (stored) {
    case CUBLAS_OP_C: break;
    default: EXPECT(0);
    }
    switch (job.turn) {
    case 1: break;
    default: EXPECT(0);
    }
    int status = cublasSgeam(0, last, last, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    EXPECT(status == 7 && status == CUBLAS_STATUS_INVALID_VALUE);
}

#ifdef __cplusplus
template <cublasOperation_t Turn> constexpr char letter() { return "NTC"[Turn]; }

inline bool pick(cublasOperation_t) { return true; }
template <class Any> bool is_turned(Any given) { return given == CUBLAS_OP_T && CUBLAS_OP_N != given; }

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t, const void *value, size_t) {
    return is_turned(*(const cublasOperation_t *)value) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

inline bool pick(int) { return false; }

static void by_language(int one) {
    using Turn = cublasOperation_t;
    Turn none{};
    auto made = static_cast<Turn>(one);
    EXPECT(is_plain(none) && static_cast<int>(made) == 1 && cublasOperation_t(one) == made && int(made) == 1);
    static_assert(letter<CUBLAS_OP_C>() == 'C' && letter<(Turn)1>() == 'T', "");
    std::vector<int> asked = {cudaDevAttrWarpSize};
    asked.push_back(cudaDevAttrMaxThreadsPerBlock);
    struct { int attribute; cudaDeviceAttr same; } rows[] = {{cudaDevAttrClockRate, cudaDevAttrClockRate}};
    EXPECT(asked[0] == 10 && asked[1] == 1 && (cudaDeviceAttr)rows[0].attribute == rows[0].same);
    std::map<cublasOperation_t, int> uses;
    int counts[3] = {};
    uses[made]++, counts[made]++;
    EXPECT(uses.count(CUBLAS_OP_T) && counts[1] && pick(made) && *(cublasOperation_t *)(void *)&made == CUBLAS_OP_T);
    EXPECT([made] { return made; }() == CUBLAS_OP_T);
    int32_t code = CUBLAS_OP_T;
    EXPECT(is_turned(code) && is_turned(made));
    EXPECT(!cublasLtMatmulDescSetAttribute(nullptr, CUBLASLT_MATMUL_DESC_TRANSA, &code, 4));
    EXPECT(!cublasLtMatmulDescSetAttribute(nullptr, CUBLASLT_MATMUL_DESC_TRANSB, &made, 4));
    for (auto turn : {CUBLAS_OP_T}) EXPECT(turn + 1 == 2);
}
#else
static cublasOperation_t chosen(int given) { return given; }

static void by_language(int one) {
    cublasOperation_t turn = one, none = 0;
    EXPECT(turn == CUBLAS_OP_T && is_plain(none) && is_plain(0) && chosen(2) == CUBLAS_OP_C);
    EXPECT(!cublasSgeam(0, one, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
}
#endif

int main(int count, char **arguments) {
    EXPECT(starts_plain());
    (void)arguments;
    from_numbers(count);
    as_numbers(count);
    by_language(count);
    puts(failures ? "FAIL" : "PASS");
}
