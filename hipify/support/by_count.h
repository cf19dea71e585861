// Picks the form of a call by its number of arguments. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BY_COUNT_H
#define HW_SUPPORT_BY_COUNT_H
#define HW_BY_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, form,  \
                    ...)                                                                           \
    form
#endif
