// The parser of PTX in both spellings, and the rules that write C++ from it.
#include "hipify/rules/ptx.h"

static void port(const char *text, size_t size) {
    g_autoptr(GArray) statements = hw_ptx_parse(text, HW_PTX_OF_SOURCE);
    g_autoptr(GString) code = g_string_new(NULL);
    hw_ptx_port port = {.operand_count = (int)(size % 16), .is_volatile = size % 2, .code = code};
    hw_is_ptx(statements);
    hw_port_ptx(&port, statements);
    // A port keeps its line numbers.
    g_assert_true(port.problem || !strpbrk(code->str, "\r\n"));
    g_free(port.problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    port(text, size);
    g_array_unref(hw_ptx_parse(text, HW_PTX_OF_LLVM));
    return 0;
}
