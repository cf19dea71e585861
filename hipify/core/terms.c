#include "hipify/core/terms.h"

#include <glib.h>

enum { ALIGNMENT = 32 };

#define PAIR(first, second) ((first) << 8 | (second))

static hw_term known(uint64_t number) {
    return (hw_term){0, (int64_t)number, true};
}

static uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t x = (a * UINT64_C(0x9e3779b97f4a7c15) + b + 1) * UINT64_C(0xd6e8feb86659fd93);
    return (x ^ x >> 32) | 1;
}

static hw_term unknown(uint64_t how, hw_term a, hw_term b) {
    return (hw_term){.symbol = mix(mix(mix(mix(how, a.symbol), a.number), b.symbol), b.number)};
}

static bool is_multiple(hw_term term) {
    return (!term.symbol || term.is_aligned) && term.number % ALIGNMENT == 0;
}

static hw_term compute(int sign, int64_t a, int64_t b) {
    uint64_t x = a, y = b;
    switch (sign) {
    case PAIR('*', 0):
        return known(x * y);
    case PAIR('/', 0):
        return known(b > 0 ? a / b : 0);
    case PAIR('%', 0):
        return known(b > 0 ? a % b : 0);
    case PAIR('<', '<'):
        return known(x << (y & 63));
    case PAIR('>', '>'):
        return known(a >> (y & 63));
    case PAIR('&', 0):
        return known(x & y);
    case PAIR('|', 0):
        return known(x | y);
    case PAIR('^', 0):
        return known(x ^ y);
    case PAIR('<', 0):
        return known(a < b);
    case PAIR('=', '='):
        return known(a == b);
    case PAIR('&', '&'):
        return known(a && b);
    default:
        return known(a || b);
    }
}

static hw_term add(hw_term a, hw_term b, bool subtracts) {
    uint64_t number = subtracts ? (uint64_t)a.number - b.number : (uint64_t)a.number + b.number;
    uint64_t symbol = !b.symbol                           ? a.symbol
                      : subtracts && a.symbol == b.symbol ? 0
                      : !subtracts && !a.symbol           ? b.symbol
                                                          : mix(a.symbol + subtracts, b.symbol);
    bool is_aligned = (!a.symbol || a.is_aligned) && (!b.symbol || (b.is_aligned && !subtracts));
    return (hw_term){symbol, (int64_t)number, is_aligned};
}

// The same for all lanes of a warp where the term counts them from an aligned start.
static hw_term rounded_down(hw_term term) {
    if (!term.symbol || term.is_aligned)
        term.number &= -ALIGNMENT;
    return term;
}

// One operand is not known.
static hw_term simplify(int sign, hw_term a, hw_term b) {
    hw_term result = unknown(sign, a, b), given = a.symbol ? b : a;
    bool is_low = !b.symbol && a.is_aligned && b.number > 0 && b.number <= ALIGNMENT;
    switch (sign) {
    case PAIR('*', 0):
        if (!given.symbol)
            result = (hw_term){mix(a.symbol + b.symbol, given.number),
                               compute(sign, a.number, b.number).number, false};
        result.is_aligned = is_multiple(a) || is_multiple(b);
        return result;
    case PAIR('%', 0):
        return is_low && ALIGNMENT % b.number == 0 ? known(a.number & (b.number - 1)) : result;
    case PAIR('&', 0):
        return is_low && b.number < ALIGNMENT ? known(a.number & b.number)
               : is_multiple(b)               ? unknown(sign, rounded_down(a), b)
                                              : result;
    case PAIR('>', '>'):
        return !b.symbol && b.number >= 5 ? unknown(sign, rounded_down(a), b) : result;
    case PAIR('/', 0):
    case PAIR('<', 0):
        if (sign == PAIR('<', 0) && !a.symbol && b.is_aligned && a.number % ALIGNMENT == 31)
            return unknown(sign, a, rounded_down(b));
        return is_multiple(b) ? unknown(sign, rounded_down(a), b) : result;
    case PAIR('=', '='):
        return a.symbol == b.symbol                               ? known(a.number == b.number)
               : !b.symbol && a.is_aligned && a.number > b.number ? known(0)
                                                                  : result;
    case PAIR('&', '&'):
        return !given.symbol && !given.number ? known(0) : result;
    case PAIR('|', '|'):
        return !given.symbol && given.number ? known(1) : result;
    default:
        return result;
    }
}

static hw_term operate(int sign, hw_term a, hw_term b) {
    switch (sign) {
    case PAIR('+', 0):
    case PAIR('-', 0):
        return add(a, b, sign == PAIR('-', 0));
    case PAIR('>', 0):
        return operate(PAIR('<', 0), b, a);
    case PAIR('<', '='):
        return operate(PAIR('>', '='), b, a);
    case PAIR('>', '='):
        return operate(PAIR('=', '='), operate(PAIR('<', 0), a, b), known(0));
    case PAIR('!', '='):
        return operate(PAIR('=', '='), operate(PAIR('=', '='), a, b), known(0));
    default:
        return a.symbol || b.symbol ? simplify(sign, a, b) : compute(sign, a.number, b.number);
    }
}

hw_term hw_term_in(const hw_node *node, int thread) {
    if (!node || node->kind == HW_TERM)
        return node ? node->term : known(0);
    hw_term a = hw_term_in(node->a, thread), b = hw_term_in(node->b, thread), result;
    switch (node->kind) {
    case HW_THREAD:
        return known(thread);
    case HW_OPERATION:
        return operate(PAIR(node->sign[0], node->sign[1]), a, b);
    case HW_CHOICE:
        result = hw_term_in(node->c, thread);
        return a.symbol ? unknown(a.symbol + a.number, b, result) : a.number ? b : result;
    case HW_EITHER:
        return hw_same_term(a, b) ? a : unknown(0, a, b);
    default:
        result = unknown(node->term.symbol, a, b);
        result.is_aligned = node->kind == HW_MULTIPLE_OF && is_multiple(a);
        return result;
    }
}
