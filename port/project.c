// hipwright.json: the options of `translate`, kept with a project.
#include "base/paths.h"
#include "cleaner/named_files.h"
#include "port/request.h"

enum { FORMAT_VERSION = 1 };

typedef struct {
    const char *key, *option;
    bool is_path;
} setting;

static const setting settings[] = {
    {"sources", "source", true},
    {"output", "output", true},
    {"include", "include", false},
    {"exclude", "exclude", false},
    {"include_dirs", "include-dir", true},
    {"rocm", "rocm", false},
    {"warp", "warp", false},
    {"cuda_arch", "cuda-arch", false},
    {"layout", "layout", false},
    {"maps", "map", true},
    {"patches", "patches", true},
    {"depfile", "depfile", true},
    {"reports", "report", true},
};

// Returns NULL, or what the value should be.
static const char *set_option(hw_request *request, const setting *row, const char *folder,
                              const json_t *value) {
    const char *given = json_string_value(value);
    if (given) {
        bool is_relative = row->is_path && *given && !g_path_is_absolute(given);
        g_autofree char *text = g_build_filename(is_relative ? folder : "", given, NULL);
        return hw_request_set(request, row->option, text);
    }
    if (json_is_integer(value)) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
        return hw_request_set(request, row->option, text);
    }
    const char *wanted = json_is_array(value) ? NULL : "a string, or a list of strings";
    for (size_t i = 0; !wanted && i < json_array_size(value); i++)
        wanted = set_option(request, row, folder, json_array_get(value, i));
    return wanted;
}

static bool read_setting(hw_request *request, const char *path, const char *key,
                         const json_t *value, hw_log *log) {
    g_autofree char *folder = hw_folder_of(path);
    const char *wanted = NULL;
    size_t row = 0;
    while (row < G_N_ELEMENTS(settings) && !g_str_equal(key, settings[row].key))
        row++;
    if (row < G_N_ELEMENTS(settings))
        wanted = set_option(request, &settings[row], folder, value);
    else if (g_str_equal(key, "in_place"))
        wanted = json_is_boolean(value) ? NULL : "true or false";
    else if (g_str_equal(key, "version"))
        wanted = json_integer_value(value) == FORMAT_VERSION ? NULL : "1 in this release";
    else
        return !hw_trouble(log, "%s: \"%s\" is not a setting", path, key);
    return !wanted || !hw_trouble(log, "%s: \"%s\" takes %s", path, key, wanted);
}

bool hw_read_settings(hw_request *request, const char *path, hw_log *log) {
    json_auto_t *top = hw_read_json(log, path, JSON_REJECT_DUPLICATES);
    if (!top)
        return false;
    const char *key;
    json_t *value;
    json_object_foreach (top, key, value)
        if (!read_setting(request, path, key, value, log))
            return false;
    if (json_is_true(json_object_get(top, "in_place")))
        request->destination = HW_IN_PLACE;
    return true;
}

bool hw_read_project(hw_request *request, const char *path, hw_log *log) {
    if (!hw_read_settings(request, path, log))
        return false;
    return (request->sources->len && !(request->destination == HW_IN_PLACE && request->output)) ||
           !hw_trouble(log, "%s needs \"sources\", and either \"output\" or \"in_place\"", path);
}
