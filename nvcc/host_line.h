// The command line of gcc or clang, as far as porting must understand it.
#ifndef HW_NVCC_HOST_LINE_H
#define HW_NVCC_HOST_LINE_H

#include "flags/arguments.h"

typedef enum {
    HW_HOST_FLAG,    // or the value of one
    HW_HOST_SOURCE,  // C or C++
    HW_HOST_INPUT,   // any other file
    HW_HOST_RESULT,  // says what to make, and where: -c, -E, -o FILE
    HW_HOST_DEPENDS, // asks for a rule for make
    HW_HOST_LANGUAGE,
} hw_host_role;

typedef struct {
    char *text;
    hw_host_role role;
    char *language; // of a source: c, c++, c-header or c++-header
} hw_host_word;

typedef struct {
    GArray *words;     // hw_host_word, with response files read and no real toolkit's headers
    hw_nvcc_plan plan; // its macros, include folders, pre-includes and sources; see `goal`
    bool has_inputs;
} hw_host_line;

// `arguments` follow the name of `compiler`. The plan's goal is HW_GOAL_LINK or HW_GOAL_COMPILE.
void hw_host_line_parse(hw_host_line *line, const char *compiler, const char *const *arguments);
void hw_host_line_clear(hw_host_line *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_host_line, hw_host_line_clear)

#endif
