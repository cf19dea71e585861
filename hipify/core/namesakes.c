#include "hipify/core/namesakes.h"

#include "hipify/core/syntax.h"

// No other header of ROCm's needs any of these.
#define MACROS "MASK1 MASK2 HW_ID XCC_ID GETREG_IMMED ADDRESS_SPACE_CONSTANT"
#define DECLARED                                                                                   \
    "texture safeAtomicAdd safeAtomicMax safeAtomicMin atomicAddNoRet ucharHolder "                \
    "uchar2Holder ullong"

// clang has read these before the first line, so it is the program's that get other names.
#define COMPILERS "powi powif __lane_id __lanemask_lt __lanemask_gt __lanemask_eq"

// rocRAND's headers declare these, so those are read in the port's first lines too.
#define OF_RANDOM "d_A1 d_A2 h_A1 h_A2"

static const char all[] = MACROS " " DECLARED " " OF_RANDOM " " COMPILERS;

// Moves `word` on to the next one, and gives its length; 0 at the end.
static int next_word(const char **word, int length) {
    *word += length + ((*word)[length] == ' ');
    return (int)strcspn(*word, " ");
}

#define EACH_WORD(word, length, bit)                                                               \
    const char *word = all;                                                                        \
    for (int length = next_word(&word, 0), bit = 0; length;                                        \
         length = next_word(&word, length), bit++)

// CUDA had a template `texture` until release 12.
static bool may_clash(const hw_token *token) {
    const hw_token *open = hw_parent(token);
    bool is_for_device = false;
    for (const hw_token *t = hw_statement_start(token); t < token; t++)
        is_for_device |= hw_is(t, "__device__");
    return (is_for_device || !hw_is_one_of(token, COMPILERS)) && !hw_is(token + 1, "<") &&
           !hw_is_member_access(token) && !(token->flags & HW_IN_DIRECTIVE) &&
           (!open ||
            (hw_is(open, "{") && hw_brace_kind(open) != HW_CLASS_BRACE && !hw_in_body(token)));
}

void hw_find_namesakes(hw_source *source) {
    HW_EACH_OF (token, source, all) {
        if (token->flags & (HW_NATIVE | HW_DEAD) ||
            !(hw_is_one_of(token, MACROS) || may_clash(token)))
            continue;
        EACH_WORD (word, length, bit)
            if (hw_same(token, &(hw_token){word, .length = length}))
                source->namesakes |= UINT64_C(1) << bit;
    }
}

static void append_each(GString *out, uint64_t namesakes, const char *of_macro, const char *of_name,
                        const char *of_compilers, const char *newline) {
    EACH_WORD (word, length, bit)
        if (namesakes >> bit & 1) {
            g_autofree char *name = g_strndup(word, length);
            g_autoptr(GString) lines = g_string_new(word < all + strlen(MACROS)   ? of_macro
                                                    : hw_word_in(name, COMPILERS) ? of_compilers
                                                                                  : of_name);
            g_string_replace(lines, "\n", newline, 0);
            g_string_replace(lines, "@", name, 0);
            g_string_append(out, lines->str);
        }
}

bool hw_has_namesake_of_random(uint64_t namesakes) {
    EACH_WORD (word, length, bit)
        if (namesakes >> bit & 1 && hw_is_one_of(&(hw_token){word, .length = length}, OF_RANDOM))
            return true;
    return false;
}

// A macro may also come from the command line.
void hw_hide_namesakes(GString *out, uint64_t namesakes, const char *newline) {
    append_each(out, namesakes, "#pragma push_macro(\"@\")\n#undef @\n", "#define @ hw_rocm_@\n",
                "", newline);
}

void hw_free_namesakes(GString *out, uint64_t namesakes, const char *newline) {
    append_each(out, namesakes, "#pragma pop_macro(\"@\")\n", "#undef @\n", "#define @ hw_own_@\n",
                newline);
}
