#include "port/depfile.h"

#include "base/paths.h"
#include "cleaner/named_files.h"

#include <stdlib.h>

typedef struct {
    const hw_inputs *inputs;
    const hw_queue *queue;
    char *home, *self; // the depfile's folder and the depfile, canonical
    GPtrArray *names;  // escaped, in order
    GHashTable *seen;
} rule;

// NULL for a name that Make and Ninja have no common way to spell.
static char *escaped(const char *name) {
    while (g_str_has_prefix(name, "./") && name[2] && name[2] != '/')
        name += 2;
    g_autoptr(GString) text = g_string_new(*name == '~' ? "./" : "");
    for (const char *p = name; *p; p++) {
        if (g_ascii_iscntrl(*p) || strchr("\"&'*;<=>?\\^`|", *p) || (!p[1] && strchr(":)", *p)))
            return NULL;
        g_string_append(text, strchr(" #:", *p) ? "\\" : *p == '$' ? "$" : "");
        g_string_append_c(text, *p);
    }
    return g_string_free(g_steal_pointer(&text), false);
}

// What is not there would keep the rule out of date for good.
static void add(rule *r, const char *name) {
    if (!name || !g_file_test(name, G_FILE_TEST_EXISTS) ||
        !g_hash_table_add(r->seen, g_canonicalize_filename(name, r->home)))
        return;
    char *text = escaped(name);
    if (text)
        g_ptr_array_add(r->names, text);
    else
        hw_note(r->inputs->log,
                "%s cannot be named in a depfile, so a build will not notice when it changes",
                name);
}

static void add_below(rule *r, const char *folder, const char *path) {
    g_autofree char *name = g_build_filename(folder, path, NULL);
    add(r, name);
}

// A folder's time changes when a file comes or goes.
static void add_folders(rule *r, const hw_root *root, const char *place) {
    g_autofree char *real = g_build_filename(root->real, place, NULL);
    if (!g_file_test(real, G_FILE_TEST_IS_DIR) || g_file_test(real, G_FILE_TEST_IS_SYMLINK) ||
        (*place && (hw_matches_any(r->inputs->request->excludes, place) ||
                    g_strcmp0(real, r->inputs->output) == 0)))
        return;
    add_below(r, root->name, place);
    g_autoptr(GPtrArray) names = hw_list_folder(real, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *inner = g_build_filename(place, name, NULL);
        if (!hw_is_version_control(name) && !g_str_has_prefix(name, HW_BOOKKEEPING))
            add_folders(r, root, inner);
    }
}

// A new header where includes are looked for may be the one that they find. The folder that the
// build works in is left out, since every object file would count as new.
static void add_searched_folder(rule *r, const char *name) {
    g_autofree char *real = realpath(name, NULL);
    if (real && !g_str_equal(real, r->home) &&
        !(r->inputs->output && hw_path_below(r->inputs->output, real)))
        add(r, name);
}

static void add_inputs(rule *r) {
    const hw_inputs *inputs = r->inputs;
    for (guint i = 0; i < inputs->roots->len; i++)
        if (((hw_root *)inputs->roots->pdata[i])->is_whole)
            add_folders(r, inputs->roots->pdata[i], "");
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        bool was_used = input->is_wanted || hw_scanned(input) || input->kind == HW_ABSENT;
        bool is_output =
            inputs->output && !input->is_wanted && hw_path_below(inputs->output, input->real);
        if (!was_used || is_output || input->kind == HW_FOLDER || input->kind == HW_LINK)
            continue;
        g_autofree char *folder = g_path_get_dirname(input->name);
        add(r, input->name);
        if (input->source)
            add_searched_folder(r, folder);
    }
    for (guint i = 0; i < inputs->request->include_dirs->len; i++)
        add_searched_folder(r, inputs->request->include_dirs->pdata[i]);
}

static void add_patches(rule *r) {
    add(r, r->queue->name);
    add_below(r, r->queue->name, HW_SERIES);
    for (guint i = 0; i < r->queue->patches->len; i++) {
        const hw_queued *queued = r->queue->patches->pdata[i];
        add(r, queued->file);
        for (guint j = 0; j < queued->patch->changes->len; j++) {
            const hw_change *change = queued->patch->changes->pdata[j];
            g_autofree char *base = hw_queue_base_file(r->queue, change->old_id.hex);
            add(r, *change->old_id.hex ? base : NULL);
        }
    }
}

// The manifest is there so that an output that was cleaned or deleted is made again.
static void add_settings(rule *r) {
    const hw_request *request = r->inputs->request;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    add(r, request->project);
    for (guint i = 0; i < request->maps->len; i++)
        add(r, request->maps->pdata[i]);
    if (request->destination == HW_TO_FOLDER)
        add_below(r, request->output, HW_MANIFEST);
    add(r, program);
}

// Each name gets an empty rule too, so that Make goes on when the file is gone.
static GString *rule_text(const rule *r, const char *target) {
    GString *text = g_string_append_c(g_string_new(target), ':');
    for (guint i = 0; i < r->names->len; i++)
        g_string_append_printf(text, " \\\n  %s", (char *)r->names->pdata[i]);
    g_string_append(text, "\n\n");
    for (guint i = 0; i < r->names->len; i++)
        g_string_append_printf(text, "%s:\n", (char *)r->names->pdata[i]);
    return text;
}

// The time is set after the rename, which makes the folder newer than the file.
static void write_rule(const rule *r, const char *target, const char *file) {
    hw_log *log = r->inputs->log;
    g_autoptr(GString) text = rule_text(r, target);
    if (hw_replace_file(log, file, &(hw_content){HW_FILE, text->str, text->len, .mode = 0666}))
        hw_date_file(log, file, hw_exit_status(log) == HW_EXIT_OK);
}

// A mistyped option must not cost a source. A depfile, ours or a compiler's, starts with a rule.
static bool may_replace(const rule *r) {
    g_autofree char *old = NULL;
    if (!g_file_test(r->self, G_FILE_TEST_EXISTS) || r->inputs->request->force)
        return true;
    return !hw_is_source_name(r->self) && g_file_get_contents(r->self, &old, NULL, NULL) &&
           (!*old || g_str_has_suffix(r->self, ".d") ||
            g_regex_match_simple("\\A.*:( \\\\\\n  .*)*\\n\\n(.*:\\n)*\\z", old, G_REGEX_RAW, 0));
}

void hw_hide_depfile(hw_inputs *inputs) {
    const char *file = inputs->request->depfile;
    g_autofree char *real = file ? realpath(file, NULL) : NULL;
    hw_input *input = real ? g_hash_table_lookup(inputs->by_real, real) : NULL;
    if (input && !hw_is_source_name(real))
        input->is_wanted = false;
}

void hw_write_depfile(const hw_inputs *inputs, const hw_queue *queue) {
    const char *file = inputs->request->depfile;
    if (!file)
        return;
    g_autofree char *folder = g_path_get_dirname(file), *name = g_path_get_basename(file);
    g_autofree char *home =
        hw_make_named_folder(inputs->log, folder) ? realpath(folder, NULL) : NULL;
    if (!home)
        return;
    g_autofree char *self = g_build_filename(home, name, NULL), *target = escaped(file);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rule r = {inputs, queue, home, self, names, seen};
    add_inputs(&r);
    if (queue)
        add_patches(&r);
    add_settings(&r);
    if (!target)
        hw_trouble(inputs->log, "%s cannot be named in a depfile; choose a plainer name", file);
    else if (g_file_test(self, G_FILE_TEST_EXISTS) && !g_file_test(self, G_FILE_TEST_IS_REGULAR))
        hw_trouble(inputs->log, "%s is not a depfile, nor any regular file; choose another name",
                   file);
    else if (!may_replace(&r))
        hw_trouble(inputs->log, "%s is not a depfile, and was kept; --force replaces it", file);
    else
        write_rule(&r, target, file);
}
