// What the commands that port a tree share.
#ifndef HW_CLI_PORT_OPTIONS_H
#define HW_CLI_PORT_OPTIONS_H

#include "port/request.h"

// Reads a command line, over ./hipwright.json if it names no sources. Returns HW_PROCEED, or the
// exit status after the help or a complaint. The common options go where `help` has %s.
int hw_request_parse(hw_request *request, int argc, char **argv, const char *help, hw_log *log);

// Ports, writes the reports and the depfile, and sums up. Returns the exit status.
int hw_port_and_report(const hw_request *request, hw_log *log);

#endif
