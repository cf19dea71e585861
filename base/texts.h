// Arrays that own their strings, such as command lines and lists of paths.
#ifndef HW_BASE_TEXTS_H
#define HW_BASE_TEXTS_H

#include <glib.h>
#include <stdbool.h>

#define hw_texts_new() g_ptr_array_new_with_free_func(g_free)

// These add copies. A NULL among the texts ends them.
#define hw_add(array, ...) hw_add_list(array, (const char *const[]){__VA_ARGS__, NULL})
#define hw_add_printf(array, ...) g_ptr_array_add(array, g_strdup_printf(__VA_ARGS__))

static inline void hw_add_list(GPtrArray *array, const char *const *texts) {
    for (; *texts; texts++)
        g_ptr_array_add(array, g_strdup(*texts));
}

static inline void hw_add_all(GPtrArray *array, const GPtrArray *texts) {
    for (guint i = 0; i < texts->len; i++)
        g_ptr_array_add(array, g_strdup(texts->pdata[i]));
}

static inline bool hw_has_text(const GPtrArray *array, const char *text) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)array, text, g_str_equal, NULL);
}

// The array must not grow meanwhile.
#define HW_EACH_TEXT(text, array)                                                                  \
    for (const char *const *text = (const char *const *)(array)->pdata;                            \
         text && text < (const char *const *)(array)->pdata + (array)->len; text++)

#endif
