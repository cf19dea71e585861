// Ties the kernels and variables of host code to those of its device code, and keeps handles.
#include "emulator/runtime/runtime.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const hw_module *module;
    GHashTable *kernels;   // name to hw_kernel
    GHashTable *variables; // name to hw_variable
    GPtrArray *regions;
} loaded_module;

static GMutex lock;
static GHashTable *unclaimed; // key to a module that has registered
static GHashTable *functions; // host stub to hw_function
static GHashTable *symbols;   // host shadow to hw_region
static GHashTable *handles;
static __thread const hw_module *last_registered;

__attribute__((constructor)) static void create_tables(void) {
    unclaimed = g_hash_table_new(g_str_hash, g_str_equal);
    functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    symbols = g_hash_table_new(NULL, NULL);
    handles = g_hash_table_new(NULL, NULL);
}

#define LOCKED g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock)

void hw_emu_register_module(const hw_module *module) {
    if (module->abi_version != HW_ABI_VERSION)
        hw_fail(HW_STATUS_UNMODELLED, NULL, NULL,
                "this program was built by another version of hipwright; build it again");
    LOCKED;
    hw_observing |= module->observed;
    last_registered = module;
    g_hash_table_replace(unclaimed, (void *)module->key, (void *)module);
}

void *hw_emu_module_find(const char *key) {
    LOCKED;
    const hw_module *module = g_hash_table_lookup(unclaimed, key);
    if (!module)
        hw_emu_stop_unmodelled("device code that hipwright did not build");
    g_hash_table_remove(unclaimed, key);
    loaded_module *loaded = g_new(loaded_module, 1);
    *loaded = (loaded_module){module, g_hash_table_new(g_str_hash, g_str_equal),
                              g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    for (const hw_kernel *k = module->kernels; k < module->kernels + module->kernel_count; k++)
        g_hash_table_insert(loaded->kernels, (void *)k->name, (void *)k);
    for (uint64_t i = 0; i < module->variable_count; i++) {
        const hw_variable *v = &module->variables[i];
        g_hash_table_insert(loaded->variables, (void *)v->name, (void *)v);
        g_ptr_array_add(loaded->regions,
                        hw_region_adopt(v->address, v->size,
                                        v->constant ? HW_MEMORY_CONSTANT : HW_MEMORY_VARIABLE,
                                        v->name));
    }
    return loaded;
}

static gboolean belongs_to(G_GNUC_UNUSED void *stub, void *function, void *module) {
    return ((hw_function *)function)->module == module;
}

static bool is_ending;

bool hw_emu_is_ending(void) {
    return is_ending;
}

void hw_emu_module_release(void *module) {
    is_ending = true;
    hw_emu_complete_all();
    is_ending = false;
    LOCKED;
    loaded_module *loaded = module;
    g_hash_table_foreach_remove(functions, belongs_to, (void *)loaded->module);
    for (guint i = 0; i < loaded->regions->len; i++)
        hw_region_free(loaded->regions->pdata[i]);
    g_hash_table_unref(loaded->kernels);
    g_hash_table_unref(loaded->variables);
    g_ptr_array_unref(loaded->regions);
    g_free(loaded);
}

static hw_kernel_limits limits_for(const hw_module *module, const hw_kernel *kernel) {
    hw_kernel_limits limits = {.max_threads = HW_THREADS_PER_BLOCK};
    if (kernel->max_threads)
        limits.max_threads = (int)MIN(kernel->max_threads, HW_THREADS_PER_BLOCK);
    for (uint64_t i = 0; i < kernel->shared_count; i++)
        limits.static_shared += kernel->shared[i].size;
    size_t room = module->lockstep ? HW_AMD_SHARED_BYTES : HW_CUDA_SHARED_BYTES;
    limits.max_dynamic_shared = room - MIN(room, limits.static_shared);
    return limits;
}

void hw_emu_module_bind_kernel(void *module, const void *stub, const char *name) {
    LOCKED;
    const loaded_module *loaded = module;
    const hw_kernel *kernel = g_hash_table_lookup(loaded->kernels, name);
    if (!kernel)
        return;
    hw_function function = {kernel, loaded->module, limits_for(loaded->module, kernel)};
    g_hash_table_replace(functions, (void *)stub, g_memdup2(&function, sizeof function));
}

// The host's shadow of a managed variable is the variable.
void hw_emu_module_bind_variable(void *module, void *shadow, const char *name) {
    LOCKED;
    loaded_module *loaded = module;
    const hw_variable *variable = g_hash_table_lookup(loaded->variables, name);
    if (!variable)
        return;
    hw_region *region = loaded->regions->pdata[variable - loaded->module->variables];
    if (variable->indirect) {
        *variable->indirect = memcpy(shadow, variable->address, variable->size);
        region = hw_region_adopt(shadow, variable->size, HW_MEMORY_MANAGED, variable->name);
        g_ptr_array_add(loaded->regions, region);
    }
    g_hash_table_replace(symbols, shadow, region);
}

void hw_emu_module_bind_managed(void *module, void **pointer, const void *initial, const char *name,
                                size_t size) {
    LOCKED;
    loaded_module *loaded = module;
    g_autofree char *storage_name = g_strconcat(name, ".managed", NULL);
    const hw_variable *variable = g_hash_table_lookup(loaded->variables, name);
    const hw_variable *storage = g_hash_table_lookup(loaded->variables, storage_name);
    hw_region *region = hw_region_new(size, HW_MEMORY_MANAGED);
    region->name = name;
    *pointer = memcpy(region->base, storage ? storage->address : initial, size);
    if (variable)
        *(void **)variable->address = region->base;
    g_hash_table_replace(symbols, region->base, region);
}

// The file stays open, since the loader knows a library by its path.
void *hw_emu_module_load(const void *image) {
    const Elf64_Ehdr *head = image;
    if (strncmp(image, ELFMAG, SELFMAG) != 0 || head->e_machine != EM_X86_64)
        return NULL;
    ssize_t size = (ssize_t)head->e_shoff + (ssize_t)head->e_shnum * head->e_shentsize;
    int file = memfd_create("module", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    last_registered = NULL;
    if (write(file, image, size) != size || !dlopen(path, RTLD_NOW) || !last_registered)
        return NULL;
    const hw_module *module = last_registered;
    loaded_module *loaded = hw_emu_module_find(module->key);
    for (const hw_kernel *k = module->kernels; k < module->kernels + module->kernel_count; k++)
        hw_emu_module_bind_kernel(loaded, k, k->name);
    for (uint64_t i = 0; i < module->variable_count; i++)
        if (module->variables[i].indirect)
            *module->variables[i].indirect = module->variables[i].address;
    return loaded;
}

const void *hw_emu_module_kernel(void *module, const char *name) {
    return g_hash_table_lookup(((loaded_module *)module)->kernels, name);
}

hw_status hw_emu_module_variable(void *module, const char *name, void **address, size_t *size) {
    const hw_variable *variable = g_hash_table_lookup(((loaded_module *)module)->variables, name);
    if (variable && address)
        *address = variable->address;
    if (variable && size)
        *size = variable->size;
    return variable ? HW_SUCCESS : HW_NOT_FOUND;
}

// Only sizes are known, so an argument is taken to be aligned as a scalar of its size could be.
bool hw_emu_unpack_arguments(const void *stub, char *buffer, size_t size, void **places) {
    const hw_kernel *kernel = hw_function_of(stub)->kernel;
    size_t used = 0;
    for (uint64_t i = 0; i < MIN(kernel->argument_count, HW_MOST_ARGUMENTS); i++) {
        size_t own = kernel->argument_sizes[i], alignment = CLAMP(own & -own, 1, sizeof(void *));
        used = (used + alignment - 1) / alignment * alignment;
        places[i] = buffer + used;
        used += own;
    }
    return used <= size && size - used < sizeof(void *) &&
           kernel->argument_count <= HW_MOST_ARGUMENTS;
}

hw_status hw_emu_symbol_find(const void *shadow, void **address, size_t *size) {
    if (*hw_emu_device())
        hw_emu_stop_unmodelled("a __device__ or __constant__ variable on a second device");
    LOCKED;
    const hw_region *region = g_hash_table_lookup(symbols, shadow);
    if (!region || region->freed)
        return HW_INVALID_SYMBOL;
    *address = region->base;
    *size = region->size;
    return HW_SUCCESS;
}

hw_function *hw_function_of(const void *stub) {
    LOCKED;
    return g_hash_table_lookup(functions, stub);
}

hw_kernel_limits *hw_emu_limits_of(const void *stub) {
    hw_function *function = hw_function_of(stub);
    return function ? &function->limits : NULL;
}

// The same on every device, so that grids sized by it are too.
int hw_emu_occupancy(const hw_kernel_limits *limits, int threads, size_t dynamic_shared) {
    if (threads < 1 || threads > limits->max_threads || dynamic_shared > limits->max_dynamic_shared)
        return 0;
    size_t by_memory = HW_AMD_SHARED_BYTES / MAX(limits->static_shared + dynamic_shared, 1);
    int by_threads = HW_THREADS_PER_PROCESSOR / ((threads + 63) / 64 * 64);
    return (int)CLAMP(by_memory, 1, (size_t)MIN(by_threads, HW_BLOCKS_PER_PROCESSOR));
}

void *hw_emu_handle_new(size_t size) {
    LOCKED;
    void *handle = g_malloc0(size);
    g_hash_table_add(handles, handle);
    return handle;
}

bool hw_emu_handle_is_live(const void *handle) {
    LOCKED;
    return g_hash_table_contains(handles, handle);
}

// The memory stays, for work that still waits in a stream.
bool hw_emu_handle_free(void *handle) {
    LOCKED;
    return g_hash_table_remove(handles, handle);
}

int *hw_emu_last_error(bool amd) {
    static __thread int errors[2];
    return &errors[amd];
}
