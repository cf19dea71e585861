// Graphs. A node holds the calls that were made on a stream while it captured, and makes them
// again.
#ifndef HW_EMULATOR_RUNTIME_GRAPHS_H
#define HW_EMULATOR_RUNTIME_GRAPHS_H

#include "emulator/runtime/host.h"

#ifdef __cplusplus
extern "C" {
#endif

// Both vendors number them so.
typedef enum {
    HW_KERNEL_NODE,
    HW_COPY_NODE,
    HW_FILL_NODE,
    HW_HOST_NODE,
    HW_CHILD_NODE,
    HW_EMPTY_NODE,
    HW_WAIT_NODE,
    HW_RECORD_NODE,
    HW_ALLOCATION_NODE = 10,
    HW_FREE_NODE,
} hw_node_kind;

typedef struct hw_graph hw_graph;
typedef struct hw_node hw_node;

typedef struct {
    hw_node *const *at;
    size_t count;
} hw_nodes;

// These are handles. A copy's nodes remember their originals.
hw_graph *hw_emu_graph_new(void);
hw_graph *hw_emu_graph_copy(const hw_graph *graph);
hw_node *hw_emu_graph_find_copy(const hw_graph *copy, const hw_node *original);
hw_nodes hw_emu_graph_nodes(const hw_graph *graph);
bool hw_emu_graph_has_cycle(const hw_graph *graph);
// Of the nodes that are ready, the one that was added last goes first, so a missing edge shows.
void hw_emu_graph_launch(const hw_graph *graph, const hw_stream *stream);
// Gives `copy` the calls of `graph`. Returns 0, or 2 for another shape and 3 for other kinds.
int hw_emu_graph_update(hw_graph *copy, const hw_graph *graph);

// NULL if one of `before` is not of that graph.
hw_node *hw_emu_node_new(hw_graph *graph, hw_node_kind kind, hw_nodes before);
void hw_emu_node_remove(hw_node *node);
hw_node_kind hw_emu_node_kind(const hw_node *node);
hw_nodes hw_emu_node_dependencies(const hw_node *node);
hw_status hw_emu_edge_set(const hw_graph *graph, hw_node *from, hw_node *to, bool is_there);
bool *hw_emu_node_is_off(hw_node *node);
// Forgets its calls. It gets those that are made on the stream that this returns.
hw_stream *hw_emu_node_rewrite(hw_node *node);

// If the stream captures, keeps a copy of `data` for `again`, and returns true.
bool hw_emu_capture(const hw_stream *stream, hw_node_kind kind,
                    void (*again)(const hw_stream *stream, const void *data), const void *data,
                    size_t size);

typedef struct {
    hw_graph *graph; // NULL if the stream does not capture
    hw_nodes last;   // that its next work follows
    uint64_t id;
    bool has_failed;
} hw_capture;

hw_status hw_emu_capture_begin(const hw_stream *stream);
hw_status hw_emu_capture_end(const hw_stream *stream, hw_graph **graph);
hw_capture hw_emu_capture_of(const hw_stream *stream);
// The same with a list that stays as it is, for an event.
hw_capture hw_emu_capture_mark(const hw_stream *stream);
// Has the stream follow those nodes too, or only those, and capture if it did not.
void hw_emu_capture_follow(const hw_stream *stream, hw_capture mark, bool replaces);
// For a call that cannot be captured: fails the stream's capture, if there is one.
hw_status hw_emu_capture_refuse(const hw_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
