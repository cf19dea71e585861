/* Streams, and the scratch memory that each one keeps. */
#include "internal.h"

#include <stdlib.h>

static hw_status create_native(device where, void **native) {
    SELECT(where);
    return where.backend->stream_create(native);
}

static hw_status make_stream(hw_context context, bool owned, void *native, uint32_t flags,
                             hw_stream **stream) {
    REQUIRE_POINTER(stream);
    *stream = NULL;
    ENTER();
    HW_REQUIRE(!(flags & ~HW_STREAM_NO_BLAS), "unknown stream flags %#x", flags);
    device where;
    HW_TRY(device_of(context, &where));
    HW_REQUIRE(!native || !device_is_cpu(where), "the cpu has no native stream to wrap");
    hw_stream *made = malloc(sizeof *made);
    if (!made)
        return out_of_host_memory();
    const hw_status status = owned ? create_native(where, &native) : HW_OK;
    if (status != HW_OK) {
        free(made);
        return status;
    }
    *made = (hw_stream){
        .context = context_resolve(context),
        .where = where,
        .native = native,
        .owned = owned,
        .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
        .no_blas = (flags & HW_STREAM_NO_BLAS) || !where.backend->blas_create,
        .no_solver = (flags & HW_STREAM_NO_BLAS) || !where.backend->solver_create,
    };
    *stream = made;
    return HW_OK;
}

hw_status hw_stream_create(hw_context context, uint32_t flags, hw_stream **stream) {
    return make_stream(context, true, NULL, flags, stream);
}

hw_status hw_stream_wrap(hw_context context, void *native, uint32_t flags, hw_stream **stream) {
    return make_stream(context, false, native, flags, stream);
}

static hw_status release_on_device(hw_stream *stream) {
    const hw_backend *backend = stream->where.backend;
    SELECT(stream->where);
    const hw_status status = backend->stream_synchronize(stream->native);
    for (const scratch_block *block = stream->scratch; block; block = block->next)
        backend->free(block->memory);
    if (stream->blas)
        backend->blas_destroy(stream->blas);
    if (stream->solver)
        backend->solver_destroy(stream->solver);
    if (stream->owned)
        backend->stream_destroy(stream->native);
    return status;
}

hw_status hw_stream_destroy(hw_stream *stream) {
    if (!stream)
        return HW_OK;
    GATE(entry);
    const hw_status status = may_release(entry, stream->where) ? release_on_device(stream) : HW_OK;
    for (scratch_block *block = stream->scratch, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(stream);
    return status;
}

hw_status hw_stream_synchronize(hw_stream *stream) {
    ENTER();
    REQUIRE_POINTER(stream);
    SELECT(stream->where);
    return stream->where.backend->stream_synchronize(stream->native);
}

hw_context hw_stream_context(const hw_stream *stream) {
    return stream ? stream->context : (hw_context){0};
}

void *hw_stream_native(const hw_stream *stream) {
    return stream ? stream->native : NULL;
}

const char *hw_stream_backend(const hw_stream *stream) {
    return stream ? stream->where.backend->name : "";
}

bool hw_stream_reaches(const hw_stream *stream, hw_context context) {
    if (stream && device_is_cpu(stream->where))
        return context.kind == HW_CPU || context.kind == HW_CPU_PINNED;
    return stream && hw_context_equal(stream->context, context_resolve(context));
}

hw_status hw_stream_run(hw_stream *stream, hw_kernel kernel, const void *args) {
    ENTER();
    REQUIRE_POINTER(stream);
    REQUIRE_POINTER(kernel);
    SELECT(stream->where);
    pthread_mutex_lock(&stream->lock);
    const size_t slots_in_use = stream->slots_in_use;
    const hw_status status = kernel(stream, args);
    stream->slots_in_use = slots_in_use;
    pthread_mutex_unlock(&stream->lock);
    return status;
}

/* Outgrown blocks are kept, since queued work or a captured graph may use them. A slot grows by
 * half at least, which bounds them at twice the newest. */
static hw_status grow_slot(hw_stream *stream, size_t bytes, const scratch_block **newest) {
    const scratch_block *outgrown = *newest;
    if (outgrown && bytes < outgrown->bytes + outgrown->bytes / 2)
        bytes = outgrown->bytes + outgrown->bytes / 2;
    void *memory;
    const hw_context context =
        device_is_cpu(stream->where) ? hw_make_context(HW_CPU, 0) : stream->context;
    HW_TRY(hw_alloc(context, bytes, &memory));
    scratch_block *block = malloc(sizeof *block);
    if (!block) {
        hw_free(context, memory);
        return out_of_host_memory();
    }
    *block = (scratch_block){memory, bytes, stream->slots_in_use, stream->scratch};
    *newest = stream->scratch = block;
    return HW_OK;
}

hw_status hw_stream_scratch(hw_stream *stream, size_t bytes, void **memory) {
    enum { SMALLEST_BLOCK = 4096 };
    REQUIRE_POINTER(stream);
    REQUIRE_POINTER(memory);
    const scratch_block *block = stream->scratch;
    while (block && block->slot != stream->slots_in_use)
        block = block->next;
    if (!block || block->bytes < bytes)
        HW_TRY(grow_slot(stream, bytes < SMALLEST_BLOCK ? SMALLEST_BLOCK : bytes, &block));
    stream->slots_in_use++;
    *memory = block->memory;
    return HW_OK;
}
