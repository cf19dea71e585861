#include "nvcc/unit_port.h"

#include "base/log.h"
#include "hipify/core/edits.h"
#include "nvcc/findings.h"
#include "nvcc/forwarded_headers.h"
#include "nvcc/journal.h"
#include "nvcc/listing.h"
#include "nvcc/overlay.h"
#include "port/replay.h"
#include "port/writer.h"

#include <stdlib.h>

// nvcc defines __NVCC__ for host files too, but HIP's headers would take that for NVIDIA's
// platform.
#define HOST_NVCC "HIPWRIGHT_NVCC"

typedef struct {
    hw_cc_unit *unit;
    GPtrArray *roots; // the source, and the files that no #include of it is known to lead to
    hw_request request;
    hw_log *log; // of the last translation
    hw_queue *queue;
    hw_inputs *inputs;
    hw_source *command_line;
} porting;

static hw_source *source_at(const porting *p, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    const hw_input *input = real ? g_hash_table_lookup(p->inputs->by_real, real) : NULL;
    return input ? input->source : NULL;
}

// The macros of the command line are ported like any others. The includes are never compiled:
// they tell the translator that the roots share a unit.
static void add_command_line(porting *p) {
    GString *text = g_string_new(NULL);
    HW_EACH_TEXT (macro, p->unit->driver->plan->macros) {
        const char *name = *macro + 2, *value = strchr(name, '=');
        g_string_append_printf(text, "#undef %.*s\n", (int)strcspn(name, "=("), name);
        if (g_str_has_prefix(*macro, "-D"))
            g_string_append_printf(text, "#define %.*s %.*s\n", (int)strcspn(name, "="), name,
                                   value ? (int)strcspn(value + 1, "\n") : 1,
                                   value ? value + 1 : "1");
    }
    g_string_append(text, "#ifdef HIPWRIGHT_NEVER\n");
    for (guint i = 0; i < p->roots->len; i++)
        g_string_append(text, "#include \"root\"\n");
    g_string_append(text, "#endif\n");
    size_t size = text->len;
    const char *name = p->unit->language == HW_GPU_SOURCE ? "<command line>.cu" : "<command line>";
    p->command_line = hw_tree_add(p->inputs->tree, name, g_string_free(text, false), size);
    hw_tree_scan(p->inputs->tree);
    guint root = 0;
    HW_EACH (hw_include, include, p->command_line->includes)
        if (g_str_equal(include->spelling, "root") && root < p->roots->len) {
            include->is_own = true;
            include->target = source_at(p, p->roots->pdata[root++]);
        }
}

static void keep_nvcc_defined(hw_source *source) {
    HW_EACH_TOKEN (token, source)
        if (token->name && !(token->flags & HW_OWN) && hw_is(token, "__NVCC__")) {
            hw_replace(source, token, HOST_NVCC);
            token->flags |= HW_OWN;
        }
}

static void translate(porting *p) {
    g_clear_pointer(&p->inputs, hw_inputs_free);
    g_clear_pointer(&p->queue, hw_queue_free);
    hw_log_clear(p->log);
    *p->log = hw_log_new(p->unit->driver->log->command, (hw_listener){0});
    g_ptr_array_set_size(p->request.sources, 0);
    hw_add_all(p->request.sources, p->roots);
    p->queue = p->request.patches ? hw_queue_open(p->request.patches, false, p->log) : NULL;
    p->inputs = hw_inputs_find(&p->request, NULL, p->log);
    if (p->log->troubles)
        return;
    hw_patch_sources(p->inputs, p->queue);
    hw_inputs_resolve(p->inputs);
    add_command_line(p);
    p->command_line->way_to_root = g_strdup("");
    bool is_nvccs_host_file = p->unit->language != HW_GPU_SOURCE && !p->unit->driver->host_line;
    for (guint i = 0; is_nvccs_host_file && i < p->inputs->all->len; i++) {
        hw_source *source = ((hw_input *)p->inputs->all->pdata[i])->source;
        if (source)
            keep_nvcc_defined(source);
    }
    hw_tree_port(p->inputs->tree);
    hw_patch_ports(p->inputs, p->queue);
    p->unit->needs_cxx17 = p->command_line->unit_libraries & (HW_LIBRARY_CUB | HW_LIBRARY_THRUST);
}

// That patches for other files were passed over is no news. Returns the exit status.
static int pass_on_notices(const porting *p) {
    HW_EACH (hw_notice, notice, p->log->notices) {
        if (notice->kind == HW_FILE_FINDING)
            hw_journal_notice(notice);
        bool is_for_summary =
            notice->kind == HW_FILE_FINDING && notice->severity == HW_WARNING && hw_has_journal();
        if (notice->kind != HW_OMISSION && !is_for_summary)
            hw_say(p->unit->driver->log, "%s", notice->text->str);
    }
    return hw_exit_status(p->log);
}

static bool lies_in(const GPtrArray *folders, const char *spelling) {
    HW_EACH_TEXT (folder, folders) {
        g_autofree char *path = g_build_filename(*folder, spelling, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

static bool is_torchs(const porting *p, const char *spelling) {
    return p->request.torch_layout && hw_torch_header_facts(spelling);
}

static bool lies_in_torch(const porting *p, const char *path) {
    HW_EACH_TEXT (folder, p->request.include_dirs) {
        const char *spelling = hw_path_below(*folder, path);
        if (spelling && is_torchs(p, spelling))
            return true;
    }
    return false;
}

static bool has_unseen_include(const porting *p, const hw_source *source) {
    HW_EACH (hw_directive, directive, source->directives)
        if (directive->kind == HW_INCLUDE && directive->hash[2].kind == HW_IDENTIFIER)
            return true;
    HW_EACH (hw_include, include, source->includes)
        if (include->spelling[0] == '/' || (!include->is_own && !is_torchs(p, include->spelling) &&
                                            lies_in(p->request.include_dirs, include->spelling)))
            return true;
    return false;
}

// Whether the compiler may find headers that the translator has not: those that a macro or an
// absolute path names, or that lie in folders given by other means than -I, or taken for the
// system's, and those that a patch includes.
static bool may_miss_headers(const porting *p) {
    HW_EACH_TEXT (flag, p->unit->driver->plan->host_flags)
        if (g_ascii_strncasecmp(*flag, "-i", 2) == 0)
            return true;
    for (guint i = 0; i < p->inputs->all->len; i++) {
        const hw_source *source = ((hw_input *)p->inputs->all->pdata[i])->source;
        if (source && source->tokens && has_unseen_include(p, source))
            return true;
    }
    return g_getenv("CPATH") || p->queue;
}

static bool add_missed_headers(porting *p) {
    g_autoptr(GPtrArray) files = hw_texts_new();
    hw_unit_dependencies(p->unit, true, true, files);
    guint before = p->roots->len;
    HW_EACH_TEXT (file, files)
        if (!hw_has_text(p->roots, *file) && !lies_in_torch(p, *file) &&
            g_file_test(*file, G_FILE_TEST_IS_REGULAR))
            hw_add(p->roots, *file);
    return p->roots->len > before;
}

// NULL if no patch changes a support header, or with `error` set. They include each other from
// their own folder, so this one has them all.
static char *store_patched_support(const porting *p, GError **error) {
    g_autoptr(GString) files = g_string_new(NULL);
    bool is_patched = false;
    for (size_t i = 0; p->queue && i < hw_support_header_count; i++) {
        g_autofree char *place = hw_support_path(i), *text = NULL;
        for (guint j = 0; j < p->inputs->all->len; j++) {
            const hw_input *input = p->inputs->all->pdata[j];
            if (input->patched && !text && g_strcmp0(input->place, place) == 0)
                text = g_strndup(g_bytes_get_data(input->patched, NULL), input->size);
        }
        is_patched |= text != NULL;
        hw_list(files, "", place, HW_LIST_TEXT, text ?: hw_support_headers[i].text);
    }
    return is_patched ? hw_make_listed_folder(files, error) : NULL;
}

static int set_flags(porting *p) {
    GPtrArray *flags = p->unit->port_flags, *ports = p->unit->ports;
    bool is_for_clang = !p->unit->driver->host_line;
    g_ptr_array_set_size(flags, 0);
    g_ptr_array_set_size(ports, 0);
    g_autoptr(GError) error = NULL;
    g_autofree char *overlay =
        hw_store_ports(p->inputs, p->roots, ports, &error) && ports->len && is_for_clang
            ? hw_store_overlay(ports, &error)
            : NULL;
    const GString *port = p->command_line->port;
    g_autofree char *first =
        port && !error ? hw_cache_store(port->str, port->len, ".h", &error) : NULL;
    g_autofree char *support = error ? NULL : store_patched_support(p, &error);
    if (error)
        return hw_trouble(p->log, "%s", error->message);
    if (overlay)
        hw_add(flags, "-ivfsoverlay", overlay);
    if (support)
        hw_add(flags, "-iquote", support);
    if ((ports->len || first) && p->unit->language != HW_GPU_SOURCE)
        hw_add(flags, is_for_clang ? "-D" HOST_NVCC : "-D__HIP_PLATFORM_AMD__=1");
    if (flags->len && p->unit->language == HW_CXX_SOURCE)
        hw_add(flags, "-include", HW_LAYOUTS_HEADER);
    if (flags->len && p->unit->language == HW_C_SOURCE)
        hw_add_printf(flags, "-I%s/for-c", p->unit->driver->toolkit);
    if (first)
        hw_add(flags, "-include", first);
    return HW_EXIT_OK;
}

// Like -include, this looks in the current folder and then in the include folders.
static void add_pre_include(porting *p, const char *name) {
    const GPtrArray *folders = p->request.include_dirs;
    g_autofree char *path = g_strdup(name);
    for (guint i = 0; !g_file_test(path, G_FILE_TEST_IS_REGULAR); i++) {
        if (i == folders->len)
            return;
        g_free(path);
        path = g_build_filename(folders->pdata[i], name, NULL);
    }
    hw_add(p->roots, path);
}

static int port(porting *p) {
    const hw_nvcc_plan *plan = p->unit->driver->plan;
    const hw_driver *driver = p->unit->driver;
    const hw_request *project = &driver->settings->request;
    hw_add_all(p->request.tops, project->tops);
    hw_add_all(p->request.maps, project->maps);
    p->request.patches = g_strdup(project->patches);
    p->request.destination = HW_TO_COMPILER;
    p->request.torch_layout = driver->has_torch;
    p->request.torch_v2 = driver->torch != HW_TORCH_V1;
    p->request.options = driver->porting;
    p->request.quiet = true;
    const GPtrArray *lists[] = {plan->include_dirs, plan->system_dirs};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        HW_EACH_TEXT (folder, lists[i])
            if (!hw_is_toolkit_folder(*folder))
                hw_add(p->request.include_dirs, *folder);
    hw_add(p->roots, p->unit->path);
    HW_EACH_TEXT (name, plan->pre_includes)
        add_pre_include(p, *name);
    do {
        translate(p);
        if (!p->log->troubles)
            set_flags(p);
    } while (!p->log->troubles && may_miss_headers(p) && add_missed_headers(p));
    int status = pass_on_notices(p);
    if (status == HW_EXIT_TROUBLE)
        return status;
    return hw_report_unit(p->unit, p->inputs, p->command_line) ?: status;
}

int hw_port_unit(hw_cc_unit *unit) {
    g_autoptr(GPtrArray) roots = hw_texts_new();
    g_auto(hw_log) log = hw_log_new(unit->driver->log->command, (hw_listener){0});
    porting p = {.unit = unit, .roots = roots, .log = &log};
    hw_request_init(&p.request);
    int status = port(&p);
    g_clear_pointer(&p.inputs, hw_inputs_free);
    g_clear_pointer(&p.queue, hw_queue_free);
    hw_request_clear(&p.request);
    return status;
}
