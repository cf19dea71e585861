// The report for people: one page that needs no other file and no network.
#include "reports/html.h"

#include "page_stamp.h"
#include "reports/formats.h"

// The symbol is global, since -flto may move the code that uses it into another object.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ": .incbin \"" path                   \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char name[]
EMBED(hw_page_style, "reports/page.css");
EMBED(hw_page_script, "reports/page.js");

// Browsers are told to run our script and no other, and to load nothing.
static void append_policy(GString *out) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(sum, (const guchar *)hw_page_script, -1);
    g_checksum_get_digest(sum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_string_append_printf(out,
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
                           hash);
}

static void append_project(GString *out, const hw_results *results) {
    enum { SHOWN = 3 };
    const GPtrArray *sources = results->sources;
    for (guint i = 0; i < MIN(sources->len, SHOWN); i++) {
        g_autofree char *whole = g_canonicalize_filename(sources->pdata[i], results->folder);
        g_autofree char *name = g_path_get_basename(whole);
        g_string_append(out, i ? ", " : "");
        hw_html_text(out, name);
    }
    if (sources->len > SHOWN)
        g_string_append_printf(out, " and %u more", sources->len - SHOWN);
}

static void append_footer(GString *out, const hw_results *results) {
    const hw_options *options = results->options;
    g_string_append_printf(out, "<footer>hipwright %s · ", results->version);
    g_autofree char *release = hw_release_text(options);
    if (release)
        g_string_append_printf(out, "for ROCm %s", release);
    else
        g_string_append(out, "for the newest ROCm");
    g_string_append_printf(out, " · __CUDA_ARCH__ %d · warps of %s</footer>\n", options->cuda_arch,
                           options->native_warp ? "the hardware's width" : "32 lanes");
}

void hw_write_html(GString *out, const hw_results *results) {
    g_string_append_printf(out,
                           "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"generator\" content=\"hipwright %s\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width\">\n",
                           results->version);
    append_policy(out);
    g_string_append(out, "<title>");
    append_project(out, results);
    g_string_append_printf(out, " on AMD</title>\n<style>%s</style>\n", hw_page_style);
    g_string_append(out, "<main>\n<p class=\"question\">How far is <b>");
    append_project(out, results);
    g_string_append(out, "</b> from running on AMD?</p>\n");
    hw_html_overview(out, results);
    hw_html_causes(out, results);
    hw_html_files(out, results);
    append_footer(out, results);
    g_string_append_printf(out, "</main>\n<script>%s</script>\n</html>\n", hw_page_script);
}
