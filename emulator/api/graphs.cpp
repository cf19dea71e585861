// Graphs and stream capture. An executable graph is a copy.
#include "emulator/api/api.h"

// CUDA 13 has a place for data on edges in some calls.
#if EITHER(CUDART_VERSION >= 13000, 0)
#define EDGE_DATA , void *
#else
#define EDGE_DATA
#endif

API(StreamBeginCapture, Stream *stream, int) {
    return IN_STREAM(stream, finish(hw_emu_capture_begin(stream)));
}
API(StreamEndCapture, Stream *stream, hw_graph **graph) {
    return IN_STREAM(stream, finish(graph ? hw_emu_capture_end(stream, graph) : HW_INVALID_VALUE));
}
API(StreamIsCapturing, Stream *stream, int *status) {
    hw_capture now = hw_emu_capture_of(stream);
    return IN_STREAM(stream, give(status, !!now.graph + now.has_failed));
}
API(ThreadExchangeStreamCaptureMode, int *mode) {
    static thread_local int current;
    int before = current;
    current = mode ? *mode : current;
    return give(mode, before);
}

API_AS(StreamGetCaptureInfo, StreamGetCaptureInfo_v2, Stream *stream, int *status, uint64_t *id,
       hw_graph **graph, hw_node *const **last EDGE_DATA, size_t *count) {
    hw_capture now = hw_emu_capture_of(stream);
    if (id)
        *id = now.id;
    if (graph)
        *graph = now.graph;
    if (last)
        *last = now.last.at;
    if (count)
        *count = now.last.count;
    return api_StreamIsCapturing(stream, status);
}

#ifdef __HIP_PLATFORM_AMD__
DEFINE(int, "hipStreamGetCaptureInfo", api_short_capture_info, Stream *stream, int *status,
       uint64_t *id) {
    return api_StreamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr);
}
#endif

API(StreamUpdateCaptureDependencies, Stream *stream, hw_node **nodes EDGE_DATA, size_t count,
    unsigned replaces) {
    hw_graph *graph = hw_emu_capture_of(stream).graph;
    if (graph)
        hw_emu_capture_follow(stream, {graph, {nodes, count}}, replaces);
    return finish(graph ? HW_SUCCESS : HW_ILLEGAL_STATE);
}

API(GraphCreate, hw_graph **graph, unsigned) {
    return give(graph, hw_emu_graph_new());
}
API(GraphClone, hw_graph **copy, hw_graph *graph) {
    return check_handle(graph) ?: give(copy, hw_emu_graph_copy(graph));
}
API(GraphDestroy, hw_graph *graph) {
    return check_handle(graph) ?: destroy(graph);
}
API(GraphExecDestroy, hw_graph *graph) {
    return api_GraphDestroy(graph);
}
API(GraphInstantiateWithFlags, hw_graph **copy, hw_graph *graph) {
    return check_handle(graph)
               ?: hw_emu_graph_has_cycle(graph) ? finish(HW_INVALID_VALUE)
                                                : api_GraphClone(copy, graph);
}
API(GraphInstantiate, hw_graph **copy, hw_graph *graph) {
    return api_GraphInstantiateWithFlags(copy, graph);
}
API(GraphUpload, hw_graph *graph, Stream *stream) {
    return IN_STREAM(stream, check_handle(graph));
}

static void launch_graph(const hw_graph *graph, const Stream *stream) {
    now_or_captured(stream, HW_CHILD_NODE,
                    [=](const Stream *in) { hw_emu_graph_launch(graph, in); });
}

API(GraphLaunch, hw_graph *graph, Stream *stream) {
    int status = IN_STREAM(stream, check_handle(graph));
    if (status == HW_SUCCESS)
        launch_graph(graph, stream);
    return status;
}

#if EITHER(CUDART_VERSION >= 12000, 0)
API(GraphExecUpdate, hw_graph *copy, hw_graph *graph, int *result) {
#else
API(GraphExecUpdate, hw_graph *copy, hw_graph *graph, hw_node **, int *result) {
#endif
    return check_handle(copy) ?: check_handle(graph) ?: give(result, hw_emu_graph_update(copy, graph))
                              ?: finish(*result ? HW_GRAPH_NOT_UPDATED : HW_SUCCESS);
}

// Lists the nodes of `all` that `is_wanted`, or with no `nodes` counts them.
template <typename Test>
static int list(hw_nodes all, hw_node **nodes, size_t *count, Test is_wanted) {
    size_t found = 0;
    for (size_t i = 0; count && i < all.count && (!nodes || found < *count); i++)
        if (is_wanted(all.at[i]) && (found++, nodes))
            nodes[found - 1] = all.at[i];
    return give(count, found);
}

API(GraphGetNodes, hw_graph *graph, hw_node **nodes, size_t *count) {
    return check_handle(graph)
               ?: list(hw_emu_graph_nodes(graph), nodes, count, [](hw_node *) { return true; });
}
API(GraphGetRootNodes, hw_graph *graph, hw_node **nodes, size_t *count) {
    return check_handle(graph) ?: list(hw_emu_graph_nodes(graph), nodes, count, [](hw_node *node) {
        return !hw_emu_node_dependencies(node).count;
    });
}
API(GraphNodeGetDependencies, hw_node *node, hw_node **nodes EDGE_DATA, size_t *count) {
    return check_handle(node) ?: list(hw_emu_node_dependencies(node), nodes, count, [](hw_node *) {
        return true;
    });
}
API(GraphNodeGetType, hw_node *node, int *kind) {
    return check_handle(node) ?: give(kind, hw_emu_node_kind(node));
}
API(GraphDestroyNode, hw_node *node) {
    return check_handle(node) ?: (hw_emu_node_remove(node), HW_SUCCESS);
}

API(GraphNodeFindInClone, hw_node **found, hw_node *original, hw_graph *copy) {
    return check_handle(copy) ?: give(found, hw_emu_graph_find_copy(copy, original)) ?: check_handle(*found);
}

API(GraphNodeSetEnabled, hw_graph *copy, hw_node *node, unsigned is_on) {
    return api_GraphNodeFindInClone(&node, node, copy) ?: give(hw_emu_node_is_off(node), !is_on);
}

static int set_edges(hw_graph *graph, hw_node **from, hw_node **to, size_t count, bool are_there) {
    int status = check_handle(graph);
    for (size_t i = 0; i < count && !status; i++)
        status = finish(hw_emu_edge_set(graph, from[i], to[i], are_there));
    return status;
}

API(GraphAddDependencies, hw_graph *graph, hw_node **from, hw_node **to EDGE_DATA, size_t count) {
    return set_edges(graph, from, to, count, true);
}
API(GraphRemoveDependencies, hw_graph *graph, hw_node **from, hw_node **to EDGE_DATA,
    size_t count) {
    return set_edges(graph, from, to, count, false);
}

template <typename Call> static int rewrite(hw_node *node, hw_node_kind kind, Call call) {
    return check_handle(node)
               ?: hw_emu_node_kind(node) != kind ? finish(HW_INVALID_VALUE)
                                                 : call(hw_emu_node_rewrite(node));
}

template <typename Call>
static int add_node(hw_node **made, hw_graph *graph, hw_nodes before, hw_node_kind kind,
                    Call call) {
    hw_node *node = hw_emu_handle_is_live(graph) ? hw_emu_node_new(graph, kind, before) : nullptr;
    int status = rewrite(node, kind, call) ?: give(made, node);
    if (status && node)
        hw_emu_node_remove(node);
    return status;
}

// A node is the call that does the same on a stream. These add one, and change one in a graph and
// in an executable graph.
#define ADDING(name, kind, call, ...)                                                              \
    API(GraphAdd##name, hw_node **made, hw_graph *graph, hw_node **before,                         \
        size_t count __VA_OPT__(, ) __VA_ARGS__) {                                                 \
        return add_node(made, graph, {before, count}, kind,                                        \
                        [&](Stream *stream) -> int { return call; });                              \
    }
#define NODE(added, changed, kind, call, ...)                                                      \
    ADDING(added, kind, call, __VA_ARGS__)                                                         \
    API(Graph##changed, hw_node *node, __VA_ARGS__) {                                              \
        return rewrite(node, kind, [&](Stream *stream) -> int { return call; });                   \
    }                                                                                              \
    API(GraphExec##changed, hw_graph *copy, hw_node *node, __VA_ARGS__) {                          \
        return api_GraphNodeFindInClone(&node, node, copy)                                         \
                   ?: rewrite(node, kind, [&](Stream *stream) -> int { return call; });            \
    }

// clang-format off
NODE(KernelNode, KernelNodeSetParams, HW_KERNEL_NODE,
     api_LaunchKernel(p->func, p->gridDim, p->blockDim, p->kernelParams, p->sharedMemBytes, stream), const GPU(KernelNodeParams) *p)
NODE(MemcpyNode, MemcpyNodeSetParams, HW_COPY_NODE, api_Memcpy3DAsync(p, stream), const GPU(Memcpy3DParms) *p)
NODE(MemcpyNode1D, MemcpyNodeSetParams1D, HW_COPY_NODE,
     api_MemcpyAsync(to, from, size, direction, stream), void *to, void *from, size_t size, unsigned direction)
NODE(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, HW_COPY_NODE,
     api_MemcpyToSymbolAsync(to, from, size, offset, direction, stream), void *to, void *from, size_t size, size_t offset, unsigned direction)
NODE(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, HW_COPY_NODE,
     api_MemcpyFromSymbolAsync(to, from, size, offset, direction, stream), void *to, void *from, size_t size, size_t offset, unsigned direction)
NODE(MemsetNode, MemsetNodeSetParams, HW_FILL_NODE,
     fill(p->dst, p->pitch, p->value, p->elementSize, p->width, p->height, stream), const GPU(MemsetParams) *p)
NODE(HostNode, HostNodeSetParams, HW_HOST_NODE, api_LaunchHostFunc(stream, p->fn, p->userData), const GPU(HostNodeParams) *p)
NODE(ChildGraphNode, ChildGraphNodeSetParams, HW_CHILD_NODE,
     api_GraphInstantiate(&child, child) ?: api_GraphLaunch(child, stream), hw_graph *child)
NODE(EventRecordNode, EventRecordNodeSetEvent, HW_RECORD_NODE, api_EventRecord(event, stream), Event *event)
NODE(EventWaitNode, EventWaitNodeSetEvent, HW_WAIT_NODE, api_StreamWaitEvent(stream, event, 0), Event *event)
ADDING(EmptyNode, HW_EMPTY_NODE, HW_SUCCESS)
ADDING(MemFreeNode, HW_FREE_NODE, api_FreeAsync(address, stream), void *address)
#if EITHER(1, HIP_VERSION_MAJOR >= 6)
ADDING(MemAllocNode, HW_ALLOCATION_NODE, api_MallocAsync(&p->dptr, p->bytesize, stream), GPU(MemAllocNodeParams) *p)
#endif
// clang-format on
