// What nvcc allows for the program's classes and clang does not.
#include "base/texts.h"
#include "hipify/core/declarations.h"
#include "hipify/core/scopes.h"
#include "hipify/dialect/dialect.h"
#include "hipify/dialect/original.h"

void hw_find_classes(hw_source *source) {
    HW_EACH_OF (t, source, "struct class") {
        if (t->flags & HW_IN_DIRECTIVE)
            continue;
        const hw_token *open = t + 1;
        while (open < t + 64 && open->kind != HW_END && !hw_is_char(open, ";{})=") &&
               !hw_is_one_of(open, "struct class"))
            open = hw_next(open);
        if (hw_is(open, "{") && open->partner && !hw_is(open - 1, ")") && hw_scope_name(open))
            g_ptr_array_add(source->classes, (void *)open);
    }
}

// A class's name → its opening brace, or NULL if several have that name.
static GHashTable *visible_classes(const hw_source *source) {
    GHashTable *visible = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (guint i = 0; i < source->related->len; i++) {
        const GPtrArray *classes = ((hw_source *)source->related->pdata[i])->classes;
        for (guint k = 0; k < classes->len; k++) {
            void *name = (void *)hw_scope_name(classes->pdata[k]);
            g_hash_table_insert(visible, name,
                                g_hash_table_contains(visible, name) ? NULL : classes->pdata[k]);
        }
    }
    return visible;
}

#define EACH_MEMBER_TOKEN(t, open)                                                                 \
    for (const hw_token *t = (open) + 1; t < hw_partner(open); t = hw_next(t))

enum { ON_HOST = 1, ON_DEVICE = 2, BY_MACRO = 4 };

// Whether a word stands before the type, where only a macro can be a name.
static bool precedes_type(const hw_token *word, const hw_token *name) {
    const hw_token *next = word + 1;
    while (hw_is_one_of(next, "const volatile inline static constexpr"))
        next++;
    const hw_token *end = next;
    while (end < name && (hw_is_char(end + 1, "<") || hw_is(end + 1, "::")))
        end = hw_template_close(end + 1) ? hw_template_close(end + 1) : end + 2;
    return hw_is_word(next) && end < name;
}

// What the head of a declaration says, up to its name. A macro may say anything.
static int specifiers(const hw_token *name) {
    int found = 0;
    for (const hw_token *t = hw_statement_start(name); t < name; t = hw_next(t)) {
        if (hw_template_close(t))
            t = hw_template_close(t);
        found |= hw_is(t, "__host__") ? ON_HOST : hw_is(t, "__device__") ? ON_DEVICE : 0;
        if (t->kind == HW_IDENTIFIER && !g_str_has_prefix(t->text, "__") && precedes_type(t, name))
            found |= BY_MACRO;
    }
    return found;
}

// What all the declarations of a member say, or 0 if they differ.
static int declared_specifiers(const hw_token *open, const hw_token *name) {
    int common = -1;
    EACH_MEMBER_TOKEN (t, open)
        if (hw_same(t, name) && hw_is(t + 1, "(") && hw_is(t - 1, "~") == hw_is(name - 1, "~"))
            common = common < 0 || common == specifiers(t) ? specifiers(t) : 0;
    return MAX(common, 0);
}

static void port_definition(hw_source *source, const hw_token *name, const hw_token *open) {
    int declared = specifiers(name) ? 0 : declared_specifiers(open, name);
    if (!(declared & ON_DEVICE) || declared & BY_MACRO)
        return;
    const hw_token *first = hw_statement_start(name);
    while (hw_is(first, "template") && hw_template_close(first + 1))
        first = hw_template_close(first + 1) + 1;
    for (const hw_token *t = first; t < name; t = hw_next(t))
        if (hw_is_one_of(t, "= friend template using"))
            return;
    hw_insert_before(source, first, declared & ON_HOST ? "__host__ __device__ " : "__device__ ");
}

// clang takes default arguments for a member of a class template only where the class declares it.
void hw_drop_default_arguments(hw_source *source, const hw_token *open) {
    hw_range parameters[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, parameters, false);
    for (int i = 0; i < count; i++)
        for (const hw_token *t = parameters[i].first; t < parameters[i].last; t = hw_next(t))
            if (hw_is(t, "=")) {
                hw_edit(source, t, hw_end(t - 1), hw_end(parameters[i].last), "");
                hw_report(source, t, HW_WARNING, HW_CAVEAT,
                          "if a call needs it, give it where the class declares the member",
                          "this default argument is dropped, since clang takes none here");
                break;
            }
}

static void port_parameters(hw_source *source, const hw_token *name) {
    if (!hw_is(hw_statement_start(name), "template") || hw_is(hw_statement_start(name) + 2, ">") ||
        hw_has_directive_inside(source, name + 1))
        return;
    for (const hw_token *t = hw_statement_start(name); t < name; t = hw_next(t))
        if (hw_template_close(t))
            t = hw_template_close(t);
        else if (hw_is(t, "="))
            return;
    hw_drop_default_arguments(source, name + 1);
}

// The first token of the declaration, or of its line if that is nearer, since a macro before it may
// have no semicolon. Labels and the head of a #define are no part of it.
static const hw_token *declaration_start(const hw_token *t) {
    while (!(t->flags & HW_STARTS_LINE) && t[-1].kind != HW_END && !hw_is_char(t - 1, ";:{}(")) {
        const hw_token *before = t - 1 + MIN(t[-1].partner, 0);
        if (hw_is(before - (hw_is(before, "(") ? 2 : 1), "define"))
            break;
        t = before;
    }
    return t;
}

void hw_specify_member(hw_source *source, const hw_token *name, const char *specifiers) {
    const hw_token *first = name;
    while (hw_is(first - 1, "::")) {
        const hw_token *less = hw_is_one_of(first - 2, "> >>") ? hw_template_open(first - 2) : NULL;
        first = less ? less - 1 : first - 1 - (first[-2].kind == HW_IDENTIFIER);
    }
    for (const hw_token *t = declaration_start(first); t < first; t++)
        if (hw_is(t, "__device__"))
            return;
    hw_insert_before(source, first, specifiers);
}

// Whether making an object with no arguments does anything.
static bool is_constructed(const hw_token *open, const hw_token *name) {
    EACH_MEMBER_TOKEN (t, open) {
        if (hw_is(t, "=") && t[-1].kind == HW_IDENTIFIER &&
            !hw_is_one_of(hw_statement_start(t), "static using template constexpr"))
            return true;
        if (!hw_same(t, name) || !hw_is(t + 1, "(") || hw_is(t - 1, "~"))
            continue;
        const hw_token *first = t + 2, *after = hw_next(t + 1);
        while (first < after - 1 && !hw_is_char(first, ",="))
            first = hw_next(first);
        bool takes_none = hw_is(t + 2, ")") || hw_is(t + 2, "void") || hw_is(first, "=");
        if (takes_none && !hw_is(after, "=") && !(hw_is(after, "{") && after->partner == 1))
            return true;
    }
    return false;
}

// The names in `a[N], *b;`. Returns the semicolon, or NULL if it is anything else.
static const hw_token *read_declarators(const hw_token *t, GPtrArray *names) {
    for (;; t++) {
        while (hw_is(t, "*"))
            t++;
        if (t->kind != HW_IDENTIFIER)
            return NULL;
        g_ptr_array_add(names, (void *)t++);
        while (hw_is(t, "["))
            t = hw_next(t);
        if (!hw_is(t, ","))
            return hw_is(t, ";") ? t : NULL;
    }
}

static void port_uses(hw_source *source, const hw_token *declared, const char *like,
                      bool is_member) {
    const hw_token *end = hw_parent(declared) ? hw_partner(hw_parent(declared)) : NULL;
    for (const hw_token *t = declared + 1; t->kind != HW_END && t != end; t++) {
        if (!hw_same(t, declared) || hw_is_member_access(t) || hw_qualifier(t) ||
            (hw_nearest_declaration(t) && hw_nearest_declaration(t) != declared &&
             hw_parent(hw_nearest_declaration(t)) != hw_parent(declared)))
            continue;
        g_autofree char *scope = g_strconcat(like, "::", NULL);
        if (is_member)
            hw_insert_after(source, t, ".value");
        else if (hw_is(t - 2, "decltype") && hw_is(t + 1, ")"))
            hw_insert_before(source, t, scope);
    }
}

// The declaration becomes that of a structure's members, which gives their types. Each name is then
// a constant reference, which no lambda copies; or with `as_members` a union, whose uses get its
// member. The emulator's prelude and shared.h have hw_room.
static void make_room(hw_source *source, const hw_token *name, bool as_members) {
    const hw_token *keyword = name;
    while (keyword->kind != HW_END && !hw_is_one_of(keyword, "__shared__ ; {"))
        keyword += MIN(keyword->partner, 0) - 1;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const hw_token *end = read_declarators(name, names);
    if (!end || !hw_is(keyword, "__shared__"))
        return;
    g_autofree char *like =
        g_strdup_printf("hw_like_%.*s", (int)((hw_token *)names->pdata[0])->length,
                        ((hw_token *)names->pdata[0])->text);
    g_autofree char *head = g_strconcat("struct ", like, " { ", NULL);
    hw_insert_before(source, declaration_start(keyword), head);
    for (const hw_token *t = declaration_start(keyword); t < name; t = hw_next(t))
        if (hw_is_one_of(t, "__shared__ __device__ static"))
            hw_replace(source, t, "");
    g_autoptr(GString) rooms = g_string_new("; };");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *each = hw_spelling(names->pdata[i]);
        g_string_append_printf(rooms,
                               " __shared__ hw_room<decltype(%1$s::%2$s), alignof(%1$s)> %3$s%2$s;",
                               like, each, as_members ? "" : HW_ROOM_PREFIX);
        if (!as_members)
            g_string_append_printf(rooms, " static constexpr auto &%1$s = %2$s%1$s.value;", each,
                                   HW_ROOM_PREFIX);
        port_uses(source, names->pdata[i], like, as_members);
    }
    hw_replace(source, end, rooms->str);
}

void hw_make_room(hw_source *source, const hw_token *name) {
    make_room(source, name, false);
}

// The type in a declaration that has __shared__, or NULL.
static const hw_token *shared_type(const hw_token *keyword) {
    const hw_token *t = keyword + 1;
    while (hw_is_one_of(t, "volatile const static __device__ __align__ alignas __attribute__"))
        t = hw_is(t + 1, "(") ? hw_next(t + 1) : t + 1;
    return t->kind == HW_IDENTIFIER && !hw_is(declaration_start(keyword), "extern") ? t : NULL;
}

static void port_shared(hw_source *source, const hw_token *type, const hw_token *open) {
    const hw_token *name = (hw_template_close(type + 1) ?: type) + 1;
    if (name->kind != HW_IDENTIFIER || !is_constructed(open, type))
        return;
    // Without optimization, a function's static reference to shared memory does not compile for
    // AMD.
    make_room(source, name, hw_in_body(name));
    hw_need_support(source, type, HW_SUPPORT_SHARED);
}

// `Class::name(` or `Class::~name(`, outside any function or class.
static const hw_token *member_defined_at(const hw_token *colons) {
    const hw_token *name = hw_is(colons + 1, "~") ? colons + 2 : colons + 1,
                   *open = hw_parent(colons);
    return name->kind == HW_IDENTIFIER && hw_is(name + 1, "(") && hw_qualifier(colons + 1) &&
                   (!open || (hw_is(open, "{") && hw_brace_kind(open) == HW_NAMESPACE_BRACE))
               ? name
               : NULL;
}

void hw_port_classes(hw_source *source) {
    g_autoptr(GHashTable) classes = NULL;
    HW_EACH_OF (t, source, ":: __shared__") {
        const hw_token *member = hw_is(t, "::") ? member_defined_at(t) : NULL;
        const hw_token *type = hw_is(t, "__shared__") ? shared_type(t) : NULL;
        if ((!member && !type) || t->flags & (HW_NATIVE | HW_IN_DIRECTIVE))
            continue;
        if (member && hw_is_one_of(t - 1, "> >>") && source->unit_libraries & HW_LIBRARY_DEVICE)
            port_parameters(source, member);
        classes = classes ? classes : visible_classes(source);
        const hw_token *open = g_hash_table_lookup(classes, member ? hw_qualifier(t + 1) : type);
        if (open)
            member ? port_definition(source, member, open) : port_shared(source, type, open);
    }
}
