#include "hipify/core/unit.h"

#include "hipify/core/declarations.h"

enum { DEEPEST_CALL = 12, MOST_CALLS = 400, FEW_FILES = 32 };

// What that costs, as compared with looking at one token.
enum { READING_OF_CALL = 32 };

typedef struct {
    GArray *all_uses, *uses, *definitions, *calls;
    const hw_token *global; // its first declaration outside of functions
    bool knows_global;
} entry;

static void free_entry(void *data) {
    entry *e = data;
    g_array_unref(e->uses);
    if (e->all_uses)
        g_array_unref(e->all_uses);
    if (e->definitions)
        g_array_unref(e->definitions);
    if (e->calls)
        g_array_unref(e->calls);
    g_free(e);
}

void hw_unit_clear(hw_unit *unit) {
    g_clear_pointer(&unit->files, g_ptr_array_unref);
    g_clear_pointer(&unit->by_address, g_ptr_array_unref);
    g_clear_pointer(&unit->entries, g_hash_table_unref);
    g_clear_pointer(&unit->hidden, g_hash_table_unref);
    g_clear_pointer(&unit->plain_types, g_hash_table_unref);
    g_clear_pointer(&unit->types, g_hash_table_unref);
}

static void add_file(GPtrArray *files, GHashTable *seen, hw_source *file) {
    if (file && file->tokens && g_hash_table_add(seen, file))
        g_ptr_array_add(files, file);
}

const GPtrArray *hw_files_of(hw_unit *unit) {
    if (unit->files)
        return unit->files;
    GPtrArray *files = unit->files = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_file(files, seen, unit->source);
    for (guint i = 0; i < files->len; i++) {
        const GPtrArray *includers = ((hw_source *)files->pdata[i])->includers;
        for (guint k = 0; k < includers->len; k++)
            add_file(files, seen, includers->pdata[k]);
    }
    for (guint i = 0; i < files->len; i++)
        HW_EACH (hw_include, include, ((hw_source *)files->pdata[i])->includes)
            add_file(files, seen, include->target);
    return files;
}

static int compare_files(const void *a, const void *b) {
    const hw_token *one = (*(hw_source *const *)a)->tokens,
                   *other = (*(hw_source *const *)b)->tokens;
    return (one > other) - (one < other);
}

static int compare_with_file(const void *token, const void *element) {
    const hw_source *file = *(hw_source *const *)element;
    return (token >= (void *)file->tokens_end) - (token < (void *)file->tokens);
}

hw_source *hw_file_with(hw_unit *unit, const hw_token *token) {
    if (!compare_with_file(token, (void *)&unit->source))
        return unit->source;
    if (!unit->by_address) {
        unit->by_address = g_ptr_array_copy((GPtrArray *)hw_files_of(unit), NULL, NULL);
        g_ptr_array_sort(unit->by_address, compare_files);
    }
    hw_source **found = bsearch(token, (void *)unit->by_address->pdata, unit->by_address->len,
                                sizeof(void *), compare_with_file);
    return found ? *found : unit->source;
}

const hw_token *hw_use_in(hw_unit *unit, const hw_token *name, hw_range range, bool is_last) {
    const hw_source *file = hw_file_with(unit, range.first);
    const uint8_t *sketches = file->index->sketches, sketch = hw_sketch(name);
    range.last = MIN(range.last, file->tokens_end - 1);
    while (name->kind == HW_IDENTIFIER && range.first <= range.last) {
        const uint8_t *from = sketches + (range.first - file->tokens);
        size_t count = range.last - range.first + 1;
        const uint8_t *found = is_last ? memrchr(from, sketch, count) : memchr(from, sketch, count);
        const hw_token *t = found ? file->tokens + (found - sketches) : NULL;
        unit->work++;
        if (!t || (hw_same(t, name) && !(t->flags & (HW_DEAD | HW_NVIDIA))))
            return t;
        range = is_last ? (hw_range){range.first, t - 1} : (hw_range){t + 1, range.last};
    }
    return NULL;
}

// An identifier → a GPtrArray of the file's tokens that are spelled so. Threads share it.
static GHashTable *concordance_of(hw_source *file) {
    if (g_once_init_enter(&file->concordance)) {
        GHashTable *table = g_hash_table_new_full(hw_token_hash, hw_token_equal, NULL,
                                                  (GDestroyNotify)g_ptr_array_unref);
        HW_EACH_TOKEN (token, file) {
            if (token->kind != HW_IDENTIFIER)
                continue;
            GPtrArray *same = g_hash_table_lookup(table, token);
            if (!same)
                g_hash_table_insert(table, token, same = g_ptr_array_new());
            g_ptr_array_add(same, token);
        }
        g_once_init_leave(&file->concordance, table);
    }
    return file->concordance;
}

static void add_use(GArray *uses, const hw_token *use, uint8_t left_out) {
    if (!(use->flags & left_out))
        g_array_append_val(uses, use);
}

// In a large library the same files are searched for each of the others.
static void add_uses(GArray *uses, hw_source *file, const hw_token *name, bool is_library,
                     uint8_t left_out) {
    if (is_library) {
        const GPtrArray *same = g_hash_table_lookup(concordance_of(file), name);
        for (guint i = 0; same && i < same->len; i++)
            add_use(uses, same->pdata[i], left_out);
        return;
    }
    g_autofree char *word = hw_spelling(name);
    HW_EACH_OF (use, file, word)
        add_use(uses, use, left_out);
}

static GArray *find_uses(hw_unit *unit, const hw_token *name, uint8_t left_out) {
    GArray *uses = g_array_new(false, false, sizeof(hw_token *));
    const GPtrArray *files = hw_files_of(unit);
    unit->work += files->len;
    for (guint i = 0; i < files->len && name->kind == HW_IDENTIFIER; i++)
        if (hw_may_have(files->pdata[i], name))
            add_uses(uses, files->pdata[i], name, files->len > FEW_FILES, left_out);
    return uses;
}

static entry *entry_of(hw_unit *unit, const hw_token *name) {
    if (!unit->entries)
        unit->entries = g_hash_table_new_full(hw_token_hash, hw_token_equal, NULL, free_entry);
    entry *e = g_hash_table_lookup(unit->entries, name);
    if (e)
        return e;
    e = g_new0(entry, 1);
    e->uses = find_uses(unit, name, HW_DEAD | HW_NVIDIA);
    g_hash_table_insert(unit->entries, (void *)name, e);
    return e;
}

const GArray *hw_uses_of(hw_unit *unit, const hw_token *name) {
    const GArray *uses = entry_of(unit, name)->uses;
    unit->work += uses->len;
    return uses;
}

const GArray *hw_all_uses_of(hw_unit *unit, const hw_token *name) {
    entry *e = entry_of(unit, name);
    e->all_uses = e->all_uses ?: find_uses(unit, name, 0);
    unit->work += e->all_uses->len;
    return e->all_uses;
}

// The brace of the function or lambda that is defined under this name, or NULL.
static const hw_token *body_after(const hw_token *name) {
    bool is_lambda = hw_is(name + 1, "=") && hw_is(name + 2, "[");
    if (!is_lambda && !hw_is_char(name + 1, "(<"))
        return NULL;
    const hw_token *t = name + 2 - !is_lambda;
    for (int steps = 0; steps < HW_LONGEST_HEAD && t->kind != HW_END && t->partner >= 0; steps++) {
        if (hw_is_char(t, ";{") && !hw_initializes_member(t))
            break;
        t = hw_next(t);
    }
    return hw_is(t, "{") && t->partner ? t : NULL;
}

const GArray *hw_definitions_of(hw_unit *unit, const hw_token *name) {
    entry *e = entry_of(unit, name);
    if (e->definitions)
        return e->definitions;
    e->definitions = g_array_new(false, false, sizeof(hw_function));
    unit->work += (size_t)READING_OF_CALL * e->uses->len;
    HW_EACH (hw_token *, use, e->uses) {
        const hw_token *open = body_after(*use);
        hw_function function = hw_is(*use - 1, "define") ? hw_macro_named(*use)
                               : open                    ? hw_function_at(open + 1)
                                                         : (hw_function){0};
        if (function.name == *use)
            g_array_append_val(e->definitions, function);
    }
    return e->definitions;
}

static bool says(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                 const hw_frame *frame G_GNUC_UNUSED, const void *words) {
    return hw_is_one_of(token, words);
}

static bool head_says(hw_unit *unit, const hw_function *function, const char *words) {
    const hw_token *open = function->body.first - 1;
    hw_range head = {hw_statement_start(open), function->name ? function->name - 1 : open};
    HW_EACH_IN (t, head) {
        if (hw_is_one_of(t, words))
            return true;
        if (t->kind == HW_IDENTIFIER && t < head.last && hw_is_word(t + 1))
            HW_EACH (hw_function, macro, hw_definitions_of(unit, t))
                if (macro->is_macro && hw_find_through_calls(unit, macro->body, says, words))
                    return true;
    }
    return false;
}

bool hw_is_device_code(hw_unit *unit, const hw_token *token) {
    hw_function function = hw_function_at(token);
    if (!function.body.first || function.is_macro || hw_function_space(token) != HW_HOST_ONLY)
        return function.body.first;
    return head_says(unit, &function, "__device__ __global__");
}

bool hw_is_device_only(hw_unit *unit, const hw_token *token) {
    hw_function function = hw_function_at(token);
    if (!function.body.first || function.is_macro || hw_function_space(token) != HW_HOST_ONLY)
        return hw_function_space(token) >= HW_DEVICE_ONLY;
    return hw_is_device_code(unit, token) && !head_says(unit, &function, "__host__");
}

const hw_token *hw_arguments_of(const hw_token *call) {
    const hw_token *close = hw_template_close(call + 1), *t = (close ? close : call) + 1;
    if (hw_is(t, "[") && hw_is(hw_after_subscripts(call), "(")) {
        t = hw_after_subscripts(call);
    } else if (t->kind == HW_IDENTIFIER || (hw_is(t, ")") && hw_is(call - 1, "*") &&
                                            hw_is(call - 2, "(") && hw_is(t + 1, "("))) {
        t++;
    } else if (hw_opens_launch(t)) {
        while (t->kind != HW_END && !hw_is(t, ";") && !(hw_is(t, "(") && hw_is(t - 1, ">")))
            t = hw_next(t);
    }
    return hw_is_char(t, "({") && t->partner ? t : NULL;
}

static const GArray *calls_named(hw_unit *unit, const hw_token *name) {
    entry *e = entry_of(unit, name);
    if (e->calls)
        return e->calls;
    e->calls = g_array_new(false, false, sizeof(hw_token *));
    unit->work += (size_t)READING_OF_CALL * e->uses->len;
    HW_EACH (hw_token *, use, e->uses)
        if ((hw_arguments_of(*use) || ((*use)[1].kind == HW_IDENTIFIER && hw_is(*use + 2, ";"))) &&
            hw_function_at(*use).body.first)
            g_array_append_val(e->calls, *use);
    return e->calls;
}

// Where files lie in memory varies from run to run.
static int by_place(const void *a, const void *b, void *unit) {
    const hw_token *one = *(hw_token *const *)a, *other = *(hw_token *const *)b;
    return strcmp(hw_file_with(unit, one)->name, hw_file_with(unit, other)->name)
               ?: (one > other) - (one < other);
}

static void add_hidden_calls(hw_unit *unit, const hw_function *function, GArray *calls) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, unit->hidden);
    for (void *call, *targets; g_hash_table_iter_next(&each, &call, &targets);)
        HW_EACH (hw_function, target, (GArray *)targets)
            if (target->body.first == function->body.first)
                g_array_append_val(calls, call);
    g_array_sort_with_data(calls, by_place, unit);
}

bool hw_may_call(hw_unit *unit, const hw_token *call, const hw_function *function) {
    if (hw_is_member_access(call))
        return !function->is_free;
    if (!function->is_method || hw_is(call - 1, "::"))
        return true;
    if (unit->last_call.token != call) {
        const hw_token *body = hw_function_body(call);
        unit->last_call.token = call;
        unit->last_call.is_in_free = body && hw_function_of(body).is_free;
    }
    return !unit->last_call.is_in_free;
}

GArray *hw_calls_of(hw_unit *unit, const hw_function *function) {
    GArray *calls = g_array_new(false, false, sizeof(hw_token *));
    if (unit->hidden)
        add_hidden_calls(unit, function, calls);
    if (!function->name)
        return calls;
    bool is_word = function->is_macro && !function->parameters;
    const GArray *uses =
        is_word ? hw_uses_of(unit, function->name) : calls_named(unit, function->name);
    unit->work += uses->len;
    HW_EACH (hw_token *, use, uses)
        if (!hw_holds(function->body, *use) &&
            (is_word ? hw_function_at(*use).body.first != NULL : hw_may_call(unit, *use, function)))
            g_array_append_val(calls, *use);
    return calls;
}

const hw_token *hw_end_of_scope(const hw_token *declared) {
    const hw_token *open = hw_parent(declared);
    if (!open || hw_is(open, "{"))
        return open ? hw_partner(open) : NULL;
    return hw_is_one_of(open - 1, "for if while") ? hw_statement_at(open - 1).last
                                                  : hw_end_of_owner(open);
}

static bool may_be_declared(const hw_token *name) {
    return hw_is_char(name + 1, ";,=([){:}") &&
           (hw_is_word(name - 1) || hw_is_char(name - 1, "*&,>{}"));
}

static const hw_token *global_declaration(hw_unit *unit, const hw_token *name) {
    entry *e = entry_of(unit, name);
    if (e->knows_global)
        return e->global;
    e->knows_global = true;
    HW_EACH (hw_token *, t, hw_uses_of(unit, name))
        if (may_be_declared(*t) && !((*t)->flags & HW_IN_DIRECTIVE) &&
            !((*t)->parent && !hw_is(hw_parent(*t), "{")) && !hw_in_body(*t) &&
            hw_is_declaration(*t))
            return e->global = *t;
    return NULL;
}

const hw_token *hw_declaration_of(hw_unit *unit, const hw_token *use) {
    if (use->kind != HW_IDENTIFIER)
        return NULL;
    const hw_token *outermost = use;
    while (outermost->parent)
        outermost = hw_parent(outermost);
    hw_range before = {hw_statement_start(outermost), use};
    for (const hw_token *t; (t = hw_use_in(unit, use, before, true)); before.last = t - 1) {
        const hw_token *open = hw_parent(t);
        if (open && may_be_declared(t) && (hw_is(open, "(") || use < open + open->partner) &&
            hw_is_declaration(t) && use <= hw_end_of_scope(t))
            return t;
    }
    return global_declaration(unit, use);
}

int hw_parameter_at(hw_unit *unit, const hw_function *function, const hw_token *use) {
    hw_range parameters[HW_MAX_ARGUMENTS];
    if (!function->parameters || hw_is_member_access(use) ||
        !hw_mentions(hw_inside(function->parameters), use))
        return -1;
    const hw_token *declared = function->is_macro ? NULL : hw_declaration_of(unit, use);
    int count = hw_split_arguments(function->parameters, parameters, function->is_macro);
    for (int i = 0; i < count; i++)
        if (function->is_macro ? hw_same(parameters[i].first, use)
                               : hw_holds(parameters[i], declared))
            return i;
    return -1;
}

hw_range hw_argument_at(const hw_token *call, int position) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    const hw_token *open = hw_arguments_of(call);
    return open && position >= 0 && position < hw_split_arguments(open, arguments, false)
               ? arguments[position]
               : (hw_range){0};
}

typedef struct {
    hw_unit *unit;
    hw_test *test;
    const void *data;
    int calls_left;
} search;

static bool is_running(const hw_frame *frame, const hw_function *function) {
    for (int depth = 0; frame; frame = frame->caller)
        if (frame->function.body.first == function->body.first || ++depth == DEEPEST_CALL)
            return true;
    return false;
}

static const hw_token *find(search *s, hw_range range, const hw_frame *frame);

static bool enter(search *s, const hw_function *callee, const hw_token *call,
                  const hw_frame *frame) {
    if (s->calls_left <= 0 || is_running(frame, callee))
        return false;
    s->calls_left--;
    return find(s, callee->body, &(hw_frame){*callee, call, frame});
}

static const hw_token *find(search *s, hw_range range, const hw_frame *frame) {
    HW_EACH_IN (t, range) {
        if (t->flags & (HW_DEAD | HW_NVIDIA))
            continue;
        s->unit->work++;
        if (hw_is_exhausted(s->unit))
            break;
        if (s->test(s->unit, t, frame, s->data))
            return t;
        if (t->kind != HW_IDENTIFIER)
            continue;
        const GArray *hidden = s->unit->hidden ? g_hash_table_lookup(s->unit->hidden, t) : NULL;
        for (guint i = 0; hidden && i < hidden->len; i++) {
            const hw_function *callee = &g_array_index(hidden, hw_function, i);
            if (enter(s, callee, t, frame))
                return t;
        }
        bool stands_alone = (t == range.first || hw_is_char(t - 1, ";{})")) &&
                            (t == range.last || hw_is(t + 1, ";"));
        if (s->calls_left <= 0 || (!stands_alone && (t->name || !hw_arguments_of(t))))
            continue;
        HW_EACH (hw_function, callee, hw_definitions_of(s->unit, t))
            if (!callee->is_kernel && (callee->is_macro || hw_arguments_of(t)) &&
                hw_may_call(s->unit, t, callee) && enter(s, callee, t, frame))
                return t;
    }
    return NULL;
}

const hw_token *hw_find_through_calls(hw_unit *unit, hw_range range, hw_test *test,
                                      const void *data) {
    return find(&(search){unit, test, data, MOST_CALLS}, range, NULL);
}
