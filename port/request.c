#include "port/request.h"

#include "port/installed_torch.h"

void hw_request_init(hw_request *request) {
    *request = (hw_request){
        .sources = g_ptr_array_new_with_free_func(g_free),
        .tops = g_ptr_array_new_with_free_func(g_free),
        .include_dirs = g_ptr_array_new_with_free_func(g_free),
        .includes = g_ptr_array_new_with_free_func(g_free),
        .excludes = g_ptr_array_new_with_free_func(g_free),
        .maps = g_ptr_array_new_with_free_func(g_free),
        .reports = g_ptr_array_new_with_free_func(g_free),
        .options = {.cuda_arch = HW_USUAL_CUDA_ARCH, .jobs = (int)g_get_num_processors()},
    };
}

void hw_request_clear(hw_request *request) {
    g_ptr_array_unref(request->sources);
    g_ptr_array_unref(request->tops);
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
        request->torch_layout = hw_word_in(value, "torch torch-v1 torch-v2");
        request->torch_v2 = g_str_equal(value, "torch") ? hw_installed_torch() != HW_TORCH_V1
                                                        : g_str_equal(value, "torch-v2");
        return request->torch_layout || g_str_equal(value, "same")
                   ? NULL
                   : "same, torch, torch-v1 or torch-v2";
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

int hw_request_take(hw_request *request, const char *name, const char *value, hw_log *log) {
    const char *wanted = hw_request_set(request, name, value);
    return wanted ? hw_misuse(log, "--%s takes %s, not '%s'", name, wanted, value) : HW_PROCEED;
}
