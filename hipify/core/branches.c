#include "hipify/core/branches.h"

// The four compilations that a branch may be part of.
enum { NVCC_HOST = 1, NVCC_DEVICE = 2, PORT_HOST = 4, PORT_DEVICE = 8 };
enum { NVCC = NVCC_HOST | NVCC_DEVICE, PORT = PORT_HOST | PORT_DEVICE };

typedef struct {
    const hw_source *source;
    int pass;
    hw_hip_test test;
} environment;

typedef struct {
    int outer_passes; // that reach the #if
    int open_passes;  // that no earlier branch has taken for certain
    uint8_t outer_flags;
    hw_hip_test tests_hip;
} chain;

int64_t hw_guard_value(const hw_name *guard, const hw_options *options) {
    if (!guard->value || g_str_equal(guard->value, "switch"))
        return 0;
    return g_str_equal(guard->value, "arch") ? options->cuda_arch
                                             : g_ascii_strtoll(guard->value, NULL, 10);
}

static bool mentions(const hw_token *token, const char *text) {
    return memmem(token->text, token->length, text, strlen(text));
}

static bool is_compilers_hip_macro(const hw_token *token) {
    if (token->name && hw_names[token->name].library == HW_DEFINED_IN_PORT)
        return true;
    return token->text[0] == '_' &&
           hw_is_one_of(token, "__HIP__ __HIPCC__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ "
                               "__HIP_DEVICE_COMPILE__ __AMDGCN__ __AMDGPU__");
}

// USE_ROCM, WITH_HIP, GGML_USE_HIPBLAS and their like: one word of the name says so.
static bool is_projects_hip_macro(const hw_token *token) {
    if (token->kind != HW_IDENTIFIER || !(mentions(token, "HIP") || mentions(token, "ROCM")) ||
        is_compilers_hip_macro(token))
        return false;
    g_autofree char *spelling = hw_spelling(token);
    g_auto(GStrv) words = g_strsplit(spelling, "_", -1);
    static const char *const for_hip[] = {"HIP", "ROCM", "HIPBLAS", "HIPCC", NULL};
    static const char *const against[] = {"NO", "NOT", "DISABLE", "WITHOUT", "H", "HPP", NULL};
    bool found = false;
    for (char **word = words; *word; word++) {
        if (g_strv_contains(against, *word))
            return false;
        found |= g_strv_contains(for_hip, *word);
    }
    return found;
}

static hw_value look_up(const hw_token *macro, const void *context) {
    const environment *env = context;
    const hw_value unknown = {0}, undefined = {true, 0};
    const hw_name *name = &hw_names[macro->name];
    if (name->kind == HW_GUARD) {
        bool device_only = g_strcmp0(name->hip, "__HIP_DEVICE_COMPILE__") == 0;
        if ((device_only && env->pass & (NVCC_HOST | PORT_HOST)) ||
            (env->test == HW_TESTS_COMPILER && env->pass & PORT))
            return undefined;
        if (env->test == HW_TESTS_SWITCH && env->pass & PORT)
            return unknown;
        int64_t value = hw_guard_value(name, env->source->options);
        bool is_compilers = g_strcmp0(name->hip, "__HIPCC__") == 0;
        if (value || (is_compilers && hw_is_cuda_file(env->source)))
            return (hw_value){true, value ? value : 1};
        return unknown;
    }
    if (is_compilers_hip_macro(macro)) {
        bool device_only = hw_is_one_of(macro, "__HIP_DEVICE_COMPILE__ __AMDGCN__ __AMDGPU__");
        bool retired = hw_is(macro, "__HIP_PLATFORM_HCC__");
        if (retired && env->pass & PORT)
            return unknown;
        return (hw_value){true, !!(env->pass & (device_only ? PORT_DEVICE : PORT))};
    }
    if (hw_is_one_of(macro, "__HIP_PLATFORM_NVIDIA__ __HIP_PLATFORM_NVCC__"))
        return env->pass & PORT ? undefined : unknown;
    return env->pass & NVCC && is_projects_hip_macro(macro) ? undefined : unknown;
}

hw_value hw_value_in_port(const hw_source *source, const hw_token *macro) {
    return look_up(macro, &(environment){source, PORT_DEVICE, HW_NO_HIP_TEST});
}

// HIP's headers define these.
static bool is_headers_hip_macro(const hw_token *token) {
    return token->kind == HW_IDENTIFIER && (g_str_has_prefix(token->text, "HIP_VERSION") ||
                                            g_str_has_prefix(token->text, "HIP_INCLUDE_") ||
                                            g_str_has_prefix(token->text, "__HIP_ARCH_"));
}

bool hw_is_hip_switch(const hw_token *token) {
    return is_projects_hip_macro(token) && !is_headers_hip_macro(token);
}

static bool is_compilers_test(const hw_token *token) {
    return is_compilers_hip_macro(token) || is_headers_hip_macro(token);
}

// A build with the project's switches off.
typedef struct {
    const hw_source *source;
    bool is_hip, is_device, has_others;
} trial;

static hw_value look_up_in_trial(const hw_token *macro, const void *context) {
    const trial *t = context;
    if (is_compilers_test(macro))
        return (hw_value){true, t->is_hip ? INT32_MAX : 0};
    hw_value value =
        look_up(macro, &(environment){t->source, t->is_device ? NVCC_DEVICE : NVCC_HOST, 0});
    return value.known ? value : (hw_value){true, t->has_others};
}

// In `defined(USE_HIP) && defined(__HIP_PLATFORM_AMD__)`, it does not.
static bool compiler_decides_without_switch(const hw_source *source, const hw_directive *first) {
    for (const hw_directive *d = first; d && d->kind < HW_ELSE; d = hw_next_branch(source, d))
        for (int i = 0; i < 4; i++) {
            hw_value with = hw_evaluate_condition(d->hash, look_up_in_trial,
                                                  &(trial){source, true, i & 1, i & 2});
            hw_value without = hw_evaluate_condition(d->hash, look_up_in_trial,
                                                     &(trial){source, false, i & 1, i & 2});
            if (with.known != without.known || !with.number != !without.number)
                return true;
        }
    return false;
}

hw_hip_test hw_hip_test_of(const hw_source *source, const hw_directive *first) {
    bool has_switch = false, has_compiler = false;
    HW_EACH_CONDITION_TOKEN (token, source, first) {
        has_switch |= hw_is_hip_switch(token);
        has_compiler |= is_compilers_test(token);
    }
    if (has_compiler && (!has_switch || compiler_decides_without_switch(source, first)))
        return HW_TESTS_COMPILER;
    return has_switch ? HW_TESTS_SWITCH : HW_NO_HIP_TEST;
}

static hw_hip_test settle_guards(hw_source *source, const hw_directive *first) {
    hw_hip_test test = hw_hip_test_of(source, first);
    if (test == HW_TESTS_COMPILER)
        HW_EACH_CONDITION_TOKEN (token, source, first)
            if (hw_names[token->name].kind == HW_GUARD)
                token->flags |= HW_OWN;
    return test;
}

static bool depends_on_pass(const hw_directive *directive) {
    for (const hw_token *token = directive->hash + 2; token->kind != HW_END; token++)
        if (token->name || mentions(token, "HIP") || mentions(token, "ROCM") ||
            mentions(token, "AMD"))
            return true;
    return false;
}

// Returns the passes that may take this branch of the chain.
static int enter_branch(const hw_source *source, chain *c, const hw_directive *directive) {
    int reaching = 0;
    bool varies = depends_on_pass(directive);
    hw_value taken = {0};
    for (int pass = NVCC_HOST; pass <= PORT_DEVICE; pass <<= 1) {
        environment env = {source, pass, c->tests_hip};
        if (varies || pass == NVCC_HOST)
            taken = hw_evaluate_condition(directive->hash, look_up, &env);
        if (!(c->open_passes & pass))
            continue;
        if (!taken.known || taken.number)
            reaching |= pass;
        if (taken.known && taken.number)
            c->open_passes &= ~pass;
    }
    return reaching;
}

static uint8_t flags_of_branch(const chain *c, int passes) {
    uint8_t flags = c->outer_flags | HW_CONDITIONAL;
    if (!(passes & PORT))
        flags |= HW_DEAD | (c->tests_hip ? HW_NVIDIA : 0);
    else if (!(passes & NVCC))
        flags |= HW_NATIVE;
    return flags;
}

static void mark_run(hw_token *token, const hw_token *stop, uint8_t flags) {
    for (; flags && token != stop && token->kind != HW_END; token++)
        token->flags |= flags;
}

// A file that always includes HIP's runtime was never CUDA, or has been ported.
static bool is_hip_file(const hw_source *source) {
    HW_EACH (hw_include, include, source->includes)
        if (g_str_has_prefix(include->spelling, "hip/hip_runtime") && !include->only_tested &&
            !(include->at->flags & HW_CONDITIONAL))
            return true;
    return false;
}

static bool is_support_guard(const hw_directive *directive) {
    return hw_is(directive->hash + 1, "ifndef") &&
           g_str_has_prefix(directive->hash[2].text, "HW_SUPPORT_");
}

void hw_mark_branches(hw_source *source) {
    g_autoptr(GArray) chains = g_array_new(false, false, sizeof(chain));
    int passes = NVCC | PORT;
    uint8_t flags = 0;
    hw_token *code = source->tokens;
    HW_EACH (hw_directive, directive, source->directives) {
        mark_run(code, directive->code, flags);
        code = directive->code;
        source->has_native_code |= flags & HW_NATIVE;
        bool is_branch = directive->kind >= HW_IF && directive->kind <= HW_ENDIF;
        if (!is_branch || directive->kind == HW_IF)
            mark_run(directive->hash, NULL, flags);
        if (directive->kind == HW_IF) {
            // Our own support headers, met again in a port, need nothing and are told nothing.
            uint8_t ours = is_support_guard(directive) ? HW_NATIVE | HW_NVIDIA | HW_OWN : 0;
            chain c = {passes, passes, flags, settle_guards(source, directive)};
            g_array_append_val(chains, c);
            passes =
                enter_branch(source, &g_array_index(chains, chain, chains->len - 1), directive);
            flags = flags_of_branch(&c, passes) | ours;
        } else if (is_branch) {
            chain *c = &g_array_index(chains, chain, chains->len - 1);
            mark_run(directive->hash, NULL, c->outer_flags);
            bool ends = directive->kind == HW_ENDIF;
            passes = ends ? c->outer_passes : enter_branch(source, c, directive);
            flags = ends ? c->outer_flags : flags_of_branch(c, passes);
            g_array_set_size(chains, chains->len - ends);
        }
    }
    mark_run(code, NULL, flags);
    if (!is_hip_file(source))
        return;
    source->has_native_code = true;
    HW_EACH_TOKEN (token, source)
        token->flags |= HW_NATIVE;
}
