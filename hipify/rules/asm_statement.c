#include "hipify/rules/asm_statement.h"

#include "hipify/core/literals.h"

enum { DEEPEST_IF = 8 };

typedef struct {
    int section, count; // the colons and the operands so far
} place;

typedef struct {
    hw_unit *unit;
    hw_asm *s;
    place now;
    const hw_token *text_start;
    struct {
        place start, end; // `end` is that of the first branch
        bool has_else, is_later;
    } chains[DEEPEST_IF];
    int depth;
} reader;

// A macro may stand for a constraint, but not for whole operands.
static bool is_constraint(hw_unit *unit, const hw_token *token) {
    if (token->kind != HW_IDENTIFIER)
        return hw_is_string(token);
    hw_function macro = hw_function_at(token);
    const GArray *definitions = hw_definitions_of(unit, token);
    return (macro.is_macro && hw_parameter_at(unit, &macro, token) >= 0) ||
           (definitions->len && !g_array_index(definitions, hw_function, 0).parameters);
}

static bool are_alike(place a, place b) {
    return a.section == b.section && a.count == b.count;
}

// Every branch must lead to the same place. One that ends the text must hold all of it.
static bool pass_directive(reader *r, const hw_directive *directive) {
    r->s->is_split |= r->now.section > 0;
    if (directive->kind == HW_IF) {
        if (r->depth == DEEPEST_IF)
            return false;
        r->chains[r->depth++] = (typeof(r->chains[0])){.start = r->now};
    }
    if (directive->kind != HW_ELIF && directive->kind != HW_ELSE && directive->kind != HW_ENDIF)
        return true;
    if (!r->depth)
        return false;
    typeof(&r->chains[0]) chain = &r->chains[r->depth - 1];
    if (!chain->is_later)
        chain->end = r->now;
    if (!are_alike(chain->end, r->now))
        return false;
    if (directive->kind == HW_ENDIF) {
        r->depth--;
        return chain->has_else || are_alike(chain->start, r->now);
    }
    chain->is_later = true;
    chain->has_else = directive->kind == HW_ELSE;
    if (r->now.section && !chain->start.section)
        r->text_start = directive->code;
    r->now = chain->start;
    return true;
}

static bool end_text(reader *r, const hw_token *after) {
    if (r->s->text_count == HW_MAX_ASM_TEXTS)
        return false;
    r->s->texts[r->s->text_count++] = (hw_range){r->text_start, after - 1};
    return true;
}

static bool add_operand(reader *r, const hw_token *open) {
    hw_asm *s = r->s;
    int number = r->now.count++;
    if (number == HW_MAX_ARGUMENTS || s->other_count == HW_MAX_ARGUMENTS)
        return r->now.count--, false;
    if (number < s->count) {
        s->others[s->other_count++] = (typeof(s->others[0])){open, number};
        return (number < s->outputs) == (r->now.section == 1);
    }
    s->operands[s->count++] = open;
    s->outputs += r->now.section == 1;
    return true;
}

static bool pass_token(reader *r, const hw_token *t) {
    if (hw_is_one_of(t, ": ::")) {
        bool fits = r->now.section || end_text(r, t);
        r->now.section += (int)t->length;
        return fits;
    }
    if (!r->now.section) {
        r->s->is_literal &= hw_is_string(t);
        return true;
    }
    if (hw_is(t, "("))
        return add_operand(r, t);
    return hw_is(t, ",") || r->now.section > 2 ||
           (is_constraint(r->unit, t) && !hw_is_one_of(t + 1, ": :: , )"));
}

bool hw_read_asm(hw_unit *unit, const hw_token *keyword, hw_asm *s) {
    bool is_volatile = hw_is_one_of(keyword + 1, "volatile __volatile __volatile__");
    const hw_token *open = keyword + 1 + is_volatile, *close = hw_partner(open);
    if (!hw_is(open, "(") || open->partner <= 1)
        return false;
    bool has_directives = hw_has_directive_inside(unit->source, open);
    *s = (hw_asm){keyword, open, is_volatile, .is_literal = !has_directives, .is_understood = true};
    reader r = {unit, s, .text_start = open + 1};
    const hw_directive *next = has_directives ? hw_directive_after(unit->source, open) : NULL;
    const hw_directive *end = has_directives ? hw_directive_after(unit->source, close) : NULL;
    for (const hw_token *t = open + 1; t <= close; t = hw_next(t)) {
        for (; next != end && next->code <= t; next++)
            s->is_understood &= next->code < t || pass_directive(&r, next);
        if (t < close)
            s->is_understood &= pass_token(&r, t);
    }
    s->is_understood &= (r.now.section || end_text(&r, close)) && !r.depth;
    return true;
}
