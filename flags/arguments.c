#include "flags/arguments.h"

#include "base/texts.h"
#include "flags/options.h"
#include "flags/words.h"
#include "hipify/core/source.h"

#include <string.h>

void hw_nvcc_fail(hw_nvcc_parser *p, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!p->plan->error)
        p->plan->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static void read_other_word(hw_nvcc_parser *p, const char *word) {
    if (word[0] == '@')
        hw_nvcc_read_file(p, word + 1);
    else if (g_str_equal(word, "-"))
        hw_nvcc_fail(p, "a source cannot come from standard input; name a file");
    else if (word[0])
        hw_add(word[0] == '-' ? p->unknown : p->plan->link_inputs, word);
    // The linker's own flags keep their place among the libraries.
    if (g_str_has_prefix(word, "-Wl,"))
        hw_add(p->plan->link_inputs, word);
}

static void read_words(hw_nvcc_parser *p, const char *const *words, size_t count) {
    for (size_t i = 0, used; i < count; i += MAX(used, 1))
        if (!(used = hw_nvcc_take_option(p, words + i, count - i)))
            read_other_word(p, words[i]);
}

static void read_text(hw_nvcc_parser *p, const char *text, const char *origin) {
    g_autoptr(GPtrArray) words = text ? hw_split_words(text) : NULL;
    if (words)
        read_words(p, (const char *const *)words->pdata, words->len);
    else if (text)
        hw_nvcc_fail(p, "%s leaves a quote open", origin);
}

void hw_nvcc_read_file(hw_nvcc_parser *p, const char *path) {
    if (p->plan->error)
        return;
    if (p->depth >= HW_MAX_OPTIONS_DEPTH || ++p->files > HW_MAX_OPTIONS_FILES) {
        hw_nvcc_fail(p, "%s: options files may nest %d deep, and there may be %d", path,
                     HW_MAX_OPTIONS_DEPTH, HW_MAX_OPTIONS_FILES);
        return;
    }
    g_autofree char *text = p->line->read(path, p->line->context);
    p->depth++;
    if (!text)
        hw_nvcc_fail(p, "cannot read the options file %s", path);
    else if ((p->bytes += strlen(text)) > HW_MAX_OPTIONS_BYTES)
        hw_nvcc_fail(p, "%s: options files may hold %d MiB in all", path,
                     HW_MAX_OPTIONS_BYTES >> 20);
    else if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        hw_nvcc_fail(p, "%s is in UTF-16; save it as UTF-8", path);
    else
        read_text(p, text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), path);
    p->depth--;
}

const char *hw_nvcc_language_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return !dot                                       ? NULL
           : g_str_equal(dot, ".cu")                  ? "cu"
           : g_str_equal(dot, ".hip")                 ? "hip"
           : g_str_equal(dot, ".c")                   ? "c"
           : hw_word_in(dot, ".cc .cpp .cxx .c++ .C") ? "c++"
                                                      : NULL;
}

bool hw_is_linked(const char *path) {
    const char *dot = strrchr(path, '.'), *versioned = g_strrstr(path, ".so.");
    return (dot && hw_word_in(dot, ".o .obj .lo .a .lib .so")) ||
           (versioned && !versioned[4 + strspn(versioned + 4, "0123456789.")]);
}

// -x may come after the files that it speaks of, so sources are told from objects last.
static void separate_sources(hw_nvcc_parser *p) {
    hw_nvcc_plan *plan = p->plan;
    g_autoptr(GPtrArray) all = g_steal_pointer(&plan->link_inputs);
    plan->link_inputs = hw_texts_new();
    bool is_linkers = false;
    HW_EACH_TEXT (word, all) {
        bool is_source = !is_linkers && **word != '-' && !hw_is_linked(*word);
        if (is_source && !plan->language && !hw_nvcc_language_of(*word))
            hw_nvcc_fail(
                p, "%s is neither a source, an object nor a library; -x names its language", *word);
        hw_add(is_source ? plan->sources : plan->link_inputs, *word);
        is_linkers = !is_linkers && g_str_equal(*word, "-Xlinker");
    }
}

static void forward_unknown(hw_nvcc_parser *p) {
    hw_nvcc_plan *plan = p->plan;
    HW_EACH_TEXT (word, p->unknown) {
        if (!plan->forwards_to_compiler && !plan->forwards_to_linker)
            hw_nvcc_fail(p,
                         "%s is not an option of nvcc; -Xcompiler passes one to the host compiler",
                         *word);
        else if (!g_str_has_prefix(*word, "-Wl,"))
            hw_add(plan->forwards_to_compiler ? plan->host_flags : plan->link_inputs, *word);
    }
}

static void check_inputs(hw_nvcc_parser *p) {
    const hw_nvcc_plan *plan = p->plan;
    bool is_per_source = plan->goal >= HW_GOAL_COMPILE;
    // Build scripts ask about the host compiler in this way, with a source that need not exist.
    HW_EACH_TEXT (flag, plan->host_flags)
        if (plan->goal < HW_GOAL_TOOLKIT &&
            hw_word_in(*flag, "--version -dumpversion -dumpfullversion -dumpmachine"))
            p->plan->goal = HW_GOAL_HOST_FACTS;
    if (plan->goal >= HW_GOAL_TOOLKIT)
        return;
    if (!plan->sources->len && (is_per_source || !plan->link_inputs->len))
        hw_nvcc_fail(p, "name the files to %s", is_per_source ? "compile" : "compile or link");
    if (plan->sources->len > 1 && is_per_source && plan->output)
        hw_nvcc_fail(p, "-o names one output, but there are %u sources", plan->sources->len);
    if (plan->sources->len > 1 && plan->lists_dependencies && plan->dependency_file)
        hw_nvcc_fail(p, "-MF names one file, but there are %u sources", plan->sources->len);
}

#define LISTS(plan)                                                                                \
    {&(plan)->unhonoured,   &(plan)->sources,      &(plan)->macros,       &(plan)->include_dirs,   \
     &(plan)->system_dirs,  &(plan)->pre_includes, &(plan)->common_flags, &(plan)->gpu_flags,      \
     &(plan)->host_flags,   &(plan)->gpus,         &(plan)->link_inputs,  &(plan)->archive_flags,  \
     &(plan)->run_arguments}

void hw_nvcc_plan_init(hw_nvcc_plan *plan) {
    *plan = (hw_nvcc_plan){.cuda_arch = HW_USUAL_CUDA_ARCH};
    GPtrArray **lists[] = LISTS(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = hw_texts_new();
}

void hw_nvcc_parse(const hw_nvcc_line *line, hw_nvcc_plan *plan) {
    hw_nvcc_plan_init(plan);
    g_autoptr(GPtrArray) unknown = hw_texts_new();
    hw_nvcc_parser p = {.line = line, .plan = plan, .unknown = unknown};
    read_text(&p, line->before, "NVCC_PREPEND_FLAGS");
    read_words(&p, line->arguments, g_strv_length((char **)line->arguments));
    read_text(&p, line->after, "NVCC_APPEND_FLAGS");
    forward_unknown(&p);
    separate_sources(&p);
    check_inputs(&p);
    plan->cuda_arch = hw_nvcc_arch(&p);
}

void hw_nvcc_plan_clear(hw_nvcc_plan *plan) {
    GPtrArray **lists[] = LISTS(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(*lists[i]);
    hw_nvcc_free_texts(plan);
    g_free(plan->code_suffix);
    g_free(plan->error);
}
