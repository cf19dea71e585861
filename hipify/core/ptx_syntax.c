#include "hipify/core/ptx_syntax.h"

#include <string.h>

static void clear_statement(void *data) {
    hw_ptx_statement *statement = data;
    g_free(statement->guard);
    g_free(statement->opcode);
    g_strfreev(statement->operands);
}

static const char *skip_blanks(const char *p) {
    for (;; p++) {
        if (p[0] == '/' && p[1] == '/')
            p = strchrnul(p, '\n') - 1;
        else if (p[0] == '/' && p[1] == '*' && strstr(p + 2, "*/"))
            p = strstr(p + 2, "*/") + 1;
        else if (!g_ascii_isspace(*p))
            return p;
    }
}

// Modifiers such as L2::128B have double colons inside.
static const char *skip_word(const char *p) {
    while (g_ascii_isalnum(*p) || (*p && strchr("_$.%=", *p)) || (p[0] == ':' && p[1] == ':'))
        p += *p == ':' ? 2 : 1;
    return p;
}

// An opcode ends where its first operand begins, even with no blank between them.
static char *read_opcode(const char **p) {
    GString *opcode = g_string_new(NULL);
    do {
        const char *end = skip_word(*p), *percent = memchr(*p, '%', end - *p);
        end = percent && *end != ':' ? percent : end;
        g_string_append_len(opcode, *p, end - *p);
        *p = skip_blanks(end);
    } while (**p == '.');
    return g_string_free(opcode, FALSE);
}

static char **read_operands(const char **p) {
    GPtrArray *operands = g_ptr_array_new();
    g_autoptr(GString) operand = g_string_new(NULL);
    for (int depth = 0;; *p = skip_blanks(*p + 1)) {
        char c = **p;
        gboolean ends = !c || c == ';' || (c == '}' && !depth);
        if (ends || (c == ',' && !depth)) {
            if (operand->len || !ends)
                g_ptr_array_add(operands, g_strdup(operand->str));
            g_string_truncate(operand, 0);
        } else {
            depth += (c == '{' || c == '[') - (depth && (c == '}' || c == ']'));
            g_string_append_c(operand, c);
        }
        if (ends)
            break;
    }
    g_ptr_array_add(operands, NULL);
    return (char **)g_ptr_array_free(operands, FALSE);
}

static hw_ptx_statement read_statement(const char **p) {
    if (**p == '{' || **p == '}')
        return (hw_ptx_statement){.kind = *(*p)++ == '{' ? HW_PTX_OPEN : HW_PTX_CLOSE};
    hw_ptx_statement statement = {.kind = HW_PTX_INSTRUCTION};
    if (**p == '@') {
        const char *start = skip_blanks(*p + 1), *end = skip_word(start + (*start == '!'));
        statement.guard = g_strndup(start, end - start);
        *p = skip_blanks(end);
    }
    statement.opcode = read_opcode(p);
    if (**p == ':') {
        statement.kind = HW_PTX_LABEL;
        ++*p;
    } else {
        statement.operands = read_operands(p);
    }
    return statement;
}

GArray *hw_ptx_split(const char *text) {
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(hw_ptx_statement));
    g_array_set_clear_func(statements, clear_statement);
    for (const char *p = skip_blanks(text); *p; p = skip_blanks(p)) {
        if (*p == ';') {
            p++;
            continue;
        }
        hw_ptx_statement statement = read_statement(&p);
        g_array_append_val(statements, statement);
    }
    return statements;
}
