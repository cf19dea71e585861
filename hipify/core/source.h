// One source file on its way through the translator.
#ifndef HW_HIPIFY_CORE_SOURCE_H
#define HW_HIPIFY_CORE_SOURCE_H

#include "base/arrays.h"
#include "base/diagnostics.h"
#include "hipify/core/names.h"

enum { HW_MAX_SOURCE_SIZE = 32 << 20, HW_MAX_NESTING = 1024, HW_USUAL_CUDA_ARCH = 800 };

typedef struct {
    int rocm;            // the oldest ROCm to port for, as 602 for 6.2; 0 for ROCm 6 and 7
    int cuda_arch;       // what __CUDA_ARCH__ stands for
    bool native_warp;    // keep the hardware's warp width
    bool is_relocatable; // the device code is compiled separately
    bool is_module;      // it is compiled alone, to be loaded by the driver API
    int jobs;
    const struct hw_overlay *overlay; // maps and PyTorch's names, or NULL
    // Called from any thread after each file of a phase. May be NULL.
    void (*progress)(const char *phase, unsigned total);
} hw_options;

typedef struct hw_source hw_source;

typedef enum {
    HW_OTHER_DIRECTIVE,
    HW_IF, // also #ifdef and #ifndef
    HW_ELIF,
    HW_ELSE,
    HW_ENDIF,
    HW_DEFINE,
    HW_INCLUDE,
} hw_directive_kind;

typedef struct {
    hw_directive_kind kind;
    hw_token *hash;  // the #, followed by the directive's name and the rest of its line
    hw_token *code;  // the first token of code after it
    int next_branch; // of #if, #elif and #else: index of the chain's next directive, or 0
    int length;      // in tokens
} hw_directive;

// An #include, or a __has_include.
typedef struct {
    char *spelling; // between the quotes or angle brackets
    bool angled;
    bool only_tested;        // by __has_include
    const hw_token *at;      // the opening quote or bracket
    size_t length;           // from there to after the closing one
    const hw_token *code;    // the first token of code after it
    const hw_header *header; // the toolkit's header of that name, or NULL

    // Set by the caller between scanning and porting:
    bool is_own;       // a file of the program has that name, so it is not the toolkit's
    hw_source *target; // that file, if it is in the tree
    char *new_path;    // how to reach it in the output, where the spelling does not; owned
} hw_include;

struct hw_source {
    char *name; // for messages; its suffix says what kind of file it is
    char *text; // followed by a NUL
    size_t size;
    const hw_options *options;
    unsigned number;   // position in its tree or part
    GString *original; // what `text` was before a custom map changed it, or NULL

    // Set by the caller before porting: the way from this file's output to the folder that holds
    // the support folder, such as "" or "../". Owned. With NULL, support headers are embedded.
    char *way_to_root;

    // After scanning:
    hw_token *tokens; // the code, then each directive; NULL if the file was refused
    hw_token *tokens_end;
    struct hw_index *index;    // see search.h
    GPtrArray *named;          // the tokens that were given a name
    bool has_names;            // of the tables
    bool has_native_code;      // some token is HW_NATIVE
    GArray *directives;        // hw_directive
    GArray *includes;          // hw_include
    GArray *declarations;      // hw_declaration: names of the program's own that others can see
    GPtrArray *pasters;        // macros that use ##
    GPtrArray *vector_aliases; // float4 and its like, where the file gives them another name
    GPtrArray *classes;        // their opening braces, in a file with device code
    GArray *aggregates;        // hw_aggregate
    GPtrArray *heads;   // the names of its function templates and of its operators' prototypes
    uint64_t libraries; // those that the file includes itself
    uint64_t namesakes; // a bit for each of hw_rocm_names that the program has for itself

    // After indexing:
    GPtrArray *includers;
    GHashTable *concordance; // made by unit.c when it is needed
    GPtrArray *related;      // files with any of those six that share a unit with this one
    uint64_t unit_libraries; // those included by any translation unit that has this file

    // After porting:
    bool has_warps_apart; // some kernel of its units gives each warp a wavefront
    GArray *edits;
    bool needs_runtime;   // HIP's runtime header is to be included first
    hw_bits support;      // support headers to include first
    GString *definitions; // lines of macros to follow them, or NULL
    GArray *findings;     // hw_finding, in order of position
    GHashTable *caveats;  // the names whose caveat is among them
    GString *port;        // NULL when it equals the text
};

// Takes `text`, which is followed by a NUL.
hw_source *hw_source_new(const char *name, char *text, size_t size, const hw_options *options);
void hw_source_free(hw_source *source);
// After porting: frees all but the port, its support, the findings, the includers and perhaps the
// text.
void hw_source_shrink(hw_source *source, bool keep_text);

// An empty array of hw_include that owns their strings.
GArray *hw_includes_new(void);

// Whether a file of this name is C, C++ or CUDA.
bool hw_is_source_name(const char *name);
// Whether the file is one that only a CUDA compiler reads: .cu or .cuh.
bool hw_is_cuda_file(const hw_source *source);
bool hw_has_suffix(const char *name, const char *suffixes);

// Where the text starts, after any byte order mark.
const char *hw_source_start(const hw_source *source);

// Has the port include support headers, unless `at` is never compiled.
void hw_need_support(hw_source *source, const hw_token *at, hw_bits support);

// The source's `definitions`, to append to.
GString *hw_definitions(hw_source *source);

// Reports on a token. In a branch that is never compiled an error becomes a warning, and in one
// that the project has already paired with a HIP branch nothing is reported.
void hw_report(hw_source *source, const hw_token *at, hw_severity severity, hw_code code,
               const char *advice, const char *format, ...) G_GNUC_PRINTF(6, 7);

// Reports on a place in the text. With a length of 0 the line is not shown.
void hw_report_at(hw_source *source, const char *at, size_t length, hw_severity severity,
                  hw_code code, const char *advice, const char *message);

// Loops over every token of a file, code and directives alike, HW_END tokens included.
#define HW_EACH_TOKEN(token, source)                                                               \
    for (hw_token *token = (source)->tokens; token < (source)->tokens_end; token++)

#endif
