// nvcc's options, one by one: what arguments.c and options.c share.
#ifndef HW_FLAGS_OPTIONS_H
#define HW_FLAGS_OPTIONS_H

#include "flags/arguments.h"

typedef struct {
    const hw_nvcc_line *line;
    hw_nvcc_plan *plan;
    GPtrArray *unknown;    // options that may yet be forwarded
    int arch, listed_arch; // by the last -arch, and the best of -gencode
    unsigned depth, files; // of options files
    size_t bytes;
} hw_nvcc_parser;

// Sets the plan's error, unless it has one.
void hw_nvcc_fail(hw_nvcc_parser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Takes the option that starts the `count` words into the plan. Returns how many words that has
// used up: none if the first is no option of nvcc.
size_t hw_nvcc_take_option(hw_nvcc_parser *parser, const char *const *words, size_t count);

// Reads the words of a file as if they stood on the command line.
void hw_nvcc_read_file(hw_nvcc_parser *parser, const char *path);

// The __CUDA_ARCH__ that the options so far amount to.
int hw_nvcc_arch(const hw_nvcc_parser *parser);

// Frees the values that options have stored as they were given.
void hw_nvcc_free_texts(hw_nvcc_plan *plan);

#endif
