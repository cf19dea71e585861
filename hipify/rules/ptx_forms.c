#include "hipify/rules/ptx_forms.h"

#include "base/texts.h"
#include "hipify/core/literals.h"

enum { MOST_FORMS = 1024, LONGEST_PIECE = 40 };

static void clear_form(void *data) {
    hw_ptx_form *form = data;
    g_free(form->ptx);
    g_free(form->condition);
}

static GArray *new_forms(void) {
    GArray *forms = g_array_new(false, false, sizeof(hw_ptx_form));
    g_array_set_clear_func(forms, clear_form);
    return forms;
}

static char *equals(const char *variable, const char *text) {
    g_autofree char *escaped = g_strescape(text, NULL);
    return g_strdup_printf("!__builtin_strcmp(%s, \"%s\")", variable, escaped);
}

// What a "C" operand may hold: the short strings of the file that could be modifiers.
static GPtrArray *pieces_of(const hw_source *source) {
    GPtrArray *pieces = hw_texts_new();
    hw_add(pieces, "");
    HW_EACH_OF (token, source, "\"") {
        g_autoptr(GString) text = g_string_new(NULL);
        if (hw_is_string(token) && token->length <= LONGEST_PIECE && !hw_is(token + 1, "("))
            hw_append_literal(text, token);
        if (g_regex_match_simple("^[.\\w:]+\\z", text->str, G_REGEX_RAW, 0) &&
            !hw_has_text(pieces, text->str) && pieces->len < HW_MAX_TEXTS)
            hw_add(pieces, text->str);
    }
    return pieces;
}

// Takes `forms`, and returns them with each value that the operand may put into a name.
static GArray *with_operand(GArray *forms, const hw_source *source, int number, bool is_text) {
    g_autofree char *pattern =
        g_strdup_printf("%s%%%d(?!\\d)", is_text ? "" : "(?<=[a-zA-Z:])", number);
    g_autofree char *variable = g_strdup_printf("hw_%d", number);
    g_autoptr(GRegex) use = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) values = is_text ? pieces_of(source) : hw_texts_new();
    for (int value = 1; !is_text && value <= 256; value *= 2)
        hw_add_printf(values, "%d", value);
    GArray *all = new_forms();
    HW_EACH (hw_ptx_form, form, forms) {
        if (!g_regex_match(use, form->ptx, 0, NULL)) {
            g_array_append_val(all,
                               ((hw_ptx_form){g_strdup(form->ptx), g_strdup(form->condition)}));
            continue;
        }
        HW_EACH_TEXT (value, values) {
            g_autofree char *test =
                is_text ? equals(variable, *value) : g_strdup_printf("%s == %s", variable, *value);
            hw_ptx_form one = {
                g_regex_replace_literal(use, form->ptx, -1, 0, *value, 0, NULL),
                g_strconcat(form->condition, *form->condition ? " && " : "", test, NULL)};
            g_array_append_val(all, one);
        }
    }
    g_array_unref(forms);
    return all;
}

static GPtrArray *texts_of(hw_unit *unit, const hw_asm *s) {
    g_autoptr(GPtrArray) texts = hw_texts_new();
    if (s->is_literal) {
        GString *text = g_string_new(NULL);
        HW_EACH_IN (literal, s->texts[0])
            hw_append_literal(text, literal);
        g_ptr_array_add(texts, g_string_free(text, false));
    }
    for (int i = 0; !s->is_literal && i < s->text_count; i++) {
        GPtrArray *more = hw_possible_texts(unit, s->texts[i]);
        if (!more)
            return NULL;
        g_ptr_array_extend_and_steal(texts, more);
    }
    return g_steal_pointer(&texts);
}

GArray *hw_ptx_forms_of(hw_unit *unit, const hw_asm *s) {
    g_autoptr(GPtrArray) texts = texts_of(unit, s);
    if (!texts)
        return NULL;
    g_autoptr(GArray) forms = new_forms();
    HW_EACH_TEXT (text, texts) {
        g_auto(GStrv) pieces = g_strsplit(*text, "%%", 0);
        hw_ptx_form form = {g_strjoinv("%", pieces),
                            s->is_literal ? g_strdup("") : equals("hw_text", *text)};
        g_array_append_val(forms, form);
    }
    for (int i = s->outputs; i < s->count; i++) {
        const hw_token *constraint = s->operands[i] - 1;
        if (hw_is(constraint, "\"n\"") || hw_is(constraint, "\"C\""))
            forms = with_operand(forms, unit->source, i, constraint->text[1] == 'C');
        if (forms->len > MOST_FORMS)
            return NULL;
    }
    return g_steal_pointer(&forms);
}
