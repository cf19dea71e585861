// Ports and compiles what a running program has handed to NVRTC. hipify/support/rtc.h is the other
// end, and describes the request and the answer.
#include "nvcc/nvcc.h"

#include "base/paths.h"
#include "base/scratch.h"
#include "nvcc/unit_port.h"

// NVRTC's results.
enum { BAD_OPTION = 5, NOT_COMPILED = 6, BROKEN = 11 };

#define DEFAULTS_TO_DEVICE "^--?(default-device|device-as-default-execution-space)$"
#define WITHOUT_EFFECT                                                                             \
    "^--?(device-(int|float)128|builtin-|no-source-include|minimal|frandom-seed|no-cache|dc$|"     \
    "device-c$|rdc=|relocatable-device-code=|extensible-whole-program|ewp$|(create-|use-)?pch|"    \
    "instantiate-templates-in-pch|fdevice-time-trace)"

// NVRTC has no standard headers, so sources declare these themselves, not always as the C library.
#define OWN_INTEGER "\\b(?|typedef\\b[^;{}]*\\b(%1$s)\\s*;|using\\s+(%1$s)\\s*=)"
#define INTEGER_NAME "u?int(?:8|16|32|64|ptr)_t|size_t|ptrdiff_t"

typedef struct {
    GPtrArray *names, *texts; // of the files
    GPtrArray *expressions, *options;
    bool defaults_to_device;
    hw_log *log;
    GString *answer;
} request;

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void take_option(request *r, const char *option) {
    if (matches(DEFAULTS_TO_DEVICE, option))
        r->defaults_to_device = true;
    else if (matches("^(-[DIU]|--?[-a-z]+) +\\S", option))
        hw_add_printf(r->options, "%.*s=%s", (int)strcspn(option, " "), option,
                      option + strcspn(option, " ") + strspn(option + strcspn(option, " "), " "));
    else if (*option && !matches(WITHOUT_EFFECT, option))
        hw_add(r->options, option);
}

static bool read_request(request *r) {
    g_autofree char *all = NULL;
    size_t size = 0;
    g_file_get_contents("/dev/stdin", &all, &size, NULL);
    for (const char *at = all; at && at < all + size; at += strlen(at) + 1)
        if (*at == 'O')
            take_option(r, at + 1);
        else if (*at)
            hw_add(*at == 'F' ? r->names : *at == 'T' ? r->texts : r->expressions, at + 1);
    return r->names->len && r->names->len == r->texts->len;
}

// A program's own copy of one of these would hide it from HIP's headers.
static bool is_standard(const char *name) {
    g_autofree char *path = g_build_filename("/usr/include", name, NULL);
    return hw_header_of(name) || matches("^([a-z_]+|std(def|arg|bool)\\.h|float\\.h)$", name) ||
           (matches("^(std\\w+|math|limits|assert|string|time|inttypes)\\.h$", name) &&
            g_file_test(path, G_FILE_TEST_EXISTS));
}

static bool write_below(const char *top, const char *folder, const char *name, const char *text,
                        hw_log *log) {
    g_autofree char *path = g_canonicalize_filename(name, folder),
                    *parent = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    if (!hw_path_below(top, path))
        return !hw_trouble(log, "the header's name %s must be a relative one", name);
    return (hw_make_scratch_folder(parent, &error) &&
            hw_write_scratch(path, text, strlen(text), 0600, &error)) ||
           !hw_trouble(log, "%s", error->message);
}

static char *whole_source(const request *r, const char *name) {
    g_autofree char *pattern = g_strdup_printf(OWN_INTEGER, INTEGER_NAME),
                    *shown = g_strescape(name, NULL);
    GString *text = g_string_new(NULL);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, r->texts->pdata[0], G_REGEX_RAW, 0);
    for (guint i = 1; !strstr(r->texts->pdata[0], "__CUDACC_RTC__") && i < g_strv_length(parts);
         i += 2)
        g_string_append_printf(text, "#define %1$s own_%1$s\n", parts[i]);
    if (r->defaults_to_device)
        g_string_append(text, "#pragma clang force_cuda_host_device begin\n");
    g_string_append_printf(text, "#line 1 \"%s\"\n%s\n\n", shown, (char *)r->texts->pdata[0]);
    if (r->defaults_to_device)
        g_string_append(text, "#pragma clang force_cuda_host_device end\n");
    for (guint i = 0; i < r->expressions->len; i++)
        g_string_append_printf(text,
                               "__device__ __attribute__((used)) const void *hipwright_name_%u = "
                               "(const void *)(%s);\n",
                               i, (char *)r->expressions->pdata[i]);
    return g_string_free(text, false);
}

// Returns the source's path, or NULL. It lies deep enough for names that begin with "../".
static char *write_files(const request *r, const char *top) {
    const char *given = r->names->pdata[0];
    g_autofree char *folder = g_build_filename(top, "_/_/_/_", NULL);
    g_autofree char *source = whole_source(r, *given ? given : "default_program");
    for (guint i = 1; i < r->names->len; i++)
        if (!is_standard(r->names->pdata[i]) &&
            !write_below(top, folder, r->names->pdata[i], r->texts->pdata[i], r->log))
            return NULL;
    return write_below(top, folder, "run-time source.cu", source, r->log)
               ? g_build_filename(folder, "run-time source.cu", NULL)
               : NULL;
}

static int lower_names(const hw_cc_unit *unit, const request *r) {
    g_autofree char *path = hw_driver_scratch(unit->driver, "names.ll"), *ir = NULL;
    int status = r->expressions->len ? hw_unit_write_ir(unit, path) : HW_EXIT_OK;
    g_file_get_contents(path, &ir, NULL, NULL);
    for (guint i = 0; status == HW_EXIT_OK && i < r->expressions->len; i++) {
        const char *expression = r->expressions->pdata[i];
        g_autofree char *pattern =
            g_strdup_printf("(?m)^@hipwright_name_%u = [^@\\n]*@\"?([\\w.$]+)", i);
        g_auto(GStrv) parts = g_regex_split_simple(pattern, ir ?: "", G_REGEX_RAW, 0);
        if (g_strv_length(parts) < 2)
            return hw_trouble(r->log, "'%s' names no kernel and no variable", expression);
        g_string_append_printf(r->answer, "%s%c%s%c", expression, 0, parts[1], 0);
    }
    g_string_append_c(r->answer, '\0');
    return status;
}

static int compile(const hw_driver *driver, const void *data) {
    const request *r = data;
    g_auto(hw_cc_unit) unit = hw_unit_new(driver, driver->plan->sources->pdata[0], HW_GPU_SOURCE);
    int status = hw_is_for_cuda(driver->target) ? HW_EXIT_OK : hw_port_unit(&unit);
    return status ?: lower_names(&unit, r) ?: hw_unit_code_as_text(&unit, r->answer);
}

static int answer(request *r, const char *source) {
    g_autofree char *folder = g_path_get_dirname(source),
                    *own = g_path_get_dirname(r->names->pdata[0]);
    g_autoptr(GPtrArray) words = hw_texts_new();
    hw_add(words, "-cubin", source, "-I", folder);
    hw_add_all(words, r->options);
    hw_add(words, "-I", own);
    g_ptr_array_add(words, NULL);
    g_auto(hw_nvcc_plan) plan;
    hw_nvcc_parse(
        &(hw_nvcc_line){(const char *const *)words->pdata, .after = g_getenv("NVCC_APPEND_FLAGS")},
        &plan);
    if (plan.error || plan.goal != HW_GOAL_CODE_OBJECT || plan.sources->len != 1) {
        hw_say(r->log, "nvrtc: error: %s\n", plan.error ?: "an option is not one of NVRTC's");
        return BAD_OPTION;
    }
    g_auto(hw_driver) driver = {.plan = &plan, .log = r->log};
    if (hw_driver_open(&driver) != HW_EXIT_OK)
        return BROKEN;
    return hw_driver_work(&driver, compile, r)                                       ? NOT_COMPILED
           : hw_driver_write(&driver, "/dev/stdout", r->answer->str, r->answer->len) ? BROKEN
                                                                                     : HW_EXIT_OK;
}

int hw_as_nvrtc(hw_log *log) {
    g_autoptr(GPtrArray) names = hw_texts_new(), texts = hw_texts_new();
    g_autoptr(GPtrArray) expressions = hw_texts_new(), options = hw_texts_new();
    g_autoptr(GString) result = g_string_new(NULL);
    request r = {names, texts, expressions, options, false, log, result};
    g_autoptr(GError) error = NULL;
    if (!read_request(&r))
        return hw_misuse(log, "only a ported program makes this call");
    g_autofree char *top = hw_scratch_folder(&error);
    if (!top)
        return hw_trouble(log, "%s", error->message);
    g_autofree char *source = write_files(&r, top);
    int status = source ? answer(&r, source) : NOT_COMPILED;
    hw_remove_scratch(top);
    return status;
}
