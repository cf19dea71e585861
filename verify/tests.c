// Verdicts for each test of a command, such as pytest, that marks where its tests begin and end.
#include "verify/contest.h"

#include "verify/text.h"

static const char *outcome_of(const hw_session *session) {
    if (session->at->kind == HW_CHECKPOINT_TEST)
        return session->at->name;
    if (session->test || session->at->kind == HW_CHECKPOINT_STOP)
        return "stopped";
    return session->status ? "failed" : "passed";
}

static void run_to_end_of_test(hw_session *session) {
    while (session->process && (!session->at || session->at->kind != HW_CHECKPOINT_TEST))
        hw_session_advance(session);
}

// The test's own checks may be stricter than the tolerance. Returns NULL if it cannot be run.
static const char *outcome_alone(const hw_contest *c, hw_follower *f) {
    hw_comparison quiet = *c->comparison;
    quiet.shows_output = false;
    if (!f->alone.products && !hw_session_start(&f->alone, &quiet, f->device, false, NULL))
        return NULL;
    for (run_to_end_of_test(&f->alone); g_strcmp0(f->alone.test, c->original.test) != 0;
         run_to_end_of_test(&f->alone)) {
        if (!f->alone.process)
            return NULL;
        hw_session_advance(&f->alone);
    }
    return outcome_of(&f->alone);
}

void hw_contest_conclude_test(hw_contest *c, hw_follower *f) {
    hw_port_result *port = f->result;
    const char *expected = outcome_of(&c->original), *found = outcome_of(&f->session);
    g_autofree char *difference = hw_compare_texts(c->original.at->printed, f->now->printed,
                                                   &(hw_text_rules){.guesses_times = true});
    if (g_strcmp0(c->original.test, f->session.test) != 0)
        hw_decide(port, HW_NOT_VERIFIED, "the port runs %s in its place",
                  f->session.test ?: "nothing");
    if (!g_str_equal(expected, found))
        hw_contest_blame(c, f, g_strdup("the outcome differs"));
    if (difference)
        hw_contest_blame(c, f, g_strdup_printf("what the test prints, %s", difference));
    hw_session_collect(&f->session);
    hw_contest_compare_products(c, f);
    if (hw_is_running(f) && f->was_corrected) {
        found = outcome_alone(c, f);
        port->outcome = g_strdup(found);
        if (!found)
            hw_contest_leave_out(c, f,
                                 g_strdup("on its own values the port does not get this far"));
        else if (!g_str_equal(expected, found))
            hw_contest_blame(
                c, f,
                g_strdup("its values are within tolerance, but with its own the outcome differs"));
    }
    if (port->left_out)
        hw_decide(port, HW_NOT_VERIFIED, "%s", port->left_out);
    else if (hw_is_running(f))
        port->verdict = HW_AGREES;
}

static void forget_test(hw_contest *c) {
    g_clear_pointer(&c->original.test, g_free);
    g_clear_pointer(&c->poisoned, g_free);
    g_ptr_array_set_size(c->verification->notes, 0);
    hw_port_result_clear(&c->verification->ports[HW_CUDA]);
    EACH_FOLLOWER (f, c) {
        hw_port_result_clear(f->result);
        g_ptr_array_set_size(f->session.products, 0);
        f->was_corrected = f->has_drifted = false;
    }
    g_ptr_array_set_size(c->original.products, 0);
}

bool hw_contest_end_test(hw_contest *c) {
    const hw_comparison *comparison = c->comparison;
    if (!comparison || !(c->original.test || comparison->is_test))
        return false;
    run_to_end_of_test(&c->original);
    c->verification->ports[HW_CUDA].outcome = g_strdup(outcome_of(&c->original));
    bool agrees = true;
    EACH_FOLLOWER (f, c) {
        run_to_end_of_test(&f->session);
        f->result->outcome = f->result->outcome ?: g_strdup(outcome_of(&f->session));
        agrees &= f->result->verdict == HW_AGREES;
    }
    if (!c->original.test)
        return false;
    comparison->take_test(comparison->data, c->original.test, c->verification);
    forget_test(c);
    c->verification->was_ended_early = !agrees;
    return agrees;
}
