#include "hipify/core/callees.h"
#include "hipify/rules/absences.h"
#include "hipify/rules/rules.h"

// Libraries whose names HIP spells the same, so that in HIP code they already mean HIP's.
static const uint64_t spelled_alike = HW_LIBRARY_DEVICE | HW_LIBRARY_HALF | HW_LIBRARY_CG;

// CUDA's library headers include those of the number types. ROCm's do not always.
static const uint64_t number_types = HW_LIBRARY_HALF | HW_LIBRARY_BF16 | HW_LIBRARY_COMPLEX;
static const uint64_t bring_number_types = HW_LIBRARY_BLAS | HW_LIBRARY_BLASLT | HW_LIBRARY_SPARSE |
                                           HW_LIBRARY_SOLVER | HW_LIBRARY_NCCL | HW_LIBRARY_CUB |
                                           HW_LIBRARY_FP8 | HW_LIBRARY_BF16;

static bool is_first_use(hw_source *source, const hw_token *at, const hw_name *name) {
    return !(at->flags & (HW_DEAD | HW_NVIDIA)) && g_hash_table_add(source->caveats, (void *)name);
}

bool hw_use_name(hw_source *source, const hw_token *at, const hw_name *name) {
    if (!name->hip) {
        if (!hw_is_tested(at) && !(at->flags & HW_NATIVE))
            hw_report(source, at, HW_ERROR, HW_NO_COUNTERPART, name->note,
                      "'%s' has no counterpart in ROCm", name->cuda);
        return false;
    }
    int target = source->options->rocm;
    if (target && name->since > target && !hw_is_tested(at))
        hw_report(source, at, HW_ERROR, HW_NEWER_ROCM, "build with that release, or avoid the name",
                  "'%s' needs ROCm %d.%d, but the target is %d.%d", name->cuda, name->since / 100,
                  name->since % 100, target / 100, target % 100);
    if (name->note && is_first_use(source, at, name))
        hw_report(source, at, HW_WARNING, HW_CAVEAT, name->note,
                  "'%s' is not quite the same in HIP", name->cuda);
    if (at->flags & HW_DEAD)
        return true;
    source->support |= name->support;
    if (name->library & HW_LIBRARY_HALF & ~source->unit_libraries &&
        source->unit_libraries & bring_number_types)
        source->support |= HW_SUPPORT_HALF;
    return true;
}

// A name like `umin`, `hexp` or `half` is CUDA's only in code that has its library.
static bool is_plain_word(const hw_name *name) {
    static const char *const marks[] = {"cu",   "CU",   "Cub", "nv",   "NV",
                                        "nccl", "NCCL", "_",   "make_"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(name->cuda, marks[i]))
            return false;
    return true;
}

static bool is_cudas(hw_unit *unit, const hw_token *token, const hw_name *name) {
    if (token->flags & HW_NATIVE &&
        (name->library & spelled_alike || name->kind == HW_GUARD ||
         (name->library & HW_LIBRARY_BF16 && name->kind == HW_FUNCTION)))
        return false;
    // A HIP branch's typedef would clash with the support header's.
    if (token->flags & HW_NATIVE && name->support && name->kind == HW_TYPE &&
        hw_is_one_of(hw_statement_start(token), "typedef using") && hw_is_declaration(token))
        return false;
    if (!is_plain_word(name))
        return true;
    uint64_t libraries = unit->source->unit_libraries;
    if (libraries & bring_number_types)
        libraries |= number_types;
    return libraries & name->library && (name->kind != HW_FUNCTION || hw_is_called(unit, token));
}

static bool is_status(const hw_name *name) {
    static const char *const marks[] = {"cudaError", "_ERROR_", "_STATUS_", "CUFFT_"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(name->cuda, marks[i]))
            return name->kind == HW_CONSTANT;
    return false;
}

// HIP has one status for several of CUDA's: only the first of them in a switch keeps its label.
static bool repeats_label(const hw_token *label) {
    enum { LONGEST_SWITCH = 4000 };
    const hw_token *open = hw_parent(label);
    const char *hip = hw_names[label->name].hip;
    for (const hw_token *t = label - 2; open && t > open && label - t < LONGEST_SWITCH; t--)
        if (t->name && t->name != label->name && hw_parent(t) == open && hw_is(t - 1, "case") &&
            !(t->flags & HW_DEAD) && g_strcmp0(hw_names[t->name].hip, hip) == 0)
            return true;
    return false;
}

static bool is_status_label(const hw_token *token) {
    return token->name && !(token->flags & HW_OWN) && hw_is(token - 1, "case") &&
           hw_is(token + 1, ":") && is_status(&hw_names[token->name]);
}

static bool is_never_taken(const hw_token *label) {
    return !hw_names[label->name].hip || repeats_label(label);
}

// Whether the compiler would warn of a label that is no status, or of one of HIP's with no label.
static bool has_other_statuses(const hw_token *open) {
    bool has_status = false, has_default = false;
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t)) {
        if (is_status_label(t) && is_never_taken(t))
            return true;
        has_status |= is_status_label(t);
        has_default |= hw_is(t, "default");
    }
    return has_status && !has_default;
}

static bool is_expression(const hw_token *open) {
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (hw_is_char(t, ";={"))
            return false;
    return open->partner > 1;
}

// A plus makes a number of the status, and the compiler compares no labels with an enumeration.
static void port_status_switch(hw_source *source, const hw_token *open) {
    const hw_token *body = hw_next(open);
    if (!hw_is(open, "(") || !hw_is(body, "{") || body->partner <= 0 || !is_expression(open) ||
        hw_has_directive_inside(source, open) || !has_other_statuses(body))
        return;
    bool is_word = open->partner == 2;
    hw_insert_after(source, open, is_word ? "+" : "+(");
    if (!is_word)
        hw_insert_before(source, hw_partner(open), ")");
}

// HIP never returns a status that it lacks, so its case is never taken, and nothing equals it. It
// becomes a number that no status has.
static bool port_status_label(hw_source *source, const hw_token *token, const hw_name *name) {
    bool is_compared = !name->hip && is_status(name) &&
                       (hw_is_one_of(token - 1, "== !=") || hw_is_one_of(token + 1, "== !="));
    if (!is_compared && (!is_status_label(token) || !is_never_taken(token)))
        return false;
    g_autofree char *number = g_strdup_printf("0x%x", 0x40000000 | g_str_hash(name->cuda) >> 2);
    g_autofree char *text = g_strdup_printf("%s /* %s: not returned by HIP */",
                                            is_compared ? "hw_no_status()" : number, name->cuda);
    if (is_compared)
        hw_need_support(source, token, HW_SUPPORT_ABSENT);
    hw_replace(source, token, text);
    return true;
}

// After `struct` or `enum`, a type goes by its tag, which in HIP is not always its name.
static const hw_name *tagged(const hw_token *token, const hw_name *name) {
    if (name->kind != HW_TYPE || !hw_is_one_of(token - 1, "struct enum"))
        return name;
    g_autofree char *both =
        g_strdup_printf("%.*s %s", (int)token[-1].length, token[-1].text, name->cuda);
    return hw_name_of(both) ? &hw_names[hw_name_of(both)] : name;
}

// A stopper can stand for a function that is called, and for a constant that is passed or assigned.
static bool defer(hw_unit *unit, const hw_token *token, const hw_name *name) {
    bool is_value = name->kind == HW_FUNCTION
                        ? hw_is(token + 1, "(") &&
                              (!hw_is_word(token - 1) || hw_is_one_of(token - 1, "return else"))
                        : name->kind == HW_CONSTANT && hw_is_one_of(token - 1, "( , = return") &&
                              hw_is_char(token + 1, "),;");
    if (name->hip || !is_value || token->flags & (HW_NATIVE | HW_NVIDIA | HW_DECLARED) ||
        hw_is(token - 1, "::") || !hw_function_at(token).body.first ||
        !hw_may_go_unused(unit, token))
        return false;
    g_autofree char *message = g_strdup_printf("'%s' has no counterpart in ROCm", name->cuda);
    g_autofree char *stopper = hw_stopper(unit->source, token, HW_NO_COUNTERPART, message);
    hw_replace(unit->source, token, stopper);
    hw_report_stopper(unit->source, token, HW_NO_COUNTERPART, name->note, message);
    return true;
}

static bool defer_type(hw_unit *unit, const hw_token *token, const hw_name *name) {
    if (name->hip || name->kind != HW_TYPE || token->flags & (HW_NATIVE | HW_NVIDIA) ||
        hw_is_one_of(token - 1, ":: struct enum") || hw_is_declaration(token) ||
        !hw_type_may_go_unused(unit, token))
        return false;
    g_autofree char *message = g_strdup_printf("'%s' has no counterpart in ROCm", name->cuda);
    g_autofree char *type =
        g_strdup_printf("hw_port::absent_type<%uU /* %s */>", g_str_hash(name->cuda), name->cuda);
    hw_replace(unit->source, token, type);
    hw_need_support(unit->source, token, HW_SUPPORT_ABSENT);
    hw_report_stopper(unit->source, token, HW_NO_COUNTERPART, name->note, message);
    return true;
}

// A function that a macro wraps in a template can stay undeclared until that is instantiated.
static bool defer_wrapped(hw_unit *unit, const hw_token *token, const hw_name *name) {
    const hw_token *open = hw_parent(token);
    if (name->hip || name->kind != HW_FUNCTION || !open || !hw_is_char(token - 1, "(,") ||
        !hw_is_char(token + 1, ",)") || token->flags & (HW_NATIVE | HW_NVIDIA) ||
        !hw_definitions_of(unit, open - 1)->len)
        return false;
    HW_EACH (hw_function, macro, hw_definitions_of(unit, open - 1))
        if (!macro->is_macro || !macro->body.first || !hw_is(macro->body.first, "template"))
            return false;
    g_autofree char *message = g_strdup_printf("'%s' has no counterpart in ROCm", name->cuda);
    hw_report_stopper(unit->source, token, HW_NO_COUNTERPART, name->note, message);
    return true;
}

static void port_name(hw_unit *unit, const hw_token *token, const hw_name *name) {
    hw_source *source = unit->source;
    // Where a macro hides the scope, the name can only be meant for the program's own function.
    if (!name->hip && name->kind == HW_FUNCTION && hw_definitions_of(unit, token)->len)
        return;
    if (port_status_label(source, token, name) || defer(unit, token, name) ||
        defer_type(unit, token, name) || defer_wrapped(unit, token, name) ||
        !hw_use_name(source, token, name))
        return;
    if (name->support == HW_SUPPORT_BLASLT && name->kind == HW_FUNCTION && hw_is(token + 1, "(") &&
        !hw_is(token + 2, "&") && !(token->flags & HW_DECLARED))
        hw_report(source, token, HW_ERROR, HW_CALL_FORM,
                  "pass &NAME of the opaque structure, or use the function that ends in Create",
                  "'%s' is ported only where it gets the address of a variable", name->cuda);
    if (name->calls && !(token->flags & HW_DECLARED) && hw_port_call(source, token))
        return;
    if (name->support == HW_SUPPORT_ENTRIES && !(token->flags & HW_DECLARED))
        hw_report(source, token, HW_ERROR, HW_CALL_FORM, "call it by its name",
                  "'%s' is ported only where it is called", name->cuda);
    // A macro that the port drops still counts as defined.
    if (!*name->hip && hw_is_tested(token))
        hw_replace(source, token, hw_is(token - 1, "undef") ? name->cuda : "__STDC__");
    else if (!hw_is(token, name->hip))
        hw_replace(source, token, name->hip);
}

void hw_port_names(hw_source *source) {
    HW_EACH_OF (token, source, "switch")
        port_status_switch(source, token + 1);
    g_auto(hw_unit) unit = hw_unit_of(source);
    const hw_token *done = source->tokens - 1;
    HW_EACH_NAMED (token, source) {
        const hw_name *name = hw_name_for(&hw_names[token->name], source->options->rocm);
        if (token <= done || token->flags & HW_OWN)
            continue;
        if (name->kind == HW_NAMESPACE)
            done = hw_port_namespace(source, token);
        else if (!is_cudas(&unit, token, name))
            continue;
        else if (name->kind == HW_GUARD)
            hw_port_guard(source, token);
        else
            port_name(&unit, token, tagged(token, name));
    }
}
