// Builds single PTX instructions: moves and memory accesses directly, the rest as calls of models.
#include "emulator/ir/ptx.h"

#include <string.h>

enum { MAX_LEAVES = 64 };

typedef struct {
    hw_ir *ir;
    hw_ptx_compiler *compiler;
    const hw_ptx_name *name;
    uint64_t form;
    uint32_t type;
    const hw_ptx_operand *const *operands;
    unsigned count;
} instruction;

typedef struct {
    const hw_ptx_operand *at[MAX_LEAVES];
    unsigned count;
} leaves;

static void flatten(const hw_ptx_operand *operand, leaves *into) {
    if (operand->kind == HW_PTX_VECTOR || operand->kind == HW_PTX_ADDRESS)
        for (guint i = 0; i < operand->parts->len; i++)
            flatten(operand->parts->pdata[i], into);
    else if (into->count < MAX_LEAVES)
        into->at[into->count++] = operand;
}

static leaves leaves_of(const instruction *in, unsigned first, unsigned end) {
    leaves all = {0};
    for (unsigned i = first; i < end; i++)
        flatten(in->operands[i], &all);
    return all;
}

static LLVMValueRef word(const instruction *in, uint64_t value) {
    return hw_ir_u64(in->ir, value);
}

static LLVMValueRef source(const instruction *in, unsigned index) {
    return index < in->count
               ? hw_ir_ptx_read(in->compiler, in->operands[index], PTX_SOURCE(in->form))
               : word(in, 0);
}

// Notes that a word holds a floating-point value, for the comparison of memory.
static LLVMValueRef typed(const instruction *in, LLVMValueRef value) {
    uint32_t type = in->type & ~PTX_PAIR;
    if (!in->ir->job->observed || !PTX_IS_REAL(type))
        return value;
    hw_type held = type == PTX_F16    ? HW_TYPE_HALF
                   : type == PTX_BF16 ? HW_TYPE_BFLOAT
                   : type == PTX_F64  ? HW_TYPE_DOUBLE
                                      : HW_TYPE_FLOAT;
    return hw_ir_call(in->ir, in->ir->i64, "hw_typed", value, hw_ir_u32(in->ir, held));
}

static bool emit_move(const instruction *in) {
    if (in->count != 2)
        return false;
    LLVMBuilderRef b = in->ir->builder;
    leaves to = leaves_of(in, 0, 1), from = leaves_of(in, 1, 2);
    LLVMValueRef whole = from.count == 1 ? source(in, 1) : word(in, 0);
    for (unsigned i = 0; from.count > 1 && i < from.count; i++) {
        unsigned width = PTX_BITS(in->type) / from.count;
        LLVMValueRef part = LLVMBuildAnd(b, hw_ir_ptx_read(in->compiler, from.at[i], width),
                                         word(in, (UINT64_C(1) << width) - 1), "");
        whole = LLVMBuildOr(b, whole, LLVMBuildShl(b, part, word(in, (uint64_t)width * i), ""), "");
    }
    for (unsigned i = 0; i < to.count; i++)
        hw_ir_ptx_write(
            in->compiler, to.at[i],
            LLVMBuildLShr(b, whole, word(in, (uint64_t)PTX_BITS(in->type) / to.count * i), ""));
    return true;
}

static LLVMTypeRef memory_type(const instruction *in) {
    LLVMContextRef context = in->ir->context;
    uint32_t type = in->type & ~PTX_PAIR;
    LLVMTypeRef one = type == PTX_F16    ? LLVMHalfTypeInContext(context)
                      : type == PTX_BF16 ? LLVMBFloatTypeInContext(context)
                      : type == PTX_F32  ? LLVMFloatTypeInContext(context)
                      : type == PTX_F64  ? LLVMDoubleTypeInContext(context)
                                         : LLVMIntTypeInContext(context, MAX(PTX_BITS(type), 8));
    return in->type & PTX_PAIR ? LLVMVectorType(one, 2) : one;
}

static LLVMValueRef address_in(const instruction *in, uint64_t form,
                               const hw_ptx_operand *operand) {
    return hw_ir_call(in->ir, in->ir->i64, "hw_address_in", word(in, form),
                      hw_ir_ptx_read(in->compiler, operand, 64));
}

static LLVMValueRef pointer_to(const instruction *in, unsigned index) {
    return hw_ir_coerce(in->ir, address_in(in, in->form, in->operands[index]), in->ir->pointer);
}

static LLVMValueRef widened(const instruction *in, LLVMValueRef value) {
    return PTX_KIND(in->type) == PTX_SIGNED ? LLVMBuildSExt(in->ir->builder, value, in->ir->i64, "")
                                            : hw_ir_coerce(in->ir, value, in->ir->i64);
}

static LLVMValueRef narrowed(const instruction *in, const hw_ptx_operand *operand) {
    return hw_ir_coerce(in->ir, hw_ir_ptx_read(in->compiler, operand, in->type), memory_type(in));
}

static void fence_if_releasing(const instruction *in) {
    if (in->form & PTX_RELEASE)
        LLVMBuildFence(in->ir->builder, LLVMAtomicOrderingRelease, 0, "");
}

// LLVM has no atomic vectors, but x86 does not tear an aligned one.
static void set_strength(const instruction *in, LLVMValueRef access, unsigned count,
                         LLVMAtomicOrdering ordering) {
    if ((in->form & PTX_STRONG) && count == 1)
        LLVMSetOrdering(access, ordering);
    else if (in->form & (PTX_STRONG | PTX_VOLATILE))
        LLVMSetVolatile(access, 1);
}

static bool emit_load(const instruction *in) {
    if (in->count < 2 || (in->type & PTX_PAIR))
        return false;
    LLVMBuilderRef b = in->ir->builder;
    leaves to = leaves_of(in, 0, 1);
    LLVMTypeRef type = to.count > 1 ? LLVMVectorType(memory_type(in), to.count) : memory_type(in);
    LLVMValueRef load = LLVMBuildLoad2(b, type, pointer_to(in, 1), "");
    set_strength(in, load, to.count, LLVMAtomicOrderingAcquire);
    for (unsigned i = 0; i < to.count; i++)
        hw_ir_ptx_write(
            in->compiler, to.at[i],
            widened(in, to.count > 1 ? LLVMBuildExtractElement(b, load, word(in, i), "") : load));
    return true;
}

static bool emit_store(const instruction *in) {
    if (in->count < 2 || (in->type & PTX_PAIR))
        return false;
    LLVMBuilderRef b = in->ir->builder;
    leaves from = leaves_of(in, 1, 2);
    LLVMValueRef value = from.count > 1 ? LLVMGetUndef(LLVMVectorType(memory_type(in), from.count))
                                        : narrowed(in, in->operands[1]);
    for (unsigned i = 0; from.count > 1 && i < from.count; i++)
        value = LLVMBuildInsertElement(b, value, narrowed(in, from.at[i]), word(in, i), "");
    fence_if_releasing(in);
    set_strength(in, LLVMBuildStore(b, value, pointer_to(in, 0)), from.count,
                 LLVMAtomicOrderingMonotonic);
    return true;
}

static int atomic_operation(const instruction *in) {
    bool is_signed = PTX_KIND(in->type) == PTX_SIGNED;
    if (PTX_IS_REAL(in->type))
        return PTX_VARIANT(in->form) == PTX_ADD ? LLVMAtomicRMWBinOpFAdd : -1;
    switch (PTX_VARIANT(in->form)) {
    case PTX_AND:
        return LLVMAtomicRMWBinOpAnd;
    case PTX_OR:
        return LLVMAtomicRMWBinOpOr;
    case PTX_XOR:
        return LLVMAtomicRMWBinOpXor;
    case PTX_ADD:
        return LLVMAtomicRMWBinOpAdd;
    case PTX_MIN:
        return is_signed ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin;
    case PTX_MAX:
        return is_signed ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax;
    case PTX_INC:
        return LLVMAtomicRMWBinOpUIncWrap;
    case PTX_DEC:
        return LLVMAtomicRMWBinOpUDecWrap;
    case PTX_EXCH:
        return LLVMAtomicRMWBinOpXchg;
    default:
        return -1;
    }
}

// atom, and red, which has no result.
static bool emit_atomic(const instruction *in) {
    LLVMBuilderRef b = in->ir->builder;
    LLVMAtomicOrdering ordering = LLVMAtomicOrderingSequentiallyConsistent;
    unsigned first = strcmp(in->name->opcode, "atom") == 0;
    bool swaps = PTX_VARIANT(in->form) == PTX_CAS && !PTX_IS_REAL(in->type);
    if (in->count < first + 2 + swaps || (!swaps && atomic_operation(in) < 0))
        return false;
    fence_if_releasing(in);
    LLVMValueRef pointer = pointer_to(in, first), value = narrowed(in, in->operands[first + 1]),
                 old;
    if (swaps) {
        LLVMValueRef wanted = narrowed(in, in->operands[first + 2]);
        old = LLVMBuildAtomicCmpXchg(b, pointer, value, wanted, ordering, ordering, 0);
        old = LLVMBuildExtractValue(b, old, 0, "");
    } else {
        old = LLVMBuildAtomicRMW(b, atomic_operation(in), pointer, value, ordering, 0);
    }
    if (first)
        hw_ir_ptx_write(in->compiler, in->operands[0], widened(in, old));
    return true;
}

static bool emit_barrier(const instruction *in) {
    hw_ir *ir = in->ir;
    if (!(in->form & PTX_REDUCE)) {
        hw_ir_call(ir, ir->none, "hw_ptx_bar", word(in, in->form), source(in, 0), source(in, 1),
                   word(in, 0), word(in, 0));
    } else if (in->count >= 3) {
        hw_ir_ptx_write(in->compiler, in->operands[0],
                        hw_ir_call(ir, ir->i64, "hw_ptx_bar_red", word(in, in->form), source(in, 1),
                                   in->count > 3 ? source(in, 2) : word(in, 0),
                                   source(in, in->count - 1), word(in, 0)));
    }
    return !(in->form & PTX_REDUCE) || in->count >= 3;
}

static bool emit_mbarrier(const instruction *in) {
    const char *action = in->name->action;
    unsigned first =
        g_str_equal(in->name->opcode, "mbarrier") && action && !g_str_has_prefix(action, "in");
    if (!action || in->count <= first)
        return false;
    g_autofree char *model = g_strconcat("hw_ptx_mbarrier_", action, NULL);
    LLVMValueRef none = word(in, 0),
                 arguments[] = {word(in, in->form), source(in, first),
                                in->count > first + 1 ? source(in, first + 1) : word(in, 1), none,
                                none};
    if (!LLVMGetNamedFunction(in->ir->module, model))
        return false;
    LLVMValueRef result = hw_ir_call_with(in->ir, NULL, model, arguments, G_N_ELEMENTS(arguments));
    if (first)
        hw_ir_ptx_write(in->compiler, in->operands[0], result);
    return true;
}

// Copies are made at once. Unless told not to, a barrier expects their arrival on top of the
// others.
static bool emit_copy(const instruction *in) {
    if (in->name->action)
        return !(in->form & PTX_PLUS_ONE) || emit_mbarrier(in);
    if (in->name->step == HW_PTX_AWAIT)
        return true;
    if (in->count != 3 && in->count != 4)
        return false;
    hw_ir_call(in->ir, in->ir->none, "hw_ptx_cp", word(in, in->form), source(in, 0), source(in, 1),
               source(in, 2), source(in, in->count - 1));
    return true;
}

static LLVMValueRef new_array(const instruction *in, unsigned count) {
    hw_ir *ir = in->ir;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(ir->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
    LLVMPositionBuilder(ir->builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef array = LLVMBuildAlloca(ir->builder, LLVMArrayType2(ir->i64, count + 1), "");
    LLVMPositionBuilderAtEnd(ir->builder, block);
    return array;
}

static LLVMValueRef element(const instruction *in, LLVMValueRef array, unsigned index) {
    return LLVMBuildGEP2(in->ir->builder, in->ir->i64, array, (LLVMValueRef[]){word(in, index)}, 1,
                         "");
}

// Calls a model that takes some constants, an array of operands, and an array for its results.
static bool call_with_arrays(const instruction *in, const char *model, const uint64_t *constants,
                             unsigned constant_count, bool has_results) {
    hw_ir *ir = in->ir;
    leaves to = leaves_of(in, 0, has_results), from = leaves_of(in, has_results, in->count);
    LLVMValueRef operands = new_array(in, from.count), results = new_array(in, MAX(to.count, 8));
    for (unsigned i = 0; i < from.count; i++)
        LLVMBuildStore(ir->builder, address_in(in, i == 0 ? in->form : 0, from.at[i]),
                       element(in, operands, i));
    LLVMValueRef arguments[8];
    for (unsigned i = 0; i < constant_count; i++)
        arguments[i] = word(in, constants[i]);
    arguments[constant_count] = operands;
    arguments[constant_count + 1] = results;
    hw_ir_call_with(ir, ir->none, model, arguments, constant_count + 2);
    for (unsigned i = 0; i < to.count; i++)
        hw_ir_ptx_write(
            in->compiler, to.at[i],
            typed(in, LLVMBuildLoad2(ir->builder, ir->i64, element(in, results, i), "")));
    return true;
}

#define CALL_WITH_ARRAYS(in, model, has_results, ...)                                              \
    call_with_arrays(in, model, (uint64_t[]){__VA_ARGS__},                                         \
                     sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), has_results)

static bool emit_texture(const instruction *in) {
    uint32_t by_index = PTX_IS_REAL(PTX_SOURCE(in->form)) ? 0 : HW_FETCH_BY_INDEX;
    uint32_t how = in->name->fetch;
    unsigned count = how & HW_FETCH_GRADIENTS ? 4 : how & HW_FETCH_LEVEL ? 3 : 2;
    return how & 3 && in->count == count && PTX_BITS(in->type) == 32 &&
           in->operands[0]->kind == HW_PTX_VECTOR &&
           CALL_WITH_ARRAYS(in, "hw_ptx_tex", true, how | by_index);
}

static bool emit_surface(const instruction *in) {
    bool loads = g_str_equal(in->name->opcode, "suld");
    return in->name->fetch & 3 && in->name->role == 'b' && in->count == 2 &&
           CALL_WITH_ARRAYS(in, loads ? "hw_ptx_suld" : "hw_ptx_sust", loads,
                            in->name->fetch | (in->form & PTX_CLAMP ? HW_FETCH_OR_NEAREST : 0),
                            PTX_BITS(in->type) / 8, leaves_of(in, !loads, !loads + 1).count);
}

static bool emit_ldmatrix(const instruction *in) {
    return in->count == 2 &&
           CALL_WITH_ARRAYS(in, "hw_ptx_ldmatrix", true, in->form, leaves_of(in, 0, 1).count);
}

static bool emit_stmatrix(const instruction *in) {
    return in->count == 2 &&
           CALL_WITH_ARRAYS(in, "hw_ptx_stmatrix", false, in->form, leaves_of(in, 1, 2).count);
}

static bool emit_mma(const instruction *in) {
    const hw_ptx_name *n = in->name;
    if (in->count == 4 && n->rows == 8 && n->types[1] == PTX_F16)
        return n->types[0] == n->types[3] &&
               CALL_WITH_ARRAYS(in, "hw_ptx_mma_of_quads", true, in->form, n->layouts);
    return in->count == 4 && n->type_count == 4 && n->columns == 8 &&
           CALL_WITH_ARRAYS(in, "hw_ptx_mma", true, in->form, n->types[2], n->types[3], n->rows,
                            n->depth);
}

static unsigned fragment_registers(uint32_t type, unsigned elements) {
    return type == PTX_F16 ? 8 : type == PTX_F64 ? elements / 32 : elements * PTX_BITS(type) / 1024;
}

// The types are D and C when A and B are halves, else D, A, B and C.
static bool emit_wmma_product(const instruction *in) {
    const hw_ptx_name *n = in->name;
    uint32_t factor = n->type_count == 2 ? PTX_F16 : n->types[1];
    uint64_t form = (in->form & PTX_SATFINITE) | PTX_WITH_VARIANT(PTX_VARIANT(in->form)) |
                    in->type | PTX_WITH_SOURCE(factor);
    return n->type_count >= 2 &&
           CALL_WITH_ARRAYS(in, "hw_ptx_wmma_mma", true, form, n->types[n->type_count - 1],
                            n->rows << 16 | n->columns << 8 | n->depth,
                            fragment_registers(factor, n->rows * n->depth),
                            fragment_registers(factor, n->depth * n->columns));
}

static bool emit_wmma(const instruction *in) {
    const hw_ptx_name *n = in->name;
    if (!n->rows || !n->type_count || in->count < 2)
        return false;
    if (n->step == HW_PTX_MULTIPLY)
        return in->count >= 4 && emit_wmma_product(in);
    bool loads = n->step == HW_PTX_LOAD;
    uint32_t rows = n->role == 'b' ? n->depth : n->rows,
             columns = n->role == 'a' ? n->depth : n->columns;
    const hw_ptx_operand dense = {
        .kind = HW_PTX_INTEGER, .text = "", .integer = n->layouts ? rows : columns};
    const hw_ptx_operand *with_stride[] = {in->operands[0], in->operands[1], &dense};
    instruction whole = *in;
    if (in->count == 2)
        whole.operands = with_stride, whole.count = G_N_ELEMENTS(with_stride);
    unsigned registers =
        loads ? leaves_of(in, 0, 1).count : leaves_of(&whole, 0, whole.count).count - 2;
    return CALL_WITH_ARRAYS(&whole, loads ? "hw_ptx_wmma_load" : "hw_ptx_wmma_store", loads,
                            in->form, n->rows << 16 | n->columns << 8 | n->depth, n->role,
                            registers);
}

static bool emit_model(const instruction *in) {
    enum { PARAMETERS = 5 };
    hw_ir *ir = in->ir;
    g_autofree char *name = g_strconcat("hw_ptx_", in->name->opcode, NULL);
    LLVMValueRef model = LLVMGetNamedFunction(ir->module, name);
    if (!model || LLVMCountParams(model) != PARAMETERS || in->name->step)
        return false;
    unsigned first = LLVMGetReturnType(LLVMGlobalGetValueType(model)) != ir->none;
    if (in->count < first || in->count > first + PARAMETERS - 1)
        return false;
    LLVMValueRef arguments[PARAMETERS] = {word(in, in->form)};
    for (unsigned i = 1; i < PARAMETERS; i++)
        arguments[i] = source(in, first + i - 1);
    LLVMValueRef result = hw_ir_call_with(ir, NULL, name, arguments, PARAMETERS);
    bool tests = strcmp(in->name->opcode, "setp") == 0 || strcmp(in->name->opcode, "testp") == 0;
    if (first)
        hw_ir_ptx_write(in->compiler, in->operands[0], tests ? result : typed(in, result));
    return true;
}

static LLVMValueRef selected(const instruction *in, unsigned index) {
    const hw_ptx_operand *operand = in->operands[index];
    uint32_t type = in->name->types[index - (in->name->type_count == 2)];
    return hw_ir_call(in->ir, in->ir->i64, "hw_ptx_bfe", word(in, type), source(in, index),
                      word(in, operand->part_start), word(in, operand->part_width ?: 32),
                      word(in, 0));
}

// A scalar video instruction with selectors. Its model's last operand is the destination's.
static bool emit_on_parts(const instruction *in) {
    const char *opcode = in->name->opcode;
    g_autofree char *model = g_strconcat("hw_ptx_", opcode, NULL);
    if (!g_regex_match_simple("^v(add|sub|absdiff|min|max|shl|shr|set|mad)$", opcode, 0, 0) ||
        in->count < 3)
        return false;
    const hw_ptx_operand *to = in->operands[0];
    hw_ir_ptx_write(in->compiler, to,
                    hw_ir_call(in->ir, in->ir->i64, model, word(in, in->form), selected(in, 1),
                               selected(in, 2), source(in, 3),
                               word(in, to->part_width << 8 | to->part_start)));
    return true;
}

bool hw_ir_ptx_emit(hw_ir *ir, hw_ptx_compiler *c, const hw_ptx_name *name, GPtrArray *operands) {
    static const struct {
        const char *opcode;
        bool (*emit)(const instruction *in);
    } special[] = {
        {"mov", emit_move},          {"ld", emit_load},           {"ldu", emit_load},
        {"st", emit_store},          {"atom", emit_atomic},       {"red", emit_atomic},
        {"bar", emit_barrier},       {"cp", emit_copy},           {"tex", emit_texture},
        {"barrier", emit_barrier},   {"mma", emit_mma},           {"wmma", emit_wmma},
        {"ldmatrix", emit_ldmatrix}, {"stmatrix", emit_stmatrix}, {"mbarrier", emit_mbarrier},
        {"tld4", emit_texture},      {"suld", emit_surface},      {"sust", emit_surface},
    };
    instruction in = {ir,
                      c,
                      name,
                      name->form,
                      PTX_TYPE(name->form),
                      (void *)operands->pdata,
                      operands->len - (name->has_policy && operands->len)};
    for (unsigned i = 0; i < in.count; i++)
        if (in.operands[i]->part_width)
            return emit_on_parts(&in);
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (strcmp(special[i].opcode, name->opcode) == 0)
            return special[i].emit(&in);
    return emit_model(&in);
}
