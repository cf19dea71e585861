// Whether one type converts to another. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_CONVERTIBLE_H
#define HW_SUPPORT_CONVERTIBLE_H

// In the initializer of a device variable, clang fails to compile std::is_convertible.
#ifdef __clang__
#define HW_CONVERTIBLE(...) __is_convertible_to(__VA_ARGS__)
#else
#define HW_CONVERTIBLE(...) std::is_convertible<__VA_ARGS__>::value
#endif

#endif
