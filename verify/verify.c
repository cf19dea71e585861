// The original leads, and the others follow it from checkpoint to checkpoint. If a port differs,
// all run again beside the original under other schedules, to see what is the port's doing.
#include "verify/contest.h"

#include "base/texts.h"

enum { MAX_NOTES = 12 };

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

void hw_contest_note(hw_contest *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *notes = c->verification->notes;
    if (notes->len < MAX_NOTES && !hw_has_text(notes, text))
        g_ptr_array_add(notes, g_steal_pointer(&text));
}

void hw_contest_blame(const hw_contest *c, hw_follower *f, char *text) {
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

static bool is_signalled(const hw_session *session) {
    return session->status > 128 && session->status < 160;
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
    return is_signalled(session)
               ? g_strdup_printf("is ended by a signal (%s)", g_strsignal(session->status - 128))
               : g_strdup_printf("exits with status %d", session->status);
}

static bool is_cut_short(const hw_session *session) {
    return (session->kind == HW_CHECKPOINT_STOP && session->status == HW_STATUS_UNMODELLED) ||
           (session->kind == HW_CHECKPOINT_END && session->status == HW_STATUS_TIMEOUT &&
            session->time_left > 0);
}

static void part_ways(hw_contest *c, hw_follower *f) {
    g_autofree char *expected = describe_checkpoint(&c->original),
                    *found = describe_checkpoint(&f->session);
    if (!f->result) {
        hw_contest_note(c,
                        "the original varies between schedules: after %" G_GUINT64_FORMAT
                        " launches one %s, and another %s",
                        c->launches - (c->original.kind == HW_CHECKPOINT_LAUNCH), expected, found);
        c->has_forked |= !is_cut_short(&f->session);
        f->has_left = true;
    } else if (is_cut_short(&f->session)) {
        hw_decide(f->result, HW_NOT_VERIFIED, "the port %s", found);
    } else if (f->session.kind == HW_CHECKPOINT_STOP) {
        hw_contest_blame(c, f, g_strdup_printf("the port %s", found));
    } else if (c->has_forked) {
        hw_decide(f->result, HW_NOT_VERIFIED,
                  "what the original does next depends on its schedule");
    } else {
        hw_contest_blame(c, f,
                         g_strdup_printf("the original %s, and the port %s", expected, found));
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

static void fall_in(hw_contest *c, hw_follower *f) {
    static const char unmatched[] =
        "some copies to the host, probably a library's, have no counterpart and were not compared";
    const hw_session *original = &c->original;
    hw_session *own = &f->session;
    bool uses_libraries = original->library_launches || own->library_launches;
    while (uses_libraries && may_be_librarys(own) &&
           (!copied_bytes(original) || copied_bytes(own) < copied_bytes(original))) {
        hw_contest_note(c, "%s", unmatched);
        hw_session_advance(own);
    }
    f->is_in_step = own->kind == original->kind && copied_bytes(own) == copied_bytes(original) &&
                    (own->kind != HW_CHECKPOINT_END || own->status == original->status);
    if (!f->is_in_step && uses_libraries && may_be_librarys(original) &&
        own->kind != HW_CHECKPOINT_STOP)
        hw_contest_note(c, "%s", unmatched);
    else if (!f->is_in_step)
        part_ways(c, f);
}

static void compare_races(hw_contest *c, const hw_session *session, hw_follower *port) {
    GVariantIter races;
    if (!session->races)
        return;
    g_variant_iter_init(&races, session->races);
    for (const char *buffer, *text; g_variant_iter_next(&races, "(&s&s)", &buffer, &text);) {
        g_autofree char *key = g_strdup_printf("%s: %s", c->original.name, buffer);
        if (!port && g_hash_table_add(c->races, g_steal_pointer(&key)))
            hw_contest_note(c, "the original has a %s", text);
        else if (port && hw_is_running(port) && !g_hash_table_contains(c->races, key))
            hw_contest_blame(c, port, g_strdup_printf("only the port has a %s", text));
    }
}

static void compare_checkpoint(hw_contest *c) {
    const hw_session *original = &c->original;
    compare_races(c, original, NULL);
    EACH_FOLLOWER (f, c)
        if (hw_keeps_up(f))
            compare_races(c, &f->session, f->result ? f : NULL);
    for (guint i = 0; i < original->buffers->len; i++)
        hw_contest_compare(c, &g_array_index(original->buffers, hw_buffer, i));
    EACH_FOLLOWER (f, c)
        if (f->result && hw_keeps_up(f) && original->kind != HW_CHECKPOINT_END)
            ++*(original->kind == HW_CHECKPOINT_LAUNCH ? &f->result->launches : &f->result->copies);
}

static void conclude(hw_contest *c, hw_port_result *port) {
    if (!c->launches && !c->original.library_launches)
        hw_decide(port, HW_NOT_VERIFIED, "no kernel ran (the program exits with status %d)",
                  c->original.status);
    else if (!port->coverage.compared)
        hw_decide(port, HW_NOT_VERIFIED,
                  "the kernels left nothing in memory that could be compared");
    else if (port->verdict == HW_UNDECIDED)
        port->verdict = HW_AGREES;
    if (c->original.status)
        hw_contest_note(c, "the original exits with status %d", c->original.status);
}

static bool has_failed(const hw_session *original) {
    return original->kind == HW_CHECKPOINT_STOP ||
           (original->kind == HW_CHECKPOINT_END &&
            (is_cut_short(original) || is_signalled(original)));
}

// One checkpoint of the original; false when there is nothing more to find out.
static bool step(hw_contest *c) {
    c->launches += c->original.kind == HW_CHECKPOINT_LAUNCH;
    g_autofree char *failure = has_failed(&c->original) ? describe_checkpoint(&c->original) : NULL;
    EACH_FOLLOWER (f, c) {
        if (failure && f->result)
            hw_decide(f->result, HW_NOT_VERIFIED, "the original %s", failure);
        else if (!failure && hw_is_running(f))
            fall_in(c, f);
    }
    if (!failure)
        compare_checkpoint(c);
    bool goes_on = false;
    EACH_FOLLOWER (f, c) {
        if (f->result && c->original.kind == HW_CHECKPOINT_END && hw_is_running(f))
            conclude(c, f->result);
        goes_on |= f->result && hw_is_running(f);
    }
    return goes_on;
}

static bool join(hw_contest *c, const hw_comparison *comparison, hw_device device, uint64_t seed,
                 GError **error) {
    hw_follower *f = &c->followers[c->count++];
    f->result = device == HW_CUDA ? NULL : &c->verification->ports[device];
    return hw_session_start(&f->session, comparison, device, seed, error);
}

static bool hold_contest(const hw_comparison *comparison, hw_verification *verification,
                         int other_schedules, GError **error) {
    g_autoptr(GHashTable) races = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    hw_contest c = {.verification = verification, .races = races};
    bool ok = hw_session_start(&c.original, comparison, HW_CUDA, 0, error);
    for (int seed = 1; ok && seed <= other_schedules; seed++)
        ok = join(&c, comparison, HW_CUDA, seed, error);
    for (hw_device device = HW_WAVE64; ok && device < HW_DEVICE_COUNT; device++)
        if (comparison->executables[device] && verification->ports[device].verdict == HW_UNDECIDED)
            ok = join(&c, comparison, device, 0, error);
    while (ok && step(&c)) {
        hw_session_advance(&c.original);
        EACH_FOLLOWER (f, &c)
            if (hw_keeps_up(f))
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
    return !has_doubts || hold_contest(comparison, verification, HW_OTHER_SCHEDULES, error);
}
