#include "hipify/core/source.h"

#include "hipify/core/aggregates.h"
#include "hipify/core/declarations.h"
#include "hipify/core/edits.h"

static void clear_include(void *data) {
    hw_include *include = data;
    g_free(include->spelling);
    g_free(include->new_path);
}

GArray *hw_includes_new(void) {
    GArray *includes = g_array_new(false, false, sizeof(hw_include));
    g_array_set_clear_func(includes, clear_include);
    return includes;
}

hw_source *hw_source_new(const char *name, char *text, size_t size, const hw_options *options) {
    hw_source *source = g_new(hw_source, 1);
    *source = (hw_source){
        .name = g_strdup(name),
        .text = text,
        .size = size,
        .options = options,
        .directives = g_array_new(false, false, sizeof(hw_directive)),
        .includes = hw_includes_new(),
        .declarations = g_array_new(false, false, sizeof(hw_declaration)),
        .pasters = g_ptr_array_new(),
        .vector_aliases = g_ptr_array_new(),
        .classes = g_ptr_array_new(),
        .aggregates = g_array_new(false, false, sizeof(hw_aggregate)),
        .heads = g_ptr_array_new(),
        .includers = g_ptr_array_new(),
        .related = g_ptr_array_new(),
        .edits = hw_edits_new(),
        .findings = hw_findings_new(),
        .caveats = g_hash_table_new(NULL, NULL),
    };
    return source;
}

void hw_source_shrink(hw_source *source, bool keep_text) {
    g_free(source->tokens ? source->tokens - HW_LOOKAROUND : NULL);
    source->tokens = source->tokens_end = NULL;
    g_clear_pointer(&source->index, g_free);
    g_clear_pointer(&source->named, g_ptr_array_unref);
    g_clear_pointer(&source->way_to_root, g_free);
    g_clear_pointer(&source->directives, g_array_unref);
    g_clear_pointer(&source->includes, g_array_unref);
    g_clear_pointer(&source->declarations, g_array_unref);
    g_clear_pointer(&source->pasters, g_ptr_array_unref);
    g_clear_pointer(&source->vector_aliases, g_ptr_array_unref);
    g_clear_pointer(&source->classes, g_ptr_array_unref);
    g_clear_pointer(&source->aggregates, g_array_unref);
    g_clear_pointer(&source->concordance, g_hash_table_unref);
    g_clear_pointer(&source->heads, g_ptr_array_unref);
    g_clear_pointer(&source->related, g_ptr_array_unref);
    g_clear_pointer(&source->edits, g_array_unref);
    g_clear_pointer(&source->caveats, g_hash_table_unref);
    if (source->definitions)
        g_string_free(g_steal_pointer(&source->definitions), true);
    if (source->port) {
        source->port->allocated_len = source->port->len + 1;
        source->port->str = g_realloc(source->port->str, source->port->allocated_len);
    }
    if (!keep_text)
        g_clear_pointer(&source->text, g_free);
}

void hw_source_free(hw_source *source) {
    if (source->port)
        g_string_free(g_steal_pointer(&source->port), true);
    hw_source_shrink(source, false);
    g_free(source->name);
    g_ptr_array_unref(source->includers);
    g_array_unref(source->findings);
    if (source->original)
        g_string_free(source->original, true);
    g_free(source);
}

// `suffixes` are lower case, without dots, between spaces. A template such as config.h.in counts
// as what it becomes.
bool hw_has_suffix(const char *name, const char *suffixes) {
    const char *dot = strrchr(name, '.');
    size_t length = dot ? strlen(dot) : 0;
    if (dot && g_ascii_strcasecmp(dot, ".in") == 0) {
        const char *end = dot;
        dot = memrchr(name, '.', end - name);
        length = dot ? end - dot : 0;
    }
    g_autofree char *lower = dot ? g_ascii_strdown(dot + 1, (gssize)length - 1) : NULL;
    return lower && hw_word_in(lower, suffixes);
}

bool hw_is_source_name(const char *name) {
    return hw_has_suffix(name, "cu cuh c cc cpp cxx c++ h hh hpp hxx h++ inc inl ipp tpp tcc txx "
                               "hdl cuinc cuinl hcu");
}

bool hw_is_cuda_file(const hw_source *source) {
    return hw_has_suffix(source->name, "cu cuh");
}

const char *hw_source_start(const hw_source *source) {
    return g_str_has_prefix(source->text, "\xEF\xBB\xBF") ? source->text + 3 : source->text;
}

void hw_need_support(hw_source *source, const hw_token *at, hw_bits support) {
    if (!(at->flags & HW_DEAD))
        source->support |= support;
}

GString *hw_definitions(hw_source *source) {
    return source->definitions = source->definitions ?: g_string_new(NULL);
}

void hw_report_at(hw_source *source, const char *at, size_t length, hw_severity severity,
                  hw_code code, const char *advice, const char *message) {
    hw_finding finding = {
        code, severity, at - source->text, length, g_strdup(message), g_strdup(advice), false,
    };
    g_array_append_val(source->findings, finding);
}

void hw_report(hw_source *source, const hw_token *at, hw_severity severity, hw_code code,
               const char *advice, const char *format, ...) {
    bool dead = at->flags & HW_DEAD;
    if (at->flags & HW_NVIDIA || (dead && severity == HW_WARNING))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    if (dead)
        g_string_append(message, ", in a branch that is not compiled");
    hw_report_at(source, at->text, at->length, dead ? HW_WARNING : severity, code, advice,
                 message->str);
}
