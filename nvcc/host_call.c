// A call of the build's own C or C++ compiler. It gets the ports of its sources through the library
// of installed/overlay.c, and the toolkit root in the place of CUDA.
#include "nvcc/nvcc.h"

#include "nvcc/host_line.h"
#include "nvcc/linker.h"
#include "nvcc/unit_port.h"

// ROCm's PyTorch has these libraries for those of CUDA's, and any other has none.
static const char *const torch_libraries[][2] = {{"c10_cuda", "c10_hip"},
                                                 {"torch_cuda", "torch_hip"}};

static bool has_library(const hw_host_line *line, const char *name) {
    g_autofree char *file = g_strdup_printf("lib%s.so", name);
    HW_EACH (hw_host_word, word, line->words)
        if (g_str_has_prefix(word->text, "-L") && hw_folder_has(word->text + 2, file))
            return true;
    return false;
}

// Returns whether the word names one of CUDA's libraries.
static bool add_link_word(GPtrArray *command, const hw_driver *driver, const hw_host_line *line,
                          const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(torch_libraries); i++)
        if (g_str_has_prefix(word, "-l") && g_str_equal(word + 2, torch_libraries[i][0])) {
            if (has_library(line, torch_libraries[i][1]))
                hw_add_printf(command, "-l%s", torch_libraries[i][1]);
            return false;
        }
    const hw_cuda_library *library = hw_cuda_library_of(word);
    if (library)
        hw_add_library(driver, command, word, library);
    else
        hw_add(command, word);
    return library;
}

// The toolkit's folder comes first, so that no -L leads to NVIDIA's libraries. `objects` stand for
// the sources, or are NULL if those are compiled now.
static void add_link_line(GPtrArray *command, const hw_driver *driver, const hw_host_line *line,
                          const GPtrArray *objects) {
    hw_add_printf(command, "-L%s/lib64", driver->toolkit);
    bool uses_cuda = false;
    guint source = 0;
    HW_EACH (hw_host_word, word, line->words) {
        if (objects && word->role == HW_HOST_SOURCE)
            hw_add(command, objects->pdata[source++]);
        else if (word->role == HW_HOST_INPUT || g_str_has_prefix(word->text, "-l"))
            uses_cuda |= add_link_word(command, driver, line, word->text);
        else if (!objects || word->role != HW_HOST_LANGUAGE)
            hw_add(command, word->text);
    }
    g_autofree char *folder = driver->target.is_emulated ? NULL : hw_rocm_library_folder();
    if (folder)
        hw_add(command, "-Xlinker", uses_cuda ? "-rpath" : "-rpath-link", "-Xlinker", folder);
}

static void add_words(GPtrArray *command, const hw_host_line *line, hw_host_role role) {
    HW_EACH (hw_host_word, word, line->words)
        if (word->role == role)
            hw_add(command, word->text);
}

static int compile_alone(const hw_cc_unit *unit, const hw_host_line *line, GPtrArray *objects) {
    g_autoptr(GPtrArray) action = hw_texts_new();
    if (line->plan.goal == HW_GOAL_LINK) {
        g_ptr_array_add(objects, hw_driver_scratch(unit->driver, "unit.o"));
        hw_add(action, "-c", "-o", objects->pdata[objects->len - 1]);
    } else {
        add_words(action, line, HW_HOST_RESULT);
        add_words(action, line, HW_HOST_DEPENDS);
    }
    return hw_unit_run_host_compiler(unit, action, false);
}

static int run_as_given(const hw_driver *driver, const hw_host_line *line,
                        const GPtrArray *objects) {
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, driver->host_line->pdata[0]);
    if (line->plan.goal == HW_GOAL_LINK)
        add_link_line(command, driver, line, objects);
    else
        HW_EACH (hw_host_word, word, line->words)
            if (!objects || word->role != HW_HOST_SOURCE)
                hw_add(command, word->text);
    hw_add_toolkit_headers(command, driver);
    return hw_driver_run(driver, command, false);
}

static bool has_other_inputs(const hw_host_line *line) {
    HW_EACH (hw_host_word, word, line->words)
        if (word->role == HW_HOST_INPUT && !hw_is_linked(word->text))
            return true;
    return false;
}

// Sources are ported apart from each other, so if any needs it they are compiled apart too.
static int compile_and_link(const hw_driver *driver, const void *data) {
    const hw_host_line *line = data;
    g_autoptr(GArray) units = hw_units_new();
    bool needs_ports = false;
    int status = HW_EXIT_OK;
    HW_EACH (hw_host_word, word, line->words) {
        if (word->role != HW_HOST_SOURCE || status != HW_EXIT_OK)
            continue;
        bool is_c = !strstr(word->language, "++");
        hw_cc_unit unit = hw_unit_new(driver, word->text, is_c ? HW_C_SOURCE : HW_CXX_SOURCE);
        unit.dialect = word->language;
        status = hw_is_for_cuda(driver->target) ? HW_EXIT_OK : hw_port_unit(&unit);
        needs_ports |= unit.port_flags->len > 0;
        g_array_append_val(units, unit);
    }
    if (status != HW_EXIT_OK || !needs_ports)
        return status != HW_EXIT_OK ? status : run_as_given(driver, line, NULL);
    g_autoptr(GPtrArray) objects = hw_texts_new();
    HW_EACH (hw_cc_unit, unit, units)
        status = status == HW_EXIT_OK ? compile_alone(unit, line, objects) : status;
    return status == HW_EXIT_OK && (line->plan.goal == HW_GOAL_LINK || has_other_inputs(line))
               ? run_as_given(driver, line, objects)
               : status;
}

int hw_as_host_compiler(int argc, char **argv, hw_log *log) {
    if (argc < 2)
        return hw_misuse(log, "%s needs a compiler's command line", argv[0]);
    g_auto(hw_host_line) line;
    hw_host_line_parse(&line, argv[1], (const char *const *)argv + 2);
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, argv[1]);
    g_auto(hw_driver) driver = {.plan = &line.plan, .log = log, .host_line = command};
    if (hw_driver_open(&driver) != HW_EXIT_OK)
        return HW_EXIT_TROUBLE;
    if (!line.has_inputs) {
        hw_add_list(command, (const char *const *)argv + 2);
        return hw_driver_run(&driver, command, false);
    }
    add_words(command, &line, HW_HOST_FLAG);
    return hw_driver_work(&driver, compile_and_link, &line);
}
