// Compares what the programs have printed, and the files that they have written.
#include "verify/contest.h"

#include "verify/text.h"

// A command's programs print one after the other, so their standard outputs count as one.
static GBytes *contents_of(const hw_session *session, const char *name) {
    g_autoptr(GString) all = NULL;
    for (guint i = 0; i < session->products->len; i++) {
        const hw_written *product = session->products->pdata[i];
        if (!product->bytes || !g_str_equal(product->name, name))
            continue;
        all = all ?: g_string_new(NULL);
        if (g_str_has_prefix(name, "the file"))
            g_string_truncate(all, 0);
        g_string_append_len(all, g_bytes_get_data(product->bytes, NULL),
                            (gssize)g_bytes_get_size(product->bytes));
    }
    if (all && session->device_name && *session->device_name && !memchr(all->str, 0, all->len))
        g_string_replace(all, session->device_name, HW_COMPARED_DEVICE_NAME, 0);
    return all ? g_string_free_to_bytes(g_steal_pointer(&all)) : NULL;
}

static bool run_to_end(hw_session *session, const hw_comparison *given, hw_device device,
                       bool on_other_machine) {
    hw_comparison comparison = *given;
    comparison.shows_output = false;
    if (!hw_session_start(session, &comparison, device, on_other_machine, NULL))
        return false;
    while (session->process)
        hw_session_advance(session);
    return true;
}

static bool can_rerun(const hw_contest *c) {
    return c->comparison && !c->has_tests;
}

// What differs there is a time, an address or a property of the device.
static GBytes *on_other_machine(hw_contest *c, const char *name) {
    if (can_rerun(c) && !c->elsewhere.products)
        run_to_end(&c->elsewhere, c->comparison, HW_CUDA, true);
    return can_rerun(c) ? contents_of(&c->elsewhere, name) : NULL;
}

static void compare_product(hw_contest *c, hw_follower *f, const hw_written *product) {
    const char *name = product->name;
    g_autoptr(GBytes) expected = contents_of(&c->original, name),
                      found = contents_of(&f->session, name);
    if (product->is_shared && (expected || found))
        hw_contest_leave_out(
            c, f, g_strdup_printf("%s lies outside the project, where both sides write it", name));
    if (!expected != !found)
        hw_contest_blame(
            c, f, g_strdup_printf("only the %s writes %s", found ? "port" : "original", name));
    if (!expected || !found || g_bytes_equal(expected, found))
        return;
    g_autoptr(GBytes) control = on_other_machine(c, name);
    g_autoptr(GPtrArray) controls = g_ptr_array_new();
    if (control)
        g_ptr_array_add(controls, control);
    bool has_own_values = !c->comparison || f->has_drifted;
    hw_text_rules rules = {controls, false,
                           has_own_values ? c->verification->tolerance.relative[HW_FLOAT] : 0,
                           !can_rerun(c)};
    g_autofree char *difference = hw_compare_texts(expected, found, &rules);
    g_autofree char *own_difference = control ? hw_compare_texts(expected, control, &rules) : NULL;
    if (!difference || (own_difference && hw_have_same_lines(expected, found)))
        return;
    // Where the original differs from itself first, the port's difference is not its own.
    bool varies =
        own_difference && strncmp(own_difference, difference, strcspn(difference, ":") + 1) == 0;
    (varies ? hw_contest_leave_out : hw_contest_blame)(
        c, f,
        g_strdup_printf("%s%s, %s", name, varies ? " differs between runs of the original" : "",
                        difference));
}

// A check of the program's own may be stricter than the tolerance. Numbers cannot be compared here,
// since a printed error differs in its first digit when the results differ in their last.
static void compare_uncorrected(hw_contest *c, hw_follower *f) {
    g_auto(hw_session) alone = {0};
    if (!run_to_end(&alone, c->comparison, f->device, false))
        return;
    g_autoptr(GBytes) expected = contents_of(&f->session, "standard output"),
                      found = contents_of(&alone, "standard output");
    g_autofree char *new_line = expected && found ? hw_line_with_new_word(found, expected) : NULL;
    g_autofree char *lost_line = expected && found ? hw_line_with_new_word(expected, found) : NULL;
    const char *start = "its values are within tolerance, but with its own the port";
    if (alone.status == HW_STATUS_TIMEOUT && alone.time_left > 0)
        hw_contest_leave_out(c, f, g_strdup_printf("%s runs out of time", start));
    else if (alone.status != f->session.status)
        hw_contest_blame(c, f,
                         g_strdup_printf("%s exits with status %d, and the original with %d", start,
                                         alone.status, f->session.status));
    else if (new_line || lost_line)
        hw_contest_blame(c, f,
                         g_strdup_printf("%s %s %s", start, new_line ? "prints" : "does not print",
                                         new_line ?: lost_line));
}

void hw_contest_compare_products(hw_contest *c, hw_follower *f) {
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *lists[] = {c->original.products, f->session.products};
    for (size_t side = 0; side < G_N_ELEMENTS(lists); side++)
        for (guint i = 0; i < lists[side]->len && hw_is_running(f); i++)
            if (g_hash_table_add(done, ((hw_written *)lists[side]->pdata[i])->name))
                compare_product(c, f, lists[side]->pdata[i]);
    if (hw_is_running(f) && f->was_corrected && !f->result->left_out && can_rerun(c))
        compare_uncorrected(c, f);
}
