/* Wrong arguments get a message, and nothing is written. */
#include "check.h"

#include <string.h>

/* There are more tensors than one launch holds, and the fault is in the last of them. */
enum { LISTS = 5, TENSORS = 300, COUNT = 4, FILLER = 0x3c };

typedef struct fixture {
    float (*memory)[TENSORS][COUNT];
    hw_tensor tensors[LISTS][TENSORS];
    hw_tensor_list lists[LISTS];
} fixture;

static fixture *set_up(const bench *on) {
    fixture *f = test_alloc(host, sizeof *f);
    f->memory = test_alloc(on->context, LISTS * sizeof *f->memory);
    MUST(hw_fill(on->stream, f->memory, FILLER, LISTS * sizeof *f->memory));
    for (int k = 0; k < LISTS; k++) {
        for (int t = 0; t < TENSORS; t++)
            f->tensors[k][t] = (hw_tensor){f->memory[k][t], COUNT, HW_F32, on->context};
        f->lists[k] = (hw_tensor_list){f->tensors[k], TENSORS};
    }
    return f;
}

static void check_untouched(const bench *on, const fixture *f) {
    const size_t bytes = LISTS * sizeof *f->memory;
    uint8_t *back = test_alloc(host, bytes);
    MUST(hw_stream_synchronize(on->stream));
    MUST(hw_copy(NULL, host, back, on->context, f->memory, bytes));
    CHECK(back[0] == FILLER && memcmp(back, back + 1, bytes - 1) == 0);
}

#define INVALID(function, words, ...)                                                              \
    REFUSED(function(on->stream, &(function##_args){sizeof(function##_args), __VA_ARGS__}),        \
            HW_ERROR_INVALID, words)

/* List 1 is at fault. Each operation gets it in the place that its work comes to last. */
static void check_all_refuse(const bench *on, const fixture *f, const char *words) {
    const hw_tensor_list *l = f->lists, bad = l[1];
    INVALID(hw_scale, words, l[0], bad, .scale = 2);
    INVALID(hw_axpby, words, l[0], l[2], bad, .a = 2);
    INVALID(hw_sgd, words, l[0], l[2], l[3], bad, .lr = 1, .momentum = 0.5);
    INVALID(hw_adam, words, l[0], bad, l[2], l[3], l[4], .lr = 1, .step = 1);
    INVALID(hw_adagrad, words, l[0], l[2], bad, .lr = 1);
    INVALID(hw_novograd, words, l[0], l[2], bad, f->memory[4][0], .lr = 1, .step = 1);
    INVALID(hw_lamb, words, l[0], bad, l[2], l[3], l[4], .lr = 1, .step = 1);
    check_untouched(on, f);
}

static void unequal_lengths(const bench *on) {
    fixture *f = set_up(on);
    f->lists[1].length--;
    check_all_refuse(on, f, "has 299 tensors, but");
}

static void unequal_counts(const bench *on) {
    fixture *f = set_up(on);
    f->tensors[1][TENSORS - 1].count--;
    check_all_refuse(on, f, "[299] has 3 elements, but");
}

static void mixed_types(const bench *on) {
    fixture *f = set_up(on);
    f->tensors[1][TENSORS - 1].dtype = HW_F16;
    check_all_refuse(on, f, "[299] is fp16, but");
}

static void wrong_device(const bench *on) {
    fixture *f = set_up(on);
    f->tensors[1][TENSORS - 1].context = hw_make_context(HW_GPU, on->context.id + 1);
    check_all_refuse(on, f, "[299] is on gpu(");
}

static void bad_pointers(const bench *on) {
    fixture *f = set_up(on);
    hw_tensor *last = &f->tensors[1][TENSORS - 1];
    last->data = (char *)last->data + 2;
    check_all_refuse(on, f, "[299] is not aligned for fp32");
    last->data = NULL;
    check_all_refuse(on, f, "[299] is NULL");
    last->count = -1;
    check_all_refuse(on, f, "[299] has -1 elements");
}

static void bad_settings(const bench *on) {
    fixture *f = set_up(on);
    const hw_tensor_list *l = f->lists;
    INVALID(hw_scale, "chunk_size", l[0], l[1], .chunk_size = -1);
    INVALID(hw_axpby, "hw_axpby_check", l[0], l[1], l[2], .check = (hw_axpby_check)3);
    INVALID(hw_sgd, "momenta has 0 tensors", l[0], l[1], .lr = 1, .momentum = 0.9);
    INVALID(hw_adam, "counts from 1", l[0], l[1], l[2], l[3], .lr = 1);
    INVALID(hw_adam, "betas", l[0], l[1], l[2], l[3], .step = 1, .beta2 = 1);
    INVALID(hw_adam, "capturable", l[0], l[1], l[2], l[3], .capturable = true);
    INVALID(hw_novograd, "norms is NULL", l[0], l[1], l[2], .step = 1);
    INVALID(hw_lamb, "needs grad_norm", l[0], l[1], l[2], l[3], .step = 1, .max_grad_norm = 1);
    for (int t = 0; t < TENSORS; t++)
        f->tensors[2][t].dtype = HW_BF16;
    INVALID(hw_adam, "exp_avgs must be fp32", l[0], l[1], l[2], l[3], .step = 1);
    INVALID(hw_gemm, "lda", HW_F32, .m = 2, .n = 2, .k = 2, .lda = 1, .ldb = 2, .ldc = 2);
    INVALID(hw_gemm, "fp32 or fp64", .dtype = HW_F16);
    REFUSED(hw_scale(NULL, &(hw_scale_args){.size = sizeof(hw_scale_args)}), HW_ERROR_INVALID,
            "stream");
    REFUSED(hw_scale(on->stream, NULL), HW_ERROR_INVALID, "NULL");
    check_untouched(on, f);
}

static void struct_versions(const bench *on) {
    fixture *f = set_up(on);
    struct {
        hw_scale_args known;
        int64_t added_later;
    } newer = {{sizeof newer, f->lists[0], f->lists[0], .scale = 1}, 1};
    REFUSED(hw_scale(on->stream, &newer.known), HW_ERROR_UNSUPPORTED, "newer release");
    newer.added_later = 0;
    MUST(hw_scale(on->stream, &newer.known));
    hw_scale_args older = newer.known;
    older.size = offsetof(hw_scale_args, chunk_size);
    older.chunk_size = -1;
    MUST(hw_scale(on->stream, &older));
    older.size = 0;
    REFUSED(hw_scale(on->stream, &older), HW_ERROR_INVALID, "size field");
    check_untouched(on, f);
}

static void bad_networks(const bench *on) {
    fixture *f = set_up(on);
    hw_rnn gru = {sizeof gru, HW_RNN_GRU, 1, .input_size = 2, .hidden_size = 2};
    const hw_tensor parameters = {f->memory[0], 36, HW_F32, on->context};
    hw_rnn_args args = {
        sizeof args, &gru, 2, 1, parameters, f->tensors[1][0], .output = f->tensors[2][0]};
    args.final_hidden = f->tensors[3][0];
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID,
            "final_hidden has 4 elements, but the RNN needs 2");
    args.final_cell = args.final_hidden;
    args.final_hidden.count = 2;
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "final_cell has 4");
    gru.no_bias = true;
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID,
            "parameters has 36 elements, but the RNN needs 24");
    args.steps = INT64_MAX;
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "too large");
    gru.projection_size = 1;
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "projection");
    gru = (hw_rnn){sizeof gru, HW_RNN_GRU, 1, .input_size = 1, .hidden_size = INT64_MAX};
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "too large");
    check_untouched(on, f);
}

static void bad_training(const bench *on) {
    fixture *f = set_up(on);
    const hw_rnn rnn = {sizeof rnn, HW_RNN_TANH, 1, .input_size = 2, .hidden_size = 2};
    const hw_tensor parameters = {f->memory[0], 12, HW_F32, on->context};
    hw_rnn_args args = {
        sizeof args, &rnn, 2, 1, parameters, f->tensors[1][0], .output = f->tensors[2][0]};
    hw_rnn_backward_args back = {sizeof back, &args, .input_grad = f->tensors[2][0]};
    REFUSED(hw_rnn_backward(on->stream, &back), HW_ERROR_INVALID,
            "reserve has 0 elements, but the RNN needs 8");
    args.reserve = (hw_tensor){f->memory[3], 8, HW_F16, on->context};
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "reserve must be fp32");
    args.reserve.dtype = HW_F32;
    back.parameters_grad = f->tensors[3][0];
    REFUSED(hw_rnn_backward(on->stream, &back), HW_ERROR_INVALID, "parameters_grad has 4");
    args.dropout = 1.5;
    REFUSED(hw_rnn_forward(on->stream, &args), HW_ERROR_INVALID, "dropout is 1.5");
    back.forward = NULL;
    REFUSED(hw_rnn_backward(on->stream, &back), HW_ERROR_INVALID, "forward is NULL");
    check_untouched(on, f);
}

/* The parts tile the vector in the documented order, at a size beyond 32 bits. */
static void parameter_layout(const bench *on) {
    (void)on;
    const hw_rnn rnn = {sizeof rnn, HW_RNN_MLSTM, 3, 50000, 40000, 30000, .bidirectional = true};
    const int halves[] = {HW_RNN_INPUT_WEIGHTS, HW_RNN_INPUT_BIAS, HW_RNN_HIDDEN_BIAS + 1};
    int64_t next = 0, offset, count;
    for (int half = 0; half < 2; half++)
        for (int pass = 0; pass < 6; pass++)
            for (int part = halves[half]; part < halves[half + 1]; part++) {
                MUST(hw_rnn_locate(&rnn, pass / 2, pass % 2, part, &offset, &count));
                CHECK(offset == next && count > 0);
                next += count;
            }
    MUST(hw_rnn_parameter_count(&rnn, &count));
    CHECK(count == next && count == 2 * (190000LL * (50000 + 2 * 60000) + 3 * 6900320000LL));
    REFUSED(hw_rnn_locate(&rnn, 3, 0, 0, &offset, &count), HW_ERROR_INVALID, "no layer 3");
}

const named_test argument_tests[] = {
    {"arguments/unequal-lengths", unequal_lengths},
    {"arguments/unequal-counts", unequal_counts},
    {"arguments/mixed-types", mixed_types},
    {"arguments/wrong-device", wrong_device},
    {"arguments/bad-pointers", bad_pointers},
    {"arguments/bad-settings", bad_settings},
    {"arguments/struct-versions", struct_versions},
    {"arguments/bad-networks", bad_networks},
    {"arguments/parameter-layout", parameter_layout},
    {"arguments/bad-training", bad_training},
    {0},
};
