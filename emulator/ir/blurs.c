// Passes the program's floating-point results through hw_blurred_float and hw_blurred_double, for
// trials of other rounding. The vendors' math functions count as one operation each: their insides
// rely on exact rounding.
#include "emulator/ir/ir.h"

#include <math.h>

static unsigned mark_of(const hw_ir *ir) {
    return LLVMGetMDKindIDInContext(ir->context, "hw.rounds", strlen("hw.rounds"));
}

static bool is_real(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ||
           LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

static LLVMValueRef blurred(hw_ir *ir, hw_rounding how, LLVMValueRef result, LLVMValueRef a,
                            LLVMValueRef b, LLVMValueRef c) {
    LLVMTypeRef type = LLVMTypeOf(result);
    LLVMValueRef zero = LLVMConstNull(type);
    return hw_ir_call(ir, type,
                      LLVMGetTypeKind(type) == LLVMFloatTypeKind ? "hw_blurred_float"
                                                                 : "hw_blurred_double",
                      hw_ir_u32(ir, how), result, a ?: zero, b ?: zero, c ?: zero);
}

// The builder stands after `result`.
static void blur(hw_ir *ir, hw_rounding how, LLVMValueRef result, LLVMValueRef a, LLVMValueRef b,
                 LLVMValueRef c) {
    LLVMValueRef call = blurred(ir, how, result, a, b, c);
    LLVMReplaceAllUsesWith(result, call);
    LLVMSetOperand(call, 1, result);
}

static bool calls_inexact_function(LLVMValueRef call) {
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call))) {
        size_t length;
        return strstr(LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length), ".approx");
    }
    return g_regex_match_simple(
        "^llvm\\.nvvm\\..*approx|^__nv_(fast_)?(a?(sin|cos|tan)(h|pi|2)?|exp(2|10|m1)?|log(2|10|1p)"
        "?|"
        "powi?|r?cbrt|rsqrt|r?hypot|r?norm([34]d|cdf|cdfinv)?|erfc?(inv|x)?|[lt]gamma|[jy][01n]|"
        "cyl_bessel_i[01]|fdivide)f?$",
        hw_ir_callee(call), G_REGEX_RAW, 0);
}

// The results of sincos are in memory.
static void blur_pointees(hw_ir *ir, LLVMValueRef call) {
    for (unsigned i = 1; i <= 2; i++) {
        LLVMValueRef place = LLVMGetOperand(call, i);
        LLVMValueRef value =
            LLVMBuildLoad2(ir->builder, LLVMTypeOf(LLVMGetOperand(call, 0)), place, "");
        LLVMBuildStore(ir->builder, blurred(ir, HW_BY_FUNCTION, value, NULL, NULL, NULL), place);
    }
}

static bool is_fusion(LLVMValueRef value) {
    const char *callee = hw_ir_callee(value);
    return g_str_has_prefix(callee, "llvm.fmuladd.") || g_str_has_prefix(callee, "llvm.fma.") ||
           g_str_equal(callee, "__nv_fmaf") || g_str_equal(callee, "__nv_fma");
}

static void note_rounding(hw_ir *ir, LLVMValueRef at, LLVMValueRef function) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
    bool is_call = opcode == LLVMCall;
    if (is_call && g_regex_match_simple("^__nv_(fast_)?sincos", hw_ir_callee(at), G_REGEX_RAW, 0)) {
        hw_ir_after(ir, at, function);
        blur_pointees(ir, at);
    } else if (!is_real(LLVMTypeOf(at))) {
        return;
    } else if (is_call && is_fusion(at)) {
        hw_ir_after(ir, at, function);
        blur(ir, HW_BY_FUSION, at, LLVMGetOperand(at, 0), LLVMGetOperand(at, 1),
             LLVMGetOperand(at, 2));
    } else if (is_call && calls_inexact_function(at)) {
        hw_ir_after(ir, at, function);
        blur(ir, HW_BY_FUNCTION, at, NULL, NULL, NULL);
    } else if (!is_call) {
        LLVMSetMetadata(at, mark_of(ir), LLVMMDNodeInContext(ir->context, NULL, 0));
    }
}

void hw_ir_note_rounding(hw_ir *ir) {
    HW_EACH_FUNCTION (function, ir) {
        g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            note_rounding(ir, instructions->pdata[i], function);
    }
}

static bool is_sum(LLVMValueRef value) {
    return hw_ir_opcode(value) == LLVMFAdd || hw_ir_opcode(value) == LLVMFSub;
}

// Such a product is left alone, so that it can still be fused with its sum.
static bool only_feeds_sum(LLVMValueRef value) {
    LLVMUseRef use = LLVMIsAInstruction(value) && hw_ir_opcode(value) == LLVMFMul
                         ? LLVMGetFirstUse(value)
                         : NULL;
    return use && !LLVMGetNextUse(use) && is_sum(LLVMGetUser(use));
}

// To add one is a way to round to whole numbers, which must work in a trial too.
static bool is_large_constant(LLVMValueRef value) {
    return LLVMIsAConstantFP(value) &&
           fabs(LLVMConstRealGetDouble(value, &(LLVMBool){0})) >= 0x1p22;
}

static void blur_sum(hw_ir *ir, LLVMValueRef sum) {
    LLVMValueRef terms[] = {LLVMGetOperand(sum, 0), LLVMGetOperand(sum, 1)};
    bool subtracts = hw_ir_opcode(sum) == LLVMFSub;
    int fused = only_feeds_sum(terms[0]) ? 0 : only_feeds_sum(terms[1]) ? 1 : -1;
    if (is_large_constant(terms[0]) || is_large_constant(terms[1]))
        return;
    LLVMValueRef a = fused < 0 ? terms[0] : LLVMGetOperand(terms[fused], 0);
    LLVMValueRef b = fused < 0 ? terms[1] : LLVMGetOperand(terms[fused], 1);
    LLVMValueRef c = fused < 0 ? NULL : terms[1 - fused];
    LLVMValueRef *negated = fused == 0 ? &c : &b;
    *negated = subtracts ? LLVMBuildFNeg(ir->builder, *negated, "") : *negated;
    blur(ir, fused < 0 ? HW_BY_SUM : HW_BY_FUSION, sum, a, b, c);
}

// Observed code runs on one thread, so the sum can be foreseen.
static void blur_atomic_sum(hw_ir *ir, LLVMValueRef atomic) {
    LLVMValueRef addend = LLVMGetOperand(atomic, 1);
    LLVMTypeRef type = LLVMTypeOf(addend);
    hw_ir_before(ir, atomic);
    const char *name =
        LLVMGetTypeKind(type) == LLVMFloatTypeKind ? "hw_addend_of_float" : "hw_addend_of_double";
    LLVMValueRef place = LLVMBuildPtrToInt(ir->builder, LLVMGetOperand(atomic, 0), ir->i64, "");
    LLVMSetOperand(atomic, 1, hw_ir_call(ir, type, name, place, addend));
}

void hw_ir_blur_results(hw_ir *ir, LLVMValueRef function) {
    g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef at = instructions->pdata[i];
        LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
        if (opcode == LLVMAtomicRMW && is_real(LLVMTypeOf(at)) &&
            LLVMGetAtomicRMWBinOp(at) == LLVMAtomicRMWBinOpFAdd)
            blur_atomic_sum(ir, at);
        if (!LLVMGetMetadata(at, mark_of(ir)) || only_feeds_sum(at) ||
            !(is_sum(at) || opcode == LLVMFMul || opcode == LLVMFDiv))
            continue;
        hw_ir_after(ir, at, function);
        if (is_sum(at))
            blur_sum(ir, at);
        else
            blur(ir, opcode == LLVMFMul ? HW_BY_PRODUCT : HW_BY_QUOTIENT, at, LLVMGetOperand(at, 0),
                 LLVMGetOperand(at, 1), NULL);
    }
}
