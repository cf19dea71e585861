// Both readers of PTX: the translator's, with the rules that write C++ from it, and the emulator's.
#include "hipify/rules/ptx.h"

#include <stdint.h>

// The two readers give their own types the same names, so one file cannot include both headers.
GPtrArray *hw_ir_ptx_parse(const char *text);

static void port(const char *text, size_t size) {
    g_autoptr(GArray) statements = hw_ptx_split(text);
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
    GPtrArray *statements = hw_ir_ptx_parse(text);
    if (statements)
        g_ptr_array_unref(statements);
    return 0;
}
