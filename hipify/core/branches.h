// Works out which builds reach each #if branch.
#ifndef HW_HIPIFY_CORE_BRANCHES_H
#define HW_HIPIFY_CORE_BRANCHES_H

#include "hipify/core/expression.h"
#include "hipify/core/source.h"

// Sets HW_CONDITIONAL, HW_DEAD, HW_NATIVE and HW_NVIDIA on every token. In a chain that tests
// for HIP's compiler, CUDA's guard macros are marked HW_OWN, so that its conditions stay as they
// are.
void hw_mark_branches(hw_source *source);

static inline hw_directive *hw_next_branch(const hw_source *source, const hw_directive *directive) {
    int next = directive->next_branch;
    return next ? &g_array_index(source->directives, hw_directive, next) : NULL;
}

// Loops over the tokens of all the conditions of the chain that starts with the #if `first`.
#define HW_EACH_CONDITION_TOKEN(token, source, first)                                              \
    for (const hw_directive *token##_branch = (first); token##_branch;                             \
         token##_branch = hw_next_branch(source, token##_branch))                                  \
        for (hw_token *token = token##_branch->hash; token->kind != HW_END; token++)

// What one of CUDA's or the compiler's macros stands for in the port's device code.
hw_value hw_value_in_port(const hw_source *source, const hw_token *macro);

// A switch is a macro of the project's, such as USE_HIP, which a build of the port may leave off.
typedef enum { HW_NO_HIP_TEST, HW_TESTS_SWITCH, HW_TESTS_COMPILER } hw_hip_test;

hw_hip_test hw_hip_test_of(const hw_source *source, const hw_directive *first);
bool hw_is_hip_switch(const hw_token *token);

// The number that a guard stands for where it is defined, or 0 if it only marks a fact.
int64_t hw_guard_value(const hw_name *guard, const hw_options *options);

#endif
