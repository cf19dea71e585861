#include "hipify/dialect/original.h"

#include "hipify/core/lexer.h"
#include "hipify/core/structure.h"
#include "hipify/dialect/dialect.h"

#include <fnmatch.h>

static void structure(hw_source *source, const GArray *lexed, void *unused G_GNUC_UNUSED) {
    if (lexed)
        hw_structure(source, lexed);
}

// NULL if the text is refused.
static hw_source *scan(const GString *text) {
    static const hw_options options;
    hw_source *source = hw_source_new("", g_memdup2(text->str, text->len + 1), text->len, &options);
    hw_lex_each(&(GPtrArray){(void **)&source, 1}, structure, NULL);
    if (!source->tokens)
        g_clear_pointer(&source, hw_source_free);
    return source;
}

// Frees the source. False if it had no edits.
static bool write_back(hw_source *source, GString *text) {
    bool has_edits = source->edits->len;
    if (has_edits)
        hw_apply_edits(source, g_string_truncate(text, hw_source_start(source) - source->text));
    hw_source_free(source);
    return has_edits;
}

// These classes are known to have constructors, so no build need fail, and a macro may hold them.
static void make_room_for_barriers(hw_source *source) {
    HW_EACH_OF (type, source, "barrier pipeline_shared_state")
        if (hw_is(type - 3, "__shared__") && hw_is(type - 2, "cuda") && hw_is(type + 1, "<")) {
            const hw_token *end = type;
            while (end->kind != HW_END && !hw_is(end, ";"))
                end = hw_next(end);
            if (hw_is_one_of(end - 2, "> >>"))
                hw_make_room(source, end - 1);
        }
}

bool hw_adapt_module(GString *text) {
    hw_source *source = scan(text);
    if (source)
        hw_export_device_variables(source);
    return source && write_back(source, text);
}

bool hw_adapt_original(GString *text, GPtrArray *headers) {
    hw_source *source = scan(text);
    if (!source)
        return false;
    HW_EACH (hw_include, include, source->includes)
        if (headers && !include->only_tested)
            g_ptr_array_add(headers, g_strndup(include->at->text + 1, include->length - 2));
    hw_port_launch_syntax(source);
    hw_port_pragma_macros(source);
    hw_mark_member_templates(source, true);
    hw_double_percent_signs(source);
    make_room_for_barriers(source);
    // The toolkit's own headers must go on seeing clang, so the macro cannot be defined.
    HW_EACH_OF (token, source, "__NVCC__")
        hw_replace(source, token, "__CUDA__");
    // clang's headers for CUDA have two functions that nvcc's lack.
    HW_EACH_OF (token, source, "powi powif")
        hw_insert_before(source, token, "hw_own_");
    return write_back(source, text);
}

static void add_device(hw_source *source, const hw_token *name) {
    hw_specify_member(source, name, "__device__ ");
}

static void add_host_and_device(hw_source *source, const hw_token *name) {
    hw_specify_member(source, name, "__host__ __device__ ");
}

static void drop_defaults(hw_source *source, const hw_token *parameter) {
    if (parameter->parent && hw_is(hw_parent(parameter), "("))
        hw_drop_default_arguments(source, hw_parent(parameter));
}

// Each is given the token that the error points to.
static const struct {
    const char *message;
    void (*repair)(hw_source *source, const hw_token *at);
} cures[] = {
    {"initialization is not supported for __shared__ variables", hw_make_room},
    {"out-of-line definition of * does not match any declaration *", add_device},
    {"__host__ function * cannot overload __host__ __device__ function *", add_host_and_device},
    {"default arguments cannot be added to an out-of-line definition *", drop_defaults},
    {"no function template matches function template specialization *", hw_widen_specialization},
    {"function template partial specialization is not allowed", hw_drop_own_arguments},
    {"* constant expression", hw_name_constants_by_class},
    {"variable length array declaration cannot have *", hw_name_constants_by_class},
};

// The token at that place or next after it; NULL if the file has no such place.
static const hw_token *token_at(const hw_source *source, const char *line_number,
                                const char *column_number) {
    const char *mark = strstr(source->text, "\n#line 1"); // the end of what a port puts first
    const char *end = mark ? mark + strlen("\n#line 1") : "";
    end += *end == '\r';
    const char *line = *end == '\n' ? end + 1 : source->text;
    for (guint64 number = g_ascii_strtoull(line_number, NULL, 10); line && number > 1; number--)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    size_t column = g_ascii_strtoull(column_number, NULL, 10) - 1;
    if (!line || column >= strcspn(line, "\n"))
        return NULL;
    const hw_token *first = NULL;
    for (const hw_token *token = source->tokens; token < source->tokens_end; token++)
        if (token->kind != HW_END && hw_end(token) > line + column &&
            (!first || token->text < first->text))
            first = token;
    return first;
}

// Scans each text once. NULL if there is none, or it is refused.
static hw_source *source_of(GHashTable *sources, GString *text) {
    if (text && !g_hash_table_contains(sources, text))
        g_hash_table_insert(sources, text, scan(text));
    return g_hash_table_lookup(sources, text);
}

static void free_text(void *text) {
    g_string_free(text, true);
}

GHashTable *hw_repairs_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
}

static bool write_all_back(GHashTable *sources) {
    bool has_edits = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sources);
    for (void *text, *source; g_hash_table_iter_next(&each, &text, &source);)
        has_edits |= source && write_back(source, text);
    return has_edits;
}

bool hw_repair_originals(const char *messages, hw_text_of *text_of, void *context) {
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(messages, "\n", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
        for (char **line = lines; *line; line++) {
            g_auto(GStrv) parts =
                g_regex_split_simple(":(\\d+):(\\d+): error: ", *line, G_REGEX_RAW, 0);
            if (g_strv_length(parts) != 4 || fnmatch(cures[i].message, parts[3], 0) != 0)
                continue;
            hw_source *source = source_of(sources, text_of(parts[0], context));
            const hw_token *at = source ? token_at(source, parts[1], parts[2]) : NULL;
            // Of several errors in a declaration, or in a template's instances, the first counts.
            if (at && g_hash_table_add(done, (void *)hw_statement_start(at)))
                cures[i].repair(source, at);
        }
    }
    return write_all_back(sources);
}

bool hw_empty_faulty_templates(const char *messages, hw_text_of *text_of, void *context) {
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL),
                          done = g_hash_table_new(NULL, NULL);
    g_autoptr(GRegex) place = g_regex_new("^(.+?):(\\d+):(\\d+): (?:error: |note: expanded from)",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_auto(GStrv) errors = g_regex_split_simple("\n(?=.*: error: )", messages, G_REGEX_RAW, 0);
    for (char **error = errors; *error; error++) {
        if (strstr(*error, ": note: in instantiation of"))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        const hw_token *body = NULL;
        for (g_regex_match(place, *error, 0, &match); !body && g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_auto(GStrv) parts = g_match_info_fetch_all(match);
            hw_source *source = source_of(sources, text_of(parts[1], context));
            const hw_token *at = source ? token_at(source, parts[2], parts[3]) : NULL;
            body = at ? hw_template_body(at) : NULL;
            if (body && g_hash_table_add(done, (void *)body))
                hw_empty_template(source, body);
        }
    }
    return write_all_back(sources);
}
