// The exit statuses of the program, and its version.
#ifndef HW_BASE_STATUS_H
#define HW_BASE_STATUS_H

enum {
    HW_PROCEED = -1, // no exit status: the options are in order, and the work can start
    HW_EXIT_OK = 0,
    HW_EXIT_FINDINGS = 1, // something was not ported, differs, or was kept
    HW_EXIT_TROUBLE = 2,  // wrong usage or an I/O failure
};

#define HW_VERSION "0.1.0"

#endif
