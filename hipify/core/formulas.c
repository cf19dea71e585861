#include "hipify/core/formulas.h"

enum { MOST_NODES = 160, DEEPEST = 24 };

static const char type_words[] = "int unsigned signed long short char bool float double const "
                                 "volatile size_t uint32_t int32_t uint64_t int64_t uint";

typedef struct {
    hw_formulas *f;
    const hw_frame *frame;
    const hw_token *at, *last;
} reader;

hw_formulas hw_formulas_of(hw_unit *unit) {
    return (hw_formulas){unit, .nodes = g_ptr_array_new_with_free_func(g_free),
                         .open = g_ptr_array_new()};
}

void hw_formulas_clear(hw_formulas *formulas) {
    g_ptr_array_unref(formulas->nodes);
    g_ptr_array_unref(formulas->open);
}

static const hw_node *make(hw_formulas *f, hw_node node) {
    node.varies = node.kind == HW_THREAD || (node.a && node.a->varies) ||
                  (node.b && node.b->varies) || (node.c && node.c->varies);
    bool counts_warps = node.kind == HW_OPERATION && node.a && node.b &&
                        node.a->kind == HW_THREAD && node.sign[0] == '/' &&
                        node.b->kind == HW_TERM && !node.b->term.symbol &&
                        node.b->term.number % 32 == 0;
    node.by_lanes = node.kind == HW_THREAD || (node.a && node.a->by_lanes && !counts_warps) ||
                    (node.b && node.b->by_lanes) || (node.c && node.c->by_lanes);
    node.is_opaque |= node.kind != HW_CHOICE && !strchr("&|", node.sign[1] ? node.sign[1] : ' ') &&
                      ((node.a && node.a->is_opaque) || (node.b && node.b->is_opaque));
    if (!node.varies)
        node = (hw_node){HW_TERM, .term = hw_term_in(&node, 0)};
    f->has_unknown |= node.varies || node.term.symbol;
    g_ptr_array_add(f->nodes, g_memdup2(&node, sizeof node));
    return f->nodes->pdata[f->nodes->len - 1];
}

static bool gives_up(const hw_formulas *f) {
    return f->nodes->len >= f->start + MOST_NODES || (f->wants_number && f->has_unknown);
}

static const hw_node *number(hw_formulas *f, int64_t value) {
    return make(f, (hw_node){HW_TERM, .term = {0, value, true}});
}

static const hw_node *operation(hw_formulas *f, const hw_node *a, const char *sign,
                                const hw_node *b) {
    return make(f, (hw_node){HW_OPERATION, {sign[0], sign[1]}, .a = a, .b = b});
}

// The token tells this unknown from others.
static const hw_node *dependent(hw_formulas *f, const hw_token *token, const hw_node *a,
                                const hw_node *b) {
    return make(f,
                (hw_node){HW_DEPENDENT, .term = {.symbol = hw_token_hash(token)}, .a = a, .b = b});
}

static const hw_node *thread(hw_formulas *f, const char *sign, int64_t operand) {
    return operation(f, make(f, (hw_node){.kind = HW_THREAD}), sign, number(f, operand));
}

static int warp_width(const hw_formulas *f) {
    return f->unit->source->options->native_warp ? 64 : 32;
}

static const hw_node *per_thread(hw_formulas *f, const hw_token *token) {
    return make(f, (hw_node){HW_DEPENDENT, .term = {.symbol = hw_token_hash(token)},
                             .a = make(f, (hw_node){.kind = HW_THREAD}), .is_opaque = true});
}

static const hw_node *per_warp(hw_formulas *f, const hw_token *token) {
    return dependent(f, token, thread(f, "/", warp_width(f)), NULL);
}

static const hw_node *either(hw_formulas *f, const hw_node *a, const hw_node *b) {
    return a ? make(f, (hw_node){HW_EITHER, .a = a, .b = b}) : b;
}

// A block of unknown size is taken to have rows of whole warps.
static const hw_node *coordinate(hw_formulas *f, const hw_token *name) {
    int axis = CLAMP(name[2].text[0] - 'x', 0, 2);
    const int64_t *size = f->block;
    if (hw_is(name, "threadIdx") && size[0]) {
        int64_t step = (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
        return operation(f, thread(f, "/", step), "%", number(f, size[axis]));
    }
    if (hw_is(name, "threadIdx"))
        return axis ? per_warp(f, name + 2) : thread(f, "+", 0);
    if (hw_is(name, "blockDim") && size[0])
        return number(f, size[axis]);
    hw_term term = {hw_token_hash(name) + axis, 0, hw_is(name, "blockDim") && !axis};
    return make(f, (hw_node){HW_TERM, .term = term});
}

static const hw_node *literal(hw_formulas *f, const hw_token *token) {
    g_autofree char *spelling = hw_spelling(token);
    g_autoptr(GString) digits = g_string_new(spelling);
    g_string_replace(digits, "'", "", 0);
    char *end;
    uint64_t value = g_ascii_strtoull(digits->str, &end, 0);
    return g_ascii_isdigit(*spelling) && !end[strspn(end, "uUlL")]
               ? number(f, (int64_t)value)
               : dependent(f, token, NULL, NULL);
}

static const hw_node *size_of(hw_formulas *f, hw_range type) {
    static const char *const sized[] = {"char bool int8_t uint8_t", "short half __half uint16_t",
                                        "int float unsigned int32_t uint32_t",
                                        "double long size_t int64_t uint64_t float2 int2",
                                        "float4 int4 uint4 double2"};
    for (size_t i = 0; i < G_N_ELEMENTS(sized); i++)
        if (hw_is_one_of(type.last, sized[i]) && !hw_is(type.last - 1, "long"))
            return number(f, 1 << i);
    return dependent(f, type.last, NULL, NULL);
}

// The first token of the statement that gives a variable to inline PTX as an output, or NULL.
static const hw_token *assembly_into(const hw_token *use) {
    bool is_output = hw_is(use - 1, "(") && use[-2].kind == HW_LITERAL && use[-2].length > 2 &&
                     strchr("=+", use[-2].text[1]);
    return is_output ? hw_parent(use - 1) : NULL;
}

static bool repeats_before(const hw_token *later, const hw_token *use, const hw_token *declared) {
    hw_level levels[HW_MAX_LEVELS];
    int count = hw_levels_at(hw_function_at(use).body, use, levels);
    for (int i = 0; i < count; i++)
        if (hw_is_loop(levels[i].statement) && hw_holds(levels[i].statement, later) &&
            !hw_holds(hw_parts_of(levels[i].statement.first).body, declared))
            return true;
    return false;
}

// The variable's value, or NULL if it has none yet, after what is done to it at `use`.
static const hw_node *after_change(hw_formulas *f, const hw_node *value, const hw_token *use,
                                   const hw_token *declared, const hw_frame *frame) {
    const hw_token *change = hw_change_of(use), *text = assembly_into(use);
    if (text && memmem(text[1].text, text[1].length, "%laneid", strlen("%laneid")))
        return thread(f, "%", 32);
    if (text || !change || f->wants_number)
        return per_thread(f, use);
    const hw_node *given = hw_is_one_of(change, "++ --")
                               ? number(f, 1)
                               : hw_formula(f, hw_expression_at(change + 1), frame);
    const hw_node *guard = hw_guard_formula(f, use, declared, frame);
    if (value && !guard->varies && change == use + 1 && hw_is(change, "+="))
        return operation(f, value, "+", make(f, (hw_node){HW_MULTIPLE_OF, .a = given}));
    if (!value && guard->kind == HW_TERM && change == use + 1)
        return given;
    return dependent(f, use, value, dependent(f, use, given, guard));
}

// In `&object.member[i]`, the member is taken to be a pointer.
static bool gives_address(const hw_token *use) {
    return hw_is(use - 1, "&") && hw_is_char(use - 2, "(,") &&
           !(hw_is(use + 1, ".") && hw_is(use + 3, "["));
}

static const hw_node *local(hw_formulas *f, const hw_node *value, const hw_token *use,
                            const hw_token *declared, const hw_frame *frame) {
    hw_range scope = {declared + 1, hw_end_of_scope(declared)};
    bool is_pointer = hw_is(declared - 1, "*") || hw_is(declared - 1, "__restrict__");
    HW_EACH_USE_IN (t, f->unit, use, scope) {
        if (hw_is_member_access(t) || t == use)
            continue;
        bool changes = is_pointer ? hw_change_of(t) == t + 1 && !hw_is(t - 1, "*")
                                  : hw_change_of(t) || assembly_into(t) || gives_address(t);
        if (changes && gives_up(f))
            return per_thread(f, use);
        if (changes && hw_declaration_of(f->unit, t) == declared &&
            (t < use || repeats_before(t, use, declared)))
            value = after_change(f, value, t, declared, frame);
    }
    return value ? value : per_thread(f, use);
}

static const hw_node *parameter(hw_formulas *f, const hw_function *function, int position,
                                const hw_token *use, const hw_frame *frame) {
    if (function->is_kernel)
        return dependent(f, use, NULL, NULL);
    if (frame && frame->function.name == function->name) {
        hw_range given = hw_argument_at(frame->call, position);
        if (given.first)
            return hw_formula(f, given, frame->caller);
    }
    const hw_node *value = NULL;
    g_autoptr(GArray) calls = frame ? NULL : hw_calls_of(f->unit, function);
    for (guint i = 0; calls && i < calls->len && !gives_up(f); i++) {
        hw_range given = hw_argument_at(g_array_index(calls, hw_token *, i), position);
        value = given.first ? either(f, value, hw_formula(f, given, NULL)) : value;
    }
    const hw_token *declared = hw_declaration_of(f->unit, use);
    if (gives_up(f))
        return per_thread(f, use);
    if (declared && !function->is_macro && hw_is(declared + 1, "="))
        return either(f, value, hw_formula(f, hw_expression_at(declared + 2), NULL));
    return value ? value : per_thread(f, use);
}

// What the compiler works out is the same in all threads, however long its formula is.
static const hw_node *constant(hw_formulas *f, const hw_token *use, hw_range given) {
    guint before = f->nodes->len;
    const hw_node *value = hw_formula(f, given, NULL);
    if (before < MOST_NODES * DEEPEST)
        f->start = MIN(f->start + f->nodes->len - before, f->nodes->len);
    return value->varies ? dependent(f, use, NULL, NULL) : value;
}

static const hw_node *declared_value(hw_formulas *f, const hw_token *use, const hw_token *declared,
                                     const hw_frame *frame) {
    const hw_token *open = hw_parent(declared);
    hw_range given = hw_is(declared + 1, "=")         ? hw_expression_at(declared + 2)
                     : hw_is_char(declared + 1, "({") ? hw_inside(declared + 1)
                                                      : (hw_range){0};
    bool is_local = hw_in_body(declared) || declared->flags & HW_IN_DIRECTIVE;
    if (hw_is_declared_with(declared, "__shared__"))
        return dependent(f, use, NULL, NULL);
    if (given.first && hw_is_declared_with(declared, "constexpr"))
        return constant(f, use, given);
    if (is_local)
        return local(f, given.first ? hw_formula(f, given, frame) : NULL, use, declared, frame);
    hw_brace kind = open && hw_is(open, "{") ? hw_brace_kind(open) : HW_NAMESPACE_BRACE;
    if (given.first && (kind == HW_ENUM_BRACE || hw_is_declared_with(declared, "const")))
        return hw_formula(f, given, NULL);
    bool is_of_object = kind == HW_CLASS_BRACE && !hw_is_declared_with(declared, "static");
    return is_of_object ? per_thread(f, use) : dependent(f, use, NULL, NULL);
}

static const hw_node *variable(hw_formulas *f, const hw_token *use, const hw_frame *frame) {
    hw_function function = hw_function_at(use);
    int position = hw_parameter_at(f->unit, &function, use);
    const hw_node *value = NULL;
    if (position >= 0 && function.is_macro)
        return parameter(f, &function, position, use, frame);
    HW_EACH (hw_function, macro, hw_definitions_of(f->unit, use))
        if (macro->is_macro && !macro->parameters)
            value = either(f, value, hw_formula(f, macro->body, NULL));
    const hw_token *declared = value ? NULL : hw_declaration_of(f->unit, use);
    if (!declared)
        return value               ? value
               : function.is_macro ? per_thread(f, use)
                                   : dependent(f, use, NULL, NULL);
    if (g_ptr_array_find(f->open, declared, NULL))
        return dependent(f, use, NULL, NULL);
    g_ptr_array_add(f->open, (void *)declared);
    value = position < 0
                ? declared_value(f, use, declared, frame)
                : local(f, parameter(f, &function, position, use, frame), use, declared, frame);
    g_ptr_array_set_size(f->open, (int)f->open->len - 1);
    return value;
}

static const hw_node *result_of(hw_formulas *f, const hw_frame *frame) {
    if (frame->function.is_macro)
        return hw_formula(f, frame->function.body, frame);
    const hw_node *value = NULL;
    HW_EACH_IN (t, frame->function.body) {
        if (!hw_is(t, "return") || gives_up(f))
            continue;
        const hw_node *given = hw_formula(f, hw_expression_at(t + 1), frame);
        const hw_node *guard = hw_guard_formula(f, t, frame->function.body.first, frame);
        value = either(f, value, guard->kind == HW_TERM ? given : dependent(f, t, given, guard));
    }
    return value && !gives_up(f) ? value : per_thread(f, frame->call);
}

static const hw_node *call(hw_formulas *f, const hw_token *name, const hw_token *open,
                           const hw_frame *frame) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, arguments, false);
    if (hw_is(name, "sizeof"))
        return size_of(f, hw_inside(open));
    if (count == 1 && (hw_is_one_of(name, type_words) ||
                       hw_is_one_of(name, "static_cast reinterpret_cast const_cast")))
        return hw_formula(f, arguments[0], frame);
    const hw_node *value = NULL;
    HW_EACH (hw_function, callee, hw_definitions_of(f->unit, name))
        if (!gives_up(f))
            value = either(f, value, result_of(f, &(hw_frame){*callee, name, frame}));
    if (value || gives_up(f))
        return gives_up(f) ? per_thread(f, name) : value;
    if (hw_is_one_of(name, "__lane_id LaneId getLaneId get_sreg_laneid"))
        return thread(f, "%", warp_width(f));
    if (hw_is(name, "__shfl_sync") &&
        (count == 3 ||
         (count == 4 && hw_term_in(hw_formula(f, arguments[3], frame), 0).number == warp_width(f))))
        return dependent(f, name, per_warp(f, name), hw_formula(f, arguments[2], frame));
    if (hw_is_one_of(name, "__ballot_sync __any_sync __all_sync __uni_sync __activemask __ballot "
                           "__any __all __match_all_sync") ||
        g_str_has_prefix(name->text, "__reduce_"))
        return per_warp(f, name);
    if (hw_names[name->name].support == HW_SUPPORT_WARP ||
        hw_is_one_of(name, "atomicAdd atomicSub atomicInc atomicDec atomicCAS atomicExch"))
        return count == 2 && hw_is(arguments[1].first, "0") ? hw_formula(f, arguments[0], frame)
                                                            : per_thread(f, name);
    for (int i = 0; i < count; i++)
        value = dependent(f, name, value, hw_formula(f, arguments[i], frame));
    return value ? value : dependent(f, name, NULL, NULL);
}

// `thread_rank` or `meta_group_rank` of the cooperative group that `group` names or makes.
static const hw_node *rank(hw_formulas *f, const hw_token *group, const hw_token *member) {
    const hw_token *declared = hw_is(group + 1, ".") ? hw_declaration_of(f->unit, group) : NULL;
    hw_range text = {group, member};
    if (declared)
        text = (hw_range){hw_statement_start(declared), hw_expression_at(declared).last};
    const hw_node *value = NULL;
    HW_EACH_IN (t, text) {
        const hw_token *close = hw_template_close(t + 1);
        if (hw_is_one_of(t, "tiled_partition thread_block_tile") && close)
            return operation(f, thread(f, "+", 0), hw_is(member, "thread_rank") ? "%" : "/",
                             hw_formula(f, (hw_range){t + 2, close - 1}, NULL));
        if (hw_is_one_of(t, "this_thread_block thread_block"))
            value = thread(f, "+", 0);
        if (hw_is_one_of(t, "this_grid grid_group"))
            value =
                operation(f, thread(f, "+", 0), "+", make(f, (hw_node){.kind = HW_MULTIPLE_OF}));
    }
    return value ? value : per_thread(f, member);
}

static const hw_node *read_primary(reader *r) {
    const hw_token *t = r->at;
    while (hw_is(t, "::") || (t->kind == HW_IDENTIFIER && hw_is(t + 1, "::")))
        t++;
    const hw_token *close = hw_template_close(t + 1);
    if (close && close < r->last && hw_is(close + 1, "::")) {
        r->at = close + 3;
        return dependent(r->f, close + 2, NULL, NULL);
    }
    const hw_token *open = close && close < r->last ? close + 1 : t + 1;
    r->at = hw_next(t);
    if (hw_is_char(t, "({"))
        return hw_formula(r->f, hw_inside(t), r->frame);
    if (t->kind == HW_LITERAL)
        return literal(r->f, t);
    if (hw_is_one_of(t, "true false nullptr NULL warpSize"))
        return number(r->f, hw_is(t, "warpSize") ? warp_width(r->f) : hw_is(t, "true"));
    if (hw_is_one_of(t, "threadIdx blockIdx blockDim gridDim") && hw_is(t + 1, ".")) {
        r->at = t + 3;
        return coordinate(r->f, t);
    }
    if (hw_is_word(t) && hw_is(open, "(") && open < r->last) {
        r->at = hw_next(open);
        return call(r->f, t, open, r->frame);
    }
    return t->kind == HW_IDENTIFIER ? variable(r->f, t, r->frame) : per_thread(r->f, t);
}

static bool is_constant_member(hw_unit *unit, const hw_token *name) {
    const hw_token *declared = hw_is(name + 1, "(") ? NULL : hw_declaration_of(unit, name);
    return declared && hw_is_in_class(declared) && hw_is(declared + 1, "=") &&
           hw_is_declared_with(declared, "constexpr");
}

static const hw_node *read_postfix(reader *r) {
    const hw_token *first = r->at;
    const hw_node *value = read_primary(r);
    while (r->at <= r->last && hw_is_one_of(r->at, "[ ( . -> ++ --")) {
        const hw_token *t = r->at;
        r->at = hw_is_one_of(t, ". ->") ? t + 2 : hw_next(t);
        if (hw_is_one_of(t + 1, "thread_rank meta_group_rank") && hw_is(t, ".")) {
            value = rank(r->f, first, t + 1);
            r->at = hw_next(t + 2);
        } else if (!t->partner && is_constant_member(r->f->unit, t + 1)) {
            value = dependent(r->f, t + 1, NULL, NULL);
        } else {
            const hw_node *index = t->partner > 1 ? hw_formula(r->f, hw_inside(t), r->frame) : NULL;
            value = dependent(r->f, t->partner ? t : t + 1, value, index);
        }
    }
    return value;
}

static bool is_cast(const hw_token *open) {
    const hw_token *close = hw_partner(open);
    return hw_is(open, "(") && close &&
           (hw_is_char(close - 1, "*&") || hw_is_one_of(close - 1, type_words) ||
            hw_is_word(close + 1) || close[1].kind == HW_LITERAL);
}

static const hw_node *read_unary(reader *r, int depth) {
    const hw_token *t = r->at;
    if (t > r->last || depth > DEEPEST)
        return per_thread(r->f, r->at++);
    if (!hw_is_one_of(t, "! not ~ - + * & ++ --") && !(is_cast(t) && hw_partner(t) < r->last))
        return read_postfix(r);
    r->at = hw_next(t);
    const hw_node *value = read_unary(r, depth + 1);
    return hw_is_one_of(t, "! not") ? operation(r->f, value, "==", number(r->f, 0))
           : hw_is(t, "~")          ? operation(r->f, value, "^", number(r->f, -1))
           : hw_is(t, "-")          ? operation(r->f, number(r->f, 0), "-", value)
           : hw_is_char(t, "(+")    ? value
                                    : dependent(r->f, t, value, NULL);
}

static int precedence(const hw_token *token) {
    static const char *const levels[] = {"|| or", "&& and",    "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (int i = 0; i < (int)G_N_ELEMENTS(levels); i++)
        if (hw_is_one_of(token, levels[i]))
            return i + 1;
    return 0;
}

static const hw_node *read_binary(reader *r, int lowest) {
    const hw_node *value = read_unary(r, 0);
    while (r->at <= r->last && precedence(r->at) >= lowest && !gives_up(r->f)) {
        const hw_token *t = r->at++;
        g_autofree char *sign = hw_spelling(t);
        const hw_node *right = read_binary(r, precedence(t) + 1);
        value = operation(r->f, value,
                          hw_is(t, "or")    ? "||"
                          : hw_is(t, "and") ? "&&"
                                            : sign,
                          right);
    }
    return value;
}

static const hw_node *read_choice(reader *r) {
    const hw_node *value = read_binary(r, 1);
    if (r->at > r->last || !hw_is_char(r->at, "?=") || gives_up(r->f))
        return value;
    if (hw_is(r->at++, "="))
        return read_choice(r);
    const hw_node *chosen = read_choice(r);
    r->at++;
    return make(r->f, (hw_node){HW_CHOICE, .a = value, .b = chosen, .c = read_choice(r)});
}

const hw_node *hw_formula(hw_formulas *formulas, hw_range expression, const hw_frame *frame) {
    if (!expression.first || expression.last < expression.first)
        return number(formulas, 1);
    if (!formulas->open->len)
        formulas->start = formulas->nodes->len;
    if (gives_up(formulas) || formulas->open->len > 2 * DEEPEST)
        return per_thread(formulas, expression.first);
    reader r = {formulas, frame, expression.first, expression.last};
    g_ptr_array_add(formulas->open, NULL);
    const hw_node *value = read_choice(&r);
    g_ptr_array_set_size(formulas->open, (int)formulas->open->len - 1);
    return r.at > r.last ? value : per_thread(formulas, expression.first);
}

static const hw_node *and_also(hw_formulas *f, const hw_node *guard, hw_range condition, bool holds,
                               const hw_frame *frame) {
    const hw_node *value = hw_formula(f, condition, frame);
    if (!holds && value->kind == HW_OPERATION && g_str_equal(value->sign, "!="))
        value = operation(f, value->a, "==", value->b);
    else if (!holds)
        value = operation(f, value, "==", number(f, 0));
    return guard ? operation(f, guard, "&&", value) : value;
}

const hw_node *hw_guard_formula(hw_formulas *formulas, const hw_token *token, const hw_token *from,
                                const hw_frame *frame) {
    hw_level levels[HW_MAX_LEVELS];
    const hw_node *guard = NULL;
    if (formulas->open->len && gives_up(formulas))
        return per_thread(formulas, token);
    int count = hw_levels_at(hw_function_at(token).body, token, levels);
    for (const hw_level *level = levels; level < levels + count; level++) {
        HW_EACH_STATEMENT (each, ((hw_range){level->list.first, level->statement.first})) {
            if (!hw_is(each.first, "if") || each.first < from)
                continue;
            hw_parts parts = hw_parts_of(each.first);
            bool is_inside = hw_holds(parts.body, token);
            if (is_inside || hw_holds(parts.otherwise, token) ||
                (each.last < token && hw_ends_in_jump(parts.body)))
                guard = and_also(formulas, guard, parts.condition, is_inside, frame);
        }
    }
    return guard ? guard : number(formulas, 1);
}
