#include "emulator/ir/ptx_parse.h"

#include <string.h>

enum { MAX_NESTING = 8, MAX_REGISTERS = 4096 };

typedef struct {
    const char *at;
    bool failed;
} parser;

static void free_operand(void *data) {
    hw_ptx_operand *operand = data;
    if (!operand)
        return;
    g_free(operand->name);
    g_ptr_array_unref(operand->parts);
    g_free(operand);
}

static void free_statement(void *data) {
    hw_ptx_statement *statement = data;
    g_free(statement->name);
    free_operand(statement->guard);
    g_ptr_array_unref(statement->operands);
    g_free(statement);
}

static hw_ptx_operand *new_operand(hw_ptx_operand_kind kind) {
    hw_ptx_operand *operand = g_new0(hw_ptx_operand, 1);
    operand->kind = kind;
    operand->parts = g_ptr_array_new_with_free_func(free_operand);
    return operand;
}

static void skip_blanks(parser *p) {
    for (;;) {
        const char *end;
        if (g_ascii_isspace(*p->at))
            p->at++;
        else if (g_str_has_prefix(p->at, "//"))
            p->at = strchrnul(p->at, '\n');
        else if (g_str_has_prefix(p->at, "/*") && (end = strstr(p->at + 2, "*/")))
            p->at = end + 2;
        else
            return;
    }
}

static bool accept(parser *p, const char *text) {
    skip_blanks(p);
    if (strncmp(p->at, text, strlen(text)) != 0)
        return false;
    p->at += strlen(text);
    return true;
}

static void expect(parser *p, const char *text) {
    p->failed |= !accept(p, text);
}

// "$$" is a dollar sign, and "${:uid}" only keeps apart the labels of copies of the statement.
static char *word(parser *p) {
    skip_blanks(p);
    GString *text = g_string_new(NULL);
    for (;;) {
        if (g_str_has_prefix(p->at, "${:uid}")) {
            p->at += strlen("${:uid}");
        } else if (g_str_has_prefix(p->at, "$$") || g_str_has_prefix(p->at, "::")) {
            g_string_append_len(text, p->at, 2);
            p->at += 2;
        } else if (g_ascii_isalnum(*p->at) || (*p->at && strchr("_%.", *p->at))) {
            g_string_append_c(text, *p->at++);
        } else {
            break;
        }
    }
    p->failed |= text->len == 0;
    return g_string_free(text, false);
}

static uint64_t digits(parser *p, unsigned base) {
    char *end;
    uint64_t value = g_ascii_strtoull(p->at, &end, base);
    p->failed |= end == p->at;
    p->at = end;
    return value;
}

static hw_ptx_operand *number(parser *p) {
    hw_ptx_operand *operand = new_operand(HW_PTX_REAL);
    const char *after_digits = p->at + strspn(p->at, "0123456789");
    if (accept(p, "0f") || accept(p, "0F")) {
        union {
            uint32_t bits;
            float value;
        } single = {(uint32_t)digits(p, 16)};
        operand->is_single = true;
        operand->integer = single.bits;
        operand->real = single.value;
    } else if (accept(p, "0d") || accept(p, "0D")) {
        operand->integer = digits(p, 16);
        memcpy(&operand->real, &operand->integer, sizeof operand->real);
    } else if (*after_digits && strchr(".eE", *after_digits)) {
        operand->real = g_ascii_strtod(p->at, (char **)&p->at);
    } else {
        operand->kind = HW_PTX_INTEGER;
        operand->integer = accept(p, "0b") || accept(p, "0B") ? digits(p, 2) : digits(p, 0);
        accept(p, "U");
    }
    return operand;
}

static hw_ptx_operand *argument(parser *p) {
    hw_ptx_operand *operand = new_operand(HW_PTX_ARGUMENT);
    bool braced = accept(p, "{");
    operand->integer = digits(p, 10);
    if (braced) {
        p->at = strchrnul(p->at, '}');
        expect(p, "}");
    }
    return operand;
}

static hw_ptx_operand *operand(parser *p, int depth);

static hw_ptx_operand *list(parser *p, hw_ptx_operand_kind kind, const char *end, int depth) {
    hw_ptx_operand *whole = new_operand(kind);
    do
        g_ptr_array_add(whole->parts, operand(p, depth + 1));
    while (!p->failed && accept(p, ","));
    expect(p, end);
    return whole;
}

static hw_ptx_operand *negative(parser *p) {
    skip_blanks(p);
    hw_ptx_operand *literal = number(p);
    literal->integer = literal->is_single ? literal->integer ^ 0x80000000 : -literal->integer;
    literal->real = -literal->real;
    return literal;
}

static hw_ptx_operand *term(parser *p, int depth) {
    bool negated = accept(p, "!");
    hw_ptx_operand *result;
    p->failed |= depth > MAX_NESTING;
    if (!p->failed && accept(p, "{")) {
        result = list(p, HW_PTX_VECTOR, "}", depth);
    } else if (!p->failed && accept(p, "[")) {
        result = list(p, HW_PTX_ADDRESS, "]", depth);
    } else if (accept(p, "-")) {
        result = negative(p);
    } else if (g_ascii_isdigit(*p->at)) {
        result = number(p);
    } else if (!g_str_has_prefix(p->at, "$$") && accept(p, "$")) {
        result = argument(p);
    } else {
        result = new_operand(HW_PTX_NAME);
        result->name = word(p);
    }
    result->negated = negated;
    return result;
}

static hw_ptx_operand *operand(parser *p, int depth) {
    hw_ptx_operand *first = term(p, depth);
    bool is_pair = accept(p, "|");
    if (p->failed || !(is_pair || accept(p, "+") || *p->at == '-'))
        return first;
    hw_ptx_operand *both = new_operand(is_pair ? HW_PTX_PAIR : HW_PTX_SUM);
    g_ptr_array_add(both->parts, first);
    g_ptr_array_add(both->parts, operand(p, depth + 1));
    return both;
}

static void declare(hw_ptx_statement *statement, char *name) {
    hw_ptx_operand *declared = new_operand(HW_PTX_NAME);
    declared->name = name;
    g_ptr_array_add(statement->operands, declared);
}

// After ".reg": the type, which registers do not need, then names, where r<3> is r0, r1, r2.
static void declaration(parser *p, hw_ptx_statement *statement) {
    statement->kind = HW_PTX_DECLARATION;
    while (accept(p, "."))
        while (g_ascii_isalnum(*p->at))
            p->at++;
    do {
        g_autofree char *name = word(p);
        if (!accept(p, "<")) {
            declare(statement, g_steal_pointer(&name));
            continue;
        }
        uint64_t count = digits(p, 10);
        p->failed |= count > MAX_REGISTERS;
        for (unsigned i = 0; i < count && !p->failed; i++)
            declare(statement, g_strdup_printf("%s%u", name, i));
        expect(p, ">");
    } while (!p->failed && accept(p, ","));
    expect(p, ";");
}

static void instruction_or_label(parser *p, hw_ptx_statement *statement) {
    if (accept(p, "@"))
        statement->guard = term(p, 0);
    statement->name = word(p);
    if (accept(p, ":")) {
        statement->kind = HW_PTX_LABEL;
        return;
    }
    if (accept(p, ";"))
        return;
    do
        g_ptr_array_add(statement->operands, operand(p, 0));
    while (!p->failed && accept(p, ","));
    expect(p, ";");
}

GPtrArray *hw_ir_ptx_parse(const char *text) {
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func(free_statement);
    parser p = {text, false};
    for (skip_blanks(&p); *p.at && !p.failed; skip_blanks(&p)) {
        if (accept(&p, ";"))
            continue;
        if (accept(&p, ".pragma")) {
            p.at = strchrnul(p.at, ';');
            continue;
        }
        hw_ptx_statement *statement = g_new0(hw_ptx_statement, 1);
        statement->operands = g_ptr_array_new_with_free_func(free_operand);
        g_ptr_array_add(statements, statement);
        if (accept(&p, "{"))
            statement->kind = HW_PTX_OPEN;
        else if (accept(&p, "}"))
            statement->kind = HW_PTX_CLOSE;
        else if (accept(&p, ".reg"))
            declaration(&p, statement);
        else
            instruction_or_label(&p, statement);
    }
    return p.failed ? NULL : g_steal_pointer(&statements);
}
