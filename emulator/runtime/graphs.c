#include "emulator/runtime/graph.h"

hw_graph *hw_emu_graph_new(void) {
    hw_graph *graph = hw_emu_handle_new(sizeof *graph);
    graph->nodes = g_ptr_array_new();
    return graph;
}

static bool has(const hw_graph *graph, const hw_node *node) {
    return hw_emu_handle_is_live(node) && node->graph == graph;
}

hw_node *hw_emu_node_new(hw_graph *graph, hw_node_kind kind, hw_nodes before) {
    for (size_t i = 0; i < before.count; i++)
        if (!before.at || !has(graph, before.at[i]))
            return NULL;
    hw_node *node = hw_emu_handle_new(sizeof *node);
    *node = (hw_node){graph, NULL, kind, g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free),
                      false};
    for (size_t i = 0; i < before.count; i++)
        g_ptr_array_add(node->before, before.at[i]);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void hw_emu_node_remove(hw_node *node) {
    g_ptr_array_remove(node->graph->nodes, node);
    HW_EACH_NODE (other, node->graph->nodes)
        g_ptr_array_remove(other->before, node);
    hw_emu_handle_free(node);
}

hw_status hw_emu_edge_set(const hw_graph *graph, hw_node *from, hw_node *to, bool is_there) {
    if (!has(graph, from) || !has(graph, to) || from == to ||
        g_ptr_array_find(to->before, from, NULL) == is_there)
        return HW_INVALID_VALUE;
    if (is_there)
        g_ptr_array_add(to->before, from);
    else
        g_ptr_array_remove(to->before, from);
    return HW_SUCCESS;
}

static void take_calls(hw_node *to, const hw_node *from) {
    g_ptr_array_unref(to->calls);
    to->calls = g_ptr_array_ref(from->calls);
}

// Each node of `graph` to the one at its place in `other`.
static GHashTable *counterparts(const hw_graph *graph, const hw_graph *other) {
    GHashTable *table = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->nodes->len; i++)
        g_hash_table_insert(table, graph->nodes->pdata[i], other->nodes->pdata[i]);
    return table;
}

hw_graph *hw_emu_graph_copy(const hw_graph *graph) {
    hw_graph *copy = hw_emu_graph_new();
    HW_EACH_NODE (node, graph->nodes) {
        hw_node *own = hw_emu_node_new(copy, node->kind, (hw_nodes){0});
        own->original = node;
        take_calls(own, node);
    }
    g_autoptr(GHashTable) copies = counterparts(graph, copy);
    HW_EACH_NODE (own, copy->nodes)
        for (guint i = 0; i < own->original->before->len; i++)
            g_ptr_array_add(own->before,
                            g_hash_table_lookup(copies, own->original->before->pdata[i]));
    return copy;
}

hw_node *hw_emu_graph_find_copy(const hw_graph *copy, const hw_node *original) {
    HW_EACH_NODE (node, copy->nodes)
        if (node->original == original)
            return node;
    return NULL;
}

int hw_emu_graph_update(hw_graph *copy, const hw_graph *graph) {
    enum { OTHER_SHAPE = 2, OTHER_KIND };
    if (copy->nodes->len != graph->nodes->len)
        return OTHER_SHAPE;
    g_autoptr(GHashTable) copies = counterparts(graph, copy);
    HW_EACH_NODE (node, graph->nodes) {
        const hw_node *own = g_hash_table_lookup(copies, node);
        bool is_alike = own->before->len == node->before->len;
        for (guint i = 0; is_alike && i < own->before->len; i++)
            is_alike = own->before->pdata[i] == g_hash_table_lookup(copies, node->before->pdata[i]);
        if (!is_alike || own->kind != node->kind)
            return is_alike ? OTHER_KIND : OTHER_SHAPE;
    }
    HW_EACH_NODE (node, graph->nodes)
        take_calls(g_hash_table_lookup(copies, node), node);
    return 0;
}

// Each node after all that it depends on, by a search from the last one. NULL for a cycle.
static GPtrArray *in_order(const hw_graph *graph) {
    g_autoptr(GPtrArray) order = g_ptr_array_new(),
                         stack = g_ptr_array_copy(graph->nodes, NULL, NULL);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL),
                          done = g_hash_table_new(NULL, NULL);
    while (stack->len) {
        hw_node *node = stack->pdata[stack->len - 1];
        if (!g_hash_table_add(entered, node)) {
            if (g_hash_table_add(done, g_ptr_array_steal_index(stack, stack->len - 1)))
                g_ptr_array_add(order, node);
            continue;
        }
        HW_EACH_NODE (earlier, node->before) {
            if (!g_hash_table_contains(entered, earlier))
                g_ptr_array_add(stack, earlier);
            else if (!g_hash_table_contains(done, earlier))
                return NULL;
        }
    }
    return g_steal_pointer(&order);
}

bool hw_emu_graph_has_cycle(const hw_graph *graph) {
    g_autoptr(GPtrArray) order = in_order(graph);
    return !order;
}

void hw_emu_graph_launch(const hw_graph *graph, const hw_stream *stream) {
    g_autoptr(GPtrArray) order = in_order(graph);
    HW_EACH_NODE (node, order)
        for (guint i = 0; !node->is_off && i < node->calls->len; i++) {
            const hw_call *call = node->calls->pdata[i];
            call->again(stream, call->data);
        }
}

hw_nodes hw_emu_graph_nodes(const hw_graph *graph) {
    return hw_nodes_in(graph->nodes);
}

hw_nodes hw_emu_node_dependencies(const hw_node *node) {
    return hw_nodes_in(node->before);
}

hw_node_kind hw_emu_node_kind(const hw_node *node) {
    return node->kind;
}

bool *hw_emu_node_is_off(hw_node *node) {
    return &node->is_off;
}
