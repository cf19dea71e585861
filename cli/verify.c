#include "cli/commands.h"

#include "cli/console.h"
#include "cli/emulating.h"
#include "emulator/cache.h"
#include "emulator/verify/verify.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: hipwright verify FILE... [--port FILE]... [OPTION...] [-- ARGUMENT...]\n"
    "\n"
    "Runs a CUDA program and its port, as wave64 and as wave32, with no GPU, and compares device\n"
    "memory after every launch and copy to the host, and the exit status. Exits with 0 if the "
    "port\n"
    "agrees, and with 1 if it differs or could not be verified.\n"
    "\n"
    "Options:\n"
    "  --port FILE         a HIP file of a port made elsewhere; name each of its files\n"
    "  --device NAME       compare only wave64, or only wave32\n"
    "  --tolerance [TYPE=]X\n"
    "                      the relative tolerance of floating point, or of one TYPE; by default\n"
    "                      half=4e-3, bf16=3e-2, float=1e-4 and double=1e-9\n"
    "  --absolute X        values this close also agree\n"
    "  --stdin FILE        what each run reads; nothing by default\n"
    "  --show-output       let the programs print, to standard error\n"
    "  --report FILE       also write FILE.json, or JUnit's FILE.xml\n"
    "%s"
    "\n"
    "Example:\n"
    "  hipwright verify reduce.cu --port reduce.hip -- 1000\n";

enum { PORT = HW_OWN_OPTION, DEVICE, TOLERANCE, ABSOLUTE, INPUT, SHOW_OUTPUT, REPORT };

static const struct option options[] = {
    {"port", required_argument, NULL, PORT},
    {"device", required_argument, NULL, DEVICE},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"absolute", required_argument, NULL, ABSOLUTE},
    {"stdin", required_argument, NULL, INPUT},
    {"show-output", no_argument, NULL, SHOW_OUTPUT},
    {"report", required_argument, NULL, REPORT},
    {0},
};

typedef struct {
    GPtrArray *ports, *reports, *inputs;
    bool chosen[HW_DEVICE_COUNT]; // none means both
    hw_comparison comparison;
    hw_verification *verification;
} settings;

static const char *take_tolerance(hw_tolerance *tolerance, const char *value) {
    const char *equals = strchr(value, '=');
    g_autofree char *type = equals ? g_strndup(value, equals - value) : NULL;
    double amount;
    if (!hw_parse_amount(equals ? equals + 1 : value, &amount))
        return "give a number such as 1e-5";
    const char *complaint = "the types are half, bf16, float and double";
    for (hw_real real = 0; real < HW_REAL_COUNT; real++)
        if (!type || g_str_equal(type, hw_real_names[real]))
            tolerance->relative[real] = amount, complaint = NULL;
    return complaint;
}

static const char *take(void *state, int option, const char *value) {
    settings *s = state;
    switch (option) {
    case PORT:
        hw_add(s->ports, value);
        return hw_is_unit_name(value) ? NULL : "give a source file";
    case DEVICE:
        s->chosen[g_str_equal(value, "wave64") ? HW_WAVE64 : HW_WAVE32] = true;
        return g_str_equal(value, "wave64") || g_str_equal(value, "wave32")
                   ? NULL
                   : "give wave64 or wave32";
    case TOLERANCE:
        return take_tolerance(&s->verification->tolerance, value);
    case ABSOLUTE:
        return hw_parse_amount(value, &s->verification->tolerance.absolute)
                   ? NULL
                   : "give a number such as 1e-5";
    case INPUT:
        hw_add(s->inputs, value);
        s->comparison.input = s->inputs->pdata[s->inputs->len - 1];
        return g_file_test(value, G_FILE_TEST_IS_REGULAR)
                   ? NULL
                   : "give a file, which each run can read anew";
    case SHOW_OUTPUT:
        s->comparison.shows_output = true;
        return NULL;
    case REPORT:
        hw_add(s->reports, value);
        return g_str_has_suffix(value, ".json") || g_str_has_suffix(value, ".xml")
                   ? NULL
                   : "the name must end in .json or .xml";
    default:
        return "it is an option of run";
    }
}

static bool is_chosen(const settings *s, hw_device device) {
    return s->chosen[device] || !(s->chosen[HW_WAVE64] || s->chosen[HW_WAVE32]);
}

static void give_up(settings *s, const char *reason) {
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (is_chosen(s, device))
            hw_decide(&s->verification->ports[device], HW_NOT_VERIFIED, "%s", reason);
}

// Returns the exit status so far; the executable goes into `built`, which owns it.
static int build(settings *s, hw_program *program, hw_device device, GPtrArray *built) {
    program->device = device;
    program->observed = program->same_clock = true;
    g_autoptr(GError) error = NULL;
    char *executable = hw_emulator_build(program, &error);
    if (!executable)
        return hw_build_failure(program, error);
    g_ptr_array_add(built, executable);
    s->comparison.executables[device] = executable;
    return HW_EXIT_OK;
}

// Leaves without an executable the ports that are decided already.
static int build_all(const hw_emulation *emulation, settings *s, GPtrArray *built) {
    g_auto(hw_program) original;
    g_auto(hw_program) port;
    hw_program_init(&original, HW_CUDA);
    hw_program_init(&port, HW_WAVE64);
    int status = hw_emulation_prepare(emulation, emulation->sources, false, &original);
    if (status == HW_EXIT_OK)
        status = hw_emulation_prepare(emulation, s->ports->len ? s->ports : emulation->sources,
                                      s->ports->len, &port);
    if (status == HW_EXIT_FINDINGS)
        give_up(s, "the translation has errors");
    if (status == HW_EXIT_OK && (status = build(s, &original, HW_CUDA, built)) == HW_EXIT_FINDINGS)
        give_up(s, "clang cannot build the original");
    for (hw_device device = HW_WAVE64; status == HW_EXIT_OK && device < HW_DEVICE_COUNT; device++) {
        int outcome = is_chosen(s, device) ? build(s, &port, device, built) : HW_EXIT_OK;
        if (outcome == HW_EXIT_FINDINGS)
            hw_decide(&s->verification->ports[device], HW_NOT_VERIFIED, "the port does not build");
        else
            status = outcome;
    }
    return status;
}

static int report(const settings *s, const char *program) {
    g_autofree char *text = hw_report_as_text(s->verification);
    fputs(text, stdout);
    for (guint i = 0; i < s->reports->len; i++) {
        const char *path = s->reports->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autofree char *contents =
            (g_str_has_suffix(path, ".json") ? hw_report_as_json
                                             : hw_report_as_junit)(s->verification, program);
        if (!g_file_set_contents(path, contents, -1, &error))
            return hw_trouble(NULL, "%s", error->message);
    }
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (is_chosen(s, device) && s->verification->ports[device].verdict != HW_AGREES)
            return HW_EXIT_FINDINGS;
    return HW_EXIT_OK;
}

static int verify(const hw_emulation *emulation, settings *s) {
    g_autoptr(GPtrArray) built = hw_texts_new();
    if (build_all(emulation, s, built) == HW_EXIT_TROUBLE)
        return HW_EXIT_TROUBLE;
    g_autoptr(GError) error = NULL;
    s->comparison.run = emulation->run;
    if (built->len > 1 && !hw_verify(&s->comparison, s->verification, &error))
        return hw_trouble(NULL, "%s", error->message);
    return report(s, emulation->sources->pdata[0]);
}

int hw_verify_command(int argc, char **argv) {
    g_auto(hw_emulation) emulation;
    g_auto(hw_verification) verification;
    hw_emulation_init(&emulation);
    hw_verification_init(&verification);
    g_autoptr(GPtrArray) ports = hw_texts_new();
    g_autoptr(GPtrArray) reports = hw_texts_new();
    g_autoptr(GPtrArray) inputs = hw_texts_new();
    settings s = {
        .ports = ports, .reports = reports, .inputs = inputs, .verification = &verification};
    int status = hw_emulation_parse(&emulation, argc, argv,
                                    &(hw_emulating_command){help, options, take, &s});
    if (status == HW_PROCEED && !emulation.sources->len)
        return hw_misuse(argv[0], "name the program's source files");
    return status == HW_PROCEED ? verify(&emulation, &s) : status;
}
