// The standard traits, which a port's own edits use. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_TRAITS_H
#define HW_SUPPORT_TRAITS_H
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#endif
#endif
