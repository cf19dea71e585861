// Picks the command that the first argument names.
#include "cli/commands.h"

#include "base/cache_space.h"
#include "cli/console.h"
#include "compat/stand_ins.h"
#include "nvcc/nvcc.h"
#include "nvcc/toolkit.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <string.h>

static int help(int argc, char **argv, hw_log *log);

static const struct {
    const char *name;
    int (*run)(int argc, char **argv, hw_log *log);
    const char *summary;
} commands[] = {
    {"translate", hw_translate_command, "port CUDA files or folders to HIP"},
    {"check", hw_check_command, "report what would not port, and write nothing"},
    {"clean", hw_clean_command, "remove what was generated, or restore originals"},
    {"patch", hw_patch_command, "keep hand edits of a port as a series of patches"},
    {"build", hw_build_command, "run a project's own build, for AMD"},
    {"cc", hw_as_nvcc, "stand in for nvcc"},
    {"run", hw_run_command, "run a CUDA program, or its port, with no GPU"},
    {"verify", hw_verify_command, "compare a program with its port, with no GPU"},
    {"record", hw_record_command, "trace a program's launches and results, on a GPU or with none"},
    {"compare", hw_compare_command, "name the first launch at which two traces differ"},
    {"explain", hw_explain_command, "say what a diagnostic means, or what a CUDA name becomes"},
    {"doctor", hw_doctor_command, "show which compilers and libraries this machine has"},
    {"help", help, "show this text, or the options of a command"},
};

static const struct {
    const char *name;
    int (*run)(int argc, char **argv, hw_log *log);
} other_names[] = {
    {"nvcc", hw_as_nvcc},
    {"hipify-perl", hw_as_hipify_perl},
    {"hipify-clang", hw_as_hipify_clang},
    {"hipify_cli.py", hw_as_hipify_cli},
};

static char *usage(void) {
    GString *text =
        g_string_new("hipwright ports CUDA to HIP.\n\nUsage: hipwright COMMAND [OPTION...]\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-11s%s\n", commands[i].name, commands[i].summary);
    g_string_append(
        text,
        "\nExamples:\n"
        "  hipwright build -- make             build a CUDA project for AMD\n"
        "  hipwright translate src -o hip      port a folder\n"
        "  hipwright translate kernel.cu       print one file's port\n"
        "  hipwright check src --compile       see whether the port would build\n"
        "\nExit status: 0 all is well; 1 findings; 2 wrong usage or an I/O failure.\n"
        "'hipwright COMMAND --help' lists a command's options; --version prints the version.\n");
    return g_string_free(text, false);
}

static int dispatch(int argc, char **argv, hw_log *log) {
    g_autofree char *command = g_strconcat("hipwright ", argv[0], NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0) {
            g_auto(hw_log) own = hw_log_new(command, log->listener);
            int status = commands[i].run(argc, argv, &own);
            return own.has_lost_result ? HW_EXIT_TROUBLE : status;
        }
    return hw_misuse(log, "'%s' is not a command", argv[0]);
}

static int help(int argc, char **argv, hw_log *log) {
    log->command = "hipwright";
    if (argc > 1 && strcmp(argv[1], "help") != 0)
        return dispatch(2, (char *[]){argv[1], "--help", NULL}, log);
    g_autofree char *text = usage();
    return hw_result(log, "%s", text);
}

static int run(int argc, char **argv, hw_log *log) {
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (strcmp(program_invocation_short_name, other_names[i].name) == 0)
            return other_names[i].run(argc, argv, log);
    if (argc < 2) {
        g_autofree char *text = usage();
        hw_say(log, "%s", text);
        return HW_EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help(1, argv, log);
    if (strcmp(argv[1], "--version") == 0)
        return hw_result(log, "hipwright " HW_VERSION "\n");
    if (strcmp(argv[1], HW_HOST_COMMAND) == 0)
        return hw_as_host_compiler(argc - 1, argv + 1, log);
    if (strcmp(argv[1], HW_NVRTC_COMMAND) == 0)
        return hw_as_nvrtc(log);
    return dispatch(argc - 1, argv + 1, log);
}

int main(int argc, char **argv) {
    hw_reserve_streams();
    setlocale(LC_CTYPE, "");
    // Tokens take and free megabytes for each file. Keeping them spares the page faults.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 32 << 20);
    g_auto(hw_log) log = hw_log_new("hipwright", hw_console);
    int status = run(argc, argv, &log);
    g_autoptr(GError) error = NULL;
    if (!hw_cache_trim(&error))
        hw_note(&log, "%s", error->message);
    hw_erase_progress();
    return status;
}
