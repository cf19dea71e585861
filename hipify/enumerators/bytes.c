// An object that holds an enumerator has ROCm's number in its bytes.
#include "base/texts.h"
#include "hipify/core/values.h"
#include "hipify/enumerators/kinds.h"

enum { DEEPEST = 3 };

// Adds "PATH ENUMERATION" for each enumerator in an object of the type. An array's path has [].
static void find_enumerators(hw_numbering *c, const hw_token *type, const char *path,
                             GPtrArray *found, int depth) {
    const char *enumeration = hw_named_kind(c, type, 0).enumeration;
    const hw_token *open = enumeration || depth == DEEPEST ? NULL : hw_class_named(c->unit, type);
    if (enumeration && !hw_is_status(enumeration))
        g_ptr_array_add(found, g_strdup_printf("%s %s", path, enumeration));
    for (const hw_token *t = open ? open + 1 : NULL; open && t < hw_partner(open); t = hw_next(t)) {
        const hw_token *first = hw_statement_start(t);
        if (t->kind != HW_IDENTIFIER || t == first || !hw_is_char(t + 1, ";,[={") ||
            hw_is_char(t - 1, "*&=") || hw_is_one_of(first, "static typedef using"))
            continue;
        g_autofree char *inner = g_strdup_printf("%s.%.*s%s", path, (int)t->length, t->text,
                                                 hw_is(t + 1, "[") ? "[]" : "");
        find_enumerators(c, hw_type_before(t), inner, found, depth + 1);
    }
}

static const char *enumeration_in(const char *found) {
    return strchr(found, ' ') + 1;
}

static void refuse(hw_numbering *c, const hw_token *call, const char *found) {
    hw_report(c->source, call, HW_ERROR, HW_RENUMBERED,
              "store the value as an integer, and assign each enumerator by its name",
              "these bytes hold a %s, which has other numbers in ROCm", enumeration_in(found));
}

// On one line, with HIP's names.
static char *text_of(hw_range range) {
    GString *text = g_string_new(NULL);
    HW_EACH_IN (t, range) {
        const char *hip = t->flags & HW_OWN ? NULL : hw_names[t->name].hip;
        g_string_append(text, t > range.first && hw_end(t - 1) != t->text ? " " : "");
        g_string_append_len(text, hip ?: t->text, hip ? -1 : (gssize)t->length);
    }
    return g_string_free(text, false);
}

// The zeros stand for CUDA's first enumerators. Returns what mends them, each after a comma.
static char *mending(hw_numbering *c, const hw_token *call, const GPtrArray *found,
                     const char *first, const char *size) {
    GString *all = g_string_new(NULL);
    HW_EACH_TEXT (text, found) {
        const char *enumeration = enumeration_in(*text);
        const hw_name *zero = hw_zero_of(enumeration);
        if (zero && strstr(*text, "[]") && !hw_has_distinct_numbers(enumeration))
            refuse(c, call, *text);
        else if (zero && !strstr(*text, "[]"))
            g_string_append_printf(all, ", HW_CLEARED(%s, %s, %.*s, %s)", first, size,
                                   (int)(enumeration - 1 - *text), *text, zero->hip);
    }
    if (all->len)
        hw_need_support(c->source, call, HW_SUPPORT_NUMBERS);
    return g_string_free(all, false);
}

static GPtrArray *enumerators_of(hw_numbering *c, const hw_token *declared) {
    GPtrArray *found = hw_texts_new();
    bool is_nested = hw_is(declared + 1, "[") && hw_is(hw_next(declared + 1), "[");
    if (!(hw_is(declared - 1, "*") && (hw_is(declared - 2, "*") || hw_is(declared + 1, "["))))
        find_enumerators(c, hw_type_before(declared), is_nested ? "[]" : "", found, 0);
    return found;
}

static void port_memset(hw_numbering *c, const hw_token *call, const GPtrArray *found,
                        hw_range object) {
    const hw_token *close = hw_partner(call + 1);
    hw_range value = hw_argument_at(call, 1), size = hw_argument_at(call, 2);
    int64_t byte;
    if (!hw_is(close + 1, ";") || !size.first || !hw_constant(c->unit, value, NULL, &byte) || byte)
        return;
    g_autofree char *first = text_of(object), *bytes = text_of(size);
    g_autofree char *mends = mending(c, call, found, first, bytes);
    hw_insert_after(c->source, close, mends);
}

// `pointer = (Type *)calloc(count, size);`
static void port_calloc(hw_numbering *c, const hw_token *call) {
    const hw_token *sign =
        hw_is(call - 1, ")") && call[-1].partner ? hw_partner(call - 1) - 1 : call - 1;
    const hw_token *declared = hw_is(sign, "=") ? hw_typed_declaration(c, sign - 1) : NULL;
    hw_range count = hw_argument_at(call, 0), size = hw_argument_at(call, 1);
    if (!declared || !size.first || !hw_is(hw_next(call + 1), ";"))
        return;
    g_autoptr(GPtrArray) found = enumerators_of(c, declared);
    g_autofree char *pointer = text_of((hw_range){hw_start_of_postfix(sign - 1), sign - 1});
    g_autofree char *one = text_of(count), *other = text_of(size);
    g_autofree char *bytes = g_strdup_printf("(size_t)(%s) * (%s)", one, other);
    g_autofree char *mends = mending(c, call, found, pointer, bytes);
    g_autofree char *after =
        g_strdup_printf(declared == sign - 1 ? "; if (%s) %s" : ", %s ? (%s) : (void)0", pointer,
                        mends + strspn(mends, ", "));
    if (*mends)
        hw_insert_after(c->source, hw_partner(call + 1), after);
}

// The variable that an argument points to, and the pointer without its casts.
static const hw_token *object_of(hw_numbering *c, hw_range bytes, hw_range *pointer) {
    const hw_token *name = bytes.first ? bytes.last - hw_is(bytes.last, ")") : NULL;
    const hw_token *declared = name ? hw_typed_declaration(c, name) : NULL;
    const hw_token *first = declared ? hw_start_of_postfix(name) : NULL;
    bool is_array = declared && hw_is(declared + 1, "[");
    if (!declared || (hw_is(first - 1, "&") == hw_is(declared - 1, "*") && !is_array))
        return NULL;
    *pointer = (hw_range){first - (hw_is(first - 1, "&") && !is_array), name};
    return declared;
}

static bool points_to_integers(hw_numbering *c, hw_range bytes) {
    const hw_token *t = bytes.first;
    while (t && t <= bytes.last && (hw_is_one_of(t, "& (") || !hw_typed_declaration(c, t)))
        t += hw_is(t, "(") && hw_is(hw_partner(t) - 1, "*") ? t->partner + 1 : 1;
    for (; t && t < bytes.last && hw_is_one_of(t + 1, ". ->") && hw_typed_declaration(c, t + 2);)
        t += 2;
    const hw_token *declared = t && t <= bytes.last ? hw_typed_declaration(c, t) : NULL;
    return declared && hw_declared_kind(c, declared, 0).is_integer &&
           !hw_is_declared_with(declared, "char int8_t uint8_t");
}

// Integers have CUDA's numbers. Plain bytes keep what they get, since they are copied back.
static void port_copy(hw_numbering *c, const hw_token *call, const GPtrArray *found,
                      hw_range object, bool is_filled) {
    const hw_token *close = hw_partner(call + 1);
    g_autofree char *to = text_of(hw_argument_at(call, 0)), *first = text_of(object);
    g_autofree char *size = text_of(hw_argument_at(call, 2));
    HW_EACH_TEXT (text, found) {
        const char *enumeration = enumeration_in(*text);
        if (!hw_is(close + 1, ";") || strstr(*text, "[]") || strchr(to, '=') || strstr(to, "++")) {
            refuse(c, call, *text);
            return;
        }
        g_autofree char *mend = g_strdup_printf(
            ", %s%s, %s, %s, %.*s, %s)", is_filled ? "HW_COPIED_IN(" : "HW_COPIED_OUT(", to, first,
            size, (int)(enumeration - 1 - *text), *text, enumeration);
        hw_insert_after(c->source, close, mend);
        hw_need_support(c->source, call, HW_SUPPORT_NUMBERS);
    }
}

// A member that started as zero must equal one that was given the first enumerator.
static void port_comparison(hw_numbering *c, const hw_token *call) {
    hw_range object, whole = {hw_start_of_postfix(call), call + 1};
    const hw_token *declared = NULL;
    int side = 0;
    for (; side < 2 && !declared; side++)
        declared = object_of(c, hw_argument_at(call, side), &object);
    if (!declared || !hw_argument_at(call, 2).first || !hw_function_body(call) ||
        hw_is_device_code(c->unit, call))
        return;
    g_autoptr(GPtrArray) found = enumerators_of(c, declared);
    g_autofree char *first = text_of(object);
    g_autoptr(GString) end = g_string_new(NULL);
    HW_EACH_TEXT (text, found) {
        const char *enumeration = enumeration_in(*text);
        const hw_name *zero = hw_has_distinct_numbers(enumeration) ? hw_zero_of(enumeration) : NULL;
        const char *bounds = strstr(*text, "[]"), *end_of_path = enumeration - 1;
        if ((zero && bounds && (bounds == *text || bounds + 2 != end_of_path)) ||
            points_to_integers(c, hw_argument_at(call, 2 - side)))
            refuse(c, call, *text);
        else if (zero)
            g_string_append_printf(end, ", HW_ZERO_AT(%s, %.*s, %s)", first,
                                   (int)((bounds ?: end_of_path) - *text), *text, zero->hip);
    }
    if (!end->len)
        return;
    whole.first -= hw_is(whole.first - 1, "::");
    g_autofree char *rest = g_strconcat(", ", first, end->str, NULL);
    hw_replace_range(c->source, whole, "HW_COMPARED(");
    hw_insert_before(c->source, hw_partner(call + 1), rest);
    hw_need_support(c->source, call, HW_SUPPORT_NUMBERS);
}

static void port_bytes(hw_numbering *c, const hw_token *call, int position, bool is_filled) {
    hw_range object;
    const hw_token *declared = object_of(c, hw_argument_at(call, position), &object);
    g_autoptr(GPtrArray) found = declared ? enumerators_of(c, declared) : NULL;
    bool is_copy = hw_is_one_of(call, "memcpy memmove");
    if (!found || !found->len || !hw_argument_at(call, 1 + is_copy).first ||
        (is_copy && !points_to_integers(c, hw_argument_at(call, !position))))
        return;
    if (hw_is(call, "memset"))
        port_memset(c, call, found, object);
    else if (is_copy)
        port_copy(c, call, found, object, is_filled);
    else
        refuse(c, call, found->pdata[0]);
}

bool hw_starts_as_zero(const hw_token *name) {
    const hw_token *after = hw_after_subscripts(name), *open = after + hw_is(after, "=");
    return hw_is(after, ";") ? !name->parent || hw_is_declared_with(name, "static")
                             : hw_is(open, "{") && (open->partner == 1 || hw_is(open + 1, "0"));
}

static void refuse_lost_zeros(hw_numbering *c) {
    HW_EACH_TOKEN (name, c->source) {
        if (name->kind != HW_IDENTIFIER || name->flags & (HW_DEAD | HW_NATIVE) ||
            !hw_starts_as_zero(name) || !hw_is_declaration(name) ||
            hw_is_declared_with(name, "extern typedef"))
            continue;
        g_autoptr(GPtrArray) found = enumerators_of(c, name);
        HW_EACH_TEXT (text, found)
            if ((strstr(*text, "[]") || (**text == ' ' ? hw_is(name + 1, "[") : hw_is_in_c(c))) &&
                hw_zero_of(enumeration_in(*text)) &&
                !hw_has_distinct_numbers(enumeration_in(*text))) {
                refuse(c, name, *text);
                break;
            }
    }
}

void hw_port_enumerator_bytes(hw_numbering *c) {
    HW_EACH_OF (call, c->source, "memset calloc memcmp memcpy memmove fread fwrite read write") {
        if (call->flags & (HW_DEAD | HW_NATIVE))
            continue;
        if (hw_is(call, "calloc"))
            port_calloc(c, call);
        else if (hw_is(call, "memcmp"))
            port_comparison(c, call);
        else
            port_bytes(c, call, hw_is_one_of(call, "read write") && !hw_is_member_access(call),
                       true);
        if (hw_is_one_of(call, "memcpy memmove"))
            port_bytes(c, call, 1, false);
    }
    if (c->source->unit_libraries & (HW_LIBRARY_DNN | HW_LIBRARY_BLASLT))
        refuse_lost_zeros(c);
}
