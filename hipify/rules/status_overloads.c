// CUresult and cudaError_t are one type in HIP. Where a function is overloaded on both, the
// driver's overload becomes a template, which gives way, and its arguments get a type that leads
// there.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

// The function whose first parameter has this type, or NULL.
static const hw_token *function_taking(const hw_token *type) {
    const hw_token *open = hw_parent(type);
    bool is_first = open && hw_is(open, "(") && (type == open + 1 || hw_is(open + 1, "const"));
    return is_first && open[-1].kind == HW_IDENTIFIER && hw_declares_global_function(open - 1)
               ? open - 1
               : NULL;
}

// The names of the file's overloads for CUresult.
static GPtrArray *find_overloads(const hw_source *source) {
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(hw_token_hash, hw_token_equal);
    if (!hw_has_one_of(source, "CUresult") || hw_has_suffix(source->name, "c"))
        return found;
    HW_EACH_OF (type, source, "cudaError_t cudaError")
        if (function_taking(type))
            g_hash_table_add(taken, (void *)function_taking(type));
    HW_EACH_OF (type, source, "CUresult")
        if (function_taking(type) && g_hash_table_contains(taken, function_taking(type)))
            g_ptr_array_add(found, (void *)function_taking(type));
    return found;
}

void hw_note_status_overloads(hw_source *source) {
    g_autoptr(GPtrArray) found = find_overloads(source);
    source->libraries |= found->len ? HW_LIBRARY_STATUS_OVERLOADS : 0;
}

static void port_overloads(hw_source *source) {
    g_autoptr(GPtrArray) found = find_overloads(source);
    g_autoptr(GHashTable) done = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (guint i = 0; i < found->len; i++) {
        const hw_token *function = found->pdata[i], *end = function;
        hw_insert_before(source, hw_statement_start(function), "template <class = void> ");
        while (end->kind != HW_END && !hw_is_char(end, ";{"))
            end = hw_next(end);
        g_autofree char *after =
            g_strdup_printf(" HW_DRIVER_OVERLOAD(%.*s)", (int)function->length, function->text);
        if (end->kind != HW_END && g_hash_table_add(done, (void *)function))
            hw_insert_after(source, end + end->partner, after);
        hw_need_support(source, function, HW_SUPPORT_STATUSES);
    }
}

static bool is_overloaded(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                          const hw_frame *frame G_GNUC_UNUSED, const void *names) {
    return g_hash_table_contains((GHashTable *)names, token);
}

// Whether `name`, with what follows it up to `last`, is a CUresult.
static bool is_of_driver(hw_unit *unit, const hw_token *name, const hw_token *last) {
    const hw_name *row = &hw_names[name->flags & HW_OWN ? 0 : name->name];
    if (row->cuda)
        return row->library & HW_LIBRARY_DRIVER &&
               (row->kind == HW_FUNCTION ? last != name
                                         : g_str_has_prefix(row->cuda, "CUDA_ERROR_") ||
                                               hw_is_one_of(name, "CUDA_SUCCESS CUresult"));
    const hw_token *declared = hw_declaration_of(unit, name);
    if (!declared || declared == name || hw_is(declared - 1, "*"))
        return false;
    if (hw_is(declared - 1, "auto") && hw_is(declared + 1, "=") && hw_same(declared, name))
        return declared[2].kind == HW_IDENTIFIER && !hw_same(declared + 2, name) &&
               declared + 2 < name && is_of_driver(unit, declared + 2, hw_next(declared + 3) - 1);
    return hw_is_declared_with(declared, "CUresult");
}

static void port_arguments(hw_unit *unit, const hw_token *callee, GHashTable *names) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(callee + 1, arguments, false);
    for (int i = 0; i < count; i++) {
        hw_range e = arguments[i];
        const hw_token *name = e.last;
        while (name > e.first && name->partner < 0)
            name += name->partner - 1;
        if (e.last < e.first || name->kind != HW_IDENTIFIER ||
            hw_start_of_access(name) != e.first || !is_of_driver(unit, name, e.last) ||
            !hw_find_through_calls(unit, (hw_range){callee, callee}, is_overloaded, names))
            continue;
        hw_wrap(unit->source, e, "hw_of_driver(", ")");
        hw_need_support(unit->source, name, HW_SUPPORT_STATUSES);
    }
}

void hw_port_status_overloads(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_STATUS_OVERLOADS) ||
        !(source->unit_libraries & HW_LIBRARY_DRIVER))
        return;
    port_overloads(source);
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) names = g_hash_table_new(hw_token_hash, hw_token_equal);
    const GPtrArray *files = hw_files_of(&unit);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GPtrArray) found = find_overloads(files->pdata[i]);
        for (guint k = 0; k < found->len; k++)
            g_hash_table_add(names, found->pdata[k]);
    }
    if (g_hash_table_size(names) && source->has_names)
        HW_EACH_TOKEN (t, source)
            if (t->kind == HW_IDENTIFIER && !t->name && hw_is(t + 1, "(") && t[1].partner > 1 &&
                !(t->flags & (HW_DEAD | HW_NATIVE)) && hw_function_at(t).body.first)
                port_arguments(&unit, t, names);
}
