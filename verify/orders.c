// Atomics hand out places, so records land in any order. Which bytes form a record shows in what
// stays together under other schedules: the longest run, and the same places of several buffers.
#include "verify/subjects.h"

#include <math.h>

enum { LONGEST_RECORD = 32 }; // in elements

typedef struct {
    hw_subject *subject;
    size_t stride;
    GArray *fields; // hw_doubt: the elements of one record, with offsets in it
} column;

// `side` is a number of a schedule, or one of these.
enum { ORIGINAL = -1, PORT = -2 };

static const hw_snapshot *snapshot_of(const hw_subject *s, int side) {
    return side == ORIGINAL ? &s->original
           : side == PORT   ? &s->port
                            : &g_array_index(s->schedules, hw_snapshot, side);
}

// Records count from the start of the buffer, and may begin or end outside what was written.
static uint64_t hash_of_record(const hw_snapshot *part, size_t stride, size_t number) {
    uint64_t hash = 0;
    for (size_t at = MAX(number * stride, part->offset);
         at < MIN((number + 1) * stride, part->offset + part->size); at++)
        hash = hw_mixed(hash +
                        (part->tags[at - part->offset] ? part->bytes[at - part->offset] + 1 : 0) +
                        (at % stride << 9));
    return hash;
}

static size_t first_record(const column *c) {
    return c->subject->original.offset / c->stride;
}

static size_t end_of_records(const column *c) {
    const hw_snapshot *part = &c->subject->original;
    return (part->offset + part->size + c->stride - 1) / c->stride;
}

static uint64_t hash_of_all(const column *columns, size_t count, int side) {
    uint64_t sum = 0;
    for (size_t n = first_record(columns); n < end_of_records(columns); n++) {
        uint64_t hash = 0;
        for (const column *c = columns; c < columns + count; c++)
            hash = hw_mixed(hash + hash_of_record(snapshot_of(c->subject, side), c->stride, n));
        sum += hash;
    }
    return sum;
}

static bool stay_together(const column *columns, size_t count) {
    uint64_t expected = hash_of_all(columns, count, ORIGINAL);
    for (guint i = 0; i < columns->subject->schedules->len; i++)
        if (hash_of_all(columns, count, (int)i) != expected)
            return false;
    return true;
}

// The first element that some schedule changes.
static hw_doubt first_varying(const hw_subject *s) {
    hw_doubt e = {0};
    for (size_t at = 0; at < s->original.size; at += e.size) {
        e = hw_element_at(&s->original, &s->original, at);
        HW_EACH (hw_snapshot, tried, s->schedules)
            if (memcmp(tried->bytes + at, s->original.bytes + at, e.size) != 0)
                return e;
    }
    return e;
}

static bool find_records(hw_subject *s, column *found) {
    hw_doubt first = first_varying(s);
    for (size_t count = LONGEST_RECORD; count; count--) {
        *found = (column){s, count * first.size, NULL};
        if (stay_together(found, 1))
            break;
        found->stride = 0;
    }
    if (!found->stride)
        return false;
    found->fields = g_array_new(false, false, sizeof(hw_doubt));
    size_t start = (s->original.offset + first.offset) / found->stride * found->stride;
    hw_doubt e;
    for (size_t at = MAX(start, s->original.offset);
         at < MIN(start + found->stride, s->original.offset + s->original.size); at += e.size) {
        e = hw_element_at(&s->original, &s->port, at - s->original.offset);
        e.offset = at - start;
        if (s->original.tags[at - s->original.offset])
            g_array_append_val(found->fields, e);
    }
    return true;
}

typedef struct {
    const column *columns;
    size_t count;
    int side;
} table;

static long double field_of(const column *c, int side, size_t record, hw_doubt field) {
    const hw_snapshot *part = snapshot_of(c->subject, side);
    field.offset += record * c->stride - part->offset;
    return field.offset < part->size && field.size <= part->size - field.offset
               ? hw_value_of(part, &field)
               : 0;
}

// Integers decide first, since floating-point numbers may differ a little.
static int in_order(const void *one, const void *other, void *data) {
    const table *t = data;
    for (int reals = 0; reals < 2; reals++)
        for (const column *c = t->columns; c < t->columns + t->count; c++)
            HW_EACH (hw_doubt, field, c->fields) {
                long double x = field_of(c, t->side, *(const size_t *)one, *field);
                long double y = field_of(c, t->side, *(const size_t *)other, *field);
                int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
                if (hw_is_real(field->type) == reals && order)
                    return order;
            }
    return 0;
}

static bool are_alike(const table *t, const hw_rules *rules, size_t original, size_t port) {
    for (const column *c = t->columns; c < t->columns + t->count; c++)
        HW_EACH (hw_doubt, field, c->fields)
            if (!hw_are_close(rules, field->type, field_of(c, ORIGINAL, original, *field),
                              field_of(c, PORT, port, *field)))
                return false;
    return true;
}

static bool has_same_records(const column *columns, size_t count, hw_rules rules) {
    table t = {columns, count, ORIGINAL};
    if (hash_of_all(columns, count, PORT) == hash_of_all(columns, count, ORIGINAL))
        return true;
    rules.has_no_trials = true;
    g_autoptr(GArray) originals = g_array_new(false, false, sizeof(size_t));
    for (size_t n = first_record(columns); n < end_of_records(columns); n++)
        if (!are_alike(&t, &rules, n, n))
            g_array_append_val(originals, n);
    g_autoptr(GArray) ports = g_array_copy(originals);
    g_array_sort_with_data(originals, in_order, &t);
    g_array_sort_with_data(ports, in_order, &(table){columns, count, PORT});
    for (guint i = 0; i < ports->len; i++)
        if (!are_alike(&t, &rules, g_array_index(originals, size_t, i),
                       g_array_index(ports, size_t, i)))
            return false;
    return ports->len;
}

static uint64_t sum_of_integers(const hw_subject *s, int side) {
    uint64_t sum = 0;
    hw_doubt e;
    for (size_t at = 0; at < s->original.size; at += e.size) {
        e = hw_element_at(&s->original, &s->original, at);
        sum += hw_is_real(e.type) || !s->original.tags[at]
                   ? 0
                   : (uint64_t)(int64_t)hw_value_of(snapshot_of(s, side), &e);
    }
    return sum;
}

static void settle_varying(hw_subject *s, bool only_integers) {
    HW_EACH (hw_doubt, d, s->doubts)
        d->is_settled = d->varies && !(only_integers && hw_is_real(d->type));
}

static void settle_by_sum(hw_subject *s) {
    uint64_t expected = sum_of_integers(s, ORIGINAL);
    s->keeps_sum = !hw_is_real(first_varying(s).type);
    for (guint i = 0; i < s->schedules->len; i++)
        s->keeps_sum &= sum_of_integers(s, (int)i) == expected;
    if (s->keeps_sum && sum_of_integers(s, PORT) == expected)
        settle_varying(s, true);
}

static void clear_column(void *data) {
    g_array_unref(((column *)data)->fields);
}

void hw_settle_by_order(hw_hearing *h) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(column));
    g_array_set_clear_func(columns, clear_column);
    HW_EACH_SUBJECT (s, h) {
        column found;
        if (!s->varies)
            continue;
        s->is_reordered = find_records(s, &found);
        if (s->is_reordered)
            g_array_append_val(columns, found);
        else
            settle_by_sum(s);
    }
    HW_EACH (column, c, columns) {
        bool agrees = has_same_records(c, 1, h->rules);
        HW_EACH (column, other, columns) {
            column pair[] = {*c, *other};
            agrees = agrees &&
                     (other == c || !stay_together(pair, 2) || has_same_records(pair, 2, h->rules));
        }
        if (agrees)
            settle_varying(c->subject, false);
    }
}

bool hw_has_same_words(const hw_subject *s) {
    column words = {(hw_subject *)s, MIN(g_array_index(s->doubts, hw_doubt, 0).size, 4), NULL};
    return hash_of_all(&words, 1, PORT) == hash_of_all(&words, 1, ORIGINAL);
}
