#include "hipify/core/output.h"
#include "hipify/core/statements.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

// A .cpp that defines a kernel is compiled with `nvcc -x cu`.
static bool is_cuda_unit(const hw_source *source) {
    if (hw_has_suffix(source->name, "cu"))
        return source->tokens < source->tokens_end;
    if (!hw_has_suffix(source->name, "c cc cpp cxx"))
        return false;
    HW_EACH_OF (token, source, "__global__")
        if (!(token->flags & (HW_CONDITIONAL | HW_IN_DIRECTIVE)))
            return true;
    return false;
}

// Support headers, met again in a port, must not change what is known about their users.
static bool is_support(const hw_token *token) {
    const uint8_t ours = HW_OWN | HW_NVIDIA | HW_NATIVE;
    return (token->flags & ours) == ours;
}

static bool has_plain(const hw_source *source, const char *words) {
    HW_EACH_OF (token, source, words)
        if (!is_support(token))
            return true;
    return false;
}

// The third of four arguments is a count before CUDA 13, and HIP would take a NULL there for one.
static bool passes_no_edge_data(const hw_token *token) {
    hw_range arguments[HW_MAX_ARGUMENTS];
    return hw_is(token, "cudaStreamUpdateCaptureDependencies") && hw_is(token + 1, "(") &&
           hw_split_arguments(token + 1, arguments, false) == 4 &&
           hw_is_one_of(arguments[2].first, "NULL nullptr");
}

static uint64_t fact_of_name(const hw_token *token) {
    if (hw_is_one_of(token, "cudaMemLocation CUmemLocation"))
        return HW_LIBRARY_LOCATION;
    if (hw_names[token->name].support == HW_SUPPORT_WARP)
        return HW_LIBRARY_WARP_CALLS;
    if (hw_is(token, "cudaGraphEdgeData") || passes_no_edge_data(token))
        return HW_LIBRARY_EDGE_DATA;
    if (hw_is_one_of(token, "CUDA_R_8I CUDA_C_8I"))
        return HW_LIBRARY_BYTES;
    if (hw_is(token, "cublasSetMathMode"))
        return HW_LIBRARY_MATH_MODE;
    if (hw_names[token->name].enumeration || hw_names[token->name].parameters)
        return HW_LIBRARY_RENUMBERED;
    if (hw_is(token, "CUctxCreateParams"))
        return HW_LIBRARY_CONTEXT_PARAMETERS;
    if (hw_is_vector_itself(token))
        return HW_LIBRARY_VECTORS;
    return hw_is(token, "cub") && hw_is(token + 1, ";") ? HW_LIBRARY_OPEN_CUB : 0;
}

// Whether the file has a cudaDeviceProp that it does not fill in itself.
static bool has_others_properties(const hw_source *source) {
    HW_EACH_OF (type, source, "cudaDeviceProp") {
        bool is_filled = hw_is(type - 2, "sizeof");
        HW_EACH_OF (call, source, "cudaGetDeviceProperties cudaChooseDevice")
            is_filled |= call[1].partner && hw_is_one_of(type + 2, "; { [ , =") &&
                         hw_mentions(hw_inside(call + 1), type + 1);
        if (!is_filled && !is_support(type))
            return true;
    }
    return false;
}

void hw_note_libraries(hw_source *source) {
    if (hw_is_cuda_file(source) || is_cuda_unit(source))
        source->libraries |= HW_LIBRARY_RUNTIME | HW_LIBRARY_DEVICE | HW_LIBRARY_NVCC;
    else if (has_plain(source, "__device__ __global__ threadIdx"))
        source->libraries |= HW_LIBRARY_DEVICE;
    if (has_plain(source,
                  "hipGetDeviceProperties getCurrentDeviceProperties getDeviceProperties") ||
        has_others_properties(source))
        source->libraries |= HW_LIBRARY_HIP_PROPERTIES;
    if (has_plain(source, HW_WIDE_VECTORS))
        source->libraries |= HW_LIBRARY_WIDE_VECTORS;
    if (has_plain(source, "load_matrix_sync store_matrix_sync fill_fragment"))
        source->libraries |= HW_LIBRARY_FRAGMENTS;
    if (has_plain(source, HW_ERROR_READERS))
        source->libraries |= HW_LIBRARY_ERROR_READERS;
    if (has_plain(source, "short uint16_t ushort4"))
        source->libraries |= HW_LIBRARY_SHORT;
    HW_EACH_OF (token, source, "long")
        if (hw_is(token + 1, "long") && !hw_is(token - 1, "unsigned") && !is_support(token))
            source->libraries |= HW_LIBRARY_LONG_LONG;
    HW_EACH_OF (token, source, "texture")
        if (hw_is(token + 1, "<") && !hw_qualifier(token) &&
            !(token->flags & (HW_DEAD | HW_NATIVE)))
            source->libraries |= HW_LIBRARY_TEXTURE_REFERENCES;
    HW_EACH_OF (token, source, "atomic atomic_ref atomic_flag barrier pipeline make_pipeline")
        if (hw_qualifier(token) && hw_is_one_of(hw_qualifier(token), "cuda std") &&
            source->libraries & HW_LIBRARY_DEVICE && !is_support(token))
            source->libraries |= HW_LIBRARY_SHARED_OBJECTS;
    bool tests_compiler = false;
    HW_EACH_NAMED (token, source) {
        source->libraries |= is_support(token) ? 0 : fact_of_name(token);
        tests_compiler |= hw_is(token, "__CUDACC__") && !is_support(token);
    }
    if (has_plain(source, HW_VECTORS_OF_INTEGERS) || has_plain(source, HW_OTHER_VECTORS))
        source->libraries |= HW_LIBRARY_VECTORS;
    if (tests_compiler && source->libraries & HW_LIBRARY_VECTORS)
        source->libraries |= HW_LIBRARY_COMPILER_BRANCHES;
}

// A * in the counterpart stands for what the * of the row matched.
static char *counterpart(const hw_include *include) {
    const hw_header *header = include->header;
    if (include->is_own || !header || !header->hip)
        return NULL;
    GString *path = g_string_new(header->hip);
    g_string_replace(path, "*", include->spelling + strcspn(header->cuda, "*"), 1);
    return g_string_free(path, false);
}

// nvcc includes cuda_runtime.h before the first line. The port needs no line for that if it
// reaches HIP's header by itself, past nothing but standard headers.
static bool includes_runtime_first(const hw_source *source) {
    const hw_directive *directive = (const hw_directive *)source->directives->data;
    HW_EACH (hw_include, include, source->includes) {
        if (include->at != directive++->hash + 2 || include->code != source->tokens)
            return false;
        g_autofree char *ported = counterpart(include);
        if (g_str_equal(ported ? ported : include->spelling, HW_RUNTIME_HEADER))
            return true;
        if (!include->angled || include->is_own || strchr(include->spelling, '/'))
            return false;
    }
    return false;
}

// A .c or .cpp that calls the runtime, with no header that could declare it, is built by `nvcc -x
// cu`.
static bool relies_on_nvcc(const hw_source *source) {
    if (source->unit_libraries & ~HW_FACTS || !hw_has_suffix(source->name, "c cc cpp cxx"))
        return false;
    HW_EACH (hw_include, include, source->includes)
        if (!include->target && (!include->angled || strchr(include->spelling, '/')) &&
            !g_str_has_prefix(include->spelling, "sys/"))
            return false;
    HW_EACH_NAMED (t, source)
        if (hw_names[t->name].library & HW_LIBRARY_RUNTIME &&
            !(t->flags & (HW_OWN | HW_CONDITIONAL | HW_IN_DIRECTIVE)))
            return true;
    return false;
}

// Code that names HIP's runtime itself has it where it wants it.
static bool includes_hip_runtime(const hw_source *source) {
    HW_EACH (hw_include, include, source->includes)
        if (g_str_equal(include->spelling, HW_RUNTIME_HEADER) && !include->only_tested &&
            !(include->at->flags & HW_CONDITIONAL))
            return true;
    return false;
}

static void port_toolkit_include(hw_source *source, const hw_include *include) {
    g_autofree char *path = counterpart(include);
    if (path && !g_str_equal(path, include->spelling))
        hw_respell_include(source, include, path, true);
    if (include->only_tested)
        return;
    hw_need_support(source, include->at, include->header->support);
    hw_token whole = *include->at;
    whole.length = include->length;
    if (!path)
        hw_report(source, &whole, HW_ERROR, HW_NO_HEADER, include->header->advice,
                  "'%s' has no counterpart in ROCm", include->spelling);
}

void hw_drop_present_support(hw_source *source) {
    hw_bits present = 0;
    HW_EACH (hw_include, include, source->includes) {
        const char *folder = g_strrstr(include->spelling, HW_SUPPORT_FOLDER "/");
        for (size_t i = 0; folder && i < hw_support_header_count; i++)
            if (g_str_equal(strchr(folder, '/') + 1, hw_support_headers[i].name))
                present |= hw_support_headers[i].needs;
    }
    // A port to standard output has them embedded, each starting with its one line of comment.
    bool has_embedded = source->support && strstr(source->text, "#ifndef HW_SUPPORT_");
    for (size_t i = 0; has_embedded && i < hw_support_header_count; i++) {
        const char *text = hw_support_headers[i].text;
        if (memmem(source->text, source->size, text, strcspn(text, "\n")))
            present |= HW_BIT(i);
    }
    source->support &= ~present;
}

// hipcc compiles a .cpp as HIP, and so takes the branches for __CUDACC__, which count on the
// header.
static bool takes_device_branches(const hw_source *source) {
    uint64_t libraries = source->unit_libraries;
    return libraries & HW_LIBRARY_COMPILER_BRANCHES && hw_has_suffix(source->name, "cc cpp cxx") &&
           !(libraries & (HW_LIBRARY_RUNTIME | HW_LIBRARY_DRIVER));
}

void hw_port_includes(hw_source *source) {
    if (takes_device_branches(source))
        source->support |= HW_SUPPORT_BASE;
    if ((is_cuda_unit(source) || relies_on_nvcc(source)) &&
        (source->namesakes || !includes_runtime_first(source)) && !includes_hip_runtime(source))
        source->needs_runtime = true;
    HW_EACH (hw_include, include, source->includes) {
        if (include->new_path)
            hw_respell_include(source, include, include->new_path, false);
        else if (include->header && !include->is_own && !(include->at->flags & HW_OWN))
            port_toolkit_include(source, include);
    }
}
