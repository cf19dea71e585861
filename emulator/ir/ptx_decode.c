// Reads the modifiers of a PTX instruction.
#include "emulator/ir/ptx.h"

#include <string.h>

#define TEST(outcomes) PTX_WITH_TEST(outcomes)
#define VARIANT(name) PTX_WITH_VARIANT(PTX_##name)
#define SPACE(name) PTX_WITH_SPACE(PTX_##name)
#define ROUND(mode) PTX_WITH_ROUNDING(mode)

enum { LT = PTX_LESS, EQ = PTX_EQUAL, GT = PTX_GREATER, UN = PTX_UNORDERED };

typedef struct {
    const char *name;
    uint64_t bits;
} row;

// clang-format off
static const row types[] = {
    {"pred", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64},
    {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"u16x2", PTX_PAIR + 16},
    {"s8", PTX_SIGNED + 8}, {"s16", PTX_SIGNED + 16}, {"s32", PTX_SIGNED + 32},
    {"s64", PTX_SIGNED + 64}, {"s16x2", PTX_PAIR + PTX_SIGNED + 16},
    {"f16", PTX_F16}, {"f16x2", PTX_PAIR + PTX_F16}, {"f32", PTX_F32}, {"f64", PTX_F64},
    {"bf16", PTX_BF16}, {"bf16x2", PTX_PAIR + PTX_BF16}, {"tf32", PTX_TF32},
    {"e4m3", PTX_E4M3}, {"e5m2", PTX_E5M2}, {"e4m3x2", PTX_PAIR + PTX_E4M3},
    {"e5m2x2", PTX_PAIR + PTX_E5M2}, {"b1", 1}, {"u2", 2}, {"u4", 4}, {"s2", PTX_SIGNED + 2},
    {"s4", PTX_SIGNED + 4},
};

static const row modifiers[] = {
    {"rn", ROUND(0)}, {"rm", ROUND(1)}, {"rp", ROUND(2)}, {"rz", ROUND(3)}, {"rna", PTX_AWAY},
    {"rni", ROUND(0) | PTX_INTEGRAL}, {"rmi", ROUND(1) | PTX_INTEGRAL},
    {"rpi", ROUND(2) | PTX_INTEGRAL}, {"rzi", ROUND(3) | PTX_INTEGRAL},
    {"eq", TEST(EQ)}, {"ne", TEST(LT | GT)}, {"lt", TEST(LT)}, {"le", TEST(LT | EQ)},
    {"gt", TEST(GT)}, {"ge", TEST(GT | EQ)}, {"lo", TEST(LT)}, {"ls", TEST(LT | EQ)},
    {"hi", TEST(GT) | PTX_HI}, {"hs", TEST(GT | EQ)}, {"equ", TEST(EQ | UN)},
    {"neu", TEST(LT | GT | UN)}, {"ltu", TEST(LT | UN)}, {"leu", TEST(LT | EQ | UN)},
    {"gtu", TEST(GT | UN)}, {"geu", TEST(GT | EQ | UN)}, {"num", TEST(LT | EQ | GT)},
    {"nan", TEST(UN)},
    {"and", VARIANT(AND)}, {"or", VARIANT(OR)}, {"xor", VARIANT(XOR)}, {"add", VARIANT(ADD)},
    {"min", VARIANT(MIN)}, {"max", VARIANT(MAX)}, {"inc", VARIANT(INC)}, {"dec", VARIANT(DEC)},
    {"exch", VARIANT(EXCH)}, {"cas", VARIANT(CAS)}, {"popc", VARIANT(POPC)}, {"up", VARIANT(UP)},
    {"down", VARIANT(DOWN)}, {"bfly", VARIANT(BFLY)}, {"idx", VARIANT(IDX)}, {"all", VARIANT(ALL)},
    {"any", VARIANT(ANY)}, {"uni", VARIANT(UNI)}, {"ballot", VARIANT(BALLOT)},
    {"arrive", VARIANT(ARRIVE)}, {"warp", VARIANT(WARP)}, {"finite", VARIANT(FINITE)},
    {"infinite", VARIANT(INFINITE)}, {"number", VARIANT(NUMBER)},
    {"notanumber", VARIANT(NOTANUMBER)}, {"normal", VARIANT(NORMAL)},
    {"subnormal", VARIANT(SUBNORMAL)},
    {"global", SPACE(GLOBAL)}, {"shared", SPACE(SHARED)}, {"shared::cta", SPACE(SHARED)},
    {"local", SPACE(LOCAL)}, {"const", SPACE(CONST)},
    {"ftz", PTX_FTZ}, {"sat", PTX_SAT}, {"wide", PTX_WIDE}, {"cc", PTX_CC}, {"approx", PTX_APPROX},
    {"NaN", PTX_KEEP_NAN}, {"relu", PTX_RELU}, {"shiftamt", PTX_SHIFTAMT}, {"l", PTX_LEFT},
    {"clamp", PTX_CLAMP}, {"sync", PTX_SYNC}, {"satfinite", PTX_SATFINITE},
    {"trans", PTX_TRANSPOSE}, {"red", PTX_REDUCE}, {"col", PTX_COLUMNS},
    {"relaxed", PTX_STRONG}, {"acquire", PTX_STRONG}, {"cv", PTX_STRONG},
    {"release", PTX_STRONG | PTX_RELEASE}, {"acq_rel", PTX_STRONG | PTX_RELEASE},
    {"volatile", PTX_VOLATILE}, {"pack", PTX_PACK}, {"po", PTX_PLUS_ONE}, {"shr7", PTX_SHIFT_7},
    {"shr15", PTX_SHIFT_7 | PTX_SHIFT_8},
    {"parity", PTX_PARITY}, {"noinc", PTX_PLUS_ONE},
    {"syncthreads", PTX_SAME_SITE}, // not PTX: marks the barrier of __syncthreads
};

// These choose a default, a scope or a cache policy, or repeat what the operands show.
static const char *const without_effect[] = {
    "r", "wrap", "full", "noftz", "aligned", "row", "to", "async", "weak", "sc",
    "cta", "gl", "gpu", "sys", "ca", "cg", "cs", "lu", "nc", "wb", "wt", "L1", "L2",
    "v2", "v4", "x1", "x2", "x4", "m8n8", "fractional", "range", "cvt", "wait", "launch_dependents",
    "noComplete",
    NULL,
};

static const row geometries[] = {
    {"1d", 1}, {"2d", 2}, {"3d", 3}, {"a1d", 1 | HW_FETCH_LAYERED}, {"a2d", 2 | HW_FETCH_LAYERED},
    {"cube", 3 | HW_FETCH_CUBE}, {"acube", 3 | HW_FETCH_CUBE | HW_FETCH_LAYERED},
    {"level", HW_FETCH_LEVEL}, {"grad", HW_FETCH_GRADIENTS}, {"base", 0},
    {"zero", HW_FETCH_OR_ZERO}, {"trap", 0},
};

static const row steps[] = {
    {"load", HW_PTX_LOAD}, {"store", HW_PTX_STORE}, {"mma", HW_PTX_MULTIPLY},
    {"commit_group", HW_PTX_AWAIT}, {"wait_group", HW_PTX_AWAIT}, {"wait_all", HW_PTX_AWAIT},
};
// clang-format on

static const row *find_in(const row *rows, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return &rows[i];
    return NULL;
}

#define FIND(rows, name) find_in(rows, G_N_ELEMENTS(rows), name)

static bool decode_shape(const char *text, hw_ptx_name *name) {
    uint32_t *sizes[] = {&name->rows, &name->columns, &name->depth};
    for (int i = 0; i < 3; i++) {
        if (*text != "mnk"[i] || !g_ascii_isdigit(text[1]))
            return false;
        *sizes[i] = g_ascii_strtoull(text + 1, (char **)&text, 10);
    }
    return *text == '\0';
}

static bool decode_mbarrier(const char *text, hw_ptx_name *name) {
    static const char *const actions[] = {"mbarrier",    "init",      "inval",        "arrive",
                                          "arrive_drop", "test_wait", "pending_count"};
    text = g_str_equal(text, "try_wait") ? "test_wait" : text;
    bool is_about_one = name->action || g_str_equal(name->opcode, "mbarrier");
    for (size_t i = 0; i < (is_about_one ? G_N_ELEMENTS(actions) : 1); i++)
        if (g_str_equal(text, actions[i]))
            return (name->action = actions[i]);
    return false;
}

static bool decode_modifier(const char *text, hw_ptx_name *name) {
    static const char components[] = "rgba";
    const row *found;
    if (decode_mbarrier(text, name))
        return true;
    if (g_str_equal(name->opcode, "tld4") && strlen(text) == 1 && strchr(components, *text))
        return (name->fetch |=
                HW_FETCH_GATHER + HW_FETCH_COMPONENT * (strchr(components, *text) - components));
    name->has_policy |= strcmp(text, "L2::cache_hint") == 0;
    if (strcmp(text, "row") == 0 || strcmp(text, "col") == 0)
        name->layouts = name->layouts << 1 | (text[0] == 'c');
    if (strcmp(text, "popc") == 0 && g_str_has_suffix(name->opcode, "mma"))
        return true;
    if ((found = FIND(types, text)) && name->type_count < G_N_ELEMENTS(name->types))
        name->types[name->type_count++] = found->bits;
    else if ((found = FIND(modifiers, text)))
        name->form |= found->bits;
    else if ((found = FIND(geometries, text)))
        name->fetch |= found->bits;
    else if ((found = FIND(steps, text)))
        name->step = found->bits;
    else if (text[0] >= 'a' && text[0] <= 'd' && !text[1])
        name->role = text[0];
    else
        return g_strv_contains(without_effect, text) || g_str_has_prefix(text, "L1::") ||
               g_str_has_prefix(text, "L2::") || decode_shape(text, name);
    return true;
}

bool hw_ir_ptx_decode(const char *text, hw_ptx_name *name) {
    g_auto(GStrv) words = g_strsplit(text, ".", -1);
    *name = (hw_ptx_name){0};
    if (g_strlcpy(name->opcode, words[0], sizeof name->opcode) >= sizeof name->opcode)
        return false;
    for (char **word = words + 1; *word; word++)
        if (!decode_modifier(*word, name))
            return false;
    name->form |= name->types[0] | PTX_WITH_SOURCE(name->types[name->type_count > 1]);
    if (PTX_KIND(name->types[2]) == PTX_SIGNED)
        name->form |= PTX_THIRD_SIGNED;
    return true;
}
