// nvcc becomes hipcc, and the flags that reach it become hipcc's. Variables are followed to tell
// which those are.
#include "base/texts.h"
#include "buildfiles/commands.h"

#define ASSIGNMENT                                                                                 \
    "(?:^|:)[ \\t]*+(?:(?:export|override)[ \\t]++)*+([\\w.-]++)[ \\t]*+(?::{1,3}|[+?])?="
#define REFERENCE "\\$[({]([\\w.-]++)[)}]"
// The program, with or without its folder.
#define NVCC "(?<![^\\s=,('\"`@-])(?:\"?(?:[\\w./-]|\\$[({]\\w++[)}])*/)?nvcc(?![^\\s),'\"`;])"

typedef struct {
    const char *from, *to; // with its continuations, without its comment
    char *variable;        // that it assigns, or NULL
    const char *value;     // after the =, or else `from`
} line;

typedef struct {
    hw_build_file *file;
    GArray *lines;
    GHashTable *compilers, *flags; // variables that hold nvcc, and those that it gets
    GHashTable *definitions;       // a variable → its lines
} makefile;

static void clear_line(void *data) {
    g_free(((line *)data)->variable);
}

static void add_line(makefile *m, const char *from, const char *to) {
    line l = {from, to, .value = from};
    const char *comment = memchr(from, '#', to - from);
    if (comment && (*from != '\t' || comment == from + strspn(from, "\t @")))
        l.to = comment;
    g_autoptr(GMatchInfo) match = NULL;
    int end;
    if (g_regex_match_full(HW_PATTERN(ASSIGNMENT), from, l.to - from, 0, 0, &match, NULL) &&
        g_match_info_fetch_pos(match, 0, NULL, &end)) {
        l.variable = g_match_info_fetch(match, 1);
        l.value = from + end;
    }
    g_array_append_val(m->lines, l);
}

static void read_lines(makefile *m) {
    const char *from = m->file->start, *end = m->file->end;
    for (const char *at = from; at <= end; at++)
        if (*at == '\\' && at < end) {
            at += 1 + (at[1] == '\r' && at[2] == '\n');
        } else if (*at == '\n' || at == end) {
            add_line(m, from, at);
            from = at + 1;
        }
    if (from < end)
        add_line(m, from, end);
    HW_EACH (line, l, m->lines) {
        if (l->variable && !g_hash_table_contains(m->definitions, l->variable))
            g_hash_table_insert(m->definitions, l->variable, g_ptr_array_new());
        if (l->variable)
            g_ptr_array_add(g_hash_table_lookup(m->definitions, l->variable), l);
    }
}

static bool is_compiler(const makefile *m, const char *variable) {
    return g_hash_table_contains(m->compilers, variable) ||
           (!g_hash_table_contains(m->definitions, variable) &&
            hw_word_in(variable, "NVCC CUDACXX"));
}

// Where the first call of nvcc from `from` on ends its name, or NULL.
static const char *after_compiler(const makefile *m, const char *from, const char *to) {
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(HW_PATTERN(NVCC "|" REFERENCE), from, to - from, 0, 0, &match, NULL);
    for (int end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *variable = g_match_info_fetch(match, 1);
        if ((!variable || !*variable || is_compiler(m, variable)) &&
            g_match_info_fetch_pos(match, 0, NULL, &end))
            return from + end;
    }
    return NULL;
}

// The end of the command, or of the function's argument, that goes on at `at`.
static const char *end_of_command(const char *at, const char *to) {
    for (int depth = 0; at < to && (depth || !strchr("|;&`>)", *at)); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

static bool is_computed(const line *l) {
    return hw_span_has(HW_PATTERN("\\$\\(shell[ \\t]++(?!which|command -v|type)"), l->value, l->to);
}

static void add_references(makefile *m, const char *from, const char *to, GPtrArray *pending) {
    HW_EACH_MATCH (reference, HW_PATTERN(REFERENCE), from, to) {
        char *name = g_match_info_fetch(reference.info, 1);
        if (g_hash_table_contains(m->flags, name))
            g_free(name);
        else if (g_hash_table_add(m->flags, name))
            g_ptr_array_add(pending, name);
    }
}

// Two rounds find a compiler that is named before it is assigned.
static void find_variables(makefile *m) {
    for (int round = 0; round < 2; round++)
        HW_EACH (line, l, m->lines)
            if (l->variable && !is_computed(l) && after_compiler(m, l->value, l->to))
                g_hash_table_add(m->compilers, l->variable);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    HW_EACH (line, l, m->lines) {
        for (const char *at = l->value; (at = after_compiler(m, at, l->to));) {
            const char *end = end_of_command(at, l->to);
            add_references(m, at, end, pending);
            at = end;
        }
        // These may be for another file, or for Make's own rules.
        if (l->variable && !g_hash_table_contains(m->flags, l->variable) &&
            (g_regex_match(HW_PATTERN("(?i)^(.*nvcc|cuda|cu|nv)_?[a-z]*_?flags"), l->variable, 0,
                           NULL) ||
             (hw_word_in(l->variable, "CFLAGS LDFLAGS") && is_compiler(m, "CC")) ||
             (g_str_equal(l->variable, "CXXFLAGS") && is_compiler(m, "CXX")))) {
            g_hash_table_add(m->flags, g_strdup(l->variable));
            g_ptr_array_add(pending, l->variable);
        }
    }
    for (guint i = 0; i < pending->len; i++) {
        const GPtrArray *lines = g_hash_table_lookup(m->definitions, pending->pdata[i]);
        for (guint j = 0; lines && j < lines->len; j++) {
            const line *l = lines->pdata[j];
            if (!is_computed(l))
                add_references(m, l->value, l->to, pending);
        }
    }
}

static void port_programs(makefile *m, const line *l) {
    hw_build_file *f = m->file;
    HW_EACH_MATCH (name, HW_PATTERN(NVCC), l->value, l->to) {
        bool has_folder = name.to - name.from > (int)strlen("nvcc");
        hw_build_edit(f, name.from + (*name.from == '"'), name.to,
                      has_folder ? "$(ROCM_PATH)/bin/hipcc" : "hipcc");
        f->uses_root |= has_folder;
    }
    HW_EACH_MATCH (
        tool,
        HW_PATTERN(
            "\\b(nvidia-smi|__nvcc_device_query|cuobjdump|nvlink|ptxas|fatbinary)(?![\\w=-])"),
        l->value, l->to)
        if (tool.from[-1] != '-')
            hw_build_warn(f, tool.from, tool.to, "ROCm does not have this program", NULL);
    // HIP's headers must be told the vendor by any compiler but hipcc.
    HW_EACH_MATCH (
        folder,
        HW_PATTERN(
            "(?<![^\\s=])(?=-(I|isystem) ?\"?(/usr/local/cuda|/opt/cuda|\\$[({]CUDA\\w*[)}]))"),
        l->value, l->to)
        hw_build_edit(f, folder.from, folder.from, "-D__HIP_PLATFORM_AMD__ ");
}

static void port_line(makefile *m, const line *l) {
    hw_build_file *f = m->file;
    port_programs(m, l);
    hw_port_toolkit_paths(f, l->value, l->to, "$(ROCM_PATH)");
    bool is_nvccs = l->variable && g_hash_table_contains(m->flags, l->variable) && !is_computed(l);
    const char *done = l->value;
    for (const char *at; (at = after_compiler(m, done, l->to));) {
        hw_port_options_in(f, done, at, is_nvccs, " ");
        done = end_of_command(at, l->to);
        hw_port_options_in(f, at, done, true, " ");
        if (is_computed(l) && hw_span_has(HW_PATTERN(" (--version|-V)\\b"), at, done))
            hw_build_warn(f, at, done,
                          "hipcc tells ROCm's version here, and in other words than nvcc", NULL);
    }
    hw_port_options_in(f, done, l->to, is_nvccs, " ");
}

static bool names_root(const makefile *m, const char *variable) {
    g_autofree char *reference = g_strdup_printf("\\$[({]%s[)}]", variable);
    g_autoptr(GRegex) pattern = g_regex_new(reference, G_REGEX_RAW, 0, NULL);
    return hw_span_has(pattern, m->file->start, m->file->end);
}

static void add_settings(const makefile *m) {
    static const char *const roots[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_DIR"};
    hw_build_file *f = m->file;
    if (!f->source->edits->len)
        return;
    g_autoptr(GPtrArray) lines = hw_texts_new();
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        if (names_root(m, roots[i]))
            hw_add_printf(lines, "%s = $(ROCM_PATH)", roots[i]);
    if (f->uses_root || lines->len)
        g_ptr_array_insert(lines, 0,
                           g_strdup("ROCM_PATH ?= $(or $(patsubst %/bin/hipcc,%,$(shell command -v "
                                    "hipcc)),/opt/rocm)"));
    if (f->uses_gpu)
        hw_add(lines, "HIP_ARCH ?= gfx942");
    if (f->is_relocatable)
        hw_add(lines, "export HIPCC_LINK_FLAGS_APPEND += -fgpu-rdc");
    if (lines->len)
        g_ptr_array_insert(lines, 0, g_strdup("# Ported to ROCm by hipwright."));
    const char *top = g_str_has_prefix(f->start, "#!") && strchr(f->start, '\n')
                          ? strchr(f->start, '\n') + 1
                          : f->start;
    HW_EACH_TEXT (text, lines) {
        hw_build_edit(f, top, top, *text);
        hw_build_edit(f, top, top, f->newline);
    }
}

void hw_port_makefile(hw_build_file *file) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(line));
    g_array_set_clear_func(lines, clear_line);
    g_autoptr(GHashTable) compilers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    makefile m = {file, lines, compilers, flags, definitions};
    file->gpu_flag = "--offload-arch=$(HIP_ARCH)";
    read_lines(&m);
    find_variables(&m);
    HW_EACH (line, l, lines)
        port_line(&m, l);
    add_settings(&m);
}
