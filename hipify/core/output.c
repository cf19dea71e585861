#include "hipify/core/output.h"

#include "hipify/core/edits.h"
#include "hipify/core/namesakes.h"

hw_bits hw_support_closure(hw_bits support) {
    hw_bits all = 0;
    for (size_t i = 0; i < hw_support_header_count; i++)
        if (support >> i & 1)
            all |= hw_support_headers[i].needs;
    return all;
}

// Support headers include each other by quoted name. Embedded, they already stand in order.
static void embed(GString *out, const char *text, const char *newline) {
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        if (!g_str_has_prefix(text, "#include \"")) {
            g_string_append_len(out, text, end - text);
            g_string_append(out, newline);
        }
}

static void append_support(GString *out, const hw_source *source, hw_bits support,
                           const char *newline) {
    hw_bits all = hw_support_closure(support), indirect = 0;
    for (size_t i = 0; i < hw_support_header_count; i++)
        if (all >> i & 1)
            indirect |= hw_support_headers[i].needs & ~HW_BIT(i);
    for (size_t i = 0; i < hw_support_header_count; i++) {
        if (!source->way_to_root && all >> i & 1)
            embed(out, hw_support_headers[i].text, newline);
        else if ((all & ~indirect) >> i & 1)
            g_string_append_printf(out, "#include \"%s" HW_SUPPORT_FOLDER "/%s\"%s",
                                   source->way_to_root, hw_support_headers[i].name, newline);
    }
}

// What queries.h must know of the options, where they are not the usual ones.
static void append_settings(GString *out, const hw_options *options, const char *newline) {
    if (options->cuda_arch != HW_USUAL_CUDA_ARCH)
        g_string_append_printf(out, "#ifndef HW_CUDA_ARCH%s#define HW_CUDA_ARCH %d%s#endif%s",
                               newline, options->cuda_arch, newline, newline);
    if (options->native_warp)
        g_string_append_printf(out, "#ifndef HW_WIDEST_WARP%s#define HW_WIDEST_WARP 64%s#endif%s",
                               newline, newline, newline);
}

static void append_prologue(GString *out, const hw_source *source) {
    const char *first_break = memchr(source->text, '\n', source->size);
    bool crlf = first_break && first_break > source->text && first_break[-1] == '\r';
    const char *newline = crlf ? "\r\n" : "\n";
    uint64_t namesakes = source->needs_runtime ? source->namesakes : 0;
    hw_hide_namesakes(out, namesakes, newline);
    const hw_bits early = HW_SUPPORT_THROWS | HW_SUPPORT_WARNINGS;
    append_support(out, source, source->support & early, newline);
    if (source->needs_runtime)
        g_string_append_printf(out, "#include <" HW_RUNTIME_HEADER ">%s", newline);
    if (source->unit_libraries & HW_LIBRARY_RAND && hw_has_namesake_of_random(namesakes))
        g_string_append_printf(out, "#include <hiprand/hiprand_kernel.h>%s", newline);
    hw_free_namesakes(out, namesakes, newline);
    if (hw_support_closure(source->support) & HW_SUPPORT_QUERIES)
        append_settings(out, source->options, newline);
    append_support(out, source, source->support & ~early, newline);
    if (source->definitions)
        embed(out, source->definitions->str, newline);
    g_string_append_printf(out, "#line 1%s", newline);
}

static int compare_findings(const void *first, const void *second) {
    const hw_finding *a = first, *b = second;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

void hw_write_port(hw_source *source) {
    hw_write_edited(source, source->needs_runtime || source->support || source->definitions);
}

void hw_write_edited(hw_source *source, bool has_prologue) {
    g_array_sort(source->findings, compare_findings);
    if (!has_prologue && !source->edits->len)
        return;
    source->port = g_string_sized_new(source->size + source->size / 16);
    g_string_append_len(source->port, source->text, hw_source_start(source) - source->text);
    if (has_prologue)
        append_prologue(source->port, source);
    hw_apply_edits(source, source->port);
}
