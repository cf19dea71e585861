#include "patches/binary.h"

#include <stdint.h>
#include <string.h>
#include <zlib.h>

enum { BEST_COMPRESSION_RATIO = 1032 };

// A letter gives the number of bytes, and then five digits stand for each four.
static bool decode_line(GByteArray *out, hw_span line) {
    static const char digits[] =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    if (!line.size || !g_ascii_isalpha(line.at[0]))
        return false;
    size_t left = g_ascii_isupper(line.at[0]) ? line.at[0] - 'A' + 1 : line.at[0] - 'a' + 27;
    if (line.size != 1 + (left + 3) / 4 * 5)
        return false;
    for (const char *p = line.at + 1; left; left -= MIN(left, 4)) {
        uint32_t word = 0;
        for (int i = 0; i < 5; i++, p++) {
            const char *digit = *p ? strchr(digits, *p) : NULL;
            if (!digit)
                return false;
            word = word * 85 + (uint32_t)(digit - digits);
        }
        word = GUINT32_TO_BE(word);
        g_byte_array_append(out, (guint8 *)&word, MIN(left, 4));
    }
    return true;
}

GBytes *hw_binary_decode(hw_span lines, size_t size) {
    g_autoptr(GByteArray) packed = g_byte_array_new();
    while (lines.size)
        if (!decode_line(packed, hw_without_ending(hw_take_line(&lines))))
            return NULL;
    if (size / BEST_COMPRESSION_RATIO > packed->len)
        return NULL;
    Bytef *bytes = g_malloc(size + 1);
    uLongf filled = size + 1;
    if (uncompress(bytes, &filled, packed->data, packed->len) == Z_OK && filled == size)
        return g_bytes_new_take(bytes, size);
    g_free(bytes);
    return NULL;
}

// -1 at the end.
static int take_byte(hw_span *rest) {
    if (!rest->size)
        return -1;
    rest->size--;
    return (unsigned char)*rest->at++;
}

// Seven bits a byte, lowest first. SIZE_MAX if it is cut short or too long.
static size_t take_size(hw_span *rest) {
    size_t size = 0;
    for (int shift = 0, byte; shift < 35 && (byte = take_byte(rest)) >= 0; shift += 7) {
        size |= (size_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return size;
    }
    return SIZE_MAX;
}

// Each bit of `present` says that one byte of the number follows, lowest first.
static size_t take_sparse(hw_span *rest, int present) {
    size_t number = 0;
    for (int shift = 0; present; present >>= 1, shift += 8)
        if (present & 1)
            number |= (size_t)take_byte(rest) << shift;
    return number;
}

// An instruction copies from the base if its top bit is set, and else from the delta.
static bool take_piece(hw_span base, hw_span *delta, hw_span *piece) {
    int code = take_byte(delta);
    if (code & 0x80) {
        size_t offset = take_sparse(delta, code & 15), size = take_sparse(delta, code >> 4 & 7);
        size = size ? size : 0x10000;
        *piece = (hw_span){base.at + MIN(offset, base.size), size};
        return offset <= base.size && size <= base.size - offset;
    }
    if (!code || (size_t)code > delta->size)
        return false;
    *piece = (hw_span){delta->at, code};
    *delta = (hw_span){delta->at + code, delta->size - code};
    return true;
}

GBytes *hw_delta_apply(hw_span base, hw_span delta) {
    size_t base_size = take_size(&delta), size = take_size(&delta);
    if (base_size != base.size || size > HW_MAX_PATCH_SIZE)
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    for (hw_span piece; delta.size; g_string_append_len(out, piece.at, piece.size))
        if (!take_piece(base, &delta, &piece) || piece.size > size - out->len)
            return NULL;
    return out->len == size ? g_string_free_to_bytes(g_steal_pointer(&out)) : NULL;
}
