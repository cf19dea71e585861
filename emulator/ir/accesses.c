// Puts a bounds check before each access, or, in code that is observed, a call of the runtime.
#include "emulator/ir/tags.h"

typedef struct {
    hw_ir *ir;
    LLVMValueRef function;
    GHashTable *rooms; // base pointer to the number of bytes after it
    hw_tagger *tagger;
} checker;

static LLVMValueRef room_after(checker *c, LLVMValueRef base) {
    hw_ir *ir = c->ir;
    if (LLVMIsAGlobalVariable(base) && !LLVMIsDeclaration(base))
        return hw_ir_u64(ir, LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(base)));
    LLVMValueRef room = g_hash_table_lookup(c->rooms, base);
    if (!room) {
        hw_ir_after(ir, base, c->function);
        room = hw_ir_call(ir, ir->i64, "hw_fixed_room", base);
        g_hash_table_insert(c->rooms, base, room);
    }
    return room;
}

enum { WIDEST = 16 }; // of a GPU's loads and stores, in bytes

// NVIDIA's GPUs fault on a misaligned access. Only wide ones are checked, where it does happen.
static unsigned required_alignment(const hw_ir *ir, unsigned alignment, LLVMValueRef size) {
    if (ir->job->amd || !LLVMIsAConstantInt(size))
        return 1;
    uint64_t bytes = LLVMConstIntGetZExtValue(size);
    alignment = MIN(MIN(alignment, WIDEST), bytes & -bytes);
    return alignment >= 8 ? alignment : 1;
}

// Variables lie next to each other, so even observed code needs this for those that it names.
static void guard(checker *c, LLVMValueRef at, LLVMValueRef pointer, LLVMValueRef size,
                  uint32_t kind, unsigned alignment) {
    hw_ir *ir = c->ir;
    LLVMValueRef base = hw_ir_base(pointer);
    bool is_named = LLVMIsAGlobalVariable(base) && hw_ir_space(base) != HW_SPACE_SHARED;
    if (LLVMIsAAllocaInst(base) || (ir->job->observed && !is_named))
        return;
    kind |= is_named ? HW_ACCESS_NAMED : 0;
    LLVMValueRef room = room_after(c, base);
    hw_ir_before(ir, at);
    hw_ir_call(ir, ir->none, "hw_guard", hw_ir_site(ir, at, kind, alignment, 0), base, room,
               pointer, size, hw_ir_u64(ir, alignment));
}

static LLVMValueRef written_by(LLVMValueRef access) {
    return LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 0 : LLVMGetNumOperands(access) - 1);
}

static bool computes_integer(LLVMValueRef access) {
    if (!LLVMIsAAtomicRMWInst(access) || LLVMGetTypeKind(LLVMTypeOf(access)) != LLVMIntegerTypeKind)
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(access);
    return operation != LLVMAtomicRMWBinOpXchg && operation != LLVMAtomicRMWBinOpMin &&
           operation != LLVMAtomicRMWBinOpMax && operation != LLVMAtomicRMWBinOpUMin &&
           operation != LLVMAtomicRMWBinOpUMax;
}

// Whether an access may find a shortcut in its page; see hw_shortcut.
static bool may_be_brief(LLVMValueRef pointer, uint32_t kind) {
    LLVMValueRef base = hw_ir_base(pointer);
    bool is_shared = hw_ir_space(base) == HW_SPACE_SHARED;
    return !(kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE)) && !LLVMIsAAllocaInst(base) &&
           (is_shared ? !(kind & HW_ACCESS_WRITE) : !LLVMIsAGlobalVariable(base));
}

static void observe_read(hw_ir *ir, LLVMValueRef at, LLVMValueRef pointer, LLVMValueRef size,
                         uint32_t kind, unsigned alignment) {
    LLVMValueRef base = hw_ir_base(pointer);
    if (LLVMIsAAllocaInst(base) ||
        (LLVMIsAGlobalVariable(base) &&
         (hw_ir_space(base) == HW_SPACE_CONSTANT || LLVMIsGlobalConstant(base))))
        return;
    LLVMValueRef site = hw_ir_site(ir, at, kind, alignment, 0);
    if (may_be_brief(pointer, kind) && LLVMIsAConstantInt(size))
        hw_ir_call(ir, ir->none, "hw_observe_read", site, pointer, size, hw_ir_u64(ir, alignment));
    else
        hw_ir_call(ir, ir->none, "hw_emu_observe_read", site, pointer, size);
}

static void observe_write(hw_ir *ir, LLVMValueRef access, unsigned offset, unsigned size,
                          LLVMValueRef tags, uint32_t kind, unsigned alignment) {
    hw_ir_before(ir, access);
    LLVMValueRef site = hw_ir_site(ir, access, kind, alignment, 0), step = hw_ir_u64(ir, offset),
                 bytes = hw_ir_u64(ir, size);
    LLVMValueRef place = LLVMBuildGEP2(ir->builder, ir->i8, hw_ir_accessed(access), &step, 1, "");
    if (!LLVMIsAConstantInt(tags)) {
        hw_ir_call(ir, ir->none, "hw_emu_observe_write", site, place, bytes, tags);
        return;
    }
    tags = hw_ir_u64(ir, hw_stored_tags(LLVMConstIntGetZExtValue(tags), size));
    if (may_be_brief(hw_ir_accessed(access), kind))
        hw_ir_call(ir, ir->none, "hw_observe_store", site, place, bytes, hw_ir_u64(ir, alignment),
                   tags);
    else
        hw_ir_call(ir, ir->none, "hw_emu_observe_store", site, place, bytes, tags);
}

// Reports the part of a write that is a `type` at `offset`, scalar by scalar.
static void observe_part(checker *c, LLVMValueRef access, uint32_t access_kind, unsigned alignment,
                         LLVMTypeRef type, unsigned offset) {
    hw_ir *ir = c->ir;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned size = hw_ir_size(ir, type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            observe_part(c, access, access_kind, alignment, LLVMStructGetTypeAtIndex(type, i),
                         offset + LLVMOffsetOfElement(ir->layout, type, i));
        return;
    }
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        for (unsigned at = 0; at < size; at += LLVMABISizeOfType(ir->layout, element))
            observe_part(c, access, access_kind, alignment, element, offset + at);
        return;
    }
    for (unsigned at = 0; at < size; at += 8) {
        unsigned count = MIN(size - at, 8);
        LLVMValueRef tags = computes_integer(access)
                                ? hw_tags_for(ir, HW_TYPE_INT8, 0, count)
                                : hw_tags_of(c->tagger, written_by(access), offset + at, count);
        observe_write(ir, access, offset + at, count, tags, access_kind,
                      offset + at ? 1 : alignment);
    }
}

// Clang marks CUDA's relaxed atomics as sequentially consistent.
static bool releases(const hw_ir *ir, LLVMValueRef access) {
    LLVMAtomicOrdering ordering = LLVMIsAAtomicCmpXchgInst(access)
                                      ? LLVMGetCmpXchgSuccessOrdering(access)
                                      : LLVMGetOrdering(access);
    return ordering == LLVMAtomicOrderingRelease || ordering == LLVMAtomicOrderingAcquireRelease ||
           (ordering == LLVMAtomicOrderingSequentiallyConsistent && ir->job->amd);
}

static void check_access(checker *c, LLVMValueRef access, uint32_t kind) {
    hw_ir *ir = c->ir;
    LLVMValueRef pointer = hw_ir_accessed(access);
    LLVMTypeRef type = LLVMTypeOf(kind & HW_ACCESS_READ ? access : written_by(access));
    LLVMValueRef size = hw_ir_u64(ir, hw_ir_size(ir, type));
    bool is_local = LLVMIsAAllocaInst(hw_ir_base(pointer));
    unsigned alignment = required_alignment(ir, LLVMGetAlignment(access), size);
    guard(c, access, pointer, size, kind, alignment);
    hw_ir_before(ir, access);
    if (ir->job->observed && (kind & HW_ACCESS_WRITE)) {
        if (releases(ir, access))
            hw_ir_call_with(ir, ir->none, "hw_emu_observe_fence", NULL, 0);
        observe_part(c, access, kind, is_local ? 1 : alignment, type, 0);
    } else if (ir->job->observed) {
        observe_read(ir, access, pointer, size, kind, alignment);
    }
    // AMD's GPUs take misaligned vectors, as any GPU does in a variable that it keeps in registers.
    // x86's aligned moves would not.
    bool keeps = kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE);
    LLVMSetAlignment(access, keeps ? MIN(LLVMGetAlignment(access), WIDEST) : 1);
}

static unsigned take_alignment(LLVMValueRef call, unsigned argument) {
    unsigned kind = LLVMGetEnumAttributeKindForName("align", 5);
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
    unsigned bytes = alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
    LLVMRemoveCallSiteEnumAttribute(call, argument + 1, kind);
    return bytes;
}

static void check_block_operation(checker *c, LLVMValueRef call) {
    hw_ir *ir = c->ir;
    hw_ir_before(ir, call);
    LLVMValueRef size = hw_ir_coerce(ir, LLVMGetOperand(call, 2), ir->i64);
    bool copies = !LLVMIsAMemSetInst(call);
    for (int i = copies; i >= 0; i--) {
        LLVMValueRef pointer = LLVMGetOperand(call, i);
        unsigned alignment = required_alignment(ir, take_alignment(call, i), size);
        uint32_t kind = i ? HW_ACCESS_READ : HW_ACCESS_WRITE;
        guard(c, call, pointer, size, kind, alignment);
        if (!ir->job->observed)
            continue;
        if (i)
            observe_read(ir, call, pointer, size, kind, alignment);
        else if (copies)
            hw_ir_call(ir, ir->none, "hw_emu_observe_copy",
                       hw_ir_site(ir, call, kind, alignment, 0), pointer, LLVMGetOperand(call, 1),
                       size);
        else
            hw_ir_call(ir, ir->none, "hw_emu_observe_fill",
                       hw_ir_site(ir, call, kind, alignment, 0), pointer, size);
    }
}

static void observe_other(checker *c, LLVMValueRef instruction) {
    hw_ir *ir = c->ir;
    if (LLVMIsAFenceInst(instruction)) {
        hw_ir_before(ir, instruction);
        hw_ir_call_with(ir, ir->none, "hw_emu_observe_fence", NULL, 0);
    } else if (LLVMIsAAllocaInst(instruction)) {
        hw_ir_after(ir, instruction, c->function);
        hw_ir_call(ir, ir->none, "hw_emu_observe_local", instruction,
                   hw_ir_u64(ir, hw_ir_size(ir, LLVMGetAllocatedType(instruction))));
    }
}

// A thread's index is read once, at the start, where a loop over threads has just stored it.
static void hoist_thread_index(checker *c, LLVMValueRef call) {
    if (!LLVMIsAConstant(LLVMGetOperand(call, 0)))
        return;
    hw_ir_after(c->ir, NULL, c->function);
    hw_ir_replace(call, hw_ir_call(c->ir, c->ir->i32, "hw_thread_index", LLVMGetOperand(call, 0)));
}

// Whether a watching read stands in the block that ends a round of a polling loop.
static bool polls(LLVMValueRef access) {
    if (!(hw_ir_access_kind(access) & HW_ACCESS_WATCHES))
        return false;
    for (LLVMValueRef at = access; at; at = LLVMGetNextInstruction(at))
        if (hw_ir_calls(at, "hw_wait"))
            return LLVMConstIntGetZExtValue(LLVMGetOperand(at, 1)) == HW_WAIT_POLL;
    return false;
}

// Addresses in shared memory have 32 bits, so a huge unsigned index steps backwards.
static void wrap_shared_indices(hw_ir *ir, LLVMValueRef offset) {
    if (hw_ir_space(hw_ir_base(offset)) != HW_SPACE_SHARED)
        return;
    hw_ir_before(ir, offset);
    for (int i = 1; i < LLVMGetNumOperands(offset); i++) {
        LLVMValueRef index = LLVMGetOperand(offset, i);
        if (LLVMIsAZExtInst(index) && LLVMTypeOf(LLVMGetOperand(index, 0)) == ir->i32)
            LLVMSetOperand(
                offset, i,
                LLVMBuildSExt(ir->builder, LLVMGetOperand(index, 0), LLVMTypeOf(index), ""));
    }
    LLVMGEPSetNoWrapFlags(offset, 0);
}

void hw_ir_check_accesses(hw_ir *ir, LLVMValueRef function) {
    g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
    g_autoptr(GHashTable) rooms = g_hash_table_new(NULL, NULL);
    g_auto(hw_tagger) tagger = hw_tagger_new(ir);
    checker c = {ir, function, rooms, &tagger};
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (hw_ir_accessed(instruction))
            check_access(&c, instruction,
                         hw_ir_access_kind(instruction) |
                             (polls(instruction) ? HW_ACCESS_POLLS : 0));
        else if (LLVMIsAGetElementPtrInst(instruction))
            wrap_shared_indices(ir, instruction);
        else if (LLVMIsAMemIntrinsic(instruction))
            check_block_operation(&c, instruction);
        else if (ir->job->observed)
            observe_other(&c, instruction);
    }
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (hw_ir_calls(instruction, "hw_typed"))
            hw_ir_replace(instruction, LLVMGetOperand(instruction, 0));
        else if (hw_ir_calls(instruction, "hw_thread_index"))
            hoist_thread_index(&c, instruction);
    }
}
