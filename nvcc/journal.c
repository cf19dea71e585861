// A record is a GVariant in a file that its digest names, so that a header which many units share
// is stored once.
#include "nvcc/journal.h"

#include "base/cache.h"
#include "base/paths.h"

#include <stdlib.h>

#define SOURCE_RECORD "(^ayuu@ay@may@a(uuttayay))"
#define SOURCE_TYPE "(ayuuaymaya(uuttayay))"
#define FINDING "(uutt^ay^ay)"
#define NOTICE_RECORD "(^ayuu^ay^ay)"
#define NOTICE_TYPE "(ayuuayay)"

bool hw_has_journal(void) {
    const char *folder = g_getenv(HW_JOURNAL_VARIABLE);
    return folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
}

bool hw_is_probe(const char *path) {
    return g_regex_match_simple("/(CMakeFiles/[\\d.]+[^/]*|CMakeTmp|CMakeScratch|meson-private)/|"
                                "/CMakeCUDACompiler\\w+\\.cu\\z",
                                path, G_REGEX_RAW, 0);
}

static void store(GVariant *floating, const char *suffix) {
    g_autoptr(GVariant) record = g_variant_ref_sink(floating);
    if (!hw_has_journal())
        return;
    g_autoptr(GString) bytes =
        g_string_new_len(g_variant_get_data(record), (gssize)g_variant_get_size(record));
    g_autofree char *digest = hw_key_digest(bytes);
    g_autofree char *path = g_strconcat(g_getenv(HW_JOURNAL_VARIABLE), "/", digest, suffix, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        hw_write_scratch(path, bytes->str, bytes->len, 0600, NULL);
}

static GVariant *bytes_of(const char *text, size_t size) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text, size, 1);
}

void hw_journal_source(const hw_input *input, const GArray *findings) {
    if (!hw_has_journal())
        return;
    const hw_source *source = input->source;
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(uuttayay)"));
    HW_EACH (hw_finding, f, findings)
        g_variant_builder_add(&list, FINDING, f->code, f->severity, (guint64)f->offset,
                              (guint64)f->length, f->message, f->advice ? f->advice : "");
    size_t size = source->size > HW_MAX_SOURCE_SIZE ? 0 : source->size;
    GVariant *port = source->port ? bytes_of(source->port->str, source->port->len) : NULL;
    store(g_variant_new(SOURCE_RECORD, input->real, input->withheld, input->owner.group,
                        bytes_of(source->text, size),
                        g_variant_new_maybe(G_VARIANT_TYPE_BYTESTRING, port),
                        g_variant_builder_end(&list)),
          ".source");
}

void hw_journal_notice(const hw_notice *n) {
    g_autofree char *file = n->file ? g_canonicalize_filename(n->file, NULL) : g_strdup("");
    store(g_variant_new(NOTICE_RECORD, file, n->code, n->severity, n->message, n->advice),
          ".notice");
}

void hw_journal_unit(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    store(g_variant_new_bytestring(real ? real : path), ".unit");
}

static GString *text_of(GVariant *bytes) {
    size_t size;
    const char *data = g_variant_get_fixed_array(bytes, &size, 1);
    return g_string_new_len(data, (gssize)size);
}

static int compare_findings(const void *first, const void *second) {
    const hw_finding *a = first, *b = second;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : strcmp(a->message, b->message);
}

static void add_findings(hw_source *source, GVariant *list) {
    GVariantIter each;
    g_variant_iter_init(&each, list);
    for (hw_finding f; g_variant_iter_next(&each, FINDING, &f.code, &f.severity, &f.offset,
                                           &f.length, &f.message, &f.advice);) {
        guint found;
        bool is_new = !g_array_binary_search(source->findings, &f, compare_findings, &found);
        g_array_append_val(source->findings, f);
        // A source may have changed during the build.
        if (is_new && f.offset + f.length <= source->size)
            g_array_sort(source->findings, compare_findings);
        else
            g_array_remove_index(source->findings, source->findings->len - 1);
    }
}

static hw_input *new_input(const char *real, GVariant *text, const hw_options *options) {
    g_autofree char *here = realpath(".", NULL);
    const char *below = here ? hw_path_below(here, real) : NULL;
    hw_input *input = g_new0(hw_input, 1);
    input->real = g_strdup(real);
    input->name = g_strdup(below ? below : real);
    input->is_wanted = true;
    GString *copy = text_of(text);
    size_t size = copy->len;
    input->source = hw_source_new(input->name, g_string_free(copy, false), size, options);
    return input;
}

static void free_input(void *data) {
    hw_input *input = data;
    hw_source_free(input->source);
    g_free(input->real);
    g_free(input->name);
    g_free(input);
}

static void read_source(hw_journal *journal, GHashTable *by_path, GVariant *record,
                        const hw_options *options) {
    g_autofree char *real = NULL;
    g_autoptr(GVariant) text = NULL, maybe_port = NULL, findings = NULL;
    guint withheld, group;
    g_variant_get(record, SOURCE_RECORD, &real, &withheld, &group, &text, &maybe_port, &findings);
    if (hw_is_probe(real))
        return;
    hw_input *input = g_hash_table_lookup(by_path, real);
    if (!input) {
        g_ptr_array_add(journal->inputs, input = new_input(real, text, options));
        g_hash_table_insert(by_path, input->real, input);
    }
    input->withheld |= withheld;
    input->owner.group = group;
    g_autoptr(GVariant) port = g_variant_get_maybe(maybe_port);
    if (port && !input->source->port)
        input->source->port = text_of(port);
    add_findings(input->source, findings);
}

static void read_notice(hw_journal *journal, GVariant *record) {
    hw_notice n = {.kind = HW_FILE_FINDING};
    g_variant_get(record, NOTICE_RECORD, &n.file, &n.code, &n.severity, &n.message, &n.advice);
    if (!*n.file)
        g_clear_pointer(&n.file, g_free);
    g_array_append_val(journal->notices, n);
}

static void clear_notice(void *data) {
    hw_notice *notice = data;
    g_free(notice->file);
    g_free(notice->message);
    g_free(notice->advice);
}

static int by_real_path(const void *a, const void *b) {
    return strcmp((*(hw_input *const *)a)->real, (*(hw_input *const *)b)->real);
}

static GVariant *load(const char *folder, const char *name, const char *type) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes = NULL;
    size_t size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(type), bytes, size, false, g_free, bytes));
}

hw_journal hw_journal_read(const char *folder, const hw_options *options) {
    hw_journal journal = {g_ptr_array_new_with_free_func(free_input),
                          g_array_new(false, false, sizeof(hw_notice)), 0};
    g_array_set_clear_func(journal.notices, clear_notice);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = hw_list_folder(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_has_suffix(name, ".source")) {
            g_autoptr(GVariant) record = load(folder, name, SOURCE_TYPE);
            read_source(&journal, by_path, record, options);
        } else if (g_str_has_suffix(name, ".notice")) {
            g_autoptr(GVariant) record = load(folder, name, NOTICE_TYPE);
            read_notice(&journal, record);
        } else if (g_str_has_suffix(name, ".unit")) {
            g_autoptr(GVariant) record = load(folder, name, "ay");
            journal.units += !hw_is_probe(g_variant_get_bytestring(record));
        }
    }
    g_ptr_array_sort(journal.inputs, by_real_path);
    return journal;
}

void hw_journal_clear(hw_journal *journal) {
    g_ptr_array_unref(journal->inputs);
    g_array_unref(journal->notices);
}
