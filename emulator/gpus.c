#include "emulator/gpus.h"

static const hw_gpu gpus[] = {{"gfx90a", 9010},   {"gfx942", 9402},   {"gfx950", 9500},
                              {"gfx1030", 10300}, {"gfx1100", 11000}, {"gfx1201", 12001}};

static const hw_gpu *gpu_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(gpus); i++)
        if (g_str_equal(name, gpus[i].name))
            return &gpus[i];
    return NULL;
}

static hw_device device_of(const hw_gpu *gpu) {
    return gpu->isa_version < 10000 ? HW_WAVE64 : HW_WAVE32;
}

hw_gpu hw_gpu_of(hw_device device) {
    g_auto(GStrv) names = g_strsplit(g_getenv(HW_EMULATED_GPUS_VARIABLE) ?: "", " ", 0);
    for (char **name = names; *name; name++)
        if (gpu_named(*name) && device_of(gpu_named(*name)) == device)
            return *gpu_named(*name);
    return device == HW_WAVE64 ? hw_default_gpu() : *gpu_named("gfx1030");
}

const char *hw_emulate_gpu(const char *name, hw_device *device) {
    const hw_gpu *gpu = gpu_named(name);
    if (!gpu)
        return "the emulator has " HW_EMULATED_GPUS;
    *device = device_of(gpu);
    g_autofree char *names = g_strconcat(name, " ", g_getenv(HW_EMULATED_GPUS_VARIABLE), NULL);
    g_setenv(HW_EMULATED_GPUS_VARIABLE, names, true);
    return NULL;
}
