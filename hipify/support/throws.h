// Lets kernels call the standard library's constexpr functions that may throw, such as array::at.
// It must be read before the headers that have those. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_THROWS_H
#define HW_SUPPORT_THROWS_H
// The emulator reads this as CUDA too.
#if defined(__HIP_DEVICE_COMPILE__) || (defined(__CUDA__) && defined(__CUDA_ARCH__))
#define HW_STOP_FOR(name)                                                                          \
    template <class... Given> __attribute__((device, noreturn)) void name(Given...) {              \
        __builtin_trap();                                                                          \
    }
extern "C++" {
namespace std {
HW_STOP_FOR(__throw_out_of_range_fmt)
HW_STOP_FOR(__throw_bad_optional_access)
HW_STOP_FOR(__throw_bad_variant_access)
} // namespace std
}
#undef HW_STOP_FOR
#endif
#endif
