#include "cli/commands.h"

#include "cli/port_options.h"
#include "compat/stand_ins.h"

static const char help[] =
    "Usage: hipwright translate SRC... -o DIR     port into DIR\n"
    "       hipwright translate SRC... --in-place keep the originals for 'hipwright clean'\n"
    "       hipwright translate FILE              port to standard output\n"
    "       hipwright translate                   as ./hipwright.json says\n"
    "\n"
    "A folder's contents, or a file with the local headers that it includes, go into DIR. File\n"
    "names stay, and other files are copied. A second run writes only what has changed.\n"
    "\n"
    "Options:\n"
    "  -o DIR             the output folder\n"
    "  --in-place         replace the sources\n"
    "  --force            replace files that were edited by hand, or that hipwright did not write\n"
    "  --depfile FILE     list the files that the output depends on, for Make or Ninja\n"
    "%s"
    "\n"
    "Examples:\n"
    "  hipwright translate src -o hip && hipcc hip/main.cu\n"
    "  hipwright translate . -o hip --exclude build --exclude 'third_party/*'\n"
    "  hipwright translate kernels/scan.cu -I include -o hip --rocm 6.2\n";

int hw_translate_command(int argc, char **argv, hw_log *log) {
    if (hw_has_hipify_cli_flags(argv))
        return hw_as_hipify_cli(argc, argv, log);
    g_auto(hw_request) request;
    hw_request_init(&request);
    int status = hw_request_parse(&request, argc, argv, help, log);
    if (status != HW_PROCEED)
        return status;
    if (request.compile)
        return hw_misuse(log, "--compile belongs to 'hipwright check'");
    if (request.destination == HW_TO_STDOUT &&
        (request.sources->len > 1 || g_file_test(request.sources->pdata[0], G_FILE_TEST_IS_DIR)))
        return hw_misuse(log, "a folder or several files need -o DIR or --in-place");
    request.is_editable = true;
    return hw_port_and_report(&request, log);
}
