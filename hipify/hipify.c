#include "hipify/hipify.h"

#include "base/parallel.h"
#include "hipify/core/aggregates.h"
#include "hipify/core/branches.h"
#include "hipify/core/declarations.h"
#include "hipify/core/graph.h"
#include "hipify/core/lexer.h"
#include "hipify/core/namesakes.h"
#include "hipify/core/overlay.h"
#include "hipify/core/pastes.h"
#include "hipify/core/structure.h"
#include "hipify/enumerators/enumerators.h"
#include "hipify/lockstep/lockstep.h"
#include "hipify/rules/absences.h"
#include "hipify/rules/rules.h"

struct hw_tree {
    hw_options options;
    hw_tree *whole; // NULL unless this is a part
    GPtrArray *sources;
    guint scanned;
    guint total; // of a part: how many sources the whole had
};

hw_tree *hw_tree_new(const hw_options *options) {
    hw_tree *tree = g_new0(hw_tree, 1);
    tree->options = *options;
    tree->sources = g_ptr_array_new_with_free_func((GDestroyNotify)hw_source_free);
    return tree;
}

void hw_tree_free(hw_tree *tree) {
    g_ptr_array_unref(tree->sources);
    g_free(tree);
}

static hw_source *enlist(hw_tree *tree, hw_source *source) {
    source->number = tree->sources->len;
    g_ptr_array_add(tree->sources, source);
    return source;
}

hw_source *hw_tree_keep(hw_tree *tree, const char *name, char *text, size_t size) {
    return enlist(tree, tree->whole ? hw_tree_keep(tree->whole, name, text, size)
                                    : hw_source_new(name, text, size, &tree->options));
}

hw_source *hw_tree_add(hw_tree *tree, const char *name, char *text, size_t size) {
    hw_source *source = hw_tree_keep(tree, name, text, size);
    hw_overlay_text(source);
    return source;
}

hw_tree *hw_tree_part(hw_tree *whole, const GPtrArray *sources, int jobs) {
    hw_tree *part = g_new(hw_tree, 1);
    *part = (hw_tree){whole->options, whole, g_ptr_array_new(), .total = whole->sources->len};
    part->options.jobs = jobs;
    for (guint i = 0; i < sources->len; i++)
        enlist(part, sources->pdata[i]);
    return part;
}

bool hw_tree_has(const hw_tree *tree, const hw_source *source) {
    return source->number < tree->sources->len && tree->sources->pdata[source->number] == source;
}

static void advance(const hw_tree *tree, const char *phase) {
    if (tree->options.progress)
        tree->options.progress(phase, tree->whole ? tree->total : tree->sources->len);
}

static void scan(hw_source *source, const GArray *lexed) {
    if (!lexed || !hw_structure(source, lexed))
        return;
    hw_overlay_includes(source);
    hw_mark_branches(source);
    hw_note_torch(source);
    if (source->has_names)
        hw_find_declarations(source);
    hw_find_pasters(source);
    hw_find_vector_aliases(source);
    hw_find_aggregates(source);
    hw_find_operators(source);
    hw_find_namesakes(source);
    hw_note_libraries(source);
    if (source->libraries & HW_LIBRARY_DEVICE) {
        hw_find_classes(source);
        hw_find_function_templates(source);
        hw_note_own_atomics(source);
    }
    hw_note_statuses(source);
    hw_note_status_overloads(source);
}

// Part by part, reading and porting take turns, and only porting is shown.
static void scan_source(hw_source *source, const GArray *lexed, void *tree) {
    scan(source, lexed);
    if (!((hw_tree *)tree)->whole)
        advance(tree, "reading");
}

static void scan_batch(void *sources, void *tree) {
    hw_lex_each(sources, scan_source, tree);
}

// Batches are made smaller, within reason, to give every thread one.
void hw_tree_scan(hw_tree *tree) {
    size_t total = 0, filled = 0;
    for (guint i = tree->scanned; i < tree->sources->len; i++)
        total += ((hw_source *)tree->sources->pdata[i])->size;
    size_t size =
        CLAMP(total / MAX(tree->options.jobs, 1) + 1, HW_BATCH_SIZE / 4, (size_t)2 * HW_BATCH_SIZE);
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (; tree->scanned < tree->sources->len; tree->scanned++) {
        hw_source *source = tree->sources->pdata[tree->scanned];
        if (!batches->len || filled >= size) {
            g_ptr_array_add(batches, g_ptr_array_new());
            filled = 0;
        }
        g_ptr_array_add(batches->pdata[batches->len - 1], source);
        filled += source->size;
    }
    hw_parallel_for(batches, tree->options.jobs, scan_batch, tree);
}

// The facts that depend on what other files declare.
static void note_unit_facts(void *data, void *unused G_GNUC_UNUSED) {
    hw_source *source = data;
    if (!source->tokens)
        return;
    hw_note_carries(source);
    if (source->has_native_code)
        hw_note_native_width(source);
    hw_note_lost_errors(source);
}

static void mark_own_names(void *source, void *unused G_GNUC_UNUSED) {
    if (((hw_source *)source)->has_names)
        hw_mark_own_names(source);
}

static void port_syntax(hw_source *source) {
    hw_port_launch_syntax(source);
    hw_port_vector_braces(source);
    hw_port_conversions(source);
    hw_port_shifts(source);
    hw_port_layouts(source);
    hw_port_fragments(source);
    hw_port_images(source);
    hw_port_language(source);
    hw_port_relocatable_variables(source);
    if (source->options->is_module)
        hw_export_device_variables(source);
    hw_port_assembly(source);
    hw_port_operators(source);
    hw_port_overloads(source);
    hw_port_status_overloads(source);
    hw_port_specializations(source);
    hw_port_classes(source);
    hw_port_constants(source);
    hw_port_open_cub(source);
    hw_port_entry_types(source);
    hw_port_last_error(source);
    hw_report_limits(source);
}

// hw_port_names renames whatever the rules before it have not marked as theirs.
static void port_names(hw_source *source) {
    hw_show_device_functions(source);
    hw_port_switched_guards(source);
    hw_avoid_captures(source);
    hw_port_warps(source);
    hw_port_names(source);
    if (source->support & HW_SUPPORT_ENTRIES)
        hw_list_entries(source);
}

static void apply_rules(void *source, void *tree) {
    hw_source *s = source;
    if (s->tokens && !hw_overlay_rules(s)) {
        hw_port_includes(s);
        port_syntax(s);
        if (s->has_names || s->unit_libraries & HW_LIBRARY_DEVICE)
            hw_port_variables(s);
        if (s->unit_libraries & HW_LIBRARY_RENUMBERED)
            hw_port_enumerations(s);
        if (s->unit_libraries & HW_LIBRARY_HIP_PROPERTIES)
            hw_port_properties(s);
        if (s->has_names)
            port_names(s);
        if (s->has_native_code)
            hw_stop_switched_widths(s);
        hw_port_statuses(s);
        hw_excuse_switched_off(s);
        s->support = hw_support_for(s->support, s->options->rocm);
        hw_drop_present_support(s);
    }
    advance(tree, "porting");
}

static void write_port(void *source, void *unused G_GNUC_UNUSED) {
    hw_write_port(source);
    hw_overlay_port(source);
}

void hw_tree_port(hw_tree *tree) {
    int jobs = tree->options.jobs;
    hw_tree_scan(tree);
    hw_link_sources(tree->sources);
    hw_hoist_namesakes(tree->sources);
    hw_parallel_for(tree->sources, jobs, note_unit_facts, NULL);
    hw_spread_libraries(tree->sources);
    hw_parallel_for(tree->sources, jobs, mark_own_names, NULL);
    hw_port_pastes(tree->sources);
    hw_port_lockstep(tree->sources);
    hw_port_launch_limits(tree->sources);
    hw_parallel_for(tree->sources, jobs, apply_rules, tree);
    hw_hoist_support(tree->sources);
    hw_parallel_for(tree->sources, jobs, write_port, NULL);
}
