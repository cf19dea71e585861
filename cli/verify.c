#include "cli/commands.h"

#include "base/texts.h"
#include "cli/program_options.h"
#include "emulator/gpus.h"
#include "verify/suite.h"

#include <string.h>

static const char help[] =
    "Usage: hipwright verify FILE... [--port FILE]... [OPTION...] [-- ARGUMENT...]\n"
    "       hipwright verify DIR... [--build COMMAND] [--run COMMAND]... [OPTION...]\n"
    "\n"
    "Runs a CUDA program and its port, as wave64 and as wave32, with no GPU, and compares device\n"
    "memory after every launch and copy to the host, what they print and write, and the exit\n"
    "status. Exits with 0 if the port agrees, and with 1 if it differs or could not be verified.\n"
    "\n"
    "A folder is copied for each device and built there, with 'hipwright cc' as its nvcc.\n"
    "\n"
    "Options:\n"
    "  --build COMMAND     builds a folder; by default CMake or make, or else each .cu file in it\n"
    "                      is a program\n"
    "  --run COMMAND       starts what is to be compared; give it once for each test. By default\n"
    "                      each program that the build has made. pytest and ctest get a verdict\n"
    "                      for each of their cases\n"
    "  --each              each FILE is a program of its own\n"
    "  --shard I/N         take every Nth test from the Ith on, counting from 1; implies --each\n"
    "  --port FILE         a HIP file of a port made elsewhere; name each of its files\n"
    "  --device wave64|wave32\n"
    "                      compare only this one\n"
    "  --arch GPU          the same, and as on this GPU; give one of each width at most:\n"
    "                      " HW_EMULATED_GPUS "\n"
    "  --tolerance [TYPE=]X\n"
    "                      let floating-point values, or those of one TYPE, differ by this share;\n"
    "                      by default each has the tolerance of its own computation\n"
    "  --absolute X        values this close also agree\n"
    "  --stdin FILE        what each run reads; nothing by default\n"
    "  --show-output       let the programs print, to standard error\n"
    "  --report FILE       also write FILE.json, FILE.html, or JUnit's FILE.xml\n"
    "%s"
    "\n"
    "Examples:\n"
    "  hipwright verify reduce.cu --port reduce.hip -- 1000\n"
    "  hipwright verify . --build make --run './solver 64' --run './solver 100' --shard 1/2\n"
    "  hipwright verify . --build 'pip install --no-build-isolation .' --run 'pytest tests'\n";

enum {
    PORT = HW_OWN_OPTION,
    DEVICE,
    ARCH,
    TOLERANCE,
    ABSOLUTE,
    INPUT,
    SHOW_OUTPUT,
    REPORT,
    BUILD,
    RUN,
    EACH,
    SHARD
};

static const struct option options[] = {
    {"port", required_argument, NULL, PORT},
    {"device", required_argument, NULL, DEVICE},
    {"arch", required_argument, NULL, ARCH},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"absolute", required_argument, NULL, ABSOLUTE},
    {"stdin", required_argument, NULL, INPUT},
    {"show-output", no_argument, NULL, SHOW_OUTPUT},
    {"report", required_argument, NULL, REPORT},
    {"build", required_argument, NULL, BUILD},
    {"run", required_argument, NULL, RUN},
    {"each", no_argument, NULL, EACH},
    {"shard", required_argument, NULL, SHARD},
    {0},
};

static const char compare_help[] =
    "Usage: hipwright compare ORIGINAL PORT [OPTION...]\n"
    "\n"
    "Compares two traces of 'hipwright record', and names the first launch that differs. Exits "
    "with 0\n"
    "if they agree, and with 1 if they differ or could not be compared.\n"
    "\n"
    "Options:\n"
    "  --tolerance [TYPE=]X, --absolute X, --report FILE\n"
    "                      as for 'hipwright verify'\n"
    "\n"
    "Example:\n"
    "  hipwright compare nvidia.trace amd.trace --report vendors.xml\n";

static const struct option compare_options[] = {
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"absolute", required_argument, NULL, ABSOLUTE},
    {"report", required_argument, NULL, REPORT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const char *take_shard(hw_suite *s, const char *value) {
    g_auto(GStrv) parts = g_strsplit(value, "/", 2);
    s->each = true;
    return g_strv_length(parts) == 2 &&
                   g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &s->shards, NULL) &&
                   g_ascii_string_to_unsigned(parts[0], 10, 1, s->shards, &s->shard, NULL)
               ? NULL
               : "give I/N, with I from 1 to N";
}

static const char *take_device(hw_suite *s, const char *value) {
    hw_device device;
    if (!hw_device_named(value, &device) || device == HW_CUDA)
        return "give wave64 or wave32";
    s->chosen[device] = true;
    return NULL;
}

static const char *take_gpu(hw_suite *s, const char *value) {
    static bool has_gpu[HW_DEVICE_COUNT];
    hw_device device;
    const char *complaint = hw_emulate_gpu(value, &device);
    if (complaint || has_gpu[device])
        return complaint ?: "one run takes one GPU of each width";
    s->chosen[device] = has_gpu[device] = true;
    return NULL;
}

static const char *take_tolerance(hw_tolerance *tolerance, const char *value) {
    const char *equals = strchr(value, '=');
    g_autofree char *type = equals ? g_strndup(value, equals - value) : NULL;
    double amount;
    if (!hw_parse_amount(equals ? equals + 1 : value, &amount))
        return "give a number such as 1e-5";
    const char *complaint = "the types are half, bf16, float and double";
    for (hw_real real = 0; real < HW_REAL_COUNT; real++)
        if (!type || g_str_equal(type, hw_real_names[real]))
            tolerance->relative[real] = amount, tolerance->is_given[real] = true, complaint = NULL;
    return complaint;
}

static const char *take(void *state, int option, const char *value) {
    hw_suite *s = state;
    switch (option) {
    case PORT:
        hw_add(s->ports, value);
        return hw_is_unit_name(value) ? NULL : "give a source file";
    case DEVICE:
        return take_device(s, value);
    case ARCH:
        return take_gpu(s, value);
    case TOLERANCE:
        return take_tolerance(&s->tolerance, value);
    case ABSOLUTE:
        return hw_parse_amount(value, &s->tolerance.absolute) ? NULL : "give a number such as 1e-5";
    case INPUT:
        g_free(s->input);
        s->comparison.input = s->input = g_strdup(value);
        return g_file_test(value, G_FILE_TEST_IS_REGULAR)
                   ? NULL
                   : "give a file, which each run can read anew";
    case SHOW_OUTPUT:
        s->comparison.shows_output = true;
        return NULL;
    case REPORT:
        hw_add(s->reports, value);
        return g_str_has_suffix(value, ".json") || g_str_has_suffix(value, ".xml") ||
                       g_str_has_suffix(value, ".html")
                   ? NULL
                   : "the name must end in .json, .xml or .html";
    case BUILD:
        if (s->build)
            return "join the commands with &&";
        s->build = g_strdup(value);
        return *value ? NULL : "give a command";
    case RUN:
        hw_add(s->runs, value);
        return *value ? NULL : "give a command";
    case EACH:
        s->each = true;
        return NULL;
    case SHARD:
        return take_shard(s, value);
    default:
        return "it is an option of run";
    }
}

static const char *find_misuse(const hw_suite *s) {
    const hw_emulation *e = s->emulation;
    if (e->folders->len && e->sources->len)
        return "give either files or folders";
    if (!e->folders->len && !e->sources->len)
        return "name the program's source files";
    if (!e->folders->len && (s->build || s->runs->len))
        return "--build and --run need the project's folder";
    return s->ports->len && (e->folders->len || s->each) ? "--port belongs to one program's files"
                                                         : NULL;
}

int hw_compare_command(int argc, char **argv, hw_log *log) {
    g_auto(hw_emulation) emulation;
    g_auto(hw_suite) suite;
    hw_emulation_init(&emulation, log);
    hw_suite_init(&suite, &emulation);
    optind = 0;
    for (int c, index = 0; (c = getopt_long(argc, argv, ":h", compare_options, &index)) != -1;) {
        if (c == '?' || c == ':')
            return hw_bad_option(log, c, argv);
        if (c == 'h')
            return hw_result(log, "%s", compare_help);
        const char *complaint = take(&suite, c, optarg);
        if (complaint)
            return hw_misuse(log, "--%s %s: %s", compare_options[index].name, optarg, complaint);
    }
    suite.traces = (const char *const *)argv + optind;
    return argc - optind == 2 ? hw_suite_run(&suite)
                              : hw_misuse(log, "name two traces, the original's first");
}

int hw_verify_command(int argc, char **argv, hw_log *log) {
    g_auto(hw_emulation) emulation;
    g_auto(hw_suite) suite;
    hw_emulation_init(&emulation, log);
    hw_suite_init(&suite, &emulation);
    emulation.takes_folders = true;
    int status = hw_emulation_parse(&emulation, argc, argv,
                                    &(hw_emulating_command){help, options, take, &suite});
    if (status != HW_PROCEED)
        return status;
    return find_misuse(&suite) ? hw_misuse(log, "%s", find_misuse(&suite)) : hw_suite_run(&suite);
}
