#include "cli/commands.h"

#include "cli/port_options.h"
#include "patches/import.h"
#include "port/patch_actions.h"

#include <getopt.h>

static const char help[] =
    "Usage: hipwright patch save DIR --patches PDIR --name NAME\n"
    "       hipwright patch add FILE --patches PDIR [--source] [-p N] [--name NAME]\n"
    "       hipwright patch resolve SRC... --patches PDIR [OPTION...]\n"
    "       hipwright patch refresh SRC... --patches PDIR [OPTION...]\n"
    "\n"
    "Keeps changes to a port as a series of patches, which 'translate --patches PDIR' replays.\n"
    "\n"
    "  save      turn the hand edits in the output folder DIR into the next patch\n"
    "  add       put a patch from 'git diff' or 'git format-patch' at the end of the series\n"
    "  resolve   lay out each conflict as a file to edit; run again, rewrite the patch from it\n"
    "  refresh   rewrite the patches for the sources as they are now\n"
    "\n"
    "resolve and refresh take the sources and options of 'translate', and leave the output alone.\n"
    "What is left out comes from ./hipwright.json.\n"
    "\n"
    "Options of save and add:\n"
    "  --name NAME      what the patch is for\n"
    "  --include GLOB   save only the files that match\n"
    "  --exclude GLOB   leave the files that match unsaved\n"
    "  --source         the patch is for the CUDA source, and applies before translating\n"
    "  -p N             take N parts off the start of each path (default 1)\n"
    "\n"
    "Examples:\n"
    "  hipwright patch save hip --patches patches --name no-nvml\n"
    "  hipwright translate src -o hip --patches patches\n";

typedef struct {
    hw_save_request save; // its output is the operand
    hw_import import;
    hw_log *log;
} arguments;

enum { PATCHES = 256, NAME, INCLUDE, EXCLUDE, SOURCE };

static const struct option options[] = {
    {"patches", required_argument, NULL, PATCHES}, {"name", required_argument, NULL, NAME},
    {"include", required_argument, NULL, INCLUDE}, {"exclude", required_argument, NULL, EXCLUDE},
    {"source", no_argument, NULL, SOURCE},         {0},
};

static bool is_title(const char *name) {
    for (const char *p = name; *p; p++)
        if (g_ascii_iscntrl(*p) || *p == '/')
            return false;
    return *name && strlen(name) <= 200;
}

static int read_option(arguments *a, int c, bool saves) {
    guint64 strip;
    if (saves && (c == 'p' || c == SOURCE))
        return hw_misuse(a->log, "--source and -p belong to 'patch add'");
    if (!saves && (c == INCLUDE || c == EXCLUDE))
        return hw_misuse(a->log, "--include and --exclude belong to 'patch save'");
    switch (c) {
    case 'p':
        if (!g_ascii_string_to_unsigned(optarg, 10, 0, 99, &strip, NULL))
            return hw_misuse(a->log, "-p takes a number from 0 to 99, not '%s'", optarg);
        a->import.strip = strip;
        break;
    case NAME:
        if (!is_title(optarg))
            return hw_misuse(a->log, "--name takes one short line with no slash");
        a->save.name = optarg;
        break;
    case PATCHES:
        a->save.patches = optarg;
        break;
    case SOURCE:
        a->import.stage = HW_SOURCE_STAGE;
        break;
    default:
        g_ptr_array_add(c == INCLUDE ? a->save.includes : a->save.excludes, optarg);
    }
    return HW_PROCEED;
}

// The operand is argv[optind + 1], after the action.
static int read_arguments(arguments *a, int argc, char **argv, bool saves) {
    optind = 0;
    for (int c; (c = getopt_long(argc, argv, ":p:", options, NULL)) != -1;) {
        int status =
            c == '?' || c == ':' ? hw_bad_option(a->log, c, argv) : read_option(a, c, saves);
        if (status != HW_PROCEED)
            return status;
    }
    a->save.output = optind + 1 < argc ? argv[optind + 1] : NULL;
    return optind + 2 < argc ? hw_misuse(a->log, "give one %s", saves ? "folder" : "patch")
                             : HW_PROCEED;
}

static int add(arguments *a) {
    a->import.file = a->save.output;
    a->import.folder = a->save.patches;
    a->import.title = a->save.name;
    return a->import.file && a->import.folder
               ? hw_import_patch(&a->import, a->log)
               : hw_misuse(a->log, "name the patch, and the folder with --patches");
}

static int save_or_add(int argc, char **argv, bool saves, hw_log *log) {
    g_autoptr(GPtrArray) includes = g_ptr_array_new(), excludes = g_ptr_array_new();
    arguments a = {
        {.includes = includes, .excludes = excludes}, {.stage = HW_PORT_STAGE, .strip = 1}, log};
    int status = read_arguments(&a, argc, argv, saves);
    if (status != HW_PROCEED)
        return status;
    g_auto(hw_request) project;
    hw_request_init(&project);
    if ((!a.save.patches || !a.save.output) && g_file_test(HW_PROJECT_FILE, G_FILE_TEST_EXISTS) &&
        !hw_read_project(&project, HW_PROJECT_FILE, log))
        return HW_EXIT_TROUBLE;
    a.save.patches = a.save.patches ? a.save.patches : project.patches;
    if (!saves)
        return add(&a);
    a.save.output = a.save.output ? a.save.output : project.output;
    return a.save.output && a.save.name
               ? hw_save_patch(&a.save, log)
               : hw_misuse(log, "name the output folder, and the patch with --name");
}

static int replay(int argc, char **argv, int (*action)(const hw_request *, hw_log *), hw_log *log) {
    g_auto(hw_request) request;
    hw_request_init(&request);
    argv[1] = argv[0];
    int status = hw_request_parse(&request, argc - 1, argv + 1, "%s", log);
    if (status != HW_PROCEED)
        return status;
    request.destination = HW_NOWHERE;
    request.compile = false;
    return request.patches ? action(&request, log)
                           : hw_misuse(log, "name the folder of the patches with --patches");
}

int hw_patch_command(int argc, char **argv, hw_log *log) {
    const char *const *words = (const char *const *)argv, *action = argc > 1 ? argv[1] : "";
    if (g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        return hw_result(log, "%s", help);
    if (g_str_equal(action, "save") || g_str_equal(action, "add"))
        return save_or_add(argc, argv, g_str_equal(action, "save"), log);
    if (g_str_equal(action, "resolve"))
        return replay(argc, argv, hw_resolve_patches, log);
    if (g_str_equal(action, "refresh"))
        return replay(argc, argv, hw_refresh_patches, log);
    return hw_misuse(log, "give one of save, add, resolve and refresh");
}
