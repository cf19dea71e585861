#include "hipify/core/batch.h"

#include <stdbool.h>
#include <string.h>

// The zeros become a random number, so that no text can end the string.
#define HEAD "#if 0\nR\"0000000000000000(\n"
enum { DELIMITER_AT = 8, DELIMITER_SIZE = 16, WRAPPING_SIZE = 64 };

struct hw_batch {
    GString *text;
    CXIndex index;
    CXFile file;
    hw_raw_tokens last;
};

hw_batch *hw_batch_new(size_t size) {
    hw_batch *batch = g_new0(hw_batch, 1);
    batch->text = g_string_append(g_string_sized_new(size + WRAPPING_SIZE), HEAD);
    return batch;
}

GString *hw_batch_text(hw_batch *batch) {
    return batch->text;
}

static void wrap(GString *text) {
    g_autofree char *delimiter = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
    memcpy(text->str + DELIMITER_AT, delimiter, DELIMITER_SIZE);
    g_string_append_printf(text, ")%s\"\n#endif\n", delimiter);
}

static void make_unit(hw_batch *batch) {
    // A small target with no built-ins halves the cost.
    static const char *const arguments[] = {
        "-xc++", "-std=c++17", "--target=wasm32", "-fno-builtin", "-nostdinc", "-undef", "-w"};
    wrap(batch->text);
    struct CXUnsavedFile unsaved = {"/batch.cpp", batch->text->str, batch->text->len};
    batch->index = clang_createIndex(0, 0);
    batch->last.unit = clang_parseTranslationUnit(batch->index, unsaved.Filename, arguments,
                                                  G_N_ELEMENTS(arguments), &unsaved, 1,
                                                  CXTranslationUnit_SingleFileParse);
    if (!batch->last.unit)
        g_error("libclang could not create a translation unit");
    batch->file = clang_getFile(batch->last.unit, unsaved.Filename);
}

static void drop_tokens(hw_raw_tokens *raw) {
    clang_disposeTokens(raw->unit, g_steal_pointer(&raw->tokens), raw->count);
}

void hw_batch_free(hw_batch *batch) {
    if (batch->index) {
        drop_tokens(&batch->last);
        clang_disposeTranslationUnit(batch->last.unit);
        clang_disposeIndex(batch->index);
    }
    g_string_free(batch->text, true);
    g_free(batch);
}

hw_raw_tokens hw_batch_lex(hw_batch *batch, size_t from, size_t size) {
    hw_raw_tokens *raw = &batch->last;
    if (!batch->index)
        make_unit(batch);
    drop_tokens(raw);
    CXSourceRange range =
        clang_getRange(clang_getLocationForOffset(raw->unit, batch->file, from),
                       clang_getLocationForOffset(raw->unit, batch->file, from + size));
    clang_tokenize(raw->unit, range, &raw->tokens, &raw->count);
    return *raw;
}

static size_t offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

size_t hw_raw_start(const hw_raw_tokens *raw, unsigned index) {
    return offset_of(clang_getTokenLocation(raw->unit, raw->tokens[index]));
}

size_t hw_raw_end(const hw_raw_tokens *raw, unsigned index) {
    return offset_of(clang_getRangeEnd(clang_getTokenExtent(raw->unit, raw->tokens[index])));
}
