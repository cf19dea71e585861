// A piece of PTX becomes a function of its own, which takes the address of every operand and
// register. Inlining and promotion to SSA then leave plain code.
#include "emulator/ir/ptx.h"

#include "base/arrays.h"
#include "base/texts.h"

#include <string.h>

struct hw_ptx_compiler {
    hw_ir *ir;
    LLVMValueRef function, caller;
    GPtrArray *cells;      // the caller's variables, in the order of the function's parameters
    unsigned operands;     // how many of those are $0, $1...
    GHashTable *registers; // name to the caller's variable
    GPtrArray *scopes;     // of tables from a name to its parameter, innermost last
    GHashTable *labels;
    unsigned next_declared;
    char *refusal; // the first thing that is not modelled
};

static void refuse(hw_ptx_compiler *c, const char *kind, const char *name) {
    if (!c->refusal)
        c->refusal = g_strdup_printf("the PTX %s '%s'", kind, name);
}

static LLVMValueRef find_register(hw_ptx_compiler *c, const char *name) {
    LLVMValueRef parameter = NULL;
    for (guint i = c->scopes->len; i-- && !parameter;)
        parameter = g_hash_table_lookup(c->scopes->pdata[i], name);
    return parameter;
}

static LLVMValueRef cell_of(hw_ptx_compiler *c, const hw_ptx_operand *operand) {
    if (operand->kind == HW_PTX_ARGUMENT && operand->integer < c->operands)
        return LLVMGetParam(c->function, operand->integer);
    return operand->kind == HW_PTX_NAME ? find_register(c, operand->text) : NULL;
}

static LLVMValueRef special_register(hw_ptx_compiler *c, const char *name) {
    g_autofree char *model = g_strconcat("hw_register_", name + (name[0] == '%'), NULL);
    if (LLVMGetNamedFunction(c->ir->module, g_strdelimit(model, ".", '_')))
        return hw_ir_call_with(c->ir, c->ir->i64, model, NULL, 0);
    refuse(c, "register or symbol", name);
    return hw_ir_u64(c->ir, 0);
}

static uint64_t literal_bits(const hw_ptx_operand *operand, uint32_t type) {
    union {
        double wide;
        float single;
        uint64_t bits;
    } literal = {.bits = 0};
    if (PTX_BITS(type) == 64)
        literal.wide = operand->real;
    else if (operand->width == 32)
        literal.bits = operand->integer;
    else
        literal.single = (float)operand->real;
    return literal.bits;
}

LLVMValueRef hw_ir_ptx_read(hw_ptx_compiler *c, const hw_ptx_operand *operand, uint32_t type) {
    hw_ir *ir = c->ir;
    LLVMValueRef cell = cell_of(c, operand);
    if (cell)
        return LLVMBuildLoad2(ir->builder, ir->i64, cell, "");
    if (operand->kind == HW_PTX_NAME)
        return special_register(c, operand->text);
    if (operand->kind == HW_PTX_INTEGER)
        return hw_ir_u64(ir, operand->integer);
    if (operand->kind == HW_PTX_REAL)
        return hw_ir_u64(ir, literal_bits(operand, type));
    if (operand->kind != HW_PTX_SUM && operand->parts->len != 1) {
        refuse(c, "operand", "of this shape");
        return hw_ir_u64(ir, 0);
    }
    LLVMValueRef value = hw_ir_ptx_read(c, operand->parts->pdata[0], type);
    if (operand->kind == HW_PTX_NOT)
        return LLVMBuildNot(ir->builder, value, "");
    if (operand->kind != HW_PTX_SUM)
        return value;
    return LLVMBuildAdd(ir->builder, value, hw_ir_ptx_read(c, operand->parts->pdata[1], type), "");
}

void hw_ir_ptx_write(hw_ptx_compiler *c, const hw_ptx_operand *operand, LLVMValueRef value) {
    LLVMValueRef cell = cell_of(c, operand);
    if (cell) {
        LLVMBuildStore(c->ir->builder, value, cell);
    } else if (operand->kind == HW_PTX_PAIR) {
        hw_ir_ptx_write(c, operand->parts->pdata[0], value);
        hw_ir_ptx_write(c, operand->parts->pdata[1],
                        LLVMBuildLShr(c->ir->builder, value, hw_ir_u64(c->ir, 32), ""));
    } else if (!g_str_equal(operand->text, "_")) {
        refuse(c, "destination", operand->kind == HW_PTX_NAME ? operand->text : "of this shape");
    }
}

static LLVMBasicBlockRef new_block(hw_ptx_compiler *c) {
    return LLVMAppendBasicBlockInContext(c->ir->context, c->function, "");
}

static void continue_at(hw_ptx_compiler *c, LLVMBasicBlockRef block) {
    LLVMBuildBr(c->ir->builder, block);
    LLVMPositionBuilderAtEnd(c->ir->builder, block);
}

static bool branch(hw_ptx_compiler *c, GPtrArray *operands) {
    const hw_ptx_operand *target = operands->len == 1 ? operands->pdata[0] : NULL;
    LLVMBasicBlockRef block = target ? g_hash_table_lookup(c->labels, target->text) : NULL;
    if (block) {
        LLVMBuildBr(c->ir->builder, block);
        LLVMPositionBuilderAtEnd(c->ir->builder, new_block(c));
    }
    return block != NULL;
}

static void compile_instruction(hw_ptx_compiler *c, const hw_ptx_statement *statement) {
    hw_ir *ir = c->ir;
    LLVMBasicBlockRef after = NULL;
    if (statement->guard) {
        LLVMBasicBlockRef guarded = new_block(c);
        after = new_block(c);
        LLVMValueRef truth = hw_ir_coerce(ir, hw_ir_ptx_read(c, statement->guard, 1), ir->i1);
        LLVMBuildCondBr(ir->builder, truth, guarded, after);
        LLVMPositionBuilderAtEnd(ir->builder, guarded);
    }
    hw_ptx_name name;
    if (!hw_ir_ptx_decode(statement->name, &name) ||
        !(strcmp(name.opcode, "bra") == 0 ? branch(c, statement->operands)
                                          : hw_ir_ptx_emit(ir, c, &name, statement->operands)))
        refuse(c, "instruction", statement->name);
    if (after)
        continue_at(c, after);
}

static GHashTable *open_scope(hw_ptx_compiler *c) {
    g_ptr_array_add(c->scopes, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    return c->scopes->pdata[c->scopes->len - 1];
}

static void declare(hw_ptx_compiler *c, const hw_ptx_statement *declaration) {
    g_autoptr(GPtrArray) names = hw_ptx_declared(declaration, G_MAXUINT);
    HW_EACH_TEXT (name, names)
        g_hash_table_insert(c->scopes->pdata[c->scopes->len - 1], g_strdup(*name),
                            LLVMGetParam(c->function, c->next_declared++));
}

static void compile_statement(hw_ptx_compiler *c, const hw_ptx_statement *statement) {
    switch (statement->kind) {
    case HW_PTX_OPEN:
        open_scope(c);
        break;
    case HW_PTX_CLOSE:
        if (c->scopes->len > 1)
            g_ptr_array_set_size(c->scopes, (int)c->scopes->len - 1);
        break;
    case HW_PTX_DECLARATION:
        declare(c, statement);
        break;
    case HW_PTX_PRAGMA:
        break;
    case HW_PTX_LABEL:
        continue_at(c, g_hash_table_lookup(c->labels, statement->name));
        break;
    case HW_PTX_INSTRUCTION:
        compile_instruction(c, statement);
        break;
    }
}

static void add_cells(hw_ptx_compiler *c, unsigned count) {
    hw_ir_after(c->ir, NULL, c->caller);
    while (count--) {
        LLVMValueRef cell = LLVMBuildAlloca(c->ir->builder, c->ir->i64, "");
        g_ptr_array_add(c->cells, cell);
    }
}

// The parameters are the operands, the registers declared here, then those declared earlier.
static void begin_function(hw_ptx_compiler *c, const GArray *statements) {
    add_cells(c, c->operands);
    HW_EACH (hw_ptx_statement, statement, statements)
        if (statement->kind == HW_PTX_DECLARATION) {
            g_autoptr(GPtrArray) names = hw_ptx_declared(statement, G_MAXUINT);
            add_cells(c, names->len);
        }
    unsigned count = c->cells->len + g_hash_table_size(c->registers);
    LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = c->ir->pointer;
    c->function =
        hw_ir_new_function(c->ir, "hw.ptx", LLVMFunctionType(c->ir->none, types, count, 0));
    g_free(types);
    hw_ir_always_inline(c->ir, c->function);
    c->next_declared = c->operands;

    GHashTable *outermost = open_scope(c);
    GHashTableIter earlier;
    g_hash_table_iter_init(&earlier, c->registers);
    for (void *name, *cell; g_hash_table_iter_next(&earlier, &name, &cell);) {
        g_hash_table_insert(outermost, g_strdup(name), LLVMGetParam(c->function, c->cells->len));
        g_ptr_array_add(c->cells, cell);
    }
    HW_EACH (hw_ptx_statement, statement, statements)
        if (statement->kind == HW_PTX_LABEL &&
            !g_hash_table_insert(c->labels, statement->name, new_block(c)))
            refuse(c, "label that is defined twice,", statement->name);
}

// Registers whose scope is still open belong to the statements that follow.
static void keep_open_registers(hw_ptx_compiler *c) {
    for (guint s = 0; s < c->scopes->len; s++) {
        GHashTableIter open;
        g_hash_table_iter_init(&open, c->scopes->pdata[s]);
        for (void *name, *parameter; g_hash_table_iter_next(&open, &name, &parameter);)
            for (guint i = c->operands; i < c->cells->len; i++)
                if (LLVMGetParam(c->function, i) == parameter)
                    g_hash_table_insert(c->registers, g_strdup(name), c->cells->pdata[i]);
    }
}

static unsigned count_results(const hw_ir *ir, LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                       : type != ir->none;
}

static void pass_arguments(hw_ptx_compiler *c, LLVMValueRef call, unsigned results,
                           const int *ties) {
    hw_ir *ir = c->ir;
    for (unsigned i = 0; i + results < c->operands; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        // An immediate is pasted into the text with its sign.
        LLVMValueRef word = LLVMIsAConstantInt(argument)
                                ? LLVMBuildIntCast2(ir->builder, argument, ir->i64, 1, "")
                                : hw_ir_coerce(ir, argument, ir->i64);
        LLVMBuildStore(ir->builder, word, c->cells->pdata[results + i]);
        if (ties && ties[i] >= 0 && ties[i] < (int)results)
            LLVMBuildStore(ir->builder, word, c->cells->pdata[ties[i]]);
    }
}

static LLVMValueRef collect_results(hw_ptx_compiler *c, LLVMTypeRef type, unsigned results) {
    hw_ir *ir = c->ir;
    bool several = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    LLVMValueRef all = several ? LLVMGetUndef(type) : NULL;
    for (unsigned i = 0; i < results; i++) {
        LLVMValueRef one = LLVMBuildLoad2(ir->builder, ir->i64, c->cells->pdata[i], "");
        one = hw_ir_coerce(ir, one, several ? LLVMStructGetTypeAtIndex(type, i) : type);
        all = several ? LLVMBuildInsertValue(ir->builder, all, one, i, "") : one;
    }
    return all;
}

static void compile(hw_ptx_compiler *c, LLVMValueRef call, const GArray *statements,
                    const int *ties) {
    hw_ir *ir = c->ir;
    unsigned results = count_results(ir, LLVMTypeOf(call));
    c->operands = results + LLVMGetNumArgOperands(call);
    begin_function(c, statements);
    for (guint i = 0; i < statements->len && !c->refusal; i++)
        compile_statement(c, &g_array_index(statements, hw_ptx_statement, i));
    if (c->refusal) {
        LLVMDeleteFunction(c->function);
        hw_ir_unmodelled(ir, call, c->refusal);
        return;
    }
    LLVMBuildRetVoid(ir->builder);
    keep_open_registers(c);
    hw_ir_before(ir, call);
    pass_arguments(c, call, results, ties);
    LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(c->function), c->function,
                   (LLVMValueRef *)c->cells->pdata, c->cells->len, "");
    hw_ir_replace(call, collect_results(c, LLVMTypeOf(call), results));
}

void hw_ir_ptx_lower(hw_ir *ir, LLVMValueRef call, const char *text, const int *ties,
                     GHashTable *registers) {
    g_autoptr(GArray) statements = hw_ptx_parse(text, HW_PTX_OF_LLVM);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GPtrArray) scopes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    hw_ptx_compiler c = {.ir = ir,
                         .caller = hw_ir_function_of(call),
                         .cells = cells,
                         .registers = registers,
                         .scopes = scopes,
                         .labels = labels};
    HW_EACH (hw_ptx_statement, statement, statements)
        if (!statement->is_whole && statement->kind != HW_PTX_PRAGMA)
            refuse(&c, "statement", text);
    if (c.refusal)
        hw_ir_unmodelled(ir, call, c.refusal);
    else
        compile(&c, call, statements, ties);
    g_free(c.refusal);
}
