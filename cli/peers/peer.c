#include "cli/peers/peer.h"

#include "cli/commands.h"

int hw_peer_misuse(const char *tool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return hw_trouble(NULL, "%s; see '%s --help'", text, tool);
}

int hw_peer_bad_option(const char *tool, int result, char **argv) {
    // Within a word of several letters, optind has not moved on yet.
    if (result == '?' && g_ascii_isgraph(optopt))
        return hw_peer_misuse(tool, "-%c is not an option", optopt);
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
