#include "cli/commands.h"

#include "cli/console.h"
#include "cli/peers/maps.h"
#include "hipify/output.h"

#include <getopt.h>
#include <stdio.h>

static const char help[] =
    "Usage: hipwright explain [CODE | NAME] [--map FILE]... [--layout torch|torch-v2]\n"
    "\n"
    "Says what a diagnostic means and what to do about it, or what a CUDA name or header becomes.\n"
    "With no argument it lists the diagnostics.\n"
    "\n"
    "Examples:\n"
    "  hipwright explain HW1001\n"
    "  hipwright explain cudaMallocHost\n"
    "  hipwright explain CUDAGuard --layout torch\n";

static void print_wrapped(const char *text) {
    enum { WIDTH = 80 };
    while (strlen(text) > WIDTH) {
        const char *space = memrchr(text, ' ', WIDTH + 1);
        int length = space ? (int)(space - text) : (int)strcspn(text, " ");
        printf("%.*s\n", length, text);
        text += length + (text[length] == ' ');
    }
    puts(text);
}

static bool explain_code(const char *word) {
    guint64 code;
    const char *digits = g_ascii_strncasecmp(word, "HW", 2) == 0 ? word + 2 : word;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, 9999, &code, NULL))
        return false;
    for (const hw_diagnostic *d = hw_diagnostics; d < hw_diagnostics + hw_diagnostic_count; d++)
        if (d->code == (int)code) {
            printf("HW%d: %s\n\n", d->code, d->title);
            print_wrapped(d->explanation);
            return true;
        }
    return false;
}

static void explain_name(const hw_name *name) {
    if (!name->hip)
        printf("%s has no counterpart in ROCm\n", name->cuda);
    else
        printf("%s becomes %s\n", name->cuda, *name->hip ? name->hip : "nothing");
    if (name->header)
        printf("  header: <%s>\n", name->header);
    if (name->support)
        printf("  header: " HW_SUPPORT_FOLDER "/%s, which hipwright writes\n",
               hw_support_headers[__builtin_ctzll(name->support)].name);
    if (name->since)
        printf("  from ROCm %d.%d\n", name->since / 100, name->since % 100);
    for (const hw_call_form *form = name->calls; form && form->arguments; form++) {
        g_autofree char *arguments = g_strjoinv(", ", (char **)form->templates);
        printf("  with %d arguments: %s(%s)\n", form->arguments, form->function, arguments);
    }
    if (name->value && !g_str_equal(name->value, "switch"))
        printf("  where its value counts: %s\n",
               g_str_equal(name->value, "arch") ? "that of --cuda-arch" : name->value);
    if (name->note)
        printf("  %s\n", name->note);
}

static bool explain_header(const char *word, const hw_overlay *overlay) {
    const hw_header *header = hw_header_of(word);
    g_autofree char *of_torch =
        overlay && overlay->torch ? hw_torch_header(word, overlay->torch) : NULL;
    g_autofree char *hip = header ? hw_header_becomes(header, word) : g_steal_pointer(&of_torch);
    if (header && !hip)
        printf("<%s> has no counterpart in ROCm\n  %s\n", word, header->advice);
    else if (hip && g_str_equal(hip, word))
        printf("<%s> stays as it is\n", word);
    else if (hip)
        printf("<%s> becomes <%s>\n", word, hip);
    return header || hip;
}

static int read_options(hw_request *request, int argc, char **argv) {
    static const struct option options[] = {
        {"map", required_argument, NULL, 0},
        {"layout", required_argument, NULL, 0},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int c, row; (c = getopt_long(argc, argv, ":h", options, &row)) != -1;) {
        if (c)
            return c == 'h' ? fputs(help, stdout) < 0 : hw_bad_option(c, argv);
        const char *wanted = hw_request_set(request, options[row].name, optarg);
        if (wanted)
            return hw_misuse(argv[0], "--%s takes %s, not '%s'", options[row].name, wanted, optarg);
    }
    return argc - optind > 1 ? hw_misuse(argv[0], "give one code or name") : HW_PROCEED;
}

int hw_explain_command(int argc, char **argv) {
    g_auto(hw_request) request;
    hw_request_init(&request);
    g_autoptr(hw_overlay) overlay = NULL;
    int status = read_options(&request, argc, argv);
    if (status != HW_PROCEED)
        return status;
    if (!hw_load_overlay(&request, NULL, &overlay))
        return HW_EXIT_TROUBLE;
    // As it stands in an #include, or at the end of a message.
    const char *word = argv[optind] ? g_strstrip(g_strdelimit(argv[optind], "<>[]\"", ' ')) : NULL;
    if (!word)
        for (size_t i = 0; i < hw_diagnostic_count; i++)
            printf("HW%d  %s\n", hw_diagnostics[i].code, hw_diagnostics[i].title);
    else if (hw_name_of(word))
        explain_name(&hw_names[hw_name_of(word)]);
    else if (!explain_code(word) && !explain_header(word, overlay))
        return hw_misuse(argv[0], "'%s' is neither a diagnostic nor a known CUDA name", word);
    return HW_EXIT_OK;
}
