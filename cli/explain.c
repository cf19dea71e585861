#include "cli/commands.h"

#include "hipify/core/output.h"
#include "port/maps.h"

#include <getopt.h>

static const char help[] =
    "Usage: hipwright explain [CODE | NAME] [--map FILE]... [--layout LAYOUT]\n"
    "\n"
    "Says what a diagnostic means and what to do about it, or what a CUDA name or header becomes.\n"
    "With no argument it lists the diagnostics.\n"
    "\n"
    "Examples:\n"
    "  hipwright explain HW1001\n"
    "  hipwright explain cudaMallocHost\n"
    "  hipwright explain CUDAGuard --layout torch-v1\n";

static void print_wrapped(hw_log *log, const char *text) {
    enum { WIDTH = 80 };
    while (strlen(text) > WIDTH) {
        const char *space = memrchr(text, ' ', WIDTH + 1);
        int length = space ? (int)(space - text) : (int)strcspn(text, " ");
        hw_result(log, "%.*s\n", length, text);
        text += length + (text[length] == ' ');
    }
    hw_result(log, "%s\n", text);
}

static bool explain_code(hw_log *log, const char *word) {
    guint64 code;
    const char *digits = g_ascii_strncasecmp(word, "HW", 2) == 0 ? word + 2 : word;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, 9999, &code, NULL))
        return false;
    for (const hw_diagnostic *d = hw_diagnostics; d < hw_diagnostics + hw_diagnostic_count; d++)
        if (d->code == (int)code) {
            hw_result(log, "HW%d: %s\n\n", d->code, d->title);
            print_wrapped(log, d->explanation);
            return true;
        }
    return false;
}

static void explain_name(hw_log *log, const hw_name *name) {
    if (!name->hip)
        hw_result(log, "%s has no counterpart in ROCm\n", name->cuda);
    else
        hw_result(log, "%s becomes %s\n", name->cuda, *name->hip ? name->hip : "nothing");
    if (name->header)
        hw_result(log, "  header: <%s>\n", name->header);
    if (name->support)
        hw_result(log, "  header: " HW_SUPPORT_FOLDER "/%s, which hipwright writes\n",
                  hw_support_name(name->support));
    if (name->since)
        hw_result(log, "  from ROCm %d.%d\n", name->since / 100, name->since % 100);
    for (const hw_call_form *form = name->calls; form && form->arguments; form++) {
        g_autofree char *arguments = g_strjoinv(", ", (char **)form->templates);
        hw_result(log, "  with %d arguments: %s(%s)\n", form->arguments, form->function, arguments);
    }
    if (name->value && !g_str_equal(name->value, "switch"))
        hw_result(log, "  where its value counts: %s\n",
                  g_str_equal(name->value, "arch") ? "that of --cuda-arch" : name->value);
    if (name->note)
        hw_result(log, "  %s\n", name->note);
}

static bool explain_header(hw_log *log, const char *word, const hw_overlay *overlay) {
    const hw_header *header = hw_header_of(word);
    g_autofree char *of_torch =
        overlay && overlay->torch ? hw_torch_header(word, overlay->torch) : NULL;
    g_autofree char *hip = header ? hw_header_becomes(header, word) : g_steal_pointer(&of_torch);
    if (header && !hip)
        hw_result(log, "<%s> has no counterpart in ROCm\n  %s\n", word, header->advice);
    else if (hip && g_str_equal(hip, word))
        hw_result(log, "<%s> stays as it is\n", word);
    else if (hip)
        hw_result(log, "<%s> becomes <%s>\n", word, hip);
    return header || hip;
}

static int read_options(hw_request *request, int argc, char **argv, hw_log *log) {
    static const struct option options[] = {
        {"map", required_argument, NULL, 0},
        {"layout", required_argument, NULL, 0},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int c, row; (c = getopt_long(argc, argv, ":h", options, &row)) != -1;) {
        if (c)
            return c == 'h' ? hw_result(log, "%s", help) : hw_bad_option(log, c, argv);
        if (hw_request_take(request, options[row].name, optarg, log) != HW_PROCEED)
            return HW_EXIT_TROUBLE;
    }
    return argc - optind > 1 ? hw_misuse(log, "give one code or name") : HW_PROCEED;
}

int hw_explain_command(int argc, char **argv, hw_log *log) {
    g_auto(hw_request) request;
    hw_request_init(&request);
    g_autoptr(hw_overlay) overlay = NULL;
    int status = read_options(&request, argc, argv, log);
    if (status != HW_PROCEED)
        return status;
    if (!hw_load_overlay(&request, log, &overlay))
        return HW_EXIT_TROUBLE;
    // As it stands in an #include, or at the end of a message.
    const char *word = argv[optind] ? g_strstrip(g_strdelimit(argv[optind], "<>[]\"", ' ')) : NULL;
    if (!word)
        for (size_t i = 0; i < hw_diagnostic_count; i++)
            hw_result(log, "HW%d  %s\n", hw_diagnostics[i].code, hw_diagnostics[i].title);
    else if (hw_name_of(word))
        explain_name(log, &hw_names[hw_name_of(word)]);
    else if (!explain_code(log, word) && !explain_header(log, word, overlay))
        return hw_misuse(log, "'%s' is neither a diagnostic nor a known CUDA name", word);
    return HW_EXIT_OK;
}
