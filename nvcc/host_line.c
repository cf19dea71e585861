#include "nvcc/host_line.h"

#include "base/texts.h"
#include "cleaner/named_files.h"
#include "flags/words.h"
#include "hipify/core/token.h"
#include "nvcc/toolkit.h"

// These take the next word, unless their value is joined to them.
static const char *const with_value[] = {
    "-isystem", "-iquote",    "-idirafter", "-include", "-imacros", "-isysroot",
    "-iprefix", "-imultilib", "-MF",        "-MT",      "-MQ",      "-I",
    "-D",       "-U",         "-L",         "-l",       "-o",       "-x",
};
#define ALWAYS_WITH_VALUE                                                                          \
    "-Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target --param --sysroot -aux-info "      \
    "-dumpbase -dumpdir -include-pch -T -u -z -e -B"

static void expand(GPtrArray *words, const char *word, unsigned depth, unsigned *files) {
    bool is_file = *word == '@' && depth < HW_MAX_OPTIONS_DEPTH && ++*files <= HW_MAX_OPTIONS_FILES;
    g_autoptr(GBytes) text =
        is_file ? hw_read_named_file(word + 1, HW_MAX_OPTIONS_BYTES, NULL) : NULL;
    g_autoptr(GPtrArray) inner = text ? hw_split_words(g_bytes_get_data(text, NULL)) : NULL;
    if (!inner) {
        hw_add(words, word);
        return;
    }
    HW_EACH_TEXT (each, inner)
        expand(words, *each, depth + 1, files);
}

static void add(hw_host_line *line, const char *text, hw_host_role role, const char *language) {
    hw_host_word word = {g_strdup(text), role, g_strdup(language)};
    g_array_append_val(line->words, word);
}

static hw_host_role role_of(const char *option) {
    return hw_word_in(option, "-c -S -E -M -MM -fsyntax-only -o") ? HW_HOST_RESULT
           : hw_word_in(option, "-MD -MMD -MF -MT -MQ -MP -MG") ||
                   g_str_has_prefix(option, "-Wp,-M")
               ? HW_HOST_DEPENDS
           : g_str_equal(option, "-x") ? HW_HOST_LANGUAGE
                                       : HW_HOST_FLAG;
}

static void take_option(hw_host_line *line, const char *option, const char *value) {
    hw_nvcc_plan *plan = &line->plan;
    bool is_folder = hw_word_in(option, "-I -isystem -iquote -idirafter");
    if (is_folder && hw_is_toolkit_folder(value))
        return;
    if (is_folder)
        hw_add(hw_word_in(option, "-I -iquote") ? plan->include_dirs : plan->system_dirs, value);
    else if (hw_word_in(option, "-D -U"))
        g_ptr_array_add(plan->macros, g_strconcat(option, value, NULL));
    else if (hw_word_in(option, "-include -imacros"))
        hw_add(plan->pre_includes, value);
    if (g_str_equal(option, "-x")) {
        g_free(plan->language);
        plan->language = g_str_equal(value, "none") ? NULL : g_strdup(value);
    }
    g_autofree char *whole = g_strconcat(option, value, NULL);
    bool is_joined = hw_word_in(option, "-l -L");
    add(line, is_joined ? whole : option, role_of(option), NULL);
    if (!is_joined)
        add(line, value, role_of(option), NULL);
}

// g++ takes a .c file for C++.
static void take_file(hw_host_line *line, const char *compiler, const char *path) {
    const char *language = line->plan.language ? line->plan.language : hw_nvcc_language_of(path);
    if (!line->plan.language && g_strcmp0(language, "c") == 0 && strstr(compiler, "++"))
        language = "c++";
    bool is_source = language && hw_word_in(language, "c c++ c-header c++-header") &&
                     g_file_test(path, G_FILE_TEST_IS_REGULAR);
    add(line, path, is_source ? HW_HOST_SOURCE : HW_HOST_INPUT, is_source ? language : NULL);
    if (is_source)
        hw_add(line->plan.sources, path);
    line->has_inputs = true;
}

// Returns how many words it has used up.
static guint take_word(hw_host_line *line, const char *compiler, const char *word,
                       const char *next) {
    if (next && hw_word_in(word, ALWAYS_WITH_VALUE)) {
        add(line, word, HW_HOST_FLAG, NULL);
        add(line, next, HW_HOST_FLAG, NULL);
        return 2;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(with_value); i++) {
        const char *joined = word + MIN(strlen(word), strlen(with_value[i]));
        if (g_str_has_prefix(word, with_value[i]) && (*joined || next)) {
            take_option(line, with_value[i], *joined ? joined : next);
            return *joined ? 1 : 2;
        }
    }
    if (word[0] != '-' || !word[1]) {
        take_file(line, compiler, word);
        return 1;
    }
    add(line, word, role_of(word), NULL);
    if (role_of(word) == HW_HOST_RESULT)
        line->plan.goal = HW_GOAL_COMPILE;
    line->plan.is_quiet |= g_str_equal(word, "-w");
    return 1;
}

static void clear_word(void *data) {
    hw_host_word *word = data;
    g_free(word->text);
    g_free(word->language);
}

void hw_host_line_parse(hw_host_line *line, const char *compiler, const char *const *arguments) {
    *line = (hw_host_line){.words = g_array_new(false, false, sizeof(hw_host_word))};
    g_array_set_clear_func(line->words, clear_word);
    hw_nvcc_plan_init(&line->plan);
    g_autoptr(GPtrArray) words = hw_texts_new();
    for (unsigned files = 0; *arguments; arguments++)
        expand(words, *arguments, 0, &files);
    g_autofree char *name = g_path_get_basename(compiler);
    for (guint i = 0; i < words->len;)
        i +=
            take_word(line, name, words->pdata[i], i + 1 < words->len ? words->pdata[i + 1] : NULL);
}

void hw_host_line_clear(hw_host_line *line) {
    g_array_unref(line->words);
    hw_nvcc_plan_clear(&line->plan);
}
