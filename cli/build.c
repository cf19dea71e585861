#include "cli/commands.h"

#include "base/texts.h"
#include "nvcc/build.h"

#include <getopt.h>

static const char help[] =
    "Usage: hipwright build [OPTION...] -- COMMAND...\n"
    "\n"
    "Runs a project's own build so that it builds for AMD. Its nvcc, its C and C++ compilers and\n"
    "PyTorch's extension builder get ports in place of the sources, which stay as they are.\n"
    "./hipwright.json gives options, maps and patches.\n"
    "\n"
    "Options:\n"
    "  --arch GPU         build for this GPU; give it once for each (default: $HIPWRIGHT_ARCH, "
    "else\n"
    "                     the machine's, else gfx942)\n"
    "  --report FILE      write the findings as .json, .sarif or .html too\n"
    "  -q, --quiet        no summary\n"
    "\n"
    "Examples:\n"
    "  hipwright build -- make\n"
    "  hipwright build --arch gfx942 -- sh -c 'cmake -B build && cmake --build build'\n"
    "  hipwright build -- pip install --no-build-isolation .\n";

enum { ARCH = 256, REPORT };

static const struct option options[] = {
    {"arch", required_argument, NULL, ARCH},
    {"report", required_argument, NULL, REPORT},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

int hw_build_command(int argc, char **argv, hw_log *log) {
    g_autoptr(GPtrArray) command = hw_texts_new(), gpus = hw_texts_new(), reports = hw_texts_new();
    hw_build_request request = {.command = command, .gpus = gpus, .reports = reports};
    optind = 0;
    for (int c; (c = getopt_long(argc, argv, "+:qh", options, NULL)) != -1;) {
        if (c == '?' || c == ':')
            return hw_bad_option(log, c, argv);
        if (c == 'h')
            return hw_result(log, "%s", help);
        if (c == 'q')
            request.is_quiet = true;
        else
            hw_add(c == ARCH ? gpus : reports, optarg);
    }
    hw_add_list(command, (const char *const *)argv + optind);
    if (hw_read_target(&request.target, log) != HW_EXIT_OK)
        return HW_EXIT_TROUBLE;
    return command->len ? hw_build(&request, log)
                        : hw_misuse(log, "name the build's command, such as: -- make");
}
