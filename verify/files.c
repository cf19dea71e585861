// Tests that are named by their source files.
#include "verify/suite.h"

#include "base/log.h"
#include "base/texts.h"

// The executable goes into `made`, which owns it.
static int build(hw_builds *b, hw_program *program, hw_device device, GPtrArray *made,
                 hw_log *log) {
    program->device = device;
    program->observed = program->same_clock = true;
    char *executable;
    int status = hw_build_emulated(program, NULL, true, &executable, log);
    g_ptr_array_add(made, executable);
    b->comparison.executables[device] = executable;
    return hw_builds_note(b, device, status,
                          device == HW_CUDA ? "clang cannot build the original"
                                            : "the port does not build");
}

int hw_verify_files(hw_suite *s, const GPtrArray *sources) {
    hw_emulation *emulation = s->emulation;
    g_free(emulation->arguments->pdata[0]);
    emulation->arguments->pdata[0] = g_path_get_basename(sources->pdata[0]);
    hw_builds b = {.comparison = s->comparison};
    g_autoptr(GPtrArray) made = hw_texts_new();
    g_auto(hw_program) original;
    g_auto(hw_program) port;
    hw_program_init(&original, HW_CUDA);
    hw_program_init(&port, HW_WAVE64);
    int status = hw_emulation_prepare(emulation, sources, false, &original);
    if (status == HW_EXIT_OK)
        status = hw_emulation_prepare(emulation, s->ports->len ? s->ports : sources, s->ports->len,
                                      &port);
    status = hw_builds_note(&b, HW_CUDA, status, "the translation has errors");
    for (hw_device device = 0; status == HW_EXIT_OK && device < HW_DEVICE_COUNT; device++)
        if (hw_suite_wants(s, &b, device))
            status = build(&b, device == HW_CUDA ? &original : &port, device, made, emulation->log);
    return status == HW_EXIT_OK ? hw_suite_compare(s, &b, sources->pdata[0]) : status;
}

int hw_verify_each(hw_suite *s, const GPtrArray *files) {
    int status = HW_EXIT_OK;
    s->is_suite = true;
    for (guint i = 0; status == HW_EXIT_OK && i < files->len; i++) {
        g_autoptr(GPtrArray) one = hw_texts_new();
        hw_add(one, files->pdata[i]);
        status = hw_suite_takes_next(s) ? hw_verify_files(s, one) : status;
    }
    return status;
}
