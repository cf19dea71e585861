#include "emulator/link.h"

#include "base/cache.h"
#include "base/process.h"
#include "base/toolchain.h"
#include "emulator/commands.h"
#include "emulator/compile_cache.h"

#include <string.h>

#define VENDOR_FUNCTION                                                                            \
    "^(__)?(cuda|cu[A-Z]|cu(blas|rand|fft|sparse|solver|dnn|pti)|nv(rtc|ml|tx)|nccl|hip|roc|"      \
    "miopen)"
#define VENDOR_LIBRARY                                                                             \
    "^-l(cuda|cudart(_static)?|cudadevrt|cu(blas|blasLt|rand|fft|sparse|solver|dnn)|nv(rtc|"       \
    "ToolsExt)|amdhip64|(hip|roc)(blas|blaslt|rand|fft|sparse|solver|rtc)|roctx64)$"

typedef struct {
    const hw_program *program;
    GPtrArray *command;
} linking;

static GPtrArray *link_command(const hw_program *program, const GPtrArray *objects) {
    const hw_toolchain *tools = hw_toolchain_get();
    GPtrArray *command = hw_texts_new();
    hw_add(command, tools->clang, "-w");
    hw_add_printf(command, "--ld-path=%s", tools->linker);
    hw_add_all(command, objects);
    for (guint i = 0; i < program->link_inputs->len; i++)
        if (!g_regex_match_simple(VENDOR_LIBRARY, program->link_inputs->pdata[i], G_REGEX_RAW, 0))
            hw_add(command, program->link_inputs->pdata[i]);
    if (program->product == HW_OBJECT) {
        hw_add(command, "-r", "-nostdlib");
        return command;
    }
    if (program->product != HW_EXECUTABLE)
        hw_add(command, "-shared");
    if (program->same_clock)
        hw_add(command, "-Wl,--wrap=getpid,--wrap=getrandom");
    hw_add(command, "-pthread", "-ldl", "-L", tools->own, ("-l:" HW_RUNTIME_LIBRARY), "-Xlinker",
           "-rpath", "-Xlinker", tools->own);
    return command;
}

// C for the vendors' functions among the symbols that the linker missed. `others` tells whether
// it missed more.
static GString *stand_ins_for(const char *messages, bool *others) {
    GString *source = g_string_new(NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("undefined (?:hidden )?symbol: (\\S+)", messages, G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        if (!g_regex_match_simple(VENDOR_FUNCTION "\\w*$", parts[i], G_REGEX_RAW, 0))
            *others = true;
        else
            g_string_append_printf(
                source, "void %s(void) { hw_emu_stop_unmodelled(\"the function '%s'\"); }\n",
                parts[i], parts[i]);
    }
    return source;
}

static bool add_stand_ins(GPtrArray *command, GString *source, GError **error) {
    g_string_prepend(source, "void hw_emu_stop_unmodelled(const char *);\n");
    g_autofree char *path = hw_cache_store(source->str, source->len, ".c", error);
    if (path)
        hw_add(command, "-fPIC", "-x", "c", path);
    return path != NULL;
}

static bool run_linker(const char *scratch, const void *data, GError **error) {
    const linking *job = data;
    if (job->program->product >= HW_OBJECT)
        return hw_run_tool(job->command, scratch, NULL, error);
    g_autoptr(GPtrArray) probe = hw_texts_new();
    hw_add_all(probe, job->command);
    hw_add(probe, "-Wl,-z,defs,--warn-unresolved-symbols,--no-demangle,--error-limit=0");
    g_autofree char *messages = NULL;
    if (!hw_run_tool(probe, scratch, &messages, error))
        return false;
    bool others = false;
    g_autoptr(GString) source = stand_ins_for(messages, &others);
    if (!source->len && (!others || job->program->product == HW_SHARED_LIBRARY))
        return true;
    return add_stand_ins(job->command, source, error) &&
           hw_run_tool(job->command, scratch, NULL, error);
}

// The inputs as the linker sees them: without -Wl, and with the folders of LIBRARY_PATH.
static GStrv linker_words(const hw_program *program) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < program->link_inputs->len; i++) {
        const char *input = program->link_inputs->pdata[i];
        bool is_list = g_str_has_prefix(input, "-Wl,");
        g_auto(GStrv) pieces = g_strsplit(input, ",", is_list ? -1 : 1);
        g_strv_builder_addv(words, (const char **)pieces + is_list);
    }
    const char *path = g_getenv("LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_strv_builder_add(words, "-L");
        g_strv_builder_add(words, **folder ? *folder : ".");
    }
    return g_strv_builder_end(words);
}

// What follows `option`, in the same word or the next; NULL if the word is another.
static const char *value_of(char *const *word, const char *option) {
    if (!g_str_has_prefix(*word, option))
        return NULL;
    return (*word)[strlen(option)] ? *word + strlen(option) : word[1];
}

// Libraries that -l names are looked up in the -L folders; the system's are taken to stay.
static void add_libraries(GString *key, char *const *words, const char *name) {
    for (; *words; words++) {
        const char *folder = value_of(words, "-L");
        if (!folder)
            continue;
        g_autofree char *archive = g_strdup_printf("%s/lib%s.a", folder, name);
        g_autofree char *shared = g_strdup_printf("%s/lib%s.so", folder, name);
        g_autofree char *exact = g_strdup_printf("%s/%s", folder, name + (name[0] == ':'));
        hw_key_add_file(key, archive);
        hw_key_add_file(key, shared);
        hw_key_add_file(key, exact);
    }
}

char *hw_link(const hw_program *program, const GPtrArray *objects, GError **error) {
    g_autoptr(GPtrArray) command = link_command(program, objects);
    g_autoptr(GString) key = g_string_new(NULL);
    hw_key_add_all(key, command);
    g_autofree char *runtime = g_build_filename(hw_toolchain_get()->own, HW_RUNTIME_LIBRARY, NULL);
    hw_key_add_file(key, runtime);
    g_auto(GStrv) words = linker_words(program);
    for (char **word = words; *word; word++) {
        const char *assigned = strchr(*word, '=');
        hw_key_add(key, *word);
        if (value_of(word, "-l"))
            add_libraries(key, words, value_of(word, "-l"));
        else if (**word != '-' || assigned)
            hw_key_add_file(key, **word == '-' ? assigned + 1 : *word);
    }
    return hw_cache_make(key, ".out", run_linker, &(linking){program, command}, error);
}

typedef struct {
    GPtrArray *parts; // the objects of the API
    const GPtrArray *functions;
    const char *runtime;
} archiving;

// The names in a file's string tables are among the pieces between its zero bytes.
static void add_symbols(GHashTable *symbols, const char *path) {
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_file_get_contents(path, &contents, &size, NULL);
    for (size_t at = 0; at < size; at += strlen(contents + at) + 1)
        if (g_ascii_isalpha(contents[at]))
            g_hash_table_add(symbols, g_strdup(contents + at));
}

// The vendors' headers add a version to some names.
static GString *missing_functions(const archiving *job) {
    static const char *const versions[] = {"", "_v2", "_v3", "R0600"};
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) vendors = g_regex_new(VENDOR_FUNCTION "\\w*$", G_REGEX_RAW, 0, NULL);
    add_symbols(defined, job->runtime);
    add_symbols(defined, job->parts->pdata[0]);
    GString *source = g_string_new(".section .note.GNU-stack, \"\", @progbits\n");
    HW_EACH_TEXT (name, job->functions) {
        if (!*name || !g_regex_match(vendors, *name, 0, NULL))
            continue;
        g_string_append(source, ".text\n");
        for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
            char *symbol = g_strconcat(*name, versions[i], NULL);
            if (g_hash_table_add(defined, symbol))
                g_string_append_printf(source, ".weak %s\n.hidden %s\n%s:\n", symbol, symbol,
                                       symbol);
        }
        g_string_append_printf(source,
                               "leaq 1f(%%rip), %%rdi\njmp hw_emu_stop_unmodelled@PLT\n"
                               ".section .rodata\n1: .asciz \"the function '%s'\"\n",
                               *name);
    }
    return source;
}

static bool run_on(const char *scratch, const void *command, GError **error) {
    return hw_run_tool(command, scratch, NULL, error);
}

static char *product_of(const GPtrArray *command, GError **error) {
    g_autoptr(GString) key = g_string_new(NULL);
    hw_key_add_all(key, command);
    return hw_cache_make(key, ".o", run_on, command, error);
}

// It has one member, so that whatever a program uses of it brings the clock and the checks along.
static bool write_archive(const char *scratch, const void *data, GError **error) {
    const archiving *job = data;
    const hw_toolchain *tools = hw_toolchain_get();
    g_autoptr(GString) source = missing_functions(job);
    g_autofree char *assembly = hw_cache_store(source->str, source->len, ".s", error);
    if (!assembly)
        return false;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, tools->clang, "-w", "-r", "-nostdlib", assembly);
    hw_add_printf(command, "--ld-path=%s", tools->linker);
    hw_add_all(command, job->parts);
    g_autofree char *member = product_of(command, error);
    if (!member)
        return false;
    // ar takes no empty file for an archive.
    hw_remove_scratch(scratch);
    g_autoptr(GPtrArray) archive = hw_texts_new();
    hw_add(archive, "ar", "rcs", scratch, member);
    int status = hw_process_run(archive, (hw_launch){0}, error);
    if (status > 0)
        g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING, "ar ended with status %d", status);
    return status == 0;
}

char *hw_link_archive(hw_device device, bool is_compared, const GPtrArray *functions,
                      GError **error) {
    g_autoptr(GPtrArray) api = hw_command_for_api(device, "api.cpp");
    g_autoptr(GPtrArray) checks = hw_command_for_api(device, "linked.cpp");
    g_ptr_array_insert(
        checks, 1,
        g_strdup_printf("-DHW_COMPARED_AS=\"%s\"", is_compared ? hw_device_names[device] : ""));
    if (is_compared)
        g_ptr_array_insert(checks, 1, g_strdup("-DHW_SAME_CLOCK"));
    g_autoptr(GPtrArray) parts = hw_texts_new();
    g_ptr_array_add(parts, hw_cache_compile(api, ".o", error));
    g_ptr_array_add(parts, parts->pdata[0] ? hw_cache_compile(checks, ".o", error) : NULL);
    if (!parts->pdata[1])
        return NULL;
    g_autofree char *runtime = g_build_filename(hw_toolchain_get()->own, HW_RUNTIME_LIBRARY, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    hw_key_add_all(key, parts);
    hw_key_add_file(key, runtime);
    HW_EACH_TEXT (name, functions)
        hw_key_add(key, *name ? *name : "");
    return hw_cache_make(key, HW_ARCHIVE_SUFFIX, write_archive,
                         &(archiving){parts, functions, runtime}, error);
}
