// Has wmma.h keep the elements of fragments in NVIDIA's order, which is slower. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_FRAGMENT_ORDER_H
#define HW_SUPPORT_FRAGMENT_ORDER_H
#ifdef HW_SUPPORT_WMMA_H
#error "this file counts on the order in fragments, so it must be included before ports that do not"
#endif
#endif
