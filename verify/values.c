#include "verify/values.h"

#include "emulator/device/abi.h"
#include "emulator/runtime/halves.h"

#include <stdio.h>
#include <string.h>

const char *const hw_real_names[] = {"half", "bf16", "float", "double"};
const hw_tolerance hw_default_tolerance = {{4e-3, 3e-2, 1e-4, 1e-9}, 0};

enum { EXPONENTS = 2200, PADDING_REACH = 16 };

typedef struct {
    hw_type type;
    size_t offset, size;
    uint64_t a, b;
} element;

typedef struct {
    const hw_snapshot *a, *b;
    const hw_rules *rules;
    double medians[HW_REAL_COUNT]; // 0 until one is needed
} pair;

void hw_snapshot_clear(hw_snapshot *snapshot) {
    g_free(snapshot->bytes);
    g_free(snapshot->tags);
}

static bool is_real(hw_type type) {
    return type >= HW_TYPE_HALF;
}

// The type of a value that lies whole at `offset`, else HW_TYPE_UNWRITTEN.
static hw_type whole_value_at(const hw_snapshot *s, size_t offset) {
    hw_type type = HW_TAG_TYPE(s->tags[offset]);
    size_t size = type >= HW_TYPE_INT8 && type <= HW_TYPE_DOUBLE ? hw_type_size(type) : 0;
    if (!size || size > s->size - offset)
        return HW_TYPE_UNWRITTEN;
    for (size_t i = 0; i < size; i++)
        if (s->tags[offset + i] != HW_TAG(type, i))
            return HW_TYPE_UNWRITTEN;
    return type;
}

static uint64_t bits_at(const hw_snapshot *s, size_t offset, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, s->bytes + offset, size);
    return bits;
}

static bool is_untyped_word(const pair *p, size_t offset) {
    if ((p->a->address + offset) % 4 || p->a->size - offset < 4)
        return false;
    for (size_t i = offset; i < offset + 4; i++)
        if (HW_TAG_TYPE(p->a->tags[i]) != HW_TYPE_RAW ||
            HW_TAG_TYPE(p->b->tags[i]) == HW_TYPE_UNWRITTEN)
            return false;
    return true;
}

// One side may know better: bf16 is integer arithmetic in some of ROCm's headers.
static element element_at(const pair *p, size_t offset) {
    hw_type a = whole_value_at(p->a, offset), b = whole_value_at(p->b, offset);
    element e = {is_real(a) || (a && !is_real(b) && b != HW_TYPE_POINTER) ? a : b, offset, 1, 0, 0};
    if (e.type) {
        e.size = hw_type_size(e.type);
    } else {
        e.type =
            MIN(MAX(HW_TAG_TYPE(p->a->tags[offset]), HW_TAG_TYPE(p->b->tags[offset])), HW_TYPE_RAW);
        e.size = is_untyped_word(p, offset) ? 4 : 1;
    }
    e.a = bits_at(p->a, offset, e.size);
    e.b = bits_at(p->b, offset, e.size);
    return e;
}

static double real_of(hw_type type, uint64_t bits) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {bits};
    return type == HW_TYPE_HALF     ? hw_from_half(bits)
           : type == HW_TYPE_BFLOAT ? hw_from_bfloat(bits)
           : type == HW_TYPE_FLOAT  ? value.single
                                    : value.wide;
}

// Rounded down to a power of two. A sum that cancels is as uncertain as its neighbours,
// except for those that stand for infinity, as FLT_MAX does in a table of distances.
static double median_magnitude(pair *p, hw_type type) {
    double *median = &p->medians[type - HW_TYPE_HALF];
    if (*median != 0)
        return *median;
    size_t counts[EXPONENTS] = {0}, total = 0;
    for (size_t offset = 0; offset < p->a->size;) {
        element e = element_at(p, offset);
        double x = e.type == type ? real_of(type, e.a) : 0;
        if (x != 0 && fabs(x) < (type == HW_TYPE_HALF ? 65504 : 1e30))
            counts[ilogb(x) + EXPONENTS / 2]++, total++;
        offset += e.size;
    }
    int exponent = 0;
    for (size_t seen = counts[0]; 2 * seen < total;)
        seen += counts[++exponent];
    return *median = MAX(ldexp(1, exponent - EXPONENTS / 2), DBL_TRUE_MIN);
}

static bool reals_agree(pair *p, hw_type type, double x, double y) {
    if (x == y || (isnan(x) && isnan(y)))
        return true;
    if (!isfinite(x) || !isfinite(y))
        return false;
    static const double smallest[] = {0x1p-24, 0x1p-126, 0x1p-126, 0x1p-1022};
    const hw_tolerance *tolerance = &p->rules->tolerance;
    double relative = tolerance->relative[type - HW_TYPE_HALF], distance = fabs(x - y);
    // A double that holds a float is no more exact than that.
    if (type == HW_TYPE_DOUBLE && x == (float)x && y == (float)y && relative > 0)
        relative = MAX(relative, tolerance->relative[HW_FLOAT]);
    return distance <= tolerance->absolute || distance <= relative * MAX(fabs(x), fabs(y)) ||
           (relative > 0 && distance <= smallest[type - HW_TYPE_HALF]) ||
           distance <= relative * median_magnitude(p, type);
}

// The aligned eight bytes around an element, if both sides have them.
static bool word_around(const pair *p, const element *e, uint64_t *a, uint64_t *b) {
    size_t before = (p->a->address + e->offset) % 8;
    if (before > e->offset || p->a->size - (e->offset - before) < 8)
        return false;
    *a = bits_at(p->a, e->offset - before, 8);
    *b = bits_at(p->b, e->offset - before, 8);
    return true;
}

// Linux puts a program and its heap at 0x55 or 0x56 times 2^40, and mappings below 2^47.
static bool is_address(uint64_t value) {
    uint64_t top = value >> 40;
    return top == 0x55 || top == 0x56 || (top >= 0x60 && top <= 0x7f);
}

// The same object has the same alignment in both runs.
static bool is_pointer(const pair *p, const element *e) {
    uint64_t a, b;
    return e->type == HW_TYPE_POINTER ||
           ((e->type == HW_TYPE_RAW || e->type == HW_TYPE_INT64) && e->a != e->b &&
            word_around(p, e, &a, &b) && is_address(a) && is_address(b) && (a ^ b) % 16 == 0);
}

static bool are_close_as(const pair *p, hw_type type, uint64_t a, uint64_t b) {
    double x = real_of(type, a), y = real_of(type, b);
    return fabs(x) > 1e-30 && fabs(x) < 1e30 &&
           fabs(x - y) <= p->rules->tolerance.relative[HW_FLOAT] * fabs(x);
}

static bool agree_as_floats(const pair *p, const element *e) {
    uint64_t a, b;
    return p->rules->guesses_floats && e->type == HW_TYPE_RAW && e->size == 4 &&
           (are_close_as(p, HW_TYPE_FLOAT, e->a, e->b) ||
            (word_around(p, e, &a, &b) && a >> 32 == b >> 32 &&
             are_close_as(p, HW_TYPE_DOUBLE, a, b)));
}

// Zeros that one side alone wrote, next to what the other wrote, are a structure's padding.
static bool is_padding(const hw_snapshot *silent, const element *e) {
    if (e->a || e->b)
        return false;
    size_t end = MIN(e->offset + PADDING_REACH, silent->size);
    for (size_t i = e->offset - MIN(e->offset, PADDING_REACH); i < end; i++)
        if (silent->tags[i])
            return true;
    return false;
}

static void describe(char *text, size_t room, const hw_snapshot *side, const element *e,
                     uint64_t bits) {
    int unused = 64 - 8 * (int)e->size;
    if (!side->tags[e->offset])
        snprintf(text, room, "nothing (never written)");
    else if (is_real(e->type))
        snprintf(text, room, "%.*g", e->type == HW_TYPE_DOUBLE ? 17 : 9, real_of(e->type, bits));
    else if (e->type == HW_TYPE_RAW || (int64_t)(bits << unused) >> unused < -0xffff)
        snprintf(text, room, "%" G_GINT64_FORMAT " (%#" G_GINT64_MODIFIER "x)",
                 (int64_t)(bits << unused) >> unused, bits);
    else
        snprintf(text, room, "%" G_GINT64_FORMAT, (int64_t)(bits << unused) >> unused);
}

static void record(hw_differences *found, const pair *p, const element *e) {
    static const char *const names[] = {"",      "",        "untyped", "int8", "int16", "int32",
                                        "int64", "pointer", "half",    "bf16", "float", "double"};
    double distance = is_real(e->type) ? fabs(real_of(e->type, e->a) - real_of(e->type, e->b)) : 0;
    found->spread = isfinite(distance) ? MAX(found->spread, distance) : INFINITY;
    if (!is_real(e->type)) {
        found->integers_from = found->in_integers ? found->integers_from : e->offset;
        found->integers_to = e->offset + e->size;
        found->in_integers = true;
    }
    if (found->found)
        return;
    found->found = true;
    found->offset = e->offset;
    found->size = e->size;
    found->type = names[e->type];
    describe(found->original, sizeof found->original, p->a, e, e->a);
    describe(found->other, sizeof found->other, p->b, e, e->b);
}

// A few schedules show only some of the elements that can vary, so all count as free, unless the
// variation is confined to one scalar, such as the winner of an atomic.
static bool is_free_integer(const hw_rules *rules, const element *e) {
    bool is_confined = rules->varying_to - rules->varying_from <= sizeof(uint64_t);
    return rules->skips_integers &&
           (!is_confined || (e->offset >= rules->varying_from && e->offset < rules->varying_to));
}

// The count that an element belongs to if it is not compared, else NULL.
static uint64_t *skipped_as(const pair *p, const element *e, hw_coverage *coverage) {
    bool a_wrote = p->a->tags[e->offset], b_wrote = p->b->tags[e->offset];
    if (e->type == HW_TYPE_UNWRITTEN || (!a_wrote && !e->b) || (!b_wrote && is_padding(p->b, e)))
        return &coverage->unwritten;
    if (e->type == HW_TYPE_HOST)
        return &coverage->from_host;
    if (is_pointer(p, e) && !e->a == !e->b)
        return &coverage->pointers;
    bool is_free =
        is_real(e->type) ? isinf(p->rules->tolerance.absolute) : is_free_integer(p->rules, e);
    return is_free ? &coverage->varying : NULL;
}

hw_differences hw_compare(const hw_snapshot *original, const hw_snapshot *other,
                          const hw_rules *rules, hw_coverage *coverage) {
    pair p = {original, other, rules, {0}};
    hw_differences found = {0};
    uint64_t compared = 0, inexact = 0;
    element e;
    for (size_t offset = 0; offset < original->size; offset += e.size) {
        e = element_at(&p, offset);
        uint64_t *skipped = skipped_as(&p, &e, coverage);
        if (skipped)
            *skipped += e.size;
        else
            compared += e.size;
        bool is_written = other->tags[offset] || rules->skips_integers;
        if (skipped || (e.a == e.b && is_written))
            continue;
        if (is_written &&
            (is_real(e.type) ? reals_agree(&p, e.type, real_of(e.type, e.a), real_of(e.type, e.b))
                             : agree_as_floats(&p, &e)))
            inexact += e.size;
        else
            record(&found, &p, &e);
    }
    coverage->compared += compared;
    coverage->inexact += inexact;
    return found;
}

typedef struct {
    hw_type type;
    uint64_t bits;
    double real;
} value;

static int in_order(const void *one, const void *other) {
    const value *a = one, *b = other;
    if (a->type != b->type)
        return (int)a->type - (int)b->type;
    if (is_real(a->type) && !isnan(a->real) && !isnan(b->real))
        return (a->real > b->real) - (a->real < b->real);
    return is_real(a->type) ? !!isnan(a->real) - !!isnan(b->real)
                            : (a->bits > b->bits) - (a->bits < b->bits);
}

static void add_value(GArray *values, hw_type type, uint64_t bits) {
    g_array_append_vals(values, &(value){type, bits, is_real(type) ? real_of(type, bits) : 0}, 1);
}

bool hw_are_permutations(const hw_snapshot *original, const hw_snapshot *other,
                         const hw_rules *rules) {
    pair p = {original, other, rules, {0}};
    g_autoptr(GArray) as = g_array_new(false, false, sizeof(value));
    g_autoptr(GArray) bs = g_array_new(false, false, sizeof(value));
    element e;
    for (size_t offset = 0; offset < original->size; offset += e.size) {
        e = element_at(&p, offset);
        if (e.type > HW_TYPE_HOST && !is_pointer(&p, &e)) {
            add_value(as, e.type, e.a);
            add_value(bs, e.type, e.b);
        }
    }
    g_array_sort(as, in_order);
    g_array_sort(bs, in_order);
    for (guint i = 0; i < as->len; i++) {
        const value *a = &g_array_index(as, value, i), *b = &g_array_index(bs, value, i);
        if (a->bits != b->bits && !(is_real(a->type) && reals_agree(&p, a->type, a->real, b->real)))
            return false;
    }
    return true;
}
