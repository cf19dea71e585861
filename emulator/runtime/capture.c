// Streams whose calls go into a graph.
#include "emulator/runtime/graph.h"

typedef struct {
    hw_graph *graph;
    GPtrArray *last;
    bool is_origin;
    hw_node *only; // that gets all calls, or NULL
} capturing;

static GRecMutex lock;
static GHashTable *streams; // to their capturing

#define LOCKED g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock)

static void free_capturing(void *data) {
    g_ptr_array_unref(((capturing *)data)->last);
    g_free(data);
}

__attribute__((constructor)) static void create_table(void) {
    streams = g_hash_table_new_full(NULL, NULL, NULL, free_capturing);
}

static void *key_of(const hw_stream *stream) {
    return (uintptr_t)stream == HW_PER_THREAD_STREAM ? (void *)g_thread_self() : (void *)stream;
}

static capturing *state_of(const hw_stream *stream) {
    return g_hash_table_lookup(streams, key_of(stream));
}

static capturing *start(const hw_stream *stream, hw_graph *graph) {
    capturing *state =
        g_memdup2(&(capturing){graph, g_ptr_array_new(), false, NULL}, sizeof *state);
    g_hash_table_replace(streams, key_of(stream), state);
    return state;
}

hw_stream *hw_emu_node_rewrite(hw_node *node) {
    static __thread hw_stream *own;
    own = own ?: hw_emu_handle_new(sizeof *own);
    own->device = *hw_emu_device();
    LOCKED;
    g_ptr_array_unref(node->calls);
    node->calls = g_ptr_array_new_with_free_func(g_free);
    start(own, NULL)->only = node;
    return own;
}

bool hw_emu_capture(const hw_stream *stream, hw_node_kind kind,
                    void (*again)(const hw_stream *, const void *), const void *data, size_t size) {
    LOCKED;
    capturing *state = state_of(stream);
    if (!state)
        return false;
    hw_node *node = state->only ?: hw_emu_node_new(state->graph, kind, hw_nodes_in(state->last));
    g_ptr_array_set_size(state->last, 0);
    g_ptr_array_add(state->last, node);
    hw_call *call = g_malloc(sizeof *call + size);
    call->again = again;
    memcpy(call->data, data, size);
    g_ptr_array_add(node->calls, call);
    return true;
}

hw_status hw_emu_capture_begin(const hw_stream *stream) {
    LOCKED;
    if ((uintptr_t)stream < HW_PER_THREAD_STREAM || state_of(stream))
        return state_of(stream) ? HW_ILLEGAL_STATE : HW_CAPTURE_UNSUPPORTED;
    start(stream, hw_emu_graph_new())->is_origin = true;
    return HW_SUCCESS;
}

// Whether all work comes before the origin's end.
static bool is_joined(const capturing *origin) {
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) stack = g_ptr_array_copy(origin->last, NULL, NULL);
    while (stack->len) {
        hw_node *node = g_ptr_array_steal_index(stack, stack->len - 1);
        if (g_hash_table_add(reached, node))
            g_ptr_array_extend(stack, node->before, NULL, NULL);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, streams);
    for (capturing *state; g_hash_table_iter_next(&each, NULL, (void **)&state);)
        HW_EACH_NODE (node, state->last)
            if (state->graph == origin->graph && !g_hash_table_contains(reached, node))
                return false;
    return true;
}

static gboolean captures_into(void *stream G_GNUC_UNUSED, void *state, void *graph) {
    return ((capturing *)state)->graph == graph;
}

hw_status hw_emu_capture_end(const hw_stream *stream, hw_graph **graph) {
    LOCKED;
    const capturing *state = state_of(stream);
    if (!state || !state->is_origin)
        return state ? HW_CAPTURE_UNMATCHED : HW_ILLEGAL_STATE;
    hw_graph *made = state->graph;
    hw_status status = made->has_failed   ? HW_CAPTURE_INVALIDATED
                       : is_joined(state) ? HW_SUCCESS
                                          : HW_CAPTURE_UNJOINED;
    g_hash_table_foreach_remove(streams, captures_into, made);
    *graph = status ? NULL : made;
    return status;
}

hw_capture hw_emu_capture_of(const hw_stream *stream) {
    LOCKED;
    const capturing *state = state_of(stream);
    return state && state->graph ? (hw_capture){state->graph, hw_nodes_in(state->last),
                                                (uintptr_t)state->graph, state->graph->has_failed}
                                 : (hw_capture){0};
}

hw_capture hw_emu_capture_mark(const hw_stream *stream) {
    hw_capture mark = hw_emu_capture_of(stream);
    mark.last.at = g_memdup2(mark.last.at, mark.last.count * sizeof(hw_node *));
    return mark;
}

void hw_emu_capture_follow(const hw_stream *stream, hw_capture mark, bool replaces) {
    LOCKED;
    capturing *state = state_of(stream) ?: start(stream, mark.graph);
    if (state->graph != mark.graph) {
        state->graph->has_failed = mark.graph->has_failed = true;
        return;
    }
    GPtrArray *last = replaces ? g_ptr_array_new() : g_ptr_array_ref(state->last);
    for (size_t i = 0; i < mark.last.count; i++)
        if (!g_ptr_array_find(last, mark.last.at[i], NULL))
            g_ptr_array_add(last, mark.last.at[i]);
    g_ptr_array_unref(state->last);
    state->last = last;
}

hw_status hw_emu_capture_refuse(const hw_stream *stream) {
    hw_graph *graph = hw_emu_capture_of(stream).graph;
    if (graph)
        graph->has_failed = true;
    return graph ? HW_CAPTURE_UNSUPPORTED : HW_SUCCESS;
}
