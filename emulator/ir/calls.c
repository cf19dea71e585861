// Replaces intrinsics, inline assembly and the driver's functions with their models.
#include "emulator/ir/ptx.h"

#include <string.h>

GPtrArray *hw_ir_find_calls(hw_ir *ir) {
    GPtrArray *calls = g_ptr_array_new();
    HW_EACH_FUNCTION (function, ir) {
        g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            LLVMValueRef call = instructions->pdata[i];
            if (!LLVMIsACallInst(call) || g_str_has_prefix(hw_ir_callee(call), "hw_"))
                continue;
            LLVMValueRef callee = LLVMGetCalledValue(call);
            if (LLVMIsAInlineAsm(callee) || g_str_has_prefix(hw_ir_callee(call), "__ockl_") ||
                (LLVMIsAFunction(callee) && LLVMIsDeclaration(callee)))
                g_ptr_array_add(calls, call);
        }
    }
    return calls;
}

static bool fits(const hw_ir *ir, LLVMTypeRef value, LLVMTypeRef room) {
    return LLVMGetTypeKind(value) != LLVMStructTypeKind && LLVMTypeIsSized(value) &&
           hw_ir_size(ir, value) <= hw_ir_size(ir, room);
}

static bool can_stand_in(const hw_ir *ir, LLVMValueRef model, LLVMValueRef call) {
    if (LLVMCountParams(model) > LLVMGetNumArgOperands(call))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(model); i++)
        if (!fits(ir, LLVMTypeOf(LLVMGetOperand(call, i)), LLVMTypeOf(LLVMGetParam(model, i))))
            return false;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(model));
    return !LLVMGetFirstUse(call) || fits(ir, LLVMTypeOf(call), result);
}

// An intrinsic's name ends in its types, which a model's name may leave out.
static LLVMValueRef find_model(const hw_ir *ir, LLVMValueRef call, const char *name) {
    g_autofree char *stem = g_strdup(name);
    for (;;) {
        g_autofree char *symbol = g_strdelimit(g_strconcat("hw_model_", stem, NULL), ".", '_');
        LLVMValueRef model = LLVMGetNamedFunction(ir->module, symbol);
        if (model)
            return can_stand_in(ir, model, call) ? model : NULL;
        char *last = strrchr(stem, '.');
        if (!last || !g_regex_match_simple("^\\.(v\\d+)?(i|f|bf|p)\\d+$", last, 0, 0))
            return NULL;
        *last = '\0';
    }
}

static void finish_call(hw_ir *ir, LLVMValueRef call, LLVMValueRef result) {
    hw_ir_replace(call, LLVMGetFirstUse(call) ? hw_ir_coerce(ir, result, LLVMTypeOf(call)) : NULL);
}

static bool call_model(hw_ir *ir, LLVMValueRef call, const char *name) {
    LLVMValueRef model = find_model(ir, call, name);
    if (!model)
        return false;
    unsigned count = LLVMCountParams(model);
    LLVMValueRef *arguments = g_newa(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        // A model may return such an operand, which would then spoil all that it is packed with.
        LLVMValueRef operand = LLVMGetOperand(call, i);
        arguments[i] = LLVMIsUndef(operand) ? LLVMConstNull(LLVMTypeOf(operand)) : operand;
    }
    hw_ir_before(ir, call);
    finish_call(ir, call, hw_ir_call_with(ir, NULL, hw_ir_name(model), arguments, count));
    return true;
}

// llvm.amdgcn.icmp and fcmp: a ballot of a comparison, whose predicate is numbered as LLVM's.
static void lower_comparison(hw_ir *ir, LLVMValueRef call, bool of_integers) {
    LLVMValueRef x = LLVMGetOperand(call, 0), y = LLVMGetOperand(call, 1);
    unsigned predicate = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    hw_ir_before(ir, call);
    LLVMValueRef vote = of_integers ? LLVMBuildICmp(ir->builder, predicate, x, y, "")
                                    : LLVMBuildFCmp(ir->builder, predicate, x, y, "");
    finish_call(ir, call, hw_ir_call(ir, NULL, "hw_model_llvm_amdgcn_ballot", vote));
}

static bool lower_register(hw_ir *ir, LLVMValueRef call) {
    LLVMValueRef name;
    unsigned length;
    LLVMGetMDNodeOperands(LLVMGetOperand(call, 0), &name);
    const char *text = LLVMGetMDString(name, &length);
    g_autofree char *terminated = g_strndup(text, length);
    return call_model(ir, call, terminated);
}

static bool lower_amd_atomic(hw_ir *ir, LLVMValueRef call, const char *name) {
    int operation = strstr(name, "atomic.fmin")   ? LLVMAtomicRMWBinOpFMin
                    : strstr(name, "atomic.fmax") ? LLVMAtomicRMWBinOpFMax
                                                  : -1;
    if (operation < 0 || strstr(name, "buffer") || strstr(name, "image"))
        return false;
    hw_ir_before(ir, call);
    hw_ir_replace(call,
                  LLVMBuildAtomicRMW(ir->builder, operation, LLVMGetOperand(call, 0),
                                     LLVMGetOperand(call, 1), LLVMAtomicOrderingMonotonic, 0));
    return true;
}

// libdevice asks what it is compiled for; the answers are those of nvcc's defaults.
static void lower_reflection(hw_ir *ir, LLVMValueRef call) {
    LLVMValueRef question = hw_ir_base(LLVMGetOperand(call, 0));
    size_t length;
    const char *text = LLVMIsAGlobalVariable(question)
                           ? LLVMGetAsString(LLVMGetInitializer(question), &length)
                           : "";
    uint32_t answer =
        strcmp(text, "__CUDA_ARCH") == 0 ? 800 : g_str_has_prefix(text, "__CUDA_PREC_");
    hw_ir_replace(call, hw_ir_u32(ir, answer));
}

// For each argument of inline assembly, the result that it is tied to, or -1.
static int *ties_of(LLVMValueRef call) {
    size_t length;
    g_auto(GStrv) constraints =
        g_strsplit(LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length), ",", -1);
    unsigned count = LLVMGetNumArgOperands(call), next = 0;
    int *ties = g_new(int, count + 1);
    for (unsigned i = 0; i < count; i++)
        ties[i] = -1;
    for (char **c = constraints; *c && next < count; c++)
        if (**c != '~' && (**c != '=' || (*c)[1] == '*'))
            ties[next++] = g_ascii_isdigit(**c) ? (int)g_ascii_strtoull(*c, NULL, 10) : -1;
    return ties;
}

// Assembly that does nothing is there to hold the optimizer back; tied operands pass through.
static void pass_through(hw_ir *ir, LLVMValueRef call, const int *ties) {
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef result = type == ir->none ? NULL : LLVMConstNull(type);
    hw_ir_before(ir, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (ties[i] >= 0 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
            result = LLVMBuildInsertValue(ir->builder, result, argument, ties[i], "");
        else if (ties[i] >= 0)
            result = hw_ir_coerce(ir, argument, type);
    }
    hw_ir_replace(call, result);
}

#define AMD_NOTHING "(\\s|;.*|//.*|s_(waitcnt|wait_|nop|sleep).*)*"

// rocPRIM reads and writes its 128-bit flags with assembly.
static bool lower_amd_access(hw_ir *ir, LLVMValueRef call, const char *text) {
    bool loads = LLVMTypeOf(call) != ir->none;
    if (LLVMGetNumArgOperands(call) != (loads ? 1 : 2) ||
        !g_regex_match_simple(
            "^(flat|global)_(load|store)_(dwordx4|b128) \\$0, \\$1\\b.*" AMD_NOTHING "$", text, 0,
            0))
        return false;
    hw_ir_before(ir, call);
    LLVMTypeRef wide = LLVMVectorType(ir->i64, 2);
    LLVMValueRef pointer = hw_ir_coerce(ir, LLVMGetOperand(call, 0), ir->pointer);
    LLVMValueRef access =
        loads
            ? LLVMBuildLoad2(ir->builder, wide, pointer, "")
            : LLVMBuildStore(ir->builder, hw_ir_coerce(ir, LLVMGetOperand(call, 1), wide), pointer);
    LLVMSetVolatile(access, 1);
    finish_call(ir, call, access);
    return true;
}

// rocRAND multiplies with exactly this line, and does not read the carries that it also gives.
static bool lower_amd_product(hw_ir *ir, LLVMValueRef call, const char *text) {
    if (strcmp(text, "v_mad_u64_u32 $0, $1, $2, $3, $4") != 0 || LLVMGetNumArgOperands(call) != 3)
        return false;
    hw_ir_before(ir, call);
    LLVMValueRef wide[3];
    for (unsigned i = 0; i < 3; i++)
        wide[i] = LLVMBuildZExtOrBitCast(ir->builder, LLVMGetOperand(call, i), ir->i64, "");
    LLVMValueRef sum =
        LLVMBuildAdd(ir->builder, LLVMBuildMul(ir->builder, wide[0], wide[1], ""), wide[2], "");
    hw_ir_replace(call,
                  LLVMBuildInsertValue(ir->builder, LLVMConstNull(LLVMTypeOf(call)), sum, 0, ""));
    return true;
}

static void lower_assembly(hw_ir *ir, LLVMValueRef call, GHashTable *registers) {
    size_t length;
    LLVMValueRef assembly = LLVMGetCalledValue(call);
    g_autofree char *text = g_strstrip(g_strdup(LLVMGetInlineAsmAsmString(assembly, &length)));
    g_autofree int *ties = ties_of(call);
    if (!*text || (ir->job->amd && g_regex_match_simple("^(?>" AMD_NOTHING ")$", text, 0, 0))) {
        pass_through(ir, call, ties);
    } else if (!ir->job->amd &&
               !strpbrk(LLVMGetInlineAsmConstraintString(assembly, &length), "*q")) {
        hw_ir_ptx_lower(ir, call, text, ties, registers);
    } else if (!ir->job->amd ||
               !(lower_amd_access(ir, call, text) || lower_amd_product(ir, call, text))) {
        g_autofree char *what = g_strdup_printf("the inline assembly '%s'", text);
        hw_ir_unmodelled(ir, call, what);
    }
}

static bool is_gpu_intrinsic(const char *name) {
    return g_str_has_prefix(name, "llvm.amdgcn.") || g_str_has_prefix(name, "llvm.read_register") ||
           g_str_has_prefix(name, "llvm.experimental.constrained.");
}

static bool lower_special(hw_ir *ir, LLVMValueRef call, const char *name, GHashTable *registers) {
    if (strcmp(name, "__nvvm_reflect") == 0 || strcmp(name, "llvm.nvvm.reflect") == 0) {
        lower_reflection(ir, call);
    } else if (g_str_has_prefix(name, "llvm.nvvm.")) {
        g_autofree char *text = hw_ir_ptx_of_intrinsic(ir, call);
        hw_ir_ptx_lower(ir, call, text, NULL, registers);
    } else if (g_str_has_prefix(name, "llvm.amdgcn.icmp.") ||
               g_str_has_prefix(name, "llvm.amdgcn.fcmp.")) {
        lower_comparison(ir, call, strstr(name, "icmp") != NULL);
    } else if (g_str_has_prefix(name, "llvm.read_register.")) {
        return lower_register(ir, call);
    } else {
        return g_str_has_prefix(name, "llvm.amdgcn.") && lower_amd_atomic(ir, call, name);
    }
    return true;
}

static void lower_call(hw_ir *ir, LLVMValueRef call, GHashTable *registers) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee)) {
        lower_assembly(ir, call, registers);
        return;
    }
    const char *name = hw_ir_name(callee);
    if (lower_special(ir, call, name, registers) || call_model(ir, call, name))
        return;
    bool portable = g_str_has_prefix(name, "llvm.") && !is_gpu_intrinsic(name);
    if (portable || !LLVMIsDeclaration(callee))
        return;
    static const char stops[] = "dontcall-error";
    LLVMAttributeRef stop =
        LLVMGetStringAttributeAtIndex(callee, LLVMAttributeFunctionIndex, stops, sizeof stops - 1);
    g_autofree char *what =
        stop ? g_strdup_printf("code that would stop hipcc (%s)",
                               LLVMGetStringAttributeValue(stop, &(unsigned){0}))
        : g_str_has_prefix(name, "llvm.")
            ? g_strdup_printf("the instruction '%s'", name)
            : g_strdup_printf("the device function '%s', which this file does not define,", name);
    hw_ir_unmodelled(ir, call, what);
}

void hw_ir_lower_calls(hw_ir *ir, GPtrArray *calls) {
    g_autoptr(GHashTable) registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LLVMValueRef function = NULL;
    for (guint i = 0; i < calls->len; i++) {
        if (hw_ir_function_of(calls->pdata[i]) != function)
            g_hash_table_remove_all(registers);
        function = hw_ir_function_of(calls->pdata[i]);
        lower_call(ir, calls->pdata[i], registers);
    }
}
