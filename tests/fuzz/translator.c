// The whole translator. An input is up to six files with form feeds between them, which can include
// each other by the names below. Its size chooses the options.
#include "hipify/core/inclusions.h"
#include "hipify/hipify.h"

#include <stdint.h>

static const char *const names[] = {"a.cu", "b.h", "c.cuh", "d.cpp", "e.c", "f.cu"};

typedef struct {
    hw_tree *tree;
    hw_source *sources[G_N_ELEMENTS(names)];
    size_t count;
} project;

static void add(project *p, const char *text, size_t size) {
    char *copy = g_string_free(g_string_new_len(text, (gssize)size), false);
    hw_source *source = hw_tree_add(p->tree, names[p->count], copy, size);
    source->way_to_root = g_strdup("");
    p->sources[p->count++] = source;
}

// A large tree is divided by these, so they may miss none.
static void check_possible_includes(const hw_source *source) {
    g_autoptr(GArray) possible = hw_possible_includes(source->text, source->size);
    HW_EACH (hw_include, include, source->includes) {
        bool is_listed = false;
        HW_EACH (hw_include, other, possible)
            is_listed |=
                other->angled == include->angled && g_str_equal(other->spelling, include->spelling);
        if (!is_listed)
            g_error("the include of %s was not foreseen", include->spelling);
    }
}

static void port(const project *p) {
    hw_tree_scan(p->tree);
    for (size_t i = 0; i < p->count; i++)
        check_possible_includes(p->sources[i]);
    for (size_t i = 0; i < p->count; i++)
        HW_EACH (hw_include, include, p->sources[i]->includes)
            for (size_t k = 0; k < p->count; k++)
                if (g_str_equal(include->spelling, names[k])) {
                    include->is_own = true;
                    include->target = p->sources[k];
                }
    hw_tree_port(p->tree);
}

// Shows the findings to nobody, and returns whether one is an error.
static bool has_errors(const hw_source *source) {
    g_autoptr(GString) text = g_string_new(NULL);
    hw_findings_format(text, source->findings, source->name, source->text, source->size);
    bool found = false;
    HW_EACH (hw_finding, finding, source->findings)
        found |= finding->severity == HW_ERROR;
    return found;
}

static size_t count_lines(const char *text, const char *end) {
    size_t count = 0;
    for (; text < end; text++)
        count += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return count;
}

static void check_line_numbers(const hw_source *source) {
    const char *port = source->port->str, *end = port + source->port->len;
    bool has_prologue = source->needs_runtime || source->support;
    const char *body = has_prologue ? strchr(strstr(port, "#line 1"), '\n') + 1 : port;
    g_assert_cmpuint(count_lines(body, end), ==,
                     count_lines(source->text, source->text + source->size));
}

static void check_second_port(const project *first, const hw_options *options) {
    g_autoptr(hw_tree) tree = hw_tree_new(options);
    project second = {.tree = tree};
    for (size_t i = 0; i < first->count; i++) {
        const hw_source *s = first->sources[i];
        add(&second, s->port ? s->port->str : s->text, s->port ? s->port->len : s->size);
    }
    port(&second);
    for (size_t i = 0; i < second.count; i++) {
        const hw_source *s = second.sources[i];
        if (s->port && (s->port->len != s->size || memcmp(s->port->str, s->text, s->size) != 0))
            g_error("a second translation changes %s from\n%s\nto\n%s", s->name, s->text,
                    s->port->str);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hw_options options = {
        .rocm = size % 3 ? 0 : 502, .cuda_arch = 800, .native_warp = size % 2, .jobs = 1};
    g_autoptr(hw_tree) tree = hw_tree_new(&options);
    project p = {.tree = tree};
    const char *text = (const char *)data, *end = text + size;
    for (const char *feed; text < end && p.count < G_N_ELEMENTS(names); text = feed + 1) {
        feed = memchr(text, '\f', end - text);
        feed = feed ? feed : end;
        add(&p, text, feed - text);
    }
    port(&p);
    bool changed = false, failed = false;
    for (size_t i = 0; i < p.count; i++) {
        failed |= has_errors(p.sources[i]);
        changed |= p.sources[i]->port != NULL;
        if (p.sources[i]->port)
            check_line_numbers(p.sources[i]);
    }
    if (changed && !failed)
        check_second_port(&p, &options);
    return 0;
}
