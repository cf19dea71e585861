// An object that holds an enumerator has ROCm's number in its bytes.
#include "hipify/enumerators/kinds.h"

enum { DEEPEST = 3 };

static const hw_token *type_before(const hw_token *declared) {
    const hw_token *t = declared - 1;
    while (hw_is_one_of(t, HW_QUALIFIERS))
        t--;
    return t;
}

static const hw_token *class_named(hw_unit *unit, const hw_token *name) {
    HW_EACH (hw_token *, use, hw_uses_of(unit, name)) {
        const hw_token *open = hw_is(*use - 1, "}") ? hw_partner(*use - 1) : *use + 1;
        if (open && hw_is(open, "{") && open->partner && hw_brace_kind(open) == HW_CLASS_BRACE)
            return open;
    }
    return NULL;
}

// Adds "PATH ENUMERATION" for each enumerator in an object of the type. An array's path has [].
static void find_enumerators(hw_numbering *c, const hw_token *type, const char *path,
                             GPtrArray *found, int depth) {
    const char *enumeration = hw_named_kind(c, type, 0).enumeration;
    const hw_token *open = enumeration || depth == DEEPEST ? NULL : class_named(c->unit, type);
    if (enumeration && !hw_is_status(enumeration))
        g_ptr_array_add(found, g_strdup_printf("%s %s", path, enumeration));
    for (const hw_token *t = open ? open + 1 : NULL; open && t < hw_partner(open); t = hw_next(t)) {
        const hw_token *first = hw_statement_start(t);
        if (t->kind != HW_IDENTIFIER || t == first || !hw_is_char(t + 1, ";,[={") ||
            hw_is_char(t - 1, "*&=") || hw_is_one_of(first, "static typedef using"))
            continue;
        g_autofree char *inner = g_strdup_printf("%s.%.*s%s", path, (int)t->length, t->text,
                                                 hw_is(t + 1, "[") ? "[]" : "");
        find_enumerators(c, hw_is(t - 1, ",") ? first : type_before(t), inner, found, depth + 1);
    }
}

static void refuse(hw_numbering *c, const hw_token *call, const char *found) {
    hw_report(c->source, call, HW_ERROR, HW_RENUMBERED,
              "store the value as an integer, and assign each enumerator by its name",
              "these bytes hold a %s, which has other numbers in ROCm", strchr(found, ' ') + 1);
}

// The zeros stand for CUDA's first enumerators.
static void port_clearing(hw_numbering *c, const hw_token *call, const GPtrArray *found) {
    const hw_token *close = hw_partner(call + 1);
    hw_range value = hw_argument_at(call, 1);
    if (!hw_is(close + 1, ";") || value.first != value.last || !hw_is(value.first, "0"))
        return;
    for (guint i = 0; i < found->len; i++) {
        const char *text = found->pdata[i], *enumeration = strchr(text, ' ') + 1;
        const hw_name *zero = hw_enumerator_for(enumeration, value.first);
        if (zero && strstr(text, "[]")) {
            refuse(c, call, text);
            return;
        }
        g_autofree char *assignment =
            zero ? g_strdup_printf(", %.*s= %s", (int)(enumeration - text), text, zero->hip) : NULL;
        if (assignment)
            hw_insert_after(c->source, close, assignment);
    }
}

void hw_port_enumerator_bytes(hw_numbering *c) {
    HW_EACH_OF (call, c->source, "memset fread fwrite read write") {
        bool is_of_stream = hw_is_one_of(call, "read write");
        hw_range bytes = hw_argument_at(call, is_of_stream && !hw_is_member_access(call));
        const hw_token *name = bytes.first && !(call->flags & (HW_DEAD | HW_NATIVE))
                                   ? bytes.last - hw_is(bytes.last, ")")
                                   : NULL;
        const hw_token *declared = name ? hw_typed_declaration(c, name) : NULL;
        const hw_token *first = declared ? hw_start_of_postfix(name) : NULL;
        bool is_pointer = declared && hw_is(declared - 1, "*");
        if (!declared || (hw_is(first - 1, "&") == is_pointer && !hw_is(declared + 1, "[")) ||
            !hw_argument_at(call, 1).first)
            continue;
        g_autofree char *object = g_strndup(first->text, hw_end(name) - first->text);
        g_autofree char *path =
            g_strdup_printf(is_pointer ? "(*%s)%s" : "%s%s", g_strdelimit(object, " \t\r\n", '\t'),
                            hw_is(declared + 1, "[") ? "[]" : "");
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
        find_enumerators(c, type_before(declared), path, found, 0);
        if (found->len && hw_is(call, "memset"))
            port_clearing(c, call, found);
        else if (found->len)
            refuse(c, call, found->pdata[0]);
    }
}
