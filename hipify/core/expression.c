#include "hipify/core/expression.h"

#include <glib.h>

typedef struct {
    const hw_token *at;
    hw_macro_lookup *lookup;
    const void *context;
    bool failed;
} parser;

static const hw_value unknown = {0};

static hw_value known(int64_t number) {
    return (hw_value){true, number};
}
static hw_value truth(hw_value value) {
    return value.known ? known(!!value.number) : unknown;
}
static hw_value negated(hw_value value) {
    return value.known ? known(!value.number) : unknown;
}

static hw_value expression(parser *p, int level);

static bool take(parser *p, const char *text) {
    bool found = hw_is(p->at, text);
    p->at += found;
    return found;
}

static hw_value primary(parser *p) {
    const hw_token *token = p->at;
    if (token->kind == HW_END) {
        p->failed = true;
        return unknown;
    }
    p->at++;
    if (token->kind == HW_LITERAL)
        return g_ascii_isdigit(*token->text) ? known(g_ascii_strtoll(token->text, NULL, 0))
                                             : unknown;
    if (hw_is(token, "(")) {
        hw_value value = expression(p, 0);
        // A ported guard, `(MACRO ? number : 0)`, counts as defined unless it is known not to be.
        if (hw_is(p->at, "?") && hw_is(p->at + 2, ":") && hw_is(p->at + 3, "0")) {
            p->at++;
            hw_value number = primary(p);
            value = value.known && !value.number ? value : number;
            p->at += 2;
        }
        p->failed |= !take(p, ")");
        return value;
    }
    if (hw_is(token, "defined")) {
        bool parenthesised = take(p, "(");
        hw_value value = hw_is_word(p->at) ? truth(p->lookup(p->at++, p->context)) : unknown;
        p->failed |= parenthesised && !take(p, ")");
        return value;
    }
    if (hw_is_word(token) && hw_is(p->at, "(") && p->at->partner) {
        p->at = hw_partner(p->at) + 1;
        return unknown;
    }
    p->failed |= !hw_is_word(token);
    return p->failed ? unknown : p->lookup(token, p->context);
}

static hw_value unary(parser *p) {
    int negations = 0;
    while (take(p, "!"))
        negations++;
    hw_value value = primary(p);
    return !negations ? value : negations % 2 ? negated(value) : truth(value);
}

static hw_value combine(const hw_token *op, hw_value a, hw_value b) {
    if (hw_is_one_of(op, "|| &&")) {
        int decisive = hw_is(op, "||");
        if ((a.known && !!a.number == decisive) || (b.known && !!b.number == decisive))
            return known(decisive);
        return a.known && b.known ? known(!decisive) : unknown;
    }
    if (!a.known || !b.known)
        return unknown;
    int64_t x = a.number, y = b.number;
    bool or_equal = op->length == 2 && x == y;
    switch (op->text[0]) {
    case '=':
        return known(x == y);
    case '!':
        return known(x != y);
    case '<':
        return known(x < y || or_equal);
    case '>':
        return known(x > y || or_equal);
    case '+':
        return known((int64_t)((uint64_t)x + (uint64_t)y));
    case '-':
        return known((int64_t)((uint64_t)x - (uint64_t)y));
    case '*':
        return known((int64_t)((uint64_t)x * (uint64_t)y));
    default:
        return y <= 0 ? unknown : known(op->text[0] == '/' ? x / y : x % y);
    }
}

// The operators that version tests use, loosest first. Any other makes the condition unknown.
static const char *const levels[] = {"||", "&&", "== !=", "< > <= >=", "+ -", "* / %"};

static hw_value expression(parser *p, int level) {
    if (level == G_N_ELEMENTS(levels))
        return unary(p);
    hw_value value = expression(p, level + 1);
    while (!p->failed && p->at->kind == HW_PUNCTUATION && hw_is_one_of(p->at, levels[level])) {
        const hw_token *op = p->at++;
        value = combine(op, value, expression(p, level + 1));
    }
    return value;
}

hw_value hw_evaluate_condition(const hw_token *hash, hw_macro_lookup *lookup, const void *context) {
    const hw_token *name = hash + 1;
    if (hw_is(name, "else"))
        return known(1);
    if (!hw_is_one_of(name, "if elif")) {
        hw_value defined = hw_is_word(name + 1) ? truth(lookup(name + 1, context)) : unknown;
        return hw_is_one_of(name, "ifndef elifndef") ? negated(defined) : defined;
    }
    parser p = {name + 1, lookup, context, false};
    hw_value value = expression(&p, 0);
    return p.failed || p.at->kind != HW_END ? unknown : truth(value);
}
