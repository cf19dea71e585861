// The inside of a graph, for graphs.c and capture.c.
#ifndef HW_EMULATOR_RUNTIME_GRAPH_H
#define HW_EMULATOR_RUNTIME_GRAPH_H

#include "emulator/runtime/runtime.h"

typedef struct {
    void (*again)(const hw_stream *stream, const void *data);
    max_align_t data[];
} hw_call;

struct hw_node {
    hw_graph *graph;
    const hw_node *original;
    hw_node_kind kind;
    GPtrArray *before;
    GPtrArray *calls; // copies of the node share it, so it is replaced and not changed
    bool is_off;
};

struct hw_graph {
    GPtrArray *nodes;
    bool has_failed; // while it was captured
};

static inline hw_nodes hw_nodes_in(const GPtrArray *array) {
    return (hw_nodes){(hw_node *const *)array->pdata, array->len};
}

#define HW_EACH_NODE(node, array)                                                                  \
    for (hw_node **at_ = (hw_node **)(array)->pdata, *node;                                        \
         at_ && at_ < (hw_node **)(array)->pdata + (array)->len && (node = *at_, 1); at_++)

#endif
