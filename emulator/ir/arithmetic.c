// Where C leaves a result open, programs still meet a GPU's answer, and x86 would give another.
#include "emulator/ir/ir.h"

#include <string.h>

static LLVMValueRef splat(LLVMTypeRef type, uint64_t value) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return LLVMConstInt(type, value, 0);
    unsigned count = LLVMGetVectorSize(type);
    LLVMValueRef *elements = g_newa(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = LLVMConstInt(LLVMGetElementType(type), value, 0);
    return LLVMConstVector(elements, count);
}

static unsigned width_of(LLVMTypeRef type) {
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    return LLVMGetIntTypeWidth(is_vector ? LLVMGetElementType(type) : type);
}

// Nothing traps: division by zero gives all ones, and the lowest value over -1 wraps.
static void fix_division(hw_ir *ir, LLVMValueRef division, LLVMOpcode opcode) {
    LLVMBuilderRef b = ir->builder;
    LLVMValueRef x = LLVMGetOperand(division, 0), y = LLVMGetOperand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(y);
    LLVMValueRef ones = LLVMConstAllOnes(type), zero = LLVMConstNull(type);
    if (LLVMIsAConstantInt(y) && y != ones && y != zero)
        return;
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    hw_ir_before(ir, division);
    y = LLVMBuildFreeze(b, y, "");
    LLVMValueRef by_zero = LLVMBuildICmp(b, LLVMIntEQ, y, zero, "");
    LLVMValueRef by_minus_one = LLVMBuildICmp(b, LLVMIntEQ, y, ones, "");
    LLVMValueRef avoid = is_signed ? LLVMBuildOr(b, by_zero, by_minus_one, "") : by_zero;
    if (opcode == LLVMSDiv)
        x = LLVMBuildSelect(b, by_minus_one, LLVMBuildNeg(b, x, ""), x, "");
    LLVMValueRef result =
        LLVMBuildBinOp(b, opcode, x, LLVMBuildSelect(b, avoid, splat(type, 1), y, ""), "");
    hw_ir_replace(division, LLVMBuildSelect(b, by_zero, ones, result, ""));
}

// NVIDIA shifts everything out when the count reaches the width; AMD takes the count's low bits.
static void fix_shift(hw_ir *ir, LLVMValueRef shift, LLVMOpcode opcode) {
    LLVMBuilderRef b = ir->builder;
    LLVMValueRef x = LLVMGetOperand(shift, 0), count = LLVMGetOperand(shift, 1);
    LLVMTypeRef type = LLVMTypeOf(x);
    unsigned width = width_of(type);
    if ((width != 32 && width != 64) ||
        (LLVMIsAConstantInt(count) && LLVMConstIntGetZExtValue(count) < width))
        return;
    hw_ir_before(ir, shift);
    LLVMValueRef last = splat(type, width - 1);
    LLVMValueRef result = LLVMBuildBinOp(b, opcode, x, LLVMBuildAnd(b, count, last, ""), "");
    if (!ir->job->amd) {
        LLVMValueRef low_word = LLVMBuildAnd(b, count, splat(type, UINT32_MAX), "");
        LLVMValueRef rest =
            opcode == LLVMAShr ? LLVMBuildAShr(b, x, last, "") : LLVMConstNull(type);
        result =
            LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntUGT, low_word, last, ""), rest, result, "");
    }
    hw_ir_replace(shift, result);
}

static LLVMValueRef convert_saturating(hw_ir *ir, LLVMValueRef x, LLVMTypeRef type,
                                       bool is_signed) {
    const char *name = is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    LLVMTypeRef types[] = {type, LLVMTypeOf(x)};
    LLVMValueRef convert = LLVMGetIntrinsicDeclaration(
        ir->module, LLVMLookupIntrinsicID(name, strlen(name)), types, G_N_ELEMENTS(types));
    return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(convert), convert, &x, 1, "");
}

// Conversions saturate at 32 or 64 bits, and narrower results are cut from the former. NaN gives
// 0, but on NVIDIA the sign bit alone if either type has 64 bits.
static void fix_conversion(hw_ir *ir, LLVMValueRef conversion, bool is_signed) {
    LLVMBuilderRef b = ir->builder;
    LLVMValueRef x = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(conversion);
    bool is_scalar = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    LLVMTypeRef wide = is_scalar && width_of(type) < 32 ? ir->i32 : type;
    hw_ir_before(ir, conversion);
    LLVMValueRef result = convert_saturating(ir, x, wide, is_signed);
    bool from_double = LLVMGetTypeKind(LLVMTypeOf(x)) == LLVMDoubleTypeKind;
    if (!ir->job->amd && width_of(wide) <= 64 && (width_of(wide) == 64 || from_double))
        result = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, x, ""),
                                 splat(wide, UINT64_C(1) << (width_of(wide) - 1)), result, "");
    hw_ir_replace(conversion, LLVMBuildTruncOrBitCast(b, result, type, ""));
}

// Both vendors put -0 below 0, where x86 gives either.
static void fix_extreme(hw_ir *ir, LLVMValueRef call) {
    const char *name = hw_ir_callee(call);
    const char *ordered = g_str_has_prefix(name, "llvm.minnum.")   ? "llvm.minimumnum"
                          : g_str_has_prefix(name, "llvm.maxnum.") ? "llvm.maximumnum"
                                                                   : NULL;
    LLVMTypeRef type = LLVMTypeOf(call);
    if (ordered)
        LLVMSetOperand(call, LLVMGetNumArgOperands(call),
                       LLVMGetIntrinsicDeclaration(
                           ir->module, LLVMLookupIntrinsicID(ordered, strlen(ordered)), &type, 1));
}

// A pointer to shared memory has 32 bits on a GPU, so programs keep it in an int.
static void fix_shared_pointer(hw_ir *ir, LLVMValueRef conversion) {
    LLVMBuilderRef b = ir->builder;
    hw_ir_before(ir, conversion);
    LLVMValueRef window = hw_ir_call_with(ir, ir->pointer, "hw_fixed_window", NULL, 0);
    window = hw_ir_coerce(ir, window, ir->i64);
    LLVMValueRef address = hw_ir_coerce(ir, LLVMGetOperand(conversion, 0), ir->i64);
    LLVMValueRef offset =
        LLVMBuildAnd(b, LLVMBuildSub(b, address, window, ""), hw_ir_u64(ir, UINT32_MAX), "");
    LLVMSetOperand(conversion, 0, LLVMBuildAdd(b, window, offset, ""));
}

static void fix(hw_ir *ir, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
        fix_division(ir, instruction, opcode);
    else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        fix_shift(ir, instruction, opcode);
    else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        fix_conversion(ir, instruction, opcode == LLVMFPToSI);
    else if (opcode == LLVMCall)
        fix_extreme(ir, instruction);
    else if (opcode == LLVMIntToPtr && hw_ir_space(instruction) == HW_SPACE_SHARED)
        fix_shared_pointer(ir, instruction);
}

// CUDA's manual gives __mul24 the low 32 bits, where libdevice leaves an overflow open.
static void let_mul24_wrap(const hw_ir *ir) {
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, "__nv_mul24");
    if (function && !LLVMIsDeclaration(function))
        HW_EACH_IN_BLOCK (at, LLVMGetEntryBasicBlock(function))
            if (LLVMGetInstructionOpcode(at) == LLVMMul)
                LLVMSetNSW(at, false);
}

void hw_ir_fix_arithmetic(hw_ir *ir) {
    let_mul24_wrap(ir);
    HW_EACH_FUNCTION (function, ir) {
        g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            fix(ir, instructions->pdata[i]);
    }
}
