// Compiles every file, retargets the device code, and links.
#include "base/cache.h"
#include "base/toolchain.h"
#include "emulator/commands.h"
#include "emulator/compile_cache.h"
#include "emulator/gpus.h"
#include "emulator/ir/retarget.h"
#include "emulator/link.h"
#include "emulator/originals.h"
#include "emulator/relocatable.h"
#include "emulator/runtime/channel.h"
#include "hipify/dialect/original.h"
#include "retarget_digest.h"

#include <string.h>

static const char *const cuda_models[] = {
    "ptx_arithmetic.c", "ptx_bits.c", "ptx_matrix.c", "ptx_threads.c", "ptx_images.c",
    "ptx_mbarrier.c",   NULL};
static const char *const amd_models[] = {"amd_arithmetic.c", "amd_matrix.c", "amd_wave.c", NULL};

// A round of repairs ends with the first file that clang rejects.
enum { MOST_ROUNDS = 100 };

typedef enum { OBJECT, MODEL, HOOKS, DEVICE_CODE } role;

typedef struct {
    role role;
    GPtrArray *command;
    char *key; // of device code
    char *product;
    GError *error;
} step;

typedef struct {
    const hw_program *program;
    GPtrArray *steps;
    GPtrArray *models, *vendor_libraries, *library_folders; // each ends with NULL
    const char *hooks;
    int has_failed;
} build;

static void clear_unit(void *unit) {
    g_free(((hw_unit *)unit)->path);
}

void hw_program_init(hw_program *program, hw_device device) {
    *program = (hw_program){.device = device,
                            .units = g_array_new(false, false, sizeof(hw_unit)),
                            .compile_flags = hw_texts_new(),
                            .link_inputs = hw_texts_new()};
    g_array_set_clear_func(program->units, clear_unit);
}

void hw_program_add(hw_program *program, const char *path, hw_language language) {
    g_array_append_vals(program->units, &(hw_unit){g_strdup(path), language}, 1);
}

void hw_program_clear(hw_program *program) {
    g_array_unref(program->units);
    g_ptr_array_unref(program->compile_flags);
    g_ptr_array_unref(program->link_inputs);
}

static void free_step(void *data) {
    step *s = data;
    g_ptr_array_unref(s->command);
    g_free(s->key);
    g_free(s->product);
    g_clear_error(&s->error);
    g_free(s);
}

static void add_step(build *b, role role, GPtrArray *command, char *key) {
    g_ptr_array_add(b->steps, g_memdup2(&(step){role, command, key, NULL, NULL}, sizeof(step)));
}

static bool plan(build *b, GError **error) {
    const hw_program *program = b->program;
    for (guint i = 0; i < program->units->len; i++) {
        const hw_unit *unit = &g_array_index(program->units, hw_unit, i);
        hw_gpu_commands commands;
        if (unit->language != HW_GPU_SOURCE) {
            add_step(b, OBJECT, hw_command_for_plain(program, unit), NULL);
        } else if (hw_commands_for_gpu(program, unit, &commands, error)) {
            add_step(b, DEVICE_CODE, commands.device, commands.key);
            if (program->product == HW_CODE_OBJECT)
                g_ptr_array_unref(commands.host);
            else
                add_step(b, OBJECT, commands.host, NULL);
        } else {
            return false;
        }
    }
    if (program->is_relocatable)
        return true;
    for (const char *const *name = program->device == HW_CUDA ? cuda_models : amd_models; *name;
         name++)
        add_step(b, MODEL, hw_command_for_model(*name), NULL);
    add_step(b, HOOKS, hw_command_for_model("hooks.c"), NULL);
    if (program->product < HW_OBJECT)
        add_step(b, OBJECT, hw_command_for_api(program->device, "api.cpp"), NULL);
    if (program->same_clock)
        add_step(b, OBJECT, hw_command_for_api(program->device, "same_clock.cpp"), NULL);
    return true;
}

static void compile(step *s, G_GNUC_UNUSED const build *b) {
    if (!s->product)
        s->product = hw_cache_compile(s->command, s->role == OBJECT ? ".o" : ".bc", &s->error);
}

static bool write_object(const char *scratch, const void *job, GError **error) {
    return hw_retarget(job, scratch, error);
}

static void retarget(step *s, const build *b) {
    if (s->role != DEVICE_CODE)
        return;
    g_autofree char *bitcode = g_steal_pointer(&s->product);
    hw_retarget_job job = {.bitcode = bitcode,
                           .key = s->key,
                           .lanes = b->program->device == HW_WAVE64 ? 64 : 32,
                           .amd = b->program->device != HW_CUDA,
                           .isa_version = hw_gpu_of(b->program->device).isa_version,
                           .observed = b->program->observed,
                           .vendor_libraries = (const char *const *)b->vendor_libraries->pdata,
                           .models = (const char *const *)b->models->pdata,
                           .hooks = b->hooks,
                           .library_folders = (const char *const *)b->library_folders->pdata};
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, HW_RETARGET_DIGEST " %s %s %s %d", bitcode, job.hooks, job.key,
                    job.observed);
    for (const char *const *model = job.models; *model; model++)
        hw_key_add(key, *model);
    for (const char *const *library = job.vendor_libraries; *library; library++)
        hw_key_add_file(key, *library);
    s->product = hw_cache_make(key, ".o", write_object, &job, &s->error);
    g_prefix_error(&s->error, "%s: ", (char *)s->command->pdata[s->command->len - 1]);
}

// The host's object is the step after its device code.
static void carry(step *s, const build *b) {
    guint index = 0;
    if (s->role != DEVICE_CODE || !g_ptr_array_find(b->steps, s, &index))
        return;
    g_autofree char *bitcode = g_steal_pointer(&s->product);
    s->product =
        hw_carry_device_code(bitcode, ((step *)b->steps->pdata[index + 1])->product, &s->error);
}

typedef struct {
    build *build;
    void (*work)(step *, const build *);
} phase;

static void run_step(void *data, void *user_data) {
    step *s = data;
    const phase *p = user_data;
    if (!g_atomic_int_get(&p->build->has_failed))
        p->work(s, p->build);
    if (s->error)
        g_atomic_int_set(&p->build->has_failed, true);
}

static bool for_all_steps(build *b, void (*work)(step *, const build *), GError **error) {
    phase p = {b, work};
    GThreadPool *pool = g_thread_pool_new(run_step, &p, (int)g_get_num_processors(), false, NULL);
    for (guint i = 0; i < b->steps->len; i++)
        g_thread_pool_push(pool, b->steps->pdata[i], NULL);
    g_thread_pool_free(pool, false, true);
    for (guint i = 0; i < b->steps->len; i++) {
        step *s = b->steps->pdata[i];
        if (s->error) {
            g_propagate_error(error, g_steal_pointer(&s->error));
            return false;
        }
    }
    return true;
}

static void list_library_folders(build *b) {
    const hw_toolchain *tools = hw_toolchain_get();
    hw_add(b->library_folders, "/usr/include/", "/usr/lib/", "/usr/bin/../");
    hw_add_printf(b->library_folders, "%s/", tools->llvm);
    hw_add_printf(b->library_folders, "%s/emulator/", tools->own);
    if (b->program->device == HW_CUDA)
        hw_add_printf(b->library_folders, "%s/include/", tools->cuda);
    else
        hw_add_printf(b->library_folders, "%s/", tools->rocm.include);
    for (guint i = 0; i < b->program->compile_flags->len; i++) {
        const char *flag = b->program->compile_flags->pdata[i];
        if (g_str_has_prefix(flag, "-isystem"))
            hw_add(b->library_folders, flag + strlen("-isystem"));
    }
    g_ptr_array_add(b->library_folders, NULL);
}

// Clang has linked libdevice already. Newer ROCm releases have no hip.bc.
static void list_bitcode(build *b) {
    static const char *const libraries[] = {"hip.bc", "ocml.bc", "ockl.bc"};
    for (size_t i = 0; b->program->device != HW_CUDA && i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *path =
            g_build_filename(hw_toolchain_get()->rocm.bitcode, libraries[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            hw_add(b->vendor_libraries, path);
    }
    for (guint i = 0; i < b->steps->len; i++) {
        const step *s = b->steps->pdata[i];
        if (s->role == MODEL)
            hw_add(b->models, s->product);
        else if (s->role == HOOKS)
            b->hooks = s->product;
    }
    g_ptr_array_add(b->vendor_libraries, NULL);
    g_ptr_array_add(b->models, NULL);
}

// `joined` is device code that needs only retargeting, or NULL.
static char *build_program(const hw_program *program, const char *joined, GError **error) {
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(free_step);
    g_autoptr(GPtrArray) models = hw_texts_new();
    g_autoptr(GPtrArray) vendor_libraries = hw_texts_new();
    g_autoptr(GPtrArray) library_folders = hw_texts_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    build b = {program, steps, models, vendor_libraries, library_folders, NULL, false};
    if (joined) {
        add_step(&b, DEVICE_CODE, hw_texts_new(), g_strdup(HW_RELOCATABLE_KEY));
        step *s = steps->pdata[0];
        hw_add(s->command, "the device link");
        s->product = g_strdup(joined);
    }
    if (!hw_emulator_check(program->device, error) || !plan(&b, error) ||
        !for_all_steps(&b, compile, error))
        return NULL;
    list_bitcode(&b);
    list_library_folders(&b);
    if (!for_all_steps(&b, program->is_relocatable ? carry : retarget, error))
        return NULL;
    for (guint i = 0; i < steps->len; i++) {
        const step *s = steps->pdata[i];
        if (s->role == OBJECT || s->role == DEVICE_CODE)
            g_ptr_array_add(objects, s->product);
    }
    g_autofree char *mark = joined ? hw_device_link_mark(error) : NULL;
    if (mark)
        g_ptr_array_add(objects, mark);
    return joined && !mark ? NULL : hw_link(program, objects, error);
}

// Builds again after each round of repairs, for as long as that changes what clang says.
static char *build_repaired(const hw_program *original, GError **failure) {
    g_autoptr(GHashTable) repairs =
        original->repairs ? g_hash_table_ref(original->repairs) : hw_repairs_new();
    hw_program program = *original;
    program.repairs = repairs;
    for (int round = 0; round < MOST_ROUNDS && hw_repair(repairs, (*failure)->message); round++) {
        g_autoptr(GError) earlier = g_steal_pointer(failure);
        char *product = build_program(&program, NULL, failure);
        if (product || g_str_equal(earlier->message, (*failure)->message))
            return product;
    }
    return NULL;
}

char *hw_emulator_build(const hw_program *program, GError **error) {
    GError *failure = NULL;
    char *product = build_program(program, NULL, &failure);
    if (!product && program->device == HW_CUDA)
        product = build_repaired(program, &failure);
    if (failure)
        g_propagate_error(error, failure);
    return product;
}

char *hw_emulator_link_device(const hw_program *program, const GPtrArray *pieces, GError **error) {
    g_autofree char *joined = hw_join_device_code(pieces, error);
    return joined ? build_program(program, joined, error) : NULL;
}
