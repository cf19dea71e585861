// Under separate compilation, clang renames a file's own device variable when host code first uses
// it, and kernels before that point go on with the old name, which is then undefined. So the host
// uses each variable as soon as it is declared.
#include "hipify/rules/rules.h"

void hw_port_relocatable_variables(hw_source *source) {
    if (!source->options->is_relocatable)
        return;
    const hw_token *done = NULL;
    HW_EACH_OF (token, source, "__device__ __constant__") {
        g_autoptr(GString) uses = g_string_new(NULL);
        const hw_token *end = token > done ? hw_read_device_variables(token, uses) : NULL;
        if (!end || !hw_has_whole_chains(source, hw_statement_start(token), end))
            continue;
        const char *name = uses->str + strlen(" (void)&");
        g_autofree char *function =
            g_strdup_printf(" __attribute__((unused)) static void hw_use_%.*s() {%s }",
                            (int)strcspn(name, ";"), name, uses->str);
        hw_insert_after(source, end, function);
        done = end;
    }
}
