#include "hipify/core/literals.h"

#include "base/texts.h"
#include "hipify/core/branches.h"

enum { DEEPEST_MACRO = 8, MOST_STEPS = 200000 };

typedef struct {
    hw_unit *unit;
    bool lacks_frame; // a parameter was met of a macro whose use is not known
    bool has_too_many;
    int steps;
} expansion;

void hw_append_literal(GString *text, const hw_token *literal) {
    g_autofree char *spelling = hw_spelling(literal);
    size_t length = strlen(spelling);
    if (spelling[0] == 'R' && strchr(spelling, '(')) {
        size_t frame = strchr(spelling, '(') + 1 - spelling;
        g_string_append_len(text, spelling + frame, MAX((gssize)(length - 2 * frame + 1), 0));
        return;
    }
    g_autofree char *inside = g_strndup(spelling + 1, length > 1 ? length - 2 : 0);
    g_autofree char *plain = g_strcompress(inside);
    g_string_append(text, plain);
}

static GPtrArray *only(const char *text) {
    GPtrArray *texts = hw_texts_new();
    hw_add(texts, text);
    return texts;
}

static void add_text(expansion *e, GPtrArray *texts, char *text) {
    bool is_new = !hw_has_text(texts, text);
    e->has_too_many |= is_new && texts->len == HW_MAX_TEXTS;
    if (is_new && texts->len < HW_MAX_TEXTS)
        g_ptr_array_add(texts, text);
    else
        g_free(text);
}

// These two take their arguments over.
static void unite(expansion *e, GPtrArray *texts, GPtrArray *more) {
    HW_EACH_TEXT (text, more)
        add_text(e, texts, g_strdup(*text));
    g_ptr_array_unref(more);
}

static GPtrArray *joined(expansion *e, GPtrArray *starts, GPtrArray *ends) {
    GPtrArray *texts = hw_texts_new();
    HW_EACH_TEXT (start, starts)
        HW_EACH_TEXT (end, ends)
            add_text(e, texts, g_strconcat(*start, *end, NULL));
    g_ptr_array_unref(starts);
    g_ptr_array_unref(ends);
    return texts;
}

// What a parameter stands for; no first token if `token` is none, or its macro's use is not known.
static hw_range argument_for(expansion *e, const hw_token *token, const hw_frame *frame) {
    hw_function macro = frame                            ? frame->function
                        : token->flags & HW_IN_DIRECTIVE ? hw_function_at(token)
                                                         : (hw_function){0};
    int position = macro.is_macro ? hw_parameter_at(e->unit, &macro, token) : -1;
    e->lacks_frame |= position >= 0 && !frame;
    hw_range arguments[HW_MAX_ARGUMENTS];
    return position >= 0 && frame && position < hw_split_arguments(frame->call + 1, arguments, true)
               ? arguments[position]
               : (hw_range){0};
}

// The text that # makes of an argument. One that has come through another macro was expanded there.
static GPtrArray *spelled(expansion *e, hw_range range, const hw_frame *frame, int depth) {
    GPtrArray *texts = only("");
    HW_EACH_IN (t, range) {
        hw_range argument = argument_for(e, t, frame);
        g_autofree char *word = hw_spelling(t);
        if (t > range.first && hw_end(t - 1) != t->text)
            texts = joined(e, texts, only(" "));
        GPtrArray *forms =
            argument.first && frame ? spelled(e, argument, frame->caller, depth + 1) : only(word);
        if (!argument.first && depth && depth < DEEPEST_MACRO && t->kind == HW_IDENTIFIER)
            HW_EACH (hw_function, macro, hw_definitions_of(e->unit, t))
                if (macro->is_macro && !macro->parameters && e->steps++ < MOST_STEPS)
                    unite(e, forms,
                          spelled(e, macro->body, &(hw_frame){*macro, t, frame}, depth + 1));
        texts = joined(e, texts, forms);
    }
    return texts;
}

static GPtrArray *expand(expansion *e, hw_range range, const hw_frame *frame, int depth);

// Moves `*at` to the last token of the piece.
static GPtrArray *expand_piece(expansion *e, const hw_token **at, const hw_frame *frame,
                               int depth) {
    const hw_token *t = *at;
    if (hw_is_string(t)) {
        g_autoptr(GString) text = g_string_new(NULL);
        hw_append_literal(text, t);
        return only(text->str);
    }
    bool is_quoted = hw_is(t, "#");
    *at += is_quoted;
    hw_range argument = argument_for(e, *at, frame);
    if (argument.first)
        return is_quoted ? spelled(e, argument, frame->caller, 0)
                         : expand(e, argument, frame->caller, depth + 1);
    GPtrArray *texts = hw_texts_new();
    bool has_arguments = hw_is(t + 1, "(") && t[1].partner;
    *at = has_arguments ? hw_partner(t + 1) : *at;
    if (t->kind == HW_IDENTIFIER && depth < DEEPEST_MACRO)
        HW_EACH (hw_function, macro, hw_definitions_of(e->unit, t))
            if (macro->is_macro && !macro->parameters == !has_arguments)
                unite(e, texts, expand(e, macro->body, &(hw_frame){*macro, t, frame}, depth + 1));
    return texts;
}

static GPtrArray *expand(expansion *e, hw_range range, const hw_frame *frame, int depth) {
    GPtrArray *texts = only("");
    HW_EACH_IN (t, range) {
        if ((e->has_too_many |= e->steps++ >= MOST_STEPS))
            break;
        texts = joined(e, texts, expand_piece(e, &t, frame, depth));
    }
    return texts;
}

// A range of code, among whose tokens stand the directives from `d` up to `end`.
static GPtrArray *expand_branches(expansion *e, hw_range range, const hw_directive *d,
                                  const hw_directive *end) {
    const hw_source *source = e->unit->source;
    GPtrArray *texts = only("");
    for (; d < end; d++) {
        if (d->kind != HW_IF)
            continue;
        texts = joined(e, texts, expand(e, (hw_range){range.first, d->code - 1}, NULL, 0));
        GPtrArray *branches = hw_texts_new();
        bool has_else = false;
        for (const hw_directive *next; (next = hw_next_branch(source, d)) && next < end; d = next) {
            has_else |= d->kind == HW_ELSE;
            unite(e, branches,
                  expand_branches(e, (hw_range){d->code, next->code - 1}, d + 1, next));
        }
        if (!has_else)
            unite(e, branches, only(""));
        texts = joined(e, texts, branches);
        range.first = d->code;
    }
    return joined(e, texts, expand(e, range, NULL, 0));
}

// `frames` lead outwards from the macro that holds the range. It adds one more where it must.
static void expand_in_uses(expansion *e, hw_range range, hw_frame *frames, int count,
                           GPtrArray *all) {
    e->lacks_frame = false;
    GPtrArray *texts = expand(e, range, count ? frames : NULL, 0);
    if (!e->lacks_frame) {
        unite(e, all, texts);
        return;
    }
    g_ptr_array_unref(texts);
    hw_function macro = hw_function_at(count ? frames[count - 1].call : range.first);
    if (count == DEEPEST_MACRO || !macro.is_macro)
        return;
    if (count)
        frames[count - 1].caller = &frames[count];
    HW_EACH (hw_token *, use, hw_uses_of(e->unit, macro.name))
        if (*use != macro.name && hw_is(*use + 1, "(") && !hw_is(*use - 1, "define") &&
            !e->has_too_many) {
            frames[count] = (hw_frame){macro, *use, NULL};
            expand_in_uses(e, range, frames, count + 1, all);
        }
}

GPtrArray *hw_possible_texts(hw_unit *unit, hw_range range) {
    expansion e = {.unit = unit};
    g_autoptr(GPtrArray) texts = hw_texts_new();
    if (range.first->flags & HW_IN_DIRECTIVE) {
        expand_in_uses(&e, range, (hw_frame[DEEPEST_MACRO]){0}, 0, texts);
    } else {
        const hw_directive *first = hw_directive_after(unit->source, range.first - 1);
        unite(&e, texts,
              expand_branches(&e, range, first, hw_directive_after(unit->source, range.last + 1)));
    }
    return e.has_too_many ? NULL : g_steal_pointer(&texts);
}
