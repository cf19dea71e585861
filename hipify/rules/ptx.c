// Placeholders in a row's C++:
//   $1         operand 1 as the instruction's last type; $d1 as its first; $b1 unsigned; $w1 twice
//              as wide; $u1 as u32; $p1 as a predicate; $v1 as a list of words
//   $a1 $g1    an address: in the instruction's state space, and in global memory
//   $T $D $B $W $X $Y   those types, and the second and third
//   $R $o      the rounding mode, and the comparison
//   $L $S $F   the load, store and fence that the modifiers ask for
//   $c $C      the carry flag, to set and to read
//   $q $m $? $l $s   the predicate after |; a vote's mask; cp.async's source size; a label;
//              whether the state space is shared memory
//   $n1 $f1    operand 1 as u64, and as a list of two doubles; $k1 is type 1 as a matrix's kind
//   $e1 $z3 $E of a video instruction: the selected part of an operand, one that may be left out,
//              and what is done with the result
//   $M $N      wmma's shape, and whether its matrix lies by rows; $y2 is operand 2 as u32, or ~0
//              if it is left out
//   $Z         the call for a barrier; $A is nothing, but the barrier must be the whole block's
#include "hipify/rules/ptx.h"

#include "base/texts.h"
#include "hipify/core/source.h"
#include "hipify/rules/ptx_instruction.h"

#include <stdlib.h>

typedef struct {
    hw_ptx_port *port;
    GString *out;
    GHashTable *names; // registers and labels declared in this asm statement
    hw_ptx_instruction in;
    const hw_ptx_operand *const *operands;
    int count;
    const hw_ptx_operand *selected; // the one whose selector is being dealt with
    bool used_second;               // the predicate after | was dealt with
} writer;

static void refuse(writer *w, const char *format, const char *what) {
    if (!w->port->problem) {
        g_autoptr(GString) text = g_string_new(format);
        g_string_replace(text, "%s", what, 1);
        w->port->problem = g_strdup(text->str);
    }
}

static void write_name(writer *w, const char *name) {
    g_autofree char *plain = g_strdup(name);
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_string_append_printf(w->out, "hw_ptx_%s", plain);
}

static bool write_special_register(writer *w, const char *name) {
    static const char *const registers[][2] = {
        {"%laneid", "hw_lane_id()"},
        {"%warpid", "hw_warp_id()"},
        {"%lanemask_eq", "hw_lanemask_eq()"},
        {"%lanemask_lt", "hw_lanemask_lt()"},
        {"%lanemask_le", "hw_lanemask_le()"},
        {"%lanemask_gt", "hw_lanemask_gt()"},
        {"%lanemask_ge", "hw_lanemask_ge()"},
        {"%clock", "(unsigned)clock64()"},
        {"%clock64", "clock64()"},
        {"%globaltimer", "wall_clock64() * 10"},
        {"%smid", "__smid()"},
        {"WARP_SZ", "32"},
        {"%nwarpid", "32"},
    };
    static const char *const vectors[][2] = {
        {"%tid.", "threadIdx"},
        {"%ntid.", "blockDim"},
        {"%ctaid.", "blockIdx"},
        {"%nctaid.", "gridDim"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++)
        if (g_str_equal(name, registers[i][0]))
            return g_string_append(w->out, registers[i][1]);
    if (w->port->has_warps_apart && hw_word_in(name, "%tid.x %ntid.x"))
        return g_string_append(w->out, name[1] == 't' ? "hw_thread_x()" : "hw_block_x()");
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        if (g_str_has_prefix(name, vectors[i][0]) && hw_word_in(strchr(name, '.'), ".x .y .z")) {
            g_string_append_printf(w->out, "(unsigned)%s%s", vectors[i][1], strchr(name, '.'));
            return true;
        }
    return false;
}

static const hw_ptx_operand *part(const hw_ptx_operand *whole, guint index) {
    return whole->parts->pdata[index];
}

// NULL, after a refusal, if the instruction has no such operand.
static const hw_ptx_operand *operand_at(writer *w, int index) {
    if (index < w->count && *w->operands[index]->text)
        return w->operands[index];
    refuse(w, "the PTX instruction '%s' lacks an operand", w->in.key);
    return NULL;
}

// Whether C++ can take the text as it is.
static bool is_constant(const hw_ptx_operand *operand) {
    return !operand->width &&
           g_regex_match_simple("^[-~(]*\\d[\\w.]*\\)*([-+*|&^]\\(*\\d\\w*\\)*)*$", operand->text,
                                G_REGEX_RAW, 0);
}

// C++ reads such a constant as a double, whose value must be converted and not its bits taken.
static bool is_decimal(const hw_ptx_operand *operand) {
    return strpbrk(operand->text, ".eE") && is_constant(operand) &&
           g_regex_match_simple("\\b\\d+[.eE]", operand->text, G_REGEX_RAW, 0);
}

// A register or a number, as it is.
static void write_plain(writer *w, const hw_ptx_operand *operand) {
    const char *text = operand->text;
    if (operand->part_width && operand != w->selected)
        refuse(w, "a selector in the PTX instruction '%s' is not ported", w->in.key);
    else if (operand->kind == HW_PTX_ARGUMENT &&
             operand->integer < (uint64_t)w->port->operand_count)
        g_string_append_printf(w->out, "hw_%d", (int)operand->integer);
    else if (g_hash_table_contains(w->names, text))
        write_name(w, text);
    else if (g_str_equal(text, "_"))
        g_string_append(w->out, "px::u64()");
    else if (operand->kind == HW_PTX_REAL && operand->width && text[0] != '-')
        g_string_append_printf(w->out, "0x%s%s", text + 2, operand->width == 64 ? "ull" : "u");
    else if (is_constant(operand))
        g_string_append(w->out, text);
    else if (!write_special_register(w, text))
        refuse(w, "the PTX operand '%s' is not ported", text);
}

static const char *last_type(const hw_ptx_instruction *in) {
    return in->types[MAX(in->type_count - 1, 0)];
}

// A list of one needs no braces.
static void write_list(writer *w, const hw_ptx_operand *list) {
    bool is_braced = list->kind == HW_PTX_VECTOR;
    for (guint i = 0; i < (is_braced ? list->parts->len : 1); i++) {
        const hw_ptx_operand *item = is_braced ? part(list, i) : list;
        g_string_append(w->out, i ? ", " : "");
        if (!is_decimal(item))
            write_plain(w, item);
        else if (hw_word_in(last_type(&w->in), "f32 f64"))
            g_string_append_printf(w->out, "static_cast<px::%s>(%s)", last_type(&w->in),
                                   item->text);
        else
            refuse(w, "the PTX operand '%s' is not ported", list->text);
    }
}

static void write_value(writer *w, const hw_ptx_operand *operand, const char *type) {
    bool is_negated = operand->kind == HW_PTX_NOT;
    bool flushes = w->in.flushes && g_str_equal(type, "px::f32");
    g_string_append_printf(w->out, "%s%s%s<%s>(", is_negated ? "!" : "",
                           flushes ? "px::flushed(" : "",
                           operand->kind == HW_PTX_VECTOR ? "px::pack"
                           : is_decimal(operand)          ? "static_cast"
                                                          : "px::get",
                           type);
    if (operand->kind == HW_PTX_VECTOR)
        write_list(w, operand);
    else
        write_plain(w, is_negated ? part(operand, 0) : operand);
    g_string_append(w->out, flushes ? "))" : ")");
}

static void write_address(writer *w, const hw_ptx_operand *address, bool is_shared) {
    if (address->kind != HW_PTX_ADDRESS || address->parts->len != 1) {
        refuse(w, "the PTX address '%s' is not ported", address->text);
        return;
    }
    const hw_ptx_operand *inside = part(address, 0);
    g_string_append(w->out, is_shared ? "(char *)hw_cvta_shared_to_generic(" : "(char *)(");
    write_value(w, inside->kind == HW_PTX_SUM ? part(inside, 0) : inside, "px::u64");
    if (inside->kind == HW_PTX_SUM) {
        g_string_append(w->out, " + ");
        write_plain(w, part(inside, 1));
    }
    g_string_append(w->out, ")");
}

static char *type_for(const hw_ptx_instruction *in, char letter) {
    const char *last = last_type(in);
    switch (g_ascii_tolower(letter)) {
    case 'd':
        return g_strconcat("px::", in->types[0], NULL);
    case 'x':
    case 'y':
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the letter is X or Y
        return g_strconcat("px::", in->types[1 + letter - 'X'], NULL);
    case 'b':
        return g_strconcat("px::u", last + 1, NULL);
    case 'w':
        return g_strdup_printf("px::%c%ld", last[0], 2 * strtol(last + 1, NULL, 10));
    case 'u':
        return g_strdup("px::u32");
    case 'n':
        return g_strdup("px::u64");
    case 'f':
        return g_strdup("px::vec<px::f64, 2>");
    case 'p':
        return g_strdup("bool");
    default:
        return in->lanes ? g_strdup_printf("px::vec<px::%s, %d>", last, in->lanes)
                         : g_strconcat("px::", last, NULL);
    }
}

// A comparison names no type for its result.
static void write_selected(writer *w, const hw_ptx_operand *operand, int index) {
    g_autofree char *type = g_strconcat("px::", w->in.types[index - (w->in.type_count == 2)], NULL);
    g_string_append(w->out, "px::part(");
    write_value(w, w->selected = operand, type);
    g_string_append_printf(w->out, ", %d, %d)", operand->part_width ?: 32, operand->part_start);
}

static void write_finish(writer *w) {
    const hw_ptx_operand *result = w->operands[0];
    if (result->part_width && !strstr(w->in.row->code, "px::video("))
        refuse(w, "a selector in the PTX instruction '%s' is not ported", w->in.key);
    g_string_append_printf(w->out, "px::finish{%s, %s%c%s, %d, %d}",
                           w->in.saturates ? "true" : "false", w->in.second ? "'" : "",
                           w->in.second ?: '0', w->in.second ? "'" : "", result->part_width ?: 32,
                           result->part_start);
}

static void write_operand(writer *w, char letter, int index) {
    if (letter == 'k') {
        g_string_append_printf(w->out, "hw_port::matrix::%s", w->in.types[index]);
        return;
    }
    if (letter == 'z' && index >= w->count) {
        g_string_append_printf(w->out, "px::%s()", w->in.types[0]);
        return;
    }
    if (letter == 'y' && index >= w->count) {
        g_string_append(w->out, "~0u");
        return;
    }
    const hw_ptx_operand *operand = operand_at(w, index);
    if (!operand)
        return;
    letter = letter == 'z' ? 'd' : letter == 'y' ? 'u' : letter;
    if (letter == 'e') {
        write_selected(w, operand, index);
    } else if (letter == 'a' || letter == 'g') {
        write_address(w, operand, letter == 'a' && w->in.is_shared);
    } else if (letter == 'v') {
        g_string_append(w->out, "px::words(");
        write_list(w, operand);
        g_string_append(w->out, ")");
    } else {
        g_autofree char *type = type_for(&w->in, letter);
        write_value(w, operand, type);
    }
}

static void write_second_result(writer *w) {
    w->used_second = true;
    if (w->count && w->operands[0]->kind == HW_PTX_PAIR)
        write_plain(w, part(w->operands[0], 1));
    else
        g_string_append(w->out, "hw_unused");
}

static const char *fixed_text(writer *w, char letter) {
    bool is_coherent = w->in.is_coherent || w->port->is_volatile;
    switch (letter) {
    case 'R':
        return w->in.rounding;
    case 'o':
        return w->in.comparison;
    case 'L':
        return is_coherent ? "hw_ldcg" : "hw_ldca";
    case 'S':
        return is_coherent ? "hw_stcg" : "hw_stwb";
    case 'M':
        if (!*w->in.shape)
            refuse(w, "the PTX instruction '%s' lacks a shape", w->in.key);
        return w->in.shape;
    case 'N':
        return w->in.by_columns ? "false" : "true";
    case 'F':
        return w->in.fence;
    case 's':
        return w->in.is_shared ? "true" : "false";
    case 'c':
        w->port->sets_carry = true;
        return "hw_carry";
    case 'C':
        w->port->needs_carry |= !w->port->sets_carry;
        return "hw_carry";
    case 'A':
        if (w->count != 3)
            refuse(w, "a '%s' of only some of a block's threads is not ported", w->in.key);
        return "";
    case 'm':
        return w->count > 2 ? NULL : "~0u";
    default:
        return NULL;
    }
}

// Without a count of threads it is for the whole block, whatever its number.
static void write_barrier(writer *w) {
    g_string_append(w->out, w->count < 2 ? "__syncthreads(" : "hw_port::barrier_sync(");
    for (int i = 0; w->count >= 2 && i < 2; i++) {
        g_string_append(w->out, i ? ", " : "");
        write_operand(w, 'u', i);
    }
    g_string_append_c(w->out, ')');
}

// Returns the position after the placeholder, whose $ is just before `p`.
static const char *write_placeholder(writer *w, const char *p) {
    const char *text = fixed_text(w, *p);
    if (text) {
        g_string_append(w->out, text);
    } else if (g_ascii_isdigit(*p)) {
        write_operand(w, 'T', *p - '0');
    } else if (*p == 'm' || *p == '?') {
        write_operand(w, 'u', *p == 'm' ? 2 : MAX(w->count - 1, 2));
    } else if (*p == 'E') {
        write_finish(w);
    } else if (*p == 'Z') {
        write_barrier(w);
    } else if (*p == 'q') {
        write_second_result(w);
    } else if (*p == 'l') {
        if (operand_at(w, 0))
            write_plain(w, w->operands[0]);
    } else if (g_ascii_isupper(*p)) {
        g_autofree char *type = type_for(&w->in, *p);
        g_string_append(w->out, type);
    } else {
        write_operand(w, *p, p[1] - '0');
        p++;
    }
    return p + 1;
}

static void write_effect(writer *w) {
    const char *code = w->in.row->code;
    bool has_result = code[0] != '!' && !(w->count && g_str_equal(w->operands[0]->text, "_"));
    bool has_second = w->count && w->operands[0]->kind == HW_PTX_PAIR;
    const hw_ptx_operand *result = has_result ? operand_at(w, 0) : NULL;
    if (has_result && !result)
        return;
    result = result && has_second ? part(result, 0) : result;
    bool is_list = result && result->kind == HW_PTX_VECTOR;
    g_string_append(w->out, is_list ? "px::unpack(" : has_result ? "px::put(" : "");
    if (has_result && !is_list) {
        w->selected = strstr(code, "$E") ? result : NULL;
        write_plain(w, result);
        g_string_append(w->out, w->in.flushes ? ", px::flushed(" : ", ");
    }
    for (const char *p = code + (code[0] == '!'); *p;)
        if (*p == '$')
            p = write_placeholder(w, p + 1);
        else
            g_string_append_c(w->out, *p++);
    if (is_list) {
        g_string_append(w->out, ", ");
        write_list(w, result);
    }
    g_string_append(w->out, !has_result ? ";" : w->in.flushes && !is_list ? "));" : ");");
    if (has_second && !w->used_second)
        refuse(w, "a second result of the PTX instruction '%s' is not ported", w->in.key);
}

static void write_instruction(writer *w, const hw_ptx_statement *statement) {
    w->used_second = false;
    w->count -= w->in.has_policy && w->count;
    if (!w->in.row) {
        refuse(w, "the PTX instruction '%s' is not ported", statement->name);
        return;
    }
    bool orders = !g_str_equal(w->in.key, "fence");
    if (statement->guard) {
        g_string_append(w->out, "if (");
        write_value(w, statement->guard, "bool");
        g_string_append(w->out, ") { ");
    }
    if (orders && w->in.releases)
        g_string_append_printf(w->out, "%s; ", w->in.fence);
    write_effect(w);
    if (orders && w->in.acquires)
        g_string_append_printf(w->out, " %s;", w->in.fence);
    g_string_append(w->out, statement->guard ? " } " : " ");
}

static void write_registers(writer *w, const hw_ptx_statement *statement) {
    if (statement->kind == HW_PTX_PRAGMA)
        return;
    if (!g_str_equal(w->in.key, ".reg") || w->in.type_count != 1 || w->in.lanes) {
        refuse(w, "the PTX directive '%s' is not ported", statement->name);
        return;
    }
    g_autoptr(GPtrArray) names = hw_ptx_declared(statement, 256);
    HW_EACH_TEXT (name, names) {
        g_string_append_printf(w->out, "px::%s ", w->in.types[0]);
        write_name(w, *name);
        g_string_append(w->out, "; ");
        g_hash_table_add(w->names, g_strdup(*name));
    }
}

static void write_statement(writer *w, const hw_ptx_statement *statement) {
    if (statement->kind == HW_PTX_LABEL) {
        write_name(w, statement->name);
        g_string_append(w->out, ":; ");
    } else if (!statement->name) {
        g_string_append(w->out, statement->kind == HW_PTX_OPEN ? "{ " : "} ");
    } else {
        w->in = hw_ptx_match(statement->name);
        w->operands = (const hw_ptx_operand *const *)statement->operands->pdata;
        w->count = (int)statement->operands->len;
        (statement->name[0] == '.' ? write_registers : write_instruction)(w, statement);
    }
}

static hw_bits support_for(const char *code) {
    static const struct {
        const char *mark;
        hw_bits support;
    } marks[] = {{"hw_port::matrix::", HW_SUPPORT_MMA},
                 {"hw_port::matrix::tiles", HW_SUPPORT_PTX_WMMA},
                 {"hw_port::mbarrier", HW_SUPPORT_MBARRIER},
                 {"px::finish", HW_SUPPORT_VIDEO},
                 {"hw_port::barrier_", HW_SUPPORT_NAMED_BARRIERS},
                 {"fp8x2", HW_SUPPORT_FP8}};
    hw_bits support = HW_SUPPORT_PTX;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        support |= strstr(code, marks[i].mark) ? marks[i].support : 0;
    return support;
}

void hw_port_ptx(hw_ptx_port *port, const GArray *statements) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    writer w = {.port = port, .out = port->code, .names = names};
    int depth = 0;
    g_string_append(port->code, "{ ");
    HW_EACH (hw_ptx_statement, statement, statements) {
        depth += (statement->kind == HW_PTX_OPEN) - (statement->kind == HW_PTX_CLOSE);
        if (statement->kind == HW_PTX_LABEL && g_hash_table_add(names, g_strdup(statement->name))) {
            g_string_append(port->code, "__label__ ");
            write_name(&w, statement->name);
            g_string_append(port->code, "; ");
        }
    }
    if (depth)
        refuse(&w, "a PTX %s that spans several asm statements is not ported", "block");
    w.out = body;
    HW_EACH (hw_ptx_statement, statement, statements)
        write_statement(&w, statement);
    port->support |= support_for(body->str);
    port->uses_named_barriers |= strstr(body->str, "hw_port::barrier_sync") != NULL;
    g_string_append_printf(port->code, "namespace px = hw_port::ptx; %s%s}",
                           strstr(body->str, "hw_unused") ? "bool hw_unused; " : "", body->str);
}

// The host's instruction sets have no type suffixes, except for NEON, whose opcodes start with v.
bool hw_is_ptx(const GArray *statements) {
    HW_EACH (hw_ptx_statement, statement, statements) {
        if (!statement->name || statement->kind == HW_PTX_LABEL)
            continue;
        hw_ptx_instruction in = hw_ptx_match(statement->name);
        in.key[strcspn(in.key, ".")] = '\0';
        if (hw_word_in(in.key, "trap brkpt membar bar barrier cp mbarrier wgmma tcgen05") ||
            (strchr(statement->name, '.') &&
             (in.row || hw_word_in(in.key, "ld st atom red cvt shfl mma"))) ||
            (in.type_count && (in.row || statement->name[0] != 'v')))
            return true;
    }
    return false;
}

bool hw_is_amd_assembly(const GArray *statements) {
    HW_EACH (hw_ptx_statement, statement, statements)
        if (statement->name && statement->kind == HW_PTX_INSTRUCTION &&
            g_regex_match_simple("^(v|s|ds|t?buffer|global|flat|scratch|image)_", statement->name,
                                 G_REGEX_RAW, 0))
            return true;
    return false;
}
