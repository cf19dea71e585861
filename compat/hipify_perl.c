// Stands in for hipify-perl.
#include "base/paths.h"
#include "compat/files.h"

#include <stdlib.h>

#define BACKUP ".prehip"

static const char help[] =
    "Usage: hipify-perl [OPTION...] FILE...\n"
    "\n"
    "hipwright, standing in for hipify-perl. Ports go to standard output.\n"
    "\n"
    "  -o=FILE               write the port there\n"
    "  -inplace              replace each file, and keep its original as FILE.prehip\n"
    "  -no-output            write no port\n"
    "  -print-stats          count the names, on standard error\n"
    "  -examine              both of these\n"
    "  -quiet-warnings       show only errors\n"
    "  -whitelist=A,B        no warnings for these names\n"
    "  -exclude-dirs=A,B     pass over the files in these folders\n"
    "  -exclude-files=A,B    pass over these files\n"
    "  -experimental, -cuda-kernel-execution-syntax   always so\n"
    "  -roc, -hip-kernel-execution-syntax             not honoured\n"
    "  -warp, -rocm, -map    as for 'hipwright translate'\n";

enum { IN_PLACE = 256, NO_OUTPUT, STATISTICS, EXAMINE, QUIET, WHITELIST, EXCLUDE, ROC, LAUNCHES };
enum { ALWAYS = LAUNCHES + 1, VERSION, HELP, OUTPUT };

static const struct option options[] = {
    {"o", required_argument, NULL, OUTPUT},
    {"inplace", no_argument, NULL, IN_PLACE},
    {"no-output", no_argument, NULL, NO_OUTPUT},
    {"print-stats", no_argument, NULL, STATISTICS},
    {"examine", no_argument, NULL, EXAMINE},
    {"quiet-warnings", no_argument, NULL, QUIET},
    {"whitelist", required_argument, NULL, WHITELIST},
    {"exclude-dirs", required_argument, NULL, EXCLUDE},
    {"exclude-files", required_argument, NULL, EXCLUDE},
    {"experimental", no_argument, NULL, ALWAYS},
    {"cuda-kernel-execution-syntax", no_argument, NULL, ALWAYS},
    {"hip-kernel-execution-syntax", no_argument, NULL, LAUNCHES},
    {"roc", no_argument, NULL, ROC},
    {"version", no_argument, NULL, VERSION},
    {"help", no_argument, NULL, HELP},
    {"h", no_argument, NULL, HELP},
    HW_OWN_OPTIONS,
    {0},
};

typedef struct {
    bool in_place, has_no_output;
    GPtrArray *excluded; // canonical files and folders
} flags;

static void write_to_stream(hw_file_run *run, const hw_input *input, const char *port,
                            size_t size) {
    if (run->output)
        hw_write_named_file(run->log, run->output, port, size,
                            0666 & ~hw_withheld_by_input(input, run->output), NULL);
    else
        hw_result_bytes(run->log, port, size);
}

static char *unused_name(const char *path) {
    for (unsigned number = 1;; number++) {
        char *name = g_strdup_printf("%s.~%u~", path, number);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return name;
        g_free(name);
    }
}

static bool has_text(const GString *file, const char *text, size_t size) {
    return file->len == size && memcmp(file->str, text, size) == 0;
}

// Where there is a backup, that is what was ported. The file may have been edited since.
static bool keep_present_text(hw_file_run *run, const hw_input *input, const GString *now) {
    const hw_source *source = input->source;
    // The copy shares the file's folder, but has no access control list.
    mode_t mode = input->mode & 0777 & ~(input->mode & S_IROTH ? 0 : input->withheld);
    g_autofree char *backup = g_strconcat(input->real, BACKUP, NULL);
    if (!g_file_test(backup, G_FILE_TEST_EXISTS))
        return hw_write_named_file(run->log, backup, now->str, now->len, mode, &input->owner);
    if (source->original ? g_string_equal(now, source->original)
                         : has_text(now, source->text, source->size))
        return true;
    g_autofree char *aside = unused_name(input->real);
    if (!hw_write_named_file(run->log, aside, now->str, now->len, mode, &input->owner))
        return false;
    hw_note(run->log, "%s was ported again from its " BACKUP " file; what it held is now in %s",
            input->name, aside);
    return true;
}

static void write_in_place(hw_file_run *run, const hw_input *input, const char *port, size_t size) {
    g_autofree char *text = NULL, *backup = g_strconcat(input->real, BACKUP, NULL);
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(input->real, &text, &length, &error)) {
        hw_trouble(run->log, "%s", error->message);
        return;
    }
    const GString now = {text, length, 0};
    bool is_done = has_text(&now, port, size) && g_file_test(backup, G_FILE_TEST_EXISTS);
    if (!is_done && keep_present_text(run, input, &now))
        hw_update_file(run, input->real, port, size);
}

static void read_list(GPtrArray *list, const char *text, bool holds_paths) {
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        char *entry = holds_paths ? realpath(*item, NULL) : g_strdup(*item);
        if (entry)
            g_ptr_array_add(list, entry);
    }
}

static int read_option(hw_file_run *run, flags *f, int c, const char *name) {
    if (c == HW_OWN_OPTION)
        return hw_request_take(&run->request, name, optarg, run->log);
    if (c == OUTPUT && !*optarg)
        return hw_misuse(run->log, "-o needs a value");
    if (c == HELP || c == VERSION) {
        hw_say(run->log, "%s", c == HELP ? help : "hipwright " HW_VERSION ", as hipify-perl\n");
        return HW_EXIT_OK;
    }
    if (c == WHITELIST || c == EXCLUDE)
        read_list(c == EXCLUDE ? f->excluded : run->whitelist, optarg, c == EXCLUDE);
    else if (c == ROC)
        hw_name_roc_flag(run->log);
    else if (c == LAUNCHES)
        hw_name_launch_flag(run->log);
    run->output = c == OUTPUT ? optarg : run->output;
    run->prints_statistics |= c == STATISTICS || c == EXAMINE;
    run->hides_warnings |= c == QUIET;
    f->has_no_output |= c == NO_OUTPUT || c == EXAMINE;
    f->in_place |= c == IN_PLACE;
    return HW_PROCEED;
}

static void add_source(hw_file_run *run, const flags *f, const char *name) {
    g_autofree char *real = realpath(name, NULL), *folder = real ? hw_folder_of(real) : NULL;
    if (real && (g_ptr_array_find_with_equal_func(f->excluded, real, g_str_equal, NULL) ||
                 g_ptr_array_find_with_equal_func(f->excluded, folder, g_str_equal, NULL)))
        hw_note(run->log, "%s is excluded", name);
    else
        g_ptr_array_add(run->request.sources, g_strdup(name));
}

int hw_as_hipify_perl(int argc, char **argv, hw_log *log) {
    g_auto(hw_file_run) run;
    hw_file_run_init(&run, log);
    log->command = "hipify-perl";
    g_autoptr(GPtrArray) excluded = g_ptr_array_new_with_free_func(g_free);
    flags f = {.excluded = excluded};
    for (int c, row = 0; (c = getopt_long_only(argc, argv, ":", options, &row)) != -1;) {
        int status = c == '?' || c == ':' ? hw_bad_option(log, c, argv)
                                          : read_option(&run, &f, c, options[row].name);
        if (status != HW_PROCEED)
            return status;
    }
    for (int i = optind; i < argc; i++)
        add_source(&run, &f, argv[i]);
    if (run.output && (f.in_place || f.has_no_output))
        hw_note(log, "-o has no effect beside %s", f.in_place ? "-inplace" : "-no-output");
    else if (run.output && run.request.sources->len > 1)
        return hw_misuse(log, "-o takes the port of one file");
    if (f.in_place && f.has_no_output)
        hw_note(log, "-inplace has no effect beside -no-output");
    run.peer.backup_suffix = f.in_place ? BACKUP : NULL;
    run.write = f.has_no_output ? NULL : f.in_place ? write_in_place : write_to_stream;
    hw_port_files(&run);
    return hw_exit_status(log);
}
