#include "nvcc/outputs.h"

#include "nvcc/environment.h"

char *hw_with_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)length, path, suffix);
}

// Where nvcc puts what -o does not name.
static char *usual_output(const hw_nvcc_plan *plan, const char *source, const char *suffix) {
    g_autofree char *base = g_path_get_basename(source), *name = hw_with_suffix(base, suffix);
    return g_build_filename(plan->output_folder ? plan->output_folder : "", name, NULL);
}

char *hw_output_for(const hw_nvcc_plan *plan, const char *source, const char *suffix) {
    return plan->output ? g_strdup(plan->output) : usual_output(plan, source, suffix);
}

static void append_for_make(GString *out, const char *path) {
    for (const char *at = path; *at; at++)
        g_string_append_printf(out, "%s%c", *at == '$' ? "$" : strchr(" #:", *at) ? "\\" : "", *at);
}

// The files from `first_optional` on may vanish without stopping make.
static GString *rule_for(const hw_nvcc_plan *plan, const char *object, const GPtrArray *files,
                         guint first_optional) {
    GString *rule = g_string_new(plan->dependency_target);
    if (!plan->dependency_target)
        append_for_make(rule, object);
    g_string_append(rule, " :");
    for (guint i = 0; i < files->len; i++)
        append_for_make(g_string_append(rule, i ? " \\\n    " : " "), files->pdata[i]);
    g_string_append_c(rule, '\n');
    for (guint i = first_optional; i < files->len; i++) {
        append_for_make(g_string_append_c(rule, '\n'), files->pdata[i]);
        g_string_append(rule, ":\n");
    }
    return rule;
}

int hw_write_dependencies(const hw_cc_unit *unit) {
    const hw_nvcc_plan *plan = unit->driver->plan;
    g_autoptr(GPtrArray) files = hw_texts_new();
    int status = hw_unit_dependencies(unit, plan->omits_system_headers, false, files);
    if (status != HW_EXIT_OK)
        return status;
    bool is_goal = plan->goal == HW_GOAL_DEPENDENCIES;
    bool has_own_output = !is_goal && plan->sources->len == 1;
    g_autofree char *object =
        (has_own_output ? hw_output_for : usual_output)(plan, unit->path, ".o");
    guint first_setting = files->len;
    g_ptr_array_extend_and_steal(files, hw_settings_files(unit->driver->settings));
    hw_add(files, g_getenv(HW_STAMP_VARIABLE));
    g_autoptr(GString) rule =
        rule_for(plan, object, files, plan->adds_phony_targets ? 1 : first_setting);
    g_autofree char *beside = hw_with_suffix(object, ".d");
    const char *output = plan->dependency_file ? plan->dependency_file
                         : is_goal             ? plan->output
                                               : beside;
    return hw_driver_write(unit->driver, output, rule->str, rule->len);
}
