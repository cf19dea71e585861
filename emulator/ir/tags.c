#include "emulator/ir/tags.h"

enum { MAX_DEPTH = 12 };

typedef struct {
    LLVMValueRef value;
    uint32_t offset, size;
} bytes;

static guint hash_bytes(const void *key) {
    const bytes *b = key;
    return g_direct_hash(b->value) * 31 + b->offset * 9 + b->size;
}

static gboolean same_bytes(const void *one, const void *other) {
    const bytes *a = one, *b = other;
    return a->value == b->value && a->offset == b->offset && a->size == b->size;
}

hw_tagger hw_tagger_new(hw_ir *ir) {
    return (hw_tagger){ir, g_hash_table_new_full(hash_bytes, same_bytes, g_free, NULL)};
}

void hw_tagger_clear(hw_tagger *tagger) {
    g_hash_table_unref(tagger->known);
}

LLVMValueRef hw_tags_for(const hw_ir *ir, hw_type type, unsigned offset, unsigned size) {
    uint64_t tags = 0;
    for (unsigned i = 0; i < size; i++)
        tags |= (uint64_t)HW_TAG(type, (offset + i) % hw_type_size(type)) << 8 * i;
    return hw_ir_u64(ir, tags);
}

// What a type says of its values; integers and aggregates say nothing.
static hw_type declared_type(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return HW_TYPE_HALF;
    case LLVMBFloatTypeKind:
        return HW_TYPE_BFLOAT;
    case LLVMFloatTypeKind:
        return HW_TYPE_FLOAT;
    case LLVMDoubleTypeKind:
        return HW_TYPE_DOUBLE;
    case LLVMPointerTypeKind:
        return HW_TYPE_POINTER;
    case LLVMVectorTypeKind:
        return declared_type(LLVMGetElementType(type));
    default:
        return HW_TYPE_UNWRITTEN;
    }
}

static unsigned size_of(const hw_tagger *t, LLVMValueRef value) {
    return hw_ir_size(t->ir, LLVMTypeOf(value));
}

static LLVMValueRef computed(const hw_tagger *t, bytes b) {
    return hw_tags_for(t->ir, HW_TYPE_INT8, 0, b.size);
}

// The tags of `b`, from those of its first `count` bytes and of the rest.
static LLVMValueRef in_two(hw_tagger *t, bytes b, unsigned count) {
    LLVMValueRef low = hw_tags_of(t, b.value, b.offset, count);
    LLVMValueRef high = hw_tags_of(t, b.value, b.offset + count, b.size - count);
    hw_ir_before(t->ir, b.value);
    high = LLVMBuildShl(t->ir->builder, high, hw_ir_u64(t->ir, UINT64_C(8) * count), "");
    return LLVMBuildOr(t->ir->builder, low, high, "");
}

// `b.value` holds `size` bytes of `inner`, from its byte `from` on, at `place`. Its other bytes
// are those of `outer`, if given.
static LLVMValueRef overlay(hw_tagger *t, bytes b, LLVMValueRef inner, unsigned from,
                            unsigned place, unsigned size, LLVMValueRef outer) {
    unsigned end = b.offset + b.size;
    if (b.offset >= place && end <= place + size)
        return hw_tags_of(t, inner, b.offset - place + from, b.size);
    if (end <= place || b.offset >= place + size)
        return outer ? hw_tags_of(t, outer, b.offset, b.size) : computed(t, b);
    return in_two(t, b, (b.offset < place ? place : place + size) - b.offset);
}

static bool constant_of(LLVMValueRef value, uint64_t *constant) {
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *constant = LLVMConstIntGetZExtValue(value);
    return true;
}

// The bits of an integer that may be set.
static uint64_t possible_bits(LLVMValueRef value, int depth) {
    uint64_t constant;
    if (constant_of(value, &constant))
        return constant;
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    uint64_t all = width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
    LLVMOpcode opcode = depth < MAX_DEPTH && width <= 64 ? LLVMGetInstructionOpcode(value) : 0;
    if (opcode == LLVMZExt || opcode == LLVMTrunc)
        return all & possible_bits(LLVMGetOperand(value, 0), depth + 1);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMShl && opcode != LLVMLShr)
        return all;
    uint64_t first = possible_bits(LLVMGetOperand(value, 0), depth + 1);
    if (opcode == LLVMAnd || opcode == LLVMOr) {
        uint64_t second = possible_bits(LLVMGetOperand(value, 1), depth + 1);
        return opcode == LLVMAnd ? first & second : first | second;
    }
    if (!constant_of(LLVMGetOperand(value, 1), &constant) || constant >= width)
        return all;
    return all & (opcode == LLVMShl ? first << constant : first >> constant);
}

// `and` and `or` move the bytes of one operand where the other cannot change them.
static LLVMValueRef through_mask(hw_tagger *t, bytes b, bool is_or) {
    uint64_t field = (b.size == 8 ? UINT64_MAX : (UINT64_C(1) << 8 * b.size) - 1) << 8 * b.offset;
    for (int i = 0; i < 2; i++) {
        LLVMValueRef other = LLVMGetOperand(b.value, 1 - i);
        uint64_t constant;
        if (is_or ? !(possible_bits(other, 0) & field)
                  : constant_of(other, &constant) && (constant & field) == field)
            return hw_tags_of(t, LLVMGetOperand(b.value, i), b.offset, b.size);
    }
    return b.size > 1 ? in_two(t, b, b.size / 2) : computed(t, b);
}

static LLVMValueRef through_shift(hw_tagger *t, bytes b, bool left) {
    uint64_t bits;
    unsigned size = size_of(t, b.value);
    if (!constant_of(LLVMGetOperand(b.value, 1), &bits) || bits % 8 || bits / 8 >= size)
        return computed(t, b);
    unsigned count = bits / 8;
    return overlay(t, b, LLVMGetOperand(b.value, 0), left ? 0 : count, left ? count : 0,
                   size - count, NULL);
}

static LLVMValueRef through_phi(hw_tagger *t, bytes b) {
    hw_ir_before(t->ir, b.value);
    LLVMValueRef phi = LLVMBuildPhi(t->ir->builder, t->ir->i64, "");
    g_hash_table_insert(t->known, g_memdup2(&b, sizeof b), phi);
    for (unsigned i = 0; i < LLVMCountIncoming(b.value); i++) {
        LLVMValueRef tags = hw_tags_of(t, LLVMGetIncomingValue(b.value, i), b.offset, b.size);
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(b.value, i);
        LLVMAddIncoming(phi, &tags, &from, 1);
    }
    return phi;
}

static LLVMValueRef through_select(hw_tagger *t, bytes b) {
    LLVMValueRef condition = LLVMGetOperand(b.value, 0);
    LLVMValueRef yes = hw_tags_of(t, LLVMGetOperand(b.value, 1), b.offset, b.size);
    LLVMValueRef no = hw_tags_of(t, LLVMGetOperand(b.value, 2), b.offset, b.size);
    if (yes == no || LLVMTypeOf(condition) != t->ir->i1)
        return yes;
    hw_ir_before(t->ir, b.value);
    return LLVMBuildSelect(t->ir->builder, condition, yes, no, "");
}

static LLVMValueRef from_memory(hw_tagger *t, bytes b) {
    hw_ir *ir = t->ir;
    hw_ir_before(t->ir, b.value);
    LLVMValueRef offset = hw_ir_u64(ir, b.offset);
    LLVMValueRef address =
        LLVMBuildGEP2(ir->builder, ir->i8, hw_ir_accessed(b.value), &offset, 1, "");
    return hw_ir_call(ir, ir->i64, "hw_emu_tags_at", address, hw_ir_u64(ir, b.size));
}

// What another lane offered is taken to be of the same type as what this one did.
static LLVMValueRef offered_before(LLVMValueRef at) {
    for (int blocks = 0; blocks < MAX_DEPTH; blocks++) {
        LLVMValueRef block = LLVMBasicBlockAsValue(LLVMGetInstructionParent(at));
        for (; at; at = LLVMGetPreviousInstruction(at))
            if (hw_ir_calls(at, "hw_wait"))
                return LLVMGetOperand(at, 3);
        LLVMUseRef way_in = LLVMGetFirstUse(block);
        if (!way_in || LLVMGetNextUse(way_in))
            break;
        at = LLVMGetUser(way_in);
    }
    return NULL;
}

static LLVMValueRef through_call(hw_tagger *t, bytes b) {
    if (hw_ir_calls(b.value, "hw_typed"))
        return hw_tags_for(t->ir, LLVMConstIntGetZExtValue(LLVMGetOperand(b.value, 1)), b.offset,
                           b.size);
    LLVMValueRef offered = hw_ir_calls(b.value, "hw_value") ? offered_before(b.value) : NULL;
    return offered ? hw_tags_of(t, offered, b.offset, b.size) : computed(t, b);
}

// Where the member that an insertvalue or extractvalue names lies in its aggregate.
static unsigned member_offset(const hw_tagger *t, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    unsigned offset = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        unsigned index = LLVMGetIndices(instruction)[i];
        bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        LLVMTypeRef member =
            is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
        offset += is_struct ? LLVMOffsetOfElement(t->ir->layout, type, index)
                            : index * LLVMABISizeOfType(t->ir->layout, member);
        type = member;
    }
    return offset;
}

static LLVMValueRef through_parts(hw_tagger *t, bytes b, LLVMOpcode opcode) {
    LLVMValueRef whole = LLVMGetOperand(b.value, 0);
    bool inserts = opcode == LLVMInsertValue || opcode == LLVMInsertElement;
    LLVMValueRef part = inserts ? LLVMGetOperand(b.value, 1) : b.value;
    uint64_t place;
    if (opcode == LLVMInsertValue || opcode == LLVMExtractValue)
        place = member_offset(t, b.value);
    else if (LLVMTypeOf(part) != t->ir->i1 &&
             constant_of(LLVMGetOperand(b.value, 1 + inserts), &place))
        place *= size_of(t, part);
    else
        return computed(t, b);
    if (LLVMIsAAtomicCmpXchgInst(whole) && place)
        return computed(t, b);
    return inserts ? overlay(t, b, part, 0, place, size_of(t, part), whole)
                   : hw_tags_of(t, whole, place + b.offset, b.size);
}

static LLVMValueRef through_integer(hw_tagger *t, bytes b, LLVMOpcode opcode) {
    LLVMValueRef first = LLVMGetOperand(b.value, 0);
    if (LLVMGetTypeKind(LLVMTypeOf(b.value)) != LLVMIntegerTypeKind ||
        LLVMTypeOf(first) == t->ir->i1)
        return computed(t, b);
    if (opcode == LLVMAnd || opcode == LLVMOr)
        return size_of(t, b.value) <= 8 ? through_mask(t, b, opcode == LLVMOr) : computed(t, b);
    if (opcode == LLVMShl || opcode == LLVMLShr)
        return through_shift(t, b, opcode == LLVMShl);
    return overlay(t, b, first, 0, 0, size_of(t, first), NULL);
}

static LLVMValueRef trace(hw_tagger *t, bytes b) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(b.value);
    switch (opcode) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return from_memory(t, b);
    case LLVMPHI:
        return through_phi(t, b);
    case LLVMSelect:
        return through_select(t, b);
    case LLVMCall:
        return through_call(t, b);
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMPtrToInt:
        return hw_tags_of(t, LLVMGetOperand(b.value, 0), b.offset, b.size);
    case LLVMInsertValue:
    case LLVMExtractValue:
    case LLVMInsertElement:
    case LLVMExtractElement:
        return through_parts(t, b, opcode);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMAnd:
    case LLVMOr:
    case LLVMShl:
    case LLVMLShr:
        return through_integer(t, b, opcode);
    default:
        return computed(t, b);
    }
}

LLVMValueRef hw_tags_of(hw_tagger *tagger, LLVMValueRef value, unsigned offset, unsigned size) {
    hw_type declared = declared_type(LLVMTypeOf(value));
    if (LLVMIsUndef(value) || declared != HW_TYPE_UNWRITTEN)
        return hw_tags_for(tagger->ir, LLVMIsUndef(value) ? HW_TYPE_UNWRITTEN : declared, offset,
                           size);
    bytes b = {value, offset, size};
    LLVMValueRef tags = g_hash_table_lookup(tagger->known, &b);
    if (!tags) {
        tags = trace(tagger, b);
        g_hash_table_insert(tagger->known, g_memdup2(&b, sizeof b), tags);
    }
    return tags;
}
