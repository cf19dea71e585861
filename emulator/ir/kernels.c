// Finds the kernels, and gives the runtime a table of them and of the variables.
#include "emulator/ir/ir.h"

#include <string.h>

enum { PTX_KERNEL = 71, AMDGPU_KERNEL = 91 };

#define EACH_KERNEL(kernel, ir)                                                                    \
    for (hw_ir_kernel *kernel = (hw_ir_kernel *)(ir)->kernels->data;                               \
         kernel < (hw_ir_kernel *)(ir)->kernels->data + (ir)->kernels->len; kernel++)

static char *string_attribute(LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length = 0;
    const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return g_strndup(text, length);
}

static uint64_t launch_bound(const hw_ir *ir, LLVMValueRef kernel) {
    g_autofree char *text =
        string_attribute(kernel, ir->job->amd ? "amdgpu-flat-work-group-size" : "nvvm.maxntid");
    const char *comma = ir->job->amd ? strchr(text, ',') : NULL;
    return g_ascii_strtoull(comma ? comma + 1 : text, NULL, 10);
}

// The type of an argument that a kernel receives by its address, else NULL.
static LLVMTypeRef passed_type(LLVMValueRef kernel, unsigned index, const char *how) {
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
        kernel, index + 1, LLVMGetEnumAttributeKindForName(how, strlen(how)));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

// CUDA's `byval` becomes what AMD has: a reference to the launch's arguments, and a copy.
static void copy_explicitly(hw_ir *ir, LLVMValueRef kernel, unsigned index, LLVMTypeRef type) {
    LLVMValueRef argument = LLVMGetParam(kernel, index);
    hw_ir_drop_attribute(kernel, index + 1, "byval");
    unsigned byref = LLVMGetEnumAttributeKindForName("byref", strlen("byref"));
    LLVMAddAttributeAtIndex(kernel, index + 1, LLVMCreateTypeAttribute(ir->context, byref, type));
    hw_ir_after(ir, NULL, kernel);
    LLVMValueRef copy = LLVMBuildAlloca(ir->builder, type, "");
    LLVMSetAlignment(copy, 64);
    LLVMReplaceAllUsesWith(argument, copy);
    LLVMBuildMemCpy(ir->builder, copy, 1, argument, 1, hw_ir_u64(ir, hw_ir_size(ir, type)));
}

void hw_ir_find_kernels(hw_ir *ir) {
    static const char mark[] = "hw-kernel";
    HW_EACH_FUNCTION (function, ir) {
        unsigned convention = LLVMGetFunctionCallConv(function);
        if ((convention != PTX_KERNEL && convention != AMDGPU_KERNEL) ||
            LLVMIsDeclaration(function))
            continue;
        unsigned length = 0;
        const char *spelled = LLVMGetDebugLocFilename(function, &length);
        g_autofree char *file = g_strndup(spelled ? spelled : "", length);
        hw_ir_kernel kernel = {.function = function,
                               .name = g_strdup(hw_ir_name(function)),
                               .max_threads = launch_bound(ir, function),
                               .from_library = hw_ir_is_library(ir, file),
                               .shared = g_ptr_array_new(),
                               .barriers = g_ptr_array_new()};
        g_array_append_val(ir->kernels, kernel);
        LLVMAddAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            LLVMCreateStringAttribute(ir->context, mark, sizeof mark - 1, "", 0));
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            if (passed_type(function, i, "byval"))
                copy_explicitly(ir, function, i, passed_type(function, i, "byval"));
    }
}

static bool is_only_read(LLVMValueRef pointer, LLVMValueRef but_by) {
    HW_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user);
        bool reads = LLVMIsALoadInst(user) ||
                     (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (user != but_by && !(derives ? is_only_read(user, but_by) : reads))
            return false;
    }
    return true;
}

static LLVMValueRef without_casts(LLVMValueRef pointer) {
    return LLVMIsAAddrSpaceCastInst(pointer) ? without_casts(LLVMGetOperand(pointer, 0)) : pointer;
}

// An argument that holds a table can be kilobytes long, and every thread would copy it.
static void skip_copy(hw_ir *ir, LLVMValueRef kernel, LLVMValueRef argument) {
    LLVMUseRef use = LLVMGetFirstUse(argument);
    LLVMValueRef copy = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    if (!copy || !LLVMIsAMemCpyInst(copy))
        return;
    LLVMValueRef local = without_casts(LLVMGetOperand(copy, 0));
    if (!LLVMIsAAllocaInst(local) || !is_only_read(local, copy))
        return;
    LLVMInstructionEraseFromParent(copy);
    hw_ir_after(ir, NULL, kernel);
    hw_ir_replace(local, hw_ir_coerce(ir, argument, LLVMTypeOf(local)));
}

void hw_ir_skip_argument_copies(hw_ir *ir) {
    EACH_KERNEL (kernel, ir)
        for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
            if (passed_type(kernel->function, i, "byref"))
                skip_copy(ir, kernel->function, LLVMGetParam(kernel->function, i));
}

typedef struct {
    hw_ir_kernel *kernel;
    GHashTable *seen;
    bool calls_by_pointer;
} survey;

static void reach(survey *s, LLVMValueRef value) {
    if (!LLVMIsAConstant(value) || LLVMIsAConstantInt(value) || !g_hash_table_add(s->seen, value))
        return;
    if (LLVMIsAGlobalVariable(value) && hw_ir_space(value) == HW_SPACE_SHARED) {
        if (!LLVMIsDeclaration(value))
            g_ptr_array_add(s->kernel->shared, value);
        return;
    }
    if (!LLVMIsAFunction(value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            reach(s, LLVMGetOperand(value, i));
        return;
    }
    s->kernel->waits |= strcmp(hw_ir_name(value), "hw_wait") == 0;
    g_autoptr(GPtrArray) instructions = hw_ir_instructions(value);
    for (guint n = 0; n < instructions->len; n++) {
        LLVMValueRef at = instructions->pdata[n];
        s->kernel->needs_own_lanes |= hw_ir_calls(at, "hw_value") ||
                                      hw_ir_calls(at, "hw_get_state") ||
                                      (hw_ir_calls(at, "hw_wait") && value != s->kernel->function);
        s->calls_by_pointer |=
            LLVMIsACallInst(at) && !*hw_ir_callee(at) && !LLVMIsAInlineAsm(LLVMGetCalledValue(at));
        for (int i = 0; i < LLVMGetNumOperands(at); i++)
            reach(s, LLVMGetOperand(at, i));
    }
}

static bool has_address_taken(LLVMValueRef function) {
    HW_EACH_USE (use, function)
        if (!LLVMIsACallInst(LLVMGetUser(use)) || LLVMGetCalledValue(LLVMGetUser(use)) != function)
            return true;
    return false;
}

void hw_ir_survey_kernels(hw_ir *ir) {
    EACH_KERNEL (kernel, ir) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        survey s = {kernel, seen, false};
        reach(&s, kernel->function);
        if (s.calls_by_pointer)
            HW_EACH_FUNCTION (function, ir)
                if (has_address_taken(function))
                    reach(&s, function);
        kernel->site = hw_ir_site(ir, kernel->function, 0, 0, 0);
    }
}

static LLVMValueRef invariant_load(hw_ir *ir, LLVMTypeRef type, LLVMValueRef pointer) {
    LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, pointer, "");
    hw_ir_mark_invariant(ir, load);
    return load;
}

static void load_arguments(hw_ir *ir, LLVMValueRef kernel, LLVMValueRef thread) {
    hw_ir_after(ir, NULL, thread);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, i));
        LLVMValueRef index = hw_ir_u64(ir, i), all = LLVMGetParam(thread, HW_THREAD_ARGUMENTS);
        LLVMValueRef place = invariant_load(
            ir, ir->pointer, LLVMBuildGEP2(ir->builder, ir->pointer, all, &index, 1, ""));
        LLVMReplaceAllUsesWith(LLVMGetParam(kernel, i), passed_type(kernel, i, "byref")
                                                            ? hw_ir_coerce(ir, place, type)
                                                            : invariant_load(ir, type, place));
    }
}

void hw_ir_make_thread(hw_ir *ir, hw_ir_kernel *kernel) {
    LLVMTypeRef parameters[] = {ir->pointer, ir->i32, ir->i32, ir->pointer};
    LLVMValueRef thread = kernel->thread =
        LLVMAddFunction(ir->module, "hw.thread", LLVMFunctionType(ir->i32, parameters, 4, 0));
    LLVMSetLinkage(thread, LLVMInternalLinkage);
    hw_ir_always_inline(ir, thread);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(kernel->function));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(thread, block);
    }
    LLVMPositionBuilderAtEnd(ir->builder,
                             LLVMAppendBasicBlockInContext(ir->context, kernel->function, ""));
    LLVMBuildUnreachable(ir->builder);
    load_arguments(ir, kernel->function, thread);
    g_autoptr(GPtrArray) all = hw_ir_instructions(thread);
    for (guint i = 0; i < all->len; i++) {
        LLVMValueRef at = all->pdata[i];
        if (hw_ir_calls(at, "hw_thread_index") && LLVMGetOperand(at, 0) == hw_ir_u32(ir, 0)) {
            hw_ir_replace(at, LLVMGetParam(thread, HW_THREAD_X));
        } else if (LLVMIsAReturnInst(at)) {
            hw_ir_before(ir, at);
            LLVMBuildRet(ir->builder, hw_ir_u32(ir, HW_PHASE_DONE));
            LLVMInstructionEraseFromParent(at);
        }
    }
}

static void build_phase(hw_ir *ir, const hw_ir_kernel *kernel, LLVMValueRef entry,
                        LLVMValueRef phase) {
    hw_ir_call(ir, ir->none, "hw_run_phase", kernel->thread, LLVMGetParam(entry, 0),
               LLVMGetParam(entry, 1), LLVMGetParam(entry, 2), phase,
               hw_ir_u64(ir, kernel->frame_bytes));
}

// Each phase gets a loop of its own.
static void build_phases(hw_ir *ir, const hw_ir_kernel *kernel, LLVMValueRef entry) {
    LLVMValueRef phase = hw_ir_call_with(ir, ir->i32, "hw_fixed_phase", NULL, 0);
    if (kernel->has_long_phases) {
        build_phase(ir, kernel, entry, phase);
        return;
    }
    LLVMBasicBlockRef first = LLVMAppendBasicBlockInContext(ir->context, entry, "");
    LLVMValueRef choice = LLVMBuildSwitch(ir->builder, phase, first, kernel->barriers->len);
    for (guint i = 1; i <= kernel->barriers->len; i++) {
        LLVMBasicBlockRef later = LLVMAppendBasicBlockInContext(ir->context, entry, "");
        LLVMAddCase(choice, hw_ir_u32(ir, i), later);
        LLVMPositionBuilderAtEnd(ir->builder, later);
        build_phase(ir, kernel, entry, hw_ir_u32(ir, i));
        LLVMBuildRetVoid(ir->builder);
    }
    LLVMPositionBuilderAtEnd(ir->builder, first);
    build_phase(ir, kernel, entry, hw_ir_u32(ir, 0));
}

static LLVMValueRef build_entry(hw_ir *ir, const hw_ir_kernel *kernel) {
    LLVMTypeRef parameters[] = {ir->pointer, ir->i32, ir->i32};
    g_autofree char *name = g_strconcat(kernel->name, ".entry", NULL);
    LLVMValueRef entry = hw_ir_new_function(ir, name, LLVMFunctionType(ir->none, parameters, 3, 0));
    if (kernel->waits)
        hw_ir_call(ir, ir->i32, hw_ir_name(kernel->thread), LLVMGetParam(entry, 0),
                   LLVMGetParam(entry, 1), hw_ir_u32(ir, 0), LLVMConstNull(ir->pointer));
    else if (kernel->barriers->len)
        build_phases(ir, kernel, entry);
    else
        hw_ir_call(ir, ir->none, "hw_run_row", kernel->thread, LLVMGetParam(entry, 0),
                   LLVMGetParam(entry, 1), LLVMGetParam(entry, 2));
    LLVMBuildRetVoid(ir->builder);
    return entry;
}

// Every field of the runtime's tables has 64 bits, so a table is one flat structure.
static LLVMValueRef table_of(hw_ir *ir, GPtrArray *fields) {
    LLVMValueRef table = hw_ir_private(
        ir, LLVMConstStructInContext(ir->context, (LLVMValueRef *)fields->pdata, fields->len, 0));
    LLVMSetAlignment(table, 8);
    return table;
}

static void add_fields(GPtrArray *table, const LLVMValueRef *fields) {
    for (; *fields; fields++)
        g_ptr_array_add(table, *fields);
}

#define ADD_ROW(table, ...) add_fields(table, (LLVMValueRef[]){__VA_ARGS__, NULL})

static LLVMValueRef size_of_variable(hw_ir *ir, LLVMValueRef variable) {
    return hw_ir_u64(ir, LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(variable)));
}

static void add_kernel(hw_ir *ir, GPtrArray *table, const hw_ir_kernel *kernel) {
    g_autoptr(GPtrArray) sizes = g_ptr_array_new();
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++) {
        LLVMTypeRef type = passed_type(kernel->function, i, "byref");
        type = type ? type : LLVMTypeOf(LLVMGetParam(kernel->function, i));
        ADD_ROW(sizes, hw_ir_u64(ir, hw_ir_size(ir, type)));
    }
    for (guint i = 0; i < kernel->shared->len; i++) {
        LLVMValueRef variable = kernel->shared->pdata[i];
        ADD_ROW(shared, hw_ir_string(ir, hw_ir_name(variable)),
                hw_ir_u64(ir, GPOINTER_TO_SIZE(g_hash_table_lookup(ir->slots, variable))),
                size_of_variable(ir, variable));
    }
    ADD_ROW(table, hw_ir_string(ir, kernel->name), build_entry(ir, kernel), kernel->site,
            table_of(ir, sizes), table_of(ir, shared), hw_ir_u64(ir, sizes->len),
            hw_ir_u64(ir, kernel->shared->len), hw_ir_u64(ir, kernel->max_threads),
            hw_ir_u64(ir, kernel->waits), hw_ir_u64(ir, kernel->from_library),
            hw_ir_u64(ir, kernel->barriers->len), hw_ir_u64(ir, kernel->frame_bytes),
            hw_ir_u64(ir, kernel->uniform_bytes), table_of(ir, kernel->barriers));
}

static void add_variables(hw_ir *ir, GPtrArray *table) {
    HW_EACH_GLOBAL (variable, ir) {
        const char *name = hw_ir_name(variable);
        if (LLVMIsDeclaration(variable) || hw_ir_space(variable) == HW_SPACE_SHARED ||
            g_str_has_prefix(name, "hw.") || g_str_has_prefix(name, "llvm."))
            continue;
        // Merged constants would overlap.
        LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr);
        LLVMValueRef place = g_hash_table_lookup(ir->places, variable);
        bool constant =
            LLVMIsGlobalConstant(variable) || hw_ir_space(variable) == HW_SPACE_CONSTANT;
        ADD_ROW(table, hw_ir_string(ir, name), LLVMConstPointerCast(variable, ir->pointer),
                size_of_variable(ir, variable), place ? place : LLVMConstNull(ir->pointer),
                hw_ir_u64(ir, constant));
    }
}

// It runs before the constructor with which the host code asks for the module.
static void register_at_start(hw_ir *ir, LLVMValueRef module) {
    LLVMValueRef start = hw_ir_new_function(ir, "hw.start", LLVMFunctionType(ir->none, NULL, 0, 0));
    hw_ir_call(ir, ir->none, "hw_emu_register_module", module);
    LLVMBuildRetVoid(ir->builder);
    LLVMValueRef pointer = hw_ir_private(ir, start);
    LLVMSetSection(pointer, ".init_array.00101");
    LLVMSetAlignment(pointer, 8);
    LLVMValueRef kept = LLVMConstArray2(ir->pointer, &pointer, 1);
    LLVMValueRef used = LLVMAddGlobal(ir->module, LLVMTypeOf(kept), "llvm.used");
    LLVMSetInitializer(used, kept);
    LLVMSetLinkage(used, LLVMAppendingLinkage);
    LLVMSetSection(used, "llvm.metadata");
}

void hw_ir_export(hw_ir *ir) {
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autoptr(GPtrArray) module = g_ptr_array_new();
    add_variables(ir, variables);
    EACH_KERNEL (kernel, ir)
        add_kernel(ir, kernels, kernel);
    ADD_ROW(module, hw_ir_u64(ir, HW_ABI_VERSION), hw_ir_string(ir, ir->job->key),
            hw_ir_u64(ir, ir->job->lanes), hw_ir_u64(ir, ir->job->amd),
            hw_ir_u64(ir, ir->job->observed), table_of(ir, kernels), table_of(ir, variables),
            hw_ir_u64(ir, ir->kernels->len),
            hw_ir_u64(ir, variables->len / (sizeof(hw_variable) / sizeof(uint64_t))));
    register_at_start(ir, table_of(ir, module));
}
