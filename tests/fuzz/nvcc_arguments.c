// A libFuzzer target for nvcc's command line. Form feeds cut the input into the arguments, one to a
// line, the two variables that add flags, and options files, which a path picks by its first byte.
#include "flags/arguments.h"

#include <stdint.h>
#include <stdlib.h>

enum { ARGUMENTS, BEFORE, AFTER, FIRST_FILE };

static char *read_file(const char *path, void *context) {
    char **parts = context;
    unsigned index = FIRST_FILE + (unsigned char)path[0] % 4;
    return index < g_strv_length(parts) ? g_strdup(parts[index]) : NULL;
}

static void require(bool holds) {
    if (!holds)
        abort();
}

// What the rest of the driver relies on.
static void check(const hw_nvcc_plan *plan) {
    require(plan->cuda_arch >= 200 && plan->cuda_arch <= 9990);
    require(plan->goal != HW_GOAL_CODE_OBJECT || plan->code_suffix);
    require(plan->goal < HW_GOAL_COMPILE || plan->goal >= HW_GOAL_TOOLKIT || plan->sources->len);
    require(!plan->output || *plan->output);
    for (guint i = 0; i < plan->sources->len; i++) {
        const char *source = plan->sources->pdata[i];
        require(*source && *source != '-' && *source != '@');
        require(plan->language || hw_nvcc_language_of(source));
    }
    for (guint i = 0; i < plan->macros->len; i++) {
        const char *macro = plan->macros->pdata[i];
        require((g_str_has_prefix(macro, "-D") || g_str_has_prefix(macro, "-U")) && macro[2]);
    }
    for (guint i = 0; i < plan->link_inputs->len; i++) {
        const char *input = plan->link_inputs->pdata[i];
        require(*input && (!g_str_equal(input, "-Xlinker") || ++i < plan->link_inputs->len));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", FIRST_FILE + 4);
    guint count = g_strv_length(parts);
    g_auto(GStrv) arguments = g_strsplit(count ? parts[ARGUMENTS] : "", "\n", 0);
    hw_nvcc_line line = {(const char *const *)arguments, count > BEFORE ? parts[BEFORE] : NULL,
                         count > AFTER ? parts[AFTER] : NULL, read_file, parts};
    g_auto(hw_nvcc_plan) plan;
    hw_nvcc_parse(&line, &plan);
    if (!plan.error)
        check(&plan);
    return 0;
}
