#include "cli/commands.h"

#include "cli/console.h"

int hw_cc_command(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}

int hw_as_nvcc(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}
