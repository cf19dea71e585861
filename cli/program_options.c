#include "cli/program_options.h"

#include "base/texts.h"
#include "flags/arguments.h"

#include <math.h>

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

bool hw_parse_amount(const char *text, double *amount) {
    char *end;
    *amount = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*amount) && *amount >= 0;
}

bool hw_is_unit_name(const char *path) {
    return hw_nvcc_language_of(path) != NULL;
}

static const char *take_file(hw_emulation *e, const char *path) {
    if (e->takes_folders && g_file_test(path, G_FILE_TEST_IS_DIR)) {
        hw_add(e->folders, path);
    } else if (hw_is_unit_name(path)) {
        hw_add(e->sources, path);
    } else if (g_regex_match_simple("\\.(o|a|so(\\.\\d+)*)$", path, G_REGEX_RAW, 0)) {
        // The executable lies in the cache, and finds a library by the name that it was given.
        g_ptr_array_add(e->link_inputs, g_canonicalize_filename(path, NULL));
    } else {
        return e->takes_folders
                   ? "give a folder, or .cu, .hip, .cpp and .c files, objects and libraries"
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
            return hw_result(e->log, command->help, common_help);
        if (option == ':' || option == '?')
            return hw_bad_option(e->log, option, argv);
        bool is_own = option >= HW_OWN_OPTION || option == 'o' || option == 'c';
        const char *complaint = is_own ? command->take(command->state, option, optarg)
                                       : take_common(e, option, options[index].name, optarg);
        if (complaint)
            return hw_misuse(e->log, "cannot use '%s': %s", argv[optind - 1], complaint);
    }
    return HW_PROCEED;
}

int hw_emulation_parse(hw_emulation *emulation, int argc, char **argv,
                       const hw_emulating_command *command) {
    g_auto(GStrv) spelled = with_long_spellings(argc, argv);
    int status = parse_options(emulation, argc, spelled, command);
    if (status != HW_PROCEED)
        return status;
    bool has_files =
        emulation->sources->len || emulation->link_inputs->len || emulation->folders->len;
    if (!has_files && (emulation->takes_folders || optind == argc))
        return hw_misuse(emulation->log, "name the program's files");
    if (has_files)
        g_ptr_array_add(
            emulation->arguments,
            g_path_get_basename(emulation->sources->len ? emulation->sources->pdata[0] : "a.out"));
    hw_add_list(emulation->arguments, (const char *const *)argv + optind);
    g_ptr_array_add(emulation->arguments, NULL);
    emulation->run.arguments = (const char *const *)emulation->arguments->pdata;
    return HW_PROCEED;
}
