#include "hipify/core/pastes.h"

#include "hipify/core/syntax.h"

// How many macros a piece may be handed through, and how many pastes one macro may stand for.
enum { MAX_FORWARDING = 4, MAX_PASTES_PER_MACRO = 64, MAX_DEFINITIONS = 4 };

// In a macro of more tokens than this, every parameter is taken to be used as it is, too.
enum { LONGEST_MACRO = 4096 };

// A macro that pastes, by itself or through others, and the file whose ## it ends in.
typedef struct {
    const hw_directive *define;
    hw_source *origin;
    uint64_t quoted; // a bit for each parameter that only becomes a string, once it is used
    bool is_used;
} paster;

typedef struct {
    GHashTable *macros; // a #define → GArray of the pastes that wait for its arguments
    GArray *complete;   // pastes with every piece known
    GArray *forwarders; // pasters found in this round
} survey;

static int parameter_index(const hw_directive *define, const hw_token *token) {
    const hw_token *open = define ? hw_macro_parameters(define) : NULL;
    for (const hw_token *t = open; open && t < hw_partner(open); t += 2)
        if (hw_same(t + 1, token) || (hw_is(t + 1, "...") && hw_is(token, "__VA_ARGS__")))
            return (t - open) / 2;
    return -1;
}

// Whether a parameter appears only beside ##, or as the one argument `passed`.
static bool is_only_pasted(const hw_directive *define, const hw_token *passed) {
    if (define->length > LONGEST_MACRO)
        return false;
    for (const hw_token *t = hw_macro_body(define); t->kind != HW_END; t++)
        if (t != passed && hw_same(t, passed) && !hw_is_one_of(t - 1, "## #") &&
            !hw_is(t + 1, "##"))
            return false;
    return true;
}

// Whether `hash` is a # that quotes a parameter which the macro uses for nothing else.
static bool is_only_quoted(const hw_directive *define, const hw_token *hash) {
    return hw_is(hash, "#") && parameter_index(define, hash + 1) >= 0 &&
           is_only_pasted(define, hash + 1);
}

void hw_find_pasters(hw_source *source) {
    HW_EACH (hw_directive, directive, source->directives) {
        if (directive->kind != HW_DEFINE || directive->hash->flags & HW_OWN)
            continue;
        for (const hw_token *t = hw_macro_body(directive); t->kind != HW_END; t++)
            if ((hw_is(t, "##") && !hw_is(t - 1, ",")) || is_only_quoted(directive, t)) {
                g_ptr_array_add(source->pasters, directive);
                break;
            }
    }
}

static hw_piece piece_in(hw_source *source, const hw_directive *define, const hw_token *token) {
    int parameter = parameter_index(define, token);
    return (hw_piece){source, (hw_token *)token, parameter,
                      parameter < 0 || is_only_pasted(define, token), false};
}

// Files a paste as complete, or under the macro whose arguments it waits for. True if that macro
// had none before.
static bool file_paste(survey *s, const hw_paste *p, const hw_directive *define) {
    bool waits = false;
    for (int i = 0; i < p->count; i++)
        waits |= p->pieces[i].parameter >= 0;
    GArray *list = waits ? g_hash_table_lookup(s->macros, define) : s->complete;
    bool is_new = !list;
    if (is_new)
        g_hash_table_insert(s->macros, (void *)define,
                            list = g_array_new(false, false, sizeof(hw_paste)));
    if (!waits || list->len < MAX_PASTES_PER_MACRO)
        g_array_append_vals(list, p, 1);
    return is_new;
}

static void read_paster(survey *s, hw_source *source, const hw_directive *define) {
    for (const hw_token *t = hw_macro_body(define); t->kind != HW_END; t++) {
        if (!hw_is(t + 1, "##") || !hw_is_word(t))
            continue;
        hw_paste p = {{piece_in(source, define, t)}, 1, .source = source, .at = t};
        for (; hw_is(t + 1, "##") && t[2].kind != HW_END && p.count < HW_MAX_PIECES; t += 2)
            p.pieces[p.count++] = piece_in(source, define, t + 2);
        for (hw_token *word = (hw_token *)p.at; word <= t; word += 2)
            word->flags |= HW_OWN;
        file_paste(s, &p, define);
    }
}

// What a word stands for, if the file defines it as one other word.
static const hw_token *expansion(const hw_source *source, const hw_token *word) {
    HW_EACH (hw_directive, directive, source->directives) {
        const hw_token *name = directive->hash + 2;
        if (name->text > word->text || directive - (hw_directive *)source->directives->data > 1000)
            break;
        if (directive->kind == HW_DEFINE && hw_same(name, word) && hw_is_word(name + 1) &&
            name[2].kind == HW_END && !(name->flags & HW_DEAD))
            return name + 1;
    }
    return word;
}

// Fills in the arguments of the use at `at`, which may itself be in the body of `within`.
static bool substitute(hw_paste *p, hw_source *source, const hw_token *at,
                       const hw_directive *within) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(at + 1, arguments, true), kept = 0;
    for (int i = 0; i < p->count; i++) {
        hw_piece given = p->pieces[i];
        if (given.parameter >= count)
            return false;
        if (given.parameter >= 0) {
            hw_range argument = arguments[given.parameter];
            if (argument.last < argument.first)
                continue;
            if (argument.last > argument.first)
                return false;
            bool was_free = given.is_free;
            const hw_token *token =
                given.is_expanded ? expansion(source, argument.first) : argument.first;
            given = piece_in(source, within, token);
            given.is_expanded = true;
            given.is_free &= was_free;
        }
        p->pieces[kept++] = given;
    }
    p->count = kept;
    p->source = source;
    p->at = at;
    return kept > 0;
}

static uint64_t quoted_parameters(const hw_directive *define) {
    uint64_t quoted = 0;
    for (const hw_token *t = hw_macro_body(define);
         t->kind != HW_END && define->length <= LONGEST_MACRO; t++) {
        int index = is_only_quoted(define, t) ? parameter_index(define, t + 1) : -1;
        if (index >= 0 && index < HW_MAX_ARGUMENTS)
            quoted |= UINT64_C(1) << index;
    }
    return quoted;
}

// An argument that only becomes a string is text, and stays.
static void keep_quoted(paster *macro, const hw_token *use) {
    uint64_t quoted = macro->quoted =
        macro->is_used ? macro->quoted : quoted_parameters(macro->define);
    macro->is_used = true;
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = quoted ? hw_split_arguments(use + 1, arguments, true) : 0;
    for (int i = 0; i < count; i++)
        for (const hw_token *t = arguments[i].first; quoted >> i & 1 && t <= arguments[i].last; t++)
            ((hw_token *)t)->flags |= HW_OWN;
}

// Of a macro that is defined again and again, only the last few definitions before the use count.
static paster *first_relevant(const GArray *pasters, const hw_source *source, const hw_token *use,
                              paster **stop) {
    paster *all = (paster *)pasters->data;
    guint low = MIN(pasters->len, MAX_DEFINITIONS), high = pasters->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (all[middle].origin == source && all[middle].define->hash->text < use->text)
            low = middle + 1;
        else
            high = middle;
    }
    *stop = all + low;
    return *stop - MIN(low, MAX_DEFINITIONS);
}

// The pasters that a file can use.
typedef struct {
    GHashTable *by_name; // → GArray of paster
    bool has_sketch[UINT8_MAX + 1];
} visible_pasters;

static void follow_run(survey *s, hw_source *source, const hw_token *t, const hw_directive *within,
                       const visible_pasters *visible) {
    for (const uint8_t *sketch = source->index->sketches + (t - source->tokens);
         *sketch != HW_END_SKETCH && *sketch; t++, sketch++) {
        bool may_be = visible->has_sketch[*sketch] & (sketch[1] == '(') && t->kind == HW_IDENTIFIER;
        const GArray *pasters = may_be ? g_hash_table_lookup(visible->by_name, t) : NULL;
        if (!pasters)
            continue;
        for (paster *stop, *macro = first_relevant(pasters, source, t, &stop); macro < stop;
             macro++) {
            if (source->has_names)
                keep_quoted(macro, t);
            const GArray *pastes = g_hash_table_lookup(s->macros, macro->define);
            if (!pastes || macro->define == within)
                continue;
            HW_EACH (hw_paste, waiting, pastes) {
                hw_paste p = *waiting;
                if (!substitute(&p, source, t, within))
                    continue;
                waiting->is_used = true;
                if (file_paste(s, &p, within))
                    g_array_append_val(s->forwarders, ((paster){within, macro->origin, 0, false}));
            }
        }
    }
}

static void follow_file(survey *s, hw_source *source) {
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(hw_token_hash, hw_token_equal, NULL, (GDestroyNotify)g_array_unref);
    visible_pasters visible = {by_name, {0}};
    for (guint i = 0; i < source->related->len; i++) {
        hw_source *origin = source->related->pdata[i];
        for (guint k = 0; k < origin->pasters->len; k++) {
            const hw_directive *define = origin->pasters->pdata[k];
            if (define->hash->flags & HW_DEAD || !source->tokens ||
                !hw_may_have(source, define->hash + 2))
                continue;
            GArray *pasters = g_hash_table_lookup(by_name, define->hash + 2);
            if (!pasters)
                g_hash_table_insert(by_name, define->hash + 2,
                                    pasters = g_array_new(false, false, sizeof(paster)));
            g_array_append_val(pasters, ((paster){define, origin, 0, false}));
            visible.has_sketch[hw_sketch(define->hash + 2)] = true;
        }
    }
    if (!g_hash_table_size(by_name))
        return;
    follow_run(s, source, source->tokens, NULL, &visible);
    HW_EACH (hw_directive, directive, source->directives)
        if (directive->kind == HW_DEFINE)
            follow_run(s, source, hw_macro_body(directive), directive, &visible);
}

// Each round follows the uses of the files' pasters, then makes the macros that forward to them
// the pasters of the next.
static void follow_round(survey *s, GPtrArray *sources, GPtrArray *followed) {
    g_array_set_size(s->forwarders, 0);
    for (guint i = 0; i < sources->len; i++)
        follow_file(s, sources->pdata[i]);
    for (guint i = 0; i < sources->len; i++) {
        GPtrArray *pasters = ((hw_source *)sources->pdata[i])->pasters;
        g_ptr_array_extend(followed, pasters, NULL, NULL);
        g_ptr_array_set_size(pasters, 0);
    }
    HW_EACH (paster, macro, s->forwarders)
        g_ptr_array_add(macro->origin->pasters, (void *)macro->define);
}

GArray *hw_follow_pastes(GPtrArray *sources) {
    g_autoptr(GHashTable) macros =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) forwarders = g_array_new(false, false, sizeof(paster));
    g_autoptr(GPtrArray) followed = g_ptr_array_new();
    survey s = {macros, g_array_new(false, false, sizeof(hw_paste)), forwarders};
    for (guint i = 0; i < sources->len; i++) {
        hw_source *source = sources->pdata[i];
        for (guint k = 0; k < source->pasters->len; k++)
            read_paster(&s, source, source->pasters->pdata[k]);
    }
    for (int round = 0; round <= MAX_FORWARDING && (!round || forwarders->len); round++)
        follow_round(&s, sources, followed);
    for (guint i = 0; i < followed->len; i++) {
        const GArray *pastes = g_hash_table_lookup(macros, followed->pdata[i]);
        if (pastes)
            HW_EACH (hw_paste, waiting, pastes)
                if (!waiting->is_used)
                    g_array_append_val(s.complete, *waiting);
    }
    return s.complete;
}
