// Picks the command that the first argument names.
#include "cli/commands.h"

#include <glib.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static int help(int argc, char **argv);

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"help", help, "show this text, or the options of a command"},
};

static void usage(FILE *to) {
    fputs("hipwright ports CUDA to HIP.\n\nUsage: hipwright COMMAND [OPTION...]\n\n", to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-11s%s\n", commands[i].name, commands[i].summary);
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
    if (argc < 2) {
        usage(stderr);
        return HW_EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help(1, argv);
    return dispatch(argc - 1, argv + 1);
}
