// A code object as text, for programs that treat PTX as a string. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_CODE_TEXT_H
#define HW_SUPPORT_CODE_TEXT_H
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Two letters from a to p follow for each byte, the high half first.
#define HW_CODE_MARK "// hipwright code object\n"

// The code object that `text` holds, from malloc; or NULL if it is something else.
static inline char *hw_decoded_code(const char *text) {
    size_t size, i;
    char *code;
    if (strncmp(text, HW_CODE_MARK, sizeof HW_CODE_MARK - 1) != 0)
        return NULL;
    text += sizeof HW_CODE_MARK - 1;
    size = strspn(text, "abcdefghijklmnop") / 2;
    code = (char *)calloc(size + 64, 1);
    for (i = 0; code && i < size; i++)
        code[i] = (char)((text[2 * i] - 'a') << 4 | (text[2 * i + 1] - 'a'));
    return code;
}

// From malloc, with a NUL after it; or NULL. `length` may be NULL.
static inline char *hw_module_file(const char *path, size_t *length) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *image = size < 0 ? NULL : (char *)calloc((size_t)size + 1, 1);
    if (image && (fseek(file, 0, SEEK_SET) || fread(image, 1, (size_t)size, file) != (size_t)size))
        free(image), image = NULL;
    if (file)
        fclose(file);
    if (length)
        *length = (size_t)size;
    return image;
}

#endif
