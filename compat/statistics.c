#include "compat/statistics.h"

#include "hipify/core/edits.h"
#include "port/maps.h"

typedef struct {
    GTree *by_label; // → its count
    unsigned total;
} references;

struct hw_statistics {
    references converted, unconverted;
    unsigned lines, warnings;
};

static int compare_labels(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    return strcmp(a, b);
}

hw_statistics *hw_statistics_new(void) {
    hw_statistics *statistics = g_new0(hw_statistics, 1);
    statistics->converted.by_label = g_tree_new_full(compare_labels, NULL, g_free, NULL);
    statistics->unconverted.by_label = g_tree_new_full(compare_labels, NULL, g_free, NULL);
    return statistics;
}

void hw_statistics_free(hw_statistics *statistics) {
    g_tree_unref(statistics->converted.by_label);
    g_tree_unref(statistics->unconverted.by_label);
    g_free(statistics);
}

static void count(hw_statistics *statistics, const char *cuda, const char *hip) {
    if (g_strcmp0(cuda, hip) == 0)
        return;
    references *r = hip ? &statistics->converted : &statistics->unconverted;
    char *label = hip ? g_strconcat(cuda, " => ", hip, NULL) : g_strdup(cuda);
    unsigned before = GPOINTER_TO_UINT(g_tree_lookup(r->by_label, label));
    g_tree_insert(r->by_label, label, GUINT_TO_POINTER(before + 1));
    r->total++;
}

static void count_header(hw_statistics *statistics, const hw_include *include) {
    g_autofree char *hip = hw_header_becomes(include->header, include->spelling);
    count(statistics, include->spelling, hip);
}

void hw_statistics_add(hw_statistics *statistics, const hw_source *source) {
    g_autoptr(GHashTable) edited = hw_edited_places(source);
    HW_EACH_TOKEN (token, source)
        if (token->name && g_hash_table_contains(edited, token->text) && hw_names[token->name].hip)
            count(statistics, hw_names[token->name].cuda, hw_names[token->name].hip);
    HW_EACH (hw_include, include, source->includes)
        if (include->header && !include->is_own)
            count_header(statistics, include);
    HW_EACH (hw_finding, finding, source->findings) {
        g_autofree char *word = g_strndup(source->text + finding->offset, finding->length);
        if (finding->code == HW_NO_COUNTERPART)
            count(statistics, word, NULL);
    }
    statistics->warnings += source->findings->len;
    for (size_t i = 0; source->tokens && i < source->size; i++)
        statistics->lines += source->text[i] == '\n';
}

typedef struct {
    GString *out;
    bool as_table;
} printer;

static int print_row(void *label, void *number, void *context) {
    const printer *p = context;
    g_string_append_printf(p->out, p->as_table ? "%s;%u\n" : "  %s: %u\n", (char *)label,
                           GPOINTER_TO_UINT(number));
    return false;
}

static void print_names(printer *p, const char *title, const references *r) {
    if (r->total)
        g_string_append_printf(p->out, "%s%s refs by names:\n",
                               p->as_table ? "\n" : "[HIPIFY] info: ", title);
    g_tree_foreach(r->by_label, print_row, p);
}

void hw_statistics_format(GString *out, const hw_statistics *statistics, const char *file,
                          bool as_table) {
    printer p = {out, as_table};
    g_string_append_printf(out, "\n%sfile '%s' statistics:\n",
                           as_table ? "" : "[HIPIFY] info: ", file);
    print_row("CONVERTED refs count", GUINT_TO_POINTER(statistics->converted.total), &p);
    print_row("UNCONVERTED refs count", GUINT_TO_POINTER(statistics->unconverted.total), &p);
    print_row("TOTAL lines of code", GUINT_TO_POINTER(statistics->lines), &p);
    print_row("WARNINGS", GUINT_TO_POINTER(statistics->warnings), &p);
    print_names(&p, "CONVERTED", &statistics->converted);
    print_names(&p, "UNCONVERTED", &statistics->unconverted);
}
