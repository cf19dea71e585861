// The language CUDA becomes HIP. hipify/support/rocm.cmake, which the port includes, finds ROCm and
// answers what the project asks about CUDA.
#include "buildfiles/commands.h"
#include "flags/libraries.h"
#include "hipify/core/output.h"

// A comment, a bracket argument, a parenthesis, or an argument with or without quotes.
#define TOKEN                                                                                      \
    "(?s)#?\\[(=*+)\\[.*?\\]\\1\\]|#[^\\n]*+|[()]|"                                                \
    "(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|[^\\s()#\"\\\\]++|\\\\.)++"

#define PACKAGES "CUDAToolkit CUDA CCCL Thrust CUB libcudacxx"

typedef struct {
    const char *from, *to;
} argument;

typedef struct {
    hw_build_file *file;
    GArray *arguments; // the command's name comes first
    char *name;        // in lower case
    bool has_support;
} command;

static char *text_of(const command *c, guint i) {
    if (i >= c->arguments->len)
        return g_strdup("");
    argument a = g_array_index(c->arguments, argument, i);
    bool is_quoted = *a.from == '"' && a.to - a.from > 1;
    return g_strndup(a.from + is_quoted, a.to - a.from - (is_quoted ? 2 : 0));
}

static void replace(const command *c, guint i, const char *text) {
    argument a = g_array_index(c->arguments, argument, i);
    hw_build_edit(c->file, a.from, a.to, text);
}

// Before each command that needs it, since any of them may stand in a branch.
static void include_support(command *c) {
    hw_build_file *f = c->file;
    const char *at = g_array_index(c->arguments, argument, 0).from, *indent = at;
    while (indent > f->start && strchr(" \t", indent[-1]))
        indent--;
    g_autoptr(GString) line = g_string_new("include(\"${CMAKE_CURRENT_LIST_DIR}/");
    for (const char *p = f->context->place; (p = strchr(p, '/')); p++)
        g_string_append(line, "../");
    g_string_append_printf(line, HW_SUPPORT_FOLDER "/rocm.cmake\")%s%.*s", f->newline,
                           (int)(at - indent), indent);
    if (!c->has_support)
        hw_build_edit(f, at, at, line->str);
    c->has_support |= at == indent;
    f->source->support |= HW_SUPPORT_ROCM_CMAKE;
}

static void port_language(command *c) {
    bool enables = hw_word_in(c->name, "project enable_language check_language");
    bool checks =
        hw_word_in(c->name, "check_compiler_flag check_source_compiles check_linker_flag");
    for (guint i = 1; i < c->arguments->len; i++) {
        g_autofree char *word = text_of(c, i), *before = text_of(c, i - 1);
        if (!g_str_equal(word, "CUDA"))
            continue;
        if (enables ? i > 1 || *c->name != 'p'
                    : checks || hw_word_in(before, "LANGUAGE LINKER_LANGUAGE"))
            replace(c, i, "HIP");
        if (enables)
            include_support(c);
    }
}

static void port_library(const command *c, argument a, const char *name) {
    const hw_cuda_library *library =
        hw_cuda_library_named(g_str_equal(name, "cuda_driver") ? "cuda"
                              : g_str_equal(name, "nvtx3")     ? "nvToolsExt"
                              : g_str_equal(name, "toolkit")   ? "cudart"
                                                               : name);
    if (library && library->rocm) {
        g_autofree char *target =
            g_strconcat("ROCm::", *library->rocm ? library->rocm : "amdhip64", NULL);
        hw_build_edit(c->file, a.from, a.to, target);
    } else {
        hw_build_warn(c->file, a.from, a.to, "no library of ROCm is known for this one", NULL);
    }
}

static bool is_own_target(const hw_build_file *f, const char *name) {
    g_autofree char *text = g_strdup_printf("(?i)(add|find)_library\\s*\\(\\s*%s\\s", name);
    g_autoptr(GRegex) pattern = g_regex_new(text, G_REGEX_RAW, 0, NULL);
    return hw_span_has(pattern, f->start, f->end);
}

static void port_plain_libraries(command *c) {
    bool is_list = g_str_equal(c->name, "list");
    g_autofree char *variable = text_of(c, 1 + is_list);
    if (!g_str_has_suffix(c->name, "link_libraries") &&
        !((is_list || g_str_equal(c->name, "set")) &&
          g_regex_match(HW_PATTERN("(?i)lib"), variable, 0, NULL)))
        return;
    for (guint i = 2 + is_list - (*c->name == 'l' && !is_list); i < c->arguments->len; i++) {
        g_autofree char *word = text_of(c, i);
        if (hw_cuda_library_named(word) && !is_own_target(c->file, word))
            port_library(c, g_array_index(c->arguments, argument, i), word);
    }
}

#define SETTINGS                                                                                   \
    "\\bCMAKE_\\KCUDA(?=_(FLAGS\\w*|STANDARD\\w*|EXTENSIONS|VISIBILITY_PRESET|COMPILER_LAUNCHER)"  \
    "\\b)|"                                                                                        \
    "\\bCUDA(?=_(STANDARD|STANDARD_REQUIRED|EXTENSIONS|VISIBILITY_PRESET)\\b)|\\bcuda(?=_std_\\d)" \
    "|"                                                                                            \
    "\\$<(COMPILE|LINK)_LANGUAGE:([A-Z]+,)*\\KCUDA\\b"

static void port_names(const command *c, guint i) {
    hw_build_file *f = c->file;
    argument a = g_array_index(c->arguments, argument, i);
    HW_EACH_MATCH (m, HW_PATTERN(SETTINGS), a.from, a.to)
        hw_build_edit(f, m.from, m.to, *m.from == 'c' ? "hip" : "HIP");
    HW_EACH_MATCH (m, HW_PATTERN("\\$<COMPILE_LANG_AND_ID:\\KCUDA,NVIDIA\\b"), a.from, a.to)
        hw_build_edit(f, m.from, m.to, "HIP,Clang");
    // To set it would name nvcc as HIP's compiler.
    if (i > 1 || !g_str_equal(c->name, "set"))
        HW_EACH_MATCH (m, HW_PATTERN("\\bCMAKE_\\KCUDA(?=_COMPILER\\b)"), a.from, a.to)
            hw_build_edit(f, m.from, m.to, "HIP");
    HW_EACH_MATCH (m, HW_PATTERN("\\bCUDA::(\\w*+)"), a.from, a.to) {
        g_autofree char *name = g_match_info_fetch(m.info, 1);
        port_library(c, (argument){m.from, m.to}, name);
    }
    HW_EACH_MATCH (m, HW_PATTERN("^CUDA_(PTX|CUBIN|FATBIN|OPTIX)_COMPILATION$"), a.from, a.to)
        hw_build_warn(f, m.from, m.to, "CMake has no such property for HIP",
                      "make the file with hipcc --genco, in a custom command");
    hw_port_toolkit_paths(f, a.from, a.to, "${ROCM_PATH}");
}

// Flags are either one text with blanks, or the items of a list.
static void port_flags(const command *c) {
    const argument *all = (const argument *)c->arguments->data, *last = all + c->arguments->len - 1;
    bool runs =
        hw_word_in(c->name, "execute_process add_custom_command add_custom_target add_test");
    const argument *named = runs ? all : MIN(all + 1 + hw_word_in(c->name, "list string"), last);
    bool is_nvccs = hw_span_has(HW_PATTERN("(?i)cuda|nvcc"), all[0].to, named->to) &&
                    hw_word_in(c->name, "set list string");
    is_nvccs |= hw_span_has(HW_PATTERN("LANG(UAGE|_AND_ID):CUDA\\b"), all[0].to, last->to) && !runs;
    bool is_text = runs || g_str_equal(c->name, "string") ||
                   hw_span_has(HW_PATTERN("CMAKE_CUDA_FLAGS|\\bCOMPILE_FLAGS|SHELL:|\"[^\"\\n]* -"),
                               all[0].to, last->to);
    hw_port_options_in(c->file, all[0].to, last->to, is_nvccs, is_text ? " " : ";");
    if (runs &&
        hw_span_has(HW_PATTERN("(?i)nvcc|CMAKE_CUDA_COMPILER\\b|nvidia-smi"), all[0].to, last->to))
        hw_build_warn(c->file, all[0].from, all[0].to,
                      "this runs a program of CUDA's, whose answers or flags ROCm's lacks", NULL);
}

static void port_command(command *c) {
    g_autofree char *spelled = text_of(c, 0), *name = g_ascii_strdown(spelled, -1),
                    *first = text_of(c, 1);
    c->name = name;
    port_language(c);
    if (g_str_equal(name, "find_package") && hw_word_in(first, PACKAGES)) {
        include_support(c);
        replace(c, 0, "hw_find_package");
    }
    if (hw_word_in(name, "cuda_compile cuda_compile_ptx cuda_compile_fatbin cuda_compile_cubin "
                         "cuda_wrap_srcs")) {
        argument a = g_array_index(c->arguments, argument, 0);
        hw_build_warn(c->file, a.from, a.to, "this command of FindCUDA has no counterpart",
                      "add the sources to a target");
    }
    port_plain_libraries(c);
    for (guint i = 1; i < c->arguments->len; i++)
        port_names(c, i);
    if (!hw_word_in(name, "message option"))
        port_flags(c);
}

// hipCUB and rocThrust need C++17.
static void raise_standard(hw_build_file *f) {
    HW_EACH_MATCH (m, HW_PATTERN("(CUDA_STANDARD\\s+|\\bcuda_std_)\\K(98|03|11|14)\\b"), f->start,
                   f->end)
        hw_build_edit(f, m.from, m.to, "17");
}

void hw_port_cmake(hw_build_file *file) {
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(argument));
    command c = {.file = file, .arguments = arguments};
    file->is_cmake = true;
    int depth = 0;
    HW_EACH_MATCH (token, HW_PATTERN(TOKEN), file->start, file->end) {
        if (*token.from == '#')
            continue;
        if (!depth && *token.from != '(')
            g_array_set_size(arguments, 0);
        if (!strchr("()", *token.from))
            g_array_append_val(arguments, ((argument){token.from, token.to}));
        depth += *token.from == '(';
        bool closes = *token.from == ')' && depth;
        depth -= closes;
        if (closes && !depth && arguments->len)
            port_command(&c);
    }
    if (file->context->needs_cxx17)
        raise_standard(file);
}
