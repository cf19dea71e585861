// nvcc's command line, read into a plan. Nothing here touches a file or the environment.
#ifndef HW_FLAGS_ARGUMENTS_H
#define HW_FLAGS_ARGUMENTS_H

#include <glib.h>
#include <stdbool.h>

enum { HW_MAX_OPTIONS_FILES = 1000, HW_MAX_OPTIONS_DEPTH = 16, HW_MAX_OPTIONS_BYTES = 16 << 20 };

// Of two goals on a command line the later in this list wins.
typedef enum {
    HW_GOAL_LINK,
    HW_GOAL_RUN,
    HW_GOAL_ARCHIVE,
    HW_GOAL_DEVICE_LINK,
    HW_GOAL_COMPILE,
    HW_GOAL_CODE_OBJECT,
    HW_GOAL_PREPROCESS,
    HW_GOAL_DEPENDENCIES,
    HW_GOAL_TOOLKIT, // this and the rest only print
    HW_GOAL_HOST_FACTS,
    HW_GOAL_LIST_CODE,
    HW_GOAL_LIST_ARCH,
    HW_GOAL_VERSION,
    HW_GOAL_HELP,
} hw_goal;

// All strings are owned, and NULL if not given. The arrays hold strings.
typedef struct {
    hw_goal goal;
    char *error;           // why the command cannot be carried out
    GPtrArray *unhonoured; // a sentence for each option that is left without effect

    GPtrArray *sources;
    char *language; // cu, c++ or c for all sources; else their names decide
    char *output, *output_folder, *code_suffix;

    GPtrArray *macros; // -DNAME=VALUE and -UNAME, in order
    GPtrArray *include_dirs, *system_dirs, *pre_includes;
    char *standard, *optimization;
    GPtrArray *common_flags; // for host and device code, as gcc and clang spell them
    GPtrArray *gpu_flags;    // for files with device code, as clang spells them
    GPtrArray *host_flags;   // for the host compiler, which also links
    char *host_compiler;

    GPtrArray *gpus; // AMD's names, if -arch gives some
    int cuda_arch;   // the __CUDA_ARCH__ whose branches are taken
    char *cuda_arch_given, *warp, *rocm;
    bool is_relocatable, debugs_device, per_thread_stream, is_quiet;
    bool fast_math, flushes_denormals, rough_division, rough_root, never_fuses;

    bool lists_dependencies, omits_system_headers, adds_phony_targets;
    char *dependency_file, *dependency_target;

    GPtrArray *link_inputs; // objects, libraries, -lNAME, -LDIR and -Xlinker pairs, in order
    GPtrArray *archive_flags, *run_arguments;
    char *runtime, *archiver;
    bool skips_device_link;

    bool is_verbose, is_dry_run, forwards_to_compiler, forwards_to_linker;
} hw_nvcc_plan;

// Returns a file's text, which the parser frees, or NULL if it cannot be read.
typedef char *hw_file_reader(const char *path, void *context);

typedef struct {
    const char *const *arguments; // without the program's name; ends with NULL
    const char *before, *after;   // NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, or NULL
    hw_file_reader *read;         // for options files
    void *context;
} hw_nvcc_line;

// A plan with nothing in it.
void hw_nvcc_plan_init(hw_nvcc_plan *plan);

// Fills `plan`, which must be cleared afterwards. If its `error` is set, the rest says what was
// understood of the line.
void hw_nvcc_parse(const hw_nvcc_line *line, hw_nvcc_plan *plan);
void hw_nvcc_plan_clear(hw_nvcc_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_nvcc_plan, hw_nvcc_plan_clear)

typedef struct {
    const char *name;  // the short one, without its dash
    const char *value; // within the word, or NULL
    bool takes_next;   // the word after it is its value
} hw_nvcc_option;

// Whether the word is one of nvcc's options.
bool hw_nvcc_look_up(const char *word, hw_nvcc_option *option);

// cu, hip, c++ or c for the name of a source file; else NULL.
const char *hw_nvcc_language_of(const char *path);

// Whether a file's name is that of an object or a library.
bool hw_is_linked(const char *path);

// Appends nvcc's options in groups, by what becomes of them.
void hw_nvcc_describe_options(GString *out);

#endif
