#include "cli/commands.h"

#include "cli/cc/workspace.h"
#include "cli/console.h"
#include "cli/emulating.h"
#include "cli/paths.h"
#include "emulator/cache.h"
#include "emulator/verify/verify.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: hipwright verify FILE... [--port FILE]... [OPTION...] [-- ARGUMENT...]\n"
    "       hipwright verify DIR... [--build COMMAND] [--run COMMAND]... [OPTION...]\n"
    "\n"
    "Runs a CUDA program and its port, as wave64 and as wave32, with no GPU, and compares device\n"
    "memory after every launch and copy to the host, and the exit status. Exits with 0 if the "
    "port\n"
    "agrees, and with 1 if it differs or could not be verified.\n"
    "\n"
    "A folder is copied for each device and built there, with 'hipwright cc' as its nvcc.\n"
    "\n"
    "Options:\n"
    "  --build COMMAND     builds a folder; by default CMake or make, or else each .cu file in it "
    "is\n"
    "                      a program\n"
    "  --run COMMAND       starts what is to be compared; give it once for each test. By default\n"
    "                      each program that the build has made\n"
    "  --each              each FILE is a program of its own\n"
    "  --shard I/N         take every Nth test from the Ith on, counting from 1; implies --each\n"
    "  --port FILE         a HIP file of a port made elsewhere; name each of its files\n"
    "  --device NAME       compare only wave64, or only wave32\n"
    "  --tolerance [TYPE=]X\n"
    "                      the relative tolerance of floating point, or of one TYPE; by default\n"
    "                      half=4e-3, bf16=3e-2, float=1e-4 and double=1e-9\n"
    "  --absolute X        values this close also agree\n"
    "  --stdin FILE        what each run reads; nothing by default\n"
    "  --show-output       let the programs print, to standard error\n"
    "  --report FILE       also write FILE.json, or JUnit's FILE.xml\n"
    "%s"
    "\n"
    "Examples:\n"
    "  hipwright verify reduce.cu --port reduce.hip -- 1000\n"
    "  hipwright verify . --build make --run './solver 64' --run './solver 100' --shard 1/2\n";

enum {
    PORT = HW_OWN_OPTION,
    DEVICE,
    TOLERANCE,
    ABSOLUTE,
    INPUT,
    SHOW_OUTPUT,
    REPORT,
    BUILD,
    RUN,
    EACH,
    SHARD
};

static const struct option options[] = {
    {"port", required_argument, NULL, PORT},
    {"device", required_argument, NULL, DEVICE},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"absolute", required_argument, NULL, ABSOLUTE},
    {"stdin", required_argument, NULL, INPUT},
    {"show-output", no_argument, NULL, SHOW_OUTPUT},
    {"report", required_argument, NULL, REPORT},
    {"build", required_argument, NULL, BUILD},
    {"run", required_argument, NULL, RUN},
    {"each", no_argument, NULL, EACH},
    {"shard", required_argument, NULL, SHARD},
    {0},
};

typedef struct {
    GPtrArray *ports, *reports, *inputs, *builds, *runs;
    bool chosen[HW_DEVICE_COUNT]; // none means both
    bool each;
    guint64 shard, shards; // the second is 0 unless they are given
    hw_comparison comparison;
    hw_tolerance tolerance;
    hw_emulation *emulation;

    unsigned tests_seen;
    bool is_suite;
    GPtrArray *as_json, *as_junit; // a report of each test that was taken
    unsigned failures;
} settings;

static const char *take_shard(settings *s, const char *value) {
    g_auto(GStrv) parts = g_strsplit(value, "/", 2);
    s->each = true;
    return g_strv_length(parts) == 2 &&
                   g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &s->shards, NULL) &&
                   g_ascii_string_to_unsigned(parts[0], 10, 1, s->shards, &s->shard, NULL)
               ? NULL
               : "give I/N, with I from 1 to N";
}

static const char *take_tolerance(hw_tolerance *tolerance, const char *value) {
    const char *equals = strchr(value, '=');
    g_autofree char *type = equals ? g_strndup(value, equals - value) : NULL;
    double amount;
    if (!hw_parse_amount(equals ? equals + 1 : value, &amount))
        return "give a number such as 1e-5";
    const char *complaint = "the types are half, bf16, float and double";
    for (hw_real real = 0; real < HW_REAL_COUNT; real++)
        if (!type || g_str_equal(type, hw_real_names[real]))
            tolerance->relative[real] = amount, complaint = NULL;
    return complaint;
}

static const char *take(void *state, int option, const char *value) {
    settings *s = state;
    switch (option) {
    case PORT:
        hw_add(s->ports, value);
        return hw_is_unit_name(value) ? NULL : "give a source file";
    case DEVICE:
        s->chosen[g_str_equal(value, "wave64") ? HW_WAVE64 : HW_WAVE32] = true;
        return g_str_equal(value, "wave64") || g_str_equal(value, "wave32")
                   ? NULL
                   : "give wave64 or wave32";
    case TOLERANCE:
        return take_tolerance(&s->tolerance, value);
    case ABSOLUTE:
        return hw_parse_amount(value, &s->tolerance.absolute) ? NULL : "give a number such as 1e-5";
    case INPUT:
        hw_add(s->inputs, value);
        s->comparison.input = s->inputs->pdata[s->inputs->len - 1];
        return g_file_test(value, G_FILE_TEST_IS_REGULAR)
                   ? NULL
                   : "give a file, which each run can read anew";
    case SHOW_OUTPUT:
        s->comparison.shows_output = true;
        return NULL;
    case REPORT:
        hw_add(s->reports, value);
        return g_str_has_suffix(value, ".json") || g_str_has_suffix(value, ".xml")
                   ? NULL
                   : "the name must end in .json or .xml";
    case BUILD:
    case RUN:
        hw_add(option == BUILD ? s->builds : s->runs, value);
        return !*value ? "give a command" : s->builds->len > 1 ? "join the commands with &&" : NULL;
    case EACH:
        s->each = true;
        return NULL;
    case SHARD:
        return take_shard(s, value);
    default:
        return "it is an option of run";
    }
}

static bool is_chosen(const settings *s, hw_device device) {
    return s->chosen[device] || !(s->chosen[HW_WAVE64] || s->chosen[HW_WAVE32]);
}

// Counts a test, and says whether it belongs to this shard.
static bool takes_next(settings *s) {
    return !s->shards || s->tests_seen++ % s->shards == s->shard - 1;
}

// The builds of one program. A port with an obstacle is not run.
typedef struct {
    hw_comparison comparison;
    const char *obstacles[HW_DEVICE_COUNT];
    bool can_run;
} builds;

// `status` is that of a build for `device`. Returns it if it is trouble.
static int note_build(builds *b, hw_device device, int status, const char *obstacle) {
    for (hw_device port = HW_WAVE64; status == HW_EXIT_FINDINGS && port < HW_DEVICE_COUNT; port++)
        if (device == HW_CUDA || device == port)
            b->obstacles[port] = obstacle;
    b->can_run |= device != HW_CUDA && status == HW_EXIT_OK;
    return status == HW_EXIT_TROUBLE ? status : HW_EXIT_OK;
}

static bool is_wanted(const settings *s, const builds *b, hw_device device) {
    return device == HW_CUDA ? !b->obstacles[HW_WAVE64]
                             : is_chosen(s, device) && !b->obstacles[device];
}

static int compare(settings *s, const builds *b, const char *name) {
    g_auto(hw_verification) verification;
    hw_verification_init(&verification);
    verification.tolerance = s->tolerance;
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (is_chosen(s, device) && b->obstacles[device])
            hw_decide(&verification.ports[device], HW_NOT_VERIFIED, "%s", b->obstacles[device]);
    g_autoptr(GError) error = NULL;
    if (b->can_run && !hw_verify(&b->comparison, &verification, &error))
        return hw_trouble(NULL, "%s", error->message);
    g_autofree char *text = hw_report_as_text(&verification);
    if (s->is_suite)
        printf("== %s\n", name);
    fputs(text, stdout);
    fflush(stdout);
    g_ptr_array_add(s->as_json, hw_report_as_json(&verification, name));
    g_ptr_array_add(s->as_junit, hw_report_as_junit(&verification, name));
    bool agrees = true;
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        agrees &= !is_chosen(s, device) || verification.ports[device].verdict == HW_AGREES;
    s->failures += !agrees;
    return HW_EXIT_OK;
}

// The executable goes into `made`, which owns it.
static int build(builds *b, hw_program *program, hw_device device, GPtrArray *made) {
    program->device = device;
    program->observed = program->same_clock = true;
    g_autoptr(GError) error = NULL;
    char *executable = hw_emulator_build(program, &error);
    g_ptr_array_add(made, executable);
    b->comparison.executables[device] = executable;
    return note_build(b, device, executable ? HW_EXIT_OK : hw_build_failure(program, error),
                      device == HW_CUDA ? "clang cannot build the original"
                                        : "the port does not build");
}

static int verify_files(settings *s, const GPtrArray *sources) {
    hw_emulation *emulation = s->emulation;
    g_free(emulation->arguments->pdata[0]);
    emulation->arguments->pdata[0] = g_path_get_basename(sources->pdata[0]);
    builds b = {.comparison = s->comparison};
    g_autoptr(GPtrArray) made = hw_texts_new();
    g_auto(hw_program) original;
    g_auto(hw_program) port;
    hw_program_init(&original, HW_CUDA);
    hw_program_init(&port, HW_WAVE64);
    int status = hw_emulation_prepare(emulation, sources, false, &original);
    if (status == HW_EXIT_OK)
        status = hw_emulation_prepare(emulation, s->ports->len ? s->ports : sources, s->ports->len,
                                      &port);
    status = note_build(&b, HW_CUDA, status, "the translation has errors");
    for (hw_device device = 0; status == HW_EXIT_OK && device < HW_DEVICE_COUNT; device++)
        if (is_wanted(s, &b, device))
            status = build(&b, device == HW_CUDA ? &original : &port, device, made);
    return status == HW_EXIT_OK ? compare(s, &b, sources->pdata[0]) : status;
}

static int verify_each(settings *s, const GPtrArray *files) {
    int status = HW_EXIT_OK;
    s->is_suite = true;
    for (guint i = 0; status == HW_EXIT_OK && i < files->len; i++) {
        g_autoptr(GPtrArray) one = hw_texts_new();
        hw_add(one, files->pdata[i]);
        status = takes_next(s) ? verify_files(s, one) : status;
    }
    return status;
}

static int verify_loose_files(settings *s, const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    g_autoptr(GPtrArray) files = hw_texts_new();
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".cu"))
            g_ptr_array_add(files, g_build_filename(folder, names->pdata[i], NULL));
    return files->len && !s->runs->len
               ? verify_each(s, files)
               : hw_misuse("verify", "%s has no CMakeLists.txt or Makefile; give --build", folder);
}

static int build_project(const settings *s, hw_workspace *workspace, const char *command,
                         builds *b) {
    int status = HW_EXIT_OK;
    for (hw_device device = 0; status == HW_EXIT_OK && device < HW_DEVICE_COUNT; device++) {
        if (!is_wanted(s, b, device))
            continue;
        int outcome = hw_workspace_build(workspace, device, command, s->comparison.shows_output);
        b->comparison.executables[device] = outcome == HW_EXIT_OK ? "/bin/sh" : NULL;
        b->comparison.folders[device] = workspace->copies[device];
        b->comparison.environments[device] = (const char *const *)workspace->environments[device];
        status = note_build(b, device, outcome,
                            device == HW_CUDA ? "the original does not build"
                                              : "the port does not build");
    }
    return status;
}

// What follows -- is added to the command.
static int run_test(settings *s, builds *b, const char *folder, const char *command) {
    g_autoptr(GString) line = g_string_new(command);
    for (const char *const *word = s->emulation->run.arguments + 1; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(line, " %s", quoted);
    }
    g_autofree char *name = g_strdup_printf("%s: %s", folder, line->str);
    builds run = *b;
    run.comparison.run.arguments = (const char *const[]){"sh", "-c", line->str, NULL};
    return compare(s, &run, name);
}

// A shard builds only the folders in which it has tests. So of several folders whose tests are not
// known before they are built, it takes whole ones.
static int verify_project(settings *s, const char *folder, const char *command) {
    g_autoptr(GPtrArray) tests = hw_texts_new();
    HW_EACH_TEXT (run, s->runs)
        if (takes_next(s))
            hw_add(tests, *run);
    bool is_alone = s->emulation->folders->len == 1;
    if (s->runs->len ? !tests->len : !is_alone && !takes_next(s))
        return HW_EXIT_OK;
    g_auto(hw_workspace) workspace = {0};
    builds b = {.comparison = s->comparison};
    int status = hw_workspace_open(&workspace, folder, &s->emulation->porting.options);
    if (status != HW_EXIT_OK || (status = build_project(s, &workspace, command, &b)) != HW_EXIT_OK)
        return status;
    if (!s->runs->len && !b.can_run)
        return compare(s, &b, folder);
    g_autoptr(GPtrArray) programs =
        s->runs->len ? hw_texts_new() : hw_workspace_programs(&workspace);
    if (!s->runs->len && !programs->len)
        return hw_misuse("verify", "the build of %s has made no CUDA program; give --run", folder);
    HW_EACH_TEXT (program, programs)
        if (!is_alone || takes_next(s))
            hw_add(tests, *program);
    s->is_suite |= tests->len > 1;
    for (guint i = 0; status == HW_EXIT_OK && i < tests->len; i++)
        status = run_test(s, &b, folder, tests->pdata[i]);
    return status;
}

static int verify_folders(settings *s) {
    const hw_emulation *e = s->emulation;
    s->is_suite |= e->folders->len > 1;
    HW_EACH_TEXT (folder, e->folders) {
        const char *command = s->builds->len ? s->builds->pdata[0] : hw_usual_build(*folder);
        if (command && (e->compile_flags->len || e->link_inputs->len || e->all_are_gpu))
            return hw_misuse("verify", "a folder's build gives the compiler its options; "
                                       "NVCC_APPEND_FLAGS adds more");
        int status = command ? verify_project(s, *folder, command) : verify_loose_files(s, *folder);
        if (status != HW_EXIT_OK)
            return status;
    }
    return HW_EXIT_OK;
}

static int write_reports(const settings *s) {
    HW_EACH_TEXT (path, s->reports) {
        bool is_json = g_str_has_suffix(*path, ".json");
        const GPtrArray *all = is_json ? s->as_json : s->as_junit;
        g_autofree char *contents = s->is_suite
                                        ? (is_json ? hw_suite_as_json : hw_suite_as_junit)(all)
                                        : g_strdup(all->pdata[0]);
        g_autoptr(GError) error = NULL;
        if (!g_file_set_contents(*path, contents, -1, &error))
            return hw_trouble(NULL, "%s", error->message);
    }
    return s->failures ? HW_EXIT_FINDINGS : HW_EXIT_OK;
}

static const char *find_misuse(const settings *s) {
    const hw_emulation *e = s->emulation;
    if (e->folders->len && e->sources->len)
        return "give either files or folders";
    if (!e->folders->len && !e->sources->len)
        return "name the program's source files";
    if (!e->folders->len && (s->builds->len || s->runs->len))
        return "--build and --run need the project's folder";
    return s->ports->len && (e->folders->len || s->each) ? "--port belongs to one program's files"
                                                         : NULL;
}

static int verify(settings *s) {
    const hw_emulation *e = s->emulation;
    if (find_misuse(s))
        return hw_misuse("verify", "%s", find_misuse(s));
    s->comparison.run = e->run;
    s->is_suite = s->shards;
    int status = e->folders->len ? verify_folders(s)
                 : s->each       ? verify_each(s, e->sources)
                                 : verify_files(s, e->sources);
    if (status != HW_EXIT_OK)
        return status;
    if (s->is_suite && s->as_json->len)
        printf("%u of %u tests agree\n", s->as_json->len - s->failures, s->as_json->len);
    else if (s->is_suite)
        printf("this shard has none of the %u tests\n", s->tests_seen);
    return write_reports(s);
}

int hw_verify_command(int argc, char **argv) {
    g_auto(hw_emulation) emulation;
    hw_emulation_init(&emulation);
    settings s = {.tolerance = hw_default_tolerance, .emulation = &emulation};
    GPtrArray **lists[] = {&s.ports, &s.reports, &s.inputs,   &s.builds,
                           &s.runs,  &s.as_json, &s.as_junit, &emulation.folders};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = hw_texts_new();
    int status = hw_emulation_parse(&emulation, argc, argv,
                                    &(hw_emulating_command){help, options, take, &s});
    status = status == HW_PROCEED ? verify(&s) : status;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(*lists[i]);
    return status;
}
