// The original leads, and the others follow it from checkpoint to checkpoint. If a port differs,
// all run again beside the original under other schedules, to see what is the port's doing.
#include "emulator/verify/session.h"

#include <string.h>

enum { OTHER_SCHEDULES = 3, MAX_FOLLOWERS = HW_DEVICE_COUNT + OTHER_SCHEDULES, MAX_NOTES = 12 };

// A port may be this many times further from the original than the original's schedules are.
static const double spread_margin = 8;

typedef struct {
    hw_session session;
    hw_port_result *result; // NULL for the original under another schedule
    bool is_in_step;        // at the same checkpoint as the original
    bool has_left;
} follower;

typedef struct {
    hw_verification *verification;
    hw_session original;
    follower followers[MAX_FOLLOWERS]; // other schedules first
    size_t count;
    uint64_t launches;
    GHashTable *races; // "kernel: buffer" for those that the original has
    bool has_forked;   // the original's schedules make different launches
} contest;

#define EACH_FOLLOWER(f, c) for (follower *f = (c)->followers; f < (c)->followers + (c)->count; f++)

static void clear_result(hw_port_result *port) {
    char *texts[] = {port->message, port->kernel,   port->place,
                     port->buffer,  port->expected, port->found};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    *port = (hw_port_result){0};
}

void hw_verification_init(hw_verification *verification) {
    *verification = (hw_verification){.notes = g_ptr_array_new_with_free_func(g_free),
                                      .tolerance = hw_default_tolerance};
}

void hw_verification_clear(hw_verification *verification) {
    for (hw_device device = 0; device < HW_DEVICE_COUNT; device++)
        clear_result(&verification->ports[device]);
    g_ptr_array_unref(verification->notes);
}

void hw_decide(hw_port_result *port, hw_verdict verdict, const char *format, ...) {
    if (port->verdict != HW_UNDECIDED)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    port->verdict = verdict;
    port->message = g_utf8_make_valid(message, -1);
}

G_GNUC_PRINTF(2, 3) static void note(contest *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *notes = c->verification->notes;
    if (notes->len < MAX_NOTES && !g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&text));
}

static bool is_running(const follower *f) {
    return !f->has_left && (!f->result || f->result->verdict == HW_UNDECIDED);
}

// Records a difference at the original's checkpoint; takes `text`.
static void blame(const contest *c, follower *f, char *text) {
    const hw_session *original = &c->original;
    if (original->kind == HW_CHECKPOINT_LAUNCH) {
        f->result->launch = c->launches;
        f->result->kernel = g_strdup(original->name);
        f->result->place = g_strdup(original->place);
        hw_decide(f->result, HW_DIFFERS, "launch %" G_GUINT64_FORMAT ", kernel %s: %s", c->launches,
                  original->name, text);
    } else {
        hw_decide(f->result, HW_DIFFERS, "%s", text);
    }
    g_free(text);
}

static char *describe_checkpoint(const hw_session *session) {
    if (session->kind == HW_CHECKPOINT_LAUNCH)
        return g_strdup_printf("launches %s", session->name);
    if (session->kind == HW_CHECKPOINT_COPY)
        return g_strdup_printf("copies %" G_GUINT64_FORMAT " bytes to the host",
                               g_array_index(session->buffers, hw_buffer, 0).size);
    if (session->kind == HW_CHECKPOINT_STOP)
        return g_strdup_printf("stops: %s", session->name);
    if (session->status == HW_STATUS_TIMEOUT && session->time_left > 0)
        return g_strdup("runs out of time");
    return session->status > 128 && session->status < 160
               ? g_strdup_printf("is ended by a signal (%s)", g_strsignal(session->status - 128))
               : g_strdup_printf("exits with status %d", session->status);
}

static bool is_cut_short(const hw_session *session) {
    return (session->kind == HW_CHECKPOINT_STOP && session->status == HW_STATUS_UNMODELLED) ||
           (session->kind == HW_CHECKPOINT_END && session->status == HW_STATUS_TIMEOUT &&
            session->time_left > 0);
}

static void part_ways(contest *c, follower *f) {
    g_autofree char *expected = describe_checkpoint(&c->original),
                    *found = describe_checkpoint(&f->session);
    if (!f->result) {
        note(c,
             "the original varies between schedules: after %" G_GUINT64_FORMAT
             " launches one %s, and another %s",
             c->launches - (c->original.kind == HW_CHECKPOINT_LAUNCH), expected, found);
        c->has_forked |= !is_cut_short(&f->session);
        f->has_left = true;
    } else if (is_cut_short(&f->session)) {
        hw_decide(f->result, HW_NOT_VERIFIED, "the port %s", found);
    } else if (f->session.kind == HW_CHECKPOINT_STOP) {
        blame(c, f, g_strdup_printf("the port %s", found));
    } else if (c->has_forked) {
        hw_decide(f->result, HW_NOT_VERIFIED,
                  "what the original does next depends on its schedule");
    } else {
        blame(c, f, g_strdup_printf("the original %s, and the port %s", expected, found));
    }
}

static uint64_t copied_bytes(const hw_session *session) {
    return session->kind == HW_CHECKPOINT_COPY ? g_array_index(session->buffers, hw_buffer, 0).size
                                               : 0;
}

// Libraries fetch counts and results of their own, which the other vendor's need not do.
static bool may_be_librarys(const hw_session *session) {
    enum { LARGEST_RESULT = 32 };
    return copied_bytes(session) && copied_bytes(session) <= LARGEST_RESULT;
}

static void fall_in(contest *c, follower *f) {
    static const char unmatched[] =
        "some copies to the host, probably a library's, have no counterpart and were not compared";
    const hw_session *original = &c->original;
    hw_session *own = &f->session;
    bool uses_libraries = original->library_launches || own->library_launches;
    while (uses_libraries && may_be_librarys(own) &&
           (!copied_bytes(original) || copied_bytes(own) < copied_bytes(original))) {
        note(c, "%s", unmatched);
        hw_session_advance(own);
    }
    f->is_in_step = own->kind == original->kind && copied_bytes(own) == copied_bytes(original) &&
                    (own->kind != HW_CHECKPOINT_END || own->status == original->status);
    if (!f->is_in_step && uses_libraries && may_be_librarys(original) &&
        own->kind != HW_CHECKPOINT_STOP)
        note(c, "%s", unmatched);
    else if (!f->is_in_step)
        part_ways(c, f);
}

static void compare_races(contest *c, const hw_session *session, follower *port) {
    GVariantIter races;
    if (!session->races)
        return;
    g_variant_iter_init(&races, session->races);
    for (const char *buffer, *text; g_variant_iter_next(&races, "(&s&s)", &buffer, &text);) {
        g_autofree char *key = g_strdup_printf("%s: %s", c->original.name, buffer);
        if (!port && g_hash_table_add(c->races, g_steal_pointer(&key)))
            note(c, "the original has a %s", text);
        else if (port && is_running(port) && !g_hash_table_contains(c->races, key))
            blame(c, port, g_strdup_printf("only the port has a %s", text));
    }
}

// The part of one buffer that any run has written, and how the original's runs differ in it.
typedef struct {
    const hw_buffer *buffer;
    uint64_t from, to;
    hw_snapshot original;
    bool varies, only_in_order;
    hw_rules lenient;
} subject;

static char *describe_subject(const contest *c, const subject *s) {
    if (c->original.kind == HW_CHECKPOINT_COPY)
        return g_strdup_printf("a copy to the host from %s", c->original.name);
    return g_strdup_printf("%s of kernel %s", s->buffer->label, c->original.name);
}

static hw_rules rules_for(const contest *c, const follower *f) {
    return (hw_rules){c->verification->tolerance,
                      .guesses_floats = !f->result || f->result->coverage.inexact};
}

static void measure_variation(contest *c, subject *s, const follower *f, const hw_snapshot *other) {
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

static void note_variation(contest *c, const subject *s) {
    g_autofree char *what = describe_subject(c, s);
    note(c, "the original varies between schedules in %s; %s", what,
         s->only_in_order            ? "its values were compared in any order"
         : s->lenient.skips_integers ? "the integers that may vary were not compared"
                                     : "its values were compared within that variation");
}

static void blame_value(const contest *c, follower *f, const subject *s,
                        const hw_differences *found) {
    hw_port_result *result = f->result;
    bool is_copy = c->original.kind == HW_CHECKPOINT_COPY;
    result->buffer = is_copy ? describe_subject(c, s) : g_strdup(s->buffer->label);
    result->element = (s->from + found->offset) / found->size;
    result->type = found->type;
    result->expected = g_strdup(found->original);
    result->found = g_strdup(found->other);
    blame(c, f,
          g_strdup_printf(
              "%s, element %" G_GUINT64_FORMAT " (%s): the original has %s, the port has %s%s",
              result->buffer, result->element, found->type, found->original, found->other,
              s->only_in_order ? ", and no order of the values matches" : ""));
}

static void judge(contest *c, const subject *s, follower *f, const hw_snapshot *other) {
    hw_rules rules = rules_for(c, f);
    if (s->varies && !s->only_in_order)
        rules = s->lenient;
    hw_coverage *coverage = &f->result->coverage;
    hw_differences found = hw_compare(&s->original, other, &rules, coverage);
    if (found.found && !(s->only_in_order && hw_are_permutations(&s->original, other, &rules)))
        blame_value(c, f, s, &found);
}

// The follower's buffer of that name, if it is there to be compared.
static const hw_buffer *counterpart(const follower *f, const hw_buffer *buffer) {
    return is_running(f) && f->is_in_step ? hw_session_buffer(&f->session, buffer->label) : NULL;
}

static void widen(subject *s, const hw_buffer *written) {
    if (written && written->written_to) {
        s->from = MIN(s->from, written->written_from);
        s->to = MAX(s->to, written->written_to);
    }
}

// Buffers may differ in size, as scratch does, but must hold what the original wrote.
static void compare_with(contest *c, subject *s, follower *f) {
    const hw_buffer *own = counterpart(f, s->buffer);
    if (own && own->size >= s->to) {
        g_auto(hw_snapshot) other = hw_session_read(&f->session, own, s->from, s->to);
        if (f->result)
            judge(c, s, f, &other);
        else
            measure_variation(c, s, f, &other);
    } else if (f->result && s->buffer->written_to) {
        f->result->buffer = g_strdup(s->buffer->label);
        blame(c, f,
              g_strdup_printf("%s: the original writes to it, and %s", s->buffer->label,
                              own ? "the port's is smaller" : "the port does not"));
    }
}

static void compare_buffer(contest *c, const hw_buffer *buffer) {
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
        if (is_running(f) && f->is_in_step)
            compare_with(c, &s, f);
    if (s.varies)
        note_variation(c, &s);
    hw_snapshot_clear(&s.original);
}

static void compare_checkpoint(contest *c) {
    const hw_session *original = &c->original;
    compare_races(c, original, NULL);
    EACH_FOLLOWER (f, c)
        if (is_running(f) && f->is_in_step)
            compare_races(c, &f->session, f->result ? f : NULL);
    for (guint i = 0; i < original->buffers->len; i++)
        compare_buffer(c, &g_array_index(original->buffers, hw_buffer, i));
    EACH_FOLLOWER (f, c)
        if (f->result && is_running(f) && f->is_in_step && original->kind != HW_CHECKPOINT_END)
            ++*(original->kind == HW_CHECKPOINT_LAUNCH ? &f->result->launches : &f->result->copies);
}

static void conclude(contest *c, hw_port_result *port) {
    if (!c->launches && !c->original.library_launches)
        hw_decide(port, HW_NOT_VERIFIED, "no kernel ran (the program exits with status %d)",
                  c->original.status);
    else if (!port->coverage.compared)
        hw_decide(port, HW_NOT_VERIFIED,
                  "the kernels left nothing in memory that could be compared");
    else if (port->verdict == HW_UNDECIDED)
        port->verdict = HW_AGREES;
    if (c->original.status)
        note(c, "the original exits with status %d", c->original.status);
}

static bool has_failed(const hw_session *original) {
    return original->kind == HW_CHECKPOINT_STOP ||
           (original->kind == HW_CHECKPOINT_END &&
            (is_cut_short(original) || (original->status > 128 && original->status < 160)));
}

// One checkpoint of the original; false when there is nothing more to find out.
static bool step(contest *c) {
    c->launches += c->original.kind == HW_CHECKPOINT_LAUNCH;
    g_autofree char *failure = has_failed(&c->original) ? describe_checkpoint(&c->original) : NULL;
    EACH_FOLLOWER (f, c) {
        if (failure && f->result)
            hw_decide(f->result, HW_NOT_VERIFIED, "the original %s", failure);
        else if (!failure && is_running(f))
            fall_in(c, f);
    }
    if (!failure)
        compare_checkpoint(c);
    bool goes_on = false;
    EACH_FOLLOWER (f, c) {
        if (f->result && c->original.kind == HW_CHECKPOINT_END && is_running(f))
            conclude(c, f->result);
        goes_on |= f->result && is_running(f);
    }
    return goes_on;
}

static bool join(contest *c, const hw_comparison *comparison, hw_device device, uint64_t seed,
                 GError **error) {
    follower *f = &c->followers[c->count++];
    f->result = device == HW_CUDA ? NULL : &c->verification->ports[device];
    return hw_session_start(&f->session, comparison, device, seed, error);
}

static bool hold_contest(const hw_comparison *comparison, hw_verification *verification,
                         int other_schedules, GError **error) {
    g_autoptr(GHashTable) races = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    contest c = {.verification = verification, .races = races};
    bool ok = hw_session_start(&c.original, comparison, HW_CUDA, 0, error);
    for (int seed = 1; ok && seed <= other_schedules; seed++)
        ok = join(&c, comparison, HW_CUDA, seed, error);
    for (hw_device device = HW_WAVE64; ok && device < HW_DEVICE_COUNT; device++)
        if (comparison->executables[device] && verification->ports[device].verdict == HW_UNDECIDED)
            ok = join(&c, comparison, device, 0, error);
    while (ok && step(&c)) {
        hw_session_advance(&c.original);
        EACH_FOLLOWER (f, &c)
            if (is_running(f) && f->is_in_step)
                hw_session_advance(&f->session);
    }
    hw_session_close(&c.original);
    EACH_FOLLOWER (f, &c)
        hw_session_close(&f->session);
    return ok;
}

bool hw_verify(const hw_comparison *comparison, hw_verification *verification, GError **error) {
    if (!hold_contest(comparison, verification, 0, error))
        return false;
    bool has_doubts = false;
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (comparison->executables[device] && verification->ports[device].verdict == HW_DIFFERS) {
            clear_result(&verification->ports[device]);
            has_doubts = true;
        }
    return !has_doubts || hold_contest(comparison, verification, OTHER_SCHEDULES, error);
}
