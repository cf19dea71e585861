#include "cleaner/new_source.h"

#include <glib.h>
#include <string.h>

#define HIP_WORD "\\b(?:_*(?:hip[A-Z/_]|HIP)|hw_|miopen|roctx)"
#define CUDA_LINE "(?im)^(?=.*\\b(?:_*(?:cu|nv|nccl)|make_cu))[^\r\n]*"
// One that no port has: it calls CUDA or includes it, outside of strings and comments.
#define CUDA_CALL                                                                                  \
    "(?m)^(?![ \t]*\\*)(?:[^\"/\r\n]*\\bcu(?:da|blas|rand|fft|sparse)?[A-Z]\\w*\\(|#include "      \
    "<cuda)"

static GPtrArray *matches(const char *pattern, const char *text, size_t size) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match_full(regex, size ? text : "", (gssize)size, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 0));
    return found;
}

// A port has changed one of those lines, or else has a prologue.
static bool has_all_cuda_lines(const char *text, size_t size, const char *original,
                               size_t original_size) {
    g_autoptr(GPtrArray) lines = matches(CUDA_LINE, text, size);
    g_autoptr(GPtrArray) wanted = matches(CUDA_LINE, original, original_size);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lines->len; i++)
        g_hash_table_add(present, lines->pdata[i]);
    for (guint i = 0; i < wanted->len; i++)
        if (!g_hash_table_contains(present, wanted->pdata[i]))
            return false;
    return wanted->len;
}

static guint count(const char *pattern, const char *text, size_t size) {
    g_autoptr(GPtrArray) found = matches(pattern, text, size);
    return found->len;
}

bool hw_is_new_source(const char *text, size_t size, const char *original, size_t original_size) {
    if (count(HIP_WORD, text, size) <= count(HIP_WORD, original, original_size))
        return true;
    guint calls = count(CUDA_CALL, original, original_size);
    return !memmem(text, size, "#line 1", strlen("#line 1")) &&
           ((calls && 2 * count(CUDA_CALL, text, size) > calls) ||
            has_all_cuda_lines(text, size, original, original_size));
}
