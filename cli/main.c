// Picks the command that the first argument names.
#include "cli/commands.h"

#include <errno.h>
#include <glib.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static int help(int argc, char **argv);

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"translate", hw_translate_command, "port CUDA files or folders to HIP"},
    {"check", hw_check_command, "report what would not port, and write nothing"},
    {"clean", hw_clean_command, "remove what was generated, or restore originals"},
    {"patch", hw_patch_command, "keep hand edits of a port as a series of patches"},
    {"cc", hw_cc_command, "stand in for nvcc"},
    {"run", hw_run_command, "run a CUDA program, or its port, with no GPU"},
    {"verify", hw_verify_command, "compare a program with its port, with no GPU"},
    {"explain", hw_explain_command, "say what a diagnostic means, or what a CUDA name becomes"},
    {"doctor", hw_doctor_command, "show which compilers and libraries this machine has"},
    {"help", help, "show this text, or the options of a command"},
};

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} other_names[] = {
    {"nvcc", hw_as_nvcc},
    {"hipify-perl", hw_as_hipify_perl},
    {"hipify-clang", hw_as_hipify_clang},
    {"hipify_cli.py", hw_as_hipify_cli},
};

static void usage(FILE *to) {
    fputs("hipwright ports CUDA to HIP.\n\nUsage: hipwright COMMAND [OPTION...]\n\n", to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-11s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  hipwright translate src -o hip      port a folder\n"
          "  hipwright translate kernel.cu       print one file's port\n"
          "  hipwright check src --compile       see whether the port would build\n"
          "\nExit status: 0 all is well; 1 findings; 2 wrong usage or an I/O failure.\n"
          "'hipwright COMMAND --help' lists a command's options; --version prints the version.\n",
          to);
}

static int dispatch(int argc, char **argv) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    fprintf(stderr, "hipwright: '%s' is not a command; see 'hipwright --help'\n", argv[0]);
    return HW_EXIT_TROUBLE;
}

static int help(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "help") != 0)
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    usage(stdout);
    return HW_EXIT_OK;
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "");
    // Tokens take and free megabytes for each file. Keeping them spares the page faults.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 32 << 20);
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (strcmp(program_invocation_short_name, other_names[i].name) == 0)
            return other_names[i].run(argc, argv);
    if (argc < 2) {
        usage(stderr);
        return HW_EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help(1, argv);
    if (strcmp(argv[1], "--version") == 0) {
        puts("hipwright " HW_VERSION);
        return HW_EXIT_OK;
    }
    return dispatch(argc - 1, argv + 1);
}
