#include "nvcc/forwarded_headers.h"

#include "hipify/core/call_macros.h"
#include "hipify/core/output.h"

// A host compiler has no use for these.
static const uint64_t for_devices =
    HW_LIBRARY_DEVICE | HW_LIBRARY_CG | HW_LIBRARY_CUB | HW_LIBRARY_THRUST | HW_LIBRARY_LIBCUDACXX;
static const uint64_t bring_number_types = HW_LIBRARY_BLAS | HW_LIBRARY_SPARSE | HW_LIBRARY_SOLVER;

static const struct {
    const char *cuda, *hip;
} overrides[] = {
    {"cudaGetLastError", "hw_get_last_error"},
    {"cudaPeekAtLastError", "hw_peek_at_last_error"},
};

static void append_layouts(GString *out) {
    static const struct {
        const char *name;
        int size;
    } elements[] = {{"char", 1},     {"uchar", 1},     {"short", 2}, {"ushort", 2},
                    {"int", 4},      {"uint", 4},      {"long", 8},  {"ulong", 8},
                    {"longlong", 8}, {"ulonglong", 8}, {"float", 4}, {"double", 8}};
    g_string_append(out,
                    "#ifndef __HIP_PLATFORM_AMD__\n#define __HIP_PLATFORM_AMD__ 1\n#endif\n"
                    "#if !defined(HW_CUDA_ARCH) && !defined(__HIP__)\n"
                    "#ifdef __cplusplus\nextern \"C\"\n#else\nextern\n#endif\n"
                    "__attribute__((weak, visibility(\"default\"))) const int hw_arch_of_kernels;\n"
                    "#define HW_CUDA_ARCH (&hw_arch_of_kernels ? hw_arch_of_kernels : 800)\n"
                    "#endif\n"
                    "#if defined(__cplusplus) && !defined(__HIP__)\n"
                    "struct __attribute__((aligned(4))) __half2;\n"
                    "#elif !defined(__cplusplus)\n"
                    "#include <hip/hip_common.h>\n#include <" HW_VECTORS_HEADER ">\n");
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++)
        for (int count = 2; count <= 4; count += 2) {
            g_autofree char *type = g_strdup_printf("%s%d", elements[i].name, count);
            g_string_append_printf(out,
                                   "typedef %s hw_%s __attribute__((aligned(%d)));\n"
                                   "#define %s hw_%s\n",
                                   type, type, count * elements[i].size, type, type);
        }
    g_string_append(out, "#endif\n");
}

static void append_support(GString *out, const char *way, hw_bits support) {
    for (size_t i = 0; i < hw_support_header_count; i++)
        if (support >> i & 1)
            g_string_append_printf(out, "#include \"%s" HW_SUPPORT_FOLDER "/%s\"\n", way,
                                   hw_support_headers[i].name);
}

// A macro for a plain word, such as `half`, would also rename the program's own.
static bool is_forwarded(const hw_name *name) {
    static const char *const marks[] = {"cu", "CU", "nv", "NV", "nccl", "NCCL", "make_cu", "__nv"};
    if (!name->hip || name->kind == HW_NAMESPACE || name->kind == HW_GUARD ||
        g_str_equal(name->cuda, name->hip))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(name->cuda, marks[i]))
            return true;
    return false;
}

static void append_name(GString *out, const hw_name *name) {
    const char *hip = name->hip;
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++)
        hip = g_str_equal(name->cuda, overrides[i].cuda) ? overrides[i].hip : hip;
    if (name->calls && hip == name->hip)
        hw_append_call_macro(out, name->cuda, name, UINT64_MAX);
    else
        g_string_append_printf(out, "#ifndef %s\n#define %s %s\n#endif\n", name->cuda, name->cuda,
                               hip);
}

static void append_names(GString *out, uint64_t library, int rocm) {
    hw_bits support = 0;
    g_autoptr(GString) macros = g_string_new(NULL);
    for (size_t i = 1; i < hw_name_count; i++) {
        const hw_name *name = hw_name_for(&hw_names[i], rocm);
        if (!(name->library & library) || !is_forwarded(name))
            continue;
        append_name(macros, name);
        support |= name->support;
        for (const hw_call_form *form = name->calls; form && form->arguments; form++)
            support |= form->support;
    }
    append_support(out, "../", hw_support_for(support, rocm));
    g_string_append(out, macros->str);
}

// CUDA_VERSION and its like, each once the header that its counterpart marks has been read. Those
// of the compiler stay undefined.
static void append_guards(GString *out) {
    for (const hw_name *name = hw_names + 1; name < hw_names + hw_name_count; name++)
        if (name->kind == HW_GUARD && !g_str_has_prefix(name->hip, "__HIP") &&
            (!name->value || g_ascii_isdigit(name->value[0])) && !strstr(name->cuda, "CUDACC"))
            g_string_append_printf(out, "#if defined(%s) && !defined(%s)\n#define %s %s\n#endif\n",
                                   name->hip, name->cuda, name->cuda,
                                   name->value ? name->value : "");
}

static void append_common(GString *out) {
    g_string_append(out, "#include <hip/hip_runtime_api.h>\n#include <hip/library_types.h>\n");
    append_support(out, "../", HW_SUPPORT_ERRORS | HW_SUPPORT_BY_COUNT);
}

static void append_forwarder(GString *out, const char *path, const hw_header *header, int rocm) {
    const char *way = strchr(path, '/') ? "../" : "";
    uint64_t libraries = (header->libraries | HW_LIBRARY_RUNTIME) & ~for_devices;
    g_string_append_printf(out,
                           "#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && "
                           "!defined(HIP_API_PER_THREAD_DEFAULT_STREAM)\n"
                           "#define HIP_API_PER_THREAD_DEFAULT_STREAM\n#endif\n"
                           "#include \"%s" HW_LAYOUTS_HEADER "\"\n",
                           way);
    append_support(out, way, HW_SUPPORT_WARNINGS);
    if (libraries & bring_number_types)
        g_string_append_printf(out, "#include \"%scuComplex.h\"\n", way);
    append_support(out, way, hw_support_for(header->support, rocm));
    g_string_append_printf(out, "#include <%s>\n#include \"%shipwright_names/common.h\"\n",
                           header->hip, way);
    for (int bit = 0; bit < 64; bit++)
        if (libraries >> bit & 1)
            g_string_append_printf(out, "#include \"%shipwright_names/%d.h\"\n", way, bit);
    g_string_append_printf(out, "#include \"%shipwright_names/versions.h\"\n", way);
}

// The file that a row stands for, or NULL. Of a row for many files, the one that programs name.
static char *path_of(const hw_header *header) {
    if (!header->hip || (header->libraries & for_devices & ~HW_LIBRARY_DEVICE) ||
        g_str_has_suffix(header->cuda, "/*"))
        return NULL;
    g_autofree char *stem = g_strndup(header->cuda, strcspn(header->cuda, "*"));
    if (g_str_has_suffix(stem, "_"))
        return header->libraries & HW_LIBRARY_RAND ? g_strconcat(stem, "kernel.h", NULL) : NULL;
    return g_strconcat(stem, strchr(stem, '.') ? "" : ".h", NULL);
}

static GString *restart(GString *text, bool is_read_once) {
    g_string_assign(text, "/* Written by hipwright. */\n#pragma GCC system_header\n");
    return g_string_append(text, is_read_once ? "#pragma once\n" : "");
}

void hw_forwarding_headers(int rocm, hw_header_taker *add, void *context) {
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t libraries = 0;
    for (const hw_header *header = hw_headers; header < hw_headers + hw_header_count; header++) {
        g_autofree char *path = header->cuda ? path_of(header) : NULL;
        if (!path)
            continue;
        libraries |= header->libraries & ~for_devices;
        append_forwarder(restart(text, false), path, hw_header_for(header, rocm), rocm);
        add(context, path, text->str);
    }
    for (int bit = 0; bit < 64; bit++) {
        g_autofree char *path = g_strdup_printf("hipwright_names/%d.h", bit);
        if (!(libraries >> bit & 1))
            continue;
        append_names(restart(text, true), UINT64_C(1) << bit, rocm);
        add(context, path, text->str);
    }
    append_common(restart(text, true));
    add(context, "hipwright_names/common.h", text->str);
    append_guards(restart(text, false));
    add(context, "hipwright_names/versions.h", text->str);
    append_layouts(restart(text, true));
    add(context, HW_LAYOUTS_HEADER, text->str);
}
