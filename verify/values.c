#include "verify/values.h"

#include "emulator/runtime/halves.h"

const char *const hw_real_names[] = {"half", "bf16", "float", "double"};
const hw_tolerance hw_default_tolerance = {.relative = {4e-3, 3e-2, 1e-4, 1e-9}};

enum { PADDING_REACH = 16 };

// The share of its tolerance that a float or a double has without a trial.
static const double without_trial = 0.02;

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

static bool is_untyped_word(const hw_snapshot *a, const hw_snapshot *b, size_t offset) {
    if ((a->address + offset) % 4 || a->size - offset < 4)
        return false;
    for (size_t i = offset; i < offset + 4; i++)
        if (a->tags[i] != a->tags[offset] || b->tags[i] != b->tags[offset])
            return false;
    return true;
}

// One side may know better: bf16 is integer arithmetic in some of ROCm's headers.
hw_doubt hw_element_at(const hw_snapshot *original, const hw_snapshot *other, size_t offset) {
    hw_type a = whole_value_at(original, offset), b = whole_value_at(other, offset);
    hw_type type = hw_is_real(a) || (a && !hw_is_real(b) && b != HW_TYPE_POINTER) ? a : b;
    if (type)
        return (hw_doubt){offset, type, .size = hw_type_size(type)};
    type = MIN(MAX(HW_TAG_TYPE(original->tags[offset]), HW_TAG_TYPE(other->tags[offset])),
               HW_TYPE_RAW);
    return (hw_doubt){offset, type, .size = is_untyped_word(original, other, offset) ? 4 : 1};
}

size_t hw_equal_values_at(const hw_snapshot *original, const hw_snapshot *other, size_t offset) {
    hw_type type = HW_TAG_TYPE(original->tags[offset]);
    if (type < HW_TYPE_RAW || type > HW_TYPE_DOUBLE || type == HW_TYPE_POINTER ||
        (original->address + offset) % 4)
        return 0;
    uint64_t pattern = hw_tag_pattern(type);
    size_t at = offset;
    while (original->size - at >= sizeof pattern &&
           memcmp(original->tags + at, &pattern, sizeof pattern) == 0 &&
           memcmp(other->tags + at, &pattern, sizeof pattern) == 0 &&
           memcmp(original->bytes + at, other->bytes + at, sizeof pattern) == 0)
        at += sizeof pattern;
    return at - offset;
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

static int64_t integer_at(const hw_snapshot *side, const hw_doubt *e) {
    int unused = 64 - 8 * e->size;
    return (int64_t)(bits_at(side, e->offset, e->size) << unused) >> unused;
}

long double hw_value_of(const hw_snapshot *side, const hw_doubt *e) {
    return hw_is_real(e->type) ? (long double)real_of(e->type, bits_at(side, e->offset, e->size))
                               : integer_at(side, e);
}

// Two whole numbers may be counts, which only a trial can tell.
bool hw_are_close(const hw_rules *rules, hw_type type, long double x, long double y) {
    static const double smallest[] = {0x1p-24, 0x1p-126, 0x1p-126, 0x1p-1022};
    static const double largest_count[] = {0, 0, 0x1p24, 0x1p53};
    if (x == y || (isnan(x) && isnan(y)))
        return true;
    if (!hw_is_real(type) || !isfinite(x) || !isfinite(y))
        return false;
    hw_real real = type - HW_TYPE_HALF;
    const hw_tolerance *tolerance = &rules->tolerance;
    long double distance = fabsl(x - y), size = MAX(fabsl(x), fabsl(y)),
                relative = tolerance->relative[real];
    if (!tolerance->is_given[real] && size <= largest_count[real] && x == rintl(x) && y == rintl(y))
        relative = 0;
    else if (!tolerance->is_given[real] && real >= HW_FLOAT && !rules->has_no_trials)
        relative *= without_trial;
    return distance <= tolerance->absolute || distance <= relative * size ||
           (relative > 0 && distance <= smallest[real]);
}

static bool are_close_as(const hw_snapshot *a, const hw_snapshot *b, const hw_rules *rules,
                         hw_type type, size_t offset) {
    hw_doubt e = {offset, type, .size = hw_type_size(type)};
    if (offset > a->size || a->size - offset < e.size)
        return false;
    long double x = hw_value_of(a, &e);
    return fabsl(x) > 1e-30 && fabsl(x) < 1e30 && hw_are_close(rules, type, x, hw_value_of(b, &e));
}

// Integers are tiny as floating-point numbers, or NaNs.
static bool agree_as_reals(const hw_snapshot *a, const hw_snapshot *b, const hw_rules *rules,
                           const hw_doubt *e) {
    return rules->is_untyped && e->type == HW_TYPE_RAW && e->size == 4 &&
           (are_close_as(a, b, rules, HW_TYPE_FLOAT, e->offset) ||
            are_close_as(a, b, rules, HW_TYPE_DOUBLE, e->offset - (a->address + e->offset) % 8));
}

// Zeros that one side's kernel alone wrote, next to what the other wrote, are a structure's
// padding.
static bool is_padding(const hw_snapshot *writer, const hw_snapshot *silent, const hw_doubt *e) {
    if (bits_at(writer, e->offset, e->size) || HW_TAG_TYPE(writer->tags[e->offset]) != HW_TYPE_RAW)
        return false;
    size_t end = MIN(e->offset + PADDING_REACH, silent->size);
    for (size_t i = e->offset - MIN(e->offset, PADDING_REACH); i < end; i++)
        if (silent->tags[i])
            return true;
    return false;
}

// The count that an element belongs to if it is not compared, else NULL. What the original leaves
// unwritten may hold anything.
static uint64_t *skipped_as(const hw_snapshot *a, const hw_snapshot *b, const hw_rules *rules,
                            const hw_doubt *e, hw_coverage *coverage) {
    hw_type original = HW_TAG_TYPE(a->tags[e->offset]), other = HW_TAG_TYPE(b->tags[e->offset]);
    if (original == HW_TYPE_POISONED ||
        (!original && (!other || !bits_at(b, e->offset, e->size))) ||
        (!other && !rules->is_untyped && is_padding(a, b, e)))
        return &coverage->unwritten;
    return original == HW_TYPE_HOST && other == HW_TYPE_HOST && !rules->is_copy
               ? &coverage->from_host
               : NULL;
}

GArray *hw_compare(const hw_snapshot *original, const hw_snapshot *other, const hw_rules *rules,
                   hw_coverage *coverage) {
    GArray *doubts = g_array_new(false, false, sizeof(hw_doubt));
    hw_doubt e;
    for (size_t offset = 0; offset < original->size; offset += e.size) {
        size_t equal = hw_equal_values_at(original, other, offset);
        coverage->compared += equal;
        if ((offset += equal) == original->size)
            break;
        e = hw_element_at(original, other, offset);
        uint64_t *skipped = skipped_as(original, other, rules, &e, coverage);
        uint64_t *count = e.type == HW_TYPE_POINTER ? &coverage->pointers : &coverage->compared;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a field's address is never NULL
        *(skipped ?: count) += e.size;
        if (skipped || bits_at(original, offset, e.size) == bits_at(other, offset, e.size))
            continue;
        e.lowest = e.highest = hw_value_of(original, &e);
        if (hw_are_close(rules, e.type, e.lowest, hw_value_of(other, &e)) ||
            agree_as_reals(original, other, rules, &e))
            coverage->inexact += e.size;
        else
            g_array_append_val(doubts, e);
    }
    return doubts;
}

char *hw_describe_value(const hw_snapshot *side, const hw_doubt *e) {
    uint64_t bits = bits_at(side, e->offset, e->size);
    int64_t integer = integer_at(side, e);
    if (!side->tags[e->offset])
        return g_strdup("nothing (never written)");
    if (HW_TAG_TYPE(side->tags[e->offset]) == HW_TYPE_POINTER && bits & HW_POINTER_MARK)
        return g_strdup_printf("a pointer to byte %d", (int32_t)bits);
    if (hw_is_real(e->type))
        return g_strdup_printf("%.*g", e->type == HW_TYPE_DOUBLE ? 17 : 9, real_of(e->type, bits));
    return g_strdup_printf(e->type <= HW_TYPE_RAW || integer < -0xffff
                               ? "%" G_GINT64_FORMAT " (%#" G_GINT64_MODIFIER "x)"
                               : "%" G_GINT64_FORMAT,
                           integer, bits);
}

const char *hw_name_of_type(hw_type type) {
    static const char *const names[] = {"int8", "int16", "int32", "int64", "pointer",
                                        "half", "bf16",  "float", "double"};
    return type <= HW_TYPE_RAW ? "untyped" : names[type - HW_TYPE_INT8];
}
