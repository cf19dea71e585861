// A difference has a good reason if the original itself differs as much when it rounds otherwise,
// or when its threads run in another order. Trials go on while they settle doubts.
#include "verify/subjects.h"

#include <float.h>
#include <math.h>

enum { FEWEST = 4, MOST = 32, KEPT_SCHEDULES = 6 };

// A trial's errors are some 30 times the true ones, so a right port is well within their spread. A
// value that needs most of that spread must also be near the original's: in a chaotic computation
// the spread is as wide as the values.
static const double whole_spread = 2, clearly_within = 0.25, near = 1e-2;
// Then more trials may yet settle it.
static const double within_reach = 16;

static long double spread_of(const hw_hearing *h, const hw_doubt *d, long double original) {
    long double spread = MAX(d->highest - original, original - d->lowest);
    hw_real real = d->type - HW_TYPE_HALF;
    return hw_is_real(d->type)
               ? spread * h->rules.tolerance.relative[real] / hw_default_tolerance.relative[real]
               : spread;
}

static bool is_within(const hw_hearing *h, const hw_subject *s, const hw_doubt *d, double reach) {
    long double x = hw_value_of(&s->original, d), distance = fabsl(x - hw_value_of(&s->port, d));
    long double spread = spread_of(h, d, x);
    return d->type != HW_TYPE_POINTER && isfinite(spread) &&
           (distance <= reach * spread ||
            (hw_is_real(d->type) && distance <= whole_spread * spread &&
             distance <= near * fabsl(x)));
}

// Returns the number of doubts that vary for the first time.
static size_t learn(const hw_hearing *h, hw_subject *s, const hw_snapshot *tried) {
    size_t fresh = 0;
    s->varies |= memcmp(tried->bytes, s->original.bytes, tried->size) != 0;
    HW_EACH (hw_doubt, d, s->doubts) {
        if (memcmp(tried->bytes + d->offset, s->original.bytes + d->offset, d->size) == 0)
            continue;
        long double value = hw_value_of(tried, d);
        fresh += !d->varies;
        d->varies = true;
        d->is_seen |= hw_are_close(&h->rules, d->type, value, hw_value_of(&s->port, d));
        d->lowest = value < d->lowest ? value : d->lowest;
        d->highest = value > d->highest ? value : d->highest;
    }
    return fresh;
}

// Removes the doubts that the trials so far explain, and counts their bytes.
static void settle(const hw_hearing *h, hw_subject *s, uint64_t *count) {
    guint left = 0;
    HW_EACH (hw_doubt, d, s->doubts)
        if (d->is_settled || d->is_seen || is_within(h, s, d, clearly_within))
            *count += d->size;
        else
            g_array_index(s->doubts, hw_doubt, left++) = *d;
    g_array_set_size(s->doubts, left);
}

static hw_snapshot read_again(const hw_hearing *h, const hw_subject *s) {
    return hw_session_read(h->original, h->original->at, s->buffer, s->original.offset,
                           s->original.offset + s->original.size);
}

static bool is_hopeful(const hw_hearing *h) {
    bool has_doubts = false;
    HW_EACH_SUBJECT (s, h)
        HW_EACH (hw_doubt, d, s->doubts) {
            if (!is_within(h, s, d, within_reach))
                return false;
            has_doubts = true;
        }
    return has_doubts;
}

static size_t count_doubts(const hw_hearing *h) {
    size_t count = 0;
    HW_EACH_SUBJECT (s, h)
        count += s->doubts->len;
    return count;
}

// A product may overflow where the same one, fused with a sum, does not.
static bool is_at_overflow(const hw_subject *s, const hw_doubt *d) {
    long double x = fabsl(hw_value_of(&s->original, d)), y = fabsl(hw_value_of(&s->port, d));
    return d->type >= HW_TYPE_FLOAT && isinf(x) != isinf(y) &&
           MIN(x, y) > (d->type == HW_TYPE_FLOAT ? FLT_MAX : DBL_MAX) / within_reach;
}

void hw_try_roundings(hw_hearing *h) {
    for (unsigned n = 1, fruitless = 0; n <= MOST && (fruitless < FEWEST || is_hopeful(h)); n++) {
        size_t before = count_doubts(h);
        if (!before && (!h->wants_texts || n > FEWEST))
            break;
        GBytes *printed = hw_session_try(h->original, HW_OTHER_ROUNDING, n);
        fruitless++;
        if (!printed)
            continue;
        g_ptr_array_add(h->roundings, printed);
        HW_EACH_SUBJECT (s, h) {
            g_auto(hw_snapshot) tried = s->doubts->len ? read_again(h, s) : (hw_snapshot){0};
            if (tried.size)
                learn(h, s, &tried);
            settle(h, s, &h->coverage->inexact);
        }
        hw_session_end_trial(h->original);
        fruitless *= count_doubts(h) == before;
    }
    HW_EACH_SUBJECT (s, h)
        HW_EACH (hw_doubt, d, s->doubts)
            d->is_in_noise = is_within(h, s, d, whole_spread) || is_at_overflow(s, d);
}

// Returns the number of doubts that vary for the first time.
static size_t try_schedule(hw_hearing *h, unsigned number) {
    GBytes *printed = hw_session_try(h->original, HW_OTHER_SCHEDULE, number);
    size_t fresh = 0;
    if (!printed)
        return 0;
    g_ptr_array_add(h->schedules, printed);
    HW_EACH_SUBJECT (s, h) {
        hw_snapshot tried = read_again(h, s);
        fresh += learn(h, s, &tried);
        if (s->schedules->len < KEPT_SCHEDULES)
            g_array_append_val(s->schedules, tried);
        else
            hw_snapshot_clear(&tried);
    }
    hw_session_end_trial(h->original);
    return fresh;
}

static bool is_worth_more(const hw_hearing *h, unsigned fruitless) {
    bool varies = false, all_vary = true;
    HW_EACH_SUBJECT (s, h) {
        varies |= s->varies && s->doubts->len;
        HW_EACH (hw_doubt, d, s->doubts)
            all_vary &= d->varies;
    }
    return varies && !all_vary && fruitless < 3 * FEWEST;
}

// Values that only wander with the order, as a racy sum does, are judged as rounding's are.
void hw_try_schedules(hw_hearing *h) {
    HW_EACH_SUBJECT (s, h) {
        s->varies = false;
        HW_EACH (hw_doubt, d, s->doubts) {
            d->varies = false;
            d->lowest = d->highest = hw_value_of(&s->original, d);
        }
    }
    for (unsigned n = 1, fruitless = 0;
         n <= 2 * MOST && (n <= KEPT_SCHEDULES || is_worth_more(h, fruitless)); n++)
        fruitless = try_schedule(h, n) ? 0 : fruitless + 1;
    hw_settle_by_order(h);
    HW_EACH_SUBJECT (s, h) {
        HW_EACH (hw_doubt, d, s->doubts)
            if (s->is_reordered || s->keeps_sum || !hw_is_real(d->type)) {
                d->is_seen &= !s->is_reordered && !s->keeps_sum;
                d->lowest = d->highest = hw_value_of(&s->original, d);
            }
        settle(h, s, &h->coverage->varying);
    }
}
