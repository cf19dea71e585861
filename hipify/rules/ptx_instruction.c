#include "hipify/rules/ptx_instruction.h"

#include <stdlib.h>

static const char integers[] = "s8 u8 s16 u16 s32 u32 s64 u64";

static bool take_type(hw_ptx_instruction *in, const char *word) {
    bool is_untyped = hw_word_in(word, "b1 b8 b16 b32 b64");
    if (!(is_untyped || hw_word_in(word, integers) ||
          hw_word_in(word, "f16 f16x2 bf16 bf16x2 tf32 f32 f64 pred e4m3 e5m2 s4 u4 s2 u2")) ||
        in->type_count == HW_PTX_MAX_TYPES)
        return false;
    char *type = in->types[in->type_count++];
    g_strlcpy(type, word, sizeof *in->types);
    type[0] = is_untyped ? 'u' : type[0];
    return true;
}

static void add_to_key(hw_ptx_instruction *in, const char *word) {
    g_strlcat(in->key, ".", sizeof in->key);
    g_strlcat(in->key, word, sizeof in->key);
}

static bool take_rounding(hw_ptx_instruction *in, const char *word) {
    static const char *const modes[] = {"hw_port::to_nearest", "hw_port::to_zero",
                                        "hw_port::upward", "hw_port::downward"};
    if (!hw_word_in(word, "rn rz rp rm rni rzi rpi rmi"))
        return false;
    in->rounding = modes[strcspn("nzpm", (char[]){word[1], 0})];
    if (word[2])
        add_to_key(in, "whole");
    else if (word[1] != 'n' && strstr(in->key, "mma"))
        add_to_key(in, word);
    return true;
}

static bool take_comparison(hw_ptx_instruction *in, const char *word) {
    static const char *const comparisons[][2] = {
        {"eq equ", "=="},    {"ne neu", "!="},   {"lt lo ltu", "<"},
        {"le ls leu", "<="}, {"gt hi gtu", ">"}, {"ge hs geu", ">="},
    };
    for (size_t i = 0;
         hw_word_in(in->key, "set setp vset vset2 vset4") && i < G_N_ELEMENTS(comparisons); i++)
        if (hw_word_in(word, comparisons[i][0])) {
            in->comparison = comparisons[i][1];
            add_to_key(in, word[2] ? "$compareu" : "$compare");
            return true;
        }
    return false;
}

// Modifiers about memory. Cache policies other than coherence change no result.
static bool take_memory(hw_ptx_instruction *in, const char *word) {
    in->has_policy |= g_str_equal(word, "L2::cache_hint");
    in->is_shared |= hw_word_in(word, "shared shared::cta");
    in->acquires |= hw_word_in(word, "acquire acq_rel");
    in->releases |= hw_word_in(word, "release acq_rel");
    in->is_coherent |= hw_word_in(word, "volatile relaxed acquire release cg cv wt");
    in->fence = g_str_equal(word, "cta")   ? "__threadfence_block()"
                : g_str_equal(word, "sys") ? "__threadfence_system()"
                                           : in->fence;
    in->lanes = hw_word_in(word, "v2 v4") ? word[1] - '0' : in->lanes;
    return g_str_has_prefix(word, "L1") || g_str_has_prefix(word, "L2") ||
           hw_word_in(word, "shared shared::cta global acquire release acq_rel sc volatile relaxed "
                            "weak cg cv wt ca cs lu wb nc cta gl gpu sys v2 v4");
}

static bool take_video(hw_ptx_instruction *in, const char *word) {
    if (in->key[0] != 'v' || g_str_has_prefix(in->key, "vote") ||
        !hw_word_in(word, "sat add min max"))
        return false;
    if (g_str_equal(word, "sat"))
        in->saturates = true;
    else
        in->second = g_str_equal(word, "add") ? '+' : g_str_equal(word, "min") ? '<' : '>';
    return true;
}

static bool take_wmma(hw_ptx_instruction *in, const char *word) {
    bool is_shape =
        hw_word_in(word, "m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128");
    if (!g_str_has_prefix(in->key, "wmma") || !(is_shape || hw_word_in(word, "row col")))
        return false;
    in->by_columns |= g_str_equal(word, "col");
    if (is_shape)
        g_strlcpy(in->shape, word + 1, sizeof in->shape);
    g_strdelimit(in->shape, "nk", ',');
    return true;
}

static bool type_fits(const char *type, const char *pattern) {
    g_auto(GStrv) choices = g_strsplit(pattern, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_str_equal(*choice, "any") || g_str_equal(*choice, type) ||
            (g_str_equal(*choice, "int") && hw_word_in(type, integers)) ||
            (g_str_equal(*choice, "real") && hw_word_in(type, "f32 f64")))
            return true;
    return false;
}

static bool row_fits(const hw_ptx_instruction *in, const hw_ptx_row *row) {
    if (!g_str_equal(row->key, in->key))
        return false;
    g_auto(GStrv) patterns = g_strsplit(row->types, ",", -1);
    bool fits = (int)g_strv_length(patterns) == in->type_count;
    for (int i = 0; fits && i < in->type_count; i++)
        fits = type_fits(in->types[i], patterns[i]);
    return fits;
}

static int compare_words(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

hw_ptx_instruction hw_ptx_match(const char *opcode) {
    hw_ptx_instruction in = {.rounding = "hw_port::to_nearest", .fence = "__threadfence()"};
    g_auto(GStrv) words = g_strsplit(opcode, ".", -1);
    if (!words[0])
        return in;
    g_strlcpy(in.key, words[0], sizeof in.key);
    // These are written with their modifiers in several orders.
    if (hw_word_in(in.key, "ldmatrix stmatrix movmatrix"))
        qsort(words + 1, g_strv_length(words) - 1, sizeof *words, compare_words);
    for (char **word = words + 1; *word; word++) {
        in.flushes |= g_str_equal(*word, "ftz");
        bool is_ignored = hw_word_in(*word, "sync aligned ftz noftz") ||
                          (g_str_equal(*word, "uni") && g_str_equal(in.key, "bra"));
        if (!is_ignored && !take_type(&in, *word) && !take_rounding(&in, *word) &&
            !take_comparison(&in, *word) && !take_memory(&in, *word) && !take_video(&in, *word) &&
            !take_wmma(&in, *word))
            add_to_key(&in, *word);
    }
    for (size_t i = 0; !in.row && i < hw_ptx_row_count; i++)
        in.row = row_fits(&in, &hw_ptx_rows[i]) ? &hw_ptx_rows[i] : NULL;
    return in;
}
