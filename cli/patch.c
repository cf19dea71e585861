#include "cli/commands.h"

#include "cli/console.h"

int hw_patch_command(int argc G_GNUC_UNUSED, char **argv) {
    return hw_misuse(argv[0], "not built yet");
}
