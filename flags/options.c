#include "flags/options.h"

#include "base/texts.h"
#include "flags/words.h"
#include "hipify/core/token.h"

#include <stddef.h>
#include <string.h>

// From sm_90 on, programs use clusters and tensor memory, which have no counterpart.
enum { DEFAULT_ARCH = 800, FIRST_UNPORTABLE_ARCH = 900 };

typedef struct option option;
typedef void taker(hw_nvcc_parser *p, const option *o, const char *value);

struct option {
    const char *name, *short_name;
    enum { NOTHING, VALUE, LIST, WORDS } form;
    const char *choices;
    taker *take;
    size_t field;
    const char *text;
};

#define FIELD(type, p, o) ((type *)((char *)(p)->plan + (o)->field))

static void aim_at(hw_nvcc_parser *p, hw_goal goal) {
    p->plan->goal = MAX(p->plan->goal, goal);
}

static void leave_out(hw_nvcc_parser *p, const option *o, const char *value, const char *why) {
    g_ptr_array_add(p->plan->unhonoured,
                    g_strdup_printf("-%s%s%s has no effect: %s", o->short_name, value ? " " : "",
                                    value ? value : "", why));
}

static void take_goal(hw_nvcc_parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    aim_at(p, (hw_goal)o->field);
}

static void take_set(hw_nvcc_parser *p, const option *o, const char *value) {
    *FIELD(bool, p, o) = g_strcmp0(value, "false") != 0;
}

static void take_clear(hw_nvcc_parser *p, const option *o, const char *value) {
    *FIELD(bool, p, o) = g_strcmp0(value, "false") == 0;
}

static void take_text(hw_nvcc_parser *p, const option *o, const char *value) {
    g_free(*FIELD(char *, p, o));
    *FIELD(char *, p, o) = g_strdup(value);
}

static void take_item(hw_nvcc_parser *p, const option *o, const char *value) {
    g_ptr_array_add(*FIELD(GPtrArray *, p, o), g_strconcat(o->text, value, NULL));
}

static void take_nothing(hw_nvcc_parser *p G_GNUC_UNUSED, const option *o G_GNUC_UNUSED,
                         const char *value G_GNUC_UNUSED) {}

static void take_ignored(hw_nvcc_parser *p, const option *o, const char *value) {
    leave_out(p, o, value, o->text);
}

static void take_refused(hw_nvcc_parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    hw_nvcc_fail(p, "-%s cannot be honoured: %s", o->short_name, o->text);
}

static void take_device_compile(hw_nvcc_parser *p, const option *o,
                                const char *value G_GNUC_UNUSED) {
    aim_at(p, HW_GOAL_COMPILE);
    p->plan->is_relocatable = g_str_equal(o->short_name, "dc");
}

static void take_code_object(hw_nvcc_parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    aim_at(p, HW_GOAL_CODE_OBJECT);
    g_free(p->plan->code_suffix);
    p->plan->code_suffix = g_strconcat(".", o->name, NULL);
}

static void take_dependencies(hw_nvcc_parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    p->plan->lists_dependencies = true;
    p->plan->omits_system_headers = g_str_has_prefix(o->short_name, "MM");
    if (!g_str_has_suffix(o->short_name, "D"))
        aim_at(p, HW_GOAL_DEPENDENCIES);
}

static void take_default_stream(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED,
                                const char *value) {
    p->plan->per_thread_stream = g_str_equal(value, "per-thread");
}

static void take_fast_math(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED,
                           const char *value G_GNUC_UNUSED) {
    hw_nvcc_plan *plan = p->plan;
    plan->fast_math = plan->flushes_denormals = plan->rough_division = plan->rough_root = true;
}

static void take_linker_option(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED,
                               const char *value) {
    hw_add(p->plan->link_inputs, "-Xlinker", value);
}

static void take_assembler_option(hw_nvcc_parser *p, const option *o, const char *value) {
    if (hw_word_in(value, "-v --verbose"))
        hw_add(p->plan->gpu_flags, "-Rpass-analysis=kernel-resource-usage");
    else if (!g_str_equal(value, "-O3"))
        leave_out(p, o, value, "ptxas does not run");
}

static void take_error_kind(hw_nvcc_parser *p, const option *o, const char *value) {
    if (g_str_equal(value, "all-warnings"))
        hw_add(p->plan->gpu_flags, "-Werror");
    else if (hw_word_in(value, "reorder deprecated-declarations"))
        hw_add_printf(p->plan->gpu_flags, "-Werror=%s", value);
    else if (hw_word_in(value, "default-stream-launch missing-launch-bounds "
                               "ext-lambda-captures-this"))
        leave_out(p, o, value, "clang has no such warning");
    else if (!g_str_equal(value, "cross-execution-space-call"))
        hw_nvcc_fail(p, "-Werror takes a kind of warning, such as all-warnings, not '%s'", value);
}

// __CUDA_ARCH__ for sm_86, compute_90a and their like, or 0.
static int arch_of(hw_nvcc_parser *p, const char *name) {
    if (hw_word_in(name, "native all all-major"))
        return DEFAULT_ARCH;
    const char *digits = strchr(name, '_');
    bool is_named = g_str_has_prefix(name, "sm_") || g_str_has_prefix(name, "compute_") ||
                    g_str_has_prefix(name, "lto_");
    size_t count = is_named ? strspn(digits + 1, "0123456789") : 0;
    int number = count == 2 || count == 3 ? (int)g_ascii_strtoull(digits + 1, NULL, 10) : 0;
    if (number >= 20 && (!digits[count + 1] || hw_word_in(digits + count + 1, "a f")))
        return number * 10;
    hw_nvcc_fail(p, "'%s' is not an architecture such as sm_80, native or gfx942", name);
    return 0;
}

// The newest that can be ported, else the oldest.
static int better_arch(int a, int b) {
    if (!a || !b)
        return a + b;
    return MAX(a, b) < FIRST_UNPORTABLE_ARCH ? MAX(a, b) : MIN(a, b);
}

static void take_architecture(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED, const char *value) {
    if (g_str_has_prefix(value, "gfx"))
        hw_add(p->plan->gpus, value);
    else
        p->arch = arch_of(p, value);
}

// What follows code= names real GPUs, and may have commas of its own.
static void take_generated_code(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED,
                                const char *value) {
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(value), "\",", ' '));
    bare[strcspn(bare, " ")] = '\0';
    if (g_str_has_prefix(bare, "arch="))
        p->listed_arch = better_arch(p->listed_arch, arch_of(p, bare + strlen("arch=")));
    else if (!g_str_has_prefix(bare, "code="))
        arch_of(p, bare);
}

int hw_nvcc_arch(const hw_nvcc_parser *p) {
    return p->arch || p->listed_arch ? better_arch(p->arch, p->listed_arch) : DEFAULT_ARCH;
}

static void take_options_file(hw_nvcc_parser *p, const option *o G_GNUC_UNUSED, const char *path) {
    hw_nvcc_read_file(p, path);
}

#define AT(name) .field = offsetof(hw_nvcc_plan, name)
#define ONE_OF(words) VALUE, .choices = words
#define GOAL(goal) .take = take_goal, .field = HW_GOAL_##goal
#define SET(name) .take = take_set, AT(name)
#define CLEAR(name) .take = take_clear, AT(name)
#define STORE(name) .take = take_text, AT(name)
#define ADD(name, prefix) .take = take_item, AT(name), .text = prefix
#define CALL(function) .take = function
#define MET .take = take_nothing
#define IGNORED(why) .take = take_ignored, .text = why
#define REFUSED(why) .take = take_refused, .text = why
#define OPTION(name, short_name, ...) {name, short_name, __VA_ARGS__},

static const option options[] = {
#include "flags/options.def"
};

// Sets `value` if the word holds one: after =, or right after the letter of -I and its like.
static const option *find_option(const char *word, const char **value) {
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    const option *by_letter = NULL;
    for (const option *o = options; o < options + G_N_ELEMENTS(options); o++) {
        const char *spelling = is_long ? o->name : o->short_name;
        if (!spelling || spelling[0] != name[0])
            continue;
        if (strlen(spelling) == length && strncmp(spelling, name, length) == 0) {
            *value = name[length] ? name + length + 1 : NULL;
            return o;
        }
        if (!is_long && !spelling[1] &&
            (strchr("DUILlO", *name) || (strchr("mt", *name) && g_ascii_isdigit(name[1]))))
            by_letter = o;
    }
    *value = name + (by_letter != NULL);
    return by_letter;
}

static void take_words(hw_nvcc_parser *p, const option *o, const char *item) {
    g_autoptr(GPtrArray) words = hw_split_words(item);
    if (!words) {
        hw_nvcc_fail(p, "-%s leaves a quote open in %s", o->short_name, item);
        return;
    }
    HW_EACH_TEXT (word, words)
        if (**word)
            o->take(p, o, *word);
}

// Quotes keep the commas of a path, and are no part of it. In a macro's value they count.
static void take_list(hw_nvcc_parser *p, const option *o, const char *value) {
    g_autoptr(GPtrArray) items = hw_split_list(value);
    HW_EACH_TEXT (item, items) {
        size_t length = strlen(*item);
        bool is_quoted = length > 2 && **item == '"' && (*item)[length - 1] == '"';
        g_autofree char *bare = is_quoted ? g_strndup(*item + 1, length - 2) : g_strdup(*item);
        if (o->form == WORDS)
            take_words(p, o, *item);
        else
            o->take(p, o, bare);
    }
}

static void take_option(hw_nvcc_parser *p, const option *o, const char *word, const char *value) {
    if (o->form == NOTHING && value)
        hw_nvcc_fail(p, "%s: this option takes no value", word);
    else if (o->form != NOTHING && (!value || (!*value && o->form == VALUE)))
        hw_nvcc_fail(p, "%s needs a value", word);
    else if (o->choices && !hw_word_in(value, o->choices))
        hw_nvcc_fail(p, "-%s takes one of '%s', not '%s'", o->short_name, o->choices, value);
    else if (o->form >= LIST)
        take_list(p, o, value);
    else
        o->take(p, o, value);
}

bool hw_nvcc_look_up(const char *word, hw_nvcc_option *found) {
    const char *value = NULL;
    const option *o = word[0] == '-' && word[1] ? find_option(word, &value) : NULL;
    if (o && o->short_name)
        *found = (hw_nvcc_option){o->short_name, value, o->form != NOTHING && !value};
    return o && o->short_name;
}

size_t hw_nvcc_take_option(hw_nvcc_parser *p, const char *const *words, size_t count) {
    const char *word = words[0], *value = NULL;
    const option *o = word[0] == '-' && word[1] ? find_option(word, &value) : NULL;
    if (!o)
        return 0;
    bool takes_next = o->form != NOTHING && !value && count > 1;
    take_option(p, o, word, takes_next ? words[1] : value);
    return 1 + takes_next;
}

void hw_nvcc_free_texts(hw_nvcc_plan *plan) {
    for (const option *o = options; o < options + G_N_ELEMENTS(options); o++)
        if (o->take == take_text)
            g_free(*(char **)((char *)plan + o->field));
}

void hw_nvcc_describe_options(GString *out) {
    enum { WIDTH = 96, HONOURED = 0 };
    static const struct {
        taker *take;
        const char *title;
    } groups[] = {{NULL, "nvcc's options that are honoured"},
                  {take_nothing, "Those that hold anyway, or only say how nvcc works"},
                  {take_ignored, "Those that get a warning, and have no effect"},
                  {take_refused, "Those that are refused"}};
    for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) {
        g_string_append_printf(out, "\n%s:", groups[group].title);
        size_t column = WIDTH;
        for (const option *o = options; o < options + G_N_ELEMENTS(options); o++) {
            size_t own = G_N_ELEMENTS(groups) - 1;
            while (own != HONOURED && groups[own].take != o->take)
                own--;
            if (own != group || !o->short_name)
                continue;
            column += strlen(o->short_name) + 2;
            g_string_append_printf(out, "%s -%s", column > WIDTH ? "\n " : "", o->short_name);
            column = column > WIDTH ? strlen(o->short_name) + 3 : column;
        }
        g_string_append_c(out, '\n');
    }
}
