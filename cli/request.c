#include "cli/request.h"

#include "cli/commands.h"
#include "cli/console.h"

#include <getopt.h>
#include <stdio.h>

static const char project_file[] = "hipwright.json";

const char hw_request_help[] =
    "  --include GLOB     take only the files that match, and the headers that they include\n"
    "  --exclude GLOB     leave out the files and folders that match\n"
    "  -I DIR             look for the program's own headers in DIR too\n"
    "  --rocm X.Y         report names that this release lacks (default: the newest)\n"
    "  --cuda-arch N      port the branches that nvcc takes for this __CUDA_ARCH__ (default 800)\n"
    "  --warp 32|native   keep warps at 32 lanes (default), or use the hardware's width\n"
    "  --layout LAYOUT    same (default), or for a PyTorch extension torch or torch-v2\n"
    "  --map FILE         add names, or override ours\n"
    "  --patches DIR      apply the patch series in DIR\n"
    "  --report FILE      write the findings as .json, .sarif or .html too\n"
    "  -j N               threads (default: one per processor)\n"
    "  -q, --quiet        no progress line and no summary\n";

void hw_request_init(hw_request *request) {
    *request = (hw_request){
        .sources = g_ptr_array_new_with_free_func(g_free),
        .include_dirs = g_ptr_array_new_with_free_func(g_free),
        .includes = g_ptr_array_new_with_free_func(g_free),
        .excludes = g_ptr_array_new_with_free_func(g_free),
        .maps = g_ptr_array_new_with_free_func(g_free),
        .reports = g_ptr_array_new_with_free_func(g_free),
        .options = {.cuda_arch = 800, .jobs = (int)g_get_num_processors()},
    };
}

void hw_request_clear(hw_request *request) {
    g_ptr_array_unref(request->sources);
    g_ptr_array_unref(request->include_dirs);
    g_ptr_array_unref(request->includes);
    g_ptr_array_unref(request->excludes);
    g_ptr_array_unref(request->maps);
    g_ptr_array_unref(request->reports);
    g_free(request->patches);
    g_free(request->depfile);
    g_free(request->output);
}

static bool read_number(const char *text, int low, int high, int *number) {
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, low, high, &value, NULL))
        return false;
    *number = (int)value;
    return true;
}

static bool read_release(const char *text, int *release) {
    g_auto(GStrv) parts = g_strsplit(text, ".", 3);
    int major, minor = 99;
    if (!parts[0] || !read_number(parts[0], 5, 99, &major) ||
        (parts[1] && !read_number(parts[1], 0, 99, &minor)))
        return false;
    *release = major * 100 + minor;
    return true;
}

// 90, sm_90 and sm_90a mean 900.
static bool read_arch(const char *text, int *arch) {
    bool is_sm = g_str_has_prefix(text, "sm_");
    bool has_letter = is_sm && (g_str_has_suffix(text, "a") || g_str_has_suffix(text, "f"));
    g_autofree char *digits = is_sm ? g_strndup(text + 3, strlen(text + 3) - has_letter) : NULL;
    if (!read_number(is_sm ? digits : text, 20, 9990, arch))
        return false;
    *arch *= is_sm || *arch < 200 ? 10 : 1;
    return true;
}

static char **text_option(hw_request *request, const char *name) {
    return g_str_equal(name, "output")    ? &request->output
           : g_str_equal(name, "patches") ? &request->patches
                                          : &request->depfile;
}

static GPtrArray *list_option(const hw_request *request, const char *name) {
    return g_str_equal(name, "include")       ? request->includes
           : g_str_equal(name, "exclude")     ? request->excludes
           : g_str_equal(name, "include-dir") ? request->include_dirs
           : g_str_equal(name, "map")         ? request->maps
           : g_str_equal(name, "report")      ? request->reports
                                              : request->sources;
}

const char *hw_request_set(hw_request *request, const char *name, const char *value) {
    hw_options *options = &request->options;
    if (g_str_equal(name, "rocm"))
        return read_release(value, &options->rocm) ? NULL : "a release from 5.0 on, such as 6.2";
    if (g_str_equal(name, "cuda-arch"))
        return read_arch(value, &options->cuda_arch) ? NULL : "a number such as 800";
    if (g_str_equal(name, "jobs"))
        return read_number(value, 1, 1024, &options->jobs) ? NULL : "a number from 1 to 1024";
    if (g_str_equal(name, "warp")) {
        options->native_warp = g_str_equal(value, "native");
        return options->native_warp || g_str_equal(value, "32") ? NULL : "32 or native";
    }
    if (g_str_equal(name, "layout")) {
        request->torch_v2 = g_str_equal(value, "torch-v2");
        request->torch_layout = request->torch_v2 || g_str_equal(value, "torch");
        return request->torch_layout || g_str_equal(value, "same") ? NULL
                                                                   : "same, torch or torch-v2";
    }
    if (!*value)
        return "a text that is not empty";
    if (hw_word_in(name, "output patches depfile")) {
        char **text = text_option(request, name);
        g_free(*text);
        *text = g_strdup(value);
    } else {
        g_ptr_array_add(list_option(request, name), g_strdup(value));
    }
    request->destination = g_str_equal(name, "output") ? HW_TO_FOLDER : request->destination;
    return NULL;
}

enum { LONG_ONLY = 256, IN_PLACE, FORCE, COMPILE };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"include-dir", required_argument, NULL, 'I'},
    {"jobs", required_argument, NULL, 'j'},
    {"include", required_argument, NULL, LONG_ONLY},
    {"exclude", required_argument, NULL, LONG_ONLY},
    {"rocm", required_argument, NULL, LONG_ONLY},
    {"cuda-arch", required_argument, NULL, LONG_ONLY},
    {"warp", required_argument, NULL, LONG_ONLY},
    {"layout", required_argument, NULL, LONG_ONLY},
    {"map", required_argument, NULL, LONG_ONLY},
    {"patches", required_argument, NULL, LONG_ONLY},
    {"depfile", required_argument, NULL, LONG_ONLY},
    {"report", required_argument, NULL, LONG_ONLY},
    {"in-place", no_argument, NULL, IN_PLACE},
    {"force", no_argument, NULL, FORCE},
    {"compile", no_argument, NULL, COMPILE},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int read_options(hw_request *request, int argc, char **argv, const char *help) {
    bool in_place = false, has_output = false;
    optind = 0;
    for (int c, row = 0; (c = getopt_long(argc, argv, ":o:I:j:qh", options, &row)) != -1;) {
        if (c == '?' || c == ':')
            return hw_bad_option(c, argv);
        if (c == 'h') {
            printf(help, hw_request_help);
            return HW_EXIT_OK;
        }
        for (row = c == LONG_ONLY ? row : 0; options[row].val != c;)
            row++;
        const char *wanted = optarg ? hw_request_set(request, options[row].name, optarg) : NULL;
        if (wanted)
            return hw_misuse(argv[0], "--%s takes %s, not '%s'", options[row].name, wanted, optarg);
        in_place |= c == IN_PLACE;
        has_output |= c == 'o';
        request->force |= c == FORCE;
        request->compile |= c == COMPILE;
        request->quiet |= c == 'q';
    }
    if (in_place && has_output)
        return hw_misuse(argv[0], "give either -o or --in-place");
    request->destination = in_place ? HW_IN_PLACE : request->destination;
    return HW_PROCEED;
}

int hw_request_parse(hw_request *request, int argc, char **argv, const char *help) {
    int status = read_options(request, argc, argv, help);
    if (status != HW_PROCEED)
        return status;
    for (int i = optind; i < argc; i++)
        g_ptr_array_add(request->sources, g_strdup(argv[i]));
    if (request->sources->len)
        return HW_PROCEED;
    if (!g_file_test(project_file, G_FILE_TEST_EXISTS))
        return hw_misuse(argv[0], "name the files or folders to port, or write a %s", project_file);
    // The command line is read again, so that it overrides the project.
    hw_request_clear(request);
    hw_request_init(request);
    request->project = project_file;
    return hw_read_project(request, project_file) ? read_options(request, argc, argv, help)
                                                  : HW_EXIT_TROUBLE;
}
