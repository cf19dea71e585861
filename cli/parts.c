// Tokens take five times the room of their text. So a large tree is ported in parts that no include
// crosses, and only one part has tokens at a time.
#include "cli/resolver.h"
#include "hipify/lexer.h"
#include "hipify/structure.h"

#include <malloc.h>

enum { MOST_BATCHES_PER_PART = 8, PARTS_PER_TRIM = 4 };

// Inputs that includes may connect, as a forest: an input → one that it was joined to.
typedef GHashTable groups;

static hw_input *leader_of(groups *g, hw_input *input) {
    hw_input *leader = input;
    for (hw_input *next; (next = g_hash_table_lookup(g, leader));)
        leader = next;
    for (hw_input *next; input != leader; input = next) {
        next = g_hash_table_lookup(g, input);
        g_hash_table_insert(g, input, leader);
    }
    return leader;
}

// A header that has not been read is only looked into, since no source may really include it.
static GArray *possible_includes(const hw_input *input) {
    if (hw_scanned(input))
        return hw_possible_includes(hw_scanned(input)->text, hw_scanned(input)->size);
    g_autofree char *text = NULL;
    size_t size;
    return input->kind == HW_FILE && input->size <= HW_MAX_SOURCE_SIZE &&
                   g_file_get_contents(input->real, &text, &size, NULL)
               ? hw_possible_includes(text, size)
               : hw_includes_new();
}

static groups *group_by_includes(hw_resolver *resolver, GPtrArray *read) {
    g_autoptr(GPtrArray) pending = g_ptr_array_copy(read, NULL, NULL);
    g_autoptr(GHashTable) unread = g_hash_table_new(NULL, NULL);
    groups *g = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pending->len; i++) {
        hw_input *includer = pending->pdata[i];
        g_autoptr(GArray) includes = possible_includes(includer);
        HW_EACH (hw_include, include, includes) {
            hw_input *header = hw_find_header(resolver, includer, include, &(hw_how_found){0});
            if (header && !hw_scanned(header) && g_hash_table_add(unread, header))
                g_ptr_array_add(pending, header);
            if (header && leader_of(g, header) != leader_of(g, includer))
                g_hash_table_insert(g, leader_of(g, includer), leader_of(g, header));
        }
    }
    return g;
}

// Whole groups fill one part after the other. Within a part the inputs keep their order.
static GPtrArray *divide(groups *g, const GPtrArray *read, size_t part_size) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < read->len; i++) {
        hw_input *input = read->pdata[i], *leader = leader_of(g, input);
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, leader)) + input->size;
        g_hash_table_insert(sizes, leader, GSIZE_TO_POINTER(size));
    }
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    size_t filled = part_size;
    for (guint i = 0; i < read->len; i++) {
        hw_input *leader = leader_of(g, read->pdata[i]);
        if (!g_hash_table_contains(homes, leader)) {
            if (filled >= part_size) {
                g_ptr_array_add(parts, g_ptr_array_new());
                filled = 0;
            }
            filled += GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, leader));
            g_hash_table_insert(homes, leader, parts->pdata[parts->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(homes, leader), read->pdata[i]);
    }
    return parts;
}

// The port takes the place of the text, unless something is still to be quoted or saved.
static bool needs_text(const hw_request *request, const hw_source *source) {
    return !source->port || source->findings->len || request->reports->len ||
           request->destination == HW_IN_PLACE;
}

static void port_part(hw_inputs *inputs, hw_resolver *resolver, GPtrArray *part) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (guint i = 0; i < part->len; i++)
        if (((hw_input *)part->pdata[i])->source)
            g_ptr_array_add(sources, ((hw_input *)part->pdata[i])->source);
    hw_tree_focus(inputs->tree, sources);
    hw_connect(resolver, part);
    hw_settle_places(inputs, part);
    hw_tree_port(inputs->tree);
    g_array_set_size(inputs->connections, 0);
    for (guint i = 0; i < part->len; i++) {
        hw_source *source = ((hw_input *)part->pdata[i])->source;
        if (source)
            hw_source_shrink(source, needs_text(inputs->request, source));
    }
}

// Patches, maps and other tools' layouts go on working with tokens and connections.
static bool may_divide(const hw_inputs *inputs, size_t part_size) {
    const hw_request *request = inputs->request;
    size_t total = 0;
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        total += input->source ? input->size : 0;
    }
    return total > part_size && !request->patches && !inputs->overlay && !request->torch_layout &&
           !request->peer;
}

void hw_inputs_port(hw_inputs *inputs) {
    size_t batches = MIN(2 * inputs->request->options.jobs, MOST_BATCHES_PER_PART);
    g_autoptr(hw_resolver) resolver = hw_resolver_new(inputs);
    g_autoptr(GPtrArray) read = hw_read_sources(inputs);
    if (!may_divide(inputs, batches * HW_BATCH_SIZE)) {
        hw_connect(resolver, read);
        hw_settle_places(inputs, read);
        hw_tree_port(inputs->tree);
        return;
    }
    g_autoptr(GHashTable) g = group_by_includes(resolver, read);
    g_autoptr(GPtrArray) parts = divide(g, read, batches * HW_BATCH_SIZE);
    for (guint i = 1; i <= parts->len; i++) {
        port_part(inputs, resolver, parts->pdata[i - 1]);
        // Each thread has a heap of its own, and cannot use what the others have freed.
        if (i % PARTS_PER_TRIM == 0 || (i == parts->len && i > PARTS_PER_TRIM))
            malloc_trim(0);
    }
}
