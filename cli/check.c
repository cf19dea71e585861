#include "cli/commands.h"

#include "cli/port_options.h"

static const char help[] =
    "Usage: hipwright check SRC... [--compile]\n"
    "\n"
    "Gives the findings of 'hipwright translate', and writes nothing. With no SRC it checks what\n"
    "./hipwright.json names.\n"
    "\n"
    "Options:\n"
    "  --compile          also compile each port with hipcc, for $HIPWRIGHT_ARCH or gfx942\n"
    "%s"
    "\n"
    "Examples:\n"
    "  hipwright check src\n"
    "  ROCM_PATH=/opt/rocm-6.4.0 hipwright check src -I include --compile --rocm 6.4\n";

int hw_check_command(int argc, char **argv, hw_log *log) {
    g_auto(hw_request) request;
    hw_request_init(&request);
    int status = hw_request_parse(&request, argc, argv, help, log);
    request.destination = HW_NOWHERE;
    return status == HW_PROCEED ? hw_port_and_report(&request, log) : status;
}
