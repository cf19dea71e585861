#include "port/replay.h"

#include "base/paths.h"
#include "patches/renames.h"
#include "port/patch_findings.h"
#include "port/writer.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    hw_inputs *inputs;
    hw_queue *queue;
    hw_stage stage;
    hw_files *files;
    GHashTable *members;  // a path in `files` → the input that was there before the patches
    GHashTable *left_out; // paths of files that exist, but are no part of this run
    char *top;            // the canonical folder at which the patches' paths start
    const hw_queued *current;
} replay;

unsigned hw_git_mode(hw_file_kind kind, mode_t mode) {
    return kind == HW_LINK ? HW_LINK_MODE : mode & 0100 ? HW_PROGRAM_MODE : HW_PLAIN_MODE;
}

// A copy, because the input's own texts give way to the patched ones.
static GBytes *load(void *context, void *input) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = hw_output_bytes(input, &error);
    if (!bytes)
        hw_trouble(((replay *)context)->inputs->log, "%s", error->message);
    return g_bytes_new(hw_span_of(bytes).at, hw_span_of(bytes).size);
}

static GBytes *base(void *context, const char *id) {
    return hw_queue_base(((replay *)context)->queue, id);
}

static bool is_support(const char *path) {
    const char *name = hw_path_below(HW_SUPPORT_FOLDER, path);
    for (size_t i = 0; name && i < hw_support_header_count; i++)
        if (g_str_equal(name, hw_support_headers[i].name))
            return true;
    return false;
}

static bool is_left_out(void *context, const char *path) {
    const replay *r = context;
    return r->inputs->request->destination == HW_TO_STDOUT || is_support(path) ||
           g_hash_table_contains(r->left_out, path);
}

static bool resolve(void *context, const hw_step *step, GBytes **result) {
    const replay *r = context;
    return r->queue->resolve && !r->inputs->log->troubles &&
           r->queue->resolve(r->queue, r->current, step, result);
}

static void enrol(replay *r, const char *path, hw_input *input) {
    if (hw_files_find(r->files, path) ||
        (input->kind != HW_FILE && !(input->kind == HW_LINK && input->link)))
        return;
    const GString *port = input->source ? input->source->port : NULL;
    size_t size = input->link ? strlen(input->link) : port ? port->len : input->size;
    hw_files_add(r->files, path, hw_git_mode(input->kind, input->mode), size, input);
    g_hash_table_insert(r->members, g_strdup(path), input);
}

static void enrol_support(replay *r, hw_bits support) {
    for (size_t i = 0; i < hw_support_header_count; i++) {
        if (!(support >> i & 1))
            continue;
        const char *text = hw_support_headers[i].text;
        g_autofree char *path = hw_support_path(i);
        g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
        hw_file_set_bytes(hw_files_add(r->files, path, HW_PLAIN_MODE, 0, NULL), bytes);
    }
}

// A series that was made for a folder also serves a run on some of its files, whose root may lie
// deeper. Returns the file on disk that the path means, or NULL.
static char *locate(replay *r, const char *path) {
    for (guint i = 0; i < r->inputs->roots->len; i++) {
        const hw_root *root = r->inputs->roots->pdata[i];
        g_autofree char *folder = g_strdup(root->real);
        for (char *end = strchr(folder, '\0'); end;
             end = root->is_whole ? NULL : strrchr(folder, '/')) {
            *end = '\0';
            g_autofree char *file = g_strconcat(folder, "/", path, NULL);
            if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
                continue;
            if (i == 0 && strlen(folder) < strlen(r->top))
                r->top[strlen(folder)] = '\0';
            return realpath(file, NULL);
        }
    }
    return NULL;
}

// The root that holds a file, and its place there; NULL for both if it lies outside.
static const hw_root *root_of(const hw_inputs *inputs, const char *real, const char **place) {
    for (guint i = 0; i < inputs->roots->len; i++)
        if ((*place = hw_path_below(((hw_root *)inputs->roots->pdata[i])->real, real)))
            return inputs->roots->pdata[i];
    return NULL;
}

// A compiler reads a port under its source's name, where the patches have PyTorch's for it.
static void look_for_renamed(replay *r, const char *path) {
    g_autoptr(GList) places = g_hash_table_get_keys(r->members);
    for (const GList *place = places; place; place = place->next) {
        g_autofree char *renamed = hw_torch_file(place->data);
        if (g_str_equal(renamed, path)) {
            g_hash_table_insert(r->files->followed, g_strdup(path), g_strdup(place->data));
            return;
        }
    }
    g_hash_table_add(r->left_out, g_strdup(path));
}

// A source that the run has not come to may yet be included, so it is patched all the same.
static void look_for(replay *r, const char *path) {
    const hw_request *request = r->inputs->request;
    if (path && r->stage == HW_PORT_STAGE && request->destination == HW_TO_COMPILER &&
        request->torch_layout && !hw_files_find(r->files, path))
        look_for_renamed(r, path);
    g_autofree char *real = !path || hw_files_find(r->files, path) ? NULL : locate(r, path);
    if (!real)
        return;
    hw_input *input = g_hash_table_lookup(r->inputs->by_real, real);
    if (input && input->place && g_hash_table_lookup(r->members, input->place) == input) {
        g_hash_table_insert(r->files->followed, g_strdup(path), g_strdup(input->place));
    } else if (r->stage == HW_SOURCE_STAGE && !input) {
        const char *place = NULL;
        const hw_root *root = root_of(r->inputs, real, &place);
        g_autofree char *name = root ? g_build_filename(root->name, place, NULL) : g_strdup(real);
        if ((input = hw_inputs_add(r->inputs, name, real, root, place)))
            enrol(r, path, input);
    } else if (!input || input->kind != HW_ABSENT) {
        g_hash_table_add(r->left_out, g_strdup(path));
    }
}

static void gather(replay *r) {
    for (guint i = 0; i < r->inputs->all->len; i++) {
        hw_input *input = r->inputs->all->pdata[i];
        if (input->place && (input->is_wanted || r->stage == HW_SOURCE_STAGE))
            enrol(r, input->place, input);
    }
    for (guint i = 0; i < r->queue->patches->len; i++) {
        const hw_queued *queued = r->queue->patches->pdata[i];
        for (guint j = 0; queued->listing.stage == r->stage && j < queued->patch->changes->len; j++)
            look_for(r, ((hw_change *)queued->patch->changes->pdata[j])->old_path);
    }
}

static void apply(replay *r, hw_queued *queued) {
    r->current = queued;
    queued->steps = hw_patch_apply(queued->patch, r->files);
    for (guint i = 0; i < queued->steps->len; i++) {
        const hw_step *step = queued->steps->pdata[i];
        r->queue->has_conflict |= step->verdict == HW_CONFLICT;
        if (r->queue->is_for_writing && step->before.bytes)
            hw_add_lookalikes(queued->lookalikes, r->files, step->before);
    }
}

// A port's support headers stand at the top of the output, wherever the patches' paths start.
static const char *place_of(const replay *r, const char *path) {
    const char *root = hw_path_below(r->top, ((hw_root *)r->inputs->roots->pdata[0])->real);
    return is_support(path) ? path : hw_path_below(root, path);
}

static bool is_taken(const hw_request *request, const char *place) {
    return !hw_matches_any(request->excludes, place) &&
           (!request->includes->len || hw_matches_any(request->includes, place));
}

// A file that falls outside the root is not written, but a source there can be included.
static hw_input *new_input(const replay *r, const char *path) {
    const hw_root *root = r->inputs->roots->pdata[0];
    const char *place = place_of(r, path);
    bool is_source = r->stage == HW_SOURCE_STAGE;
    hw_input *input = g_new0(hw_input, 1);
    input->real = is_source
                      ? g_build_filename(r->top, path, NULL)
                      : g_build_filename(root->real, HW_FROM_PATCH, place ? place : path, NULL);
    input->name = place ? g_build_filename(root->name, place, NULL) : g_strdup(input->real);
    input->folder = hw_folder_of(input->real);
    input->root = place ? root : NULL;
    input->place = g_strdup(place || is_source ? place : path);
    input->mode = 0666;
    input->is_wanted =
        place && (!is_source || (root->is_whole && is_taken(r->inputs->request, place)));
    g_ptr_array_add(r->inputs->all, input);
    g_hash_table_replace(r->inputs->by_real, input->real, input);
    return input;
}

static void set_contents(const replay *r, hw_input *input, const hw_file *file) {
    hw_span text = hw_span_of(file->bytes);
    hw_source *source = input->source;
    if (source && r->stage == HW_SOURCE_STAGE) {
        g_free(source->text);
        source->text = g_string_free(g_string_new_len(text.at, text.size), false);
        source->size = text.size;
    } else if (source) {
        hw_drop_settled_findings(source, text);
        source->port = source->port ? g_string_truncate(source->port, 0) : g_string_new(NULL);
        g_string_append_len(source->port, text.at, text.size);
    }
    g_bytes_unref(input->patched);
    input->patched = g_bytes_ref(file->bytes);
    input->size = text.size;
    if (file->mode != hw_git_mode(input->kind, input->mode))
        input->mode = file->mode == HW_PROGRAM_MODE ? 0777 : 0666;
    input->kind = file->mode == HW_LINK_MODE ? HW_LINK : HW_FILE;
    g_free(input->link);
    input->link = input->kind == HW_LINK ? g_strndup(text.at, text.size) : NULL;
}

// A renamed port keeps its input, and so its findings. A renamed source is a new input, since
// includes find it by its path.
static hw_input *input_for(const replay *r, const hw_file *file, GHashTable *kept) {
    hw_input *here = g_hash_table_lookup(r->members, file->path), *origin = file->origin;
    if (origin && origin != here && r->stage == HW_PORT_STAGE) {
        g_free(origin->place);
        origin->place = g_strdup(place_of(r, file->path) ? place_of(r, file->path) : file->path);
        return origin;
    }
    if (here &&
        (here == origin || r->stage == HW_SOURCE_STAGE || !g_hash_table_contains(kept, here)))
        return here;
    hw_input *input = new_input(r, file->path);
    input->withheld = origin ? origin->withheld : 0;
    input->owner = origin ? origin->owner : input->owner;
    input->is_wanted |= input->root && origin && origin->is_wanted;
    return input;
}

static void make_absent(hw_input *input) {
    input->kind = HW_ABSENT;
    input->is_wanted = false;
}

static void update_inputs(const replay *r) {
    g_autoptr(GPtrArray) list = hw_files_list(r->files);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < list->len; i++) {
        const hw_file *file = list->pdata[i];
        if (!file->is_changed || r->stage == HW_PORT_STAGE)
            g_hash_table_add(kept, file->origin);
    }
    for (guint i = 0; i < list->len; i++) {
        const hw_file *file = list->pdata[i];
        hw_input *input = file->is_changed ? input_for(r, file, kept) : NULL;
        if (input) {
            set_contents(r, input, file);
            g_hash_table_add(kept, input);
        }
    }
    g_autoptr(GList) members = g_hash_table_get_values(r->members);
    for (const GList *member = members; member; member = member->next)
        if (!g_hash_table_contains(kept, member->data))
            make_absent(member->data);
}

static void note_deleted_support(const replay *r, hw_bits support) {
    for (size_t i = 0; i < hw_support_header_count; i++) {
        g_autofree char *path = hw_support_path(i);
        if (support >> i & 1 && !hw_files_find(r->files, path))
            make_absent(new_input(r, path));
    }
}

static bool has_stage(const hw_queue *queue, hw_stage stage) {
    for (guint i = 0; i < queue->patches->len; i++)
        if (((hw_queued *)queue->patches->pdata[i])->listing.stage == stage)
            return true;
    return false;
}

static void replay_stage(hw_inputs *inputs, hw_queue *queue, hw_stage stage) {
    if (!has_stage(queue, stage) || !inputs->roots->len || inputs->log->troubles ||
        queue->has_conflict)
        return;
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) left_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *top = g_strdup(((hw_root *)inputs->roots->pdata[0])->real);
    replay r = {inputs, queue, stage, .members = members, .left_out = left_out, .top = top};
    g_autoptr(hw_files) files = hw_files_new((hw_host){&r, load, base, is_left_out, resolve});
    r.files = files;
    bool has_support = stage == HW_PORT_STAGE && inputs->request->destination != HW_TO_STDOUT;
    hw_bits support = has_support ? hw_support_needed(inputs) : 0;
    gather(&r);
    enrol_support(&r, support);
    for (guint i = 0; i < queue->patches->len; i++)
        if (((hw_queued *)queue->patches->pdata[i])->listing.stage == stage)
            apply(&r, queue->patches->pdata[i]);
    if (stage == HW_PORT_STAGE)
        hw_report_steps(inputs, queue, stage);
    update_inputs(&r);
    note_deleted_support(&r, support);
}

// The patches may be kept inside the sources, but are none of them.
static void hide_queue(hw_inputs *inputs, const hw_queue *queue) {
    for (guint i = 0; i < inputs->all->len; i++) {
        hw_input *input = inputs->all->pdata[i];
        if (input->root && hw_path_below(queue->real, input->real) &&
            !hw_path_below(queue->real, input->root->real))
            make_absent(input);
    }
}

void hw_patch_sources(hw_inputs *inputs, hw_queue *queue) {
    if (!queue)
        return;
    hide_queue(inputs, queue);
    replay_stage(inputs, queue, HW_SOURCE_STAGE);
}

void hw_patch_ports(hw_inputs *inputs, hw_queue *queue) {
    if (!queue)
        return;
    hw_report_steps(inputs, queue, HW_SOURCE_STAGE);
    replay_stage(inputs, queue, HW_PORT_STAGE);
}
