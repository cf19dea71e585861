// The tables in hipify/names/ and the headers in hipify/support/, as the build compiles them in.
#ifndef HW_HIPIFY_CORE_NAMES_H
#define HW_HIPIFY_CORE_NAMES_H

#include "hipify/core/token.h"
#include "tables.h" // generated: the HW_LIBRARY_* and HW_SUPPORT_* bits

#include <glib.h>
#include <stddef.h>

// A set of support headers, or any other set of up to 128 things.
typedef unsigned __int128 hw_bits;
#define HW_BIT(i) ((hw_bits)1 << (i))

typedef enum { HW_FUNCTION, HW_TYPE, HW_CONSTANT, HW_MACRO, HW_NAMESPACE, HW_GUARD } hw_name_kind;

// The library of a macro that every build of the port defines, and no build with nvcc does.
#define HW_DEFINED_IN_PORT (UINT64_C(1) << 63)

// How a call with a certain number of arguments is written in HIP.
typedef struct {
    int arguments; // 0 ends a list
    uint64_t when; // a library that the unit must have, or 0
    const char *function;
    const char *const *templates; // one per HIP argument, with $N for CUDA's; ends in NULL
    hw_bits support;
} hw_call_form;

static inline bool hw_form_applies(const hw_call_form *form, uint64_t libraries) {
    return !form->when || form->when & libraries;
}

typedef struct hw_name {
    const char *cuda;
    const char *hip;    // NULL when there is no counterpart
    const char *header; // the ROCm header that declares `hip`, or NULL
    const char *note;   // with no counterpart, the advice; with one, a caveat or NULL
    const char *value;  // of a guard, where "arch" stands for --cuda-arch; or see `enumeration`
    const hw_call_form *calls;
    uint64_t library;
    hw_bits support; // the support header that defines `hip`, or 0
    uint16_t since;  // the first ROCm that has `hip`: 602 is 6.2
    hw_name_kind kind;
    // Of a type or constant: HIP's type, if HIP numbers it differently. `value` is then CUDA's
    // number for the constant, or NULL if HIP's is the same.
    const char *enumeration;
    const char *const *parameters;   // of a function: "POSITION:TYPE" for each of those; or NULL
    const struct hw_name *for_rocm5; // NULL where this row serves ROCm 5 too
} hw_name;

typedef struct hw_header {
    const char *cuda; // ends in * to cover all with that prefix
    const char *hip;  // NULL when there is no counterpart
    const char *advice;
    uint64_t libraries;                // whose names the CUDA header itself declares
    hw_bits support;                   // needed wherever the header is included
    const struct hw_header *for_rocm5; // NULL where this row serves ROCm 5 too
} hw_header;

// A row of ptx.tsv.
typedef struct {
    const char *key, *types, *code;
} hw_ptx_row;

// Support header number i has HW_BIT(i), and comes after those that it includes.
typedef struct {
    const char *name;
    const char *text;
    hw_bits needs;     // itself and all that it includes
    hw_bits for_rocm5; // the header that must come with it there, or 0
} hw_support_header;

// Row 0 is empty, so that a token's name of 0 means none.
extern const hw_name hw_stock_names[];
extern const size_t hw_name_count;
extern const hw_header hw_headers[];
extern const size_t hw_header_count;
extern const hw_ptx_row hw_ptx_rows[];
extern const size_t hw_ptx_row_count;
extern const hw_support_header hw_support_headers[];
extern const size_t hw_support_header_count;

// The rows in use: the stock ones, or a changed copy of them that is followed by added rows.
extern const hw_name *hw_names;

enum { HW_MAX_NAME_ROWS = UINT16_MAX };

// Puts other tables in use for the whole process: `names` (hw_name) instead of the stock names, and
// `headers` (hw_header) before the stock headers. Of two names alike the later counts. NULL for
// both goes back to the stock tables. The arrays must stay as they are until then, and no tree may
// be in use across the call.
void hw_use_tables(const GArray *names, const GArray *headers);

// The file name of the first support header of a set that is not empty.
const char *hw_support_name(hw_bits support);

// The row of a CUDA name, or 0. These may be called from any thread.
uint16_t hw_name_of_token(const hw_token *token);
uint16_t hw_name_of(const char *cuda);

// The row, or the support headers, for a port that must build with release `rocm`: 502 is 5.2, and
// 0 stands for ROCm 6 and later.
static inline bool hw_is_rocm5(int rocm) {
    return rocm && rocm < 600;
}
const hw_name *hw_name_for(const hw_name *name, int rocm);
const hw_header *hw_header_for(const hw_header *header, int rocm);
hw_bits hw_support_for(hw_bits support, int rocm);

// For each hw_rough_hash, whether some name has it.
const bool *hw_rough_hashes_of_names(void);

// The row for a toolkit header as an #include spells it, or NULL.
const hw_header *hw_header_of(const char *cuda);
const hw_header *hw_stock_header_of(const char *cuda);

#endif
