// Compares what a port has at a checkpoint with what the original has.
#include "verify/contest.h"

#include "verify/subjects.h"
#include "verify/text.h"

char *hw_describe_buffer(const hw_checkpoint *at, const hw_buffer *buffer) {
    return at->kind == HW_CHECKPOINT_COPY
               ? g_strdup_printf("a copy to the host from %s", at->name)
               : g_strdup_printf("%s of kernel %s", buffer->label, at->name);
}

static void clear_snapshot(void *snapshot) {
    hw_snapshot_clear(snapshot);
}

static void clear_subject(void *data) {
    hw_subject *s = data;
    hw_snapshot_clear(&s->original);
    hw_snapshot_clear(&s->port);
    g_array_unref(s->doubts);
    g_array_unref(s->schedules);
}

// Where the kernel's arguments are not known, a buffer goes by its size and age.
static const hw_buffer *counterpart(const hw_checkpoint *at, const hw_buffer *buffer,
                                    bool is_untyped) {
    HW_EACH_BUFFER (other, at)
        if (is_untyped ? g_str_equal(other->identity, buffer->identity)
                       : g_str_equal(other->label, buffer->label))
            return other;
    return NULL;
}

// A buffer that is alike on both sides need not be fetched, unless the order of records across
// buffers may come into question.
static bool are_alike(hw_contest *c, hw_follower *f, hw_hearing *h, const hw_buffer *buffer,
                      const hw_buffer *own, uint64_t from, uint64_t to) {
    enum { WORTH_ASKING = 16 << 10 };
    const hw_checkpoint *at = c->original.at;
    if (to - from < WORTH_ASKING || h->rules.is_untyped || at->is_kept || f->now->is_kept ||
        (at->traits & HW_MAY_VARY && at->buffers->len > 1))
        return false;
    hw_digest one, other;
    hw_session_ask_digest(&c->original, buffer, from, to);
    hw_session_ask_digest(&f->session, own, from, to);
    bool has_one = hw_session_digest(&c->original, &one);
    if (!hw_session_digest(&f->session, &other) || !has_one ||
        memcmp(&one, &other, sizeof one) != 0)
        return false;
    uint64_t from_host = h->rules.is_copy ? 0 : one.from_host;
    h->coverage->unwritten += one.unwritten;
    h->coverage->from_host += from_host;
    h->coverage->compared += to - from - one.unwritten - from_host;
    return true;
}

// Buffers may differ in size, as scratch does, but must hold what the original wrote.
static void add_subject(hw_contest *c, hw_follower *f, hw_hearing *h, const hw_buffer *buffer) {
    const hw_checkpoint *at = c->original.at;
    const hw_buffer *own = counterpart(f->now, buffer, h->rules.is_untyped);
    uint64_t from = buffer->written_to ? buffer->written_from : UINT64_MAX, to = buffer->written_to;
    if (own && own->written_to)
        from = MIN(from, own->written_from), to = MAX(to, own->written_to);
    to = MIN(to, buffer->size);
    if (from >= to || (!own && h->rules.is_untyped && g_str_has_prefix(buffer->identity, "the ")))
        return;
    if (!own || own->size < to) {
        f->result->buffer = f->result->buffer ?: g_strdup(buffer->label);
        hw_contest_blame(c, f,
                         g_strdup_printf("%s: the original writes to it, and %s", buffer->label,
                                         own ? "the port's is smaller" : "the port does not"));
        return;
    }
    if (are_alike(c, f, h, buffer, own, from, to))
        return;
    hw_subject s = {buffer, own, hw_session_read(&c->original, at, buffer, from, to),
                    hw_session_read(&f->session, f->now, own, from, to),
                    .schedules = g_array_new(false, false, sizeof(hw_snapshot))};
    g_array_set_clear_func(s.schedules, clear_snapshot);
    s.doubts = hw_compare(&s.original, &s.port, &h->rules, h->coverage);
    g_array_append_val(h->subjects, s);
}

static bool has_doubts(const hw_hearing *h) {
    HW_EACH_SUBJECT (s, h)
        if (s->doubts->len)
            return true;
    return false;
}

static void blame_value(const hw_contest *c, hw_follower *f, const hw_subject *s,
                        const hw_doubt *d) {
    hw_port_result *result = f->result;
    const hw_checkpoint *at = c->original.at;
    if (!hw_is_running(f))
        return;
    result->buffer = at->kind == HW_CHECKPOINT_COPY ? hw_describe_buffer(at, s->buffer)
                                                    : g_strdup(s->buffer->label);
    result->element = (s->original.offset + d->offset) / d->size;
    result->type = hw_name_of_type(d->type);
    result->expected = hw_describe_value(&s->original, d);
    result->found = hw_describe_value(&s->port, d);
    hw_contest_blame(
        c, f,
        g_strdup_printf(
            "%s, element %" G_GUINT64_FORMAT " (%s): the original has %s, the port has %s%s",
            result->buffer, result->element, result->type, result->expected, result->found,
            s->is_reordered ? ", and no order of the records matches" : ""));
}

// Without trials there is no telling whether a difference has a good reason.
static const char *excuse_for(const hw_contest *c, const hw_hearing *h, const hw_subject *s,
                              const hw_doubt *d) {
    const hw_checkpoint *at = c->original.at;
    if (h->rules.has_no_trials)
        return (at->traits & HW_MAY_VARY || h->rules.is_untyped) && hw_has_same_words(s)
                   ? "has the same values in another order, which atomics may have chosen"
                   : NULL;
    if (d->varies && h->schedules->len && !s->is_reordered && !s->keeps_sum)
        return "depends on the order in which the original's threads run";
    return d->is_in_noise ? "depends so much on rounding that no port can be told from a wrong one"
                          : NULL;
}

static void judge(hw_contest *c, hw_follower *f, const hw_hearing *h, const hw_subject *s) {
    g_autofree char *what = hw_describe_buffer(c->original.at, s->buffer);
    const char *excuse = NULL;
    // One that no schedule changes says the most.
    HW_EACH (hw_doubt, d, s->doubts)
        if (s->varies && !d->varies && !excuse_for(c, h, s, d))
            blame_value(c, f, s, d);
    HW_EACH (hw_doubt, d, s->doubts) {
        if (!(excuse = excuse_for(c, h, s, d)))
            blame_value(c, f, s, d);
        if (!excuse || h->rules.has_no_trials)
            break;
    }
    if (excuse)
        hw_contest_leave_out(
            c, f,
            g_strdup_printf("%s %s",
                            c->original.at->kind == HW_CHECKPOINT_COPY ? what : s->buffer->label,
                            excuse));
    else if (!s->doubts->len && s->varies && h->schedules->len)
        hw_contest_note(c, "the original varies between schedules in %s; %s", what,
                        s->is_reordered ? "its records were compared in any order"
                        : s->keeps_sum  ? "of the values that vary, the sum was compared"
                                        : "the port has values that those give");
}

// Then the next launch starts from the same values on both sides, and differences do not add up.
static void correct(hw_follower *f, hw_subject *s) {
    hw_snapshot *changes = &s->original;
    bool has_any = false;
    hw_doubt e;
    for (size_t at = 0; at < changes->size; at += e.size) {
        size_t equal = hw_equal_values_at(changes, &s->port, at);
        memset(changes->tags + at, HW_KEEP, equal);
        if ((at += equal) == changes->size)
            break;
        e = hw_element_at(changes, &s->port, at);
        bool differs = memcmp(changes->bytes + at, s->port.bytes + at, e.size) != 0 &&
                       (e.type != HW_TYPE_HOST) && (changes->tags[at] || s->varies);
        f->has_drifted |= differs && (e.type == HW_TYPE_POINTER || f->now->is_kept);
        if (!differs || e.type == HW_TYPE_POINTER)
            memset(changes->tags + at, HW_KEEP, e.size);
        has_any |= differs;
    }
    if (has_any && !f->now->is_kept)
        hw_session_write(&f->session, s->counterpart, changes);
    f->was_corrected |= has_any;
}

static void compare_printed(hw_contest *c, hw_follower *f, const hw_hearing *h) {
    GBytes *expected = c->original.at->printed, *found = f->now->printed;
    hw_text_rules rules = {h->roundings, true,
                           h->rules.has_no_trials ? h->rules.tolerance.relative[HW_FLOAT] : 0,
                           false};
    g_autofree char *difference = hw_compare_texts(expected, found, &rules);
    bool varies = h->rules.has_no_trials;
    for (guint i = 0; i < h->schedules->len; i++)
        varies |= !g_bytes_equal(expected, h->schedules->pdata[i]);
    if (!difference || (varies && hw_have_same_lines(expected, found)))
        return;
    (varies && h->schedules->len ? hw_contest_leave_out : hw_contest_blame)(
        c, f,
        g_strdup_printf("what the kernel prints%s, %s",
                        varies && h->schedules->len ? " depends on the order of its threads" : "",
                        difference));
}

void hw_contest_compare(hw_contest *c, hw_follower *f) {
    const hw_checkpoint *at = c->original.at;
    bool is_copy = at->kind == HW_CHECKPOINT_COPY, can_repeat = hw_can_repeat(at);
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(hw_subject));
    g_array_set_clear_func(subjects, clear_subject);
    g_autoptr(GPtrArray) roundings = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) schedules = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    hw_hearing h = {&c->original,
                    {c->verification->tolerance, is_copy,
                     !can_repeat && (!is_copy || at->is_kept || f->has_drifted),
                     !(at->traits & f->now->traits & HW_IS_TYPED)},
                    subjects,
                    &f->result->coverage,
                    roundings,
                    schedules,
                    c->comparison && !g_bytes_equal(at->printed, f->now->printed)};
    c->is_untyped |= h.rules.is_untyped;
    HW_EACH_BUFFER (buffer, at)
        add_subject(c, f, &h, buffer);
    if (can_repeat && hw_is_running(f))
        hw_try_roundings(&h);
    if (can_repeat && hw_is_running(f) && at->traits & HW_MAY_VARY &&
        (has_doubts(&h) || h.wants_texts))
        hw_try_schedules(&h);
    HW_EACH_SUBJECT (s, &h)
        judge(c, f, &h, s);
    if (!g_bytes_equal(at->printed, f->now->printed))
        compare_printed(c, f, &h);
    if (hw_is_running(f))
        hw_contest_probe_port(c, f);
    if (hw_is_running(f))
        hw_contest_try_races(c, f);
    HW_EACH_SUBJECT (s, &h)
        if (c->comparison && hw_is_running(f))
            correct(f, s);
}
