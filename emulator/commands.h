// clang's command lines. Each result is a new array of strings that ends with the source file.
#ifndef HW_EMULATOR_COMMANDS_H
#define HW_EMULATOR_COMMANDS_H

#include "base/toolchain.h"
#include "emulator/emulator.h"

// The GPU that wave64 or wave32 stands for.

// A file of emulator/device to bitcode, and one of emulator/api to an object.
GPtrArray *hw_command_for_model(const char *name);
GPtrArray *hw_command_for_api(hw_device device, const char *name);

// A file without device code to an object.
GPtrArray *hw_command_for_plain(const hw_program *program, const hw_unit *unit);

// The two passes over a GPU source, and the key that ties their products together.
typedef struct {
    GPtrArray *host, *device;
    char *key;
} hw_gpu_commands;

bool hw_commands_for_gpu(const hw_program *program, const hw_unit *unit, hw_gpu_commands *commands,
                         GError **error);

#endif
