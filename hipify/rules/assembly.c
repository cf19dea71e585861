// An asm statement with PTX becomes a block that binds its operands, which stay where they are,
// and then does in C++ what the PTX did.
#include "hipify/core/unit.h"
#include "hipify/rules/ptx.h"
#include "hipify/rules/rules.h"

enum { LONGEST_TEXT = 128 << 10 };

typedef struct {
    const hw_token *keyword, *open;
    bool is_volatile;
    const hw_token *constraints[HW_MAX_ARGUMENTS]; // each followed by its operand in parentheses
    int count;
    GString *text;
    bool is_plain; // the text is string literals alone, and every operand was understood
    bool is_too_long;
} statement;

typedef struct {
    hw_source *source;
    const hw_token *carry_home; // the last function body that has a carry flag declared
    const hw_token *setter;     // a statement that sets the flag whenever its block is run
    bool has_warned;
} context;

static void append_literal(GString *text, const hw_token *literal) {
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

static bool is_string(const hw_token *token) {
    return token->kind == HW_LITERAL && hw_end(token)[-1] == '"';
}

static void read_statement(statement *s) {
    const hw_token *t = s->open + 1, *close = hw_partner(s->open);
    for (; t < close && !hw_is_one_of(t, ": ::"); t = hw_next(t))
        if (is_string(t))
            append_literal(s->text, t);
        else
            s->is_plain = false;
    s->is_too_long = s->text->len > LONGEST_TEXT;
    g_string_truncate(s->text, LONGEST_TEXT);
    g_string_replace(s->text, "%%", "%", 0);
    for (; t < close; t = hw_next(t))
        if (is_string(t) && hw_is(t + 1, "(") && s->count < HW_MAX_ARGUMENTS)
            s->constraints[s->count++] = t++;
        else if (!is_string(t) && !hw_is_one_of(t, ": :: ,"))
            s->is_plain = false;
}

static bool uses_operand(const char *code, int number) {
    g_autofree char *name = g_strdup_printf("hw_%d", number);
    for (const char *use = code; (use = strstr(use, name)); use++)
        if (!g_ascii_isdigit(use[strlen(name)]))
            return true;
    return false;
}

static void rewrite(hw_source *source, const statement *s, const char *opening, const char *code) {
    const hw_token *from = s->keyword;
    g_autoptr(GString) text = g_string_new(opening);
    for (int i = 0; i < s->count; i++) {
        const hw_token *constraint = s->constraints[i];
        bool is_output = strchr("=+", constraint->text[1]);
        if (!uses_operand(code, i))
            g_string_append(text, "__attribute__((unused)) ");
        g_string_append_printf(text, "auto %shw_%d = ", is_output ? "&&" : "", i);
        hw_edit(source, from, from == s->keyword ? from->text : hw_end(from), constraint[1].text,
                text->str);
        from = hw_partner(constraint + 1);
        g_string_assign(text, "; ");
    }
    g_string_append_printf(text, "%s } while (0)", code);
    hw_edit(source, from, from == s->keyword ? from->text : hw_end(from),
            hw_end(hw_partner(s->open)), text->str);
}

static const hw_token *home_of(const statement *s) {
    return s->keyword->flags & HW_IN_DIRECTIVE ? NULL : hw_function_body(s->keyword);
}

// Returns what the statement's block starts with. The flag lives from one asm statement to the
// next, so it is a variable of the whole function, unless the unit has it live longer.
static const char *provide_carry(context *c, const statement *s, const hw_ptx_port *port) {
    const hw_token *body = home_of(s);
    if (!port->sets_carry && !port->needs_carry)
        return "do { ";
    if (c->source->unit_libraries & HW_LIBRARY_LASTING_CARRY) {
        if (!c->has_warned)
            hw_report(c->source, s->keyword, HW_WARNING, HW_SLOW_PORT,
                      "for speed, pass the carry in a variable",
                      "the carry flag crosses functions, so it is kept in 1 KiB of shared memory");
        c->has_warned |= !(s->keyword->flags & HW_DEAD);
        return "do { bool &hw_carry = hw::ptx::lasting_carry(); ";
    }
    if (body && body != c->carry_home)
        hw_insert_after(c->source, c->carry_home = body, " bool hw_carry = false;");
    return body ? "do { " : "do { bool hw_carry; ";
}

static void refuse(hw_source *source, const statement *s, const char *problem) {
    hw_report(
        source, s->keyword, HW_ERROR, HW_PTX_NOT_PORTED,
        "write it in C++, under #ifdef __HIP_PLATFORM_AMD__ if NVIDIA builds should keep the PTX",
        "%s", problem);
}

static void port_ptx(context *c, const statement *s, const GArray *statements) {
    g_autoptr(GString) code = g_string_new(NULL);
    hw_ptx_port port = {.operand_count = s->count, .is_volatile = s->is_volatile, .code = code};
    hw_port_ptx(&port, statements);
    g_autofree char *problem = port.problem;
    if (s->is_too_long) {
        refuse(c->source, s, "more than 128 KiB of PTX in one statement is not ported");
    } else if (!s->is_plain || hw_has_directive_inside(c->source, s->open)) {
        refuse(c->source, s, "PTX that macros or #if put together is not ported");
    } else if (problem) {
        refuse(c->source, s, problem);
    } else {
        rewrite(c->source, s, provide_carry(c, s, &port), code->str);
        hw_need_support(c->source, s->keyword, HW_SUPPORT_PTX);
        if (port.uses_matrices)
            hw_report(c->source, s->keyword, HW_WARNING, HW_SLOW_PORT, "use rocWMMA for speed",
                      "this matrix instruction is done with shuffles, not on matrix cores");
    }
}

// An empty statement only hides its operands from the optimiser. "v" is any vector register.
static void port_constraints(hw_source *source, const statement *s) {
    for (int i = 0; i < s->count; i++) {
        g_autofree char *text = hw_spelling(s->constraints[i]);
        if (strpbrk(text, "hrlfd"))
            hw_replace(source, s->constraints[i], g_strdelimit(text, "hrlfd", 'v'));
    }
}

static void port_statement(context *c, const statement *s) {
    g_autoptr(GArray) statements = hw_ptx_parse(s->text->str, HW_PTX_OF_SOURCE);
    bool on_device = hw_function_space(s->keyword) >= HW_DEVICE_ONLY;
    if (!statements->len && s->is_plain && !s->is_too_long) {
        if (on_device)
            port_constraints(c->source, s);
    } else if (on_device || hw_is_ptx(statements)) {
        port_ptx(c, s, statements);
    }
}

// Whether `statement` has been run whenever the later `token` is reached.
static bool comes_before(const hw_token *statement, const hw_token *token) {
    const hw_token *block = statement ? hw_parent(statement) : NULL;
    return block && block < token && token < block + block->partner;
}

static bool is_run_with_its_block(const hw_token *keyword) {
    const hw_token *block = hw_parent(keyword), *head = block ? block - 1 : NULL;
    return hw_is_char(keyword - 1, ";{}") && block &&
           !(head->partner < 0 && hw_is(hw_partner(head) - 1, "switch"));
}

static bool sets_carry_elsewhere(hw_unit *unit G_GNUC_UNUSED, const hw_token *token,
                                 const hw_frame *frame, const void *data G_GNUC_UNUSED) {
    return frame && is_string(token) && memmem(token->text, token->length, ".cc", strlen(".cc"));
}

// Whether a function that is called on the way from the setter to `reader` sets the flag afresh.
static bool is_set_by_call(const context *c, const hw_token *reader) {
    g_auto(hw_unit) unit = hw_unit_of(c->source);
    hw_level levels[HW_MAX_LEVELS];
    hw_range between = {c->setter, reader};
    for (int i = hw_levels_at(hw_inside(hw_parent(c->setter)), reader, levels); i--;)
        between.last = hw_is_loop(levels[i].statement) ? levels[i].statement.last : between.last;
    return hw_find_through_calls(&unit, between, sets_carry_elsewhere, NULL);
}

// Each instruction that sets or reads the flag has "c." in it, as add.cc.u32 and addc.u32 do.
static void note_carry(context *c, const statement *s) {
    if (!strstr(s->text->str, "c.") || s->keyword->flags & HW_DEAD)
        return;
    g_autoptr(GArray) statements = hw_ptx_parse(s->text->str, HW_PTX_OF_SOURCE);
    g_autoptr(GString) code = g_string_new(NULL);
    hw_ptx_port port = {.operand_count = s->count, .code = code};
    hw_port_ptx(&port, statements);
    g_free(port.problem);
    if (port.needs_carry && (!comes_before(c->setter, s->keyword) || is_set_by_call(c, s->keyword)))
        c->source->libraries |= HW_LIBRARY_LASTING_CARRY;
    if (comes_before(c->setter, s->keyword) && hw_parent(c->setter) != hw_parent(s->keyword))
        return;
    if (port.sets_carry && home_of(s) && is_run_with_its_block(s->keyword))
        c->setter = s->keyword;
}

static void each_statement(hw_source *source, void (*visit)(context *, const statement *)) {
    context c = {.source = source};
    HW_EACH_OF (token, source, HW_ASM_KEYWORDS) {
        if (token->flags & (HW_NATIVE | HW_NVIDIA))
            continue;
        bool is_volatile = hw_is_one_of(token + 1, "volatile __volatile __volatile__");
        const hw_token *open = token + 1 + is_volatile;
        g_autoptr(GString) text = g_string_new(NULL);
        statement s = {token, open, is_volatile, .text = text, .is_plain = true};
        if (hw_is(open, "(") && open->partner) {
            read_statement(&s);
            visit(&c, &s);
        }
    }
}

void hw_note_carries(hw_source *source) {
    each_statement(source, note_carry);
}

void hw_port_assembly(hw_source *source) {
    each_statement(source, port_statement);
}
