#include "emulator/relocatable.h"

#include "base/cache.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <string.h>

#define LINK_SYMBOL "hipwright_device_link"
#define NO_EXECUTABLE_STACK ".section .note.GNU-stack, \"\", @progbits\n"

// Defines the symbol of `object` that starts with `prefix`, if it has one.
static void define(GString *assembly, const GString *object, const char *prefix,
                   const char *section, const char *body) {
    const char *name = memmem(object->str, object->len, prefix, strlen(prefix));
    if (name)
        g_string_append_printf(assembly, "%s\n.balign 8\n.weak %s\n.hidden %s\n%s:\n%s\n", section,
                               name, name, name, body);
}

// The host code refers to things with names of its own, which the vendor's device link would
// define: HIP's to a handle, and CUDA's to a function that takes a callback and the binary.
static void append_registration(GString *assembly, const char *host) {
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!g_file_get_contents(host, &contents, &size, NULL))
        return;
    const GString object = {contents, size, 0};
    define(assembly, &object, "__hip_gpubin_handle_", ".bss", ".quad 0");
    define(assembly, &object, "__cudaRegisterLinkedBinary", ".text",
           "push %rdi\nmov %rsi, %rdi\ncall __cudaRegisterFatBinary@PLT\n"
           "mov %rax, %rdi\npop %rax\njmp *%rax");
}

char *hw_carry_device_code(const char *bitcode, const char *host, GError **error) {
    g_autofree char *path = g_strescape(bitcode, NULL);
    g_autoptr(GString) assembly = g_string_new(NO_EXECUTABLE_STACK);
    g_string_append_printf(assembly,
                           ".section " HW_DEVICE_CODE_SECTION ", \"e\"\n.incbin \"%s\"\n"
                           ".data\n.hidden " LINK_SYMBOL "\n.quad " LINK_SYMBOL "\n",
                           path);
    append_registration(assembly, host);
    return hw_cache_store(assembly->str, assembly->len, ".s", error);
}

char *hw_device_link_mark(GError **error) {
    static const char assembly[] =
        NO_EXECUTABLE_STACK ".section " HW_DEVICE_LINK_SECTION ", \"a\"\n.globl " LINK_SYMBOL
                            "\n.hidden " LINK_SYMBOL "\n" LINK_SYMBOL ": .byte 0\n";
    return hw_cache_store(assembly, sizeof assembly - 1, ".s", error);
}

static void collect_error(LLVMDiagnosticInfoRef diagnostic, void *errors) {
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        g_string_append_printf(errors, "\n%s", text);
    LLVMDisposeMessage(text);
}

static LLVMModuleRef load(LLVMContextRef context, const char *path) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        LLVMParseBitcodeInContext2(context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMDisposeMessage(message);
    return module;
}

static bool write_joined(const char *scratch, const void *data, GError **error) {
    const GPtrArray *pieces = data;
    g_autoptr(GString) errors = g_string_new("the device link fails");
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, collect_error, errors);
    LLVMModuleRef joined = load(context, pieces->pdata[0]);
    bool ok = joined;
    for (guint i = 1; ok && i < pieces->len; i++) {
        LLVMModuleRef piece = load(context, pieces->pdata[i]);
        ok = piece && !LLVMLinkModules2(joined, piece);
    }
    ok = ok && LLVMWriteBitcodeToFile(joined, scratch) == 0;
    LLVMContextDispose(context);
    if (!ok)
        g_set_error_literal(error, HW_TOOL_ERROR, HW_TOOL_REJECTED, errors->str);
    return ok;
}

char *hw_join_device_code(const GPtrArray *pieces, GError **error) {
    g_autoptr(GString) key = g_string_new("joined");
    HW_EACH_TEXT (piece, pieces)
        hw_key_add_file(key, *piece);
    return hw_cache_make(key, ".bc", write_joined, pieces, error);
}
