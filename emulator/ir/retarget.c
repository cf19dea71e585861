#include "emulator/ir/retarget.h"

#include "base/errors.h"
#include "emulator/ir/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static const char triple[] = "x86_64-unknown-linux-gnu";

// Vendors' libraries draw warnings for their triples, which do not matter once all is x86.
static void collect_error(LLVMDiagnosticInfoRef diagnostic, void *errors) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    g_string_append_printf(errors, "%s\n", text);
    LLVMDisposeMessage(text);
}

static void note_failure(hw_ir *ir, char *message) {
    g_string_append_printf(ir->errors, "%s\n", message);
    LLVMDisposeMessage(message);
}

static LLVMTargetMachineRef create_machine(LLVMCodeGenOptLevel level) {
    static gsize initialized;
    if (g_once_init_enter(&initialized)) {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
        LLVMInitializeX86AsmParser();
        g_once_init_leave(&initialized, 1);
    }
    return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), triple, "x86-64-v3", "", level,
                                   LLVMRelocPIC, LLVMCodeModelDefault);
}

// A library is read lazily, so that only the functions in use cost time.
static LLVMModuleRef load(hw_ir *ir, const char *path, bool lazily) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module = NULL;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        g_string_append_printf(ir->errors, "%s: ", path);
        note_failure(ir, message);
    } else if (lazily) {
        LLVMGetBitcodeModuleInContext2(ir->context, buffer, &module);
    } else {
        LLVMParseBitcodeInContext2(ir->context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
    }
    return module;
}

static bool link_in(hw_ir *ir, const char *const *paths) {
    for (; *paths; paths++) {
        LLVMModuleRef library = load(ir, *paths, true);
        if (!library || LLVMLinkModules2(ir->module, library))
            return false;
    }
    return true;
}

static void run_passes(hw_ir *ir, LLVMTargetMachineRef machine, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(ir->module, passes, machine, options);
    if (failure)
        g_error("%s", LLVMGetErrorMessage(failure));
    LLVMDisposePassBuilderOptions(options);
}

static bool is_kernel(LLVMValueRef function) {
    static const char mark[] = "hw-kernel";
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, mark,
                                         sizeof mark - 1) != NULL;
}

static void make_local(LLVMValueRef global, LLVMLinkage linkage) {
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, linkage);
}

// Leaves external only what the host may ask for by name: kernels, and variables that it can set.
static void internalize(hw_ir *ir, bool keep_exports) {
    HW_EACH_FUNCTION (function, ir) {
        if (!LLVMIsDeclaration(function))
            make_local(function, keep_exports && is_kernel(function) ? LLVMExternalLinkage
                                                                     : LLVMInternalLinkage);
        else
            LLVMSetVisibility(function, LLVMDefaultVisibility);
    }
    HW_EACH_GLOBAL (global, ir) {
        if (LLVMIsDeclaration(global) || g_str_has_prefix(hw_ir_name(global), "llvm."))
            continue;
        bool exported =
            LLVMIsExternallyInitialized(global) && hw_ir_space(global) != HW_SPACE_SHARED;
        if (exported)
            LLVMSetGlobalConstant(global, 0);
        make_local(global, keep_exports && exported ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
    for (LLVMValueRef a = LLVMGetFirstGlobalAlias(ir->module); a; a = LLVMGetNextGlobalAlias(a)) {
        LLVMSetVisibility(a, LLVMDefaultVisibility);
        LLVMSetLinkage(a, LLVMInternalLinkage);
    }
}

static void define_constant(hw_ir *ir, const char *name, uint64_t value) {
    LLVMValueRef global = LLVMGetNamedGlobal(ir->module, name);
    if (!global || !LLVMIsDeclaration(global))
        return;
    LLVMSetInitializer(global, LLVMConstInt(LLVMGlobalGetValueType(global), value, 0));
    LLVMSetGlobalConstant(global, 1);
    make_local(global, LLVMInternalLinkage);
}

// The settings with which hipcc links AMD's libraries by default.
static void define_settings(hw_ir *ir) {
    bool wide = ir->job->lanes == 64;
    define_constant(ir, "__oclc_ISA_version", ir->job->isa_version);
    define_constant(ir, "__oclc_ABI_version", 500);
    define_constant(ir, "__oclc_wavefrontsize64", wide);
    define_constant(ir, "__oclc_wavefrontsize_log2", wide ? 6 : 5);
    define_constant(ir, "__oclc_correctly_rounded_sqrt32", 1);
    define_constant(ir, "__oclc_daz_opt", 0);
    define_constant(ir, "__oclc_finite_only_opt", 0);
    define_constant(ir, "__oclc_unsafe_math_opt", 0);
    define_constant(ir, "hw_lane_count", ir->job->lanes);
}

static void drop_gpu_metadata(hw_ir *ir) {
    static const char *const lists[] = {"llvm.compiler.used", "llvm.used",
                                        "llvm.global.annotations"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (LLVMGetNamedGlobal(ir->module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(ir->module, lists[i]));
    LLVMSetModuleInlineAsm2(ir->module, "", 0);
}

static void drop_target(LLVMValueRef function) {
    static const char *const names[] = {"target-cpu",
                                        "target-features",
                                        "tune-cpu",
                                        "frame-pointer",
                                        "denormal-fp-math",
                                        "denormal-fp-math-f32",
                                        "min-legal-vector-width"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        hw_ir_drop_attribute(function, LLVMAttributeFunctionIndex, names[i]);
}

// What held for a GPU's function no longer does once it reads the state of an emulated thread.
static void drop_promises(LLVMValueRef function_or_call) {
    static const char *const promises[] = {"memory", "speculatable", "nosync",  "willreturn",
                                           "nofree", "mustprogress", "strictfp"};
    for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
        hw_ir_drop_attribute(function_or_call, LLVMAttributeFunctionIndex, promises[i]);
}

static void make_ordinary(hw_ir *ir, LLVMValueRef function) {
    static const char threshold[] = "function-inline-threshold";
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    drop_promises(function);
    hw_ir_drop_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    hw_ir_drop_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(ir->context, threshold, sizeof threshold - 1, "800", 3));
    // Other threads write through restricted pointers while this one waits.
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        hw_ir_drop_attribute(function, i + 1, "noalias");
    g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++)
        if (LLVMIsACallInst(instructions->pdata[i])) {
            LLVMSetInstructionCallConv(instructions->pdata[i], LLVMCCallConv);
            drop_promises(instructions->pdata[i]);
        }
}

// Only an original is tried with other rounding.
static bool is_blurred(const hw_ir *ir) {
    return ir->job->observed && !ir->job->amd;
}

// Leaves a module for x86 that holds the program's kernels and what they reach.
static bool adopt(hw_ir *ir, LLVMTargetMachineRef machine) {
    drop_gpu_metadata(ir);
    if (is_blurred(ir))
        hw_ir_note_rounding(ir);
    if (!link_in(ir, ir->job->vendor_libraries))
        return false;
    drop_gpu_metadata(ir);
    LLVMSetTarget(ir->module, triple);
    LLVMSetModuleDataLayout(ir->module, ir->layout);
    hw_ir_find_kernels(ir);
    internalize(ir, true);
    HW_EACH_FUNCTION (function, ir)
        drop_target(function);
    run_passes(ir, machine, "globaldce");
    HW_EACH_FUNCTION (function, ir)
        if (!LLVMGetIntrinsicID(function))
            make_ordinary(ir, function);
    return true;
}

static void prepare_models(hw_ir *ir, const char *prefix) {
    HW_EACH_FUNCTION (function, ir) {
        drop_target(function);
        if (!LLVMIsDeclaration(function) && g_str_has_prefix(hw_ir_name(function), prefix))
            hw_ir_always_inline(ir, function);
    }
    define_settings(ir);
}

// Replaces what only a GPU can do, then inlines and simplifies without moving any wait or access.
static bool lower(hw_ir *ir, LLVMTargetMachineRef machine) {
    hw_ir_fix_arithmetic(ir);
    g_autoptr(GPtrArray) calls = hw_ir_find_calls(ir);
    if (!link_in(ir, ir->job->models))
        return false;
    prepare_models(ir, "hw_");
    hw_ir_lower_calls(ir, calls);
    internalize(ir, true);
    run_passes(ir, machine, "globaldce");
    hw_ir_inline_waits(ir);
    run_passes(ir, machine,
               "function(sroa,early-cse,simplifycfg),"
               "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce,"
               "function(sroa,sccp,adce,simplifycfg,loop-simplify)");
    return true;
}

static void instrument(hw_ir *ir) {
    hw_ir_skip_argument_copies(ir);
    HW_EACH_FUNCTION (function, ir) {
        if (LLVMIsDeclaration(function))
            continue;
        hw_ir_order_waits(ir, function);
        hw_ir_check_accesses(ir, function);
        if (is_blurred(ir))
            hw_ir_blur_results(ir, function);
    }
    hw_ir_place_sites(ir);
    hw_ir_survey_kernels(ir);
    LLVMStripModuleDebugInfo(ir->module);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    for (guint i = 0; i < ir->kernels->len; i++) {
        hw_ir_make_thread(ir, &g_array_index(ir->kernels, hw_ir_kernel, i));
        hw_ir_split_into_phases(ir, &g_array_index(ir->kernels, hw_ir_kernel, i));
    }
    hw_ir_move_variables(ir);
    hw_ir_export(ir);
}

static bool link_hooks(hw_ir *ir) {
    if (!link_in(ir, (const char *[]){ir->job->hooks, NULL}))
        return false;
    HW_EACH_FUNCTION (function, ir) {
        const char *name = hw_ir_name(function);
        drop_target(function);
        if (!LLVMIsDeclaration(function) && g_str_has_prefix(name, "hw_") &&
            strcmp(name, "hw_lanes_with") != 0)
            hw_ir_always_inline(ir, function);
        if (!g_str_has_prefix(name, "hw_fixed_"))
            continue;
        g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            if (LLVMIsALoadInst(instructions->pdata[i]))
                hw_ir_mark_invariant(ir, instructions->pdata[i]);
    }
    define_settings(ir);
    internalize(ir, false);
    return true;
}

// Optimizing such a module would take longer than any run of it is likely to: it is a library's
// hundreds of instantiations, or a kernel that is unrolled beyond what LLVM handles in linear time.
static bool is_vast(const hw_ir *ir) {
    enum { MOST_BLOCKS = 8000 };
    size_t blocks = 0;
    HW_EACH_FUNCTION (function, ir)
        blocks += LLVMCountBasicBlocks(function);
    return blocks > MOST_BLOCKS;
}

static void emit(hw_ir *ir, LLVMTargetMachineRef machine, const char *output) {
    char *message = NULL;
    if (LLVMVerifyModule(ir->module, LLVMReturnStatusAction, &message)) {
        note_failure(ir, message);
        return;
    }
    LLVMDisposeMessage(message);
    // The second round inlines a kernel into the loop that was handed its address. Bounds leave
    // that loop at once, before other passes sink them into branches that they could not leave.
    run_passes(ir, machine,
               "always-inline,always-inline,globaldce,function(early-cse,loop-mssa(licm))");
    bool is_hasty = is_vast(ir);
    run_passes(ir, machine,
               is_hasty            ? "function(sroa,instsimplify,simplifycfg,adce)"
               : ir->job->observed ? "default<O1>"
                                   : "default<O2>");
    LLVMTargetMachineRef writer =
        create_machine(is_hasty ? LLVMCodeGenLevelLess : LLVMCodeGenLevelDefault);
    if (LLVMTargetMachineEmitToFile(writer, ir->module, output, LLVMObjectFile, &message))
        note_failure(ir, message);
    LLVMDisposeTargetMachine(writer);
}

static void clear_kernel(void *kernel) {
    g_free(((hw_ir_kernel *)kernel)->name);
    g_ptr_array_unref(((hw_ir_kernel *)kernel)->shared);
    g_ptr_array_unref(((hw_ir_kernel *)kernel)->barriers);
}

static void start(hw_ir *ir, LLVMTargetMachineRef machine) {
    LLVMContextRef context = ir->context = LLVMContextCreate();
    ir->builder = LLVMCreateBuilderInContext(context);
    ir->layout = LLVMCreateTargetDataLayout(machine);
    ir->none = LLVMVoidTypeInContext(context);
    ir->i1 = LLVMInt1TypeInContext(context);
    ir->i8 = LLVMInt8TypeInContext(context);
    ir->i32 = LLVMInt32TypeInContext(context);
    ir->i64 = LLVMInt64TypeInContext(context);
    ir->pointer = LLVMPointerTypeInContext(context, 0);
    ir->kernels = g_array_new(false, true, sizeof(hw_ir_kernel));
    g_array_set_clear_func(ir->kernels, clear_kernel);
    ir->strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ir->slots = g_hash_table_new(NULL, NULL);
    ir->places = g_hash_table_new(NULL, NULL);
    ir->errors = g_string_new(NULL);
    LLVMContextSetDiagnosticHandler(context, collect_error, ir->errors);
}

static void finish(hw_ir *ir) {
    g_array_unref(ir->kernels);
    g_hash_table_unref(ir->strings);
    g_hash_table_unref(ir->slots);
    g_hash_table_unref(ir->places);
    g_string_free(ir->errors, true);
    LLVMDisposeBuilder(ir->builder);
    LLVMDisposeTargetData(ir->layout);
    LLVMContextDispose(ir->context);
}

bool hw_retarget(const hw_retarget_job *job, const char *output, GError **error) {
    LLVMTargetMachineRef machine = create_machine(LLVMCodeGenLevelDefault);
    hw_ir ir = {.job = job};
    start(&ir, machine);
    ir.module = load(&ir, job->bitcode, false);
    bool ok = ir.module && adopt(&ir, machine) && lower(&ir, machine);
    if (ok)
        instrument(&ir);
    ok = ok && !ir.errors->len && link_hooks(&ir);
    if (ok)
        emit(&ir, machine, output);
    ok = ok && !ir.errors->len;
    if (!ok)
        g_set_error(error, HW_TOOL_ERROR, HW_TOOL_REJECTED,
                    "its device code cannot be emulated: %s", g_strchomp(ir.errors->str));
    finish(&ir);
    LLVMDisposeTargetMachine(machine);
    return ok;
}
