#include "port/pristine.h"

#include "base/paths.h"
#include "port/replay.h"
#include "port/writer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// The size of an index, the index, and the files' contents. The index is a GVariant: version,
// sources, patches, and for each file its path, hash, mode, run and size, or -1 with no contents.
#define RECORD "(aysusx)"
#define FORMAT "(uayaya" RECORD ")"
enum { FORMAT_VERSION = 1, LARGEST_COPY = 128 << 10 };

static void free_record(void *record) {
    g_bytes_unref(((hw_record *)record)->bytes);
    g_free(record);
}

void hw_pristine_set(hw_pristine *pristine, const char *path, hw_record record) {
    record.bytes = record.bytes ? g_bytes_ref(record.bytes) : NULL;
    g_hash_table_insert(pristine->records, g_strdup(path), g_memdup2(&record, sizeof record));
    pristine->is_changed = true;
}

void hw_pristine_set_way(hw_pristine *pristine, char **way, const char *value) {
    pristine->is_changed |= g_strcmp0(*way, value) != 0;
    g_free(*way);
    *way = g_strdup(value);
}

void hw_pristine_withhold(hw_pristine *pristine, mode_t permissions) {
    pristine->is_changed |= (permissions & ~pristine->withheld) != 0;
    pristine->withheld |= permissions;
}

// The next `size` bytes of the file, or NULL if it has no more.
static GBytes *take(GBytes *stored, size_t *offset, gint64 size) {
    if (!stored || size < 0 || (size_t)size > g_bytes_get_size(stored) - *offset)
        return NULL;
    *offset += size;
    return g_bytes_new_from_bytes(stored, *offset - size, size);
}

static void read_record(hw_pristine *pristine, GVariant *item, GBytes *stored, size_t *offset) {
    const char *path, *hash, *run;
    hw_record record = {0};
    gint64 size;
    g_variant_get(item, "(^&ay&su&sx)", &path, &hash, &record.mode, &run, &size);
    g_strlcpy(record.hash.hex, hash, sizeof record.hash.hex);
    g_strlcpy(record.run.hex, run, sizeof record.run.hex);
    g_autoptr(GBytes) bytes = take(stored, offset, size);
    record.bytes = bytes;
    hw_pristine_set(pristine, path, record);
}

hw_pristine *hw_pristine_load(const char *folder) {
    hw_pristine *pristine = g_new0(hw_pristine, 1);
    pristine->root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    pristine->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_record);
    g_autoptr(GBytes) stored = hw_read_beneath(pristine->root, HW_PRISTINE, NULL);
    pristine->withheld = hw_withheld_at(pristine->root, HW_PRISTINE);
    size_t offset = 0;
    g_autoptr(GBytes) head = take(stored, &offset, sizeof(gint64));
    g_autoptr(GBytes) index =
        head ? take(stored, &offset, *(const gint64 *)g_bytes_get_data(head, NULL)) : NULL;
    g_autoptr(GBytes) bytes = index ? g_bytes_ref(index) : g_bytes_new(NULL, 0);
    g_autoptr(GVariant) top =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(FORMAT), bytes, false));
    g_autoptr(GVariant) records = NULL;
    unsigned version;
    g_variant_get(top, "(u^ay^ay@a" RECORD ")", &version, &pristine->sources, &pristine->patches,
                  &records);
    for (size_t i = 0; version == FORMAT_VERSION && i < g_variant_n_children(records); i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(records, i);
        read_record(pristine, item, stored, &offset);
    }
    pristine->is_changed = false;
    return pristine;
}

void hw_pristine_free(hw_pristine *pristine) {
    if (pristine->root >= 0)
        close(pristine->root);
    g_free(pristine->sources);
    g_free(pristine->patches);
    g_hash_table_unref(pristine->records);
    g_free(pristine);
}

const hw_record *hw_pristine_find(const hw_pristine *pristine, const hw_entry *entry) {
    const hw_record *record = entry ? g_hash_table_lookup(pristine->records, entry->path) : NULL;
    return record && hw_same_hash(&record->hash, &entry->hash) ? record : NULL;
}

hw_hash hw_run_key(const hw_inputs *inputs) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < inputs->request->sources->len; i++) {
        g_autofree char *real = realpath(inputs->request->sources->pdata[i], NULL);
        if (!real || g_file_test(real, G_FILE_TEST_IS_DIR))
            return (hw_hash){""};
        g_autofree char *way = hw_relative_path(inputs->output, real);
        g_string_append_len(text, way, strlen(way) + 1);
    }
    return hw_hash_of(text->str, text->len);
}

// What the entry was generated as. An edited file is known only if this run would make the same.
static GBytes *generated(const hw_pristine *pristine, const hw_entry *entry,
                         const hw_input *input) {
    bool is_copy = input && input->kind == HW_FILE && !input->source && !input->patched;
    if (is_copy && input->size > LARGEST_COPY)
        return NULL;
    g_autoptr(GBytes) bytes =
        input ? hw_output_bytes(input, NULL) : hw_read_beneath(pristine->root, entry->path, NULL);
    hw_span text = hw_span_of(bytes);
    hw_hash hash = hw_hash_of(text.at, text.size);
    bool is_kept = hw_same_hash(&hash, &entry->hash) && !(is_copy && hw_is_binary(text));
    return is_kept ? g_steal_pointer(&bytes) : NULL;
}

static void update_record(hw_pristine *pristine, const hw_entry *entry, const hw_input *input,
                          const hw_hash *run) {
    const hw_record *known = hw_pristine_find(pristine, entry);
    const hw_record *last = g_hash_table_lookup(pristine->records, entry->path);
    if (!input && (known || entry->source))
        return;
    hw_record record = {entry->hash, input ? hw_git_mode(input->kind, input->mode) : HW_PLAIN_MODE,
                        !last || hw_same_hash(&last->run, run) ? *run : (hw_hash){""}, NULL};
    if (known && known->mode == record.mode && hw_same_hash(&known->run, &record.run))
        return;
    g_autoptr(GBytes) bytes =
        known && known->bytes ? g_bytes_ref(known->bytes) : generated(pristine, entry, input);
    record.bytes = bytes;
    hw_pristine_set(pristine, entry->path, record);
}

static void update_ways(hw_pristine *pristine, const hw_inputs *inputs) {
    const char *given = inputs->request->patches;
    g_autofree char *real = given ? realpath(given, NULL) : NULL;
    g_autofree char *patches = real ? hw_relative_path(inputs->output, real) : g_strdup("");
    g_autofree char *sources =
        hw_relative_path(inputs->output, ((hw_root *)inputs->roots->pdata[0])->real);
    if (*pristine->patches && !given && g_str_equal(sources, pristine->sources))
        hw_note(inputs->log,
                "the output had patches, and has lost them; give --patches to apply them again");
    hw_pristine_set_way(pristine, &pristine->patches, patches);
    hw_pristine_set_way(pristine, &pristine->sources, sources);
}

void hw_pristine_update(hw_pristine *pristine, hw_manifest *manifest, const hw_inputs *inputs,
                        GHashTable *by_place) {
    if (!inputs->roots->len)
        return;
    update_ways(pristine, inputs);
    hw_hash run = hw_run_key(inputs);
    g_autofree char *path = g_build_filename(inputs->output, HW_PRISTINE, NULL);
    g_autoptr(GList) entries = g_hash_table_get_values(manifest);
    for (const GList *item = entries; item; item = item->next) {
        const hw_entry *entry = item->data;
        if (entry->kind == HW_FOLDER)
            continue;
        const hw_input *input = g_hash_table_lookup(by_place, entry->path);
        update_record(pristine, entry, input, &run);
        hw_pristine_withhold(pristine, input ? hw_withheld_by_input(input, path)
                                             : hw_withheld_at(pristine->root, entry->path));
    }
}

bool hw_pristine_save(hw_pristine *pristine, hw_manifest *manifest, GError **error) {
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    guint count = 0;
    for (guint i = 0; i < paths->len; i++)
        count += hw_pristine_find(pristine, g_hash_table_lookup(manifest, paths->pdata[i])) != NULL;
    if (!paths->len || (!pristine->is_changed && count == g_hash_table_size(pristine->records)))
        return true;
    g_auto(GVariantBuilder) records = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" RECORD));
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        const hw_record *r =
            hw_pristine_find(pristine, g_hash_table_lookup(manifest, paths->pdata[i]));
        if (r)
            g_variant_builder_add(&records, "(^aysusx)", paths->pdata[i], r->hash.hex, r->mode,
                                  r->run.hex, r->bytes ? (gint64)g_bytes_get_size(r->bytes) : -1);
        if (r && r->bytes)
            g_ptr_array_add(pieces, r->bytes);
    }
    g_autoptr(GVariant) top = g_variant_ref_sink(g_variant_new(
        "(u^ay^aya" RECORD ")", FORMAT_VERSION, pristine->sources, pristine->patches, &records));
    g_autoptr(GBytes) index = g_variant_get_data_as_bytes(top);
    g_autoptr(GBytes) head =
        g_bytes_new(&(gint64){(gint64)g_bytes_get_size(index)}, sizeof(gint64));
    g_ptr_array_insert(pieces, 0, index);
    g_ptr_array_insert(pieces, 0, head);
    return hw_write_pieces_beneath(pristine->root, HW_PRISTINE, pieces, 0666 & ~pristine->withheld,
                                   error);
}
