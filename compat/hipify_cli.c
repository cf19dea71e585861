// Stands in for hipify_torch's hipify_cli.py: its flags and config file, over PyTorch's layout.
#include "base/paths.h"
#include "cleaner/named_files.h"
#include "compat/stand_ins.h"
#include "port/installed_torch.h"
#include "port/torch_layout.h"
#include "reports/port_reports.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char default_map[] = "custom_hipify_mappings.json";

static const char help[] =
    "Usage: hipify_cli.py --project-directory DIR [OPTION...]\n"
    "       hipify_cli.py --config-json FILE [OPTION...]\n"
    "\n"
    "hipwright, standing in for hipify_torch's hipify_cli.py.\n"
    "\n"
    "  --output-directory DIR       copy the project there and port it (default: where it is)\n"
    "  --includes '[A;B]'           port only the files that match\n"
    "  --ignores '[A;B]'            do not port the files that match\n"
    "  --header-include-dirs '[A;B]' look for the project's headers there too\n"
    "  --custom-map-json FILE       replace text first\n"
    "  --dump-dict-file FILE        list the ports there (default: " HW_MAPPING_FILE ")\n"
    "  --v2, --v1                   the version of PyTorch's own hipify (default: as installed)\n"
    "  --list-files-only            list the files to port, and write nothing\n"
    "  --warp, --rocm, --map, --force   as for 'hipwright translate'\n";

typedef struct {
    hw_peer peer; // first, so that it leads to the rest
    hw_request request;
    hw_log *log;
    char *project, *output, *custom_map, *config, *dump;
    GPtrArray *includes, *ignores, *header_dirs, *extra_files;
    GHashTable *extras; // the canonical paths of the extra files
    bool has_only_extras, lists_only, has_version;
    const char *overridden; // a flag that a config file replaces
} run;

static void clear_run(run *r) {
    hw_request_clear(&r->request);
    char *texts[] = {r->project, r->output, r->custom_map, r->config, r->dump};
    GPtrArray *lists[] = {r->includes, r->ignores, r->header_dirs, r->extra_files};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_hash_table_unref(r->extras);
    g_string_free(r->peer.mapping, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run, clear_run)

// A glob is for a whole path: below the project, or with the project or the output before it.
static bool matches(const run *r, const GPtrArray *globs, const hw_input *input) {
    g_autofree char *absolute = g_build_filename(input->root->real, input->place, NULL);
    g_autofree char *copy = g_build_filename(r->output, input->place, NULL);
    const char *paths[] = {input->place, input->name, absolute, copy};
    for (guint i = 0; i < globs->len; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(paths); k++)
            if (fnmatch(globs->pdata[i], paths[k], FNM_NOESCAPE) == 0)
                return true;
    return false;
}

static bool selects(const hw_peer *peer, const hw_input *input, bool is_included) {
    const run *r = (const run *)peer;
    if (g_hash_table_contains(r->extras, input->real))
        return true;
    bool is_aside =
        g_str_has_prefix(input->place, "build/") || g_str_has_prefix(input->place, "third_party/");
    if (!is_included && (r->has_only_extras || is_aside))
        return false;
    return (!r->includes->len || matches(r, r->includes, input)) && !matches(r, r->ignores, input);
}

// `[a;b]`, as CMake writes a list.
static void read_list(GPtrArray *list, const char *text) {
    bool is_bracketed = text[0] == '[' && g_str_has_suffix(text, "]");
    g_autofree char *inner = is_bracketed ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text);
    g_auto(GStrv) items = g_strsplit(inner, ";", -1);
    for (char **item = items; *item; item++)
        if (**item)
            g_ptr_array_add(list, g_strdup(*item));
}

static void set_text(char **text, const char *value) {
    g_free(*text);
    *text = value && *value ? g_strdup(value) : NULL;
}

enum { PROJECT = 256, OUTPUT, INCLUDES, IGNORES, HEADER_DIRS, CUSTOM_MAP, CONFIG, DUMP };
enum { V1 = DUMP + 1, V2, LIST, FORCE };

static const struct option options[] = {
    {"project-directory", required_argument, NULL, PROJECT},
    {"output-directory", required_argument, NULL, OUTPUT},
    {"includes", required_argument, NULL, INCLUDES},
    {"ignores", required_argument, NULL, IGNORES},
    {"header-include-dirs", required_argument, NULL, HEADER_DIRS},
    {"custom-map-json", required_argument, NULL, CUSTOM_MAP},
    {"config-json", required_argument, NULL, CONFIG},
    {"dump-dict-file", required_argument, NULL, DUMP},
    {"v1", no_argument, NULL, V1},
    {"v2", no_argument, NULL, V2},
    {"list-files-only", no_argument, NULL, LIST},
    {"force", no_argument, NULL, FORCE},
    {"help", no_argument, NULL, 'h'},
    HW_OWN_OPTIONS,
    {0},
};

bool hw_has_hipify_cli_flags(char **argv) {
    for (; *argv && !g_str_equal(*argv, "--"); argv++)
        if (g_str_has_prefix(*argv, "--project-directory") ||
            g_str_has_prefix(*argv, "--config-json"))
            return true;
    return false;
}

// An option that a config file has a key for.
static void read_project_option(run *r, int c) {
    if (c == INCLUDES)
        read_list(r->includes, optarg);
    else if (c == IGNORES)
        read_list(r->ignores, optarg);
    else if (c == HEADER_DIRS)
        read_list(r->header_dirs, optarg);
    else
        set_text(c == PROJECT ? &r->project : c == OUTPUT ? &r->output : &r->custom_map, optarg);
}

static int read_option(run *r, int c, const char *name) {
    switch (c) {
    case HW_OWN_OPTION:
        return hw_request_take(&r->request, name, optarg, r->log);
    case 'h':
        return hw_result(r->log, "%s", help);
    case CONFIG:
    case DUMP:
        set_text(c == CONFIG ? &r->config : &r->dump, optarg);
        break;
    case V1:
    case V2:
        r->has_version = true;
        r->request.torch_v2 = c == V2;
        break;
    case FORCE:
        r->request.force = true;
        break;
    case LIST:
        r->lists_only = true;
        break;
    default:
        read_project_option(r, c);
        r->overridden = name;
    }
    return HW_PROCEED;
}

static int read_options(run *r, int argc, char **argv) {
    int status = HW_PROCEED;
    optind = 0;
    for (int c, row = 0;
         status == HW_PROCEED && (c = getopt_long(argc, argv, ":h", options, &row)) != -1;)
        status = c == '?' || c == ':' ? hw_bad_option(r->log, c, argv)
                                      : read_option(r, c, options[row].name);
    if (status == HW_PROCEED && optind < argc)
        return hw_misuse(r->log, "%s is not an option", argv[optind]);
    return status;
}

static char *path_from(const char *folder, const char *path) {
    return g_path_is_absolute(path) || g_str_equal(folder, ".")
               ? g_strdup(*path ? path : ".")
               : g_build_filename(folder, path, NULL);
}

static GPtrArray *list_setting(const run *r, const char *key) {
    return g_str_equal(key, "includes")              ? r->includes
           : g_str_equal(key, "ignores")             ? r->ignores
           : g_str_equal(key, "header_include_dirs") ? r->header_dirs
           : g_str_equal(key, "extra_files")         ? r->extra_files
                                                     : NULL;
}

static bool read_strings(GPtrArray *list, const json_t *value) {
    if (json_is_string(value))
        g_ptr_array_add(list, g_strdup(json_string_value(value)));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)) ||
            !read_strings(list, json_array_get(value, i)))
            return false;
    return json_is_string(value) || json_is_array(value);
}

// Returns NULL, or what the value should be. Only the two folders are relative to the config file.
static const char *read_setting(run *r, const char *key, const json_t *value) {
    const char *text = json_string_value(value);
    bool is_project = g_str_equal(key, "project_directory");
    if (list_setting(r, key))
        return read_strings(list_setting(r, key), value) ? NULL : "a list of strings";
    if (g_str_equal(key, "hipify_extra_files_only")) {
        r->has_only_extras = json_is_true(value);
        return json_is_boolean(value) ? NULL : "true or false";
    }
    if (g_str_equal(key, "custom_map_json")) {
        set_text(&r->custom_map, text);
    } else if (is_project || g_str_equal(key, "output_directory")) {
        g_autofree char *folder = g_path_get_dirname(r->config);
        g_autofree char *path = text ? path_from(folder, text) : NULL;
        set_text(is_project ? &r->project : &r->output, path);
    } else {
        hw_note(r->log, "%s: \"%s\" is not a setting, and has no effect", r->config, key);
        return NULL;
    }
    return text ? NULL : "a string";
}

static void forget_flags(run *r) {
    if (r->overridden)
        hw_note(r->log, "--config-json replaces --%s and the other flags that it has keys for",
                r->overridden);
    set_text(&r->project, NULL);
    set_text(&r->output, NULL);
    set_text(&r->custom_map, NULL);
    g_ptr_array_set_size(r->includes, 0);
    g_ptr_array_set_size(r->ignores, 0);
    g_ptr_array_set_size(r->header_dirs, 0);
}

static bool read_config(run *r) {
    json_auto_t *top = hw_read_json(r->log, r->config, 0);
    if (!top)
        return false;
    forget_flags(r);
    const char *key, *wanted;
    json_t *value;
    json_object_foreach (top, key, value)
        if (!json_is_null(value) && (wanted = read_setting(r, key, value)))
            return !hw_trouble(r->log, "%s: \"%s\" takes %s", r->config, key, wanted);
    return r->project || !hw_trouble(r->log, "%s needs \"project_directory\"", r->config);
}

// A path of the config is relative to the output, which starts as a copy of the project.
static char *in_project(const run *r, const char *path) {
    g_autofree char *output = g_canonicalize_filename(r->output, NULL);
    const char *inside = g_path_is_absolute(path) ? hw_path_below(output, path) : NULL;
    return path_from(r->project, inside ? inside : path);
}

static void add_extra_file(run *r, const char *project, const char *name) {
    g_autofree char *path = in_project(r, name);
    char *real = realpath(path, NULL);
    if (!real || !hw_path_below(project, real))
        hw_request_set(&r->request, "source", path);
    if (real)
        g_hash_table_add(r->extras, real);
}

static bool fill_request(run *r) {
    hw_request *request = &r->request;
    if (!r->output)
        r->output = g_strdup(r->project);
    g_autofree char *project = realpath(r->project, NULL), *output = realpath(r->output, NULL);
    if (!project || !g_file_test(project, G_FILE_TEST_IS_DIR))
        return !hw_trouble(r->log, "the project directory %s is not a folder", r->project);
    hw_request_set(request, "source", r->project);
    request->destination = r->lists_only ? HW_NOWHERE : HW_IN_PLACE;
    if (!r->lists_only && g_strcmp0(project, output) != 0)
        hw_request_set(request, "output", r->output);
    for (guint i = 0; i < r->header_dirs->len; i++)
        g_ptr_array_add(request->include_dirs, in_project(r, r->header_dirs->pdata[i]));
    for (guint i = 0; i < r->extra_files->len; i++)
        add_extra_file(r, project, r->extra_files->pdata[i]);
    if (r->custom_map || g_file_test(default_map, G_FILE_TEST_EXISTS))
        hw_request_set(request, "map", r->custom_map ? r->custom_map : default_map);
    request->torch_layout = true;
    request->torch_v2 = r->has_version ? request->torch_v2 : hw_installed_torch() == HW_TORCH_V2;
    request->peer = &r->peer;
    return true;
}

static int list_files(const run *r) {
    g_autoptr(hw_inputs) inputs = hw_inputs_find(&r->request, NULL, r->log);
    hw_inputs_resolve(inputs);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && input->source)
            hw_result(r->log, "%s\n", input->name);
    }
    return hw_exit_status(r->log);
}

// The output has the mapping file at its top already, which may be the one that is asked for.
static bool dump_mapping(const run *r) {
    const char *path = r->dump ? r->dump : HW_MAPPING_FILE;
    g_autofree char *ours = g_build_filename(r->output, HW_MAPPING_FILE, NULL);
    g_autofree char *real = realpath(path, NULL), *ours_real = realpath(ours, NULL);
    return !r->peer.mapping->len || (real && g_strcmp0(real, ours_real) == 0) ||
           hw_write_named_file(r->log, path, r->peer.mapping->str, r->peer.mapping->len, 0666,
                               NULL);
}

int hw_as_hipify_cli(int argc, char **argv, hw_log *log) {
    log->command = "hipify_cli.py";
    g_auto(run) r = {
        .log = log,
        .peer = {.selects = selects, .mapping = g_string_new(NULL)},
        .includes = g_ptr_array_new_with_free_func(g_free),
        .ignores = g_ptr_array_new_with_free_func(g_free),
        .header_dirs = g_ptr_array_new_with_free_func(g_free),
        .extra_files = g_ptr_array_new_with_free_func(g_free),
        .extras = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    hw_request_init(&r.request);
    int status = read_options(&r, argc, argv);
    if (status != HW_PROCEED)
        return status;
    if (!r.config && !r.project)
        return hw_misuse(log, "give --project-directory or --config-json");
    if ((r.config && !read_config(&r)) || !fill_request(&r))
        return HW_EXIT_TROUBLE;
    if (r.lists_only)
        return list_files(&r);
    g_auto(hw_port_run) ported = hw_port(&r.request, log);
    hw_summarize(&ported);
    return dump_mapping(&r) ? hw_exit_status(log) : HW_EXIT_TROUBLE;
}
