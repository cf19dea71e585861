#include "ptx/parser.h"

#include "base/texts.h"

#include <string.h>

enum { MAX_NESTING = 8, MAX_RANGE = 4096 };

typedef struct {
    const char *at; // never a blank
    hw_ptx_spelling spelling;
    int addresses; // how many are open
    bool is_whole; // the statement, so far
} parser;

static void free_operand(void *data) {
    hw_ptx_operand *operand = data;
    g_free(operand->text);
    g_ptr_array_unref(operand->parts);
    g_free(operand);
}

static void clear_statement(void *data) {
    hw_ptx_statement *statement = data;
    g_free(statement->name);
    g_clear_pointer(&statement->guard, free_operand);
    g_ptr_array_unref(statement->operands);
}

static hw_ptx_operand *new_operand(void) {
    hw_ptx_operand *operand = g_new0(hw_ptx_operand, 1);
    operand->parts = g_ptr_array_new_with_free_func(free_operand);
    return operand;
}

// A comment that is never closed stays.
static char *without_comments(const char *text) {
    char *copy = g_strdup(text);
    const char *last_close = g_strrstr(copy, "*/");
    for (char *at = copy; (at = strchr(at, '/')); at++)
        if (at[1] == '/')
            memset(at, ' ', strcspn(at, "\n"));
        else if (at[1] == '*' && last_close && last_close >= at + 2)
            memset(at, ' ', strstr(at + 2, "*/") + 2 - at);
    return copy;
}

static char *without_blanks(const char *from, const char *to) {
    char *text = g_malloc0(to - from + 1), *out = text;
    for (; from < to; from++)
        if (!g_ascii_isspace(*from))
            *out++ = *from;
    return text;
}

static void move_to(parser *p, const char *at) {
    for (p->at = at; g_ascii_isspace(*p->at);)
        p->at++;
}

static bool accept(parser *p, char c) {
    bool found = *p->at == c;
    move_to(p, p->at + found);
    return found;
}

// Modifiers such as L2::128B have double colons inside. %= and ${:uid} keep apart the labels of an
// asm statement's copies, and LLVM doubles a dollar sign.
static const char *end_of_word(const parser *p, const char *at) {
    const char *marks = p->spelling == HW_PTX_OF_SOURCE ? "_.%$=" : "_.%";
    for (;;)
        if (strncmp(at, "${:uid}", strlen("${:uid}")) == 0)
            at += strlen("${:uid}");
        else if ((*at == ':' || *at == '$') && at[1] == *at)
            at += 2;
        else if (g_ascii_isalnum(*at) || (*at && strchr(marks, *at)))
            at++;
        else
            return at;
}

// The readers of operands return their kind, and may stop anywhere if that is HW_PTX_UNREAD.

static hw_ptx_operand_kind read_bits(parser *p, hw_ptx_operand *number, bool is_negative) {
    char *end;
    number->width = g_ascii_tolower(p->at[1]) == 'f' ? 32 : 64;
    uint64_t sign = (uint64_t)is_negative << (number->width - 1);
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {g_ascii_strtoull(p->at + 2, &end, 16) ^ sign};
    number->integer = value.bits;
    number->real = number->width == 32 ? value.single : value.wide;
    bool has_all_digits = end == p->at + 2 + number->width / 4;
    move_to(p, end);
    return has_all_digits ? HW_PTX_REAL : HW_PTX_UNREAD;
}

static hw_ptx_operand_kind read_number(parser *p, hw_ptx_operand *number) {
    bool is_negative = accept(p, '-');
    size_t digits = strspn(p->at, G_CSET_DIGITS);
    char letter = g_ascii_tolower(p->at[digits]), *end;
    bool has_prefix = digits == 1 && *p->at == '0';
    if (has_prefix && (letter == 'f' || letter == 'd'))
        return read_bits(p, number, is_negative);
    if (letter == '.' || (digits && letter == 'e')) {
        number->real = (is_negative ? -1 : 1) * g_ascii_strtod(p->at, &end);
        move_to(p, end);
        return HW_PTX_REAL;
    }
    number->integer = has_prefix && letter == 'b' ? g_ascii_strtoull(p->at + 2, &end, 2)
                                                  : g_ascii_strtoull(p->at, &end, 0);
    number->integer = is_negative ? -number->integer : number->integer;
    move_to(p, end + (*end == 'U'));
    return digits ? HW_PTX_INTEGER : HW_PTX_UNREAD;
}

enum { SELECTOR_LENGTH = 3 };

// The end of a register that starts at `from`, before any selector of a byte or a half.
static const char *end_of_register(const parser *p, const char *from, hw_ptx_operand *operand) {
    const char *end = end_of_word(p, from), *dot = end - SELECTOR_LENGTH;
    int width = end - from < SELECTOR_LENGTH || *dot != '.' ? 0
                : dot[1] == 'b'                             ? 8
                : dot[1] == 'h'                             ? 16
                                                            : 0;
    if (!width || !g_ascii_isdigit(dot[2]) || (dot[2] - '0') * width >= 32)
        return end;
    operand->part_width = width;
    operand->part_start = (dot[2] - '0') * width;
    return dot;
}

static bool read_argument(parser *p, hw_ptx_operand *argument) {
    bool is_braced = p->at[0] == '$' && p->at[1] == '{';
    if (*p->at != (char)p->spelling || !g_ascii_isdigit(p->at[1 + is_braced]))
        return false;
    char *end;
    argument->integer = g_ascii_strtoull(p->at + 1 + is_braced, &end, 10);
    end = is_braced ? strchr(end, '}') : end;
    if (!end || end_of_register(p, end + is_braced, argument) != end + is_braced)
        return false;
    move_to(p, end_of_word(p, end + is_braced));
    return true;
}

static hw_ptx_operand_kind read_name(parser *p, hw_ptx_operand *name) {
    char *end = (char *)end_of_word(p, p->at);
    if (end == p->at)
        return HW_PTX_UNREAD;
    end_of_register(p, p->at, name);
    move_to(p, end);
    if (!accept(p, '<'))
        return HW_PTX_NAME;
    name->integer = g_ascii_strtoull(p->at, &end, 10);
    p->is_whole &= name->integer <= MAX_RANGE;
    move_to(p, end);
    return accept(p, '>') ? HW_PTX_RANGE : HW_PTX_UNREAD;
}

static hw_ptx_operand *operand(parser *p, int depth);

static bool read_list(parser *p, hw_ptx_operand *list, char close, int depth) {
    p->addresses += close == ']';
    do
        g_ptr_array_add(list->parts, operand(p, depth + 1));
    while (accept(p, ','));
    p->addresses -= close == ']';
    return accept(p, close);
}

static hw_ptx_operand *term(parser *p, int depth) {
    hw_ptx_operand *it = new_operand();
    const char *start = p->at;
    if (depth > MAX_NESTING) {
        it->kind = HW_PTX_UNREAD;
    } else if (accept(p, '!')) {
        it->kind = HW_PTX_NOT;
        g_ptr_array_add(it->parts, term(p, depth + 1));
    } else if (accept(p, '{')) {
        it->kind = read_list(p, it, '}', depth) ? HW_PTX_VECTOR : HW_PTX_UNREAD;
    } else if (accept(p, '[')) {
        it->kind = read_list(p, it, ']', depth) ? HW_PTX_ADDRESS : HW_PTX_UNREAD;
    } else if (*p->at == '-' || g_ascii_isdigit(*p->at)) {
        it->kind = read_number(p, it);
    } else {
        it->kind = read_argument(p, it) ? HW_PTX_ARGUMENT : read_name(p, it);
    }
    it->text = without_blanks(start, p->at);
    if (it->part_width && it->kind != HW_PTX_RANGE && it->kind != HW_PTX_UNREAD)
        it->text[strlen(it->text) - SELECTOR_LENGTH] = '\0';
    p->is_whole &= it->kind != HW_PTX_UNREAD;
    return it;
}

// Goes to the end of the operand. False if it is there already.
static bool skip_rest(parser *p) {
    const char *start = p->at, *ends = p->addresses ? ",}]" : ",}";
    for (int open = 0; *p->at && *p->at != ';' && (open || !strchr(ends, *p->at)); p->at++)
        open += (*p->at == '{' || *p->at == '[') - (open && (*p->at == '}' || *p->at == ']'));
    return p->at > start;
}

static hw_ptx_operand *operand(parser *p, int depth) {
    const char *start = p->at;
    hw_ptx_operand *first = term(p, depth);
    bool is_pair = *p->at == '|';
    bool has_second = depth <= MAX_NESTING && (accept(p, '|') || accept(p, '+') || *p->at == '-');
    if (!has_second && !skip_rest(p))
        return first;
    hw_ptx_operand *whole = new_operand();
    g_ptr_array_add(whole->parts, first);
    if (has_second)
        g_ptr_array_add(whole->parts, operand(p, depth + 1));
    whole->kind = !has_second ? HW_PTX_UNREAD : is_pair ? HW_PTX_PAIR : HW_PTX_SUM;
    whole->text = without_blanks(start, p->at);
    p->is_whole &= has_second;
    return whole;
}

// Blanks may stand before each modifier, and need not before the first operand.
static char *opcode_or_label(parser *p) {
    const char *start = p->at;
    do {
        const char *end = end_of_word(p, p->at), *percent = memchr(p->at, '%', end - p->at);
        move_to(p, end);
        p->at = percent && *p->at != ':' ? percent : p->at;
    } while (*p->at == '.');
    return without_blanks(start, p->at);
}

static hw_ptx_statement_kind read_statement(parser *p, hw_ptx_statement *statement) {
    if (accept(p, '{'))
        return HW_PTX_OPEN;
    if (accept(p, '}'))
        return HW_PTX_CLOSE;
    statement->guard = accept(p, '@') ? term(p, 0) : NULL;
    const char *name = statement->name = opcode_or_label(p);
    p->is_whole &= *name != '\0';
    if (accept(p, ':'))
        return HW_PTX_LABEL;
    if (*p->at && !strchr(";}", *p->at))
        do
            g_ptr_array_add(statement->operands, operand(p, 0));
        while (accept(p, ','));
    p->is_whole &= accept(p, ';');
    return g_str_has_prefix(name, ".reg.") ? HW_PTX_DECLARATION
           : g_str_equal(name, ".pragma")  ? HW_PTX_PRAGMA
                                           : HW_PTX_INSTRUCTION;
}

GArray *hw_ptx_parse(const char *text, hw_ptx_spelling spelling) {
    GArray *statements = g_array_new(false, false, sizeof(hw_ptx_statement));
    g_array_set_clear_func(statements, clear_statement);
    g_autofree char *code = without_comments(text);
    parser p = {.spelling = spelling};
    for (move_to(&p, code); *p.at;) {
        if (accept(&p, ';'))
            continue;
        hw_ptx_statement statement = {.operands = g_ptr_array_new_with_free_func(free_operand)};
        p.is_whole = true;
        statement.kind = read_statement(&p, &statement);
        statement.is_whole = p.is_whole;
        g_array_append_val(statements, statement);
    }
    return statements;
}

GPtrArray *hw_ptx_declared(const hw_ptx_statement *declaration, unsigned most) {
    GPtrArray *names = hw_texts_new();
    for (guint i = 0; i < declaration->operands->len; i++) {
        const hw_ptx_operand *it = declaration->operands->pdata[i];
        if (it->kind != HW_PTX_RANGE)
            hw_add(names, it->text);
        for (unsigned k = 0; it->kind == HW_PTX_RANGE && k < MIN(it->integer, most); k++)
            hw_add_printf(names, "%.*s%u", (int)strcspn(it->text, "<"), it->text, k);
    }
    return names;
}
