#include "cli/cc/arguments.h"

#include "cli/cc/words.h"
#include "emulator/cache.h"

#include <stddef.h>
#include <string.h>

// From sm_90 on, programs use clusters and tensor memory, which have no counterpart.
enum { DEFAULT_ARCH = 800, FIRST_UNPORTABLE_ARCH = 900 };

typedef struct {
    const hw_nvcc_line *line;
    hw_nvcc_plan *plan;
    GPtrArray *unknown;    // options that may yet be forwarded
    int arch, listed_arch; // by the last -arch, and the best of -gencode
    unsigned depth, files; // of options files
    size_t bytes;
} parser;

typedef struct option option;
typedef void taker(parser *p, const option *o, const char *value);

struct option {
    const char *name, *short_name;
    enum { NOTHING, VALUE, LIST, WORDS } form;
    const char *choices;
    taker *take;
    size_t field;
    const char *text;
};

#define FIELD(type, p, o) ((type *)((char *)(p)->plan + (o)->field))

static void read_words(parser *p, const char *const *words, size_t count);

G_GNUC_PRINTF(2, 3) static void fail(parser *p, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!p->plan->error)
        p->plan->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static void add(GPtrArray *list, const char *prefix, const char *text) {
    g_ptr_array_add(list, g_strconcat(prefix, text, NULL));
}

static bool is_among(const char *word, const char *words) {
    g_auto(GStrv) choices = g_strsplit(words, " ", 0);
    return g_strv_contains((const char *const *)choices, word);
}

static void aim_at(parser *p, hw_goal goal) {
    p->plan->goal = MAX(p->plan->goal, goal);
}

static void leave_out(parser *p, const option *o, const char *value, const char *why) {
    g_ptr_array_add(p->plan->unhonoured,
                    g_strdup_printf("-%s%s%s has no effect: %s", o->short_name, value ? " " : "",
                                    value ? value : "", why));
}

static void take_goal(parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    aim_at(p, (hw_goal)o->field);
}

static void take_set(parser *p, const option *o, const char *value) {
    *FIELD(bool, p, o) = g_strcmp0(value, "false") != 0;
}

static void take_clear(parser *p, const option *o, const char *value) {
    *FIELD(bool, p, o) = g_strcmp0(value, "false") == 0;
}

static void take_text(parser *p, const option *o, const char *value) {
    g_free(*FIELD(char *, p, o));
    *FIELD(char *, p, o) = g_strdup(value);
}

static void take_item(parser *p, const option *o, const char *value) {
    add(*FIELD(GPtrArray *, p, o), o->text, value);
}

static void take_nothing(parser *p G_GNUC_UNUSED, const option *o G_GNUC_UNUSED,
                         const char *value G_GNUC_UNUSED) {}

static void take_ignored(parser *p, const option *o, const char *value) {
    leave_out(p, o, value, o->text);
}

static void take_refused(parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    fail(p, "-%s cannot be honoured: %s", o->short_name, o->text);
}

static void take_device_compile(parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    aim_at(p, HW_GOAL_COMPILE);
    p->plan->is_relocatable = g_str_equal(o->short_name, "dc");
}

static void take_code_object(parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    aim_at(p, HW_GOAL_CODE_OBJECT);
    g_free(p->plan->code_suffix);
    p->plan->code_suffix = g_strconcat(".", o->name, NULL);
}

static void take_dependencies(parser *p, const option *o, const char *value G_GNUC_UNUSED) {
    p->plan->lists_dependencies = true;
    p->plan->omits_system_headers = g_str_has_prefix(o->short_name, "MM");
    if (!g_str_has_suffix(o->short_name, "D"))
        aim_at(p, HW_GOAL_DEPENDENCIES);
}

static void take_default_stream(parser *p, const option *o G_GNUC_UNUSED, const char *value) {
    p->plan->per_thread_stream = g_str_equal(value, "per-thread");
}

static void take_fast_math(parser *p, const option *o G_GNUC_UNUSED,
                           const char *value G_GNUC_UNUSED) {
    hw_nvcc_plan *plan = p->plan;
    plan->fast_math = plan->flushes_denormals = plan->rough_division = plan->rough_root = true;
}

static void take_linker_option(parser *p, const option *o G_GNUC_UNUSED, const char *value) {
    add(p->plan->link_inputs, "-Xlinker", NULL);
    add(p->plan->link_inputs, value, NULL);
}

static void take_assembler_option(parser *p, const option *o, const char *value) {
    if (is_among(value, "-v --verbose"))
        add(p->plan->gpu_flags, "-Rpass-analysis=kernel-resource-usage", NULL);
    else if (!g_str_equal(value, "-O3"))
        leave_out(p, o, value, "ptxas does not run");
}

static void take_error_kind(parser *p, const option *o, const char *value) {
    if (g_str_equal(value, "all-warnings"))
        add(p->plan->gpu_flags, "-Werror", NULL);
    else if (is_among(value, "reorder deprecated-declarations"))
        add(p->plan->gpu_flags, "-Werror=", value);
    else if (is_among(value, "default-stream-launch missing-launch-bounds "
                             "ext-lambda-captures-this"))
        leave_out(p, o, value, "clang has no such warning");
    else if (!g_str_equal(value, "cross-execution-space-call"))
        fail(p, "-Werror takes a kind of warning, such as all-warnings, not '%s'", value);
}

// __CUDA_ARCH__ for sm_86, compute_90a and their like, or 0.
static int arch_of(parser *p, const char *name) {
    if (is_among(name, "native all all-major"))
        return DEFAULT_ARCH;
    const char *digits = strchr(name, '_');
    bool is_named = g_str_has_prefix(name, "sm_") || g_str_has_prefix(name, "compute_") ||
                    g_str_has_prefix(name, "lto_");
    size_t count = is_named ? strspn(digits + 1, "0123456789") : 0;
    int number = count == 2 || count == 3 ? (int)g_ascii_strtoull(digits + 1, NULL, 10) : 0;
    if (number >= 20 && (!digits[count + 1] || is_among(digits + count + 1, "a f")))
        return number * 10;
    fail(p, "'%s' is not an architecture such as sm_80, native or gfx90a", name);
    return 0;
}

// The newest that can be ported, else the oldest.
static int better_arch(int a, int b) {
    if (!a || !b)
        return a + b;
    return MAX(a, b) < FIRST_UNPORTABLE_ARCH ? MAX(a, b) : MIN(a, b);
}

static void take_architecture(parser *p, const option *o G_GNUC_UNUSED, const char *value) {
    if (g_str_has_prefix(value, "gfx"))
        add(p->plan->gpus, value, NULL);
    else
        p->arch = arch_of(p, value);
}

// What follows code= names real GPUs, and may have commas of its own.
static void take_generated_code(parser *p, const option *o G_GNUC_UNUSED, const char *value) {
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(value), "\",", ' '));
    bare[strcspn(bare, " ")] = '\0';
    if (g_str_has_prefix(bare, "arch="))
        p->listed_arch = better_arch(p->listed_arch, arch_of(p, bare + strlen("arch=")));
    else if (!g_str_has_prefix(bare, "code="))
        arch_of(p, bare);
}

static void read_text(parser *p, const char *text, const char *origin) {
    g_autoptr(GPtrArray) words = text ? hw_split_words(text) : NULL;
    if (words)
        read_words(p, (const char *const *)words->pdata, words->len);
    else if (text)
        fail(p, "%s leaves a quote open", origin);
}

static void take_options_file(parser *p, const option *o G_GNUC_UNUSED, const char *path) {
    if (p->plan->error)
        return;
    if (p->depth >= HW_MAX_OPTIONS_DEPTH || ++p->files > HW_MAX_OPTIONS_FILES) {
        fail(p, "%s: options files may nest %d deep, and there may be %d", path,
             HW_MAX_OPTIONS_DEPTH, HW_MAX_OPTIONS_FILES);
        return;
    }
    g_autofree char *text = p->line->read(path, p->line->context);
    p->depth++;
    if (!text)
        fail(p, "cannot read the options file %s", path);
    else if ((p->bytes += strlen(text)) > HW_MAX_OPTIONS_BYTES)
        fail(p, "%s: options files may hold %d MiB in all", path, HW_MAX_OPTIONS_BYTES >> 20);
    else if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        fail(p, "%s is in UTF-16; save it as UTF-8", path);
    else
        read_text(p, text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), path);
    p->depth--;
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
#include "cli/cc/options.def"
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

static void take_words(parser *p, const option *o, const char *item) {
    g_autoptr(GPtrArray) words = hw_split_words(item);
    if (!words) {
        fail(p, "-%s leaves a quote open in %s", o->short_name, item);
        return;
    }
    HW_EACH_TEXT (word, words)
        if (**word)
            o->take(p, o, *word);
}

// Quotes keep the commas of a path, and are no part of it. In a macro's value they count.
static void take_list(parser *p, const option *o, const char *value) {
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

static void take_option(parser *p, const option *o, const char *word, const char *value) {
    if (o->form == NOTHING && value)
        fail(p, "%s: this option takes no value", word);
    else if (o->form != NOTHING && (!value || (!*value && o->form == VALUE)))
        fail(p, "%s needs a value", word);
    else if (o->choices && !is_among(value, o->choices))
        fail(p, "-%s takes one of '%s', not '%s'", o->short_name, o->choices, value);
    else if (o->form >= LIST)
        take_list(p, o, value);
    else
        o->take(p, o, value);
}

static void read_words(parser *p, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i], *value = NULL;
        const option *o = word[0] == '-' && word[1] ? find_option(word, &value) : NULL;
        if (o && o->form != NOTHING && !value && i + 1 < count)
            value = words[++i];
        if (o)
            take_option(p, o, word, value);
        else if (word[0] == '@')
            take_options_file(p, NULL, word + 1);
        else if (g_str_equal(word, "-"))
            fail(p, "a source cannot come from standard input; name a file");
        else if (word[0])
            add(word[0] == '-' ? p->unknown : p->plan->link_inputs, word, NULL);
        // The linker's own flags keep their place among the libraries.
        if (!o && g_str_has_prefix(word, "-Wl,"))
            add(p->plan->link_inputs, word, NULL);
    }
}

const char *hw_nvcc_language_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return !dot                                     ? NULL
           : g_str_equal(dot, ".cu")                ? "cu"
           : g_str_equal(dot, ".hip")               ? "hip"
           : g_str_equal(dot, ".c")                 ? "c"
           : is_among(dot, ".cc .cpp .cxx .c++ .C") ? "c++"
                                                    : NULL;
}

static bool is_linked(const char *path) {
    const char *dot = strrchr(path, '.'), *versioned = g_strrstr(path, ".so.");
    return (dot && is_among(dot, ".o .obj .lo .a .lib .so")) ||
           (versioned && !versioned[4 + strspn(versioned + 4, "0123456789.")]);
}

// -x may come after the files that it speaks of, so sources are told from objects last.
static void separate_sources(parser *p) {
    hw_nvcc_plan *plan = p->plan;
    g_autoptr(GPtrArray) all = g_steal_pointer(&plan->link_inputs);
    plan->link_inputs = hw_texts_new();
    bool is_linkers = false;
    HW_EACH_TEXT (word, all) {
        bool is_source = !is_linkers && **word != '-' && !is_linked(*word);
        if (is_source && !plan->language && !hw_nvcc_language_of(*word))
            fail(p, "%s is neither a source, an object nor a library; -x names its language",
                 *word);
        add(is_source ? plan->sources : plan->link_inputs, *word, NULL);
        is_linkers = !is_linkers && g_str_equal(*word, "-Xlinker");
    }
}

static void forward_unknown(parser *p) {
    hw_nvcc_plan *plan = p->plan;
    HW_EACH_TEXT (word, p->unknown) {
        if (!plan->forwards_to_compiler && !plan->forwards_to_linker)
            fail(p, "%s is not an option of nvcc; -Xcompiler passes one to the host compiler",
                 *word);
        else if (!g_str_has_prefix(*word, "-Wl,"))
            add(plan->forwards_to_compiler ? plan->host_flags : plan->link_inputs, *word, NULL);
    }
}

static void check_inputs(parser *p) {
    const hw_nvcc_plan *plan = p->plan;
    bool is_per_source = plan->goal >= HW_GOAL_COMPILE;
    if (plan->goal >= HW_GOAL_TOOLKIT)
        return;
    if (!plan->sources->len && (is_per_source || !plan->link_inputs->len))
        fail(p, "name the files to %s", is_per_source ? "compile" : "compile or link");
    if (plan->sources->len > 1 && is_per_source && plan->output)
        fail(p, "-o names one output, but there are %u sources", plan->sources->len);
    if (plan->sources->len > 1 && plan->lists_dependencies && plan->dependency_file)
        fail(p, "-MF names one file, but there are %u sources", plan->sources->len);
}

#define LISTS(plan)                                                                                \
    {&(plan)->unhonoured,   &(plan)->sources,      &(plan)->macros,       &(plan)->include_dirs,   \
     &(plan)->system_dirs,  &(plan)->pre_includes, &(plan)->common_flags, &(plan)->gpu_flags,      \
     &(plan)->host_flags,   &(plan)->gpus,         &(plan)->link_inputs,  &(plan)->archive_flags,  \
     &(plan)->run_arguments}

void hw_nvcc_parse(const hw_nvcc_line *line, hw_nvcc_plan *plan) {
    *plan = (hw_nvcc_plan){0};
    GPtrArray **lists[] = LISTS(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = hw_texts_new();
    g_autoptr(GPtrArray) unknown = hw_texts_new();
    parser p = {.line = line, .plan = plan, .unknown = unknown};
    read_text(&p, line->before, "NVCC_PREPEND_FLAGS");
    read_words(&p, line->arguments, g_strv_length((char **)line->arguments));
    read_text(&p, line->after, "NVCC_APPEND_FLAGS");
    forward_unknown(&p);
    separate_sources(&p);
    check_inputs(&p);
    plan->cuda_arch = p.arch || p.listed_arch ? better_arch(p.arch, p.listed_arch) : DEFAULT_ARCH;
}

void hw_nvcc_plan_clear(hw_nvcc_plan *plan) {
    GPtrArray **lists[] = LISTS(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(*lists[i]);
    for (const option *o = options; o < options + G_N_ELEMENTS(options); o++)
        if (o->take == take_text)
            g_free(*(char **)((char *)plan + o->field));
    g_free(plan->code_suffix);
    g_free(plan->error);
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
