#include "cli/emulating.h"

#include "cli/commands.h"
#include "cli/compiling.h"
#include "cli/console.h"
#include "cli/paths.h"
#include "cli/port.h"
#include "emulator/cache.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char common_help[] =
    "  -I DIR, -isystem DIR, -include FILE, -D NAME[=VALUE], -U NAME, -std=c++NN, -L DIR, -l NAME\n"
    "                      as for a compiler; objects and libraries may stand among the files\n"
    "  -x cu               C and C++ files hold device code too\n"
    "  --flag FLAG         pass FLAG to clang, for compiling and linking\n"
    "  --warp 32|native, --rocm X.Y\n"
    "                      as for translate\n"
    "  --timeout SECONDS   end a run that takes longer\n";

enum { SYSTEM_FOLDER = 256, INCLUDE, STANDARD, FLAG, PORTING, TIMEOUT };

static const struct option common_options[] = {
    {"isystem", required_argument, NULL, SYSTEM_FOLDER},
    {"include", required_argument, NULL, INCLUDE},
    {"std", required_argument, NULL, STANDARD},
    {"flag", required_argument, NULL, FLAG},
    {"warp", required_argument, NULL, PORTING},
    {"rocm", required_argument, NULL, PORTING},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"help", no_argument, NULL, 'h'},
};

void hw_emulation_init(hw_emulation *emulation) {
    *emulation = (hw_emulation){.sources = hw_texts_new(),
                                .compile_flags = hw_texts_new(),
                                .link_inputs = hw_texts_new(),
                                .arguments = hw_texts_new()};
    hw_request_init(&emulation->porting);
}

void hw_emulation_clear(hw_emulation *emulation) {
    g_ptr_array_unref(emulation->sources);
    g_ptr_array_unref(emulation->compile_flags);
    g_ptr_array_unref(emulation->link_inputs);
    g_ptr_array_unref(emulation->arguments);
    hw_request_clear(&emulation->porting);
}

bool hw_parse_amount(const char *text, double *amount) {
    char *end;
    *amount = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*amount) && *amount >= 0;
}

bool hw_is_unit_name(const char *path) {
    return g_regex_match_simple("\\.(cu|hip|c|cc|cpp|cxx|c\\+\\+|C)$", path, G_REGEX_RAW, 0);
}

static const char *take_file(hw_emulation *e, const char *path) {
    if (e->folders && g_file_test(path, G_FILE_TEST_IS_DIR)) {
        hw_add(e->folders, path);
    } else if (hw_is_unit_name(path)) {
        hw_add(e->sources, path);
    } else if (g_regex_match_simple("\\.(o|a|so(\\.\\d+)*)$", path, G_REGEX_RAW, 0)) {
        // The executable lies in the cache, and finds a library by the name that it was given.
        g_ptr_array_add(e->link_inputs, g_canonicalize_filename(path, NULL));
    } else {
        return e->folders ? "give a folder, or .cu, .hip, .cpp and .c files, objects and libraries"
                          : "give .cu, .hip, .cpp and .c files, objects and libraries";
    }
    return NULL;
}

static void take_library_folder(hw_emulation *e, const char *folder) {
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    hw_add_printf(e->link_inputs, "-L%s", absolute);
    hw_add(e->link_inputs, "-Xlinker", "-rpath", "-Xlinker", absolute);
}

static const char *take_common(hw_emulation *e, int option, const char *name, const char *value) {
    switch (option) {
    case 1:
        return take_file(e, value);
    case 'I':
        hw_request_set(&e->porting, "include-dir", value);
        G_GNUC_FALLTHROUGH;
    case 'D':
    case 'U':
        hw_add_printf(e->compile_flags, "-%c%s", option, value);
        return *value ? NULL : "it needs a value";
    case 'L':
        take_library_folder(e, value);
        return NULL;
    case 'l':
        hw_add_printf(e->link_inputs, "-l%s", value);
        return NULL;
    case 'x':
        e->all_are_gpu = true;
        return g_str_equal(value, "cu") || g_str_equal(value, "hip") ? NULL : "give -x cu";
    case SYSTEM_FOLDER:
    case INCLUDE:
    case STANDARD:
        hw_add_printf(e->compile_flags, "-%s%s%s", name, option == STANDARD ? "=" : "", value);
        return NULL;
    case FLAG:
        hw_add(e->compile_flags, value);
        hw_add(e->link_inputs, value);
        return NULL;
    case PORTING:
        return hw_request_set(&e->porting, name, value);
    default:
        return hw_parse_amount(value, &e->run.timeout) ? NULL : "give a number of seconds";
    }
}

// Compilers spell these three with one dash.
static char **with_long_spellings(int argc, char **argv) {
    char **spelled = g_new0(char *, argc + 1);
    for (int i = 0; i < argc; i++) {
        bool is_long = g_str_has_prefix(argv[i], "-std=") || g_str_equal(argv[i], "-isystem") ||
                       g_str_equal(argv[i], "-include");
        spelled[i] = g_strconcat(is_long ? "-" : "", argv[i], NULL);
    }
    return spelled;
}

static int check_files(const GPtrArray *paths) {
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (access(path, R_OK) != 0)
            return hw_trouble(NULL, "cannot read %s: %s", path, g_strerror(errno));
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return hw_trouble(NULL, "%s is not a file", path);
    }
    return HW_EXIT_OK;
}

static int parse_options(hw_emulation *e, int argc, char **argv,
                         const hw_emulating_command *command) {
    g_autoptr(GArray) table = g_array_new(true, true, sizeof(struct option));
    g_array_append_vals(table, common_options, G_N_ELEMENTS(common_options));
    for (const struct option *own = command->options; own->name; own++)
        g_array_append_vals(table, own, 1);
    const struct option *options = (const struct option *)table->data;
    for (int option, index = 0;
         (option = getopt_long(argc, argv, "-:I:D:U:L:l:x:o:ch", options, &index)) != -1;
         index = 0) {
        if (option == 'h')
            return printf(command->help, common_help) < 0;
        if (option == ':' || option == '?')
            return hw_bad_option(option, argv);
        bool is_own = option >= HW_OWN_OPTION || option == 'o' || option == 'c';
        const char *complaint = is_own ? command->take(command->state, option, optarg)
                                       : take_common(e, option, options[index].name, optarg);
        if (complaint)
            return hw_misuse(argv[0], "cannot use '%s': %s", argv[optind - 1], complaint);
    }
    return HW_PROCEED;
}

int hw_emulation_parse(hw_emulation *emulation, int argc, char **argv,
                       const hw_emulating_command *command) {
    g_auto(GStrv) spelled = with_long_spellings(argc, argv);
    int status = parse_options(emulation, argc, spelled, command);
    if (status != HW_PROCEED)
        return status;
    if (!emulation->sources->len && !emulation->link_inputs->len &&
        !(emulation->folders && emulation->folders->len))
        return hw_misuse(argv[0], "name the program's files");
    g_ptr_array_add(
        emulation->arguments,
        g_path_get_basename(emulation->sources->len ? emulation->sources->pdata[0] : "a.out"));
    hw_add_list(emulation->arguments, (const char *const *)argv + optind);
    g_ptr_array_add(emulation->arguments, NULL);
    emulation->run.arguments = (const char *const *)emulation->arguments->pdata;
    return HW_PROCEED;
}

static void add_tree(GString *key, const char *folder) {
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], ".hipwright"))
            continue;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        hw_key_add(key, names->pdata[i]);
        hw_key_add_file(key, path);
        add_tree(key, path);
    }
    hw_key_add(key, "..");
}

// Ports go into the cache under their contents' digest, so that their paths, which are part of
// every compiler command, are the same from run to run. Returns that folder, or NULL.
static char *port_into_cache(const hw_emulation *e, const GPtrArray *sources, int *status) {
    g_autofree char *scratch = g_build_filename(hw_cache_folder(), "scratch-XXXXXX", NULL);
    if (!g_mkdtemp(scratch)) {
        *status = hw_trouble(NULL, "cannot write to the cache in %s: %s", hw_cache_folder(),
                             g_strerror(errno));
        return NULL;
    }
    g_auto(hw_request) request;
    hw_request_init(&request);
    request.options = e->porting.options;
    request.quiet = true;
    hw_add_all(request.sources, sources);
    hw_add_all(request.include_dirs, e->porting.include_dirs);
    hw_request_set(&request, "output", scratch);
    *status = hw_port(&request);
    g_autoptr(GString) key = g_string_new(NULL);
    add_tree(key, scratch);
    char *folder = hw_cache_entry(key, ".port");
    if (rename(scratch, folder) != 0)
        hw_remove_scratch(scratch);
    return folder;
}

static hw_language language_of(const hw_emulation *e, const char *path, bool is_hip) {
    if (e->all_are_gpu || g_str_has_suffix(path, ".cu") || g_str_has_suffix(path, ".hip"))
        return HW_GPU_SOURCE;
    return g_str_has_suffix(path, ".c") ? HW_C_SOURCE : is_hip ? HW_GPU_SOURCE : HW_CXX_SOURCE;
}

// The deepest folder that holds the sources and whose layout `ports` has.
static char *root_of(const GPtrArray *reals, const char *ports) {
    char *root = hw_folder_of(reals->pdata[0]);
    for (guint i = 1; i < reals->len; i++) {
        g_autofree char *folder = hw_folder_of(reals->pdata[i]), *earlier = root;
        root = hw_common_folder(earlier, folder);
    }
    for (;;) {
        g_autofree char *first =
            g_build_filename(ports, hw_path_below(root, reals->pdata[0]), NULL);
        if (g_file_test(first, G_FILE_TEST_EXISTS) || strlen(root) <= 1)
            return root;
        g_autofree char *deeper = root;
        root = g_path_get_dirname(deeper);
    }
}

static int add_ports(const hw_emulation *e, const GPtrArray *originals, hw_program *program) {
    int status;
    g_autofree char *ports = port_into_cache(e, originals, &status);
    if (status == HW_EXIT_TROUBLE)
        return status;
    g_autoptr(GPtrArray) reals = hw_texts_new();
    for (guint i = 0; i < originals->len; i++)
        g_ptr_array_add(reals, realpath(originals->pdata[i], NULL));
    g_autofree char *root = root_of(reals, ports), *here = realpath(".", NULL);
    for (guint i = 0; i < reals->len; i++) {
        g_autofree char *path = g_build_filename(ports, hw_path_below(root, reals->pdata[i]), NULL);
        hw_program_add(program, path, language_of(e, originals->pdata[i], false));
    }
    // Messages and __FILE__ name the originals.
    const char *shown = here && hw_path_below(here, root) ? hw_path_below(here, root) : root;
    hw_add_printf(program->compile_flags, "-ffile-prefix-map=%s/=%s%s", ports, shown,
                  *shown ? "/" : "");
    return status;
}

int hw_emulation_prepare(const hw_emulation *emulation, const GPtrArray *sources, bool are_hip,
                         hw_program *program) {
    if (check_files(sources))
        return HW_EXIT_TROUBLE;
    hw_add_all(program->compile_flags, emulation->compile_flags);
    hw_add_all(program->link_inputs, emulation->link_inputs);
    g_autoptr(GPtrArray) originals = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        char *path = sources->pdata[i];
        bool is_hip = are_hip || g_str_has_suffix(path, ".hip");
        if (is_hip && program->device == HW_CUDA)
            return hw_trouble(NULL, "%s is HIP, which runs as wave64 or wave32 and not as cuda",
                              path);
        if (is_hip || program->device == HW_CUDA)
            hw_program_add(program, path, language_of(emulation, path, is_hip));
        else
            g_ptr_array_add(originals, path);
    }
    return originals->len ? add_ports(emulation, originals, program) : HW_EXIT_OK;
}

int hw_build_failure(const hw_program *program, const GError *error) {
    if (!g_error_matches(error, HW_EMULATOR_ERROR, HW_EMULATOR_REJECTED))
        return hw_trouble(NULL, "%s", error->message);
    g_autoptr(GString) text = g_string_new(error->message);
    for (guint i = 0; i < program->compile_flags->len; i++) {
        const char *flag = program->compile_flags->pdata[i];
        g_auto(GStrv) parts = g_strsplit(flag, "=", 3);
        if (g_str_has_prefix(flag, "-ffile-prefix-map=") && parts[2])
            g_string_replace(text, parts[1], parts[2], 0);
    }
    fprintf(stderr, "%s\nhipwright: the program does not build for %s\n", text->str,
            hw_device_names[program->device]);
    return HW_EXIT_FINDINGS;
}
