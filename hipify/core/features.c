#include "hipify/core/features.h"

#include "hipify/core/branches.h"
#include "hipify/core/expression.h"

enum { DEEPEST_MACRO = 4 };

typedef struct {
    hw_unit *unit;
    const hw_source *file;
    int depth;
} question;

static bool is_off(const question *q, const char *at, bool *is_certain);

// Nothing is known of a macro that no file of the unit defines.
static hw_value look_up(const hw_token *macro, const void *context) {
    const question *q = context;
    hw_value value = hw_value_in_port(q->file, macro);
    if (value.known || macro->name || macro->kind != HW_IDENTIFIER || q->depth == DEEPEST_MACRO)
        return value;
    int definitions = 0, live = 0;
    HW_EACH (hw_token *, use, hw_all_uses_of(q->unit, macro)) {
        const hw_token *name = *use;
        if (!(name->flags & HW_IN_DIRECTIVE) || !hw_is_one_of(name - 1, "define undef"))
            continue;
        bool is_certain = false;
        question inner = {q->unit, hw_file_with(q->unit, name), q->depth + 1};
        definitions += hw_is(name - 1, "define");
        if (name->flags & HW_DEAD || is_off(&inner, name->text, &is_certain))
            continue;
        const hw_token *body = name + 1 + (hw_is(name + 1, "(") && name[1].partner == 2);
        bool is_number = body->kind == HW_LITERAL && g_ascii_isdigit(*body->text) &&
                         body[1 + (body > name + 1)].kind == HW_END;
        value = (hw_value){is_certain && hw_is(name - 1, "define") &&
                               (is_number || body->kind == HW_END),
                           is_number ? g_ascii_strtoll(body->text, NULL, 0) : 1};
        // A zero cannot be told from a macro that is not defined.
        value.known &= value.number || !(hw_is_one_of(macro - 1, "defined ifdef ifndef") ||
                                         hw_is(macro - 2, "defined"));
        live++;
    }
    return live > 1 ? (hw_value){0} : live ? value : (hw_value){definitions > 0, 0};
}

// An include guard is taken, and so is a default for a macro that the build has not set.
static bool defines_what_it_tests(const hw_directive *branch, const hw_directive *end) {
    const hw_token *tested = branch->hash + 2;
    bool is_negated = hw_is(branch->hash + 1, "ifndef");
    if (hw_is(tested, "!") && hw_is(tested + 1, "defined"))
        is_negated = true, tested += 2 + hw_is(tested + 2, "(");
    return is_negated && branch + 1 < end && branch[1].kind == HW_DEFINE &&
           hw_same(branch[1].hash + 2, tested);
}

// `is_certain` tells whether the place is sure to be compiled.
static bool is_off(const question *q, const char *at, bool *is_certain) {
    const hw_directive *d = (const hw_directive *)q->file->directives->data;
    const hw_directive *end = d + q->file->directives->len;
    *is_certain = true;
    for (; d < end && d->hash->text < at && !hw_is_exhausted(q->unit); d++) {
        const hw_directive *last = d;
        for (const hw_directive *next;
             d->kind == HW_IF && (next = hw_next_branch(q->file, last)) && next->hash->text < at;)
            last = next;
        q->unit->work++;
        for (const hw_directive *b = d;
             d->kind == HW_IF && last->kind != HW_ENDIF && b && b <= last;
             b = hw_next_branch(q->file, b)) {
            hw_value taken = defines_what_it_tests(b, end)
                                 ? (hw_value){true, 1}
                                 : hw_evaluate_condition(b->hash, look_up, q);
            if (taken.known && (b == last) != (taken.number != 0))
                return true;
            *is_certain &= taken.known;
        }
        d = last;
    }
    return false;
}

bool hw_is_text_switched_off(hw_unit *unit, const hw_source *file, const char *at) {
    return is_off(&(question){unit, file, 0}, at, &(bool){0});
}

bool hw_is_switched_off(hw_unit *unit, const hw_token *token) {
    return token->flags & HW_CONDITIONAL &&
           hw_is_text_switched_off(unit, hw_file_with(unit, token), token->text);
}
