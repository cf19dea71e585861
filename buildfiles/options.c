#include "buildfiles/options.h"

#include "base/texts.h"
#include "flags/for_clang.h"
#include "flags/libraries.h"
#include "flags/words.h"

#define ALIKE "c o I L O g pg shared M MM MD MMD MF MT MP E include isystem w v m64 r h V link"
#define UNMISTAKABLE                                                                               \
    "gencode Xcompiler Xptxas Xnvlink Xcudafe Xcicc Xfatbin expt-relaxed-constexpr "               \
    "expt-extended-lambda extended-lambda use_fast_math lineinfo maxrregcount rdc ftz fmad "       \
    "prec-div prec-sqrt default-stream ccbin diag-suppress Wno-deprecated-gpu-targets res-usage "  \
    "forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts dlto "   \
    "allow-unsupported-compiler compress-mode static-global-template-stub src-in-ptx "             \
    "extra-device-vectorization cudart"

static bool has_variable(const char *value) {
    return value && strpbrk(value, "${%`@");
}

bool hw_is_option_to_port(const char *word, const char *next, bool is_nvccs, hw_nvcc_option *o) {
    if (!hw_nvcc_look_up(word, o))
        return false;
    const char *value = o->takes_next ? next : o->value;
    if (hw_word_in(o->name, ALIKE))
        return is_nvccs && word[1] == '-' && !hw_word_in(o->name, "h V v");
    if (g_str_equal(o->name, "Werror"))
        return value && g_regex_match(HW_PATTERN("^(all-warnings|cross-execution|ext-lambda|"
                                                 "default-stream|missing-launch|\\w[\\w-]*,)"),
                                      value, 0, NULL);
    if (hw_word_in(o->name, "arch code") && value &&
        g_regex_match(HW_PATTERN("^[\\\\\"']*(sm_|compute_|native$|all$|all-major$)"), value, 0,
                      NULL))
        return true;
    return is_nvccs || hw_word_in(o->name, UNMISTAKABLE) ||
           (word[1] != '-' && hw_word_in(o->name, "l D U") && o->value) ||
           (g_str_equal(o->name, "x") && g_strcmp0(value, "cu") == 0);
}

static char *unquoted(const char *value) {
    return g_regex_replace(HW_PATTERN("^(\\\\?[\"'])(.*)\\1$"), value, -1, 0, "\\2", 0, NULL);
}

// hipcc gives all flags to both sides. CMake's support file sees to that by itself.
static void unwrap_host_flags(const hw_build_file *f, GPtrArray *flags, const char *value) {
    g_autofree char *bare = unquoted(value);
    g_autoptr(GPtrArray) items = hw_split_list(bare);
    HW_EACH_TEXT (item, items) {
        g_autofree char *words = unquoted(*item);
        if (**item == '-' && (*item)[1] == 'f' && hw_is_host_only(*item) && !strchr(*item, ' ') &&
            !f->is_cmake)
            hw_add(flags, "-Xarch_host");
        hw_add(flags, words);
    }
    if (f->has_fast_host && !f->is_cmake && (has_variable(value) || strpbrk(bare, " O")))
        hw_add(flags, "-Xarch_device", "-fno-fast-math");
}

// Returns what is wrong, or NULL.
static char *port_libraries(GPtrArray *flags, const char *value, bool *stays) {
    g_autoptr(GPtrArray) names = hw_split_list(value);
    *stays = names->len < 2;
    HW_EACH_TEXT (name, names) {
        const hw_cuda_library *library = hw_cuda_library_named(*name);
        if (library && !library->rocm)
            return g_strdup_printf("ROCm has no counterpart of the library %s", *name);
        *stays &= !library;
        if (!library || *library->rocm)
            hw_add_printf(flags, "-l%s", library ? library->rocm : *name);
    }
    return NULL;
}

static char *port_goal(GPtrArray *flags, const hw_nvcc_plan *plan, const char *word) {
    if (plan->goal == HW_GOAL_COMPILE)
        hw_add(flags, "-c");
    else if (plan->goal == HW_GOAL_CODE_OBJECT)
        hw_add(flags, "--genco");
    else if (plan->goal == HW_GOAL_DEVICE_LINK)
        return g_strdup("hipcc links device code as it links the program, and in no step before");
    else if (plan->goal != HW_GOAL_LINK)
        return g_strdup_printf("hipcc has nothing like %s", word);
    return NULL;
}

static char *port_by_plan(hw_build_file *f, GPtrArray *flags, const char *word,
                          const hw_nvcc_option *o, const char *value) {
    if (g_str_equal(o->name, "optf"))
        return g_strdup("the options in this file are not ported");
    g_autofree char *bare = value ? unquoted(value) : NULL;
    g_autofree char *option = g_strconcat("-", o->name, NULL);
    g_auto(hw_nvcc_plan) plan;
    hw_nvcc_parse(&(hw_nvcc_line){.arguments = (const char *const[]){"a.cu", option, bare, NULL}},
                  &plan);
    if (plan.error && (!has_variable(value) || hw_word_in(o->name, "rdc ftz fmad default-stream")))
        return has_variable(value) ? g_strdup_printf("the value of %s is not known here", option)
                                   : g_strdup(plan.error);
    f->is_relocatable |= plan.is_relocatable;
    if (plan.never_fuses)
        hw_add(flags, "-ffp-contract=off");
    plan.never_fuses = false;
    hw_add_device_flags(flags, &plan);
    hw_add_all(flags, plan.common_flags);
    return port_goal(flags, &plan, word);
}

static bool port_macro(GPtrArray *flags, const char *word, const hw_nvcc_option *o,
                       const char *value) {
    g_autofree char *macro = g_strndup(value, strcspn(value, "="));
    const hw_name *name = &hw_names[hw_name_of(macro)];
    bool is_switch = g_strcmp0(name->value, "switch") == 0;
    hw_add_printf(flags, "-%s%s%s", o->name, is_switch ? name->hip : macro, value + strlen(macro));
    return is_switch || word[1] == '-';
}

GPtrArray *hw_port_option(hw_build_file *f, const char *from, const char *word,
                          const hw_nvcc_option *o, const char *value) {
    g_autoptr(GPtrArray) flags = hw_texts_new();
    g_autofree char *problem = NULL;
    bool stays = false;
    if (o->takes_next && !value) {
        problem = g_strdup_printf("the value of %s is not known here", word);
    } else if (hw_word_in(o->name, ALIKE)) {
        hw_add_printf(flags, "-%s%s", o->name, value && *o->name == 'O' ? value : "");
        hw_add(flags, *o->name == 'O' ? NULL : value);
    } else if (hw_word_in(o->name, "gencode arch code")) {
        f->uses_gpu |= f->gpu_flag != NULL;
        hw_add(flags, *o->name == 'c' ? NULL : f->gpu_flag);
    } else if (g_str_equal(o->name, "Xcompiler")) {
        unwrap_host_flags(f, flags, value);
    } else if (g_str_equal(o->name, "Xlinker")) {
        stays = o->takes_next && word[1] != '-' && !strchr(value, ',');
        hw_add_printf(flags, "-Wl,%s", value);
    } else if (g_str_equal(o->name, "l")) {
        problem = port_libraries(flags, value, &stays);
    } else if (hw_word_in(o->name, "D U")) {
        stays = !port_macro(flags, word, o, value);
    } else if (g_str_equal(o->name, "std")) {
        bool is_too_old = f->context->needs_cxx17 && hw_is_before_cxx17(value);
        stays = !is_too_old && word[1] != '-' && !o->takes_next;
        hw_add_printf(flags, "-std=%s", is_too_old ? "c++17" : value);
    } else if (g_str_equal(o->name, "x")) {
        stays = !g_str_equal(value, "cu");
        hw_add(flags, "-xhip");
    } else {
        problem = port_by_plan(f, flags, word, o, value);
    }
    if (problem)
        hw_build_warn(f, from, from + strlen(word), problem, NULL);
    return problem || stays ? NULL : g_steal_pointer(&flags);
}
