// The commands of the program. Each takes its own name as argv[0] and returns the exit status.
#ifndef HW_CLI_COMMANDS_H
#define HW_CLI_COMMANDS_H

enum {
    HW_EXIT_OK = 0,
    HW_EXIT_FINDINGS = 1, // something was not ported, differs, or was kept
    HW_EXIT_TROUBLE = 2,  // wrong usage or an I/O failure
};

#define HW_VERSION "0.1.0"

int hw_translate_command(int argc, char **argv);
int hw_check_command(int argc, char **argv);
int hw_clean_command(int argc, char **argv);
int hw_patch_command(int argc, char **argv);
int hw_cc_command(int argc, char **argv);
int hw_run_command(int argc, char **argv);
int hw_verify_command(int argc, char **argv);
int hw_explain_command(int argc, char **argv);
int hw_doctor_command(int argc, char **argv);

// The program under another tool's name. These take its whole command line.
int hw_as_nvcc(int argc, char **argv);
int hw_as_hipify_perl(int argc, char **argv);
int hw_as_hipify_clang(int argc, char **argv);
int hw_as_hipify_cli(int argc, char **argv);

#endif
