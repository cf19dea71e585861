#include "cli/commands.h"

#include "base/texts.h"
#include "cleaner/products.h"
#include "cli/program_options.h"
#include "emulator/gpus.h"
#include "emulator/runtime/channel.h"
#include "nvcc/build.h"
#include "nvcc/environment.h"

#include <signal.h>

static const char help[] =
    "Usage: hipwright run [--device cuda|wave64|wave32] FILE... [OPTION...] [-- ARGUMENT...]\n"
    "       hipwright run [--device cuda|wave64|wave32] [OPTION...] -- COMMAND...\n"
    "\n"
    "Builds a CUDA program for this machine's processors and runs it: as it is (cuda), or ported,\n"
    "on an emulated gfx942 (wave64) or RDNA GPU (wave32). A .hip file is not translated.\n"
    "The exit status is the program's, or 66 for a race, 69 for something that is not modelled,\n"
    "70 for a fault in a kernel and 124 when the time is up.\n"
    "\n"
    "With no file it runs a command, whose builds are for that device and whose PyTorch has it.\n"
    "\n"
    "Options:\n"
    "  --device cuda|wave64|wave32\n"
    "                      what to run as; cuda by default\n"
    "  --arch GPU          run the port as on this GPU, in place of --device:\n"
    "                      " HW_EMULATED_GPUS "\n"
    "  --hip               all files are HIP already, whatever their names\n"
    "  --races             report conflicting accesses; slower, and on one processor\n"
    "  --seed N            pick another legal schedule\n"
    "  --threads N         run blocks on N processors instead of all\n"
    "  -o FILE             write the executable, and do not run it\n"
    "  --shared, -c        with -o: write a shared library, or one object, instead\n"
    "%s"
    "\n"
    "Examples:\n"
    "  hipwright run --device wave64 main.cu kernels.cu -I include -- 1000\n"
    "  hipwright run --device wave64 -- python -m pytest tests\n";

enum { DEVICE = HW_OWN_OPTION, ARCH, HIP, RACES, SEED, THREADS, SHARED };

static const struct option options[] = {
    {"device", required_argument, NULL, DEVICE},
    {"arch", required_argument, NULL, ARCH},
    {"hip", no_argument, NULL, HIP},
    {"races", no_argument, NULL, RACES},
    {"seed", required_argument, NULL, SEED},
    {"threads", required_argument, NULL, THREADS},
    {"shared", no_argument, NULL, SHARED},
    {0},
};

typedef struct {
    hw_program *program;
    hw_run_options *run;
    bool are_hip;
    char *output;
    bool has_device;
    hw_device of_gpu; // HW_CUDA if no GPU was named
} settings;

static const char *take(void *state, int option, const char *value) {
    settings *s = state;
    guint64 number = 0;
    switch (option) {
    case DEVICE:
        s->has_device = true;
        return hw_device_named(value, &s->program->device)
                   ? NULL
                   : "the devices are cuda, wave64 and wave32";
    case ARCH:
        return hw_emulate_gpu(value, &s->of_gpu);
    case SEED:
        return g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &s->run->seed, NULL)
                   ? NULL
                   : "give a whole number";
    case THREADS:
        g_ascii_string_to_unsigned(value, 10, 1, 256, &number, NULL);
        return (s->run->threads = number) ? NULL : "give a number from 1 to 256";
    case 'o':
        g_free(s->output);
        s->output = g_strdup(value);
        return hw_is_unit_name(value) ? "that is the name of a source file" : NULL;
    case 'c':
    case SHARED:
        s->program->product = option == 'c' ? HW_OBJECT : HW_SHARED_LIBRARY;
        return NULL;
    default:
        *(option == HIP ? &s->are_hip : &s->program->observed) = true;
        return NULL;
    }
}

static int execute(const char *executable, const hw_run_options *run, hw_log *log) {
    g_autoptr(GError) error = NULL;
    int status = hw_emulator_run(executable, run, &error);
    if (status < 0)
        return hw_trouble(log, "%s", error->message);
    if (status == HW_STATUS_TIMEOUT && run->timeout > 0)
        hw_say(log, "hipwright: the program timed out after %g seconds\n", run->timeout);
    else if (status == 128 + SIGSEGV || status == 128 + SIGBUS || status == 128 + SIGILL ||
             status == 128 + SIGFPE)
        hw_say(log, "hipwright: the host code crashed: %s\n", g_strsignal(status - 128));
    return status;
}

static int build_and_run(const hw_emulation *emulation, const settings *s) {
    hw_log *log = emulation->log;
    int status = hw_emulation_prepare(emulation, emulation->sources, s->are_hip, s->program);
    if (status == HW_EXIT_FINDINGS)
        hw_say(log, "hipwright: the port has errors, so it was not built\n");
    if (status != HW_EXIT_OK)
        return status;
    g_autofree char *product = NULL;
    if ((status = hw_build_emulated(s->program, NULL, true, &product, log)) != HW_EXIT_OK)
        return status;
    return s->output ? hw_copy_product(log, s->output, product, s->program->product != HW_OBJECT)
                     : execute(product, &emulation->run, log);
}

static int run_command(const hw_emulation *e, const settings *s) {
    if (s->output || s->are_hip || s->program->observed || e->compile_flags->len || e->all_are_gpu)
        return hw_misuse(e->log, "a command takes only --device, --arch, --seed, --threads, "
                                 "--warp, --rocm and --timeout");
    g_autoptr(GPtrArray) command = hw_texts_new(), none = hw_texts_new();
    g_autofree char *flags = hw_porting_flags(&e->porting.options);
    g_autofree char *all = g_strconcat(g_getenv("NVCC_APPEND_FLAGS") ?: "", flags, NULL);
    hw_add_list(command, e->run.arguments);
    g_setenv("NVCC_APPEND_FLAGS", all, true);
    g_setenv(HW_DEVICE_VARIABLE, hw_device_names[s->program->device], true);
    hw_build_request request = {command, none, none, .run = &e->run, .is_quiet = true};
    return hw_read_target(&request.target, e->log) ?: hw_build(&request, e->log);
}

int hw_run_command(int argc, char **argv, hw_log *log) {
    g_auto(hw_emulation) emulation;
    g_auto(hw_program) program;
    hw_emulation_init(&emulation, log);
    hw_program_init(&program, HW_CUDA);
    settings s = {&program, &emulation.run, false, NULL, false, HW_CUDA};
    int status = hw_emulation_parse(&emulation, argc, argv,
                                    &(hw_emulating_command){help, options, take, &s});
    if (status == HW_PROCEED && s.of_gpu && s.has_device && s.of_gpu != program.device)
        status = hw_misuse(log, "that GPU is a %s, and no %s", hw_device_names[s.of_gpu],
                           hw_device_names[program.device]);
    program.device = s.of_gpu ?: program.device;
    if (status == HW_PROCEED && !emulation.sources->len && !emulation.link_inputs->len)
        status = run_command(&emulation, &s);
    if (g_getenv(HW_CHANNEL_VARIABLE))
        program.observed = program.same_clock = true;
    if (status == HW_PROCEED && program.product != HW_EXECUTABLE && !s.output)
        status = hw_misuse(log, "--shared and -c need -o FILE");
    if (status == HW_PROCEED)
        status = build_and_run(&emulation, &s);
    g_free(s.output);
    return status;
}
