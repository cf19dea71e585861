// The buffers of one checkpoint, as the original and one port have them.
#ifndef HW_VERIFY_SUBJECTS_H
#define HW_VERIFY_SUBJECTS_H

#include "base/arrays.h"
#include "verify/session.h"
#include "verify/values.h"

typedef struct {
    const hw_buffer *buffer, *counterpart;
    hw_snapshot original, port; // the part that either has written
    GArray *doubts;             // hw_doubt; those that are left
    GArray *schedules;          // hw_snapshot: that part, in the first trials of other schedules
    bool is_reordered;          // other schedules give the same records in another order
    bool keeps_sum;             // they give other values with the same sum
    bool varies;
} hw_subject;

typedef struct {
    hw_session *original;
    hw_rules rules;
    GArray *subjects;
    hw_coverage *coverage;
    GPtrArray *roundings, *schedules; // what trials have printed
    bool wants_texts;                 // the kernels' printed texts differ
} hw_hearing;

#define HW_EACH_SUBJECT(s, hearing) HW_EACH (hw_subject, s, (hearing)->subjects)

// trials.c: repeats the original's launch, and removes the doubts that this settles.
void hw_try_roundings(hw_hearing *hearing);
void hw_try_schedules(hw_hearing *hearing);

// orders.c: from the subjects' `schedules`, finds what no schedule changes, and removes the doubts
// that vary where the port keeps that too.
void hw_settle_by_order(hw_hearing *hearing);

// Whether the port has the same words as the original, in some order.
bool hw_has_same_words(const hw_subject *subject);

#endif
