// Stands in for hipify-clang.
#include "compat/database.h"
#include "compat/files.h"

static const char help[] =
    "Usage: hipify-clang [OPTION...] FILE... [-- CLANG-FLAG...]\n"
    "\n"
    "hipwright, standing in for hipify-clang. The port of FILE is FILE.hip.\n"
    "\n"
    "  -o=FILE               write the port there\n"
    "  -o-dir=DIR            write the ports there\n"
    "  -inplace              replace each file, with no backup\n"
    "  -no-output            write no port\n"
    "  -print-stats          count the names, on standard error\n"
    "  -examine              both of these\n"
    "  -print-stats-csv      write the counts to FILE.csv, or sum_stat.csv for several files\n"
    "  -o-stats=FILE         write them there\n"
    "  -I DIR                look for the program's own headers there too\n"
    "  -p DIR                take the files and their -I from DIR/compile_commands.json\n"
    "  -cuda-gpu-arch=sm_N   port the branches that nvcc takes for it\n"
    "  -warp, -rocm, -map    as for 'hipwright translate'\n"
    "\n"
    "Flags for clang's parser are accepted and named as having no effect. -roc and\n"
    "-hip-kernel-execution-syntax are not honoured. The generators, such as -perl, are refused.\n";

enum { OUTPUT = 256, FOLDER, IN_PLACE, NO_OUTPUT, STATISTICS, EXAMINE, TABLE, TABLE_FILE };
enum { DATABASE = TABLE_FILE + 1, ARCH, EXTRA, ROC, LAUNCHES, ALWAYS, NEEDLESS, REFUSED, VERSION };
enum { HELP = VERSION + 1 };

// LLVM's switches may have a value: -inplace=false.
static const struct option options[] = {
    {"o", required_argument, NULL, OUTPUT},
    {"o-dir", required_argument, NULL, FOLDER},
    {"inplace", optional_argument, NULL, IN_PLACE},
    {"no-output", optional_argument, NULL, NO_OUTPUT},
    {"print-stats", optional_argument, NULL, STATISTICS},
    {"examine", optional_argument, NULL, EXAMINE},
    {"print-stats-csv", optional_argument, NULL, TABLE},
    {"o-stats", required_argument, NULL, TABLE_FILE},
    {"p", required_argument, NULL, DATABASE},
    {"cuda-gpu-arch", required_argument, NULL, ARCH},
    {"extra-arg", required_argument, NULL, EXTRA},
    {"extra-arg-before", required_argument, NULL, EXTRA},
    {"roc", optional_argument, NULL, ROC},
    {"hip-kernel-execution-syntax", optional_argument, NULL, LAUNCHES},
    {"amap", no_argument, NULL, ALWAYS},
    {"cuda-kernel-execution-syntax", no_argument, NULL, ALWAYS},
    {"experimental", no_argument, NULL, ALWAYS},
    {"miopen", no_argument, NULL, ALWAYS},
    {"no-backup", no_argument, NULL, ALWAYS},
    {"no-warnings-on-undocumented-features", no_argument, NULL, ALWAYS},
    {"use-hip-data-types", no_argument, NULL, ALWAYS},
    {"clang-resource-directory", required_argument, NULL, NEEDLESS},
    {"cuda-path", required_argument, NULL, NEEDLESS},
    {"default-preprocessor", no_argument, NULL, NEEDLESS},
    {"no-undocumented-features", no_argument, NULL, NEEDLESS},
    {"save-temps", no_argument, NULL, NEEDLESS},
    {"skip-excluded-preprocessor-conditional-blocks", no_argument, NULL, NEEDLESS},
    {"temp-dir", required_argument, NULL, NEEDLESS},
    {"v", no_argument, NULL, NEEDLESS},
    {"csv", no_argument, NULL, REFUSED},
    {"doc-format", required_argument, NULL, REFUSED},
    {"doc-roc", required_argument, NULL, REFUSED},
    {"md", no_argument, NULL, REFUSED},
    {"o-hipify-perl-dir", required_argument, NULL, REFUSED},
    {"o-python-map-dir", required_argument, NULL, REFUSED},
    {"perl", no_argument, NULL, REFUSED},
    {"python", no_argument, NULL, REFUSED},
    {"version", no_argument, NULL, VERSION},
    {"versions", no_argument, NULL, VERSION},
    {"help", no_argument, NULL, HELP},
    {"h", no_argument, NULL, HELP},
    HW_OWN_OPTIONS,
    {0},
};

typedef struct {
    bool in_place, has_no_output, has_table;
    const char *table_file, *database;
    GPtrArray *for_clang; // its flags; not owned
} flags;

static char *in_output_folder(const hw_file_run *run, const char *name) {
    return run->output_folder ? g_build_filename(run->output_folder, name, NULL) : g_strdup(name);
}

static void write_beside(hw_file_run *run, const hw_input *input, const char *port, size_t size) {
    g_autofree char *file = g_path_get_basename(input->name);
    g_autofree char *name = g_strconcat(run->output_folder ? file : input->name, ".hip", NULL);
    g_autofree char *path = in_output_folder(run, run->output ? run->output : name);
    hw_write_named_file(run->log, path, port, size, 0666 & ~hw_withheld_by_input(input, path),
                        NULL);
}

static void write_in_place(hw_file_run *run, const hw_input *input, const char *port, size_t size) {
    hw_update_file(run, input->real, port, size);
}

static int read_switch(hw_file_run *run, flags *f, int c, const char *name) {
    if (optarg && hw_word_in(optarg, "false False FALSE 0"))
        return HW_PROCEED;
    if (optarg && !hw_word_in(optarg, "true True TRUE 1"))
        return hw_misuse(run->log, "-%s takes true or false, not '%s'", name, optarg);
    if (c == ROC)
        hw_name_roc_flag(run->log);
    else if (c == LAUNCHES)
        hw_name_launch_flag(run->log);
    run->prints_statistics |= c == STATISTICS || c == EXAMINE;
    f->has_no_output |= c == NO_OUTPUT || c == EXAMINE;
    f->in_place |= c == IN_PLACE;
    f->has_table |= c == TABLE;
    return HW_PROCEED;
}

static int read_option(hw_file_run *run, flags *f, int c, const char *name) {
    if ((c == OUTPUT || c == FOLDER || c == TABLE_FILE) && !*optarg)
        return hw_misuse(run->log, "-%s needs a value", name);
    switch (c) {
    case 1:
        g_ptr_array_add(run->request.sources, g_strdup(optarg));
        return HW_PROCEED;
    case 'I':
        return hw_request_take(&run->request, "include-dir", optarg + (*optarg == '='), run->log);
    case 'D':
        hw_needless_flag(run, "-D", optarg + (*optarg == '='));
        return HW_PROCEED;
    case NEEDLESS:
        hw_needless_flag(run, "-", name);
        return HW_PROCEED;
    case ARCH:
        return hw_request_take(&run->request, "cuda-arch", optarg, run->log);
    case HW_OWN_OPTION:
        return hw_request_take(&run->request, name, optarg, run->log);
    case EXTRA:
        g_ptr_array_add(f->for_clang, optarg);
        return HW_PROCEED;
    case OUTPUT:
    case FOLDER:
        *(c == OUTPUT ? &run->output : &run->output_folder) = optarg;
        return HW_PROCEED;
    case TABLE_FILE:
    case DATABASE:
        *(c == DATABASE ? &f->database : &f->table_file) = optarg;
        return HW_PROCEED;
    case REFUSED:
        return hw_misuse(run->log,
                         "-%s is not supported: it is for generating AMD's own "
                         "scripts and tables",
                         name);
    case HELP:
    case VERSION:
        return hw_result(run->log, "%s",
                         c == HELP ? help : "hipwright " HW_VERSION ", as hipify-clang\n");
    default:
        return read_switch(run, f, c, name);
    }
}

static int read_clang_flags(hw_file_run *run, const GPtrArray *words) {
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i], *folder;
        int status = HW_PROCEED;
        if (hw_take_include_flag(words, &i, &folder))
            status = hw_request_take(&run->request, "include-dir", folder, run->log);
        else if (g_str_has_prefix(word, "--cuda-gpu-arch=") ||
                 g_regex_match_simple("^--offload-arch=sm_[0-9]+[af]?$", word, G_REGEX_RAW, 0))
            status = hw_request_take(&run->request, "cuda-arch", strchr(word, '=') + 1, run->log);
        else
            hw_needless_flag(run, "", word);
        if (status != HW_PROCEED)
            return status;
    }
    return HW_PROCEED;
}

// What follows -- is for clang.
static int read_options(hw_file_run *run, flags *f, int argc, char **argv) {
    for (int c, row = 0; (c = getopt_long_only(argc, argv, "-:I:D:", options, &row)) != -1;) {
        int status = c == '?' || c == ':' ? hw_bad_option(run->log, c, argv)
                                          : read_option(run, f, c, options[row].name);
        if (status != HW_PROCEED)
            return status;
    }
    for (int i = optind; i < argc; i++)
        g_ptr_array_add(f->for_clang, argv[i]);
    return read_clang_flags(run, f->for_clang);
}

// An output folder is flat, so two files of one name would lose a port.
static const char *namesake(const GPtrArray *sources) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sources->len; i++) {
        char *file = g_path_get_basename(sources->pdata[i]);
        const char *earlier = g_hash_table_lookup(seen, file);
        g_hash_table_insert(seen, file, sources->pdata[i]);
        if (earlier && !g_str_equal(earlier, sources->pdata[i]))
            return earlier;
    }
    return NULL;
}

static int check_flags(const hw_file_run *run, const flags *f) {
    const GPtrArray *sources = run->request.sources;
    const char *twice = run->output_folder && !f->has_no_output ? namesake(sources) : NULL;
    if (!sources->len)
        return hw_misuse(run->log, "name the files to port");
    if (run->output && sources->len > 1)
        return hw_misuse(run->log, "-o takes the port of one file");
    if (f->in_place && (run->output || run->output_folder || f->has_no_output))
        return hw_misuse(run->log, "-inplace cannot go with -o, -o-dir or -no-output");
    if (run->output && f->has_no_output)
        return hw_misuse(run->log, "-o cannot go with -no-output");
    if (twice)
        return hw_misuse(run->log, "-o-dir would get two ports with the name of %s", twice);
    if (run->output_folder && !hw_make_named_folder(run->log, run->output_folder))
        return HW_EXIT_TROUBLE;
    return HW_PROCEED;
}

static void write_table(hw_file_run *run, const flags *f) {
    const GPtrArray *sources = run->request.sources;
    g_autofree char *file = g_path_get_basename(sources->pdata[0]);
    g_autofree char *name = g_strconcat(sources->len > 1 ? "sum_stat" : file, ".csv", NULL);
    g_autofree char *path = in_output_folder(run, f->table_file ? f->table_file : name);
    hw_write_named_file(run->log, path, run->table->str, run->table->len, 0666, NULL);
}

int hw_as_hipify_clang(int argc, char **argv, hw_log *log) {
    g_auto(hw_file_run) run;
    hw_file_run_init(&run, log);
    log->command = "hipify-clang";
    g_autoptr(GPtrArray) for_clang = g_ptr_array_new();
    flags f = {.for_clang = for_clang};
    int status = read_options(&run, &f, argc, argv);
    if (status == HW_PROCEED && f.database && !hw_read_database(&run.request, f.database, log))
        return HW_EXIT_TROUBLE;
    if (status != HW_PROCEED || (status = check_flags(&run, &f)) != HW_PROCEED)
        return status;
    run.table = f.has_table || f.table_file ? g_string_new(NULL) : NULL;
    run.write = f.has_no_output ? NULL : f.in_place ? write_in_place : write_beside;
    hw_port_files(&run);
    if (run.table && run.table->len)
        write_table(&run, &f);
    return hw_exit_status(log);
}
