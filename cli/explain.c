#include "cli/commands.h"

#include "cli/console.h"
#include "hipify/output.h"

#include <stdio.h>

static const char help[] =
    "Usage: hipwright explain [CODE | NAME]\n"
    "\n"
    "Says what a diagnostic means and what to do about it, or what a CUDA name or header becomes.\n"
    "With no argument it lists the diagnostics.\n"
    "\n"
    "Examples:\n"
    "  hipwright explain HW1001\n"
    "  hipwright explain cudaMallocHost\n";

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
    if (name->note)
        printf("  %s\n", name->note);
}

int hw_explain_command(int argc, char **argv) {
    if (argc > 2)
        return hw_misuse(argv[0], "give one code or name");
    const char *word = argc == 2 ? argv[1] : NULL;
    const hw_header *header = word ? hw_header_of(word) : NULL;
    if (!word)
        for (size_t i = 0; i < hw_diagnostic_count; i++)
            printf("HW%d  %s\n", hw_diagnostics[i].code, hw_diagnostics[i].title);
    else if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
        fputs(help, stdout);
    else if (hw_name_of(word))
        explain_name(&hw_names[hw_name_of(word)]);
    else if (header && header->hip)
        printf("<%s> becomes <%s>\n", header->cuda, header->hip);
    else if (header)
        printf("<%s> has no counterpart in ROCm\n  %s\n", word, header->advice);
    else if (!explain_code(word))
        return hw_misuse(argv[0], "'%s' is neither a diagnostic nor a known CUDA name", word);
    return HW_EXIT_OK;
}
