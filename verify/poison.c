// Results that depend on memory that nothing has written show when that holds something else.
#include "verify/contest.h"

// Libraries' routines often read what they do not use. A kernel is trusted after so many trials.
enum { PROBES = 3 };

static bool is_worth_probing(hw_contest *c, const hw_checkpoint *at, hw_device device,
                             bool was_clean) {
    char *key = g_strdup_printf("%d %s", device, at->name);
    guint clean = GPOINTER_TO_UINT(g_hash_table_lookup(c->probes, key));
    g_hash_table_replace(c->probes, key, GUINT_TO_POINTER(clean + was_clean));
    return at->traits & HW_READS_UNWRITTEN && hw_can_repeat(at) && clean < PROBES;
}

static void clear_snapshot(void *snapshot) {
    hw_snapshot_clear(snapshot);
}

GArray *hw_read_written(hw_session *session) {
    GArray *all = g_array_new(false, true, sizeof(hw_snapshot));
    g_array_set_clear_func(all, clear_snapshot);
    HW_EACH_BUFFER (b, session->at) {
        hw_snapshot part =
            b->written_to ? hw_session_read(session, session->at, b, b->written_from, b->written_to)
                          : (hw_snapshot){0};
        g_array_append_val(all, part);
    }
    return all;
}

// Leaves in `own` the tags to give to what differs in the trial, and returns whether there is any.
static bool mark_changes(hw_snapshot *own, const hw_snapshot *tried) {
    bool has_any = false;
    hw_doubt e;
    for (size_t at = 0; at < own->size; at += e.size) {
        e = hw_element_at(own, own, at);
        bool depends = own->tags[at] && memcmp(own->bytes + at, tried->bytes + at, e.size) != 0;
        memset(own->tags + at, depends ? HW_TAG(HW_TYPE_POISONED, 0) : HW_KEEP, e.size);
        has_any |= depends;
    }
    return has_any;
}

// Returns the marks for each buffer, empty for one that does not depend; or NULL if the trial
// fails.
static GArray *probe(hw_session *session, bool *changes_text) {
    g_autoptr(GBytes) printed = hw_session_try(session, HW_OTHER_POISON, 1);
    if (!printed)
        return NULL;
    g_autoptr(GArray) tried = hw_read_written(session);
    hw_session_end_trial(session);
    *changes_text = !g_bytes_equal(printed, session->at->printed);
    GArray *marks = hw_read_written(session);
    for (guint i = 0; i < marks->len; i++) {
        hw_snapshot *own = &g_array_index(marks, hw_snapshot, i);
        own->size *= mark_changes(own, &g_array_index(tried, hw_snapshot, i));
    }
    return marks;
}

static void leave_out_for_all(hw_contest *c, const char *what) {
    EACH_FOLLOWER (f, c)
        hw_contest_leave_out(
            c, f,
            g_strdup_printf("in the original, %s depends on memory that nothing has written",
                            what));
}

static bool has_poisoned(const hw_snapshot *part) {
    return memchr(part->tags, HW_TAG(HW_TYPE_POISONED, 0), part->size);
}

// What stays on the device does no harm.
void hw_contest_probe_original(hw_contest *c) {
    hw_session *session = &c->original;
    hw_checkpoint *at = session->at;
    if (c->poisoned && hw_copied_bytes(at)) {
        g_auto(hw_snapshot) copied =
            hw_session_read(session, at, (hw_buffer *)at->buffers->data, 0, hw_copied_bytes(at));
        if (has_poisoned(&copied))
            leave_out_for_all(c, c->poisoned);
    }
    if (!is_worth_probing(c, at, HW_CUDA, false))
        return;
    bool changes_text = false, is_clean = true;
    g_autoptr(GArray) marks = probe(session, &changes_text);
    if (!marks || changes_text)
        leave_out_for_all(c,
                          marks ? "what the kernel prints" : "whether the kernel runs to its end");
    for (guint i = 0; marks && i < marks->len; i++) {
        const hw_buffer *buffer = &g_array_index(at->buffers, hw_buffer, i);
        if (!g_array_index(marks, hw_snapshot, i).size)
            continue;
        g_autofree char *what = hw_describe_buffer(at, buffer);
        hw_session_write(session, buffer, &g_array_index(marks, hw_snapshot, i));
        hw_contest_note(c, "in the original, %s depends on memory that nothing has written", what);
        if (buffer->host_can_read)
            leave_out_for_all(c, what);
        c->poisoned = c->poisoned ?: g_strdup(what);
        is_clean = false;
    }
    is_worth_probing(c, at, HW_CUDA, is_clean);
}

static bool original_depends(hw_contest *c, const char *label, const hw_snapshot *marks) {
    HW_EACH_BUFFER (buffer, c->original.at) {
        if (!g_str_equal(buffer->label, label) || buffer->size < marks->offset + marks->size)
            continue;
        g_auto(hw_snapshot) part = hw_session_read(&c->original, c->original.at, buffer,
                                                   marks->offset, marks->offset + marks->size);
        for (size_t i = 0; i < part.size; i++)
            if (marks->tags[i] != HW_KEEP && HW_TAG_TYPE(part.tags[i]) > HW_TYPE_POISONED)
                return false;
    }
    return true;
}

// Where the original depends on such memory too, the two may do so in different elements.
void hw_contest_probe_port(hw_contest *c, hw_follower *f) {
    if (c->poisoned || f->result->left_out || !is_worth_probing(c, f->now, f->device, false))
        return;
    is_worth_probing(c, f->now, f->device, true);
    bool changes_text = false;
    g_autoptr(GArray) marks = probe(&f->session, &changes_text);
    const char *what = !marks         ? "whether it runs to its end"
                       : changes_text ? "what it prints"
                                      : NULL;
    for (guint i = 0; !what && i < marks->len; i++) {
        const char *label = g_array_index(f->now->buffers, hw_buffer, i).label;
        const hw_snapshot *marked = &g_array_index(marks, hw_snapshot, i);
        what = marked->size && !original_depends(c, label, marked) ? label : NULL;
    }
    if (what)
        hw_contest_blame(
            c, f,
            g_strdup_printf("only in the port, %s depends on memory that nothing has written",
                            what));
}
