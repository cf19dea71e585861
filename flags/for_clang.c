#include "flags/for_clang.h"

#include "base/scratch.h"
#include "base/texts.h"

#define HOST_ONLY_FLAG                                                                             \
    "^-(O|g|pg$|-coverage|f(fast-math|unsafe-math|finite-math|associative-math|reciprocal-math|"   \
    "fp-contract|sanitize|stack-protector|cf-protection|profile|test-coverage))"

bool hw_is_host_only(const char *flag) {
    return g_regex_match_simple(HOST_ONLY_FLAG, flag, G_REGEX_RAW, 0);
}

bool hw_is_before_cxx17(const char *standard) {
    return g_regex_match_simple("\\+\\+(98|03|11|14)$", standard, G_REGEX_RAW, 0);
}

void hw_add_device_flags(GPtrArray *flags, const hw_nvcc_plan *plan) {
    hw_add_all(flags, plan->gpu_flags);
    if (plan->debugs_device)
        hw_add(flags, "-g");
    if (plan->is_relocatable)
        hw_add(flags, "-fgpu-rdc");
    if (plan->per_thread_stream)
        hw_add(flags, "-fgpu-default-stream=per-thread");
    if (plan->fast_math)
        hw_add(flags, "-fcuda-approx-transcendentals");
    if (plan->flushes_denormals)
        hw_add(flags, "-fgpu-flush-denormals-to-zero");
    // One flag covers both, so it needs leave for both.
    if (plan->rough_division && plan->rough_root)
        hw_add(flags, "-fno-hip-fp32-correctly-rounded-divide-sqrt");
    if (plan->never_fuses)
        hw_add(flags, "-Xarch_device", "-ffp-contract=off");
}

void hw_append_word(GString *out, const char *word) {
    bool is_plain = g_regex_match_simple("^[-\\w=+,./:@%]+\\z", word, G_REGEX_RAW, 0);
    g_string_append(out, is_plain ? " " : " \"");
    for (const char *at = word; *at; at++)
        g_string_append_printf(out, "%s%c", strchr("\"\\$`", *at) ? "\\" : "", *at);
    g_string_append(out, is_plain ? "" : "\"");
}

static char *as_response_file(const GPtrArray *words, const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    HW_EACH_TEXT (word, words)
        hw_append_word(text, *word);
    return hw_write_scratch(path, text->str, text->len, 0600, error) ? g_strconcat("@", path, NULL)
                                                                     : NULL;
}

// hipcc hands its arguments to a shell, and rewrites a response file but not one named in that.
char *hw_past_hipcc(const GPtrArray *words, const char *path, GError **error) {
    g_autofree char *inner_path = g_strconcat(path, ".inner", NULL);
    g_autoptr(GPtrArray) inner = hw_texts_new();
    g_ptr_array_add(inner, as_response_file(words, inner_path, error));
    return inner->pdata[0] ? as_response_file(inner, path, error) : NULL;
}
