#include "port/torch_layout.h"

#include "base/paths.h"
#include "port/peer.h"

#include <jansson.h>

typedef struct {
    hw_inputs *inputs;
    bool is_beside;
    GHashTable *renamed; // a set of inputs
} layout;

static bool can_be_renamed(const hw_inputs *inputs, const hw_input *input) {
    const hw_source *source = input->source ? input->source : input->outline;
    // The build makes a header from a template under a name that it knows.
    bool is_template = g_str_has_suffix(input->place, ".in") && !hw_goes_beside(inputs->request);
    return input->is_wanted && source && source->tokens && !is_template;
}

static bool is_changed(const hw_source *source) {
    return source->port && (source->original || source->port->len != source->size ||
                            memcmp(source->port->str, source->text, source->size) != 0);
}

static bool changes_folder(const hw_input *input) {
    g_autofree char *renamed = hw_torch_file(input->place);
    g_autofree char *before = hw_folder_of(input->place), *after = hw_folder_of(renamed);
    return !g_str_equal(before, after);
}

static void choose_renamed(const layout *l) {
    const hw_inputs *inputs = l->inputs;
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->source && can_be_renamed(inputs, input) &&
            (is_changed(input->source) || changes_folder(input) ||
             g_str_has_suffix(input->place, ".cu")))
            g_hash_table_add(l->renamed, input);
    }
    HW_EACH (hw_connection, c, inputs->connections)
        if (c->is_broken && can_be_renamed(inputs, c->includer))
            g_hash_table_add(l->renamed, c->includer);
    hw_inputs_spread(inputs, l->renamed, true, can_be_renamed);
}

// The absolute path of an input's output, under its old name or its final one.
static char *position(const layout *l, const hw_input *input, bool is_final) {
    if (l->is_beside && !input->root)
        return g_strdup(input->real);
    g_autofree char *place = is_final && g_hash_table_contains(l->renamed, input)
                                 ? hw_torch_file(input->place)
                                 : g_strdup(input->place);
    const char *output = l->inputs->output ? l->inputs->output : "/output";
    return g_build_filename(l->is_beside ? input->root->real : output, place, NULL);
}

// How the include path that found the header finds it now; NULL if it has left that folder.
static char *respell_for_include_path(const char *spelling, const char *before, const char *after) {
    g_autofree char *ending = g_strconcat("/", spelling, NULL);
    if (g_str_equal(before, after))
        return g_strdup(spelling);
    if (!g_str_has_suffix(before, ending))
        return NULL;
    g_autofree char *folder = g_strndup(before, strlen(before) - strlen(spelling));
    return g_strdup(hw_path_below(folder, after));
}

static void follow_header(const layout *l, const hw_connection *c) {
    const hw_include *include = c->include;
    bool moves = g_hash_table_contains(l->renamed, c->header) ||
                 (g_hash_table_contains(l->renamed, c->includer) && changes_folder(c->includer));
    if (!c->includer->is_wanted || (!c->header->is_wanted && !l->is_beside) ||
        (!moves && !c->is_broken))
        return;
    g_autofree char *before = position(l, c->header, false), *after = position(l, c->header, true);
    g_autofree char *path = c->how == HW_BESIDE_INCLUDER || c->is_broken
                                ? NULL
                                : respell_for_include_path(include->spelling, before, after);
    bool angled = path && include->angled;
    if (!path) {
        g_autofree char *includer = position(l, c->includer, true);
        g_autofree char *folder = hw_folder_of(includer);
        path = hw_relative_path(folder, after);
    }
    if (strpbrk(path, "\"\r\n") ||
        (angled == include->angled && g_str_equal(path, include->spelling)))
        return;
    hw_adopt_outline(c->includer);
    hw_respell_include(c->includer->source, include, path, angled);
}

// The mark must be the very first bytes, so a byte order mark goes.
static void add_mark(hw_source *source) {
    const char *first_break = memchr(source->text, '\n', source->size);
    bool crlf = first_break && first_break > source->text && first_break[-1] == '\r';
    const char *newline = crlf ? "\r\n" : "\n";
    if (!source->port)
        source->port = g_string_new_len(source->text, (gssize)source->size);
    g_string_erase(source->port, 0, hw_source_start(source) - source->text);
    g_autofree char *lines = source->needs_runtime || source->support
                                 ? g_strconcat(HW_HIPIFY_MARK, newline, NULL)
                                 : g_strconcat(HW_HIPIFY_MARK, newline, "#line 1", newline, NULL);
    g_string_prepend(source->port, lines);
}

static void rewrite(hw_source *source) {
    if (source->port)
        g_string_free(g_steal_pointer(&source->port), true);
    hw_write_port(source);
    hw_overlay_port(source);
}

// A path that is not UTF-8 cannot stand in JSON.
static void list_port(hw_log *log, json_t *mapping, const char *source, const char *port,
                      bool is_renamed) {
    json_t *entry = json_pack("{s:s, s:s}", "hipified_path", port, "status",
                              is_renamed ? "[ok]" : "[skipped, no changes]");
    if (json_object_set_new(mapping, source, entry) != 0)
        hw_note(log, "%s is left out of " HW_MAPPING_FILE ", because its path is not UTF-8",
                source);
}

// hipify_torch copies the sources to the output first, and lists them there. It follows no link.
static void list_as_hipify_torch(const layout *l, json_t *mapping, const hw_input *input,
                                 const char *port) {
    bool is_renamed = g_hash_table_contains(l->renamed, input);
    g_autofree char *source = g_canonicalize_filename(input->name, NULL);
    list_port(l->inputs->log, mapping, source, port, is_renamed);
    if (!l->inputs->output)
        return;
    g_autofree char *copy = position(l, input, false);
    g_autofree char *output = g_canonicalize_filename(l->inputs->request->output, NULL);
    g_autofree char *copy_as_given = g_build_filename(output, input->place, NULL);
    list_port(l->inputs->log, mapping, copy, port, is_renamed);
    list_port(l->inputs->log, mapping, copy_as_given, port, is_renamed);
}

static GString *mapping_text(const layout *l, const hw_root *only) {
    json_auto_t *mapping = json_object();
    for (guint i = 0; i < l->inputs->all->len; i++) {
        const hw_input *input = l->inputs->all->pdata[i];
        if (!input->is_wanted || !(input->source || input->outline) ||
            (only && input->root != only))
            continue;
        g_autofree char *port = position(l, input, true);
        g_autofree char *source = input->root
                                      ? g_build_filename(input->root->real, input->place, NULL)
                                      : g_strdup(input->real);
        list_port(l->inputs->log, mapping, source, port, g_hash_table_contains(l->renamed, input));
        if (l->inputs->request->peer)
            list_as_hipify_torch(l, mapping, input, port);
    }
    g_autofree char *text = json_dumps(mapping, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    return g_string_append_c(g_string_new(text), '\n');
}

static hw_input *new_mapping(const hw_root *root, GString *text) {
    hw_input *input = g_new(hw_input, 1);
    *input = (hw_input){
        .name = g_strdup("the mapping file"),
        .real = g_build_filename(root->real, ".", NULL),
        .root = root,
        .place = g_strdup(HW_MAPPING_FILE),
        .kind = HW_FILE,
        .mode = 0666,
        .is_wanted = true,
        .made = text,
    };
    return input;
}

static void make_mappings(const layout *l, GPtrArray *added) {
    const hw_inputs *inputs = l->inputs;
    const hw_peer *peer = inputs->request->peer;
    for (guint i = 0; i < inputs->roots->len && (l->is_beside || (!i && inputs->output)); i++) {
        const hw_root *root = inputs->roots->pdata[i];
        g_ptr_array_add(added, new_mapping(root, mapping_text(l, l->is_beside ? root : NULL)));
    }
    if (peer && peer->mapping && inputs->roots->len) {
        g_autoptr(GString) text = mapping_text(l, NULL);
        g_string_assign(peer->mapping, text->str);
    }
}

// For hipify_cli.py an output folder holds all the sources as they are, beside their ports.
static void copy_original(const layout *l, const hw_input *input, GPtrArray *added) {
    const hw_peer *peer = l->inputs->request->peer;
    bool is_there = input->is_wanted && !g_hash_table_contains(l->renamed, input);
    if (!peer || !l->inputs->output || !input->root || is_there || input->kind == HW_OBSTACLE ||
        (input->kind == HW_LINK && !input->link) || g_str_equal(input->place, HW_MAPPING_FILE))
        return;
    hw_input *copy = g_new(hw_input, 1);
    *copy = (hw_input){
        .name = g_strdup(input->name),
        .real = g_strdup(input->real),
        .link = g_strdup(input->link),
        .root = input->root,
        .place = g_strdup(input->place),
        .kind = input->kind,
        .mode = input->mode,
        .withheld = input->withheld,
        .owner = input->owner,
        .size = input->size,
        .is_wanted = true,
    };
    g_ptr_array_add(added, copy);
}

static void settle(const layout *l, hw_input *input) {
    if (!g_hash_table_contains(l->renamed, input)) {
        input->is_unwritten = l->is_beside;
        input->is_wanted &= !g_str_equal(input->place, HW_MAPPING_FILE);
        if (input->source && g_str_has_suffix(input->place, ".in"))
            rewrite(input->source);
        return;
    }
    hw_adopt_outline(input);
    rewrite(input->source);
    add_mark(input->source);
    g_autofree char *before = input->place;
    input->place = hw_torch_file(before);
}

void hw_lay_out(hw_inputs *inputs) {
    const hw_request *request = inputs->request;
    if (request->peer)
        hw_soften_findings(inputs);
    if (!hw_renames_files(request))
        return;
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    layout l = {inputs, hw_goes_beside(request), renamed};
    choose_renamed(&l);
    HW_EACH (hw_connection, c, inputs->connections)
        follow_header(&l, c);
    make_mappings(&l, added);
    for (guint i = 0; i < inputs->all->len; i++) {
        copy_original(&l, inputs->all->pdata[i], added);
        settle(&l, inputs->all->pdata[i]);
    }
    g_ptr_array_extend(inputs->all, added, NULL, NULL);
}
