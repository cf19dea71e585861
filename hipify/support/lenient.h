// Has clang accept what nvcc accepts with at most a warning. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_LENIENT_H
#define HW_SUPPORT_LENIENT_H
#if defined(__clang__) && defined(__cplusplus)
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#if __has_warning("-Wmissing-template-arg-list-after-template-kw")
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#endif
#endif
#endif
