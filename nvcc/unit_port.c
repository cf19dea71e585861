#include "nvcc/unit_port.h"

#include "base/log.h"
#include "hipify/core/edits.h"
#include "nvcc/findings.h"
#include "nvcc/forwarded_headers.h"
#include "nvcc/overlay.h"

#include <stdlib.h>

// nvcc defines __NVCC__ for host files too, but HIP's headers would take that for NVIDIA's
// platform.
#define HOST_NVCC "HIPWRIGHT_NVCC"

typedef struct {
    hw_cc_unit *unit;
    GPtrArray *roots; // the source, and the files that no #include of it is known to lead to
    hw_request request;
    hw_log *log;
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
    g_ptr_array_set_size(p->request.sources, 0);
    hw_add_all(p->request.sources, p->roots);
    p->inputs = hw_inputs_find(&p->request, NULL, p->log);
    if (p->log->troubles)
        return;
    hw_inputs_resolve(p->inputs);
    add_command_line(p);
    p->command_line->way_to_root = g_strdup("");
    for (guint i = 0; i < p->inputs->all->len; i++) {
        hw_source *source = ((hw_input *)p->inputs->all->pdata[i])->source;
        if (source)
            source->way_to_root = g_strdup("");
        if (source && p->unit->language != HW_GPU_SOURCE)
            keep_nvcc_defined(source);
    }
    hw_tree_port(p->inputs->tree);
}

static bool lies_in(const GPtrArray *folders, const char *spelling) {
    HW_EACH_TEXT (folder, folders) {
        g_autofree char *path = g_build_filename(*folder, spelling, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

static bool has_unseen_include(const porting *p, const hw_source *source) {
    HW_EACH (hw_directive, directive, source->directives)
        if (directive->kind == HW_INCLUDE && directive->hash[2].kind == HW_IDENTIFIER)
            return true;
    HW_EACH (hw_include, include, source->includes)
        if (include->spelling[0] == '/' ||
            (!include->is_own && lies_in(p->request.include_dirs, include->spelling)))
            return true;
    return false;
}

// Whether the compiler may find headers that the translator has not: those that a macro or an
// absolute path names, or that lie in folders given by other means than -I, or taken for the
// system's.
static bool may_miss_headers(const porting *p) {
    HW_EACH_TEXT (flag, p->unit->driver->plan->host_flags)
        if (g_ascii_strncasecmp(*flag, "-i", 2) == 0)
            return true;
    for (guint i = 0; i < p->inputs->all->len; i++) {
        const hw_source *source = ((hw_input *)p->inputs->all->pdata[i])->source;
        if (source && source->tokens && has_unseen_include(p, source))
            return true;
    }
    return g_getenv("CPATH") != NULL;
}

static bool add_missed_headers(porting *p) {
    g_autoptr(GPtrArray) files = hw_texts_new();
    hw_unit_dependencies(p->unit, true, true, files);
    guint before = p->roots->len;
    HW_EACH_TEXT (file, files)
        if (!hw_has_text(p->roots, *file) && g_file_test(*file, G_FILE_TEST_IS_REGULAR))
            hw_add(p->roots, *file);
    return p->roots->len > before;
}

static int set_flags(porting *p) {
    GPtrArray *flags = p->unit->port_flags;
    g_ptr_array_set_size(flags, 0);
    g_autoptr(GError) error = NULL;
    g_autofree char *overlay = hw_store_overlay(p->inputs, p->roots, &error);
    const GString *port = p->command_line->port;
    g_autofree char *first =
        port && !error ? hw_cache_store(port->str, port->len, ".h", &error) : NULL;
    if (error)
        return hw_trouble(p->log, "%s", error->message);
    if (overlay)
        hw_add(flags, "-ivfsoverlay", overlay);
    if ((overlay || first) && p->unit->language != HW_GPU_SOURCE)
        hw_add(flags, "-D" HOST_NVCC);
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
    p->request.options = p->unit->driver->porting;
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
        if (p->log->troubles || set_flags(p) != HW_EXIT_OK)
            return HW_EXIT_TROUBLE;
    } while (may_miss_headers(p) && add_missed_headers(p));
    return hw_report_unit(p->unit, p->inputs, p->command_line);
}

int hw_port_unit(hw_cc_unit *unit) {
    g_autoptr(GPtrArray) roots = hw_texts_new();
    porting p = {.unit = unit, .roots = roots, .log = unit->driver->log};
    hw_request_init(&p.request);
    int status = port(&p);
    g_clear_pointer(&p.inputs, hw_inputs_free);
    hw_request_clear(&p.request);
    return status;
}
