/* Builds a case's tensors on the device, and compares them afterwards. */
#include "case.h"

#include <math.h>
#include <string.h>

enum { INT32 = 5, INT64 = 6 }; /* after the hw_dtypes */
enum { GUARD = 64, POISON = 0xa5, PIECE = 1 << 20, MOST_RECORDS = 128 };

/* The numbers of a `list` record, and of a `want` or `give` one. */
enum { TYPE, MISALIGNMENT, REPEATS, SEED, PERIOD, SCALE, POSITIVE, COUNTS };
enum { WHICH, STRIDE, VALUES };

struct run {
    const bench *on;
    const test_case *recorded;
    hw_tensor_list lists[MOST_RECORDS]; /* by record */
    bool used[MOST_RECORDS];
    char *piece, *verified; /* host buffers */
};

static size_t width_of(int type) {
    return type == INT32 ? 4 : type == INT64 ? 8 : hw_dtype_size(type);
}

/* Every value that a case stores fits its type exactly. */
static void encode(int type, void *data, int64_t i, double value) {
    const union {
        float number;
        uint16_t halves[2];
    } single = {value};
    if (type == HW_F32)
        ((float *)data)[i] = value;
    else if (type == HW_F64)
        ((double *)data)[i] = value;
    else if (type == HW_F16)
        ((_Float16 *)data)[i] = (_Float16)value;
    else if (type == HW_BF16)
        ((uint16_t *)data)[i] = single.halves[1];
    else if (type == INT32)
        ((int32_t *)data)[i] = value;
    else
        ((int64_t *)data)[i] = value;
}

static double decode(int type, const void *data, int64_t i) {
    union {
        uint16_t halves[2];
        float number;
    } single = {{0, type == HW_BF16 ? ((const uint16_t *)data)[i] : 0}};
    return type == HW_F32    ? ((const float *)data)[i]
           : type == HW_F64  ? ((const double *)data)[i]
           : type == HW_F16  ? (double)((const _Float16 *)data)[i]
           : type == HW_BF16 ? single.number
           : type == INT32   ? ((const int32_t *)data)[i]
                             : (double)((const int64_t *)data)[i];
}

static bool is(const record *r, const char *keyword) {
    return strcmp(r->keyword, keyword) == 0;
}

/* `which` picks among the records that are about one tensor, or is -1. */
static const record *find(run *r, const char *keyword, const char *name, int64_t which) {
    for (size_t i = 0; i < r->recorded->count; i++) {
        const record *found = &r->recorded->records[i];
        if (is(found, keyword) && (!name || strcmp(found->name, name) == 0) &&
            (which < 0 || found->numbers[WHICH] == (double)which)) {
            r->used[i] = true;
            return found;
        }
    }
    return NULL;
}

double setting(run *r, const char *name) {
    const record *found = find(r, "set", name, -1);
    return found ? found->numbers[0] : 0;
}

hw_tensor_list list(run *r, const char *name) {
    const record *found = find(r, "list", name, -1);
    return found ? r->lists[found - r->recorded->records] : (hw_tensor_list){0};
}

hw_tensor tensor(run *r, const char *name) {
    const hw_tensor_list found = list(r, name);
    return found.length > 0 ? found.tensors[0] : (hw_tensor){0};
}

/* The contents of one tensor: a record's values over and over, or else its list's noise. */
typedef struct contents {
    const record *list, *values;
    int64_t which, period, stride;
} contents;

static contents contents_of(run *r, const record *list, int64_t index, const char *keyword) {
    const int64_t which = index % (int64_t)(list->count - COUNTS);
    const record *values = find(r, keyword, list->name, which);
    if (values)
        return (contents){list, values, which, values->count - VALUES, values->numbers[STRIDE]};
    return (contents){list, NULL, which, list->numbers[PERIOD], 1};
}

static double value_at(const contents *c, int64_t i) {
    i = i / c->stride % c->period;
    if (c->values)
        return c->values->numbers[VALUES + i];
    const double *list = c->list->numbers;
    uint32_t hash = (uint32_t)(i + 1000003 * c->which + 7919 * (int64_t)list[SEED]) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    const int bits = width_of(list[TYPE]) == 2 ? 8 : 20;
    const double noise = ldexp(hash >> (32 - bits), 1 - bits) - 1;
    return list[SCALE] * (list[POSITIVE] != 0 ? fabs(noise) : noise);
}

/* Tensors go to and from the device in pieces of whole periods. */
static int64_t piece_length(const contents *c) {
    CHECK(c->period * c->stride <= PIECE);
    return PIECE - PIECE % (c->period * c->stride);
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static void fill_tensor(run *r, const hw_tensor *t, const contents *c) {
    const size_t width = width_of(t->dtype);
    const int64_t length = piece_length(c);
    for (int64_t i = 0; i < smaller(length, t->count); i++)
        encode(t->dtype, r->piece, i, value_at(c, i));
    for (int64_t done = 0; done < t->count; done += length)
        MUST(hw_copy(NULL, t->context, (char *)t->data + done * width, host, r->piece,
                     smaller(length, t->count - done) * width));
}

static hw_tensor make_tensor(run *r, const record *list, int64_t index) {
    const contents c = contents_of(r, list, index, "give");
    const hw_context context = r->on->context;
    hw_tensor t = {NULL, list->numbers[COUNTS + c.which], list->numbers[TYPE], context};
    if (t.count == 0)
        return t;
    const size_t width = width_of(t.dtype), bytes = t.count * width;
    const size_t before = GUARD + index * (int64_t)list->numbers[MISALIGNMENT] % 4 * width;
    const size_t after = r->on->guards ? GUARD : 0;
    t.data = (char *)test_alloc(context, before + bytes + after) + before;
    memset(r->piece, POISON, GUARD);
    MUST(hw_copy(NULL, context, (char *)t.data - GUARD, host, r->piece, GUARD));
    MUST(hw_copy(NULL, context, (char *)t.data + bytes, host, r->piece, after));
    fill_tensor(r, &t, &c);
    return t;
}

static hw_tensor_list make_list(run *r, const record *list) {
    const int64_t length = (int64_t)(list->count - COUNTS) * (int64_t)list->numbers[REPEATS];
    hw_tensor *tensors = test_alloc(host, length * sizeof *tensors);
    for (int64_t i = 0; i < length; i++)
        tensors[i] = make_tensor(r, list, i);
    return (hw_tensor_list){tensors, length};
}

/* A result may be off by its rounding to the type, and by the case's tolerance for arithmetic. A
 * sum of many terms may also be off by that share of their usual `scale`. */
static bool close_enough(int type, double got, double wanted, double tolerance, double scale) {
    if (tolerance == 0 && type != HW_F64 && type != INT64)
        wanted = (float)wanted;
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return true;
    const double rounding = type == HW_F16 ? 0x1p-11 : type == HW_BF16 ? 0x1p-8 : 0;
    return tolerance > 0 && isfinite(wanted) &&
           fabs(got - wanted) <= (rounding + tolerance) * fabs(wanted) + tolerance * scale;
}

static void check_guard(run *r, const record *list, const hw_tensor *t, int64_t offset) {
    MUST(hw_copy(NULL, host, r->piece, t->context, (char *)t->data + offset, GUARD));
    for (int i = 0; i < GUARD; i++)
        if ((uint8_t)r->piece[i] != POISON)
            fail("a tensor in %s was overrun, at byte %ld", list->name, offset + i);
}

static void check_tensor(run *r, const record *list, const hw_tensor *t, int64_t index) {
    contents c = contents_of(r, list, index, "want");
    const double tolerance = c.values ? setting(r, "tolerance") : 0;
    const double scale = setting(r, "scale_of_results") ?: 0.125;
    if (!c.values)
        c = contents_of(r, list, index, "give");
    const size_t width = width_of(t->dtype);
    const int64_t length = piece_length(&c);
    for (int64_t done = 0; done < t->count; done += length) {
        const int64_t count = smaller(length, t->count - done);
        MUST(hw_copy(NULL, host, r->piece, t->context, (char *)t->data + done * width,
                     count * width));
        if (done > 0 && memcmp(r->piece, r->verified, count * width) == 0)
            continue;
        for (int64_t i = 0; i < count; i += c.stride)
            if (!close_enough(t->dtype, decode(t->dtype, r->piece, i), value_at(&c, i), tolerance,
                              scale))
                fail("%s[%ld][%ld] is %.9g, not %.9g", list->name, index, done + i,
                     decode(t->dtype, r->piece, i), value_at(&c, i));
        memcpy(r->verified, r->piece, count * width);
    }
    check_guard(r, list, t, -GUARD);
    if (r->on->guards)
        check_guard(r, list, t, t->count * width);
}

static uint64_t bytes_needed(const test_case *recorded) {
    double bytes = 0;
    for (const record *list = recorded->records; list < recorded->records + recorded->count; list++)
        for (size_t i = COUNTS; is(list, "list") && i < list->count; i++)
            bytes += list->numbers[i] * list->numbers[REPEATS] * width_of(list->numbers[TYPE]);
    return bytes;
}

void run_case(const bench *on, const test_case *recorded) {
    const record *records = recorded->records;
    CHECK(recorded->count <= MOST_RECORDS);
    need_memory(on, bytes_needed(recorded));
    static double piece[PIECE], verified[PIECE];
    run r = {on, recorded, .piece = (char *)piece, .verified = (char *)verified};
    for (size_t i = 0; i < recorded->count; i++)
        if (is(&records[i], "list"))
            r.lists[i] = make_list(&r, &records[i]);

    const record *call = find(&r, "call", NULL, -1);
    CHECK(call);
    const hw_status status = call_operation(on, &r, call->name);
    if (status == HW_ERROR_UNSUPPORTED)
        skip("%s", hw_last_error());
    MUST(status);
    MUST(hw_device_synchronize(on->context));

    setting(&r, "tolerance");
    setting(&r, "scale_of_results");
    for (size_t i = 0; i < recorded->count; i++)
        for (int64_t t = 0; t < r.lists[i].length; t++)
            if (r.lists[i].tensors[t].count > 0)
                check_tensor(&r, &records[i], &r.lists[i].tensors[t], t);
    for (size_t i = 0; i < recorded->count; i++)
        if (!r.used[i])
            fail("nothing used \"%s %s\"", records[i].keyword, records[i].name);
}
