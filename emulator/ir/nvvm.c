// Spells NVVM's intrinsics as the PTX that they stand for, so that both share one model.
#include "emulator/ir/ptx.h"

#include <string.h>

// Each rule rewrites the name in turn. A name that ends up without operands gets all, in order.
static const struct {
    const char *pattern, *replacement;
} rules[] = {
    {"^read\\.ptx\\.sreg\\.(.*)", "mov.u64 $0, %\\1;"},
    {"(\\.p\\d+)+$", ""},
    // Types.
    {"^lohi\\.i2d$", "mov.b64 $0, {$1, $2};"},
    {"^d2i\\.lo$", "mov.b64 {$0, _}, $1;"},
    {"^d2i\\.hi$", "mov.b64 {_, $0}, $1;"},
    {"^f2tf32\\.(.*)", "cvt.\\1.tf32.f32"},
    {"^ff2(b?f16x2)\\.(.*)", "cvt.\\2.\\1.f32"},
    {"^(d|f|u?i|u?ll)2(d|f|h|bf16|u?i|u?ll)\\.(.*)", "cvt.\\3.\\2.\\1"},
    {"(?<!gen)\\.i\\b", ".s32"},
    {"(?<!gen)\\.f\\b", ".f32"},
    {"(?<!store)\\.d\\b", ".f64"},
    {"\\.h\\b", ".f16"},
    {"\\.ui\\b", ".u32"},
    {"\\.ll\\b", ".s64"},
    {"\\.ull\\b", ".u64"},
    {"\\.v2(b?f16)$", ".\\1x2"},
    {"^cvt\\.(r[nzmp])((?:\\.ftz)?\\.[su]\\d+\\.f)", "cvt.\\1i\\2"},
    // Arithmetic.
    {"^f(min|max|abs)\\b", "\\1"},
    {"^((?:min|max).*)\\.nan\\b", "\\1.NaN"},
    {"^mulhi", "mul.hi"},
    {"^sqrt\\.f32$", "sqrt.rn.f32"},
    {"^floor(.*)", "cvt.rmi\\1"},
    {"^ceil(.*)", "cvt.rpi\\1"},
    {"^trunc(.*)", "cvt.rzi\\1"},
    {"^round(.*)", "cvt.rni\\1"},
    {"^saturate(.*)", "cvt.sat\\1"},
    {"^(prmt|fns)$", "\\1.b32"},
    {"^idp([24])a\\.([su])\\.([su])$", "dp\\1a.\\g<2>32.\\g<3>32"},
    {"^fsh([lr])\\.clamp\\.i32$", "shf.\\1.clamp.b32 $0, $2, $1, $3;"},
    // Lanes and threads.
    {"^shfl\\.sync\\.(\\w+)\\.[if]32$", "shfl.sync.\\1.b32 $0, $2, $3, $4, $1;"},
    {"^shfl\\.sync\\.(\\w+)\\.[if]32p$", "shfl.sync.\\1.b32 $0|$1, $3, $4, $5, $2;"},
    {"^shfl\\.(\\w+)\\.[if]32$", "shfl.\\1.b32"},
    {"^vote\\.(\\w+)\\.sync$", "vote.sync.\\1 $0, $2, $1;"},
    {"^match\\.any\\.sync\\.i(\\d+)$", "match.any.sync.b\\1 $0, $2, $1;"},
    {"^match\\.all\\.sync\\.i(\\d+)p$", "match.all.sync.b\\1 $0|$1, $3, $2;"},
    {"^redux\\.sync\\.u(min|max)$", "redux.sync.\\1.u32"},
    {"^redux\\.sync\\.(\\w+)$", "redux.sync.\\1.s32"},
    {"^barrier\\.cta\\.sync\\.aligned\\.all$", "bar.sync.syncthreads"},
    {"^barrier\\.cta\\.red\\.(\\w+)\\.aligned\\.all$", "bar.red.\\1.syncthreads"},
    {"^barrier0\\.(\\w+)$", "bar.red.\\1.syncthreads $0, 0, $1;"},
    {"^(barrier\\..*)\\.(all|count)$", "\\1"},
    // Memory.
    {"^atomic\\.(\\w+)\\.gen\\.i\\.\\w+\\.i(\\d+)$", "atom.\\1.s\\2"},
    {"^atomic\\.(\\w+)\\.gen\\.f\\.\\w+\\.(f\\d+)$", "atom.\\1.\\2"},
    {"^(cp\\.async\\.c[ag]\\.shared\\.global)\\.(\\d+)$", "\\1 $0, $1, \\2;"},
    {"^(cp\\.async\\.c[ag]\\.shared\\.global)\\.(\\d+)\\.s$", "\\1 $0, $1, \\2, $2;"},
    {"^cp\\.async\\.(commit|wait)\\.(\\w+)$", "cp.async.\\1_\\2"},
    // Matrices.
    {"^(wmma.*)\\.stride", "\\1"},
    {"^(wmma.*\\.mma\\.\\w+\\.\\w+)\\.(bf16|tf32)$", "\\1.f32.\\2.\\2.f32"},
    {"^(wmma.*\\.mma\\.\\w+\\.\\w+)\\.([su][48])(\\.satfinite)?$", "\\1.s32.\\2.\\2.s32\\3"},
    {"^(wmma.*\\.popc\\.row\\.col)\\.b1$", "\\1.s32.b1.b1.s32"},
    {"^(wmma.*\\.mma\\.\\w+\\.\\w+)\\.f64$", "\\1.f64.f64.f64.f64"},
};

static GRegex **compiled_rules(void) {
    static GRegex **compiled;
    if (g_once_init_enter(&compiled)) {
        GRegex **all = g_new(GRegex *, G_N_ELEMENTS(rules));
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            all[i] = g_regex_new(rules[i].pattern, 0, 0, NULL);
        g_once_init_leave(&compiled, all);
    }
    return compiled;
}

static void append_operands(const hw_ir *ir, GString *text, LLVMValueRef call) {
    LLVMTypeRef type = LLVMTypeOf(call);
    bool several = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    unsigned results = several ? LLVMCountStructElementTypes(type) : type != ir->none;
    g_string_append(text, several ? " {" : " ");
    for (unsigned i = 0; i < results + LLVMGetNumArgOperands(call); i++)
        g_string_append_printf(text, "%s$%u%s", i ? ", " : "", i,
                               several && i + 1 == results ? "}" : "");
    g_string_append_c(text, ';');
}

char *hw_ir_ptx_of_intrinsic(const hw_ir *ir, LLVMValueRef call) {
    char *name = g_strdup(hw_ir_callee(call) + strlen("llvm.nvvm."));
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && !strchr(name, ';'); i++) {
        char *next =
            g_regex_replace(compiled_rules()[i], name, -1, 0, rules[i].replacement, 0, NULL);
        g_free(name);
        name = next;
    }
    GString *text = g_string_new(name);
    if (!strchr(name, ';'))
        append_operands(ir, text, call);
    g_free(name);
    return g_string_free(text, false);
}
