/* Error messages, names, and structs that can grow. */
#include "internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[1024];

const char *hw_last_error(void) {
    return message;
}

hw_status hw_fail(hw_status status, const char *format, ...) {
    char text[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    {"unknown", 0},          [HW_F32] = {"fp32", 4}, [HW_F16] = {"fp16", 2},
    [HW_BF16] = {"bf16", 2}, [HW_F64] = {"fp64", 8},
};

static size_t dtype_row(hw_dtype dtype) {
    return (size_t)dtype < sizeof dtypes / sizeof *dtypes ? dtype : 0;
}

size_t hw_dtype_size(hw_dtype dtype) {
    return dtypes[dtype_row(dtype)].size;
}

const char *hw_dtype_name(hw_dtype dtype) {
    return dtypes[dtype_row(dtype)].name;
}

hw_context_text hw_context_name(hw_context context) {
    const char *kind = context.kind == HW_CPU          ? "cpu"
                       : context.kind == HW_GPU        ? "gpu"
                       : context.kind == HW_CPU_PINNED ? "cpu_pinned"
                                                       : "unknown";
    hw_context_text name;
    snprintf(name.text, sizeof name.text, "%s(%d)", kind, context.id);
    return name;
}

static hw_status read_size(const void *theirs, size_t *size) {
    enum { LARGEST_STRUCT = 4096 };
    HW_REQUIRE(theirs, "a pointer to a struct is NULL");
    memcpy(size, theirs, sizeof *size);
    HW_REQUIRE(*size > sizeof *size && *size <= LARGEST_STRUCT,
               "a struct's size field is %zu; set it to the struct's sizeof", *size);
    return HW_OK;
}

hw_status hw_read_struct(void *ours, size_t our_size, const void *theirs) {
    size_t size;
    memset(ours, 0, our_size);
    HW_TRY(read_size(theirs, &size));
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return hw_fail(HW_ERROR_UNSUPPORTED, "a struct sets a field from a newer release");
    memcpy(ours, theirs, size < our_size ? size : our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return HW_OK;
}

hw_status write_struct(void *theirs, const void *ours, size_t our_size) {
    size_t size;
    HW_TRY(read_size(theirs, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
    return HW_OK;
}
