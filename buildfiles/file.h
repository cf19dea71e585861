// What the ports of all kinds of build file share.
#ifndef HW_BUILDFILES_FILE_H
#define HW_BUILDFILES_FILE_H

#include "buildfiles/buildfiles.h"

typedef struct {
    hw_source *source;
    const hw_build_context *context;
    const char *start, *end; // of the text, without a byte order mark
    const char *newline;
    bool is_cmake;
    const char *gpu_flag; // what stands for NVIDIA's architectures; NULL where the build adds it
    bool has_fast_host;   // it gives some compiler -ffast-math
    // What the port has come to use:
    bool uses_root, uses_gpu, is_relocatable;
} hw_build_file;

void hw_build_edit(hw_build_file *file, const char *from, const char *to, const char *text);
void hw_build_warn(hw_build_file *file, const char *from, const char *to, const char *message,
                   const char *advice);

// Compiles a pattern for bytes, once for each place where this stands.
#define HW_PATTERN(text)                                                                           \
    ({                                                                                             \
        static GRegex *compiled;                                                                   \
        if (g_once_init_enter(&compiled))                                                          \
            g_once_init_leave(&compiled,                                                           \
                              g_regex_new(text, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));         \
        compiled;                                                                                  \
    })

static inline bool hw_span_has(const GRegex *pattern, const char *from, const char *to) {
    return g_regex_match_full(pattern, from, to - from, 0, 0, NULL, NULL);
}

typedef struct {
    GMatchInfo *info;
    const char *text;
    const char *from, *to; // of the match
} hw_match;

hw_match hw_first_match(const GRegex *pattern, const char *from, const char *to);
// Returns false, and frees the match, after the last one. So a loop must run to its end.
bool hw_has_match(hw_match *match);

#define HW_EACH_MATCH(match, pattern, from, to)                                                    \
    for (hw_match match = hw_first_match(pattern, from, to); hw_has_match(&match);                 \
         g_match_info_next(match.info, NULL))

void hw_port_makefile(hw_build_file *file);
void hw_port_cmake(hw_build_file *file);
void hw_port_python(hw_build_file *file);

#endif
