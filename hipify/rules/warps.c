// What warps need beyond new names: the properties that the host sees, and --warp native.
#include "hipify/core/branches.h"
#include "hipify/lockstep/accesses.h"
#include "hipify/rules/absences.h"
#include "hipify/rules/rules.h"

// The object may be of any type: hw_as_ported changes only device properties.
static void port_property(hw_source *source, const hw_token *member) {
    bool is_changed = hw_is_one_of(member + 1, "= += -= ++ --");
    const hw_token *first =
        is_changed || hw_is(member + 1, "(") ? NULL : hw_start_of_access(member);
    if (!first || hw_is(first, "hw_as_ported") || hw_is_one_of(first - 1, "++ --") ||
        (hw_is(first - 1, "&") && hw_is_char(first - 2, "(,=")))
        return;
    hw_insert_before(source, first, hw_is(member - 1, ".") ? "hw_as_ported(" : "hw_as_ported(*");
    hw_replace(source, member - 1, ").");
    hw_need_support(source, member, HW_SUPPORT_QUERIES);
}

void hw_port_properties(hw_source *source) {
    HW_EACH_OF (token, source, "warpSize major minor")
        if (hw_is_member_access(token) && !(token->flags & HW_NATIVE) &&
            (token->name || !hw_is(token, "warpSize")))
            port_property(source, token);
}

static void assumes_32(hw_source *source, const hw_token *at, const char *what) {
    hw_report(source, at, HW_WARNING, HW_ASSUMES_32,
              "use warpSize and 64-bit masks, or port with --warp 32",
              "%s, but a wavefront may have 64", what);
}

// In a function that works across lanes, these numbers usually stand for the warp's width.
void hw_report_numbers(hw_source *source, const hw_token *body) {
    for (const hw_token *t = body; t < hw_partner(body); t++) {
        bool is_width = hw_is_one_of(t, "32 32u 32U 31 31u 31U 0x1f 0x1F") && !hw_is(t - 1, "[");
        bool is_half = hw_is_one_of(t, "16 16u") && hw_is_char(t - 1, "=,");
        bool is_shift = hw_is(t, "5") && hw_is_one_of(t - 1, ">> <<");
        if (t->kind == HW_LITERAL && (is_width || is_half || is_shift))
            assumes_32(source, t, "this number may assume 32 lanes");
    }
}

static bool is_torchs_helper(const hw_token *token) {
    const char *name = hw_names[token->name].hip;
    return name && g_str_has_prefix(name, "hw_torch") && !(token->flags & (HW_NATIVE | HW_DEAD));
}

static bool works_on_lanes(hw_unit *unit, hw_range range) {
    HW_EACH_IN (t, range)
        if (is_torchs_helper(t))
            return true;
    return hw_find_company(unit, range, HW_WITH_LANES);
}

// Whether a number is given to a warp function, or is where a loop around one starts or stops
// halving, or splits a thread's index in a function that calls one.
static bool acts_as_width(hw_unit *unit, const hw_token *use) {
    hw_range body = hw_function_at(use).body;
    for (const hw_token *open = hw_parent(use); open && hw_is(open, "("); open = hw_parent(open)) {
        if (hw_names[open[-1].name].support == HW_SUPPORT_WARP || is_torchs_helper(open - 1))
            return true;
        HW_EACH_IN (t, hw_inside(open))
            if (hw_is(open - 1, "for") && hw_is_one_of(t, ">>= <<= /= *="))
                return works_on_lanes(unit, hw_statement_at(open - 1));
    }
    const hw_token *sign = use - 1 - hw_is(use - 1, "("), *index = sign - 1;
    index = index->partner ? hw_partner(index) : hw_is(index - 1, ".") ? index - 2 : index;
    return body.first && hw_is_char(sign, "%/&") && index < sign && works_on_lanes(unit, body) &&
           hw_spread_of(unit, (hw_range){index, sign - 1}, false) == HW_DIFFERS;
}

// A constant that nothing here uses may be the width for other files.
static bool may_be_width(hw_unit *unit, const hw_token *name, bool if_unused, int depth) {
    bool is_used = false;
    HW_EACH (hw_token *, each, hw_uses_of(unit, name)) {
        const hw_token *use = *each, *alias = use - 1 - hw_is_char(use - 1, "=(");
        if (hw_is_one_of(use - 1, "define undef ifdef ifndef") || hw_is(use + 1, "="))
            continue;
        is_used = true;
        bool is_alias = hw_is(use - 1, "=") ? hw_is(use + 1, ";") : hw_is(alias - 1, "define");
        if (acts_as_width(unit, use) ||
            (is_alias && depth && may_be_width(unit, alias, false, depth - 1)))
            return true;
    }
    return if_unused && !is_used;
}

static void report_macros(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH (hw_directive, directive, source->directives) {
        const hw_token *name = directive->hash + 2;
        if (directive->kind == HW_DEFINE && hw_is(hw_macro_body(directive), "32") &&
            !(name->flags & HW_NATIVE) && may_be_width(&unit, name, false, 2))
            assumes_32(source, name, "this macro fixes a warp at 32 lanes");
    }
}

static void port_natively(hw_source *source, hw_token *token, const hw_token **reported_body) {
    const hw_name *name = &hw_names[token->name];
    token->flags |= HW_OWN;
    if (name->kind != HW_FUNCTION)
        return;
    g_autofree char *native = g_strconcat("hw_native_", name->hip + strlen("hw_"), NULL);
    hw_replace(source, token, native);
    hw_need_support(source, token, HW_SUPPORT_NATIVE_WARP);
    if (strstr(native, "ballot") || strstr(native, "activemask") || strstr(native, "match"))
        assumes_32(source, token, "CUDA gives this mask one bit for each of 32 lanes");
    if (strstr(native, "_sync") && token[2].kind == HW_LITERAL &&
        g_ascii_strtoull(token[2].text, NULL, 0) != 0xffffffff)
        assumes_32(source, token + 2, "this mask covers only the first 32 lanes");
    const hw_token *body = hw_function_body(token);
    if (body && body != *reported_body)
        hw_report_numbers(source, *reported_body = body);
}

// `#define WARP_SIZE 64` or `constexpr int kWaveSize = 64`.
static bool sets_width_to_64(hw_unit *unit, const hw_token *number) {
    const hw_token *name = hw_is_char(number - 1, "=(") ? number - 2 : number - 1;
    return hw_is_one_of(number, "64 64u 64U") && name->kind == HW_IDENTIFIER &&
           (hw_is(number - 1, "=") || hw_is(name - 1, "define")) &&
           may_be_width(unit, name, hw_is(name - 1, "define"), 2);
}

static bool gives_native_width(hw_unit *unit, const hw_token *token) {
    return (token->flags & (HW_NATIVE | HW_OWN | HW_DEAD)) == HW_NATIVE &&
           ((hw_is(token, "warpSize") && !hw_is_member_access(token)) ||
            sets_width_to_64(unit, token) ||
            hw_is_one_of(token, "__AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__"));
}

// Whether HIP code is compiled only while a switch of the program's is on: the last #if around it
// that is not HIP code itself tests one.
static bool is_behind_switch(const hw_source *source, const hw_token *token) {
    const hw_directive *innermost = NULL;
    HW_EACH (hw_directive, first, source->directives) {
        if (first->hash->text > token->text)
            break;
        const hw_directive *last = first;
        while (first->kind == HW_IF && hw_next_branch(source, last))
            last = hw_next_branch(source, last);
        if (last->hash->text > token->text && !(first->hash->flags & HW_NATIVE))
            innermost = first;
    }
    return innermost && hw_hip_test_of(source, innermost) == HW_TESTS_SWITCH;
}

void hw_note_native_width(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_TOKEN (token, source)
        if (gives_native_width(&unit, token) && !is_behind_switch(source, token))
            source->libraries |= HW_LIBRARY_NATIVE_WIDTH;
}

static bool keeps_32_lanes(const hw_token *token) {
    return hw_names[token->name].support == HW_SUPPORT_WARP && !hw_is(token, "__syncwarp") &&
           !(token->flags & (HW_NATIVE | HW_DEAD));
}

// Reports the first place where the port would work on 32 lanes beside such code.
static void report_mixed_widths(hw_source *source) {
    HW_EACH_NAMED (token, source)
        if (keeps_32_lanes(token) && !(token->flags & HW_OWN)) {
            hw_report(
                source, token, HW_ERROR, HW_MIXED_WIDTHS, "port it with --warp native",
                "'%s' is ported for 32 lanes, but the program's HIP code uses whole wavefronts",
                hw_names[token->name].cuda);
            return;
        }
}

static bool has_32_lanes(hw_unit *unit) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_NAMED (token, (hw_source *)files->pdata[i])
            if ((keeps_32_lanes(token) && !hw_is_member_access(token)) || is_torchs_helper(token))
                return true;
    return false;
}

void hw_stop_switched_widths(hw_source *source) {
    static const char message[] = "this branch is for whole wavefronts, but the rest is ported for "
                                  "32 lanes";
    if (source->options->native_warp || source->unit_libraries & HW_LIBRARY_NATIVE_WIDTH)
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autofree char *stopper =
        g_strdup_printf("_Pragma(\"GCC error \\\"%s [HW%d]\\\"\") ", message, HW_MIXED_WIDTHS);
    bool is_first = true;
    HW_EACH_TOKEN (token, source) {
        if (!gives_native_width(&unit, token))
            continue;
        if (is_first && !has_32_lanes(&unit))
            return;
        if (is_first)
            hw_report_stopper(source, token, HW_MIXED_WIDTHS,
                              "leave the program's HIP switch off, or port with --warp native",
                              message);
        is_first = false;
        hw_insert_before(source, token, stopper);
    }
}

static bool is_used_by_hip_branch(const hw_source *source, const hw_token *name) {
    HW_EACH_OF (token, source, hw_names[name->name].cuda)
        if ((token->flags & (HW_NATIVE | HW_DEAD)) == HW_NATIVE)
            return true;
    return false;
}

// A HIP branch keeps its shuffles, so the program's overloads of them must keep their names. Ours
// take any type, and need none.
static void keep_shuffle_overloads(const hw_source *source) {
    HW_EACH_OF (name, source, "__shfl __shfl_up __shfl_down __shfl_xor") {
        const hw_token *close = hw_is(name + 1, "(") ? hw_partner(name + 1) : NULL;
        const hw_token *end = close && hw_is(close + 1, "{") ? hw_partner(close + 1) : NULL;
        if (end && name->name && is_used_by_hip_branch(source, name))
            for (hw_token *token = name; token < end; token++)
                token->flags |= HW_NATIVE;
    }
}

void hw_port_warps(hw_source *source) {
    if (source->has_native_code)
        keep_shuffle_overloads(source);
    bool is_native = source->options->native_warp;
    const hw_token *reported_body = NULL;
    HW_EACH_NAMED (token, source)
        if (is_native && hw_names[token->name].support == HW_SUPPORT_WARP &&
            !(token->flags & (HW_NATIVE | HW_OWN)))
            port_natively(source, token, &reported_body);
    if (is_native)
        report_macros(source);
    else if (source->unit_libraries & HW_LIBRARY_NATIVE_WIDTH)
        report_mixed_widths(source);
}
