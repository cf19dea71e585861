// The top of the page: the answer in a sentence, then the totals.
#include "reports/html.h"

static unsigned files_with_cuda(const hw_results *results) {
    return results->files->len - results->standings[HW_UNCHANGED];
}

static void append_verdict(GString *out, const hw_results *results) {
    g_string_append(out, "<h1>");
    if (results->failures->len) {
        g_string_append(out, "The run failed in part, so this picture is incomplete.");
    } else if (results->errors) {
        g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < results->remarks->len; i++) {
            const hw_remark *remark = results->remarks->pdata[i];
            if (remark->severity == HW_ERROR)
                g_hash_table_add(paths, (char *)remark->path);
        }
        hw_html_count(out, results->errors, "place");
        g_string_append(out, " in ");
        hw_html_count(out, g_hash_table_size(paths), "file");
        g_string_append_printf(out, " need%s work by hand.", results->errors == 1 ? "s" : "");
    } else if (results->warnings) {
        g_string_append(out, "Everything ports, with ");
        hw_html_count(out, results->warnings, "place");
        g_string_append(out, " to review.");
    } else if (results->patched) {
        g_string_append(out, "Everything ports, with the patches applied.");
    } else {
        g_string_append(out, files_with_cuda(results) ? "Everything ports, with no hand edits."
                                                      : "There is nothing here to port.");
    }
    g_string_append(out, "</h1>\n");
}

static void append_lead(GString *out, const hw_results *results) {
    unsigned total = files_with_cuda(results), ready = total - results->standings[HW_NEEDS_WORK];
    g_string_append(out, "<p class=\"lead\">");
    if (ready < total) {
        hw_html_number(out, ready);
        g_string_append(out, " of ");
        hw_html_count(out, total, "file");
        g_string_append_printf(out, " to port came through without an error (%u%%). ",
                               (unsigned)(100ULL * ready / total));
    }
    if (results->including_errors) {
        g_string_append(out, "The errors also reach ");
        hw_html_count(out, results->including_errors, "other source file");
        g_string_append(out, " through #include. ");
    }
    if (results->left_out->len)
        g_string_append(out, "That does not cover what the run left out, which is listed below. ");
    if (total && results->compiled)
        hw_html_prose(out, "The ports were given to hipcc. Nothing was run: `hipwright verify` "
                           "compares a program's answers with its port's.");
    else if (total)
        hw_html_prose(out, "Nothing was compiled or run: `hipwright check --compile` asks hipcc, "
                           "and `hipwright verify` compares the answers.");
    g_string_append(out, "</p>\n");
}

static void append_bar(GString *out, const hw_results *results) {
    static const char *const labels[] = {"with nothing to change", "ported", "ported, to review",
                                         "with errors"};
    g_string_append(out, "<div class=\"bar\" aria-hidden=\"true\">");
    for (int i = HW_PORTED; i < HW_STANDINGS; i++)
        if (results->standings[i])
            g_string_append_printf(out, "<i class=\"%s\" style=\"flex:%u\"></i>",
                                   hw_standing_names[i], results->standings[i]);
    g_string_append(out, "</div>\n<ul class=\"legend\">");
    for (int step = 1; step <= HW_STANDINGS; step++) {
        int i = step % HW_STANDINGS;
        if (!results->standings[i])
            continue;
        g_string_append_printf(out, "<li class=\"%s\"><b>", hw_standing_names[i]);
        hw_html_count(out, results->standings[i], "file");
        g_string_append_printf(out, "</b> %s</li>", labels[i]);
    }
    g_string_append(out, "</ul>\n");
}

static void append_total(GString *out, const char *label, unsigned number, const char *kind) {
    g_string_append_printf(out, "<div class=\"%s\"><dt>%s</dt><dd>", number ? kind : "", label);
    hw_html_number(out, number);
    g_string_append(out, "</dd></div>");
}

static void append_failures(GString *out, const GPtrArray *failures) {
    g_string_append(out, "<h2>Failures</h2>\n<ul class=\"failures\">");
    for (guint i = 0; i < failures->len; i++) {
        g_string_append(out, "<li class=\"note error\">");
        hw_html_text(out, failures->pdata[i]);
        g_string_append(out, "</li>\n");
    }
    g_string_append(out, "</ul>\n");
}

static void append_left_out(GString *out, const GArray *left_out) {
    g_string_append(out, "<h2>Left out of this run</h2>\n<ul class=\"failures\">");
    HW_EACH (hw_omission, omission, left_out) {
        g_string_append(out, "<li class=\"note warning\">");
        hw_html_text(out, omission->message);
        g_string_append(out, "</li>\n");
    }
    g_string_append(out, "</ul>\n");
}

void hw_html_overview(GString *out, const hw_results *results) {
    append_verdict(out, results);
    append_lead(out, results);
    if (files_with_cuda(results))
        append_bar(out, results);
    g_string_append(out, "<dl class=\"totals\">");
    append_total(out, "Source files", results->files->len, "");
    append_total(out, "Files changed", results->changed_files, "");
    append_total(out, "Lines changed", results->changed_lines, "");
    append_total(out, "Errors", results->errors, "error");
    append_total(out, "Warnings", results->warnings, "warning");
    g_string_append(out, "</dl>\n");
    if (results->failures->len)
        append_failures(out, results->failures);
    if (results->left_out->len)
        append_left_out(out, results->left_out);
}
