#include "cli/commands.h"

#include "cli/console.h"

int hw_as_hipify_perl(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}

int hw_as_hipify_clang(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}

int hw_as_hipify_cli(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}
