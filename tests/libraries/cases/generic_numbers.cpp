// Enumerators that become numbers in macros, in templates, in bytes and in another library.
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <vector>

#define TRANSPOSED CUBLAS_OP_T
#define OPERATION cublasOperation_t
#define CHOSEN(flag) ((flag) ? CUBLAS_OP_C : CUBLAS_OP_N)
#define LETTER(op) "NTC"[op]
#define AS(Type, number) ((Type)(number))

template <class Enumeration> int code_of(Enumeration e) { return static_cast<int>(e); }
template <class Enumeration> bool is_first(const Enumeration &e) { return e == 0; }
template <class To> To from_code(int code) { return static_cast<To>(code); }
template <class Value> struct box {
    Value held;
    int code() const { return held + 0; }
};

struct settings {
    int size;
    cublasOperation_t op;
    cublasSideMode_t side;
};

int main() {
    int one = TRANSPOSED, two = CHOSEN(true);
    OPERATION op = (OPERATION)one;
    settings s;
    memset(&s, 0, sizeof s);
    bool ok = one == 1 && two == 2 && op == CUBLAS_OP_T && LETTER(op) == 'T' && LETTER(2) == 'C' &&
              AS(cublasOperation_t, two) == CUBLAS_OP_C && AS(long, two) == 2 &&
              code_of(CUBLAS_OP_C) == 2 && code_of(CUBLAS_FILL_MODE_UPPER) == 1 && code_of(111) == 111 &&
              is_first(CUBLAS_OP_N) && from_code<cublasOperation_t>(1) == CUBLAS_OP_T &&
              from_code<short>(1) == 1 && box<cublasOperation_t>{op}.code() == 1 &&
              s.op == CUBLAS_OP_N && s.side == CUBLAS_SIDE_LEFT && toupper(op) == 1;
    settings part = {1, CUBLAS_OP_T, CUBLAS_SIDE_RIGHT}, pair[2];
    settings *made = (settings *)calloc(2, sizeof(settings));
    std::vector<int> codes;
    memset(&part, 0, sizeof(int));
    memset(pair, 0x00, sizeof pair);
    codes.push_back(op);
    ok &= part.op == CUBLAS_OP_T && pair[1].side == CUBLAS_SIDE_LEFT && made[1].op == CUBLAS_OP_N &&
          codes[0] == 1 && std::max<int>(op, 0) == 1;
    puts(ok ? "PASS" : "FAIL");
}
