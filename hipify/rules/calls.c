// Rewrites a call by a form of calls.tsv. Arguments stay where they are whenever they can, so that
// comments, line breaks and the edits inside them survive.
#include "hipify/core/call_macros.h"
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

#include <stdlib.h>

typedef struct {
    const hw_token *function;
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count;
} call;

// The index of the CUDA argument that a template uses, or -1.
static int argument_of(const char *template) {
    const char *dollar = strchr(template, '$');
    return dollar ? (int)strtol(dollar + 1, NULL, 10) - 1 : -1;
}

static bool is_kept(const hw_call_form *form, int argument) {
    for (const char *const *template = form->templates; *template; template++)
        if (argument_of(*template) == argument)
            return true;
    return false;
}

static bool is_null(hw_range argument) {
    return argument.first == argument.last && hw_is_one_of(argument.first, "NULL nullptr 0");
}

// Arguments that come from a variadic macro, or differ between #if branches, cannot be counted.
static bool is_countable(const hw_source *source, const hw_token *open) {
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (hw_is_one_of(t, "__VA_ARGS__ ..."))
            return false;
    return !hw_has_directive_inside(source, open);
}

static const hw_call_form *form_for(const hw_source *source, const call *c) {
    for (const hw_call_form *form = hw_names[c->function->name].calls; form->arguments; form++)
        if (form->arguments == c->count && hw_form_applies(form, source->unit_libraries))
            return form;
    return NULL;
}

static void drop_arguments(hw_source *source, const call *c, const hw_call_form *form) {
    for (int i = 1; i < c->count; i++) {
        hw_range argument = c->arguments[i];
        if (is_kept(form, i))
            continue;
        const char *next = hw_end(argument.last + 1) + strspn(hw_end(argument.last + 1), " ");
        if (is_null(argument) && i + 1 < c->count)
            hw_edit(source, c->function, argument.first->text, next, "");
        else if (is_null(argument))
            hw_edit(source, c->function, argument.first[-1].text, hw_end(argument.last), "");
        else
            hw_report(source, argument.first, HW_ERROR, HW_CALL_FORM,
                      "pass a null pointer, and do without what it stands for",
                      "'%s' has no parameter for this argument", form->function);
    }
}

static void fill_slot(hw_source *source, hw_range slot, hw_range content, const char *template) {
    const char *dollar = strchr(template, '$');
    const char *suffix = dollar + 1 + strspn(dollar + 1, "0123456789");
    g_autofree char *prefix = g_strndup(template, dollar - template);
    if (*prefix)
        hw_insert_before(source, slot.first, prefix);
    if (slot.first != content.first)
        hw_move(source, slot, content);
    if (*suffix)
        hw_insert_after(source, slot.last, suffix);
}

// The arguments that are kept give the slots, in order; constants go between them.
static void rewrite(hw_source *source, const call *c, const hw_call_form *form) {
    int slot = -1;
    for (const char *const *template = form->templates; *template; template++) {
        int argument = argument_of(*template);
        if (argument < 0) {
            g_autofree char *text = g_strconcat(", ", *template, NULL);
            hw_insert_after(source, c->arguments[MAX(slot, 0)].last, text);
            continue;
        }
        while (!is_kept(form, ++slot))
            ;
        fill_slot(source, c->arguments[slot], c->arguments[argument], *template);
    }
    drop_arguments(source, c, form);
    hw_replace_range(source, (hw_range){c->function, c->arguments[0].first - 2}, form->function);
    hw_need_support(source, c->function, form->support);
}

// The preprocessor also splits at the commas of a template.
static bool is_counted_right(const hw_token *open) {
    hw_range parts[HW_MAX_ARGUMENTS];
    return hw_is(open, "(") &&
           hw_split_arguments(open, parts, true) == hw_split_arguments(open, parts, false);
}

// Whether a macro can take the place of the function, wherever the code that names it is expanded.
static bool can_be_macro(hw_source *source, const hw_token *token, bool is_alias) {
    const hw_token *macro = token->flags & HW_IN_DIRECTIVE ? hw_function_at(token).name : NULL;
    g_auto(hw_unit) unit = hw_unit_of(source);
    if (macro)
        HW_EACH (hw_token *, use, hw_uses_of(&unit, macro))
            if (!is_counted_right(*use + 1) && !hw_is(*use - 1, "define") && !hw_is_tested(*use))
                return false;
    return is_alias || is_counted_right(token + 1);
}

bool hw_converts_arguments(const hw_source *source, const hw_name *function) {
    for (const hw_call_form *form = function->calls; form->arguments; form++)
        if (form->support && hw_form_applies(form, source->unit_libraries))
            return true;
    return false;
}

// Has the preprocessor choose the form, where it alone sees the arguments.
static bool call_by_count(hw_source *source, const hw_token *token, bool is_alias) {
    const hw_name *function = &hw_names[token->name];
    bool has_form = false;
    for (const hw_call_form *form = function->calls; form->arguments; form++)
        has_form |= hw_form_applies(form, source->unit_libraries);
    if (!has_form || token->flags & (HW_DEAD | HW_NATIVE) ||
        !(hw_converts_arguments(source, function) || can_be_macro(source, token, is_alias)))
        return false;
    g_autofree char *macro = g_strconcat("hw_", function->cuda, NULL);
    g_autofree char *definition = g_strconcat("#define ", macro, "(", NULL);
    if (!strstr(hw_definitions(source)->str, definition))
        source->support |=
            hw_append_call_macro(hw_definitions(source), macro, function, source->unit_libraries);
    hw_replace(source, token, macro);
    return true;
}

// `CALL(cuMemFree, p)`, where the macro does nothing with the name but call it or quote it.
static bool is_called_by_macro(hw_source *source, const hw_token *token) {
    const hw_token *open = hw_parent(token);
    if (!open || !hw_is_char(token - 1, "(,") || !hw_is_char(token + 1, ",)"))
        return false;
    g_auto(hw_unit) unit = hw_unit_of(source);
    bool is_called = false;
    HW_EACH (hw_function, macro, hw_definitions_of(&unit, open - 1))
        HW_EACH_IN (t, macro->body) {
            int position = macro->is_macro ? hw_parameter_at(&unit, macro, t) : -1;
            if (hw_argument_at(open - 1, position).first != token || hw_is(t - 1, "#"))
                continue;
            if (!hw_is(t + 1, "(") || hw_is_member_access(t) || hw_is(t - 1, "##"))
                return false;
            is_called = true;
        }
    return is_called;
}

bool hw_port_call(hw_source *source, const hw_token *token) {
    const hw_token *open =
        hw_template_close(token + 1) ? hw_template_close(token + 1) + 1 : token + 1;
    call c = {.function = token};
    bool is_alias =
        token->flags & HW_IN_DIRECTIVE && hw_is(token - 2, "define") && open->kind == HW_END;
    if (is_called_by_macro(source, token))
        return call_by_count(source, token, true);
    if (!is_alias &&
        (!hw_is(open, "(") || (c.count = hw_split_arguments(open, c.arguments, false)) < 0))
        return false;
    for (int i = 0; i < c.count; i++)
        if (c.arguments[i].last < c.arguments[i].first)
            return false;
    if (is_alias || !is_countable(source, open))
        return call_by_count(source, token, is_alias);
    const hw_call_form *form = form_for(source, &c);
    if (form)
        rewrite(source, &c, form);
    return form;
}
