// What no translation can make right.
#include "hipify/rules/rules.h"

static bool is_host_call(const hw_name *name) {
    return g_str_has_prefix(name->hip, "hip") ||
           name->support & (HW_SUPPORT_QUERIES | HW_SUPPORT_ARRAYS | HW_SUPPORT_IMAGES) ||
           g_str_has_suffix(name->cuda, "Limit");
}

// Kernels can call a part of CUDA's runtime, and none of HIP's.
static void check_runtime_call(hw_source *source, hw_token *token) {
    const hw_name *name = &hw_names[token->name];
    if (!name->hip || !is_host_call(name) || token->flags & HW_OWN ||
        hw_is(token, "cudaCreateChannelDesc") || hw_function_space(token) < HW_DEVICE_ONLY)
        return;
    if (hw_is_one_of(token, "cudaGetErrorString cudaGetErrorName")) {
        token->flags |= HW_OWN;
        hw_replace(source, token, "hw_device_error_string");
        hw_need_support(source, token, HW_SUPPORT_RUNTIME);
    } else {
        hw_report(source, token, HW_ERROR, HW_DEVICE_LAUNCH, "make the call from the host",
                  "AMD GPUs cannot call '%s' from a kernel", name->cuda);
    }
}

static void check_warp_stripes(hw_source *source) {
    HW_EACH_OF (dot, source, ".")
        if (memmem(dot[1].text, dot[1].length, "WarpStriped", strlen("WarpStriped")) &&
            !(dot[1].flags & HW_NATIVE))
            hw_report(source, dot + 1, HW_ERROR, HW_MIXED_WIDTHS, "use the blocked or striped form",
                      "hipCUB stripes over the whole wavefront, not over 32 lanes");
}

static void check_launches(hw_source *source) {
    HW_EACH_OF (token, source, "<<")
        if (hw_opens_launch(token) && !(token->flags & HW_NATIVE) &&
            hw_function_space(token) >= HW_DEVICE_ONLY)
            hw_report(source, token, HW_ERROR, HW_DEVICE_LAUNCH,
                      "launch it from the host, or call its work as a device function",
                      "AMD GPUs cannot launch a kernel from a kernel");
}

static bool is_ported_head(const hw_token *token) {
    return hw_is(token + 1, "(") && token[1].partner && !(token->flags & HW_NATIVE);
}

void hw_report_limits(hw_source *source) {
    uint64_t libraries = source->unit_libraries;
    if (libraries & HW_LIBRARY_CUB && !source->options->native_warp)
        check_warp_stripes(source);
    check_launches(source);
    HW_EACH_NAMED (token, source)
        if (hw_names[token->name].library & HW_LIBRARY_RUNTIME &&
            hw_names[token->name].kind == HW_FUNCTION && is_ported_head(token))
            check_runtime_call(source, token);
}
