// hipwright.json: the options of `translate`, kept with a project.
#include "cleaner/named_files.h"
#include "port/request.h"

enum { FORMAT_VERSION = 1 };

static const struct {
    const char *key, *option;
} settings[] = {
    {"sources", "source"},
    {"output", "output"},
    {"include", "include"},
    {"exclude", "exclude"},
    {"include_dirs", "include-dir"},
    {"rocm", "rocm"},
    {"warp", "warp"},
    {"cuda_arch", "cuda-arch"},
    {"layout", "layout"},
    {"maps", "map"},
    {"patches", "patches"},
    {"depfile", "depfile"},
    {"reports", "report"},
};

// Returns NULL, or what the value should be.
static const char *set_option(hw_request *request, const char *option, const json_t *value) {
    if (json_is_string(value))
        return hw_request_set(request, option, json_string_value(value));
    if (json_is_integer(value)) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
        return hw_request_set(request, option, text);
    }
    const char *wanted = json_is_array(value) ? NULL : "a string, or a list of strings";
    for (size_t i = 0; !wanted && i < json_array_size(value); i++)
        wanted = set_option(request, option, json_array_get(value, i));
    return wanted;
}

static bool read_setting(hw_request *request, const char *path, const char *key,
                         const json_t *value, hw_log *log) {
    const char *wanted = NULL;
    size_t row = 0;
    while (row < G_N_ELEMENTS(settings) && !g_str_equal(key, settings[row].key))
        row++;
    if (row < G_N_ELEMENTS(settings))
        wanted = set_option(request, settings[row].option, value);
    else if (g_str_equal(key, "in_place"))
        wanted = json_is_boolean(value) ? NULL : "true or false";
    else if (g_str_equal(key, "version"))
        wanted = json_integer_value(value) == FORMAT_VERSION ? NULL : "1 in this release";
    else
        return !hw_trouble(log, "%s: \"%s\" is not a setting", path, key);
    return !wanted || !hw_trouble(log, "%s: \"%s\" takes %s", path, key, wanted);
}

bool hw_read_project(hw_request *request, const char *path, hw_log *log) {
    json_auto_t *top = hw_read_json(log, path, JSON_REJECT_DUPLICATES);
    if (!top)
        return false;
    const char *key;
    json_t *value;
    json_object_foreach (top, key, value)
        if (!read_setting(request, path, key, value, log))
            return false;
    bool in_place = json_is_true(json_object_get(top, "in_place"));
    if (!request->sources->len || (in_place && request->output))
        return !hw_trouble(log, "%s needs \"sources\", and either \"output\" or \"in_place\"",
                           path);
    request->destination = in_place ? HW_IN_PLACE : request->destination;
    return true;
}
