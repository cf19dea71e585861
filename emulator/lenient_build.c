#include "emulator/lenient_build.h"

#include "flags/leniency.h"

// What clang has said of a port, with the originals' names.
static char *of_originals(const hw_program *program, const char *messages) {
    GString *text = g_string_new(messages);
    for (guint i = 0; i < program->compile_flags->len; i++) {
        const char *flag = program->compile_flags->pdata[i];
        g_auto(GStrv) parts = g_strsplit(flag, "=", 3);
        if (g_str_has_prefix(flag, "-ffile-prefix-map=") && parts[2])
            g_string_replace(text, parts[1], parts[2], 0);
    }
    return g_string_free(text, false);
}

int hw_build_failure(const hw_program *program, const GError *error, hw_log *log) {
    if (!g_error_matches(error, HW_TOOL_ERROR, HW_TOOL_REJECTED))
        return hw_trouble(log, "%s", error->message);
    g_autofree char *said = of_originals(program, error->message);
    hw_say(log, "%s\nhipwright: the program does not build for %s\n", said,
           hw_device_names[program->device]);
    return HW_EXIT_FINDINGS;
}

int hw_build_emulated(hw_program *program, GHashTable *overlay, bool advises, char **product,
                      hw_log *log) {
    g_auto(hw_attempts) attempts = {.overlay = overlay};
    g_autoptr(GError) error = NULL;
    while (!(*product = hw_emulator_build(program, &error)) &&
           hw_relax(&attempts, error->message, program->compile_flags)) {
        g_clear_error(&error);
        program->repairs = attempts.texts;
    }
    program->repairs = NULL;
    if (!*product) {
        g_free(error->message);
        error->message = hw_failure_of(&attempts);
        return hw_build_failure(program, error, log);
    }
    if (advises && attempts.failures && program->device != HW_CUDA) {
        g_autofree char *advice = hw_leniency_advice(&attempts);
        g_autofree char *said = of_originals(program, advice);
        hw_note(log, "the program has errors of a kind that nvcc overlooks; for its port, %s",
                said);
    }
    return HW_EXIT_OK;
}
