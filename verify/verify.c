// The original leads, and its ports follow it from checkpoint to checkpoint.
#include "verify/contest.h"

#include "base/texts.h"
#include "verify/trace.h"

enum { MAX_NOTES = 12 };

void hw_port_result_clear(hw_port_result *port) {
    char *texts[] = {port->message,  port->kernel, port->place,    port->buffer,
                     port->expected, port->found,  port->left_out, port->outcome};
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
        hw_port_result_clear(&verification->ports[device]);
    g_ptr_array_unref(verification->notes);
    g_free(verification->name_of_port);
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

// The latest call that has failed only in the port, which may be the cause of what follows.
static const char *own_refusal(const hw_contest *c, const hw_follower *f) {
    for (guint i = f->session.refusals->len; i-- > 0;) {
        const char *text = f->session.refusals->pdata[i];
        bool is_shared = hw_has_text(c->original.refusals, text);
        HW_EACH_TEXT (other, c->original.refusals)
            is_shared |= g_str_has_prefix(text, "call") && g_str_has_prefix(*other, "call");
        if (!is_shared)
            return text;
    }
    return NULL;
}

static char *at_launch(const hw_contest *c, char *text) {
    g_autofree char *own = text;
    const hw_checkpoint *at = c->original.at;
    return at->kind == HW_CHECKPOINT_LAUNCH
               ? g_strdup_printf("launch %" G_GUINT64_FORMAT ", kernel %s: %s",
                                 at->position >> HW_COPY_BITS, at->name, text)
               : g_steal_pointer(&own);
}

void hw_contest_leave_out(const hw_contest *c, hw_follower *f, char *text) {
    g_autofree char *placed = at_launch(c, text);
    f->result->left_out = f->result->left_out ?: g_strdup(placed);
}

void hw_contest_blame(const hw_contest *c, hw_follower *f, char *text) {
    const hw_checkpoint *at = c->original.at;
    g_autofree char *placed = at_launch(c, text);
    if (!hw_is_running(f))
        return;
    if (at->kind == HW_CHECKPOINT_LAUNCH) {
        f->result->launch = at->position >> HW_COPY_BITS;
        f->result->kernel = g_strdup(at->name);
        f->result->place = *at->place ? g_strdup(at->place) : NULL;
    }
    const char *refusal = own_refusal(c, f);
    if (f->has_drifted)
        hw_decide(f->result, HW_NOT_VERIFIED, "after differences that have a good reason, %s",
                  placed);
    else
        hw_decide(f->result, HW_DIFFERS, "%s%s%s", placed, refusal ? "; the port's " : "",
                  refusal ?: "");
}

static bool is_signalled(const hw_session *session) {
    return session->status > 128 && session->status < 160;
}

static char *describe_checkpoint(const hw_session *session, const hw_checkpoint *at) {
    if (at->kind == HW_CHECKPOINT_LAUNCH)
        return g_strdup_printf("launches %s", at->name);
    if (at->kind == HW_CHECKPOINT_COPY)
        return g_strdup_printf("copies %" G_GUINT64_FORMAT " bytes to the host",
                               hw_copied_bytes(at));
    if (at->kind == HW_CHECKPOINT_TEST)
        return g_strdup("ends the test");
    if (at->kind == HW_CHECKPOINT_STOP)
        return g_strdup_printf("stops: %s", at->name);
    if (session->status == HW_STATUS_TIMEOUT && session->time_left > 0)
        return g_strdup("runs out of time");
    return is_signalled(session)
               ? g_strdup_printf("is ended by a signal (%s)", g_strsignal(session->status - 128))
               : g_strdup_printf("exits with status %d", session->status);
}

static bool is_cut_short(const hw_session *session) {
    return (session->at->kind == HW_CHECKPOINT_STOP &&
            strstr(session->at->name, "is not modelled")) ||
           (session->at->kind == HW_CHECKPOINT_END && session->status == HW_STATUS_TIMEOUT &&
            session->time_left > 0);
}

static void part_ways(hw_contest *c, hw_follower *f, const hw_checkpoint *own) {
    g_autofree char *expected = describe_checkpoint(&c->original, c->original.at),
                    *found = describe_checkpoint(&f->session, own);
    if (is_cut_short(&f->session))
        hw_decide(f->result, HW_NOT_VERIFIED, "the port %s", found);
    else if (own->kind == HW_CHECKPOINT_STOP)
        hw_contest_blame(c, f, g_strdup_printf("the port %s", found));
    else
        hw_contest_blame(c, f,
                         g_strdup_printf("the original %s, and the port %s", expected, found));
}

// Libraries fetch counts and results of their own, which the other vendor's need not do. Where it
// is not known what wrote a value, a library's launch must do as a sign.
static bool is_librarys(const hw_checkpoint *at) {
    enum { LARGEST_RESULT = 32 };
    return hw_copied_bytes(at) && hw_copied_bytes(at) <= LARGEST_RESULT &&
           (at->traits & HW_IS_TYPED ? at->traits & HW_IS_OF_LIBRARY : at->library_launches);
}

static bool matches(const hw_checkpoint *a, const hw_checkpoint *b) {
    uint64_t one = a->position % (1 << HW_COPY_BITS), other = b->position % (1 << HW_COPY_BITS);
    return a->kind == b->kind && hw_copied_bytes(a) == hw_copied_bytes(b) &&
           a->position >> HW_COPY_BITS == b->position >> HW_COPY_BITS &&
           (one == other || MIN(one, other) == HW_PLAIN_COPY);
}

// Whether work that waits in a stream of `one` may be what `other` has reached.
static bool may_come_to(const hw_checkpoint *one, const hw_checkpoint *other) {
    return one->oldest_waiting >> HW_COPY_BITS <= other->position >> HW_COPY_BITS;
}

// Finds the port's checkpoint for the original's. Returns NULL if there is none to compare.
static hw_checkpoint *fall_in(hw_contest *c, hw_follower *f) {
    static const char unmatched[] =
        "a library fetches a small result that has no counterpart on the other side";
    const hw_checkpoint *wanted = c->original.at;
    for (guint i = 0; i < f->kept->len; i++)
        if (matches(wanted, f->kept->pdata[i]))
            return g_ptr_array_steal_index(f->kept, i);
    for (;; f->is_spent = true) {
        if (f->is_spent)
            hw_session_advance(&f->session);
        hw_checkpoint *own = f->session.at;
        f->is_spent = matches(wanted, own) &&
                      (own->kind != HW_CHECKPOINT_END || f->session.status == c->original.status);
        if (f->is_spent)
            return own;
        // A texture in software keeps its description on the device.
        if (own->traits & HW_IS_OF_HOST && !(wanted->traits & HW_IS_OF_HOST))
            continue;
        if (is_librarys(own) &&
            (!hw_copied_bytes(wanted) || hw_copied_bytes(own) < hw_copied_bytes(wanted))) {
            hw_contest_note(c, "%s", unmatched);
        } else if (is_librarys(wanted) && own->kind != HW_CHECKPOINT_STOP) {
            hw_contest_note(c, "%s", unmatched);
            return NULL;
        } else if (own->kind < HW_CHECKPOINT_TEST &&
                   (may_come_to(own, wanted) || may_come_to(wanted, own))) {
            g_ptr_array_add(f->kept, hw_session_keep(&f->session));
        } else {
            part_ways(c, f, own);
            return NULL;
        }
    }
}

static void compare_races(hw_contest *c, const hw_checkpoint *at, hw_follower *port) {
    GVariantIter races;
    g_variant_iter_init(&races, at->races);
    for (const char *buffer, *text; g_variant_iter_next(&races, "(&s&s)", &buffer, &text);) {
        g_autofree char *key = g_strdup_printf("%s: %s", c->original.at->name, buffer);
        if (!port && g_hash_table_add(c->races, g_steal_pointer(&key)))
            hw_contest_note(c, "the original has a %s", text);
        else if (port && c->original.at->traits & HW_IS_TYPED &&
                 !g_hash_table_contains(c->races, key))
            hw_contest_blame(c, port, g_strdup_printf("only the port has a %s", text));
    }
}

static void conclude(hw_contest *c, hw_follower *f) {
    hw_port_result *port = f->result;
    if (!c->has_tests)
        hw_contest_compare_products(c, f);
    HW_EACH_TEXT (refusal, c->original.refusals)
        hw_contest_note(c, "the original's %s", *refusal);
    if (hw_is_running(f) && own_refusal(c, f))
        hw_contest_note(c, "only the port's %s", own_refusal(c, f));
    if (c->has_tests && !port->left_out && hw_is_running(f))
        port->verdict = HW_AGREES; // NOLINT(bugprone-branch-clone): the order of reasons counts
    else if (!c->verification->has_run_kernels)
        hw_decide(port, HW_NOT_VERIFIED, "no kernel ran (the program exits with status %d)",
                  c->original.status);
    else if (port->left_out)
        hw_decide(port, HW_NOT_VERIFIED, "%s", port->left_out);
    else if (!port->coverage.compared && !port->coverage.pointers)
        hw_decide(port, HW_NOT_VERIFIED, "the kernels left nothing that could be compared");
    else if (port->verdict == HW_UNDECIDED)
        port->verdict = HW_AGREES;
    if (c->original.status)
        hw_contest_note(c, "the original exits with status %d", c->original.status);
    if (c->is_untyped && port->coverage.inexact)
        hw_contest_note(c, "a trace has no types, so bytes that are close as floating-point "
                           "numbers were taken for those");
}

static void follow(hw_contest *c, hw_follower *f) {
    hw_checkpoint_kind kind = c->original.at->kind;
    if (!(f->now = fall_in(c, f)))
        return;
    if (kind >= HW_CHECKPOINT_TEST) {
        if (f->kept->len)
            part_ways(c, f, f->kept->pdata[0]);
        (kind == HW_CHECKPOINT_TEST ? hw_contest_conclude_test : conclude)(c, f);
        return;
    }
    compare_races(c, f->now, f);
    if (hw_is_running(f))
        hw_contest_compare(c, f);
    f->result->coverage.compared += g_bytes_get_size(f->now->printed);
    if (hw_is_running(f))
        ++*(kind == HW_CHECKPOINT_LAUNCH ? &f->result->launches : &f->result->copies);
    if (f->now != f->session.at)
        hw_checkpoint_free(f->now);
    else if (hw_is_running(f))
        hw_session_release(&f->session);
}

// One checkpoint of the original; false when there is nothing more to find out.
static bool step(hw_contest *c) {
    const hw_session *original = &c->original;
    hw_checkpoint_kind kind = original->at->kind;
    bool has_failed = kind == HW_CHECKPOINT_STOP ||
                      (kind == HW_CHECKPOINT_END &&
                       (original->test || is_cut_short(original) || is_signalled(original)));
    g_autofree char *failure = has_failed ? describe_checkpoint(original, original->at) : NULL;
    c->verification->has_run_kernels |= kind == HW_CHECKPOINT_LAUNCH ||
                                        original->library_launches ||
                                        original->at->library_launches;
    c->has_tests |= original->test != NULL;
    if (kind == HW_CHECKPOINT_TEST)
        hw_session_collect(&c->original);
    if (kind < HW_CHECKPOINT_TEST) {
        compare_races(c, original->at, NULL);
        hw_contest_probe_original(c);
    }
    bool goes_on = false;
    EACH_FOLLOWER (f, c) {
        if (failure)
            hw_decide(f->result, HW_NOT_VERIFIED, "the original %s", failure);
        else if (hw_is_running(f))
            follow(c, f);
        goes_on |= hw_is_running(f);
    }
    return goes_on;
}

static hw_session *join(hw_contest *c, hw_device device) {
    hw_follower *f = &c->followers[c->count++];
    *f = (hw_follower){.device = device,
                       .result = &c->verification->ports[device],
                       .kept = g_ptr_array_new_with_free_func((GDestroyNotify)hw_checkpoint_free)};
    return &f->session;
}

static void hold(hw_contest *c, bool has_started) {
    c->races = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    c->probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (has_started && (step(c) || hw_contest_end_test(c)))
        hw_session_advance(&c->original);
    hw_session_close(&c->original);
    hw_session_close(&c->elsewhere);
    EACH_FOLLOWER (f, c) {
        hw_session_close(&f->session);
        hw_session_close(&f->alone);
        g_ptr_array_unref(f->kept);
    }
    g_hash_table_unref(c->races);
    g_hash_table_unref(c->probes);
    g_free(c->poisoned);
}

bool hw_verify(const hw_comparison *comparison, hw_verification *verification, GError **error) {
    hw_contest c = {.comparison = comparison,
                    .verification = verification,
                    .has_tests = comparison->has_done_tests};
    bool ok = hw_session_start(&c.original, comparison, HW_CUDA, false, error);
    for (hw_device device = HW_WAVE64; ok && device < HW_DEVICE_COUNT; device++)
        if (comparison->executables[device] && verification->ports[device].verdict == HW_UNDECIDED)
            ok = hw_session_start(join(&c, device), comparison, device, false, error);
    hold(&c, ok);
    return ok;
}

bool hw_compare_traces(const char *const paths[2], hw_verification *verification, GError **error) {
    hw_contest c = {.verification = verification};
    bool ok = hw_trace_open(&c.original, paths[0], error) &&
              hw_trace_open(join(&c, HW_WAVE64), paths[1], error);
    verification->name_of_port = g_utf8_make_valid(paths[1], -1);
    hold(&c, ok);
    return ok;
}
