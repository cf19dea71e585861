// The file starts with the line "hipwright trace 1". Records follow, each a 64-bit kind, a 64-bit
// size and that many bytes, padded to a multiple of 8. Numbers have their lowest byte first.
//   PIECE     up to 64 KiB of a buffer or an output. Equal pieces are stored once.
//   MESSAGE   a message of emulator/runtime/channel.h.
//   PIECES    where the pieces of some contents start in the file. After a checkpoint come two for
//   each
//             buffer, with its bytes and its tags; after PRODUCT comes one.
//   PRODUCT   the name of an output.
//   END       the exit status.
#include "verify/trace.h"

#include "base/hash.h"
#include "base/texts.h"

#include <unistd.h>

#define FIRST_LINE HW_TRACE_MARK "1\n\0\0\0\0\0"

enum { PIECE = 1, MESSAGE, PIECES, PRODUCT, END };
enum { PIECE_BYTES = 64 << 10, HEAD = 2 * sizeof(uint64_t) };

static const uint64_t largest_buffer = UINT64_C(16) << 30;

static uint64_t padded(uint64_t size) {
    return (size + 7) / 8 * 8;
}

typedef struct {
    int descriptor;
    uint64_t size;
    GHashTable *pieces; // the hash of one to its place
    GError *error;
} writer;

static void put(writer *w, const void *data, size_t size) {
    if (!w->error && (w->size += size) > HW_MOST_TRACE_BYTES)
        g_set_error(&w->error, HW_TOOL_ERROR, HW_TOOL_REJECTED,
                    "a trace may have %d GiB, and this one has more: choose smaller inputs",
                    (int)(HW_MOST_TRACE_BYTES >> 30));
    for (ssize_t count; !w->error && size; data = (const char *)data + count, size -= count)
        if ((count = write(w->descriptor, data, size)) < 0)
            hw_fail(&w->error, "write", "the trace");
}

static void put_record(writer *w, uint64_t kind, const void *data, uint64_t size) {
    put(w, (uint64_t[]){kind, size}, HEAD);
    put(w, data, size);
    put(w, &(uint64_t){0}, padded(size) - size);
}

static void put_contents(writer *w, const uint8_t *data, size_t size) {
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint64_t));
    for (size_t at = 0; at < size; at += PIECE_BYTES) {
        size_t count = MIN(size - at, PIECE_BYTES);
        hw_hash hash = hw_hash_of((const char *)data + at, count);
        uint64_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(w->pieces, hash.hex));
        if (!place) {
            g_hash_table_insert(w->pieces, g_strdup(hash.hex), GSIZE_TO_POINTER(place = w->size));
            put_record(w, PIECE, data + at, count);
        }
        g_array_append_val(places, place);
    }
    put_record(w, PIECES, places->data, places->len * sizeof(uint64_t));
}

static void put_news(writer *w, hw_checkpoint_kind kind, const char *name) {
    g_autoptr(GVariant) message =
        g_variant_ref_sink(g_variant_new(HW_MESSAGE_TYPE, kind, name, "", UINT64_C(0), UINT64_C(0),
                                         UINT64_C(0), 0, NULL, NULL, NULL));
    put_record(w, MESSAGE, g_variant_get_data(message), g_variant_get_size(message));
}

static void put_checkpoint(writer *w, hw_session *session) {
    const hw_checkpoint *at = session->at;
    put_record(w, MESSAGE, g_variant_get_data(at->message), g_variant_get_size(at->message));
    HW_EACH_BUFFER (buffer, at) {
        g_auto(hw_snapshot) all = hw_session_read(session, at, buffer, 0, buffer->size);
        put_contents(w, all.bytes, all.size);
        put_contents(w, all.tags, all.size);
    }
}

bool hw_write_trace(hw_session *session, int descriptor, uint64_t *launches, GError **error) {
    g_autoptr(GHashTable) pieces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer w = {descriptor, 0, pieces, NULL};
    put(&w, FIRST_LINE, sizeof FIRST_LINE);
    for (guint told = 0; !w.error; hw_session_advance(session)) {
        for (; told < session->refusals->len; told++)
            put_news(&w, HW_NEWS_OF_REFUSAL, session->refusals->pdata[told]);
        *launches += session->at->kind == HW_CHECKPOINT_LAUNCH;
        if (session->at->message)
            put_checkpoint(&w, session);
        if (!session->process)
            break;
    }
    *launches += session->library_launches;
    if (session->device_name)
        put_news(&w, HW_NEWS_OF_DEVICE, session->device_name);
    for (guint i = 0; i < session->products->len; i++) {
        const hw_written *product = session->products->pdata[i];
        if (!product->bytes)
            continue;
        put_record(&w, PRODUCT, product->name, strlen(product->name));
        put_contents(&w, g_bytes_get_data(product->bytes, NULL), g_bytes_get_size(product->bytes));
    }
    put_record(&w, END, &(uint64_t){session->status}, sizeof(uint64_t));
    if (w.error)
        g_propagate_error(error, w.error);
    return !w.error;
}

struct hw_trace {
    GMappedFile *file;
    const char *data;
    uint64_t size, next;
    bool is_checked; // until then, contents are only measured
};

typedef struct {
    uint64_t kind, size; // the first is 0 where there is no whole record
    const char *data;
} record;

static record record_at(const hw_trace *t, uint64_t place) {
    uint64_t head[2];
    if (place % 8 || place > t->size || t->size - place < HEAD)
        return (record){0};
    memcpy(head, t->data + place, HEAD);
    uint64_t room = t->size - place - HEAD;
    return head[1] <= room && padded(head[1]) <= room
               ? (record){head[0], head[1], t->data + place + HEAD}
               : (record){0};
}

static record next_record(hw_trace *t) {
    record r;
    do {
        r = record_at(t, t->next);
        t->next += HEAD + padded(r.size);
    } while (r.kind == PIECE);
    return r;
}

// Returns the size of the next contents, or UINT64_MAX if they are damaged. Sets `*bytes` once the
// trace is checked.
static uint64_t take_contents(hw_trace *t, uint8_t **bytes) {
    record list = next_record(t);
    uint64_t size = 0, count = list.size / sizeof(uint64_t);
    if (list.kind != PIECES || count > largest_buffer / PIECE_BYTES)
        return UINT64_MAX;
    *bytes = t->is_checked ? g_malloc(count * PIECE_BYTES + 1) : NULL;
    for (uint64_t i = 0; i < count; i++) {
        record piece = record_at(t, ((const uint64_t *)list.data)[i]);
        if (piece.kind != PIECE || piece.size > PIECE_BYTES)
            return UINT64_MAX;
        if (*bytes)
            memcpy(*bytes + size, piece.data, piece.size);
        size += piece.size;
    }
    return size;
}

static bool take_buffers(hw_trace *t, hw_checkpoint *at) {
    at->is_kept = true;
    HW_EACH_BUFFER (buffer, at)
        if (take_contents(t, &buffer->kept.bytes) != buffer->size ||
            take_contents(t, &buffer->kept.tags) != buffer->size || buffer->size == UINT64_MAX ||
            buffer->written_to > buffer->size)
            return false;
    return at->kind != HW_CHECKPOINT_END && (at->kind != HW_CHECKPOINT_COPY || hw_copied_bytes(at));
}

static bool take_product(hw_session *session, record name) {
    uint8_t *bytes = NULL;
    uint64_t size = take_contents(session->trace, &bytes);
    hw_written product = {.name = g_utf8_make_valid(name.data, (gssize)name.size),
                          .bytes = bytes ? g_bytes_new_take(bytes, size) : NULL};
    g_ptr_array_add(session->products, g_memdup2(&product, sizeof product));
    return size != UINT64_MAX;
}

// Returns false if the trace is damaged.
static bool advance(hw_session *session) {
    for (;;) {
        record r = next_record(session->trace);
        g_clear_pointer(&session->at, hw_checkpoint_free);
        session->at = hw_checkpoint_new(r.kind == MESSAGE ? g_bytes_new(r.data, r.size) : NULL);
        if (r.kind == END && r.size == sizeof(uint64_t)) {
            session->status = (int)*(const uint64_t *)r.data;
            session->trace->next -= HEAD + r.size;
            return true;
        }
        if (r.kind == MESSAGE && !hw_session_take_news(session, session->at))
            return take_buffers(session->trace, session->at);
        if (r.kind != MESSAGE && (r.kind != PRODUCT || !take_product(session, r)))
            return false;
    }
}

void hw_trace_advance(hw_session *session) {
    advance(session);
}

void hw_trace_free(hw_trace *trace) {
    g_mapped_file_unref(trace->file);
    g_free(trace);
}

static const char *fault_of(hw_session *session) {
    const hw_trace *t = session->trace;
    if (t->size < strlen(HW_TRACE_MARK) ||
        memcmp(t->data, HW_TRACE_MARK, strlen(HW_TRACE_MARK)) != 0)
        return "is no trace; 'hipwright record' makes one";
    if (t->size >= sizeof FIRST_LINE && memcmp(t->data, FIRST_LINE, sizeof FIRST_LINE) != 0)
        return "is a trace of a later version, which this hipwright cannot read";
    if (t->size > HW_MOST_TRACE_BYTES)
        return "is larger than a trace can be";
    while (advance(session))
        if (session->at->kind == HW_CHECKPOINT_END)
            return NULL;
    return "is cut short or damaged: record it again";
}

bool hw_trace_open(hw_session *session, const char *path, GError **error) {
    GMappedFile *file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;
    hw_session_init(session);
    hw_trace start = {file, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                      sizeof FIRST_LINE, false};
    session->trace = g_memdup2(&start, sizeof start);
    const char *fault = fault_of(session);
    if (fault) {
        g_set_error(error, HW_TOOL_ERROR, HW_TOOL_REJECTED, "%s %s", path, fault);
        return false;
    }
    start.is_checked = true;
    *session->trace = start;
    g_ptr_array_set_size(session->refusals, 0);
    g_ptr_array_set_size(session->products, 0);
    return advance(session);
}
