#include "port/compiler.h"

#include "base/log.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/texts.h"
#include "base/toolchain.h"
#include "flags/for_clang.h"
#include "flags/leniency.h"

typedef struct {
    const hw_input *input;
    unsigned number;
    hw_attempts attempts; // without a `first` if it compiles
    bool needs_leniency;
} unit;

typedef struct {
    const hw_inputs *inputs;
    const char *hipcc, *folder;
    char **environment;
    unsigned unit_count;
} compilation;

// hipcc hands its arguments to a shell, so it gets no name of the user's: it finds the -I folders
// through the environment, and compiles a one-line file that includes the port.
static char **environment_for(const hw_request *request) {
    g_autoptr(GString) search = g_string_new(g_getenv("CPATH"));
    HW_EACH_TEXT (given, request->include_dirs) {
        g_autofree char *folder = g_canonicalize_filename(*given, NULL);
        g_string_append_printf(search, "%s%s", search->len ? ":" : "", folder);
    }
    return g_environ_setenv(g_get_environ(), "CPATH", search->str, true);
}

static bool write_stub(const compilation *c, const hw_input *input, const char *stub,
                       GError **error) {
    g_autofree char *path = g_build_filename(c->folder, stub, NULL);
    const char *define = c->inputs->request->torch_layout ? "#define USE_ROCM 1\n" : "";
    g_autofree char *line = g_strdup_printf("%s#include \"%s\"\n", define, input->place);
    return hw_write_scratch(path, line, strlen(line), 0600, error);
}

static bool run_hipcc(const compilation *c, const unit *u, const GPtrArray *flags,
                      char **messages) {
    const hw_input *input = u->input;
    bool is_c = hw_has_suffix(input->name, "c") &&
                !(input->source->libraries & HW_LIBRARY_DEVICE && input->source->needs_runtime);
    g_autofree char *stub = g_strdup_printf(HW_BOOKKEEPING "%u.%s", u->number, is_c ? "c" : "hip");
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, c->hipcc);
    HW_EACH_TEXT (gpu, hw_target_gpus())
        hw_add_printf(command, "--offload-arch=%s", *gpu);
    hw_add(command, is_c ? "-Werror=implicit-function-declaration" : "-std=c++17",
           "-D__HIP_PLATFORM_AMD__", "-Wno-unused-command-line-argument", "-c", stub, "-o");
    hw_add_printf(command, "%s.o", stub);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_strdup_printf("%s/%s.%u", c->folder, stub, flags->len);
    if (flags->len)
        g_ptr_array_add(command, hw_past_hipcc(flags, path, &error));
    hw_launch launch = {c->folder, (const char *const *)c->environment, .is_silent = true,
                        .messages = messages};
    int status =
        !error && write_stub(c, input, stub, &error) ? hw_process_run(command, launch, &error) : -1;
    if (status < 0)
        *messages = g_strconcat(error->message, "\n", NULL);
    return status == 0;
}

static void compile(void *item, void *context) {
    unit *u = item;
    const compilation *c = context;
    g_autoptr(GPtrArray) flags = hw_texts_new();
    g_autofree char *messages = NULL;
    bool compiles;
    u->attempts.folder = c->folder;
    while (!(compiles = run_hipcc(c, u, flags, &messages)) &&
           hw_relax(&u->attempts, messages, flags))
        g_clear_pointer(&messages, g_free);
    u->needs_leniency = compiles && flags->len;
    hw_inputs_progress(c->inputs, "compiling", c->unit_count);
}

// Messages with the originals' names.
static char *of_originals(const unit *u, const char *text) {
    g_autoptr(GRegex) stub_lines = g_regex_new("^In file included from \\" HW_BOOKKEEPING ".*\n",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) places =
        g_regex_new("(^|from |starting at )\\./", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *lines = g_regex_replace_literal(stub_lines, text, -1, 0, "", 0, NULL);
    g_autofree char *root = g_strescape(u->input->root->name, NULL);
    g_autofree char *replacement = g_strconcat("\\g<1>", root, "/", NULL);
    return g_regex_replace(places, lines, -1, 0, replacement, 0, NULL) ?: g_steal_pointer(&lines);
}

// Shows hipcc's messages from the first about a source on.
static void report(const hw_inputs *inputs, const unit *u) {
    const char *first = strstr(u->attempts.first, "In file included from " HW_BOOKKEEPING);
    g_autofree char *said = of_originals(u, first ? first : u->attempts.first);
    g_autofree char *remedy = hw_leniency_advice(&u->attempts);
    g_autofree char *lenient = g_strconcat("nvcc overlooks such errors; ", remedy, NULL);
    g_autofree char *advice =
        of_originals(u, u->needs_leniency ? lenient : "see hipcc's messages above");
    hw_file_error_after(inputs->log, said, u->input->name, HW_DOES_NOT_COMPILE,
                        "the port does not compile", advice);
}

void hw_compile_ports(hw_inputs *inputs, const char *folder) {
    const char *hipcc = hw_toolchain_get()->rocm.hipcc;
    if (!hipcc) {
        hw_trouble(inputs->log, "--compile needs hipcc: %s", hw_toolchain_get()->rocm_remedy);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (!hw_check_gpus(hw_target_gpus(), &error)) {
        hw_trouble(inputs->log, "%s", error->message);
        return;
    }
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && input->root && input->source && !input->source->includers->len &&
            (hw_has_suffix(input->name, "cu") ||
             (input->source->port && hw_has_suffix(input->name, "c cc cpp cxx"))))
            g_ptr_array_add(units,
                            g_memdup2(&(unit){.input = input, .number = units->len}, sizeof(unit)));
    }
    g_auto(GStrv) environment = environment_for(inputs->request);
    compilation c = {inputs, hipcc, folder, environment, units->len};
    hw_parallel_for(units, inputs->request->options.jobs, compile, &c);
    for (guint i = 0; i < units->len; i++) {
        unit *u = units->pdata[i];
        if (u->attempts.first)
            report(inputs, u);
        hw_attempts_clear(&u->attempts);
    }
}
