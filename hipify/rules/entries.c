// cuGetProcAddress takes a function's name as a string. The port lists the counterparts of those
// that its unit names.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

// The function that takes the same registers as CUDA's, or NULL.
static const char *counterpart(const hw_name *name, hw_bits *support) {
    const hw_call_form *form = name->calls;
    *support = form ? form->support : name->support;
    if (!form)
        return name->hip;
    int count = 0;
    for (const char *const *t = form->templates; *t; t++) {
        const char *dollar = strchr(*t, '$');
        if (!dollar || g_ascii_strtoll(dollar + 1, NULL, 10) != ++count || !strchr("($", **t))
            return NULL;
    }
    return count == form->arguments && !form[1].arguments ? form->function : NULL;
}

static const hw_name *function_at(const hw_token *token) {
    g_autofree char *text = g_str_has_prefix(token->text, "\"cu")
                                ? g_strndup(token->text + 1, token->length - 2)
                                : NULL;
    const hw_name *name = &hw_names[text ? hw_name_of(text) : token->name];
    return name->library & HW_LIBRARY_DRIVER && g_str_has_prefix(name->cuda, "cu") &&
                   g_ascii_isupper(name->cuda[2]) && name->kind != HW_TYPE && name->hip &&
                   !hw_is(token + 1, "(") && !(token->flags & HW_DEAD)
               ? name
               : NULL;
}

static void list_entry(hw_source *source, GHashTable *listed, const hw_token *token) {
    const hw_name *name = function_at(token);
    hw_bits support;
    const char *hip = name ? counterpart(name, &support) : NULL;
    if (!hip || support & HW_SUPPORT_ENTRIES || !g_hash_table_add(listed, (void *)name))
        return;
    g_string_append_printf(hw_definitions(source), " %s(\"%s\", %s)",
                           support ? "HW_OURS" : "HW_HIPS", name->cuda, hip);
    source->support |= support;
}

void hw_list_entries(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    const GPtrArray *files = hw_files_of(&unit);
    g_string_append(hw_definitions(source), "#undef HW_ENTRIES\n#define HW_ENTRIES");
    for (guint i = 0; i < files->len; i++) {
        const hw_source *file = files->pdata[i];
        HW_EACH_OF (string, file, "\"")
            list_entry(source, listed, string);
        HW_EACH_NAMED (token, file)
            list_entry(source, listed, token);
    }
    g_string_append_c(hw_definitions(source), '\n');
}

// The driver's function in `PFN_cuInit`, `PFN_cuInit_v2000` or `PFN_cuMemcpy_v7000_ptds`.
static const hw_name *function_of_type(const char *type) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^PFN_(cu\\w+?)(?:_v\\d+)?(?:_pt[ds][sz])?$", type, G_REGEX_RAW, 0);
    const hw_name *name = &hw_names[parts[1] ? hw_name_of(parts[1]) : 0];
    return name->library & HW_LIBRARY_DRIVER ? name : NULL;
}

bool hw_declare_entry_type(hw_source *source, const char *original, const char *spelling) {
    const hw_name *name =
        source->unit_libraries & HW_LIBRARY_ENTRY_TYPES && g_str_has_prefix(original, "PFN_cu")
            ? function_of_type(original)
            : NULL;
    if (!name)
        return false;
    hw_bits support = 0;
    const char *hip = name->hip ? counterpart(name, &support) : NULL;
    g_autofree char *line = hip ? g_strdup_printf("typedef __typeof__(%s) *%s;\n", hip, spelling)
                                : g_strdup_printf("HW_NO_ENTRY(%s);\n", spelling);
    if (!strstr(hw_definitions(source)->str, line))
        g_string_append(hw_definitions(source), line);
    source->support |= (hip ? support : 0) | HW_SUPPORT_ENTRIES;
    return true;
}

void hw_port_entry_types(hw_source *source) {
    if (source->unit_libraries & HW_LIBRARY_ENTRY_TYPES)
        HW_EACH_TOKEN (token, source)
            if (token->kind == HW_IDENTIFIER && g_str_has_prefix(token->text, "PFN_cu") &&
                !(token->flags & HW_DEAD) && !hw_is(token + 1, "##")) {
                g_autofree char *type = hw_spelling(token);
                hw_declare_entry_type(source, type, type);
            }
}
