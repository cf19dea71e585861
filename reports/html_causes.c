// The findings by cause: first by code, then by what there is to do about them. The largest group
// comes first.
#include "reports/html.h"

enum { SHOWN_NAMES = 5, SHOWN_PLACES = 1000 };

// What the remarks of a group share. The caller frees it. NULL leaves a remark out.
typedef char *key_function(const hw_remark *remark);

static const hw_remark *first_of(const GPtrArray *group) {
    return group->pdata[0];
}

static int compare_sizes(const void *a, const void *b) {
    return (int)((*(GPtrArray *const *)b)->len - (*(GPtrArray *const *)a)->len);
}

// Returns an array of arrays of remarks.
static GPtrArray *group_by(const GPtrArray *remarks, key_function *key_of) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < remarks->len; i++) {
        g_autofree char *key = key_of(remarks->pdata[i]);
        if (!key)
            continue;
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, remarks->pdata[i]);
    }
    g_ptr_array_sort(groups, compare_sizes);
    return groups;
}

static char *code_of_error(const hw_remark *remark) {
    return remark->severity == HW_ERROR ? g_strdup_printf("%d", remark->code) : NULL;
}

static char *code_of_warning(const hw_remark *remark) {
    return remark->severity == HW_WARNING ? g_strdup_printf("%d", remark->code) : NULL;
}

static char *advice_of(const hw_remark *remark) {
    return g_strdup(remark->details ? remark->message : remark->advice);
}

static char *path_of(const hw_remark *remark) {
    return g_strdup(remark->path);
}

// The first thing that the message quotes.
static char *name_of(const hw_remark *remark) {
    const char *text = remark->message;
    const char *open = *text == '\'' ? text : strstr(text, " '");
    const char *name = open ? strchr(open, '\'') + 1 : NULL;
    return name ? g_strndup(name, strcspn(name, "'")) : NULL;
}

static void append_names(GString *out, const GPtrArray *remarks) {
    g_autoptr(GPtrArray) names = group_by(remarks, name_of);
    g_string_append(out, "<span class=\"names\">");
    for (guint i = 0; i < MIN(names->len, SHOWN_NAMES); i++) {
        const GPtrArray *uses = names->pdata[i];
        g_autofree char *name = name_of(first_of(uses));
        g_string_append(out, "<code>");
        hw_html_text(out, name);
        if (uses->len > 1)
            g_string_append_printf(out, " <small>×%u</small>", uses->len);
        g_string_append(out, "</code> ");
    }
    if (names->len > SHOWN_NAMES)
        g_string_append_printf(out, "and %u more", names->len - SHOWN_NAMES);
    g_string_append(out, "</span>");
}

static void append_place(GString *out, const hw_remark *remark) {
    g_string_append(out, "<li><a");
    if (remark->file)
        g_string_append_printf(out, " href=\"#f%u\" data-line=\"%zu\"", remark->file->number,
                               remark->line);
    g_string_append_c(out, '>');
    hw_html_text(out, remark->path);
    if (remark->line)
        g_string_append_printf(out, ":%zu", remark->line);
    g_string_append(out, "</a> ");
    hw_html_text(out, remark->message);
    if (remark->at) {
        g_string_append(out, "<pre>");
        hw_html_span(out, MIN(remark->from + strspn(remark->from, " \t"), remark->at), remark->at);
        g_string_append(out, "<mark>");
        hw_html_span(out, remark->at, remark->after);
        g_string_append(out, "</mark>");
        hw_html_span(out, remark->after, remark->to);
        g_string_append(out, "</pre>");
    } else if (remark->details) {
        g_string_append(out, "<pre>");
        hw_html_text(out, remark->details);
        g_string_append(out, "</pre>");
    }
    g_string_append(out, "</li>\n");
}

static void append_remedy(GString *out, const GPtrArray *remarks) {
    g_autoptr(GPtrArray) files = group_by(remarks, path_of);
    g_autofree char *advice = advice_of(first_of(remarks));
    g_string_append(out, "<details><summary><span class=\"count\">");
    hw_html_number(out, remarks->len);
    g_string_append(out, "</span><span class=\"what\">");
    hw_html_text(out, advice);
    append_names(out, remarks);
    g_string_append(out, "</span><span class=\"aside\">");
    hw_html_count(out, files->len, "file");
    g_string_append(out, "</span></summary><noscript><ul class=\"places\">\n");
    for (guint i = 0; i < MIN(remarks->len, SHOWN_PLACES); i++)
        append_place(out, remarks->pdata[i]);
    if (remarks->len > SHOWN_PLACES) {
        g_string_append(out, "<li>And ");
        hw_html_count(out, remarks->len - SHOWN_PLACES, "more place");
        g_string_append(out, ", which a JSON or SARIF report lists.</li>");
    }
    g_string_append(out, "</ul></noscript></details>\n");
}

static void append_cause(GString *out, const GPtrArray *remarks) {
    const hw_diagnostic *diagnostic = hw_diagnostic_of(first_of(remarks)->code);
    g_string_append_printf(out, "<article class=\"card %s\"><header><h3>",
                           hw_severity_word(first_of(remarks)->severity));
    hw_html_text(out, diagnostic->title);
    g_string_append_printf(out, " <span class=\"code\">HW%d</span></h3><p>", diagnostic->code);
    hw_html_prose(out, diagnostic->explanation);
    g_string_append(out, "</p></header>\n");
    g_autoptr(GPtrArray) remedies = group_by(remarks, advice_of);
    for (guint i = 0; i < remedies->len; i++)
        append_remedy(out, remedies->pdata[i]);
    g_string_append(out, "</article>\n");
}

static void append_section(GString *out, const char *heading, const GPtrArray *remarks,
                           key_function *code_of) {
    g_autoptr(GPtrArray) causes = group_by(remarks, code_of);
    if (causes->len)
        g_string_append_printf(out, "<h2>%s</h2>\n", heading);
    for (guint i = 0; i < causes->len; i++)
        append_cause(out, causes->pdata[i]);
}

void hw_html_causes(GString *out, const hw_results *results) {
    append_section(out, "What stands in the way", results->remarks, code_of_error);
    append_section(out, "What to review", results->remarks, code_of_warning);
}
