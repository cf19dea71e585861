// The commands of the program. Each takes its own name as argv[0] and returns the exit status.
#ifndef HW_CLI_COMMANDS_H
#define HW_CLI_COMMANDS_H

enum {
    HW_EXIT_OK = 0,
    HW_EXIT_FINDINGS = 1, // something was not ported, differs, or was kept
    HW_EXIT_TROUBLE = 2,  // wrong usage or an I/O failure
};

#endif
