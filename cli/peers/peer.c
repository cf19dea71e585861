#include "cli/peers/peer.h"

#include "cli/commands.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int hw_peer_misuse(const char *tool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return hw_trouble(NULL, "%s; see '%s --help'", text, tool);
}

int hw_peer_bad_option(const char *tool, int result, char **argv) {
    return hw_peer_misuse(tool, result == ':' ? "%s needs a value" : "%s is not an option",
                          argv[optind - 1]);
}

int hw_peer_set(const char *tool, hw_request *request, const char *name, const char *value) {
    const char *wanted = hw_request_set(request, name, value);
    return wanted ? hw_peer_misuse(tool, "--%s takes %s, not '%s'", name, wanted, value)
                  : HW_PROCEED;
}

static bool stops_the_compiler(hw_code code) {
    return code == HW_NO_COUNTERPART || code == HW_NO_HEADER || code == HW_CALL_FORM ||
           code == HW_PASTED_NAME || code == HW_PTX_NOT_PORTED || code == HW_DEVICE_LAUNCH;
}

void hw_soften_findings(const hw_inputs *inputs) {
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_source *source = ((hw_input *)inputs->all->pdata[i])->source;
        if (source)
            HW_EACH (hw_finding, finding, source->findings)
                finding->severity =
                    stops_the_compiler(finding->code) ? HW_WARNING : finding->severity;
    }
}

// For /dev/stdout, a pipe and their like.
static bool write_through(const char *path, const char *text, size_t size, GError **error) {
    FILE *file = fopen(path, "ae");
    bool is_written = file && fwrite(text, 1, size, file) == size;
    return (file && fclose(file) == 0 && is_written) || hw_fail(error, "write", path);
}

static bool replace(const char *path, const hw_content *content, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return hw_fail(error, "open", folder);
    bool is_written = hw_write_beneath(root, name, content, error);
    close(root);
    return is_written;
}

bool hw_write_named_file(hw_tally *tally, const char *path, const char *text, size_t size,
                         mode_t mode) {
    g_autoptr(GError) error = NULL;
    g_autofree char *real = realpath(path, NULL);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    hw_content content = {HW_FILE, text, size, exists ? status.st_mode & 07777 : mode, exists};
    bool is_stream = exists && (!S_ISREG(status.st_mode) || g_str_equal(path, "/dev/stdout"));
    return (is_stream ? write_through(path, text, size, &error)
                      : replace(real ? real : path, &content, &error)) ||
           !hw_trouble(tally, "%s: %s", path, error->message);
}

json_t *hw_read_json(const char *path) {
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, &error)) {
        hw_trouble(NULL, "%s", error->message);
        return NULL;
    }
    size_t mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    json_error_t problem;
    json_t *top = json_loadb(text + mark, size - mark, 0, &problem);
    if (!top)
        hw_trouble(NULL, "%s:%d:%d: %s", path, problem.line, problem.column, problem.text);
    return top;
}
