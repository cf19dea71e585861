// Where ## makes a CUDA name, its pieces are respelled so that they make the counterpart. A piece
// in a macro's body serves every use of the macro, so each use is checked afterwards.
#include "hipify/core/pastes.h"

#include "hipify/rules/rules.h"

// A token → the text that it gets.
typedef GHashTable spellings;

static char *spelling_in_port(spellings *chosen, const hw_piece *piece) {
    const char *text = g_hash_table_lookup(chosen, piece->token);
    const char *hip = hw_names[piece->token->name].hip;
    if (!text && !piece->is_free && !(piece->token->flags & HW_OWN))
        text = hip;
    return text ? g_strdup(text) : hw_spelling(piece->token);
}

// The pieces from `first` up to `stop`, as the port has them or, without `chosen`, as they are.
static char *joined(spellings *chosen, const hw_paste *paste, int first, int stop) {
    GString *name = g_string_new(NULL);
    for (const hw_piece *piece = paste->pieces + first; piece < paste->pieces + stop; piece++) {
        g_autofree char *text =
            chosen ? spelling_in_port(chosen, piece) : hw_spelling(piece->token);
        g_string_append(name, piece->parameter < 0 ? text : "*");
    }
    return g_string_free(name, false);
}

static void choose(spellings *chosen, const hw_piece *piece, char *text) {
    g_hash_table_insert(chosen, piece->token, text);
    piece->token->flags |= HW_OWN;
    if (!hw_is(piece->token, text))
        hw_replace(piece->source, piece->token, text);
}

// Respells piece `i` alone so that the paste gives `target`, if that is possible.
static bool fit(spellings *chosen, const hw_paste *paste, int i, const char *target) {
    const hw_piece *piece = &paste->pieces[i];
    g_autofree char *before = joined(chosen, paste, 0, i);
    g_autofree char *after = joined(chosen, paste, i + 1, paste->count);
    size_t fixed = strlen(before) + strlen(after);
    if (!piece->is_free || g_hash_table_contains(chosen, piece->token) || fixed >= strlen(target) ||
        !g_str_has_prefix(target, before) || !g_str_has_suffix(target, after))
        return false;
    choose(chosen, piece, g_strndup(target + strlen(before), strlen(target) - fixed));
    return true;
}

// What HIP makes of the start of a name, or NULL if it is not the start of one of CUDA's.
static char *ported_prefix(const hw_token *token) {
    static const char *const prefixes[][2] = {
        {"cudnn", "miopen"}, {"cuda", "hip"},     {"cu", "hip"},       {"CUDA", "HIP"},
        {"CU", "HIP"},       {"nvrtc", "hiprtc"}, {"NVRTC", "HIPRTC"}, {"make_cu", "make_hip"},
    };
    g_autofree char *text = hw_spelling(token);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(text, prefixes[i][0]))
            return g_strconcat(prefixes[i][1], text + strlen(prefixes[i][0]), NULL);
    return NULL;
}

static bool makes(spellings *chosen, const hw_paste *paste, const char *name) {
    g_autofree char *made = joined(chosen, paste, 0, paste->count);
    return g_str_equal(made, name);
}

// The first piece takes HIP's prefix; if the rest differs as well, one more piece absorbs that.
static void respell(spellings *chosen, const hw_paste *paste, const char *target) {
    const hw_piece *first = paste->pieces;
    g_autofree char *prefix = ported_prefix(first->token);
    if (prefix && first->is_free && !g_hash_table_contains(chosen, first->token)) {
        if (fit(chosen, paste, 0, target))
            return;
        choose(chosen, first,
               g_str_has_prefix(target, prefix) ? g_steal_pointer(&prefix) : g_strndup(target, 3));
    }
    for (int i = 0; i < paste->count && !makes(chosen, paste, target); i++)
        if (!(paste->pieces[i].token->flags & HW_IN_DIRECTIVE))
            fit(chosen, paste, i, target);
    for (int i = 0; i < paste->count && !makes(chosen, paste, target); i++)
        fit(chosen, paste, i, target);
}

static bool is_open(const hw_paste *paste) {
    for (int i = 0; i < paste->count; i++)
        if (paste->pieces[i].parameter >= 0)
            return true;
    return false;
}

static const hw_name *name_made_by(const hw_paste *paste) {
    g_autofree char *made = joined(NULL, paste, 0, paste->count);
    const hw_name *name = hw_name_for(&hw_names[hw_name_of(made)], paste->source->options->rocm);
    return name->cuda && name->kind < HW_NAMESPACE ? name : NULL;
}

// With no use to go by, the prefix is ported if the pattern can make a CUDA name.
static void port_open_paste(spellings *chosen, const hw_paste *paste) {
    const hw_piece *first = paste->pieces;
    g_autofree char *prefix = first->parameter < 0 ? ported_prefix(first->token) : NULL;
    if (!prefix || g_hash_table_contains(chosen, first->token))
        return;
    g_autofree char *pattern = joined(NULL, paste, 0, paste->count);
    g_autoptr(GPatternSpec) spec = g_pattern_spec_new(pattern);
    for (size_t i = 1; i < hw_name_count; i++)
        if (hw_names[i].hip && g_pattern_spec_match_string(spec, hw_names[i].cuda) &&
            g_str_has_prefix(hw_names[i].hip, prefix)) {
            hw_report(paste->source, paste->at, HW_WARNING, HW_PASTE_UNSEEN,
                      "translate the macro together with its uses",
                      "no use of this macro is known, so '%s' was taken for CUDA's", pattern);
            choose(chosen, first, g_steal_pointer(&prefix));
            return;
        }
}

static void check(spellings *chosen, const hw_paste *paste) {
    const hw_name *name = name_made_by(paste);
    if (name && !hw_use_name(paste->source, paste->at, name))
        return;
    g_autofree char *original = joined(NULL, paste, 0, paste->count);
    g_autofree char *made = joined(chosen, paste, 0, paste->count);
    if (hw_declare_entry_type(paste->source, original, made))
        return;
    const char *advice = "write the name out";
    if (name && !g_str_equal(made, name->hip))
        hw_report(paste->source, paste->at, HW_ERROR, HW_PASTED_NAME, advice,
                  "this makes '%s', which must become '%s'", original, name->hip);
    else if (name && name->calls)
        hw_report(paste->source, paste->at,
                  hw_converts_arguments(paste->source, name) ? HW_ERROR : HW_WARNING, HW_CALL_FORM,
                  advice, "this makes '%s', some calls of which differ in HIP", original);
    else if (!name && !g_str_equal(made, original))
        hw_report(paste->source, paste->at, HW_WARNING, HW_PASTE_UNSEEN, advice,
                  "this made '%s', and makes '%s' in the port", original, made);
}

void hw_port_pastes(GPtrArray *sources) {
    g_autoptr(GArray) pastes = hw_follow_pastes(sources);
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    HW_EACH (hw_paste, paste, pastes) {
        const hw_name *name = is_open(paste) ? NULL : name_made_by(paste);
        if (name && name->hip)
            respell(chosen, paste, name->hip);
        // A token that is only pasted is no name by itself.
        for (int i = 0; i < paste->count; i++)
            paste->pieces[i].token->flags |= paste->pieces[i].is_free ? HW_OWN : 0;
    }
    HW_EACH (hw_paste, paste, pastes)
        if (is_open(paste))
            port_open_paste(chosen, paste);
    HW_EACH (hw_paste, paste, pastes)
        if (!is_open(paste))
            check(chosen, paste);
}
