#include "cli/compiling.h"

#include "emulator/toolchain.h"
#include "hipify/parallel.h"

#include <stdio.h>

typedef struct {
    const hw_input *input;
    bool compiles;
    char *messages;
} unit;

typedef struct {
    const hw_inputs *inputs;
    const char *hipcc, *folder;
    unsigned unit_count;
} compilation;

// hipcc hands its arguments to a shell, so it gets no name of the user's: it compiles a one-line
// file that includes the port, and finds the -I folders through the environment.
static void compile(void *item, void *context) {
    unit *u = item;
    const compilation *c = context;
    bool is_c =
        hw_has_suffix(u->input->name, "c") &&
        !(u->input->source->libraries & HW_LIBRARY_DEVICE && u->input->source->needs_runtime);
    const GPtrArray *gpus = hw_target_gpus();
    g_autoptr(GString) target = g_string_new("--offload-arch");
    for (guint i = 0; i < gpus->len; i++)
        g_string_append_printf(target, "%c%s", i ? ',' : '=', (char *)gpus->pdata[i]);
    g_autofree char *stub =
        g_strdup_printf(HW_BOOKKEEPING "%u.%s", u->input->source->number, is_c ? "c" : "hip");
    g_autofree char *object = g_strconcat(stub, ".o", NULL);
    g_autofree char *path = g_build_filename(c->folder, stub, NULL);
    const char *define = c->inputs->request->torch_layout ? "#define USE_ROCM 1\n" : "";
    g_autofree char *line = g_strdup_printf("%s#include \"%s\"\n", define, u->input->place);
    g_autoptr(GString) search = g_string_new(g_getenv("CPATH"));
    const GPtrArray *include_dirs = c->inputs->request->include_dirs;
    for (guint i = 0; i < include_dirs->len; i++) {
        g_autofree char *folder = g_canonicalize_filename(include_dirs->pdata[i], NULL);
        g_string_append_printf(search, "%s%s", search->len ? ":" : "", folder);
    }
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CPATH", search->str, true);
    const char *argv[] = {c->hipcc,
                          target->str,
                          is_c ? "-Werror=implicit-function-declaration" : "-std=c++17",
                          "-D__HIP_PLATFORM_AMD__",
                          "-Wno-unused-command-line-argument",
                          "-c",
                          stub,
                          "-o",
                          object,
                          NULL};
    g_autoptr(GError) error = NULL;
    int status;
    if (g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error) &&
        g_spawn_sync(c->folder, (char **)argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                     NULL, &u->messages, &status, &error))
        u->compiles = g_spawn_check_wait_status(status, NULL);
    else
        u->messages = g_strconcat(error->message, "\n", NULL);
    if (!c->inputs->request->quiet)
        hw_progress("compiling", c->unit_count);
}

// Shows hipcc's messages from the first about a source on, with the originals' names.
static void report(const hw_inputs *inputs, const unit *u) {
    const char *first = strstr(u->messages, "In file included from " HW_BOOKKEEPING);
    g_autoptr(GString) text = g_string_new(first ? first : u->messages);
    g_autoptr(GRegex) stub_lines = g_regex_new("^In file included from \\" HW_BOOKKEEPING ".*\n",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) places =
        g_regex_new("(^|from )\\./", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *lines = g_regex_replace_literal(stub_lines, text->str, -1, 0, "", 0, NULL);
    g_autofree char *root = g_strescape(u->input->root->name, NULL);
    g_autofree char *replacement = g_strconcat("\\g<1>", root, "/", NULL);
    g_autofree char *renamed = g_regex_replace(places, lines, -1, 0, replacement, 0, NULL);
    hw_file_error_after(inputs->tally, renamed ? renamed : lines, u->input->name,
                        HW_DOES_NOT_COMPILE, "the port does not compile",
                        "see hipcc's messages above");
}

void hw_compile_ports(hw_inputs *inputs, const char *folder) {
    const char *hipcc = hw_toolchain_get()->hipcc;
    if (!hipcc) {
        hw_trouble(inputs->tally, "--compile needs hipcc: install ROCm, or set ROCM_PATH");
        return;
    }
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && input->root && input->source && !input->source->includers->len &&
            (hw_has_suffix(input->name, "cu") ||
             (input->source->port && hw_has_suffix(input->name, "c cc cpp cxx"))))
            g_ptr_array_add(units, g_memdup2(&(unit){.input = input}, sizeof(unit)));
    }
    compilation c = {inputs, hipcc, folder, units->len};
    hw_parallel_for(units, inputs->request->options.jobs, compile, &c);
    for (guint i = 0; i < units->len; i++) {
        unit *u = units->pdata[i];
        if (!u->compiles)
            report(inputs, u);
        g_free(u->messages);
    }
}
