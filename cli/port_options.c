#include "cli/port_options.h"

#include "port/depfile.h"
#include "reports/port_reports.h"

#include <getopt.h>

static const char common_help[] =
    "  --include GLOB     take only the files that match, and the headers that they include\n"
    "  --exclude GLOB     leave out the files and folders that match\n"
    "  -I DIR             look for the program's own headers in DIR too\n"
    "  --rocm X.Y         the oldest release to port for; names that it lacks are reported\n"
    "                     (default: ROCm 6 and 7, with the names of the newest)\n"
    "  --cuda-arch N      port the branches that nvcc takes for this __CUDA_ARCH__ (default 800)\n"
    "  --warp 32|native   keep warps at 32 lanes (default), or use the hardware's width\n"
    "  --layout LAYOUT    same (default); torch for an extension of the installed PyTorch;\n"
    "                     torch-v1 or torch-v2 for a generation of its names\n"
    "  --map FILE         add names, or override ours\n"
    "  --patches DIR      apply the patch series in DIR\n"
    "  --report FILE      write the findings as .json, .sarif or .html too\n"
    "  -j N               threads (default: one per processor)\n"
    "  -q, --quiet        no progress line and no summary\n";

enum { LONG_ONLY = 256, IN_PLACE, FORCE, COMPILE };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"include-dir", required_argument, NULL, 'I'},
    {"jobs", required_argument, NULL, 'j'},
    {"include", required_argument, NULL, LONG_ONLY},
    {"exclude", required_argument, NULL, LONG_ONLY},
    {"rocm", required_argument, NULL, LONG_ONLY},
    {"cuda-arch", required_argument, NULL, LONG_ONLY},
    {"warp", required_argument, NULL, LONG_ONLY},
    {"layout", required_argument, NULL, LONG_ONLY},
    {"map", required_argument, NULL, LONG_ONLY},
    {"patches", required_argument, NULL, LONG_ONLY},
    {"depfile", required_argument, NULL, LONG_ONLY},
    {"report", required_argument, NULL, LONG_ONLY},
    {"in-place", no_argument, NULL, IN_PLACE},
    {"force", no_argument, NULL, FORCE},
    {"compile", no_argument, NULL, COMPILE},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int read_options(hw_request *request, int argc, char **argv, const char *help, hw_log *log) {
    bool in_place = false, has_output = false;
    optind = 0;
    for (int c, row = 0; (c = getopt_long(argc, argv, ":o:I:j:qh", options, &row)) != -1;) {
        if (c == '?' || c == ':')
            return hw_bad_option(log, c, argv);
        if (c == 'h')
            return hw_result(log, help, common_help);
        for (row = c == LONG_ONLY ? row : 0; options[row].val != c;)
            row++;
        if (optarg && hw_request_take(request, options[row].name, optarg, log) != HW_PROCEED)
            return HW_EXIT_TROUBLE;
        in_place |= c == IN_PLACE;
        has_output |= c == 'o';
        request->force |= c == FORCE;
        request->compile |= c == COMPILE;
        request->quiet |= c == 'q';
    }
    if (in_place && has_output)
        return hw_misuse(log, "give either -o or --in-place");
    request->destination = in_place ? HW_IN_PLACE : request->destination;
    return HW_PROCEED;
}

int hw_request_parse(hw_request *request, int argc, char **argv, const char *help, hw_log *log) {
    int status = read_options(request, argc, argv, help, log);
    if (status != HW_PROCEED)
        return status;
    for (int i = optind; i < argc; i++)
        g_ptr_array_add(request->sources, g_strdup(argv[i]));
    if (request->sources->len)
        return HW_PROCEED;
    if (!g_file_test(HW_PROJECT_FILE, G_FILE_TEST_EXISTS))
        return hw_misuse(log, "name the files or folders to port, or write a " HW_PROJECT_FILE);
    // The command line is read again, so that it overrides the project.
    hw_request_clear(request);
    hw_request_init(request);
    request->project = HW_PROJECT_FILE;
    return hw_read_project(request, HW_PROJECT_FILE, log)
               ? read_options(request, argc, argv, help, log)
               : HW_EXIT_TROUBLE;
}

// The depfile comes after the reports, since it must know whether they failed.
int hw_port_and_report(const hw_request *request, hw_log *log) {
    if (!hw_check_reports(request->reports, log))
        return HW_EXIT_TROUBLE;
    g_auto(hw_port_run) run = hw_port(request, log);
    hw_write_reports(&run);
    if (run.inputs)
        hw_write_depfile(run.inputs, run.queue);
    hw_summarize(&run);
    return hw_exit_status(log);
}
