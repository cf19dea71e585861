// nvcc lets a specialization name another execution space than its template. To clang it is then
// the specialization of no template.
#include "hipify/dialect/dialect.h"

// The name of the function that `template <...>` declares outside a class, or NULL.
static const hw_token *function_after(const hw_token *keyword) {
    const hw_token *close = hw_template_close(keyword + 1);
    if (!close || keyword->flags & (HW_NATIVE | HW_DEAD) ||
        !(hw_is_char(keyword - 1, ";{}") || keyword[-1].kind == HW_END ||
          keyword->flags & (HW_STARTS_LINE | HW_IN_DIRECTIVE)))
        return NULL;
    for (const hw_token *t = close + 1;
         t->kind != HW_END && !hw_is_char(t, ";{}=") && !hw_is_one_of(t, "operator template");
         t = hw_next(t)) {
        const hw_token *name = t, *arguments_end = hw_template_close(t + 1);
        t = arguments_end ? arguments_end : t;
        if (name->kind == HW_IDENTIFIER && hw_is(t + 1, "(") && name > close + 1 &&
            !g_str_has_prefix(name->text, "__"))
            return name;
    }
    return NULL;
}

static bool head_has(const hw_token *name, const char *words) {
    for (const hw_token *t = hw_statement_start(name); t < name; t = hw_next(t))
        if (hw_is_one_of(t, words))
            return true;
    return false;
}

static bool is_for_both(const hw_token *name) {
    return head_has(name, "__host__") && head_has(name, "__device__");
}

void hw_find_function_templates(hw_source *source) {
    if (!hw_has_one_of(source, "__device__"))
        return;
    HW_EACH_OF (keyword, source, "template") {
        const hw_token *name = hw_is(keyword + 2, ">") ? NULL : function_after(keyword);
        if (name)
            g_ptr_array_add(source->heads, (void *)name);
    }
}

// An inline function is compiled only for the sides that call it.
void hw_widen_specialization(hw_source *source, const hw_token *name) {
    const hw_token *close = name;
    while (close->kind != HW_END &&
           !(hw_is(close, ">") && hw_is(close - 1, "<") && hw_is(close - 2, "template")))
        close--;
    if (close->kind == HW_END || is_for_both(name))
        return;
    if (!head_has(name, "__host__"))
        hw_insert_after(source, close, " __host__");
    if (!head_has(name, "__device__"))
        hw_insert_after(source, close, " __device__");
    if (!head_has(name, "inline __inline__ __forceinline__ constexpr"))
        hw_insert_after(source, close, " inline");
}

// Whether there are templates of this name, and all are for the device, and for the host or not.
static bool has_templates(const hw_source *source, const hw_token *name, bool for_host) {
    bool is_found = false;
    for (guint i = 0; i < source->related->len; i++) {
        const GPtrArray *heads = ((hw_source *)source->related->pdata[i])->heads;
        for (guint k = 0; k < heads->len; k++) {
            const hw_token *head = heads->pdata[k];
            if (hw_same(head, name) && !(is_found = head_has(head, "__device__") &&
                                                    head_has(head, "__host__") == for_host))
                return false;
        }
    }
    return is_found;
}

// Any other word before the type may be a macro for the specifiers.
static bool has_plain_head(const hw_token *close, const hw_token *name) {
    int words = 0;
    for (const hw_token *t = close + 1; t < name; t = hw_next(t))
        if (hw_template_close(t))
            t = hw_template_close(t);
        else
            words += hw_is_word(t) && !hw_is(t + 1, "::") && !g_str_has_prefix(t->text, "__") &&
                     (t->kind == HW_IDENTIFIER ||
                      hw_is_one_of(t, "void bool char int float double auto"));
    return words <= 1;
}

void hw_drop_own_arguments(hw_source *source, const hw_token *name) {
    const hw_token *close = hw_template_close(name + 1);
    if (!close || !hw_is(close + 1, "(") || hw_is_one_of(name - 1, ":: requires") ||
        !hw_is_char(hw_next(close + 1), "{;") || hw_is_in_class(name))
        return;
    for (const hw_token *t = name + 2; t < close; t += 2)
        if (t->kind != HW_IDENTIFIER || !hw_is_char(t + 1, ",>"))
            return;
    for (const hw_token *t = name + 1; t <= close; t++)
        hw_replace(source, t, "");
}

void hw_port_specializations(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    HW_EACH_OF (keyword, source, "template") {
        const hw_token *name = function_after(keyword);
        if (name && !hw_is(keyword + 2, ">")) {
            hw_drop_own_arguments(source, name);
            continue;
        }
        if (!name || is_for_both(name) || !has_plain_head(keyword + 2, name))
            continue;
        if (has_templates(source, name, true))
            hw_widen_specialization(source, name);
        else if (!head_has(name, "__device__ __host__") && has_templates(source, name, false))
            hw_insert_after(source, keyword + 2, " __device__");
    }
}
