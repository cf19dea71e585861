// Compares one buffer of the original with that of each follower.
#include "verify/contest.h"

// A port may be this many times further from the original than the original's schedules are.
static const double spread_margin = 8;

// The part of one buffer that any run has written, and how the original's runs differ in it.
typedef struct {
    const hw_buffer *buffer;
    uint64_t from, to;
    hw_snapshot original;
    bool varies, only_in_order;
    hw_rules lenient;
} subject;

static char *describe_subject(const hw_contest *c, const subject *s) {
    if (c->original.kind == HW_CHECKPOINT_COPY)
        return g_strdup_printf("a copy to the host from %s", c->original.name);
    return g_strdup_printf("%s of kernel %s", s->buffer->label, c->original.name);
}

static hw_rules rules_for(const hw_contest *c, const hw_follower *f) {
    return (hw_rules){c->verification->tolerance,
                      .guesses_floats = !f->result || f->result->coverage.inexact};
}

static void measure_variation(hw_contest *c, subject *s, const hw_follower *f,
                              const hw_snapshot *other) {
    hw_rules rules = rules_for(c, f);
    hw_differences found = hw_compare(&s->original, other, &rules, &(hw_coverage){0});
    if (!found.found)
        return;
    s->only_in_order =
        (!s->varies || s->only_in_order) && hw_are_permutations(&s->original, other, &rules);
    s->varies = true;
    s->lenient.skips_integers |= found.in_integers;
    if (found.in_integers) {
        bool is_first = !s->lenient.varying_to;
        s->lenient.varying_from =
            is_first ? found.integers_from : MIN(s->lenient.varying_from, found.integers_from);
        s->lenient.varying_to = MAX(s->lenient.varying_to, found.integers_to);
    }
    s->lenient.tolerance.absolute =
        MAX(s->lenient.tolerance.absolute, spread_margin * found.spread);
}

static void note_variation(hw_contest *c, const subject *s) {
    g_autofree char *what = describe_subject(c, s);
    hw_contest_note(c, "the original varies between schedules in %s; %s", what,
                    s->only_in_order            ? "its values were compared in any order"
                    : s->lenient.skips_integers ? "the integers that may vary were not compared"
                                                : "its values were compared within that variation");
}

static void blame_value(const hw_contest *c, hw_follower *f, const subject *s,
                        const hw_differences *found) {
    hw_port_result *result = f->result;
    bool is_copy = c->original.kind == HW_CHECKPOINT_COPY;
    result->buffer = is_copy ? describe_subject(c, s) : g_strdup(s->buffer->label);
    result->element = (s->from + found->offset) / found->size;
    result->type = found->type;
    result->expected = g_strdup(found->original);
    result->found = g_strdup(found->other);
    hw_contest_blame(
        c, f,
        g_strdup_printf("%s, element %" G_GUINT64_FORMAT
                        " (%s): the original has %s, the port has %s%s",
                        result->buffer, result->element, found->type, found->original, found->other,
                        s->only_in_order ? ", and no order of the values matches" : ""));
}

static void judge(hw_contest *c, const subject *s, hw_follower *f, const hw_snapshot *other) {
    hw_rules rules = rules_for(c, f);
    if (s->varies && !s->only_in_order)
        rules = s->lenient;
    hw_coverage *coverage = &f->result->coverage;
    hw_differences found = hw_compare(&s->original, other, &rules, coverage);
    if (found.found && !(s->only_in_order && hw_are_permutations(&s->original, other, &rules)))
        blame_value(c, f, s, &found);
}

// The follower's buffer of that name, if it is there to be compared.
static const hw_buffer *counterpart(const hw_follower *f, const hw_buffer *buffer) {
    return hw_keeps_up(f) ? hw_session_buffer(&f->session, buffer->label) : NULL;
}

static void widen(subject *s, const hw_buffer *written) {
    if (written && written->written_to) {
        s->from = MIN(s->from, written->written_from);
        s->to = MAX(s->to, written->written_to);
    }
}

// Buffers may differ in size, as scratch does, but must hold what the original wrote.
static void compare_with(hw_contest *c, subject *s, hw_follower *f) {
    const hw_buffer *own = counterpart(f, s->buffer);
    if (own && own->size >= s->to) {
        g_auto(hw_snapshot) other = hw_session_read(&f->session, own, s->from, s->to);
        if (f->result)
            judge(c, s, f, &other);
        else
            measure_variation(c, s, f, &other);
    } else if (f->result && s->buffer->written_to) {
        f->result->buffer = g_strdup(s->buffer->label);
        hw_contest_blame(c, f,
                         g_strdup_printf("%s: the original writes to it, and %s", s->buffer->label,
                                         own ? "the port's is smaller" : "the port does not"));
    }
}

void hw_contest_compare(hw_contest *c, const hw_buffer *buffer) {
    subject s = {.buffer = buffer,
                 .from = UINT64_MAX,
                 .lenient = {.tolerance = c->verification->tolerance, .guesses_floats = true}};
    widen(&s, buffer);
    EACH_FOLLOWER (f, c)
        widen(&s, counterpart(f, buffer));
    s.to = MIN(s.to, buffer->size);
    if (s.from >= s.to)
        return;
    s.original = hw_session_read(&c->original, buffer, s.from, s.to);
    EACH_FOLLOWER (f, c)
        if (hw_keeps_up(f))
            compare_with(c, &s, f);
    if (s.varies)
        note_variation(c, &s);
    hw_snapshot_clear(&s.original);
}
