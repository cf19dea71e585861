// An asm statement with PTX becomes a block that binds its operands, which stay where they are,
// and then does in C++ what the PTX did.
#include "base/texts.h"
#include "hipify/core/literals.h"
#include "hipify/rules/absences.h"
#include "hipify/rules/ptx.h"
#include "hipify/rules/ptx_forms.h"
#include "hipify/rules/rules.h"

enum { LONGEST_TEXT = 128 << 10 };

#define ADVICE                                                                                     \
    "write it in C++, under #ifdef __HIP_PLATFORM_AMD__ if NVIDIA builds should keep the PTX"

typedef hw_asm statement;

typedef struct {
    hw_source *source;
    hw_unit unit;
    const hw_token *carry_home; // the last function body that has a carry flag declared
    const hw_token *setter;     // a statement that sets the flag whenever its block is run
    bool has_warned, has_warned_of_barriers;
} context;

static bool uses_operand(const char *code, int number) {
    g_autofree char *name = g_strdup_printf("hw_%d", number);
    for (const char *use = code; (use = strstr(use, name)); use++)
        if (!g_ascii_isdigit(use[strlen(name)]))
            return true;
    return false;
}

static void append_binding(GString *text, const statement *s, int number, const char *code) {
    const char *type = number < s->outputs                       ? "auto &&"
                       : hw_is(s->operands[number] - 1, "\"C\"") ? "constexpr const char *"
                                                                 : "auto ";
    g_string_append_printf(
        text, "%s%shw_%d = ", uses_operand(code, number) ? "" : "__attribute__((unused)) ", type,
        number);
}

static int number_of(const statement *s, const hw_token *open) {
    for (int i = 0; i < s->other_count; i++)
        if (s->others[i].open == open)
            return s->others[i].number;
    int number = 0;
    while (s->operands[number] != open)
        number++;
    return number;
}

// Token by token, which leaves the directives between them.
static void rewrite_split_operands(hw_source *source, const statement *s, const char *code) {
    const hw_range *text = s->texts, *end = text + s->text_count;
    for (const hw_token *t = s->open + 1; t < hw_partner(s->open); t = hw_next(t)) {
        if (text < end && t >= text->first) {
            t = text++->last + 1;
            hw_replace(source, t, "); ");
        } else if (hw_is(t, "(")) {
            g_autoptr(GString) binding = g_string_new(NULL);
            append_binding(binding, s, number_of(s, t), code);
            hw_wrap(source, (hw_range){t, hw_partner(t)}, binding->str, ";");
        } else {
            hw_replace(source, t, "");
        }
    }
    g_autofree char *rest = g_strconcat(" ", code, " } while (0)", NULL);
    hw_replace(source, hw_partner(s->open), rest);
}

// A text that the preprocessor puts together stays, for the code to tell which form it has.
static void rewrite(hw_source *source, const statement *s, const char *opening, const char *code) {
    const hw_token *from = s->keyword;
    g_autoptr(GString) text = g_string_new(opening);
    if (!s->is_literal) {
        g_string_append(text, "__attribute__((unused)) constexpr const char *hw_text = ");
        hw_edit(source, from, from->text, s->open->text, text->str);
        from = s->texts[0].last + 1;
        g_string_assign(text, "); ");
    }
    if (s->is_split) {
        rewrite_split_operands(source, s, code);
        return;
    }
    const char *start = from->text;
    for (int i = 0; i < s->count; i++) {
        append_binding(text, s, i, code);
        hw_edit(source, from, start, s->operands[i]->text, text->str);
        from = hw_partner(s->operands[i]);
        start = hw_end(from);
        g_string_assign(text, "; ");
    }
    g_string_append_printf(text, "%s } while (0)", code);
    hw_edit(source, from, start, hw_end(hw_partner(s->open)), text->str);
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
        return "do { bool &hw_carry = hw_port::ptx::lasting_carry(); ";
    }
    if (body && body != c->carry_home)
        hw_insert_after(c->source, c->carry_home = body, " bool hw_carry = false;");
    return body ? "do { " : "do { bool hw_carry; ";
}

static void refuse(context *c, const statement *s, const char *problem) {
    if (!hw_may_go_unused(&c->unit, s->keyword)) {
        hw_report(c->source, s->keyword, HW_ERROR, HW_PTX_NOT_PORTED, ADVICE, "%s", problem);
        return;
    }
    g_autofree char *stopper = hw_stopper(c->source, s->keyword, HW_PTX_NOT_PORTED, problem);
    g_autofree char *code = g_strconcat(stopper, ";", NULL);
    if (s->is_understood) {
        rewrite(c->source, s, "do { ", code);
    } else {
        g_autofree char *start = g_strconcat(stopper, " HW_DROPPED", NULL);
        hw_edit(c->source, s->keyword, s->keyword->text, s->open->text, start);
    }
    hw_report_stopper(c->source, s->keyword, HW_PTX_NOT_PORTED, ADVICE, problem);
}

static void warn_of_port(context *c, const statement *s, const hw_ptx_port *port) {
    if (port->uses_named_barriers && !c->has_warned_of_barriers)
        hw_report(c->source, s->keyword, HW_WARNING, HW_SLOW_PORT,
                  "for speed, let the whole block meet in __syncthreads()",
                  "AMD GPUs have one barrier for a block, so warps wait at this one by spinning");
    c->has_warned_of_barriers |= port->uses_named_barriers && !(s->keyword->flags & HW_DEAD);
}

// Appends the code for each form that can be ported, under its condition. Forms that come to the
// same code share a branch. Returns the first problem, or NULL.
static char *port_forms(const GArray *forms, hw_ptx_port *all) {
    g_autoptr(GPtrArray) codes = hw_texts_new(), conditions = hw_texts_new();
    char *problem = NULL;
    HW_EACH (hw_ptx_form, form, forms) {
        g_autoptr(GArray) statements = hw_ptx_parse(form->ptx, HW_PTX_OF_SOURCE);
        g_autoptr(GString) code = g_string_new(NULL);
        hw_ptx_port port = *all;
        port.code = code;
        port.sets_carry = false;
        hw_port_ptx(&port, statements);
        guint known;
        if (port.problem) {
            problem = problem ?: g_strdup(port.problem);
            g_free(port.problem);
            continue;
        }
        port.code = all->code;
        port.sets_carry |= all->sets_carry;
        *all = port;
        if (g_ptr_array_find_with_equal_func(codes, code->str, g_str_equal, &known)) {
            g_autofree char *before = conditions->pdata[known];
            conditions->pdata[known] = g_strdup_printf("%s) || (%s", before, form->condition);
        } else {
            hw_add(codes, code->str);
            hw_add(conditions, form->condition);
        }
    }
    for (guint i = 0; i < codes->len; i++)
        if (*(char *)conditions->pdata[i])
            g_string_append_printf(all->code, "if (bool((%s))) %s else ",
                                   (char *)conditions->pdata[i], (char *)codes->pdata[i]);
        else
            g_string_append(all->code, codes->pdata[i]);
    return problem;
}

static bool is_too_long(const GArray *forms) {
    HW_EACH (hw_ptx_form, form, forms)
        if (strlen(form->ptx) > LONGEST_TEXT)
            return true;
    return false;
}

static void port_ptx(context *c, const statement *s, const GArray *forms) {
    if (!s->is_understood || !forms) {
        refuse(c, s,
               forms ? "PTX whose operands macros or #if put together is not ported"
                     : "PTX that can be put together in so many ways is not ported");
        return;
    }
    if (is_too_long(forms)) {
        refuse(c, s, "more than 128 KiB of PTX in one statement is not ported");
        return;
    }
    g_autoptr(GString) code = g_string_new(NULL);
    hw_ptx_port port = {.operand_count = s->count, .is_volatile = s->is_volatile, .code = code};
    port.has_warps_apart = c->source->has_warps_apart;

    g_autofree char *problem = port_forms(forms, &port);
    const char *otherwise =
        problem ?: "PTX whose text cannot be worked out from the sources is not ported";
    if (!code->len) {
        refuse(c, s, otherwise);
        return;
    }
    if (g_str_has_suffix(code->str, " else ")) {
        g_autofree char *stopper =
            hw_stopper(c->source, s->keyword, HW_PTX_NOT_PORTED,
                       "this build puts the PTX together in a form that is not ported");
        g_string_append_printf(code, "%s;", stopper);
    }
    rewrite(c->source, s, provide_carry(c, s, &port), code->str);
    hw_need_support(c->source, s->keyword, port.support);
    warn_of_port(c, s, &port);
}

// An empty statement only hides its operands from the optimiser. "v" is any vector register.
static void port_constraints(hw_source *source, const statement *s) {
    for (int i = 0; i < s->count; i++) {
        g_autofree char *text = hw_spelling(s->operands[i] - 1);
        if (hw_is_string(s->operands[i] - 1) && strpbrk(text, "hrlfd"))
            hw_replace(source, s->operands[i] - 1, g_strdelimit(text, "hrlfd", 'v'));
    }
}

// Where no form is known, the literals among the pieces tell the language.
static GArray *sample_of(const statement *s, const GArray *forms) {
    g_autoptr(GString) text =
        g_string_new(forms && forms->len ? g_array_index(forms, hw_ptx_form, 0).ptx : NULL);
    if (!text->len)
        HW_EACH_IN (t, s->texts[0])
            if (hw_is_string(t))
                hw_append_literal(text, t);
    g_string_truncate(text, LONGEST_TEXT);
    return hw_ptx_parse(text->str, HW_PTX_OF_SOURCE);
}

static void port_statement(context *c, const statement *s) {
    g_autoptr(GArray) forms = hw_ptx_forms_of(&c->unit, s);
    g_autoptr(GArray) statements = sample_of(s, forms);
    // A macro for __device__ may be empty in a build for the host, whose opcodes have no dots.
    const char *opcode =
        statements->len ? g_array_index(statements, hw_ptx_statement, 0).name : NULL;
    bool on_device = opcode && !strchr(opcode, '.')
                         ? hw_function_space(s->keyword) >= HW_DEVICE_ONLY
                         : hw_is_device_only(&c->unit, s->keyword);
    if (!statements->len && s->is_literal && forms && !is_too_long(forms)) {
        if (on_device)
            port_constraints(c->source, s);
    } else if ((on_device || hw_is_ptx(statements)) && !hw_is_amd_assembly(statements)) {
        port_ptx(c, s, forms);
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
    return frame && hw_is_string(token) && memmem(token->text, token->length, ".cc", strlen(".cc"));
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
    bool may_carry = !s->is_literal;
    HW_EACH_IN (t, s->texts[0])
        may_carry |= memchr(t->text, 'c', t->length) != NULL;
    g_autoptr(GArray) forms =
        may_carry && !(s->keyword->flags & HW_DEAD) ? hw_ptx_forms_of(&c->unit, s) : NULL;
    for (guint i = forms ? forms->len : 0; i--;)
        if (!strstr(g_array_index(forms, hw_ptx_form, i).ptx, "c."))
            g_array_remove_index(forms, i);
    if (!forms || !forms->len || is_too_long(forms))
        return;
    g_autoptr(GString) code = g_string_new(NULL);
    hw_ptx_port port = {.operand_count = s->count, .code = code};
    g_free(port_forms(forms, &port));
    if (port.needs_carry && (!comes_before(c->setter, s->keyword) || is_set_by_call(c, s->keyword)))
        c->source->libraries |= HW_LIBRARY_LASTING_CARRY;
    if (comes_before(c->setter, s->keyword) && hw_parent(c->setter) != hw_parent(s->keyword))
        return;
    if (port.sets_carry && s->is_literal && home_of(s) && is_run_with_its_block(s->keyword))
        c->setter = s->keyword;
}

static void each_statement(hw_source *source, void (*visit)(context *, const statement *)) {
    context c = {.source = source, .unit = hw_unit_of(source)};
    HW_EACH_OF (token, source, HW_ASM_KEYWORDS) {
        if (token->flags & (HW_NATIVE | HW_NVIDIA))
            continue;
        statement s;
        if (hw_read_asm(&c.unit, token, &s))
            visit(&c, &s);
    }
    hw_unit_clear(&c.unit);
}

void hw_note_carries(hw_source *source) {
    each_statement(source, note_carry);
}

void hw_port_assembly(hw_source *source) {
    each_statement(source, port_statement);
}
