#include "emulator/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

GPtrArray *hw_ir_instructions(LLVMValueRef function) {
    GPtrArray *all = g_ptr_array_new();
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        HW_EACH_IN_BLOCK (instruction, b)
            g_ptr_array_add(all, instruction);
    return all;
}

const char *hw_ir_name(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

const char *hw_ir_callee(LLVMValueRef value) {
    if (!LLVMIsACallInst(value) || !LLVMIsAFunction(LLVMGetCalledValue(value)))
        return "";
    return hw_ir_name(LLVMGetCalledValue(value));
}

bool hw_ir_calls(LLVMValueRef value, const char *name) {
    return strcmp(hw_ir_callee(value), name) == 0;
}

LLVMOpcode hw_ir_opcode(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMValueRef hw_ir_base(LLVMValueRef pointer) {
    while (hw_ir_opcode(pointer) == LLVMGetElementPtr || hw_ir_opcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

unsigned hw_ir_space(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

uint64_t hw_ir_size(const hw_ir *ir, LLVMTypeRef type) {
    return LLVMTypeIsSized(type) ? LLVMStoreSizeOfType(ir->layout, type) : 0;
}

LLVMValueRef hw_ir_accessed(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    default:
        return NULL;
    }
}

uint32_t hw_ir_access_kind(LLVMValueRef instruction) {
    uint32_t kind = LLVMIsALoadInst(instruction) ? HW_ACCESS_READ : HW_ACCESS_WRITE;
    if (LLVMIsAtomic(instruction))
        kind |= HW_ACCESS_ATOMIC;
    else if (LLVMGetVolatile(instruction))
        kind |= HW_ACCESS_VOLATILE;
    if ((kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE)) && LLVMGetFirstUse(instruction))
        kind |= HW_ACCESS_WATCHES;
    return kind;
}

void hw_ir_before(hw_ir *ir, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(ir->builder, instruction);
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(instruction));
}

void hw_ir_after(hw_ir *ir, LLVMValueRef value, LLVMValueRef function) {
    bool at_start = !value || !LLVMIsAInstruction(value);
    LLVMValueRef next = at_start ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function))
                                 : LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    hw_ir_before(ir, next);
}

LLVMValueRef hw_ir_function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef hw_ir_u32(const hw_ir *ir, uint32_t value) {
    return LLVMConstInt(ir->i32, value, 0);
}

LLVMValueRef hw_ir_u64(const hw_ir *ir, uint64_t value) {
    return LLVMConstInt(ir->i64, value, 0);
}

LLVMValueRef hw_ir_private(hw_ir *ir, LLVMValueRef initializer) {
    LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(initializer), "hw.data");
    LLVMSetInitializer(global, initializer);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

// Passes may drop an unused constant, so the table holds names, which are looked up afresh.
LLVMValueRef hw_ir_string(hw_ir *ir, const char *text) {
    const char *name = g_hash_table_lookup(ir->strings, text);
    LLVMValueRef global = name ? LLVMGetNamedGlobal(ir->module, name) : NULL;
    if (!global) {
        global = hw_ir_private(ir, LLVMConstStringInContext2(ir->context, text, strlen(text), 0));
        LLVMSetGlobalConstant(global, 1);
        g_hash_table_insert(ir->strings, g_strdup(text), g_strdup(hw_ir_name(global)));
    }
    return global;
}

static bool is_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static LLVMTypeRef bits_of(const hw_ir *ir, LLVMTypeRef type) {
    return LLVMIntTypeInContext(ir->context, LLVMSizeOfTypeInBits(ir->layout, type));
}

LLVMValueRef hw_ir_coerce(hw_ir *ir, LLVMValueRef value, LLVMTypeRef type) {
    LLVMBuilderRef b = ir->builder;
    LLVMTypeRef from = LLVMTypeOf(value);
    if (from == type)
        return value;
    if (is_pointer(from) && is_pointer(type))
        return LLVMBuildAddrSpaceCast(b, value, type, "");
    value = is_pointer(from) ? LLVMBuildPtrToInt(b, value, ir->i64, "")
                             : LLVMBuildBitCast(b, value, bits_of(ir, from), "");
    value = LLVMBuildIntCast2(b, value, bits_of(ir, type), 0, "");
    return is_pointer(type) ? LLVMBuildIntToPtr(b, value, type, "")
                            : LLVMBuildBitCast(b, value, type, "");
}

LLVMValueRef hw_ir_call_with(hw_ir *ir, LLVMTypeRef result, const char *name,
                             LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (!function) {
        LLVMTypeRef *types = g_newa(LLVMTypeRef, count + 1);
        for (unsigned i = 0; i < count; i++)
            types[i] =
                is_pointer(LLVMTypeOf(arguments[i])) ? ir->pointer : LLVMTypeOf(arguments[i]);
        function = LLVMAddFunction(ir->module, name, LLVMFunctionType(result, types, count, 0));
    }
    count = MIN(count, LLVMCountParams(function));
    LLVMValueRef *coerced = g_newa(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        coerced[i] = hw_ir_coerce(ir, arguments[i], LLVMTypeOf(LLVMGetParam(function, i)));
    return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(function), function, coerced, count,
                          "");
}

LLVMValueRef hw_ir_here(hw_ir *ir) {
    LLVMValueRef here = LLVMGetNamedGlobal(ir->module, "hw_here");
    return here ? here : LLVMAddGlobal(ir->module, ir->i8, "hw_here");
}

bool hw_ir_is_library(const hw_ir *ir, const char *file) {
    for (const char *const *folder = ir->job->library_folders; *folder; folder++)
        if (g_str_has_prefix(file, *folder))
            return true;
    return strstr(file, "hipwright_support/") != NULL;
}

static char *file_of(LLVMMetadataRef scope) {
    unsigned length = 0;
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    if (length > 2 && g_str_has_prefix(name, "./"))
        name += 2, length -= 2;
    return g_strndup(name, length);
}

bool hw_ir_is_in_library(const hw_ir *ir, LLVMValueRef instruction) {
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    g_autofree char *file = place ? file_of(LLVMDILocationGetScope(place)) : NULL;
    return file && hw_ir_is_library(ir, file);
}

// Falls back on the outermost place, and on the function's.
static char *locate(const hw_ir *ir, LLVMValueRef at, uint32_t *line) {
    bool is_function = LLVMIsAFunction(at);
    LLVMMetadataRef place = is_function ? NULL : LLVMInstructionGetDebugLoc(at);
    for (LLVMMetadataRef outer; place; place = outer) {
        g_autofree char *file = file_of(LLVMDILocationGetScope(place));
        outer = LLVMDILocationGetInlinedAt(place);
        *line = LLVMDILocationGetLine(place);
        if (*line && (!outer || !hw_ir_is_library(ir, file)))
            return g_steal_pointer(&file);
    }
    LLVMMetadataRef subprogram = LLVMGetSubprogram(is_function ? at : hw_ir_function_of(at));
    *line = subprogram ? LLVMDISubprogramGetLine(subprogram) : 0;
    return subprogram ? file_of(subprogram) : g_strdup("(device library)");
}

LLVMValueRef hw_ir_site(hw_ir *ir, LLVMValueRef at, uint32_t kind, uint32_t order, uint32_t id) {
    uint32_t line;
    g_autofree char *file = locate(ir, at, &line);
    LLVMValueRef fields[] = {hw_ir_string(ir, file), hw_ir_u32(ir, line), hw_ir_u32(ir, kind),
                             hw_ir_u32(ir, order), hw_ir_u32(ir, id)};
    return hw_ir_private(ir,
                         LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), 0));
}

void hw_ir_place_sites(hw_ir *ir) {
    LLVMValueRef here = hw_ir_here(ir);
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    HW_EACH_USE (use, here)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            g_ptr_array_add(users, LLVMGetUser(use));
    for (guint u = 0; u < users->len; u++)
        for (int i = 0; i < LLVMGetNumOperands(users->pdata[u]); i++)
            if (LLVMGetOperand(users->pdata[u], i) == here)
                LLVMSetOperand(users->pdata[u], i, hw_ir_site(ir, users->pdata[u], 0, 0, 0));
}

void hw_ir_replace(LLVMValueRef instruction, LLVMValueRef value) {
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

void hw_ir_unmodelled(hw_ir *ir, LLVMValueRef call, const char *what) {
    hw_ir_before(ir, call);
    hw_ir_call(ir, ir->none, "hw_emu_unmodelled", hw_ir_here(ir), hw_ir_string(ir, what));
    hw_ir_replace(call, LLVMTypeOf(call) == ir->none ? NULL : LLVMConstNull(LLVMTypeOf(call)));
}

static unsigned invariant_kind(LLVMValueRef load) {
    static const char kind[] = "invariant.load";
    return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(load)), kind, sizeof kind - 1);
}

bool hw_ir_is_invariant(LLVMValueRef at) {
    return LLVMIsALoadInst(at) && LLVMGetMetadata(at, invariant_kind(at));
}

void hw_ir_mark_invariant(hw_ir *ir, LLVMValueRef load) {
    LLVMSetMetadata(load, invariant_kind(load),
                    LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, NULL, 0)));
}

void hw_ir_add_attribute(hw_ir *ir, LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(ir->context, kind, 0));
}

void hw_ir_drop_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (!LLVMIsAFunction(function))
        LLVMRemoveCallSiteEnumAttribute(function, index, kind);
    else if (kind)
        LLVMRemoveEnumAttributeAtIndex(function, index, kind);
    else
        LLVMRemoveStringAttributeAtIndex(function, index, name, strlen(name));
}

void hw_ir_always_inline(hw_ir *ir, LLVMValueRef function) {
    hw_ir_drop_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    hw_ir_drop_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    hw_ir_add_attribute(ir, function, "alwaysinline");
}

LLVMValueRef hw_ir_new_function(hw_ir *ir, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(ir->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    hw_ir_add_attribute(ir, function, "nounwind");
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    return function;
}
