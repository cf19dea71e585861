// Linked into what `hipwright cc` builds, whose link line may not be hipwright's to write.
// HW_COMPARED_AS names the device if the program is built for `verify`, and is empty otherwise.
#include "emulator/runtime/channel.h"
#include "emulator/runtime/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A command that leaves its own copy of the project would compare one build with itself.
__attribute__((constructor)) static void check_build() {
    const char *wanted = getenv(HW_VERIFYING_VARIABLE);
    if (wanted && *wanted && strcmp(wanted, HW_COMPARED_AS) != 0)
        hw_emu_stop_unmodelled("a program that was built for another device, or outside verify,");
    const char *running = getenv(HW_PACKAGES_VARIABLE) ? getenv("HIPWRIGHT_DEVICE") : nullptr;
    if (running && strcmp(running, HW_BUILT_FOR) != 0)
        hw_emu_stop_unmodelled("a program or library that was built for " HW_BUILT_FOR
                               ", on another device,");
}

// Hidden, these take the program's own calls, as the linker's --wrap would.
#ifdef HW_SAME_CLOCK
#include "emulator/api/same_clock.cpp"

__asm__(".weak getpid, getrandom\n"
        ".hidden getpid, getrandom\n"
        ".pushsection .text\n"
        "getpid: jmp __wrap_getpid@PLT\n"
        "getrandom: jmp __wrap_getrandom@PLT\n"
        ".popsection");
#endif
