// Decides which findings a patch has dealt with.
#include "port/patch_findings.h"

// A text, with the tokens on each line that some build of the port compiles.
typedef struct {
    hw_line_index lines;
    GHashTable *live; // a line → a GPtrArray of tokens
} listing;

typedef struct {
    listing original, patched;
    hw_line_index port;
    size_t prologue;
    GArray *differences; // from the port to the patched one
} comparison;

hw_span hw_port_of(const hw_source *source) {
    return source->port
               ? (hw_span){source->port->str, source->port->len}
               : (hw_span){source->text, source->size > HW_MAX_SOURCE_SIZE ? 0 : source->size};
}

size_t hw_prologue_lines(const hw_source *source) {
    if (!source->port)
        return 0;
    g_auto(hw_line_index) port = hw_line_index_of(hw_port_of(source));
    g_auto(hw_line_index) text = hw_line_index_of((hw_span){source->text, source->size});
    return port.count - MIN(port.count, text.count);
}

static size_t line_of(const listing *l, const hw_token *token) {
    return hw_line_at(&l->lines, token->text - l->lines.text);
}

static const GPtrArray *live_tokens(const listing *l, size_t line) {
    return g_hash_table_lookup(l->live, GSIZE_TO_POINTER(line));
}

static listing listing_of(const hw_source *source) {
    listing l = {hw_line_index_of((hw_span){source->text, source->size}),
                 g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    HW_EACH_TOKEN (token, source) {
        if (token->kind == HW_END || token->flags & HW_DEAD)
            continue;
        size_t line = line_of(&l, token);
        if (!live_tokens(&l, line))
            g_hash_table_insert(l.live, GSIZE_TO_POINTER(line), g_ptr_array_new());
        g_ptr_array_add((GPtrArray *)live_tokens(&l, line), token);
    }
    return l;
}

static void clear_listing(listing *l) {
    hw_line_index_clear(&l->lines);
    g_hash_table_unref(l->live);
}

// The live token at which `text` stands in the line, as a whole word; or NULL.
static const hw_token *find_live(const listing *l, size_t line, hw_span text) {
    const GPtrArray *tokens = live_tokens(l, line);
    for (guint i = 0; tokens && i < tokens->len; i++) {
        const hw_token *token = tokens->pdata[i];
        if (token->length <= text.size && strncmp(token->text, text.at, text.size) == 0)
            return token;
    }
    return NULL;
}

// A finding on `asm`, or on a function's name, is about all up to the closing parenthesis.
static size_t last_line(const listing *l, size_t line, hw_span text) {
    const hw_token *token = find_live(l, line, text);
    while (token && hw_is_word(token))
        token++;
    return token && hw_is_char(token, "(") ? line_of(l, token + token->partner) : line;
}

static char *squeezed(hw_span line) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < line.size; i++)
        if (!g_ascii_isspace(line.at[i]))
            g_string_append_c(text, line.at[i]);
    return g_string_free(text, false);
}

// Whether a line of the port is still there, except for its spaces. `*is_live` says whether it is
// compiled.
static bool survives(const comparison *c, size_t line, bool *is_live) {
    hw_difference fate;
    hw_trace_line(c->differences, line, &fate);
    g_autofree char *old = squeezed(hw_lines_span(&c->port, line, line + 1));
    bool is_there = *is_live = false;
    for (size_t i = fate.new_from; i < fate.new_to; i++) {
        g_autofree char *new = squeezed(hw_lines_span(&c->patched.lines, i, i + 1));
        is_there |= g_str_equal(old, new);
        *is_live |= g_str_equal(old, new) && live_tokens(&c->patched, i);
    }
    return is_there;
}

// A name that ROCm lacks is no better for standing in a changed line.
static bool is_still_named(const comparison *c, const hw_finding *finding, hw_span text,
                           const hw_difference *fate) {
    if (finding->code != HW_NO_COUNTERPART && finding->code != HW_NO_HEADER)
        return false;
    for (size_t i = fate->new_from; i < fate->new_to; i++)
        if (find_live(&c->patched, i, text))
            return true;
    return false;
}

static bool is_settled(const comparison *c, const hw_finding *finding) {
    hw_span text = {c->original.lines.text + finding->offset, finding->length};
    size_t line = hw_line_at(&c->original.lines, finding->offset);
    hw_difference fate;
    bool is_changed = hw_trace_line(c->differences, line + c->prologue, &fate), is_live;
    hw_span now = hw_lines_span(&c->patched.lines, fate.new_from, fate.new_to);
    g_autofree char *code = g_strdup_printf("HW%d", finding->code);
    if (is_changed && memmem(now.at, now.size, code, strlen(code)))
        return true;
    if (is_still_named(c, finding, text, &fate))
        return false;
    if (!survives(c, line + c->prologue, &is_live) || (!is_live && live_tokens(&c->original, line)))
        return true;
    for (size_t last = last_line(&c->original, line, text); last > line; last--)
        if (!survives(c, last + c->prologue, &is_live))
            return true;
    return false;
}

void hw_drop_settled_findings(hw_source *source, hw_span patched) {
    if (!source->findings->len || source->size > HW_MAX_SOURCE_SIZE ||
        patched.size > HW_MAX_SOURCE_SIZE)
        return;
    hw_options options = *source->options;
    options.progress = NULL;
    g_autoptr(hw_tree) tree = hw_tree_new(&options);
    char *text = g_string_free(g_string_new_len(patched.at, patched.size), false);
    const hw_source *scanned = hw_tree_add(tree, source->name, text, patched.size);
    hw_tree_scan(tree);
    comparison c = {listing_of(source), listing_of(scanned), hw_line_index_of(hw_port_of(source)),
                    hw_prologue_lines(source), hw_differences(hw_port_of(source), patched)};
    // Of a text that cannot be read as code, nothing is known to be dead.
    for (guint i = source->findings->len; (scanned->tokens || !source->tokens) && i-- > 0;) {
        const hw_finding *finding = &g_array_index(source->findings, hw_finding, i);
        if (finding->code != HW_PATCH_CONFLICT && is_settled(&c, finding))
            g_array_remove_index(source->findings, i);
    }
    clear_listing(&c.original);
    clear_listing(&c.patched);
    hw_line_index_clear(&c.port);
    g_array_unref(c.differences);
}
