// Enumerators that become numbers in macros, in templates, in bytes and in another library.
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>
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

template <class Value> Value nothing() { return Value{}; }

class layer {
    cublasOperation_t turn{};
    cublasFillMode_t halves[2] = {};

  public:
    bool is_plain() const { return turn == CUBLAS_OP_N && halves[1] == CUBLAS_FILL_MODE_LOWER; }
    cublasOperation_t &operation() { return turn; }
};

static bool is_left(cublasSideMode_t side) { return side == CUBLAS_SIDE_LEFT; }

static bool zeros_are_first_enumerators() {
    static settings lasting;
    static const settings fixed = {};
    settings some = {3, CUBLAS_OP_C, {}}, *fresh = new settings();
    box<cublasOperation_t> empty{};
    std::vector<cublasOperation_t> many(2);
    std::map<int, cublasSideMode_t> sides;
    cublasOperation_t made = nothing<cublasOperation_t>();
    layer one;
    bool ok = lasting.op == CUBLAS_OP_N && is_left(fixed.side) && is_left(some.side) &&
              fresh->op == made && made == CUBLAS_OP_N && CUBLAS_OP_N == empty.held &&
              many[1] == CUBLAS_OP_N && many.front() == CUBLAS_OP_N && is_left(sides[7]) &&
              nothing<int>() == 0 && one.is_plain();
    for (cublasOperation_t each : many)
        ok &= each == CUBLAS_OP_N;
    switch (box<cublasSideMode_t>().held) {
    case CUBLAS_SIDE_LEFT: break;
    default: ok = false;
    }
    int plain = 0;
    for (auto each : many)
        plain += each == CUBLAS_OP_N;
    ok &= plain == 2;
    std::swap(some.op, fresh->op);
    one.operation() = CUBLAS_OP_T;
    return ok && some.op == CUBLAS_OP_N && fresh->op == CUBLAS_OP_C && !one.is_plain();
}

static bool bytes_hold_cudas_numbers() {
    int words[4] = {5, 2, 1, 0}, code = 1;
    settings read, written = {6, CUBLAS_OP_T, CUBLAS_SIDE_LEFT};
    cublasOperation_t op, last = CUBLAS_OP_C;
    memcpy(&read, words, sizeof read);
    memcpy(&op, &code, sizeof op);
    memcpy(words + 1, &written, sizeof written);
    memcpy(&code, &last, sizeof code);
    char bytes[sizeof op];
    memcpy(bytes, &last, sizeof last);
    return !memcmp(bytes, &last, sizeof last) && std::count(&op, &op + 1, CUBLAS_OP_T) == 1 &&
           read.op == CUBLAS_OP_C && read.side == CUBLAS_SIDE_RIGHT && op == CUBLAS_OP_T && code == 2 &&
           words[1] == 6 && words[2] == 1 && words[3] == 0 && written.op == CUBLAS_OP_T;
}

static auto chosen(bool turns) { return turns ? CUBLAS_OP_T : CUBLAS_OP_N; }
template <class, int Number> int constant() { return Number; }
template <class To, class From> To cast(From from) { return static_cast<To>(from); }
template <class Any> auto underlying(Any any) { return static_cast<std::underlying_type_t<Any>>(any); }
#define WIDENED(...) (long)(__VA_ARGS__)
static int same(int number) { return number; }

static bool results_become_numbers() {
    std::vector<cublasOperation_t> all{CUBLAS_OP_T};
    std::map<char, cublasOperation_t> named{{'c', CUBLAS_OP_C}};
    auto next = [](auto given) { return 1 + given; };
    return !chosen(false) && constant<char, CUBLAS_OP_T>() == 1 && same(all.back()) == 1 &&
           same(named.at('c')) == 2 && next(CUBLAS_OP_T) == 2 && next(5) == 6 &&
           cast<int>(CUBLAS_OP_C) == 2 && cast<cublasOperation_t>(CUBLAS_OP_C) == CUBLAS_OP_C &&
           underlying(CUBLAS_OP_T) == 1 && WIDENED(CUBLAS_OP_T) == 1;
}

struct wrapped {
    cublasOperation_t op;
    operator cublasOperation_t() const { return op; }
};
template <class> struct precision { static constexpr cublasComputeType_t type = CUBLAS_COMPUTE_32F; };
struct key {
    cublasOperation_t op;
    auto parts() const { return std::make_tuple(op, 0); }
    bool operator==(const key &other) const { return !memcmp(this, &other, sizeof other); }
};
using step = std::pair<int, cublasOperation_t>;

static bool holders_give_numbers(const wrapped &given) {
    std::tuple<char, cublasOperation_t> both{'a', CUBLAS_OP_C};
    step one{7, CUBLAS_OP_T};
    std::map<char, cublasOperation_t> named{{'c', CUBLAS_OP_C}};
    auto found = named.find('c');
    auto made = std::make_pair(CUBLAS_OP_T, 5);
    int code = given, sum = 0;
    std::vector<step> steps{one};
    for (const auto &[first, second] : steps)
        sum += first * second;
    std::map<step, int> counts;
    int &count = counts[one];
    key turned{CUBLAS_OP_T};
    if (std::get<0>(turned.parts()) != 1 || sum != 7 || count != 0 || (int)precision<float>::type != 68)
        return false;
    return std::get<1>(both) + 1 == 3 && same(std::get<0>(both)) == 'a' && one.second == 1 &&
           one.first + one.second == 8 && one.second == CUBLAS_OP_T && "NTC"[found->second] == 'C' &&
           made.first * made.second == 5 && code == 1 && given == 1 && given == CUBLAS_OP_T;
}

static bool zeros_compare_equal() {
    std::vector<cublasOperation_t> sized(3), named(3, CUBLAS_OP_N), other(3);
    cublasOperation_t listed[3] = {CUBLAS_OP_T};
    std::set<cublasOperation_t> known{CUBLAS_OP_N};
    settings zero{}, again{}, set{0, CUBLAS_OP_N, CUBLAS_SIDE_LEFT};
    return std::count(sized.begin(), sized.end(), CUBLAS_OP_N) == 3 && other == named &&
           std::find(listed, listed + 3, CUBLAS_OP_N) == listed + 1 && known.count(again.op) &&
           !memcmp(&zero, &set, sizeof set) && key{} == key{CUBLAS_OP_N} && !(key{} == key{CUBLAS_OP_T});
}

struct two_steps { cublasOperation_t ops[2]; };
static const two_steps no_steps{};

static bool are_same(const settings *a, const settings *b, int low, int high) {
    two_steps some{{CUBLAS_OP_T, CUBLAS_OP_N}}, copy = some;
    bool is_less = low < high && high > (*a).op;
    if (is_less && std::equal(some.ops, some.ops + 2, copy.ops)) return ::memcmp(a, b, sizeof *a) == 0;
    return !sizeof no_steps;
}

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
    ok &= zeros_are_first_enumerators() && bytes_hold_cudas_numbers() && results_become_numbers();
    ok &= holders_give_numbers({CUBLAS_OP_T}) && zeros_compare_equal() && are_same(&part, &part, 0, 2);
    puts(ok ? "PASS" : "FAIL");
}
