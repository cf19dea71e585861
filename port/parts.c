// Tokens take five times the room of their text. So a large tree is ported in parts that no include
// crosses. A thread takes a part from text to port, and has tokens for no other.
#include "base/parallel.h"
#include "hipify/core/inclusions.h"
#include "hipify/core/lexer.h"
#include "port/resolver.h"

// A part above the second size keeps several threads busy by itself.
enum { PART_SIZE = HW_BATCH_SIZE, LARGE_PART_SIZE = 4 << 20, MOST_PARTS_AT_ONCE = 16 };

typedef struct {
    GPtrArray *read; // hw_input
    size_t size;
    hw_inputs inputs; // the run's, except for the trees and the connections
} part;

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

typedef struct {
    hw_input *input;
    GArray *includes;
} includer;

// A header that has not been read is only looked into, since no source may really include it.
static void list_possible_includes(void *item, void *unused G_GNUC_UNUSED) {
    includer *it = item;
    const hw_input *input = it->input;
    g_autofree char *text = NULL;
    size_t size;
    if (hw_scanned(input))
        it->includes = hw_possible_includes(hw_scanned(input)->text, hw_scanned(input)->size);
    else if (input->kind == HW_FILE && input->size <= HW_MAX_SOURCE_SIZE &&
             g_file_get_contents(input->real, &text, &size, NULL))
        it->includes = hw_possible_includes(text, size);
    else
        it->includes = hw_includes_new();
}

static includer *add_includer(GPtrArray *pending, hw_input *input) {
    includer *it = g_new0(includer, 1);
    it->input = input;
    g_ptr_array_add(pending, it);
    return it;
}

static groups *group_by_includes(hw_resolver *resolver, const GPtrArray *read, int jobs) {
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < read->len; i++)
        add_includer(pending, read->pdata[i]);
    hw_parallel_for(pending, jobs, list_possible_includes, NULL);
    g_autoptr(GHashTable) unread = g_hash_table_new(NULL, NULL);
    groups *g = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pending->len; i++) {
        const includer *it = pending->pdata[i];
        HW_EACH (hw_include, include, it->includes) {
            hw_input *header = hw_find_header(resolver, it->input, include, &(hw_how_found){0});
            if (header && !hw_scanned(header) && g_hash_table_add(unread, header))
                list_possible_includes(add_includer(pending, header), NULL);
            if (header && leader_of(g, header) != leader_of(g, it->input))
                g_hash_table_insert(g, leader_of(g, it->input), leader_of(g, header));
        }
        g_array_unref(it->includes);
    }
    return g;
}

// Whole groups fill one part after the other. Within a part the inputs keep their order.
static GPtrArray *divide(groups *g, const GPtrArray *read) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < read->len; i++) {
        hw_input *input = read->pdata[i], *leader = leader_of(g, input);
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, leader)) + input->size;
        g_hash_table_insert(sizes, leader, GSIZE_TO_POINTER(size));
    }
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    part *last = NULL;
    for (guint i = 0; i < read->len; i++) {
        hw_input *leader = leader_of(g, read->pdata[i]);
        if (!g_hash_table_contains(homes, leader)) {
            if (!last || last->size >= PART_SIZE) {
                g_ptr_array_add(parts, last = g_new0(part, 1));
                last->read = g_ptr_array_new();
            }
            last->size += GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, leader));
            g_hash_table_insert(homes, leader, last);
        }
        g_ptr_array_add(((part *)g_hash_table_lookup(homes, leader))->read, read->pdata[i]);
    }
    return parts;
}

static void open_part(part *p, const hw_inputs *whole, int jobs) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new(), outlines = g_ptr_array_new();
    for (guint i = 0; i < p->read->len; i++) {
        const hw_input *input = p->read->pdata[i];
        g_ptr_array_add(input->source ? sources : outlines, hw_scanned(input));
    }
    p->inputs = *whole;
    p->inputs.tree = hw_tree_part(whole->tree, sources, jobs);
    p->inputs.outlines = hw_tree_part(whole->outlines, outlines, jobs);
    p->inputs.connections = g_array_new(false, false, sizeof(hw_connection));
}

// The port takes the place of the text, unless something is still to be quoted or saved.
static bool needs_text(const hw_request *request, const hw_source *source) {
    return !source->port || source->findings->len || request->reports->len ||
           request->destination == HW_IN_PLACE;
}

static void port_part(void *item, void *resolver) {
    part *p = item;
    hw_connect(resolver, &p->inputs, p->read);
    hw_tree_port(p->inputs.tree);
    for (guint i = 0; i < p->read->len; i++) {
        hw_source *source = ((hw_input *)p->read->pdata[i])->source;
        if (source)
            hw_source_shrink(source, needs_text(p->inputs.request, source));
    }
    hw_tree_free(p->inputs.tree);
    hw_tree_free(p->inputs.outlines);
    g_array_unref(p->inputs.connections);
    g_ptr_array_unref(p->read);
}

static int larger_first(const void *first, const void *second) {
    const part *a = *(part *const *)first, *b = *(part *const *)second;
    return (a->size < b->size) - (a->size > b->size);
}

static void port_in_parts(hw_inputs *inputs, hw_resolver *resolver, const GPtrArray *read) {
    int jobs = inputs->request->options.jobs;
    g_autoptr(GHashTable) g = group_by_includes(resolver, read, jobs);
    g_autoptr(GPtrArray) parts = divide(g, read), large = g_ptr_array_new(),
                         small = g_ptr_array_new();
    g_ptr_array_sort(parts, larger_first);
    for (guint i = 0; i < parts->len; i++) {
        part *p = parts->pdata[i];
        open_part(p, inputs, p->size > LARGE_PART_SIZE ? jobs : 1);
        g_ptr_array_add(p->size > LARGE_PART_SIZE ? large : small, p);
    }
    g_ptr_array_foreach(large, port_part, resolver);
    hw_parallel_for(small, MIN(jobs, MOST_PARTS_AT_ONCE), port_part, resolver);
}

// Patches, maps and other tools' layouts go on working with tokens and connections.
static bool may_divide(const hw_inputs *inputs) {
    const hw_request *request = inputs->request;
    return !request->patches && !inputs->overlay && !request->torch_layout && !request->peer;
}

void hw_inputs_port(hw_inputs *inputs) {
    g_autoptr(hw_resolver) resolver = hw_resolver_new(inputs);
    g_autoptr(GPtrArray) read = hw_read_sources(inputs);
    size_t total = 0;
    for (guint i = 0; i < read->len; i++)
        total += ((hw_input *)read->pdata[i])->size;
    if (total > LARGE_PART_SIZE && may_divide(inputs)) {
        port_in_parts(inputs, resolver, read);
    } else {
        hw_connect(resolver, inputs, read);
        hw_tree_port(inputs->tree);
    }
}
