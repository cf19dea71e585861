// The commands of the program. Each takes its own name as argv[0] and returns the exit status.
#ifndef HW_CLI_COMMANDS_H
#define HW_CLI_COMMANDS_H

#include "base/log.h"

int hw_translate_command(int argc, char **argv, hw_log *log);
int hw_check_command(int argc, char **argv, hw_log *log);
int hw_clean_command(int argc, char **argv, hw_log *log);
int hw_patch_command(int argc, char **argv, hw_log *log);
int hw_build_command(int argc, char **argv, hw_log *log);
int hw_run_command(int argc, char **argv, hw_log *log);
int hw_verify_command(int argc, char **argv, hw_log *log);
int hw_record_command(int argc, char **argv, hw_log *log);
int hw_compare_command(int argc, char **argv, hw_log *log);
int hw_explain_command(int argc, char **argv, hw_log *log);
int hw_doctor_command(int argc, char **argv, hw_log *log);

#endif
